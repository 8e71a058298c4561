// Turns variables into SSA values.
//
// Needs:  a canonical control-flow graph.
// Leaves: no ReadVariable, WriteVariable or variable, and phis only where a read needs them. A read
//         that no write reaches is undefined.
// Costs:  nothing without variables; else two walks, and logarithmic time for each block that reads
//         a variable and for each operand of a new phi.
#pragma once

#include "gcnc/ir/function.h"

namespace gcnc::ir {

void promoteVariables(Function& fn, Arena& scratch);

}  // namespace gcnc::ir
