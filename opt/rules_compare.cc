// Rules for integer comparisons and for choices.
#include <utility>

#include "gcnc/opt/facts.h"
#include "gcnc/opt/predicates.h"
#include "gcnc/opt/rules.h"
#include "gcnc/support/bits.h"

namespace gcnc::opt {

using namespace ir;

namespace {

// Signed numbers are offset by 2^63, so that both kinds compare as unsigned.
struct Range {
  uint64_t least;
  uint64_t most;
};

Range rangeOf(const Rewriter& r, Value value, bool isSigned) {
  const unsigned width = r.widthOf(value);
  const uint64_t offset = isSigned ? uint64_t{1} << 63 : 0;
  if (const std::optional<uint64_t> bits = r.fn.constantOf(value)) {
    const uint64_t number = (isSigned ? signExtend(*bits, width) : *bits) + offset;
    return {number, number};
  }
  const BitFacts facts = r.factsOf(value);
  if (!isSigned || facts.leadingZeros != 0) return {offset, possibleBits(facts, width) + offset};
  const uint64_t most = lowBits(width - 1 - facts.signCopies);
  return {~most + offset, most + offset};
}

std::optional<bool> decide(const Rewriter& r, IntPredicate predicate, Value a, Value b) {
  const PredicateRow& row = rowOf(predicate);
  if (a == b) return row.ifEqual;
  if (isEmpty(r.factsOf(a)) && !r.fn.isConstant(b)) return std::nullopt;
  const Range x = rangeOf(r, a, isSigned(predicate));
  const Range y = rangeOf(r, b, isSigned(predicate));
  const auto mayGive = [&](bool outcome) {
    return (row.ifLess == outcome && x.least < y.most) ||
           (row.ifGreater == outcome && x.most > y.least) ||
           (row.ifEqual == outcome && x.least <= y.most && y.least <= x.most);
  };
  if (!mayGive(true)) return false;
  return mayGive(false) ? std::nullopt : std::optional(true);
}

// A value that is one of two constants, as a bit chooses.
struct TwoValued {
  Value bit;
  uint64_t ifTrue;
  uint64_t ifFalse;
};

std::optional<TwoValued> asTwoValued(const Rewriter& r, Value value) {
  const Inst& def = r.fn.defOf(value);
  if (r.widthOf(value) == 1) return TwoValued{value, 1, 0};
  if ((def.op == Op::ZExt || def.op == Op::SExt) && r.widthOf(def.use(0)) == 1)
    return TwoValued{def.use(0), def.op == Op::ZExt ? 1 : lowBits(r.widthOf(value)), 0};
  if (def.op == Op::Select && r.fn.isConstant(def.use(1)) && r.fn.isConstant(def.use(2)))
    return TwoValued{def.use(0), r.fn.defOf(def.use(1)).aux, r.fn.defOf(def.use(2)).aux};
  return std::nullopt;
}

// Sign extension keeps both orders, and zero extension turns the signed one into the unsigned.
Value compareLowHalves(Rewriter& r, const Candidate& c) {
  const BitFacts facts = either(r.factsOf(c[0]), r.factsOf(c[1]));
  if (facts.leadingZeros < 32 && facts.signCopies < 32) return {};
  const IntPredicate predicate = c.inst.intPredicate();
  return r.make(Op::ICmp, s1, {r.lowHalf(c[0]), r.lowHalf(c[1])},
                toAux(facts.signCopies >= 32 ? predicate : rowOf(predicate).asUnsigned));
}

Value selectBit(Rewriter& r, Value condition, Value ifTrue, Value ifFalse) {
  const std::optional<uint64_t> a = ifTrue == condition ? 1 : r.fn.constantOf(ifTrue);
  const std::optional<uint64_t> b = ifFalse == condition ? 0 : r.fn.constantOf(ifFalse);
  if (b == 0) return r.make(Op::And, s1, {condition, ifTrue});
  if (a == 1) return r.make(Op::Or, s1, {condition, ifFalse});
  if (a == 0) return r.make(Op::And, s1, {r.negation(condition), ifFalse});
  if (b == 1) return r.make(Op::Or, s1, {r.negation(condition), ifTrue});
  return {};
}

// Choosing between the two operands of the comparison.
Value selectCompared(Rewriter& r, const Candidate& c, const Inst& compare) {
  const bool isInOrder = compare.use(0) == c[1] && compare.use(1) == c[2];
  if (!isInOrder && (compare.use(0) != c[2] || compare.use(1) != c[1])) return {};
  const IntPredicate predicate = compare.intPredicate();
  const PredicateRow& row = rowOf(predicate);
  if (row.ifLess == row.ifGreater) return row.ifEqual ? c[2] : c[1];
  const bool takesLeast = row.ifLess == isInOrder;
  const Op op =
      isSigned(predicate) ? (takesLeast ? Op::SMin : Op::SMax) : (takesLeast ? Op::UMin : Op::UMax);
  return r.make(op, s32, {c[1], c[2]});
}

}  // namespace

Value simplifyICmp(Rewriter& r, const Candidate& c) {
  const Type type = r.fn.typeOf(c[0]);
  if (!r.isNumber(type)) return {};
  if (r.fn.isConstant(c[0])) {
    std::swap(c.inst.uses()[0], c.inst.uses()[1]);
    c.inst.aux = toAux(rowOf(c.inst.intPredicate()).swapped);
  }
  const IntPredicate predicate = c.inst.intPredicate();
  if (const std::optional<bool> outcome = decide(r, predicate, c[0], c[1]))
    return r.fn.constant(s1, *outcome);
  if (const std::optional<uint64_t> constant = r.fn.constantOf(c[1])) {
    if (const std::optional<TwoValued> choice = asTwoValued(r, c[0])) {
      const auto outcome = [&](uint64_t bits) {
        return r.fn.constant(s1, holds(predicate, bits, *constant, type.bits()));
      };
      return selectBit(r, choice->bit, outcome(choice->ifTrue), outcome(choice->ifFalse));
    }
  }
  return r.isSame(type, s64) ? compareLowHalves(r, c) : Value{};
}

Value simplifyMinMax(Rewriter& r, const Candidate& c) {
  const Op op = c.inst.op;
  if (c[0] == c[1]) return c[0];
  const Range x = rangeOf(r, c[0], op == Op::SMin || op == Op::SMax);
  const Range y = rangeOf(r, c[1], op == Op::SMin || op == Op::SMax);
  const bool takesLeast = op == Op::SMin || op == Op::UMin;
  if (x.most <= y.least) return takesLeast ? c[0] : c[1];
  if (y.most <= x.least) return takesLeast ? c[1] : c[0];
  return {};
}

Value simplifySelect(Rewriter& r, const Candidate& c) {
  if (c[1] == c[2]) return c[1];
  if (r.widthOf(c[0]) != 1) return {};
  if (const std::optional<uint64_t> condition = r.fn.constantOf(c[0]))
    return *condition != 0 ? c[1] : c[2];
  if (const WithConstant negated = r.matchConstant(c[0], Op::Xor); negated.constant == 1)
    return r.make(Op::Select, c.type, {negated.value, c[2], c[1]}, 0, c.inst.flags);
  if (c.width == 1) return selectBit(r, c[0], c[1], c[2]);
  const Inst* compare = r.match(c[0], Op::ICmp);
  if (compare != nullptr && r.isSame(c.type, s32)) return selectCompared(r, c, *compare);
  return narrow(r, c);
}

}  // namespace gcnc::opt
