// The walk that gives registers to units, in the order of the blocks.
//
// A block starts with the registers that one of its predecessors ended with. Each instruction gets
// its operands gathered and its results placed, which may move or spill other units. Afterwards,
// moves on the edges make up for whatever the two ends of each disagree on.
#pragma once

#include "gcnc/amdgcn/regalloc/budget.h"
#include "gcnc/amdgcn/regalloc/units.h"

namespace gcnc::regalloc {

// Throws OutOfRegisters if it must spill and `budget` does not allow for that, or if an instruction
// does not fit.
void assignRegisters(abi::PassContext& ctx, const Units& units, const Budget& budget);

}  // namespace gcnc::regalloc
