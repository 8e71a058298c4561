// Turns the outputs of a vertex or a pixel shader into exports.
//
// Needs:  a canonical control-flow graph.
// Leaves: no Output. The returning block ends with exports in the formats of the attributes, with
//   the done bits in place, and with whatever export the hardware needs if the shader has none.
//   What nothing reads is left out, so that the optimizer removes how it was computed.
// Costs:  one walk, and the promotion of variables if an Output stands in another block.
#pragma once

#include "gcnc/amdgcn/abi/pass_context.h"

namespace gcnc::graphics {

void lowerOutputs(abi::PassContext& ctx);

}  // namespace gcnc::graphics
