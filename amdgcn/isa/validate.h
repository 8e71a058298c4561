// Whether one instruction can be encoded, and means on the target what it says.
#pragma once

#include <string>

#include "gcnc/amdgcn/isa/instruction.h"
#include "gcnc/amdgcn/isa/target.h"

namespace gcnc::isa {

// The first thing that is wrong with `inst`, or an empty string. Every field may hold anything.
// The `imm` of a branch is taken as its displacement.
std::string faultOf(const Instruction& inst, const Target& target);

bool hasExportTarget(Gen gen, unsigned target);

}  // namespace gcnc::isa
