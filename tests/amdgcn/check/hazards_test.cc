#include "gcnc/amdgcn/check/hazards.h"

#include <gtest/gtest.h>

#include "gcnc/tests/amdgcn/check/machine_code.h"

namespace gcnc::check {
namespace {

using enum Chip;

// clang-format off
TEST(HazardChecker, CountsWaitStates) {
  const Planted cases[] = {
    {Gfx600, "v_readfirstlane_b32 s1, v0 | s_nop {} | s_load_dword s2, s[0:1], 0", "2", "3", "3 of 4"},
    {Gfx600, "s_mov_b32 s3, 0 | s_nop {} | s_buffer_load_dword s4, s[0:3], 0", "2", "3", "3 of 4"},
    {Gfx600, "v_interp_mov_f32 v0, p0, attr0.x | {} | v_readfirstlane_b32 s0, v0", "", "v_nop", "0 of 1"},
    {Gfx701, "v_readfirstlane_b32 s4, v0 | s_nop {} | buffer_load_dword v1, off, s[0:3], s4", "3", "4", "4 of 5"},
    {Gfx900, "v_cmp_eq_u32 s[0:1], 0, v0 | s_nop {} | v_readlane_b32 s2, v0, s1", "2", "3", "3 of 4"},
    {Gfx900, "v_div_scale_f32 v0, vcc, v1, v1, v2 | s_nop {} | v_div_fmas_f32 v0, v1, v2, v3", "2", "3", "3 of 4"},
    {Gfx803, "v_mov_b32 v0, 0 | s_nop {} | v_mov_b32 v1, v0 row_shr:1", "0", "1", "1 of 2"},
    {Gfx803, "v_cmpx_eq_u32 vcc, 0, v2 | s_nop {} | v_mov_b32 v1, v0 row_shr:1", "3", "4", "4 of 5"},
    {Gfx701, "s_setreg_b32 hwreg(1, 4, 2), s0 | s_nop {} | s_getreg_b32 s0, hwreg(1)", "0", "1", "1 of 2"},
    {Gfx701, "s_setreg_b32 hwreg(1, 4, 2), s0 | {} | s_setreg_b32 hwreg(1, 4, 2), s0", "", "s_nop 0", "0 of 1"},
    {Gfx803, "s_setreg_b32 hwreg(1, 4, 2), s0 | s_nop 0 | s_setreg_b32 hwreg({}, 4, 2), s0", "1", "3", "1 of 2"},
    {Gfx900, "s_setvskip s0, 0 | s_nop {} | v_nop", "0", "1", "1 of 2"},
    {Gfx900, "s_setreg_b32 hwreg(1, 26, {}), s0 | v_nop", "3", "2", "0 of 2"},
    {Gfx600, "s_mov_b32 m0, 0 | {} | s_sendmsg 1", "", "s_nop 0", "0 of 1"},
    {Gfx803, "s_mov_b32 m0, 0 | ds_read_b32 v0, v1 {}", "gds", "", "0 of 1"},
    {Gfx900, "s_mov_b32 m0, 0 | {} | v_interp_p1_f32 v0, v1, attr0.x", "", "s_nop 0", "0 of 1"},
    {Gfx900, "s_mov_b32 m0, 0 | {} | s_movrels_b32 s0, s1", "", "s_nop 0", "0 of 1"},
    {Gfx803, "flat_store_{} | v_mov_b32 v3, 0", "dwordx3 v[0:1], v[2:4]", "dwordx2 v[0:1], v[2:3]", "0 of 1"},
    {Gfx803, "buffer_store_dwordx4 v[0:3], off, s[0:3], {} | v_mov_b32 v3, 0", "0", "s4", "0 of 1"},
    {Gfx1030, "global_atomic_fmin v[0:1], v2, off | s_nop {} | s_denorm_mode 0", "1", "2", "2 of 3"},
    {Gfx900, "v_cmp_eq_u32 vcc, 0, v0 | s_nop {} | v_mov_b32 v0, src_vccz", "3", "4", "4 of 5"},
  };
  expectCaught(cases, checkHazards);
}

TEST(HazardChecker, KnowsTheBugsOfGfx10) {
  const Planted cases[] = {
    {Gfx1010, "global_load_dword v0, v1, s[0:1] | s_nop 7 | {} | s_mov_b32 s1, 0",
     "s_waitcnt_depctr 0xfffe", "s_waitcnt_depctr 0xffe3", "scalar unit overwrites"},
    {Gfx1010, "ds_read_b32 v0, v1 | {} | s_and_saveexec_b32 s0, s1", "", "v_nop", "scalar unit overwrites"},
    {Gfx1010, "s_load_dword s2, s[0:1], 0 | {} | v_readfirstlane_b32 s1, v0", "s_nop 7", "s_mov_b32 null, 0", "source of scalar memory"},
    {Gfx1010, "s_mov_b32 s0, exec_lo | {} | v_cmpx_eq_u32 0, v0", "s_waitcnt_depctr 0xffe3", "s_waitcnt_depctr 0xfffe", "overwrites EXEC"},
    {Gfx1010, "v_cmpx_eq_u32 0, v0 | {} | v_permlane16_b32 v0, v1, s0, s1", "v_nop", "v_mov_b32 v1, v1", "permlane follows"},
    {Gfx1010, "ds_read_b32 v0, v1 | s_cbranch_scc0 a | a: {} | global_load_dword v2, v[4:5], off",
     "s_waitcnt 0", "s_waitcnt_vscnt null, 0", "vector memory follows DS"},
    {Gfx1010, "global_load_dword v2, v[4:5], off | {} | a: ds_read_b32 v0, v1", "s_branch a", "", "DS follows vector memory"},
  };
  expectCaught(cases, checkHazards);

  Arena arena;
  const isa::Target fixed(Gfx1030);
  const isa::Program program = programFromText("ds_read_b32 v0, v1 | s_mov_b32 exec_lo, 0", fixed, arena);
  EXPECT_NO_THROW(checkHazards(program, fixed, arena));
}

TEST(HazardChecker, TakesTheShortestPath) {
  const Planted cases[] = {
    {Gfx900, "v_readfirstlane_b32 s0, v0 | s_nop {} | s_cbranch_scc0 a | s_nop 7 | a: v_readlane_b32 s1, v0, s0", "1", "2", "3 of 4"},
    {Gfx900, "a: s_nop {} | v_readlane_b32 s0, v0, s0 | s_cbranch_scc0 a", "1", "2", "3 of 4"},
    {Gfx1010, "a: {} | s_mov_b32 s0, 0 | global_load_dword v0, v1, s[0:1] | s_cbranch_scc0 a", "", "v_nop", "scalar unit overwrites"},
  };
  expectCaught(cases, checkHazards);
}

TEST(HazardChecker, KnowsClauses) {
  const Planted cases[] = {
    {Gfx900, "s_load_dword s2, s[0:1], 0 | {} | s_load_dword s0, s[4:5], 0", "", "s_nop 0", "overwrites its own source"},
    {Gfx900, "global_load_dword v0, v[2:3], off | global_load_dword {}, v[4:5], off", "v4", "v1", "overwrites its own source"},
    {Gfx900, "global_load_dword v0, v[2:3], off | {} | global_store_dword v[4:5], v1, off", "", "s_nop 0", "a store joins"},
    {Gfx1030, "s_clause 1 | global_load_dword v0, v[2:3], off | {}", "s_load_dword s0, s[0:1], 0", "global_load_dword v1, v[2:3], off", "one kind"},
    {Gfx1030, "s_clause {} | s_load_dword s2, s[0:1], 0 | s_load_dword s3, s[0:1], 4", "2", "1", "past its block"},
  };
  expectCaught(cases, checkHazards);
}
// clang-format on

}  // namespace
}  // namespace gcnc::check
