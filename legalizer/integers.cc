// Integer operations in terms of other integer operations, at any width.
#include <bit>

#include "gcnc/legalizer/lowerings.h"

namespace gcnc::legalizer {
namespace {

unsigned paddingOf(Int x) { return widened(x.type()).bits() - x.bits(); }

// `x` in the top bits of the widened type, above zeros.
Int alignToTop(Int x) { return anyext(x, widened(x.type())) << paddingOf(x); }

// amount % width as an s32. Never divides more than a word, since that would need a loop.
Int reduceAmount(Rewriter& r, Int amount) {
  const unsigned width = amount.bits();
  if (std::has_single_bit(width)) return anyext(amount, s32) & (width - 1);
  const Words words = r.words(zext(amount, widened(amount.type())));
  Int rest = apply(Op::URem, words.back(), width);
  for (size_t i = words.size() - 1; i-- > 0;) {
    const Int carried = rest * ((uint64_t{1} << 32) % width);
    rest = apply(Op::URem, carried + apply(Op::URem, words[i], width), width);
  }
  return rest;
}

// The least value if `negativeMask` is all ones, else the greatest.
Int signedLimit(Int negativeMask) {
  const Int greatest = IntTerm(-1).like(negativeMask) >> 1;
  return negativeMask ^ greatest;
}

}  // namespace

// An amount that truncation changes was out of range anyway.
Expr resizeShiftAmount(Rewriter& r, const Inst& inst) {
  const auto [x, amount] = operandsAs<Int, 2>(r, inst);
  return r.emit(inst.op, x.type(), {x, zext(amount, x.bits() == 16 ? s16 : s32)}, 0, inst.flags);
}

// FShl only.
Expr lowerFunnelShift32(Rewriter& r, const Inst& inst) {
  const auto [high, low, amount] = operandsAs<Int, 3>(r, inst);
  if (const std::optional<uint64_t> known = amount.constant())
    return *known % 32 == 0 ? high : funnelRight(high, low, 32 - *known % 32);
  if (high.value == low.value) return funnelRight(high, low, -amount);
  // Right by 1 and then by 31 - amount, which unlike 32 - amount is always in range.
  const Int lower = funnelRight(high, low, 1);
  const Int upper = high >> 1;
  return funnelRight(upper, lower, ~amount);
}

Expr lowerFunnelShift(Rewriter& r, const Inst& inst) {
  const auto [high, low, rawAmount] = operandsAs<Int, 3>(r, inst);
  const unsigned width = high.bits();
  const bool isLeft = inst.op == Op::FShl;
  if (width == 1) return isLeft ? high : low;
  const Int amount = reduceAmount(r, rawAmount);

  if (2 * width <= 32) {
    const Int both =
        r.words(r.concatenate(std::array<Expr, 2>{low, high}, Type::scalar(2 * width)))[0];
    return trunc(isLeft ? (both << amount) >> width : both >> amount, high.type());
  }
  if (const std::optional<uint64_t> known = amount.constant(); known && width % 32 == 0) {
    const Expr both = r.concatenate(std::array<Expr, 2>{low, high}, Type::vector(2, high.type()));
    return r.field(r.words(both), isLeft ? width - *known : *known, high.type());
  }
  const Int rest = (width - 1) - amount;
  const Int upper = isLeft ? high << amount : (high << 1) << rest;
  return upper | (isLeft ? (low >> 1) >> rest : low >> amount);
}

Expr lowerMinMax(Rewriter& r, const Inst& inst) {
  const auto [a, b] = operandsAs<Int, 2>(r, inst);
  const Int isLess = inst.op == Op::SMin || inst.op == Op::SMax ? slt(a, b) : ult(a, b);
  return inst.op == Op::SMin || inst.op == Op::UMin ? select(isLess, a, b) : select(isLess, b, a);
}

Expr lowerAbs(Rewriter& r, const Inst& inst) {
  const Int x = r.operand(inst, 0);
  return negateIf(signMask(x), x);
}

// With one factor at the top, the high half of the wider product is the one wanted.
Expr widenMulHigh(Rewriter& r, const Inst& inst) {
  const auto [a, b] = operandsAs<Int, 2>(r, inst);
  const Int top = alignToTop(a);
  const Int other = resize(inst.op == Op::SMulH ? Op::SExt : Op::ZExt, b, top.type());
  return trunc(apply(inst.op, top, other), a.type());
}

// Read as unsigned, a negative factor adds the other factor to the high half.
Expr lowerSignedMulHigh(Rewriter& r, const Inst& inst) {
  const auto [a, b] = operandsAs<Int, 2>(r, inst);
  Int high = umulh(a, b);
  high = high - (signMask(a) & b);
  return high - (signMask(b) & a);
}

// In both, a bit just past the end stops the count for zero.
Expr widenLeadingZeros(Rewriter& r, const Inst& inst) {
  const Int x = r.operand(inst, 0);
  Int top = alignToTop(x);
  if (inst.op == Op::Ctlz) top = top | uint64_t{1} << (paddingOf(x) - 1);
  return trunc(apply(Op::CtlzZeroUndef, top), x.type());
}

Expr widenTrailingZeros(Rewriter& r, const Inst& inst) {
  const Int x = r.operand(inst, 0);
  Int wide = anyext(x, widened(x.type()));
  if (inst.op == Op::Cttz) wide = wide | (r.constant(wide.type(), 1) << x.bits());
  return trunc(apply(Op::CttzZeroUndef, wide), x.type());
}

Expr widenReversal(Rewriter& r, const Inst& inst) {
  const Int x = r.operand(inst, 0);
  return trunc(apply(inst.op, anyext(x, widened(x.type()))) >> paddingOf(x), x.type());
}

// For 16 and 32 bits. A selector of 0x0c gives a zero byte.
Expr lowerByteSwapWithPerm(Rewriter& r, const Inst& inst) {
  const Int x = r.operand(inst, 0);
  const int64_t selectors = x.bits() == 16 ? 0x0c0c0001 : 0x00010203;
  return trunc(
      r.emit(Op::Perm, s32, {r.constant(s32, 0), anyext(x, s32), r.constant(s32, selectors)}),
      x.type());
}

Expr lowerByteSwapWithRotates(Rewriter& r, const Inst& inst) {
  const Int x = r.operand(inst, 0);
  const Int oddBytes = funnelRight(x, x, 8) & 0xff00ff00;
  return oddBytes | (funnelRight(x, x, 24) & 0x00ff00ff);
}

// For 64 bits. Only the low six bits of the offset and the width count.
Expr lowerBitFieldExtract(Rewriter& r, const Inst& inst) {
  const auto [x, rawOffset, rawWidth] = operandsAs<Int, 3>(r, inst);
  const Op shiftRight = inst.op == Op::Sbfe ? Op::AShr : Op::LShr;
  const Int width = rawWidth & 63;
  const Int unused = -width & 63;
  const Int field = shift(shiftRight, shift(shiftRight, x, rawOffset & 63) << unused, unused);
  return select(eq(width, 0), 0, field);
}

// A carry or a borrow shows in the bits above the old width.
Expr widenCarry(Rewriter& r, const Inst& inst) {
  const Type type = r.resultType(inst);
  const Op op = inst.op == Op::UAddO || inst.op == Op::UAddE ? Op::Add : Op::Sub;
  Int total = zext(r.operand(inst, 0), widened(type));
  for (unsigned i = 1; i < inst.useCount; ++i)
    total = apply(op, total, zext(r.operand(inst, i), total.type()));
  r.replace(inst.def(1), ne(r.words(total).back() >> type.bits() % 32, 0));
  return trunc(total, type);
}

// Without overflow, the result lies below `a` exactly if `b` pulls it down.
Expr lowerSignedOverflow(Rewriter& r, const Inst& inst) {
  const auto [a, b] = operandsAs<Int, 2>(r, inst);
  const bool isAdd = inst.op == Op::SAddO;
  const Int result = isAdd ? a + b : a - b;
  const Int pullsDown = isAdd ? slt(b, 0) : sgt(b, 0);
  r.replace(inst.def(1), pullsDown ^ slt(result, a));
  return result;
}

Expr lowerMulOverflow(Rewriter& r, const Inst& inst) {
  const auto [a, b] = operandsAs<Int, 2>(r, inst);
  const Int low = a * b;
  if (inst.op == Op::UMulO) {
    r.replace(inst.def(1), ne(umulh(a, b), 0));
  } else {
    const Int high = apply(Op::SMulH, a, b);
    r.replace(inst.def(1), ne(high, signMask(low)));
  }
  return low;
}

// One more bit holds the exact result, which is then clamped.
Expr widenSaturation(Rewriter& r, const Inst& inst) {
  const Type type = r.resultType(inst);
  const Type wide = widened(type);
  const Op extension = inst.op == Op::SAddSat || inst.op == Op::SSubSat ? Op::SExt : Op::ZExt;
  const Int a = resize(extension, r.operand(inst, 0), wide);
  const Int b = resize(extension, r.operand(inst, 1), wide);
  if (inst.op == Op::USubSat) return trunc(apply(Op::USubSat, a, b), type);
  const Int exact = inst.op == Op::SSubSat ? a - b : a + b;
  const Int greatestUnsigned = r.constant(wide, -1) >> (wide.bits() - type.bits());
  if (inst.op == Op::UAddSat) return trunc(umin(exact, greatestUnsigned), type);
  const Int greatest = greatestUnsigned >> 1;
  const Int least = ~greatest;
  return trunc(smax(smin(exact, greatest), least), type);
}

Expr lowerUnsignedSaturation(Rewriter& r, const Inst& inst) {
  const auto [a, b] = operandsAs<Int, 2>(r, inst);
  const bool isAdd = inst.op == Op::UAddSat;
  const TwoResults wrapped = r.emitTwo(isAdd ? Op::UAddO : Op::USubO, a.type(), s1, {a, b});
  return select(wrapped.second, isAdd ? -1 : 0, Int(wrapped.first));
}

// After an overflow, the wrapped result has the wrong sign.
Expr lowerSignedSaturation(Rewriter& r, const Inst& inst) {
  const auto [a, b] = operandsAs<Int, 2>(r, inst);
  const auto [result, overflows] =
      r.emitTwo(inst.op == Op::SAddSat ? Op::SAddO : Op::SSubO, a.type(), s1, {a, b});
  const Int wrapped = result;
  const Int isNegative = signMask(wrapped);
  return select(overflows, isNegative ^ signBitLike(a), wrapped);
}

Expr lowerShiftSaturation(Rewriter& r, const Inst& inst) {
  const auto [x, amount] = operandsAs<Int, 2>(r, inst);
  const bool isSigned = inst.op == Op::SShlSat;
  if (x.bits() == 1) return x;
  const Int shifted = x << amount;
  const Int fits = eq(shift(isSigned ? Op::AShr : Op::LShr, shifted, amount), x);
  return isSigned ? select(fits, shifted, signedLimit(signMask(x))) : select(fits, shifted, -1);
}

}  // namespace gcnc::legalizer
