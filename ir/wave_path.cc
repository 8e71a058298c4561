#include "gcnc/ir/wave_path.h"

#include <algorithm>
#include <functional>

namespace gcnc::ir {
namespace {

constexpr uint32_t kNoBlock = UINT32_MAX;

}  // namespace

WavePath::WavePath(Function& fn, Arena& scratch)
    : fn_(fn),
      scratch_(scratch),
      states_(scratch.array<BlockState>(fn.blocks.size())),
      waiting_(scratch) {
  for (Block* block : fn.blocks) {
    for (unsigned slot = 0; slot < block->succCount; ++slot) noteLoopExit(*block, slot, kNoBlock);
  }
  hasNewsOfOpenLoop_ = false;
}

bool WavePath::enter(Block& block) {
  BlockState& state = states_[block.index];
  // From the second iteration on, lanes may be waiting at every exit.
  for (const LoopExit* exit = state.exits; exit != nullptr; exit = exit->next) wait(*exit->target);
  if (!std::exchange(state.isWaiting, false)) return false;
  std::pop_heap(waiting_.begin(), waiting_.end(), std::greater<>());
  waiting_.pop_back();
  return true;
}

WavePath::Departure WavePath::leave(Block& block, bool branchIsDivergent) {
  const uint32_t first = waiting_.empty() ? kNoBlock : waiting_.front();
  Departure departure;
  for (unsigned slot = 0; slot < block.succCount; ++slot) {
    noteLoopExit(block, slot, branchIsDivergent ? block.index : first);
    departure.waits[slot] =
        block.succs[slot]->index >= first || (branchIsDivergent && slot != nearerSuccessor(block));
  }
  for (unsigned slot = 0; slot < block.succCount; ++slot) {
    if (departure.waits[slot]) wait(*block.succs[slot]);
  }
  departure.resume = firstWaiting();
  return departure;
}

void WavePath::wait(Block& block) {
  if (std::exchange(states_[block.index].isWaiting, true)) return;
  waiting_.push_back(block.index);
  std::push_heap(waiting_.begin(), waiting_.end(), std::greater<>());

  // The wave can now get here past a definition inside a loop that dominates the block. Calling
  // that loop divergent keeps such values out of scalar registers.
  if (block.parent != nullptr && block.parent != block.idom) {
    Loop* loop = block.parent->succs[0]->loop;
    if (loop != nullptr && !std::exchange(loop->isDivergent, true)) hasNewsOfClosedLoop_ = true;
  }
}

// A loop is divergent if lanes leave it while others stay, in it or in a loop inside it.
void WavePath::noteLoopExit(Block& block, unsigned slot, uint32_t firstIndexLeftBehind) {
  Block& target = *block.succs[slot];
  const Loop* outermostDivergent = nullptr;
  for (Loop* loop = block.loop; loop != nullptr && !loop->contains(target); loop = loop->outer) {
    if (!loop->isDivergent &&
        (outermostDivergent != nullptr || firstIndexLeftBehind <= loop->latch->index)) {
      loop->isDivergent = hasNewsOfOpenLoop_ = true;
    }
    if (loop->isDivergent) outermostDivergent = loop;
  }
  if (outermostDivergent == nullptr ||
      std::exchange(states_[block.index].isListedExit[slot], true)) {
    return;
  }
  LoopExit*& exits = states_[outermostDivergent->header->index].exits;
  exits = scratch_.make<LoopExit>(&target, exits);
  hasNewsOfOpenLoop_ = true;
}

}  // namespace gcnc::ir
