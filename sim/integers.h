// Bit operations that the scalar and the vector unit share.
#pragma once

#include <bit>
#include <cstdint>

namespace gcnc::sim {

// Of the low `width` bits.
constexpr uint64_t reverseBits(uint64_t x, unsigned width) {
  uint64_t reversed = 0;
  for (unsigned bit = 0; bit < width; ++bit) reversed = reversed << 1 | (x >> bit & 1);
  return reversed;
}

// Both give -1 for zero. The first counts down from bit `width - 1`.
constexpr uint32_t findHighBit(uint64_t x, unsigned width) {
  return x == 0 ? UINT32_MAX : width - static_cast<uint32_t>(std::bit_width(x));
}
constexpr uint32_t findLowBit(uint64_t x) {
  return x == 0 ? UINT32_MAX : static_cast<uint32_t>(std::countr_zero(x));
}

}  // namespace gcnc::sim
