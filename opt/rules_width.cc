// Rules for truncation and extension, and for doing 64-bit work in 32 bits.
#include "gcnc/opt/rules.h"
#include "gcnc/support/bits.h"

namespace gcnc::opt {

using namespace ir;

namespace {

bool isExtension(Op op) { return op == Op::AnyExt || op == Op::ZExt || op == Op::SExt; }
bool hasZeroLowHalf(const Rewriter& r, Value wide) { return r.factsOf(wide).trailingZeros >= 32; }
bool hasZeroHighHalf(const Rewriter& r, Value wide) { return r.factsOf(wide).leadingZeros >= 32; }

Value pair(Rewriter& r, Value low, Value high) { return r.make(Op::Merge, s64, {low, high}); }
Value inHighHalf(Rewriter& r, Value high) { return pair(r, r.fn.constant(s32, 0), high); }

// The low half of a 64-bit result, where it depends on the low halves of the operands alone.
Value onLowHalves(Rewriter& r, const Inst& inst, uint16_t flags) {
  switch (inst.op) {
    case Op::Add:
    case Op::Sub:
    case Op::Mul:
    case Op::And:
    case Op::Or:
    case Op::Xor:
      return r.make(inst.op, s32, {r.lowHalf(inst.use(0)), r.lowHalf(inst.use(1))}, 0, flags);
    case Op::Select:
      return r.make(inst.op, s32, {inst.use(0), r.lowHalf(inst.use(1)), r.lowHalf(inst.use(2))});
    case Op::Shl:
      if (const std::optional<uint64_t> amount = r.fn.constantOf(inst.use(1));
          amount && *amount < 32)
        return r.make(Op::Shl, s32, r.lowHalf(inst.use(0)), *amount, flags);
      return {};
    default: return {};
  }
}

// The amount is a constant from 1 to 63.
Value narrowShift(Rewriter& r, const Candidate& c, unsigned amount) {
  const Op op = c.inst.op;
  const Op extension = op == Op::AShr ? Op::SExt : Op::ZExt;
  if (op == Op::Shl)
    return amount >= 32 ? inHighHalf(r, r.make(op, s32, r.lowHalf(c[0]), amount - 32)) : Value{};
  if (amount >= 32) return r.make(extension, s64, {r.make(op, s32, r.highHalf(c[0]), amount - 32)});
  if (hasZeroLowHalf(r, c[0]))
    return r.make(Op::Shl, s64, r.make(extension, s64, {r.highHalf(c[0])}), 32 - amount);
  const BitFacts source = r.factsOf(c[0]);
  if ((op == Op::AShr ? source.signCopies : source.leadingZeros) >= 32)
    return r.make(extension, s64, {r.make(op, s32, r.lowHalf(c[0]), amount)});
  return {};
}

// With the low half of an operand zero, no carry reaches the high half.
Value onHighHalves(Rewriter& r, const Candidate& c) {
  const Op op = c.inst.op;
  const bool isRight = hasZeroLowHalf(r, c[1]);
  if (!isRight && (op == Op::Sub || !hasZeroLowHalf(r, c[0]))) return {};
  const Value high = r.highHalf(c[isRight ? 1 : 0]);
  const Value other = c[isRight ? 0 : 1];
  if (op == Op::Mul) return inHighHalf(r, r.make(op, s32, {r.lowHalf(other), high}));
  const Value otherHigh = hasZeroHighHalf(r, other) ? r.fn.constant(s32, 0) : r.highHalf(other);
  const Value result = r.make(op, s32, {otherHigh, high});
  return op == Op::And ? inHighHalf(r, result) : pair(r, r.lowHalf(other), result);
}

}  // namespace

Value narrowWide(Rewriter& r, const Candidate& c) {
  const Op op = c.inst.op;
  const bool isShift = op == Op::Shl || op == Op::LShr || op == Op::AShr;
  if (isShift) {
    if (const Value narrowed = narrowShift(r, c, r.fn.defOf(c[1]).aux)) return narrowed;
  }
  const bool isZeroExtended = c.facts.leadingZeros >= 32;
  if (isZeroExtended || c.facts.signCopies >= 32) {
    if (const Value low = onLowHalves(r, c.inst, c.inst.flags & kDisjoint))
      return r.make(isZeroExtended ? Op::ZExt : Op::SExt, s64, {low});
  }
  return isShift || op == Op::Select ? Value{} : onHighHalves(r, c);
}

Value forLowBits(const Rewriter& r, Value value, unsigned count) {
  const Inst& def = r.fn.defOf(value);
  if (def.op == Op::SExtInReg) return def.immediate(1) >= count ? def.use(0) : value;
  if (def.op != Op::And && def.op != Op::Or) return value;
  const std::optional<uint64_t> bits = r.fn.constantOf(def.use(1));
  const uint64_t neutral = def.op == Op::And ? lowBits(count) : 0;
  return bits && (*bits & lowBits(count)) == neutral ? def.use(0) : value;
}

Value simplifyTrunc(Rewriter& r, const Candidate& c) {
  const Value source = forLowBits(r, c[0], c.width);
  c.inst.uses()[0] = source;
  c.inst.flags = 0;
  const Inst& def = r.fn.defOf(source);
  if (def.op == Op::Trunc) return r.make(Op::Trunc, c.type, {def.use(0)});
  if (isExtension(def.op)) {
    const unsigned innerWidth = r.widthOf(def.use(0));
    if (innerWidth == c.width) return def.use(0);
    if (innerWidth > c.width) return r.make(Op::Trunc, c.type, {def.use(0)});
    return !r.isLegal || def.op == Op::AnyExt ? r.make(def.op, c.type, {def.use(0)}) : Value{};
  }
  if (const Value piece = pieceOf(r, source, 0, c.type)) return piece;
  if (c.width > 32 || r.widthOf(source) != 64 || !r.hasOneUse(source)) return {};
  const Value low = onLowHalves(r, def, def.flags & kDisjoint);
  return low && c.width < 32 ? r.make(Op::Trunc, c.type, {low}) : low;
}

Value simplifyExtension(Rewriter& r, const Candidate& c) {
  const Op op = c.inst.op;
  const unsigned sourceWidth = r.widthOf(c[0]);
  const Inst& def = r.fn.defOf(c[0]);
  if (def.op == Op::Undef) return op == Op::AnyExt ? r.fn.undef(c.type) : r.fn.constant(c.type, 0);
  if (op == Op::SExt && r.factsOf(c[0]).leadingZeros != 0) return r.make(Op::ZExt, c.type, {c[0]});
  if (def.op == op && (!r.isLegal || op == Op::AnyExt)) return r.make(op, c.type, {def.use(0)});
  if (def.op != Op::Trunc) return {};

  const Value whole = def.use(0);
  if (r.widthOf(whole) != c.width)
    return op == Op::AnyExt && r.widthOf(whole) > c.width ? r.make(Op::Trunc, c.type, {whole})
                                                          : Value{};
  const BitFacts facts = r.factsOf(whole);
  const unsigned known = op == Op::ZExt ? facts.leadingZeros : facts.signCopies;
  if (op == Op::AnyExt || known >= c.width - sourceWidth) return whole;
  return op == Op::ZExt && c.width <= 32 ? r.make(Op::And, c.type, whole, lowBits(sourceWidth))
                                         : Value{};
}

Value simplifySExtInReg(Rewriter& r, const Candidate& c) {
  const unsigned size = c.inst.immediate(1);
  if (r.factsOf(c[0]).signCopies >= c.width - size) return c[0];
  if (const Value bare = forLowBits(r, c[0], size); bare != c[0])
    return r.make(Op::SExtInReg, c.type, {bare, Operand::immediate(size)});
  if (!r.isLegal) return {};
  for (const Op shift : {Op::LShr, Op::AShr}) {
    const WithConstant inner = r.matchConstant(c[0], shift);
    if (!inner || inner.constant + size > 32) continue;
    if (inner.constant + size == 32) return r.make(Op::AShr, s32, inner.value, inner.constant);
    return r.make(Op::Sbfe, s32,
                  {inner.value, r.fn.constant(s32, inner.constant), r.fn.constant(s32, size)});
  }
  return {};
}

}  // namespace gcnc::opt
