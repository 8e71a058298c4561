// All that a seed settles before the first instruction: the chip, the options and the launch.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "gcnc/amdgcn/abi/pass_context.h"
#include "gcnc/amdgcn/isa/target.h"

namespace gcnc::random {

// What a program may hold beyond straight-line arithmetic on s32 and s1.
enum Feature : uint32_t {
  kOtherIntegers = 1 << 0,  // 8, 16 and 64 bits
  kOddIntegers = 1 << 1,
  kVectors = 1 << 2,
  kFloats = 1 << 3,
  kIntrinsics = 1 << 4,
  kMemory = 1 << 5,
  kAtomics = 1 << 6,
  kBarriers = 1 << 7,
  kCrossLane = 1 << 8,
  kWholeWave = 1 << 9,
  kBranches = 1 << 10,
  kLoops = 1 << 11,
  kJumps = 1 << 12,   // break, continue, early return, unreachable
  kGraphs = 1 << 13,  // any graph, irreducible ones among them
  kCalls = 1 << 14,
  kPressure = 1 << 15,  // many live values, and low limits on registers
  kBuffers = 1 << 16,
  kFarBranches = 1 << 17,
  kAllFeatures = (1 << 18) - 1,
};

inline constexpr std::array<std::string_view, 18> kFeatureNames{
    "integers", "odd",      "vectors",    "floats",     "intrinsics", "memory",
    "atomics",  "barriers", "cross-lane", "whole-wave", "branches",   "loops",
    "jumps",    "graphs",   "calls",      "pressure",   "buffers",    "far"};

// The buffers of a run. Each workitem has a record in `records`, and only it touches that.
namespace layout {
inline constexpr uint32_t kResultBytes = 768;          // written, and never read
inline constexpr uint32_t kAreaOffset = kResultBytes;  // read and written
inline constexpr uint32_t kAreaBytes = 128;
// Results that need only be close: first of 64 bits, then of 32, then of 16.
inline constexpr uint32_t kEstimatesOffset = kAreaOffset + kAreaBytes;
inline constexpr uint32_t kEstimateBytes = 32;
inline constexpr uint32_t kRecordBytes = 1024;

// The input has a section of integers, one for each kind of float, and one of zeros.
inline constexpr uint32_t kSectionBytes = 2048;
inline constexpr uint32_t kZeroSection = 4;

// The shared buffer has a total for each atomic operation and width, then an area for each group.
inline constexpr uint32_t kTotalsBytes = 512;
}  // namespace layout

struct Scenario {
  // Each program takes a random part of `allowedFeatures`, so that the rest is used more densely.
  Scenario(uint64_t seed, uint32_t allowedFeatures);

  bool has(Feature feature) const { return (features & feature) != 0; }
  uint32_t groupSize() const { return workgroup[0] * workgroup[1] * workgroup[2]; }
  uint32_t workitems() const { return groupSize() * groups[0] * groups[1] * groups[2]; }
  // The flags that make the gcnc command compile in the same way.
  std::string commandLine() const;

  uint64_t seed;
  uint32_t features = 0;
  isa::Target target{Chip::Gfx900};
  abi::PassOptions options;
  std::array<uint32_t, 3> workgroup{};
  std::array<uint32_t, 3> groups{1, 1, 1};
  bool hasDynamicLds = false;
  uint64_t errorSeed = 0;
};

}  // namespace gcnc::random
