#include "gcnc/sim/interpreter/wide_integer.h"

#include <algorithm>
#include <functional>

namespace gcnc::sim {

std::strong_ordering operator<=>(const WideInteger& a, const WideInteger& b) {
  return std::lexicographical_compare_three_way(a.words_.rbegin(), a.words_.rend(),
                                                b.words_.rbegin(), b.words_.rend());
}

WideInteger operator~(const WideInteger& a) {
  WideInteger result;
  std::ranges::transform(a.words_, result.words_.begin(), std::bit_not());
  return result;
}

WideInteger operator&(const WideInteger& a, const WideInteger& b) {
  WideInteger result;
  std::ranges::transform(a.words_, b.words_, result.words_.begin(), std::bit_and());
  return result;
}

WideInteger operator|(const WideInteger& a, const WideInteger& b) {
  WideInteger result;
  std::ranges::transform(a.words_, b.words_, result.words_.begin(), std::bit_or());
  return result;
}

WideInteger operator^(const WideInteger& a, const WideInteger& b) {
  WideInteger result;
  std::ranges::transform(a.words_, b.words_, result.words_.begin(), std::bit_xor());
  return result;
}

WideInteger operator+(const WideInteger& a, const WideInteger& b) {
  WideInteger result;
  Uint128 sum = 0;
  for (unsigned i = 0; i < WideInteger::kWords; ++i) {
    sum = (sum >> 64) + a.words_[i] + b.words_[i];
    result.words_[i] = static_cast<uint64_t>(sum);
  }
  return result;
}

WideInteger operator-(const WideInteger& a, const WideInteger& b) { return ~(~a + b); }

WideInteger operator*(const WideInteger& a, const WideInteger& b) {
  WideInteger result;
  for (unsigned i = 0; i < WideInteger::kWords; ++i) {
    if (a.words_[i] == 0) continue;
    Uint128 sum = 0;
    for (unsigned j = 0; i + j < WideInteger::kWords; ++j) {
      sum = (sum >> 64) + Uint128{a.words_[i]} * b.words_[j] + result.words_[i + j];
      result.words_[i + j] = static_cast<uint64_t>(sum);
    }
  }
  return result;
}

WideInteger operator/(const WideInteger& a, const WideInteger& b) {
  WideInteger quotient;
  for (WideInteger rest = a; rest >= b;) {
    unsigned shift = bitWidth(rest) - bitWidth(b);
    if ((b << shift) > rest) --shift;
    rest = rest - (b << shift);
    quotient.words_[shift / 64] |= uint64_t{1} << shift % 64;
  }
  return quotient;
}

WideInteger operator%(const WideInteger& a, const WideInteger& b) { return a - a / b * b; }

WideInteger operator<<(const WideInteger& a, unsigned count) {
  WideInteger result;
  for (unsigned from = 0, to = count / 64; to < WideInteger::kWords; ++from, ++to) {
    const Uint128 pair = Uint128{a.words_[from]} << 64 | (from > 0 ? a.words_[from - 1] : 0);
    result.words_[to] = static_cast<uint64_t>(pair << count % 64 >> 64);
  }
  return result;
}

WideInteger operator>>(const WideInteger& a, unsigned count) {
  WideInteger result;
  for (unsigned from = count / 64, to = 0; from < WideInteger::kWords; ++from, ++to) {
    const Uint128 above = from + 1 < WideInteger::kWords ? a.words_[from + 1] : 0;
    result.words_[to] = static_cast<uint64_t>((above << 64 | a.words_[from]) >> count % 64);
  }
  return result;
}

unsigned bitWidth(const WideInteger& a) {
  for (unsigned i = WideInteger::kWords; i-- > 0;) {
    if (a.words_[i] != 0) return 64 * i + bitWidth(a.words_[i]);
  }
  return 0;
}

}  // namespace gcnc::sim
