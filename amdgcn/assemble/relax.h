// Makes every branch encodable.
#pragma once

#include <cstdint>

#include "gcnc/amdgcn/isa/program.h"
#include "gcnc/amdgcn/isa/target.h"

namespace gcnc::assemble {

// `displacement` is in dwords from the instruction after the branch.
bool canEncodeBranch(int64_t displacement, const isa::Target& target);

// Replaces the branches that may be out of reach by jumps through the program's spare SGPRs, and
// pads those that would meet the chip's displacement bug. Renumbers the blocks.
void relaxBranches(isa::Program& program, const isa::Target& target, Arena& scratch);

}  // namespace gcnc::assemble
