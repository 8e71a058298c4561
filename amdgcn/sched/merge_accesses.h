// Merges loads, and stores, whose addresses differ only in their constant offsets.
//
// Needs:  selected instructions.
// Leaves: a merged load where the first of its parts stood, and a merged store where the last did.
//   A scalar load may also read gaps between its parts.
// Costs:  one walk, in which each access is held against a few open groups.
#pragma once

#include "gcnc/amdgcn/abi/pass_context.h"

namespace gcnc::sched {

void mergeAccesses(abi::PassContext& ctx);

}  // namespace gcnc::sched
