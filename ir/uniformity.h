// Finds the values that are the same in all lanes that compute them.
//
// Needs:  a canonical control-flow graph, in SSA form.
// Leaves: ValueInfo::isDivergent, Loop::isDivergent and Block::hasWaitingLanes.
// Costs:  one walk, and usually one more for each loop nest. A nest that has not settled after a
//   few walks is taken to be divergent throughout, which is always right.
#pragma once

#include "gcnc/ir/function.h"

namespace gcnc::ir {

void analyzeUniformity(Function& fn, Arena& scratch);

// Whether the lanes in `block` may have got `value` in different iterations of a loop. It then
// differs between them even if it is uniform where it is defined.
inline bool leavesDivergentLoop(const Function& fn, Value value, const Block& block) {
  const Block* home = fn.defOf(value).block;
  if (home == nullptr) return false;
  for (const Loop* loop = home->loop; loop != nullptr && !loop->contains(block);
       loop = loop->outer) {
    if (loop->isDivergent) return true;
  }
  return false;
}

// Whether a register that is written in `home` has its value in `block` for the whole wave.
inline bool reachesWholeWave(const Block& home, const Block& block) {
  return &home == &block ||
         (home.dominates(block) && (home.loop == nullptr || home.loop->contains(block)));
}

}  // namespace gcnc::ir
