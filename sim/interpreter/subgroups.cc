// Reductions, scans, shuffles and derivatives. Every lane that the interpreter runs is live.
#include <limits>

#include "gcnc/sim/interpreter/lanes.h"

namespace gcnc::sim {
namespace {

using ir::Op;

struct FloatBits {
  uint64_t one;
  uint64_t infinity;
};

FloatBits floatBitsOf(unsigned width) {
  if (width == 16) return {0x3c00, 0x7c00};
  if (width == 32) return {0x3f800000, 0x7f800000};
  return {std::bit_cast<uint64_t>(1.0),
          std::bit_cast<uint64_t>(std::numeric_limits<double>::infinity())};
}

struct Reduction {
  Op op;
  uint64_t identity;
};

Reduction reductionOf(ReduceOp op, unsigned width) {
  const uint64_t sign = uint64_t{1} << (width - 1);
  switch (op) {
    case ReduceOp::Add: return {Op::Add, 0};
    case ReduceOp::Mul: return {Op::Mul, 1};
    case ReduceOp::SMin: return {Op::SMin, sign - 1};
    case ReduceOp::SMax: return {Op::SMax, sign};
    case ReduceOp::UMin: return {Op::UMin, lowBits(width)};
    case ReduceOp::UMax: return {Op::UMax, 0};
    case ReduceOp::And: return {Op::And, lowBits(width)};
    case ReduceOp::Or: return {Op::Or, 0};
    case ReduceOp::Xor: return {Op::Xor, 0};
    case ReduceOp::FAdd: return {Op::FAdd, 0};
    case ReduceOp::FMul: return {Op::FMul, floatBitsOf(width).one};
    case ReduceOp::FMin: return {Op::FMinNum, floatBitsOf(width).infinity};
    default: return {Op::FMaxNum, sign | floatBitsOf(width).infinity};
  }
}

// An ordinary operation on two scalars.
Cell combine(const Step& step, Op op, Cell a, Cell b) {
  const unsigned width = step.in[0].elementBits;
  const ir::Inst inst{.op = op, .defCount = 1, .useCount = 2};
  Cell result;
  const Step single{.inst = inst,
                    .lanes = LaneSet(1),
                    .out = {LaneValues{&result, 0, width, width}},
                    .in = {LaneValues{&a, 0, width, width}, LaneValues{&b, 0, width, width}},
                    .options = step.options,
                    .floatMode = step.floatMode,
                    .isLegalized = false,
                    .isInexact = step.isInexact};
  if (!runIntegerOperation(single)) runFloatOperation(single);
  return result;
}

// The lanes whose values make up the result of `lane`.
uint64_t contributorsTo(const Step& step, unsigned lane) {
  if (step.inst.op != Op::Reduce)
    return lowBits(step.inst.op == Op::InclusiveScan ? lane + 1 : lane);
  const unsigned size = step.inst.immediate(2) != 0 ? step.inst.immediate(2) : 64;
  return lowBits(size) << lane / size * size;
}

void runReduction(const Step& step) {
  const unsigned width = step.in[0].elementBits;
  const auto [op, identity] = reductionOf(static_cast<ReduceOp>(step.inst.immediate(1)), width);
  step.isInexact |= op == Op::FAdd || op == Op::FMul;  // their order is open
  for (unsigned offset = 0; offset < step.in[0].bits; offset += width) {
    uint64_t counted = 0;
    Cell sum{identity};
    for (const unsigned lane : step.lanes) {
      const uint64_t wanted = contributorsTo(step, lane) & step.lanes.mask();
      if ((counted & ~wanted) != 0) sum = {identity};
      for (const unsigned from : LaneSet(wanted & ~counted))
        sum = combine(step, op, sum, step.in[0].field(from, offset, width));
      counted = wanted;
      step.out[0].setField(lane, offset, width, sum);
    }
  }
}

void runShuffle(const Step& step) {
  const Op op = step.inst.op;
  for (const unsigned lane : step.lanes) {
    const Cell choice = op == Op::QuadPermute
                            ? Cell{lane / 4 * 4 + (step.inst.immediate(1) >> 2 * (lane % 4) & 3)}
                            : step.in[1].get(lane);
    const uint64_t from = op == Op::ShuffleXor ? lane ^ choice.bits : choice.bits;
    if (choice.undefined == 0 && step.lanes.contains(from)) {
      step.out[0].copy(lane, step.in[0], from);
    } else {
      step.out[0].fill(lane, kJunk);
    }
  }
}

void runDerivative(const Step& step) {
  const unsigned along = step.inst.immediate(1) != 0 ? 2 : 1;
  for (const unsigned lane : step.lanes) {
    const unsigned from = step.inst.immediate(2) != 0 ? lane & ~along : lane / 4 * 4;
    const bool isDefined = step.lanes.contains(from) && step.lanes.contains(from + along);
    step.out[0].set(lane, isDefined ? combine(step, Op::FSub, step.in[0].get(from + along),
                                              step.in[0].get(from))
                                    : kJunk);
  }
}

void runQuadAny(const Step& step) {
  for (const unsigned lane : step.lanes) {
    Cell any;
    for (const unsigned from : LaneSet(step.lanes.mask() & uint64_t{15} << lane / 4 * 4))
      any = combine(step, Op::Or, any, step.in[0].get(from));
    step.out[0].set(lane, any);
  }
}

}  // namespace

bool runSubgroupOperation(const Step& step) {
  switch (step.inst.op) {
    case Op::Reduce:
    case Op::InclusiveScan:
    case Op::ExclusiveScan: runReduction(step); break;
    case Op::Shuffle:
    case Op::ShuffleXor:
    case Op::QuadPermute: runShuffle(step); break;
    case Op::Derivative: runDerivative(step); break;
    case Op::QuadAny: runQuadAny(step); break;
    case Op::WholeQuad:
    case Op::SoftWholeQuad:
      for (const unsigned lane : step.lanes) step.out[0].copy(lane, step.in[0], lane);
      break;
    case Op::WasLive:
    case Op::IsLive:
      for (const unsigned lane : step.lanes) step.out[0].set(lane, {1});
      break;
    default: return false;
  }
  return true;
}

}  // namespace gcnc::sim
