// Float operations and conversions, element by element.
#include "gcnc/sim/floats.h"

#include <cmath>
#include <utility>

#include "gcnc/sim/arithmetic.h"
#include "gcnc/sim/interpreter/lanes.h"
#include "gcnc/sim/interpreter/wide_integer.h"
#include "gcnc/support/error.h"

namespace gcnc::sim {
namespace {

using ir::Op;

template <typename Function>
void withFloatOf(unsigned bits, Function function) {
  if (bits == 16) return function(uint16_t{0});
  if (bits == 32) return function(uint32_t{0});
  function(uint64_t{0});
}

// Follows one element through an operation: flushes, and works out which bits of the result are
// undefined. A computed NaN has an undefined sign and payload, but still is a NaN to the next step.
class Tracker {
 public:
  Tracker(ir::FloatMode mode, uint16_t flags) : mode_(mode), flags_(flags) {}

  template <FloatBits F>
  F flush(F x) const {
    const bool keeps = sizeof(F) == 4 ? mode_.keepsDenormals32 : mode_.keepsDenormals16And64;
    return keeps ? x : flushDenormal(x);
  }

  template <FloatBits F>
  F operand(Cell cell) {
    using Format = FloatFormat<F>;
    const auto x = static_cast<F>(cell.bits);
    const bool isSomeNan = isNan(x) && (cell.undefined | Format::kSign | Format::kQuietBit) ==
                                           static_cast<F>(~Format::kInfinity);
    isUndefined |= (cell.undefined != 0 && !isSomeNan) || breaksFlags(x);
    mayBeSignaling |= isSignalingNan(x) || (cell.undefined & Format::kQuietBit) != 0;
    hasVagueNan |= isSomeNan && (cell.undefined & Format::kQuietBit) != 0;
    return x;
  }

  template <FloatBits F>
  Cell result(F x) const {
    using Format = FloatFormat<F>;
    if (isUndefined || breaksFlags(x)) return {x, kAllBits};
    // As in LLVM, an operation may hand on a signalling NaN as it is.
    if (isNan(x)) return {x, static_cast<F>(~(mayBeSignaling ? Format::kInfinity : Format::kNan))};
    return {x, isZero(x) && (flags_ & ir::kNoSignedZeros) != 0 ? Format::kSign : uint64_t{0}};
  }
  Cell integer(uint64_t x) const { return {x, isUndefined ? kAllBits : 0}; }

  bool isUndefined = false;
  bool mayBeSignaling = false;
  bool hasVagueNan = false;  // an operand is a NaN that may or may not signal

 private:
  template <FloatBits F>
  bool breaksFlags(F x) const {
    return ((flags_ & ir::kNoNaNs) != 0 && isNan(x)) ||
           ((flags_ & ir::kNoInfs) != 0 && isInfinite(x));
  }

  ir::FloatMode mode_;
  uint16_t flags_;
};

template <FloatBits F>
F minimum(F a, F b, bool keepsNan) {
  if (keepsNan && (isNan(a) || isNan(b))) return quiet(isNan(a) ? a : b);
  return hardwareMin(quiet(a), quiet(b), true);
}
template <FloatBits F>
F maximum(F a, F b, bool keepsNan) {
  return negate(minimum(negate(a), negate(b), keepsNan));
}

using HostFunction = double (*)(double);

// The operations that are a function of the host's, rounded once more.
HostFunction hostFunctionOf(Op op) {
  switch (op) {
    case Op::FSqrt: return [](double x) { return std::sqrt(x); };
    case Op::FFloor: return [](double x) { return std::floor(x); };
    case Op::FCeil: return [](double x) { return std::ceil(x); };
    case Op::FTrunc: return [](double x) { return std::trunc(x); };
    case Op::FRint: return [](double x) { return std::nearbyint(x); };
    case Op::FRound: return [](double x) { return std::round(x); };
    case Op::FExp2: return [](double x) { return std::exp2(x); };
    case Op::FExp: return [](double x) { return std::exp(x); };
    case Op::FExp10: return [](double x) { return std::pow(10.0, x); };
    case Op::FLog2: return [](double x) { return std::log2(x); };
    case Op::FLog: return [](double x) { return std::log(x); };
    case Op::FLog10: return [](double x) { return std::log10(x); };
    case Op::FSin: return [](double x) { return std::sin(x); };
    case Op::FCos: return [](double x) { return std::cos(x); };
    default: GCNC_UNREACHABLE("not a float operation");
  }
}

bool leavesRoundingOpen(const ir::Inst& inst) {
  return (inst.op >= Op::FExp2 && inst.op <= Op::FCos) ||
         inst.has(ir::kAllowReciprocal | ir::kAllowContract | ir::kApproximate |
                  ir::kAllowReassociation | ir::kRelaxedPrecision);
}

template <FloatBits F>
class FloatUnit {
 public:
  FloatUnit(const Step& step, unsigned lane, unsigned index)
      : step_(step), lane_(lane), index_(index), tracker_(step.floatMode, step.inst.flags) {}

  Cell compute() {
    constexpr uint64_t kSign = FloatFormat<F>::kSign;
    const Cell a = cell(0);
    switch (step_.inst.op) {
      case Op::FNeg: return withSign(a, {~a.bits, a.undefined});
      case Op::FAbs: return withSign(a, {});
      case Op::FCopySign: return withSign(a, cell(1));
      case Op::FCanonicalize: {
        const F x = operand(0);
        tracker_.mayBeSignaling = false;
        return tracker_.result(quiet(x));
      }
      case Op::FCmp: return tracker_.integer(compare(operand(0), operand(1)));
      case Op::IsFpClass: return isInClass({step_.inst.immediate(1)});
      case Op::Class: return isInClass(step_.in[1].get(lane_));
      case Op::FrexpExp: {
        const auto exponent =
            static_cast<uint64_t>(hasFaultyFrexp() ? -1 : frexpExponent(operand(0)));
        return tracker_.integer(exponent);
      }
      case Op::FMinHw:
      case Op::FMaxHw:
      case Op::FMed3: return selectLikeHardware();
      case Op::FDiv: {
        Cell quotient = tracker_.result(tracker_.flush(arithmetic()));
        if (step_.inst.has(ir::kNoSignedZeros) && isZero(operand(1))) quotient.undefined |= kSign;
        return quotient;
      }
      case Op::DivScale: {
        const F numerator = operand(0);
        const F denominator = operand(1);
        const ScaledOperand<F> scaled = divScale(
            step_.inst.immediate(2) != 0 ? numerator : denominator, denominator, numerator);
        step_.out[1].set(lane_, tracker_.integer(scaled.rescale));
        return tracker_.result(tracker_.flush(scaled.value));
      }
      default: return tracker_.result(tracker_.flush(arithmetic()));
    }
  }

 private:
  static constexpr unsigned kWidth = FloatFormat<F>::kBits;

  Cell cell(unsigned n) const { return step_.in[n].field(lane_, index_ * kWidth, kWidth); }
  F unflushed(unsigned n) { return tracker_.operand<F>(cell(n)); }
  F operand(unsigned n) { return tracker_.flush(unflushed(n)); }
  F approximation(Approximation function) {
    return approximate(function, operand(0), step_.options.approximationSeed);
  }

  F ofAngle(Approximation function) {
    const F turns = step_.options.generation < 9 ? withinAngleRange(operand(0)) : operand(0);
    return approximate(function, turns, step_.options.approximationSeed);
  }
  // gfx6 takes only finite numbers apart.
  bool hasFaultyFrexp() {
    return step_.options.generation == 6 && (isInfinite(operand(0)) || isNan(operand(0)));
  }

  Cell withSign(Cell x, Cell sign) {
    constexpr uint64_t kSign = FloatFormat<F>::kSign;
    Cell result{(x.bits & ~kSign) | (sign.bits & kSign),
                (x.undefined & ~kSign) | (sign.undefined & kSign)};
    if (step_.inst.flags != 0) result.undefined |= tracker_.result(unflushed(0)).undefined;
    return result;
  }

  bool compare(F a, F b) const {
    const double x = toDouble(a);
    const double y = toDouble(b);
    const unsigned outcome = x == y ? 1 : x > y ? 2 : x < y ? 4 : 8;
    return (step_.inst.aux & outcome) != 0;
  }

  Cell isInClass(Cell mask) {
    const uint32_t bit = classBit(unflushed(0));
    tracker_.isUndefined |=
        mask.undefined != 0 || (tracker_.hasVagueNan && std::has_single_bit(mask.bits & 3));
    return tracker_.integer((mask.bits & bit) != 0);
  }

  // Before gfx9 these ignore the denormal mode.
  Cell selectLikeHardware() {
    const auto read = [&](unsigned n) {
      return step_.options.generation < 9 ? unflushed(n) : operand(n);
    };
    const bool ieee = step_.floatMode.isIeee;
    const F result = step_.inst.op == Op::FMinHw ? hardwareMin(read(0), read(1), ieee)
                     : step_.inst.op == Op::FMaxHw
                         ? hardwareMax(read(0), read(1), ieee)
                         : hardwareMedian(read(0), read(1), read(2), ieee);
    tracker_.isUndefined |= tracker_.hasVagueNan;
    return tracker_.result(result);
  }

  int32_t exponentOperand() {
    constexpr uint64_t kBeyondAnyFloat = 1 << 16;
    const LaneValues& values = step_.in[1];
    int32_t exponent = 0;
    withIntegerOf(values.elementBits, [&]<typename Int>(const Int&) {
      const Int x = values.element<Int>(lane_, index_, tracker_.isUndefined);
      const bool isNegative = bitWidth(x) == values.elementBits;
      const Int size = isNegative ? (Int{0} - x) & onesOfWidth<Int>(values.elementBits) : x;
      exponent = static_cast<int32_t>(static_cast<uint64_t>(std::min(size, Int{kBeyondAnyFloat})));
      if (isNegative) exponent = -exponent;
    });
    return exponent;
  }

  F splitOffExponent(F x) {
    const int32_t exponent = frexpExponent(x);
    const LaneValues& values = step_.out[1];
    withIntegerOf(values.elementBits, [&]<typename Int>(const Int&) {
      const Int size{static_cast<uint64_t>(std::abs(exponent))};
      values.setElement(lane_, index_, exponent < 0 ? Int{0} - size : size,
                        tracker_.isUndefined || isNan(x) || isInfinite(x));
    });
    return frexpMantissa(x);
  }

  F arithmetic() {
    const Op op = step_.inst.op;
    switch (op) {
      case Op::FAdd: return addFloats(operand(0), operand(1));
      case Op::FSub: return subtractFloats(operand(0), operand(1));
      case Op::FMul: return multiplyFloats(operand(0), operand(1));
      case Op::FDiv: return divideFloats(operand(0), operand(1));
      case Op::FRem:
        return throughDouble([](double x, double y) { return std::fmod(x, y); }, operand(0),
                             operand(1));
      case Op::FPow:
        return throughDouble([](double x, double y) { return std::pow(x, y); }, operand(0),
                             operand(1));
      case Op::Fma: return fusedMultiplyAdd(operand(0), operand(1), operand(2));
      case Op::FMulAdd: {
        const F fused = fusedMultiplyAdd(operand(0), operand(1), operand(2));
        const F product = tracker_.flush(multiplyFloats(operand(0), operand(1)));
        const F unfused = addFloats(product, operand(2));
        step_.isInexact |= fused != unfused && !(isNan(fused) && isNan(unfused));
        return fused;
      }
      case Op::FMad: return unfusedMultiplyAdd(operand(0), operand(1), operand(2));
      case Op::FMinNum:
      case Op::FMinimum: return minimum(operand(0), operand(1), op == Op::FMinimum);
      case Op::FMaxNum:
      case Op::FMaximum: return maximum(operand(0), operand(1), op == Op::FMaximum);
      case Op::FLdexp: return scaleByPowerOfTwo(operand(0), exponentOperand());
      case Op::FFrexp: return splitOffExponent(operand(0));
      case Op::Rcp:
      case Op::RcpInteger: return approximation(Approximation::Rcp);
      case Op::Rsq: return approximation(Approximation::Rsq);
      case Op::SqrtHw: return approximation(Approximation::Sqrt);
      case Op::Exp2Hw: return approximation(Approximation::Exp2);
      case Op::Log2Hw: return approximation(Approximation::Log2);
      case Op::SinHw: return ofAngle(Approximation::Sin);
      case Op::CosHw: return ofAngle(Approximation::Cos);
      case Op::Fract: return fract(operand(0));
      case Op::FrexpMant:
        return hasFaultyFrexp() ? FloatFormat<F>::kNan : frexpMantissa(operand(0));
      case Op::DivFixup: return divFixup(unflushed(0), operand(1), operand(2));
      case Op::DivFmas: {
        const Cell rescale = step_.in[3].get(lane_);
        tracker_.isUndefined |= rescale.undefined != 0;
        return divFmas(unflushed(0), unflushed(1), unflushed(2), rescale.bits != 0);
      }
      default:
        if constexpr (kWidth == 32) {
          if (op == Op::FMulLegacy) return multiplyLegacy(operand(0), operand(1));
          if (op >= Op::CubeId && op <= Op::CubeMa) {
            const CubeCoordinates cube = cubeCoordinates(operand(0), operand(1), operand(2));
            return op == Op::CubeId   ? cube.face
                   : op == Op::CubeSc ? cube.s
                   : op == Op::CubeTc ? cube.t
                                      : cube.twiceMajor;
          }
        }
        return throughDouble(hostFunctionOf(op), operand(0));
    }
  }

  const Step& step_;
  const unsigned lane_;
  const unsigned index_;
  Tracker tracker_;
};

template <typename Function>
void forEachElement(const Step& step, Function function) {
  for (const unsigned lane : step.lanes) {
    for (unsigned i = 0; i < step.out[0].count(); ++i) function(lane, i);
  }
}

template <FloatBits To, FloatBits From>
void runFloatToFloat(const Step& step) {
  forEachElement(step, [&](unsigned lane, unsigned i) {
    Tracker tracker(step.floatMode, step.inst.flags);
    const From x =
        tracker.operand<From>(step.in[0].field(lane, i * 8 * sizeof(From), 8 * sizeof(From)));
    const To result = tracker.flush(convertFloat<To>(tracker.flush(x)));
    step.out[0].setField(lane, i * 8 * sizeof(To), 8 * sizeof(To), tracker.result(result));
  });
}

// The nearest integer toward zero that `width` bits hold, and whether that is `x` truncated.
template <typename Int>
std::pair<Int, bool> saturate(double x, unsigned width, bool isSigned) {
  if (std::isnan(x)) return {Int{0}, false};
  const Int largest = isSigned ? (Int{1} << (width - 1)) - 1 : onesOfWidth<Int>(width);
  const double limit = std::ldexp(1, static_cast<int>(width) - (isSigned ? 1 : 0));
  x = std::trunc(x);
  if (x >= limit) return {largest, false};
  if (x < (isSigned ? -limit : 0) || std::isinf(x)) return {isSigned ? ~largest : Int{0}, false};
  const int shift = std::max(std::ilogb(x), 63) - 63;
  const Int size = Int{static_cast<uint64_t>(std::ldexp(std::abs(x), -shift))} << shift;
  return {x < 0 ? Int{0} - size : size, true};
}

template <typename Int, FloatBits F>
void runFloatToInteger(const Step& step) {
  const Op op = step.inst.op;
  const bool saturates = op == Op::FPToSISat || op == Op::FPToUISat || step.isLegalized;
  forEachElement(step, [&](unsigned lane, unsigned i) {
    Tracker tracker(step.floatMode, 0);
    const F x = tracker.operand<F>(step.in[0].field(lane, i * 8 * sizeof(F), 8 * sizeof(F)));
    const auto [result, fits] = saturate<Int>(toDouble(x), step.out[0].elementBits,
                                              op == Op::FPToSI || op == Op::FPToSISat);
    step.out[0].setElement(lane, i, result, tracker.isUndefined || !(fits || saturates));
  });
}

template <typename Int, FloatBits F>
void runIntegerToFloat(const Step& step) {
  const unsigned width = step.in[0].elementBits;
  forEachElement(step, [&](unsigned lane, unsigned i) {
    Tracker tracker(step.floatMode, 0);
    const Int x = step.in[0].element<Int>(lane, i, tracker.isUndefined);
    const bool isNegative = step.inst.op == Op::SIToFP && bitWidth(x) == width;
    const Int size = isNegative ? (Int{0} - x) & onesOfWidth<Int>(width) : x;
    // A sticky bit stands for all that is dropped, so that only the last step rounds.
    const unsigned kept = sizeof(F) == 8 ? 64 : 53;
    const unsigned shift = std::max(bitWidth(size), kept) - kept;
    const uint64_t top = static_cast<uint64_t>(size >> shift) | (size >> shift << shift != size);
    const double result = std::ldexp(static_cast<double>(top), static_cast<int>(shift));
    step.out[0].setField(lane, i * 8 * sizeof(F), 8 * sizeof(F),
                         tracker.result(fromDouble<F>(isNegative ? -result : result)));
  });
}

bool isFloatArithmetic(Op op) {
  return (op >= Op::FAdd && op <= Op::IsFpClass) || (op >= Op::Rcp && op <= Op::DivFixup) ||
         (op >= Op::CubeId && op <= Op::CubeMa) || op == Op::FMad || op == Op::RcpInteger;
}

}  // namespace

bool runFloatOperation(const Step& step) {
  const Op op = step.inst.op;
  const unsigned from = step.in[0].elementBits;
  const unsigned to = step.out[0].elementBits;
  if (isFloatArithmetic(op)) {
    step.isInexact |= leavesRoundingOpen(step.inst);
    withFloatOf(from, [&]<typename F>(F) {
      forEachElement(step, [&](unsigned lane, unsigned i) {
        step.out[0].setField(lane, i * to, to, FloatUnit<F>(step, lane, i).compute());
      });
    });
  } else if (op == Op::FPExt || op == Op::FPTrunc) {
    withFloatOf(to, [&]<typename To>(To) {
      withFloatOf(from, [&]<typename From>(From) { runFloatToFloat<To, From>(step); });
    });
  } else if (op >= Op::FPToSI && op <= Op::FPToUISat) {
    withIntegerOf(to, [&]<typename Int>(const Int&) {
      withFloatOf(from, [&]<typename F>(F) { runFloatToInteger<Int, F>(step); });
    });
  } else if (op == Op::SIToFP || op == Op::UIToFP) {
    withIntegerOf(from, [&]<typename Int>(const Int&) {
      withFloatOf(to, [&]<typename F>(F) { runIntegerToFloat<Int, F>(step); });
    });
  } else {
    return false;
  }
  return true;
}

Cell combineFloats(AtomicOp op, unsigned width, Cell old, Cell operand, ir::FloatMode mode) {
  Cell result;
  withFloatOf(width, [&]<typename F>(F) {
    Tracker tracker(mode, 0);
    const F a = tracker.flush(tracker.operand<F>(old));
    const F b = tracker.flush(tracker.operand<F>(operand));
    const bool keepsNan = op == AtomicOp::FMinimum || op == AtomicOp::FMaximum;
    const F combined = op == AtomicOp::FAdd                               ? addFloats(a, b)
                       : op == AtomicOp::FSub                             ? subtractFloats(a, b)
                       : op == AtomicOp::FMin || op == AtomicOp::FMinimum ? minimum(a, b, keepsNan)
                                                                          : maximum(a, b, keepsNan);
    result = tracker.result(tracker.flush(combined));
  });
  return result;
}

}  // namespace gcnc::sim
