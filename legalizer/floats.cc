// Multiply-add, minimum and maximum, rounding to integers, exponents and classes.

#include "gcnc/legalizer/known.h"
#include "gcnc/legalizer/lowerings.h"

namespace gcnc::legalizer {
namespace {

Expr emitAs(Op op, Rewriter& r, const Inst& inst) {
  return r.emit(op, r.resultType(inst), inst.uses(), 0, inst.flags);
}

// Past these bounds, a greater exponent changes no float.
Int clampExponent(Int exponent) {
  if (signedWidth(exponent) <= 16) return exponent;
  return smin(smax(exponent, INT16_MIN), INT16_MAX);
}

}  // namespace

Expr lowerMulAddToFma(Rewriter& r, const Inst& inst) { return emitAs(Op::Fma, r, inst); }

Expr lowerMulAddUnfused(Rewriter& r, const Inst& inst) {
  const auto [a, b, c] = operandsAs<Float, 3>(r, inst);
  const auto flags = static_cast<uint16_t>(inst.flags & ~ir::kAllowContract);
  return apply(Op::FAdd, apply(Op::FMul, a, b, flags), c, flags);
}

// Whichever form runs at full rate and keeps the denormal mode.
Expr lowerMulAdd32(Rewriter& r, const Inst& inst) {
  using isa::Feature;
  const bool hasFastFma = r.target.has(Feature::FastFma32);
  const bool canUseMad =
      r.target.has(Feature::MadMac32) && !r.fn.attributes.floatMode.keepsDenormals32;
  if (canUseMad && !(hasFastFma && r.target.has(Feature::Fmac32))) return emitAs(Op::FMad, r, inst);
  return hasFastFma ? emitAs(Op::Fma, r, inst) : lowerMulAddUnfused(r, inst);
}

// f32 would round twice. In f64 the sum is exact, unless the product is too small to matter.
Expr widenHalfFma(Rewriter& r, const Inst& inst) {
  auto operands = operandsAs<Float, 3>(r, inst);
  for (Float& x : operands) x = convertFloat(x, s64);
  return convertFloat(fma(operands[0], operands[1], operands[2]), s16);
}

// In IEEE mode the hardware answers a signaling NaN with a NaN, but ignores a quiet one.
Expr lowerMinMaxNum(Rewriter& r, const Inst& inst) {
  auto operands = operandsAs<Float, 2>(r, inst);
  if (r.fn.attributes.floatMode.isIeee && !inst.has(ir::kNoNaNs)) {
    for (Float& x : operands) {
      if (maybeSignaling(x)) x = apply(Op::FCanonicalize, x);
    }
  }
  return apply(inst.op == Op::FMinNum ? Op::FMinHw : Op::FMaxHw, operands[0], operands[1],
               inst.flags);
}

Expr lowerMinimumMaximum(Rewriter& r, const Inst& inst) {
  const auto [a, b] = operandsAs<Float, 2>(r, inst);
  const Float number = apply(inst.op == Op::FMinimum ? Op::FMinHw : Op::FMaxHw, a, b, inst.flags);
  return inst.has(ir::kNoNaNs) ? number : select(compare(FloatPredicate::Ord, a, b), number, kNaN);
}

// Clears the bits of the fraction. Below 1, that is all but the sign.
Expr lowerTrunc64(Rewriter& r, const Inst& inst) {
  const Int x = r.operand(inst, 0);
  const Int exponent = ((r.words(x)[1] >> 20) & 0x7ff) - 1023;
  const Int amount = umin(exponent, 52);
  const Int kept = ashr(r.constant(s64, static_cast<int64_t>(~lowBits(52))), amount);
  return x & select(slt(exponent, 0), INT64_MIN, kept);
}

// A select, because adding zero would lose the sign of -0.
Expr lowerFloorCeil64(Rewriter& r, const Inst& inst) {
  const Float x = r.operand(inst, 0);
  const Float whole = apply(Op::FTrunc, x);
  const bool isFloor = inst.op == Op::FFloor;
  const Int needsStep = isFloor ? x < whole : x > whole;
  return select(needsStep, whole + (isFloor ? -1.0 : 1.0), whole);
}

// From 2^52 on, a double has no fraction.
Expr lowerRint64(Rewriter& r, const Inst& inst) {
  const Float x = r.operand(inst, 0);
  const Float magnitude = abs(x);
  const Float rounded = copySign((magnitude + 0x1p52) - 0x1p52, x);
  return select(magnitude >= 0x1p52, x, rounded);
}

// Halves go away from zero. The fraction is exact, which x + 0.5 would not be.
Expr lowerRound(Rewriter& r, const Inst& inst) {
  const Float x = r.operand(inst, 0);
  const Float whole = apply(Op::FTrunc, x);
  const Int goesAway = abs(x - whole) >= 0.5;
  return whole + copySign(select(goesAway, r.floatConstant(x.type(), 1), 0.0), x);
}

// Not ldexp(), which drops an exponent of zero and with it the flushing of a denormal.
Expr resizeExponent(Rewriter& r, const Inst& inst) {
  const auto [x, exponent] = operandsAs<Int, 2>(r, inst);
  return r.emit(Op::FLdexp, x.type(),
                {x, sext(exponent.bits() > 32 ? clampExponent(exponent) : exponent, s32)});
}

Expr clampHalfExponent(Rewriter& r, const Inst& inst) {
  return r.emitLegal(Op::FLdexp, s16, {inst.use(0), clampExponent(r.operand(inst, 1))}, inst.flags);
}

Expr lowerFrexp(Rewriter& r, const Inst& inst) {
  const Float original = r.operand(inst, 0);
  const Float x = original.bits() == 16 && r.target.gen < isa::Gen::Gfx8
                      ? convertFloat(original, s32)
                      : original;
  Float mantissa = apply(Op::FrexpMant, x);
  Int exponent = r.emit(Op::FrexpExp, x.bits() == 16 ? s16 : s32, {x});
  // gfx6 does not pass infinities and NaNs through.
  if (r.target.gen == isa::Gen::Gfx6) {
    const Int isFinite = isClass(x, kAnyFinite);
    mantissa = select(isFinite, mantissa, x);
    exponent = select(isFinite, exponent, 0);
  }
  r.replace(inst.def(1), sext(exponent, r.resultType(inst, 1)));
  return convertFloat(mantissa, original.type());
}

Expr resizeFrexpExp(Rewriter& r, const Inst& inst) {
  const Float x = r.operand(inst, 0);
  return sext(r.emit(Op::FrexpExp, x.bits() == 16 ? s16 : s32, {x}), r.resultType(inst));
}

Expr lowerIsFpClass(Rewriter& r, const Inst& inst) {
  return r.emit(Op::Class, s1, {inst.use(0), r.constant(s32, inst.immediate(1))});
}

// Tests an f32 of the same class. A conversion would quiet a NaN and normalize a denormal.
Expr widenHalfClass(Rewriter& r, const Inst& inst) {
  const Int half = sext(r.operand(inst, 0), s32);
  const Int spread = (half << 13) & 0x8fffffff;
  const Int exponentTop = select(uge(half & 0x7fff, 0x7c00), 0x70000000, 0);
  return isClass(floatOf(spread | exponentTop), inst.immediate(1));
}

}  // namespace gcnc::legalizer
