// Gives each value a register bank.
//
// Needs:  legal IR with a canonical control-flow graph.
// Leaves: uniformity analysed; a bank on every value; a copy or a readfirstlane wherever an operand
//   cannot take the bank that it has. Nothing is deleted. Scalar registers and lane masks are
//   written for the whole wave, so where lanes arrive at different times (after a divergent loop,
//   or at a phi of a block where they wait) such values travel in VGPRs.
// Costs:  two walks, one more in greedy mode, and usually none more for loops.
#pragma once

#include "gcnc/amdgcn/abi/pass_context.h"

namespace gcnc::regbank {

void assignBanks(abi::PassContext& ctx);

// Refuses legal IR whose banks, given by hand, selection cannot take.
void checkBanks(const abi::PassContext& ctx);

}  // namespace gcnc::regbank
