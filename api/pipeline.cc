#include "gcnc/api/pipeline.h"

#include <algorithm>

#include "gcnc/ir/canonical_cfg.h"
#include "gcnc/ir/diagnostic.h"
#include "gcnc/ir/verifier.h"
#include "gcnc/legalizer/legalizer.h"
#include "gcnc/regbank/regbank.h"

namespace gcnc::api {
namespace {

// The property that a function at each stage has, as MIR spells it.
constexpr std::string_view kStageProperties[] = {"", "legalized", "regBankSelected", "selected"};

constexpr size_t kMaxInstructions = 2'000'000;  // of a module, with calls inlined

size_t instructionCountOf(const ir::Function& fn) {
  size_t count = 0;
  for (const ir::Block* block : fn.blocks) count += block->insts.size();
  return count;
}

bool namesLds(const ir::Function& fn) {
  for (const ir::Block* block : fn.blocks) {
    for (const ir::Inst* inst : block->insts) {
      if (inst->op == ir::Op::GlobalValue &&
          fn.module.globals[inst->aux].space == AddressSpace::Local)
        return true;
    }
  }
  return false;
}

bool isCallable(const ir::Function* fn) {
  return fn->attributes.convention == ir::Convention::Callable;
}

// MIR text may say that it has been through passes, and the next ones rely on that.
void checkClaimedStage(const abi::PassContext& ctx) {
  const ir::Stage stage = ctx.fn.stage;
  if (stage == ir::Stage::Generic || stage == ir::Stage::Selected) return;
  legalizer::verifyLegality(ctx, ErrorKind::InvalidInput);
  if (stage == ir::Stage::BanksAssigned) regbank::checkBanks(ctx);
}

void verifyAfter(const Pass& pass, const abi::PassContext& ctx) {
  try {
    ir::verify(ctx.fn, ctx.scratch, ErrorKind::Internal);
  } catch (CompileError& error) {
    error.message += fmt::format(" (after the pass {})", pass.name);
    throw;
  }
}

void run(const Pass& pass, abi::PassContext& ctx, const PassControl& control) {
  if (control.cancel != nullptr && control.cancel->load(std::memory_order_relaxed))
    fail(ErrorKind::Cancelled, "the compile was cancelled");
  PassObserver* observer = control.observer;
  ir::Function& fn = ctx.fn;
  if (fn.stage > pass.stage) return;
  if (fn.stage < pass.stage) {
    ir::failIn(fn, ErrorKind::InvalidInput, "the pass {} needs a function that is {}", pass.name,
               kStageProperties[static_cast<unsigned>(pass.stage)]);
  }
  if (pass.has(kNeedsFrame) && ctx.frame.sgprLimit == 0) {
    ir::failIn(fn, ErrorKind::InvalidInput,
               "the pass {} needs all those from lower-convention on to run with it; give MIR that "
               "is not legalized yet, or stop after instruction-select",
               pass.name);
  }

  if (observer != nullptr) observer->before(pass, ctx);
  if (pass.has(kNeedsCanonicalCfg) && !fn.hasCanonicalCfg) ir::canonicalizeCfg(fn, ctx.scratch);
  pass.run(ctx);
  if (observer != nullptr) observer->after(pass, ctx);
  if (ctx.options.verifies && !pass.has(kLeavesProgram)) verifyAfter(pass, ctx);
  ctx.scratch.reset();
}

void runRest(abi::PassContext& ctx, const PassControl& control) {
  const abi::PassOptions& options = ctx.options;
  const uint8_t leftOut =
      (options.optimizes ? 0 : kOnlyOptimizes) | (options.verifies ? 0 : kOnlyVerifies);
  for (const Pass& pass : passes().subspan(1)) {
    if (control.last != nullptr && &pass > control.last) return;
    if ((pass.traits & leftOut) == 0) run(pass, ctx, control);
  }
}

}  // namespace

ir::Module& Workspace::newModule() {
  arena_.reset();
  scratch_.reset();
  return *arena_.make<ir::Module>(arena_);
}

void Workspace::release() {
  arena_.release();
  scratch_.release();
}

std::span<const abi::PassContext* const> Workspace::compile(ir::Module& module,
                                                            const isa::Target& target,
                                                            const abi::PassOptions& options,
                                                            const PassControl& control) {
  scratch_.reset();
  if (options.verifies) ir::verify(module, scratch_);
  const isa::Target& ownTarget = *arena_.make<isa::Target>(target);
  const abi::PassOptions& ownOptions = *arena_.make<abi::PassOptions>(options);
  Vec<abi::PassContext*> contexts(arena_, module.functions.size());
  for (ir::Function* fn : module.functions) {
    if (fn->attributes.isExported)
      contexts.push_back(arena_.make<abi::PassContext>(*fn, ownTarget, ownOptions, scratch_));
  }
  for (const abi::PassContext* ctx : contexts) checkClaimedStage(*ctx);
  if (!control.only.empty()) {
    for (const Pass* pass : control.only) {
      for (abi::PassContext* ctx : contexts) run(*pass, *ctx, control);
    }
    return {contexts.data(), contexts.size()};
  }

  // Inlining comes first for all, since an exported function may also be a callee.
  for (size_t instructions = 0; abi::PassContext* ctx : contexts) {
    run(passes().front(), *ctx, control);
    instructions += instructionCountOf(ctx->fn);
    if (instructions > kMaxInstructions) {
      ir::failIn(ctx->fn, ErrorKind::OverLimit,
                 "with calls inlined, the module has over {} instructions; split it",
                 kMaxInstructions);
    }
  }
  // Only a kernel gives LDS variables addresses, so their other users live on only inside kernels.
  if (!module.globals.empty() && !std::ranges::all_of(module.functions, isCallable)) {
    contexts.eraseIf(
        [](const abi::PassContext* ctx) { return isCallable(&ctx->fn) && namesLds(ctx->fn); });
  }
  for (abi::PassContext* ctx : contexts) runRest(*ctx, control);
  return {contexts.data(), contexts.size()};
}

}  // namespace gcnc::api
