#include "gcnc/legalizer/legalizer.h"

#include <algorithm>

#include "gcnc/ir/diagnostic.h"
#include "gcnc/ir/uniformity.h"
#include "gcnc/legalizer/rewriter.h"
#include "gcnc/support/error.h"

namespace gcnc::legalizer {
namespace {

class Walk {
 public:
  explicit Walk(abi::PassContext& ctx)
      : fn_(ctx.fn),
        r_(ctx),
        widensUniform16BitOps_(ctx.options.widensUniform16BitOps),
        pending_(ctx.scratch),
        splitPhis_(ctx.scratch) {}

  void run() {
    for (ir::Block* block : fn_.blocks) legalizeBlock(*block);
    if (!r_.hasReplacements()) return;
    // Only a phi can use a value before the walk has met it.
    for (const SplitPhi& phi : splitPhis_) fillSplitPhi(phi);
    for (const ir::Block* block : fn_.blocks) {
      for (Inst* phi : block->phis()) r_.updateOperands(*phi);
    }
  }

 private:
  // A phi that has become one for each element, or for each word.
  struct SplitPhi {
    const Inst* whole;
    Pieces pieces;
    bool isByElement;
  };

  // Null if the instruction stays as it is.
  const Rule* prepare(Inst& inst) {
    r_.updateOperands(inst);
    if (!isGeneric(inst.op)) return nullptr;
    if (widensUniform16BitOps_) [[unlikely]] {
      r_.conditions.widens16Bit =
          inst.defCount != 0 && inst.defs()[0].isValue() && !fn_.info(inst.def()).isDivergent;
    }
    const Rule& rule = r_.ruleFor(inst);
    return rule.action == Action::Legal && rule.lowering == nullptr ? nullptr : &rule;
  }

  void legalizeBlock(ir::Block& block) {
    r_.emitter.appendTo(block);
    const auto isSplit = [&](const Inst* phi) { return isWorthSplitting(*phi); };
    const std::span<Inst* const> phis = block.phis();
    if (std::any_of(phis.begin(), phis.end(), isSplit)) {
      const size_t phiCount = phis.size();
      r_.emitter.rewrite(block, pending_);
      const std::span<Inst* const> all = pending_;
      splitPhis(all.first(phiCount));
      return rewrite(all.subspan(phiCount));
    }

    // Instructions stay where they are until the first one that changes.
    for (size_t i = phis.size(); i < block.insts.size(); ++i) {
      Inst& inst = *block.insts[i];
      const Rule* rule = prepare(inst);
      if (rule == nullptr) continue;
      pending_.assign(std::span<Inst* const>(block.insts).subspan(i + 1));
      block.insts.truncate(i);
      follow(*rule, inst);
      return rewrite(pending_);
    }
  }

  void rewrite(std::span<Inst* const> insts) {
    for (Inst* inst : insts) {
      if (const Rule* rule = prepare(*inst)) {
        follow(*rule, *inst);
      } else {
        r_.emitter.append(*inst);
      }
    }
  }

  void follow(const Rule& rule, Inst& inst) {
    r_.emitter.origin = inst.origin;
    r_.follow(rule, inst);
  }

  // A whole phi would have its operands packed only for its users to take it apart again.
  bool isWorthSplitting(const Inst& phi) const {
    const Type type = fn_.typeOf(phi.def());
    if (!type.isVector() && type.bits() <= 64) return false;
    return std::any_of(phi.uses().begin(), phi.uses().end(), [&](ir::Operand use) {
      const Op op = fn_.defOf(use.value()).op;
      return hasTrait(op, ir::kElementwise) || op == Op::BuildVector || op == Op::InsertElement ||
             op == Op::Merge || op == Op::Phi;
    });
  }

  void splitPhis(std::span<Inst* const> phis) {
    const size_t first = splitPhis_.size();
    for (Inst* phi : phis) {
      if (!isWorthSplitting(*phi)) {
        r_.emitter.append(*phi);
        continue;
      }
      const Type type = fn_.typeOf(phi->def());
      const bool isByElement = type.isVector() && type.elementBits() <= 64;
      const std::span<Expr> pieces = r_.array<Expr>(isByElement ? type.count() : type.dwords());
      r_.emitter.origin = phi->origin;
      for (Expr& piece : pieces)
        piece = r_.expr(r_.emitter.phi(isByElement ? type.element() : s32, phi->useCount).def());
      splitPhis_.push_back({phi, pieces, isByElement});
    }
    for (size_t i = first; i < splitPhis_.size(); ++i) {
      const SplitPhi& phi = splitPhis_[i];
      const Type type = fn_.typeOf(phi.whole->def());
      r_.replace(phi.whole->def(), phi.isByElement ? r_.fromElements(phi.pieces, type)
                                                   : r_.fromWords(asWords(phi.pieces), type));
    }
  }

  Words asWords(Pieces pieces) {
    const std::span<Int> words = r_.array<Int>(pieces.size());
    std::copy(pieces.begin(), pieces.end(), words.begin());
    return words;
  }

  void fillSplitPhi(const SplitPhi& phi) {
    r_.emitter.origin = phi.whole->origin;
    for (unsigned slot = 0; slot < phi.whole->useCount; ++slot) {
      ir::Block& pred = *phi.whole->block->preds[slot];
      Inst& terminator = *pred.insts.pop_back();
      r_.emitter.appendTo(pred);
      const auto fill = [&](const auto& incoming) {
        for (unsigned i = 0; i < incoming.size(); ++i)
          phi.pieces[i].def().uses()[slot] = incoming[i];
      };
      const Expr whole = r_.expr(r_.resolve(phi.whole->use(slot)));
      if (phi.isByElement) {
        fill(r_.elements(whole));
      } else {
        fill(r_.words(whole));
      }
      r_.emitter.append(terminator);
    }
  }

  ir::Function& fn_;
  Rewriter r_;
  const bool widensUniform16BitOps_;
  Vec<Inst*> pending_;
  Vec<SplitPhi> splitPhis_;
};

}  // namespace

void legalize(abi::PassContext& ctx) {
  GCNC_CHECK(ctx.fn.hasCanonicalCfg || ctx.fn.blocks.size() <= 1);
  if (ctx.options.widensUniform16BitOps) ir::analyzeUniformity(ctx.fn, ctx.scratch);
  Walk(ctx).run();
  ctx.fn.stage = std::max(ctx.fn.stage, ir::Stage::Legalized);
}

void verifyLegality(const abi::PassContext& ctx, ErrorKind kind) {
  const Conditions conditions = conditionsOf(ctx);
  for (const ir::Block* block : ctx.fn.blocks) {
    for (const Inst* inst : block->insts) {
      if (!isLegalUnder(conditions, ctx.fn, *inst))
        failAt(ctx.fn, *inst, kind, "this is not legal on {}", ctx.target.chip->name);
    }
  }
}

}  // namespace gcnc::legalizer
