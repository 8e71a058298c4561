#include "gcnc/amdgcn/regalloc/regalloc.h"

#include <algorithm>

#include "gcnc/amdgcn/regalloc/assign.h"
#include "gcnc/amdgcn/regalloc/hoist_loads.h"
#include "gcnc/amdgcn/regalloc/units.h"
#include "gcnc/ir/diagnostic.h"

namespace gcnc::regalloc {
namespace {

constexpr unsigned kVgprLimitStep = 4;

bool mayFitWithoutSpills(const Units& units, const Budget& budget) {
  return std::ranges::all_of(std::array{File::Scalar, File::Vector, File::WholeWave},
                             [&](File file) {
                               return units.pressure[static_cast<unsigned>(file)] <=
                                      budget.countOf(file) + (file == File::Scalar ? 2 : 0);
                             });
}

bool tryToAssign(abi::PassContext& ctx, const Units& units, bool spills) {
  try {
    const Budget budget(ctx, units, spills);
    if (!spills && !mayFitWithoutSpills(units, budget)) return false;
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
  // What whole-wave code leaves of a low limit may be too little for an image's address.
  abi::Frame& frame = ctx.frame;
  while (!tryToAssign(ctx, units, false) && !tryToAssign(ctx, units, true)) {
    if (frame.vgprLimit >= frame.vgprCeiling) {
      ir::failIn(ctx.fn, ErrorKind::OverLimit,
                 "its inputs and results leave too few registers to work with");
    }
    frame.vgprLimit = std::min<unsigned>(frame.vgprLimit + kVgprLimitStep, frame.vgprCeiling);
  }
}

}  // namespace gcnc::regalloc
