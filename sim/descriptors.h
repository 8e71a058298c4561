// Buffers, images and samplers, and the descriptors that each generation reads them from.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>

#include "gcnc/api/chip.h"
#include "gcnc/sim/formats.h"

namespace gcnc::sim {

struct BufferView {
  uint64_t address = 0;
  uint32_t bytes = 0;
  uint32_t stride = 0;  // 0 for a raw buffer; otherwise the range check is on the index
  TexelFormat format{DataFormat::X32, NumberFormat::Float};
  std::optional<Swizzle> swizzle;  // else Swizzle::of(format)
};

// Rows are as long as they are wide and follow each other, then the slices of a volume. The samples
// of a texel lie together.
struct ImageView {
  static constexpr uint32_t kAll = UINT32_MAX;

  std::array<uint32_t, 3> extentOf(uint32_t level) const {
    const auto shrink = [&](uint32_t size) { return std::max(size >> level, 1U); };
    return {shrink(width), shrink(height), shrink(depth)};
  }
  uint64_t bytesOf(uint32_t level) const;  // of one layer
  uint64_t bytes() const;
  // From gfx9 a layer holds all its levels; before, a level holds all its layers.
  uint64_t offsetOf(Chip chip, uint32_t level, uint32_t layer) const;

  uint64_t address = 0;          // a multiple of 256
  ImageDim type = ImageDim::D2;  // a cube has six layers; gfx9 describes 1D as 2D
  TexelFormat format;
  uint32_t width = 1;
  uint32_t height = 1;
  uint32_t depth = 1;
  uint32_t layers = 1;
  uint32_t levels = 1;
  uint32_t samples = 1;
  // The part that a shader sees.
  uint32_t firstLevel = 0;
  uint32_t lastLevel = kAll;
  uint32_t firstLayer = 0;
  uint32_t lastLayer = kAll;
  float minLod = 0;
  std::optional<Swizzle> swizzle;  // else Swizzle::of(format)
};

// The enumerations have the hardware's values.
enum class Filter : uint8_t { Nearest, Linear };
enum class MipFilter : uint8_t { None, Nearest, Linear };
enum class Reduction : uint8_t { Blend, Min, Max };
enum class Border : uint8_t { TransparentBlack, OpaqueBlack, OpaqueWhite };
enum class Wrap : uint8_t {
  Repeat,
  Mirror,
  ClampToEdge,
  MirrorOnceToEdge,
  ClampToBorder = 6,
  MirrorOnceToBorder,
};
// A comparison is the set of outcomes for which it holds: 1 less, 2 equal, 4 greater.
enum class Comparison : uint8_t {
  Never,
  Less,
  Equal,
  LessOrEqual,
  Greater,
  NotEqual,
  GreaterOrEqual,
  Always,
};

struct Sampler {
  Filter magFilter = Filter::Nearest;
  Filter minFilter = Filter::Nearest;
  MipFilter mipFilter = MipFilter::Nearest;
  std::array<Wrap, 3> wrap{};
  Border border = Border::TransparentBlack;
  Comparison comparison = Comparison::Never;  // of the reference with the texel
  Reduction reduction = Reduction::Blend;
  float lodBias = 0;
  float minLod = 0;
  float maxLod = 15;
  bool isUnnormalized = false;
  bool isSeamless = true;  // whether filtering crosses the edges of a cube's face
};

std::array<uint32_t, 4> describe(Chip chip, const BufferView& buffer);
std::array<uint32_t, 8> describe(Chip chip, const ImageView& view);
std::array<uint32_t, 4> describe(Chip chip, const Sampler& state);

}  // namespace gcnc::sim
