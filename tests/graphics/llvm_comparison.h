// Runs shaders in LLVM IR on the simulator, as llc compiles them and as gcnc does.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "gcnc/sim/descriptors.h"
#include "gcnc/tests/graphics/targets.h"

namespace gcnc::test {

// Unless a case names its own parameters, its body can read:
//   %image %sampler   descriptors of an image of `dim` and `format`, and of a sampler
//   %raw %records     descriptors of one buffer: of its bytes, and of its records of 16
//   %rawPtr %recordsPtr   the same as ptr addrspace(8)
//   %table            four rows of 64 bytes, each with an image, a sampler and a raw buffer
//   %s %mask          the uniform number 12, and the primitive mask
//   %x %y %z %w       floats from 0 to 1
//   %lane %i %j %k    the lane's number, and integers below 8, 4 and 2
struct IrCase {
  std::string body;  // leaves its result in %r; `|` separates lines
  std::string result = "<4 x float>";
  unsigned resultVgprs = 4;
  unsigned resultSgprs = 0;
  uint32_t resultBits = UINT32_MAX;  // that count in each register
  std::string_view stage = "ps";
  std::string_view parameters;
  std::string_view attributes;
  ImageDim dim = ImageDim::D2;
  sim::TexelFormat format{DataFormat::X32Y32Z32W32, NumberFormat::Float};
  bool hasHalfAttributes = false;
};

// Fails the test unless results, surviving lanes, exports, memory, pixel inputs, and the modifiers
// of buffer and image instructions agree, at -O0 and -O2, in a full wave and in a ragged one.
void expectSameAsLlvm(const std::vector<IrCase>& cases, WaveTarget target,
                      std::string_view triple = "amdgcn");

}  // namespace gcnc::test
