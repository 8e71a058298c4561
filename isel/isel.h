// Instruction selection.
//
// Needs:  legal IR with banks assigned.
// Leaves: machine instructions (see abi/machine_op.h) that obey the constant bus and the limits on
//   literals, still in SSA form. These generic operations stay, to be lowered with registers:
//   - Copy from or to a physical register, Merge (an empty operand is an undefined dword), Unmerge
//     into dwords, and Phi, whose operands are in its own bank or empty;
//   - GlobalValue, WaveBarrier, Br and Return;
//   - BrCond on a lane mask, for a divergent branch; its aux is 1 if the mask is negated.
//     A uniform branch is S_CBRANCH_SCC1 or S_CBRANCH_SCC0.
//   SCC is never live across an instruction that writes it, nor from one block into another.
// Costs:  a walk that counts uses, one that selects, and one back that drops what was folded away.
#pragma once

#include "gcnc/amdgcn/abi/pass_context.h"

namespace gcnc::isel {

void selectInstructions(abi::PassContext& ctx);

}  // namespace gcnc::isel
