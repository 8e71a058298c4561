// The instructions in which a lane sees another's value, other than through DPP or memory.
#include <utility>

#include "gcnc/amdgcn/isa/fields.h"
#include "gcnc/sim/arithmetic.h"
#include "gcnc/sim/wave.h"

namespace gcnc::sim {
namespace {

using enum isa::Opcode;

bool isActive(const Wave& wave, unsigned lane) { return (wave.exec() >> lane & 1) != 0; }

// Each active lane reads the lane that `sourceOf` names, or zero if that one is inactive.
template <typename SourceOf>
void gather(Wave& wave, const isa::Instruction& inst, isa::Reg data, SourceOf sourceOf) {
  const Lanes values = wave.lanes(data);
  forEachLane(wave.exec(), [&](unsigned lane) {
    const unsigned source = sourceOf(lane);
    wave.lanes(inst.dst[0])[lane] = isActive(wave, source) ? values[source] : 0;
  });
}

// From gfx10 the halves of a wave64 permute each by itself.
unsigned addressedLane(Wave& wave, const isa::Instruction& inst, unsigned lane) {
  const unsigned span = wave.target.gen >= isa::Gen::Gfx10 ? 32 : 64;
  const uint32_t address = wave.lanes(inst.src[0])[lane] + static_cast<uint32_t>(inst.mods.imm);
  return lane / span * span + address / 4 % span;
}

void scatter(Wave& wave, const isa::Instruction& inst) {
  Lanes received{};
  forEachLane(wave.exec(), [&](unsigned lane) {
    received[addressedLane(wave, inst, lane)] = wave.lanes(inst.src[1])[lane];
  });
  forEachLane(wave.exec(), [&](unsigned lane) { wave.lanes(inst.dst[0])[lane] = received[lane]; });
}

void permuteRows(Wave& wave, const isa::Instruction& inst, uint64_t selectors) {
  const bool fetchesInactive = isa::bitAt(inst.mods.opSel, 0);
  const bool boundControl = isa::bitAt(inst.mods.opSel, 1);
  const Lanes values = wave.lanes(inst.src[0]);
  forEachLane(wave.exec(), [&](unsigned lane) {
    const unsigned source = permlaneSourceLane(selectors, lane, inst.opcode == V_PERMLANEX16_B32);
    const bool isValid = fetchesInactive || isActive(wave, source);
    if (isValid || boundControl) wave.lanes(inst.dst[0])[lane] = isValid ? values[source] : 0;
  });
}

}  // namespace

bool executeCrossLane(Wave& wave, const isa::Instruction& inst) {
  const auto scalar = [&](unsigned i) {
    return static_cast<uint32_t>(wave.read(inst, inst.src[i], isa::OperandKind::B32));
  };
  const unsigned waveSize = wave.target.waveSize;
  switch (inst.opcode) {
    case V_READFIRSTLANE_B32:  // lane 0 if none is active
      wave.write(inst.dst[0], wave.lanes(inst.src[0])[std::countr_zero(wave.exec()) % 64]);
      return true;
    case V_READLANE_B32:
      wave.write(inst.dst[0], wave.lanes(inst.src[0])[scalar(1) % waveSize]);
      return true;
    case V_WRITELANE_B32: wave.lanes(inst.dst[0])[scalar(1) % waveSize] = scalar(0); return true;
    case V_SWAP_B32:
      forEachLane(wave.exec(), [&](unsigned lane) {
        std::swap(wave.lanes(inst.dst[0])[lane], wave.lanes(inst.src[0])[lane]);
      });
      return true;
    case V_PERMLANE16_B32:
    case V_PERMLANEX16_B32:
      permuteRows(wave, inst, scalar(1) | uint64_t{scalar(2)} << 32);
      return true;
    case DS_SWIZZLE_B32:
      gather(wave, inst, inst.src[0], [&](unsigned lane) {
        return swizzleSourceLane(inst.mods.imm & 0xffff, lane, wave.target.gen >= isa::Gen::Gfx9);
      });
      break;
    case DS_BPERMUTE_B32:
      gather(wave, inst, inst.src[1],
             [&](unsigned lane) { return addressedLane(wave, inst, lane); });
      break;
    case DS_PERMUTE_B32: scatter(wave, inst); break;
    default: return false;
  }
  wave.start(EventKind::Lds, inst.dst[0]);
  return true;
}

}  // namespace gcnc::sim
