// Rewrites generic instructions until selection accepts them all. rule_table.cc says how.
//
// Needs:  valid IR after expandToLoops() and lowering of the calling convention; a canonical
//         control-flow graph, or a single block, which may lack a terminator.
// Leaves: the same graph, in which every instruction is legal. Types agree only in size
//         from here on, and dead results stay. What the chip cannot do is an error.
// Costs:  one forward walk, with one table look-up for an instruction that is legal already.
#pragma once

#include "gcnc/amdgcn/abi/pass_context.h"
#include "gcnc/support/error.h"

namespace gcnc::legalizer {

void legalize(abi::PassContext& ctx);

// Throws an error of this kind at the first instruction that is not legal.
void verifyLegality(const abi::PassContext& ctx, ErrorKind kind = ErrorKind::Internal);

}  // namespace gcnc::legalizer
