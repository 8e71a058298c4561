// Where a shader meets the fixed-function hardware: interpolation and exports.
#include <algorithm>

#include "gcnc/amdgcn/isa/fields.h"
#include "gcnc/sim/floats.h"
#include "gcnc/sim/lane_operation.h"
#include "gcnc/support/bits.h"

namespace gcnc::sim {
namespace {

using enum isa::Opcode;
using isa::Interp;

uint16_t halfOf(uint32_t word, bool high) {
  return static_cast<uint16_t>(high ? word >> 16 : word);
}

// P0, P10 or P20 as the hardware would have put it into LDS.
uint32_t parameterOf(Wave& wave, Interp interp, unsigned parameter, LaneId lane) {
  if ((wave.m0() & 0xffff) != 0) stop("M0 is {:#x}, which is not the primitive mask", wave.m0());
  const size_t primitive = std::popcount(wave.m0() >> 16 & lowBits(lane.number / 4));
  const std::span<const std::vector<Attribute>> primitives = wave.launch.primitives;
  if (primitive >= primitives.size() || interp.attribute >= primitives[primitive].size()) {
    stop("attribute {} of primitive {} was not given", interp.attribute, primitive);
  }
  const Attribute& attribute = primitives[primitive][interp.attribute];
  const uint32_t first = attribute.corners[0][interp.channel];
  if (parameter == Interp::kP0) return first;
  const uint32_t other = attribute.corners[parameter == Interp::kP10 ? 1 : 2][interp.channel];
  if (attribute.isFlat) return other;
  if (!attribute.isHalf) return subtractFloats(other, first);
  const auto difference = [&](bool high) -> uint32_t {
    return subtractFloats(halfOf(other, high), halfOf(first, high));
  };
  return difference(false) | difference(true) << 16;
}

EventKind kindOf(unsigned target) {
  if (target >= isa::Export::kParameter0) return EventKind::ParameterExport;
  return target >= isa::Export::kPosition0 ? EventKind::PositionExport : EventKind::ColorExport;
}

bool isDone(const Launch& launch, EventKind kind) {
  return std::ranges::any_of(launch.exports, [&](const Export& earlier) {
    return earlier.done && kindOf(earlier.target) == kind;
  });
}

void checkExport(const Wave& wave, const isa::Export& fields) {
  const Stage stage = wave.launch.entry.stage;
  if (stage == Stage::Kernel) return;  // as which assembly is loaded
  const EventKind kind = kindOf(fields.target);
  if (stage != (kind == EventKind::ColorExport ? Stage::Pixel : Stage::Vertex)) {
    stop("this stage cannot export to target {}", fields.target);
  }
  if (kind != EventKind::ParameterExport && isDone(wave.launch, kind)) {
    stop("an earlier export has said that it was the last");
  }
  if (fields.validMask) forEachLane(wave.exec(), [&](unsigned lane) { wave.requireLive(lane); });
}

}  // namespace

void checkFinalExports(const Launch& launch) {
  const std::vector<Export>& exports = launch.exports;
  if (launch.entry.stage == Stage::Vertex && !isDone(launch, EventKind::PositionExport)) {
    stop("the vertex wave ended without a position export that is marked done");
  }
  if (launch.entry.stage != Stage::Pixel) return;
  if (exports.empty() && launch.target.gen >= isa::Gen::Gfx10) return;
  if (!isDone(launch, EventKind::ColorExport)) {
    stop("the pixel wave ended without an export that is marked done");
  }
  if (std::ranges::none_of(exports, &Export::validMask)) {
    stop("the pixel wave ended without an export of its valid mask");
  }
}

void applyInterpolation(Wave& wave, const isa::Instruction& inst, LaneOperation& op) {
  const Interp interp = Interp::unpack(inst.mods.imm);
  const auto single = [&](unsigned parameter, LaneId lane) {
    return parameterOf(wave, interp, parameter, lane);
  };
  const auto widen = [&](uint32_t word) {
    return convertFloat<uint32_t>(halfOf(word, interp.high));
  };
  const auto half = [&](unsigned parameter, LaneId lane) { return widen(single(parameter, lane)); };
  switch (inst.opcode) {
    case V_INTERP_MOV_F32:
      op.apply([&](LaneId lane) { return single(interp.parameter, lane); });
      break;
    case V_INTERP_P1_F32:
      if (wave.target.has(isa::Feature::Lds16Banks) && inst.dst[0] == inst.src[0]) {
        stop("on a chip with 16 LDS banks, the result must not overwrite the coordinate");
      }
      op.apply([&](uint32_t i, LaneId lane) {
        return fusedMultiplyAdd(single(Interp::kP10, lane), i, single(Interp::kP0, lane));
      });
      break;
    case V_INTERP_P2_F32:
      op.apply([&](uint32_t j, uint32_t sum, LaneId lane) {
        return fusedMultiplyAdd(single(Interp::kP20, lane), j, sum);
      });
      break;
    case V_INTERP_P1LL_F16:
      op.apply([&](uint32_t i, LaneId lane) {
        return fusedMultiplyAdd(half(Interp::kP10, lane), i, half(Interp::kP0, lane));
      });
      break;
    case V_INTERP_P1LV_F16:
      op.apply([&](uint32_t i, uint32_t first, LaneId lane) {
        return fusedMultiplyAdd(half(Interp::kP10, lane), i, widen(first));
      });
      break;
    default:
      op.apply([&](uint32_t j, uint32_t sum, LaneId lane) {
        return static_cast<uint16_t>(
            doubleToHalf(toDouble(fusedMultiplyAdd(half(Interp::kP20, lane), j, sum)),
                         mode::kRounding.get(wave.mode) == mode::kHalvesTowardZero));
      });
  }
}

void executeExport(Wave& wave, const isa::Instruction& inst) {
  const isa::Export fields = isa::Export::unpack(inst.mods.imm);
  const EventKind kind = kindOf(fields.target);
  checkExport(wave, fields);
  Export& record = wave.launch.exports.emplace_back(Export{
      fields.target, fields.enable, fields.done, fields.validMask, fields.compressed, wave.exec()});
  for (unsigned i = 0; i < 4; ++i) {
    if (inst.src[i].isVgpr()) record.channels[i] = wave.lanes(inst.src[i]);
  }
  wave.start(kind, {},
             {inst.src[0], inst.src[1], inst.src[2], inst.src[3],
              isa::Reg::exec(wave.target.maskDwords())});
}

}  // namespace gcnc::sim
