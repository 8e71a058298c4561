// What the predicates mean.
#pragma once

#include <cstdint>

#include "gcnc/api/operations.h"
#include "gcnc/support/bits.h"

namespace gcnc::ir {

struct PredicateRow {
  IntPredicate inverse;
  IntPredicate swapped;
  IntPredicate asUnsigned;
  bool ifLess;
  bool ifEqual;
  bool ifGreater;
};

inline constexpr PredicateRow kPredicateRows[] = {
    {IntPredicate::Ne, IntPredicate::Eq, IntPredicate::Eq, false, true, false},
    {IntPredicate::Eq, IntPredicate::Ne, IntPredicate::Ne, true, false, true},
    {IntPredicate::Ule, IntPredicate::Ult, IntPredicate::Ugt, false, false, true},
    {IntPredicate::Ult, IntPredicate::Ule, IntPredicate::Uge, false, true, true},
    {IntPredicate::Uge, IntPredicate::Ugt, IntPredicate::Ult, true, false, false},
    {IntPredicate::Ugt, IntPredicate::Uge, IntPredicate::Ule, true, true, false},
    {IntPredicate::Sle, IntPredicate::Slt, IntPredicate::Ugt, false, false, true},
    {IntPredicate::Slt, IntPredicate::Sle, IntPredicate::Uge, false, true, true},
    {IntPredicate::Sge, IntPredicate::Sgt, IntPredicate::Ult, true, false, false},
    {IntPredicate::Sgt, IntPredicate::Sge, IntPredicate::Ule, true, true, false},
};

constexpr const PredicateRow& rowOf(IntPredicate predicate) {
  return kPredicateRows[static_cast<unsigned>(predicate)];
}
constexpr bool isSigned(IntPredicate predicate) { return predicate >= IntPredicate::Sgt; }
constexpr uint64_t toAux(IntPredicate predicate) { return static_cast<uint64_t>(predicate); }

constexpr bool holds(IntPredicate predicate, uint64_t a, uint64_t b, unsigned width) {
  const PredicateRow& row = rowOf(predicate);
  if (a == b) return row.ifEqual;
  const bool isLess = isSigned(predicate) ? signExtend(a, width) < signExtend(b, width) : a < b;
  return isLess ? row.ifLess : row.ifGreater;
}

constexpr IntPredicate inverseOf(IntPredicate predicate) { return rowOf(predicate).inverse; }
constexpr FloatPredicate inverseOf(FloatPredicate predicate) {
  return static_cast<FloatPredicate>(static_cast<unsigned>(predicate) ^ 15);
}

}  // namespace gcnc::ir
