#include "gcnc/amdgcn/graphics/fold_kills.h"

#include <algorithm>

#include "gcnc/ir/cfg_edit.h"

namespace gcnc::graphics {
namespace {

using ir::Block;
using ir::Inst;
using ir::Op;

// Whether lanes get from `block` to where those from `other` go, with the same values.
bool rejoins(const Block& block, const Block& branch, const Block& other) {
  if (block.insts.size() != 2 || block.succCount != 1) return false;
  const Block& join = *block.succs[0];
  const bool isEmptyArm =
      other.insts.size() == 1 && other.succCount == 1 && other.succs[0] == &join;
  if (&other != &join && !isEmptyArm) return false;
  const Block& last = isEmptyArm ? other : branch;
  const uint32_t slot = last.predSlots[successorIndex(last, join)];
  return std::ranges::all_of(join.phis(), [&](const Inst* phi) {
    return phi->uses()[slot] == phi->uses()[block.predSlots[0]];
  });
}

void fold(ir::Function& fn, Block& block) {
  if (block.preds.size() != 1 || block.preds[0]->succCount != 2) return;
  const Inst& first = *block.insts[0];
  if ((first.op != Op::Kill && first.op != Op::Demote) || fn.constantOf(first.use(0)) != 0) return;
  Block& branch = *block.preds[0];
  const unsigned slot = successorIndex(branch, block);
  // The edge of a kill may be the only way out of a loop.
  const bool isDeadEnd = first.op == Op::Kill && branch.loop == nullptr;
  if (!isDeadEnd && !rejoins(block, branch, *branch.succs[1 - slot])) return;

  ir::Value survives = branch.terminator().use(0);
  removeEdge(fn, branch, slot);
  Inst& jump = *branch.insts.pop_back();
  ir::Emitter out(fn);
  out.appendTo(branch);
  out.origin = first.origin;
  if (slot == 0) survives = out.emit(Op::Xor, ir::s1, {survives, fn.constant(ir::s1, 1)});
  out.inst(first.op, 0, {survives});
  out.append(jump);
}

}  // namespace

void foldKills(ir::Function& fn, Arena& /*scratch*/) {
  if (fn.attributes.convention != ir::Convention::Pixel) return;
  for (Block* block : fn.blocks) fold(fn, *block);
}

}  // namespace gcnc::graphics
