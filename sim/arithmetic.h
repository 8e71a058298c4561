// What the hardware's own operations compute, after the pseudo-code of AMD's ISA manuals. Floats
// are bit patterns, as in floats.h. Flushing that depends on the denormal mode is the caller's job;
// flushing that an instruction always does is done here.
#pragma once

#include <array>
#include <cstdint>

#include "gcnc/sim/floats.h"

namespace gcnc::sim {

// v_min and v_max: -0 is below +0, and a NaN loses, except a signaling one in IEEE mode.
template <FloatBits F>
F hardwareMin(F a, F b, bool ieee);
template <FloatBits F>
F hardwareMax(F a, F b, bool ieee);
template <FloatBits F>
F hardwareMedian(F a, F b, F c, bool ieee);

// v_mad: rounds twice, and always flushes denormals.
template <FloatBits F>
F unfusedMultiplyAdd(F a, F b, F c) {
  const F product = flushDenormal(multiplyFloats(flushDenormal(a), flushDenormal(b)));
  return flushDenormal(addFloats(product, flushDenormal(c)));
}
// Zero times anything is +0.
inline uint32_t multiplyLegacy(uint32_t a, uint32_t b) {
  return isZero(a) || isZero(b) ? 0 : multiplyFloats(a, b);
}

// Sine and cosine take their argument in turns.
enum class Approximation : uint8_t { Rcp, Rsq, Sqrt, Exp2, Log2, Sin, Cos };

// With `seed` 0 the result is rounded to nearest. Any other seed picks an error within the
// documented one, as a function of the operand: 1 ULP for f32, 2^29 ULP for f64, none for f16.
// In f32, all but sine and cosine flush denormal operands and results.
template <FloatBits F>
F approximate(Approximation function, F x, uint64_t seed);

template <FloatBits F>
struct ScaledOperand {
  F value;
  bool rescale;  // the flag that v_div_fmas takes
};
// `operand` is the denominator or the numerator.
template <FloatBits F>
ScaledOperand<F> divScale(F operand, F denominator, F numerator);
template <FloatBits F>
F divFmas(F a, F b, F c, bool rescale);
template <FloatBits F>
F divFixup(F quotient, F denominator, F numerator);

template <FloatBits F>
F fract(F x);
// An infinity or a NaN is its own mantissa, with exponent 0.
template <FloatBits F>
F frexpMantissa(F x);
template <FloatBits F>
int32_t frexpExponent(F x);
// The `segment`th 53 bits of 2/pi that matter for the range reduction of `x`.
uint64_t trigPreop(uint64_t x, uint32_t segment);

// The f32 results of v_cubeid, v_cubesc, v_cubetc and v_cubema.
struct CubeCoordinates {
  uint32_t face, s, t, twiceMajor;
};
CubeCoordinates cubeCoordinates(uint32_t x, uint32_t y, uint32_t z);

// Two 32-bit values into halves of a dword.
uint32_t packTowardZero(uint32_t low, uint32_t high);
uint32_t packSnorm(uint32_t low, uint32_t high);
uint32_t packUnorm(uint32_t low, uint32_t high);
uint32_t packSint(uint32_t low, uint32_t high);
uint32_t packUint(uint32_t low, uint32_t high);
uint32_t insertAsByte(uint32_t number, uint32_t index, uint32_t bytes);

// Sums of absolute differences. A masked sum skips the bytes in which `reference` is zero.
uint32_t sadBytes(uint32_t a, uint32_t reference, bool masked = false);
uint32_t sadHalves(uint32_t a, uint32_t b);
// The four sums of the window as it slides bytewise over `pixels`, added to 16- or 32-bit totals.
uint64_t quadSadPacked(uint64_t pixels, uint32_t reference, uint64_t totals, bool masked);
std::array<uint32_t, 4> maskedQuadSad(uint64_t pixels, uint32_t reference,
                                      std::array<uint32_t, 4> totals);

uint32_t permuteBytes(uint32_t high, uint32_t low, uint32_t selectors);
uint32_t lerpBytes(uint32_t a, uint32_t b, uint32_t roundUp);
// v_bfe: only the low five bits of `offset` and `width` count.
uint32_t extractUnsigned(uint32_t x, uint32_t offset, uint32_t width);
uint32_t extractSigned(uint32_t x, uint32_t offset, uint32_t width);
// v_ffbh_i32: how many leading bits equal the sign; -1 if all do.
uint32_t findSignBit(uint32_t x);

// The lane that `lane` reads under a DPP control, or kNoLane if that lies outside its row or wave.
inline constexpr unsigned kNoLane = ~0U;
unsigned dppSourceLane(unsigned control, unsigned lane);
// Whether the row and bank masks let `lane` write.
constexpr bool dppLaneEnabled(unsigned rowMask, unsigned bankMask, unsigned lane) {
  return (rowMask >> (lane / 16) & bankMask >> (lane / 4 % 4) & 1) != 0;
}
// The lane that `lane` reads in ds_swizzle_b32. gfx9 adds the rotate and FFT patterns.
unsigned swizzleSourceLane(unsigned pattern, unsigned lane, bool fromGfx9);
// v_permlane16_b32, or with `acrossRows` v_permlanex16_b32.
constexpr unsigned permlaneSourceLane(uint64_t selectors, unsigned lane, bool acrossRows) {
  return ((lane & ~15U) ^ (acrossRows ? 16 : 0)) | (selectors >> (lane % 16 * 4) & 15);
}

// Before gfx9, an angle beyond 256 turns counts as zero.
template <FloatBits F>
F withinAngleRange(F turns) {
  return !isInfinite(turns) && std::abs(toDouble(turns)) > 256 ? 0 : turns;
}

}  // namespace gcnc::sim
