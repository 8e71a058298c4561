#include "gcnc/ir/cfg_edit.h"

#include <algorithm>

#include "gcnc/ir/diagnostic.h"

namespace gcnc::ir {
namespace {

// Takes the edge out of its target's predecessors and phis.
void detach(const Block& from, unsigned successor) {
  Block& to = *from.succs[successor];
  const uint32_t slot = from.predSlots[successor];
  for (Inst* phi : to.phis()) {
    phi->uses()[slot] = phi->uses().back();
    --phi->useCount;
  }
  Block& moved = *to.preds.pop_back();
  if (&moved == &from) return;
  to.preds[slot] = &moved;
  moved.predSlots[successorIndex(moved, to)] = slot;
}

}  // namespace

void moveSuccessors(Function& fn, Block& from, Block& to) {
  to.succs = std::exchange(from.succs, {});
  to.predSlots = from.predSlots;
  to.succCount = std::exchange(from.succCount, 0);
  for (unsigned n = 0; n < to.succCount; ++n) to.succs[n]->preds[to.predSlots[n]] = &to;
  fn.hasCanonicalCfg = false;
}

Block& splitBlock(Function& fn, Block& block, uint32_t position) {
  Block& tail = fn.addBlock();
  tail.insts.assign(std::span(block.insts).subspan(position));
  for (Inst* inst : tail.insts) inst->block = &tail;
  block.insts.truncate(position);
  moveSuccessors(fn, block, tail);
  return tail;
}

Block& splitEdge(Function& fn, Block& from, unsigned successor) {
  Block& middle = fn.addBlock();
  Emitter emitter(fn);
  emitter.origin = from.terminator().origin;
  emitter.appendTo(middle);
  emitter.inst(Op::Br, 0, {});
  middle.succCount = 1;
  middle.succs[0] = std::exchange(from.succs[successor], &middle);
  middle.predSlots[0] = std::exchange(from.predSlots[successor], 0);
  middle.succs[0]->preds[middle.predSlots[0]] = &middle;
  middle.preds.push_back(&from);
  fn.hasCanonicalCfg = false;
  return middle;
}

Block& splitPredecessors(Function& fn, Block& block, std::span<Block* const> preds) {
  Block& funnel = splitEdge(fn, *preds[0], successorIndex(*preds[0], block));
  Inst& branch = *funnel.insts.pop_back();
  Emitter emitter(fn);
  emitter.appendTo(funnel);
  const std::span<Block* const> others = preds.subspan(1);
  for (Inst* phi : block.phis()) {
    Operand& first = phi->uses()[funnel.predSlots[0]];
    const auto incoming = [&](const Block* pred) {
      return phi->uses()[pred->predSlots[successorIndex(*pred, block)]];
    };
    if (std::ranges::all_of(others, [&](const Block* pred) { return incoming(pred) == first; }))
      continue;
    emitter.origin = phi->origin;
    Inst& joined = appendPhi(emitter, fn.typeOf(phi->def()), preds.size());
    joined.uses()[0] = std::exchange(first, joined.def());
    std::ranges::transform(others, joined.uses().begin() + 1, incoming);
  }
  emitter.append(branch);
  for (Block* pred : others) redirectEdge(fn, *pred, successorIndex(*pred, block), funnel);
  return funnel;
}

void removeEdge(Function& fn, Block& from, unsigned successor) {
  detach(from, successor);
  if (successor == 0) {
    from.succs[0] = from.succs[1];
    from.predSlots[0] = from.predSlots[1];
  }
  from.succs[1] = nullptr;
  --from.succCount;
  from.terminator().op = from.succCount == 1 ? Op::Br : Op::Unreachable;
  from.terminator().useCount = 0;
  fn.hasCanonicalCfg = false;
}

void redirectEdge(Function& fn, Block& from, unsigned successor, Block& to) {
  detach(from, successor);
  from.succs[successor] = &to;
  from.predSlots[successor] = to.preds.size();
  to.preds.push_back(&from);
  fn.hasCanonicalCfg = false;
}

Inst& appendPhi(Emitter& emitter, Type type, size_t predCount) {
  if (predCount > kMaxOperands) {
    failIn(emitter.fn, ErrorKind::OverLimit,
           "{} paths bring a value to one block, and the limit is {}", predCount, kMaxOperands);
  }
  return emitter.phi(type, predCount);
}

}  // namespace gcnc::ir
