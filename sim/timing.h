// The figures behind the cycle estimate. docs/simulator.md gives the method.
#pragma once

#include <algorithm>
#include <cstdint>

#include "gcnc/amdgcn/isa/target.h"
#include "gcnc/sim/counters.h"

namespace gcnc::sim {

// The cycles for which an instruction keeps its wave from issuing the next.
inline unsigned issueCycles(const isa::Instruction& inst, const isa::Target& target) {
  using enum isa::Opcode;
  const isa::OpcodeInfo& info = isa::infoOf(inst.opcode);
  // A GCN SIMD has 16 lanes and is visited every fourth cycle; an RDNA one has 32.
  const bool isRdna = target.gen >= isa::Gen::Gfx10;
  const unsigned slot = isRdna ? 1 : 4;
  if (inst.opcode == S_NOP) return slot * (1 + (inst.mods.imm & 15));
  if (info.isSalu() || info.isSmem()) return slot;
  const unsigned pass = isRdna ? target.waveSize / 32 : 4;
  if (info.has(isa::kF64Rate)) return pass * (target.has(isa::Feature::HalfRate64) ? 2 : 16);
  const bool isSlowFma = inst.opcode == V_FMA_F32 && !target.has(isa::Feature::FastFma32);
  return info.has(isa::kTranscendental | isa::kQuarterRate) || isSlowFma ? 4 * pass : pass;
}

inline constexpr unsigned kTakenBranchCycles = 16;

// From the start of an event until its counter falls.
constexpr unsigned latencyOf(EventKind kind) {
  switch (kind) {
    case EventKind::VectorMemory:
    case EventKind::VectorStore: return 320;
    case EventKind::Lds:
    case EventKind::UnorderedFlat: return 64;
    case EventKind::ScalarMemory: return 40;
    default: return 16;
  }
}

// The other resident waves issue while one stalls, until the SIMD is busy all the time.
constexpr uint64_t shareOfSimd(uint64_t busyCycles, uint64_t elapsedCycles, unsigned occupancy) {
  return std::max(busyCycles, elapsedCycles / occupancy);
}

}  // namespace gcnc::sim
