// Separates instructions that the hardware does not keep apart by itself.
//
// Needs: the waits in place, since they cure some hazards for free.
// Leaves: no hazard on any path. Where the program falls into another shader part, two are left for
//         that part to cure, since few parts meet them: DPP on a VGPR just written, and on gfx6 a
//         scalar buffer load through a descriptor just written.
// Costs: one walk for each family of hazards that the chip has, and a second over some blocks.
#pragma once

#include "gcnc/amdgcn/isa/program.h"
#include "gcnc/amdgcn/isa/target.h"

namespace gcnc::sync {

void cureHazards(isa::Program& program, const isa::Target& target, Arena& scratch,
                 bool mayFollowPart = false);

}  // namespace gcnc::sync
