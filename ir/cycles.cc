#include "gcnc/ir/cycles.h"

#include <algorithm>
#include <utility>

namespace gcnc::ir {
namespace {

class CycleFinder {
 public:
  CycleFinder(const Function& fn, Arena& scratch)
      : fn_(fn),
        cycles_{scratch.array<Cycles::Node>(fn.blocks.size()),
                Vec<Block*>(scratch, fn.blocks.size()), Vec<Cycles::SideEntry>(scratch)},
        states_(scratch.uninitialized<State>(fn.blocks.size())),
        edges_(scratch, size_t{2} * fn.blocks.size() + 1),
        path_(scratch, fn.blocks.size()) {
    edges_.push_back({});
  }

  Cycles run() {
    enter(fn_.entry());
    while (!path_.empty()) {
      const uint32_t block = path_.back();
      if (states_[block].succsLeft == 0) {
        leave(path_.pop_back());
      } else {
        follow(block, *fn_.blocks[block]->succs[--states_[block].succsLeft]);
      }
    }
    return std::move(cycles_);
  }

 private:
  // Each edge is in one list at a time. Edge 0 ends a list.
  struct Edge {
    uint32_t from;
    uint32_t to;
    uint32_t next;
  };

  struct State {
    uint32_t preorder;
    uint32_t succsLeft;
    uint32_t leader;     // union-find: leads to the header of the largest cycle found around it
    uint32_t incoming;   // edges into it, or into the cycle that it heads
    uint32_t backEdges;  // edges from its descendants
    uint32_t deferred;   // edges whose two ends have it as their nearest common ancestor
    bool isOnPath;
  };

  void enter(const Block& block) {
    cycles_.nodes[block.index].isReachable = true;
    states_[block.index] = {visitCount_++, block.succCount, block.index, 0, 0, 0, true};
    path_.push_back(block.index);
  }

  void link(uint32_t edge, uint32_t& list) { edges_[edge].next = std::exchange(list, edge); }

  void follow(uint32_t from, const Block& to) {
    const uint32_t edge = edges_.size();
    edges_.push_back({from, to.index, 0});
    State& target = states_[to.index];
    if (!cycles_.of(to).isReachable) {
      enter(to);
      link(edge, target.incoming);
    } else if (target.isOnPath) {
      link(edge, target.backEdges);
    } else {
      // No cycle headed below the common ancestor holds both ends.
      const uint32_t* below = std::partition_point(path_.begin(), path_.end(), [&](uint32_t block) {
        return states_[block].preorder < target.preorder;
      });
      link(edge, states_[below[-1]].deferred);
    }
  }

  uint32_t leaderOf(uint32_t block) {
    while (states_[block].leader != block) {
      uint32_t& leader = states_[block].leader;
      block = leader = states_[leader].leader;
    }
    return block;
  }

  uint32_t pop(uint32_t& list) { return std::exchange(list, edges_[list].next); }

  void leave(uint32_t block) {
    State& state = states_[block];
    state.isOnPath = false;
    cycles_.nodes[block].postorder = cycles_.postorder.size();
    cycles_.postorder.push_back(fn_.blocks[block]);

    while (state.deferred != 0) {
      const uint32_t edge = pop(state.deferred);
      const auto [from, to, next] = edges_[edge];
      const uint32_t leader = leaderOf(to);
      if (leader != to)
        cycles_.sideEntries.push_back({fn_.blocks[from], fn_.blocks[to], fn_.blocks[leader]});
      link(edge, states_[leader].incoming);
    }

    // Walks backwards from the back edges, whose list serves as the work list.
    cycles_.nodes[block].isHeader = state.backEdges != 0;
    while (state.backEdges != 0) {
      const uint32_t member = leaderOf(edges_[pop(state.backEdges)].from);
      if (member == block) continue;
      states_[member].leader = block;
      cycles_.nodes[member].enclosing = fn_.blocks[block];
      while (states_[member].incoming != 0) link(pop(states_[member].incoming), state.backEdges);
    }
  }

  const Function& fn_;
  Cycles cycles_;
  std::span<State> states_;
  Vec<Edge> edges_;
  Vec<uint32_t> path_;
  uint32_t visitCount_ = 0;
};

}  // namespace

Cycles findCycles(const Function& fn, Arena& scratch) { return CycleFinder(fn, scratch).run(); }

}  // namespace gcnc::ir
