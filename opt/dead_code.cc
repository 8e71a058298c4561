#include "gcnc/opt/dead_code.h"

#include <cstdint>
#include <utility>

namespace gcnc::opt {
namespace {

using namespace ir;

enum Mark : uint32_t { kDead, kLive };

class Marker {
 public:
  Marker(Function& fn, Arena& scratch)
      : fn_(fn), states_(scratch.array<State>(fn.valueCount())), revived_(scratch) {}

  // Walking backwards meets uses before definitions, except around loops. Returns whether anything
  // in the block is dead so far.
  bool markBlock(const Block& block) {
    bool hasDead = false;
    for (uint32_t n = block.insts.size(); n-- > 0;) {
      Inst& inst = *block.insts[n];
      if (isNeeded(inst)) {
        markLive(inst);
        continue;
      }
      hasDead = true;
      inst.mark = kDead;
      for (const Operand& def : inst.defs()) states_[def.bits] = State::PassedOver;
    }
    while (!revived_.empty()) markLive(*revived_.pop_back());
    return hasDead;
  }

 private:
  enum class State : uint8_t { Unseen, Used, PassedOver };

  bool isNeeded(const Inst& inst) const {
    for (const Operand& def : inst.defs()) {
      if (!def.isValue() || states_[def.bits] == State::Used) return true;
    }
    return !isGeneric(inst.op) || hasSideEffects(inst);
  }

  void markLive(Inst& inst) {
    inst.mark = kLive;
    for (const Operand& use : inst.uses()) {
      if (use.isValue() && std::exchange(states_[use.bits], State::Used) == State::PassedOver)
        revived_.push_back(&fn_.defOf(use.value()));
    }
  }

  Function& fn_;
  std::span<State> states_;
  Vec<Inst*> revived_;
};

}  // namespace

void removeDeadCode(Function& fn, Arena& scratch) {
  Marker marker(fn, scratch);
  Vec<Block*> toSweep(scratch, fn.blocks.size());
  for (uint32_t n = fn.blocks.size(); n-- > 0;) {
    if (marker.markBlock(*fn.blocks[n])) toSweep.push_back(fn.blocks[n]);
  }
  for (Block* block : toSweep)
    block->insts.eraseIf([](const Inst* inst) { return inst->mark == kDead; });
}

}  // namespace gcnc::opt
