#include "gcnc/ir/verifier_cfg.h"

#include <algorithm>

#include "gcnc/ir/diagnostic.h"

namespace gcnc::ir {
namespace {

constexpr uint32_t kNone = UINT32_MAX;

// Lengauer and Tarjan's algorithm with path compression. Vertices are numbered in depth-first
// order.
class DominatorSearch {
 public:
  struct Vertex {
    const Block* block;
    uint32_t parent;
    uint32_t semi;
    uint32_t best;  // the vertex of least `semi` on the compressed path up to `ancestor`
    uint32_t ancestor = kNone;
    uint32_t bucket = kNone;  // the first vertex whose semidominator this one is
    uint32_t nextInBucket = kNone;
    uint32_t idom = 0;
  };

  DominatorSearch(const Function& fn, Arena& scratch)
      : vertices(scratch, fn.blocks.size()),
        numbers_(scratch.array<uint32_t>(fn.blocks.size(), kNone)),
        path_(scratch) {
    number(fn.entry(), scratch);
    for (uint32_t v = vertices.size() - 1; v > 0; --v) findSemidominator(v);
    for (Vertex& vertex : vertices) {
      if (vertex.idom != vertex.semi) vertex.idom = vertices[vertex.idom].idom;
    }
  }

  Vec<Vertex> vertices;

 private:
  void number(const Block& entry, Arena& scratch) {
    struct Visit {
      const Block* block;
      uint32_t parent;
    };
    Vec<Visit> stack(scratch);
    stack.push_back({&entry, 0});
    while (!stack.empty()) {
      const auto [block, parent] = stack.pop_back();
      if (numbers_[block->index] != kNone) continue;
      const uint32_t v = numbers_[block->index] = vertices.size();
      vertices.push_back({block, parent, v, v});
      for (const Block* successor : block->successors()) stack.push_back({successor, v});
    }
  }

  uint32_t bestAbove(uint32_t v) {
    if (vertices[v].ancestor == kNone) return v;
    for (uint32_t u = v; vertices[vertices[u].ancestor].ancestor != kNone; u = vertices[u].ancestor)
      path_.push_back(u);
    while (!path_.empty()) {
      Vertex& vertex = vertices[path_.pop_back()];
      const Vertex& above = vertices[vertex.ancestor];
      if (vertices[above.best].semi < vertices[vertex.best].semi) vertex.best = above.best;
      vertex.ancestor = above.ancestor;
    }
    return vertices[v].best;
  }

  void findSemidominator(uint32_t v) {
    Vertex& vertex = vertices[v];
    for (const Block* pred : vertex.block->preds) {
      const uint32_t from = numbers_[pred->index];
      if (from != kNone) vertex.semi = std::min(vertex.semi, vertices[bestAbove(from)].semi);
    }
    vertex.nextInBucket = std::exchange(vertices[vertex.semi].bucket, v);
    vertex.ancestor = vertex.parent;
    for (uint32_t u = std::exchange(vertices[vertex.parent].bucket, kNone); u != kNone;
         u = vertices[u].nextInBucket) {
      const uint32_t best = bestAbove(u);
      vertices[u].idom = vertices[best].semi < vertices[u].semi ? best : vertex.parent;
    }
  }

  std::span<uint32_t> numbers_;
  Vec<uint32_t> path_;
};

}  // namespace

CheckedCfg::CheckedCfg(const Function& fn, Arena& scratch, ErrorKind kind)
    : fn_(fn), scratch_(scratch), kind_(kind), nodes_(scratch.array<Node>(fn.blocks.size())) {
  if (fn.blocks.empty()) failIn(fn, kind, "there is no block");
  for (uint32_t i = 0; i < fn.blocks.size(); ++i) {
    if (fn.blocks[i] == nullptr || fn.blocks[i]->index != i)
      failIn(fn, kind, "block {} does not know its index", i);
    require(fn.blocks[i]->succCount <= 2, *fn.blocks[i], "has more than two successors");
  }
  for (const Block* block : fn.blocks) checkEdges(*block);
  findDominators();
  if (!fn.hasCanonicalCfg) return;
  checkDominatorFields();
  checkLoops();
  checkRegions();
}

bool CheckedCfg::isOwn(const Block* block) const {
  return block != nullptr && block->index < fn_.blocks.size() && fn_.blocks[block->index] == block;
}

void CheckedCfg::require(bool holds, const Block& block, const char* problem) const {
  if (!holds) failIn(fn_, kind_, "block {} {}", block.index, problem);
}

void CheckedCfg::checkEdges(const Block& block) const {
  require(!block.insts.empty(), block, "is empty; end it with a branch or a return");
  require(std::ranges::find(block.insts, nullptr) == block.insts.end(), block,
          "holds a null instruction");
  const Inst& last = block.terminator();
  if (isGeneric(last.op) || fn_.stage != Stage::Selected) {
    if (!hasTrait(last.op, kTerminator))
      failAt(fn_, last, kind_, "block {} ends here without a branch or a return", block.index);
    const unsigned wanted = last.op == Op::BrCond ? 2 : last.op == Op::Br ? 1 : 0;
    if (block.succCount != wanted)
      failAt(fn_, last, kind_, "block {} has {} successors, but needs {}", block.index,
             block.succCount, wanted);
  }
  if (block.succCount == 2 && block.succs[0] == block.succs[1])
    failAt(fn_, last, kind_, "both targets are the same block");

  for (unsigned n = 0; n < block.succCount; ++n) {
    const Block* successor = block.succs[n];
    require(isOwn(successor), block, "has a successor that is not in this function");
    const uint32_t slot = block.predSlots[n];
    require(slot < successor->preds.size() && successor->preds[slot] == &block, block,
            "is not where it claims to be among the predecessors of a successor");
  }
  for (uint32_t slot = 0; slot < block.preds.size(); ++slot) {
    const Block* pred = block.preds[slot];
    require(isOwn(pred), block, "has a predecessor that is not in this function");
    const unsigned n = pred->succs[0] == &block ? 0 : 1;
    require(n < pred->succCount && pred->succs[n] == &block && pred->predSlots[n] == slot, block,
            "has a predecessor that does not branch to it");
  }
}

void CheckedCfg::findDominators() {
  const DominatorSearch search(fn_, scratch_);
  const auto& vertices = search.vertices;
  const auto nodeOf = [&](uint32_t v) -> Node& { return nodes_[vertices[v].block->index]; };
  for (uint32_t v = vertices.size() - 1; v > 0; --v) {
    nodeOf(v).idom = vertices[vertices[v].idom].block;
    nodeOf(vertices[v].idom).size += ++nodeOf(v).size;
  }
  ++nodeOf(0).size;
  const std::span<uint32_t> nextChild = scratch_.array<uint32_t>(vertices.size(), 1);
  for (uint32_t v = 1; v < vertices.size(); ++v) {
    Node& node = nodeOf(v);
    node.first = nextChild[vertices[v].idom];
    nextChild[vertices[v].idom] += node.size;
    nextChild[v] = node.first + 1;
  }
}

void CheckedCfg::checkDominatorFields() const {
  require(fn_.entry().preds.empty(), fn_.entry(), "is the entry, but has a predecessor");
  const std::span<bool> isTaken = scratch_.array<bool>(fn_.blocks.size());
  unsigned returns = 0;
  for (const Block* block : fn_.blocks) {
    const Node& node = nodes_[block->index];
    require(isReachable(*block), *block, "cannot be reached");
    require(block->terminator().op != Op::Unreachable, *block, "ends in G_UNREACHABLE");
    returns += block->succCount == 0;
    require(returns <= 1, *block, "is the second that returns");
    require(block->idom == node.idom, *block, "has the wrong immediate dominator");
    const uint32_t number = block->domFirst - fn_.entry().domFirst;
    require(number < isTaken.size() && !std::exchange(isTaken[number], true) &&
                block->domEnd - block->domFirst == node.size &&
                (node.idom == nullptr ||
                 (node.idom->domFirst < block->domFirst && block->domEnd <= node.idom->domEnd)),
            *block, "has wrong numbers in the dominator tree");
  }
}

void CheckedCfg::checkLoops() const {
  const Loop* open = nullptr;
  for (const Block* block : fn_.blocks) {
    if (block->isLoopHeader()) {
      const Loop& loop = *block->loop;
      require(block->preds.size() == 2 && block->preds[1] == loop.latch &&
                  block->preds[0]->index < block->index && loop.latch->index >= block->index,
              *block, "heads a loop, but its predecessors are not a preheader and the latch");
      require(block->preds[0]->succCount == 1, *block, "has a preheader with another successor");
      require(loop.outer == open && loop.depth == (open != nullptr ? open->depth + 1 : 1) &&
                  (open == nullptr || loop.latch->index < open->latch->index),
              *block, "heads a loop that is not properly nested");
      open = &loop;
    }
    require(block->loop == open, *block, "names the wrong innermost loop");
    bool staysInLoop = open == nullptr;
    for (const Block* successor : block->successors()) {
      require(successor->index > block->index ||
                  (open != nullptr && open->latch == block && open->header == successor &&
                   dominates(*successor, *block)),
              *block, "has an edge that points back, but is no back edge of a natural loop");
      staysInLoop = staysInLoop || open->contains(*successor);
    }
    require(staysInLoop, *block, "lies in a loop whose latch it cannot reach");
    if (open != nullptr && open->latch == block) open = open->outer;
  }
}

void CheckedCfg::checkRegions() const {
  const Block* open = nullptr;
  const auto closeUpTo = [&](const Block* parent, uint32_t end) {
    for (; open != nullptr && open != parent; open = open->parent)
      require(open->regionEnd == end, *open, "has the wrong end of its region");
  };
  for (const Block* block : fn_.blocks) {
    const Block* parent = block->idom;
    for (const Loop* loop = parent != nullptr ? parent->loop : nullptr;
         loop != nullptr && !loop->contains(*block); loop = loop->outer)
      parent = loop->header->preds[0];
    require(block->parent == parent, *block, "has the wrong parent in the region tree");
    closeUpTo(parent, block->index);
    require(open == parent, *block, "is not in preorder of the region tree");
    require(!block->isLoopHeader() || block->regionEnd == block->loop->latch->index + 1, *block,
            "heads a loop that is not its region");
    open = block;
  }
  closeUpTo(nullptr, fn_.blocks.size());
}

}  // namespace gcnc::ir
