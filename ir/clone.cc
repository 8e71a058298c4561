#include "gcnc/ir/clone.h"

#include <algorithm>

namespace gcnc::ir {
namespace {

void cloneInto(Block& block, std::span<Inst* const> insts, Function& fn) {
  for (const Inst* inst : insts) {
    Inst& copy = fn.newInst(inst->op, inst->defCount, inst->useCount);
    copy = *inst;
    copy.block = &block;
    std::copy_n(inst->operands(), inst->defCount + inst->useCount, copy.operands());
    for (const Operand& result : copy.defs()) {
      if (result.isValue()) fn.info(result.value()).def = &copy;
    }
    block.insts.push_back(&copy);
  }
}

}  // namespace

Function& clone(const Function& fn, Module& into, std::span<Inst* const> prefix) {
  Function& copy = into.addFunction(fn.name);
  copy.attributes = fn.attributes;
  copy.parameters.assign(fn.parameters);
  copy.results.assign(fn.results);
  copy.variables.assign(fn.variables);
  copy.stackObjects.assign(fn.stackObjects);
  copy.stage = fn.stage;
  copy.hasLoweredConvention = fn.hasLoweredConvention;

  // No two constants are equal, so each gets the next number again.
  copy.reserveValues(fn.valueCount() * 2);
  for (Value value{1}; value.id < fn.valueCount(); ++value.id) {
    ValueInfo info = fn.info(value);
    const Op op = info.def != nullptr ? info.def->op : Op::Copy;
    const Value same = op == Op::Constant ? copy.constant(info.type, info.def->aux)
                       : op == Op::Undef  ? copy.undef(info.type)
                                          : copy.newValue(info.type);
    info.def = copy.info(same).def;
    copy.info(same) = info;
  }

  copy.blocks.reserve(fn.blocks.size());
  while (copy.blocks.size() < fn.blocks.size()) copy.addBlock();
  for (const Block* source : fn.blocks) {
    Block& block = *copy.blocks[source->index];
    const std::span<Inst* const> first = source->index == 0 ? prefix : std::span<Inst* const>();
    block.insts.reserve(first.size() + source->insts.size() + 1);
    cloneInto(block, first, copy);
    cloneInto(block, source->insts, copy);
    for (const Block* pred : source->preds) block.preds.push_back(copy.blocks[pred->index]);
    for (const Block* succ : source->successors())
      block.succs[block.succCount++] = copy.blocks[succ->index];
    block.predSlots = source->predSlots;
  }
  return copy;
}

}  // namespace gcnc::ir
