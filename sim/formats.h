// How the texture unit turns the bytes of a texel or a vertex attribute into registers, and back.
#pragma once

#include <array>
#include <cstdint>

namespace gcnc::sim {

// The values are those of descriptors before gfx10. Channels are named from the lowest bits up,
// which is the reverse of AMD's names: R10G10B10A2 is its 2_10_10_10.
enum class DataFormat : uint8_t {
  Invalid,
  R8,
  R16,
  Rg8,
  R32,
  Rg16,
  R11G11B10,
  R10G11B11,
  R2G10B10A10,
  R10G10B10A2,
  Rgba8,
  Rg32,
  Rgba16,
  Rgb32,  // buffers only
  Rgba32,
};

enum class NumberFormat : uint8_t {
  Unorm,
  Snorm,
  Uscaled,
  Sscaled,
  Uint,
  Sint,
  Float = 7,
  Srgb = 9,  // images only
};

// Four registers: integers under Uint and Sint, otherwise the bits of f32 values.
using Texel = std::array<uint32_t, 4>;

struct TexelFormat {
  // Whether the hardware has this combination. The rest is for those that it has.
  bool exists() const;
  unsigned channels() const;
  unsigned bytes() const;
  bool isInteger() const { return number == NumberFormat::Uint || number == NumberFormat::Sint; }
  uint32_t one() const { return isInteger() ? 1 : 0x3f800000; }

  // A channel that the format lacks is 0, or 1 for alpha.
  Texel unpack(const uint8_t* from) const;
  // Rounds to nearest, and saturates.
  void pack(const Texel& texel, uint8_t* to) const;

  // From gfx10 one number names both parts. An unknown one gives a format that does not exist.
  unsigned unified() const;
  static TexelFormat fromUnified(unsigned value);

  bool operator==(const TexelFormat&) const = default;

  DataFormat data = DataFormat::Invalid;
  NumberFormat number = NumberFormat::Unorm;
};

// What a descriptor delivers in each of the four registers.
enum class Select : uint8_t { Zero, One, R = 4, G, B, A };

struct Swizzle {
  // The format's own channels, then zeros, and one for alpha.
  static Swizzle of(TexelFormat format);

  Texel apply(const Texel& channels, TexelFormat format) const;
  // For a store: the channels that `apply` would turn into `registers`.
  Texel undo(const Texel& registers) const;

  bool operator==(const Swizzle&) const = default;

  std::array<Select, 4> selects{Select::R, Select::G, Select::B, Select::A};
};

}  // namespace gcnc::sim
