// Turns divergent control flow into EXEC masks.
//
// Needs:  selected instructions, with the loops that uniformity analysis marked divergent.
// Leaves: ctx.waveGraph, which takes over the instructions. A block where lanes wait has a gate
//   that sets EXEC, in the cheapest of these ways:
//   - not at all, if the block only ends the program;
//   - from the EXEC that its parent in the region tree ended with, if all those lanes come here;
//   - from that and the parent's condition, for the `else` of such an `if`;
//   - from a mask to which each edge adds its lanes. These masks are assigned more than once.
//   No block but a gate is entered with EXEC zero.
// Costs:  a few walks over the blocks.
#pragma once

#include "gcnc/amdgcn/abi/pass_context.h"

namespace gcnc::exec {

void lowerDivergence(abi::PassContext& ctx);

}  // namespace gcnc::exec
