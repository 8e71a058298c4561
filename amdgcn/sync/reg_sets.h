// Sets of physical registers, one bit for each dword.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

#include "gcnc/amdgcn/isa/instruction.h"

namespace gcnc::sync {

inline constexpr unsigned kRegCodeCount = isa::kXnackMaskCode + 2;

// False for constants and for null, which may seem to overlap the registers that follow them.
constexpr bool holdsState(isa::Reg reg) {
  return reg.isVgpr() || (reg.isScalarRegister() && reg.code() != isa::kNullCode);
}

class RegSet {
 public:
  // Without a branch. A wide constant may give a false yes: see holdsState().
  bool overlaps(isa::Reg reg) const { return (window(reg) & maskInWindow(reg)) != 0; }
  void insert(isa::Reg reg) { setWindow(reg, window(reg) | maskInWindow(reg)); }
  void erase(isa::Reg reg) { setWindow(reg, window(reg) & ~maskInWindow(reg)); }

  // By rising code.
  template <typename Visitor>
  void forEachCode(Visitor visit) const {
    for (unsigned word = 0; word < words_.size(); ++word)
      for (uint64_t bits = words_[word]; bits != 0; bits &= bits - 1)
        visit(word * 64 + std::countr_zero(bits));
  }

 private:
  static_assert(std::endian::native == std::endian::little);

  // A register's window is the 64 bits from the byte in which it begins.
  static uint64_t maskInWindow(isa::Reg reg) {
    return ((uint64_t{1} << reg.dwords()) - 1) << reg.code() % 8;
  }
  uint64_t window(isa::Reg reg) const {
    uint64_t bits = 0;
    std::memcpy(&bits, reinterpret_cast<const char*>(words_.data()) + reg.code() / 8, sizeof bits);
    return bits;
  }
  void setWindow(isa::Reg reg, uint64_t bits) {
    std::memcpy(reinterpret_cast<char*>(words_.data()) + reg.code() / 8, &bits, sizeof bits);
  }

  std::array<uint64_t, kRegCodeCount / 64 + 1> words_{};
};

// SGPRs, VCC, M0 and EXEC.
struct ScalarSet {
  static constexpr ScalarSet all() { return {~uint64_t{0}, ~uint64_t{0}}; }
  // Empty for any other operand.
  static constexpr ScalarSet of(isa::Reg reg) {
    if (reg.code() >= isa::kFirstInlineCode || reg.code() == isa::kNullCode) return {};
    const auto bits = __uint128_t{(uint64_t{1} << reg.dwords()) - 1} << reg.code();
    return {static_cast<uint64_t>(bits), static_cast<uint64_t>(bits >> 64)};
  }

  constexpr explicit operator bool() const { return (low | high) != 0; }
  constexpr ScalarSet operator&(ScalarSet other) const {
    return {low & other.low, high & other.high};
  }
  constexpr ScalarSet operator|(ScalarSet other) const {
    return {low | other.low, high | other.high};
  }
  constexpr ScalarSet operator~() const { return {~low, ~high}; }
  constexpr ScalarSet& operator|=(ScalarSet other) { return *this = *this | other; }
  bool operator==(const ScalarSet&) const = default;

  uint64_t low = 0;
  uint64_t high = 0;
};

inline constexpr ScalarSet kVcc = ScalarSet::of(isa::Reg::vcc(2));
inline constexpr ScalarSet kExec = ScalarSet::of(isa::Reg::exec(2));
inline constexpr ScalarSet kM0 = ScalarSet::of(isa::Reg::m0());

// Both include the registers that the opcode implies.
inline ScalarSet scalarsRead(const isa::Instruction& instruction, const isa::OpcodeInfo& info) {
  ScalarSet read;
  for (isa::Reg source : instruction.src) read |= ScalarSet::of(source);
  if (info.has(isa::kReadsExec)) read |= kExec;
  if (info.has(isa::kReadsM0) || instruction.mods.gds) read |= kM0;
  return read;
}
inline ScalarSet scalarsWritten(const isa::Instruction& instruction, const isa::OpcodeInfo& info) {
  ScalarSet written = ScalarSet::of(instruction.dst[0]);
  if (!instruction.dst[1].isNone()) written |= ScalarSet::of(instruction.dst[1]);
  if (info.has(isa::kWritesExec)) written |= kExec;
  if (info.has(isa::kWritesM0)) written |= kM0;
  return written;
}

}  // namespace gcnc::sync
