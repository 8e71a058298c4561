#include "gcnc/sim/arithmetic.h"

#include <gtest/gtest.h>

#include <numbers>
#include <random>

namespace gcnc::sim {
namespace {

uint32_t f32(float x) { return std::bit_cast<uint32_t>(x); }

TEST(Arithmetic, EveryHalfConvertsExactlyAndTiesGoToEven) {
  for (uint16_t half = 0; half < 0x7c00; ++half) {
    const double next = half == 0x7bff ? 65536 : halfToDouble(half + 1);
    const double middle = (halfToDouble(half) + next) / 2;
    ASSERT_EQ(doubleToHalf(-halfToDouble(half)), half | 0x8000);
    ASSERT_EQ(doubleToHalf(middle), half + half % 2);
    ASSERT_EQ(doubleToHalf(std::nextafter(middle, next)), half + 1);
    ASSERT_EQ(doubleToHalf(std::nextafter(next, 0), true), half);
  }
  EXPECT_EQ(halfToDouble(0x3555), 0x1.554p-2);
  EXPECT_EQ(doubleToHalf(1e9, true), 0x7bff);
}

// The sequence of the ISA manuals, over the whole range of exponents.
template <FloatBits F>
void expectCorrectlyRoundedDivision() {
  constexpr F kOne = FloatFormat<F>::kOne;
  std::mt19937_64 random;
  for (unsigned round = 0; round < 50000; ++round) {
    const auto a = static_cast<F>(random());
    const auto b = static_cast<F>(random());
    const F d = divScale(b, b, a).value;
    const auto [n, rescale] = divScale(a, b, a);
    F r = approximate(Approximation::Rcp, d, round);
    for (unsigned step = 0; step < sizeof(F) / 4; ++step) {
      r = fusedMultiplyAdd(fusedMultiplyAdd(negate(d), r, kOne), r, r);
    }
    F q = multiplyFloats(n, r);
    if (sizeof(F) == 4) q = fusedMultiplyAdd(fusedMultiplyAdd(negate(d), q, n), r, q);
    q = divFixup(divFmas(fusedMultiplyAdd(negate(d), q, n), r, q, rescale), b, a);
    if (!isNan(a) && !isNan(b)) {
      ASSERT_EQ(q, divideFloats(a, b)) << std::hex << a << " / " << b;
    }
  }
}

TEST(Arithmetic, TheDivisionSequenceRoundsCorrectly) {
  expectCorrectlyRoundedDivision<uint32_t>();
  expectCorrectlyRoundedDivision<uint64_t>();
}

TEST(Arithmetic, ApproximationsErrByLessThanAnUlpAndOnlyWithASeed) {
  unsigned moved = 0;
  for (uint32_t x = f32(1) + 1; x < f32(2); x += 4099) {
    const uint32_t nearest = divideFloats(f32(1), x);
    const uint32_t perturbed = approximate(Approximation::Rcp, x, 7);
    ASSERT_EQ(approximate(Approximation::Rcp, x, 0), nearest);
    ASSERT_LT(std::abs(toDouble(perturbed) - 1 / toDouble(x)), 0x1p-24);
    moved += perturbed != nearest ? 1 : 0;
  }
  EXPECT_GT(moved, 500U);
  EXPECT_EQ(approximate(Approximation::Sqrt, f32(9), 7), f32(3));
  EXPECT_EQ(approximate(Approximation::Rcp, f32(0x1p127F), 7), 0U);
}

TEST(Arithmetic, FloatOddities) {
  EXPECT_EQ(hardwareMin(f32(0), f32(-0.0F), true), f32(-0.0F));
  EXPECT_EQ(hardwareMedian(f32(5), 0x7fc00000U, f32(2), true), f32(2));
  EXPECT_EQ(fract(f32(-1e-20F)), f32(1) - 1);
  EXPECT_EQ(frexpExponent(uint32_t{1}), -148);
  EXPECT_EQ(classBit(uint16_t{0x8001}), 16U);
  EXPECT_NEAR(toDouble(trigPreop(0, 0)), 2 / std::numbers::pi, 0x1p-52);
  EXPECT_EQ(packSnorm(f32(-2), f32(0.5F)), 0x40008001U);
  const CubeCoordinates cube = cubeCoordinates(f32(1), f32(-3), f32(2));
  EXPECT_EQ((std::array{cube.face, cube.s, cube.t, cube.twiceMajor}),
            (std::array{f32(3), f32(1), f32(-2), f32(-6)}));
}

TEST(Arithmetic, Bytes) {
  EXPECT_EQ(sadBytes(0x0a0a0a0a, 0x00010c0a), 21U);
  EXPECT_EQ(sadBytes(0x0a0a0a0a, 0x00010c0a, true), 11U);
  EXPECT_EQ(quadSadPacked(0x07060504030201, 0, 0xffff, false), 0x0016'0012'000e'0009U);
  EXPECT_EQ(permuteBytes(0x80000044, 0x11, 0x0b0c0400), 0xff004411U);
  EXPECT_EQ(lerpBytes(0x0101, 0x0202, 0x0100), 0x0201U);
}

}  // namespace
}  // namespace gcnc::sim
