// Simplifies the control-flow graph.
//
// Needs:  a canonical graph, in SSA form.
// Leaves: Function::hasCanonicalCfg cleared if anything changed.
// Costs:  a look at each block, and at each instruction that moves.
#pragma once

#include "gcnc/ir/function.h"

namespace gcnc::opt {

// Removes the edges that a constant condition never takes. Returns whether there were any.
bool foldConstantBranches(ir::Function& fn);

// Turns short ifs without side effects into selects, swaps the targets of a branch on a negation,
// bypasses empty blocks and joins blocks that follow each other.
void straightenBranches(ir::Function& fn);

}  // namespace gcnc::opt
