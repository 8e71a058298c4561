// The blocks that have been entered so far, and variables in SSA form as far as those tell.
//
// Blocks are entered in reverse postorder and numbered in that order. So a read has the value of
// the last write, if that dominates it and no loop has begun in between. Only the other reads, and
// the writes to what they read, go into the IR, for promoteVariables().
#pragma once

#include "gcnc/frontend/spirv/ids.h"
#include "gcnc/ir/ancestry.h"
#include "gcnc/ir/emitter.h"

namespace gcnc::spirv {

class Flow {
 public:
  Flow(ir::Emitter& out, Arena& scratch);

  uint32_t current() const { return current_; }
  void enter(ir::Block& block, uint32_t dominator);
  uint32_t commonDominator(uint32_t block) const {
    return dominators_.commonAncestor(block, current_);
  }
  bool isDominatedBy(uint32_t block) const {
    return block == current_ || block == 0 || commonDominator(block) == block;
  }
  // Runs `body` as if it stood before the terminator of a block that has ended.
  void revisit(uint32_t block, auto body) {
    const uint32_t resumed = std::exchange(current_, block);
    out_.appendTo(*blocks_[block]);
    ir::Inst* terminator = blocks_[block]->insts.pop_back();
    body();
    out_.append(*terminator);
    current_ = resumed;
    out_.appendTo(*blocks_[resumed]);
  }

  std::span<Slot> newSlots(uint32_t count) { return scratch_.array<Slot>(count, {{}, current_}); }
  Value read(Slot& slot, Type type) {
    if (slot.block != current_ && (slot.block < loopHeader || !isDominatedBy(slot.block)))
      return readInIr(slot, type);
    return slot.value ? slot.value : out_.fn.undef(type);
  }
  Value readInIr(Slot& slot, Type type);
  void write(Slot& slot, Value value) {
    slot.value = value;
    slot.block = current_;
    if (writes_[slot.lastWrite].block != current_) {
      slot.lastWrite = writes_.size();
      writes_.push_back({&slot, {}, current_});
    }
    writes_[slot.lastWrite].value = value;
  }

  // For what never changes: computes it again only where the last result is not at hand.
  Value shared(Slot& slot, auto compute) {
    if (!slot.value || !isDominatedBy(slot.block)) slot = {compute(), current_};
    return slot.value;
  }

  // The same for a result of an instruction of its own that is dearer to repeat than to keep: it
  // is computed once, where all its readers can see it.
  Value hoisted(Slot& slot, auto compute) {
    if (!slot.value || isDominatedBy(slot.block)) return shared(slot, compute);
    ir::Inst& old = out_.fn.defOf(slot.value);
    revisit(commonDominator(slot.block), [&] { slot = {compute(), current_}; });
    old.op = ir::Op::Copy;
    old.useCount = 1;
    old.uses()[0] = slot.value;
    return slot.value;
  }

  // Emits the writes that the IR needs, once all blocks have ended.
  void finish();

  uint32_t loopHeader = 0;  // of the innermost loop that may have blocks still to come

 private:
  struct Write {
    const Slot* slot;
    Value value;
    uint32_t block;
  };

  ir::Emitter& out_;
  Arena& scratch_;
  Vec<ir::Block*> blocks_;
  ir::Ancestry dominators_;
  Vec<Write> writes_;  // the last of each block to each slot, after one that stands for none
  uint32_t current_ = 0;
};

}  // namespace gcnc::spirv
