#include "gcnc/regbank/regbank.h"

#include <algorithm>

#include "gcnc/amdgcn/abi/machine_op.h"
#include "gcnc/ir/emitter.h"
#include "gcnc/ir/uniformity.h"
#include "gcnc/regbank/choose.h"
#include "gcnc/regbank/mapping.h"

namespace gcnc::regbank {
namespace {

using ir::Block;
using ir::Inst;
using ir::Op;
using ir::Operand;
using ir::s1;
using ir::s32;
using ir::Value;

// The other forms in which a value exists.
struct Copies {
  Value otherBank;
  Value perLane;  // in a VGPR, written where the value is; 0 or 1 for an s1
  bool leavesLoop = false;
};

class CopyInserter {
 public:
  explicit CopyInserter(abi::PassContext& ctx)
      : fn_(ctx.fn), out_(ctx.fn), scratch_(ctx.scratch), copies_(ctx.scratch) {
    copies_.resize(fn_.valueCount());
  }

  void run() {
    const auto isInDivergentLoop = [](const Block* block) {
      return block->loop != nullptr && block->loop->isDivergent;
    };
    if (std::ranges::any_of(fn_.blocks, isInDivergentLoop)) findValuesLeavingLoops();
    Vec<Inst*> old(scratch_);
    for (Block* block : fn_.blocks) {
      const size_t phiCount = block->phis().size();
      out_.rewrite(*block, old);
      rewritePhis(std::span(old).first(phiCount));
      for (Inst* inst : std::span(old).subspan(phiCount)) rewrite(*inst);
    }
  }

 private:
  void findValuesLeavingLoops() {
    for (const Block* block : fn_.blocks) {
      for (const Inst* inst : block->insts) {
        for (unsigned index = 0; index < inst->useCount; ++index) {
          const Operand use = inst->uses()[index];
          if (!use.isValue() || bankOf(use.value()) == Bank::Vgpr) continue;
          const Block& reader = inst->op == Op::Phi ? *block->preds[index] : *block;
          copies_[use.bits].leavesLoop |= leavesDivergentLoop(fn_, use.value(), reader);
        }
      }
    }
  }

  void rewritePhis(std::span<Inst*> phis) {
    for (Inst* phi : phis) out_.append(*phi);
    for (Inst* phi : phis) {
      out_.origin = phi->origin;
      const Value result = phi->def();
      if (carriesBooleanPerLane(*phi)) {
        const Value perLane = withBank(out_.define(*phi, 0, s32), Bank::Vgpr);
        out_.redefine(testPerLane(perLane), 0, result);
        copiesOf(result).perLane = perLane;
      }
      keepIfLeavingLoop(result);
    }
  }

  bool carriesBooleanPerLane(const Inst& phi) const {
    return phi.block->hasWaitingLanes && fn_.typeOf(phi.def()) == s1;
  }

  void rewrite(Inst& inst) {
    out_.origin = inst.origin;
    if (hasTrait(inst.op, ir::kTerminator)) mendPhiOperands();
    const bool isScalar = inst.defCount != 0 && inst.defs()[0].isValue() && isGeneric(inst.op) &&
                          bankOf(inst.def()) == Bank::Sgpr && !alwaysGivesSgpr(inst.op);
    for (unsigned index = 0; index < inst.useCount; ++index) {
      Operand& use = inst.uses()[index];
      if (!use.isValue()) continue;
      use.bits = meet(read(use.value()), isScalar ? Demand::Sgpr : demandOf(inst, index)).id;
    }
    out_.append(inst);
    for (const Operand def : inst.defs()) {
      if (def.isValue()) keepIfLeavingLoop(def.value());
    }
  }

  void mendPhiOperands() {
    const Block& block = out_.block();
    for (unsigned slot = 0; slot < block.succCount; ++slot) {
      for (Inst* phi : block.succs[slot]->phis()) {
        Operand& use = phi->uses()[block.predSlots[slot]];
        if (carriesBooleanPerLane(*phi)) {
          use = perLaneCopy(use.value());
        } else {
          const bool isScalar = bankOf(phi->def()) == Bank::Sgpr;
          use = meet(read(use.value()), isScalar ? Demand::Sgpr : Demand::Either);
        }
      }
    }
  }

  void keepIfLeavingLoop(Value value) {
    if (!copiesOf(value).leavesLoop) return;
    const Value copy = perLaneCopy(value);
    copiesOf(value).perLane = copy;
  }

  Value perLaneCopy(Value value) {
    if (const Value known = copiesOf(value).perLane) return known;
    if (fn_.typeOf(value) != s1) return copy(value, Bank::Vgpr);
    if (fn_.isUndef(value)) return fn_.undef(s32);
    if (const std::optional<uint64_t> bit = fn_.constantOf(value)) return fn_.constant(s32, *bit);
    return withBank(out_.emit(Op::ZExt, s32, {value}), Bank::Vgpr);
  }

  Inst& testPerLane(Value perLane) {
    return out_.inst(Op::ICmp, 1, {perLane, fn_.constant(s32, 0)},
                     static_cast<uint64_t>(IntPredicate::Ne));
  }

  // The value as the lanes of the current block have it.
  Value read(Value value) {
    if (!copiesOf(value).leavesLoop || !leavesDivergentLoop(fn_, value, out_.block())) return value;
    const Value perLane = copiesOf(value).perLane;
    if (fn_.typeOf(value) != s1) return perLane;
    const Value mask = withBank(out_.define(testPerLane(perLane), 0, s1), Bank::Vcc);
    fn_.info(mask).isDivergent = true;
    return mask;
  }

  Value meet(Value value, Demand demand) {
    const bool isScalar = bankOf(value) == Bank::Sgpr;
    if (demand == Demand::Either || isScalar == (demand == Demand::Sgpr)) return value;
    if (fn_.defOf(value).block == nullptr) return value;  // constants go to any bank
    const Value known = copiesOf(value).otherBank;
    if (known && reachesWholeWave(*fn_.defOf(known).block, out_.block())) return known;
    const Value moved = isScalar                  ? copy(value, Bank::Vgpr)
                        : fn_.typeOf(value) == s1 ? copy(value, Bank::Sgpr)
                                                  : readFirstLane(value);
    // A value that is scalar only by the user's word may be read with other lanes next time.
    if (isScalar || isUniformHere(value)) copiesOf(value).otherBank = moved;
    return moved;
  }

  bool isUniformHere(Value value) const {
    return !fn_.info(value).isDivergent && !leavesDivergentLoop(fn_, value, out_.block());
  }

  Value copy(Value value, Bank bank) {
    const Value result = withBank(out_.emit(Op::Copy, fn_.typeOf(value), {value}), bank);
    fn_.info(result).facts = fn_.info(value).facts;
    return result;
  }

  Value readFirstLane(Value value) {
    const Type type = fn_.typeOf(value);
    const Value result = type.dwords() == 1 ? readFirstLaneOfDword(value) : readEachDword(value);
    fn_.info(result).facts = fn_.info(value).facts;
    return result;
  }

  Value readFirstLaneOfDword(Value value) {
    const Value result =
        out_.emit(abi::toOp(isa::Opcode::V_READFIRSTLANE_B32), fn_.typeOf(value), {value});
    fn_.info(value).hasClass = fn_.info(result).hasClass = true;
    return withBank(result, Bank::Sgpr);
  }

  Value readEachDword(Value value) {
    const Type type = fn_.typeOf(value);
    const Type whole = Type::vector(type.dwords(), s32);
    if (type.bits() != whole.bits())
      value = withBank(out_.emit(Op::AnyExt, whole, {value}), Bank::Vgpr);
    Inst& split = out_.inst(Op::Unmerge, type.dwords(), {value});
    const std::span<Operand> pieces = scratch_.array<Operand>(type.dwords());
    for (unsigned index = 0; index < pieces.size(); ++index) {
      pieces[index] = readFirstLaneOfDword(withBank(out_.define(split, index, s32), Bank::Vgpr));
    }
    if (type.bits() == whole.bits())
      return withBank(out_.emit(Op::Merge, type, pieces), Bank::Sgpr);
    const Value merged = withBank(out_.emit(Op::Merge, whole, pieces), Bank::Sgpr);
    return withBank(out_.emit(Op::Trunc, type, {merged}), Bank::Sgpr);
  }

  Bank bankOf(Value value) const { return fn_.info(value).bank; }
  Value withBank(Value value, Bank bank) {
    fn_.info(value).bank = bank;
    return value;
  }
  Copies& copiesOf(Value value) {
    if (value.id >= copies_.size()) copies_.resize(fn_.valueCount());
    return copies_[value.id];
  }

  ir::Function& fn_;
  ir::Emitter out_;
  Arena& scratch_;
  Vec<Copies> copies_;
};

}  // namespace

void assignBanks(abi::PassContext& ctx) {
  ir::analyzeUniformity(ctx.fn, ctx.scratch);
  chooseBanks(ctx);
  CopyInserter(ctx).run();
  ctx.fn.stage = ir::Stage::BanksAssigned;
}

}  // namespace gcnc::regbank
