#include "gcnc/ir/verifier.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>
#include <string>

#include "gcnc/frontend/mir/parser.h"
#include "gcnc/ir/canonical_cfg.h"

namespace gcnc::ir {
namespace {

using testing::HasSubstr;

constexpr std::string_view kValues = R"(
  bb.0:
    %b:_(s1) = G_IMPLICIT_DEF
    %h:_(s16) = G_IMPLICIT_DEF
    %w:_(s32) = G_IMPLICIT_DEF
    %d:_(s64) = G_IMPLICIT_DEF
    %odd:_(s24) = G_IMPLICIT_DEF
    %v:_(<2 x s16>) = G_IMPLICIT_DEF
    %p:_(p1) = G_IMPLICIT_DEF
    %c:_(p4) = G_IMPLICIT_DEF
    )";

// Empty if the function is valid, before and after `damage`.
std::string complaintAbout(const std::string& lines, const std::string& keys = "",
                           const std::function<void(Function&)>& damage = nullptr) {
  Arena arena;
  Module module(arena);
  try {
    mir::parse("name: f\n" + keys + "body: |" + std::string(kValues) + lines, module, arena);
    if (damage) {
      canonicalizeCfg(*module.functions[0], arena);
      damage(*module.functions[0]);
      verify(module, arena);
    }
  } catch (const CompileError& error) {
    return error.message;
  }
  return "";
}

TEST(Verifier, NamesWhatIsWrongWithAnInstruction) {
  const std::pair<std::string, std::string> kCases[] = {
      {"%0:_(s32) = G_ADD %w", "in function 'f' (G_ADD): has 1 operand, but needs 2"},
      {"%0:_(s32) = G_ADD %w, %v", "operand 2 is <2 x s16>, but must be s32"},
      {"%0:_(s32) = G_ADD %w, 3", "operand 2 must be a value"},
      {"%0:_(s32) = G_UADDO %w, %w", "has 1 result, but needs 2"},
      {"%0:_(s24) = G_FADD %odd, %odd", "must be a float of 16, 32 or 64 bits"},
      {"%0:_(s1) = G_ICMP intpred(eq), %v, %v", "the result is s1, but must be <2 x s1>"},
      {"%0:_(s32) = G_SELECT %w, %w, %w", "operand 1 is s32, but must be s1"},
      {"%0:_(s32) = G_TRUNC %w", "must be narrower than the operand"},
      {"%0:_(s32) = G_ZEXT %d", "must be wider than the operand"},
      {"%0:_(s32) = G_BITCAST %d", "must be as wide as the operand"},
      {"%0:_(s32) = G_SEXT_INREG %w, 32", "operand 2 is 32, but must be 1 to 31"},
      {"%0:_(s32) = G_SEXT_INREG %w, %w", "operand 2 must be an immediate"},
      {"%0:_(p1) = G_PTR_ADD %p, %w", "must be as wide as the pointer"},
      {"%0:_(s64) = G_PTRTOINT %d", "must be a pointer"},
      {"%0:_(s24) = G_BSWAP %odd", "must be an even number of bytes wide"},
      {"%0:_(s96) = G_MERGE_VALUES %w, %w", "the pieces have 64 bits in all"},
      {"%0:_(s96) = G_MERGE_VALUES %w, %d", "must be as wide as the other pieces"},
      {"%0:_(<3 x s32>) = G_BUILD_VECTOR %w, %w", "has 2 operands, but needs 3"},
      {"%0:_(s32) = G_EXTRACT_VECTOR_ELT %v, %w", "the result is s32, but must be s16"},
      {"%0:_(s32) = G_READ_VARIABLE 2", "there is no variable number 2"},
      {"%0:_(p5) = G_FRAME_INDEX %stack.0", "there is no stack object number 0"},
      {"G_CALL @f, %w", "has 1 operand, but needs 0"},
      {"%0:_(s32) = G_LOAD %d", "must be a pointer"},
      {"%0:_(s32) = G_LOAD %p :: (load (s32), addrspace 3)", "is p1, but must be p3"},
      {"%0:_(s32) = G_LOAD %p :: (load release (s32))", "a load cannot release"},
      {"%0:_(s32) = G_ZEXTLOAD %p :: (load (s32))", "must read fewer bits than its result"},
      {"G_STORE %w, %c", "constant memory cannot be written"},
      {"%0:_(s32) = G_ATOMICRMW_ADD %p, %w", "an atomic operation needs an ordering"},
      {"G_FENCE :: (monotonic)", "a fence must acquire or release"},
      {"%0:_(s64) = G_INTRINSIC intrinsic(@llvm.amdgcn.qsad.pk.u16.u8), %w, %w, %d",
       "(llvm.amdgcn.qsad.pk.u16.u8): operand 1 is s32, but must be 64 bits wide"},
      {"%0:_(s32) = G_INTRINSIC intrinsic(@llvm.amdgcn.interp.p1), %w, 4, 0, %w",
       "operand 2 is 4, but must be 0 to 3"},
      {"%0:_(s32) = G_INTRINSIC intrinsic(@llvm.amdgcn.mov.dpp), %w, 256, 15, 15, 0",
       "0x100 is not a DPP control"},
  };
  for (const auto& [line, complaint] : kCases)
    EXPECT_THAT(complaintAbout(line), HasSubstr(complaint)) << line;
}

TEST(Verifier, LegalCodeGoesBySizes) {
  const std::string lines = "%0:_(s32) = G_ADD %w, %v\n    %1:_(s64) = G_PTR_ADD %d, %p";
  EXPECT_NE(complaintAbout(lines), "");
  EXPECT_EQ(complaintAbout(lines, "legalized: true\n"), "");
  EXPECT_THAT(complaintAbout("%0:_(s32) = G_ADD %w, %d", "legalized: true\n"),
              HasSubstr("operand 2 is s64"));
  EXPECT_THAT(complaintAbout("%0:_(s32) = G_ADD %w, %w", "regBankSelected: true\n"),
              HasSubstr("a result has no register bank"));
}

TEST(Verifier, ChecksOrderAndDominance) {
  const std::pair<std::string, std::string> kCases[] = {
      {"%0:_(s32) = G_ABS %0", "does not dominate it"},
      {"G_RETURN\n    G_TRAP", "a terminator must be the last instruction"},
      {"G_BRCOND %b, %bb.2\n  bb.1:\n    %0:_(s32) = G_ABS %w\n  bb.2:\n    %1:_(s32) = G_ABS %0",
       "the definition of operand 1, in block 1, does not dominate it"},
      {"G_BRCOND %b, %bb.2\n  bb.1:\n    %0:_(s32) = G_ABS %w\n"
       "  bb.2:\n    %1:_(s32) = G_PHI %0, %bb.0, %0, %bb.1",
       "does not dominate it"},
      {"\n  bb.1:\n    G_TRAP\n    %0:_(s32) = G_PHI %w, %bb.0", "phis must come first"},
      {"\n  bb.1:\n    %0:_(s32) = G_ARGUMENT 0", "must lie in the entry block"},
      // Each of the two blocks of an irreducible loop can be reached without the other.
      {"G_BRCOND %b, %bb.2\n  bb.1:\n    %0:_(s32) = G_ABS %w\n"
       "  bb.2:\n    %1:_(s32) = G_ABS %0\n    G_BR %bb.1",
       "does not dominate it"},
  };
  for (const auto& [lines, complaint] : kCases)
    EXPECT_THAT(complaintAbout(lines), HasSubstr(complaint)) << lines;
}

TEST(Verifier, FindsDamageThatNoTextCanHold) {
  const std::string loop = R"(
  bb.1:
    %0:_(s32) = G_PHI %w, %bb.0, %1, %bb.3
    %1:_(s32) = G_ABS %0
    G_BRCOND %b, %bb.3
  bb.2:
    G_TRAP
  bb.3:
    G_BRCOND %b, %bb.1
  bb.4:
    G_RETURN)";
  const auto absolute = [](Function& fn) -> Inst& { return *fn.blocks[1]->insts[1]; };
  const std::pair<std::function<void(Function&)>, std::string> kCases[] = {
      {[](Function&) {}, ""},
      {[&](Function& fn) { absolute(fn).uses()[0] = Value{999}; }, "not a value of this function"},
      {[&](Function& fn) { absolute(fn).uses()[0] = fn.newValue(s32); },
       "defined by no instruction"},
      {[&](Function& fn) { absolute(fn).defs()[0] = absolute(fn).use(0); }, "defined twice"},
      {[&](Function& fn) { absolute(fn).block = nullptr; }, "lies in another block"},
      {[](Function& fn) { fn.blocks[1]->insts[0]->useCount = 1; }, "has 2 predecessors"},
      {[](Function& fn) { fn.blocks[2]->insts.clear(); }, "block 2 is empty"},
      {[](Function& fn) { fn.blocks[2]->insts.pop_back(); }, "without a branch or a return"},
      {[](Function& fn) { fn.blocks[2]->index = 7; }, "does not know its index"},
      {[](Function& fn) { fn.blocks[2]->succs[0] = nullptr; }, "not in this function"},
      {[](Function& fn) { fn.blocks[2]->predSlots[0] ^= 1; }, "among the predecessors"},
      {[](Function& fn) { fn.blocks[3]->idom = fn.blocks[2]; }, "wrong immediate dominator"},
      {[](Function& fn) { ++fn.blocks[2]->domEnd; }, "wrong numbers in the dominator tree"},
      {[](Function& fn) { fn.blocks[2]->loop = nullptr; }, "wrong innermost loop"},
      {[](Function& fn) { fn.blocks[1]->loop->depth = 2; }, "not properly nested"},
      {[](Function& fn) { fn.blocks[4]->parent = fn.blocks[3]; }, "wrong parent"},
      {[](Function& fn) { ++fn.blocks[2]->regionEnd; }, "wrong end of its region"},
  };
  for (const auto& [damage, complaint] : kCases) {
    const std::string found = complaintAbout(loop, "", damage);
    EXPECT_THAT(found, HasSubstr(complaint));
    EXPECT_EQ(found.empty(), complaint.empty()) << found;
  }
}

}  // namespace
}  // namespace gcnc::ir
