#include "gcnc/api/pipeline.h"

#include <algorithm>

#include "gcnc/ir/canonical_cfg.h"
#include "gcnc/ir/diagnostic.h"
#include "gcnc/ir/verifier.h"

namespace gcnc::api {
namespace {

// The property that a function at each stage has, as MIR spells it.
constexpr std::string_view kStageProperties[] = {"", "legalized", "regBankSelected", "selected"};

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
  if (!control.only.empty()) {
    for (const Pass* pass : control.only) {
      for (abi::PassContext* ctx : contexts) run(*pass, *ctx, control);
    }
    return {contexts.data(), contexts.size()};
  }

  // Inlining comes first for all, since an exported function may also be a callee.
  for (abi::PassContext* ctx : contexts) run(passes().front(), *ctx, control);
  // Only a kernel gives LDS variables addresses, so their other users live on only inside kernels.
  if (!module.globals.empty() && !std::ranges::all_of(module.functions, isCallable)) {
    contexts.eraseIf(
        [](const abi::PassContext* ctx) { return isCallable(&ctx->fn) && namesLds(ctx->fn); });
  }
  for (abi::PassContext* ctx : contexts) runRest(*ctx, control);
  return {contexts.data(), contexts.size()};
}

}  // namespace gcnc::api
