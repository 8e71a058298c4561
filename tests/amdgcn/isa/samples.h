// Valid instructions with varied operands and modifiers.
#pragma once

#include <vector>

#include "gcnc/amdgcn/isa/instruction.h"
#include "gcnc/amdgcn/isa/target.h"

namespace gcnc::isa {

// Up to `count` of them: random instructions that the validator accepts, each written as the
// decoder gives it. The same arguments give the same list.
std::vector<Instruction> sampleInstructions(Opcode opcode, Form form, const Target& target,
                                            unsigned count);

}  // namespace gcnc::isa
