// Each rule that the simulator enforces: code that breaks it, beside nearly the same that does not.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "gcnc/tests/sim/machine.h"

namespace gcnc::sim {
namespace {

using testing::HasSubstr;

struct Rule {
  const char* chip;
  const char* code;  // with a {} for one of the next two
  const char* wrong;
  const char* right;
  const char* message;
};

void expectEnforced(std::initializer_list<Rule> rules) {
  for (const Rule& rule : rules) {
    const auto messageFor = [&](const char* choice) {
      const std::string code = fmt::format(fmt::runtime(rule.code), choice);
      return std::string(runAssembly(rule.chip, code, {}, {.stepLimit = 100}).status().message());
    };
    EXPECT_THAT(messageFor(rule.wrong), HasSubstr(rule.message)) << rule.code;
    EXPECT_EQ(messageFor(rule.right), "") << rule.code;
  }
}

// clang-format off
TEST(Strictness, Waits) {
  expectEnforced({
    {"gfx900", "global_load_ubyte v1, v0, s[0:1]; global_load_ubyte v2, v0, s[0:1]; s_waitcnt vmcnt(1); v_mov_b32 v3, {}",
     "v2", "v1", "missing wait for vmcnt"},
    {"gfx900", "global_load_ubyte v1, v0, s[0:1]; {}",
     "v_mov_b32 v1, 0", "global_load_ubyte v1, v0, s[0:1]", "overwrites"},
    {"gfx1010", "global_load_ubyte v1, v0, s[0:1]; global_store_byte v0, v0, s[0:1]; s_waitcnt vmcnt({}); v_mov_b32 v2, v1",
     "1", "0", "missing wait for vmcnt"},
    {"gfx900", "s_load_dword s2, s[0:1], 0; s_load_dword s3, s[0:1], 0; s_waitcnt lgkmcnt({}); s_mov_b32 s4, s2",
     "1", "0", "missing wait for lgkmcnt"},
    {"gfx900", "ds_read_u8 v1, v0; {}; s_waitcnt lgkmcnt(1); v_mov_b32 v3, v1",
     "s_load_dword s2, s[0:1], 0", "ds_read_u8 v2, v0", "missing wait for lgkmcnt"},
    {"fiji", "v_mov_b32 v2, 0; v_mov_b32 v3, 0x10000; flat_load_dword v1, v[2:3]; s_waitcnt {}(0); v_mov_b32 v3, v1",
     "vmcnt", "lgkmcnt", "missing wait for lgkmcnt"},
    {"tahiti", "s_mov_b32 s2, -1; s_mov_b32 s3, 0xf000; buffer_store_dword v0, off, s[0:3], 0; {}; v_mov_b32 v0, 0",
     "s_nop 0", "s_waitcnt expcnt(0)", "missing wait for expcnt"},
    {"gfx900", "exp pos0 v0, v0, v0, v0; {}; s_mov_b64 exec, 1", "s_nop 0", "s_waitcnt expcnt(0)", "missing wait for expcnt"},
  });
}

TEST(Strictness, Registers) {
  expectEnforced({
    {"gfx900", "v_mov_b32 v{}, 0", "16", "15", "v16 is beyond the 16 VGPRs"},
    {"fiji", "s_mov_b32 s{}, 0; s_mov_b64 vcc, 0", "22", "21", "23 SGPRs and 2 for VCC"},
    {"fiji", "s_mov_b32 m0, {}; v_movrels_b32 v1, v2", "14", "13", "v16 is beyond"},
  });
}

TEST(Strictness, Addresses) {
  expectEnforced({
    {"gfx900", "global_store_byte v0, v0, s[0:1] offset:{}", "193", "192", "no buffer holds the 1 bytes"},
    {"gfx900", "global_load_ubyte v1, v0, s[0:1] offset:{}", "-1", "0", "out of bounds"},
    {"gfx900", "ds_read_u8 v1, v0 offset:{}", "193", "192", "LDS address 0x100"},
    {"fiji", "{}; ds_read_u8 v1, v0", "s_nop 0", "s_mov_b32 m0, -1", "limit in M0"},
    {"fiji", "s_mov_b32 m0, -1; v_mov_b32 v1, {}; ds_read_b64 v[2:3], v1", "4", "8", "misaligned"},
    {"gfx1010", "v_mov_b32 v1, {}; ds_read_b64 v[2:3], v1", "4", "8", "misaligned"},
    {"tahiti", "s_mov_b32 m0, -1; v_mov_b32 v1, {}; ds_read_b32 v1, v1 offset:8", "-4", "4", "negative LDS address"},
    {"tahiti", "s_mov_b32 s2, -1; s_mov_b32 s3, 0xf000; buffer_load_dword v1, off, s[0:3], {}", "2", "4", "misaligned"},
    {"gfx900", "s_add_u32 s0, s0, {}; s_load_dword s2, s[0:1], 0", "2", "4", "misaligned"},
    {"gfx900", "v_mov_b32 v1, {}; global_atomic_add v1, v0, s[0:1]", "2", "4", "misaligned"},
    {"gfx900", "s_getpc_b64 s[0:1]; v_mov_b32 v1, 0; {}", "global_store_byte v1, v1, s[0:1]", "global_load_ubyte v1, v1, s[0:1]", "read-only"},
  });
}

TEST(Strictness, ControlFlow) {
  expectEnforced({
    {"gfx900", "s_branch {}", "-1", "0", "step limit of 100"},
    {"gfx900", "s_branch {}; s_mov_b32 s2, 1000", "1", "2", "no instruction starts"},
    {"gfx900", "s_branch {}", "1", "0", "ran past its end"},
    {"gfx900", "s_branch {}; .long 0xffffffff", "0", "1", "unknown instruction"},
    {"gfx900", "s_branch {}; s_trap 2", "0", "1", "trapped"},
    {"gfx900", "{}; v_interp_mov_f32 v1, p0, attr0.x", "s_nop 0", "s_mov_b64 exec, 0", "not the primitive mask"},
  });
}
// clang-format on

TEST(Strictness, TheMessageShowsTheInstructionAndItsAddress) {
  EXPECT_THAT(std::string(runAssembly("gfx900", "s_nop 0; v_not_b32 v20, v1").status().message()),
              HasSubstr("wave 0, at 0x0004 v_not_b32_e32 v20, v1: "));
}

TEST(Strictness, RegistersAndLdsStartAsJunkThatTheSeedDecides) {
  const auto junk = [](uint64_t seed) {
    const WaveOutputs outputs =
        runAssembly("gfx900", "ds_read_b32 v1, v0; s_waitcnt 0", {}, {.junkSeed = seed}).value();
    return std::array{outputs.sgprs[9], outputs.vgprs[9][9], outputs.vgprs[1][0]};
  };
  EXPECT_EQ(junk(1), junk(1));
  EXPECT_THAT(junk(1), testing::Pointwise(testing::Ne(), junk(2)));
}

}  // namespace
}  // namespace gcnc::sim
