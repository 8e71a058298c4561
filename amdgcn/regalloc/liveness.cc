// One backward walk that ignores back edges. That is exact for SSA form, given one rule: a unit
// that is live anywhere in a loop that it was defined ahead of is live throughout that loop.
#include <algorithm>
#include <bit>
#include <ranges>

#include "gcnc/amdgcn/regalloc/units.h"
#include "gcnc/support/bits.h"

namespace gcnc::regalloc {
namespace {

using exec::WaveBlock;
using ir::Inst;
using ir::Operand;

class Liveness {
 public:
  Liveness(const exec::WaveGraph& graph, Units& units, Arena& scratch)
      : graph_(graph), units_(units), scratch_(scratch), touched_(scratch) {
    const size_t wordCount = divideUp(units.all.size(), 64);
    live_ = scratch.array<uint64_t>(wordCount);
    isTouched_ = scratch.array<bool>(wordCount);
    for (std::span<uint64_t>& words : unitsOfFile_) words = scratch.array<uint64_t>(wordCount);
    for (UnitId id = 0; id < units.all.size(); ++id) {
      unitsOfFile_[static_cast<unsigned>(units[id].file)][id / 64] |= uint64_t{1} << id % 64;
    }
  }

  void walk(const WaveBlock& block) {
    for (const WaveBlock* next : block.successors()) addEdge(block, *next, false);
    if (block.source != nullptr) {
      for (const ir::Block* next : block.source->successors()) {
        addEdge(block, graph_.blockOf(*next), true);
      }
    }
    countLive();
    UnitBlock& own = units_.blocks[block.index];
    for (Inst* inst : std::views::reverse(own.insts)) stepBack(*inst, block.loopStart);
    for (const Phi& phi : own.phis) remove(phi.unit);
    own.liveIn = takeLive();
  }

 private:
  void touch(uint32_t word) {
    if (!std::exchange(isTouched_[word], true)) touched_.push_back(word);
  }
  // Returns false if the unit was live already.
  bool add(UnitId id) {
    const uint64_t bit = uint64_t{1} << id % 64;
    if ((live_[id / 64] & bit) != 0) return false;
    touch(id / 64);
    live_[id / 64] |= bit;
    units_[id].isUsed = true;
    ++counts_[static_cast<unsigned>(units_[id].file)];
    return true;
  }
  void remove(UnitId id) {
    counts_[static_cast<unsigned>(units_[id].file)] -= live_[id / 64] >> id % 64 & 1;
    live_[id / 64] &= ~(uint64_t{1} << id % 64);
  }

  void addEdge(const WaveBlock& from, const WaveBlock& to, bool isLaneEdge) {
    const std::span<const uint64_t> vectorUnits = unitsOfFile_[static_cast<unsigned>(File::Vector)];
    for (const UnitWord word : units_.blocks[to.index].liveIn) {
      touch(word.index);
      live_[word.index] |=
          word.bits & (isLaneEdge ? vectorUnits[word.index] : ~vectorUnits[word.index]);
    }
    forEachPhiOperand(units_, from, to, isLaneEdge,
                      [&](const Phi&, UnitId source) { add(source); });
  }

  void countLive() {
    counts_ = {};
    for (const uint32_t word : touched_) {
      for (unsigned file = 0; file < kFileCount; ++file) {
        counts_[file] += std::popcount(live_[word] & unitsOfFile_[file][word]);
      }
    }
    notePressure();
  }

  void notePressure() {
    for (unsigned file = 0; file < kFileCount; ++file) {
      units_.pressure[file] = std::max(units_.pressure[file], counts_[file]);
    }
  }

  void stepBack(Inst& inst, uint32_t loopStart) {
    for (const Operand def : inst.defs()) {
      if (!def.isValue()) continue;
      for (unsigned index = 0; index < sizeOf(def); ++index) remove(def.bits + index);
    }
    uint32_t kills = 0;
    uint32_t bit = 1;  // runs out only for a Return, after which nothing matters
    for (const Operand use : inst.uses()) {
      if (!use.isValue()) continue;
      for (UnitId id = use.bits; id < use.bits + sizeOf(use); ++id, bit <<= 1) {
        if (add(id) && units_[id].block >= loopStart) kills |= bit;
      }
    }
    inst.mark = kills;
    notePressure();
  }

  std::span<const UnitWord> takeLive() {
    const std::span<UnitWord> words = scratch_.uninitialized<UnitWord>(touched_.size());
    size_t count = 0;
    for (const uint32_t word : touched_) {
      isTouched_[word] = false;
      if (live_[word] != 0) words[count++] = {std::exchange(live_[word], 0), word};
    }
    touched_.clear();
    return words.first(count);
  }

  const exec::WaveGraph& graph_;
  Units& units_;
  Arena& scratch_;
  std::array<std::span<uint64_t>, kFileCount> unitsOfFile_;
  std::span<uint64_t> live_;
  std::span<bool> isTouched_;
  Vec<uint32_t> touched_;  // the words of live_ that may not be zero
  std::array<uint32_t, kFileCount> counts_{};
};

}  // namespace

void findLiveness(const exec::WaveGraph& graph, Units& units, Arena& scratch) {
  Liveness liveness(graph, units, scratch);
  for (const WaveBlock* block : std::views::reverse(graph.blocks)) liveness.walk(*block);
}

}  // namespace gcnc::regalloc
