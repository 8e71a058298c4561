// The pass table: the whole compiler, in order.
#include <algorithm>
#include <string>

#include "gcnc/amdgcn/abi/convention.h"
#include "gcnc/amdgcn/assemble/assemble.h"
#include "gcnc/amdgcn/check/allocation.h"
#include "gcnc/amdgcn/check/hazards.h"
#include "gcnc/amdgcn/check/operands.h"
#include "gcnc/amdgcn/check/waits.h"
#include "gcnc/amdgcn/exec/lay_out.h"
#include "gcnc/amdgcn/exec/lower_divergence.h"
#include "gcnc/amdgcn/graphics/fold_kills.h"
#include "gcnc/amdgcn/graphics/helper_lanes.h"
#include "gcnc/amdgcn/graphics/outputs.h"
#include "gcnc/amdgcn/graphics/trim_loads.h"
#include "gcnc/amdgcn/regalloc/regalloc.h"
#include "gcnc/amdgcn/sched/merge_accesses.h"
#include "gcnc/amdgcn/sync/hazards.h"
#include "gcnc/amdgcn/sync/waits.h"
#include "gcnc/api/pipeline.h"
#include "gcnc/ir/canonical_cfg.h"
#include "gcnc/ir/diagnostic.h"
#include "gcnc/ir/variables.h"
#include "gcnc/isel/isel.h"
#include "gcnc/legalizer/expand_loops.h"
#include "gcnc/legalizer/lane_loops.h"
#include "gcnc/legalizer/legalizer.h"
#include "gcnc/opt/dead_code.h"
#include "gcnc/opt/inline.h"
#include "gcnc/opt/optimize.h"
#include "gcnc/opt/simplify.h"
#include "gcnc/regbank/regbank.h"
#include "gcnc/support/error.h"

namespace gcnc::api {
namespace {

using abi::PassContext;
using enum ir::Stage;

template <void (*kPass)(ir::Function&, Arena&)>
void onFunction(PassContext& ctx) {
  kPass(ctx.fn, ctx.scratch);
}

void canonicalizeCfg(PassContext& ctx) {
  if (!ctx.fn.hasCanonicalCfg) ir::canonicalizeCfg(ctx.fn, ctx.scratch);
}
void insertWaits(PassContext& ctx) {
  sync::insertWaits(ctx.program, ctx.target, ctx.frame.ending == abi::Ending::Return, ctx.scratch);
}
void cureHazards(PassContext& ctx) {
  const ir::Convention convention = ctx.fn.attributes.convention;
  const bool mayFollowPart =
      convention != ir::Convention::Kernel && convention != ir::Convention::Callable;
  sync::cureHazards(ctx.program, ctx.target, ctx.scratch, mayFollowPart);
}
void assemble(PassContext& ctx) {
  assemble::assemble(ctx.program, ctx.frame.constantData, ctx.target, ctx.image, ctx.scratch);
  ctx.config = abi::configureHardware(ctx.fn, ctx.frame, ctx.program, ctx.target);
}

void checkLegality(PassContext& ctx) { legalizer::verifyLegality(ctx); }
void checkOperands(PassContext& ctx) { check::checkOperands(ctx.program, ctx.target); }
void checkWaits(PassContext& ctx) {
  check::checkWaits(ctx.program, ctx.target, ctx.frame.ending == abi::Ending::Return, ctx.scratch);
}
void checkHazards(PassContext& ctx) { check::checkHazards(ctx.program, ctx.target, ctx.scratch); }
void checkImage(PassContext& ctx) {
  check::checkImage(ctx.program, ctx.image, ctx.target, ctx.scratch);
}

// A Program does not know whose it is.
template <void (*kPass)(PassContext&)>
void namingFunction(PassContext& ctx) {
  try {
    kPass(ctx);
  } catch (const CompileError& error) {
    ir::failIn(ctx.fn, error.kind, "{}", error.message);
  }
}

constexpr uint8_t kCfg = kNeedsCanonicalCfg;
constexpr uint8_t kMachine = kNeedsFrame | kLeavesProgram;
constexpr uint8_t kCheck = kMachine | kOnlyVerifies;

// clang-format off
constexpr Pass kPasses[] = {
    {"inline",             Generic,       0,                     onFunction<opt::inlineCalls>},
    {"expand-loops",       Generic,       0,                     legalizer::expandToLoops},
    {"canonical-cfg",      Generic,       0,                     canonicalizeCfg},
    {"promote-variables",  Generic,       kCfg,                  onFunction<ir::promoteVariables>},
    {"fold-kills",         Generic,       kCfg,                  onFunction<graphics::foldKills>},
    {"lower-outputs",      Generic,       kCfg,                  graphics::lowerOutputs},
    {"optimize",           Generic,       kCfg | kOnlyOptimizes, onFunction<opt::optimize>},
    {"lower-helper-lanes", Generic,       kCfg,                  graphics::lowerHelperLanes},
    {"expand-lane-loops",  Generic,       kCfg,                  legalizer::expandLaneLoops},
    {"lower-convention",   Generic,       kCfg,                  abi::lowerConvention},
    {"legalizer",          Generic,       kCfg,                  legalizer::legalize},
    {"simplify-legal",     Legalized,     kCfg | kOnlyOptimizes, onFunction<opt::simplify>},
    {"dead-code",          Legalized,     0,                     onFunction<opt::removeDeadCode>},
    {"trim-loads",         Legalized,     kOnlyOptimizes,        graphics::trimLoads},
    {"check-legality",     Legalized,     kOnlyVerifies,         checkLegality},
    {"regbankselect",      Legalized,     kCfg,                  regbank::assignBanks},
    {"instruction-select", BanksAssigned, kCfg,                  isel::selectInstructions},
    {"merge-accesses",     Selected,      kNeedsFrame | kOnlyOptimizes, sched::mergeAccesses},
    {"lower-divergence",   Selected,      kMachine,              exec::lowerDivergence},
    {"record-selected",    Selected,      kCheck,                check::recordSelectedCode},
    {"allocate-registers", Selected,      kMachine,              regalloc::allocateRegisters},
    {"check-allocation",   Selected,      kCheck,                check::checkAllocation},
    {"lay-out-blocks",     Selected,      kMachine,              exec::layOutBlocks},
    {"check-operands",     Selected,      kCheck,                namingFunction<checkOperands>},
    {"insert-waits",       Selected,      kMachine,              insertWaits},
    {"cure-hazards",       Selected,      kMachine,              cureHazards},
    {"check-waits",        Selected,      kCheck,                namingFunction<checkWaits>},
    {"check-hazards",      Selected,      kCheck,                namingFunction<checkHazards>},
    {"assemble",           Selected,      kMachine,              assemble},
    {"check-image",        Selected,      kCheck,                namingFunction<checkImage>},
};
// clang-format on

}  // namespace

std::span<const Pass> passes() { return kPasses; }

const Pass& passNamed(std::string_view name) {
  const Pass* pass = std::ranges::find(kPasses, name, &Pass::name);
  if (pass != std::end(kPasses)) return *pass;
  std::string names;
  for (const Pass& known : kPasses) names.append(names.empty() ? "" : ", ").append(known.name);
  fail(ErrorKind::InvalidInput, "there is no pass '{}'; use one of {}", name, names);
}

}  // namespace gcnc::api
