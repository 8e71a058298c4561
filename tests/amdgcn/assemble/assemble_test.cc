#include "gcnc/amdgcn/assemble/assemble.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstring>
#include <string>
#include <vector>

#include "gcnc/amdgcn/isa/decode.h"
#include "gcnc/amdgcn/isa/encode.h"
#include "gcnc/amdgcn/isa/print.h"

namespace gcnc::assemble {
namespace {

using isa::Fixup;
using isa::Instruction;
using isa::Reg;
using testing::ElementsAre;
using enum isa::Opcode;

class Assemble : public testing::Test {
 protected:
  Assemble() {
    program_.sgprCount = 10;
    program_.spareSgprs = Reg::sgpr(20, 2);
  }

  // Each block opens with a marker that holds its number.
  void beginBlock(unsigned dwords = 1) {
    const auto number = static_cast<int32_t>(program_.blockCount());
    program_.blockStarts.push_back(program_.code.size());
    add({.opcode = S_MOVK_I32, .dst = {Reg::sgpr(0)}, .mods = {number}});
    for (unsigned i = 1; i < dwords; ++i) add({.opcode = V_NOP});
  }
  void add(const Instruction& instruction) { program_.code.push_back(instruction); }
  void addBranch(isa::Opcode opcode, int32_t block) { add({.opcode = opcode, .mods = {block}}); }
  void addConstantAddress(uint32_t offset) {
    add({.opcode = S_GETPC_B64, .dst = {Reg::sgpr(2, 2)}});
    add({.opcode = S_ADD_U32,
         .fixup = Fixup::ConstantData,
         .dst = {Reg::sgpr(2)},
         .src = {Reg::sgpr(2), Reg::literal()},
         .literal = offset});
  }

  void assembleFor(Chip chip, const std::vector<uint8_t>& constantData = {}) {
    target_ = isa::Target(chip);
    assemble(program_, constantData, target_, image_, arena_);
    expectProgramToDescribeImage();
  }

  isa::Decoded at(int64_t dword) const {
    return isa::decode(std::span(image_.words).subspan(dword), target_).value();
  }

  // Runs the image from the marker of `block`, and gives the number of the next marker.
  int32_t successorOf(int32_t block, bool scc) const {
    int64_t pc = 0;
    while (at(pc).inst.opcode != S_MOVK_I32 || at(pc).inst.mods.imm != block) pc += at(pc).dwords;
    uint64_t address = 0;
    for (++pc;;) {
      const auto [inst, dwords] = at(pc);
      pc += dwords;
      switch (inst.opcode) {
        case S_MOVK_I32: return inst.mods.imm;
        case S_BRANCH: pc += inst.mods.imm; break;
        case S_CBRANCH_SCC0: pc += scc ? 0 : inst.mods.imm; break;
        case S_CBRANCH_SCC1: pc += scc ? inst.mods.imm : 0; break;
        case S_GETPC_B64: address = pc * 4; break;
        case S_ADD_U32: address += inst.literal; break;
        case S_ADDC_U32: address += inst.src[1] == Reg::integer(-1) ? ~uint64_t{0} << 32 : 0; break;
        case S_SETPC_B64: pc = static_cast<int64_t>(address / 4); break;
        default: break;
      }
    }
  }

  std::vector<std::string> textOfBlock(uint32_t block) const {
    std::vector<std::string> lines;
    for (const Instruction& instruction : program_.block(block))
      lines.emplace_back(isa::nameOf(instruction.opcode));
    return lines;
  }

  Arena arena_;
  isa::Target target_{Chip::Gfx900};
  isa::Program program_{arena_};
  isa::Image image_{arena_};

 private:
  void expectProgramToDescribeImage() const {
    std::vector<int32_t> offsets = {0};
    for (const Instruction& instruction : program_.code)
      offsets.push_back(offsets.back() + isa::encodedDwords(instruction, target_));
    ASSERT_EQ(offsets.back() * 4U, image_.codeBytes);
    for (uint32_t i = 0; i < program_.code.size(); ++i) {
      Instruction expected = program_.code[i];
      expected.fixup = Fixup::None;
      if (isa::infoOf(expected.opcode).has(isa::kBranch))
        expected.mods.imm = offsets[program_.blockStarts[expected.mods.imm]] - offsets[i + 1];
      ASSERT_TRUE(at(offsets[i]).inst == expected) << isa::toString(expected, target_);
    }
  }
};

TEST_F(Assemble, KeepsBranchesShortToTheLimitsOfTheirRange) {
  beginBlock();
  addBranch(S_CBRANCH_SCC1, 2);
  beginBlock(32766);
  add({.opcode = V_NOP});
  beginBlock(32767);
  addBranch(S_BRANCH, 2);
  assembleFor(Chip::Gfx900);
  EXPECT_EQ(at(1).inst.mods.imm, 32767);
  EXPECT_EQ(at(image_.words.size() - 1).inst.mods.imm, -32768);
  EXPECT_EQ(program_.sgprCount, 10);
}

TEST_F(Assemble, JumpsWhereABranchDoesNotReach) {
  beginBlock();
  addBranch(S_CBRANCH_SCC1, 2);
  beginBlock(32768);
  beginBlock();
  addBranch(S_CBRANCH_SCC0, 0);
  addBranch(S_BRANCH, 1);
  assembleFor(Chip::Gfx900);
  EXPECT_EQ(successorOf(0, /*scc=*/true), 2);
  EXPECT_EQ(successorOf(0, /*scc=*/false), 1);
  EXPECT_EQ(successorOf(2, /*scc=*/false), 0);
  EXPECT_EQ(successorOf(2, /*scc=*/true), 1);
  EXPECT_EQ(program_.sgprCount, 22);
  EXPECT_THAT(textOfBlock(1), ElementsAre("s_getpc_b64", "s_add_u32", "s_addc_u32", "s_setpc_b64"));
}

TEST_F(Assemble, LengthensABranchThatAnotherPushesOutOfReach) {
  beginBlock();
  addBranch(S_CBRANCH_SCC1, 3);
  beginBlock();
  addBranch(S_CBRANCH_SCC1, 4);
  beginBlock(32765);
  beginBlock(10);
  beginBlock();
  add({.opcode = S_ENDPGM});
  assembleFor(Chip::Gfx900);
  EXPECT_EQ(successorOf(0, /*scc=*/true), 3);
  EXPECT_EQ(successorOf(1, /*scc=*/true), 4);
}

TEST_F(Assemble, WaitsBeforeAJumpThroughRegistersThatTheCodeUses) {
  program_.spareSgprs = Reg::sgpr(4, 2);
  beginBlock(40000);
  addBranch(S_BRANCH, 0);
  assembleFor(Chip::Gfx1010);
  EXPECT_EQ(successorOf(0, /*scc=*/false), 0);
  EXPECT_EQ(program_.sgprCount, 10);
  EXPECT_THAT(textOfBlock(1), ElementsAre("s_waitcnt", "s_waitcnt_depctr", "s_getpc_b64",
                                          "s_add_u32", "s_addc_u32", "s_setpc_b64"));
}

class FaultyDisplacement : public Assemble {
 protected:
  // Padding the inner branch brings the outer one to 0x3f.
  FaultyDisplacement() {
    beginBlock();
    addBranch(S_CBRANCH_SCC1, 3);
    beginBlock();
    addBranch(S_CBRANCH_SCC1, 4);
    beginBlock(60);
    beginBlock(3);
    beginBlock();
    add({.opcode = S_ENDPGM});
  }
};

TEST_F(FaultyDisplacement, IsPaddedOnGfx1010) {
  assembleFor(Chip::Gfx1010);
  EXPECT_EQ(at(1).inst.mods.imm, 0x40);
  EXPECT_EQ(at(4).inst.mods.imm, 0x40);
  EXPECT_EQ(successorOf(0, /*scc=*/true), 3);
  EXPECT_EQ(successorOf(1, /*scc=*/true), 4);
  EXPECT_EQ(successorOf(1, /*scc=*/false), 2);
}

TEST_F(FaultyDisplacement, StaysOnGfx1030) {
  assembleFor(Chip::Gfx1030);
  EXPECT_EQ(at(1).inst.mods.imm, 0x3e);
  EXPECT_EQ(at(3).inst.mods.imm, 0x3f);
}

TEST_F(Assemble, PointsAtTheConstantData) {
  beginBlock();
  addConstantAddress(3);
  add({.opcode = S_ENDPGM});
  assembleFor(Chip::Gfx900, {10, 11, 12, 13, 14});
  const auto* bytes = reinterpret_cast<const uint8_t*>(image_.words.data());
  EXPECT_EQ(bytes[8 + at(2).inst.literal], 13);
  EXPECT_EQ(image_.constantDataOffset, 256U);
  EXPECT_EQ(image_.words.size(), 66U);
  EXPECT_THAT(image_.relocations, ElementsAre(isa::Relocation{12, Fixup::ConstantData}));
}

TEST_F(Assemble, ListsTheScratchAddressForTheLoader) {
  beginBlock();
  for (Fixup fixup : {Fixup::ScratchAddressLow, Fixup::ScratchAddressHigh})
    add({.opcode = S_MOV_B32, .fixup = fixup, .dst = {Reg::sgpr(0)}, .src = {Reg::literal()}});
  assembleFor(Chip::Gfx600);
  EXPECT_THAT(image_.relocations, ElementsAre(isa::Relocation{8, Fixup::ScratchAddressLow},
                                              isa::Relocation{16, Fixup::ScratchAddressHigh}));
}

TEST_F(Assemble, PadsForThePrefetcherFromGfx10) {
  beginBlock(16);
  add({.opcode = S_ENDPGM});
  assembleFor(Chip::Gfx1030);
  ASSERT_EQ(image_.words.size() * 4, 128U + 192U);
  for (uint32_t i = 17; i < image_.words.size(); ++i) EXPECT_EQ(at(i).inst.opcode, S_CODE_END);
}

TEST_F(Assemble, DoesNotPadAPartThatFallsThrough) {
  beginBlock();
  addBranch(S_CBRANCH_SCC1, 2);
  beginBlock();
  add({.opcode = S_ENDPGM});
  program_.blockStarts.push_back(program_.code.size());
  assembleFor(Chip::Gfx1030);
  EXPECT_EQ(image_.words.size(), 4U);
}

}  // namespace
}  // namespace gcnc::assemble
