// Inserts the s_waitcnt instructions that memory results and export sources need.
//
// Needs: physical registers. Waits that are already there are taken as requests of the memory
// model: each is merged with the others at its place, and loses the counters that are idle there.
// Leaves: every wait as late and as loose as is safe on all paths, and VCCZ right at each branch on
// it. Only stores that vscnt counts may be in flight when the program returns or falls off its end.
// Costs: one walk, and a second over most loops; for each block, the registers then in flight.
#pragma once

#include "gcnc/amdgcn/isa/program.h"
#include "gcnc/amdgcn/isa/target.h"

namespace gcnc::sync {

// The caller of a callable function leaves anything in flight, the loads of the arguments too.
void insertWaits(isa::Program& program, const isa::Target& target, bool isCallable, Arena& scratch);

}  // namespace gcnc::sync
