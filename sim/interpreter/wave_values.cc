// The instructions that stay within their block: those that move values here, the rest by kind.
#include "gcnc/amdgcn/abi/frame.h"
#include "gcnc/amdgcn/abi/machine_op.h"
#include "gcnc/amdgcn/isa/fields.h"
#include "gcnc/sim/interpreter/wave.h"

namespace gcnc::sim {
namespace {

using ir::Op;

void copyLanes(const LaneValues& to, const LaneValues& from, LaneSet lanes) {
  for (const unsigned lane : lanes) to.copy(lane, from, lane);
}

}  // namespace

void InterpreterWave::execute(const ir::Inst& inst, LaneSet lanes) {
  const Plan& plan = calls_.back().plan;
  switch (inst.op) {
    case Op::Copy: return runCopy(inst, lanes);
    case Op::Freeze:
    case Op::Bitcast:
    case Op::SetInactive: return copyLanes(view(inst.def()), view(inst.use(0)), lanes);
    case Op::ReadVariable:
      return copyLanes(view(inst.def()), plan.variable(inst.aux, cells_), lanes);
    case Op::WriteVariable:
      return copyLanes(plan.variable(inst.aux, cells_), view(inst.use(0)), lanes);
    case Op::Argument: return readArgument(inst, inst.aux, lanes);
    case Op::Merge:
    case Op::Unmerge:
    case Op::BuildVector: return runPieces(inst, lanes);
    case Op::AddrSpaceCast: return runAddressSpaceCast(inst, lanes);
    case Op::Trap: fault("a lane has reached it");
    case Op::SetDenormals: floatMode_.keepsDenormals32 = inst.immediate(0) != 0; return;
    case Op::Fence:
    case Op::WaveBarrier: return;
    case Op::Export:
    case Op::ExportPacked:
      for (const ir::Operand operand : inst.uses()) {
        if (operand.isValue()) record(operand.value(), lanes);
      }
      return;
    default: break;
  }
  if (inst.op == abi::toOp(isa::Opcode::V_READFIRSTLANE_B32)) {  // bank assignment inserts it
    for (const unsigned lane : lanes) view(inst.def()).copy(lane, view(inst.use(0)), lanes.first());
    return;
  }
  if (!isGeneric(inst.op)) fault("only generic operations can be interpreted");
  if (isResourceOp(inst.op) && inst.op > Op::BufferCmpXchg)
    fault("only the simulator knows formats and images");
  if (hasTrait(inst.op, ir::kReads | ir::kWrites)) return runMemoryOperation(inst, lanes);
  if (inst.op == Op::FrameIndex || inst.op == Op::GlobalValue ||
      (inst.op >= Op::WorkitemIdX && inst.op <= Op::GetReg)) {
    if (inst.op == Op::GlobalValue && plan.fn.hasLoweredConvention && dispatch_.constantData == 0)
      fault("once the convention is lowered, a constant table needs the launch to have a frame");
    const LaneValues result = view(inst.def());
    for (const unsigned lane : lanes) result.set(lane, systemValue(inst, lane));
    return;
  }

  Step step{.inst = inst,
            .lanes = lanes,
            .options = dispatch_.options,
            .floatMode = floatMode_,
            .isLegalized = plan.fn.stage >= ir::Stage::Legalized,
            .isInexact = dispatch_.outcome.isInexact};
  for (unsigned i = 0; i < inst.defCount; ++i) step.out[i] = view(inst.def(i));
  for (unsigned i = 0; i < inst.useCount && i < step.in.size(); ++i) {
    if (inst.uses()[i].isValue()) step.in[i] = view(inst.use(i));
  }
  if (!runIntegerOperation(step) && !runFloatOperation(step) && !runHardwareOperation(step) &&
      !runCrossLaneOperation(step) && !runSubgroupOperation(step))
    fault("the interpreter does not know this operation");
}

void InterpreterWave::runCopy(const ir::Inst& inst, LaneSet lanes) {
  if (inst.defs()[0].isRegister()) return record(inst.use(0), lanes);
  const LaneValues to = view(inst.def());
  if (inst.uses()[0].isValue()) return copyLanes(to, view(inst.use(0)), lanes);
  if (dispatch_.launch.frame == nullptr) return readArgument(inst, registersRead_++, lanes);
  for (const unsigned lane : lanes) {
    for (unsigned offset = 0; offset < to.bits; offset += 32) {
      const unsigned code = abi::regOf(inst.uses()[0]).code() + offset / 32;
      to.setField(lane, offset, std::min(to.bits - offset, 32U), {inputRegister(code, lane)});
    }
  }
}

// What the hardware loads for a kernel. The inputs that only set up scratch are left as zeros.
uint32_t InterpreterWave::inputRegister(unsigned code, unsigned lane) const {
  if (code >= isa::kFirstVgprCode) return workitemId(code - isa::kFirstVgprCode, lane);
  const KernelLaunch& launch = dispatch_.launch;
  const abi::SystemInputs& inputs = launch.frame->inputs;
  for (unsigned i = 0; i < abi::kUserSgprs.size(); ++i) {
    const auto sgpr = static_cast<abi::UserSgpr>(i);
    if (!inputs.has(sgpr)) continue;
    const uint64_t pointer = sgpr == abi::UserSgpr::DispatchPtr         ? launch.dispatchPtr
                             : sgpr == abi::UserSgpr::QueuePtr          ? launch.queuePtr
                             : sgpr == abi::UserSgpr::KernargSegmentPtr ? launch.kernargPtr
                                                                        : 0;
    if (code < abi::kUserSgprs[i].dwords) return pointer >> (code % 2 * 32);
    code -= abi::kUserSgprs[i].dwords;
  }
  for (unsigned axis = 0; axis < 3; ++axis) {
    if (inputs.hasWorkgroupId[axis] && code-- == 0) return dispatch_.workgroupId[axis];
  }
  return 0;
}

uint32_t InterpreterWave::workitemId(unsigned axis, unsigned lane) const {
  const uint32_t workitem = firstWorkitem_ + lane;
  const auto [width, height, depth] = dispatch_.workgroupSize;
  return axis == 0   ? workitem % width
         : axis == 1 ? workitem / width % height
                     : workitem / width / height;
}

void InterpreterWave::runPieces(const ir::Inst& inst, LaneSet lanes) {
  const bool splits = inst.op == Op::Unmerge;
  const LaneValues whole = view(splits ? inst.use(0) : inst.def());
  unsigned offset = 0;
  for (const ir::Operand operand : splits ? inst.defs() : inst.uses()) {
    const LaneValues piece = view(operand.value());
    for (const unsigned lane : lanes) {
      if (splits) {
        piece.copyField(lane, 0, whole, lane, offset, piece.bits);
      } else {
        whole.copyField(lane, offset, piece, lane, 0, piece.bits);
      }
    }
    offset += piece.bits;
  }
}

void InterpreterWave::readArgument(const ir::Inst& inst, size_t index, LaneSet lanes) {
  const LaneValues to = view(inst.def());
  if (calls_.size() > 1) {
    Call& caller = calls_[calls_.size() - 2];
    return copyLanes(to, view(caller, currentInst(caller).use(index)), lanes);
  }
  for (const unsigned lane : lanes) {
    const std::vector<Bits>& arguments = arguments_[arguments_.size() > 1 ? lane : 0];
    if (index >= arguments.size()) fault("too few arguments were given");
    const auto wordOf = [](const std::vector<uint64_t>& words, unsigned i) {
      return i < words.size() ? words[i] : 0;
    };
    for (unsigned i = 0; i < to.words(); ++i) {
      to.setField(lane, 64 * i, std::min(to.bits - 64 * i, 64U),
                  {wordOf(arguments[index].words, i), wordOf(arguments[index].undefined, i)});
    }
  }
}

void InterpreterWave::record(ir::Value value, LaneSet lanes) {
  const LaneValues values = view(value);
  for (const unsigned lane : lanes) {
    Bits& bits = results[lane].emplace_back();
    for (const Cell cell : std::span(values.of(lane), values.words())) {
      bits.words.push_back(cell.bits);
      bits.undefined.push_back(cell.undefined);
    }
  }
}

Cell InterpreterWave::systemValue(const ir::Inst& inst, unsigned lane) const {
  switch (inst.op) {
    case Op::FrameIndex: return {calls_.back().stackAddresses[inst.aux]};
    case Op::GlobalValue:
      if (dispatch_.constantData != 0) return {dispatch_.constantData + inst.aux};
      return {dispatch_.globalAddresses[inst.aux]};
    case Op::WorkitemIdX: return {workitemId(0, lane)};
    case Op::WorkitemIdY: return {workitemId(1, lane)};
    case Op::WorkitemIdZ: return {workitemId(2, lane)};
    case Op::WorkgroupIdX: return {dispatch_.workgroupId[0]};
    case Op::WorkgroupIdY: return {dispatch_.workgroupId[1]};
    case Op::WorkgroupIdZ: return {dispatch_.workgroupId[2]};
    case Op::DispatchPtr: return {dispatch_.launch.dispatchPtr};
    case Op::QueuePtr: return {dispatch_.launch.queuePtr};
    case Op::KernargPtr: return {dispatch_.launch.kernargPtr};
    case Op::ImplicitArgPtr: return {dispatch_.launch.implicitArgPtr};
    case Op::GroupStaticSize: return {dispatch_.staticLdsBytes};
    case Op::WaveSize: return {dispatch_.options.waveSize};
    case Op::IsShared:
    case Op::IsPrivate: {
      const Cell high = view(inst.use(0)).field(lane, 32, 32);
      return {high.bits == (inst.op == Op::IsShared ? kSharedAperture : kPrivateAperture),
              high.undefined != 0};
    }
    case Op::GetReg: {
      const isa::HwReg field = isa::HwReg::unpack(inst.immediate(0));
      if (field.id != isa::HwReg::kMemBases) return kJunk;
      return {(kSharedAperture | kPrivateAperture >> 16) >> field.offset & lowBits(field.size)};
    }
    default: return kJunk;  // DispatchId
  }
}

}  // namespace gcnc::sim
