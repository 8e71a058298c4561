#include "gcnc/amdgcn/exec/lower_divergence.h"

#include <algorithm>
#include <ranges>

#include "gcnc/amdgcn/abi/machine_op.h"
#include "gcnc/amdgcn/exec/mask_opcodes.h"
#include "gcnc/amdgcn/exec/wave_graph.h"
#include "gcnc/ir/emitter.h"
#include "gcnc/ir/wave_path.h"

namespace gcnc::exec {
namespace {

using ir::Block;
using ir::Inst;
using ir::Op;
using ir::Operand;
using ir::Value;
using Exit = WaveBlock::Exit;

enum class Gate : uint8_t { None, Unneeded, Saved, Complement, Accumulated };

struct Plan {
  ir::WavePath::Departure departure;
  Block* skipTarget = nullptr;  // where the wave goes if no lanes wait here
  WaveBlock* gateBlock = nullptr;
  Block* nextWaitingSibling = nullptr;
  Block* firstWaitingChild = nullptr;
  uint32_t regionReach = 0;  // the furthest target of an edge from the block's region
  uint32_t reachSoFar = 0;   // the same, of the block and the children that were seen
  Value mask;
  Value savedExec;  // at the end of this block
  Gate gate = Gate::None;
};

bool endsInDivergentBranch(const Block& block) {
  return block.succCount == 2 && block.terminator().op == Op::BrCond;
}

class Lowering {
 public:
  explicit Lowering(abi::PassContext& ctx)
      : ctx_(ctx),
        fn_(ctx.fn),
        graph_(*fn_.arena.make<WaveGraph>(fn_.arena)),
        masks_(maskOpcodesFor(ctx.target)),
        exec_(abi::physical(isa::Reg::exec(ctx.target.maskDwords()))) {}

  WaveGraph& run() {
    moveReturnToEnd();
    plans_ = ctx_.scratch.array<Plan>(fn_.blocks.size());
    graph_.bodies = fn_.arena.uninitialized<WaveBlock*>(fn_.blocks.size());
    for (WaveBlock*& body : graph_.bodies) body = fn_.arena.make<WaveBlock>(fn_.arena);
    graph_.blocks.reserve(size_t{2} * fn_.blocks.size());
    followWave();
    chooseGates();
    for (Block* block : fn_.blocks) {
      if (planOf(*block).gate != Gate::None) addGate(*block);
      addBody(*block);
    }
    return graph_;
  }

 private:
  Plan& planOf(const Block& block) { return plans_[block.index]; }

  // Only loops that never end can follow the return. Their lanes must still get to run.
  void moveReturnToEnd() {
    const auto returns = [](const Block* block) {
      return !block->insts.empty() && block->terminator().op == Op::Return;
    };
    Block* const* found = std::ranges::find_if(fn_.blocks, returns);
    if (found >= &fn_.blocks.back() || (*found)->terminator().useCount != 0) return;
    Block& early = **found;
    Block& last = fn_.addBlock();
    last.idom = last.parent = &fn_.entry();
    ir::Emitter out(fn_);
    out.appendTo(last);
    out.append(*early.insts.pop_back());
    out.appendTo(early);
    out.br(last);
  }

  void followWave() {
    ir::WavePath path(fn_, ctx_.scratch);
    for (Block* block : fn_.blocks) {
      Plan& plan = planOf(*block);
      if (path.enter(*block)) {
        plan.gate = Gate::Accumulated;
        plan.gateBlock = fn_.arena.make<WaveBlock>(fn_.arena);
        plan.skipTarget = path.firstWaiting();
      }
      plan.departure = path.leave(*block, endsInDivergentBranch(*block));
      for (const Block* successor : block->successors()) {
        plan.reachSoFar = std::max(plan.reachSoFar, successor->index);
      }
      plan.regionReach = plan.reachSoFar;
    }
  }

  void chooseGates() {
    const std::span<Block*> children = std::span(fn_.blocks).subspan(1);
    for (const Block* block : std::views::reverse(children)) {
      uint32_t& reach = planOf(*block->parent).regionReach;
      reach = std::max(reach, planOf(*block).regionReach);
    }
    for (Block* block : children) {
      Plan& plan = planOf(*block);
      Plan& parent = planOf(*block->parent);
      if (plan.gate != Gate::None) {
        if (onlyEndsProgram(*block)) {
          plan.gate = Gate::Unneeded;
        } else if (parent.reachSoFar <= block->index) {
          plan.gate = Gate::Saved;
          if (!parent.savedExec) parent.savedExec = newMask();
        }
        plan.nextWaitingSibling = std::exchange(parent.firstWaitingChild, block);
      }
      parent.reachSoFar = std::max(parent.reachSoFar, plan.regionReach);
    }
    for (const Block* block : children) {
      Plan& plan = planOf(*block);
      if (plan.gate == Gate::Accumulated && block->preds.size() == 1 &&
          block->preds[0] == block->parent && endsInDivergentBranch(*block->parent) &&
          planOf(*block->parent).savedExec) {
        plan.gate = Gate::Complement;
      }
    }
  }

  bool onlyEndsProgram(const Block& block) const {
    return &block == fn_.blocks.back() && block.insts.size() == 1 &&
           block.terminator().op == Op::Return && ctx_.frame.ending == abi::Ending::EndProgram;
  }

  void place(WaveBlock& placed, const Block& near) {
    placed.index = graph_.blocks.size();
    graph_.blocks.push_back(&placed);
    if (near.loop != nullptr) placed.loopStart = graph_.blockOf(*near.loop->header).index;
    current_ = &placed;
  }

  static void link(WaveBlock& from, Exit exit, WaveBlock* first, WaveBlock* second = nullptr) {
    from.exit = exit;
    from.next = {first, second};
    for (WaveBlock* target : from.successors()) target->preds.push_back(&from);
  }

  void addGate(const Block& block) {
    const Plan& plan = planOf(block);
    place(*plan.gateBlock, block);
    const Value saved = planOf(*block.parent).savedExec;
    if (plan.gate == Gate::Complement) {
      const Block& parent = *block.parent;
      emitLanesOfEdge(exec_, saved, graph_.blockOf(parent), parent.succs[0] == &block ? 0 : 1);
    } else if (plan.gate != Gate::Unneeded) {
      emit(masks_.move, exec_, {plan.gate == Gate::Saved ? saved : plan.mask});
    }
    if (plan.gate >= Gate::Complement && plan.skipTarget != nullptr) {
      link(*current_, Exit::OnExec, &graph_.blockOf(block), planOf(*plan.skipTarget).gateBlock);
    } else {
      link(*current_, Exit::Jump, &graph_.blockOf(block));
    }
  }

  void addBody(Block& block) {
    WaveBlock& body = graph_.blockOf(block);
    place(body, block);
    body.source = &block;
    body.insts.swap(block.insts);
    if (block.loop != nullptr && block.loop->latch == &block) {
      graph_.blockOf(*block.loop->header).loopEnd = body.index + 1;
    }
    if (block.succCount == 0) return;

    branch_ = body.insts.pop_back();
    if (branch_->op == Op::BrCond) {
      leaveDivergently(block, body);
    } else {
      leaveUniformly(block, body);
    }
  }

  void leaveDivergently(const Block& block, WaveBlock& body) {
    const Plan& plan = planOf(block);
    body.firstSuccessorIf = branch_->aux == 0;
    for (unsigned slot = 0; slot < 2; ++slot) {
      Plan& target = planOf(*block.succs[slot]);
      if (!plan.departure.waits[slot] || target.gate != Gate::Accumulated) continue;
      const Value lanes = newMask();
      emitLanesOfEdge(lanes, exec_, body, slot);
      if (target.mask) {
        emit(masks_.bitOr, target.mask, {target.mask, lanes});
      } else {
        target.mask = lanes;
      }
    }
    prepareMasksOfChildren(block);
    body.insts.push_back(branch_);

    WaveBlock* resume = planOf(*plan.departure.resume).gateBlock;
    body.runningSuccessor = ir::nearerSuccessor(block);
    if (plan.departure.waits[body.runningSuccessor]) {
      link(body, Exit::Jump, resume);
    } else {
      link(body, Exit::OnExec, &graph_.blockOf(*block.succs[body.runningSuccessor]), resume);
    }
  }

  void leaveUniformly(const Block& block, WaveBlock& body) {
    const Plan& plan = planOf(block);
    prepareMasksOfChildren(block);
    std::array<WaveBlock*, 2> next{};
    for (unsigned slot = 0; slot < block.succCount; ++slot) {
      const Plan& target = planOf(*block.succs[slot]);
      next[slot] = plan.departure.waits[slot] ? planOf(*plan.departure.resume).gateBlock
                                              : &graph_.blockOf(*block.succs[slot]);
      if (!plan.departure.waits[slot] || target.gate != Gate::Accumulated) continue;
      if (block.succCount == 2) {  // the `or` would overwrite the SCC that the branch reads
        WaveBlock& arm = *fn_.arena.make<WaveBlock>(fn_.arena);
        place(arm, block);
        link(arm, Exit::Jump, std::exchange(next[slot], &arm));
      }
      emit(masks_.bitOr, target.mask, {target.mask, exec_});
    }
    body.firstSuccessorIf = branch_->op != abi::toOp(isa::Opcode::S_CBRANCH_SCC0);
    link(body, block.succCount == 2 ? Exit::OnScc : Exit::Jump, next[0], next[1]);
  }

  // Every path to a block passes its parent, and does so before any lanes wait at it.
  void prepareMasksOfChildren(const Block& block) {
    const Plan& plan = planOf(block);
    for (Block* child = plan.firstWaitingChild; child != nullptr;
         child = planOf(*child).nextWaitingSibling) {
      Plan& waiting = planOf(*child);
      if (waiting.gate != Gate::Accumulated || waiting.mask) continue;
      waiting.mask = newMask();
      emit(masks_.move, waiting.mask,
           {abi::physical(isa::Reg::integer(0, ctx_.target.maskDwords()))});
    }
    if (plan.savedExec) emit(masks_.move, plan.savedExec, {exec_});
  }

  // Those of `lanes` that take successor `slot` of a block that ends in a divergent branch.
  void emitLanesOfEdge(Operand result, Operand lanes, const WaveBlock& block, unsigned slot) {
    const Inst& branch = &block == current_ ? *branch_ : *block.insts.back();
    emit(block.firstSuccessorIf == (slot == 0) ? masks_.bitAnd : masks_.andNot, result,
         {lanes, branch.uses()[0]});
  }

  Value newMask() {
    const Value mask = fn_.newValue(Type::scalar(ctx_.target.waveSize));
    fn_.info(mask).bank = Bank::Sgpr;
    return mask;
  }

  void emit(isa::Opcode opcode, Operand result, ir::Operands uses) {
    Inst& inst = fn_.newInst(abi::toOp(opcode), 1, uses.size());
    inst.defs()[0] = result;
    std::ranges::copy(uses, inst.uses().begin());
    if (result.isValue() && fn_.info(result.value()).def == nullptr)
      fn_.info(result.value()).def = &inst;
    current_->insts.push_back(&inst);
  }

  abi::PassContext& ctx_;
  ir::Function& fn_;
  WaveGraph& graph_;
  const MaskOpcodes masks_;
  const Operand exec_;
  std::span<Plan> plans_;
  WaveBlock* current_ = nullptr;
  Inst* branch_ = nullptr;  // of the block that is being left
};

}  // namespace

void lowerDivergence(abi::PassContext& ctx) { ctx.waveGraph = &Lowering(ctx).run(); }

}  // namespace gcnc::exec
