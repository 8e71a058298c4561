#include "gcnc/benchmarks/comparison.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <tuple>

#include "gcnc/benchmarks/llvm_backend.h"
#include "gcnc/benchmarks/stress_kernels.h"
#include "gcnc/frontend/llvm/source.h"

namespace gcnc::benchmarks {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

auto fieldsOf(const CodeStatistics& code) {
  return std::tuple(code.instructions, code.vgprs, code.sgprs, code.waves);
}

TEST(CodeStatistics, CountInstructionsAndRegistersAlone) {
  const auto functions = statisticsOf(R"(
	.text
first:                      ; v200
	s_load_dwordx4 s[4:7], s[0:1], 0x0
.LBB0_1:
	v_add_f32_e64 v1, -|v30|, s2
	s_cbranch_vccz .LBB0_1
	.amdhsa_kernel first
		.amdhsa_next_free_vgpr 99
	.end_amdhsa_kernel
"second one":
	global_store_dwordx2 v[0:1], v[127:128], off
	s_code_end
	.amdgpu_metadata
amdhsa.kernels:
  - .name: first
	.end_amdgpu_metadata
)",
                                      isa::Target(Chip::Gfx900));
  ASSERT_EQ(functions.size(), 2U);
  EXPECT_EQ(fieldsOf(functions.at("first")), std::tuple(3, 31, 8, 8));
  EXPECT_EQ(fieldsOf(functions.at("second one")), std::tuple(1, 129, 0, 1));
}

TEST(Comparison, SumsTimesAndTakesGeometricMeansOfCode) {
  const Comparison comparisons[] = {
      {.path = "a.ll",
       .irInstructions = 10,
       .ourNs = 1000,
       .ourCode = {{"f", {.instructions = 20, .waves = 10}}},
       .selectionDagNs = 10'000,
       .globalIselNs = 90'000,
       .llvmCode = {{"f", {.instructions = 10, .waves = 10}}}},
      {.path = "b.ll",
       .irInstructions = 10,
       .ourNs = 3000,
       .ourCode = {{"g", {.instructions = 10, .waves = 2}}},
       .selectionDagNs = 190'000,
       .globalIselNs = 30'000,
       .llvmCode = {{"g", {.instructions = 80, .waves = 8}}}},
  };
  const std::string table = summaryTable(comparisons);
  EXPECT_THAT(table, ContainsRegex("faster of the two +0.12 +6000 +30.0"));
  EXPECT_THAT(table, ContainsRegex("each function +0.500 +2.000 +a.ll:f"));
  EXPECT_THAT(table, ContainsRegex("per SIMD +0.500 +0.250 +b.ll:g"));
}

TEST(LlvmBackend, RunsTheSelectorThatItIsAskedFor) {
  const llvm_ir::Source source(straightLineKernel(100));
  LlvmBackend selectionDag("gfx900", Selector::SelectionDag, 2);
  LlvmBackend globalIsel("gfx900", Selector::GlobalIsel, 2);
  const std::string before = selectionDag.assembly(source.module()).value();
  EXPECT_THAT(before, HasSubstr("--gfx900"));
  EXPECT_NE(globalIsel.time(source.module()).value().selectionNs, 0);
  EXPECT_EQ(selectionDag.time(source.module()).value().selectionNs, 0);
  EXPECT_EQ(selectionDag.assembly(source.module()).value(), before);
}

TEST(LlvmBackend, SurvivesAModuleThatLlvmGivesUpOn) {
  const llvm_ir::Source needsGfx10(R"(
    target triple = "amdgcn-amd-amdhsa"
    define i32 @f(i32 %x) {
      %y = call i32 @llvm.amdgcn.mov.dpp8.i32(i32 %x, i32 1)
      ret i32 %y
    })");
  const llvm_ir::Source valid(straightLineKernel(100));
  LlvmBackend backend("gfx900", Selector::SelectionDag, 2);
  EXPECT_FALSE(backend.time(needsGfx10.module()).ok());
  EXPECT_TRUE(backend.time(valid.module()).ok());
}

TEST(StressKernels, AreValidAndOfTheSizeAskedFor) {
  for (const StressKernel& kernel : kStressKernels) {
    const llvm_ir::Source source(kernel.generate(1000));
    EXPECT_NEAR(instructionCountOf(source.module()), 1000, 150) << kernel.name;
  }
}

}  // namespace
}  // namespace gcnc::benchmarks
