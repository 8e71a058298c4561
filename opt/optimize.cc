#include "gcnc/opt/optimize.h"

#include "gcnc/ir/canonical_cfg.h"
#include "gcnc/ir/variables.h"
#include "gcnc/opt/branches.h"
#include "gcnc/opt/dead_code.h"
#include "gcnc/opt/simplify.h"
#include "gcnc/opt/stack.h"
#include "gcnc/opt/unroll.h"

namespace gcnc::opt {
namespace {

using namespace ir;

constexpr unsigned kMaxRounds = 6;

void restoreCanonicalCfg(Function& fn, Arena& scratch) {
  if (!fn.hasCanonicalCfg) canonicalizeCfg(fn, scratch);
}

// Returns whether simplifying again may pay.
bool restructure(Function& fn, Arena& scratch, bool isLastRound) {
  bool hasChanged = foldConstantBranches(fn);
  restoreCanonicalCfg(fn, scratch);
  straightenBranches(fn);
  restoreCanonicalCfg(fn, scratch);
  hasChanged |= unrollLoops(fn, scratch);
  restoreCanonicalCfg(fn, scratch);
  // An offset may be about to become constant.
  if (hasChanged && !isLastRound) return true;
  if (!moveStackToVariables(fn, scratch)) return hasChanged;
  promoteVariables(fn, scratch);
  return true;
}

}  // namespace

void optimize(Function& fn, Arena& scratch) {
  simplify(fn, scratch);
  // A cast that nothing reads any longer would keep its stack object in memory.
  if (!fn.stackObjects.empty()) removeDeadCode(fn, scratch);
  for (unsigned round = 1; round <= kMaxRounds; ++round) {
    if (!restructure(fn, scratch, round == kMaxRounds)) break;
    removeDeadCode(fn, scratch);
    simplify(fn, scratch);
  }
  removeDeadCode(fn, scratch);
}

}  // namespace gcnc::opt
