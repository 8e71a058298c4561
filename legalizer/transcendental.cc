// Exponentials, logarithms, powers, sine and cosine of f32, on the hardware's approximations.
#include <cmath>
#include <numbers>

#include "gcnc/legalizer/known.h"
#include "gcnc/legalizer/lowerings.h"

namespace gcnc::legalizer {
namespace {

// v_exp_f32 and v_log_f32 flush denormals in any mode, so those are scaled around them.
bool needsScaling(const Rewriter& r, Float x) {
  return x.bits() == 32 && r.fn.attributes.floatMode.keepsDenormals32;
}

// A product as the sum of two floats, which together have about 48 bits.
struct Product {
  Float high;
  Float low;
};

Product multiplyPrecisely(Float x, double factor) {
  const double head = static_cast<float>(factor);
  const Float high = x * head;
  return {high, fma(x, factor - head, fma(x, head, -high))};
}

}  // namespace

// The short f32 sequence has digits to spare for a half.
Expr widenHalfFunction(Rewriter& r, const Inst& inst) {
  const Float x = convertFloat(r.operand(inst, 0), s32);
  return convertFloat(apply(inst.op, x, inst.flags | ir::kApproximate), s16);
}

Expr lowerExp2(Rewriter& r, const Inst& inst) {
  const Float x = r.operand(inst, 0);
  if (!needsScaling(r, x)) return apply(Op::Exp2Hw, x, inst.flags);
  const Int isTiny = x < -126.0;
  const Float scaled = apply(Op::Exp2Hw, x + select(isTiny, r.floatConstant(s32, 64), 0.0));
  return ldexp(scaled, select(isTiny, -64, 0));
}

// For base e and base 10.
Expr lowerExp32(Rewriter& r, const Inst& inst) {
  const Float x = r.operand(inst, 0);
  const double log2OfBase =
      inst.op == Op::FExp ? std::numbers::log2e : std::numbers::ln10 * std::numbers::log2e;
  if (inst.has(ir::kApproximate)) return apply(Op::FExp2, x * log2OfBase, inst.flags);

  const auto [high, low] = multiplyPrecisely(x, log2OfBase);
  const Float whole = rint(high);
  const Float power = apply(Op::Exp2Hw, (high - whole) + low);
  Float result = ldexp(power, Int(convert(Op::FPToSI, whole, s32)));
  // Far out, the two parts of the product mean nothing. Nearer in, ldexp rounds to 0 or infinity.
  result = select(high < -160.0, 0.0, result);
  return inst.has(ir::kNoInfs) ? result : select(high > 160.0, kInfinity, result);
}

Expr lowerLog2(Rewriter& r, const Inst& inst) {
  const Float x = r.operand(inst, 0);
  if (!needsScaling(r, x) || !maybeDenormal(x)) return apply(Op::Log2Hw, x, inst.flags);
  const Int isDenormal = x < 0x1p-126;
  const Float scaled = apply(Op::Log2Hw, ldexp(x, select(isDenormal, 32, 0)));
  return scaled - select(isDenormal, r.floatConstant(s32, 32), 0.0);
}

// For base e and base 10.
Expr lowerLog32(Rewriter& r, const Inst& inst) {
  const double logOfTwo =
      inst.op == Op::FLog ? std::numbers::ln2 : std::numbers::ln2 * std::numbers::log10e;
  const Float log2 = apply(Op::FLog2, Float(r.operand(inst, 0)), inst.flags);
  if (inst.has(ir::kApproximate)) return log2 * logOfTwo;
  // The head is rounded down, so that both terms have the sign of an infinite `log2`.
  const double head = std::floor(logOfTwo * 0x1p24) * 0x1p-24;
  return fma(log2, head, log2 * (logOfTwo - head));
}

Float applySignOfPower(Float magnitude, Float x, Float y) {
  const Int isWhole = eq(apply(Op::FTrunc, y), y);
  const Float half = y * 0.5;
  const Int isOdd = isWhole & compare(FloatPredicate::One, apply(Op::FTrunc, half), half);
  const Float result = select(isOdd, copySign(magnitude, x), magnitude);
  const Int isNegative = isClass(x, kNegativeNormal | kNegativeDenormal);
  return select(isNegative & ~isWhole, kNaN, result);
}

// The legacy product makes zero times anything zero, which gives x^0 = 1^y = 1 even for NaN.
Expr lowerPow32(Rewriter& r, const Inst& inst) {
  const auto [x, y] = operandsAs<Float, 2>(r, inst);
  const bool isNonNegative = x.def().op == Op::FAbs;
  const Float magnitude = apply(Op::FExp2, apply(Op::FMulLegacy, apply(Op::FLog2, abs(x)), y));
  return isNonNegative ? magnitude : applySignOfPower(magnitude, x, y);
}

// The hardware counts in turns. Before gfx9, it takes no more than 256 of them.
Expr lowerSinCos32(Rewriter& r, const Inst& inst) {
  Float turns = Float(r.operand(inst, 0)) * (0.5 * std::numbers::inv_pi);
  if (r.target.gen < isa::Gen::Gfx9) turns = apply(Op::Fract, turns);
  return apply(inst.op == Op::FSin ? Op::SinHw : Op::CosHw, turns, inst.flags);
}

}  // namespace gcnc::legalizer
