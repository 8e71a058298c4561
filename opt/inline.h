// Replaces every call by a copy of its callee.
//
// Needs:  callees on which no target pass has run yet. They are not changed.
// Leaves: no Call. Recursion, and growth past kMaxInlinedSize, are refused before anything is
// copied. Costs:  one look at each instruction if there is no call; else time linear in the result.
#pragma once

#include <cstdint>

#include "gcnc/ir/function.h"

namespace gcnc::opt {

// How much inlining may add to one function, in instructions plus operands.
inline constexpr uint64_t kMaxInlinedSize = 4'000'000;

void inlineCalls(ir::Function& fn, Arena& scratch);

}  // namespace gcnc::opt
