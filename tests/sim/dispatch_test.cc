#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "gcnc/tests/sim/machine.h"

namespace gcnc::sim {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* kWithArguments = ".amdhsa_user_sgpr_kernarg_segment_ptr 1";

std::string messageOf(const absl::Status& status) { return std::string(status.message()); }

TEST(Dispatch, TheLastWorkgroupMayBePartial) {
  const Program program = *Program::loadObject(assembleKernel(
      "gfx900",
      "s_load_dwordx2 s[0:1], s[0:1], 0; s_waitcnt 0; v_lshlrev_b32 v1, 2, s2; v_mov_b32 v2, 1;"
      "global_atomic_add v1, v2, s[0:1]",
      kWithArguments));
  Memory memory;
  const uint64_t counts = memory.allocate(12);
  const absl::StatusOr<Statistics> statistics = program.run(
      memory, {.grid = {207, 1, 1}, .workgroup = {100, 1, 1}, .arguments = Arguments::of(counts)});
  ASSERT_TRUE(statistics.ok()) << statistics.status();
  EXPECT_THAT(memory.download<uint32_t>(counts), ElementsAre(100, 100, 7));
  EXPECT_THAT(*statistics, testing::FieldsAre(5U, 30U, 10U, 10U, testing::Gt(0U)));
}

TEST(Dispatch, ArgumentsAreAlignedAndLdsPointersFollowTheKernelsOwnLds) {
  Arguments arguments = Arguments::of(uint8_t{1}, uint16_t{2});
  arguments.addLds(5);
  arguments.addLds(4);
  EXPECT_THAT(arguments.bytes(32), ElementsAre(1, 0, 2, 0, 32, 0, 0, 0, 48, 0, 0, 0));
  EXPECT_EQ(arguments.ldsBytes(), 20U);
}

TEST(Dispatch, ScratchNeedsTheWavesOffset) {
  const auto run = [](const std::string& offset) {
    Memory memory;
    return Program::loadObject(
               assembleKernel("fiji", "buffer_store_dword v0, off, s[0:3], " + offset,
                              ".amdhsa_user_sgpr_private_segment_buffer 1;"
                              ".amdhsa_private_segment_fixed_size 8;"
                              ".amdhsa_system_sgpr_private_segment_wavefront_offset 1"))
        ->run(memory, {.grid = {128, 1, 1}, .workgroup = {128, 1, 1}})
        .status();
  };
  EXPECT_EQ(messageOf(run("s5 offset:4")), "");
  EXPECT_THAT(messageOf(run("s5 offset:8")), HasSubstr("scratch offset"));
  EXPECT_THAT(messageOf(run("0")), HasSubstr("scratch offset"));
}

TEST(Dispatch, RefusesWhatCannotBeLaunched) {
  const Program program = *Program::loadObject(assembleKernel("tahiti", "s_nop 0"));
  Memory memory;
  const auto message = [&](const Dispatch& dispatch) {
    return messageOf(program.run(memory, dispatch).status());
  };
  EXPECT_THAT(message({.kernel = "other"}), HasSubstr("the program has: k"));
  EXPECT_THAT(message({.workgroup = {32, 33, 1}}), HasSubstr("1 to 1024 work-items"));
  EXPECT_THAT(message({.workgroup = {0, 1, 1}}), HasSubstr("1 to 1024 work-items"));
  EXPECT_THAT(message({.dynamicLdsBytes = 32768}), HasSubstr("bytes of LDS"));
}

TEST(Dispatch, ADamagedObjectGivesAnErrorOrRuns) {
  const std::vector<uint8_t> object = assembleKernel("gfx900", "v_mov_b32 v1, v0");
  size_t refused = 0;
  for (size_t at = 0; at < object.size(); ++at) {
    std::vector<uint8_t> damaged = object;
    damaged[at] ^= 0xc1;
    Memory memory;
    const absl::StatusOr<Program> program = Program::loadObject(damaged);
    refused += program.ok() && program->run(memory, {}, {.stepLimit = 100}).ok() ? 0 : 1;
  }
  EXPECT_GT(refused, 50U);
  EXPECT_FALSE(Program::loadObject(std::span(object).first(object.size() / 2)).ok());
}

TEST(Dispatch, TheTraceShowsWhatEachInstructionWrote) {
  std::vector<std::string> lines;
  const Options options{.trace = [&](std::string_view line) { lines.emplace_back(line); }};
  ASSERT_TRUE(
      runAssembly("gfx900", "s_add_u32 s2, -1, 3; v_add_u32 v1, s2, v0", {.exec = 6}, options)
          .ok());
  EXPECT_THAT(lines, ElementsAre(testing::EndsWith("00000002 scc=1"), testing::EndsWith("| 3 4"),
                                 "wave 0 0x0008 s_endpgm"));
}

TEST(Cycles, WorkBetweenALoadAndItsWaitIsHidden) {
  const auto cycles = [](const std::string& first, const std::string& second) {
    return runAssembly("gfx900", "global_load_ubyte v1, v0, s[0:1];" + first + ";" + second)
        ->statistics.estimatedCycles;
  };
  EXPECT_LT(cycles("v_rcp_f32 v2, v0", "s_waitcnt 0"), cycles("s_waitcnt 0", "v_rcp_f32 v2, v0"));
}

TEST(Memory, BuffersHaveExactBoundsAndLargeOnesCrossA4GibBoundary) {
  Memory memory;
  const uint64_t large = memory.allocate(1000);
  const uint64_t low = memory.allocate(8, Memory::Placement::Low);
  EXPECT_NE(large >> 32, (large + 999) >> 32);
  EXPECT_EQ(low >> 32, 0U);
  EXPECT_NE(memory.find(large + 996, 4), nullptr);
  EXPECT_EQ(memory.find(large + 997, 4), nullptr);
  EXPECT_EQ(memory.find(low - 1, 1), nullptr);
  memory.release(large);
  EXPECT_EQ(memory.find(large, 1), nullptr);
  EXPECT_NE(memory.find(low, 8), nullptr);
}

}  // namespace
}  // namespace gcnc::sim
