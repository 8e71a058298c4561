#include "gcnc/amdgcn/check/waits.h"

#include <gtest/gtest.h>

#include "gcnc/tests/amdgcn/check/machine_code.h"

namespace gcnc::check {
namespace {

using enum Chip;

void checkKernel(const isa::Program& program, const isa::Target& target, Arena& arena) {
  checkWaits(program, target, false, arena);
}
void checkCallable(const isa::Program& program, const isa::Target& target, Arena& arena) {
  checkWaits(program, target, true, arena);
}

// clang-format off
TEST(WaitChecker, CountsWhatFinishesInOrder) {
  const Planted cases[] = {
    {Gfx900, "global_load_dword v0, v[2:3], off | global_load_dword v1, v[2:3], off | s_waitcnt {} | v_mov_b32 v4, v0 | s_endpgm",
     "vmcnt(2)", "vmcnt(1)", "vmcnt(1) is missing"},
    {Gfx900, "global_load_dwordx2 v[0:1], v[2:3], off | {} | v_mov_b32 v1, 0 | s_endpgm",
     "s_waitcnt lgkmcnt(0)", "s_waitcnt vmcnt(0)", "vmcnt(0) is missing"},
    {Gfx900, "global_load_dword v0, v[2:3], off | global_store_dword v[2:3], v1, off | s_waitcnt {} | v_mov_b32 v4, v0 | s_endpgm",
     "vmcnt(2)", "vmcnt(1)", "vmcnt(1) is missing"},
    {Gfx1030, "global_load_dword v0, v[2:3], off | global_store_dword v[2:3], v1, off | s_waitcnt {} | v_mov_b32 v4, v0 | s_endpgm",
     "vmcnt(1)", "vmcnt(0)", "vmcnt(0) is missing"},
    {Gfx900, "ds_read_b32 v0, v2 | {} | s_waitcnt lgkmcnt(1) | v_mov_b32 v4, v0 | s_endpgm",
     "s_load_dword s0, s[2:3], 0", "ds_write_b32 v2, v1", "lgkmcnt(0) is missing"},
    {Gfx900, "ds_read_b32 v0, v2 | ds_read_b32 v1, v2 {} | s_waitcnt lgkmcnt(1) | v_mov_b32 v4, v0 | s_endpgm",
     "gds", "", "lgkmcnt(0) is missing"},
    {Gfx900, "s_load_dword s0, s[2:3], 0 | s_load_dword s1, s[2:3], 4 | s_waitcnt {} | s_mov_b32 s4, s0 | s_endpgm",
     "lgkmcnt(1)", "lgkmcnt(0)", "lgkmcnt(0) is missing"},
    {Gfx803, "buffer_load_dword v0, off, s[0:3], 0 | .rept {} | buffer_load_dword v1, off, s[0:3], 0 | .endr | v_mov_b32 v4, v0 | s_endpgm",
     "14", "15", "vmcnt(14) is missing"},
  };
  expectCaught(cases, checkKernel);
}

TEST(WaitChecker, KnowsThatFlatUsesBothCounters) {
  const Planted cases[] = {
    {Gfx900, "flat_load_dword v0, v[2:3] | s_waitcnt {} | v_mov_b32 v4, v0 | s_endpgm",
     "vmcnt(0)", "vmcnt(0) lgkmcnt(0)", "lgkmcnt(0) is missing"},
    {Gfx900, "flat_load_dword v0, v[2:3] | flat_load_dword v1, v[2:3] | s_waitcnt {} | v_mov_b32 v4, v0 | s_endpgm",
     "vmcnt(1) lgkmcnt(0)", "vmcnt(0) lgkmcnt(0)", "vmcnt(0) is missing"},
    {Gfx1030, "flat_load_dword v0, v[2:3] | flat_load_dword v1, v[2:3] | s_waitcnt {} | v_mov_b32 v4, v0 | s_endpgm",
     "vmcnt(1) lgkmcnt(2)", "vmcnt(1) lgkmcnt(1)", "lgkmcnt(1) is missing"},
  };
  expectCaught(cases, checkKernel);
}

TEST(WaitChecker, LetsOnlyALoadOfTheSameTypeOverwriteAResult) {
  const Planted cases[] = {
    {Gfx900, "global_load_dword v0, v[2:3], off | {} | s_endpgm",
     "image_sample v0, v2, s[0:7], s[8:11] dmask:1", "buffer_load_dword v0, off, s[0:3], 0", "vmcnt(0)"},
    {Gfx900, "ds_read_b32 v0, v2 | {} | s_endpgm", "global_load_dword v0, v[2:3], off", "ds_read_b32 v0, v3", "lgkmcnt(0)"},
    {Gfx900, "s_load_dword s0, s[2:3], 0 | s_load_dword {}, s[2:3], 4 | s_endpgm", "s0", "s1", "lgkmcnt(0)"},
  };
  expectCaught(cases, checkKernel);
}

TEST(WaitChecker, KnowsWhatIsReadLate) {
  const Planted cases[] = {
    {Gfx900, "exp param0 v0, v1, off, off | v_mov_b32 {} | s_endpgm", "v1, 0", "v2, v1", "expcnt(0)"},
    {Gfx900, "exp mrt0 v0, off, off, off | {} | s_mov_b64 exec, 0 | s_endpgm", "", "s_waitcnt expcnt(0)", "expcnt(0)"},
    {Gfx900, "exp param0 v0, off, off, off | exp {} v1, off, off, off | s_waitcnt expcnt(1) | v_mov_b32 v0, 0 | s_endpgm",
     "pos0", "param1", "expcnt(0)"},
    {Gfx900, "ds_write_b32 v0, v1 {} | v_mov_b32 v1, 0 | s_endpgm", "gds", "", "expcnt(0)"},
    {Gfx600, "buffer_store_dword v0, v1, s[0:3], 0 offen | v_mov_b32 {}, 0 | s_endpgm", "v0", "v1", "expcnt(0)"},
  };
  expectCaught(cases, checkKernel);
}

TEST(WaitChecker, KnowsWhenVcczIsStale) {
  const Planted cases[] = {
    {Gfx701, "v_cmp_eq_u32 vcc, 0, v0 | s_load_dword s0, s[2:3], 0 | s_waitcnt lgkmcnt(0) | {} | s_cbranch_vccz a | a: s_endpgm",
     "", "s_mov_b64 vcc, vcc", "VCCZ"},
    {Gfx701, "s_load_dword s0, s[2:3], 0 | {} | s_mov_b64 vcc, vcc | s_cbranch_vccz a | a: s_endpgm",
     "", "s_waitcnt lgkmcnt(0)", "VCCZ"},
    {Gfx900, "{} | s_cbranch_vccnz a | a: s_endpgm", "s_mov_b32 vcc_hi, 0", "s_mov_b64 vcc, 0", "VCCZ"},
  };
  expectCaught(cases, checkKernel);
}

TEST(WaitChecker, FollowsJoinsAndBackEdges) {
  const Planted cases[] = {
    {Gfx900, "global_load_dword v0, v[2:3], off | s_cbranch_scc0 a | global_load_dword v1, v[2:3], off | a: s_waitcnt {} | v_mov_b32 v4, v0 | s_endpgm",
     "vmcnt(1)", "vmcnt(0)", "vmcnt(0)"},
    {Gfx900, "a: {} | v_mov_b32 v4, v0 | s_cbranch_scc1 b | ds_read_b32 v0, v2 | b: s_cbranch_scc0 a | s_endpgm",
     "", "s_waitcnt lgkmcnt(0)", "lgkmcnt(0)"},
    {Gfx900, "ds_read_b32 v0, v2 | {} a | v_mov_b32 v4, v0 | a: s_endpgm", "s_cbranch_scc0", "s_branch", "lgkmcnt(0)"},
  };
  expectCaught(cases, checkKernel);
}

TEST(WaitChecker, GuardsBarriersMessagesAndTheEdgesOfAFunction) {
  const Planted kernels[] = {
    {Gfx900, "ds_write_b32 v0, v1 | {} | s_barrier | s_endpgm", "", "s_waitcnt lgkmcnt(0)", "lgkmcnt(0)"},
    {Gfx900, "buffer_store_dword v0, off, s[0:3], 0 | {} | s_sendmsg 3 | s_endpgm", "", "s_waitcnt vmcnt(0)", "vmcnt(0)"},
    {Gfx900, "ds_read_b32 v0, v1 | {}", "", "s_waitcnt lgkmcnt(0)", "the end of the code"},
  };
  expectCaught(kernels, checkKernel);
  const Planted callables[] = {
    {Gfx900, "s_waitcnt {} | v_mov_b32 v0, 0 | s_setpc_b64 s[30:31]", "vmcnt(0) lgkmcnt(0)", "0", "the caller"},
    {Gfx900, "s_waitcnt 0 | ds_read_b32 v0, v1 | {} | s_setpc_b64 s[30:31]", "", "s_waitcnt lgkmcnt(0)", "lgkmcnt(0)"},
  };
  expectCaught(callables, checkCallable);
}
// clang-format on

}  // namespace
}  // namespace gcnc::check
