#include "gcnc/amdgcn/sync/hazards.h"

#include "gcnc/amdgcn/sync/hazard_families.h"

namespace gcnc::sync {

void cureHazards(isa::Program& program, const isa::Target& target, Arena& scratch,
                 bool mayFollowPart) {
  // In this order, what one step inserts may spare the next its own cure, and never needs one.
  workAroundGfx10Bugs(program, target, scratch);
  insertWaitStates(program, target, mayFollowPart, scratch);
  breakReplayClauses(program, target, scratch);
}

}  // namespace gcnc::sync
