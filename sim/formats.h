// How the texture unit turns the bytes of a texel or a vertex attribute into registers, and back.
#pragma once

#include <array>
#include <cstdint>

#include "gcnc/api/operations.h"

namespace gcnc::sim {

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

  // To and from registers that hold channels of 16 bits: two in each, or one.
  Texel toHalves(const Texel& texel, bool inPairs) const;
  Texel fromHalves(const Texel& registers, bool inPairs) const;

  // From gfx10 one number names both parts. An unknown one gives a format that does not exist.
  unsigned unified() const;
  static TexelFormat fromUnified(unsigned value);

  bool operator==(const TexelFormat&) const = default;

  DataFormat data = DataFormat::FromDescriptor;  // no format
  NumberFormat number = NumberFormat::Unorm;
  bool isSrgb = false;  // for images of 8-bit Unorm channels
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
