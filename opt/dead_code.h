// Removes instructions that no side effect depends on, cycles of phis included.
//
// Needs:  any valid function.
// Leaves: the same control-flow graph. Machine instructions all stay.
// Costs:  two walks.
#pragma once

#include "gcnc/ir/function.h"

namespace gcnc::opt {

void removeDeadCode(ir::Function& fn, Arena& scratch);

}  // namespace gcnc::opt
