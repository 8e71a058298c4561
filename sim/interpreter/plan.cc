#include "gcnc/sim/interpreter/plan.h"

#include <algorithm>
#include <utility>

namespace gcnc::sim {
namespace {

using Blocks = std::vector<const ir::Block*>;

Blocks reversePostorder(const ir::Function& fn) {
  Blocks order;
  std::vector<bool> isSeen(fn.blocks.size());
  std::vector<std::pair<const ir::Block*, unsigned>> path{{&fn.entry(), fn.entry().succCount}};
  isSeen[0] = true;
  while (!path.empty()) {
    auto& [block, remaining] = path.back();
    if (remaining == 0) {
      order.push_back(block);
      path.pop_back();
    } else if (const ir::Block* next = block->succs[--remaining]; !isSeen[next->index]) {
      isSeen[next->index] = true;
      path.emplace_back(next, next->succCount);
    }
  }
  std::ranges::reverse(order);
  return order;
}

// Kosaraju's algorithm finds the strongly connected components in topological order. Each is a
// loop, and is split again once its header is taken out.
class StopOrder {
 public:
  explicit StopOrder(const ir::Function& fn) : rank_(fn.blocks.size()), group_(fn.blocks.size()) {
    const Blocks blocks = reversePostorder(fn);
    for (uint32_t i = 0; i < blocks.size(); ++i) {
      rank_[blocks[i]->index] = i;
      group_[blocks[i]->index] = groupCount_;
    }
    split(blocks, groupCount_);
  }

  std::vector<Plan::Stop> stops;

 private:
  void split(const Blocks& blocks, uint32_t group) {
    for (const ir::Block* header : blocks) {
      if (group_[header->index] != group) continue;
      const auto headerStop = static_cast<uint32_t>(stops.size());
      stops.push_back({header});
      Blocks body;
      const uint32_t inner = ++groupCount_;
      claimPredecessors(*header, group, inner, body);
      for (size_t i = 0; i < body.size(); ++i) claimPredecessors(*body[i], group, inner, body);
      group_[header->index] = 0;
      if (body.empty()) continue;
      std::ranges::sort(body, {}, [&](const ir::Block* block) { return rank_[block->index]; });
      split(body, inner);
      stops.push_back({header, true, headerStop});
    }
  }

  void claimPredecessors(const ir::Block& block, uint32_t group, uint32_t inner, Blocks& body) {
    for (const ir::Block* pred : block.preds) {
      if (group_[pred->index] != group) continue;
      group_[pred->index] = inner;
      body.push_back(pred);
    }
  }

  std::vector<uint32_t> rank_;
  std::vector<uint32_t> group_;  // zero for a block that has its stop, or cannot be reached
  uint32_t groupCount_ = 1;
};

}  // namespace

Plan::Plan(const ir::Function& fn, unsigned laneCount)
    : fn(fn), stops(StopOrder(fn).stops), places_(fn.valueCount()) {
  const auto forEachValue = [&](auto function) {
    for (const ir::Block* block : fn.blocks) {
      for (const ir::Inst* inst : block->insts) {
        for (const ir::Operand& operand :
             std::span(inst->operands(), inst->defCount + inst->useCount)) {
          if (operand.isValue() && places_[operand.bits].shape.bits == 0) function(operand.value());
        }
      }
    }
  };
  for (const Type type : fn.variables) variables_.push_back(allocateFilled(type, laneCount, kJunk));
  forEachValue([&](ir::Value value) {
    if (!fn.isConstant(value) && !fn.isUndef(value)) return;
    places_[value.id] =
        allocateFilled(fn.typeOf(value), 1, fn.isUndef(value) ? kJunk : Cell{fn.defOf(value).aux});
  });
  forEachValue([&](ir::Value value) { places_[value.id] = allocate(fn.typeOf(value), laneCount); });
}

Plan::Place Plan::allocate(Type type, unsigned laneCount) {
  // Legal code goes by sizes alone.
  const unsigned elementBits = fn.stage >= ir::Stage::Legalized ? type.bits() : type.elementBits();
  Place place{cellCount, {.bits = type.bits(), .elementBits = elementBits}};
  place.shape.stride = laneCount > 1 ? place.shape.words() : 0;
  cellCount += size_t{place.shape.words()} * laneCount;
  return place;
}

Plan::Place Plan::allocateFilled(Type type, unsigned laneCount, Cell pattern) {
  const Place place = allocate(type, laneCount);
  initialCells.resize(cellCount);
  for (unsigned lane = 0; lane < laneCount; ++lane)
    view(place, initialCells.data()).fill(lane, pattern);
  return place;
}

}  // namespace gcnc::sim
