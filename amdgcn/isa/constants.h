// Inline constants and literals: which values an operand can hold without a register.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "gcnc/amdgcn/isa/opcode.h"
#include "gcnc/amdgcn/isa/reg.h"
#include "gcnc/amdgcn/isa/target.h"
#include "gcnc/support/bits.h"

namespace gcnc::isa {

struct InlineFloat {
  uint16_t f16;
  uint32_t f32;
  uint64_t f64;
};

inline constexpr unsigned kFirstFloatCode = 240;
inline constexpr unsigned kInverseTwoPiCode = 248;  // from gfx8

// 0.5, 1, 2 and 4, each followed by its negative, then 1 / 2 pi.
inline constexpr InlineFloat kInlineFloats[] = {
    {0x3800, 0x3f000000, 0x3fe0000000000000}, {0xb800, 0xbf000000, 0xbfe0000000000000},
    {0x3c00, 0x3f800000, 0x3ff0000000000000}, {0xbc00, 0xbf800000, 0xbff0000000000000},
    {0x4000, 0x40000000, 0x4000000000000000}, {0xc000, 0xc0000000, 0xc000000000000000},
    {0x4400, 0x40800000, 0x4010000000000000}, {0xc400, 0xc0800000, 0xc010000000000000},
    {0x3118, 0x3e22f983, 0x3fc45f306dc9c882},
};

// The bits of an operand that matter: 16, 32 or 64.
constexpr unsigned constantWidth(OperandKind kind, const Target& target) {
  if (kind == OperandKind::B16 || kind == OperandKind::F16) return 16;
  return dwordsOf(kind, target.maskDwords()) >= 2 ? 64 : 32;
}

constexpr int64_t inlineInteger(Reg constant) {
  const int64_t step = constant.code() - kFirstInlineCode;
  return step <= 64 ? step : 64 - step;
}

// A 16-bit integer would see half of an f32, and gfx6 and 7 have no f16 constants.
constexpr bool takesFloatConstants(OperandKind kind, const Target& target) {
  return kind != OperandKind::B16 && (kind != OperandKind::F16 || target.gen >= Gen::Gfx8);
}

// What an operand of this kind reads from an inline constant, zero-extended. A 16-bit integer
// operation sees the 32-bit floats, and no packed operation sees a constant in both halves.
constexpr uint64_t inlineValue(Reg constant, OperandKind kind, const Target& target) {
  const unsigned width = constantWidth(kind, target);
  if (constant.code() < kFirstFloatCode) return inlineInteger(constant) & lowBits(width);
  const InlineFloat& value = kInlineFloats[constant.code() - kFirstFloatCode];
  if (kind == OperandKind::F16 || kind == OperandKind::V2F16) return value.f16;
  return width == 64 ? value.f64 : value.f32 & lowBits(width);
}

// The inline constant that gives `bits`, of which those above the operand's width are ignored.
constexpr std::optional<Reg> inlineConstant(uint64_t bits, OperandKind kind, const Target& target) {
  const unsigned width = constantWidth(kind, target);
  const unsigned dwords = width == 64 ? 2 : 1;
  const int64_t integer = signExtend(bits, width);
  if (integer >= -16 && integer <= 64) return Reg::integer(static_cast<int>(integer), dwords);
  if (!takesFloatConstants(kind, target)) return std::nullopt;
  const bool isHalf = kind == OperandKind::F16 || kind == OperandKind::V2F16;
  const unsigned end = kInverseTwoPiCode + (target.gen >= Gen::Gfx8 ? 1 : 0);
  bits &= lowBits(width);
  for (unsigned code = kFirstFloatCode; code < end; ++code) {
    const InlineFloat& value = kInlineFloats[code - kFirstFloatCode];
    if (bits == (isHalf ? value.f16 : width == 64 ? value.f64 : value.f32))
      return Reg(code, dwords);
  }
  return std::nullopt;
}

// What an operand of this kind reads from a literal.
constexpr uint64_t literalValue(uint32_t literal, OperandKind kind) {
  switch (kind) {
    case OperandKind::B16:
    case OperandKind::F16: return literal & 0xffff;
    case OperandKind::I64: return signExtend(literal, 32);
    case OperandKind::F64: return uint64_t{literal} << 32;
    default: return literal;
  }
}

// Whether an assembler would make an inline constant of this literal, unless told not to.
constexpr bool looksInline(uint32_t literal, OperandKind kind, const Target& target) {
  const auto isHalf = [&](const InlineFloat& value) { return value.f16 == literal; };
  if (constantWidth(kind, target) == 16 && std::ranges::any_of(kInlineFloats, isHalf)) return true;
  return inlineConstant(literalValue(literal, kind), kind, target).has_value() ||
         inlineConstant(literal, OperandKind::B32, target).has_value();
}

// The literal that gives `bits`. Sources disagree on how B64 operands extend a literal whose top
// bit is set, so none is offered for them.
constexpr std::optional<uint32_t> literalFor(uint64_t bits, OperandKind kind,
                                             const Target& target) {
  const unsigned width = constantWidth(kind, target);
  if (width < 64) return static_cast<uint32_t>(bits & lowBits(width));
  const auto literal = static_cast<uint32_t>(kind == OperandKind::F64 ? bits >> 32 : bits);
  const bool isCertain =
      kind == OperandKind::F64 || kind == OperandKind::I64 || literal <= INT32_MAX;
  if (isCertain && literalValue(literal, kind) == bits) return literal;
  return std::nullopt;
}

}  // namespace gcnc::isa
