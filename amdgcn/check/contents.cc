#include "gcnc/amdgcn/check/contents.h"

#include "gcnc/amdgcn/abi/machine_op.h"
#include "gcnc/amdgcn/isa/constants.h"
#include "gcnc/amdgcn/isa/print.h"
#include "gcnc/support/error.h"

namespace gcnc::check {
namespace {

using ir::Inst;
using ir::Op;
using ir::Operand;
using isa::Opcode;
using isa::Reg;
using Kind = Content::Kind;

bool isAllocatable(Reg reg) { return reg.isSgpr() || reg.isVgpr() || reg.overlaps(Reg::vcc(2)); }

}  // namespace

std::string toString(Content content, isa::Gen gen) {
  const auto reg = [&] { return isa::toString(Reg(content.id, 1), gen); };
  switch (content.kind) {
    case Kind::Undefined: return "an undefined value";
    case Kind::Value: return fmt::format("dword {} of %{}", content.dword, content.id);
    case Kind::Constant: return fmt::format("the constant {:#x}", content.id);
    case Kind::Input: return fmt::format("what {} held at entry", reg());
    case Kind::CallersLanes: return fmt::format("the caller's lanes of {}", reg());
    default: return fmt::format("a copy of {}", reg());
  }
}

bool isPlainMove(const isa::Instruction& inst) {
  if (inst.opcode == Opcode::S_MOVK_I32) return true;
  return (inst.opcode == Opcode::S_MOV_B32 || inst.opcode == Opcode::S_MOV_B64 ||
          inst.opcode == Opcode::V_MOV_B32) &&
         inst.form <= isa::Form::Vop3 && inst.fixup == isa::Fixup::None &&
         inst.mods == isa::Modifiers();
}

Content contentFromNowhere(const isa::Instruction& move, unsigned dword,
                           const isa::Target& target) {
  const Reg source = move.src[0];
  const isa::OperandKind kind = infoOf(move.opcode).src[0].kind;
  uint64_t bits = 0;
  if (move.opcode == Opcode::S_MOVK_I32) {
    bits = signExtend(move.mods.imm, 16);
  } else if (source.isLiteral()) {
    bits = isa::literalValue(move.literal, kind);
  } else if (source.isInlineConstant()) {
    bits = isa::inlineValue(source, kind, target);
  } else if (isAllocatable(source) || source == Reg::m0()) {
    return {};
  } else {
    return {.id = source.code() + dword, .kind = Kind::Special};
  }
  return {.id = static_cast<uint32_t>(bits >> 32 * dword), .kind = Kind::Constant};
}

Contents::Contents(const ir::Function& fn, const exec::WaveGraph& graph, const isa::Target& target,
                   Arena& scratch)
    : fn_(fn),
      target_(target),
      values_(scratch.array<ValueRecord>(fn.valueCount())),
      contents_(scratch) {
  for (const exec::WaveBlock* block : graph.blocks) {
    for (const exec::SelectedInst& inst : block->selected) addResults(*inst.copy, block->index);
  }
  for (const exec::WaveBlock* block : graph.blocks) {
    for (const exec::SelectedInst& inst : block->selected) resolve(*inst.copy);
  }
}

void Contents::addResults(const Inst& inst, uint32_t block) {
  for (const Operand def : inst.defs()) {
    if (!def.isValue()) continue;
    ValueRecord& record = values_[def.bits];
    record.isAssignedAgain = record.def != nullptr;
    if (record.isAssignedAgain) continue;
    record = {&inst, block, contents_.size()};
    const bool hasMachineFlags = !isGeneric(inst.op) || inst.op == Op::Merge;
    if (fn_.info(def.value()).bank == Bank::Vgpr &&
        !(hasMachineFlags && inst.has(abi::kWritesWholeWave))) {
      record.lanes = Lanes::Active;
    }
    for (uint16_t dword = 0; dword < dwordsOf(def); ++dword) {
      contents_.push_back({def.bits, dword, Kind::Value});
    }
  }
}

// Gives results that are mere copies the contents of their sources.
void Contents::resolve(const Inst& inst) {
  if (!needsNoCode(inst) || inst.op == Op::Phi || inst.defCount == 0) return;
  Content* next = &contents_[values_[inst.def().id].first];
  if (inst.op == Op::Merge) {
    for (const Operand piece : inst.uses()) {
      for (unsigned dword = 0; dword < (piece.isValue() ? dwordsOf(piece) : 1); ++dword) {
        *next++ = of(piece, dword);
      }
    }
    return;
  }
  const Operand source = inst.useCount != 0 ? inst.uses()[0] : Operand();
  unsigned offset = 0;
  for (const Operand def : inst.defs()) {
    if (inst.op == Op::Unmerge && source.isValue()) values_[def.bits].lanes = lanesOf(inst.use(0));
    for (unsigned dword = 0; dword < dwordsOf(def); ++dword, ++offset) {
      if (!isGeneric(inst.op)) {
        *next++ = constantOf(inst, dword);
      } else if (source.isRegister()) {
        const Reg reg = abi::regOf(source).dword(dword);
        const bool isInput = isAllocatable(reg) || reg == Reg::m0();
        *next++ = {.id = reg.code(), .kind = isInput ? Kind::Input : Kind::Special};
      } else {
        *next++ = of(source, offset);
      }
    }
  }
}

Content Contents::constantOf(const Inst& inst, unsigned dword) const {
  if (inst.defCount != 1 || inst.useCount != 1 || !inst.defs()[0].isValue() ||
      inst.uses()[0].isValue() || values_[inst.def().id].isAssignedAgain ||
      inst.has(abi::kWritesWholeWave) != inst.has(abi::kRunsWholeWave)) {
    return {};
  }
  const Operand source = inst.uses()[0];
  const isa::Instruction move{.opcode = abi::toOpcode(inst.op),
                              .form = static_cast<isa::Form>(inst.flags & abi::kFormMask),
                              .src = {source.isImmediate() ? Reg::literal() : abi::regOf(source)},
                              .literal = source.bits,
                              .mods = abi::modifiersOf(inst)};
  const Content content = isPlainMove(move) ? contentFromNowhere(move, dword, target_) : Content();
  return content.kind == Kind::Constant ? content : Content();
}

bool Contents::needsNoCode(const Inst& inst) const {
  switch (inst.op) {
    case Op::Phi:
    case Op::Merge:
    case Op::Unmerge:
    case Op::Undef: return true;
    case Op::Copy: return inst.defs()[0].isValue();
    case Op::Return:
    case Op::BrCond: return false;
    default:
      return isGeneric(inst.op) ? inst.defCount == 0 : constantOf(inst, 0).kind == Kind::Constant;
  }
}

const Inst* Contents::phiFor(Content content, const exec::WaveBlock& block) const {
  if (content.kind != Kind::Value) return nullptr;
  const ValueRecord& record = values_[content.id];
  return record.block == block.index && record.def->op == Op::Phi ? record.def : nullptr;
}

}  // namespace gcnc::check
