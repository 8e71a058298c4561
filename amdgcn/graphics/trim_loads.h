// Makes loads from buffers and images fetch only the channels that are used.
//
// Needs:  legal IR without dead code.
// Leaves: the same.
// Costs:  nothing without buffers and images; else one walk, and one over each block that changes.
#pragma once

#include "gcnc/amdgcn/abi/pass_context.h"

namespace gcnc::graphics {

void trimLoads(abi::PassContext& ctx);

}  // namespace gcnc::graphics
