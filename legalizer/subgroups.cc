// Reductions, scans, shuffles and derivatives, in the moves between lanes that each chip has:
// ds_swizzle_b32 before gfx8, then DPP, whose reach across rows gfx10 replaces with permlane.

#include "gcnc/amdgcn/isa/fields.h"
#include "gcnc/ir/diagnostic.h"
#include "gcnc/legalizer/lane_loops.h"
#include "gcnc/legalizer/lowerings.h"

namespace gcnc::legalizer {
namespace {

using ir::Operand;
using isa::Dpp;
using isa::Gen;

constexpr unsigned kRowSize = 16;
constexpr unsigned kOddRows = 0xa;
constexpr unsigned kUpperRows = 0xc;
constexpr unsigned kSameLane = Dpp::quadPermute(0, 1, 2, 3);

struct Reduction {
  Op op;
  Op extension;  // that keeps the result for narrow operands
};

// By ReduceOp.
constexpr Reduction kReductions[] = {
    {Op::Add, Op::AnyExt},    {Op::Mul, Op::AnyExt}, {Op::SMin, Op::SExt},
    {Op::SMax, Op::SExt},     {Op::UMin, Op::ZExt},  {Op::UMax, Op::ZExt},
    {Op::And, Op::AnyExt},    {Op::Or, Op::AnyExt},  {Op::Xor, Op::AnyExt},
    {Op::FAdd, Op::FPExt},    {Op::FMul, Op::FPExt}, {Op::FMinNum, Op::FPExt},
    {Op::FMaxNum, Op::FPExt},
};

// At `type`, for operands that had `bits` bits.
Expr identityOf(Rewriter& r, ReduceOp op, Type type, unsigned bits) {
  const auto largest = static_cast<int64_t>(lowBits(bits - 1));
  switch (op) {
    case ReduceOp::Mul: return r.constant(type, 1);
    case ReduceOp::SMin: return r.constant(type, largest);
    case ReduceOp::SMax: return r.constant(type, ~largest);
    case ReduceOp::UMin:
    case ReduceOp::And: return r.constant(type, -1);
    case ReduceOp::FMul: return r.floatConstant(type, 1);
    case ReduceOp::FMin: return r.floatConstant(type, kInfinity);
    case ReduceOp::FMax: return r.floatConstant(type, -kInfinity);
    default: return r.constant(type, 0);
  }
}

template <typename Move>
Expr eachWord(Rewriter& r, Expr x, Move move) {
  const std::span<Int> words = r.scratch.copy(r.words(x));
  for (Int& word : words) word = move(word);
  return r.fromWords(words, x.type());
}

Expr swizzle(Rewriter& r, Expr x, unsigned pattern) {
  return eachWord(r, x, [&](Int word) {
    return r.emit(Op::Swizzle, s32, {word, Operand::immediate(pattern)});
  });
}

// Within 32 lanes, each reads lane (own & keep | set) ^ flip.
Expr swizzleBits(Rewriter& r, Expr x, unsigned keep, unsigned set, unsigned flip) {
  return swizzle(r, x, (keep & 31) | set << 5 | flip << 10);
}

// A lane that has no source gets zero.
Expr moveDpp(Rewriter& r, Expr x, unsigned control) {
  return r.emit(Op::MovDpp, x.type(),
                {x, Operand::immediate(control), Operand::immediate(15), Operand::immediate(15),
                 Operand::immediate(1)});
}

Expr permuteQuads(Rewriter& r, Expr x, unsigned pattern) {
  constexpr unsigned kQuadMode = 0x8000;
  return r.target.gen >= Gen::Gfx8 ? moveDpp(r, x, pattern) : swizzle(r, x, kQuadMode | pattern);
}

// `mask` is below 32.
Expr flipLanes(Rewriter& r, Expr x, unsigned mask) {
  if (mask < 4) return permuteQuads(r, x, Dpp::quadPermute(mask, 1 ^ mask, 2 ^ mask, 3 ^ mask));
  if (mask < kRowSize && r.target.gen >= Gen::Gfx10) return moveDpp(r, x, Dpp::kRowXorMask + mask);
  return swizzleBits(r, x, 31, 0, mask);
}

Expr readLane(Rewriter& r, Expr x, unsigned lane) {
  return r.emit(Op::ReadLane, x.type(), {x, r.constant(s32, lane)});
}

// One reduction or scan of 32 or 64 bits. It runs in all lanes; the inactive hold the identity.
class Combiner {
 public:
  Combiner(Rewriter& r, Op op, Expr identity)
      : r_(r), gen_(r.target.gen), waveSize_(r.target.waveSize), op_(op), identity_(identity) {}

  Expr reduce(Expr x, unsigned cluster) {
    x = enter(x);
    const bool broadcastsRows = gen_ >= Gen::Gfx8 && gen_ < Gen::Gfx10 && cluster == waveSize_;
    for (unsigned size = 1; size < std::min(cluster, broadcastsRows ? kRowSize : 32); size *= 2)
      x = combine(neighborGroup(x, size), x);
    if (cluster < waveSize_) return leave(x);
    if (broadcastsRows) {
      x = combine(moveDpp(r_, x, Dpp::kRowBroadcast15), x);
      x = combine(moveDpp(r_, x, Dpp::kRowBroadcast31), x);
    } else if (waveSize_ == 64) {
      x = combine(readLane(r_, x, 0), x);
    }
    return leave(readLane(r_, x, waveSize_ - 1));
  }

  Expr scan(Expr own, bool isExclusive) {
    const bool canUndo = op_ == Op::Add || op_ == Op::Xor;
    Expr x = enter(own);
    if (gen_ < Gen::Gfx8) {
      x = scanWithSwizzles(x, isExclusive && !canUndo);
    } else {
      x = scanWithDpp(isExclusive && !canUndo ? shiftUp(x) : x);
    }
    x = leave(x);
    return isExclusive && canUndo ? r_.emit(op_ == Op::Add ? Op::Sub : Op::Xor, x.type(), {x, own})
                                  : x;
  }

 private:
  Expr enter(Expr x) { return r_.emit(Op::SetInactive, x.type(), {x, identity_}); }
  Expr leave(Expr x) { return r_.emit(Op::WholeWave, x.type(), {x}); }
  Expr combine(Expr a, Expr b) { return r_.emit(op_, a.type(), {a, b}); }

  // A lane that has no source, or is not in one of `rows`, gets the identity.
  Expr moveOrIdentity(Expr x, unsigned control, unsigned rows = 15) {
    if (rows == 15 && identity_.constant() == 0) return moveDpp(r_, x, control);
    return r_.emit(Op::UpdateDpp, x.type(),
                   {identity_, x, Operand::immediate(control), Operand::immediate(rows),
                    Operand::immediate(15), Operand::immediate(0)});
  }

  Expr lastOfOtherRow(Expr x) {
    const Int last = r_.constant(s32, -1);
    return r_.emit(Op::PermlaneX16, x.type(),
                   {x, x, last, last, Operand::immediate(0), Operand::immediate(0)});
  }

  // What the other group of a pair holds, where all `size` lanes of a group hold the same.
  Expr neighborGroup(Expr x, unsigned size) {
    if (size == kRowSize && gen_ >= Gen::Gfx10) return lastOfOtherRow(x);
    if (size < 4 || size == kRowSize || gen_ < Gen::Gfx8) return flipLanes(r_, x, size);
    return moveDpp(r_, x, size == 4 ? Dpp::kRowHalfMirror : Dpp::kRowMirror);
  }

  Expr shiftUp(Expr x) {
    if (gen_ < Gen::Gfx10) return moveOrIdentity(x, Dpp::kWaveShiftRight);
    Expr shifted = moveOrIdentity(x, Dpp::kRowShiftRight + 1);
    for (unsigned lane = kRowSize; lane < waveSize_; lane += kRowSize) {
      shifted = r_.emit(Op::WriteLane, x.type(),
                        {readLane(r_, x, lane - 1), r_.constant(s32, lane), shifted});
    }
    return shifted;
  }

  Expr scanWithDpp(Expr x) {
    for (unsigned distance = 1; distance < kRowSize; distance *= 2)
      x = combine(moveOrIdentity(x, Dpp::kRowShiftRight + distance), x);
    if (gen_ < Gen::Gfx10) {
      x = combine(moveOrIdentity(x, Dpp::kRowBroadcast15, kOddRows), x);
      return combine(moveOrIdentity(x, Dpp::kRowBroadcast31, kUpperRows), x);
    }
    x = combine(moveOrIdentity(lastOfOtherRow(x), kSameLane, kOddRows), x);
    if (waveSize_ == 32) return x;
    return combine(moveOrIdentity(readLane(r_, x, 31), kSameLane, kUpperRows), x);
  }

  // In each step, the upper group of a pair takes in the last lane of the lower.
  Expr scanWithSwizzles(Expr x, bool isExclusive) {
    const Int lane = laneId(r_, r_.target);
    Expr before = identity_;
    for (unsigned size = 1; size < waveSize_; size *= 2) {
      const Expr last =
          size == 32 ? readLane(r_, x, 31) : swizzleBits(r_, x, ~(2 * size - 1), size - 1, 0);
      const Expr taken = select(ne(lane & size, 0), Int(last), Int(identity_));
      if (isExclusive) before = size == 1 ? taken : combine(taken, before);
      x = combine(taken, x);
    }
    return isExclusive ? before : x;
  }

  Rewriter& r_;
  const Gen gen_;
  const unsigned waveSize_;
  const Op op_;
  const Expr identity_;
};

unsigned clusterOf(const Rewriter& r, const Inst& reduce) {
  const unsigned size = reduce.immediate(2);
  return size == 0 ? r.target.waveSize : std::min<unsigned>(size, r.target.waveSize);
}

Int countLanesBelow(Builder& b, Int mask) {
  const Int low = b.emit(Op::MbcntLo, s32, {trunc(mask, s32), b.constant(s32, 0)});
  return mask.bits() == 32 ? low : Int(b.emit(Op::MbcntHi, s32, {trunc(mask >> 32, s32), low}));
}

}  // namespace

Int laneId(Builder& b, const isa::Target& target) {
  return countLanesBelow(b, b.constant(Type::scalar(target.waveSize), -1));
}

Expr lowerReduction(Rewriter& r, const Inst& inst) {
  const Expr operand = r.operand(inst, 0);
  if (inst.op == Op::Reduce && clusterOf(r, inst) == 1) return operand;
  const auto [op, extension] = kReductions[inst.immediate(1)];
  const Type type = widened(operand.type());
  const bool isFloat = extension == Op::FPExt;
  const Expr x =
      isFloat ? Expr(convertFloat(operand, type)) : Expr(resize(extension, operand, type));
  Combiner combiner(r, op,
                    identityOf(r, static_cast<ReduceOp>(inst.immediate(1)), type, operand.bits()));
  const Expr result = inst.op == Op::Reduce ? combiner.reduce(x, clusterOf(r, inst))
                                            : combiner.scan(x, inst.op == Op::ExclusiveScan);
  return isFloat ? Expr(convertFloat(result, operand.type())) : Expr(trunc(result, operand.type()));
}

// Counts the lanes that are true, or for And those that are false.
Expr lowerBoolReduction(Rewriter& r, const Inst& inst) {
  const auto op = static_cast<ReduceOp>(inst.immediate(1));
  const Int own = r.operand(inst, 0);
  Int mask =
      r.emit(Op::Ballot, Type::scalar(r.target.waveSize), {op == ReduceOp::And ? ~own : own});
  if (inst.op != Op::Reduce) {
    mask = countLanesBelow(r, mask);
  } else {
    if (const unsigned size = clusterOf(r, inst); size < r.target.waveSize)
      mask = trunc(mask >> (laneId(r, r.target) & ~(size - 1)), s32) & lowBits(size);
    if (op == ReduceOp::Xor) mask = trunc(apply(Op::Ctpop, mask), s32);
  }
  const Int result = op == ReduceOp::And  ? eq(mask, 0)
                     : op == ReduceOp::Or ? ne(mask, 0)
                                          : ne(mask & 1, 0);
  return inst.op == Op::InclusiveScan ? apply(kReductions[inst.immediate(1)].op, result, own)
                                      : result;
}

Expr lowerShuffle(Rewriter& r, const Inst& inst) {
  const Expr x = r.operand(inst, 0);
  Int from = r.operand(inst, 1);
  if (const std::optional<uint64_t> known = from.constant()) {
    const unsigned lane = *known % r.target.waveSize;
    if (inst.op == Op::Shuffle) return readLane(r, x, lane);
    if (lane < 32) return flipLanes(r, x, lane);
  }
  if (!permutesWholeWave(r.target)) {
    failAt(r.fn, inst, ErrorKind::Unsupported,
           "{} needs a loop for this: run the pass expand-lane-loops first", r.target.chip->name);
  }
  if (inst.op == Op::ShuffleXor) from = laneId(r, r.target) ^ from;
  const Int address = from << 2;
  return eachWord(r, x, [&](Int word) { return r.emit(Op::BPermute, s32, {address, word}); });
}

Expr lowerQuadPermute(Rewriter& r, const Inst& inst) {
  return permuteQuads(r, r.operand(inst, 0), inst.immediate(1));
}

// The lanes of a quad are: top left, top right, bottom left, bottom right.
Expr lowerDerivative(Rewriter& r, const Inst& inst) {
  const unsigned step = inst.immediate(1) != 0 ? 2 : 1;
  const unsigned kept = inst.immediate(2) != 0 ? 3 - step : 0;
  const unsigned from = Dpp::quadPermute(0, 1 & kept, 2 & kept, 3 & kept);
  const Expr x = r.operand(inst, 0);
  const Float first = permuteQuads(r, x, from);
  const Float second = permuteQuads(r, x, from | Dpp::quadPermute(step, step, step, step));
  return second - first;
}

Expr lowerToOperand(Rewriter& r, const Inst& inst) { return r.operand(inst, 0); }
Expr lowerToTrue(Rewriter& r, const Inst& /*inst*/) { return r.constant(s1, 1); }

}  // namespace gcnc::legalizer
