#include "gcnc/ir/irreducible.h"

#include <algorithm>
#include <utility>

#include "gcnc/ir/cfg_edit.h"
#include "gcnc/ir/emitter.h"

namespace gcnc::ir {
namespace {

uint32_t addVariable(Function& fn, Type type) {
  fn.variables.push_back(type);
  return fn.variables.size() - 1;
}

// Labels are preorder numbers in the nest of cycles, so one comparison sends a whole range of them
// on to an inner dispatcher, and one variable serves all.
class Dispatcher {
 public:
  Dispatcher(Function& fn, const Cycles& cycles, Arena& scratch)
      : fn_(fn),
        cycles_(cycles),
        scratch_(scratch),
        emitter_(fn),
        pools_(scratch),
        nodes_(scratch.array<Node>(fn.blocks.size())),
        labelVariable_(addVariable(fn, s32)) {}

  void run() {
    findTargets();
    assignLabels();
    for (const Cycles::SideEntry& entry : cycles_.sideEntries)
      reroute(lastOnEdge(*entry.from, *entry.to), *entry.to, *entry.outermost);
    for (Block* block : cycles_.postorder) {
      while (nodeOf(*block).dispatcher != nullptr && !block->preds.empty())
        reroute(*block->preds.back(), *block, *block);
    }
    for (uint32_t n = cycles_.postorder.size(); n-- > 0;) {
      if (nodeOf(*cycles_.postorder[n]).isTarget) addTarget(*cycles_.postorder[n]);
    }
    for (const Node& node : nodes_) {
      if (node.dispatcher == nullptr) continue;
      emitter_.appendTo(*node.openBlock);
      emitter_.br(*node.lastTarget);
    }
  }

 private:
  struct Node {
    uint32_t reach = 0;     // postorder of the outermost header that a side entry to it passes
    bool isTarget = false;  // of the dispatcher of the enclosing cycle
    uint32_t label = 0;
    uint32_t labelCount = 1;
    uint32_t nextLabel = 0;
    // For a header: the chain of tests, its unfinished last block, and where that is yet to go.
    Block* dispatcher = nullptr;
    Block* openBlock = nullptr;
    Block* lastTarget = nullptr;
  };

  struct Pool {
    Type type;
    Vec<uint32_t> variables;
    const Block* user = nullptr;
    uint32_t takenCount = 0;
  };

  Node& nodeOf(const Block& block) { return nodes_[block.index]; }

  void findTargets() {
    for (const Cycles::SideEntry& entry : cycles_.sideEntries) {
      uint32_t& reach = nodeOf(*entry.to).reach;
      reach = std::max(reach, cycles_.of(*entry.outermost).postorder);
    }
    for (Block* block : cycles_.postorder) {
      Block* header = cycles_.of(*block).enclosing;
      if (header == nullptr) continue;
      Node& node = nodeOf(*block);
      Node& outer = nodeOf(*header);
      outer.labelCount += node.labelCount;
      if (node.reach < cycles_.of(*header).postorder) continue;
      node.isTarget = true;
      demotePhis(*block);
      outer.reach = std::max(outer.reach, node.reach);
      if (outer.dispatcher != nullptr) continue;
      outer.dispatcher = outer.openBlock = &fn_.addBlock();
      outer.lastTarget = header;
      demotePhis(*header);
    }
  }

  void assignLabels() {
    for (uint32_t n = cycles_.postorder.size(); n-- > 0;) {
      Node& node = nodeOf(*cycles_.postorder[n]);
      if (const Block* header = cycles_.of(*cycles_.postorder[n]).enclosing) {
        node.label = nodeOf(*header).nextLabel;
        nodeOf(*header).nextLabel += node.labelCount;
      }
      node.nextLabel = node.label + 1;
    }
  }

  // A lane is on its way to one block at a time, so all blocks can share the variables of their
  // phis. Each variable costs a phi in every dispatcher.
  uint32_t takeVariable(Type type, const Block& block) {
    Pool* const* found = std::ranges::find(pools_, type, &Pool::type);
    Pool* pool = found != pools_.end()
                     ? *found
                     : pools_.push_back(scratch_.make<Pool>(Pool{type, Vec<uint32_t>(scratch_)}));
    if (std::exchange(pool->user, &block) != &block) pool->takenCount = 0;
    if (pool->takenCount == pool->variables.size())
      pool->variables.push_back(addVariable(fn_, type));
    return pool->variables[pool->takenCount++];
  }

  // The writes get a block on each edge.
  void demotePhis(Block& block) {
    if (block.insts[0]->op != Op::Phi) return;
    for (Block* pred : scratch_.copy<Block*>(block.preds))
      splitEdge(fn_, *pred, successorIndex(*pred, block));
    for (uint32_t n = 0; block.insts[n]->op == Op::Phi; ++n) {
      Inst& phi = *block.insts[n];
      const uint32_t variable = takeVariable(fn_.typeOf(phi.def()), block);
      emitter_.origin = phi.origin;
      for (uint32_t slot = 0; slot < block.preds.size(); ++slot) {
        emitter_.appendTo(*block.preds[slot]);
        emitter_.inst(Op::WriteVariable, 0, {phi.use(slot)}, variable);
        tuckBeforeTerminator(*block.preds[slot]);
      }
      phi.op = Op::ReadVariable;
      phi.useCount = 0;
      phi.aux = variable;
    }
  }

  // `from`, or the block that demotePhis() has put on its edge.
  Block& lastOnEdge(Block& from, const Block& to) const {
    for (Block* next : from.successors()) {
      if (next->index >= nodes_.size() && next->succs[0] == &to) return *next;
    }
    return from;
  }

  void reroute(Block& from, const Block& to, const Block& header) {
    Block& labeller = fn_.addBlock();
    redirectEdge(fn_, from, successorIndex(from, to), labeller);
    emitter_.origin = from.terminator().origin;
    emitter_.appendTo(labeller);
    emitter_.inst(Op::WriteVariable, 0, {fn_.constant(s32, nodeOf(to).label)}, labelVariable_);
    emitter_.br(*nodeOf(header).dispatcher);
  }

  // Targets come in the order of their labels.
  void addTarget(Block& block) {
    const Node& node = nodeOf(block);
    Node& outer = nodeOf(*cycles_.of(block).enclosing);
    emitter_.appendTo(*std::exchange(outer.openBlock, &fn_.addBlock()));
    const Value label = emitter_.emit(Op::ReadVariable, s32, {}, labelVariable_);
    const Value isEarlier = emitter_.emit(Op::ICmp, s1, {label, fn_.constant(s32, node.label)},
                                          static_cast<uint64_t>(IntPredicate::Ult));
    emitter_.brCond(isEarlier, *outer.lastTarget, *outer.openBlock);
    outer.lastTarget = node.dispatcher != nullptr ? node.dispatcher : &block;
  }

  Function& fn_;
  const Cycles& cycles_;
  Arena& scratch_;
  Emitter emitter_;
  Vec<Pool*> pools_;
  std::span<Node> nodes_;  // for the original blocks
  uint32_t labelVariable_;
};

}  // namespace

void dispatchSideEntries(Function& fn, const Cycles& cycles, Arena& scratch) {
  Dispatcher(fn, cycles, scratch).run();
}

void demoteUndominatedValues(Function& fn, Arena& scratch) {
  constexpr uint32_t kNone = UINT32_MAX;
  const std::span<uint32_t> variableOf = scratch.array<uint32_t>(fn.valueCount(), kNone);
  Emitter emitter(fn);
  // Appends a read if the operand's definition does not dominate the emitter's block.
  const auto mend = [&](Operand& operand) {
    if (!operand.isValue()) return false;
    const Value value = operand.value();
    const Block* home = fn.defOf(value).block;
    if (home == nullptr || home->dominates(emitter.block())) return false;
    if (variableOf[value.id] == kNone) variableOf[value.id] = addVariable(fn, fn.typeOf(value));
    operand.bits = emitter.emit(Op::ReadVariable, fn.typeOf(value), {}, variableOf[value.id]).id;
    return true;
  };

  Vec<Inst*> old(scratch);
  for (Block* block : fn.blocks) {
    emitter.rewrite(*block, old);
    for (Inst* inst : old) {
      if (inst->op != Op::Phi) std::ranges::for_each(inst->uses(), mend);
      emitter.append(*inst);
    }
    for (unsigned n = 0; n < block->succCount; ++n) {
      for (uint32_t i = 0; block->succs[n]->insts[i]->op == Op::Phi; ++i) {
        if (mend(block->succs[n]->insts[i]->uses()[block->predSlots[n]]))
          tuckBeforeTerminator(*block);
      }
    }
  }

  // No read is in the block of the definition, so the writes can stand at its end.
  for (uint32_t id = 0; id < variableOf.size(); ++id) {
    if (variableOf[id] == kNone) continue;
    emitter.appendTo(*fn.defOf({id}).block);
    emitter.inst(Op::WriteVariable, 0, {Value{id}}, variableOf[id]);
    tuckBeforeTerminator(emitter.block());
  }
}

}  // namespace gcnc::ir
