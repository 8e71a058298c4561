// Division and square root: correctly rounded, unless the instruction's flags allow less.
//
// Division follows the sequence that the hardware is built for. It counts on v_rcp giving the
// nearest float when the divisor's fraction is all ones; Newton's method cannot mend that case.
#include <bit>
#include <cmath>

#include "gcnc/legalizer/known.h"
#include "gcnc/legalizer/lowerings.h"

namespace gcnc::legalizer {
namespace {

bool keepsDenormals32(const Rewriter& r) { return r.fn.attributes.floatMode.keepsDenormals32; }

bool isExactly(Float x, double number) {
  return x.constant() && x.constant() == FloatTerm(number).like(x).constant();
}

// 1 / b if b is a power of two and both are normal, for f32 and f64. Otherwise no value.
Float exactReciprocal(Rewriter& r, Float b) {
  if (!b.constant()) return {};
  const bool isDouble = b.bits() == 64;
  const double value = isDouble ? std::bit_cast<double>(*b.constant())
                                : std::bit_cast<float>(static_cast<uint32_t>(*b.constant()));
  int exponent = 0;
  if (std::abs(std::frexp(value, &exponent)) != 0.5) return {};
  return std::abs(exponent - 1) <= (isDouble ? 1022 : 126) ? r.floatConstant(b.type(), 1 / value)
                                                           : Float();
}

// a * reciprocal, without the multiplication for 1 and -1.
Float scaleReciprocal(Float a, Float reciprocal, uint16_t flags) {
  if (isExactly(a, 1)) return reciprocal;
  return isExactly(a, -1) ? -reciprocal : apply(Op::FMul, a, reciprocal, flags);
}

Float approximateQuotient(Rewriter& r, Float a, Float b, uint16_t flags) {
  const Inst& root = b.def();
  const bool isOfRoot = root.op == Op::SqrtHw && root.has(ir::kApproximate);
  return scaleReciprocal(
      a, isOfRoot ? apply(Op::Rsq, Float(r.operand(root, 0))) : apply(Op::Rcp, b), flags);
}

// Within 2.5 ulp. v_rcp_f32 flushes denormals, so its operand is brought into range first.
Float relaxedQuotient(Rewriter& r, Float a, Float b) {
  const bool isReciprocal = isExactly(a, 1) || isExactly(a, -1);
  if (!keepsDenormals32(r)) {
    if (isReciprocal) return scaleReciprocal(a, apply(Op::Rcp, b), 0);
    const Int isHuge = abs(b) > 0x1p96;
    const Float scale = select(isHuge, r.floatConstant(s32, 0x1p-32), 1.0);
    return a * apply(Op::Rcp, b * scale) * scale;
  }
  const auto [mantissaB, exponentB] = r.emitTwo(Op::FFrexp, s32, s32, {b});
  const Float reciprocal = apply(Op::Rcp, Float(mantissaB));
  if (isReciprocal) {
    const Float quotient = scaleReciprocal(a, reciprocal, 0);
    return ldexp(quotient, -exponentB);
  }
  const auto [mantissaA, exponentA] = r.emitTwo(Op::FFrexp, s32, s32, {a});
  const Float quotient = Float(mantissaA) * reciprocal;
  return ldexp(quotient, exponentA - exponentB);
}

// The operands of a division after v_div_scale, between which no step overflows or underflows.
struct Scaled {
  Float numerator;
  Float denominator;
  Int needsRescaling;
};

Scaled scaleOperands(Rewriter& r, Float a, Float b) {
  const auto scale = [&](bool ofNumerator) {
    return r.emitTwo(Op::DivScale, a.type(), s1, {a, b, ir::Operand::immediate(ofNumerator)});
  };
  const Float denominator = scale(false).first;
  const auto [numerator, flag] = scale(true);
  if (a.bits() == 32 || r.target.gen != isa::Gen::Gfx6) return {numerator, denominator, flag};

  // On gfx6 the flag is unusable for f64. The quotient is off if just one operand was scaled.
  const auto isUnchanged = [&](Expr before, Expr after) {
    const Int high = r.words(before)[1];
    return eq(high, r.words(after)[1]);
  };
  const Int keptDenominator = isUnchanged(b, denominator);
  return {numerator, denominator, keptDenominator ^ isUnchanged(a, numerator)};
}

Float fixUp(Float quotient, Float a, Float b) {
  return a.builder->emit(Op::DivFixup, a.type(), {quotient, b, a});
}

// A Newton step toward 1 / b.
Float refineReciprocal(Float reciprocal, Float minusB, uint16_t flags = 0) {
  return fma(fma(minusB, reciprocal, 1.0, flags), reciprocal, reciprocal, flags);
}

struct Estimate {
  Float corrected() const { return fma(residual, reciprocal, quotient); }

  Float quotient;
  Float residual;
  Float reciprocal;
};

// v_rcp_f64 has only the precision of an f32, which two steps make up for.
Estimate estimateQuotient64(Float a, Float b) {
  const Float minusB = -b;
  const Float reciprocal = refineReciprocal(refineReciprocal(apply(Op::Rcp, b), minusB), minusB);
  const Float quotient = a * reciprocal;
  return {quotient, fma(minusB, quotient, a), reciprocal};
}

Float keepZeroAndInfinity(Float x, Float root) {
  return select(isClass(x, kAnyZero | kPositiveInfinity), x, root);
}

}  // namespace

// One step in f32 leaves an error of little more than half its ulp. A quotient of two halves either
// is a midpoint between halves, and then comes out exact, or is over 2^-23 of itself away from one.
Expr lowerFDiv16(Rewriter& r, const Inst& inst) {
  const auto [a, b] = operandsAs<Float, 2>(r, inst);
  const bool hasHalves = r.target.gen >= isa::Gen::Gfx8;
  if (hasHalves && inst.has(ir::kApproximate)) return approximateQuotient(r, a, b, inst.flags);
  const Float x = convertFloat(a, s32);
  const Float y = convertFloat(b, s32);
  const Float reciprocal = apply(Op::Rcp, y);
  const Float estimate = x * reciprocal;
  if (inst.has(ir::kApproximate | ir::kRelaxedPrecision)) return convertFloat(estimate, s16);
  const Float quotient = fma(fma(-y, estimate, x), reciprocal, estimate);
  return hasHalves ? fixUp(convertFloat(quotient, s16), a, b)
                   : convertFloat(fixUp(quotient, x, y), s16);
}

Expr lowerFDiv32(Rewriter& r, const Inst& inst) {
  const auto [a, b] = operandsAs<Float, 2>(r, inst);
  if (const Float exact = exactReciprocal(r, b)) return apply(Op::FMul, a, exact, inst.flags);
  if (inst.has(ir::kApproximate)) return approximateQuotient(r, a, b, inst.flags);
  if (inst.has(ir::kRelaxedPrecision)) return relaxedQuotient(r, a, b);

  const auto [n, d, needsRescaling] = scaleOperands(r, a, b);
  const Float minusD = -d;
  Float reciprocal = apply(Op::Rcp, d);
  // The residuals may be denormal.
  const uint16_t flags = keepsDenormals32(r) ? 0 : ir::kModeDependent;
  if (flags != 0) r.emitEffect(Op::SetDenormals, {ir::Operand::immediate(1)});
  reciprocal = refineReciprocal(reciprocal, minusD, flags);
  const Float estimate = apply(Op::FMul, n, reciprocal, flags);
  const Float quotient = fma(fma(minusD, estimate, n, flags), reciprocal, estimate, flags);
  const Float residual = fma(minusD, quotient, n, flags);
  if (flags != 0) r.emitEffect(Op::SetDenormals, {ir::Operand::immediate(0)});
  return fixUp(r.emit(Op::DivFmas, s32, {residual, reciprocal, quotient, needsRescaling}), a, b);
}

Expr lowerFDiv64(Rewriter& r, const Inst& inst) {
  const auto [a, b] = operandsAs<Float, 2>(r, inst);
  if (const Float exact = exactReciprocal(r, b)) return apply(Op::FMul, a, exact, inst.flags);
  if (inst.has(ir::kApproximate)) return estimateQuotient64(a, b).corrected();
  if (!r.fn.attributes.floatMode.keepsDenormals16And64) {
    // v_div_scale leaves some steps denormal, and here they would be flushed. Mantissas are safe.
    const auto [mantissaA, exponentA] = r.emitTwo(Op::FFrexp, s64, s32, {a});
    const auto [mantissaB, exponentB] = r.emitTwo(Op::FFrexp, s64, s32, {b});
    const Float quotient = estimateQuotient64(mantissaA, mantissaB).corrected();
    return fixUp(ldexp(quotient, exponentA - exponentB), a, b);
  }
  const auto [n, d, needsRescaling] = scaleOperands(r, a, b);
  const auto [quotient, residual, reciprocal] = estimateQuotient64(n, d);
  return fixUp(r.emit(Op::DivFmas, s64, {residual, reciprocal, quotient, needsRescaling}), a, b);
}

// v_sqrt_f16 may be off by 0.51 ulp, and a root can lie within half an f32 ulp of a midpoint
// between halves. So the f32 root gets one Newton step.
Expr lowerSqrt16(Rewriter& r, const Inst& inst) {
  const Float half = r.operand(inst, 0);
  const bool allowsLess = inst.has(ir::kApproximate | ir::kRelaxedPrecision);
  if (allowsLess && r.target.gen >= isa::Gen::Gfx8) return apply(Op::SqrtHw, half, inst.flags);
  const Float x = convertFloat(half, s32);
  if (allowsLess) return convertFloat(apply(Op::SqrtHw, x), s16);
  const Float reciprocal = apply(Op::Rsq, x);
  const Float root = x * reciprocal;
  const Float residual = fma(-root, root, x);
  return convertFloat(keepZeroAndInfinity(x, fma(residual, reciprocal * 0.5, root)), s16);
}

Expr lowerSqrt32(Rewriter& r, const Inst& inst) {
  const Float original = r.operand(inst, 0);
  const bool isRelaxed = inst.has(ir::kRelaxedPrecision);
  if (inst.has(ir::kApproximate) ||
      (isRelaxed && !(keepsDenormals32(r) && maybeDenormal(original))))
    return apply(Op::SqrtHw, original, inst.flags);
  if (isRelaxed) {
    const Int isDenormal = original < 0x1p-126;
    const Float root = apply(Op::SqrtHw, ldexp(original, select(isDenormal, 32, 0)));
    return ldexp(root, select(isDenormal, -16, 0));
  }

  // Scaling keeps the residuals normal, so that the denormal mode does not matter.
  const Int isTiny = original < 0x1p-64;
  const Float x = select(isTiny, original * 0x1p64, original);
  // The estimate or one of its neighbors is right, and the signs of two residuals tell which. For
  // zero and infinity, each residual is zero or NaN in just the way that keeps the estimate.
  const Float estimate = apply(Op::SqrtHw, x);
  const Float below = floatOf(bitsOf(estimate) + -1);
  const Float above = floatOf(bitsOf(estimate) + 1);
  Float root = select(fma(-below, estimate, x) <= 0.0, below, estimate);
  root = select(fma(-above, estimate, x) > 0.0, above, root);
  return select(isTiny, root * 0x1p-32, root);
}

// Goldschmidt's iteration refines the root and half its reciprocal; two Newton steps follow.
Expr lowerSqrt64(Rewriter& r, const Inst& inst) {
  const Float original = r.operand(inst, 0);
  const Int isTiny = original < 0x1p-767;
  const Float x = ldexp(original, select(isTiny, 256, 0));
  const Float estimate = apply(Op::Rsq, x);
  Float root = x * estimate;
  Float halfReciprocal = estimate * 0.5;
  const Float error = fma(-halfReciprocal, root, 0.5);
  root = fma(root, error, root);
  halfReciprocal = fma(halfReciprocal, error, halfReciprocal);
  for (int step = 0; step < 2; ++step) root = fma(fma(-root, root, x), halfReciprocal, root);
  return keepZeroAndInfinity(x, ldexp(root, select(isTiny, -128, 0)));
}

}  // namespace gcnc::legalizer
