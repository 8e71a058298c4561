// What the vector unit's integer opcodes compute for one lane.
#include <algorithm>
#include <limits>

#include "gcnc/sim/arithmetic.h"
#include "gcnc/sim/integers.h"
#include "gcnc/sim/lane_operation.h"
#include "gcnc/support/bits.h"

namespace gcnc::sim {
namespace {

using enum isa::Opcode;
using U16 = uint16_t;
using I16 = int16_t;
using U32 = uint32_t;
using I32 = int32_t;
using U64 = uint64_t;
using I64 = int64_t;
__extension__ using I128 = __int128;

I64 signed24(U32 x) { return signExtend(x, 24); }
I64 unsigned24(U32 x) { return x & 0xffffff; }
U32 lanesBelow(LaneId lane, unsigned firstLane) {
  return static_cast<U32>(lowBits(lane.number) >> firstLane);
}

template <typename T, typename Wide>
T narrow(Wide x, bool saturates) {
  using Limits = std::numeric_limits<T>;
  return static_cast<T>(saturates ? std::clamp<Wide>(x, Limits::min(), Limits::max()) : x);
}

// `exact` gives the result without overflow, which the clamp bit saturates and is otherwise cut.
template <typename T, typename A = T, typename Exact>
void apply2(LaneOperation& op, Exact exact) {
  op.apply([&](A a, A b) { return narrow<T, I64>(exact(I64{a}, I64{b}), op.saturates); });
}
template <typename T, typename A = T, typename Exact>
void applyAdding(LaneOperation& op, Exact exact) {
  op.apply([&](A a, A b, T c) { return narrow<T, I64>(exact(I64{a}, I64{b}) + c, op.saturates); });
}
template <typename Exact>
void applyCarrying(LaneOperation& op, Exact exact) {
  op.apply([&](U32 a, U32 b, bool carry) {
    const I64 result = exact(I64{a}, I64{b}, carry ? 1 : 0);
    return WithCarry<U32>{narrow<U32>(result, op.saturates), result >> 32 != 0};
  });
}
template <typename T, typename A>
void applyWideMad(LaneOperation& op) {
  op.apply([&](A a, A b, T c) {
    const I128 result = I128{a} * b + c;
    return WithCarry<T>{narrow<T>(result, op.saturates), (result >> 64 & 1) != 0};
  });
}
template <typename T>
void applyDot(LaneOperation& op, unsigned width) {
  applyAdding<T, U32>(op, [&](U64 a, U64 b) {
    const auto element = [&](U64 x) {
      return std::is_signed_v<T> ? signExtend(x, width) : static_cast<I64>(x & lowBits(width));
    };
    I64 sum = 0;
    for (unsigned at = 0; at < 32; at += width) sum += element(a >> at) * element(b >> at);
    return sum;
  });
}

template <typename T>
T minimum(T a, T b) {
  return std::min(a, b);
}
template <typename T>
T maximum(T a, T b) {
  return std::max(a, b);
}
template <typename T>
T minimum3(T a, T b, T c) {
  return std::min({a, b, c});
}
template <typename T>
T maximum3(T a, T b, T c) {
  return std::max({a, b, c});
}
template <typename T>
T median(T a, T b, T c) {
  return std::clamp(c, std::min(a, b), std::max(a, b));
}

constexpr auto kSum = [](I64 a, I64 b) { return a + b; };
constexpr auto kDifference = [](I64 a, I64 b) { return a - b; };
constexpr auto kReverseDifference = [](I64 a, I64 b) { return b - a; };
constexpr auto kProduct = [](I64 a, I64 b) { return a * b; };
constexpr auto kSignedProduct24 = [](U32 a, U32 b) { return signed24(a) * signed24(b); };
constexpr auto kUnsignedProduct24 = [](U32 a, U32 b) { return unsigned24(a) * unsigned24(b); };

}  // namespace

bool applyInteger(isa::Opcode opcode, LaneOperation& op) {
  // clang-format off
  switch (opcode) {
    case V_MOV_B32:       op.apply([](U32 a) { return a; }); break;
    case V_CNDMASK_B32:   op.apply([](U32 a, U32 b, bool second) { return second ? b : a; }); break;

    case V_NOT_B32:       op.apply([](U32 a) { return ~a; }); break;
    case V_AND_B32:       op.apply([](U32 a, U32 b) { return a & b; }); break;
    case V_OR_B32:        op.apply([](U32 a, U32 b) { return a | b; }); break;
    case V_XOR_B32:       op.apply([](U32 a, U32 b) { return a ^ b; }); break;
    case V_XNOR_B32:      op.apply([](U32 a, U32 b) { return ~(a ^ b); }); break;
    case V_AND_OR_B32:    op.apply([](U32 a, U32 b, U32 c) { return (a & b) | c; }); break;
    case V_OR3_B32:       op.apply([](U32 a, U32 b, U32 c) { return a | b | c; }); break;
    case V_XOR3_B32:      op.apply([](U32 a, U32 b, U32 c) { return a ^ b ^ c; }); break;
    case V_BFI_B32:       op.apply([](U32 a, U32 b, U32 c) { return (a & b) | (~a & c); }); break;
    case V_BFM_B32:       op.apply([](U32 a, U32 b) { return U32(lowBits(a % 32) << b % 32); }); break;
    case V_BFE_U32:       op.apply(extractUnsigned); break;
    case V_BFE_I32:       op.apply(extractSigned); break;
    case V_BFREV_B32:     op.apply([](U32 a) { return U32(reverseBits(a, 32)); }); break;
    case V_FFBH_U32:      op.apply([](U32 a) { return findHighBit(a, 32); }); break;
    case V_FFBL_B32:      op.apply([](U32 a) { return findLowBit(a); }); break;
    case V_FFBH_I32:      op.apply(findSignBit); break;
    case V_BCNT_U32_B32:  op.apply([](U32 a, U32 b) { return std::popcount(a) + b; }); break;
    case V_MBCNT_LO_U32_B32:
      op.apply([](U32 a, U32 b, LaneId lane) { return std::popcount(a & lanesBelow(lane, 0)) + b; });
      break;
    case V_MBCNT_HI_U32_B32:
      op.apply([](U32 a, U32 b, LaneId lane) { return std::popcount(a & lanesBelow(lane, 32)) + b; });
      break;

    case V_LSHL_B32:      op.apply([](U32 a, U32 b) { return a << b % 32; }); break;
    case V_LSHR_B32:      op.apply([](U32 a, U32 b) { return a >> b % 32; }); break;
    case V_ASHR_I32:      op.apply([](I32 a, U32 b) { return a >> b % 32; }); break;
    case V_LSHL_B64:      op.apply([](U64 a, U32 b) { return a << b % 64; }); break;
    case V_LSHR_B64:      op.apply([](U64 a, U32 b) { return a >> b % 64; }); break;
    case V_ASHR_I64:      op.apply([](I64 a, U32 b) { return a >> b % 64; }); break;
    case V_LSHLREV_B16:   op.apply([](U32 a, U16 b) { return b << a % 16; }); break;
    case V_LSHRREV_B16:   op.apply([](U32 a, U16 b) { return b >> a % 16; }); break;
    case V_ASHRREV_I16:   op.apply([](U32 a, I16 b) { return b >> a % 16; }); break;
    case V_LSHLREV_B32:   op.apply([](U32 a, U32 b) { return b << a % 32; }); break;
    case V_LSHRREV_B32:   op.apply([](U32 a, U32 b) { return b >> a % 32; }); break;
    case V_ASHRREV_I32:   op.apply([](U32 a, I32 b) { return b >> a % 32; }); break;
    case V_LSHLREV_B64:   op.apply([](U32 a, U64 b) { return b << a % 64; }); break;
    case V_LSHRREV_B64:   op.apply([](U32 a, U64 b) { return b >> a % 64; }); break;
    case V_ASHRREV_I64:   op.apply([](U32 a, I64 b) { return b >> a % 64; }); break;
    case V_LSHL_OR_B32:   op.apply([](U32 a, U32 b, U32 c) { return a << b % 32 | c; }); break;
    case V_LSHL_ADD_U32:  op.apply([](U32 a, U32 b, U32 c) { return (a << b % 32) + c; }); break;
    case V_ADD_LSHL_U32:  op.apply([](U32 a, U32 b, U32 c) { return (a + b) << c % 32; }); break;
    case V_ALIGNBIT_B32:  op.apply([](U32 a, U32 b, U32 c) { return U32((U64{a} << 32 | b) >> c % 32); }); break;
    case V_ALIGNBYTE_B32: op.apply([](U32 a, U32 b, U32 c) { return U32((U64{a} << 32 | b) >> c % 4 * 8); }); break;
    case V_PERM_B32:      op.apply(permuteBytes); break;

    case V_ADD_U16:       apply2<U16>(op, kSum); break;
    case V_ADD_I16:       apply2<I16>(op, kSum); break;
    case V_ADD_U32:       apply2<U32>(op, kSum); break;
    case V_ADD_I32:       apply2<I32>(op, kSum); break;
    case V_SUB_U16:       apply2<U16>(op, kDifference); break;
    case V_SUB_I16:       apply2<I16>(op, kDifference); break;
    case V_SUB_U32:       apply2<U32>(op, kDifference); break;
    case V_SUB_I32:       apply2<I32>(op, kDifference); break;
    case V_SUBREV_U16:    apply2<U16>(op, kReverseDifference); break;
    case V_SUBREV_U32:    apply2<U32>(op, kReverseDifference); break;
    case V_ADD3_U32:      op.apply([](U32 a, U32 b, U32 c) { return a + b + c; }); break;
    case V_XAD_U32:       op.apply([](U32 a, U32 b, U32 c) { return (a ^ b) + c; }); break;
    // Without a carry in, the mask is zero.
    case V_ADD_CO_U32:
    case V_ADDC_CO_U32:    applyCarrying(op, [](I64 a, I64 b, I64 c) { return a + b + c; }); break;
    case V_SUB_CO_U32:
    case V_SUBB_CO_U32:    applyCarrying(op, [](I64 a, I64 b, I64 c) { return a - b - c; }); break;
    case V_SUBREV_CO_U32:
    case V_SUBBREV_CO_U32: applyCarrying(op, [](I64 a, I64 b, I64 c) { return b - a - c; }); break;

    case V_MUL_LO_U16:
    case V_MUL_LO_U32:     op.apply([](U32 a, U32 b) { return a * b; }); break;
    case V_MUL_HI_U32:     op.apply([](U32 a, U32 b) { return U32(U64{a} * b >> 32); }); break;
    case V_MUL_HI_I32:     op.apply([](I32 a, I32 b) { return I32(I64{a} * b >> 32); }); break;
    case V_MUL_U32_U24:    apply2<U32>(op, kUnsignedProduct24); break;
    case V_MUL_I32_I24:    apply2<I32>(op, kSignedProduct24); break;
    case V_MUL_HI_U32_U24: op.apply([](U32 a, U32 b) { return U32(kUnsignedProduct24(a, b) >> 32); }); break;
    case V_MUL_HI_I32_I24: op.apply([](U32 a, U32 b) { return I32(kSignedProduct24(a, b) >> 32); }); break;
    case V_MAD_LEGACY_U16:
    case V_MAD_U16:        applyAdding<U16>(op, kProduct); break;
    case V_MAD_LEGACY_I16:
    case V_MAD_I16:        applyAdding<I16>(op, kProduct); break;
    case V_MAD_U32_U16:    applyAdding<U32, U16>(op, kProduct); break;
    case V_MAD_I32_I16:    applyAdding<I32, I16>(op, kProduct); break;
    case V_MAD_U32_U24:    applyAdding<U32>(op, kUnsignedProduct24); break;
    case V_MAD_I32_I24:    applyAdding<I32>(op, kSignedProduct24); break;
    case V_MAD_U64_U32:    applyWideMad<U64, U32>(op); break;
    case V_MAD_I64_I32:    applyWideMad<I64, I32>(op); break;
    case V_DOT2_U32_U16:   applyDot<U32>(op, 16); break;
    case V_DOT2_I32_I16:   applyDot<I32>(op, 16); break;
    case V_DOT4_U32_U8:    applyDot<U32>(op, 8); break;
    case V_DOT4C_I32_I8:
    case V_DOT4_I32_I8:    applyDot<I32>(op, 8); break;
    case V_DOT8_U32_U4:    applyDot<U32>(op, 4); break;
    case V_DOT8_I32_I4:    applyDot<I32>(op, 4); break;

    case V_MIN_U16:  op.apply(minimum<U16>); break;
    case V_MIN_I16:  op.apply(minimum<I16>); break;
    case V_MIN_U32:  op.apply(minimum<U32>); break;
    case V_MIN_I32:  op.apply(minimum<I32>); break;
    case V_MAX_U16:  op.apply(maximum<U16>); break;
    case V_MAX_I16:  op.apply(maximum<I16>); break;
    case V_MAX_U32:  op.apply(maximum<U32>); break;
    case V_MAX_I32:  op.apply(maximum<I32>); break;
    case V_MIN3_U16: op.apply(minimum3<U16>); break;
    case V_MIN3_I16: op.apply(minimum3<I16>); break;
    case V_MIN3_U32: op.apply(minimum3<U32>); break;
    case V_MIN3_I32: op.apply(minimum3<I32>); break;
    case V_MAX3_U16: op.apply(maximum3<U16>); break;
    case V_MAX3_I16: op.apply(maximum3<I16>); break;
    case V_MAX3_U32: op.apply(maximum3<U32>); break;
    case V_MAX3_I32: op.apply(maximum3<I32>); break;
    case V_MED3_U16: op.apply(median<U16>); break;
    case V_MED3_I16: op.apply(median<I16>); break;
    case V_MED3_U32: op.apply(median<U32>); break;
    case V_MED3_I32: op.apply(median<I32>); break;

    case V_LERP_U8:   op.apply(lerpBytes); break;
    case V_SAD_U8:    applyAdding<U32>(op, [](U32 a, U32 b) { return I64{sadBytes(a, b)}; }); break;
    case V_SAD_HI_U8: applyAdding<U32>(op, [](U32 a, U32 b) { return I64{sadBytes(a, b)} << 16; }); break;
    case V_MSAD_U8:   applyAdding<U32>(op, [](U32 a, U32 b) { return I64{sadBytes(a, b, true)}; }); break;
    case V_SAD_U16:   applyAdding<U32>(op, [](U32 a, U32 b) { return I64{sadHalves(a, b)}; }); break;
    case V_SAD_U32:   applyAdding<U32>(op, [](I64 a, I64 b) { return std::abs(a - b); }); break;
    case V_QSAD_PK_U16_U8:  op.apply([](U64 a, U32 b, U64 c) { return quadSadPacked(a, b, c, false); }); break;
    case V_MQSAD_PK_U16_U8: op.apply([](U64 a, U32 b, U64 c) { return quadSadPacked(a, b, c, true); }); break;

    case V_CVT_PK_U16_U32: op.apply(packUint); break;
    case V_CVT_PK_I16_I32: op.apply(packSint); break;
    case V_SAT_PK_U8_I16:
      op.apply([](I32 a) { return narrow<uint8_t, I32>(I16(a), true) | narrow<uint8_t>(a >> 16, true) << 8; });
      break;
    default: return false;
  }
  // clang-format on
  return true;
}

}  // namespace gcnc::sim
