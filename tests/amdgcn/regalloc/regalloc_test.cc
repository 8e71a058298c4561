#include <fmt/core.h>
#include <gtest/gtest.h>

#include "gcnc/tests/support/back_end.h"

namespace gcnc::test {
namespace {

constexpr unsigned kVgprFloor = 24;

// Runs the routine on the six chips, and has `judge` look at its code for each.
template <typename Judge>
void runAndJudge(const Pressure& pressure, Judge judge) {
  const Routine routine = routineWith(pressure);
  EXPECT_EQ(failureOnAnyChip(routine), "");
  for (const Chip chip : kSixChips) {
    SCOPED_TRACE(isa::chipInfo(chip).name);
    judge(Compiled(routine.kernel(), {chip}).context().program);
  }
}

TEST(Allocation, TakesFewRegistersBeyondThePressure) {
  runAndJudge({.vectors = 100, .scalars = 50}, [](const isa::Program& program) {
    EXPECT_EQ(program.spilledSgprs + program.spilledVgprs + program.scratchBytes, 0);
    EXPECT_GE(program.vgprCount, 100);
    EXPECT_LE(program.vgprCount, 128);
    EXPECT_GE(program.sgprCount, 50);
    EXPECT_LE(program.sgprCount, 80);
  });
}

TEST(Allocation, SpillsVgprsThatTheChipCannotHold) {
  runAndJudge({.vectors = 300}, [](const isa::Program& program) {
    EXPECT_GE(program.spilledVgprs, 300 - 256);
    EXPECT_GE(program.scratchBytes, 4 * (300 - 256));
  });
}

TEST(Allocation, SpillsSgprsToLanesAndNeedsNoMemoryForThat) {
  runAndJudge({.scalars = 130}, [](const isa::Program& program) {
    EXPECT_GE(program.spilledSgprs, 130 - 106);
    EXPECT_EQ(program.scratchBytes, 0);
  });
}

TEST(Allocation, KeepsToTheCallersLimits) {
  runAndJudge({.vectors = 60, .scalars = 60, .maxVgprs = 40, .maxSgprs = 56},
              [](const isa::Program& program) {
                EXPECT_LE(program.vgprCount, 40);
                EXPECT_LE(program.sgprCount, 56);
              });
}

// There are more SGPRs to spill than the few VGPRs have lanes for.
TEST(Allocation, NeverRunsOutAtTheFloor) {
  runAndJudge({.vectors = 60, .scalars = 200, .maxVgprs = 1, .maxSgprs = 1},
              [](const isa::Program& program) {
                EXPECT_LE(program.vgprCount, kVgprFloor);
                EXPECT_LE(program.sgprCount, 48);
                EXPECT_GT(program.spilledSgprs, 150);
              });
}

TEST(Allocation, ReachesSlotsBeyondTheRangeOfAnOffset) {
  runAndJudge({.vectors = 40, .maxVgprs = kVgprFloor, .stackBytes = 5000},
              [](const isa::Program& program) { EXPECT_GT(program.scratchBytes, 5000); });
}

TEST(Allocation, KeepsWholeWaveValuesFromLanesThatWait) {
  Routine routine = routineWith({.vectors = 40, .maxVgprs = kVgprFloor});
  const std::string_view plain = "%t0 = add i32 %v, %i";
  routine.body.replace(routine.body.find(plain), plain.size(), R"(
      %own = call i32 @llvm.amdgcn.set.inactive(i32 %v, i32 5)
      %other = call i32 @llvm.amdgcn.ds.swizzle(i32 %own, i32 1055) | %sum = add i32 %own, %other
      %t0 = call i32 @llvm.amdgcn.strict.wwm(i32 %sum))");
  EXPECT_EQ(failureOnAnyChip(routine), "");
}

// Whole-wave values take so many of the registers that the operands and the result just fit.
TEST(Allocation, FitsTheLargestInstructionIntoWhatTheFloorLeaves) {
  Routine routine = routineWith({.vectors = 30, .maxVgprs = kVgprFloor});
  const std::string_view plain = "%t0 = add i32 %v, %i";
  routine.body.replace(routine.body.find(plain), plain.size(), R"(
      %own = call i64 @llvm.amdgcn.set.inactive(i64 %wide, i64 5) | %square = mul i64 %own, %own
      %window = call i64 @llvm.amdgcn.strict.wwm(i64 %square)
      %sums = call <4 x i32> @llvm.amdgcn.mqsad.u32.u8(i64 %window, i32 %x1, <4 x i32> %quad)
      %t0 = call i32 @llvm.vector.reduce.xor(<4 x i32> %sums))");
  routine.parameters += ", i64 %wide, <4 x i32> %quad";
  for (const Chip chip : std::span(kSixChips).subspan(1)) EXPECT_EQ(failureOf(routine, {chip}), "");
}

// A kernel of LLVM's declares registers for a function that it cannot see by a guess.
TEST(Allocation, AFunctionTakesItsSpareSgprsFromTheBottom) {
  const Routine routine{"i32", "i32 %x",
                        "%own = call i32 @llvm.amdgcn.set.inactive(i32 %x, i32 0) |"
                        "%other = call i32 @llvm.amdgcn.ds.swizzle(i32 %own, i32 1055) |"
                        "%r = call i32 @llvm.amdgcn.strict.wwm(i32 %other)"};
  for (const Chip chip : kSixChips)
    EXPECT_LE(Compiled(routine.standalone(), {chip}).context().program.sgprCount, 34);
}

// The checker sees to it that every register of the caller's comes back.
TEST(Allocation, AFunctionSpillsRatherThanTakeItsCallersRegisters) {
  for (const Chip chip : kSixChips) {
    const Compiled compiled(routineWith({.vectors = 160, .scalars = 80}).standalone(), {chip});
    EXPECT_GT(compiled.context().program.spilledVgprs, 0);
    EXPECT_GT(compiled.context().program.spilledSgprs, 0);
  }
}

}  // namespace
}  // namespace gcnc::test
