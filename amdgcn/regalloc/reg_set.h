// Sets of registers, as a bit for each operand code.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "gcnc/amdgcn/isa/reg.h"
#include "gcnc/support/bits.h"

namespace gcnc::regalloc {

inline constexpr unsigned kRegisterCodes = isa::kFirstVgprCode + isa::kVgprCount;

class RegSet {
 public:
  static constexpr unsigned kWords = kRegisterCodes / 64;

  bool has(unsigned code) const { return (words_[code / 64] >> code % 64 & 1) != 0; }
  void add(unsigned code) { words_[code / 64] |= uint64_t{1} << code % 64; }
  void remove(unsigned code) { words_[code / 64] &= ~(uint64_t{1} << code % 64); }
  void addRange(unsigned first, unsigned end) {
    for (unsigned word = first / 64; word * 64 < end; ++word) {
      words_[word] |=
          lowBits(end - word * 64) & ~lowBits(first > word * 64 ? first - word * 64 : 0);
    }
  }

  uint64_t word(unsigned index) const { return words_[index]; }
  uint64_t& word(unsigned index) { return words_[index]; }
  // The members from `code` on, as the bits of one word.
  uint64_t from(unsigned code) const {
    return words_[code / 64] >> code % 64 | words_[code / 64 + 1] << 1 << (63 - code % 64);
  }
  bool hasAll(unsigned code, unsigned count) const { return (~from(code) & lowBits(count)) == 0; }
  bool hasAny(unsigned code, unsigned count) const { return (from(code) & lowBits(count)) != 0; }

  bool intersects(const RegSet& other) const {
    uint64_t common = 0;
    for (unsigned index = 0; index < kWords; ++index) common |= words_[index] & other.words_[index];
    return common != 0;
  }

  template <typename Visit>
  void forEach(Visit visit) const {
    for (unsigned index = 0; index < kWords; ++index) {
      for (uint64_t bits = words_[index]; bits != 0; bits &= bits - 1) {
        visit(index * 64 + std::countr_zero(bits));
      }
    }
  }

 private:
  std::array<uint64_t, kWords + 1> words_{};  // the last stays empty, for from()
};

}  // namespace gcnc::regalloc
