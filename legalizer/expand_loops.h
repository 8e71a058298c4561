// Expands the operations that need control flow of their own: block copies and fills, atomic
// operations that the chip or scratch lacks, division past 64 bits, and the remainder of floats.
//
// Needs:  valid generic IR in which every block ends in a terminator, or a single block.
// Leaves: none of those operations. Types are still exact. If blocks were added, the control-flow
//         graph is no longer canonical.
// Costs:  one look at each instruction's opcode, if there is nothing to do.
#pragma once

#include "gcnc/amdgcn/abi/pass_context.h"

namespace gcnc::legalizer {

void expandToLoops(abi::PassContext& ctx);

}  // namespace gcnc::legalizer
