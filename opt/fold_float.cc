#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "gcnc/opt/fold.h"
#include "gcnc/support/bits.h"

namespace gcnc::opt {
namespace {

using namespace ir;
using Wide = unsigned __int128;

// Significands are shifted up to here before they are added or divided. That leaves room for a
// carry above, and for far more than guard bits below.
constexpr int kTopBit = 125;

// significand * 2^exponent. An inexact one has its lowest bit set, far below what rounding keeps.
struct Number {
  bool isNegative;
  Wide significand;
  int exponent;
};

struct Format {
  explicit Format(unsigned width)
      : width(width),
        fractionBits(width == 16   ? 10
                     : width == 32 ? 23
                                   : 52),
        maxBiased((1 << (width - fractionBits - 1)) - 1) {}

  int bias() const { return maxBiased / 2; }

  unsigned width;
  int fractionBits;
  int maxBiased;
};

int topBitOf(Wide bits) {
  const auto high = static_cast<uint64_t>(bits >> 64);
  return high != 0 ? 127 - std::countl_zero(high)
                   : 63 - std::countl_zero(static_cast<uint64_t>(bits));
}

Number normalized(Number x) {
  const int shift = kTopBit - topBitOf(x.significand);
  return {x.isNegative, x.significand << shift, x.exponent - shift};
}

std::optional<Number> decode(uint64_t bits, Format format) {
  const int biased = static_cast<int>(bits >> format.fractionBits) & format.maxBiased;
  const uint64_t fraction = bits & lowBits(format.fractionBits);
  if (biased == format.maxBiased || (biased == 0 && fraction != 0)) return std::nullopt;
  return Number{bits >> (format.width - 1) != 0,
                biased == 0 ? 0 : fraction | uint64_t{1} << format.fractionBits,
                biased - format.bias() - format.fractionBits};
}

// Rounds to nearest even.
std::optional<uint64_t> encode(Number x, Format format) {
  const uint64_t sign = uint64_t{x.isNegative} << (format.width - 1);
  if (x.significand == 0) return sign;
  const int top = std::max(topBitOf(x.significand), kTopBit);
  if (top == kTopBit) x = normalized(x);
  const int biased = x.exponent + top + format.bias();
  if (biased < 1 || biased >= format.maxBiased) return std::nullopt;
  const int dropped = top - format.fractionBits;
  const Wide belowHalf = (Wide{1} << (dropped - 1)) - 1;
  const Wide rounded = (x.significand + belowHalf + (x.significand >> dropped & 1)) >> dropped;
  // The leading bit, and any carry out of it, add to the exponent field.
  const uint64_t bits =
      (static_cast<uint64_t>(biased - 1) << format.fractionBits) + static_cast<uint64_t>(rounded);
  if (static_cast<int>(bits >> format.fractionBits) == format.maxBiased) return std::nullopt;
  return sign | bits;
}

Number negated(Number x) { return {!x.isNegative, x.significand, x.exponent}; }

Number sum(Number a, Number b) {
  if (a.significand == 0 && b.significand == 0) return {a.isNegative && b.isNegative, 0, 0};
  if (a.significand == 0 || b.significand == 0) return a.significand == 0 ? b : a;
  a = normalized(a);
  b = normalized(b);
  if (std::pair(a.exponent, a.significand) < std::pair(b.exponent, b.significand)) std::swap(a, b);
  const int shift = std::min(a.exponent - b.exponent, kTopBit + 1);
  const Wide kept = b.significand >> shift;
  const Wide addend = kept | (kept << shift != b.significand ? 1 : 0);
  const Wide total = a.isNegative == b.isNegative ? a.significand + addend : a.significand - addend;
  return {a.isNegative && total != 0, total, a.exponent};
}

Number product(Number a, Number b) {
  return {a.isNegative != b.isNegative, a.significand * b.significand, a.exponent + b.exponent};
}

// `b` is not zero.
Number quotient(Number a, Number b) {
  a = normalized(a);
  return {a.isNegative != b.isNegative,
          a.significand / b.significand | (a.significand % b.significand != 0 ? 1 : 0),
          a.exponent - b.exponent};
}

// `x` is positive. The root has 63 bits.
Number squareRoot(Number x) {
  x = normalized(x);
  if (x.exponent % 2 != 0) x = {false, x.significand >> 1 | (x.significand & 1), x.exponent + 1};
  uint64_t root = 0;
  for (uint64_t bit = uint64_t{1} << kTopBit / 2; bit != 0; bit >>= 1) {
    if (Wide{root | bit} * (root | bit) <= x.significand) root |= bit;
  }
  return {false, root | (Wide{root} * root != x.significand ? 1 : 0), x.exponent / 2};
}

// Rounds towards zero, unless `goesAway`.
Number wholeNumber(Number x, bool goesAway) {
  if (x.exponent >= 0) return x;
  const int shift = std::min(-x.exponent, 64);
  const Wide whole = x.significand >> shift;
  return {x.isNegative, whole + (goesAway && whole << shift != x.significand ? 1 : 0), 0};
}

// -0 is less than +0.
bool isLess(Number a, Number b) {
  return a.isNegative != b.isNegative ? a.isNegative : sum(a, negated(b)).isNegative;
}
Number least(Number a, Number b) { return isLess(b, a) ? b : a; }
Number greatest(Number a, Number b) { return isLess(a, b) ? b : a; }

// No answer if it is out of range.
std::optional<uint64_t> toInteger(Number x, unsigned width, bool isSigned) {
  if (x.significand == 0 || x.exponent < -64) return 0;
  if (x.exponent > 64) return std::nullopt;
  const Wide whole = x.exponent < 0 ? x.significand >> -x.exponent : x.significand << x.exponent;
  const uint64_t most =
      !isSigned ? (x.isNegative ? 0 : lowBits(width)) : lowBits(width - 1) + (x.isNegative ? 1 : 0);
  if (whole > most) return std::nullopt;
  return static_cast<uint64_t>(x.isNegative ? -whole : whole);
}

std::optional<uint64_t> foldArithmetic(const Function& fn, const Inst& inst, unsigned width) {
  const Format source(fn.typeOf(inst.use(0)).bits());
  std::array<Number, 3> x{};
  for (unsigned n = 0; n < inst.useCount; ++n) {
    const std::optional<Number> number = decode(fn.defOf(inst.use(n)).aux, source);
    if (!number) return std::nullopt;
    x[n] = *number;
  }
  switch (inst.op) {
    case Op::FAdd: return encode(sum(x[0], x[1]), source);
    case Op::FSub: return encode(sum(x[0], negated(x[1])), source);
    case Op::FMul: return encode(product(x[0], x[1]), source);
    case Op::Fma: return encode(sum(product(x[0], x[1]), x[2]), source);
    case Op::FDiv:
      return x[1].significand != 0 ? encode(quotient(x[0], x[1]), source) : std::nullopt;
    case Op::FSqrt:
    case Op::Rsq:
      if (x[0].isNegative || x[0].significand == 0) return std::nullopt;
      return encode(squareRoot(inst.op == Op::Rsq ? quotient({false, 1, 0}, x[0]) : x[0]), source);
    case Op::FFloor: return encode(wholeNumber(x[0], x[0].isNegative), source);
    case Op::FCeil: return encode(wholeNumber(x[0], !x[0].isNegative), source);
    case Op::FTrunc: return encode(wholeNumber(x[0], false), source);
    case Op::FMinNum: return encode(least(x[0], x[1]), source);
    case Op::FMaxNum: return encode(greatest(x[0], x[1]), source);
    case Op::FCmp: {
      const Number difference = sum(x[0], negated(x[1]));
      const unsigned outcome = difference.significand == 0 ? 1 : difference.isNegative ? 4 : 2;
      return (inst.aux & outcome) != 0;
    }
    case Op::FPToSI:
    case Op::FPToSISat: return toInteger(x[0], width, true);
    case Op::FPToUI:
    case Op::FPToUISat: return toInteger(x[0], width, false);
    default: return encode(x[0], Format(width));
  }
}

}  // namespace

std::optional<uint64_t> foldFloat(const Function& fn, const Inst& inst, unsigned width) {
  const uint64_t a = fn.defOf(inst.use(0)).aux;
  const uint64_t sign = uint64_t{1} << (width - 1);
  switch (inst.op) {
    case Op::FNeg: return a ^ sign;
    case Op::FAbs: return a & ~sign;
    case Op::FCopySign: return (a & ~sign) | (fn.defOf(inst.use(1)).aux & sign);
    case Op::UIToFP: return encode({false, a, 0}, Format(width));
    case Op::SIToFP: {
      const int64_t number = signExtend(a, fn.typeOf(inst.use(0)).bits());
      const auto bits = static_cast<uint64_t>(number);
      return encode({number < 0, number < 0 ? -bits : bits, 0}, Format(width));
    }
    // The hardware's result may differ in the last bit.
    case Op::Rsq: return inst.has(kApproximate) ? foldArithmetic(fn, inst, width) : std::nullopt;
    case Op::FSqrt:
    case Op::FFloor:
    case Op::FCeil:
    case Op::FTrunc:
    case Op::FMinNum:
    case Op::FMaxNum:
    case Op::FAdd:
    case Op::FSub:
    case Op::FMul:
    case Op::Fma:
    case Op::FDiv:
    case Op::FCmp:
    case Op::FPToSI:
    case Op::FPToSISat:
    case Op::FPToUI:
    case Op::FPToUISat:
    case Op::FPExt:
    case Op::FPTrunc:
    case Op::FCanonicalize: return foldArithmetic(fn, inst, width);
    default: return std::nullopt;
  }
}

std::optional<Reciprocal> reciprocalOf(uint64_t bits, unsigned width) {
  const Format format(width);
  const std::optional<Number> x = decode(bits, format);
  if (!x || x->significand == 0) return std::nullopt;
  const std::optional<uint64_t> result = encode(quotient({false, 1, 0}, *x), format);
  if (!result) return std::nullopt;
  return Reciprocal{*result, (bits & lowBits(format.fractionBits)) == 0};
}

}  // namespace gcnc::opt
