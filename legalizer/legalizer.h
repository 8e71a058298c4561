// Rewrites generic instructions until selection accepts them all. rule_table.cc says how.
//
// Needs:  valid IR after expandToLoops() and lowering of the calling convention; a canonical
//         control-flow graph, or a single block, which may lack a terminator.
// Leaves: the same graph, in which isLegal() holds for every instruction. Types agree only in
//         size from here on, and dead results stay. What the chip cannot do is an error.
// Costs:  one forward walk, with one table look-up for an instruction that is legal already.
#pragma once

#include <cstdint>
#include <span>

#include "gcnc/amdgcn/abi/pass_context.h"

namespace gcnc::legalizer {

void legalize(abi::PassContext& ctx);

// Also adds 1 to `ruleCounts[n]` whenever rule n fires. There are ruleCount() rules.
void legalizeCounting(abi::PassContext& ctx, std::span<uint64_t> ruleCounts);

}  // namespace gcnc::legalizer
