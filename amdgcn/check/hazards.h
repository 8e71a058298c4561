// Checks the distances that the hardware needs between instructions, the sequences that gfx10.1
// gets wrong, and memory clauses. Shares no logic with the pass that cures them.
//
// Needs: a Program that checkOperands() accepts, before long branches are spelled out.
// Leaves: nothing changed; the first fault is thrown as an Internal error.
// Costs: for each instruction, a walk over the target's rules; loops are walked again.
#pragma once

#include "gcnc/amdgcn/isa/program.h"
#include "gcnc/amdgcn/isa/target.h"

namespace gcnc::check {

void checkHazards(const isa::Program& program, const isa::Target& target, Arena& scratch);

}  // namespace gcnc::check
