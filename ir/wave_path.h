// The path of a whole wave through a canonical control-flow graph.
//
// A wave visits blocks in their order. Lanes that cannot go to their next block at once, because
// other lanes have an earlier one to run, wait at it; when no lanes are left to run, the wave
// resumes at the first block where some may be waiting. A loop's lanes all go round again before
// any block after the loop runs. This class plays that out block by block, for all runs at once.
#pragma once

#include <array>

#include "gcnc/ir/function.h"

namespace gcnc::ir {

class WavePath {
 public:
  struct Departure {
    // Whether the lanes that go to each successor must wait there.
    std::array<bool, 2> waits{};
    // Where the wave goes when the lanes of the block all wait.
    Block* resume = nullptr;
  };

  WavePath(Function& fn, Arena& scratch);

  // Call these two for each block in order; a loop may be walked again. `enter` says whether
  // lanes may be waiting at the block. `leave` marks the loops that it finds to be divergent.
  bool enter(Block& block);
  Departure leave(Block& block, bool branchIsDivergent);

  // Null if no lanes can be waiting.
  Block* firstWaiting() const { return waiting_.empty() ? nullptr : fn_.blocks[waiting_.front()]; }

  // Whether the walk has learnt something since the last call that it needed earlier: about a loop
  // that it was in, and about a loop that it had left.
  bool takeNewsOfOpenLoop() { return std::exchange(hasNewsOfOpenLoop_, false); }
  bool takeNewsOfClosedLoop() { return std::exchange(hasNewsOfClosedLoop_, false); }

 private:
  struct LoopExit {
    Block* target;
    LoopExit* next;
  };
  struct BlockState {
    LoopExit* exits = nullptr;  // of the divergent loop that the block heads
    std::array<bool, 2> isListedExit{};
    bool isWaiting = false;
  };

  void wait(Block& block);
  void noteLoopExit(Block& block, unsigned slot, uint32_t firstIndexLeftBehind);

  Function& fn_;
  Arena& scratch_;
  std::span<BlockState> states_;
  Vec<uint32_t> waiting_;  // a heap of block indices, the least first
  bool hasNewsOfOpenLoop_ = false;
  bool hasNewsOfClosedLoop_ = false;
};

// The successor whose lanes run first after a divergent branch.
inline unsigned nearerSuccessor(const Block& block) {
  return block.succs[1]->index < block.succs[0]->index ? 1 : 0;
}

}  // namespace gcnc::ir
