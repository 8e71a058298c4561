#include "gcnc/amdgcn/regalloc/shrink.h"

#include <utility>

namespace gcnc::regalloc {
namespace {

using isa::Format;
using isa::Opcode;
using isa::Reg;

// The opcode that adds a product to its own result, for a multiply-add that does so.
Opcode accumulatingFormOf(const isa::Instruction& inst, const isa::Target& target) {
  if (inst.dst[0] != inst.src[2]) return Opcode::Invalid;
  const Opcode opcode = inst.opcode == Opcode::V_FMA_F32   ? Opcode::V_FMAC_F32
                        : inst.opcode == Opcode::V_MAD_F32 ? Opcode::V_MAC_F32
                                                           : Opcode::Invalid;
  return opcode != Opcode::Invalid && target.has(opcode) ? opcode : Opcode::Invalid;
}

void shrinkVector(isa::Instruction& inst, const isa::Target& target) {
  if (inst.mods != isa::Modifiers()) return;
  Opcode opcode = inst.form == isa::Form::Vop3 ? inst.opcode : accumulatingFormOf(inst, target);
  if (opcode == Opcode::Invalid) return;
  const isa::OpcodeInfo& info = infoOf(opcode);
  const auto isMaskElsewhere = [](isa::Slot slot, Reg reg) {
    return slot.kind == isa::OperandKind::Mask && reg.code() != isa::kVccCode;
  };
  if (isMaskElsewhere(info.dst[0], inst.dst[0]) || isMaskElsewhere(info.dst[1], inst.dst[1]) ||
      isMaskElsewhere(info.src[2], inst.src[2])) {
    return;
  }
  if (info.srcCount >= 2 && !inst.src[1].isVgpr()) {
    opcode = info.swapped;
    if (!inst.src[0].isVgpr() || opcode == Opcode::Invalid ||
        infoOf(opcode).formatOn(target.gen) > Format::Vopc) {
      return;
    }
    std::swap(inst.src[0], inst.src[1]);
  }
  inst.opcode = opcode;
  inst.form = isa::Form::Native;
}

}  // namespace

void shrink(isa::Instruction& inst, const isa::Target& target) {
  if (infoOf(inst.opcode).isValu()) {
    shrinkVector(inst, target);
  } else if (inst.opcode == Opcode::S_MOV_B32 && inst.src[0].isLiteral() &&
             static_cast<int16_t>(inst.literal) == static_cast<int32_t>(inst.literal)) {
    inst = {.opcode = Opcode::S_MOVK_I32,
            .dst = inst.dst,
            .mods = {.imm = static_cast<uint16_t>(inst.literal)}};
  }
}

}  // namespace gcnc::regalloc
