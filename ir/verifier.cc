// The rules for a whole function: declarations, the order within blocks, and SSA form.
#include "gcnc/ir/verifier.h"

#include <bit>

#include "gcnc/ir/diagnostic.h"
#include "gcnc/ir/verifier_cfg.h"

namespace gcnc::ir {
namespace {

void checkDeclarations(const Function& fn, ErrorKind kind) {
  for (const Vec<Parameter>* list : {&fn.parameters, &fn.results}) {
    for (const Parameter& parameter : *list) {
      if (!parameter.type.isValid())
        failIn(fn, kind, "{} {} has no valid type", list == &fn.results ? "result" : "parameter",
               &parameter - list->data());
    }
  }
  if (fn.attributes.convention == Convention::Kernel && !fn.results.empty())
    failIn(fn, kind, "a kernel cannot return a value");
  for (uint32_t i = 0; i < fn.variables.size(); ++i) {
    if (!fn.variables[i].isValid()) failIn(fn, kind, "variable {} has no valid type", i);
  }
  for (uint32_t i = 0; i < fn.stackObjects.size(); ++i) {
    if (!std::has_single_bit(fn.stackObjects[i].align))
      failIn(fn, kind, "the alignment of stack object {} is not a power of two", i);
  }
}

void checkGlobal(const Global& global, ErrorKind kind) {
  if (!std::has_single_bit(global.align))
    fail(kind, "the alignment of global '{}' is not a power of two", global.name);
  if (global.space == AddressSpace::Local && !global.data.empty())
    fail(kind, "global '{}' lies in LDS, which cannot have initial contents", global.name);
  if (global.data.size() > global.bytes)
    fail(kind, "global '{}' has {} bytes of contents, but a size of {}", global.name,
         global.data.size(), global.bytes);
}

class BodyVerifier {
 public:
  BodyVerifier(const Function& fn, Arena& scratch, ErrorKind kind)
      : fn_(fn),
        kind_(kind),
        cfg_(fn, scratch, kind),
        positions_(scratch.array<uint32_t>(fn.valueCount(), kNowhere)) {}

  void run() {
    for (const Block* block : fn_.blocks) {
      for (uint32_t i = 0; i < block->insts.size(); ++i) {
        const Inst& inst = *block->insts[i];
        verifyInstruction(fn_, inst, kind_);
        checkPlace(inst, *block, i);
        recordResults(inst, i);
      }
    }
    for (const Block* block : fn_.blocks) {
      for (uint32_t i = 0; i < block->insts.size(); ++i) checkUses(*block->insts[i], i);
    }
  }

 private:
  static constexpr uint32_t kNowhere = UINT32_MAX;

  void require(bool holds, const Inst& inst, const char* problem) const {
    if (!holds) failAt(fn_, inst, kind_, "{}", problem);
  }

  void checkPlace(const Inst& inst, const Block& block, uint32_t position) const {
    require(inst.block == &block, inst, "lies in another block than it says");
    require(!hasTrait(inst.op, kTerminator) || position + 1 == block.insts.size(), inst,
            "a terminator must be the last instruction of its block");
    require(inst.op != Op::Constant && inst.op != Op::Undef, inst, "must lie in no block");
    require(inst.op != Op::Argument || block.index == 0, inst, "must lie in the entry block");
    if (inst.op != Op::Phi) return;
    require(block.index != 0, inst, "the entry block cannot have a phi");
    require(position == 0 || block.insts[position - 1]->op == Op::Phi, inst,
            "phis must come first in their block");
    if (inst.useCount != block.preds.size())
      failAt(fn_, inst, kind_, "has {} operands, but block {} has {} predecessors", inst.useCount,
             block.index, block.preds.size());
  }

  void recordResults(const Inst& inst, uint32_t position) {
    for (const Operand& result : inst.defs()) {
      if (!result.isValue()) continue;
      const ValueInfo& info = fn_.info(result.value());
      require(std::exchange(positions_[result.bits], position) == kNowhere, inst,
              "a result is defined twice");
      require(info.def == &inst, inst, "a result names another instruction as its definition");
      if (fn_.stage < Stage::BanksAssigned) continue;
      require(info.bank != Bank::None, inst, "a result has no register bank");
      require(info.bank != Bank::Vcc || info.type.bits() == 1 || fn_.stage == Stage::Selected, inst,
              "only an s1 can be in the VCC bank");
    }
  }

  void checkUses(const Inst& inst, uint32_t position) const {
    for (unsigned n = 0; n < inst.useCount; ++n) {
      if (!inst.uses()[n].isValue()) continue;
      const Value value = inst.use(n);
      const Inst* def = fn_.info(value).def;
      if (def != nullptr && (def->op == Op::Constant || def->op == Op::Undef)) {
        verifyInstruction(fn_, *def, kind_);
        continue;
      }
      if (positions_[value.id] == kNowhere)
        failAt(fn_, inst, kind_, "operand {} is defined by no instruction of the function", n + 1);
      const bool isAvailable =
          inst.op == Op::Phi         ? cfg_.dominates(*def->block, *inst.block->preds[n])
          : def->block == inst.block ? positions_[value.id] < position
                                     : cfg_.dominates(*def->block, *inst.block);
      if (!isAvailable)
        failAt(fn_, inst, kind_, "the definition of operand {}, in block {}, does not dominate it",
               n + 1, def->block->index);
    }
  }

  const Function& fn_;
  const ErrorKind kind_;
  const CheckedCfg cfg_;
  const std::span<uint32_t> positions_;  // of each value's definition within its block
};

}  // namespace

void verify(const Function& fn, Arena& scratch, ErrorKind kind) {
  checkDeclarations(fn, kind);
  BodyVerifier(fn, scratch, kind).run();
}

void verify(const Module& module, Arena& scratch, ErrorKind kind) {
  for (const Global& global : module.globals) checkGlobal(global, kind);
  for (const Function* fn : module.functions) verify(*fn, scratch, kind);
}

}  // namespace gcnc::ir
