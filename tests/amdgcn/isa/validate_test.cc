// encoding_test.cc shows that what the validator accepts is right; this shows what it refuses.
#include "gcnc/amdgcn/isa/validate.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <bit>
#include <random>

#include "gcnc/amdgcn/isa/fields.h"
#include "gcnc/amdgcn/isa/print.h"

namespace gcnc::isa {
namespace {

using enum Chip;
using enum Opcode;

constexpr Reg v(unsigned index, unsigned dwords = 1) { return Reg::vgpr(index, dwords); }
constexpr Reg s(unsigned index, unsigned dwords = 1) { return Reg::sgpr(index, dwords); }

Instruction make(Opcode opcode, std::array<Reg, 2> dst, std::array<Reg, 4> src, Modifiers mods = {},
                 Form form = Form::Native) {
  return {.opcode = opcode, .form = form, .dst = dst, .src = src, .literal = 1000, .mods = mods};
}

TEST(Validate, NamesTheFault) {
  const struct {
    Chip chip;
    Instruction inst;
    const char* fault;
  } cases[] = {
      {Gfx803, make(V_ADD_U32, {v(0)}, {v(1), v(2)}), "gfx803 has no v_add_u32"},
      {Gfx900, make(V_FMAC_F32, {v(0)}, {v(1), v(2), v(0)}), "gfx900 has no v_fmac_f32"},
      {Gfx701, make(V_MOV_B32, {v(0)}, {v(1)}, {}, Form::Dpp), "lacks this encoding"},
      {Gfx900, make(V_ADD_F32, {v(0)}, {v(1)}), "source 1 is missing"},
      {Gfx900, make(V_ADD_F32, {v(0)}, {v(1), s(2)}), "source 1 must be a VGPR"},
      {Gfx900, make(S_MOV_B32, {s(0)}, {v(1)}), "source 0 must not be a VGPR"},
      {Gfx900, make(S_MOV_B64, {s(1, 2)}, {s(2, 2)}), "aligned to 2"},
      {Gfx900, make(S_MOV_B64, {s(0, 2)}, {s(2)}), "must have 2 dwords"},
      {Gfx900, make(S_MOV_B32, {s(102)}, {s(2)}), "s102, which gfx900 lacks"},
      {Gfx900, make(V_ADD_F64, {v(255, 2)}, {v(0, 2), v(0, 2)}), "which gfx900 lacks"},
      {Gfx900, make(V_FMA_F32, {v(0)}, {s(1), s(2), v(3)}), "constant bus"},
      {Gfx900, make(V_CNDMASK_B32, {v(0)}, {s(1), v(2), Reg::vcc(2)}), "constant bus"},
      {Gfx1030, make(V_LSHLREV_B64, {v(0, 2)}, {s(1), s(2, 2)}), "constant bus"},
      {Gfx900, make(V_FMA_F32, {v(0)}, {Reg::literal(), v(2), v(3)}), "cannot hold a literal"},
      {Gfx900, make(V_CMP_EQ_U32, {s(0, 2)}, {v(1), v(2)}), "result 0 must be VCC"},
      {Gfx900, make(V_MAC_F32, {v(0)}, {v(1), v(2), v(3)}), "must be the result's register"},
      {Gfx900, make(V_QSAD_PK_U16_U8, {v(0, 2)}, {v(1, 2), v(3), v(4, 2)}), "must not overlap"},
      {Gfx810, make(V_INTERP_P1_F32, {v(0)}, {v(0)}), "must not overlap"},
      {Gfx900, make(V_ADD_F32, {v(0)}, {v(1), v(2)}, {.neg = 1}), "neg is not allowed"},
      {Gfx900, make(V_AND_B32, {v(0)}, {v(1), v(2)}, {.abs = 1}, Form::Vop3), "abs is not"},
      {Gfx803, make(V_MOV_B32, {v(0)}, {s(1)}, {Sdwa{}.pack()}, Form::Sdwa), "must be a VGPR"},
      {Gfx600, make(S_LOAD_DWORD, {s(0)}, {s(2, 2)}, {1024}), "offset 1024"},
      {Gfx803, make(S_LOAD_DWORD, {s(0)}, {s(2, 2), s(4)}, {4}), "not both"},
      {Gfx1010, make(FLAT_LOAD_DWORD, {v(0)}, {v(2, 2)}, {4}), "offset 4"},
      {Gfx1030, make(GLOBAL_LOAD_DWORD, {v(0)}, {v(2, 2)}, {2048}), "offset 2048"},
      {Gfx1030, make(GLOBAL_STORE_DWORD, {}, {v(2, 2), v(0)}, {.dlc = 1}), "dlc is not allowed"},
      {Gfx900, make(GLOBAL_ATOMIC_ADD, {v(0)}, {v(2, 2), v(1)}), "result 0 must be empty"},
  };
  for (const auto& [chip, inst, fault] : cases) {
    EXPECT_THAT(faultOf(inst, Target(chip)), testing::HasSubstr(fault));
  }
}

TEST(Validate, AllowsWhatLaterChipsGained) {
  const Target navi(Gfx1030);
  EXPECT_EQ(faultOf(make(V_FMA_F32, {v(0)}, {s(1), Reg::literal(), v(3)}), navi), "");
  EXPECT_EQ(faultOf(make(FLAT_LOAD_DWORD, {v(0)}, {v(2, 2)}, {4}), navi), "");
  EXPECT_EQ(faultOf(make(V_FMA_F32, {v(0)}, {s(1), s(1), v(3)}), Target(Gfx600)), "");
}

TEST(Validate, RefusesAndPrintsArbitraryFields) {
  std::mt19937_64 random(1);
  const Target target(Gfx1010);
  for (unsigned attempt = 0; attempt < 10000; ++attempt) {
    Instruction inst{.opcode = static_cast<Opcode>(attempt % kOpcodeCount),
                     .form = static_cast<Form>(random() % 5),
                     .mods = std::bit_cast<Modifiers>(random())};
    for (Reg& reg : inst.dst) reg = Reg::fromBits(random());
    for (Reg& reg : inst.src) reg = Reg::fromBits(random());
    EXPECT_NE(faultOf(inst, target), "") << toString(inst, target);
    EXPECT_THAT(toString(inst, target),
                testing::StartsWith(std::string(mnemonicOf(inst.opcode, target.gen))));
  }
}

TEST(Print, SpellsAsLlcDoes) {
  const Target vega(Gfx900);
  Instruction mask = make(V_AND_B32, {v(0)}, {Reg::literal(), v(0)});
  mask.literal = 0xffff;
  EXPECT_EQ(toString(mask, vega), "v_and_b32_e32 v0, 0xffff, v0");
  mask.literal = 4;
  EXPECT_EQ(toString(mask, vega), "v_and_b32_e32 v0, lit(0x4), v0");
  const Instruction add = make(V_ADD_CO_U32, {v(0), Reg::vcc(2)}, {s(1), v(2)});
  EXPECT_EQ(toString(add, Target(Gfx600)), "v_add_i32_e32 v0, vcc, s1, v2");
  EXPECT_EQ(toString(make(S_WAITCNT, {}, {}, {Waitcnt{.vm = 1, .lgkm = 0}.pack(vega.gen)}), vega),
            "s_waitcnt vmcnt(1) lgkmcnt(0)");
  EXPECT_EQ(toString(make(GLOBAL_LOAD_DWORD, {v(0)}, {v(1), {}, s(2, 2)}, {-8}), vega),
            "global_load_dword v0, v1, s[2:3] offset:-8");
}

}  // namespace
}  // namespace gcnc::isa
