// Operations in which a lane reads what another holds. An inactive lane holds nothing defined.
#include <algorithm>

#include "gcnc/sim/arithmetic.h"
#include "gcnc/sim/interpreter/lanes.h"

namespace gcnc::sim {
namespace {

using ir::Op;

bool isUniform(const Step& step, const LaneValues& values) {
  const Cell* first = values.of(step.lanes.first());
  for (const unsigned lane : step.lanes) {
    if (!std::equal(first, first + values.words(), values.of(lane))) return false;
  }
  return true;
}

// An operand that the hardware takes from an SGPR is undefined unless all lanes agree on it.
Cell scalarOperand(const Step& step, unsigned n) {
  const Cell first = step.in[n].get(step.lanes.first());
  return isUniform(step, step.in[n]) ? first : Cell{first.bits, kAllBits};
}

void runBallot(const Step& step) {
  Cell mask;
  for (const unsigned lane : step.lanes) {
    mask.bits |= step.in[0].get(lane).bits << lane;
    mask.undefined |= step.in[0].get(lane).undefined << lane;
  }
  for (const unsigned lane : step.lanes) step.out[0].set(lane, mask);
}

void broadcast(const Step& step, Cell source) {
  const unsigned from = source.bits % step.options.waveSize;
  for (const unsigned lane : step.lanes) {
    if (step.lanes.contains(from) && source.undefined == 0) {
      step.out[0].copy(lane, step.in[0], from);
    } else {
      step.out[0].fill(lane, kJunk);
    }
  }
}

void runWriteLane(const Step& step) {
  const Cell target = scalarOperand(step, 1);
  const bool isDefined = target.undefined == 0 && isUniform(step, step.in[0]);
  for (const unsigned lane : step.lanes) {
    step.out[0].copy(lane, step.in[lane == target.bits % step.options.waveSize ? 0 : 2], lane);
    if (!isDefined) step.out[0].markUndefined(lane);
  }
}

// A lane that does not write keeps `old`, which MovDpp leaves undefined.
void runDpp(const Step& step) {
  const ir::Inst& inst = step.inst;
  const unsigned source = inst.op == Op::UpdateDpp ? 1 : 0;
  const LaneValues& out = step.out[0];
  for (const unsigned lane : step.lanes) {
    const unsigned from = dppSourceLane(inst.immediate(source + 1), lane);
    const bool isEnabled =
        dppLaneEnabled(inst.immediate(source + 2), inst.immediate(source + 3), lane);
    if (isEnabled && step.lanes.contains(from)) {
      out.copy(lane, step.in[source], from);
    } else if (isEnabled && inst.immediate(source + 4) != 0) {
      out.fill(lane, {});
    } else if (inst.op == Op::UpdateDpp) {
      out.copy(lane, step.in[0], lane);
    } else {
      out.fill(lane, kJunk);
    }
  }
}

void runPermlane(const Step& step) {
  const Cell low = scalarOperand(step, 2);
  const Cell high = scalarOperand(step, 3);
  const bool fetchesInactive = step.inst.immediate(4) != 0;
  const LaneValues& out = step.out[0];
  for (const unsigned lane : step.lanes) {
    const unsigned from =
        permlaneSourceLane(high.bits << 32 | low.bits, lane, step.inst.op == Op::PermlaneX16);
    if (step.lanes.contains(from)) {
      out.copy(lane, step.in[1], from);
    } else if (fetchesInactive) {
      out.fill(lane, kJunk);
    } else if (step.inst.immediate(5) != 0) {
      out.fill(lane, {});
    } else {
      out.copy(lane, step.in[0], lane);
    }
    if ((low.undefined | high.undefined) != 0) out.markUndefined(lane);
  }
}

// From gfx10 the DS permutations stay within 32 lanes.
unsigned laneAtAddress(const Step& step, unsigned lane) {
  const unsigned reach = step.options.generation >= 10 ? 32 : 64;
  return lane / reach * reach + step.in[0].get(lane).bits / 4 % reach;
}

void runPermute(const Step& step) {
  uint64_t undefinedAddresses = 0;
  for (const unsigned lane : step.lanes) step.out[0].set(lane, {});
  for (const unsigned lane : step.lanes) {
    undefinedAddresses |= step.in[0].get(lane).undefined;
    const unsigned to = laneAtAddress(step, lane);
    if (step.lanes.contains(to)) step.out[0].copy(to, step.in[1], lane);
  }
  if (undefinedAddresses == 0) return;
  for (const unsigned lane : step.lanes) step.out[0].markUndefined(lane);
}

void runGather(const Step& step) {
  const bool swizzles = step.inst.op == Op::Swizzle;
  for (const unsigned lane : step.lanes) {
    const unsigned from =
        swizzles ? swizzleSourceLane(step.inst.immediate(1), lane, step.options.generation >= 9)
                 : laneAtAddress(step, lane);
    step.out[0].set(lane, step.lanes.contains(from) ? step.in[swizzles ? 0 : 1].get(from) : Cell{});
    if (!swizzles && step.in[0].get(lane).undefined != 0) step.out[0].markUndefined(lane);
  }
}

}  // namespace

bool runCrossLaneOperation(const Step& step) {
  switch (step.inst.op) {
    case Op::Ballot: runBallot(step); break;
    case Op::ReadFirstLane: broadcast(step, {step.lanes.first()}); break;
    case Op::ReadLane: broadcast(step, scalarOperand(step, 1)); break;
    case Op::WriteLane: runWriteLane(step); break;
    case Op::MovDpp:
    case Op::UpdateDpp: runDpp(step); break;
    case Op::Permlane16:
    case Op::PermlaneX16: runPermlane(step); break;
    case Op::Permute: runPermute(step); break;
    case Op::Swizzle:
    case Op::BPermute: runGather(step); break;
    default: return false;
  }
  return true;
}

}  // namespace gcnc::sim
