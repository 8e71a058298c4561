// The parts of cureHazards(). Each does nothing on a chip that does not need it.
#pragma once

#include "gcnc/amdgcn/isa/program.h"
#include "gcnc/amdgcn/isa/target.h"

namespace gcnc::sync {

void insertWaitStates(isa::Program& program, const isa::Target& target, bool mayFollowPart,
                      Arena& scratch);
void workAroundGfx10Bugs(isa::Program& program, const isa::Target& target, Arena& scratch);
void breakReplayClauses(isa::Program& program, const isa::Target& target, Arena& scratch);

}  // namespace gcnc::sync
