// Interpolation and exports.
#include <array>

#include "gcnc/amdgcn/isa/fields.h"
#include "gcnc/amdgcn/isa/validate.h"
#include "gcnc/ir/diagnostic.h"
#include "gcnc/isel/routines.h"

namespace gcnc::isel {
namespace {

using enum Opcode;

Value moveParameter(Selector& s, isa::Interp fields, unsigned parameter) {
  fields.parameter = parameter;
  fields.high = false;
  return s.valu(V_INTERP_MOV_F32, {}, {.imm = fields.pack()});
}

// For f16 and f64.
void roundTowardZero(Selector& s, bool isOn) {
  constexpr uint32_t kTowardZero = 3;
  constexpr isa::HwReg kField{isa::HwReg::kMode, 2, 2};
  const uint32_t mode = isOn ? kTowardZero : 0;
  if (s.target.has(S_ROUND_MODE)) {
    s.emitEffect(S_ROUND_MODE, {}, {.imm = static_cast<int32_t>(mode << 2)});
  } else {
    s.emitEffect(S_SETREG_IMM32_B32, {Operand::immediate(mode)}, {.imm = kField.pack()});
  }
}

}  // namespace

Value selectInterpolation(Selector& s, const Inst& inst) {
  const unsigned channelOperand = inst.op == Op::InterpP2 || inst.op == Op::InterpP2F16 ? 2 : 1;
  const bool isHalf = inst.op == Op::InterpP1F16 || inst.op == Op::InterpP2F16;
  const isa::Interp fields{.attribute = inst.immediate(channelOperand + 1),
                           .channel = inst.immediate(channelOperand),
                           .high = isHalf && inst.immediate(channelOperand + 2) != 0};
  const Modifiers mods{.imm = fields.pack()};
  s.setM0(inst.uses().back().value());
  switch (inst.op) {
    case Op::InterpMov:
      if (!inst.uses()[0].isImmediate()) {
        ir::failAt(s.fn, inst, ErrorKind::InvalidInput, "its first operand must be an immediate");
      }
      return moveParameter(s, fields, inst.immediate(0));
    case Op::InterpP1: return s.valu(V_INTERP_P1_F32, {inst.use(0)}, mods);
    case Op::InterpP2: return s.valu(V_INTERP_P2_F32, {inst.use(1), inst.use(0)}, mods);
    case Op::InterpP1F16:
      // With 16 banks, one instruction cannot read both parameters from LDS.
      if (!s.target.has(isa::Feature::Lds16Banks)) {
        return s.valu(V_INTERP_P1LL_F16, {inst.use(0)}, mods);
      }
      return s.valu(V_INTERP_P1LV_F16, {inst.use(0), moveParameter(s, fields, isa::Interp::kP0)},
                    mods);
    default: {
      roundTowardZero(s, true);  // as LLVM defines it
      const Value result = s.valu(V_INTERP_P2_F16, {inst.use(1), inst.use(0)}, mods);
      roundTowardZero(s, false);
      return result;
    }
  }
}

void selectExport(Selector& s, const Inst& inst) {
  const bool isPacked = inst.op == Op::ExportPacked;
  const unsigned sourceCount = isPacked ? 2 : 4;
  isa::Export fields{.target = inst.immediate(0),
                     .enable = inst.immediate(1) & 15,
                     .done = inst.immediate(sourceCount + 2) != 0,
                     .validMask = inst.immediate(sourceCount + 3) != 0,
                     .compressed = isPacked};
  if (!isa::hasExportTarget(s.target.gen, fields.target)) {
    ir::failAt(s.fn, inst, ErrorKind::InvalidInput, "{} has no export target {}",
               s.target.chip->name, fields.target);
  }
  std::array<Operand, 4> sources;
  for (unsigned index = 0; index < sourceCount; ++index) {
    const unsigned channels = isPacked ? 3U << (2 * index) : 1U << index;
    if ((fields.enable & channels) == 0) continue;
    fields.enable |= channels;
    sources[index] = s.inVgpr(inst.use(2 + index));
  }
  s.emitEffect(EXP, sources, {.imm = fields.pack()});
}

Value selectQuadAny(Selector& s, const Inst& inst) {
  const Value lanes = s.salu(s.maskOpcode(S_AND_B32, S_AND_B64), {inst.use(0), s.exec()});
  return s.salu(s.maskOpcode(S_WQM_B32, S_WQM_B64), {lanes});
}

}  // namespace gcnc::isel
