// What an HSA runtime puts in memory for a kernel. The layouts are spelled out here, and not taken
// from the compiler's tables, so that a mistake in those shows.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "gcnc/sim/code.h"

namespace gcnc::sim {

struct DispatchPacket {
  explicit DispatchPacket(const Dispatch& dispatch)
      : dimensions(static_cast<uint16_t>(dispatch.dimensions)), grid(dispatch.grid) {
    std::ranges::copy(dispatch.workgroup, workgroup.begin());
  }

  uint16_t header = 2;
  uint16_t dimensions = 0;
  std::array<uint16_t, 4> workgroup{};
  std::array<uint32_t, 3> grid{};
  uint32_t privateSegmentBytes = 0;
  uint32_t groupSegmentBytes = 0;
  uint64_t kernelObject = 0;
  uint64_t kernargAddress = addressOf(Region::Arguments);
  std::array<uint64_t, 2> unused{};
};
static_assert(sizeof(DispatchPacket) == 64);

struct Queue {
  std::array<uint32_t, 16> unused{};
  uint32_t sharedAperture = kSharedAperture;
  uint32_t privateAperture = kPrivateAperture;
};

// Of code object version 5.
struct HiddenArguments {
  explicit HiddenArguments(const Dispatch& dispatch)
      : globalOffset(dispatch.globalOffset),
        dimensions(dispatch.dimensions),
        dynamicLdsBytes(dispatch.dynamicLdsBytes + dispatch.arguments.ldsBytes()) {
    for (unsigned axis = 0; axis < 3; ++axis) {
      workgroup[axis] = static_cast<uint16_t>(dispatch.workgroup[axis]);
      wholeWorkgroups[axis] = dispatch.grid[axis] / workgroup[axis];
      remainder[axis] = static_cast<uint16_t>(dispatch.grid[axis] % workgroup[axis]);
    }
  }

  std::array<uint32_t, 3> wholeWorkgroups{};
  std::array<uint16_t, 3> workgroup{};
  std::array<uint16_t, 3> remainder{};
  std::array<uint64_t, 2> unused0{};
  std::array<uint64_t, 3> globalOffset{};
  uint64_t dimensions = 0;
  std::array<uint64_t, 6> unused1{};
  uint64_t dynamicLdsBytes = 0;
  std::array<uint64_t, 8> unused2{};
  uint32_t privateAperture = kPrivateAperture;
  uint32_t sharedAperture = kSharedAperture;
  uint64_t queue = addressOf(Region::Queue);
  std::array<uint64_t, 6> unused3{};
};
static_assert(sizeof(HiddenArguments) == 256 && offsetof(HiddenArguments, queue) == 200);

}  // namespace gcnc::sim
