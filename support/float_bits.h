// Rounding of constants, in integers, so that the host's floating-point mode cannot change it.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "gcnc/support/bits.h"

namespace gcnc {

constexpr bool isFloatWidth(unsigned bits) { return bits == 16 || bits == 32 || bits == 64; }

// The nearest float of 16, 32 or 64 bits, with ties to even. A narrowed NaN loses its payload.
constexpr uint64_t floatBits(double number, unsigned width) {
  constexpr int kFractionBits = 52;
  constexpr int kBias = 1023;
  const auto bits = std::bit_cast<uint64_t>(number);
  if (width == 64) return bits;

  const int fractionBits = width == 16 ? 10 : 23;
  const int leastExponent = width == 16 ? -14 : -126;
  const uint64_t sign = bits >> 63 << (width - 1);
  const uint64_t infinity = lowBits(width - 1) & ~lowBits(fractionBits);
  const uint64_t magnitude = bits & lowBits(63);
  const bool isNaN = magnitude > lowBits(11) << kFractionBits;
  if (isNaN) return sign | infinity | uint64_t{1} << (fractionBits - 1);

  const int exponent = static_cast<int>(magnitude >> kFractionBits) - kBias;
  const int keptExponent = std::max(exponent, leastExponent);
  const int dropped = std::min(kFractionBits - fractionBits + keptExponent - exponent, 63);
  const uint64_t significand = (bits & lowBits(kFractionBits)) | uint64_t{1} << kFractionBits;
  const uint64_t rounded =
      (significand + lowBits(dropped - 1) + (significand >> dropped & 1)) >> dropped;
  // The leading bit, and any carry out of it, add to the exponent field.
  const uint64_t field = static_cast<uint64_t>(keptExponent - leastExponent) << fractionBits;
  return sign | std::min(field + rounded, infinity);
}

}  // namespace gcnc
