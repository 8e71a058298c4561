#include "gcnc/amdgcn/regalloc/hoist_loads.h"

#include <algorithm>
#include <ranges>

#include "gcnc/amdgcn/sched/access.h"

namespace gcnc::regalloc {
namespace {

using ir::Inst;
using ir::Operand;

constexpr unsigned kWindowSize = 160;
constexpr unsigned kMostStores = 8;
constexpr unsigned kMostVectorLoads = 16;
constexpr unsigned kLongestChain = 24;
constexpr unsigned kVgprsOfManyWaves = 28;
constexpr unsigned kLeastRoom = 4;
// The last stage is for what stays behind.
constexpr uint8_t kStageCount = 5;
constexpr uint8_t kStays = kStageCount - 1;
// Tuples leave holes, and spare registers are not counted in the pressure.
constexpr Pressure kSlack = {10, 2, 0};

struct Entry {
  uint8_t depth;  // the longest chain of loads in the window that leads here
  uint8_t stage;
  bool isLoad;
  bool isPinned;     // it sets or reads an SCC that lives longer than from one line to the next
  bool isGluedNext;  // the next instruction reads the SCC that it sets
};

class Hoister {
 public:
  Hoister(const abi::PassContext& ctx, Units& units)
      : units_(units),
        definedAt_(ctx.scratch.array<uint32_t>(units.all.size())),
        dies_(ctx.scratch.array<bool>(units.all.size())) {
    const isa::Target& target = ctx.target;
    const unsigned needed = std::max<unsigned>(units.pinnedVgprs, units.vgprPressure());
    // Where waves are many, a few registers for loads hide more latency than one more wave.
    const unsigned room = needed < kVgprsOfManyWaves ? kLeastRoom : 1;
    const unsigned waves = target.wavesForVgprs(std::min(needed + room, isa::kVgprCount));
    limits_[0] = std::min<unsigned>(
        ctx.frame.sgprLimit,
        target.maxSgprsForWaves(waves, target.extraSgprs(true, ctx.frame.usesFlatScratch)));
    limits_[1] = std::min<unsigned>(ctx.frame.vgprLimit, target.maxVgprsForWaves(waves));
    // Half of a Callable's registers belong to its caller.
    if (ctx.frame.ending == abi::Ending::Return) limits_ = {limits_[0] / 2, limits_[1] / 2};
    limits_[1] -= std::min(limits_[1], units.vgprPressure() - units.pressure[1]);
  }

  void run(const exec::WaveBlock& block) {
    const UnitBlock& own = units_.blocks[block.index];
    insts_ = own.insts;
    live_ = own.entryPressure;
    sccWriter_ = UINT32_MAX;
    sccLeavesBlock_ = block.exit == exec::WaveBlock::Exit::OnScc;
    openWindow(0);
    for (uint32_t index = 0; index < own.endOfLoads; ++index) visit(index);
    closeWindow();
    firstPosition_ += insts_.size();
  }

 private:
  void openWindow(uint32_t start) {
    start_ = hoistedEnd_ = start;
    peak_ = live_;
    storeCount_ = vectorLoadCount_ = 0;
  }

  void restartAt(uint32_t index) {
    closeWindow();
    openWindow(index);
  }

  void visit(uint32_t index) {
    const Inst& inst = *insts_[index];
    if (index - start_ == kWindowSize) restartAt(index);
    if (sched::isFence(inst) || (inst.defCount != 0 && inst.defs()[0].marks == kRedefines)) {
      countPressure(inst);
      return restartAt(index + 1);
    }
    const bool isAccess = !isGeneric(inst.op) && inst.has(abi::kAnyMemory);
    if (isAccess && inst.defCount == 0) {
      if (storeCount_ == kMostStores) restartAt(index);
      stores_[storeCount_++] = &inst;
    }
    const bool isLoad = isAccess && inst.defCount != 0;
    record(index, isLoad);
    if (isLoad && !tryToHoist(index)) {
      restartAt(index);
      record(index, true);
      entryOf(index).stage = 0;
    }
    countPressure(inst);
  }

  Entry& entryOf(uint32_t index) { return entries_[index - start_]; }

  // Visits the instructions in the window that define the operands of the one at `index`.
  template <typename Visit>
  void forEachSource(uint32_t index, Visit visit) {
    for (const Operand use : insts_[index]->uses()) {
      if (!use.isValue()) continue;
      for (UnitId unit = use.bits; unit < use.bits + sizeOf(use); ++unit) {
        if (definedAt_[unit] >= firstPosition_ + start_) visit(definedAt_[unit] - firstPosition_);
      }
    }
  }

  void record(uint32_t index, bool isLoad) {
    const Inst& inst = *insts_[index];
    Entry entry{.depth = 0, .stage = kStays, .isLoad = isLoad};
    forEachSource(index, [&](uint32_t source) {
      entry.depth = std::max<uint8_t>(entry.depth, entryOf(source).depth + entryOf(source).isLoad);
    });
    if (readsScc(inst)) {
      const bool isGlued = index > start_ && sccWriter_ == index - 1;
      entry.isPinned = !isGlued || entryOf(index - 1).isPinned;
      if (isGlued) {
        entryOf(index - 1).isGluedNext = true;
        entry.depth = std::max(entry.depth, entryOf(index - 1).depth);
      }
    }
    if (writesScc(inst)) sccWriter_ = index;
    entryOf(index) = entry;
    for (const Operand def : inst.defs()) {
      if (def.isValue())
        std::ranges::fill(definedAt_.subspan(def.bits, sizeOf(def)), firstPosition_ + index);
    }
  }

  static bool readsScc(const Inst& inst) {
    return !isGeneric(inst.op) && sched::infoOf(inst).has(isa::kReadsScc);
  }
  static bool writesScc(const Inst& inst) {
    return isGeneric(inst.op) ? inst.op == ir::Op::GlobalValue
                              : sched::infoOf(inst).has(isa::kWritesScc);
  }

  // Whether the SCC that holds before the instruction at `index` may be read. It gives up, and says
  // yes, if the answer is far off.
  bool isSccLiveAt(uint32_t index) const {
    for (const Inst* inst : insts_.subspan(index) | std::views::take(kWindowSize)) {
      if (readsScc(*inst)) return true;
      if (writesScc(*inst)) return false;
    }
    return sccLeavesBlock_ || insts_.size() - index > kWindowSize;
  }

  void countPressure(const Inst& inst) {
    uint32_t kills = inst.mark;
    for (const Operand use : inst.uses()) {
      if (kills == 0) break;
      if (!use.isValue()) continue;
      for (unsigned offset = 0; offset < sizeOf(use); ++offset, kills >>= 1)
        live_[fileOf(use)] -= kills & 1;
    }
    for (const Operand def : inst.defs()) {
      if (!def.isValue() || def.marks == kRedefines) continue;
      const unsigned file = fileOf(def);
      peak_[file] = std::max(peak_[file], live_[file] + sizeOf(def));
      for (unsigned offset = 0; offset < sizeOf(def); ++offset)
        live_[file] += units_[def.bits + offset].isUsed;
    }
  }

  unsigned fileOf(Operand operand) const {
    return static_cast<unsigned>(units_[operand.bits].file);
  }

  bool tryToHoist(uint32_t index) {
    const Inst& load = *insts_[index];
    const uint8_t stage = entryOf(index).depth;
    const bool isVector = !sched::infoOf(load).isSmem();
    const auto blocks = [&](const Inst* store) { return sched::mayConflict(*store, load); };
    if (stage >= kStays || (isVector && vectorLoadCount_ == kMostVectorLoads) ||
        std::ranges::any_of(std::span(stores_).first(storeCount_), blocks)) {
      return false;
    }
    chainSize_ = 0;
    Pressure peak = peak_;
    bool fits = pull(index, stage) && addChainTo(peak);
    for (unsigned file = 0; file < 2; ++file)
      fits &= peak[file] == peak_[file] || peak[file] + kSlack[file] <= limits_[file];
    if (!fits) {
      for (const Link link : std::span(chain_).first(chainSize_))
        entryOf(link.index).stage = link.oldStage;
      return false;
    }
    peak_ = peak;
    hoistedEnd_ = index + 1;
    vectorLoadCount_ += isVector;
    return true;
  }

  // Moves an instruction, and what it needs, to `stage` at the latest.
  bool pull(uint32_t index, uint8_t stage) {
    Entry& entry = entryOf(index);
    if (entry.stage <= stage) return true;
    if (entry.isPinned || chainSize_ == kLongestChain) return false;
    chain_[chainSize_++] = {index, std::exchange(entry.stage, stage)};
    const Inst& inst = *insts_[index];
    bool isMovable = true;
    if (readsScc(inst)) isMovable = pull(index - 1, stage);
    if (entry.isGluedNext) {
      isMovable = isMovable && entryOf(index + 1).depth <= stage && pull(index + 1, stage);
    } else if (writesScc(inst) || readsScc(inst)) {
      // Nor may it land between an earlier window's writer and that one's reader.
      isMovable = isMovable && !isSccLiveAt(index + 1) && !isSccLiveAt(start_);
    }
    forEachSource(index, [&](uint32_t source) { isMovable = isMovable && pull(source, stage); });
    return isMovable;
  }

  // Adds the results that the chain makes earlier than before, unless it uses them up itself.
  bool addChainTo(Pressure& peak) {
    const std::span<const Link> chain = std::span(chain_).first(chainSize_);
    for (const Link link : chain) {
      const Inst& inst = *insts_[link.index];
      for (const Operand def : inst.defs()) {
        for (unsigned offset = 0; def.isValue() && offset < sizeOf(def); ++offset)
          peak[fileOf(def)] += units_[def.bits + offset].isUsed;
      }
    }
    for (const Link link : chain) {
      forEachKill(*insts_[link.index], [&](UnitId unit) {
        const uint32_t source = definedAt_[unit] - firstPosition_;
        peak[static_cast<unsigned>(units_[unit].file)] -=
            std::ranges::find(chain, source, &Link::index) != chain.end();
      });
    }
    return peak[2] == peak_[2];
  }

  template <typename Visit>
  static void forEachKill(const Inst& inst, Visit visit) {
    uint32_t kills = inst.mark;
    for (const Operand use : inst.uses()) {
      if (kills == 0) return;
      for (unsigned offset = 0; use.isValue() && offset < sizeOf(use); ++offset, kills >>= 1) {
        if ((kills & 1) != 0) visit(use.bits + offset);
      }
    }
  }

  void closeWindow() {
    const std::span<Inst*> window = insts_.subspan(start_, hoistedEnd_ - start_);
    const std::span<const Entry> entries = std::span(entries_).first(window.size());
    if (std::ranges::is_sorted(entries, {}, &Entry::stage)) return;
    std::array<unsigned, kStageCount + 1> starts{};
    for (const Entry& entry : entries) ++starts[entry.stage + 1];
    for (unsigned stage = 1; stage < kStageCount; ++stage) starts[stage] += starts[stage - 1];
    std::array<Inst*, kWindowSize> sorted;
    for (unsigned index = 0; index < window.size(); ++index) {
      sorted[starts[entries[index].stage]++] = window[index];
      forEachKill(*window[index], [&](UnitId unit) { dies_[unit] = true; });
    }
    std::copy_n(sorted.begin(), window.size(), window.begin());
    for (Inst* inst : std::views::reverse(window)) markKills(*inst);
  }

  void markKills(Inst& inst) {
    inst.mark = 0;
    uint32_t bit = 1;
    for (const Operand use : inst.uses()) {
      for (unsigned offset = 0; use.isValue() && offset < sizeOf(use); ++offset, bit <<= 1) {
        if (std::exchange(dies_[use.bits + offset], false)) inst.mark |= bit;
      }
    }
  }

  struct Link {
    uint32_t index;
    uint8_t oldStage;
  };

  Units& units_;
  std::span<uint32_t> definedAt_;  // counted through all blocks
  std::span<bool> dies_;
  Pressure limits_{};

  std::span<Inst*> insts_;
  uint32_t firstPosition_ = 1;
  uint32_t sccWriter_ = 0;
  bool sccLeavesBlock_ = false;
  Pressure live_{};

  uint32_t start_ = 0;
  uint32_t hoistedEnd_ = 0;
  Pressure peak_{};
  unsigned storeCount_ = 0;
  unsigned vectorLoadCount_ = 0;
  unsigned chainSize_ = 0;
  std::array<Entry, kWindowSize> entries_{};
  std::array<const Inst*, kMostStores> stores_{};
  std::array<Link, kLongestChain> chain_{};
};

}  // namespace

void hoistLoads(const abi::PassContext& ctx, Units& units) {
  Hoister hoister(ctx, units);
  for (const exec::WaveBlock* block : ctx.waveGraph->blocks) {
    if (units.blocks[block->index].endOfLoads > 1) hoister.run(*block);
  }
}

}  // namespace gcnc::regalloc
