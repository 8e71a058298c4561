// Unsigned integers for the interpreter: three types with the same operators, from quick to wide.
#pragma once

#include <array>
#include <bit>
#include <compare>
#include <cstdint>

#include "gcnc/api/type.h"

namespace gcnc::sim {

__extension__ using Uint128 = unsigned __int128;

// Holds the full product of any two scalars.
class WideInteger {
 public:
  static constexpr unsigned kWords = 2 * Type::kMaxElementBits / 64;

  WideInteger(uint64_t low = 0) : words_{low} {}  // NOLINT(google-explicit-constructor)
  explicit operator uint64_t() const { return words_[0]; }

  friend bool operator==(const WideInteger&, const WideInteger&) = default;
  friend std::strong_ordering operator<=>(const WideInteger& a, const WideInteger& b);
  friend WideInteger operator~(const WideInteger& a);
  friend WideInteger operator&(const WideInteger& a, const WideInteger& b);
  friend WideInteger operator|(const WideInteger& a, const WideInteger& b);
  friend WideInteger operator^(const WideInteger& a, const WideInteger& b);
  friend WideInteger operator+(const WideInteger& a, const WideInteger& b);
  friend WideInteger operator-(const WideInteger& a, const WideInteger& b);
  friend WideInteger operator*(const WideInteger& a, const WideInteger& b);
  friend WideInteger operator/(const WideInteger& a, const WideInteger& b);
  friend WideInteger operator%(const WideInteger& a, const WideInteger& b);
  friend WideInteger operator<<(const WideInteger& a, unsigned count);
  friend WideInteger operator>>(const WideInteger& a, unsigned count);
  friend unsigned bitWidth(const WideInteger& a);

 private:
  std::array<uint64_t, kWords> words_;
};

inline unsigned bitWidth(uint64_t x) { return std::bit_width(x); }
inline unsigned bitWidth(Uint128 x) {
  const auto high = static_cast<uint64_t>(x >> 64);
  return high != 0 ? 64 + bitWidth(high) : bitWidth(static_cast<uint64_t>(x));
}

// `width` is at least 1.
template <typename Int>
Int onesOfWidth(unsigned width) {
  return ~Int{0} >> (8 * sizeof(Int) - width);
}

// Calls `function` with a zero of the quickest type that has `bits` bits.
template <typename Function>
void withIntegerOf(unsigned bits, Function function) {
  if (bits <= 64) return function(uint64_t{0});
  if (bits <= 128) return function(Uint128{0});
  function(WideInteger{});
}

}  // namespace gcnc::sim
