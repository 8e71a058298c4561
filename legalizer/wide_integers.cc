// Integer operations on values of several whole words, done a word at a time.
#include <algorithm>
#include <bit>

#include "gcnc/legalizer/lowerings.h"

namespace gcnc::legalizer {
namespace {

bool isZero(Int x) { return x.constant() == 0; }

// Adds or subtracts into `out`, and returns the last carry. `carry` may be no value.
Int carryChain(Rewriter& r, bool isAdd, Words a, Words b, Int carry, std::span<Int> out) {
  for (size_t i = 0; i < a.size(); ++i) {
    const TwoResults step =
        carry ? r.emitTwo(isAdd ? Op::UAddE : Op::USubE, s32, s1, {a[i], b[i], carry})
              : r.emitTwo(isAdd ? Op::UAddO : Op::USubO, s32, s1, {a[i], b[i]});
    out[i] = step.first;
    carry = step.second;
  }
  return carry;
}

// The low `count` words of the product, column by column. A column sums the low halves of its own
// partial products, the high halves of those of the column below, and that column's carries.
Words multiply(Rewriter& r, Words a, Words b, size_t count) {
  const std::span<Int> out = r.array<Int>(count);
  Vec<Int> terms(r.scratch, 2 * a.size() + 1);
  const auto addTerm = [&](Int term) {
    if (term && !isZero(term)) terms.push_back(term);
  };
  const auto addProducts = [&](Op op, size_t column) {
    for (size_t i = 0; i <= column && i < b.size(); ++i) {
      if (column - i < a.size()) addTerm(apply(op, a[column - i], b[i]));
    }
  };

  Int carries;
  for (size_t column = 0; column < count; ++column) {
    terms.clear();
    addProducts(Op::Mul, column);
    if (column > 0) addProducts(Op::UMulH, column - 1);
    addTerm(std::exchange(carries, {}));
    Int sum = terms.empty() ? r.constant(s32, 0) : terms[0];
    for (size_t i = 1; i < terms.size(); ++i) {
      if (column + 1 == count) {
        sum = sum + terms[i];
        continue;
      }
      const TwoResults step = r.emitTwo(Op::UAddO, s32, s1, {sum, terms[i]});
      sum = step.first;
      const Int carry = zext(step.second, s32);
      carries = carries ? carries + carry : carry;
    }
    out[column] = sum;
  }
  return out;
}

// Both shifts move bits toward word 0; for Shl the caller reverses the words.
void moveWords(std::span<Int> words, size_t distance, Int filler, Int condition) {
  for (size_t i = 0; i < words.size(); ++i) {
    const Int moved = i + distance < words.size() ? words[i + distance] : filler;
    words[i] = select(condition, moved, words[i]);
  }
}

// `amount` is below 32.
void moveBits(std::span<Int> words, Op op, Int amount) {
  if (isZero(amount)) return;
  const bool isKnown = amount.constant().has_value();
  const Int complement = op != Op::Shl ? amount : isKnown ? 32 - amount : ~amount;
  for (size_t i = 0; i + 1 < words.size(); ++i) {
    if (op != Op::Shl) {
      words[i] = funnelRight(words[i + 1], words[i], amount);
    } else if (isKnown) {
      words[i] = funnelRight(words[i], words[i + 1], complement);
    } else {
      const Int lower = funnelRight(words[i], words[i + 1], 1);
      words[i] = funnelRight(words[i] >> 1, lower, complement);
    }
  }
  words.back() = shift(op, words.back(), amount);
}

}  // namespace

// And, Or, Xor and Select, on any type.
Expr narrowWordwise(Rewriter& r, const Inst& inst) {
  const Words a = r.words(r.operand(inst, inst.useCount - 2));
  const Words b = r.words(r.operand(inst, inst.useCount - 1));
  const std::span<Int> out = r.array<Int>(a.size());
  for (size_t i = 0; i < out.size(); ++i)
    out[i] =
        inst.op == Op::Select ? select(r.operand(inst, 0), a[i], b[i]) : apply(inst.op, a[i], b[i]);
  return r.fromWords(out, r.resultType(inst));
}

Expr narrowCarryChain(Rewriter& r, const Inst& inst) {
  const Words a = r.words(r.operand(inst, 0));
  const Words b = r.words(r.operand(inst, 1));
  const bool isAdd = inst.op == Op::Add || inst.op == Op::UAddO || inst.op == Op::UAddE;
  const std::span<Int> out = r.array<Int>(a.size());
  const Int carry =
      carryChain(r, isAdd, a, b, inst.useCount == 3 ? r.operand(inst, 2) : Expr(), out);
  if (inst.defCount == 2) r.replace(inst.def(1), carry);
  return r.fromWords(out, r.resultType(inst));
}

Expr narrowMul(Rewriter& r, const Inst& inst) {
  const Words a = r.words(r.operand(inst, 0));
  const Words b = r.words(r.operand(inst, 1));
  return r.fromWords(multiply(r, a, b, a.size()), r.resultType(inst));
}

// Each step has the shape of v_mad_u64_u32, and none can overflow.
Expr narrowMulHigh64(Rewriter& r, const Inst& inst) {
  const Words a = r.words(r.operand(inst, 0));
  const Words b = r.words(r.operand(inst, 1));
  const auto multiplyAdd = [&](Int x, Int y, Int addend) {
    const Int wideX = zext(x, s64);
    const Int product = wideX * zext(y, s64);
    return product + zext(addend, s64);
  };
  const Words first = r.words(multiplyAdd(a[1], b[0], umulh(a[0], b[0])));
  const Words second = r.words(multiplyAdd(a[0], b[1], first[0]));
  const Int top = multiplyAdd(a[1], b[1], first[1]);
  return top + zext(second[1], s64);
}

Expr narrowMulHigh(Rewriter& r, const Inst& inst) {
  const Words a = r.words(r.operand(inst, 0));
  const Words b = r.words(r.operand(inst, 1));
  return r.fromWords(multiply(r, a, b, 2 * a.size()).subspan(a.size()), r.resultType(inst));
}

// A barrel shifter: each bit of the amount above the low five moves whole words or leaves them.
Expr narrowShift(Rewriter& r, const Inst& inst) {
  const std::span<Int> words = r.scratch.copy(r.words(r.operand(inst, 0)));
  const Int amount = zext(r.operand(inst, 1), s32);
  const Int filler = inst.op == Op::AShr ? signMask(words.back()) : r.constant(s32, 0);
  if (inst.op == Op::Shl) std::reverse(words.begin(), words.end());
  moveBits(words, inst.op, amount & 31);
  for (size_t distance = 1; distance < words.size(); distance *= 2)
    moveWords(words, distance, filler, ne(amount & (distance * 32), 0));
  if (inst.op == Op::Shl) std::reverse(words.begin(), words.end());
  return r.fromWords(words, r.resultType(inst));
}

Expr narrowCompare(Rewriter& r, const Inst& inst) {
  using enum IntPredicate;
  const IntPredicate predicate = inst.intPredicate();
  std::span<Int> a = r.scratch.copy(r.words(r.operand(inst, 0)));
  std::span<Int> b = r.scratch.copy(r.words(r.operand(inst, 1)));
  if (predicate == Eq || predicate == Ne) {
    Int difference = a[0] ^ b[0];
    for (size_t i = 1; i < a.size(); ++i) difference = difference | (a[i] ^ b[i]);
    return compare(predicate, difference, 0);
  }

  // The order is the borrow of a subtraction. Flipped sign bits make a signed order unsigned.
  if (predicate >= Sgt) {
    a.back() = a.back() ^ 0x80000000;
    b.back() = b.back() ^ 0x80000000;
  }
  if (predicate == Ugt || predicate == Ule || predicate == Sgt || predicate == Sle) std::swap(a, b);
  const Int isLess = carryChain(r, false, a, b, {}, a);
  const bool isStrict =
      predicate == Ugt || predicate == Ult || predicate == Sgt || predicate == Slt;
  return isStrict ? isLess : ~isLess;
}

// A word of zeros answers all ones, which stays so under Or and loses every minimum.
Expr narrowZeroCount(Rewriter& r, const Inst& inst) {
  const Int x = r.operand(inst, 0);
  const Words words = r.words(x);
  const bool fromTop = inst.op == Op::Ctlz || inst.op == Op::CtlzZeroUndef;
  Int count;
  for (size_t i = 0; i < words.size(); ++i) {
    const Int inWord = fromTop ? apply(Op::FindHighBit, words[words.size() - 1 - i])
                               : apply(Op::FindLowBit, words[i]);
    count = i == 0 ? inWord : umin(count, inWord | (32 * i));
  }
  if (inst.op == Op::Ctlz || inst.op == Op::Cttz) count = umin(count, x.bits());
  return zext(count, x.type());
}

Expr narrowPopulationCount(Rewriter& r, const Inst& inst) {
  Int count = r.constant(s32, 0);
  for (const Int& word : r.words(r.operand(inst, 0))) count = apply(Op::Ctpop, word) + count;
  return zext(count, r.resultType(inst));
}

Expr narrowReversal(Rewriter& r, const Inst& inst) {
  const Words words = r.words(r.operand(inst, 0));
  const std::span<Int> out = r.array<Int>(words.size());
  for (size_t i = 0; i < out.size(); ++i) out[i] = apply(inst.op, words[words.size() - 1 - i]);
  return r.fromWords(out, r.resultType(inst));
}

}  // namespace gcnc::legalizer
