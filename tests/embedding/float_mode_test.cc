// A host's floating-point mode changes no result, and is left as it was.
#include <gtest/gtest.h>

#include <bit>
#include <cfenv>
#include <cmath>
#include <random>

#include "gcnc/support/float_bits.h"
#include "gcnc/tests/embedding/samples.h"

namespace gcnc::test {
namespace {

// The expansions of exp and log hold constants that no float can hold exactly.
ShaderBinary compileInexactConstants() {
  Shader shader(Stage::Compute);
  Builder b(shader);
  const Type f32 = Type::scalar(32);
  const Value x = b.fmul(b.vgprArgument(f32), b.floatConstant(f32, 0.1));
  b.ret({b.exp(x), b.log(x)});
  return valueOf(Compiler().compileShader(shader, {.chip = Chip::Gfx900}));
}

TEST(FloatMode, ChangesNoByte) {
  const ShaderBinary expected = compileInexactConstants();
  for (const int rounding : {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO}) {
    std::fesetround(rounding);
    feenableexcept(FE_ALL_EXCEPT);
    const ShaderBinary actual = compileInexactConstants();
    const int roundingAfter = std::fegetround();
    std::fesetenv(FE_DFL_ENV);
    EXPECT_TRUE(actual == expected) << rounding;
    EXPECT_EQ(roundingAfter, rounding);
  }
}

TEST(FloatBits, RoundsAsTheHostDoes) {
  std::mt19937_64 random(1);
  for (int n = 0; n < 100'000; ++n) {
    // Few digits make ties common.
    const auto digits = static_cast<int64_t>(random()) >> random() % 64;
    const double number =
        std::ldexp(static_cast<double>(digits), static_cast<int>(random() % 400) - 240);
    ASSERT_EQ(floatBits(number, 32), std::bit_cast<uint32_t>(static_cast<float>(number))) << number;
  }
}

TEST(FloatBits, RoundsHalvesAtTheirEdges) {
  const std::pair<double, uint64_t> cases[] = {
      {-0.0, 0x8000},    {0x1p-25, 0},      {0x1.8p-24, 2},      {1 + 0x1p-11, 0x3c00},
      {65519.0, 0x7bff}, {65520.0, 0x7c00}, {-INFINITY, 0xfc00}, {NAN, 0x7e00}};
  for (const auto& [number, bits] : cases) EXPECT_EQ(floatBits(number, 16), bits) << number;
}

}  // namespace
}  // namespace gcnc::test
