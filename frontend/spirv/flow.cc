#include "gcnc/frontend/spirv/flow.h"

#include "gcnc/ir/cfg_edit.h"

namespace gcnc::spirv {

Flow::Flow(ir::Emitter& out, Arena& scratch)
    : out_(out),
      scratch_(scratch),
      blocks_(scratch),
      dominators_(scratch, 1),
      writes_(scratch, 64) {
  out.appendTo(*blocks_.push_back(&out.fn.addBlock()));
  writes_.push_back({nullptr, {}, kAbsent});
}

void Flow::enter(ir::Block& block, uint32_t dominator) {
  current_ = blocks_.size();
  blocks_.push_back(&block);
  dominators_.reserve(scratch_, blocks_.size());
  dominators_.add(current_, dominator);
  out_.appendTo(block);
}

Value Flow::readInIr(Slot& slot, Type type) {
  if (slot.variable == kAbsent) {
    slot.variable = out_.fn.variables.size();
    out_.fn.variables.push_back(type);
  }
  slot.block = current_;
  return slot.value = out_.emit(ir::Op::ReadVariable, type, {}, slot.variable);
}

// A block reads a variable only before it writes it, so its writes can all stand at its end.
void Flow::finish() {
  if (out_.fn.variables.empty()) return;
  for (const Write& write : std::span(writes_).subspan(1)) {
    if (write.slot->variable == kAbsent) continue;
    out_.appendTo(*blocks_[write.block]);
    out_.inst(ir::Op::WriteVariable, 0, {write.value}, write.slot->variable);
    ir::tuckBeforeTerminator(out_.block());
  }
}

}  // namespace gcnc::spirv
