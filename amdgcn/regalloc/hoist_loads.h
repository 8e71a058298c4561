// Moves loads, with what computes their addresses, ahead of the instructions that they do not
// depend on, so that they are in flight together.
//
// A block is cut into windows. In each, the loads that need no other load come first, then those
// that need the first, and so on, and then everything else in its old order. A window ends at a
// fence, at a store that a load cannot pass, and before its loads would cost a wave of occupancy.
//
// Needs:  units and their liveness.
// Leaves: the same. Units::pressure does not count what the loads have added.
// Costs:  a walk over the blocks that have loads, and two more over the windows that change.
#pragma once

#include "gcnc/amdgcn/regalloc/units.h"

namespace gcnc::regalloc {

void hoistLoads(const abi::PassContext& ctx, Units& units);

}  // namespace gcnc::regalloc
