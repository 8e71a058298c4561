#include "gcnc/opt/facts.h"

#include <bit>

#include "gcnc/opt/induction.h"

namespace gcnc::opt {
namespace {

using namespace ir;

// BitFacts in a form that can go out of range while it is worked on.
struct Counts {
  int zeros = 0;  // leading
  int copies = 0;
  int trailing = 0;
};

Counts countsOf(const Function& fn, Value value) {
  const BitFacts facts = fn.info(value).facts;
  return {facts.leadingZeros, facts.signCopies, facts.trailingZeros};
}

BitFacts toFacts(Counts counts, int width) {
  const int zeros = std::clamp(counts.zeros, 0, width);
  const int copies = std::clamp(std::max(counts.copies, zeros - 1), 0, width - 1);
  return {static_cast<uint8_t>(zeros != 0 ? copies + 1 : 0), static_cast<uint8_t>(copies),
          static_cast<uint8_t>(std::clamp(counts.trailing, 0, width))};
}

Counts least(Counts a, Counts b) {
  return {std::min(a.zeros, b.zeros), std::min(a.copies, b.copies),
          std::min(a.trailing, b.trailing)};
}

Counts atMost(uint64_t limit, int width) {
  return {width - static_cast<int>(std::bit_width(limit))};
}

void promise(Inst& inst, bool isProven, InstFlag flag) {
  if (isProven) inst.flags |= flag;
}

// Without signed overflow, operands that are not negative give a result that is not.
Counts keepingSign(Counts result, const Inst& inst, bool operandsAreNatural) {
  if (operandsAreNatural && inst.has(kNoSignedWrap)) result.zeros = std::max(result.zeros, 1);
  return result;
}

Counts ofSum(Inst& inst, Counts a, Counts b, int width) {
  const Counts common = least(a, b);
  promise(inst, common.zeros > 0, kNoUnsignedWrap);
  promise(inst, common.copies > 0 && inst.op == Op::Add, kNoSignedWrap);
  if (a.zeros + b.trailing >= width || b.zeros + a.trailing >= width) return common;  // no carry
  return keepingSign({common.zeros - 1, common.copies - 1, common.trailing}, inst,
                     common.zeros > 0);
}

Counts ofProduct(Inst& inst, Counts a, Counts b, int width) {
  const Counts result{a.zeros + b.zeros - width, a.copies + b.copies - width,
                      a.trailing + b.trailing};
  promise(inst, result.zeros >= 0, kNoUnsignedWrap);
  promise(inst, result.copies >= 0, kNoSignedWrap);
  return keepingSign(result, inst, a.zeros > 0 && b.zeros > 0);
}

Counts ofShift(const Function& fn, Inst& inst, Counts a, int width) {
  const std::optional<uint64_t> constant = fn.constantOf(inst.use(1));
  const bool isFixed = constant && *constant < static_cast<uint64_t>(width);
  const int amountBits = fn.typeOf(inst.use(1)).bits() - fn.info(inst.use(1)).facts.leadingZeros;
  const int least = isFixed ? static_cast<int>(*constant) : 0;
  const int most = isFixed ? least : (1 << std::min(amountBits, 7)) - 1;
  if (inst.op == Op::LShr) return {a.zeros + least, 0, a.trailing - most};
  if (inst.op == Op::AShr) return {a.zeros, a.copies + least, a.trailing - most};
  promise(inst, a.zeros >= most, kNoUnsignedWrap);
  promise(inst, a.copies >= most, kNoSignedWrap);
  return keepingSign({a.zeros - most, a.copies - most, a.trailing + least}, inst, a.zeros > 0);
}

Counts ofBinary(const Function& fn, Inst& inst, int width) {
  const Counts a = countsOf(fn, inst.use(0));
  const Counts b = countsOf(fn, inst.use(1));
  const Counts common = least(a, b);
  switch (inst.op) {
    case Op::Add:
    case Op::PtrAdd: return ofSum(inst, a, b, width);
    case Op::Sub:
      promise(inst, common.copies > 0 || common.zeros > 0, kNoSignedWrap);
      return {inst.has(kNoUnsignedWrap) ? a.zeros : 0,
              common.zeros > 0 ? common.copies : common.copies - 1, common.trailing};
    case Op::Mul: {
      const Counts product = ofProduct(inst, a, b, width);
      // Rounding down to a multiple, as counting workgroups does.
      const Inst& left = fn.defOf(inst.use(0));
      if (left.op != Op::UDiv || left.use(1) != inst.use(1)) return product;
      return {std::max(product.zeros, countsOf(fn, left.use(0)).zeros), 0, product.trailing};
    }
    case Op::UMulH: return {a.zeros + b.zeros};
    case Op::UDiv: return {fn.isConstant(inst.use(1)) ? a.zeros + width - b.zeros - 1 : a.zeros};
    case Op::URem: return {std::max(a.zeros, b.zeros)};
    case Op::SDiv: return {0, a.copies - 1};
    case Op::SRem: return {a.zeros > 0 ? 1 : 0, std::max(a.copies, b.copies)};
    case Op::And:
      return {std::max(a.zeros, b.zeros), common.copies, std::max(a.trailing, b.trailing)};
    case Op::Or:
      promise(inst, a.zeros + b.trailing >= width || b.zeros + a.trailing >= width, kDisjoint);
      return common;
    case Op::UMin: return {std::max(a.zeros, b.zeros), common.copies, common.trailing};
    case Op::SMin: return {common.zeros > 0 ? std::max(a.zeros, b.zeros) : 0, common.copies};
    case Op::SMax: return {a.zeros > 0 || b.zeros > 0 ? 1 : 0, common.copies, common.trailing};
    case Op::USubSat: return {a.zeros};
    default: return common;
  }
}

Counts ofResize(const Function& fn, const Inst& inst, int width) {
  const int sourceWidth = fn.typeOf(inst.use(0)).bits();
  if (sourceWidth > 64) return {};
  const Counts a = countsOf(fn, inst.use(0));
  const int added = width - sourceWidth;
  if (inst.op == Op::AnyExt) return {0, 0, a.trailing};
  if (inst.op == Op::SExt) return {a.zeros, a.copies + added, a.trailing};
  return {a.zeros + added, added <= 0 ? a.copies + added : 0, a.trailing};
}

Counts ofPair(const Function& fn, const Inst& merge) {
  const Counts low = countsOf(fn, merge.use(0));
  const Counts high = countsOf(fn, merge.use(1));
  const int lowWidth = fn.typeOf(merge.use(0)).bits();
  return {high.zeros, high.copies, low.trailing + (low.trailing == lowWidth ? high.trailing : 0)};
}

Counts ofField(const Function& fn, const Inst& inst, int width) {
  const std::optional<uint64_t> size = fn.constantOf(inst.use(2));
  if (!size || *size >= static_cast<uint64_t>(width)) return {};
  const int spare = width - static_cast<int>(*size);
  return inst.op == Op::Ubfe ? Counts{spare} : Counts{0, spare};
}

Counts deduce(const Function& fn, Inst& inst, int width) {
  switch (inst.op) {
    case Op::Add:
    case Op::PtrAdd:
    case Op::Sub:
    case Op::Mul:
    case Op::UMulH:
    case Op::UDiv:
    case Op::URem:
    case Op::SDiv:
    case Op::SRem:
    case Op::And:
    case Op::Or:
    case Op::Xor:
    case Op::UMin:
    case Op::UMax:
    case Op::SMin:
    case Op::SMax:
    case Op::USubSat: return ofBinary(fn, inst, width);
    case Op::Shl:
    case Op::LShr:
    case Op::AShr: return ofShift(fn, inst, countsOf(fn, inst.use(0)), width);
    case Op::Trunc:
    case Op::AnyExt:
    case Op::ZExt:
    case Op::SExt: return ofResize(fn, inst, width);
    case Op::SExtInReg:
      return {0, width - static_cast<int>(inst.immediate(1)), countsOf(fn, inst.use(0)).trailing};
    case Op::Merge: return inst.useCount == 2 ? ofPair(fn, inst) : Counts{};
    case Op::Select: return least(countsOf(fn, inst.use(1)), countsOf(fn, inst.use(2)));
    case Op::Freeze: return countsOf(fn, inst.use(0));
    case Op::Abs: return {countsOf(fn, inst.use(0)).copies};
    case Op::Ctlz:
    case Op::Cttz:
    case Op::Ctpop: return atMost(width, width);
    case Op::Ubfe:
    case Op::Sbfe: return ofField(fn, inst, width);
    case Op::ZExtLoad: return {width - 8 * inst.access().narrowBytes};
    case Op::SExtLoad: return {0, width - 8 * inst.access().narrowBytes};
    case Op::MbcntLo:
    case Op::MbcntHi: return {std::min(countsOf(fn, inst.use(1)).zeros, 26) - 1};
    case Op::WorkitemIdX:
    case Op::WorkitemIdY:
    case Op::WorkitemIdZ: {
      const unsigned axis = static_cast<unsigned>(inst.op) - static_cast<unsigned>(Op::WorkitemIdX);
      const unsigned size = fn.attributes.workgroupSize[axis];
      return atMost((size != 0 ? size : fn.attributes.maxWorkgroupSize) - 1, width);
    }
    default: return {};
  }
}

// What the loop's exit test says of an induction variable that is not negative, or that the test
// reads as unsigned.
int leadingZerosByExit(const Function& fn, const Induction& variable, bool isNatural, int width) {
  const Loop& loop = *variable.phi->block->loop;
  const std::optional<ExitTest> test = findExitTest(fn, loop);
  if (!test) return 0;
  const std::optional<uint64_t> start = fn.constantOf(variable.start);
  const std::optional<uint64_t> step = fn.constantOf(variable.step);
  const std::optional<uint32_t> trips = start && step ? countBackEdges(fn, *test) : std::nullopt;
  if (trips && *start <= UINT32_MAX) {
    const int64_t stride = signExtend(*step, width);
    const int64_t last =
        static_cast<int64_t>(*start) + static_cast<int32_t>(stride) * int64_t{*trips};
    if (stride == static_cast<int32_t>(stride) && last >= 0)
      return atMost(std::max<uint64_t>(*start, last), width).zeros;
  }
  const PredicateRow& row = rowOf(test->continuesIf);
  if (test->variable.phi != variable.phi || !test->testsNext || row.ifGreater ||
      (isSigned(test->continuesIf) && !isNatural))
    return 0;
  return std::min(countsOf(fn, variable.start).zeros, countsOf(fn, test->limit).zeros);
}

}  // namespace

BitFacts factsOfPiece(BitFacts whole, unsigned width, unsigned offset, unsigned size) {
  const auto above = static_cast<int>(width - offset - size);
  return toFacts({whole.leadingZeros - above, whole.signCopies - above,
                  whole.trailingZeros - static_cast<int>(offset)},
                 static_cast<int>(size));
}

BitFacts deduceFacts(const Function& fn, Inst& inst, unsigned width) {
  // Most sums start from a value of which nothing is known.
  if ((inst.op == Op::Add || inst.op == Op::PtrAdd) && isEmpty(fn.info(inst.use(0)).facts))
    return {};
  const Counts counts = deduce(fn, inst, static_cast<int>(width));
  if (counts.zeros <= 0 && counts.copies <= 0 && counts.trailing <= 0) return {};
  return toFacts(counts, static_cast<int>(width));
}

BitFacts deduceLoopFacts(const Function& fn, const Inst& phi) {
  const std::optional<Induction> variable = findInduction(fn, phi);
  if (!variable) return {};
  const int width = fn.typeOf(phi.def()).bits();
  const Counts common = least(countsOf(fn, variable->start), countsOf(fn, variable->step));
  const bool isNatural = common.zeros > 0 && variable->increment->has(kNoSignedWrap);
  const int zeros = std::max<int>(isNatural, leadingZerosByExit(fn, *variable, isNatural, width));
  return toFacts({zeros, 0, common.trailing}, width);
}

}  // namespace gcnc::opt
