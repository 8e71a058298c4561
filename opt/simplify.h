// Folds constants, applies the algebraic rules, shares equal values and repeated loads, moves
// invariant values out of loops, finds cheaper addresses, and records BitFacts, all in one forward
// walk.
//
// Needs:  a canonical control-flow graph, generic or legalized.
// Leaves: the same graph, with no copy between values, and constants on the right of
//         commutative operations. Legal code stays legal. Some dead code may be left.
// Costs:  two walks, and bounded work for each instruction.
#pragma once

#include "gcnc/ir/function.h"

namespace gcnc::opt {

void simplify(ir::Function& fn, Arena& scratch);

}  // namespace gcnc::opt
