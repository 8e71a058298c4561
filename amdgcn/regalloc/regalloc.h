// Register allocation.
//
// Every dword of every value is a unit, which is allocated, moved and spilled by itself; an
// instruction only asks that the units of each operand lie side by side while it runs. So pressure
// is exact, and any function fits as long as its largest instruction does. If that one does not,
// the limit on VGPRs is raised.
//
// Needs:  ctx.waveGraph.
// Leaves: the graph's code, the moves on its edges, and the register and scratch counts of
//   ctx.program.
// Costs:  a walk each to number units, to find where they die, and to assign them; for each block,
//   time in proportion to the registers in use. A function that turns out to need spilling is
//   assigned a second time.
#pragma once

#include "gcnc/amdgcn/abi/pass_context.h"

namespace gcnc::regalloc {

void allocateRegisters(abi::PassContext& ctx);

}  // namespace gcnc::regalloc
