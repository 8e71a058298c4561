// Unrolls in full the innermost loops that have one exit and a small, constant number of
// iterations. A loop that reaches into a stack object may grow more, since the object may then go
// to registers.
//
// Needs:  a canonical control-flow graph, in SSA form.
// Leaves: Function::hasCanonicalCfg cleared if anything changed.
// Costs:  a look at each loop, and at most kMaxUnrollGrowth new instructions.
#pragma once

#include <cstdint>

#include "gcnc/ir/function.h"

namespace gcnc::opt {

inline constexpr uint32_t kMaxUnrollGrowth = 16384;

// Returns whether anything changed.
bool unrollLoops(ir::Function& fn, Arena& scratch);

}  // namespace gcnc::opt
