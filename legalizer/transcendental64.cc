// Exponentials, logarithms, powers, sine and cosine of f64, which the hardware lacks. Each reduces
// its argument to a short interval and sums a Taylor series there.
#include <numbers>

#include "gcnc/legalizer/lowerings.h"

namespace gcnc::legalizer {
namespace {

// A number of about 106 bits: a double, and the error of rounding to it.
struct Precise {
  double high;
  double low;
};
constexpr Precise kLn2{0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56};
constexpr Precise kLog2OfE{0x1.71547652b82fep+0, 0x1.777d0ffda0d24p-56};
constexpr Precise kLog2OfTen{0x1.a934f0979a371p+1, 0x1.7f2495fb7fa6dp-53};
constexpr Precise kLog10OfTwo{0x1.34413509f79ffp-2, -0x1.9dc1da994fd21p-59};
constexpr Precise kHalfPi{0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54};
constexpr Precise kTwoThirds{0x1.5555555555555p-1, 0x1.5555555555555p-55};

// The same, computed by the shader.
struct Pair {
  Float high;
  Float low;
};

Pair exactProduct(Float a, FloatTerm b) {
  const Float high = a * b;
  return {high, fma(a, b, -high)};
}

// `a` is zero, or its exponent is at least that of `b`.
Pair exactOrderedSum(Float a, Float b) {
  const Float high = a + b;
  return {high, b - (high - a)};
}

Pair exactSum(Float a, Float b) {
  const Float high = a + b;
  const Float shareOfB = high - a;
  const Float errorOfA = a - (high - shareOfB);
  return {high, errorOfA + (b - shareOfB)};
}

Pair times(Pair a, FloatTerm high, FloatTerm low) {
  const Pair product = exactProduct(a.high, high);
  return {product.high, fma(a.low, high, fma(a.high, low, product.low))};
}
Pair times(Pair a, Precise b) { return times(a, b.high, b.low); }

// The sum of coefficient(n) * x^(n - first), for n from `first` to `last`.
template <typename Coefficient>
Float series(Float x, int first, int last, Coefficient coefficient) {
  Float sum = fma(x, coefficient(last), coefficient(last - 1));
  for (int n = last - 2; n >= first; --n) sum = fma(sum, x, coefficient(n));
  return sum;
}

constexpr double inverseFactorial(int n) {
  double factorial = 1;
  for (int i = 2; i <= n; ++i) factorial *= i;
  return 1 / factorial;
}

Float exp2OfPair(Pair x) {
  const Float whole = rint(x.high);
  const Pair reduced = times({x.high - whole, x.low}, kLn2);
  const Float t = reduced.high + reduced.low;
  const Float power = series(t, 0, 13, inverseFactorial);
  Float result = ldexp(power, Int(convert(Op::FPToSI, whole, s32)));
  // Far out, `x.low` means nothing. Nearer in, ldexp rounds to zero or infinity.
  result = select(x.high < -1100.0, 0.0, result);
  return select(x.high > 1100.0, kInfinity, result);
}

// For a positive, finite x. With x = m * 2^e and s = (m - 1) / (m + 1), ln m = 2 atanh s.
Pair log2OfPositive(Rewriter& r, Float x) {
  const Float fraction = apply(Op::FrexpMant, x);
  const Int doubles = zext(fraction < std::numbers::sqrt2 / 2, s32);
  const Float m = ldexp(fraction, doubles);
  const Float exponent = convert(Op::SIToFP, Int(r.emit(Op::FrexpExp, s32, {x})) - doubles, s64);

  const Float numerator = m - 1.0;
  const Pair denominator = exactOrderedSum(r.floatConstant(s64, 1), m);
  const Float inverse =
      apply(Op::FDiv, r.floatConstant(s64, 1), denominator.high, ir::kApproximate);
  const Float quotient = numerator * inverse;
  const Float minusQuotient = -quotient;
  const Float residual =
      fma(minusQuotient, denominator.low, fma(minusQuotient, denominator.high, numerator));
  const Pair s{quotient, residual * inverse};

  // 2 atanh s = 2s + s^3 * (2/3 + s^2 * (2/5 + ...)). Pow needs some 65 bits of it.
  const Pair square = times(s, s.high, s.low);
  const Float far = series(square.high, 2, 12, [](int n) { return 2.0 / (2 * n + 1); });
  const Pair factor = exactOrderedSum(r.floatConstant(s64, kTwoThirds.high), square.high * far);
  const Pair cube = times(square, s.high, s.low);
  const Pair tail = times(cube, factor.high, factor.low + kTwoThirds.low);
  const Pair sum = exactOrderedSum(s.high + s.high, tail.high);
  const Pair log2 = times({sum.high, sum.low + fma(s.low, 2.0, tail.low)}, kLog2OfE);

  const Pair total = exactOrderedSum(exponent, log2.high);
  return {total.high, total.low + log2.low};
}

// What the logarithm of `x` is if `x` is not positive and finite; else `ordinary`.
Float withSpecialLogarithms(Float x, Float ordinary) {
  Float result = select(eq(x, 0.0), -kInfinity, ordinary);
  result = select(eq(x, kInfinity), x, result);
  return select(x >= 0.0, result, kNaN);
}

struct Quadrant {
  Int number;
  Pair angle;  // within an eighth of a turn of zero
};

// Payne and Hanek's reduction. v_trig_preop_f64 gives the three runs of 53 bits of 2 / pi that
// decide the quadrant and the fraction; whole turns drop out. They leave at least 43 good bits of
// a result next to zero.
Quadrant reduceAngle(Rewriter& r, Float magnitude) {
  std::array<Float, 3> digits;
  for (int i = 0; i < 3; ++i)
    digits[i] = r.emit(Op::TrigPreop, s64, {magnitude, r.constant(s32, i)});
  // For huge angles the hardware scales the digits up by 2^128.
  const Float x = ldexp(magnitude, select(magnitude >= 0x1p945, -128, 0));
  const Pair first = exactProduct(x, digits[0]);
  const Pair second = exactProduct(x, digits[1]);
  const Pair middle = exactSum(first.low, second.high);
  const auto withoutTurns = [](Float quarters) {
    return fma(rint(quarters * 0.25), -4.0, quarters);
  };
  const Float head = withoutTurns(first.high);
  const Pair quarters = exactSum(head, withoutTurns(middle.high));
  const Float whole = rint(quarters.high);

  // The head may cancel almost wholly, so the small terms join it one by one, the largest first.
  Pair fraction{quarters.high - whole, r.floatConstant(s64, 0)};
  for (const Float& term : {quarters.low, middle.low, second.low, x * digits[2]}) {
    const Pair sum = exactSum(fraction.high, term);
    fraction = {sum.high, fraction.low + sum.low};
  }
  return {convert(Op::FPToSI, whole, s32), times(fraction, kHalfPi)};
}

}  // namespace

Expr lowerExp64(Rewriter& r, const Inst& inst) {
  const Precise log2OfBase = inst.op == Op::FExp ? kLog2OfE : kLog2OfTen;
  const Float x = r.operand(inst, 0);
  if (inst.op == Op::FExp2) return exp2OfPair({x, r.floatConstant(s64, 0)});
  const Pair product = exactProduct(x, log2OfBase.high);
  return exp2OfPair({product.high, fma(x, log2OfBase.low, product.low)});
}

Expr lowerLog64(Rewriter& r, const Inst& inst) {
  const Float x = r.operand(inst, 0);
  Pair log = log2OfPositive(r, x);
  if (inst.op != Op::FLog2) log = times(log, inst.op == Op::FLog ? kLn2 : kLog10OfTwo);
  return withSpecialLogarithms(x, log.high + log.low);
}

Expr lowerPow64(Rewriter& r, const Inst& inst) {
  const auto [x, y] = operandsAs<Float, 2>(r, inst);
  const Float base = abs(x);
  Pair log = log2OfPositive(r, base);
  log = exactOrderedSum(log.high, log.low);
  const Pair product = exactProduct(withSpecialLogarithms(base, log.high), y);
  const Float magnitude = exp2OfPair({product.high, fma(log.low, y, product.low)});
  const Int hasUnitBase = eq(base, 1.0);
  return applySignOfPower(select(hasUnitBase | eq(y, 0.0), 1.0, magnitude), x, y);
}

Expr lowerSinCos64(Rewriter& r, const Inst& inst) {
  const Float x = r.operand(inst, 0);
  const Float magnitude = abs(x);
  const Quadrant reduced = reduceAngle(r, magnitude);
  // Small angles need no reduction, and its products could underflow.
  const Int isSmall = magnitude < 0.5;
  const Pair sum = exactOrderedSum(reduced.angle.high, reduced.angle.low);
  const Float t = select(isSmall, magnitude, sum.high);
  const Float error = select(isSmall, 0.0, sum.low);
  const Float square = t * t;
  const auto alternating = [](int offset) {
    return [=](int n) { return (n % 2 == 0 ? 1 : -1) * inverseFactorial(2 * n + offset); };
  };
  const Float cube = t * square;
  const Float sine = t + fma(cube, series(square, 1, 8, alternating(1)), error);
  const Float cosineShift = -t * error;
  const Float cosine = fma(square, series(square, 1, 8, alternating(0)), cosineShift) + 1.0;

  const bool isSine = inst.op == Op::FSin;
  const Int quadrant = reduced.number + (isSine ? 0 : 1);
  const Float value = select(ne(quadrant & 1, 0), cosine, sine);
  Int sign = quadrant << 30;
  if (isSine) sign = sign ^ r.words(x)[1];
  const Int flips = slt(sign, 0);
  return select(flips, -value, value);
}

}  // namespace gcnc::legalizer
