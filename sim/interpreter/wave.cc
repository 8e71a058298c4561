// A wave's control flow: blocks, calls and whole-wave mode.
#include "gcnc/sim/interpreter/wave.h"

#include <algorithm>

#include "gcnc/amdgcn/abi/frame.h"
#include "gcnc/support/error.h"

namespace gcnc::sim {

using ir::Op;

InterpreterWave::InterpreterWave(InterpreterDispatch& dispatch, uint32_t firstWorkitem,
                                 unsigned activeLanes, std::span<const std::vector<Bits>> arguments)
    : results(activeLanes),
      dispatch_(dispatch),
      firstWorkitem_(firstWorkitem),
      arguments_(arguments),
      floatMode_(dispatch.fn.attributes.floatMode),
      scratch_(activeLanes) {
  enter(dispatch.fn, lowBits(activeLanes));
}

std::string InterpreterWave::describe(std::string_view problem) const {
  const Call& call = calls_.back();
  const ir::Inst& inst = currentInst(call);
  return fmt::format("in function '{}', block {}, instruction {} ({}): {}", call.plan.fn.name,
                     inst.block->index, call.position - 1,
                     isGeneric(inst.op) ? spellingOf(inst.op) : "not generic", problem);
}

void InterpreterWave::fault(std::string_view problem) {
  dispatch_.outcome.fault = describe(problem);
  throw InterpreterFault{};
}

void InterpreterWave::noteUndefinedBehavior(std::string_view problem) {
  std::string& first = dispatch_.outcome.undefinedBehavior;
  if (first.empty()) first = describe(problem);
}

void InterpreterWave::enter(const ir::Function& fn, uint64_t lanes) {
  constexpr size_t kMaxCallDepth = 1000;
  if (calls_.size() == kMaxCallDepth) fault("calls nest too deeply");
  const Plan& plan = dispatch_.planOf(fn);
  Call& call = calls_.emplace_back(Call{plan});
  call.cells.reserve(plan.cellCount);
  call.cells.assign(plan.initialCells.begin(), plan.initialCells.end());
  call.cells.resize(plan.cellCount);
  cells_ = call.cells.data();
  call.waiting.resize(fn.blocks.size());
  call.waiting[0] = lanes;

  size_t end = call.callerScratchBytes = scratch_[0].bytes.size();
  if (const abi::Frame* frame = dispatch_.launch.frame) end += frame->stackBytes;
  for (const ir::StackObject& object : fn.stackObjects) {
    if (fn.hasLoweredConvention) break;
    end = alignUp(end, object.align);
    call.stackAddresses.push_back(end);
    end += object.bytes;
  }
  for (MarkedBytes& scratch : scratch_) scratch.resize(end);
}

void InterpreterWave::leave() {
  for (MarkedBytes& scratch : scratch_) scratch.resize(calls_.back().callerScratchBytes);
  calls_.pop_back();
  if (!calls_.empty()) cells_ = calls_.back().cells.data();
}

bool InterpreterWave::findBlock(Call& call) {
  for (; call.stop < call.plan.stops.size(); ++call.stop) {
    const Plan::Stop& stop = call.plan.stops[call.stop];
    call.lanes = std::exchange(call.waiting[stop.block->index], 0);
    if (call.lanes == 0) continue;
    if (stop.endsLoop) call.stop = stop.headerStop;
    call.position = stop.block->phis().size();
    return true;
  }
  return false;
}

void InterpreterWave::run() {
  while (!isDone()) {
    Call& call = calls_.back();
    if (call.lanes == 0 && !findBlock(call)) {
      leave();
      continue;
    }
    ++call.position;
    const ir::Inst& inst = currentInst(call);
    const LaneSet lanes(call.lanes);
    ++dispatch_.outcome.instructions;
    if (++instructions_ > dispatch_.options.maxInstructions) fault("the wave runs for too long");

    if (call.plan.fn.stage == ir::Stage::BanksAssigned) checkScalarOperands(inst, lanes);
    if (inst.op == Op::Barrier) return;
    if (inst.op == Op::Call) {
      enter(*call.plan.fn.module.functions[inst.aux], call.lanes);
    } else if (inst.op == Op::WholeWave) {
      runWholeWave(inst, lanes);
    } else if (hasTrait(inst.op, ir::kTerminator)) {
      runTerminator(inst, lanes);
      call.lanes = 0;
      ++call.stop;
    } else {
      execute(inst, lanes);
    }
  }
}

// An SGPR holds one value for the whole wave, so this shows any mistake about uniformity.
void InterpreterWave::checkScalarOperands(const ir::Inst& inst, LaneSet lanes) {
  for (const ir::Operand operand : inst.uses()) {
    if (!operand.isValue() || calls_.back().plan.fn.info(operand.value()).bank != Bank::Sgpr)
      continue;
    const LaneValues values = view(operand.value());
    const Cell* first = values.of(lanes.first());
    const auto agrees = [](Cell a, Cell b) {
      return ((a.bits ^ b.bits) & ~(a.undefined | b.undefined)) == 0;
    };
    for (const unsigned lane : lanes) {
      if (!std::equal(first, first + values.words(), values.of(lane), agrees))
        fault("an operand in the SGPR bank differs between lanes");
    }
  }
}

// Lanes give the phis their values as they take the edge, all at once.
void InterpreterWave::branch(const ir::Block& from, unsigned successor, uint64_t lanes) {
  const ir::Block& to = *from.succs[successor];
  calls_.back().waiting[to.index] |= lanes;
  phiCells_.clear();
  for (const ir::Inst* phi : to.phis()) {
    const LaneValues source = view(phi->use(from.predSlots[successor]));
    for (const unsigned lane : LaneSet(lanes)) {
      for (unsigned i = 0; i < source.words(); ++i) phiCells_.push_back(source.of(lane)[i]);
    }
  }
  const Cell* next = phiCells_.data();
  for (const ir::Inst* phi : to.phis()) {
    const LaneValues target = view(phi->def());
    for (const unsigned lane : LaneSet(lanes)) {
      for (unsigned i = 0; i < target.words(); ++i) target.of(lane)[i] = *next++;
    }
  }
}

void InterpreterWave::runTerminator(const ir::Inst& inst, LaneSet lanes) {
  if (inst.op == Op::Br) return branch(*inst.block, 0, lanes.mask());
  if (inst.op == Op::Unreachable) return noteUndefinedBehavior("a lane has reached it");
  if (inst.op == Op::BrCond) {
    const LaneValues condition = view(inst.use(0));
    uint64_t taken = 0;
    for (const unsigned lane : lanes) {
      taken |= condition.get(lane).bits << lane;
      if (condition.get(lane).undefined != 0) noteUndefinedBehavior("the condition is undefined");
    }
    branch(*inst.block, 0, taken);
    return branch(*inst.block, 1, lanes.mask() & ~taken);
  }
  for (unsigned i = 0; i < inst.useCount; ++i) {
    if (calls_.size() == 1) {
      record(inst.use(i), lanes);
      continue;
    }
    Call& caller = calls_[calls_.size() - 2];
    const LaneValues result = view(caller, currentInst(caller).def(i));
    for (const unsigned lane : lanes) result.copy(lane, view(inst.use(i)), lane);
  }
}

// Computes the operand again with every lane active, in cells of its own. The computation reaches
// back through the pure instructions of the block. What it takes from elsewhere is undefined in
// the inactive lanes, unless it is a constant or a kernel's argument.
void InterpreterWave::runWholeWave(const ir::Inst& inst, LaneSet lanes) {
  Call& call = calls_.back();
  const ir::Function& fn = call.plan.fn;
  const LaneSet everyLane(lowBits(dispatch_.laneCount));
  const LaneSet inactive(everyLane.mask() & ~lanes.mask());
  std::vector<Cell> whole = call.cells;
  cells_ = whole.data();

  std::vector<const ir::Inst*> computation;
  std::vector<bool> isNeeded(fn.valueCount());
  isNeeded[inst.use(0).id] = true;
  for (uint32_t i = call.position - 1; i-- > 0;) {
    const ir::Inst& earlier = *inst.block->insts[i];
    const auto isNeededValue = [&](ir::Operand result) {
      return result.isValue() && isNeeded[result.bits];
    };
    if (std::ranges::none_of(earlier.defs(), isNeededValue) || earlier.op == Op::WholeWave ||
        earlier.useCount == 0 || (earlier.op == Op::Copy && earlier.uses()[0].isRegister()) ||
        hasTrait(earlier.op, ir::kReads | ir::kWrites | ir::kPinned))
      continue;
    computation.push_back(&earlier);
    for (const ir::Operand operand :
         earlier.uses().subspan(earlier.op == Op::SetInactive ? 1 : 0)) {
      if (operand.isValue()) isNeeded[operand.bits] = true;
    }
  }

  for (ir::Value value{1}; value.id < fn.valueCount(); ++value.id) {
    if (!isNeeded[value.id] || fn.defOf(value).block == nullptr) continue;
    const bool isInEveryLane =
        fn.defOf(value).op == Op::Argument && fn.attributes.convention == ir::Convention::Kernel;
    const LaneValues values = view(value);
    for (const unsigned lane : inactive) {
      values.copy(lane, values, lanes.first());
      if (!isInEveryLane) values.fill(lane, kJunk);
    }
  }
  std::ranges::reverse(computation);
  for (const ir::Inst* step : computation) {
    if (step->op != Op::SetInactive) {
      execute(*step, everyLane);
      continue;
    }
    for (const unsigned lane : inactive) view(step->def()).copy(lane, view(step->use(1)), lane);
  }

  for (const unsigned lane : lanes) view(call, inst.def()).copy(lane, view(inst.use(0)), lane);
  cells_ = call.cells.data();
}

}  // namespace gcnc::sim
