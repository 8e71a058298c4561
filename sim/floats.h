// IEEE arithmetic on bit patterns, rounded to nearest even. uint16_t holds an f16, uint32_t an f32
// and uint64_t an f64. Nothing here flushes denormals: callers wrap flushDenormal() around it.
#pragma once

#include <bit>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>

namespace gcnc::sim {

template <typename T>
concept FloatBits =
    std::same_as<T, uint16_t> || std::same_as<T, uint32_t> || std::same_as<T, uint64_t>;

template <FloatBits F>
struct FloatFormat {
  static constexpr int kBits = 8 * sizeof(F);
  static constexpr int kFractionBits = kBits == 16 ? 10 : kBits == 32 ? 23 : 52;
  static constexpr int kBias = (1 << (kBits - kFractionBits - 2)) - 1;
  static constexpr F kSign = F{1} << (kBits - 1);
  static constexpr F kSmallestNormal = F{1} << kFractionBits;
  static constexpr F kInfinity = kSign - kSmallestNormal;
  static constexpr F kQuietBit = kSmallestNormal / 2;
  static constexpr F kNan = kInfinity | kQuietBit;
  static constexpr F kOne = F{kBias} << kFractionBits;
};

template <FloatBits F>
constexpr F signOf(F x) {
  return x & FloatFormat<F>::kSign;
}
template <FloatBits F>
constexpr F magnitude(F x) {
  return x ^ signOf(x);
}
template <FloatBits F>
constexpr F negate(F x) {
  return x ^ FloatFormat<F>::kSign;
}
template <FloatBits F>
constexpr int biasedExponent(F x) {
  return static_cast<int>(magnitude(x) >> FloatFormat<F>::kFractionBits);
}
template <FloatBits F>
constexpr bool isNan(F x) {
  return magnitude(x) > FloatFormat<F>::kInfinity;
}
template <FloatBits F>
constexpr bool isSignalingNan(F x) {
  return isNan(x) && (x & FloatFormat<F>::kQuietBit) == 0;
}
template <FloatBits F>
constexpr bool isInfinite(F x) {
  return magnitude(x) == FloatFormat<F>::kInfinity;
}
template <FloatBits F>
constexpr bool isZero(F x) {
  return magnitude(x) == 0;
}
template <FloatBits F>
constexpr bool isDenormal(F x) {
  return biasedExponent(x) == 0 && !isZero(x);
}
template <FloatBits F>
constexpr F quiet(F x) {
  return isNan(x) ? x | FloatFormat<F>::kQuietBit : x;
}
template <FloatBits F>
constexpr F flushDenormal(F x) {
  return biasedExponent(x) == 0 ? signOf(x) : x;
}

// The one bit of a v_cmp_class or llvm.is.fpclass mask that describes `x`.
template <FloatBits F>
constexpr uint32_t classBit(F x) {
  if (isNan(x)) return isSignalingNan(x) ? 1 : 2;
  const unsigned fromZero = isInfinite(x) ? 3 : isZero(x) ? 0 : isDenormal(x) ? 1 : 2;
  return signOf(x) != 0 ? 32U >> fromZero : 64U << fromZero;
}

double halfToDouble(uint16_t x);
uint16_t doubleToHalf(double x, bool towardZero = false);

// Exact. A NaN keeps its sign and payload.
template <FloatBits F>
double toDouble(F x) {
  if constexpr (sizeof(F) == 2) {
    return halfToDouble(x);
  } else if constexpr (sizeof(F) == 4) {
    return std::bit_cast<float>(x);
  } else {
    return std::bit_cast<double>(x);
  }
}

template <FloatBits F>
F fromDouble(double x) {
  if constexpr (sizeof(F) == 2) {
    return doubleToHalf(x);
  } else if constexpr (sizeof(F) == 4) {
    return std::bit_cast<F>(static_cast<float>(x));
  } else {
    return std::bit_cast<F>(x);
  }
}

template <FloatBits To, FloatBits From>
To convertFloat(From x) {
  return quiet(fromDouble<To>(toDouble(x)));
}

// Rounds toward zero and saturates; NaN gives 0.
template <std::integral Int>
Int saturateToInteger(double x) {
  using Limits = std::numeric_limits<Int>;
  if (std::isnan(x)) return 0;
  if (x <= static_cast<double>(Limits::min())) return Limits::min();
  return x >= static_cast<double>(Limits::max()) ? Limits::max() : static_cast<Int>(x);
}

// Hosts differ in the NaNs that they make. The hardware passes on the first NaN operand, quieted.
template <FloatBits F>
constexpr F withHardwareNan(F result, F a, F b = 0, F c = 0) {
  if (!isNan(result)) return result;
  return quiet(isNan(a) ? a : isNan(b) ? b : isNan(c) ? c : FloatFormat<F>::kNan);
}

// Applies a function of doubles. For the basic operations, a double has enough bits that rounding
// twice does no harm to an f16 or an f32.
template <FloatBits F, typename Function, std::same_as<F>... Rest>
F throughDouble(Function function, F a, Rest... rest) {
  return withHardwareNan(fromDouble<F>(function(toDouble(a), toDouble(rest)...)), a, rest...);
}

template <FloatBits F>
F addFloats(F a, F b) {
  return throughDouble([](double x, double y) { return x + y; }, a, b);
}
template <FloatBits F>
F subtractFloats(F a, F b) {
  return throughDouble([](double x, double y) { return x - y; }, a, b);
}
template <FloatBits F>
F multiplyFloats(F a, F b) {
  return throughDouble([](double x, double y) { return x * y; }, a, b);
}
template <FloatBits F>
F divideFloats(F a, F b) {
  return throughDouble([](double x, double y) { return x / y; }, a, b);
}
template <FloatBits F>
F squareRoot(F a) {
  return throughDouble([](double x) { return std::sqrt(x); }, a);
}
template <FloatBits F>
F scaleByPowerOfTwo(F a, int32_t exponent) {
  return throughDouble([&](double x) { return std::ldexp(x, exponent); }, a);
}
template <FloatBits F>
F fusedMultiplyAdd(F a, F b, F c) {
  if constexpr (sizeof(F) == 4) {
    const float sum =
        std::fma(std::bit_cast<float>(a), std::bit_cast<float>(b), std::bit_cast<float>(c));
    return withHardwareNan(std::bit_cast<F>(sum), a, b, c);
  } else {
    return throughDouble([](double x, double y, double z) { return std::fma(x, y, z); }, a, b, c);
  }
}

}  // namespace gcnc::sim
