// Emitting machine instructions, with operands that their encodings can hold.
#include <algorithm>
#include <array>
#include <ranges>

#include "gcnc/amdgcn/isa/constants.h"
#include "gcnc/isel/selector.h"

namespace gcnc::isel {
namespace {

using isa::OperandKind;
using isa::Place;

// The distinct scalar registers and literals that one vector instruction reads.
class ConstantBus {
 public:
  explicit ConstantBus(unsigned limit) : limit_(limit) {}

  bool hasRoom() const { return count_ < limit_; }
  bool tryToAdd(Operand operand, OperandKind kind) {
    // A literal that is read at two sizes is two values.
    if (operand.isImmediate()) operand.reg = isa::dwordsOf(kind, 0);
    const auto taken = std::span(operands_).first(count_);
    if (std::ranges::find(taken, operand) != taken.end()) return true;
    if (!hasRoom() ||
        (operand.isImmediate() && std::ranges::any_of(taken, &Operand::isImmediate))) {
      return false;
    }
    operands_[count_++] = operand;
    return true;
  }

 private:
  std::array<Operand, 2> operands_;
  unsigned count_ = 0;
  unsigned limit_;
};

Type typeOf(isa::Slot slot, const isa::Target& target) {
  return Type::scalar(32 * isa::dwordsOf(slot.kind, target.maskDwords()));
}

}  // namespace

void Selector::keep(Inst& inst) {
  for (const Operand use : inst.uses()) countUse(use);
  out_.append(inst);
}

Inst& Selector::emit(Op op, Type result, Bank bank, ir::Operands uses, uint64_t aux) {
  Inst& inst = out_.inst(op, result.isValid() ? 1 : 0, uses, aux);
  for (const Operand use : uses) countUse(use);
  if (result.isValid()) inst.defs()[0] = newValue(result, bank, inst);
  ++clock_;
  if (isGeneric(op)) return inst;
  const isa::OpcodeInfo& info = infoOf(abi::toOpcode(op));
  if (info.has(isa::kWritesScc)) sccHolds = {};
  if (info.has(isa::kReadsExec)) inst.flags = wholeWaveFlags_;
  return inst;
}

Operand Selector::operandFor(Value value, OperandKind kind) {
  value = get(value);
  if (value == exec_) return abi::physical(isa::Reg::exec(target.maskDwords()));
  const Inst& def = fn.defOf(value);
  if (def.block != nullptr) return value;
  // An undefined value has the bits of zero.
  if (const std::optional<isa::Reg> reg = isa::inlineConstant(def.aux, kind, target)) {
    return abi::physical(*reg);
  }
  const std::optional<uint32_t> literal = isa::literalFor(def.aux, kind, target);
  return literal ? Operand::immediate(*literal) : inSgpr(value);
}

Value Selector::salu(Opcode opcode, List<Value> sources, Modifiers mods) {
  const isa::OpcodeInfo& info = infoOf(opcode);
  std::array<Operand, 2> uses;
  for (unsigned index = 0; index < sources.size(); ++index) {
    GCNC_CHECK(!isVgpr(sources[index]));
    uses[index] = operandFor(sources[index], info.src[index].kind);
  }
  if (uses[0].isImmediate() && uses[1].isImmediate() && uses[0] != uses[1]) {
    uses[0] = inSgpr(sources[0]);
  }
  const Type result = typeOf(info.dst[0], target);
  Inst& inst = emit(opcode, result, Bank::Sgpr, std::span(uses).first(sources.size()), mods);
  if (std::ranges::find(sources, exec_) != sources.end()) inst.flags = wholeWaveFlags_;
  return result.isValid() ? inst.def() : Value();
}

// Before gfx10 only the 32-bit encodings have a literal, in the first source.
bool Selector::canEncodeLiteral(Opcode opcode, std::span<const Operand> uses, unsigned index,
                                Modifiers mods) const {
  if (target.hasVop3Literals()) return true;
  const auto isShort = [&](Opcode candidate) {
    return candidate != Opcode::Invalid &&
           infoOf(candidate).formatOn(target.gen) <= isa::Format::Vopc;
  };
  if (mods != Modifiers() || uses.size() > 2 || infoOf(opcode).src[index].place != Place::Any ||
      !isShort(index == 0 ? opcode : infoOf(opcode).swapped)) {
    return false;
  }
  return uses.size() == 1 ||
         (uses[1 - index].isValue() && fn.info(uses[1 - index].value()).bank == Bank::Vgpr);
}

// A literal does without modifiers, so that it fits the short encodings.
Source Selector::withSignApplied(Source source, OperandKind kind) {
  const std::optional<uint64_t> bits = constantOf(source.value);
  if (!bits) return source;
  const bool isHalf = kind == OperandKind::F16;
  if (isa::inlineConstant(*bits, kind, target) && !(isHalf && target.gen < Gen::Gfx8))
    return source;
  const unsigned width = isHalf ? 16 : kind == OperandKind::F64 ? 64 : 32;
  const uint64_t sign = uint64_t{1} << (width - 1);
  return fn.constant(Type::scalar(width),
                     (source.abs ? *bits & ~sign : *bits) ^ (source.neg ? sign : 0));
}

// Makes the sources whose bits are set in `scalarSources` fit the constant bus, after the masks.
void Selector::fitScalarSources(Inst& inst, unsigned scalarSources, std::span<const Value> values) {
  const Opcode opcode = abi::toOpcode(inst.op);
  const isa::OpcodeInfo& info = infoOf(opcode);
  const std::span<Operand> uses = inst.uses();
  ConstantBus bus(target.constantBusLimit(opcode));
  if (info.src[uses.size() - 1].kind == OperandKind::Mask)
    bus.tryToAdd(uses.back(), OperandKind::Mask);
  // Last to first, so that what is copied is the first source, which is most often shared.
  for (unsigned index = uses.size(); index-- > 0;) {
    if ((scalarSources >> index & 1) == 0) continue;
    const OperandKind kind = info.src[index].kind;
    if (uses[index].isImmediate()) {
      if (canEncodeLiteral(opcode, uses, index, abi::modifiersOf(inst)) &&
          bus.tryToAdd(uses[index], kind)) {
        continue;
      }
      if (bus.hasRoom()) uses[index] = inSgpr(values[index]);
    }
    if (uses[index].isImmediate() || !bus.tryToAdd(uses[index], kind))
      uses[index] = inVgpr(values[index]);
  }
}

Inst& Selector::valuInst(Opcode opcode, List<Source> sources, Modifiers mods) {
  const isa::OpcodeInfo& info = infoOf(opcode);
  Inst& inst = fn.newInst(abi::toOp(opcode), info.dstCount, sources.size());
  const std::span<Operand> uses = inst.uses();
  std::array<Value, 4> values;
  unsigned scalarSources = 0;
  unsigned busReads = 0;
  bool hasLiteral = false;
  for (unsigned index = 0; index < uses.size(); ++index) {
    const isa::Slot slot = info.src[index];
    Value value = sources[index].value;
    if (sources[index].neg || sources[index].abs) [[unlikely]] {
      const Source source = withSignApplied(sources[index], slot.kind);
      mods.neg |= unsigned{source.neg} << index;
      mods.abs |= unsigned{source.abs} << index;
      value = source.value;
    }
    values[index] = value = get(value);
    if (fn.info(value).bank == Bank::Vgpr) {
      uses[index] = value;
    } else if (slot.kind == OperandKind::Mask) {
      uses[index] = inSgpr(value);
      ++busReads;
    } else if (slot.place == Place::Vgpr || (info.has(isa::kTied) && index == info.tiedSource())) {
      uses[index] = inVgpr(value);
    } else {
      uses[index] = operandFor(value, slot.kind);
      if (uses[index].isRegister()) continue;
      hasLiteral |= uses[index].isImmediate();
      scalarSources |= 1U << index;
      ++busReads;
    }
  }
  inst.aux = abi::toAux(mods);
  if (busReads > 1 || hasLiteral) fitScalarSources(inst, scalarSources, values);

  const bool isPromoted = info.formatOn(target.gen) <= isa::Format::Vopc && !info.has(isa::kNoVop3);
  inst.flags =
      static_cast<uint16_t>(isPromoted ? isa::Form::Vop3 : isa::Form::Native) | wholeWaveFlags_;
  inst.origin = out_.origin;
  keep(inst);
  for (unsigned index = 0; index < info.dstCount; ++index) {
    const isa::Slot slot = info.dst[index];
    const bool isMask = slot.kind == OperandKind::Mask;
    const Bank bank = isMask ? Bank::Vcc : slot.place == Place::Sgpr ? Bank::Sgpr : Bank::Vgpr;
    inst.defs()[index] = newValue(typeOf(slot, target), bank, inst);
    // Only the short encodings hold the literal, and they write VCC.
    if (isMask && hasLiteral && !target.hasVop3Literals() &&
        std::ranges::any_of(uses, &Operand::isImmediate)) {
      inst.defs()[index].reg = isa::Reg::vcc(target.maskDwords()).bits();
    }
  }
  ++clock_;
  return inst;
}

bool Selector::fitsConstantBus(Opcode opcode, List<Value> sources) {
  ConstantBus bus(target.constantBusLimit(opcode));
  for (unsigned index = 0; index < sources.size(); ++index) {
    const Value value = get(sources[index]);
    if (isVgpr(value)) continue;
    const std::optional<uint64_t> bits = fn.constantOf(value);
    const OperandKind kind = infoOf(opcode).src[index].kind;
    if (bits && isa::inlineConstant(*bits, kind, target)) continue;
    const bool needsRegister = bits && !target.hasVop3Literals();
    if (needsRegister || !bus.tryToAdd(bits ? Operand::immediate(*bits) : value, kind))
      return false;
  }
  return true;
}

void Selector::sweep() {
  const auto isRead = [&](Operand def) {
    return !def.isValue() || states_[def.bits].machineUseCount != 0;
  };
  for (ir::Block* block : std::views::reverse(fn.blocks)) {
    Vec<Inst*>& insts = block->insts;
    bool isSccLive = false;
    uint32_t kept = insts.size();
    for (Inst* inst : std::views::reverse(insts)) {
      bool isLive = std::ranges::any_of(inst->defs(), isRead);
      if (isGeneric(inst->op)) {
        isLive |= inst->defCount == 0;
      } else {
        const isa::OpcodeInfo& info = infoOf(abi::toOpcode(inst->op));
        isLive |= info.has(isa::kWritesScc) ? std::exchange(isSccLive, false) : inst->defCount == 0;
        isLive |= inst->has(abi::kOrdered);
        isSccLive |= isLive && info.has(isa::kReadsScc);
      }
      if (isLive) {
        insts[--kept] = inst;
        continue;
      }
      for (const Operand use : inst->uses()) {
        if (use.isValue()) --states_[use.bits].machineUseCount;
      }
    }
    std::copy(insts.begin() + kept, insts.end(), insts.begin());
    insts.truncate(insts.size() - kept);
  }
}

}  // namespace gcnc::isel
