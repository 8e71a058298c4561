// Turns stack objects into variables, one for each dword. An object qualifies if its address is
// only offset, loaded from and stored to, and if the offsets are constant or the object is small
// enough for a chain of selects.
//
// Needs:  a canonical control-flow graph; simplified code, for its constants and BitFacts.
// Leaves: the same graph, with variables to promote. An object that has moved has no bytes.
// Costs:  nothing without stack objects; else three walks.
#pragma once

#include "gcnc/ir/function.h"

namespace gcnc::opt {

// Returns whether any object has moved.
bool moveStackToVariables(ir::Function& fn, Arena& scratch);

}  // namespace gcnc::opt
