// Separates instructions that the hardware does not keep apart by itself.
//
// Needs: the waits in place, since they cure some hazards for free.
// Leaves: no hazard on any path, and none for the driver's code that the program falls into.
// Costs: one walk for each family of hazards that the chip has, and a second over some blocks.
#pragma once

#include "gcnc/amdgcn/isa/program.h"
#include "gcnc/amdgcn/isa/target.h"

namespace gcnc::sync {

void cureHazards(isa::Program& program, const isa::Target& target, Arena& scratch);

}  // namespace gcnc::sync
