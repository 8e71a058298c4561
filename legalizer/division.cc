// Division and remainder of 32 and 64 bits.
//
// Each method finds both results, so that the other is at hand when the code asks for it. The
// error bounds allow a reciprocal that is 1 ulp from the nearest float, so 1.5 from the truth.
#include <bit>

#include "gcnc/legalizer/known.h"
#include "gcnc/legalizer/lowerings.h"

namespace gcnc::legalizer {
namespace {

using Uint128 = unsigned __int128;

struct Division {
  Int quotient;
  Int remainder;
};

Division withRemainder(Int a, Int b, Int quotient) { return {quotient, a - quotient * b}; }

// ceil(2^power / divisor) for a divisor that is no power of two, and by how much its product with
// the divisor exceeds 2^power. After Granlund and Montgomery, it gives the quotient of every
// dividend for which excess * dividend < 2^power.
struct Multiplier {
  Multiplier(uint64_t divisor, unsigned power)
      : value((Uint128{1} << power) / divisor + 1),
        excess(value * divisor - (Uint128{1} << power)),
        power(power) {}

  bool isExactBelow(unsigned dividendBits) const {
    return excess <= Uint128{1} << (power - dividendBits);
  }
  int64_t bits() const { return static_cast<int64_t>(value); }

  Uint128 value;
  Uint128 excess;
  unsigned power;
};

// `divisor` is not zero.
Int unsignedQuotientByConstant(Int a, uint64_t divisor) {
  const unsigned width = a.bits();
  const unsigned log2 = std::bit_width(divisor) - 1;
  if (std::has_single_bit(divisor)) return a >> log2;
  if (log2 == width - 1) return zext(uge(a, divisor), a.type());

  const unsigned dividendBits = std::max(unsignedWidth(a), 1U);
  for (const unsigned shift : {0U, log2}) {
    const Multiplier multiplier(divisor, width + shift);
    if (multiplier.isExactBelow(dividendBits)) return umulh(a, multiplier.bits()) >> shift;
  }
  // One bit less of dividend is always enough.
  if (const unsigned zeros = std::countr_zero(divisor); zeros != 0)
    return umulh(a >> zeros, Multiplier(divisor >> zeros, width + log2 - zeros).bits()) >>
           (log2 - zeros);
  // The multiplier needs one bit more than the width; its top bit becomes an addition.
  const Multiplier half(divisor, width + log2);
  const Int high = umulh(a, 2 * static_cast<uint64_t>(half.value) - (2 * half.excess >= divisor));
  return (((a - high) >> 1) + high) >> log2;
}

// `magnitude` is at least 2.
Int signedQuotientByPositive(Int a, uint64_t magnitude) {
  const unsigned width = a.bits();
  const unsigned log2 = std::bit_width(magnitude) - 1;
  if (std::has_single_bit(magnitude)) {
    const Int bias = (log2 == 1 ? a : signMask(a)) >> (width - log2);
    return ashr(a + bias, log2);
  }
  // The last candidate is always exact, but looks negative, which an addition makes up for.
  const unsigned dividendBits = std::max(signedWidth(a), 2U) - 1;
  unsigned shift = 0;
  if (!Multiplier(magnitude, width).isExactBelow(dividendBits))
    shift = Multiplier(magnitude, width + log2 - 1).isExactBelow(dividendBits) ? log2 - 1 : log2;
  Int high = apply(Op::SMulH, a, Multiplier(magnitude, width + shift).bits());
  if (shift == log2) high = high + a;
  const Int roundedDown = ashr(high, shift);
  return roundedDown + (a >> (width - 1));
}

// With no remainder, an odd divisor can be undone by its inverse modulo 2^width.
Int exactQuotientByConstant(Int a, uint64_t divisor, bool isSigned) {
  const unsigned zeros = std::countr_zero(divisor);
  const uint64_t odd = isSigned ? signExtend(divisor, a.bits()) >> zeros : divisor >> zeros;
  uint64_t inverse = odd;  // right in 3 bits, and each step doubles that
  for (int step = 0; step < 5; ++step) inverse *= 2 - odd * inverse;
  return shift(isSigned ? Op::AShr : Op::LShr, a, zeros) * inverse;
}

Division divideByConstant(Int a, Int b, bool isSigned) {
  const uint64_t divisor = *b.constant();
  if (divisor <= 1) return {a, IntTerm(0).like(a)};
  if (!isSigned) {
    const Int quotient = unsignedQuotientByConstant(a, divisor);
    if (std::has_single_bit(divisor)) return {quotient, a & (divisor - 1)};
    return withRemainder(a, b, quotient);
  }
  const bool isNegative = signExtend(divisor, a.bits()) < 0;
  const uint64_t magnitude = isNegative ? -divisor & lowBits(a.bits()) : divisor;
  const Int quotient = magnitude == 1 ? a : signedQuotientByPositive(a, magnitude);
  const Int remainder = a - quotient * magnitude;
  return {isNegative ? -quotient : quotient, remainder};
}

// The estimate is off by at most 2^-22 of itself, and a / b is at least 1 / a of itself below the
// next integer. So with |a| <= 2^21 the truncated estimate is right or 1 too small, for any b.
constexpr unsigned kFloatDividendBits = 21;

Division divideInFloat(Rewriter& r, Int a, Int b, bool isSigned) {
  const Op toFloat = isSigned ? Op::SIToFP : Op::UIToFP;
  const Float x = convert(toFloat, a, s32);
  const Float y = convert(toFloat, b, s32);
  const Float estimate = x * apply(Op::RcpInteger, y);
  const Int low = convert(isSigned ? Op::FPToSI : Op::FPToUI, estimate, s32);
  if (!isSigned) {
    const Int rest = a - apply(Op::MulU24, low, b);
    const Int quotient = low + zext(uge(rest, b), s32);
    return {quotient, umin(rest, rest - b)};
  }
  const Float rest = abs(r.emit(Op::FMulAdd, s32, {-apply(Op::FTrunc, estimate), y, x}));
  const Int isShort = rest >= abs(y);
  return withRemainder(a, b, low + select(isShort, signMask(a ^ b) | 1, 0));
}

// Rounding makes the float reciprocal at most 6 * 2^-24 too large, so this factor puts it below the
// truth, by less than 2^-20.
constexpr double kJustBelowOne = 1 - 0x1p-21;

// A Newton step squares the relative error, and stays below the truth.
Int refineReciprocal(Int reciprocal, Int minusB) {
  return reciprocal + umulh(reciprocal, minusB * reciprocal);
}

// Both give 2^width / b, too small by at most 2.
Int reciprocal32(Int b) {
  const Float estimate = apply(Op::RcpInteger, Float(convert(Op::UIToFP, b, s32)));
  const Int first = convert(Op::FPToUI, estimate * (0x1p32 * kJustBelowOne), s32);
  return refineReciprocal(first, -b);
}

Int reciprocal64(Rewriter& r, Int b) {
  const Words words = r.words(b);
  const Float high = convert(Op::UIToFP, words[1], s32);
  const Float y = fma(high, 0x1p32, Float(convert(Op::UIToFP, words[0], s32)));
  const Int first = convert(Op::FPToUI, apply(Op::Rcp, y) * (0x1p64 * kJustBelowOne), s64);
  const Int minusB = -b;
  return refineReciprocal(refineReciprocal(first, minusB), minusB);
}

Division divideByReciprocal(Rewriter& r, Int a, Int b) {
  Int reciprocal = r.recall(Memo::Reciprocal, b, 0);
  if (!reciprocal) {
    reciprocal = b.bits() == 32 ? reciprocal32(b) : reciprocal64(r, b);
    r.remember(Memo::Reciprocal, b, 0, reciprocal);
  }
  auto [quotient, rest] = withRemainder(a, b, umulh(a, reciprocal));
  // The quotient is too small by at most 2.
  if (a.bits() == 32) {
    for (int step = 0; step < 2; ++step) {
      quotient = quotient + zext(uge(rest, b), s32);
      rest = umin(rest, rest - b);
    }
    return {quotient, rest};
  }
  Int shortfall = r.constant(s32, 0);
  for (int step = 0; step < 2; ++step) {
    const Int isShort = uge(rest, b);
    shortfall = shortfall + zext(isShort, s32);
    rest = select(isShort, rest - b, rest);
  }
  return {quotient + zext(shortfall, s64), rest};
}

Division divide(Rewriter& r, Int a, Int b, bool isSigned);

Division divideMagnitudes(Rewriter& r, Int a, Int b) {
  const auto signOf = [&](Int x) {
    return unsignedWidth(x) < x.bits() ? r.constant(x.type(), 0) : signMask(x);
  };
  const Int signA = signOf(a);
  const Int signB = signOf(b);
  const auto magnitudeOf = [&](Int x, Int sign) {
    if (const Int known = r.recall(Memo::Magnitude, x, 0)) return known;
    const bool usesAbs = x.bits() == 32 && !sign.constant();
    return r.remember(Memo::Magnitude, x, 0, usesAbs ? apply(Op::Abs, x) : negateIf(sign, x));
  };
  const Int dividend = magnitudeOf(a, signA);
  const Division plain = divide(r, dividend, magnitudeOf(b, signB), false);
  const Int quotient = negateIf(signA ^ signB, plain.quotient);
  return {quotient, negateIf(signA, plain.remainder)};
}

// Signed operands need a bit to spare, or the least value over -1 would overflow the narrow type.
bool fitsIn32Bits(Int a, Int b, bool isSigned) {
  return isSigned ? signedWidth(a) < 32 && signedWidth(b) <= 32
                  : unsignedWidth(a) <= 32 && unsignedWidth(b) <= 32;
}

Division divide(Rewriter& r, Int a, Int b, bool isSigned) {
  const unsigned width = a.bits();
  if (isSigned && unsignedWidth(a) < width && unsignedWidth(b) < width) isSigned = false;
  if (width == 64 && fitsIn32Bits(a, b, isSigned)) {
    const Op extension = isSigned ? Op::SExt : Op::ZExt;
    const Int lowA = r.words(a)[0];
    const Division narrow = divide(r, lowA, r.words(b)[0], isSigned);
    return {resize(extension, narrow.quotient, s64), resize(extension, narrow.remainder, s64)};
  }
  if (b.constant()) return divideByConstant(a, b, isSigned);
  if (width == 32 && (isSigned ? signedWidth(a) - 1 : unsignedWidth(a)) <= kFloatDividendBits)
    return divideInFloat(r, a, b, isSigned);
  return isSigned ? divideMagnitudes(r, a, b) : divideByReciprocal(r, a, b);
}

}  // namespace

Expr lowerDivision(Rewriter& r, const Inst& inst) {
  const auto [a, b] = operandsAs<Int, 2>(r, inst);
  const bool isSigned = inst.op == Op::SDiv || inst.op == Op::SRem;
  const bool wantsQuotient = inst.op == Op::SDiv || inst.op == Op::UDiv;
  if (wantsQuotient && inst.has(ir::kExact) && b.constant().value_or(0) != 0)
    return exactQuotientByConstant(a, *b.constant(), isSigned);

  const Memo quotient = isSigned ? Memo::SignedQuotient : Memo::UnsignedQuotient;
  const Memo remainder = isSigned ? Memo::SignedRemainder : Memo::UnsignedRemainder;
  if (const Int known = r.recall(wantsQuotient ? quotient : remainder, a, b.value.id)) return known;
  const Division division = divide(r, a, b, isSigned);
  r.remember(quotient, a, b.value.id, division.quotient);
  r.remember(remainder, a, b.value.id, division.remainder);
  return wantsQuotient ? division.quotient : division.remainder;
}

}  // namespace gcnc::legalizer
