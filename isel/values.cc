// Machine values: their dwords, and their copies in other banks.
#include "gcnc/amdgcn/isa/constants.h"
#include "gcnc/ir/uniformity.h"
#include "gcnc/isel/selector.h"
#include "gcnc/support/bits.h"

namespace gcnc::isel {
namespace {

// In instructions. A copy last used longer ago is made again, so that it holds no register.
constexpr uint32_t kCopyLifetime = 96;

}  // namespace

void Selector::bind(Value generic, Value machine) {
  machine = get(machine);
  if (fn.info(generic).bank == Bank::Vgpr && fn.info(machine).bank != Bank::Vgpr &&
      fn.defOf(machine).block != nullptr) {
    machine = inVgpr(machine);
  }
  if (isWholeWave() && fn.info(machine).bank == Bank::Vgpr) {
    // Ordinary users get a copy: the next whole-wave write would reach lanes that have moved on.
    wholeWaveValues_[generic.id] = machine;
    const uint16_t flags = std::exchange(wholeWaveFlags_, 0);
    machine = copyTo(Bank::Vgpr, machine);
    wholeWaveFlags_ = flags;
  }
  states_[generic.id].machine = machine;
}

Value Selector::lookUp(Value value) {
  if (const Value machine = state(value).machine) {
    if (value.id >= wholeWaveValues_.size()) return machine;
    const Value wholeWave = wholeWaveValues_[value.id];
    return wholeWave && reachesWholeWave(*fn.defOf(wholeWave).block, block()) ? wholeWave : machine;
  }
  const Type type = fn.typeOf(value);
  if (fn.defOf(value).block != nullptr) return value;
  if (type.bits() % 32 == 0) return state(value).machine = value;
  // Bits above a value's width are junk, and sign extension gives the most inline constants.
  const Type whole = type == s1 ? maskType() : Type::vector(type.dwords(), s32);
  const Value widened = fn.isUndef(value)
                            ? fn.undef(whole)
                            : fn.constant(whole, signExtend(fn.defOf(value).aux, type.bits()));
  return state(value).machine = widened;
}

Value Selector::original(Value value) {
  const State& known = state(value);
  const bool isReadable =
      known.isCopy && (fn.isConstant(known.copyOrOriginal) || canReadOperandsOf(fn.defOf(value)));
  return isReadable ? known.copyOrOriginal : value;
}

Value Selector::pieceOfMerge(const Inst& merge, unsigned index) {
  for (const Operand piece : merge.uses()) {
    const unsigned dwords = piece.isValue() ? fn.typeOf(piece.value()).dwords() : 1;
    if (index < dwords)
      return piece.isValue() ? dword(original(piece.value()), index) : fn.undef(s32);
    index -= dwords;
  }
  GCNC_UNREACHABLE("a dword past the end of a value");
}

Value Selector::dword(Value value, unsigned index) {
  value = get(value);
  const unsigned dwords = fn.typeOf(value).dwords();
  if (dwords == 1) return value;
  const Inst& def = fn.defOf(value);
  if (def.op == Op::Constant) return constant(def.aux >> (32 * index));
  if (def.op == Op::Undef) return fn.undef(s32);
  if (def.op == Op::Merge) {
    return def.useCount == dwords && def.uses()[index].isValue() ? original(def.use(index))
                                                                 : pieceOfMerge(def, index);
  }
  if (!state(value).firstDword) {
    // Beside the definition, the pieces are good wherever the value is.
    const Value first = emitAtEndOf(*def.block, [&] {
      Inst& split = out_.inst(Op::Unmerge, dwords, {value});
      countUse(value);
      for (Operand& piece : split.defs()) piece = newValue(s32, fn.info(value).bank, split);
      return split.def();
    });
    state(value).firstDword = first;
  }
  return {state(value).firstDword.id + index};
}

Value Selector::slice(Value value, unsigned firstDword, unsigned dwords) {
  value = get(value);
  if (dwords == fn.typeOf(value).dwords()) return value;
  if (dwords == 1) return dword(value, firstDword);
  const std::span<Value> pieces = fn.arena.uninitialized<Value>(dwords);
  for (unsigned index = 0; index < dwords; ++index)
    pieces[index] = dword(value, firstDword + index);
  return merge(isVgpr(value) ? Bank::Vgpr : Bank::Sgpr, pieces);
}

Value Selector::merge(Bank bank, List<Value> pieces) {
  if (pieces.size() == 1) return get(pieces[0]);
  unsigned dwords = 0;
  unsigned operandCount = 0;
  for (const Value piece : pieces) {
    const unsigned size = fn.typeOf(get(piece)).dwords();
    dwords += size;
    operandCount += fn.isUndef(get(piece)) ? size : 1;
  }
  if (dwords == 2 && constantOf(pieces[0]) && constantOf(pieces[1])) {
    return fn.constant(s64, *constantOf(pieces[0]) | *constantOf(pieces[1]) << 32);
  }
  Inst& merge = fn.newInst(Op::Merge, 1, operandCount);
  Operand* next = merge.uses().data();
  for (Value piece : pieces) {
    piece = get(piece);
    if (fn.isUndef(piece)) {
      next += fn.typeOf(piece).dwords();
    } else {
      const bool isInPlace = !fn.isConstant(piece) && isVgpr(piece) == (bank == Bank::Vgpr);
      *next++ = isInPlace ? piece : copyTo(bank, piece);
    }
  }
  merge.flags = wholeWaveFlags_;
  merge.origin = out_.origin;
  merge.defs()[0] = newValue(Type::vector(dwords, s32), bank, merge);
  keep(merge);
  return merge.def();
}

Value Selector::copyTo(Bank bank, Value value) {
  value = get(value);
  const Type type = fn.typeOf(value);
  if (type.dwords() == 1) {
    const Opcode move = bank == Bank::Vgpr ? Opcode::V_MOV_B32 : Opcode::S_MOV_B32;
    GCNC_CHECK(bank == Bank::Vgpr || !isVgpr(value));
    const Value copy = emit(move, s32, bank, {operandFor(value, isa::OperandKind::B32)}).def();
    if (!isVgpr(value) && !fn.isUndef(value) && !isWholeWave()) {
      state(copy).isCopy = true;
      state(copy).copyOrOriginal = value;
    }
    return copy;
  }
  const std::optional<uint64_t> bits = fn.constantOf(value);
  if (bank != Bank::Vgpr && bits &&
      (isa::inlineConstant(*bits, isa::OperandKind::B64, target) ||
       isa::literalFor(*bits, isa::OperandKind::B64, target))) {
    return emit(Opcode::S_MOV_B64, s64, bank, {operandFor(value, isa::OperandKind::B64)}).def();
  }
  const std::span<Value> pieces = fn.arena.uninitialized<Value>(type.dwords());
  for (unsigned index = 0; index < pieces.size(); ++index) {
    const Value piece = dword(value, index);
    pieces[index] = fn.isUndef(piece) ? piece : copyTo(bank, piece);
  }
  return merge(bank, pieces);
}

Value Selector::inVgpr(Value value) {
  value = get(value);
  if (isVgpr(value)) return value;
  value = original(value);
  if (isWholeWave()) return copyTo(Bank::Vgpr, value);
  const Value known = state(value).isCopy ? Value() : state(value).copyOrOriginal;
  const Value copy = sharedCopy(Bank::Vgpr, value, known);
  if (!state(value).isCopy) state(value).copyOrOriginal = copy;
  return copy;
}

Value Selector::inSgpr(Value value) {
  value = get(value);
  if (fn.defOf(value).block != nullptr || value == exec_) {
    GCNC_CHECK(!isVgpr(value));
    return value;
  }
  const Value copy = sharedCopy(Bank::Sgpr, value, state(value).scalarCopy);
  return state(value).scalarCopy = copy;
}

Value Selector::sharedCopy(Bank bank, Value value, Value known) {
  const ir::Loop* loop = block().loop;
  ir::Block* preheader = loop != nullptr ? loop->header->preds[0] : nullptr;
  if (known) {
    Inst& copy = fn.defOf(known);
    if (reachesWholeWave(*copy.block, block()) &&
        (copy.block == preheader || clock_ - copy.mark <= kCopyLifetime)) {
      copy.mark = clock_;
      return known;
    }
  }
  ir::Block* place = &block();
  const ir::Block* home = fn.defOf(value).block;
  if (optimizes && loop != nullptr && (home == nullptr || !loop->contains(*home))) {
    HoistBudget& budget = hoistBudgets_[loop->header->index];
    uint8_t& left = bank == Bank::Vgpr ? budget.vgprs : budget.sgprs;
    if (fn.typeOf(value).dwords() <= left) {
      left -= fn.typeOf(value).dwords();
      place = preheader;
    }
  }
  const Value copy = emitAtEndOf(*place, [&] { return copyTo(bank, value); });
  fn.defOf(copy).mark = clock_;
  return copy;
}

}  // namespace gcnc::isel
