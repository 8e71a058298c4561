// Rules for integer arithmetic, logic and shifts.
#include <bit>
#include <utility>

#include "gcnc/opt/facts.h"
#include "gcnc/opt/predicates.h"
#include "gcnc/opt/rules.h"
#include "gcnc/support/bits.h"

namespace gcnc::opt {

using namespace ir;

namespace {

bool isZero(const Rewriter& r, Value value) { return r.fn.constantOf(value) == 0; }
bool isLowMask(uint64_t bits) { return bits != 0 && (bits & (bits + 1)) == 0; }
uint64_t signBit(unsigned width) { return uint64_t{1} << (width - 1); }

// x, if `value` is 0 - x.
Value negatedIn(const Rewriter& r, Value value) {
  const Inst* sub = r.match(value, Op::Sub);
  return sub != nullptr && isZero(r, sub->use(0)) ? sub->use(1) : Value{};
}

// (x + a) + b is x + (a + b). The promises hold if both made them and a + b keeps them too.
Value addConstants(Rewriter& r, const Candidate& c, WithConstant inner, uint64_t outer) {
  const uint64_t total = inner.constant + outer;
  uint16_t flags = inner.flags & c.inst.flags;
  if (((total ^ inner.constant) & (total ^ outer) & signBit(c.width)) != 0) flags &= ~kNoSignedWrap;
  return r.make(c.inst.op, c.type, inner.value, total, flags);
}

Value field(Rewriter& r, Op op, Value value, unsigned offset, unsigned size) {
  return r.make(op, s32, {value, r.fn.constant(s32, offset), r.fn.constant(s32, size)});
}

Value simplifyMask(Rewriter& r, const Candidate& c, uint64_t mask) {
  const uint64_t possible = possibleBits(r.factsOf(c[0]), c.width);
  if ((possible & ~mask) == 0) return c[0];
  if (const WithConstant inner = r.matchConstant(c[0], Op::And))
    return r.make(Op::And, c.type, inner.value, inner.constant & mask);
  if (const Value bare = forLowBits(r, c[0], std::bit_width(mask)); bare != c[0])
    return r.make(Op::And, c.type, bare, mask);
  if (!r.isLegal || c.width != 32 || !isLowMask(mask)) return {};
  // The field must not reach the bits that the shift brings in.
  const unsigned size = std::bit_width(mask);
  for (const Op shift : {Op::LShr, Op::AShr}) {
    const WithConstant inner = r.matchConstant(c[0], shift);
    if (inner && inner.constant + size <= 32)
      return field(r, Op::Ubfe, inner.value, inner.constant, size);
  }
  return {};
}

// Shifting right what was shifted left takes a field.
Value shiftBack(Rewriter& r, const Candidate& c, WithConstant left, unsigned amount) {
  const bool isSigned = c.inst.op == Op::AShr;
  if ((left.flags & (isSigned ? kNoSignedWrap : kNoUnsignedWrap)) != 0) {
    return amount >= left.constant
               ? r.make(c.inst.op, c.type, left.value, amount - left.constant)
               : r.make(Op::Shl, c.type, left.value, left.constant - amount, left.flags);
  }
  const unsigned size = c.width - amount;
  if (amount == left.constant && !isSigned)
    return r.make(Op::And, c.type, left.value, lowBits(size));
  if (!r.isLegal || c.width != 32 || amount < left.constant) return {};
  if (amount == left.constant)
    return r.make(Op::SExtInReg, s32, {left.value, Operand::immediate(size)});
  return field(r, isSigned ? Op::Sbfe : Op::Ubfe, left.value, amount - left.constant, size);
}

Value simplifyShlBy(Rewriter& r, const Candidate& c, unsigned amount) {
  if (const Value bare = forLowBits(r, c[0], c.width - amount); bare != c[0])
    return r.make(Op::Shl, c.type, bare, amount);
  for (const Op shift : {Op::LShr, Op::AShr}) {
    const WithConstant right = r.matchConstant(c[0], shift);
    if (right && right.constant == amount)
      return r.make(Op::And, c.type, right.value, ~lowBits(amount));
  }
  return {};
}

Value simplifyShiftBy(Rewriter& r, const Candidate& c, unsigned amount) {
  const Op op = c.inst.op;
  if (amount == 0) return c[0];
  if (const WithConstant inner = r.matchConstant(c[0], op); inner && inner.constant < c.width) {
    const uint64_t total = inner.constant + amount;
    if (total < c.width) return r.make(op, c.type, inner.value, total, inner.flags & c.inst.flags);
    return op == Op::AShr ? r.make(op, c.type, inner.value, c.width - 1) : r.fn.constant(c.type, 0);
  }
  if (op == Op::Shl) return simplifyShlBy(r, c, amount);
  if (const WithConstant left = r.matchConstant(c[0], Op::Shl); left && left.constant < c.width)
    return shiftBack(r, c, left, amount);
  const WithConstant masked = r.matchConstant(c[0], Op::And);
  if (masked && op == Op::LShr && r.isLegal && c.width == 32 &&
      isLowMask(masked.constant >> amount))
    return r.make(Op::And, s32, r.make(op, s32, masked.value, amount), masked.constant >> amount);
  return {};
}

}  // namespace

Value simplifyAdd(Rewriter& r, const Candidate& c) {
  if (const std::optional<uint64_t> constant = r.fn.constantOf(c[1])) {
    if (*constant == 0) return c[0];
    if (const WithConstant inner = r.matchConstant(c[0], Op::Add))
      return addConstants(r, c, inner, *constant);
    return narrow(r, c);
  }
  for (const unsigned side : {0, 1}) {
    const Inst* sub = r.match(c[side], Op::Sub);
    if (sub == nullptr) continue;
    if (sub->use(1) == c[1 - side]) return sub->use(0);
    if (isZero(r, sub->use(0))) return r.make(Op::Sub, c.type, {c[1 - side], sub->use(1)});
  }
  return narrow(r, c);
}

Value simplifySub(Rewriter& r, const Candidate& c) {
  if (c[0] == c[1]) return r.fn.constant(c.type, 0);
  if (const std::optional<uint64_t> constant = r.fn.constantOf(c[1])) {
    const uint16_t flags = *constant != signBit(c.width) ? c.inst.flags & kNoSignedWrap : 0;
    return r.make(Op::Add, c.type, c[0], -*constant, flags);
  }
  if (const Value negated = negatedIn(r, c[1])) return r.make(Op::Add, c.type, {c[0], negated});
  if (const Inst* add = r.match(c[0], Op::Add)) {
    if (add->use(0) == c[1]) return add->use(1);
    if (add->use(1) == c[1]) return add->use(0);
  }
  return narrow(r, c);
}

Value simplifyMul(Rewriter& r, const Candidate& c) {
  const std::optional<uint64_t> factor = r.fn.constantOf(c[1]);
  if (!factor) return narrow(r, c);
  if (std::has_single_bit(*factor)) {
    const uint16_t flags = c.inst.flags & (*factor == signBit(c.width) ? ~kNoSignedWrap : ~0);
    return r.make(Op::Shl, c.type, c[0], std::countr_zero(*factor), flags);
  }
  if (*factor == lowBits(c.width)) return r.make(Op::Sub, c.type, {r.fn.constant(c.type, 0), c[0]});
  return narrow(r, c);
}

Value simplifyDivision(Rewriter& r, const Candidate& c) {
  const bool wantsQuotient = c.inst.op == Op::UDiv || c.inst.op == Op::SDiv;
  if (c.inst.op == Op::SDiv || c.inst.op == Op::SRem) {
    if (r.factsOf(c[0]).leadingZeros == 0 || r.factsOf(c[1]).leadingZeros == 0) return {};
    return r.make(wantsQuotient ? Op::UDiv : Op::URem, c.type, {c[0], c[1]}, 0, c.inst.flags);
  }
  const std::optional<uint64_t> divisor = r.fn.constantOf(c[1]);
  if (!divisor || !std::has_single_bit(*divisor)) return {};
  return wantsQuotient ? r.make(Op::LShr, c.type, c[0], std::countr_zero(*divisor))
                       : r.make(Op::And, c.type, c[0], *divisor - 1);
}

// Constants move outwards, where selection can fold them into the access.
Value simplifyPtrAdd(Rewriter& r, const Candidate& c) {
  const WithConstant inner = r.matchConstant(c[0], Op::PtrAdd);
  if (const std::optional<uint64_t> offset = r.fn.constantOf(c[1])) {
    if (*offset == 0) return c[0];
    // Neighbours share a far base, which takes instructions of its own.
    const bool isNearFarBase =
        isSmallOffset(*offset, c.width) && !isSmallOffset(inner.constant, c.width) &&
        !isSmallOffset((inner.constant + *offset) & lowBits(c.width), c.width);
    return inner && !isNearFarBase ? addConstants(r, c, inner, *offset) : Value{};
  }
  // The address of LDS or of a stack object has become a constant.
  if (r.isLegal && r.fn.isConstant(c[0]))
    return r.make(Op::PtrAdd, c.type, {c[1], c[0]}, 0, c.inst.flags & kNoUnsignedWrap);
  if (!inner || !isSmallOffset(inner.constant, c.width)) return {};
  // With both offsets positive, the new inner pointer lies between the two old ends.
  const uint16_t common = inner.flags & c.inst.flags;
  const uint16_t flags = (common & kNoUnsignedWrap) != 0 ? common : 0;
  const Value base = r.make(Op::PtrAdd, c.type, {inner.value, c[1]}, 0, flags);
  return r.make(Op::PtrAdd, c.type, base, inner.constant, flags);
}

Value simplifyAnd(Rewriter& r, const Candidate& c) {
  if (c[0] == c[1]) return c[0];
  if (r.fn.isUndef(c[0])) return r.fn.constant(c.type, 0);
  if (const std::optional<uint64_t> mask = r.fn.constantOf(c[1])) {
    if (const Value simpler = simplifyMask(r, c, *mask)) return simpler;
  }
  return narrow(r, c);
}

Value simplifyOr(Rewriter& r, const Candidate& c) {
  if (c[0] == c[1]) return c[0];
  if (const std::optional<uint64_t> bits = r.fn.constantOf(c[1])) {
    if (*bits == 0) return c[0];
    if ((possibleBits(r.factsOf(c[0]), c.width) & ~*bits) == 0) return c[1];
    if (const WithConstant inner = r.matchConstant(c[0], Op::Or))
      return r.make(Op::Or, c.type, inner.value, inner.constant | *bits,
                    inner.flags & c.inst.flags);
  }
  return narrow(r, c);
}

Value simplifyXor(Rewriter& r, const Candidate& c) {
  if (c[0] == c[1]) return r.fn.constant(c.type, 0);
  const std::optional<uint64_t> bits = r.fn.constantOf(c[1]);
  if (!bits) return narrow(r, c);
  if (*bits == 0) return c[0];
  if (const WithConstant inner = r.matchConstant(c[0], Op::Xor))
    return r.make(Op::Xor, c.type, inner.value, inner.constant ^ *bits);
  const Inst& compare = r.fn.defOf(c[0]);
  if ((compare.op == Op::ICmp || compare.op == Op::FCmp) && isPure(compare) && r.hasOneUse(c[0])) {
    const uint64_t inverse = compare.op == Op::ICmp
                                 ? toAux(rowOf(compare.intPredicate()).inverse)
                                 : compare.aux ^ static_cast<uint64_t>(FloatPredicate::True);
    return r.make(compare.op, c.type, compare.uses(), inverse, compare.flags);
  }
  return narrow(r, c);
}

Value simplifyShift(Rewriter& r, const Candidate& c) {
  const BitFacts source = r.factsOf(c[0]);
  if (c.inst.op == Op::AShr) {
    if (source.signCopies == c.width - 1) return c[0];
    if (source.leadingZeros != 0) return r.make(Op::LShr, c.type, {c[0], c[1]}, 0, c.inst.flags);
  }
  const std::optional<uint64_t> amount = r.fn.constantOf(c[1]);
  if (!amount) {
    // The hardware masks the amount, but the scalar unit has no 16-bit shift.
    if (r.isLegal && c.width >= 32)
      c.inst.uses()[1] = forLowBits(r, c[1], std::countr_zero(c.width));
    return {};
  }
  if (*amount >= c.width) return r.make(c.inst.op, c.type, c[0], *amount % c.width);
  const Value simpler = simplifyShiftBy(r, c, *amount);
  return simpler ? simpler : narrow(r, c);
}

Value simplifyAbs(Rewriter& r, const Candidate& c) {
  return r.factsOf(c[0]).leadingZeros != 0 ? c[0] : Value{};
}

}  // namespace gcnc::opt
