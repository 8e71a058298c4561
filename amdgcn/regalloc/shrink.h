// Picks the shortest encoding that an instruction's registers allow.
#pragma once

#include "gcnc/amdgcn/isa/instruction.h"
#include "gcnc/amdgcn/isa/target.h"

namespace gcnc::regalloc {

// May exchange the first two sources, and change the opcode to one that does the same.
void shrink(isa::Instruction& inst, const isa::Target& target);

}  // namespace gcnc::regalloc
