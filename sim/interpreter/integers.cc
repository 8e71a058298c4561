// Integer operations at any width, element by element.
#include "gcnc/sim/interpreter/lanes.h"
#include "gcnc/sim/interpreter/wide_integer.h"
#include "gcnc/support/error.h"

namespace gcnc::sim {
namespace {

using ir::Op;

// `Int` holds every operand, and for the operations of needsProduct() twice their width.
template <typename Int>
class IntegerUnit {
 public:
  struct Result {
    Int value;  // may have excess bits
    bool isUndefined = false;
    bool overflows = false;  // the second result
  };

  explicit IntegerUnit(const Step& step)
      : inst_(step.inst),
        masksShifts_(step.isLegalized),
        width_(step.in[0].elementBits),
        ones_(onesOfWidth<Int>(width_)),
        sign_(Int{1} << (width_ - 1)) {}

  Result compute(const Int& a, const Int& b, const Int& c) const {
    switch (inst_.op) {
      case Op::Add:
      case Op::PtrAdd: return {a + b, breaksFlags(carries(a, b, 0), addOverflows(a, b))};
      case Op::Sub: return {a - b, breaksFlags(a < b, subOverflows(a, b))};
      case Op::Mul:
        if (!inst_.has(ir::kNoUnsignedWrap | ir::kNoSignedWrap)) return {a * b};
        return {a * b, breaksFlags(a * b > ones_, mulOverflows(a, b))};
      case Op::UMulH: return {a * b >> width_};
      case Op::SMulH: return {extend(a) * extend(b) >> width_};
      case Op::UDiv:
      case Op::URem: return divide(a, b, false, false);
      case Op::SDiv:
      case Op::SRem:
        if (a == sign_ && b == ones_) return {inst_.op == Op::SDiv ? a : Int{0}, true};
        return divide(absolute(a), absolute(b), isNegative(a), isNegative(b));
      case Op::And: return {a & b};
      case Op::Or: return {a | b, inst_.has(ir::kDisjoint) && (a & b) != 0};
      case Op::Xor: return {a ^ b};
      case Op::Shl:
      case Op::LShr:
      case Op::AShr:
      case Op::UShlSat:
      case Op::SShlSat: return shift(a, b);
      case Op::FShl: return {amount(c) == 0 ? a : a << amount(c) | b >> (width_ - amount(c))};
      case Op::FShr: return {amount(c) == 0 ? b : a << (width_ - amount(c)) | b >> amount(c)};
      case Op::SMin: return {isLess(a, b) ? a : b};
      case Op::SMax: return {isLess(a, b) ? b : a};
      case Op::UMin: return {a < b ? a : b};
      case Op::UMax: return {a < b ? b : a};
      case Op::Abs: return {absolute(a)};
      case Op::Ctlz:
      case Op::CtlzZeroUndef: return {width_ - bitWidth(a), inst_.op != Op::Ctlz && a == 0};
      case Op::Cttz:
      case Op::CttzZeroUndef:
        return {bitWidth(~a & (a - 1) & ones_), inst_.op != Op::Cttz && a == 0};
      case Op::Ctpop: return {countOnes(a)};
      case Op::BSwap: return {reverse(a, 8)};
      case Op::BitReverse: return {reverse(a, 1)};
      case Op::UAddO:
      case Op::UAddE: return {a + b + c, false, carries(a, b, c)};
      case Op::USubO:
      case Op::USubE: return {a - b - c, false, a < b || (a == b && c != 0)};
      case Op::SAddO: return {a + b, false, addOverflows(a, b)};
      case Op::SSubO: return {a - b, false, subOverflows(a, b)};
      case Op::UMulO: return {a * b, false, a * b > ones_};
      case Op::SMulO: return {a * b, false, mulOverflows(a, b)};
      case Op::UAddSat: return {carries(a, b, 0) ? ones_ : a + b};
      case Op::USubSat: return {a < b ? Int{0} : a - b};
      case Op::SAddSat: return {addOverflows(a, b) ? limitToward(a) : a + b};
      case Op::SSubSat: return {subOverflows(a, b) ? limitToward(a) : a - b};
      case Op::ICmp: return {compare(a, b) ? 1U : 0U};
      case Op::ZExt:
      case Op::PtrToInt:
      case Op::IntToPtr: return {a};
      case Op::SExt: return {extend(a)};
      default: GCNC_UNREACHABLE("not an integer operation");
    }
  }

 private:
  bool isNegative(const Int& x) const { return (x & sign_) != 0; }
  bool isLess(const Int& a, const Int& b) const { return (a ^ sign_) < (b ^ sign_); }
  Int extend(const Int& x) const { return ((x & ones_) ^ sign_) - sign_; }
  Int absolute(const Int& x) const { return isNegative(x) ? (Int{0} - x) & ones_ : x; }
  Int limitToward(const Int& x) const { return isNegative(x) ? sign_ : sign_ - 1; }
  unsigned amount(const Int& x) const {
    return static_cast<uint64_t>(x < width_ ? x : x % Int{width_});
  }
  Int shiftInSigns(const Int& x, unsigned count) const {
    return (isNegative(x) ? ~((~x & ones_) >> count) : (x & ones_) >> count) & ones_;
  }

  bool carries(const Int& a, const Int& b, const Int& carry) const {
    return b > ones_ - a || (carry != 0 && b == ones_ - a);
  }
  bool addOverflows(const Int& a, const Int& b) const {
    return isNegative(~(a ^ b) & (a ^ (a + b)));
  }
  bool subOverflows(const Int& a, const Int& b) const {
    return isNegative((a ^ b) & (a ^ (a - b)));
  }
  bool mulOverflows(const Int& a, const Int& b) const {
    const Int product = extend(a) * extend(b);
    return product != extend(product);
  }
  bool breaksFlags(bool unsignedWraps, bool signedWraps) const {
    return (unsignedWraps && inst_.has(ir::kNoUnsignedWrap)) ||
           (signedWraps && inst_.has(ir::kNoSignedWrap));
  }

  Result divide(const Int& a, const Int& b, bool aWasNegative, bool bWasNegative) const {
    if (b == 0) return {ones_, true};
    const Int quotient = a / b;
    const Int rest = a - quotient * b;
    if (inst_.op == Op::URem || inst_.op == Op::SRem) return {aWasNegative ? Int{0} - rest : rest};
    return {aWasNegative != bWasNegative ? Int{0} - quotient : quotient,
            inst_.has(ir::kExact) && rest != 0};
  }

  Result shift(const Int& a, const Int& b) const {
    const unsigned count = amount(b);
    const bool isTooFar = b >= width_ && !masksShifts_;
    if (inst_.op == Op::LShr || inst_.op == Op::AShr) {
      return {inst_.op == Op::LShr ? a >> count : shiftInSigns(a, count),
              isTooFar || (inst_.has(ir::kExact) && a >> count << count != a)};
    }
    const Int shifted = a << count & ones_;
    const bool unsignedWraps = shifted >> count != a;
    const bool signedWraps = shiftInSigns(shifted, count) != a;
    if (inst_.op == Op::UShlSat) return {unsignedWraps ? ones_ : shifted, isTooFar};
    if (inst_.op == Op::SShlSat) return {signedWraps ? limitToward(a) : shifted, isTooFar};
    return {shifted, isTooFar || breaksFlags(unsignedWraps, signedWraps)};
  }

  unsigned countOnes(const Int& x) const {
    unsigned count = 0;
    for (unsigned i = 0; i < width_; i += 64) count += std::popcount(static_cast<uint64_t>(x >> i));
    return count;
  }

  Int reverse(const Int& x, unsigned unit) const {
    Int result{0};
    for (unsigned i = 0; i < width_; i += unit) result = result << unit | (x >> i & lowBits(unit));
    return result;
  }

  bool compare(const Int& a, const Int& b) const {
    switch (inst_.intPredicate()) {
      case IntPredicate::Eq: return a == b;
      case IntPredicate::Ne: return a != b;
      case IntPredicate::Ugt: return a > b;
      case IntPredicate::Uge: return a >= b;
      case IntPredicate::Ult: return a < b;
      case IntPredicate::Ule: return a <= b;
      case IntPredicate::Sgt: return isLess(b, a);
      case IntPredicate::Sge: return !isLess(a, b);
      case IntPredicate::Slt: return isLess(a, b);
      case IntPredicate::Sle: return !isLess(b, a);
    }
    GCNC_UNREACHABLE("not a predicate");
  }

  const ir::Inst& inst_;
  const bool masksShifts_;
  const unsigned width_;
  const Int ones_;
  const Int sign_;
};

bool needsProduct(const ir::Inst& inst) {
  return inst.op == Op::UMulH || inst.op == Op::SMulH || inst.op == Op::UMulO ||
         inst.op == Op::SMulO || (inst.op == Op::Mul && inst.flags != 0);
}

template <typename Int>
void runArithmetic(const Step& step) {
  const IntegerUnit<Int> unit(step);
  const unsigned count = step.out[0].count();
  const unsigned operands = step.inst.useCount;
  const bool hasFlag = step.inst.defCount == 2;
  for (const unsigned lane : step.lanes) {
    for (unsigned i = 0; i < count; ++i) {
      bool isUndefined = false;
      const auto read = [&](unsigned n) {
        return n < operands ? step.in[n].element<Int>(lane, i, isUndefined) : Int{0};
      };
      const auto result = unit.compute(read(0), read(1), read(2));
      step.out[0].setElement(lane, i, result.value, isUndefined || result.isUndefined);
      if (hasFlag) step.out[1].setElement(lane, i, uint64_t{result.overflows}, isUndefined);
    }
  }
}

// Whether Trunc's flags make the element poison.
bool losesBits(const Step& step, unsigned lane, unsigned index) {
  const LaneValues& from = step.in[0];
  const unsigned width = step.out[0].elementBits;
  const auto isRunOf = [&](uint64_t bit) {
    for (unsigned i = width; i < from.elementBits; ++i) {
      if (from.field(lane, index * from.elementBits + i, 1) != Cell{bit}) return false;
    }
    return true;
  };
  return (step.inst.has(ir::kNoUnsignedWrap) && !isRunOf(0)) ||
         (step.inst.has(ir::kNoSignedWrap) &&
          !isRunOf(from.field(lane, index * from.elementBits + width - 1, 1).bits));
}

// These keep the marks of single bits, so that junk can be added and dropped again.
void runResize(const Step& step) {
  const LaneValues& from = step.in[0];
  const LaneValues& to = step.out[0];
  const bool signExtends = step.inst.op == Op::SExtInReg;
  const unsigned kept =
      signExtends ? step.inst.immediate(1) : std::min(from.elementBits, to.elementBits);
  for (const unsigned lane : step.lanes) {
    for (unsigned i = 0; i < to.count(); ++i) {
      const unsigned offset = i * to.elementBits;
      to.copyField(lane, offset, from, lane, i * from.elementBits, kept);
      const Cell sign = to.field(lane, offset + kept - 1, 1);
      to.fillField(lane, offset + kept, to.elementBits - kept,
                   signExtends ? Cell{0 - sign.bits, 0 - sign.undefined} : kJunk);
      if (step.inst.op == Op::Trunc && step.inst.flags != 0 && losesBits(step, lane, i))
        to.fillField(lane, offset, kept,
                     {to.field(lane, offset, std::min(kept, 64U)).bits, kAllBits});
    }
  }
}

void runSelect(const Step& step) {
  const LaneValues& condition = step.in[0];
  const LaneValues& to = step.out[0];
  const unsigned width = to.bits / condition.bits;
  for (const unsigned lane : step.lanes) {
    for (unsigned i = 0; i < condition.bits; ++i) {
      const Cell choice = condition.field(lane, i, 1);
      const LaneValues& from = step.in[choice.bits != 0 ? 1 : 2];
      for (unsigned done = 0; done < width; done += 64) {
        const unsigned piece = std::min(width - done, 64U);
        Cell cell = from.field(lane, i * width + done, piece);
        cell.undefined |= 0 - choice.undefined;
        to.setField(lane, i * width + done, piece, cell);
      }
    }
  }
}

void runElementAccess(const Step& step) {
  const bool inserts = step.inst.op == Op::InsertElement;
  const LaneValues& vector = step.in[0];
  const LaneValues& index = step.in[inserts ? 2 : 1];
  const LaneValues& to = step.out[0];
  const unsigned width = inserts ? step.in[1].bits : to.bits;
  withIntegerOf(index.bits, [&]<typename Int>(const Int&) {
    for (const unsigned lane : step.lanes) {
      bool isUndefined = false;
      const Int position = index.element<Int>(lane, 0, isUndefined);
      if (position >= vector.bits / width) {
        to.fill(lane, kJunk);
        continue;
      }
      const unsigned offset = static_cast<uint64_t>(position) * width;
      if (inserts) {
        to.copy(lane, vector, lane);
        to.copyField(lane, offset, step.in[1], lane, 0, width);
      } else {
        to.copyField(lane, 0, vector, lane, offset, width);
      }
      if (isUndefined) to.markUndefined(lane);
    }
  });
}

}  // namespace

bool runIntegerOperation(const Step& step) {
  const Op op = step.inst.op;
  if (op == Op::Trunc || op == Op::AnyExt || op == Op::SExtInReg) {
    runResize(step);
  } else if (op == Op::Select) {
    runSelect(step);
  } else if (op == Op::ExtractElement || op == Op::InsertElement) {
    runElementAccess(step);
  } else if ((op >= Op::Add && op <= Op::ICmp) || op == Op::ZExt || op == Op::SExt ||
             op == Op::PtrToInt || op == Op::IntToPtr) {
    const unsigned bits = std::max({step.in[0].elementBits * (needsProduct(step.inst) ? 2 : 1),
                                    step.in[1].elementBits, step.out[0].elementBits});
    withIntegerOf(bits, [&]<typename Int>(const Int&) { runArithmetic<Int>(step); });
  } else {
    return false;
  }
  return true;
}

}  // namespace gcnc::sim
