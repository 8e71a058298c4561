// Small integer helpers that <bit> lacks.
#pragma once

#include <cstdint>

namespace gcnc {

// `count` may be 0 to 64 and beyond.
constexpr uint64_t lowBits(unsigned count) {
  return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1;
}

// `width` is 1 to 64.
constexpr int64_t signExtend(uint64_t value, unsigned width) {
  return static_cast<int64_t>(value << (64 - width)) >> (64 - width);
}

constexpr uint64_t divideUp(uint64_t value, uint64_t unit) { return (value + unit - 1) / unit; }
constexpr uint64_t alignUp(uint64_t value, uint64_t unit) { return divideUp(value, unit) * unit; }

}  // namespace gcnc
