// Running out of memory, a caller's memory, and its limit.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "gcnc/benchmarks/builder_shaders.h"
#include "gcnc/tests/embedding/samples.h"
#include "tests/embedding/failing_heap.h"

namespace gcnc::test {
namespace {

using absl::StatusCode;

struct Outcome {
  bool hasFailedAllocation = false;
  StatusCode code = StatusCode::kOk;
  bool isNextResultRight = false;
  int64_t leakedBlocks = 0;
};

Outcome compileWhileFailing(const Sample& sample, const SpirvBinary& expected, int64_t first,
                            bool staysExhausted) {
  Outcome outcome;
  {
    Compiler compiler;
    {
      const FailingHeap heap(first, staysExhausted ? INT64_MAX : first);
      outcome.code = sample.compile(compiler).status().code();
      outcome.hasFailedAllocation = heap.requests > first;
    }
    outcome.isNextResultRight = valueOf(sample.compile(compiler)) == expected;
  }
  const FailingHeap heap(first, staysExhausted ? INT64_MAX : first);
  {
    Compiler compiler;
    sample.compile(compiler).IgnoreError();
  }
  outcome.leakedBlocks = heap.liveBlocks;
  return outcome;
}

TEST(OutOfMemory, EachAllocationOfACompileMayFail) {
  for (const Sample& sample : samples()) {
    Compiler reference;
    const SpirvBinary expected = valueOf(sample.compile(reference));
    for (const bool staysExhausted : {false, true}) {
      int64_t first = 0;
      for (;; ++first) {
        const Outcome outcome = compileWhileFailing(sample, expected, first, staysExhausted);
        if (!outcome.hasFailedAllocation) break;
        SCOPED_TRACE(sample.name + ", allocation " + std::to_string(first));
        ASSERT_EQ(outcome.code, StatusCode::kResourceExhausted);
        ASSERT_TRUE(outcome.isNextResultRight);
        ASSERT_EQ(outcome.leakedBlocks, 0);
      }
      EXPECT_GE(first, 3) << sample.name;
    }
  }
}

TEST(OutOfMemory, EachAllocationOfBuildingMayFail) {
  int64_t first = 0;
  for (;; ++first) {
    std::optional<Shader> shader;
    {
      const FailingHeap heap(first, first);
      shader = benchmarks::buildLighting();
      if (heap.requests <= first) break;
    }
    EXPECT_EQ(compileShader(*shader, {.chip = Chip::Gfx900}).status().code(),
              StatusCode::kResourceExhausted);
  }
  EXPECT_GE(first, 2);
}

TEST(Memory, AWarmCompilerAllocatesOnlyItsResult) {
  const Shader shader = benchmarks::buildLighting();
  Compiler compiler;
  valueOf(compiler.compileShader(shader, {.chip = Chip::Gfx900}));
  const FailingHeap heap;
  const bool isOk = compiler.compileShader(shader, {.chip = Chip::Gfx900}).ok();
  EXPECT_EQ(heap.requests, 1);
  EXPECT_TRUE(isOk);
}

class CountingResource final : public std::pmr::memory_resource {
 public:
  size_t liveBytes = 0;
  size_t peakBytes = 0;

 private:
  void* do_allocate(size_t bytes, size_t /*alignment*/) override {
    peakBytes = std::max(peakBytes, liveBytes += bytes);
    return std::malloc(bytes);
  }
  void do_deallocate(void* memory, size_t bytes, size_t /*alignment*/) override {
    liveBytes -= bytes;
    std::free(memory);
  }
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }
};

TEST(Memory, AllButTheResultComesFromTheCallersResource) {
  CountingResource resource;
  int64_t otherRequests = 0;
  {
    const FailingHeap heap;
    Shader shader(Stage::Pixel, "main", {.resource = &resource});
    Builder b(shader);
    b.ret({b.fmul(b.vgprArgument(Type::f32()), b.f32(3))});
    valueOf(Compiler({.resource = &resource}).compileShader(shader, {.chip = Chip::Gfx900}));
    otherRequests = heap.requests;
  }
  EXPECT_EQ(otherRequests, 1);
  EXPECT_GT(resource.peakBytes, 0);
  EXPECT_EQ(resource.liveBytes, 0);
}

TEST(Memory, ALimitGivesAnErrorAndTheMemoryBack) {
  constexpr size_t kLimit = 100'000;
  constexpr size_t kCompilerItself = 1'000;
  CountingResource resource;
  Compiler compiler({.resource = &resource, .maxBytes = kLimit});
  const absl::Status status =
      compiler.compileSpirv(fragmentSample(), {.chip = Chip::Gfx900}).status();
  EXPECT_EQ(status.code(), StatusCode::kResourceExhausted);
  EXPECT_THAT(status.ToString(), testing::HasSubstr("limit of 100000 bytes"));
  EXPECT_LE(resource.peakBytes, kLimit + kCompilerItself);
  EXPECT_LE(resource.liveBytes, kCompilerItself);
  EXPECT_TRUE(compiler.compileShader(Shader(Stage::Compute), {.chip = Chip::Gfx900}).ok());
}

TEST(Memory, WhatFitsALimitDoesSoAfterAnyOtherCompile) {
  const std::vector<Sample> all = samples();
  for (const Sample& sample : all) {
    CountingResource resource;
    Compiler fresh({.resource = &resource});
    valueOf(sample.compile(fresh));
    Compiler limited({.maxBytes = resource.peakBytes});
    for (const Sample& other : all) {
      other.compile(limited).IgnoreError();
      EXPECT_TRUE(sample.compile(limited).ok()) << sample.name << " after " << other.name;
    }
  }
}

TEST(Memory, AShaderHasALimitOfItsOwn) {
  Shader shader(Stage::Compute, "main", {.maxBytes = 100'000});
  Builder b(shader);
  for (int i = 0; i < 10'000; ++i) b.barrier();
  EXPECT_THAT(compileShader(shader, {.chip = Chip::Gfx900}).status().ToString(),
              testing::HasSubstr("limit of 100000 bytes"));
}

}  // namespace
}  // namespace gcnc::test
