// The selector's walk, and its view of the generic function.
#include "gcnc/isel/selector.h"

#include <ranges>

#include "gcnc/support/bits.h"

namespace gcnc::isel {
namespace {

// For about one and a half machine values for each instruction.
uint32_t expectedValueCount(const ir::Function& fn) {
  uint32_t count = fn.valueCount() + 128;
  for (const ir::Block* block : fn.blocks) count += block->insts.size() * 3 / 2;
  return count;
}

bool isInterpolation(Op op) { return op >= Op::InterpMov && op <= Op::InterpP2F16; }

}  // namespace

Selector::Selector(abi::PassContext& ctx)
    : fn(ctx.fn),
      target(ctx.target),
      optimizes(ctx.options.optimizes),
      scratchDescriptor(ctx.frame.scratchDescriptor),
      out_(ctx.fn),
      states_(ctx.scratch, expectedValueCount(ctx.fn)),
      hoistBudgets_(ctx.scratch.array<HoistBudget>(ctx.fn.blocks.size())) {
  fn.reserveValues(expectedValueCount(fn));
  Inst& execSource = fn.newInst(Op::Copy, 1, 1);
  exec_ = fn.newValue(maskType(), &execSource);
  fn.info(exec_).bank = Bank::Sgpr;
  states_.resize(fn.valueCount());
  survey();
  if (!wholeWaveValues_.empty()) markWholeWaveValues();
}

void Selector::addStates() { states_.resize(fn.valueCount() + 64); }

void Selector::survey() {
  Value m0;
  const auto wantInM0 = [&](Value value) {
    const ir::Block* home = fn.defOf(value).block;
    m0IsSetOnce_ &= (!m0 || m0 == value) && (home == nullptr || home->index == 0);
    m0 = value;
  };
  for (const ir::Block* block : fn.blocks) {
    for (const Inst* inst : block->insts) {
      for (const Operand use : inst->uses()) {
        if (use.isValue() && states_[use.bits].useCount < UINT8_MAX) ++states_[use.bits].useCount;
      }
      if (inst->op < Op::Load) continue;
      if (inst->op <= Op::AtomicCmpXchg) {
        if (target.gen < Gen::Gfx9 && inst->access().space == AddressSpace::Local) wantInM0(exec_);
      } else if (isInterpolation(inst->op)) {
        wantInM0(inst->uses().back().value());
      } else if (inst->op == Op::WriteLane) {
        m0IsSetOnce_ = false;
      } else if (inst->op == Op::WholeWave && wholeWaveValues_.empty()) {
        wholeWaveValues_ = fn.arena.array<Value>(fn.valueCount());
      }
    }
  }
}

// What feeds a WholeWave runs with all lanes enabled, back to the SetInactive, loads, phis and
// inputs that it starts from.
void Selector::markWholeWaveValues() {
  for (const ir::Block* block : std::views::reverse(fn.blocks)) {
    for (const Inst* inst : std::views::reverse(block->insts)) {
      bool isMarked = false;
      for (const Operand def : inst->defs()) {
        isMarked |= def.isValue() && states_[def.bits].isWholeWave;
      }
      const bool canRun = isGeneric(inst->op) && !hasTrait(inst->op, ir::kReads | ir::kPinned) &&
                          (inst->op != Op::Copy || isCast(*inst));
      for (const Operand def : inst->defs()) {
        if (def.isValue()) states_[def.bits].isWholeWave = isMarked && canRun;
      }
      if (inst->op != Op::WholeWave && !(isMarked && canRun)) continue;
      for (const Operand use : inst->uses().subspan(inst->op == Op::SetInactive ? 1 : 0)) {
        if (use.isValue()) states_[use.bits].isWholeWave = true;
      }
    }
  }
}

void Selector::enterBlock(ir::Block& block, Vec<Inst*>& old) {
  out_.rewrite(block, old);
  block.insts.reserveExactly(old.size() * 3 / 2 + 2);
  sccHolds = {};
  if (!m0IsSetOnce_) m0Holds_ = {};
}

void Selector::setWholeWaveFlags(const Inst& inst) {
  const bool isWholeWave =
      inst.defCount != 0 && inst.defs()[0].isValue() && states_[inst.def().id].isWholeWave;
  wholeWaveFlags_ = isWholeWave ? abi::kRunsWholeWave | abi::kWritesWholeWave : 0;
}

// After a loop, its scalar registers no longer hold what each lane last saw.
bool Selector::canReadOperandsOf(const Inst& inst) const {
  const ir::Block* home = inst.block;
  return home != nullptr && (home->loop == nullptr || home->loop->contains(block())) &&
         !isWholeWave();
}

Value Selector::pastCasts(Value value) const {
  while (isCast(fn.defOf(value)) && canReadOperandsOf(fn.defOf(value)) && fn.typeOf(value) != s1) {
    value = fn.defOf(value).use(0);
  }
  return value;
}

const Inst* Selector::definition(Value value) const {
  const Inst& def = fn.defOf(withoutCasts(value));
  return canReadOperandsOf(def) && !def.has(isGeneric(def.op) ? ir::kModeDependent : 0) ? &def
                                                                                        : nullptr;
}

Source Selector::withoutSigns(Value value) const {
  Source source = value;
  for (;;) {
    const Inst* def = definition(source.value);
    if (def == nullptr || (def->op != Op::FNeg && def->op != Op::FAbs)) return source;
    if (def->op == Op::FAbs) {
      source.abs = true;
    } else if (!source.abs) {
      source.neg = !source.neg;
    }
    source.value = def->use(0);
  }
}

Value Selector::matchNot(Value value) const {
  const Inst* def = match(value, Op::Xor);
  if (def == nullptr) return {};
  const uint64_t ones = lowBits(bitsOf(value));
  if (fn.constantOf(withoutCasts(def->use(1))) == ones) return def->use(0);
  return fn.constantOf(withoutCasts(def->use(0))) == ones ? def->use(1) : Value();
}

void Selector::setM0(Value value) {
  value = get(value);
  if (std::exchange(m0Holds_, value) == value) return;
  emitAtEndOf(m0IsSetOnce_ ? fn.entry() : block(), [&] {
    const Operand source = operandFor(value, isa::OperandKind::B32);
    Inst& move = out_.inst(abi::toOp(Opcode::S_MOV_B32), 1, {source});
    move.defs()[0] = abi::physical(isa::Reg::m0());
    countUse(source);
    return Value();
  });
}

Value Selector::addr64Descriptor() {
  constexpr uint64_t kAnyDataFormat = uint64_t{0xf000} << 32;
  if (!addr64Descriptor_) {
    addr64Descriptor_ = emitAtEndOf(fn.entry(), [&] {
      return merge(Bank::Sgpr, {fn.constant(s64, 0), fn.constant(s64, kAnyDataFormat)});
    });
  }
  return addr64Descriptor_;
}

}  // namespace gcnc::isel
