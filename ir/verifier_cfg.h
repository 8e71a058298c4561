// The verifier's view of the control-flow graph. It shares no code with canonicalizeCfg(), whose
// work it checks.
#pragma once

#include <cstdint>
#include <span>

#include "gcnc/ir/function.h"
#include "gcnc/support/error.h"

namespace gcnc::ir {

class CheckedCfg {
 public:
  // Throws unless blocks and edges are well formed, and canonical if the function says so.
  CheckedCfg(const Function& fn, Arena& scratch, ErrorKind kind);

  // As in LLVM, everything dominates a block that cannot be reached.
  bool dominates(const Block& upper, const Block& lower) const {
    const Node& node = nodes_[upper.index];
    return !isReachable(lower) || nodes_[lower.index].first - node.first < node.size;
  }

 private:
  // Of the dominator tree.
  struct Node {
    const Block* idom = nullptr;
    uint32_t first = 0;  // in preorder
    uint32_t size = 0;   // of the subtree; zero if the block cannot be reached
  };

  bool isReachable(const Block& block) const { return nodes_[block.index].size != 0; }
  bool isOwn(const Block* block) const;
  void require(bool holds, const Block& block, const char* problem) const;
  void checkEdges(const Block& block) const;
  void findDominators();
  void checkDominatorFields() const;
  void checkLoops() const;
  void checkRegions() const;

  const Function& fn_;
  Arena& scratch_;
  const ErrorKind kind_;
  std::span<Node> nodes_;
};

}  // namespace gcnc::ir
