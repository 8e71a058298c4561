// Operations that move data between lanes.
#include "gcnc/amdgcn/isa/fields.h"
#include "gcnc/ir/diagnostic.h"
#include "gcnc/isel/routines.h"

namespace gcnc::isel {
namespace {

using enum Opcode;

Value selectBallot(Selector& s, const Inst& inst) {
  // A comparison clears the bits of the lanes that did not run it.
  const Inst& def = s.fn.defOf(s.get(inst.use(0)));
  if (!isGeneric(def.op) && infoOf(abi::toOpcode(def.op)).format == isa::Format::Vopc &&
      def.block == &s.block() && def.has(abi::kRunsWholeWave) == s.isWholeWave()) {
    return inst.use(0);
  }
  return s.salu(s.maskOpcode(S_AND_B32, S_AND_B64), {inst.use(0), s.exec()});
}

// The hardware ignores the high bits, and without them every lane number is an inline constant.
Value laneNumber(Selector& s, Value lane) {
  const std::optional<uint64_t> known = s.constantOf(lane);
  return known ? s.constant(*known % s.target.waveSize) : lane;
}

Value selectWriteLane(Selector& s, const Inst& inst) {
  Operand value = s.operandFor(inst.use(0), isa::OperandKind::B32);
  if (value.isImmediate()) value = s.inSgpr(inst.use(0));
  Operand lane = s.operandFor(laneNumber(s, inst.use(1)), isa::OperandKind::B32);
  // M0 is the one second scalar register that the older constant bus lets through.
  if (value.isValue() && lane.isValue() && s.target.gen < Gen::Gfx10) {
    s.setM0(inst.use(1));
    lane = abi::physical(isa::Reg::m0());
  }
  Inst& write = s.emit(V_WRITELANE_B32, s32, Bank::Vgpr, {value, lane, s.inVgpr(inst.use(2))});
  // It writes its lane even if that is inactive, where an ordinary register holds another value.
  write.flags |= abi::kWritesWholeWave;
  return s.isWholeWave() ? write.def() : s.copyTo(Bank::Vgpr, write.def());
}

Value selectDpp(Selector& s, const Inst& inst) {
  const unsigned first = inst.op == Op::UpdateDpp ? 2 : 1;
  const isa::Dpp dpp{inst.immediate(first), inst.immediate(first + 1) & 15,
                     inst.immediate(first + 2) & 15, inst.immediate(first + 3) != 0};
  if (!dpp.existsOn(s.target.gen)) {
    ir::failAt(s.fn, inst, ErrorKind::Unsupported, "{} has no DPP control {:#x}",
               s.target.chip->name, dpp.control);
  }
  const bool keepsOld = !dpp.boundControl || dpp.rowMask != 15 || dpp.bankMask != 15;
  const Operand uses[] = {s.inVgpr(inst.use(first - 1)),
                          keepsOld ? s.inVgpr(inst.use(0)) : Operand()};
  Inst& move = s.emit(V_MOV_B32, s32, Bank::Vgpr, std::span(uses).first(keepsOld ? 2 : 1),
                      {.imm = dpp.pack()});
  move.flags |= static_cast<uint16_t>(isa::Form::Dpp) | (keepsOld ? abi::kKeepsOldValue : 0);
  return move.def();
}

Value selectPermlane(Selector& s, const Inst& inst) {
  const unsigned options = (inst.immediate(4) != 0 ? 1 : 0) | (inst.immediate(5) != 0 ? 2 : 0);
  return s.valu(inst.op == Op::Permlane16 ? V_PERMLANE16_B32 : V_PERMLANEX16_B32,
                {inst.use(1), inst.use(2), inst.use(3), inst.use(0)}, {.opSel = options});
}

Value selectSetInactive(Selector& s, const Inst& inst) {
  if (!s.isWholeWave()) return inst.use(0);
  const Value everywhere = s.copyTo(Bank::Vgpr, inst.use(1));
  Inst& active = s.emit(V_MOV_B32, s32, Bank::Vgpr,
                        {s.operandFor(inst.use(0), isa::OperandKind::B32), everywhere});
  active.flags = abi::kWritesWholeWave | abi::kKeepsOldValue;
  return active.def();
}

}  // namespace

Value selectCrossLane(Selector& s, const Inst& inst) {
  const Value value = inst.use(0);
  switch (inst.op) {
    case Op::Ballot: return selectBallot(s, inst);
    case Op::ReadLane:
      return s.isVgpr(value) ? s.valu(V_READLANE_B32, {value, laneNumber(s, inst.use(1))}) : value;
    case Op::WriteLane: return selectWriteLane(s, inst);
    case Op::MovDpp:
    case Op::UpdateDpp: return selectDpp(s, inst);
    case Op::Permlane16:
    case Op::PermlaneX16: return selectPermlane(s, inst);
    case Op::SetInactive: return selectSetInactive(s, inst);
    case Op::Swizzle:
      return s
          .emit(DS_SWIZZLE_B32, s32, Bank::Vgpr, {s.inVgpr(value)},
                {.imm = static_cast<int32_t>(inst.immediate(1) & 0xffff)})
          .def();
    case Op::Permute:
    case Op::BPermute:
      return s
          .emit(inst.op == Op::Permute ? DS_PERMUTE_B32 : DS_BPERMUTE_B32, s32, Bank::Vgpr,
                {s.inVgpr(value), s.inVgpr(inst.use(1))})
          .def();
    default: return s.isVgpr(value) ? s.valu(V_READFIRSTLANE_B32, {value}) : value;
  }
}

}  // namespace gcnc::isel
