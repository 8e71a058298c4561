// Finds the nest of cycles of any control-flow graph, in one depth-first search.
//
// A cycle's header is its first block that the search meets, and its body is every descendant of
// the header that leads back to it. This is Havlak's forest, with Ramalingam's way of staying
// near-linear on irreducible graphs.
#pragma once

#include <cstdint>
#include <span>

#include "gcnc/ir/function.h"
#include "gcnc/support/vec.h"

namespace gcnc::ir {

struct Cycles {
  struct Node {
    Block* enclosing = nullptr;  // the header of the innermost cycle around it, but for its own
    uint32_t postorder = 0;
    bool isReachable = false;
    bool isHeader = false;
  };

  // An edge that enters cycles elsewhere than at their headers.
  struct SideEntry {
    Block* from;
    Block* to;
    Block* outermost;  // the header of the largest such cycle
  };

  const Node& of(const Block& block) const { return nodes[block.index]; }
  bool isBackEdge(const Block& from, const Block& to) const {
    return of(from).postorder <= of(to).postorder;
  }

  std::span<Node> nodes;       // by Block::index
  Vec<Block*> postorder;       // of the reachable blocks; a false successor before a true one
  Vec<SideEntry> sideEntries;  // none if the graph is reducible
};

Cycles findCycles(const Function& fn, Arena& scratch);

}  // namespace gcnc::ir
