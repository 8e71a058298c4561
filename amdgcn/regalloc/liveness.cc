// One backward walk that ignores back edges. That is exact for SSA form, given one rule: a unit
// that is live anywhere in a loop that it was defined ahead of is live throughout that loop.
#include <algorithm>
#include <bit>
#include <ranges>

#include "gcnc/amdgcn/regalloc/units.h"
#include "gcnc/ir/diagnostic.h"
#include "gcnc/support/bits.h"

namespace gcnc::regalloc {
namespace {

using exec::WaveBlock;
using ir::Inst;
using ir::Operand;

// Allocation looks at each live unit at the start of each block, so deep nesting costs its square.
constexpr uint64_t kMaxLiveIns = 32'000'000;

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
    firstLocal_ = firstUnitOfLoop(block.loopStart);
    counts_ = {};
    for (const uint32_t word : touched_) countLocal({live_[word], word}, firstLocal_, counts_);
    UnitBlock& own = units_.blocks[block.index];
    peak_ = counts_;
    for (Inst* inst : std::views::reverse(own.insts)) stepBack(*inst);
    own.entryPressure = counts_;
    own.peakPressure = peak_;
    for (const Phi& phi : own.phis) remove(phi.unit);
    own.liveIn = takeLive();
  }

  // The walk has counted only the units of each block's innermost loop.
  void addUnitsFromOutsideLoops() {
    const std::span<Pressure> ofLoop = scratch_.array<Pressure>(graph_.blocks.size());
    for (const WaveBlock* block : graph_.blocks) {
      UnitBlock& own = units_.blocks[block->index];
      if (block->isLoopHeader()) {
        const uint32_t outer = graph_.blocks[block->index - 1]->loopStart;
        const UnitId first = firstUnitOfLoop(outer);
        ofLoop[block->index] = ofLoop[outer];
        for (const UnitWord word : own.liveIn) countLocal(word, first, ofLoop[block->index]);
      }
      for (unsigned file = 0; file < kFileCount; ++file) {
        own.entryPressure[file] += ofLoop[block->loopStart][file];
        own.peakPressure[file] += ofLoop[block->loopStart][file];
      }
    }
    for (const WaveBlock* block : std::views::reverse(graph_.blocks)) {
      const WaveBlock* inside = block->isLoopHeader() ? graph_.blocks[block->index - 1] : block;
      Pressure& outer = units_.blocks[inside->loopStart].peakPressure;
      for (unsigned file = 0; file < kFileCount; ++file)
        outer[file] = std::max(outer[file], units_.blocks[block->index].peakPressure[file]);
    }
    units_.pressure = units_.blocks[0].peakPressure;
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
    counts_[static_cast<unsigned>(units_[id].file)] += id >= firstLocal_;
    return true;
  }
  void remove(UnitId id) {
    if (id >= firstLocal_)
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

  // Units are numbered in the order of their blocks.
  UnitId firstUnitOfLoop(uint32_t header) const { return units_.blocks[header].firstUnit; }

  void countLocal(UnitWord word, UnitId first, Pressure& counts) const {
    const uint64_t bits = word.bits & ~lowBits(first - std::min(first, word.index * 64));
    for (unsigned file = 0; file < kFileCount && bits != 0; ++file)
      counts[file] += std::popcount(bits & unitsOfFile_[file][word.index]);
  }

  void stepBack(Inst& inst) {
    for (const Operand def : inst.defs()) {
      if (!def.isValue()) continue;
      for (unsigned index = 0; index < sizeOf(def); ++index) remove(def.bits + index);
    }
    uint32_t kills = 0;
    uint32_t bit = 1;  // runs out only for a Return, after which nothing matters
    for (const Operand use : inst.uses()) {
      if (!use.isValue()) continue;
      for (UnitId id = use.bits; id < use.bits + sizeOf(use); ++id, bit <<= 1) {
        if (add(id) && id >= firstLocal_) kills |= bit;
      }
      const auto file = static_cast<unsigned>(units_[use.bits].file);
      peak_[file] = std::max(peak_[file], counts_[file]);
    }
    inst.mark = kills;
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
  UnitId firstLocal_ = 0;  // the units before it are defined ahead of the current loop
  Pressure counts_{};      // of the others
  Pressure peak_{};
};

}  // namespace

void findLiveness(const ir::Function& fn, const exec::WaveGraph& graph, Units& units,
                  Arena& scratch) {
  Liveness liveness(graph, units, scratch);
  uint64_t liveIns = 0;
  for (const WaveBlock* block : std::views::reverse(graph.blocks)) {
    liveness.walk(*block);
    const UnitBlock& own = units.blocks[block->index];
    for (const UnitWord word : own.liveIn) liveIns += std::popcount(word.bits);
    if (liveIns > kMaxLiveIns) {
      ir::failIn(fn, ErrorKind::OverLimit,
                 "summed over its blocks, more than {} dwords are live; nest less deeply",
                 kMaxLiveIns);
    }
  }
  liveness.addUnitsFromOutsideLoops();
}

}  // namespace gcnc::regalloc
