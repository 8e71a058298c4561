// Lowers the calling convention, and all else that depends on how a function is entered and left.
//
// Needs:  a canonical graph without calls.
// Leaves: `ctx.frame` filled, and no Argument, FrameIndex, AddrSpaceCast, Constant32 access or
// system
//         value but GetReg. Inputs are copies of physical registers at the top of the entry block.
//         Return's operands are dwords, each fixed to its register. A GlobalValue remains only for
//         a constant table, and its aux is then the offset into frame.constantData.
// Costs:  one walk, and a second over the blocks that change.
#pragma once

#include "gcnc/amdgcn/abi/pass_context.h"

namespace gcnc::abi {

// A lower limit on registers is raised to these. The SGPRs are those beyond the inputs.
inline constexpr unsigned kFewestVgprs = 24;
inline constexpr unsigned kFewestFreeSgprs = 24;

void lowerConvention(PassContext& ctx);

}  // namespace gcnc::abi
