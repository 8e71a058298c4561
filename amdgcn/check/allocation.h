// Checks that every instruction finds in its registers the values that were selected for it.
// Shares no logic with the allocator: it reads the emitted code, and knows nothing of liveness.
//
// It walks backward with a set of demands, each of the form "this place must hold that dword". A
// use adds one, a move or a phi passes one on, and a definition meets one. It is a fault if
// anything else writes the place, if two demands disagree, or if one reaches the entry unmet.
// Demands follow lane edges, but for those on places that are written regardless of EXEC, which
// follow wave edges.
//
// Needs: ctx.waveGraph, recorded before registers are allocated, and not yet laid out.
// Leaves: nothing changed; the first fault is thrown as an Internal error.
// Costs: for each block, its instructions and the places in use; loops are walked again for as
//   long as their demands grow.
#pragma once

#include "gcnc/amdgcn/abi/pass_context.h"

namespace gcnc::check {

// Fills in WaveBlock::selected.
void recordSelectedCode(abi::PassContext& ctx);

void checkAllocation(abi::PassContext& ctx);

}  // namespace gcnc::check
