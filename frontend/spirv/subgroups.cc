// Operations across a subgroup, which is a wave.
#include <bit>

#include "gcnc/frontend/spirv/translator.h"

namespace gcnc::spirv {
namespace {

using enum spv::Op;
using ir::Operand;

// The number of bits of `mask` that lie below each lane's own.
Value countBelow(Translator& t, Value mask) {
  Scalars& out = t.out;
  const Value low = out.emit(Op::MbcntLo, s32, {out.resize(mask, s32), out.word(0)});
  if (t.target.waveSize == 32) return low;
  return out.emit(Op::MbcntHi, s32, {out.resize(out.integer(Op::LShr, mask, 32), s32), low});
}

class Subgroup {
 public:
  // The instructions from before SPIR-V 1.3 name no scope.
  explicit Subgroup(Translator& t)
      : t_(t),
        out_(t.out),
        maskType_(Type::scalar(t.target.waveSize)),
        first_(t.opcode >= OpSubgroupBallotKHR && t.opcode != OpGroupNonUniformRotateKHR ? 3 : 4) {
    t.require(first_ == 3 || t.constantAt(3) == static_cast<uint32_t>(spv::Scope::Subgroup),
              "the scope must be Subgroup");
  }

  void translate() {
    switch (t_.opcode) {
      case OpGroupNonUniformElect:
        return t_.bind(
            out_.compare(IntPredicate::Eq, countBelow(t_, ballot(t_.fn.constant(s1, 1))), 0));
      case OpGroupNonUniformAll:
      case OpSubgroupAllKHR: return t_.bind(isNowhere(out_.complement(predicate())));
      case OpGroupNonUniformAny:
      case OpSubgroupAnyKHR: return t_.bind(out_.compare(IntPredicate::Ne, ballot(predicate()), 0));
      case OpGroupNonUniformAllEqual:
      case OpSubgroupAllEqualKHR: return compareAll();
      case OpGroupNonUniformBallot:
      case OpSubgroupBallotKHR: {
        const std::span<Value> dwords = t_.scratch.array<Value>(4, out_.word(0));
        out_.scatter(ballot(predicate()), s32, dwords.first(t_.target.maskDwords()));
        return t_.bind(dwords);
      }
      case OpGroupNonUniformInverseBallot: return testBit(laneIndex(t_));
      case OpGroupNonUniformBallotBitExtract: return testBit(t_.dwordAt(5));
      case OpGroupNonUniformBallotBitCount: return countBits();
      case OpGroupNonUniformBallotFindLSB:
        return bindInteger(out_.integer(Op::CttzZeroUndef, maskAt(4)));
      case OpGroupNonUniformBallotFindMSB:
        return bindInteger(out_.integer(Op::Xor, out_.integer(Op::CtlzZeroUndef, maskAt(4)),
                                        maskType_.bits() - 1));
      case OpGroupNonUniformBroadcastFirst:
      case OpSubgroupFirstInvocationKHR: return move(Op::ReadFirstLane, {});
      case OpGroupNonUniformBroadcast:
      case OpSubgroupReadInvocationKHR: return move(Op::ReadLane, t_.dwordAt(first_ + 1));
      case OpGroupNonUniformShuffle: return move(Op::Shuffle, t_.dwordAt(5));
      case OpGroupNonUniformShuffleXor: return move(Op::ShuffleXor, t_.dwordAt(5));
      case OpGroupNonUniformShuffleUp:
      case OpGroupNonUniformShuffleDown: {
        const Op op = t_.opcode == OpGroupNonUniformShuffleUp ? Op::Sub : Op::Add;
        const Value lane = laneIndex(t_);
        return move(Op::Shuffle, out_.integer(op, lane, t_.dwordAt(5)));
      }
      case OpGroupNonUniformRotateKHR: return rotate();
      case OpGroupNonUniformQuadBroadcast: return broadcastInQuad();
      case OpGroupNonUniformQuadSwap: {
        constexpr uint32_t kPatterns[] = {0b10'11'00'01, 0b01'00'11'10, 0b00'01'10'11};
        t_.require(t_.constantAt(5) < std::size(kPatterns), "a quad has three directions");
        return move(Op::QuadPermute, Operand::immediate(kPatterns[t_.constantAt(5)]));
      }
      default: return reduce();
    }
  }

 private:
  Value predicate() { return t_.numbers(first_, TypeKind::Bool, 1)[0]; }
  Value ballot(Value bit) { return out_.emit(Op::Ballot, maskType_, {bit}); }
  Value isNowhere(Value bit) { return out_.compare(IntPredicate::Eq, ballot(bit), 0); }
  void bindInteger(Value value) {
    t_.bind(out_.resize(value, t_.resultType(TypeKind::Int).scalar));
  }

  Value maskAt(uint32_t n) {
    const Data dwords = t_.numbers(n, TypeKind::Int, 4);
    if (dwords.type->scalar != s32) t_.rejectType(n);
    return maskType_ == s32 ? dwords[0] : out_.join(dwords.values.first(2));
  }
  Values numbers() {
    t_.require(t_.resultType().isNumeric(), "only numbers can move between invocations");
    return t_.operand(first_, t_.resultType());
  }

  Value moved(Op op, Value value, Operand where) {
    const Type type = out_.typeOf(value);
    const Value wide = type == s64 ? value : out_.resize(value, s32);
    const Operand uses[] = {wide, where};
    const Value result =
        out_.emit(op, out_.typeOf(wide), std::span(uses).first(op == Op::ReadFirstLane ? 1 : 2));
    return type == s1 ? out_.compare(IntPredicate::Ne, result, 0) : out_.resize(result, type);
  }
  void move(Op op, Operand where) {
    const Values values = numbers();
    t_.bindEach([&](uint32_t n) { return moved(op, values[n], where); });
  }

  void compareAll() {
    const Data data = t_.dataAt(first_);
    if (!data.type->isNumeric()) t_.rejectType(first_);
    Value differs = t_.fn.constant(s1, 0);
    for (const Value value : data.values) {
      const Value first = moved(Op::ReadFirstLane, value, {});
      differs = out_.integer(Op::Or, differs,
                             data.type->scalarKind == TypeKind::Float
                                 ? out_.compare(FloatPredicate::Une, value, first)
                                 : out_.compare(IntPredicate::Ne, value, first));
    }
    t_.bind(isNowhere(differs));
  }

  void testBit(Value index) {
    const Value shifted = out_.resize(out_.integer(Op::LShr, maskAt(4), index), s32);
    t_.bind(out_.compare(IntPredicate::Ne, out_.integer(Op::And, shifted, 1), 0));
  }

  spv::GroupOperation operation() const {
    if (t_.word(4) > static_cast<uint32_t>(spv::GroupOperation::ClusteredReduce))
      t_.unsupported("the group operation number {} is not supported", t_.word(4));
    return static_cast<spv::GroupOperation>(t_.word(4));
  }

  void countBits() {
    const Value mask = maskAt(5);
    if (operation() == spv::GroupOperation::Reduce)
      return bindInteger(out_.integer(Op::Ctpop, mask));
    const Value below = countBelow(t_, mask);
    if (operation() == spv::GroupOperation::ExclusiveScan) return bindInteger(below);
    const Value own = out_.resize(out_.integer(Op::LShr, mask, laneIndex(t_)), s32);
    bindInteger(out_.integer(Op::Add, below, out_.integer(Op::And, own, 1)));
  }

  uint32_t clusterAt(uint32_t n) {
    const uint64_t lanes = t_.constantAt(n);
    t_.require(std::has_single_bit(lanes), "a cluster must be a power of two invocations");
    return std::min<uint64_t>(lanes, maskType_.bits());
  }

  void rotate() {
    const uint32_t within = (t_.length > 6 ? clusterAt(6) : maskType_.bits()) - 1;
    const Value lane = laneIndex(t_);
    const Value rotated = out_.integer(Op::And, out_.integer(Op::Add, lane, t_.dwordAt(5)), within);
    move(Op::Shuffle, out_.integer(Op::Or, rotated, out_.integer(Op::And, lane, ~within)));
  }

  void broadcastInQuad() {
    const Values values = numbers();
    const Value index = t_.dwordAt(5);
    t_.bindEach([&](uint32_t n) {
      const auto from = [&](uint32_t lane) {
        return moved(Op::QuadPermute, values[n], Operand::immediate(lane % 4 * 0b01'01'01'01));
      };
      if (const std::optional<uint64_t> lane = t_.fn.constantOf(index)) return from(*lane);
      Value result = from(0);
      for (uint32_t lane = 1; lane < 4; ++lane) {
        const Value isThis = out_.compare(IntPredicate::Eq, index, lane);
        result = out_.select(isThis, from(lane), result);
      }
      return result;
    });
  }

  void reduce() {
    using enum ReduceOp;
    // From OpGroupNonUniformIAdd to OpGroupNonUniformLogicalXor.
    static constexpr ReduceOp kOps[] = {Add,  FAdd, Mul, FMul, SMin, UMin, FMin, SMax,
                                        UMax, FMax, And, Or,   Xor,  And,  Or,   Xor};
    const ReduceOp op =
        kOps[static_cast<unsigned>(t_.opcode) - static_cast<unsigned>(OpGroupNonUniformIAdd)];
    const DataType& type = t_.resultType(t_.opcode >= OpGroupNonUniformLogicalAnd ? TypeKind::Bool
                                         : op >= FAdd                             ? TypeKind::Float
                                                                                  : TypeKind::Int);
    const Values values = t_.operand(5, type);
    const Operand how = Operand::immediate(static_cast<uint32_t>(op));
    const spv::GroupOperation kind = operation();
    const uint32_t cluster =
        kind == spv::GroupOperation::ClusteredReduce ? clusterAt(6) % maskType_.bits() : 0;
    t_.bindEach([&](uint32_t n) {
      if (kind == spv::GroupOperation::InclusiveScan)
        return out_.emit(Op::InclusiveScan, type.scalar, {values[n], how});
      if (kind == spv::GroupOperation::ExclusiveScan)
        return out_.emit(Op::ExclusiveScan, type.scalar, {values[n], how});
      return out_.emit(Op::Reduce, type.scalar, {values[n], how, Operand::immediate(cluster)});
    });
  }

  Translator& t_;
  Scalars& out_;
  const Type maskType_;
  const uint32_t first_;  // the word of the first operand after any scope
};

}  // namespace

Value laneIndex(Translator& t) {
  return countBelow(t, t.fn.constant(Type::scalar(t.target.waveSize), UINT64_MAX));
}

Value anyLaneRuns(Translator& t) {
  const Type mask = Type::scalar(t.target.waveSize);
  return t.out.compare(IntPredicate::Ne, t.out.emit(Op::Ballot, mask, {t.fn.constant(s1, 1)}), 0);
}

void translateSubgroup(Translator& t) {
  ++t.subgroupOperations;
  Subgroup(t).translate();
}

}  // namespace gcnc::spirv
