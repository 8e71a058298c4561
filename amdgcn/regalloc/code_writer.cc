#include "gcnc/amdgcn/regalloc/code_writer.h"

#include "gcnc/amdgcn/isa/shape.h"
#include "gcnc/amdgcn/regalloc/shrink.h"

namespace gcnc::regalloc {
namespace {

using isa::Instruction;
using isa::Opcode;
using isa::Reg;

constexpr int kAllLanes = -1;
constexpr int kFirstLane = 1;

}  // namespace

CodeWriter::CodeWriter(abi::PassContext& ctx, const Units& units, const Budget& budget,
                       Spills& spills)
    : target_(ctx.target),
      frame_(ctx.frame),
      graph_(*ctx.waveGraph),
      code_(graph_.code),
      units_(units),
      budget_(budget),
      spills_(spills),
      masks_(exec::maskOpcodesFor(ctx.target)),
      keepsOrigins_(ctx.options.verifies),
      pending_(ctx.scratch) {}

void CodeWriter::write(const ir::Inst& inst, std::span<const Reg> regs) {
  if (isGeneric(inst.op)) {
    if (inst.op == ir::Op::GlobalValue) writeConstantAddress(inst, regs[0]);
    return;
  }
  if (inst.has(abi::kRunsWholeWave)) setExec(kAllLanes);
  if (keepsOrigins_) graph_.origins.push_back(&inst);
  Instruction& machine = code_.emplace_back();
  machine.opcode = abi::toOpcode(inst.op);
  machine.form = static_cast<isa::Form>(inst.flags & abi::kFormMask);
  machine.mods = abi::modifiersOf(inst);
  const isa::OpcodeInfo& info = infoOf(machine.opcode);
  const auto regAt = [&](unsigned index) {
    const ir::Operand operand = inst.operands()[index];
    if (!operand.isImmediate()) return operand.isValue() ? regs[index] : abi::regOf(operand);
    machine.literal = operand.bits;
    return Reg::literal(dwordsOf(info.src[index - inst.defCount].kind, target_.maskDwords()));
  };
  for (unsigned index = 0; index < inst.defCount; ++index) machine.dst[index] = regAt(index);
  for (unsigned index = 0; index < std::min<unsigned>(inst.useCount, info.srcCount); ++index) {
    machine.src[index] = regAt(inst.defCount + index);
  }
  if (info.has(isa::kAtomic) && inst.defCount != 0) {
    // A compare-and-swap may return less than the data that its result is tied to.
    machine.dst[0] = Reg(machine.dst[0].code(), isa::resultDwords(machine, 0, target_));
  }
  shrink(machine, target_);
  if (inst.has(abi::kRunsWholeWave)) restoreExec();
}

void CodeWriter::writeConstantAddress(const ir::Inst& inst, Reg result) {
  write({.opcode = Opcode::S_GETPC_B64, .dst = {result}}, &inst);
  write({.opcode = Opcode::S_ADD_U32,
         .fixup = isa::Fixup::ConstantData,
         .dst = {result.dword(0)},
         .src = {result.dword(0), Reg::literal()},
         .literal = static_cast<uint32_t>(inst.aux)},
        &inst);
  write({.opcode = Opcode::S_ADDC_U32,
         .dst = {result.dword(1)},
         .src = {result.dword(1), Reg::integer(0)}},
        &inst);
}

Reg CodeWriter::spare(unsigned index, unsigned dwords) {
  graph_.usesSpareSgprs = true;
  return Reg::sgpr(budget_.spareSgprs.code() + index, dwords);
}

void CodeWriter::setExec(int lanes) {
  const Reg exec = Reg::exec(target_.maskDwords());
  // Spill stores are put between instructions later, and need their own lanes.
  if (afterWholeWave_ == position() && position() > rangeStart_ && lanes == kAllLanes &&
      !budget_.spills) {
    code_.pop_back();
    if (keepsOrigins_) graph_.origins.pop_back();
  } else {
    write({.opcode = masks_.move, .dst = {spare(0, exec.dwords())}, .src = {exec}});
    write({.opcode = masks_.move, .dst = {exec}, .src = {Reg::integer(lanes, exec.dwords())}});
  }
  execLanes_ = lanes;
}

void CodeWriter::restoreExec() {
  const Reg exec = Reg::exec(target_.maskDwords());
  write({.opcode = masks_.move, .dst = {exec}, .src = {spare(0, exec.dwords())}});
  if (execLanes_ == kAllLanes) afterWholeWave_ = position();
}

Location CodeWriter::homeOf(UnitId unit) const {
  if (units_[unit].constantMove != nullptr) return Location::constantOf(unit);
  GCNC_CHECK(spills_.slotOf(unit) != kNoSlot);
  return Location::inSlot(spills_.slotOf(unit));
}

void CodeWriter::move(File file, Location to, Location from) {
  if (to == from) return;
  if (!to.isRegister()) {
    if (!from.isRegister()) {
      const Location carrier =
          Location::inRegister((file == File::Scalar ? spare(2, 1) : budget_.dataVgpr).code());
      move(file, carrier, from);
      from = carrier;
    }
    accessSlot(file, from.reg(), spills_[to.slot()], true);
  } else if (from.isRegister()) {
    moveRegister(file, to.reg(), from.reg());
  } else if (from.isConstant()) {
    const ir::Operand constant = units_[from.unit()].constantMove->uses()[0];
    constant.isImmediate() ? moveRegister(file, to.reg(), Reg::literal(), constant.bits)
                           : moveRegister(file, to.reg(), abi::regOf(constant));
  } else {
    accessSlot(file, to.reg(), spills_[from.slot()], false);
  }
}

void CodeWriter::moveRegister(File file, Reg to, Reg from, uint32_t literal) {
  // The two halves of an aligned pair go in one instruction.
  if (file == File::Scalar && position() > rangeStart_ && from.isScalarRegister() &&
      to.code() % 2 == 1 && from.code() % 2 == 1 && lastMove_ == position()) {
    Instruction& low = code_.back();
    if (low.dst[0] == Reg(to.code() - 1, 1) && low.src[0] == Reg(from.code() - 1, 1)) {
      low = {.opcode = Opcode::S_MOV_B64,
             .dst = {Reg(to.code() - 1, 2)},
             .src = {Reg(from.code() - 1, 2)}};
      return;
    }
  }
  if (file == File::WholeWave) setExec(kAllLanes);
  write({.opcode = file == File::Scalar ? Opcode::S_MOV_B32 : Opcode::V_MOV_B32,
         .dst = {to},
         .src = {from},
         .literal = literal});
  lastMove_ = position();
  if (file == File::WholeWave) restoreExec();
}

void CodeWriter::swap(File file, Reg a, Reg b) {
  if (file == File::Scalar) {
    moveRegister(file, spare(0, 1), a);
    moveRegister(file, a, b);
    moveRegister(file, b, spare(0, 1));
    return;
  }
  if (file == File::WholeWave) setExec(kAllLanes);
  if (target_.has(Opcode::V_SWAP_B32)) {
    write({.opcode = Opcode::V_SWAP_B32, .dst = {a, b}, .src = {b, a}});
  } else {
    for (const Reg result : {a, b, a})
      write({.opcode = Opcode::V_XOR_B32, .dst = {result}, .src = {a, b}});
  }
  if (file == File::WholeWave) restoreExec();
}

void CodeWriter::accessSlot(File file, Reg reg, const Slot& slot, bool isStore) {
  if (!slot.laneVgpr.isNone()) {
    const Reg lane = Reg::integer(static_cast<int>(slot.place));
    write(isStore
              ? Instruction{.opcode = Opcode::V_WRITELANE_B32,
                            .dst = {slot.laneVgpr},
                            .src = {reg, lane, slot.laneVgpr}}
              : Instruction{
                    .opcode = Opcode::V_READLANE_B32, .dst = {reg}, .src = {slot.laneVgpr, lane}});
    return;
  }
  if (file == File::Vector) return accessScratch(reg, slot.place, isStore);
  setExec(file == File::Scalar ? kFirstLane : kAllLanes);
  if (file == File::WholeWave) {
    accessScratch(reg, slot.place, isStore);
  } else if (isStore) {
    moveRegister(File::Vector, budget_.dataVgpr, reg);
    accessScratch(budget_.dataVgpr, slot.place, true);
  } else {
    accessScratch(budget_.dataVgpr, slot.place, false);
    write({.opcode = Opcode::V_READFIRSTLANE_B32, .dst = {reg}, .src = {budget_.dataVgpr}});
  }
  restoreExec();
}

void CodeWriter::accessScratch(Reg vgpr, uint32_t offset, bool isStore) {
  Instruction access{.opcode = isStore ? Opcode::BUFFER_STORE_DWORD : Opcode::BUFFER_LOAD_DWORD};
  (isStore ? access.src[1] : access.dst[0]) = vgpr;
  access.src[2] = frame_.scratchDescriptor;
  access.src[3] = frame_.stackPointer.isNone() ? Reg::integer(0) : frame_.stackPointer;
  if (target_.offsetRange(access.opcode).contains(offset)) {
    access.mods.imm = static_cast<int32_t>(offset);
  } else {
    GCNC_CHECK(budget_.spills);
    moveRegister(File::Vector, budget_.addressVgpr, Reg::literal(), offset);
    access.src[0] = budget_.addressVgpr;
    access.mods.offen = 1;
  }
  write(access);
}

void CodeWriter::moveAll(std::span<const Move> moves) {
  if (moves.size() == 1) return move(moves[0].file, moves[0].to, moves[0].from);
  if (moves.empty()) return;
  pending_.resize(std::max(pending_.size(), kRegisterCodes + spills_.slotCount()));
  // Scalars come last: they may overwrite the scratch descriptor when they are results.
  for (const File file : {File::Vector, File::WholeWave, File::Scalar}) moveFile(file, moves);
}

void CodeWriter::moveFile(File file, std::span<const Move> moves) {
  const auto isWanted = [&](const Move& entry) {
    return entry.file == file && entry.to != entry.from;
  };
  for (const Move& entry : moves) {
    if (!isWanted(entry)) continue;
    pending_[entry.to.index()].writer = &entry;
    if (!entry.from.isConstant()) ++pending_[entry.from.index()].readers;
  }
  // Each move that is done may free the location that it read for the move into that.
  for (const Move& entry : moves) {
    for (Location to = entry.to; isWanted(entry) && !to.isConstant();) {
      Pending& pending = pending_[to.index()];
      if (pending.writer == nullptr || pending.readers != 0) break;
      const Location from = std::exchange(pending.writer, nullptr)->from;
      move(file, to, from);
      if (!from.isConstant()) --pending_[from.index()].readers;
      to = from;
    }
  }
  for (const Move& entry : moves) {
    if (isWanted(entry) && pending_[entry.to.index()].writer != nullptr) breakCycle(entry);
  }
}

void CodeWriter::breakCycle(const Move& start) {
  const File file = start.file;
  const auto sourceOf = [&](Location to) { return pending_[to.index()].writer->from; };
  bool isInRegisters = start.to.isRegister();
  for (Location at = start.from; at != start.to; at = sourceOf(at))
    isInRegisters &= at.isRegister();

  const bool swaps = isInRegisters && file != File::Scalar;
  Location first = start.to;
  if (!swaps) {
    first = isInRegisters ? Location::inRegister(spare(0, 1).code())
                          : Location::inSlot(spills_.temporarySlot(file));
    move(file, first, start.to);
  }
  for (Location to = start.to;;) {
    const Location from = sourceOf(to);
    pending_[to.index()] = {};
    if (from == start.to) return swaps ? void() : move(file, to, first);
    swaps ? swap(file, to.reg(), from.reg()) : move(file, to, from);
    to = from;
  }
}

}  // namespace gcnc::regalloc
