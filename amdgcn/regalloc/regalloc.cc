#include "gcnc/amdgcn/regalloc/regalloc.h"

#include "gcnc/amdgcn/regalloc/assign.h"
#include "gcnc/amdgcn/regalloc/hoist_loads.h"
#include "gcnc/amdgcn/regalloc/registers.h"
#include "gcnc/amdgcn/regalloc/units.h"

namespace gcnc::regalloc {
namespace {

bool tryWithoutSpills(abi::PassContext& ctx, const Units& units) {
  const Budget budget(ctx, units, false);
  for (const File file : {File::Scalar, File::Vector, File::WholeWave}) {
    if (units.pressure[static_cast<unsigned>(file)] >
        budget.countOf(file) + (file == File::Scalar ? 2 : 0)) {
      return false;
    }
  }
  try {
    assignRegisters(ctx, units, budget);
    return true;
  } catch (const OutOfRegisters&) {
    return false;
  }
}

}  // namespace

void allocateRegisters(abi::PassContext& ctx) {
  Units units = numberUnits(ctx);
  findLiveness(ctx.fn, *ctx.waveGraph, units, ctx.scratch);
  if (ctx.options.optimizes) hoistLoads(ctx, units);
  if (!tryWithoutSpills(ctx, units)) assignRegisters(ctx, units, Budget(ctx, units, true));
}

}  // namespace gcnc::regalloc
