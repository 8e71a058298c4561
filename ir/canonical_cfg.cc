#include "gcnc/ir/canonical_cfg.h"

#include <algorithm>
#include <utility>

#include "gcnc/ir/ancestry.h"
#include "gcnc/ir/cfg_edit.h"
#include "gcnc/ir/cycles.h"
#include "gcnc/ir/diagnostic.h"
#include "gcnc/ir/emitter.h"
#include "gcnc/ir/irreducible.h"
#include "gcnc/ir/variables.h"

namespace gcnc::ir {
namespace {

void renumber(Function& fn) {
  for (uint32_t index = 0; index < fn.blocks.size(); ++index) fn.blocks[index]->index = index;
}

bool endsWith(const Block& block, Op op) {
  return !block.insts.empty() && block.terminator().op == op;
}

bool readsInput(const Inst& inst) {
  return inst.op == Op::Argument || (inst.op == Op::Copy && inst.uses()[0].isRegister());
}

void separateEntry(Function& fn) {
  Block& old = fn.entry();
  if (!old.phis().empty())
    failAt(fn, *old.insts[0], ErrorKind::InvalidInput, "the entry block cannot have a phi");
  Emitter emitter(fn);
  emitter.appendTo(fn.addBlock());
  for (Inst* inst : old.insts) {
    if (readsInput(*inst)) emitter.append(*inst);
  }
  old.insts.eraseIf([&](const Inst* inst) { return inst->block != &old; });
  emitter.br(old);
  std::swap(fn.blocks.front(), fn.blocks.back());
  renumber(fn);
}

void dropEdgesToDeadEnd(Function& fn, Block& deadEnd) {
  for (uint32_t slot = deadEnd.preds.size(); slot-- > 0;) {
    Block& pred = *deadEnd.preds[slot];
    if (pred.succCount == 2) removeEdge(fn, pred, successorIndex(pred, deadEnd));
  }
}

// `exits` end in Return or Unreachable; `model` is one of the Returns, if there is any.
void joinExits(Function& fn, std::span<Block* const> exits, const Inst* model, Arena& scratch) {
  Vec<Operand> results(scratch);
  if (model != nullptr) {
    results.assign(model->uses());
  } else {
    for (const Parameter& result : fn.results) results.push_back(fn.undef(result.type));
  }
  for (const Block* exit : exits) {
    if (endsWith(*exit, Op::Return) && exit->terminator().useCount != results.size())
      failAt(fn, exit->terminator(), ErrorKind::InvalidInput, "returns differ in their operands");
  }

  Block& joined = fn.addBlock();
  Emitter emitter(fn);
  emitter.origin = exits.back()->terminator().origin;
  emitter.appendTo(joined);
  for (uint32_t n = 0; n < results.size() && model != nullptr; ++n) {
    if (!results[n].isValue()) continue;
    const Type type = fn.typeOf(results[n].value());
    Inst& phi = appendPhi(emitter, type, exits.size());
    std::ranges::transform(exits, phi.uses().begin(), [&](const Block* exit) {
      return endsWith(*exit, Op::Return) ? exit->terminator().use(n) : fn.undef(type);
    });
    results[n].bits = phi.def().id;
  }
  emitter.inst(Op::Return, 0, std::span<const Operand>(results));
  for (Block* exit : exits) {
    exit->terminator().op = Op::Br;
    exit->terminator().useCount = 0;
    addEdge(*exit, joined);
  }
}

void unifyExits(Function& fn, Arena& scratch) {
  Vec<Block*> exits(scratch);
  const Inst* aReturn = nullptr;
  for (Block* block : fn.blocks) {
    if (block->succCount != 0) continue;
    const bool returns = endsWith(*block, Op::Return);
    if (!returns && !endsWith(*block, Op::Unreachable)) continue;
    if (!returns && block->insts.size() == 1) dropEdgesToDeadEnd(fn, *block);
    if (block->preds.empty() && block->index != 0) continue;
    exits.push_back(block);
    if (returns) aReturn = &block->terminator();
  }
  if (exits.size() > (aReturn != nullptr ? 1 : 0)) joinExits(fn, exits, aReturn, scratch);
}

// They stay in Function::blocks until the blocks are laid out.
void detachUnreachableBlocks(Function& fn, const Cycles& cycles) {
  if (cycles.postorder.size() == fn.blocks.size()) return;
  for (Block* block : fn.blocks) {
    while (!cycles.of(*block).isReachable && block->succCount != 0) removeEdge(fn, *block, 0);
  }
}

void swapTwoPredecessors(Block& block) {
  std::swap(block.preds[0], block.preds[1]);
  for (uint32_t slot = 0; slot < 2; ++slot)
    block.preds[slot]->predSlots[successorIndex(*block.preds[slot], block)] = slot;
  for (Inst* phi : block.phis()) std::swap(phi->uses()[0], phi->uses()[1]);
}

void givePreheadersAndLatches(Function& fn, const Cycles& cycles, Arena& scratch) {
  Vec<Block*> entries(scratch);
  Vec<Block*> latches(scratch);
  for (Block* header : cycles.postorder) {
    if (!cycles.of(*header).isHeader) continue;
    entries.clear();
    latches.clear();
    for (Block* pred : header->preds)
      (cycles.isBackEdge(*pred, *header) ? latches : entries).push_back(pred);

    const Cycles::Node& latch = cycles.of(*latches[0]);
    const bool isOwnLatch = latches[0] == header || (latch.enclosing == header && !latch.isHeader);
    if (latches.size() > 1 || !isOwnLatch) splitPredecessors(fn, *header, latches);
    const bool hasPreheader = entries.size() == 1 && entries[0]->succCount == 1;
    const Block* preheader = hasPreheader ? entries[0] : &splitPredecessors(fn, *header, entries);
    if (header->preds[0] != preheader) swapTwoPredecessors(*header);
  }
}

// Leaves the reachable blocks in reverse postorder, each with its loop.
void describeLoops(Function& fn, const Cycles& cycles) {
  fn.blocks.clear();
  for (uint32_t n = cycles.postorder.size(); n-- > 0;) {
    Block& block = *cycles.postorder[n];
    const Cycles::Node& node = cycles.of(block);
    block.loop = node.enclosing != nullptr ? node.enclosing->loop : nullptr;
    if (node.isHeader)
      block.loop = fn.arena.make<Loop>(&block, block.preds[1], block.loop, block.loopDepth() + 1);
    block.index = fn.blocks.size();
    fn.blocks.push_back(&block);
  }
}

// In a reducible graph back edges do not matter to dominance, so one walk is enough.
void findDominatorsAndParents(Function& fn, Arena& scratch) {
  Ancestry dominators(scratch, fn.blocks.size());
  Ancestry loops(scratch, fn.blocks.size());  // of headers, under the entry
  const auto headerOf = [](const Loop* loop) { return loop != nullptr ? loop->header->index : 0; };
  fn.entry().idom = fn.entry().parent = nullptr;
  for (Block* block : std::span(fn.blocks).subspan(1)) {
    uint32_t idom = block->preds[0]->index;
    if (block->isLoopHeader()) {
      loops.add(block->index, headerOf(block->loop->outer));
    } else {
      for (const Block* pred : block->preds) idom = dominators.commonAncestor(idom, pred->index);
    }
    dominators.add(block->index, idom);
    block->idom = block->parent = fn.blocks[idom];
    if (block->idom->loopDepth() > block->loopDepth()) {
      const uint32_t left = loops.climbWhile(headerOf(block->idom->loop), [&](uint32_t header) {
        return header > headerOf(block->loop);
      });
      block->parent = fn.blocks[left]->preds[0];
    }
  }
}

// Numbers both trees in preorder, siblings in reverse postorder, and sorts by the region tree.
void layOut(Function& fn, Arena& scratch) {
  struct Sizes {
    uint32_t region = 1;
    uint32_t dominated = 1;
  };
  const std::span<Block*> order = scratch.copy<Block*>(fn.blocks);
  const std::span<Sizes> sizes = scratch.array<Sizes>(order.size());
  for (uint32_t n = order.size(); n-- > 1;) {
    sizes[order[n]->parent->index].region += sizes[n].region;
    sizes[order[n]->idom->index].dominated += sizes[n].dominated;
  }
  // The two ends grow as children take their places.
  for (uint32_t n = 0; n < order.size(); ++n) {
    Block& block = *order[n];
    block.index = block.domFirst = 0;
    if (n != 0) {
      block.index = block.parent->regionEnd;
      block.parent->regionEnd += sizes[n].region;
      block.domFirst = block.idom->domEnd;
      block.idom->domEnd += sizes[n].dominated;
    }
    block.regionEnd = block.index + 1;
    block.domEnd = block.domFirst + 1;
    fn.blocks[block.index] = &block;
  }
}

}  // namespace

void canonicalizeCfg(Function& fn, Arena& scratch) {
  Block& entry = fn.entry();
  if (fn.blocks.size() == 1 && entry.succCount == 0 && !endsWith(entry, Op::Unreachable)) {
    entry.regionEnd = entry.domEnd = 1;
    fn.hasCanonicalCfg = true;
    return;
  }

  if (!entry.preds.empty()) separateEntry(fn);
  unifyExits(fn, scratch);
  Cycles cycles = findCycles(fn, scratch);
  detachUnreachableBlocks(fn, cycles);
  const bool isIrreducible = !cycles.sideEntries.empty();
  if (isIrreducible) {
    dispatchSideEntries(fn, cycles, scratch);
    cycles = findCycles(fn, scratch);
    GCNC_CHECK(cycles.sideEntries.empty());
  }
  givePreheadersAndLatches(fn, cycles, scratch);
  if (fn.blocks.size() != cycles.nodes.size()) cycles = findCycles(fn, scratch);

  describeLoops(fn, cycles);
  findDominatorsAndParents(fn, scratch);
  layOut(fn, scratch);
  fn.hasCanonicalCfg = true;
  if (isIrreducible) {
    demoteUndominatedValues(fn, scratch);
    promoteVariables(fn, scratch);
  }
}

}  // namespace gcnc::ir
