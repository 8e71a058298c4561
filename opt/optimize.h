// The optimisations of generic code, in order: simplify, fold and straighten branches, unroll, and
// move stack objects to registers; all again while that finds work; then remove dead code.
//
// Needs:  a canonical control-flow graph, without calls or variables.
// Leaves: the same.
// Costs:  one round for code that has been optimised before, and never more than a few.
#pragma once

#include "gcnc/ir/function.h"

namespace gcnc::opt {

void optimize(ir::Function& fn, Arena& scratch);

}  // namespace gcnc::opt
