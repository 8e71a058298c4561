#include "gcnc/sim/floats.h"

#include <algorithm>

namespace gcnc::sim {
namespace {

using Half = FloatFormat<uint16_t>;
using Double = FloatFormat<uint64_t>;
constexpr int kExtraBits = Double::kFractionBits - Half::kFractionBits;
constexpr int kSignShift = Double::kBits - Half::kBits;

}  // namespace

double halfToDouble(uint16_t x) {
  const uint64_t sign = uint64_t{signOf(x)} << kSignShift;
  const uint64_t widened = uint64_t{magnitude(x)} << kExtraBits;
  if (magnitude(x) >= Half::kInfinity) {
    return std::bit_cast<double>(sign | Double::kInfinity | widened);
  }
  if (biasedExponent(x) == 0) return magnitude(x) * (sign != 0 ? -0x1p-24 : 0x1p-24);
  constexpr uint64_t kRebias = uint64_t{Double::kBias - Half::kBias} << Double::kFractionBits;
  return std::bit_cast<double>(sign | (widened + kRebias));
}

uint16_t doubleToHalf(double x, bool towardZero) {
  const auto bits = std::bit_cast<uint64_t>(x);
  const auto sign = static_cast<uint16_t>(signOf(bits) >> kSignShift);
  const uint64_t fraction = bits & (Double::kSmallestNormal - 1);
  if (isNan(bits)) return static_cast<uint16_t>(sign | Half::kNan | fraction >> kExtraBits);
  if (isInfinite(bits)) return sign | Half::kInfinity;

  const int exponent = biasedExponent(bits) - Double::kBias + Half::kBias;
  const int dropped = kExtraBits + std::max(1 - exponent, 0);
  if (dropped >= Double::kBits) return sign;
  uint64_t significand = fraction | Double::kSmallestNormal;
  if (!towardZero) significand += (uint64_t{1} << (dropped - 1)) - 1 + (significand >> dropped & 1);
  // The leading bit, and a carry out of the rounding, each add one to the exponent field.
  const uint64_t result =
      (static_cast<uint64_t>(std::max(exponent - 1, 0)) << Half::kFractionBits) +
      (significand >> dropped);
  const uint64_t largest = towardZero ? Half::kInfinity - 1 : Half::kInfinity;
  return static_cast<uint16_t>(sign | std::min(result, largest));
}

}  // namespace gcnc::sim
