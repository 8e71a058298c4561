// Physical operands: registers, inline constants and the literal marker.
#pragma once

#include <cstdint>

namespace gcnc::isa {

// Operand codes are those of the hardware's 9-bit source field.
inline constexpr unsigned kVccCode = 106;
inline constexpr unsigned kM0Code = 124;
inline constexpr unsigned kNullCode = 125;
inline constexpr unsigned kExecCode = 126;
inline constexpr unsigned kFirstInlineCode = 128;
inline constexpr unsigned kSharedBaseCode = 235;  // then its limit, and the same two for scratch
inline constexpr unsigned kVcczCode = 251;
inline constexpr unsigned kExeczCode = 252;
inline constexpr unsigned kSccCode = 253;
inline constexpr unsigned kLiteralCode = 255;
inline constexpr unsigned kFirstVgprCode = 256;
inline constexpr unsigned kVgprCount = 256;
// The hardware's codes for these move between generations and overlap SGPRs of others.
inline constexpr unsigned kFlatScratchCode = 512;
inline constexpr unsigned kXnackMaskCode = 514;

// An operand code and the number of consecutive dwords that it covers.
class Reg {
 public:
  constexpr Reg() = default;
  constexpr Reg(unsigned code, unsigned dwords) : bits_(code | dwords << kCodeBits) {}

  static constexpr Reg none() { return {}; }
  static constexpr Reg sgpr(unsigned index, unsigned dwords = 1) { return {index, dwords}; }
  static constexpr Reg vgpr(unsigned index, unsigned dwords = 1) {
    return {kFirstVgprCode + index, dwords};
  }
  static constexpr Reg vcc(unsigned dwords) { return {kVccCode, dwords}; }
  static constexpr Reg exec(unsigned dwords) { return {kExecCode, dwords}; }
  static constexpr Reg m0() { return {kM0Code, 1}; }
  static constexpr Reg null(unsigned dwords = 1) { return {kNullCode, dwords}; }
  static constexpr Reg scc() { return {kSccCode, 1}; }
  static constexpr Reg literal(unsigned dwords = 1) { return {kLiteralCode, dwords}; }
  // `value` is -16 to 64.
  static constexpr Reg integer(int value, unsigned dwords = 1) {
    return {kFirstInlineCode + static_cast<unsigned>(value >= 0 ? value : 64 - value), dwords};
  }
  static constexpr Reg fromBits(uint16_t bits) { return {bits, 0}; }

  constexpr uint16_t bits() const { return bits_; }
  constexpr unsigned code() const { return bits_ & ((1U << kCodeBits) - 1); }
  constexpr unsigned dwords() const { return bits_ >> kCodeBits; }
  constexpr Reg dword(unsigned index) const { return {code() + index, 1}; }

  constexpr bool isNone() const { return bits_ == 0; }
  constexpr bool isVgpr() const { return code() - kFirstVgprCode < kVgprCount; }
  constexpr bool isSgpr() const { return !isNone() && code() < kVccCode; }
  // An SGPR, VCC, M0, EXEC or another register of the scalar file.
  constexpr bool isScalarRegister() const {
    return !isNone() && (code() < kFirstInlineCode || code() >= kFlatScratchCode);
  }
  constexpr bool isLiteral() const { return code() == kLiteralCode; }
  constexpr bool isInlineConstant() const {
    return (code() >= kFirstInlineCode && code() <= 208) || (code() >= 240 && code() <= 248);
  }
  constexpr bool overlaps(Reg other) const {
    return code() < other.code() + other.dwords() && other.code() < code() + dwords();
  }

  constexpr bool operator==(const Reg&) const = default;

 private:
  static constexpr unsigned kCodeBits = 10;
  uint16_t bits_ = 0;
};

}  // namespace gcnc::isa
