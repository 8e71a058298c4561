// The first half of bank assignment: the choice between each instruction's two forms.
//
// Fast mode takes the scalar form when all operands are in SGPRs. Greedy mode also looks at the
// users: it takes the vector form where that saves a copy to a VGPR, and pays for a readfirstlane
// where enough work then moves to the scalar unit.
#pragma once

#include "gcnc/amdgcn/abi/pass_context.h"

namespace gcnc::regbank {

void chooseBanks(abi::PassContext& ctx);

}  // namespace gcnc::regbank
