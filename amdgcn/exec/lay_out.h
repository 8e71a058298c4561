// Strings the allocated blocks and the moves on their edges together with branches.
//
// Needs:  ctx.waveGraph, with registers allocated.
// Leaves: ctx.program, without branches to the next instruction, to another branch, or round a few
//   instructions that are harmless when no lane is enabled.
// Costs:  a copy of each instruction, and a few walks over the blocks.
#pragma once

#include "gcnc/amdgcn/abi/pass_context.h"

namespace gcnc::exec {

void layOutBlocks(abi::PassContext& ctx);

}  // namespace gcnc::exec
