// The form of control-flow graph that every pass after the first few relies on.
//
// Needs:  any graph whose blocks all end in terminators.
// Leaves: a graph in which
//   - every block is reachable, and the entry has no predecessor;
//   - at most one block returns, and none ends in Unreachable;
//   - every cycle is a natural loop. Its header has exactly two predecessors: first the preheader,
//     which has no other successor, then the latch, whose innermost loop is this one;
//   - blocks lie in preorder of the region tree. A block's parent there is its immediate dominator
//     or, if that lies in loops that the block is outside of, the preheader of the outermost of
//     them. Siblings lie in an order that makes every edge but the back edges point forward, with
//     the true successor of a branch first where there is a choice.
//   So a region is a range of blocks that is entered only at its first, and a loop is the region of
//   its header and ends with its latch. The fields of Block and Loop describe all this.
// Costs:  time near-linear in blocks and edges; instructions are touched only to mend phis, and
//   values whose definition stops dominating them when an irreducible loop gets a single header.
#pragma once

#include "gcnc/ir/function.h"

namespace gcnc::ir {

void canonicalizeCfg(Function& fn, Arena& scratch);

}  // namespace gcnc::ir
