// Gives each cycle with several entries a single new header, which passes control on by a label.
// Nothing is copied, and the graph grows by a constant factor at most.
#pragma once

#include "gcnc/ir/cycles.h"
#include "gcnc/ir/function.h"

namespace gcnc::ir {

// Every block must be reachable. The label, and the phis of blocks that get new predecessors, are
// left as variables.
void dispatchSideEntries(Function& fn, const Cycles& cycles, Arena& scratch);

// Once the graph is canonical, passes a value through a variable wherever its definition no longer
// dominates its use.
void demoteUndominatedValues(Function& fn, Arena& scratch);

}  // namespace gcnc::ir
