// The walk over the function, and the operations that only move values about.
#include "gcnc/isel/isel.h"

#include "gcnc/ir/diagnostic.h"
#include "gcnc/isel/routines.h"

namespace gcnc::isel {
namespace {

constexpr int32_t kDebugTrapId = 2;  // the HSA trap handler's number for llvm.trap

Type machineTypeOf(const Selector& s, Value generic) {
  const Type type = s.fn.typeOf(generic);
  return type == s1 ? s.maskType() : Type::vector(type.dwords(), s32);
}

// Gives an instruction that survives selection new results, which are machine values.
void renameResults(Selector& s, Inst& inst) {
  for (Operand& def : inst.defs()) {
    if (!def.isValue()) continue;
    const Value generic = def.value();
    def = s.newValue(machineTypeOf(s, generic), s.fn.info(generic).bank, inst);
    s.bind(generic, def.value());
  }
}

void keepWithRegisterOperands(Selector& s, Inst& inst) {
  for (Operand& use : inst.uses()) {
    if (!use.isValue()) continue;
    const bool mustBeVgpr = abi::regOf(use).isVgpr() || s.fn.info(use.value()).bank == Bank::Vgpr;
    use.bits = (mustBeVgpr ? s.inVgpr(use.value()) : s.inSgpr(use.value())).id;
  }
  s.keep(inst);
  renameResults(s, inst);
  s.sccHolds = {};
}

// The copies are made before the branch, where the allocator can put them straight into the
// phi's register.
void providePhiOperands(Selector& s) {
  const ir::Block& block = s.block();
  for (unsigned slot = 0; slot < block.succCount; ++slot) {
    const ir::Block& successor = *block.succs[slot];
    for (Inst* phi : successor.phis()) {
      Operand& use = phi->uses()[block.predSlots[slot]];
      const Value value = s.get(use.value());
      const Bank bank = s.fn.info(phi->def()).bank == Bank::Vgpr ? Bank::Vgpr : Bank::Sgpr;
      if (s.fn.isUndef(value)) {
        use = {};
      } else {
        const bool isInPlace = !s.fn.isConstant(value) && s.isVgpr(value) == (bank == Bank::Vgpr);
        use = isInPlace ? value : s.copyTo(bank, value);
      }
      s.countUse(use);
    }
  }
}

Value selectCopy(Selector& s, Inst& inst) {
  if (inst.defs()[0].isRegister()) {
    const bool isVgpr = abi::regOf(inst.defs()[0]).isVgpr();
    inst.uses()[0] = isVgpr ? s.inVgpr(inst.use(0)) : s.inSgpr(inst.use(0));
    s.keep(inst);
    return {};
  }
  if (inst.uses()[0].isRegister()) {
    const Bank bank = inst.uses()[0].registerBank();
    return s.emit(Op::Copy, machineTypeOf(s, inst.def()), bank, inst.uses()).def();
  }
  if (s.fn.typeOf(inst.def()) == s1 && s.isScalar(inst.def()) && !s.isScalar(inst.use(0))) {
    return selectSelect(s, inst.def(), inst.use(0), s.fn.constant(s1, 1), s.fn.constant(s1, 0));
  }
  return inst.use(0);
}

Bank pieceBankOf(const Selector& s, Value value) {
  return s.isScalar(value) ? Bank::Sgpr : Bank::Vgpr;
}

Value selectMerge(Selector& s, const Inst& inst) {
  const std::span<Value> pieces = s.fn.arena.uninitialized<Value>(inst.useCount);
  for (unsigned index = 0; index < pieces.size(); ++index) pieces[index] = inst.use(index);
  return s.merge(pieceBankOf(s, inst.def()), pieces);
}

void selectUnmerge(Selector& s, const Inst& inst) {
  const unsigned dwords = s.fn.typeOf(inst.def()).dwords();
  for (unsigned index = 0; index < inst.defCount; ++index) {
    s.bind(inst.def(index), s.slice(inst.use(0), index * dwords, dwords));
  }
}

Value selectAnyExt(Selector& s, const Inst& inst) {
  const unsigned added = s.fn.typeOf(inst.def()).dwords() - s.fn.typeOf(inst.use(0)).dwords();
  if (added == 0) return inst.use(0);
  return s.merge(pieceBankOf(s, inst.def()), {inst.use(0), s.fn.undef(Type::vector(added, s32))});
}

void selectBarrier(Selector& s, const Inst& inst) {
  const bool isOneWave = s.fn.attributes.maxWorkgroupSize <= s.target.waveSize;
  if (inst.op == Op::Barrier && !isOneWave) {
    s.emitEffect(Opcode::S_BARRIER);
  } else {
    s.emit(Op::WaveBarrier, Type(), Bank::None, {});
  }
}

// Returns no value if the instruction has no result, or its results are bound already.
Value select(Selector& s, Inst& inst) {
  switch (inst.op) {
    case Op::Copy: return selectCopy(s, inst);
    case Op::Freeze:
    case Op::Bitcast:
    case Op::PtrToInt:
    case Op::IntToPtr:
    case Op::WholeWave: return inst.use(0);
    case Op::Trunc: return s.slice(inst.use(0), 0, s.fn.typeOf(inst.def()).dwords());
    case Op::AnyExt: return selectAnyExt(s, inst);
    case Op::Merge:
    case Op::BuildVector: return selectMerge(s, inst);
    case Op::Unmerge: selectUnmerge(s, inst); return {};
    case Op::GlobalValue:
      s.sccHolds = {};
      return s.emit(Op::GlobalValue, s64, Bank::Sgpr, {}, inst.aux).def();

    case Op::Br:
      providePhiOperands(s);
      s.keep(inst);
      return {};
    case Op::BrCond:
      providePhiOperands(s);
      selectBranch(s, inst);
      return {};
    case Op::Return: keepWithRegisterOperands(s, inst); return {};
    case Op::Trap: s.emitEffect(Opcode::S_TRAP, {}, {.imm = kDebugTrapId}); return {};

    case Op::Add:
    case Op::PtrAdd:
    case Op::Sub:
    case Op::Mul:
    case Op::Shl:
    case Op::LShr:
    case Op::AShr:
    case Op::SMin:
    case Op::SMax:
    case Op::UMin:
    case Op::UMax:
    case Op::Abs:
    case Op::Ctpop:
      return s.bitsOf(inst.def()) == 64 ? selectWideInteger(s, inst) : selectInteger(s, inst);
    case Op::And:
    case Op::Or:
    case Op::Xor: return selectLogic(s, inst);
    case Op::ZExt:
    case Op::SExt:
    case Op::SExtInReg: return selectExtension(s, inst);
    case Op::Ubfe:
    case Op::Sbfe:
    case Op::FShr: return selectBitField(s, inst);
    case Op::UAddSat:
    case Op::USubSat:
    case Op::SAddSat:
    case Op::SSubSat: return selectSaturating(s, inst);
    case Op::UAddO:
    case Op::USubO:
    case Op::UAddE:
    case Op::USubE: selectCarry(s, inst); return {};

    case Op::ICmp:
    case Op::FCmp: return selectCompare(s, inst);
    case Op::Select: return selectSelect(s, inst.def(), inst.use(0), inst.use(1), inst.use(2));

    case Op::FAdd:
    case Op::FSub: return selectFloatAdd(s, inst);
    case Op::FMul:
    case Op::FMad:
      if (const Value result = selectFloatMultiply(s, inst)) return result;
      break;
    case Op::FMinHw:
    case Op::FMaxHw:
    case Op::FMed3:
      if (const Value result = selectFloatMinMax(s, inst)) return result;
      break;
    case Op::FNeg:
    case Op::FAbs:
    case Op::FCopySign:
    case Op::FCanonicalize: return selectSignOperation(s, inst);
    case Op::FPExt:
    case Op::FPTrunc:
    case Op::FPToSI:
    case Op::FPToUI:
    case Op::SIToFP:
    case Op::UIToFP: return selectConversion(s, inst);
    case Op::DivScale: selectDivScale(s, inst); return {};
    case Op::DivFmas: return selectDivFmas(s, inst);
    case Op::SetDenormals: selectSetDenormals(s, inst); return {};
    case Op::GetReg:
      return s.salu(Opcode::S_GETREG_B32, {}, {.imm = static_cast<int32_t>(inst.immediate(0))});

    case Op::Load:
    case Op::ZExtLoad:
    case Op::SExtLoad:
    case Op::Store:
    case Op::AtomicRmw:
    case Op::AtomicCmpXchg: return selectAccess(s, inst);
    case Op::Fence:
      s.emit(Op::WaveBarrier, Type(), Bank::None, {});
      emitOrderingBefore(s, inst);
      emitOrderingAfter(s, inst);
      return {};
    case Op::Barrier:
    case Op::WaveBarrier: selectBarrier(s, inst); return {};

    case Op::Ballot:
    case Op::ReadFirstLane:
    case Op::ReadLane:
    case Op::WriteLane:
    case Op::MovDpp:
    case Op::UpdateDpp:
    case Op::Swizzle:
    case Op::Permute:
    case Op::BPermute:
    case Op::Permlane16:
    case Op::PermlaneX16:
    case Op::SetInactive: return selectCrossLane(s, inst);

    case Op::InterpMov:
    case Op::InterpP1:
    case Op::InterpP2:
    case Op::InterpP1F16:
    case Op::InterpP2F16: return selectInterpolation(s, inst);
    case Op::Export:
    case Op::ExportPacked: selectExport(s, inst); return {};
    case Op::QuadAny: return selectQuadAny(s, inst);

    default: break;
  }
  if (isBufferOp(inst.op)) return selectBufferAccess(s, inst);
  if (isImageOp(inst.op)) return selectImageAccess(s, inst);
  if (inst.op == abi::toOp(Opcode::V_READFIRSTLANE_B32)) return selectCrossLane(s, inst);
  if (!isGeneric(inst.op)) {
    keepWithRegisterOperands(s, inst);
    return {};
  }
  const Value result = selectDirect(s, inst);
  if (!result) {
    ir::failAt(s.fn, inst, ErrorKind::Unsupported, "{} has no instruction for it at this type",
               s.target.chip->name);
  }
  return result;
}

// The next value of a loop's variable can take over its register only after the last use of that.
void sinkIncrements(const Selector& s, const ir::Block& header, std::span<Inst*> latch) {
  const auto isIncrement = [&](const Inst* inst) {
    return (inst->op == Op::Add || inst->op == Op::PtrAdd) && !s.isScalar(inst->def()) &&
           s.hasOneUse(inst->def()) && s.fn.defOf(inst->use(0)).op == Op::Phi &&
           s.fn.defOf(inst->use(0)).block == &header &&
           s.fn.defOf(inst->use(0)).use(1) == inst->def();
  };
  Vec<Inst*> increments(s.fn.arena);
  Inst** next = latch.data();
  for (Inst* inst : latch.first(latch.size() - 1))
    isIncrement(inst) ? increments.push_back(inst) : * next++ = inst;
  std::ranges::copy(increments, next);
}

}  // namespace

void selectInstructions(abi::PassContext& ctx) {
  Selector s(ctx);
  Vec<Inst*> old(ctx.scratch);
  for (ir::Block* block : ctx.fn.blocks) {
    s.enterBlock(*block, old);
    if (s.optimizes && block->loop != nullptr && block->loop->latch == block)
      sinkIncrements(s, *block->loop->header, old);
    for (Inst* inst : old) {
      s.enterInst(*inst);
      if (inst->op == Op::Phi) {
        block->insts.push_back(inst);
        renameResults(s, *inst);
      } else if (const Value result = select(s, *inst)) {
        s.bind(inst->def(), result);
      }
    }
  }
  if (!ctx.options.keepsDeadResults) s.sweep();
  ctx.fn.stage = ir::Stage::Selected;
}

}  // namespace gcnc::isel
