// Every iteration but the last is a copy without the exit. The last is the loop's own blocks, so
// what follows the loop keeps the values that it uses.
#include "gcnc/opt/unroll.h"

#include <optional>

#include "gcnc/ir/cfg_edit.h"
#include "gcnc/ir/emitter.h"
#include "gcnc/opt/induction.h"

namespace gcnc::opt {
namespace {

using namespace ir;

// New instructions for one loop.
constexpr uint64_t kMaxGrowth = 96;
constexpr uint64_t kMaxGrowthToFreeStack = 8192;
constexpr uint32_t kMaxIterations = 64;

class Unroller {
 public:
  Unroller(Function& fn, Arena& scratch) : fn_(fn), scratch_(scratch), emitter_(fn) {}

  bool tryToUnroll(const Loop& loop) {
    const std::optional<ExitTest> test = findExitTest(fn_, loop);
    const std::optional<uint32_t> count = test ? countBackEdges(fn_, *test) : std::nullopt;
    if (!count || *count > kMaxIterations || !claimGrowth(loop, *test->block, *count)) return false;
    if (copies_.empty()) copies_ = scratch_.array<Value>(fn_.valueCount());
    for (uint32_t n = 0; n < *count; ++n) peel(loop);
    removeEdge(fn_, *test->block, loop.contains(*test->block->succs[0]) ? 0 : 1);
    return true;
  }

 private:
  bool indexesStack(const Inst& inst, const Loop& loop) const {
    return inst.op == Op::PtrAdd &&
           fn_.typeOf(inst.def()).addressSpace() == AddressSpace::Private &&
           !isInvariant(fn_, inst.use(1), loop);
  }

  bool claimGrowth(const Loop& loop, const Block& exiting, uint32_t count) {
    uint64_t growth = 0;
    uint64_t limit = kMaxGrowth;
    for (uint32_t index = loop.header->index; index <= loop.latch->index; ++index) {
      const Block& block = *fn_.blocks[index];
      if (block.loop != &loop) return false;
      for (const Block* next : block.successors()) {
        if (!loop.contains(*next) && &block != &exiting) return false;
      }
      growth += uint64_t{block.insts.size()} * count;
      for (const Inst* inst : block.insts) {
        if (indexesStack(*inst, loop)) limit = kMaxGrowthToFreeStack;
      }
    }
    if (growth > limit || growth > growthLeft_) return false;
    growthLeft_ -= growth;
    return true;
  }

  Operand copyOf(Operand operand, const Loop& loop) const {
    if (operand.isValue() && !isInvariant(fn_, operand.value(), loop))
      operand.bits = copies_[operand.bits].id;
    return operand;
  }

  void copyInst(const Inst& inst, const Loop& loop) {
    emitter_.origin = inst.origin;
    Inst& copy = emitter_.inst(inst.op, inst.defCount, inst.uses(), inst.aux, inst.flags);
    for (Operand& use : copy.uses()) use = copyOf(use, loop);
    for (unsigned n = 0; n < inst.defCount; ++n) {
      copy.defs()[n] = inst.defs()[n];
      if (!inst.defs()[n].isValue()) continue;
      const Value value = emitter_.define(copy, n, fn_.typeOf(inst.def(n)));
      fn_.info(value).facts = fn_.info(inst.def(n)).facts;
      copies_[inst.def(n).id] = value;
    }
  }

  // Puts a copy of one iteration on the edge into the loop.
  void peel(const Loop& loop) {
    Block& header = *loop.header;
    const std::span<Inst* const> phis = header.phis();
    for (const Inst* phi : phis) copies_[phi->def().id] = phi->use(0);
    const uint32_t shift = fn_.blocks.size() - header.index;
    for (uint32_t index = header.index; index <= loop.latch->index; ++index) fn_.addBlock();
    const auto copyOfBlock = [&](const Block* block) { return fn_.blocks[block->index + shift]; };

    for (uint32_t index = header.index; index <= loop.latch->index; ++index) {
      const Block& block = *fn_.blocks[index];
      Block& copy = *copyOfBlock(&block);
      emitter_.appendTo(copy);
      for (const Inst* inst : std::span(block.insts).subspan(&block == &header ? phis.size() : 0))
        copyInst(*inst, loop);
      if (&block != &header) {
        for (const Block* pred : block.preds) copy.preds.push_back(copyOfBlock(pred));
      }
      for (unsigned n = 0; n < block.succCount; ++n) {
        if (!loop.contains(*block.succs[n])) continue;
        copy.predSlots[copy.succCount] = block.predSlots[n];
        copy.succs[copy.succCount++] = copyOfBlock(block.succs[n]);
      }
      if (copy.succCount == 1) {
        copy.terminator().op = Op::Br;
        copy.terminator().useCount = 0;
      }
    }

    header.preds[0]->succs[0] = copyOfBlock(&header);
    copyOfBlock(&header)->preds.push_back(header.preds[0]);
    header.preds[0] = copyOfBlock(loop.latch);
    header.preds[0]->succs[0] = &header;
    header.preds[0]->predSlots[0] = 0;
    for (Inst* phi : phis) phi->uses()[0] = copyOf(phi->uses()[1], loop);
  }

  Function& fn_;
  Arena& scratch_;
  Emitter emitter_;
  std::span<Value> copies_;  // of the loop's values, in the iteration being made
  uint64_t growthLeft_ = kMaxUnrollGrowth;
};

}  // namespace

bool unrollLoops(Function& fn, Arena& scratch) {
  Unroller unroller(fn, scratch);
  bool hasUnrolled = false;
  const uint32_t blockCount = fn.blocks.size();
  for (uint32_t index = 0; index < blockCount; ++index) {
    if (fn.blocks[index]->isLoopHeader())
      hasUnrolled |= unroller.tryToUnroll(*fn.blocks[index]->loop);
  }
  return hasUnrolled;
}

}  // namespace gcnc::opt
