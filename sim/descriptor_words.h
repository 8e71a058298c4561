// Reads descriptors as the texture unit does. descriptors.cc holds the fields for both directions.
#pragma once

#include "gcnc/amdgcn/isa/target.h"
#include "gcnc/sim/descriptors.h"

namespace gcnc::sim {

// Buffers and images have it in the same bits of their fourth dword.
uint32_t packSwizzle(const Swizzle& swizzle);
Swizzle unpackSwizzle(uint32_t word);

// Each stops the run if the words describe nothing that the simulator has. The image's swizzle and
// its last level and layer are always set. A descriptor of zeros gives no image.
std::optional<ImageView> readImage(const uint32_t* words, isa::Gen gen);
Sampler readSampler(const uint32_t* words);

}  // namespace gcnc::sim
