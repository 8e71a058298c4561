#include "gcnc/sim/arithmetic.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numbers>

#include "gcnc/support/bits.h"

namespace gcnc::sim {
namespace {

// The first 1,201 bits after the point, which are all that the hardware has.
constexpr std::array<uint64_t, 19> kTwoOverPi = {
    0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
    0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
    0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
    0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
    0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b0000};

// The power of two by which v_div_scale moves an operand out of harm's way.
template <FloatBits F>
constexpr int kDivisionScale = sizeof(F) == 4 ? 64 : 128;

template <FloatBits F>
bool isBelow(F a, F b) {
  if (signOf(a) != signOf(b)) return signOf(a) != 0;
  return signOf(a) != 0 ? a > b : a < b;
}

template <FloatBits F>
F chooseNumber(F a, F b, bool ieee, bool preferFirst) {
  if (ieee && isSignalingNan(a)) return quiet(a);
  if (ieee && isSignalingNan(b)) return quiet(b);
  if (isNan(a)) return b;
  return isNan(b) || preferFirst ? a : b;
}

uint64_t scramble(uint64_t x) {
  x = (x ^ x >> 31) * 0x9e3779b97f4a7c15;
  x = (x ^ x >> 29) * 0xbf58476d1ce4e5b9;
  return x ^ x >> 32;
}

// Reduces before it multiplies by pi, so that multiples of a quarter turn give exact results.
double sineOfTurns(double turns) {
  double reduced = std::remainder(turns, 1.0);
  if (std::abs(reduced) > 0.25) reduced = std::copysign(0.5, reduced) - reduced;
  if (reduced == 0 && turns != 0) return 0;
  return std::sin(2 * std::numbers::pi * reduced);
}

double evaluate(Approximation function, double x) {
  switch (function) {
    case Approximation::Rcp: return 1 / x;
    case Approximation::Rsq: return 1 / std::sqrt(x);
    case Approximation::Sqrt: return std::sqrt(x);
    case Approximation::Exp2: return std::exp2(x);
    case Approximation::Log2: return std::log2(x);
    case Approximation::Sin: return sineOfTurns(x);
    case Approximation::Cos: break;
  }
  return sineOfTurns(0.25 - std::abs(std::remainder(x, 1.0)));
}

struct ExactSum {
  double rounded, error;
};
ExactSum addExactly(double a, double b) {
  const double sum = a + b;
  const double partOfB = sum - a;
  return {sum, (a - (sum - partOfB)) + (b - partOfB)};
}

// Has the sign of a * b + c - fused, where `fused` is the rounded value of the same.
double fmaResidual(double a, double b, double c, double fused) {
  const double product = a * b;
  const ExactSum low = addExactly(c, std::fma(a, b, -product));
  const ExactSum high = addExactly(product, low.rounded);
  return ((high.rounded - fused) + high.error) + low.error;
}

uint32_t packHalves(uint32_t low, uint32_t high) { return (low & 0xffff) | high << 16; }

uint32_t normalize(uint32_t x, double lowest, double scale) {
  const double scaled = std::nearbyint(std::clamp(toDouble(x), lowest, 1.0) * scale);
  return static_cast<uint32_t>(saturateToInteger<int32_t>(scaled));
}

uint32_t byteOf(uint64_t x, unsigned index) { return x >> (8 * index) & 0xff; }
uint32_t distance(uint32_t a, uint32_t b) { return a > b ? a - b : b - a; }

}  // namespace

template <FloatBits F>
F hardwareMin(F a, F b, bool ieee) {
  return chooseNumber(a, b, ieee, isBelow(a, b));
}

template <FloatBits F>
F hardwareMax(F a, F b, bool ieee) {
  return chooseNumber(a, b, ieee, isBelow(b, a));
}

template <FloatBits F>
F hardwareMedian(F a, F b, F c, bool ieee) {
  if (isNan(a) || isNan(b) || isNan(c)) return hardwareMin(hardwareMin(a, b, ieee), c, ieee);
  const double largest = toDouble(hardwareMax(hardwareMax(a, b, ieee), c, ieee));
  if (largest == toDouble(a)) return hardwareMax(b, c, ieee);
  return hardwareMax(a, largest == toDouble(b) ? c : b, ieee);
}

template <FloatBits F>
F approximate(Approximation function, F x, uint64_t seed) {
  const bool flushes =
      sizeof(F) == 4 && function != Approximation::Sin && function != Approximation::Cos;
  const double exact = evaluate(function, toDouble(flushes ? flushDenormal(x) : x));
  F result = withHardwareNan(fromDouble<F>(exact), x);
  // The manuals' division sequence rounds correctly only if this one reciprocal is the nearest.
  const bool isCritical =
      function == Approximation::Rcp && (~x & (FloatFormat<F>::kSmallestNormal - 1)) == 0;
  if (seed != 0 && !isCritical && std::isfinite(toDouble(result)) && biasedExponent(result) != 0) {
    const uint64_t random = scramble(scramble(seed) + x);
    if constexpr (sizeof(F) == 4) {
      // The other neighbour of the exact value is still less than 1 ULP from it.
      const double error = std::abs(toDouble(result)) - std::abs(exact);
      if (error != 0 && (random & 1) != 0) result = error > 0 ? result - 1 : result + 1;
    } else if constexpr (sizeof(F) == 8) {
      const F moved = result + static_cast<F>(signExtend(random, 30));
      if (std::isfinite(toDouble(moved))) result = moved;
    }
  }
  return flushes ? flushDenormal(result) : result;
}

template <FloatBits F>
ScaledOperand<F> divScale(F operand, F denominator, F numerator) {
  using Format = FloatFormat<F>;
  constexpr int kScale = kDivisionScale<F>;
  constexpr int kNearOverflow = sizeof(F) == 4 ? 96 : 768;
  constexpr int kTinyExponent = sizeof(F) == 4 ? 23 : 53;
  if (isZero(denominator) || isZero(numerator)) return {Format::kNan, false};

  const auto scaledIf = [&](bool condition, int exponent) {
    return condition ? scaleByPowerOfTwo(operand, exponent) : operand;
  };
  if (biasedExponent(numerator) - biasedExponent(denominator) >= kNearOverflow) {
    return {scaledIf(operand == denominator, kScale), true};
  }
  if (isDenormal(denominator)) return {scaledIf(true, kScale), false};
  const bool tinyReciprocal = biasedExponent(divideFloats(Format::kOne, denominator)) == 0;
  const bool tinyQuotient = biasedExponent(divideFloats(numerator, denominator)) == 0;
  if (tinyReciprocal) {
    return {scaledIf(!tinyQuotient || operand == denominator, -kScale), tinyQuotient};
  }
  if (tinyQuotient) return {scaledIf(operand == numerator, kScale), true};
  return {scaledIf(biasedExponent(numerator) <= kTinyExponent, kScale), false};
}

template <FloatBits F>
F divFmas(F a, F b, F c, bool rescale) {
  const F fused = fusedMultiplyAdd(a, b, c);
  if (!rescale) return fused;
  // `c` is the estimate of the quotient, so its size tells which way that was scaled.
  constexpr int kScale = kDivisionScale<F>;
  if (magnitude(c) >= FloatFormat<F>::kOne) return scaleByPowerOfTwo(fused, kScale);

  // The result is rounded once. That differs from twice only if the first lands on a tie.
  const F scaled = scaleByPowerOfTwo(fused, -kScale);
  const double lost = toDouble(fused) - std::ldexp(toDouble(scaled), kScale);
  if (std::abs(lost) != std::ldexp(toDouble(F{1}), kScale - 1)) return scaled;
  const double residual = fmaResidual(toDouble(a), toDouble(b), toDouble(c), toDouble(fused));
  if (residual == 0) return scaled;
  const bool larger = (residual < 0) == (signOf(fused) != 0);
  return scaleByPowerOfTwo<F>(larger ? fused + 1 : fused - 1, -kScale);
}

template <FloatBits F>
F divFixup(F quotient, F denominator, F numerator) {
  using Format = FloatFormat<F>;
  if (isNan(numerator)) return quiet(numerator);
  if (isNan(denominator)) return quiet(denominator);
  if (magnitude(numerator) == magnitude(denominator) &&
      (isZero(numerator) || isInfinite(numerator))) {
    return negate(Format::kNan);
  }
  const F sign = signOf(denominator) ^ signOf(numerator);
  if (isZero(denominator) || isInfinite(numerator)) return sign | Format::kInfinity;
  const int exponent = biasedExponent(numerator) - biasedExponent(denominator);
  const bool underflows = exponent < -(Format::kBias + Format::kFractionBits);
  if (isInfinite(denominator) || isZero(numerator) || underflows) return sign;
  return sign | std::min(magnitude(quotient), Format::kInfinity);  // a NaN came from an overflow
}

template <FloatBits F>
F fract(F x) {
  const F result = throughDouble([](double value) { return value - std::floor(value); }, x);
  return result == FloatFormat<F>::kOne ? result - 1 : result;
}

template <FloatBits F>
F frexpMantissa(F x) {
  int exponent = 0;
  return throughDouble([&](double value) { return std::frexp(value, &exponent); }, x);
}

template <FloatBits F>
int32_t frexpExponent(F x) {
  return isNan(x) || isInfinite(x) || isZero(x) ? 0 : std::ilogb(toDouble(x)) + 1;
}

uint64_t trigPreop(uint64_t x, uint32_t segment) {
  constexpr int kSegmentBits = 53;
  const int exponent = biasedExponent(x);
  const int skipped = static_cast<int>(segment % 32) * kSegmentBits + std::max(exponent - 1077, 0);
  uint64_t digits = 0;
  for (int bit = skipped; bit < skipped + kSegmentBits; ++bit) {
    const size_t word = static_cast<size_t>(bit) / 64;
    digits = digits << 1 | (word < kTwoOverPi.size() ? kTwoOverPi[word] >> (63 - bit % 64) & 1 : 0);
  }
  const int scale = -kSegmentBits - skipped + (exponent >= 1968 ? 128 : 0);
  // A denormal result is rounded toward zero.
  digits &= ~lowBits(static_cast<unsigned>(std::max(-1074 - scale, 0)));
  return fromDouble<uint64_t>(std::ldexp(static_cast<double>(digits), scale));
}

CubeCoordinates cubeCoordinates(uint32_t x, uint32_t y, uint32_t z) {
  const auto size = [](uint32_t value) { return std::abs(toDouble(value)); };
  const auto negative = [](uint32_t value) { return toDouble(value) < 0; };
  const auto result = [&](int axis, uint32_t major, uint32_t s, uint32_t t) {
    const uint32_t face = fromDouble<uint32_t>(2 * axis + (negative(major) ? 1 : 0));
    return CubeCoordinates{face, s, t, addFloats(major, major)};
  };
  if (size(z) >= size(x) && size(z) >= size(y)) {
    return result(2, z, negative(z) ? negate(x) : x, negate(y));
  }
  if (size(y) >= size(x)) return result(1, y, x, negative(y) ? negate(z) : z);
  return result(0, x, negative(x) ? z : negate(z), negate(y));
}

uint32_t packTowardZero(uint32_t low, uint32_t high) {
  return packHalves(doubleToHalf(toDouble(low), true), doubleToHalf(toDouble(high), true));
}

uint32_t packSnorm(uint32_t low, uint32_t high) {
  return packHalves(normalize(low, -1, INT16_MAX), normalize(high, -1, INT16_MAX));
}

uint32_t packUnorm(uint32_t low, uint32_t high) {
  return packHalves(normalize(low, 0, UINT16_MAX), normalize(high, 0, UINT16_MAX));
}

uint32_t packSint(uint32_t low, uint32_t high) {
  const auto saturate = [](uint32_t x) {
    return static_cast<uint32_t>(std::clamp(static_cast<int32_t>(x), INT16_MIN, INT16_MAX));
  };
  return packHalves(saturate(low), saturate(high));
}

uint32_t packUint(uint32_t low, uint32_t high) {
  return packHalves(std::min<uint32_t>(low, UINT16_MAX), std::min<uint32_t>(high, UINT16_MAX));
}

uint32_t insertAsByte(uint32_t number, uint32_t index, uint32_t bytes) {
  const unsigned shift = index % 4 * 8;
  const uint32_t byte = saturateToInteger<uint8_t>(std::nearbyint(toDouble(number)));
  return (bytes & ~(0xffU << shift)) | byte << shift;
}

uint32_t sadBytes(uint32_t a, uint32_t reference, bool masked) {
  uint32_t sum = 0;
  for (unsigned i = 0; i < 4; ++i) {
    if (!masked || byteOf(reference, i) != 0) sum += distance(byteOf(a, i), byteOf(reference, i));
  }
  return sum;
}

uint32_t sadHalves(uint32_t a, uint32_t b) {
  return distance(a & 0xffff, b & 0xffff) + distance(a >> 16, b >> 16);
}

uint64_t quadSadPacked(uint64_t pixels, uint32_t reference, uint64_t totals, bool masked) {
  uint64_t result = 0;
  for (unsigned i = 0; i < 4; ++i) {
    const uint32_t sum = sadBytes(static_cast<uint32_t>(pixels >> (8 * i)), reference, masked);
    result |= (((totals >> (16 * i)) + sum) & 0xffff) << (16 * i);
  }
  return result;
}

std::array<uint32_t, 4> maskedQuadSad(uint64_t pixels, uint32_t reference,
                                      std::array<uint32_t, 4> totals) {
  for (unsigned i = 0; i < 4; ++i) {
    totals[i] += sadBytes(static_cast<uint32_t>(pixels >> (8 * i)), reference, true);
  }
  return totals;
}

uint32_t permuteBytes(uint32_t high, uint32_t low, uint32_t selectors) {
  const uint64_t bytes = uint64_t{high} << 32 | low;
  uint32_t result = 0;
  for (unsigned i = 0; i < 4; ++i) {
    const uint32_t selector = byteOf(selectors, i);
    uint32_t byte = selector == 12 ? 0 : 0xff;
    if (selector < 8) {
      byte = byteOf(bytes, selector);
    } else if (selector < 12) {
      byte = (byteOf(bytes, 2 * (selector - 8) + 1) >> 7) * 0xff;  // the sign of a half
    }
    result |= byte << (8 * i);
  }
  return result;
}

uint32_t lerpBytes(uint32_t a, uint32_t b, uint32_t roundUp) {
  uint32_t result = 0;
  for (unsigned i = 0; i < 4; ++i) {
    result |= (byteOf(a, i) + byteOf(b, i) + (byteOf(roundUp, i) & 1)) / 2 << (8 * i);
  }
  return result;
}

uint32_t extractUnsigned(uint32_t x, uint32_t offset, uint32_t width) {
  return static_cast<uint32_t>(x >> offset % 32 & lowBits(width % 32));
}

uint32_t extractSigned(uint32_t x, uint32_t offset, uint32_t width) {
  if (width % 32 == 0) return 0;
  const auto shifted = static_cast<uint64_t>(signExtend(x, 32) >> offset % 32);
  return static_cast<uint32_t>(signExtend(shifted, width % 32));
}

uint32_t findSignBit(uint32_t x) {
  const int count = x >> 31 != 0 ? std::countl_one(x) : std::countl_zero(x);
  return static_cast<uint32_t>(count == 32 ? -1 : count);
}

unsigned dppSourceLane(unsigned control, unsigned lane) {
  const unsigned row = lane & ~15U;
  const unsigned column = lane % 16;
  const unsigned amount = control % 16;
  if (control < 0x100) return (lane & ~3U) | (control >> (lane % 4 * 2) & 3);  // quad_perm
  switch (control & ~15U) {
    case 0x100: return column + amount < 16 ? lane + amount : kNoLane;  // row_shl
    case 0x110: return column >= amount ? lane - amount : kNoLane;      // row_shr
    case 0x120: return row | (column - amount) % 16;                    // row_ror
    case 0x150: return row | amount;                                    // row_share
    case 0x160: return lane ^ amount;                                   // row_xmask
    default: break;
  }
  switch (control) {
    case 0x130: return lane < 63 ? lane + 1 : kNoLane;  // wave_shl
    case 0x134: return (lane + 1) % 64;                 // wave_rol
    case 0x138: return lane > 0 ? lane - 1 : kNoLane;   // wave_shr
    case 0x13c: return (lane - 1) % 64;                 // wave_ror
    case 0x140: return lane ^ 15;                       // row_mirror
    case 0x141: return lane ^ 7;                        // row_half_mirror
    case 0x142: return row > 0 ? row - 1 : kNoLane;     // row_bcast:15
    case 0x143: return lane >= 32 ? 31 : kNoLane;       // row_bcast:31
    default: return kNoLane;
  }
}

unsigned swizzleSourceLane(unsigned pattern, unsigned lane, bool fromGfx9) {
  const unsigned half = lane & 32;
  const unsigned mask = pattern & 31;
  if (fromGfx9 && pattern >= 0xe000) {  // FFT
    unsigned reversed = 0;
    for (unsigned bit = 0; bit < 5; ++bit) reversed |= (lane >> bit & 1) << (4 - bit);
    return half | reversed >> std::popcount(mask) | (lane & mask);
  }
  if (fromGfx9 && pattern >= 0xc000) {  // rotate
    const unsigned amount = pattern >> 5 & 31;
    const unsigned rotated = (pattern & 0x400) != 0 ? lane - amount : lane + amount;
    return half | (lane & mask) | (rotated & ~mask & 31);
  }
  if (pattern >= 0x8000) return dppSourceLane(pattern & 0xff, lane);
  return half | ((((lane & mask) | pattern >> 5) ^ pattern >> 10) & 31);
}

#define GCNC_INSTANTIATE(F)                           \
  template F hardwareMin(F, F, bool);                 \
  template F hardwareMax(F, F, bool);                 \
  template F hardwareMedian(F, F, F, bool);           \
  template F approximate(Approximation, F, uint64_t); \
  template ScaledOperand<F> divScale(F, F, F);        \
  template F divFmas(F, F, F, bool);                  \
  template F divFixup(F, F, F);                       \
  template F fract(F);                                \
  template F frexpMantissa(F);                        \
  template int32_t frexpExponent(F);
GCNC_INSTANTIATE(uint16_t)
GCNC_INSTANTIATE(uint32_t)
GCNC_INSTANTIATE(uint64_t)
#undef GCNC_INSTANTIATE

}  // namespace gcnc::sim
