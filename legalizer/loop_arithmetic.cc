// Arithmetic whose number of steps is too great to unroll.
#include <limits>

#include "gcnc/legalizer/loop_builder.h"

namespace gcnc::legalizer {

// Long division. Bits of the dividend leave `digits` at the top as those of the quotient enter.
Int divideBitByBit(LoopBuilder& b, Op op, Int dividend, Int divisor) {
  const Type type = dividend.type();
  const bool isSigned = op == Op::SDiv || op == Op::SRem;
  const Int x = isSigned ? apply(Op::Abs, dividend) : dividend;
  const Int y = isSigned ? apply(Op::Abs, divisor) : divisor;
  const auto [quotient, remainder, unused] = b.doWhile<3>(
      {x, b.constant(type, 0), b.constant(s32, type.bits())}, [&](const auto& carried) {
        const Int digits = carried[0];
        const Int rest = b.emit(Op::FShl, type, {carried[1], digits, b.constant(type, 1)});
        const auto [less, isShort] = b.emitTwo(Op::USubO, type, s1, {rest, y});
        const Int shifted = digits << 1;
        const Int stepsLeft = Int(carried[2]) - 1;
        return LoopBuilder::Iteration<3>{
            {shifted | zext(~isShort, type), select(isShort, rest, Int(less)), stepsLeft},
            ne(stepsLeft, 0)};
      });
  if (!isSigned) return op == Op::UDiv ? quotient : remainder;
  return op == Op::SDiv ? negateIf(signMask(dividend ^ divisor), quotient)
                        : negateIf(signMask(dividend), remainder);
}

// Works on mantissas, and closes the gap between the exponents by several bits a step. The
// quotient of a step is off by less than 1, so each rest is below the divisor and exact.
Float floatRemainder(LoopBuilder& b, Float x, Float y, uint16_t flags) {
  const Type type = x.type();
  if (type.bits() == 16) {
    const Float wideX = convertFloat(x, s32);
    return convertFloat(floatRemainder(b, wideX, convertFloat(y, s32), flags), s16);
  }
  if ((flags & ir::kApproximate) != 0)
    return fma(-apply(Op::FTrunc, apply(Op::FDiv, x, y, flags)), y, x);

  const int bitsPerStep = type.bits() == 32 ? 16 : 44;
  const Float magnitudeX = abs(x);
  const Float magnitudeY = abs(y);
  const TwoResults partsX = b.emitTwo(Op::FFrexp, type, s32, {magnitudeX});
  const TwoResults partsY = b.emitTwo(Op::FFrexp, type, s32, {magnitudeY});
  const Float divisor = partsY.first;
  const Float reciprocal = apply(Op::FDiv, b.floatConstant(type, 1), divisor, ir::kApproximate);
  const auto [rest, unused] = b.doWhile<2>(
      {partsX.first, smax(partsX.second - partsY.second, 0)}, [&](const auto& carried) {
        const Int gap = carried[1];
        const Int step = smin(gap, bitsPerStep);
        const Float scaled = ldexp(carried[0], step);
        const Float nearest = fma(-rint(scaled * reciprocal), divisor, scaled);
        const Int isOvershot = nearest < 0.0;
        const Int gapLeft = gap - step;
        return LoopBuilder::Iteration<2>{{select(isOvershot, nearest + divisor, nearest), gapLeft},
                                         ne(gapLeft, 0)};
      });

  Float result = copySign(ldexp(rest, partsY.second), x);
  const Int isBelowDivisor = magnitudeX < magnitudeY;
  result = select(isBelowDivisor, apply(Op::FCanonicalize, x), result);
  const Int hasDivisor = magnitudeY > 0.0;
  return select(hasDivisor & isClass(x, kAnyFinite), result,
                std::numeric_limits<double>::quiet_NaN());
}

}  // namespace gcnc::legalizer
