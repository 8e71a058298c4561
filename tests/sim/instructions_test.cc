// What instructions compute where LLVM's code for the kernels does not show it. The expected values
// are worked out from the ISA manuals.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <bit>

#include "gcnc/sim/lane_operation.h"
#include "gcnc/tests/sim/machine.h"

namespace gcnc::sim {
namespace {

struct Row {
  const char* chip;
  const char* code;
  uint32_t expected;  // in v1
  unsigned lane = 0;
};

void expectResults(std::initializer_list<Row> rows) {
  for (const Row& row : rows) {
    const absl::StatusOr<WaveOutputs> outputs = runAssembly(row.chip, row.code);
    ASSERT_TRUE(outputs.ok()) << row.code << ": " << outputs.status();
    EXPECT_EQ(outputs->vgprs[1][row.lane], row.expected) << row.chip << ": " << row.code;
  }
}

// clang-format off
TEST(Instructions, ScalarResultsAndFlags) {
  expectResults({
    {"gfx900", "s_add_i32 s2, 0x7fffffff, 1; s_cselect_b32 s2, 5, 6; v_mov_b32 v1, s2", 5},
    {"gfx900", "s_add_u32 s2, 0x7fffffff, 1; s_cselect_b32 s2, 5, 6; v_mov_b32 v1, s2", 6},
    {"gfx900", "s_sub_u32 s2, 1, 2; s_subb_u32 s2, 9, 3; v_mov_b32 v1, s2", 5},
    {"gfx900", "s_mov_b32 s2, 0xf00; s_bfe_i32 s2, s2, 0x50007; v_mov_b32 v1, s2", 0xfffffffe},
    {"gfx900", "s_lshl_b32 s2, 2, 31; s_addc_u32 s2, 0, 0; v_mov_b32 v1, s2", 0},
    {"gfx900", "s_wqm_b32 s2, 0x2081; v_mov_b32 v1, s2", 0xf0ff},
    {"gfx900", "s_flbit_i32 s2, 0xffff0000; v_mov_b32 v1, s2", 16},
    {"gfx900", "s_mov_b32 s2, 0x8000; s_cmpk_eq_u32 s2, 0x8000; s_cselect_b32 s2, 1, 0; v_mov_b32 v1, s2", 1},
    {"gfx900", "s_mov_b32 s2, 0x8000; s_cmpk_eq_i32 s2, 0x8000; s_cselect_b32 s2, 1, 0; v_mov_b32 v1, s2", 0},
    {"gfx900", "s_mov_b64 s[2:3], 0x80000000; v_mov_b32 v1, s3", 0},
    {"gfx900", "s_mov_b64 exec, 3; s_andn2_saveexec_b64 s[2:3], 7; v_mov_b32 v1, s2", 3, 2},
    {"gfx900", "s_getreg_b32 s2, hwreg(HW_REG_SH_MEM_BASES, 16, 16); v_lshlrev_b32 v1, 16, s2", kSharedAperture},
  });
}

TEST(Instructions, SixteenBitResultsTreatTheOtherHalfByGeneration) {
  expectResults({
    {"fiji",    "v_mov_b32 v1, -1; v_add_u16 v1, 2, v0", 2},
    {"gfx900",  "v_mov_b32 v1, -1; v_add_u16 v1, 2, v0", 2},
    {"gfx900",  ".long 0x4c0200ff, 0xffffb800", 0xb801, 1},  // v_add_u16 v1, 0xffffb800, v0
    {"gfx1010", "v_mov_b32 v1, -1; v_add_nc_u16 v1, 2, v0", 0xffff0002},
    {"fiji",    "v_mov_b32 v1, -1; v_mad_u16 v1, 2, 3, 1", 7},
    {"gfx900",  "v_mov_b32 v1, -1; v_mad_u16 v1, 2, 3, 1", 0xffff0007},
    {"gfx900",  "v_mov_b32 v1, 0x50004; v_mad_u16 v1, v1, 3, 1 op_sel:[1,0,0,1]", 0x100004},
  });
}

TEST(Instructions, SubDwordAndPackedOperands) {
  expectResults({
    {"fiji", "v_mov_b32 v1, 0x11803344; v_mov_b32_sdwa v1, sext(v1) src0_sel:BYTE_2", 0xffffff80},
    {"fiji", "v_mov_b32 v1, 0x11223344; v_mov_b32_sdwa v1, v1 dst_sel:BYTE_1 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_3", 0x11221144},
    {"fiji", "v_mov_b32 v1, 0x80; v_mov_b32_sdwa v1, v1 dst_sel:BYTE_1 dst_unused:UNUSED_SEXT", 0xffff8000},
    {"gfx900", "v_mov_b32 v1, 0x200010; v_pk_add_u16 v1, v1, 1", 0x200011},
    {"gfx900", "v_mov_b32 v1, 0x200010; v_pk_add_u16 v1, v1, 1 op_sel_hi:[1,0]", 0x210011},
    {"gfx900", "v_mov_b32 v1, 0x40003c00; v_pk_add_f16 v1, v1, v1 op_sel:[1,0] neg_hi:[0,1]", 0x4200},
    {"gfx900", "v_mov_b32 v1, 0x40000000; v_mad_mix_f32 v1, v1, v1, -v1 op_sel:[1,0,0] op_sel_hi:[1,0,0]", 0x40000000},
    {"gfx1030", "v_mov_b32 v1, 0x4000; v_fma_mixhi_f16 v1, v1, v1, v1 op_sel_hi:[1,1,1]", 0x46004000},
    {"gfx1030", "v_mov_b32 v1, 0x02ff0301; v_dot4_i32_i8 v1, v1, v1, 1", 16},
  });
}

TEST(Instructions, FloatModesAndModifiers) {
  expectResults({
    {"gfx900", "v_add_f32 v1, 1, 1", 2},
    {"gfx900", "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 0; v_add_f32 v1, 1, 1", 0},
    {"gfx900", "v_mad_f32 v1, 1, 1.0, 0", 0},
    {"fiji",   "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 0; v_max_f32 v1, 1, 1", 1},
    {"gfx1010", "s_denorm_mode 12; v_max_f32 v1, 1, 1", 0},
    {"gfx900", "v_mov_b32 v1, 0x7f800001; v_min_f32 v1, 1.0, v1", 0x7fc00001},
    {"gfx900", "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 9, 1), 0; v_mov_b32 v1, 0x7f800001; v_min_f32 v1, 1.0, v1", 0x3f800000},
    {"gfx900", "v_add_f32 v1, 1.0, 1.0 mul:2", 0x40000000},
    {"gfx900", "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 6), 0; v_add_f32 v1, 1.0, 1.0 mul:2", 0x40800000},
    {"gfx900", "v_add_f32 v1, 1.0, 1.0 clamp", 0x3f800000},
    {"gfx900", "v_mov_b32 v1, -1; v_add_f32 v1, v1, 1.0 clamp", 0},
    {"gfx900", "v_mov_b32 v1, -1; v_cndmask_b32 v1, |v1|, |v1|, s[0:1]", 0x7fffffff},
    {"gfx900", "v_add_u32 v1, -1, 5 clamp", 0xffffffff},
    {"fiji",   "v_sin_f32 v1, 0x43802000", 0},
    {"gfx900", "v_sin_f32 v1, 0x43802000", 0x3f800000},
  });
}

TEST(Instructions, AcrossLanes) {
  expectResults({
    {"fiji", "v_mov_b32 v1, 99; v_mov_b32_dpp v1, v0 row_shr:2", 99, 17},
    {"fiji", "v_mov_b32 v1, 99; v_mov_b32_dpp v1, v0 row_shr:2 bound_ctrl:0", 0, 17},
    {"fiji", "v_add_u32_dpp v1, vcc, v0, v0 row_shr:2", 34, 18},
    {"fiji", "v_mov_b32 v1, 99; v_mov_b32_dpp v1, v0 row_bcast:15 row_mask:0xa", 99, 33},
    {"fiji", "v_mov_b32_dpp v1, v0 row_bcast:15 row_mask:0xa", 47, 50},
    {"tahiti", "ds_swizzle_b32 v1, v0 offset:swizzle(SWAP,4); s_waitcnt 0", 33, 37},
    {"gfx900",  "v_mov_b32 v1, 160; ds_bpermute_b32 v1, v1, v0; s_waitcnt 0", 40},
    {"gfx1030", "v_mov_b32 v1, 160; ds_bpermute_b32 v1, v1, v0; s_waitcnt 0", 8},
    {"gfx900", "v_lshlrev_b32 v1, 2, v0; ds_permute_b32 v1, v1, v0 offset:4; s_waitcnt 0", 63},
    {"gfx1030", "v_permlanex16_b32 v1, v0, 3, 0", 19},
    {"gfx900", "s_mov_b64 exec, 48; v_readfirstlane_b32 s2, v0; v_writelane_b32 v1, s2, 0", 4},
    {"gfx900", "v_mbcnt_lo_u32_b32 v1, -1, 0; v_mbcnt_hi_u32_b32 v1, 5, v1", 34, 40},
    {"gfx1030", "v_mov_b32 v1, 1; v_cmpx_lt_u32 3, v0; v_mov_b32 v1, 2", 1, 3},
  });
}

TEST(Instructions, IndexedRegisters) {
  expectResults({
    {"fiji", "v_mov_b32 v5, 7; s_mov_b32 m0, 3; v_movrels_b32 v1, v2", 7},
    {"fiji", "s_mov_b32 m0, 1; v_movreld_b32 v0, 9", 9},
    {"gfx900", "v_mov_b32 v5, 7; s_set_gpr_idx_on 3, gpr_idx(SRC0); v_mov_b32 v1, v2", 7},
  });
}

TEST(Instructions, MemoryAccess) {
  expectResults({
    {"gfx900", "global_load_sbyte v1, v0, s[0:1] offset:128; s_waitcnt 0", 0xffffff81, 1},
    {"gfx900", "v_mov_b32 v1, 7; global_load_short_d16_hi v1, v0, s[0:1]; s_waitcnt 0", 0x02010007, 1},
    // Compare-and-swap takes its operands in one order for LDS and in the other elsewhere.
    {"gfx900", "s_mov_b64 exec, 1; v_mov_b32 v2, 9; v_mov_b32 v3, 0x03020100; global_atomic_cmpswap v0, v[2:3], s[0:1];"
               "global_load_dword v1, v0, s[0:1]; s_waitcnt 0", 9},
    {"gfx900", "s_mov_b64 exec, 1; v_mov_b32 v2, 9; ds_write_b32 v0, v0; ds_cmpst_b32 v0, v0, v2; ds_read_b32 v1, v0; s_waitcnt 0", 9},
    {"gfx900", "v_mov_b32 v2, 0; v_mov_b32 v3, 4; ds_write_b32 v2, v2; ds_inc_rtn_u32 v1, v2, v3; s_waitcnt 0", 2, 7},
    // Dwords past the size in a descriptor read zero.
    {"gfx900", "s_mov_b32 s2, 8; s_mov_b32 s3, 0x20000; buffer_load_dwordx2 v[1:2], off, s[0:3], 0 offset:4; s_waitcnt 0", 0x07060504},
    {"gfx900", "s_mov_b32 s2, 8; s_mov_b32 s3, 0x20000; buffer_load_dwordx2 v[0:1], off, s[0:3], 0 offset:4; s_waitcnt 0", 0},
    {"gfx900", "s_or_b32 s1, s1, 0x80000; s_mov_b32 s2, 3; s_mov_b32 s3, 0x20000; buffer_load_ubyte v1, v0, s[0:3], 1 idxen; s_waitcnt 0", 17, 2},
    {"gfx900", "s_or_b32 s1, s1, 0x80000; s_mov_b32 s2, 3; s_mov_b32 s3, 0x20000; buffer_load_ubyte v1, v0, s[0:3], 1 idxen; s_waitcnt 0", 0, 3},
    {"gfx900", "s_mov_b64 s[2:3], 8; s_buffer_load_dwordx2 s[4:5], s[0:3], 4; s_waitcnt 0; s_add_u32 s4, s4, s5; v_mov_b32 v1, s4", 0x07060504},
    {"gfx900", "v_lshlrev_b32 v2, 2, v0; ds_write_b32 v2, v0; s_mov_b64 s[2:3], src_shared_base; v_mov_b32 v3, s3;"
               "flat_load_dword v1, v[2:3]; s_waitcnt 0", 21, 21},
  });
}
// clang-format on

TEST(Instructions, InterpolatesEachQuadsPrimitiveAndRecordsExports) {
  const auto attribute = [](float first, float second, float third) {
    Attribute result;
    result.corners[0][1] = std::bit_cast<uint32_t>(first);
    result.corners[1][1] = std::bit_cast<uint32_t>(second);
    result.corners[2][1] = std::bit_cast<uint32_t>(third);
    return std::vector{result};
  };
  const absl::StatusOr<WaveOutputs> outputs =
      runAssembly("gfx900",
                  "s_mov_b32 m0, 0x20000; v_mov_b32 v2, 0.5; v_mov_b32 v3, 0.25; v_interp_p1_f32 "
                  "v1, v2, attr0.y;"
                  "v_interp_p2_f32 v1, v3, attr0.y; exp mrt1 off, v1, off, off done vm",
                  {.exec = 0xfff, .primitives = {attribute(1, 3, 9), attribute(0, 20, 40)}});
  ASSERT_TRUE(outputs.ok()) << outputs.status();
  ASSERT_EQ(outputs->exports.size(), 1U);
  const Export& color = outputs->exports[0];
  EXPECT_THAT(color, testing::FieldsAre(1U, 2U, true, true, false, 0xfffU, testing::_));
  EXPECT_EQ(std::bit_cast<float>(color.channels[1][7]), 4.0F);
  EXPECT_EQ(std::bit_cast<float>(color.channels[1][8]), 20.0F);
}

TEST(Instructions, EveryLanewiseOpcodeOfTheTableIsKnown) {
  using enum isa::Opcode;
  const std::vector<isa::Opcode> runElsewhere{
      V_NOP,          V_READFIRSTLANE_B32, V_READLANE_B32,   V_WRITELANE_B32,
      V_SWAP_B32,     V_MOVRELD_B32,       V_MOVRELS_B32,    V_MOVRELSD_B32,
      V_MQSAD_U32_U8, V_PERMLANE16_B32,    V_PERMLANEX16_B32};
  for (unsigned row = 0; row < isa::kOpcodeCount; ++row) {
    const auto opcode = static_cast<isa::Opcode>(row);
    const isa::OpcodeInfo& info = isa::infoOf(opcode);
    if (!info.isValu() || info.format == isa::Format::Vopc || info.format == isa::Format::Vop3p ||
        info.has(isa::kInterpolates) || std::ranges::count(runElsewhere, opcode) != 0) {
      continue;
    }
    LaneOperation op;
    EXPECT_TRUE(applyInteger(opcode, op) || applyFloat(opcode, op)) << isa::nameOf(opcode);
  }
}

}  // namespace
}  // namespace gcnc::sim
