// The intrinsics that stand for one instruction of the hardware and give no plain float.
#include <bit>
#include <cmath>
#include <optional>

#include "gcnc/sim/arithmetic.h"
#include "gcnc/sim/interpreter/lanes.h"
#include "gcnc/support/error.h"

namespace gcnc::sim {
namespace {

using ir::Op;

uint64_t extractField64(uint64_t x, uint32_t offset, uint32_t width, bool isSigned) {
  offset %= 64;
  width = std::min(width % 64, 64 - offset);
  if (width == 0) return 0;
  return isSigned ? signExtend(x >> offset, width) : x >> offset & lowBits(width);
}

uint64_t compute(const Step& step, unsigned lane) {
  const auto wide = [&](unsigned n) { return step.in[n].get(lane).bits; };
  const auto word = [&](unsigned n) { return static_cast<uint32_t>(wide(n)); };
  const auto real = [&](unsigned n) {
    return step.floatMode.keepsDenormals32 ? word(n) : flushDenormal(word(n));
  };
  const auto unsigned24 = [&] { return (wide(0) & lowBits(24)) * (wide(1) & lowBits(24)); };
  const auto signed24 = [&] { return signExtend(wide(0), 24) * signExtend(wide(1), 24); };
  const bool is64 = step.out[0].bits == 64;
  switch (step.inst.op) {
    case Op::FindHighBit: return word(0) == 0 ? -1 : std::countl_zero(word(0));
    case Op::FindLowBit: return word(0) == 0 ? -1 : std::countr_zero(word(0));
    case Op::FindSignBit: return findSignBit(word(0));
    case Op::TrigPreop: {
      const uint64_t segment = trigPreop(wide(0), word(1));
      return step.floatMode.keepsDenormals16And64 ? segment : flushDenormal(segment);
    }
    case Op::PackRtz: {
      const uint32_t pair = packTowardZero(real(0), real(1));
      if (step.floatMode.keepsDenormals16And64) return pair;
      return uint32_t{flushDenormal<uint16_t>(pair >> 16)} << 16 | flushDenormal<uint16_t>(pair);
    }
    case Op::PackSnorm: return packSnorm(word(0), word(1));
    case Op::PackUnorm: return packUnorm(word(0), word(1));
    case Op::PackSint: return packSint(word(0), word(1));
    case Op::PackUint: return packUint(word(0), word(1));
    case Op::PackByte: return insertAsByte(word(0), word(1), word(2));
    case Op::Ubfe:
      return is64 ? extractField64(wide(0), word(1), word(2), false)
                  : extractUnsigned(word(0), word(1), word(2));
    case Op::Sbfe:
      return is64 ? extractField64(wide(0), word(1), word(2), true)
                  : extractSigned(word(0), word(1), word(2));
    case Op::MulU24: return unsigned24();
    case Op::MulI24: return signed24();
    case Op::MulHiU24: return unsigned24() >> 32;
    case Op::MulHiI24: return signed24() >> 32;
    case Op::AlignByte: return (wide(0) << 32 | wide(1)) >> (word(2) % 4 * 8);
    case Op::Perm: return permuteBytes(word(0), word(1), word(2));
    case Op::Lerp: return lerpBytes(word(0), word(1), word(2));
    case Op::SadU8: return sadBytes(word(0), word(1)) + word(2);
    case Op::SadHiU8: return (sadBytes(word(0), word(1)) << 16) + word(2);
    case Op::SadU16: return sadHalves(word(0), word(1)) + word(2);
    case Op::MsadU8: return sadBytes(word(0), word(1), true) + word(2);
    case Op::QsadPk: return quadSadPacked(wide(0), word(1), wide(2), false);
    case Op::MqsadPk: return quadSadPacked(wide(0), word(1), wide(2), true);
    case Op::MbcntLo: return std::popcount(wide(0) & lowBits(lane)) + word(1);
    case Op::MbcntHi: return std::popcount(wide(0) << 32 & lowBits(lane)) + word(1);
    default: GCNC_UNREACHABLE("not an operation of the hardware");
  }
}

void runMaskedQuadSad(const Step& step, unsigned lane) {
  std::array<uint32_t, 4> totals{};
  for (unsigned i = 0; i < 4; ++i) totals[i] = step.in[2].field(lane, 32 * i, 32).bits;
  totals = maskedQuadSad(step.in[0].get(lane).bits, step.in[1].get(lane).bits, totals);
  for (unsigned i = 0; i < 4; ++i) step.out[0].setField(lane, 32 * i, 32, {totals[i]});
}

bool hasUndefinedOperand(const Step& step, unsigned lane) {
  return std::ranges::any_of(step.in, [&](const LaneValues& values) {
    return std::any_of(values.of(lane), values.of(lane) + values.words(),
                       [](Cell cell) { return cell.undefined != 0; });
  });
}

// Empty if the options give no such attribute.
std::optional<uint64_t> interpolate(const Step& step, unsigned lane) {
  const ir::Inst& inst = step.inst;
  const bool isSecondStep = inst.op == Op::InterpP2 || inst.op == Op::InterpP2F16;
  const unsigned channelAt = isSecondStep ? 2 : 1;
  const size_t index = 4 * inst.immediate(channelAt + 1) + inst.immediate(channelAt);
  if (index >= step.options.interpolants.size()) return std::nullopt;
  const auto parameter = [&](size_t n) {
    const float packed = step.options.interpolants[index][n % 3];
    if (inst.op != Op::InterpP1F16 && inst.op != Op::InterpP2F16) return packed;
    const unsigned shift = 16 * inst.immediate(channelAt + 2);
    return static_cast<float>(halfToDouble(std::bit_cast<uint32_t>(packed) >> shift));
  };
  const auto operand = [&](unsigned n) {
    return std::bit_cast<float>(static_cast<uint32_t>(step.in[n].get(lane).bits));
  };
  if (inst.op == Op::InterpMov) {
    const size_t vertex = inst.uses()[0].isValue() ? step.in[0].get(lane).bits : inst.immediate(0);
    return std::bit_cast<uint32_t>(parameter(vertex));
  }
  step.isInexact = true;
  const float sum = isSecondStep ? std::fma(parameter(1), operand(1), operand(0))
                                 : std::fma(parameter(0), operand(0), parameter(2));
  return inst.op == Op::InterpP2F16 ? doubleToHalf(sum, true) : std::bit_cast<uint32_t>(sum);
}

}  // namespace

bool runHardwareOperation(const Step& step) {
  const Op op = step.inst.op;
  const bool interpolates = op >= Op::InterpMov && op <= Op::InterpP2F16;
  if (!interpolates && !(op >= Op::PackRtz && op <= Op::MqsadU32) && op != Op::TrigPreop &&
      op != Op::FindHighBit && op != Op::FindLowBit && op != Op::MbcntLo && op != Op::MbcntHi)
    return false;
  for (const unsigned lane : step.lanes) {
    if (interpolates) {
      const std::optional<uint64_t> result = interpolate(step, lane);
      step.out[0].set(lane, result ? Cell{*result} : kJunk);
    } else if (op == Op::MqsadU32) {
      runMaskedQuadSad(step, lane);
    } else {
      step.out[0].set(lane, {compute(step, lane)});
    }
    if (hasUndefinedOperand(step, lane)) step.out[0].markUndefined(lane);
  }
  return true;
}

}  // namespace gcnc::sim
