// Which registers the allocator may hand out, and which it keeps for its own use.
#pragma once

#include <array>

#include "gcnc/amdgcn/regalloc/reg_set.h"
#include "gcnc/amdgcn/regalloc/units.h"

namespace gcnc::regalloc {

// Thrown when a budget cannot be made, or does not let the function fit.
struct OutOfRegisters {};

struct Budget {
  // With `spills`, it sets aside what spill code needs.
  Budget(const abi::PassContext& ctx, const Units& units, bool spills);

  const RegSet& of(File file) const { return allocatable[static_cast<unsigned>(file)]; }
  unsigned countOf(File file) const;

  bool spills;
  std::array<RegSet, kFileCount> allocatable;
  // A pair that holds EXEC for a moment, or breaks a cycle of moves; with spills, a third register
  // that carries a value from one slot to another.
  isa::Reg spareSgprs;
  // With spills: these carry a value and an address to scratch memory.
  isa::Reg dataVgpr;
  isa::Reg addressVgpr;
  // With spills: VGPRs whose lanes hold SGPRs.
  std::span<const isa::Reg> laneVgprs;
  // The VGPRs from this code on are the ones for spills, and can move down once the rest is known.
  unsigned firstMovableVgpr = kRegisterCodes;
  // All the VGPRs that may be written in inactive lanes.
  std::span<const isa::Reg> wholeWaveVgprs;
};

}  // namespace gcnc::regalloc
