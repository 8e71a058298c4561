#include "gcnc/amdgcn/check/operands.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "gcnc/amdgcn/isa/encode.h"
#include "gcnc/tests/amdgcn/check/machine_code.h"

namespace gcnc::check {
namespace {

using testing::HasSubstr;

class OperandChecker : public testing::Test {
 protected:
  isa::Program parse(std::string_view text) { return programFromText(text, target_, arena_); }
  std::string faultIn(const isa::Program& program) {
    return faultFrom([&] { checkOperands(program, target_); });
  }

  // The program's one branch gets `displacement`, and its last word is changed by `damage`.
  std::string faultInImage(const isa::Program& program, int32_t displacement, uint32_t damage = 0) {
    isa::Image image(arena_);
    for (isa::Instruction inst : program.code) {
      if (isa::infoOf(inst.opcode).has(isa::kBranch)) inst.mods.imm = displacement;
      uint32_t words[isa::kMaxInstructionDwords];
      image.words.append({words, isa::encode(inst, target_, words)});
    }
    image.words.back() ^= damage;
    image.codeBytes = image.words.size() * 4;
    return faultFrom([&] { checkImage(program, image, target_, arena_); });
  }

  Arena arena_;
  isa::Target target_{Chip::Gfx1010};
};

TEST_F(OperandChecker, NamesAnInvalidInstructionAndItsPlace) {
  isa::Program program = parse("s_branch a | a: s_nop 0 | s_mov_b64 s[0:1], 0");
  EXPECT_EQ(faultIn(program), "");
  program.code[2].dst[0] = isa::Reg::sgpr(1, 2);
  EXPECT_EQ(
      faultIn(program),
      "'s_mov_b64 s[1:2], 0' (block 1, instruction 1): result 0 must be aligned to 2 registers");
}

TEST_F(OperandChecker, CatchesUndeclaredRegisters) {
  isa::Program program = parse("v_cmp_eq_f64 vcc_lo, s[2:3], v[4:5]");
  const auto faultWith = [&](uint16_t sgprs, uint16_t vgprs, bool usesVcc) {
    program.sgprCount = sgprs;
    program.vgprCount = vgprs;
    program.usesVcc = usesVcc;
    return faultIn(program);
  };
  EXPECT_EQ(faultWith(4, 6, true), "");
  EXPECT_THAT(faultWith(3, 6, true), HasSubstr("declares"));
  EXPECT_THAT(faultWith(4, 5, true), HasSubstr("declares"));
  EXPECT_THAT(faultWith(4, 6, false), HasSubstr("declares"));
}

TEST_F(OperandChecker, CatchesStrayBranches) {
  isa::Program program = parse("s_branch a | a: s_nop 0 | s_nop 0");
  program.code[0].mods.imm = 5;
  EXPECT_THAT(faultIn(program), HasSubstr("no such block"));
  program.code[0].mods.imm = 0;
  program.blockStarts.pop_back();
  EXPECT_THAT(faultIn(program), HasSubstr("must end its block"));
}

TEST_F(OperandChecker, KnowsTheDefectsOfGfx10) {
  EXPECT_THAT(faultIn(parse("s_inst_prefetch 1")), HasSubstr("hangs"));
  EXPECT_EQ(faultIn(parse("v_cmp_eq_u32 s0, s0, v0")), "");
  target_.waveSize = 64;
  EXPECT_THAT(faultIn(parse("v_cmp_eq_u32 s[0:1], s0, v0")), HasSubstr("mask overlaps"));
  EXPECT_EQ(faultIn(parse("v_add_co_ci_u32 v0, s[0:1], v1, v2, s[0:1]")), "");
}

TEST_F(OperandChecker, ComparesTheImageWithTheProgram) {
  const isa::Program program = parse("s_branch a | .fill 62, 4, 0xbf800000 | a: s_mov_b32 s0, s1");
  EXPECT_EQ(faultInImage(program, 62), "");
  EXPECT_THAT(faultInImage(program, 61), HasSubstr("other operands"));
  EXPECT_THAT(faultInImage(program, 62, 1), HasSubstr("other operands"));
  EXPECT_THAT(faultInImage(program, 62, 0x400), HasSubstr("another instruction"));
  target_ = isa::Target(Chip::Gfx1030);
  const isa::Program farther = parse("s_branch a | .fill 63, 4, 0xbf800000 | a: s_endpgm");
  EXPECT_EQ(faultInImage(farther, 63), "");
  target_ = isa::Target(Chip::Gfx1010);
  EXPECT_THAT(faultInImage(farther, 63), HasSubstr("cannot branch"));
}

}  // namespace
}  // namespace gcnc::check
