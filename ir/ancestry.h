// A tree that grows at its leaves and finds ancestors in logarithmic time. Beside its parent each
// node has one longer link, and the lengths of those follow the skew-binary numbers.
#pragma once

#include <cstdint>
#include <span>
#include <utility>

#include "gcnc/support/arena.h"

namespace gcnc::ir {

// Node 0 is the root, and a node's number is greater than its parent's.
class Ancestry {
 public:
  Ancestry(Arena& arena, size_t nodeCount) : nodes_(arena.uninitialized<Node>(nodeCount)) {
    nodes_[0] = {};
  }

  // Makes room for more nodes.
  void reserve(Arena& arena, size_t nodeCount) {
    if (nodeCount <= nodes_.size()) return;
    const std::span<Node> old = std::exchange(nodes_, arena.uninitialized<Node>(4 * nodeCount));
    std::copy(old.begin(), old.end(), nodes_.begin());
  }

  void add(uint32_t node, uint32_t parent) {
    const Node& above = nodes_[parent];
    const Node& far = nodes_[above.jump];
    const bool doubles = above.depth - far.depth == far.depth - nodes_[far.jump].depth;
    nodes_[node] = {parent, doubles ? far.jump : parent, above.depth + 1};
  }

  uint32_t parentOf(uint32_t node) const { return nodes_[node].parent; }

  // The highest proper ancestor that `accepts`, or else `node`. Whatever lies above a node that is
  // refused must be refused too.
  template <typename Predicate>
  uint32_t climbWhile(uint32_t node, Predicate accepts) const {
    while (node != 0 && accepts(nodes_[node].parent))
      node = accepts(nodes_[node].jump) ? nodes_[node].jump : nodes_[node].parent;
    return node;
  }

  // Logarithmic for a dominator tree in reverse postorder, where two chains never interleave.
  uint32_t commonAncestor(uint32_t a, uint32_t b) const {
    while (a != b) {
      if (a < b) std::swap(a, b);
      a = nodes_[a].jump >= b ? nodes_[a].jump : nodes_[a].parent;
    }
    return a;
  }

 private:
  struct Node {
    uint32_t parent = 0;
    uint32_t jump = 0;
    uint32_t depth = 0;
  };

  std::span<Node> nodes_;
};

}  // namespace gcnc::ir
