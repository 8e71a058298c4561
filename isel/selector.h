// What the selection routines work with: matching generic definitions, and emitting machine
// instructions whose operands are made to fit.
//
// Generic instructions are left intact, so that they can be matched; each generic value is bound to
// a new machine value. Every function here takes either kind, or a constant. Routines emit freely
// what may turn out to be unused, since dead instructions are swept up at the end.
#pragma once

#include <initializer_list>
#include <span>

#include "gcnc/amdgcn/abi/machine_op.h"
#include "gcnc/amdgcn/abi/pass_context.h"
#include "gcnc/ir/emitter.h"
#include "gcnc/support/error.h"

namespace gcnc::isel {

using ir::Inst;
using ir::Op;
using ir::Operand;
using ir::s1;
using ir::s32;
using ir::s64;
using ir::Value;
using isa::Gen;
using isa::Modifiers;
using isa::Opcode;

// An operand of a vector instruction.
struct Source {
  Value value;
  bool neg = false;
  bool abs = false;

  Source() = default;
  // NOLINTNEXTLINE(google-explicit-constructor): lets values stand in source lists
  Source(Value value) : value(value) {}
  Source operator-() const {
    Source negated = *this;
    negated.neg = !neg;
    return negated;
  }
};

template <typename T>
struct List : std::span<const T> {
  using std::span<const T>::span;
  // NOLINTNEXTLINE(google-explicit-constructor)
  List(std::initializer_list<T> list) : std::span<const T>(list.begin(), list.size()) {}
};

class Selector {
 public:
  explicit Selector(abi::PassContext& ctx);

  // The walk. `old` receives the block's generic instructions.
  void enterBlock(ir::Block& block, Vec<Inst*>& old);
  void enterInst(const Inst& inst) {
    out_.origin = inst.origin;
    if (!wholeWaveValues_.empty()) setWholeWaveFlags(inst);
  }
  ir::Block& block() const { return out_.block(); }

  // Generic values.
  unsigned bitsOf(Value value) const { return fn.typeOf(value).bits(); }
  ir::BitFacts factsOf(Value value) const { return fn.info(value).facts; }
  bool isScalar(Value value) const { return fn.info(value).bank == Bank::Sgpr; }
  bool isUsed(Value value) const { return states_[value.id].useCount != 0; }
  bool hasOneUse(Value value) const { return states_[value.id].useCount == 1; }
  // The definition of `value`, past casts and copies, if its operands can be read from here.
  const Inst* definition(Value value) const;
  const Inst* match(Value value, Op op) const {
    if (const Op own = fn.defOf(value).op; own != op && !mayBeCast(own)) return nullptr;
    const Inst* def = definition(value);
    return def != nullptr && def->op == op ? def : nullptr;
  }
  // The same, if folding it into the current instruction gets rid of it.
  const Inst* matchOnlyUse(Value value, Op op) const {
    const Inst* def = optimizes && hasOneUse(value) ? match(value, op) : nullptr;
    return def != nullptr && hasOneUse(def->def()) && def->block->loop == block().loop ? def
                                                                                       : nullptr;
  }
  Value withoutCasts(Value value) const {
    return mayBeCast(fn.defOf(value).op) ? pastCasts(value) : value;
  }
  // Without the FNeg and FAbs that a float operand can do itself.
  Source floatSource(Value value) const {
    const Op op = fn.defOf(value).op;
    return op == Op::FNeg || op == Op::FAbs || mayBeCast(op) ? withoutSigns(value) : value;
  }
  // The operand of a bitwise not, or no value.
  Value matchNot(Value value) const;

  // Machine values.
  void bind(Value generic, Value machine);
  Value get(Value value) {
    const Value machine = state(value).machine;
    return machine && !isWholeWave() ? machine : lookUp(value);
  }
  std::optional<uint64_t> constantOf(Value value) { return fn.constantOf(get(value)); }
  Value constant(uint32_t bits) { return fn.constant(s32, bits); }
  bool isVgpr(Value value) { return fn.info(get(value)).bank == Bank::Vgpr; }
  Value dword(Value value, unsigned index);
  Value low(Value value) { return dword(value, 0); }
  Value high(Value value) { return dword(value, 1); }
  Value slice(Value value, unsigned firstDword, unsigned dwords);
  Value merge(Bank bank, List<Value> pieces);
  // These two share copies with earlier instructions, and hoist them out of loops.
  Value inVgpr(Value value);
  Value inSgpr(Value value);
  // A new copy, here.
  Value copyTo(Bank bank, Value value);

  // Emission. Each returns the first result, if there is one.
  Value salu(Opcode opcode, List<Value> sources, Modifiers mods = {});
  Value valu(Opcode opcode, List<Source> sources, Modifiers mods = {}) {
    return valuInst(opcode, sources, mods).def();
  }
  Inst& valuInst(Opcode opcode, List<Source> sources, Modifiers mods = {});
  // Whether a three-source instruction can read these without a copy.
  bool fitsConstantBus(Opcode opcode, List<Value> sources);
  // The operands are taken as they are. `result` is invalid if there is none.
  Inst& emit(Op op, Type result, Bank bank, ir::Operands uses, uint64_t aux = 0);
  Inst& emit(Opcode opcode, Type result, Bank bank, ir::Operands uses, Modifiers mods = {}) {
    return emit(abi::toOp(opcode), result, bank, uses, abi::toAux(mods));
  }
  Inst& emitEffect(Opcode opcode, ir::Operands uses = {}, Modifiers mods = {}) {
    return emit(opcode, Type(), Bank::None, uses, mods);
  }
  // Appends an instruction that exists already, once its operands are machine values.
  void keep(Inst& inst);
  Value newValue(Type type, Bank bank, Inst& def) {
    const Value value = fn.newValue(type, &def);
    ir::ValueInfo& info = fn.info(value);
    info.bank = bank;
    info.hasClass = true;
    return state(value).machine = value;
  }
  // An inline constant, a literal or a register.
  Operand operandFor(Value value, isa::OperandKind kind);
  void countUse(Operand use) {
    if (use.isValue()) ++states_[use.bits].machineUseCount;
  }
  // Drops the instructions whose results nothing reads.
  void sweep();

  // Lane masks and the special registers.
  Type maskType() const { return Type::scalar(target.waveSize); }
  Opcode maskOpcode(Opcode wave32, Opcode wave64) const {
    return target.waveSize == 32 ? wave32 : wave64;
  }
  Value exec() const { return exec_; }
  // The boolean that SCC equals, until something writes SCC.
  Value sccHolds;
  void setM0(Value value);
  // The buffer descriptor through which gfx6 reaches any 64-bit address.
  Value addr64Descriptor();

  // Whether the current instruction runs with all lanes enabled.
  bool isWholeWave() const { return wholeWaveFlags_ != 0; }

  ir::Function& fn;
  const isa::Target& target;
  const bool optimizes;
  const isa::Reg scratchDescriptor;

 private:
  struct State {
    Value machine;         // of a generic value; a machine value has itself
    Value firstDword;      // the dwords of a machine value have consecutive ids
    Value copyOrOriginal;  // see `isCopy`
    Value scalarCopy;      // of a constant
    uint32_t machineUseCount = 0;
    uint8_t useCount = 0;  // saturates
    bool isCopy = false;   // a VGPR copy, which knows its original; any other value knows its copy
    bool isWholeWave = false;
  };
  // What may still be hoisted out of a loop, in dwords.
  struct HoistBudget {
    uint8_t vgprs = 4;
    uint8_t sgprs = 16;
  };

  State& state(Value value) {
    if (value.id >= states_.size()) [[unlikely]]
      addStates();
    return states_[value.id];
  }
  void addStates();
  Value lookUp(Value value);
  void survey();
  void markWholeWaveValues();
  void setWholeWaveFlags(const Inst& inst);
  Source withoutSigns(Value value) const;
  void fitScalarSources(Inst& inst, unsigned scalarSources, std::span<const Value> values);
  static bool mayBeCast(Op op) {
    return op == Op::Bitcast || op == Op::PtrToInt || op == Op::IntToPtr || op == Op::Copy;
  }
  static bool isCast(const Inst& inst) { return mayBeCast(inst.op) && inst.uses()[0].isValue(); }
  Value pastCasts(Value value) const;
  bool canReadOperandsOf(const Inst& inst) const;
  Value original(Value value);
  Value pieceOfMerge(const Inst& merge, unsigned index);
  Value sharedCopy(Bank bank, Value value, Value known);
  // Runs `emit`, whose instructions go to the end of `block`, ahead of its terminator.
  template <typename Emit>
  Value emitAtEndOf(ir::Block& block, Emit emit);
  Source withSignApplied(Source source, isa::OperandKind kind);
  bool canEncodeLiteral(Opcode opcode, std::span<const Operand> uses, unsigned index,
                        Modifiers mods) const;

  ir::Emitter out_;
  Vec<State> states_;
  std::span<HoistBudget> hoistBudgets_;  // by the index of the loop's header
  std::span<Value> wholeWaveValues_;     // by generic value; empty if there are none
  Value exec_;
  Value addr64Descriptor_;
  Value m0Holds_;
  bool m0IsSetOnce_ = true;  // every reader wants the same value, which the entry block has
  uint16_t wholeWaveFlags_ = 0;
  uint32_t clock_ = 0;  // counts emitted instructions
};

template <typename Emit>
Value Selector::emitAtEndOf(ir::Block& block, Emit emit) {
  ir::Block& current = out_.block();
  if (&block == &current) return emit();
  Inst* terminator = block.insts.pop_back();
  out_.appendTo(block);
  const Value result = emit();
  out_.appendTo(current);
  block.insts.push_back(terminator);
  return result;
}

}  // namespace gcnc::isel
