// Rewrites generic instructions until selection accepts them all. rule_table.cc says how.
//
// Needs:  valid IR after expandToLoops() and lowering of the calling convention; a canonical
//         control-flow graph, or a single block, which may lack a terminator.
// Leaves: the same graph, in which every instruction is legal. Types agree only in size
//         from here on, and dead results stay. What the chip cannot do is an error.
// Costs:  one forward walk, with one table look-up for an instruction that is legal already.
#pragma once

#include "gcnc/amdgcn/abi/pass_context.h"

namespace gcnc::legalizer {

void legalize(abi::PassContext& ctx);

// Throws an Internal error at the first instruction that is not legal.
void verifyLegality(abi::PassContext& ctx);

}  // namespace gcnc::legalizer
