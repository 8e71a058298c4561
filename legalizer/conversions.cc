// Conversions between floats, and between floats and integers of any width.
#include <algorithm>
#include <cmath>
#include <limits>

#include "gcnc/legalizer/known.h"
#include "gcnc/legalizer/lowerings.h"

namespace gcnc::legalizer {
namespace {

// An integer part of a finite float has at most so many words.
unsigned maxWordsOf(Float x) { return x.bits() == 64 ? 32 : 4; }

// Infinity if the type of `x` cannot hold it.
double powerOfTwoFor(Float x, unsigned exponent) {
  return exponent < 32 * maxWordsOf(x) ? std::ldexp(1.0, static_cast<int>(exponent))
                                       : std::numeric_limits<double>::infinity();
}

// Peels off one word after the other, from the top. Each step is exact. NaN gives zero.
Int magnitudeToInt(Rewriter& r, Float x, Type type) {
  const std::span<Int> words = r.scratch.array<Int>(type.dwords(), r.constant(s32, 0));
  for (unsigned i = std::min(type.dwords(), maxWordsOf(x)) - 1; i > 0; --i) {
    const double weight = powerOfTwoFor(x, 32 * i);
    words[i] = convert(Op::FPToUI, x * (1 / weight), s32);
    x = fma(convert(Op::UIToFP, words[i], x.type()), -weight, x);
  }
  words[0] = convert(Op::FPToUI, x, s32);
  return r.fromWords(words, type);
}

// `top`, with its lowest bit set if `rest` is not zero. That is all that rounding needs of `rest`.
Int withStickyBit(Int top, Int rest) { return top | umin(rest, 1); }

}  // namespace

Expr lowerHalfToDouble(Rewriter& r, const Inst& inst) {
  return convertFloat(convertFloat(r.operand(inst, 0), s32), s64);
}

// The high word alone converts to f32 exactly wherever that matters, so there is one rounding.
Expr lowerDoubleToHalf(Rewriter& r, const Inst& inst) {
  const Words words = r.words(r.operand(inst, 0));
  const std::array shortened{r.constant(s32, 0), withStickyBit(words[1], words[0])};
  return convertFloat(convertFloat(r.fromWords(shortened, s64), s32), s16);
}

// Every finite half fits in 32 bits.
Expr widenHalfToInt(Rewriter& r, const Inst& inst) {
  const Int word = convert(inst.op, convertFloat(r.operand(inst, 0), s32), s32);
  return resize(inst.op == Op::FPToSI ? Op::SExt : Op::ZExt, word, r.resultType(inst));
}

Expr widenFloatToInt(Rewriter& r, const Inst& inst) {
  return trunc(convert(inst.op, r.operand(inst, 0), s32), r.resultType(inst));
}

Expr lowerFloatToWideInt(Rewriter& r, const Inst& inst) {
  const Float x = r.operand(inst, 0);
  const Type type = r.resultType(inst);
  if (inst.op == Op::FPToUI) return magnitudeToInt(r, x, type);

  // A double has the digits for the low word of a negative number too.
  if (x.bits() == 64 && type.bits() <= 64 && r.target.gen != isa::Gen::Gfx6) {
    const Float whole = apply(Op::FTrunc, x);
    const Float high = apply(Op::FFloor, whole * 0x1p-32);
    const std::array<Int, 2> words{convert(Op::FPToUI, fma(high, -0x1p32, whole), s32),
                                   convert(Op::FPToSI, high, s32)};
    return r.fromWords(words, type);
  }
  const Type wide = widened(type);
  const Int magnitude = magnitudeToInt(r, abs(x), wide);
  const Int sign =
      r.fromWords(r.scratch.array<Int>(wide.dwords(), signMask(r.words(x).back())), wide);
  return trunc(negateIf(sign, magnitude), type);
}

// The plain conversions, as they are lowered here, already turn NaN into zero. At 32 bits they
// saturate, and unsigned ones turn negative numbers into zero.
Expr lowerSaturatingFloatToInt(Rewriter& r, const Inst& inst) {
  const Float original = r.operand(inst, 0);
  const Float x = original.bits() == 16 ? convertFloat(original, s32) : original;
  const Type type = r.resultType(inst);
  const bool isSigned = inst.op == Op::FPToSISat;
  const Op plain = isSigned ? Op::FPToSI : Op::FPToUI;
  const unsigned valueBits = type.bits() - (isSigned ? 1 : 0);
  if (type.bits() <= 32) {
    const Int word = convert(plain, x, s32);
    if (type.bits() == 32) return word;
    const uint64_t greatest = lowBits(valueBits);
    return trunc(isSigned ? smin(smax(word, ~greatest), greatest) : umin(word, greatest), type);
  }

  const Type wide = widened(type);
  const double limit = powerOfTwoFor(x, valueBits);
  const Int greatest = r.constant(wide, -1) >> (wide.bits() - valueBits);
  Int result = convert(plain, x, wide);
  result = select(x >= limit, greatest, result);
  if (!isSigned) return trunc(result, type);
  const Int least = ~greatest;
  return trunc(select(x <= -limit, least, result), type);
}

// An integer that f32 must round is far past the greatest half, so two roundings do no harm.
Expr widenIntToHalf(Rewriter& r, const Inst& inst) {
  return convertFloat(convert(inst.op, r.operand(inst, 0), s32), s16);
}

Expr lowerBoolToFloat(Rewriter& r, const Inst& inst) {
  const Float ifTrue = r.floatConstant(r.resultType(inst), inst.op == Op::SIToFP ? -1 : 1);
  return select(r.operand(inst, 0), ifTrue, 0.0);
}

Expr widenIntToFloat(Rewriter& r, const Inst& inst) {
  const Int x = r.operand(inst, 0);
  const Int wide = resize(inst.op == Op::SIToFP ? Op::SExt : Op::ZExt, x, widened(x.type()));
  return convert(inst.op, wide, r.resultType(inst));
}

Expr lowerInt64ToFloat(Rewriter& r, const Inst& inst) {
  const Int x = r.operand(inst, 0);
  const Type type = r.resultType(inst);
  const bool isSigned = inst.op == Op::SIToFP;
  const Words words = r.words(x);
  if (unsignedWidth(x) <= 32) return convert(Op::UIToFP, words[0], type);
  if (isSigned && signedWidth(x) <= 32) return convert(Op::SIToFP, words[0], type);
  if (type.bits() == 64) {
    const Float high = ldexp(convert(inst.op, words[1], s64), 32);
    return high + Float(convert(Op::UIToFP, words[0], s64));
  }

  // Moves the first digit that matters into the high word, and keeps the sign.
  Int amount;
  if (isSigned) {
    const Int limit = signMask(words[0] ^ words[1]) + 32;
    amount = umin(apply(Op::FindSignBit, words[1]) + -1, limit);
  } else {
    amount = apply(Op::Ctlz, words[1]);
  }
  const Words normalized = r.words(x << amount);
  const Float top = convert(inst.op, withStickyBit(normalized[1], normalized[0]), s32);
  return ldexp(top, 32 - amount);
}

Expr lowerWideIntToFloat(Rewriter& r, const Inst& inst) {
  const Int x = r.operand(inst, 0);
  const Type type = r.resultType(inst);
  const bool isSigned = inst.op == Op::SIToFP;
  const Int magnitude = isSigned ? apply(Op::Abs, x) : x;
  const Int amount = trunc(apply(Op::CtlzZeroUndef, magnitude | 1), s32);
  const Words words = r.words(magnitude << amount);
  const size_t restCount = words.size() - 2;
  Int rest = words[0];
  for (size_t i = 1; i < restCount; ++i) rest = rest | words[i];
  const std::array top{withStickyBit(words[restCount], rest), words.back()};
  const Float rounded = convert(Op::UIToFP, r.fromWords(top, s64), type);
  const Float result = ldexp(rounded, 32 * restCount - amount);
  if (!isSigned) return result;
  const Int isNegative = slt(r.words(x).back(), 0);
  return select(isNegative, -result, result);
}

}  // namespace gcnc::legalizer
