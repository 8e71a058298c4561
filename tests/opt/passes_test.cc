// That each pass does its job. random_test.cc shows that they do no harm.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <string>
#include <vector>

#include "gcnc/frontend/mir/parser.h"
#include "gcnc/ir/canonical_cfg.h"
#include "gcnc/ir/variables.h"
#include "gcnc/ir/verifier.h"
#include "gcnc/opt/dead_code.h"
#include "gcnc/opt/inline.h"
#include "gcnc/opt/optimize.h"
#include "gcnc/sim/interpreter/interpreter.h"

namespace gcnc::opt {
namespace {

using namespace ir;
using testing::ElementsAre;
using testing::HasSubstr;

class Program {
 public:
  explicit Program(const std::string& text) { mir::parse(text, module_, arena_); }

  Function& fn() { return *module_.functions[0]; }
  Program& run(void (*pass)(Function&, Arena&)) {
    inlineCalls(fn(), arena_);
    canonicalizeCfg(fn(), arena_);
    promoteVariables(fn(), arena_);
    pass(fn(), arena_);
    verify(fn(), arena_);
    return *this;
  }
  std::string refusal() {
    try {
      inlineCalls(fn(), arena_);
    } catch (const CompileError& error) {
      return error.message;
    }
    return "";
  }

  std::vector<const Inst*> all(Op op) {
    std::vector<const Inst*> found;
    for (const Block* block : fn().blocks)
      std::ranges::copy_if(block->insts, std::back_inserter(found),
                           [&](const Inst* inst) { return inst->op == op; });
    return found;
  }
  size_t count(Op op) { return all(op).size(); }
  size_t countInLoops(Op op) {
    return std::ranges::count_if(all(op),
                                 [](const Inst* inst) { return inst->block->loop != nullptr; });
  }
  std::vector<int64_t> offsetsOfLoads() {
    std::vector<int64_t> offsets;
    for (const Inst* load : all(Op::Load)) {
      const Inst& sum = fn().defOf(load->use(0));
      offsets.push_back(sum.op == Op::PtrAdd ? fn().constantOf(sum.use(1)).value_or(0) : 0);
    }
    return offsets;
  }
  uint64_t resultFor(uint64_t argument) {
    return sim::evaluate(fn(), {argument}).results.at(0).low();
  }

 private:
  Arena arena_;
  Module module_{arena_};
};

// Starts a function in which %a is an argument, and %k0 to %k9 are the constants of those names.
std::string open(const std::string& name, const std::string& declarations = "") {
  std::string text = "---\nname: " + name + "\n" + declarations +
                     "body: |\n  bb.0:\n    %a:_(s32) = G_ARGUMENT 0\n";
  for (int n = 0; n < 10; ++n) text += fmt::format("    %k{0}:_(s32) = G_CONSTANT i32 {0}\n", n);
  return text;
}

const std::string kOpenWithPointer = open("f") + R"(
    %b:_(s32) = G_ARGUMENT 1
    %p:_(p1) = G_ARGUMENT 2)";

// Loads element %INDEX of %p into %vINDEX.
std::string loadElement(const std::string& index) {
  return fmt::format(R"(
    %w{0}:_(s64) = G_SEXT %{0}
    %o{0}:_(s64) = G_SHL %w{0}, %k2
    %p{0}:_(p1) = G_PTR_ADD %p, %o{0}
    %v{0}:_(s32) = G_LOAD %p{0} :: (load (s32), addrspace 1))",
                     index);
}

// Sums %term for %i from 0 while it is below `limit`.
std::string sumLoop(const std::string& limit, const std::string& body) {
  return fmt::format(R"(
    G_BR %bb.1
  bb.1:
    %i:_(s32) = G_PHI %k0, %bb.0, %next, %bb.1
    %old:_(s32) = G_PHI %k0, %bb.0, %sum, %bb.1{}
    %sum:_(s32) = G_ADD %old, %term
    %next:_(s32) = nsw G_ADD %i, %k1
    %more:_(s1) = G_ICMP intpred(slt), %next, {}
    G_BRCOND %more, %bb.1
    G_BR %bb.2
  bb.2:
    G_RETURN %sum
)",
                     body, limit);
}

std::string callingTwice(const std::string& name, const std::string& callee) {
  return open(name) + fmt::format(R"(
    %b:_(s32) = G_CALL @{0}, %a
    %c:_(s32) = G_CALL @{0}, %b
    G_RETURN %c
)",
                                  callee);
}

TEST(Inline, CopiesNestedCallsWithTheirVariablesAndSharesTheirStack) {
  Program p(callingTwice("f", "g") + callingTwice("g", "h") +
            open("h", "variables:\n  - { id: 0, type: s32 }\nstack:\n  - { id: 0, size: 4 }\n") +
            R"(
    G_WRITE_VARIABLE 0, %a
    %s:_(p5) = G_FRAME_INDEX %stack.0
    G_STORE %k3, %s :: (store (s32), addrspace 5)
    %small:_(s1) = G_ICMP intpred(ult), %a, %k7
    G_BRCOND %small, %bb.1
    G_BR %bb.2
  bb.1:
    %v:_(s32) = G_READ_VARIABLE 0
    %three:_(s32) = G_LOAD %s :: (load (s32), addrspace 5)
    %more:_(s32) = G_ADD %v, %three
    G_RETURN %more
  bb.2:
    G_RETURN %k1
)");
  EXPECT_EQ(p.run(removeDeadCode).count(Op::Call), 0U);
  EXPECT_EQ(p.fn().stackObjects.size(), 1U);
  EXPECT_EQ(p.resultFor(2), 4U);  // by way of 5, 8 and 1
}

TEST(Inline, RefusesRecursionByName) {
  EXPECT_THAT(Program(callingTwice("f", "f")).refusal(), HasSubstr("'f' is recursive"));
  EXPECT_THAT(
      Program(callingTwice("f", "g") + callingTwice("g", "h") + callingTwice("h", "g")).refusal(),
      HasSubstr("'g' is recursive"));
}

TEST(Inline, RefusesExponentialGrowthBeforeCopying) {
  std::string text;
  for (int n = 0; n < 80; ++n)
    text += callingTwice(fmt::format("f{}", n), fmt::format("f{}", n + 1));
  Program p(text + open("f80") + "    G_RETURN %a\n");
  EXPECT_THAT(p.refusal(), HasSubstr("past the limit of 4000000"));
  EXPECT_EQ(p.fn().blocks.size(), 1U);
}

TEST(DeadCode, RemovesACycleOfPhisAndKeepsAVolatileLoad) {
  Program p(kOpenWithPointer + sumLoop("%a", R"(
    %dead:_(s32) = G_PHI %k0, %bb.0, %twice, %bb.1
    %twice:_(s32) = G_MUL %dead, %k2
    %plain:_(s32) = G_LOAD %p :: (load (s32), addrspace 1)
    %kept:_(s32) = G_LOAD %p :: (volatile load (s32), addrspace 1)
    %term:_(s32) = COPY %i)"));
  EXPECT_EQ(p.run(removeDeadCode).count(Op::Phi), 2U);
  EXPECT_EQ(p.count(Op::Mul), 0U);
  EXPECT_EQ(p.count(Op::Load), 1U);
}

TEST(Simplify, HoistsWhatIsInvariantButNoConvergentOperation) {
  Program p(open("f") + sumLoop("%a", R"(
    %square:_(s32) = G_MUL %a, %a
    %first:_(s32) = G_INTRINSIC intrinsic(@llvm.amdgcn.readfirstlane), %square
    %again:_(s32) = G_INTRINSIC intrinsic(@llvm.amdgcn.readfirstlane), %square
    %term:_(s32) = G_XOR %first, %again)"));
  EXPECT_EQ(p.run(optimize).countInLoops(Op::Mul), 0U);
  EXPECT_EQ(p.countInLoops(Op::ReadFirstLane), 2U);
}

TEST(Simplify, BoundsAnInductionVariableByItsLimit) {
  Program p(open("f") + "    %limit:_(s32) = G_AND %a, %k7" +
            sumLoop("%limit", "\n    %term:_(s32) = COPY %i"));
  EXPECT_EQ(p.fn().info(p.run(optimize).all(Op::Phi)[0]->def()).facts.leadingZeros, 29);
}

TEST(Simplify, RepeatsALoadOnlyAfterAWriteThatMayReachIt) {
  const auto loadsAround = [](const std::string& middle) {
    return Program(kOpenWithPointer + R"(
    %lds:_(p3) = G_INTTOPTR %b
    %q:_(p1) = G_ARGUMENT 3
    %x:_(s32) = G_LOAD %p :: (load (s32), addrspace 1)
    )" + middle + R"(
    %y:_(s32) = G_LOAD %p :: (load (s32), addrspace 1)
    G_RETURN %x, %y
)")
        .run(optimize)
        .count(Op::Load);
  };
  EXPECT_EQ(loadsAround("G_STORE %a, %lds :: (store (s32), addrspace 3)"), 1U);
  EXPECT_EQ(loadsAround("G_STORE %a, %p :: (store (s32), addrspace 1)"), 1U);
  EXPECT_EQ(loadsAround("G_STORE %a, %q :: (store (s32), addrspace 1)"), 2U);
  EXPECT_EQ(loadsAround("G_FENCE :: (acquire)"), 2U);
}

TEST(Simplify, SeesThroughFlatPointersSoThatTheStackBecomesVariables) {
  Program p(open("f", "stack:\n  - { id: 0, size: 8, alignment: 4 }\n") + R"(
    %s:_(p5) = G_FRAME_INDEX %stack.0
    %flat:_(p0) = G_ADDRSPACE_CAST %s
    %four:_(s64) = G_CONSTANT i64 4
    %second:_(p0) = G_PTR_ADD %flat, %four
    G_STORE %a, %second :: (store (s32))
    G_STORE %k3, %flat :: (store (s32))
    %x:_(s32) = G_LOAD %second :: (load (s32))
    G_RETURN %x
)");
  EXPECT_EQ(p.run(optimize).count(Op::Store), 0U);
  EXPECT_EQ(p.count(Op::AddrSpaceCast), 0U);
  EXPECT_EQ(p.resultFor(9), 9U);
}

TEST(Simplify, FindsElementsInWhatBuiltTheVector) {
  Program p(open("f") + R"(
    %none:_(<2 x s32>) = G_IMPLICIT_DEF
    %half:_(<2 x s32>) = G_INSERT_VECTOR_ELT %none, %k7, %k0
    %both:_(<2 x s32>) = G_INSERT_VECTOR_ELT %half, %a, %k1
    %shorts:_(<4 x s16>) = G_BITCAST %both
    %first:_(s16) = G_EXTRACT_VECTOR_ELT %shorts, %k0
    %third:_(s16) = G_EXTRACT_VECTOR_ELT %shorts, %k2
    %sum:_(s16) = G_ADD %first, %third
    G_RETURN %sum
)");
  EXPECT_EQ(p.run(optimize).fn().entry().insts.size(), 4U);  // argument, truncation, sum, return
  EXPECT_EQ(p.resultFor(0x50002), 9U);
}

TEST(Simplify, ReadsAConstantTable) {
  Program p(
      "globals:\n  - { id: 0, name: t, addrspace: 4, size: 8, data: \"0100000034120000\" }\n" +
      open("f") + R"(
    %t:_(p4) = G_GLOBAL_VALUE @t
    %four:_(s64) = G_CONSTANT i64 4
    %second:_(p4) = G_PTR_ADD %t, %four
    %v:_(s32) = G_LOAD %second :: (load (s32), addrspace 4)
    G_RETURN %v
)");
  EXPECT_EQ(p.run(optimize).count(Op::Load), 0U);
  EXPECT_EQ(p.resultFor(0), 0x1234U);
}

std::string neighbours(const std::string& flags) {
  return kOpenWithPointer +
         fmt::format(R"(
    %j:_(s32) = {0} G_ADD %b, %k1
    %x:_(s32) = {0} G_ADD %a, %b
    %y:_(s32) = {0} G_ADD %a, %j
    %z:_(s32) = {0} G_ADD %a, %k3)",
                     flags) +
         loadElement("x") + loadElement("y") + loadElement("z") + "\n    G_RETURN %vx, %vy, %vz\n";
}

TEST(Addresses, EndInAConstantWhereNothingWraps) {
  EXPECT_THAT(Program(neighbours("nsw")).run(optimize).offsetsOfLoads(), ElementsAre(0, 4, 12));
  EXPECT_THAT(Program(neighbours("")).run(optimize).offsetsOfLoads(), ElementsAre(0, 0, 0));
}

TEST(Addresses, StepFromRowToRow) {
  Program p(kOpenWithPointer + R"(
    %x:_(s32) = nsw G_ADD %a, %b
    %y:_(s32) = nsw G_ADD %x, %b
    %z:_(s32) = nsw G_ADD %y, %b)" +
            loadElement("x") + loadElement("y") + loadElement("z") +
            "\n    G_RETURN %vx, %vy, %vz\n");
  EXPECT_EQ(p.run(optimize).count(Op::Add), 1U);
  EXPECT_EQ(p.count(Op::SExt), 2U);
}

TEST(Addresses, AdvanceWithTheirLoop) {
  Program p(kOpenWithPointer + sumLoop("%a", R"(
    %row:_(s32) = nsw G_MUL %i, %a
    %x:_(s32) = nsw G_ADD %row, %b)" + loadElement("x") +
                                                 "\n    %term:_(s32) = COPY %vx"));
  EXPECT_EQ(p.run(optimize).countInLoops(Op::Mul), 0U);
  EXPECT_EQ(p.countInLoops(Op::SExt), 0U);
  EXPECT_EQ(p.countInLoops(Op::PtrAdd), 1U);
}

std::string ifThen(const std::string& condition, const std::string& operation) {
  return open("f") + fmt::format(R"(
    %c:_(s1) = G_ICMP intpred(ult), {}
    G_BRCOND %c, %bb.1
    G_BR %bb.2
  bb.1:
    %x:_(s32) = {} %k9, %a
    G_BR %bb.2
  bb.2:
    %r:_(s32) = G_PHI %a, %bb.0, %x, %bb.1
    G_RETURN %r
)",
                                 condition, operation);
}

TEST(Branches, GoWhereTheyAreConstantOrSkipLittle) {
  EXPECT_EQ(Program(ifThen("%a, %k5", "G_SUB")).run(optimize).fn().blocks.size(), 1U);
  EXPECT_EQ(Program(ifThen("%a, %k5", "G_UDIV")).run(optimize).fn().blocks.size(), 3U);
  EXPECT_EQ(Program(ifThen("%k4, %k5", "G_UDIV")).run(optimize).fn().blocks.size(), 1U);
}

TEST(Unroll, TakesShortLoopsOnly) {
  const auto sumBelow = [](int limit) {
    return open("f") + fmt::format("    %n:_(s32) = G_CONSTANT i32 {}", limit) +
           sumLoop("%n", "\n    %term:_(s32) = COPY %i");
  };
  Program shortLoop(sumBelow(5));
  EXPECT_EQ(shortLoop.run(optimize).count(Op::Add), 0U);
  EXPECT_EQ(shortLoop.resultFor(0), 10U);
  EXPECT_EQ(Program(sumBelow(500)).run(optimize).count(Op::BrCond), 1U);
}

std::string indexedStack(int bytes, const std::string& extra = "") {
  return open("f", fmt::format("stack:\n  - {{ id: 0, size: {} }}\n", bytes)) + R"(
    %s:_(p5) = G_FRAME_INDEX %stack.0
    %second:_(p5) = G_PTR_ADD %s, %k4
    G_STORE %k7, %s :: (store (s32), addrspace 5)
    G_STORE %k9, %second :: (store (s32), addrspace 5)
    %offset:_(s32) = G_SHL %a, %k2
    %chosen:_(p5) = G_PTR_ADD %s, %offset
    %v:_(s32) = G_LOAD %chosen :: (load (s32), addrspace 5)
    )" + extra +
         "\n    G_RETURN %v\n";
}

TEST(Stack, KeepsTheBytesOfVectorsFieldsAndCopies) {
  Program p(open("f", "stack:\n  - { id: 0, size: 8 }\n  - { id: 1, size: 8 }\n") + R"(
    %s:_(p5) = G_FRAME_INDEX %stack.0
    %t:_(p5) = G_FRAME_INDEX %stack.1
    %pair:_(<2 x s32>) = G_BUILD_VECTOR %a, %k9
    G_STORE %pair, %s :: (store (<2 x s32>), align 4, addrspace 5)
    %byte:_(p5) = G_PTR_ADD %s, %k6
    G_STORE %k3, %byte :: (store (s8), addrspace 5)
    G_MEMCPY %t, %s, %k8 :: (load store, align 4, addrspace 5)
    %v:_(s64) = G_LOAD %t :: (load (s64), align 4, addrspace 5)
    G_RETURN %v
)");
  EXPECT_EQ(p.run(optimize).count(Op::FrameIndex), 0U);
  EXPECT_EQ(p.resultFor(5), 0x0003'0009'0000'0005U);
}

TEST(Stack, GoesToRegistersUnlessItIsLargeOrEscapes) {
  Program small(indexedStack(8));
  EXPECT_EQ(small.run(optimize).fn().stackObjects[0].bytes, 0U);
  EXPECT_EQ(small.resultFor(0), 7U);
  EXPECT_EQ(small.resultFor(1), 9U);
  EXPECT_EQ(Program(indexedStack(1024)).run(optimize).count(Op::Load), 1U);
  EXPECT_EQ(Program(indexedStack(8, "G_STORE %s, %second :: (store (s32), addrspace 5)"))
                .run(optimize)
                .count(Op::Load),
            1U);
}

}  // namespace
}  // namespace gcnc::opt
