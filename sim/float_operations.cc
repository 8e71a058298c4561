// What the vector unit's floating-point opcodes and comparisons compute for one lane.
#include <algorithm>

#include "gcnc/sim/arithmetic.h"
#include "gcnc/sim/lane_operation.h"

namespace gcnc::sim {
namespace {

using enum isa::Opcode;
using F16 = uint16_t;
using F32 = uint32_t;
using F64 = uint64_t;

template <FloatBits F>
F reverseSubtract(F a, F b) {
  return subtractFloats(b, a);
}

template <FloatBits F>
void applyRounding(LaneOperation& op, double (*round)(double)) {
  op.apply([&](F a) { return throughDouble(round, a); });
}

template <FloatBits F>
void applyApproximation(LaneOperation& op, Approximation function) {
  const bool hasRange =
      op.gen < isa::Gen::Gfx9 && (function == Approximation::Sin || function == Approximation::Cos);
  op.apply([&](F a) {
    return approximate<F>(function, hasRange ? withinAngleRange(a) : a, op.errorSeed);
  });
}

// The forms of gfx6 and gfx7 that give `limit`, with its sign, in place of an infinity.
template <FloatBits F>
void applyFinite(LaneOperation& op, Approximation function, F limit) {
  op.apply([&](F a) {
    const F result = approximate(function, a, op.errorSeed);
    return isInfinite(result) ? F(signOf(result) | limit) : result;
  });
}

template <FloatBits F>
void applyChoice(LaneOperation& op, F (*choose)(F, F, bool)) {
  op.apply([&](F a, F b) { return choose(a, b, op.ieee); });
}
template <FloatBits F>
void applyChoice3(LaneOperation& op, F (*choose)(F, F, bool)) {
  op.apply([&](F a, F b, F c) { return choose(choose(a, b, op.ieee), c, op.ieee); });
}

template <FloatBits F>
WithCarry<F> scaleForDivision(F a, F b, F c) {
  const ScaledOperand<F> scaled = divScale(a, b, c);
  return {scaled.value, scaled.rescale};
}

// gfx6 gets the flag wrong, so code for it must find out by comparing exponents.
void applyDivScale64(LaneOperation& op) {
  op.apply(scaleForDivision<F64>);
  if (op.gen == isa::Gen::Gfx6) op.maskOut ^= op.active & 0x5555'5555'5555'5555;
}

// On gfx6, the fraction of a tiny negative number rounds up to 1.
F64 fractOfGfx6(F64 a) {
  return throughDouble([](double x) { return x - std::floor(x); }, a);
}

// On gfx6, infinities and NaNs do not get the results that C's frexp gives them.
template <FloatBits F>
void applyFrexp(LaneOperation& op, bool wantsExponent) {
  const auto isFaulty = [&](F a) {
    return op.gen == isa::Gen::Gfx6 && (isInfinite(a) || isNan(a));
  };
  if (wantsExponent) {
    op.apply([&](F a) { return isFaulty(a) ? -1 : frexpExponent(a); });
  } else {
    op.apply([&](F a) { return isFaulty(a) ? FloatFormat<F>::kNan : frexpMantissa(a); });
  }
}

template <FloatBits F, typename Int>
F fromInteger(Int a) {
  return fromDouble<F>(a);
}
template <typename Int, FloatBits F>
Int toInteger(F a) {
  return saturateToInteger<Int>(toDouble(a));
}
template <unsigned Index>
F32 fromByte(uint32_t a) {
  return fromDouble<F32>(a >> 8 * Index & 0xff);
}

F32 widen(uint32_t half) { return convertFloat<F32>(static_cast<F16>(half)); }

F32 madLegacy(F32 a, F32 b, F32 c) {
  const bool hasZero = isZero(flushDenormal(a)) || isZero(flushDenormal(b));
  return hasZero ? unfusedMultiplyAdd<F32>(0, 0, c) : unfusedMultiplyAdd(a, b, c);
}

F32 fmaLegacy(F32 a, F32 b, F32 c) {
  return isZero(a) || isZero(b) ? addFloats<F32>(0, c) : fusedMultiplyAdd(a, b, c);
}

F32 dotOfHalves(uint32_t a, uint32_t b, F32 c) {
  const auto product = [&](unsigned shift) {
    return halfToDouble(static_cast<F16>(a >> shift)) * halfToDouble(static_cast<F16>(b >> shift));
  };
  return flushDenormal(fromDouble<F32>(product(0) + product(16) + toDouble(flushDenormal(c))));
}

// A condition's number has a bit for each of less, equal, greater and unordered that satisfies it.
template <typename T>
bool satisfies(unsigned condition, T a, T b) {
  return (condition >> (a < b ? 0 : a == b ? 1 : a > b ? 2 : 3) & 1) != 0;
}

template <typename Int>
void compareIntegers(LaneOperation& op, unsigned condition) {
  op.apply([&](Int a, Int b) { return satisfies(condition, a, b); });
}

template <FloatBits F>
void compareFloats(LaneOperation& op, unsigned condition) {
  constexpr unsigned kClass = 16;  // its row follows those of the conditions
  if (condition == kClass) {
    op.apply([](F a, uint32_t classes) { return (classBit(a) & classes) != 0; });
  } else {
    op.apply([&](F a, F b) { return satisfies(condition, toDouble(a), toDouble(b)); });
  }
}

struct ComparisonRows {
  isa::Opcode first;
  void (*compare)(LaneOperation&, unsigned condition);
};

constexpr ComparisonRows kComparisons[] = {
    {V_CMP_F_U64, compareIntegers<uint64_t>}, {V_CMP_F_I64, compareIntegers<int64_t>},
    {V_CMP_F_U32, compareIntegers<uint32_t>}, {V_CMP_F_I32, compareIntegers<int32_t>},
    {V_CMP_F_U16, compareIntegers<uint16_t>}, {V_CMP_F_I16, compareIntegers<int16_t>},
    {V_CMP_F_F64, compareFloats<F64>},        {V_CMP_F_F32, compareFloats<F32>},
    {V_CMP_F_F16, compareFloats<F16>},
};
static_assert(std::ranges::is_sorted(kComparisons, std::greater(), &ComparisonRows::first));

}  // namespace

void applyComparison(isa::Opcode opcode, LaneOperation& op) {
  auto row = static_cast<unsigned>(opcode);
  if (opcode >= V_CMPX_F_F16) {
    row -= static_cast<unsigned>(V_CMPX_F_F16) - static_cast<unsigned>(V_CMP_F_F16);
  }
  for (const ComparisonRows& rows : kComparisons) {
    const auto first = static_cast<unsigned>(rows.first);
    if (row >= first) return rows.compare(op, row - first);
  }
}

// clang-format off
// One row for the opcodes NAME_F16, NAME_F32 and NAME_F64, in which F is the type.
#define GCNC_WIDTH(name, type, ...) case name##_##type: { using F = type; __VA_ARGS__; break; }
#define GCNC_16_32(name, ...) GCNC_WIDTH(name, F16, __VA_ARGS__) GCNC_WIDTH(name, F32, __VA_ARGS__)
#define GCNC_32_64(name, ...) GCNC_WIDTH(name, F32, __VA_ARGS__) GCNC_WIDTH(name, F64, __VA_ARGS__)
#define GCNC_EVERY(name, ...) GCNC_16_32(name, __VA_ARGS__) GCNC_WIDTH(name, F64, __VA_ARGS__)

bool applyFloat(isa::Opcode opcode, LaneOperation& op) {
  using enum Approximation;
  constexpr F32 kLargest32 = FloatFormat<F32>::kInfinity - 1;
  constexpr F64 kLargest64 = FloatFormat<F64>::kInfinity - 1;
  switch (opcode) {
    GCNC_EVERY(V_ADD,    op.apply([](F a, F b) { return addFloats(a, b); }))
    GCNC_16_32(V_SUB,    op.apply(subtractFloats<F>))
    GCNC_16_32(V_SUBREV, op.apply(reverseSubtract<F>))
    GCNC_EVERY(V_MUL,    op.apply([](F a, F b) { return multiplyFloats(a, b); }))
    case V_MUL_LEGACY_F32: op.apply(multiplyLegacy); break;
    case V_FMA_F16: case V_FMA_LEGACY_F16: case V_FMAC_F16: case V_FMAMK_F16: case V_FMAAK_F16:
      op.apply(fusedMultiplyAdd<F16>);
      break;
    case V_FMA_F32: case V_FMAC_F32: case V_FMAMK_F32: case V_FMAAK_F32:
      op.apply(fusedMultiplyAdd<F32>);
      break;
    case V_FMA_F64: op.apply(fusedMultiplyAdd<F64>); break;
    case V_MAD_F16: case V_MAD_LEGACY_F16: case V_MAC_F16: case V_MADMK_F16: case V_MADAK_F16:
      op.apply(unfusedMultiplyAdd<F16>);
      break;
    case V_MAD_F32: case V_MAC_F32: case V_MADMK_F32: case V_MADAK_F32:
      op.apply(unfusedMultiplyAdd<F32>);
      break;
    case V_MAD_LEGACY_F32: case V_MAC_LEGACY_F32:  op.apply(madLegacy); break;
    case V_FMA_LEGACY_F32: case V_FMAC_LEGACY_F32: op.apply(fmaLegacy); break;
    case V_DOT2_F32_F16:   case V_DOT2C_F32_F16:   op.apply(dotOfHalves); break;

    GCNC_EVERY(V_MIN,  applyChoice(op, hardwareMin<F>))
    GCNC_EVERY(V_MAX,  applyChoice(op, hardwareMax<F>))
    GCNC_16_32(V_MIN3, applyChoice3(op, hardwareMin<F>))
    GCNC_16_32(V_MAX3, applyChoice3(op, hardwareMax<F>))
    GCNC_16_32(V_MED3, op.apply([&](F a, F b, F c) { return hardwareMedian(a, b, c, op.ieee); }))
    case V_MIN_LEGACY_F32: op.apply([](F32 a, F32 b) { return toDouble(a) < toDouble(b) ? a : b; }); break;
    case V_MAX_LEGACY_F32: op.apply([](F32 a, F32 b) { return toDouble(a) >= toDouble(b) ? a : b; }); break;

    GCNC_EVERY(V_TRUNC, applyRounding<F>(op, [](double x) { return std::trunc(x); }))
    GCNC_EVERY(V_CEIL,  applyRounding<F>(op, [](double x) { return std::ceil(x); }))
    GCNC_EVERY(V_FLOOR, applyRounding<F>(op, [](double x) { return std::floor(x); }))
    GCNC_EVERY(V_RNDNE, applyRounding<F>(op, [](double x) { return std::nearbyint(x); }))
    GCNC_16_32(V_FRACT, op.apply(fract<F>))
    case V_FRACT_F64: op.apply(op.gen == isa::Gen::Gfx6 ? fractOfGfx6 : fract<F64>); break;
    GCNC_EVERY(V_FREXP_MANT,    applyFrexp<F>(op, false))
    GCNC_32_64(V_FREXP_EXP_I32, applyFrexp<F>(op, true))
    case V_FREXP_EXP_I16_F16:   applyFrexp<F16>(op, true); break;
    GCNC_32_64(V_LDEXP, op.apply(scaleByPowerOfTwo<F>))
    case V_LDEXP_F16:   op.apply([](F16 a, int16_t b) { return scaleByPowerOfTwo(a, b); }); break;

    GCNC_EVERY(V_RCP,  applyApproximation<F>(op, Rcp))
    GCNC_EVERY(V_RSQ,  applyApproximation<F>(op, Rsq))
    GCNC_EVERY(V_SQRT, applyApproximation<F>(op, Sqrt))
    GCNC_16_32(V_EXP,  applyApproximation<F>(op, Exp2))
    GCNC_16_32(V_LOG,  applyApproximation<F>(op, Log2))
    GCNC_16_32(V_SIN,  applyApproximation<F>(op, Sin))
    GCNC_16_32(V_COS,  applyApproximation<F>(op, Cos))
    case V_RCP_IFLAG_F32:  applyApproximation<F32>(op, Rcp); break;
    case V_EXP_LEGACY_F32: applyApproximation<F32>(op, Exp2); break;
    case V_LOG_LEGACY_F32: applyApproximation<F32>(op, Log2); break;
    case V_RCP_LEGACY_F32: applyFinite<F32>(op, Rcp, 0); break;
    case V_RSQ_LEGACY_F32: applyFinite<F32>(op, Rsq, 0); break;
    case V_RCP_CLAMP_F32:  applyFinite(op, Rcp, kLargest32); break;
    case V_RSQ_CLAMP_F32:  applyFinite(op, Rsq, kLargest32); break;
    case V_LOG_CLAMP_F32:  applyFinite(op, Log2, kLargest32); break;
    case V_RCP_CLAMP_F64:  applyFinite(op, Rcp, kLargest64); break;
    case V_RSQ_CLAMP_F64:  applyFinite(op, Rsq, kLargest64); break;
    case V_TRIG_PREOP_F64: op.apply(trigPreop); break;

    case V_DIV_SCALE_F32: op.apply(scaleForDivision<F32>); break;
    case V_DIV_SCALE_F64: applyDivScale64(op); break;
    GCNC_32_64(V_DIV_FMAS,  op.apply(divFmas<F>))
    case V_DIV_FIXUP_LEGACY_F16:
    GCNC_EVERY(V_DIV_FIXUP, op.apply(divFixup<F>))

    case V_CUBEID_F32: op.apply([](F32 x, F32 y, F32 z) { return cubeCoordinates(x, y, z).face; }); break;
    case V_CUBESC_F32: op.apply([](F32 x, F32 y, F32 z) { return cubeCoordinates(x, y, z).s; }); break;
    case V_CUBETC_F32: op.apply([](F32 x, F32 y, F32 z) { return cubeCoordinates(x, y, z).t; }); break;
    case V_CUBEMA_F32: op.apply([](F32 x, F32 y, F32 z) { return cubeCoordinates(x, y, z).twiceMajor; }); break;

    case V_CVT_F16_F32: op.apply(convertFloat<F16, F32>); break;
    case V_CVT_F32_F16: op.apply(convertFloat<F32, F16>); break;
    case V_CVT_F32_F64: op.apply(convertFloat<F32, F64>); break;
    case V_CVT_F64_F32: op.apply(convertFloat<F64, F32>); break;
    case V_CVT_F16_U16: op.apply(fromInteger<F16, uint16_t>); break;
    case V_CVT_F16_I16: op.apply(fromInteger<F16, int16_t>); break;
    case V_CVT_F32_U32: op.apply(fromInteger<F32, uint32_t>); break;
    case V_CVT_F32_I32: op.apply(fromInteger<F32, int32_t>); break;
    case V_CVT_F64_U32: op.apply(fromInteger<F64, uint32_t>); break;
    case V_CVT_F64_I32: op.apply(fromInteger<F64, int32_t>); break;
    case V_CVT_U16_F16: op.apply(toInteger<uint16_t, F16>); break;
    case V_CVT_I16_F16: op.apply(toInteger<int16_t, F16>); break;
    GCNC_32_64(V_CVT_U32, op.apply(toInteger<uint32_t, F>))
    GCNC_32_64(V_CVT_I32, op.apply(toInteger<int32_t, F>))
    case V_CVT_F32_UBYTE0:  op.apply(fromByte<0>); break;
    case V_CVT_F32_UBYTE1:  op.apply(fromByte<1>); break;
    case V_CVT_F32_UBYTE2:  op.apply(fromByte<2>); break;
    case V_CVT_F32_UBYTE3:  op.apply(fromByte<3>); break;
    case V_CVT_OFF_F32_I4:  op.apply([](uint32_t a) { return fromDouble<F32>((int(a % 16 ^ 8) - 8) / 16.0); }); break;
    case V_CVT_FLR_I32_F32: op.apply([](F32 a) { return saturateToInteger<int32_t>(std::floor(toDouble(a))); }); break;
    case V_CVT_RPI_I32_F32: op.apply([](F32 a) { return saturateToInteger<int32_t>(std::floor(toDouble(a) + 0.5)); }); break;

    case V_PACK_B32_F16:       op.apply([](F16 a, F16 b) { return a | uint32_t{b} << 16; }); break;
    case V_CVT_PKRTZ_F16_F32:  op.apply(packTowardZero); break;
    case V_CVT_PKNORM_I16_F32: op.apply(packSnorm); break;
    case V_CVT_PKNORM_U16_F32: op.apply(packUnorm); break;
    case V_CVT_PKNORM_I16_F16: op.apply([](F16 a, F16 b) { return packSnorm(widen(a), widen(b)); }); break;
    case V_CVT_PKNORM_U16_F16: op.apply([](F16 a, F16 b) { return packUnorm(widen(a), widen(b)); }); break;
    case V_CVT_NORM_I16_F16:   op.apply([](F16 a) { return packSnorm(widen(a), 0); }); break;
    case V_CVT_NORM_U16_F16:   op.apply([](F16 a) { return packUnorm(widen(a), 0); }); break;
    case V_CVT_PK_U8_F32:      op.apply(insertAsByte); break;
    default: return false;
  }
  return true;
}

#undef GCNC_EVERY
#undef GCNC_32_64
#undef GCNC_16_32
#undef GCNC_WIDTH
// clang-format on

}  // namespace gcnc::sim
