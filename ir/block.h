// Basic blocks and loops.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "gcnc/ir/inst.h"
#include "gcnc/support/vec.h"

namespace gcnc::ir {

struct Loop {
  bool contains(const Block& block) const;

  Block* header = nullptr;
  Block* latch = nullptr;
  Loop* outer = nullptr;
  uint32_t depth = 1;
  bool isDivergent = false;  // lanes may leave it in different iterations
};

// Phis come first, and a terminator last. The successors of a block differ from each other.
// Edges are the paths of single lanes; the wave's path is worked out with uniformity.
struct Block {
  explicit Block(Arena& arena) : insts(arena), preds(arena) {}

  std::span<Block* const> successors() const { return {succs.data(), succCount}; }
  Inst& terminator() const { return *insts.back(); }
  std::span<Inst* const> phis() const {
    uint32_t count = 0;
    while (count < insts.size() && insts[count]->op == Op::Phi) ++count;
    return {insts.data(), count};
  }
  bool isLoopHeader() const { return loop != nullptr && loop->header == this; }
  uint32_t loopDepth() const { return loop != nullptr ? loop->depth : 0; }
  bool dominates(const Block& other) const {
    return domFirst <= other.domFirst && other.domFirst < domEnd;
  }

  Vec<Inst*> insts;
  Vec<Block*> preds;
  std::array<Block*, 2> succs{};
  std::array<uint32_t, 2> predSlots{};  // succs[n]->preds[predSlots[n]] is this block
  uint32_t succCount = 0;
  uint32_t index = 0;  // in Function::blocks

  // The rest holds while the control-flow graph is canonical: see canonical_cfg.h.
  Loop* loop = nullptr;  // the innermost
  Block* idom = nullptr;
  Block* parent = nullptr;  // in the region tree
  uint32_t regionEnd = 0;   // the index after the last block of this one's region
  uint32_t domFirst = 0;    // preorder numbers in the dominator tree
  uint32_t domEnd = 0;
  bool hasWaitingLanes = false;  // lanes may wait here for others: see wave_path.h
};

inline bool Loop::contains(const Block& block) const {
  return header->index <= block.index && block.index <= latch->index;
}

// Gives `from` its next successor. The phis of `to` need an operand for the new last predecessor.
inline void addEdge(Block& from, Block& to) {
  from.predSlots[from.succCount] = to.preds.size();
  from.succs[from.succCount++] = &to;
  to.preds.push_back(&from);
}

}  // namespace gcnc::ir
