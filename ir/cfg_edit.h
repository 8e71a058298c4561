// Small changes to the control-flow graph. Each keeps predecessors, their slots and phis right, and
// clears Function::hasCanonicalCfg.
#pragma once

#include <span>
#include <utility>

#include "gcnc/ir/emitter.h"
#include "gcnc/ir/function.h"

namespace gcnc::ir {

// Which of the successors of `from` is `to`.
inline unsigned successorIndex(const Block& from, const Block& to) {
  return from.succs[0] == &to ? 0 : 1;
}

// Hands the outgoing edges of `from` to `to`, which has none. No instruction moves, so a pass that
// streams a block into several calls it once, for the block that gets the terminator.
void moveSuccessors(Function& fn, Block& from, Block& to);

// Moves the instructions from `position` on, and the outgoing edges, to a new block. `block` is
// left without a terminator.
Block& splitBlock(Function& fn, Block& block, uint32_t position);

// Puts a new block, which holds only a branch, on the edge to from.succs[successor].
Block& splitEdge(Function& fn, Block& from, unsigned successor);

// Sends the edges from `preds` to `block` through one new block. `preds` must not be empty, nor a
// view of block.preds.
Block& splitPredecessors(Function& fn, Block& block, std::span<Block* const> preds);

// Drops the edge to from.succs[successor]. A conditional branch becomes a plain one, and a plain
// one becomes Unreachable. The target's last predecessor takes the freed slot.
void removeEdge(Function& fn, Block& from, unsigned successor);

// Points an edge at `to`, whose phis need an operand for their new last predecessor.
void redirectEdge(Function& fn, Block& from, unsigned successor, Block& to);

// Emitter::phi, with a refusal if a record cannot hold that many operands.
Inst& appendPhi(Emitter& emitter, Type type, size_t predCount);

// Moves the instruction just appended to a finished block in front of its terminator.
inline void tuckBeforeTerminator(Block& block) {
  std::swap(block.insts[block.insts.size() - 2], block.insts.back());
}

}  // namespace gcnc::ir
