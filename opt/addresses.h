// Finds a cheaper way to compute the address of each memory access, as simplify() walks generic
// code.
//
// In order of preference, an address becomes: a constant distance from one that was accessed
// before; one stride from a recent one; a pointer that advances with its loop; or a sum whose last
// step adds a constant, which selection folds into the access.
#pragma once

#include <array>
#include <cstdint>

#include "gcnc/ir/function.h"
#include "gcnc/opt/hash_table.h"
#include "gcnc/opt/linear_form.h"
#include "gcnc/opt/rewriter.h"

namespace gcnc::opt {

class AddressRewriter {
 public:
  AddressRewriter(Rewriter& rewriter, Arena& scratch, size_t expectedAccesses);

  // The access must come next in the rewriter's block.
  ir::Value improve(ir::Value address);

  // Once the latch is complete.
  void finishLoop(const ir::Loop& loop);

 private:
  // The latest access with these terms.
  struct Anchor {
    std::span<const Term> terms;
    uint64_t constant;
    ir::Value address;
    const ir::Block* block;
  };

  // A phi that is not in its header yet.
  struct RunningPointer {
    ir::Inst* phi;
    ir::Value stride;
  };

  ir::Value followNeighbour(ir::Value address, const LinearForm& form);
  bool isWorthFollowing(ir::Value address) const;
  ir::Value followLoop(ir::Value address, const LinearForm& form);
  ir::Value strideOf(const LinearForm& form, Type type, const ir::Loop& loop);
  ir::Value inFirstIteration(ir::Value value, const ir::Loop& loop);
  ir::Value withConstantLast(ir::Value address);

  Rewriter& r_;
  ir::Function& fn_;
  Arena& scratch_;
  HashTable<Anchor> anchors_;
  std::array<const Anchor*, 6> recent_{};  // the latest first
  Vec<RunningPointer> pointers_;           // of the open loops, the innermost last
};

}  // namespace gcnc::opt
