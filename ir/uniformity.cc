#include "gcnc/ir/uniformity.h"

#include <algorithm>

#include "gcnc/ir/wave_path.h"

namespace gcnc::ir {
namespace {

constexpr unsigned kWalksPerLoopNest = 8;
constexpr unsigned kWalksPerFunction = 3;

class Analysis {
 public:
  Analysis(Function& fn, Arena& scratch) : fn_(fn), path_(fn, scratch) {}

  // Returns false if the function must be walked again.
  bool walkFunction() {
    for (uint32_t index = 0; index < fn_.blocks.size();) {
      Block& block = *fn_.blocks[index];
      if (block.loop == nullptr) {
        walkBlock(block);
        ++index;
      } else {
        walkLoopNest(*block.loop);
        index = block.loop->latch->index + 1;
      }
    }
    return !path_.takeNewsOfClosedLoop();
  }

 private:
  void walkLoopNest(const Loop& loop) {
    const std::span<Block*> blocks(&fn_.blocks[loop.header->index],
                                   loop.latch->index + 1 - loop.header->index);
    for (unsigned walk = 1;; ++walk) {
      bool hasNews = false;
      for (Block* block : blocks) {
        walkBlock(*block);
        if (block == block->loop->latch) hasNews |= updatePhis(*block->loop->header);
      }
      hasNews |= path_.takeNewsOfOpenLoop();
      if (!hasNews) return;
      if (walk == kWalksPerLoopNest) assumeDivergent(blocks);
    }
  }

  void assumeDivergent(std::span<Block*> blocks) {
    for (const Block* block : blocks) {
      if (!block->isLoopHeader()) continue;
      block->loop->isDivergent = true;
      for (const Inst* phi : block->phis()) fn_.info(phi->def()).isDivergent = true;
    }
  }

  void walkBlock(Block& block) {
    block.hasWaitingLanes |= path_.enter(block);
    updatePhis(block);
    for (const Inst* inst : block.insts) {
      if (inst->defCount == 0 || inst->op == Op::Phi || !inst->defs()[0].isValue()) continue;
      if (fn_.info(inst->def()).isDivergent || !isDivergent(*inst, block)) continue;
      for (const Operand def : inst->defs()) fn_.info(def.value()).isDivergent = true;
    }
    path_.leave(block, block.succCount == 2 && isDivergentIn(block.terminator().uses()[0], block));
  }

  bool updatePhis(const Block& block) {
    bool hasChanged = false;
    for (const Inst* phi : block.phis()) {
      ValueInfo& result = fn_.info(phi->def());
      if (result.isDivergent) continue;
      bool isDivergent = block.hasWaitingLanes;
      for (unsigned slot = 0; slot < phi->useCount && !isDivergent; ++slot) {
        isDivergent = isDivergentIn(phi->uses()[slot], *block.preds[slot]);
      }
      result.isDivergent = isDivergent;
      hasChanged |= isDivergent;
    }
    return hasChanged;
  }

  bool isDivergentIn(Operand operand, const Block& block) const {
    return operand.isValue() && (fn_.info(operand.value()).isDivergent ||
                                 leavesDivergentLoop(fn_, operand.value(), block));
  }

  bool isDivergent(const Inst& inst, const Block& block) const {
    if (hasTrait(inst.op, kDivergent | kUniform)) return hasTrait(inst.op, kDivergent);
    if (variesByLane(inst)) return true;
    return std::ranges::any_of(inst.uses(), [&](Operand use) { return isDivergentIn(use, block); });
  }

  bool variesByLane(const Inst& inst) const {
    switch (inst.op) {
      case Op::Copy:
        return inst.uses()[0].isRegister() &&
               (inst.uses()[0].registerBank() == Bank::Vgpr || fn_.typeOf(inst.def()) == s1);
      case Op::Argument:
        return fn_.attributes.convention != Convention::Kernel &&
               fn_.parameters[inst.aux].bank != Bank::Sgpr;
      case Op::Load:
      case Op::ZExtLoad:
      case Op::SExtLoad:
        return inst.access().space == AddressSpace::Private ||
               inst.access().space == AddressSpace::Flat;
      case Op::Call:
      case Op::ReadVariable: return true;
      default: return !isGeneric(inst.op) && fn_.info(inst.def()).bank != Bank::Sgpr;
    }
  }

  Function& fn_;
  WavePath path_;
};

}  // namespace

void analyzeUniformity(Function& fn, Arena& scratch) {
  for (unsigned walk = 1; !Analysis(fn, scratch).walkFunction(); ++walk) {
    if (walk < kWalksPerFunction) continue;
    for (const Block* block : fn.blocks) {
      if (block->loop != nullptr) block->loop->isDivergent = true;
    }
  }
}

}  // namespace gcnc::ir
