// The loops that serve a few lanes at a time: waterfalls round buffer and image operations whose
// descriptors differ between lanes, and shuffles that reach further than the chip can permute.
//
// Needs:  a canonical control-flow graph, in SSA form. No later pass may reshape the loops: what
//         stands in them must not move out, although it could for a single lane.
// Leaves: no access that says isNonUniform. The graph may no longer be canonical.
// Costs:  one walk if there may be either, and uniformity analysis if there is.
#pragma once

#include "gcnc/amdgcn/abi/pass_context.h"
#include "gcnc/legalizer/formula.h"

namespace gcnc::legalizer {

void expandLaneLoops(abi::PassContext& ctx);

Int laneId(Builder& b, const isa::Target& target);

// Whether ds_bpermute_b32 reaches every lane of the wave.
inline bool permutesWholeWave(const isa::Target& target) {
  return target.gen >= isa::Gen::Gfx8 && (target.gen < isa::Gen::Gfx10 || target.waveSize == 32);
}

}  // namespace gcnc::legalizer
