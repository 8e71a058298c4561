// What to spill, and where to.
//
// A spilled unit is stored once, right after its definition, and keeps its slot for life. So giving
// up its register costs nothing, and an edge never has to store anything but a phi.
#pragma once

#include <array>

#include "gcnc/amdgcn/regalloc/budget.h"
#include "gcnc/amdgcn/regalloc/units.h"

namespace gcnc::regalloc {

using SlotId = uint32_t;
inline constexpr SlotId kNoSlot = UINT32_MAX;

struct Slot {
  isa::Reg laneVgpr;   // none if the slot is in scratch memory
  uint32_t place = 0;  // the lane, or the offset in bytes
};

// How good a unit is to spill: the higher its rank, the later it is needed.
struct Outlook {
  uint32_t rank;
  uint32_t end;  // the first position at which the rank may be another
};

class Spills {
 public:
  Spills(const abi::PassContext& ctx, const Units& units, const Budget& budget);

  // Instructions are numbered in order; each block has one number more, for its edges.
  uint32_t firstPositionOf(uint32_t block) const { return blockStarts_[block]; }
  // Calls must come in the order of their positions.
  Outlook outlookOf(UnitId unit, const exec::WaveBlock& block, uint32_t position);
  bool isUsedInLoop(UnitId unit, const exec::WaveBlock& header);

  SlotId slotOf(UnitId unit) const { return slotOfUnit_.empty() ? kNoSlot : slotOfUnit_[unit]; }
  SlotId giveSlot(UnitId unit);
  // A slot that no unit has.
  SlotId temporarySlot(File file);
  SlotId newSlot(bool mayBeLane);
  const Slot& operator[](SlotId slot) const { return slots_[slot]; }
  uint32_t slotCount() const { return slots_.size(); }

  uint32_t scratchBytes() const { return scratchBytes_; }
  uint32_t spilledCount(File file) const { return spilledCounts_[static_cast<unsigned>(file)]; }

 private:
  struct Life {
    uint32_t start = UINT32_MAX;
    uint32_t lastBlock = 0;
    uint32_t firstUse = 0;  // this and the next two index usePositions_
    uint32_t nextUse = 0;
    uint32_t endOfUses = 0;
  };
  struct Lease {
    uint32_t end;
    SlotId slot;
    bool operator<(const Lease& other) const { return end > other.end; }
  };

  template <typename Define, typename Use>
  void forEachOccurrence(Define define, Use use);
  void findUses(Arena& scratch);
  Life& advanceTo(UnitId unit, uint32_t position);
  uint32_t endOfLife(UnitId unit) const;

  const exec::WaveGraph& graph_;
  const Units& units_;
  const Budget& budget_;
  const unsigned waveSize_;
  std::span<uint32_t> blockStarts_;
  std::span<Life> lives_;
  std::span<uint32_t> usePositions_;
  std::span<SlotId> slotOfUnit_;
  Vec<Slot> slots_;
  std::array<Vec<Lease>, kFileCount> leases_;  // heaps; the first to end comes first
  std::array<SlotId, kFileCount> temporarySlots_{kNoSlot, kNoSlot, kNoSlot};
  std::array<uint32_t, kFileCount> spilledCounts_{};
  uint32_t laneCount_ = 0;
  uint32_t scratchBytes_;
};

}  // namespace gcnc::regalloc
