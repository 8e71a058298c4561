#include "gcnc/amdgcn/regalloc/spills.h"

#include <algorithm>

namespace gcnc::regalloc {
namespace {

// Added to a rank: a use after the current loop is further off than any inside it, and
// repeating a constant is cheaper than any reload.
constexpr uint32_t kOutsideLoop = 1U << 28;
constexpr uint32_t kRepeatable = 1U << 29;
// In instructions. A constant that is needed this soon is not worth giving up.
constexpr uint32_t kImminent = 8;

}  // namespace

Spills::Spills(const abi::PassContext& ctx, const Units& units, const Budget& budget)
    : graph_(*ctx.waveGraph),
      units_(units),
      budget_(budget),
      waveSize_(ctx.target.waveSize),
      slots_(ctx.scratch),
      leases_{Vec<Lease>(ctx.scratch), Vec<Lease>(ctx.scratch), Vec<Lease>(ctx.scratch)},
      scratchBytes_(alignUp(ctx.frame.stackBytes, 4)) {
  if (budget.spills) findUses(ctx.scratch);
}

template <typename Define, typename Use>
void Spills::forEachOccurrence(Define define, Use use) {
  uint32_t position = 0;
  for (const exec::WaveBlock* block : graph_.blocks) {
    blockStarts_[block->index] = position;
    for (const Phi& phi : units_.blocks[block->index].phis) define(phi.unit, position);
    for (const ir::Inst* inst : units_.blocks[block->index].insts) {
      for (unsigned index = 0; index < inst->defCount + inst->useCount; ++index) {
        const ir::Operand operand = inst->operands()[index];
        for (UnitId id = operand.bits; operand.isValue() && id < operand.bits + sizeOf(operand);
             ++id) {
          index < inst->defCount ? define(id, position) : use(id, position, block->index);
        }
      }
      ++position;
    }
    if (block->source != nullptr) {
      for (const ir::Block* next : block->source->successors()) {
        for (const bool isLaneEdge : {false, true}) {
          forEachPhiOperand(
              units_, *block, graph_.blockOf(*next), isLaneEdge,
              [&](const Phi&, UnitId source) { use(source, position, block->index); });
        }
      }
    }
    ++position;
  }
  blockStarts_.back() = position;
}

void Spills::findUses(Arena& scratch) {
  blockStarts_ = scratch.uninitialized<uint32_t>(graph_.blocks.size() + 1);
  lives_ = scratch.array<Life>(units_.all.size());
  slotOfUnit_ = scratch.array<SlotId>(units_.all.size(), kNoSlot);
  for (Life& input : lives_.first(units_.inputCount)) input.start = 0;
  forEachOccurrence(
      [&](UnitId id, uint32_t position) {
        lives_[id].start = std::min(lives_[id].start, position);
      },
      [&](UnitId id, uint32_t, uint32_t block) {
        ++lives_[id].endOfUses;
        lives_[id].lastBlock = block;
      });
  uint32_t total = 0;
  for (Life& life : lives_) {
    life.firstUse = life.nextUse = total;
    total += std::exchange(life.endOfUses, total);
  }
  usePositions_ = scratch.uninitialized<uint32_t>(total);
  forEachOccurrence([](UnitId, uint32_t) {},
                    [&](UnitId id, uint32_t position, uint32_t) {
                      usePositions_[lives_[id].endOfUses++] = position;
                    });
}

Spills::Life& Spills::advanceTo(UnitId unit, uint32_t position) {
  Life& life = lives_[unit];
  while (life.nextUse < life.endOfUses && usePositions_[life.nextUse] < position) ++life.nextUse;
  return life;
}

Outlook Spills::outlookOf(UnitId unit, const exec::WaveBlock& block, uint32_t position) {
  const Life& life = advanceTo(unit, position);
  uint32_t next = life.nextUse < life.endOfUses ? usePositions_[life.nextUse] : blockStarts_.back();
  const uint32_t unchangedUntil = std::min(next + 1, blockStarts_[block.index + 1]);
  if (block.loopStart != 0) {
    const uint32_t start = blockStarts_[block.loopStart];
    const uint32_t end = blockStarts_[graph_.blocks[block.loopStart]->loopEnd];
    const uint32_t previous = life.nextUse > life.firstUse ? usePositions_[life.nextUse - 1] : 0;
    if (next >= end) {
      next = life.start < start && previous >= start ? end + previous - start : next + kOutsideLoop;
    }
  }
  if (units_[unit].constantMove == nullptr || next <= position + kImminent)
    return {next, unchangedUntil};
  return {next + kRepeatable, std::min(unchangedUntil, next - kImminent)};
}

bool Spills::isUsedInLoop(UnitId unit, const exec::WaveBlock& header) {
  const Life& life = advanceTo(unit, blockStarts_[header.index]);
  return life.nextUse < life.endOfUses &&
         usePositions_[life.nextUse] < blockStarts_[header.loopEnd];
}

uint32_t Spills::endOfLife(UnitId unit) const {
  const Life& life = lives_[unit];
  uint32_t end = life.endOfUses > life.firstUse ? usePositions_[life.endOfUses - 1] : life.start;
  for (uint32_t header = graph_.blocks[life.lastBlock]->loopStart; header > units_[unit].block;
       header = graph_.blocks[header - 1]->loopStart) {
    end = std::max(end, blockStarts_[graph_.blocks[header]->loopEnd]);
  }
  return end;
}

SlotId Spills::giveSlot(UnitId unit) {
  if (slotOfUnit_[unit] != kNoSlot) return slotOfUnit_[unit];
  const File file = units_[unit].file;
  Vec<Lease>& leases = leases_[static_cast<unsigned>(file)];
  SlotId slot = kNoSlot;
  if (!leases.empty() && leases.front().end < lives_[unit].start) {
    std::pop_heap(leases.begin(), leases.end());
    slot = leases.pop_back().slot;
  } else {
    slot = newSlot(file == File::Scalar);
  }
  leases.push_back({endOfLife(unit), slot});
  std::push_heap(leases.begin(), leases.end());
  ++spilledCounts_[static_cast<unsigned>(file)];
  return slotOfUnit_[unit] = slot;
}

SlotId Spills::temporarySlot(File file) {
  SlotId& slot = temporarySlots_[static_cast<unsigned>(file)];
  if (slot == kNoSlot) slot = newSlot(file == File::Scalar);
  return slot;
}

SlotId Spills::newSlot(bool mayBeLane) {
  if (mayBeLane && laneCount_ < budget_.laneVgprs.size() * waveSize_) {
    slots_.push_back({budget_.laneVgprs[laneCount_ / waveSize_], laneCount_ % waveSize_});
    ++laneCount_;
  } else {
    slots_.push_back({isa::Reg::none(), std::exchange(scratchBytes_, scratchBytes_ + 4)});
  }
  return slots_.size() - 1;
}

}  // namespace gcnc::regalloc
