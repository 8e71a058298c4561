#include "gcnc/opt/branches.h"

#include <algorithm>
#include <array>
#include <utility>

#include "gcnc/ir/cfg_edit.h"
#include "gcnc/ir/emitter.h"

namespace gcnc::opt {
namespace {

using namespace ir;

// In machine instructions, roughly. A divergent if costs three and an else three more, and so does
// a boolean that has to cross the join in a VGPR.
constexpr unsigned kMaxSpeculatedCost = 8;
constexpr unsigned kCostOfElse = 3;
constexpr unsigned kCostOfBooleanPhi = 3;
constexpr unsigned kCostOfQuarterRate = 3;
constexpr unsigned kTooCostly = kMaxSpeculatedCost + kCostOfElse + kCostOfBooleanPhi + 1;
constexpr unsigned kMaxSpeculatedInsts = 32;

unsigned costOf(const Function& fn, const Inst& inst) {
  if (inst.has(kModeDependent) || inst.defCount == 0 || !inst.defs()[0].isValue())
    return kTooCostly;
  const Type type = fn.typeOf(inst.def());
  const unsigned pieces = std::max(type.count(), type.dwords());
  switch (inst.op) {
    case Op::Copy: return inst.uses()[0].isValue() ? 0 : kTooCostly;
    case Op::Bitcast:
    case Op::Merge:
    case Op::Unmerge:
    case Op::BuildVector:
    case Op::Trunc:
    case Op::AnyExt:
    case Op::FNeg:
    case Op::FAbs: return 0;
    case Op::ExtractElement: return fn.isConstant(inst.use(1)) ? 0 : kTooCostly;
    case Op::Add:
    case Op::Sub:
    case Op::PtrAdd:
    case Op::And:
    case Op::Or:
    case Op::Xor:
    case Op::Shl:
    case Op::LShr:
    case Op::AShr:
    case Op::SMin:
    case Op::SMax:
    case Op::UMin:
    case Op::UMax:
    case Op::ZExt:
    case Op::SExt:
    case Op::ICmp:
    case Op::FCmp:
    case Op::Select:
    case Op::FAdd:
    case Op::FSub:
    case Op::FMul:
    case Op::Fma:
    case Op::FMulAdd:
    case Op::FMinNum:
    case Op::FMaxNum:
    case Op::FMed3:
    case Op::Fract:
    case Op::InterpMov:
    case Op::InterpP1:
    case Op::InterpP2: return pieces;
    case Op::FFloor:
    case Op::FTrunc:
    case Op::FPToSI:
    case Op::FPToUI:
    case Op::SIToFP:
    case Op::UIToFP: return type == s32 && fn.typeOf(inst.use(0)) == s32 ? 1 : kTooCostly;
    case Op::Rsq: return kCostOfQuarterRate;
    case Op::FDiv:
    case Op::FSqrt: return type == s32 && inst.has(kApproximate) ? kCostOfQuarterRate : kTooCostly;
    case Op::Mul: return 2 * pieces * pieces;
    default: return kTooCostly;
  }
}

bool isArm(const Block& block) { return block.preds.size() == 1 && block.succCount == 1; }

unsigned costOfArm(const Function& fn, const Block& arm) {
  if (arm.insts.size() > kMaxSpeculatedInsts) return kTooCostly;
  unsigned cost = 0;
  for (const Inst* inst : std::span(arm.insts).first(arm.insts.size() - 1))
    cost += costOf(fn, *inst);
  return cost;
}

// Appends the block's only successor, of which it is the only predecessor.
void absorbSuccessor(Function& fn, Block& block) {
  Block& next = *block.succs[0];
  Emitter emitter(fn);
  emitter.appendTo(block);
  block.insts.pop_back();
  for (Inst* inst : next.insts) {
    if (inst->op == Op::Phi) inst->op = Op::Copy;
    emitter.append(*inst);
  }
  next.insts.clear();
  next.preds.clear();
  moveSuccessors(fn, next, block);
}

bool canAbsorbSuccessor(const Block& block) {
  return block.succCount == 1 && block.succs[0]->preds.size() == 1;
}

// An if, with or without an else.
class Diamond {
 public:
  Diamond(Function& fn, Block& head) : fn_(fn), head_(head) {
    for (const unsigned side : {0, 1}) {
      Block& next = *head.succs[side];
      const bool isJoin = isArm(*head.succs[1 - side]) && head.succs[1 - side]->succs[0] == &next;
      arms_[side] = !isJoin && isArm(next) ? &next : nullptr;
      const Block& last = arms_[side] != nullptr ? next : head;
      const unsigned edge = arms_[side] != nullptr ? 0 : side;
      joins_[side] = last.succs[edge];
      slots_[side] = last.predSlots[edge];
    }
  }

  bool isWorthFlattening() const {
    if (joins_[0] != joins_[1] || joins_[0]->isLoopHeader()) return false;
    unsigned cost = 0;
    for (const Block* arm : arms_) cost += arm != nullptr ? costOfArm(fn_, *arm) : 0;
    if (cost >= kTooCostly) return false;
    bool hasBooleanPhi = false;
    for (const Inst* phi : joins_[0]->phis()) {
      if (phi->use(slots_[0]) == phi->use(slots_[1])) continue;
      cost += fn_.typeOf(phi->def()).dwords();
      hasBooleanPhi |= fn_.typeOf(phi->def()) == s1;
    }
    const auto works = [](const Block* arm) { return arm != nullptr && arm->insts.size() > 1; };
    return cost <= kMaxSpeculatedCost + (std::ranges::all_of(arms_, works) ? kCostOfElse : 0) +
                       (hasBooleanPhi ? kCostOfBooleanPhi : 0);
  }

  void flatten() {
    Inst& branch = *head_.insts.pop_back();
    Emitter emitter(fn_);
    emitter.appendTo(head_);
    for (Block* arm : arms_) {
      if (arm == nullptr) continue;
      for (Inst* inst : std::span(arm->insts).first(arm->insts.size() - 1)) emitter.append(*inst);
      arm->insts[0] = arm->insts.back();
      arm->insts.truncate(1);
    }
    for (Inst* phi : joins_[0]->phis()) {
      const Value ifTrue = phi->use(slots_[0]);
      const Value ifFalse = phi->use(slots_[1]);
      if (ifTrue == ifFalse) continue;
      emitter.origin = phi->origin;
      phi->uses()[slots_[0]] =
          emitter.emit(Op::Select, fn_.typeOf(phi->def()), {branch.use(0), ifTrue, ifFalse});
    }
    emitter.append(branch);
    if (arms_[1] != nullptr) removeEdge(fn_, *arms_[1], 0);
    removeEdge(fn_, head_, 1);
    // Lets an enclosing if see one short arm. Longer blocks wait, or they would move many times.
    while (canAbsorbSuccessor(head_) &&
           head_.insts.size() + head_.succs[0]->insts.size() <= kMaxSpeculatedInsts)
      absorbSuccessor(fn_, head_);
  }

 private:
  Function& fn_;
  Block& head_;
  std::array<Block*, 2> arms_{};
  std::array<Block*, 2> joins_{};
  std::array<uint32_t, 2> slots_{};  // among the join's predecessors
};

void branchOnOperandOfNegation(Function& fn, Block& block) {
  const Inst& condition = fn.defOf(block.terminator().use(0));
  if (condition.op != Op::Xor || fn.constantOf(condition.use(1)) != 1) return;
  block.terminator().uses()[0] = condition.use(0);
  std::swap(block.succs[0], block.succs[1]);
  std::swap(block.predSlots[0], block.predSlots[1]);
  fn.hasCanonicalCfg = false;
}

// An edge that feeds phis needs its block for their copies, and a loop needs its preheader.
void bypassEmptySuccessors(Function& fn, Block& block) {
  for (const unsigned side : {0, 1}) {
    Block& next = *block.succs[side];
    if (!isArm(next) || next.insts.size() != 1) continue;
    Block& target = *next.succs[0];
    if (&target == block.succs[1 - side] || target.isLoopHeader() || target.insts[0]->op == Op::Phi)
      continue;
    redirectEdge(fn, block, side, target);
    removeEdge(fn, next, 0);
  }
}

void joinStraightLines(Function& fn) {
  for (Block* block : fn.blocks) {
    while (canAbsorbSuccessor(*block)) absorbSuccessor(fn, *block);
  }
}

}  // namespace

bool foldConstantBranches(Function& fn) {
  bool hasFolded = false;
  for (Block* block : fn.blocks) {
    if (block->succCount != 2) continue;
    const Inst& condition = fn.defOf(block->terminator().use(0));
    if (condition.op != Op::Constant) continue;
    removeEdge(fn, *block, condition.aux != 0 ? 1 : 0);
    hasFolded = true;
  }
  return hasFolded;
}

void straightenBranches(Function& fn) {
  joinStraightLines(fn);
  bool hasFlattened = false;
  for (uint32_t n = fn.blocks.size(); n-- > 0;) {
    Block& block = *fn.blocks[n];
    if (block.succCount != 2) continue;
    branchOnOperandOfNegation(fn, block);
    if (Diamond diamond(fn, block); diamond.isWorthFlattening()) {
      diamond.flatten();
      hasFlattened = true;
    } else {
      bypassEmptySuccessors(fn, block);
    }
  }
  if (hasFlattened) joinStraightLines(fn);
}

}  // namespace gcnc::opt
