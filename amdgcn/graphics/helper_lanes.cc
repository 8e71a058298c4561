#include "gcnc/amdgcn/graphics/helper_lanes.h"

#include <algorithm>

#include "gcnc/amdgcn/abi/machine_op.h"
#include "gcnc/ir/canonical_cfg.h"
#include "gcnc/ir/cfg_edit.h"
#include "gcnc/ir/diagnostic.h"
#include "gcnc/ir/resources.h"
#include "gcnc/ir/variables.h"

namespace gcnc::graphics {
namespace {

using ir::Block;
using ir::Inst;
using ir::Op;
using ir::Operand;
using ir::s1;
using ir::Value;

bool needsHelpers(const Inst& inst) {
  if (ir::hasSampler(inst.op)) return imageModeOf(inst).takesDerivatives();
  return inst.op == Op::Derivative || inst.op == Op::WholeQuad || inst.op == Op::QuadPermute;
}

// Those of them that do not need helpers see them if they are there.
bool crossesLanes(Op op) {
  return (op >= Op::Ballot && op <= Op::ShuffleXor && op != Op::MbcntLo && op != Op::MbcntHi) ||
         op == Op::QuadAny;
}

bool isAboutLiveness(Op op) { return op >= Op::WasLive && op <= Op::Demote; }

// Helpers do write their own scratch memory.
bool isOnlyForLiveLanes(const Inst& inst) {
  if (inst.op == Op::Export || inst.op == Op::ExportPacked || inst.op == Op::Trap) return true;
  const bool onlyOrders =
      inst.op == Op::Fence || inst.op == Op::Barrier || inst.op == Op::WaveBarrier;
  return hasTrait(inst.op, ir::kWrites) && !onlyOrders &&
         inst.access().space != AddressSpace::Private;
}

// Whether it matters to `inst` that a killed lane has really stopped.
bool noticesKill(const Inst& inst) {
  const bool mayFault = inst.op >= Op::Load && inst.op <= Op::SExtLoad &&
                        !inst.access().isSpeculatable &&
                        inst.access().space != AddressSpace::Private;
  return mayFault || crossesLanes(inst.op) || inst.block->loop != nullptr;
}

// Instructions are numbered from 1 in their marks, and zero is none.
struct Survey {
  explicit Survey(ir::Function& fn, Arena& scratch)
      : isTopLevel(scratch.array<bool>(fn.blocks.size())) {
    uint32_t number = 0;
    uint32_t reach = 0;
    for (Block* block : fn.blocks) {
      isTopLevel[block->index] = block->loop == nullptr && reach <= block->index;
      for (const Block* successor : block->successors()) reach = std::max(reach, successor->index);
      for (Inst* inst : block->insts) {
        inst->mark = ++number;
        if (inst->op == Op::Return) exit = block;
        if (inst->op >= Op::Load || block->loop != nullptr) note(*inst);
      }
    }
  }

  void note(const Inst& inst) {
    if (needsHelpers(inst)) {
      lastNeed = &inst;
      lastNoticeBeforeNeed = lastNotice;
    }
    if (noticesKill(inst)) lastNotice = inst.mark;
    if (inst.op == Op::SoftWholeQuad) lastSoftNeed = &inst;
    if (crossesLanes(inst.op)) {
      if (firstCrossing == nullptr) firstCrossing = &inst;
      lastCrossing = &inst;
    }
    asksAboutLiveness |= isAboutLiveness(inst.op);
    mayDemote |= inst.op == Op::Kill || inst.op == Op::Demote;
  }

  std::span<bool> isTopLevel;  // all lanes pass the block together, once
  Block* exit = nullptr;
  const Inst* lastNeed = nullptr;
  const Inst* lastSoftNeed = nullptr;
  const Inst* firstCrossing = nullptr;
  const Inst* lastCrossing = nullptr;
  uint32_t lastNotice = 0;
  uint32_t lastNoticeBeforeNeed = 0;
  bool asksAboutLiveness = false;
  bool mayDemote = false;
};

class HelperLowering {
 public:
  HelperLowering(abi::PassContext& ctx, const Survey& survey)
      : ctx_(ctx), fn_(ctx.fn), survey_(survey), out_(ctx.fn), old_(ctx.scratch) {}

  void run() {
    if (survey_.lastNeed != nullptr) placeCut();
    if (survey_.exit != nullptr) return_ = &survey_.exit->terminator();
    const uint32_t blockCount = fn_.blocks.size();
    // New blocks spoil the dominator tree only for themselves.
    for (uint32_t index = 0; index < blockCount; ++index) rewrite(*fn_.blocks[index]);
    if (killed_ != nullptr) finishKilledBlock();
    if (fn_.variables.empty()) return;
    if (!fn_.hasCanonicalCfg) ir::canonicalizeCfg(fn_, ctx_.scratch);
    ir::promoteVariables(fn_, ctx_.scratch);
  }

 private:
  // The instruction that the cut precedes.
  const Inst* cutAfter(const Inst& last) const {
    for (const Block* block : std::span(fn_.blocks).subspan(last.block->index)) {
      if (!survey_.isTopLevel[block->index]) continue;
      if (block != last.block) return block->insts[block->phis().size()];
      return block->insts[last.mark + 1 - block->insts[0]->mark];
    }
    return nullptr;
  }

  void placeCut() {
    const auto later = [](const Inst* a, const Inst* b) {
      return b != nullptr && b->mark > a->mark ? b : a;
    };
    const Inst* last = later(survey_.lastNeed, survey_.lastSoftNeed);
    lastNeed_ = last->mark;
    cut_ = cutAfter(*last);
    // A lane that one such operation has picked must still be there for the next.
    if (cut_ != nullptr && survey_.firstCrossing != nullptr &&
        survey_.firstCrossing->mark < cut_->mark) {
      cut_ = cutAfter(*later(last, survey_.lastCrossing));
    }
    // An endless loop follows the return, or there is no return.
    if (cut_ == nullptr && survey_.exit != nullptr) {
      const auto insts = std::span(survey_.exit->insts).subspan(survey_.exit->phis().size());
      cut_ = insts.front();
      for (size_t n = 0; n + 1 < insts.size(); ++n) {
        if (needsHelpers(*insts[n]) || crossesLanes(insts[n]->op)) cut_ = insts[n + 1];
      }
    }
    if (cut_ != nullptr) cutBlock_ = cut_->block;
    lastStrictKill_ = cut_ == cutAfter(*survey_.lastNeed) && cutBlock_ == survey_.lastNeed->block
                          ? survey_.lastNoticeBeforeNeed
                          : survey_.lastNotice;
  }

  void rewrite(Block& block) {
    hasHelpers_ = survey_.lastNeed != nullptr &&
                  (cutBlock_ == nullptr || cutBlock_ == &block || !cutBlock_->dominates(block));
    isTopLevel_ = survey_.isTopLevel[block.index];
    out_.rewrite(block, old_);
    if (block.index == 0 && hasHelpers_) startHelpers();
    for (uint32_t index = 0; index < old_.size(); ++index) {
      Inst& inst = *old_[index];
      out_.origin = inst.origin;
      if (&inst == cut_) stopHelpers();
      if (isAboutLiveness(inst.op)) {
        lower(inst);
      } else if (hasHelpers_ && isOnlyForLiveLanes(inst)) {
        index += guard(std::span(old_).subspan(index)) - 1;
      } else {
        out_.append(inst);
      }
    }
  }

  void startHelpers() {
    wasLive_ = out_.emit(Op::WasLive, s1, {});
    if (survey_.mayDemote) liveVariable_ = newVariable(wasLive_);
  }

  void stopHelpers() {
    if (survey_.mayDemote) {
      kill(isLive());
    } else {
      keepLanes(wasLive_);
      // Selection takes the mask of a comparison in the same block to hold no other lanes.
      if (survey_.lastCrossing != nullptr) {
        Block& next = addContinuation();
        out_.br(next);
        out_.appendTo(next);
      }
    }
    hasHelpers_ = false;
  }

  uint32_t newVariable(Value first) {
    fn_.variables.push_back(fn_.typeOf(first));
    out_.inst(Op::WriteVariable, 0, {first}, fn_.variables.size() - 1);
    return fn_.variables.size() - 1;
  }

  Value isLive() {
    if (!hasHelpers_) return fn_.constant(s1, 1);
    return survey_.mayDemote ? out_.emit(Op::ReadVariable, s1, {}, liveVariable_) : wasLive_;
  }

  void lower(const Inst& inst) {
    if (inst.defCount != 0) {
      const Value value = inst.op == Op::WasLive && wasLive_ ? wasLive_ : isLive();
      return out_.redefine(out_.inst(Op::Copy, 1, {value}), 0, inst.def());
    }
    const Value survives = inst.use(0);
    if (fn_.constantOf(survives) == 1) return;
    ctx_.frame.outputs.killsPixels = true;
    // Shaders do sample after a discard, and expect their neighbors' coordinates to be there.
    const bool staysAsHelper = inst.op == Op::Demote || inst.mark > lastStrictKill_;
    const bool canStillHelp = hasHelpers_ && (inst.mark < lastNeed_ || inst.block->loop != nullptr);
    if (!canStillHelp || !staysAsHelper) return kill(survives);
    const Value live = out_.emit(Op::And, s1, {isLive(), survives});
    out_.inst(Op::WriteVariable, 0, {live}, liveVariable_);
    // Only where all lanes run can a quad tell that it has no live one.
    if (isTopLevel_) kill(out_.emit(Op::QuadAny, s1, {live}));
  }

  // The current block's edges move to the new one, for the old terminator to follow.
  Block& addContinuation() {
    Block& next = fn_.addBlock();
    moveSuccessors(fn_, out_.block(), next);
    return next;
  }

  // Even for a constant both edges stay, which keeps every block ahead of the one that returns.
  void kill(Value survives) {
    if (killed_ == nullptr) killed_ = &fn_.addBlock();
    Block& next = addContinuation();
    out_.brCond(survives, next, *killed_);
    out_.appendTo(next);
  }

  void keepLanes(Value mask) {
    const bool isWave32 = ctx_.target.waveSize == 32;
    const Operand exec = abi::physical(isa::Reg::exec(ctx_.target.maskDwords()));
    out_.inst(abi::toOp(isWave32 ? isa::Opcode::S_AND_B32 : isa::Opcode::S_AND_B64), 1,
              {exec, mask})
        .defs()[0] = exec;
  }

  bool mayReachScratch(const Inst& inst) const {
    return inst.op >= Op::Store && inst.op <= Op::AtomicCmpXchg &&
           inst.access().space == AddressSpace::Flat && !fn_.stackObjects.empty() &&
           ctx_.target.gen >= isa::Gen::Gfx9;
  }

  // Puts the first instruction in an `if`, with those right after it that can share it. Returns
  // their number.
  uint32_t guard(std::span<Inst* const> insts) {
    Inst& first = *insts[0];
    const auto canShare = [&](const Inst* inst) {
      return inst->defCount == 0 && isOnlyForLiveLanes(*inst) && !mayReachScratch(*inst);
    };
    uint32_t count = 1;
    while (canShare(&first) && insts[count] != cut_ && canShare(insts[count])) ++count;

    Value runs = isLive();
    if (mayReachScratch(first)) {
      const Value address = first.use(first.op == Op::Store ? 1 : 0);
      const Value flat = out_.emit(Op::Bitcast, Type::pointer(AddressSpace::Flat), {address});
      runs = out_.emit(Op::Or, s1, {runs, out_.emit(Op::IsPrivate, s1, {flat})});
    }
    Block& join = addContinuation();
    Block& taken = fn_.addBlock();
    out_.brCond(runs, taken, join);
    out_.appendTo(taken);
    for (Inst* inst : insts.first(count)) out_.append(*inst);
    out_.br(join);
    out_.appendTo(join);
    if (first.defCount != 0) joinResult(first);
    return count;
  }

  // A helper's compare-and-swap seems to succeed, so that it does not try for ever.
  void joinResult(Inst& atomic) {
    const Value result = atomic.def();
    const Type type = fn_.typeOf(result);
    const bool compares = atomic.op == Op::AtomicCmpXchg || atomic.op == Op::BufferCmpXchg ||
                          atomic.op == Op::ImageCmpXchg;
    const Value ofHelpers = compares ? atomic.use(atomic.useCount - 2) : fn_.undef(type);
    const Value ofLiveLanes = out_.define(atomic, 0, type);
    out_.redefine(out_.inst(Op::Phi, 1, {ofHelpers, ofLiveLanes}), 0, result);
  }

  void finishKilledBlock() {
    const uint32_t firstResult = fn_.variables.size();
    const bool isPart = !fn_.results.empty();
    for (const ir::Parameter& result : fn_.results) fn_.variables.push_back(result.type);
    uint32_t survived = 0;
    if (isPart) {
      out_.appendTo(fn_.entry());
      survived = newVariable(fn_.constant(s1, 0));
      tuckBeforeTerminator(fn_.entry());
    }
    if (return_ != nullptr) {
      if (!isPart) checkNothingFollowsReturn();
      out_.appendTo(*return_->block);
      return_->block->insts.pop_back();
      for (unsigned n = 0; n < return_->useCount; ++n)
        out_.inst(Op::WriteVariable, 0, {return_->use(n)}, firstResult + n);
      isPart ? out_.inst(Op::WriteVariable, 0, {fn_.constant(s1, 1)}, survived)
             : out_.inst(abi::toOp(isa::Opcode::S_ENDPGM), 0, {});
      out_.br(*killed_);
    }

    out_.appendTo(*killed_);
    if (isPart) keepLanes(out_.emit(Op::ReadVariable, s1, {}, survived));
    const std::span<Operand> results = ctx_.scratch.array<Operand>(fn_.results.size());
    for (unsigned n = 0; n < results.size(); ++n)
      results[n] = out_.emit(Op::ReadVariable, fn_.results[n].type, {}, firstResult + n);
    out_.inst(Op::Return, 0, std::span<const Operand>(results));
    ctx_.frame.outputs.endsWithNullExport = !isPart;
  }

  // The program ends before the wave gets to a loop that lies after the return.
  void checkNothingFollowsReturn() const {
    for (const Block* block : fn_.blocks) {
      for (const Inst* inst : block->insts) {
        if (inst->mark > return_->mark && isOnlyForLiveLanes(*inst)) {
          ir::failAt(fn_, *inst, ErrorKind::Unsupported,
                     "it has an effect in a loop that only a kill ends; give the loop an exit");
        }
      }
    }
  }

  abi::PassContext& ctx_;
  ir::Function& fn_;
  const Survey& survey_;
  ir::Emitter out_;
  Vec<Inst*> old_;

  const Inst* cut_ = nullptr;
  const Block* cutBlock_ = nullptr;
  uint32_t lastNeed_ = 0;
  uint32_t lastStrictKill_ = 0;  // nothing can tell a later one from a demotion
  Inst* return_ = nullptr;
  Block* killed_ = nullptr;
  Value wasLive_;
  uint32_t liveVariable_ = 0;
  bool hasHelpers_ = false;  // this and the next: at the instruction in hand
  bool isTopLevel_ = false;
};

}  // namespace

void lowerHelperLanes(abi::PassContext& ctx) {
  if (ctx.fn.attributes.convention != ir::Convention::Pixel) return;
  const Survey survey(ctx.fn, ctx.scratch);
  if (survey.lastNeed != nullptr || survey.asksAboutLiveness) HelperLowering(ctx, survey).run();
}

}  // namespace gcnc::graphics
