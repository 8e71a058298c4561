// Whole-quad mode, kills and demotion, all as ordinary control flow.
//
// If anything takes a derivative, helper lanes fill the quads up from the start. They run like any
// other lanes as far as the cut: the first place after the last such instruction that all lanes
// pass together. Before it, what has an effect stands in an `if` on the lane being live, so the
// later passes keep the helpers' values without knowing of them. After it, a Demote is a Kill.
//
// Killed lanes branch to a new last block. The old one ends the program, so the wave reaches the
// new one only if no lane is left, and block layout puts the null export there. A shader part
// falls through instead, with only the survivors enabled.
//
// Needs:  a canonical control-flow graph, after outputs are lowered and before the convention is.
// Leaves: in a pixel shader no Kill, Demote or IsLive, and a WasLive only if it has helpers, for
//   the convention to start them. The graph may no longer be canonical.
// Costs:  one walk over a pixel shader, and one more over the blocks that change.
#pragma once

#include "gcnc/amdgcn/abi/pass_context.h"

namespace gcnc::graphics {

void lowerHelperLanes(abi::PassContext& ctx);

}  // namespace gcnc::graphics
