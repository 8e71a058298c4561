// Statements in which lanes read each other's values.
#include "gcnc/tests/random/generator.h"

namespace gcnc::random {

using ir::Operand, ir::s1, ir::s32, ir::s64;

Value Generator::uniformValue(Type type) {
  return dice_.percent(30) ? randomConstant(type, false)
                           : guard(Op::ReadFirstLane, type, {variableInteger(type)});
}

uint32_t Generator::dppControl() {
  const uint32_t ofGeneration = target().gen >= isa::Gen::Gfx10
                                    ? dice_.between(0x150, 0x16f)
                                    : dice_.pick({0x130, 0x134, 0x138, 0x13c, 0x142, 0x143});
  const uint32_t rowShift = 0x100 + 16 * dice_.below(3);
  return dice_.pick({dice_.below(0x100), rowShift + dice_.between(1, 15),
                     dice_.between(0x140, 0x141), ofGeneration});
}

// With one of the instructions that the chip has for it.
Value Generator::moveAcrossLanes(Value value) {
  const Type type = typeOf(value);
  const auto immediate = [&](unsigned limit) { return Operand::immediate(dice_.below(limit)); };
  const Operand all = Operand::immediate(15);
  const isa::Gen gen = target().gen;
  if (gen >= isa::Gen::Gfx10 && dice_.percent(25)) {
    const Op op = dice_.pick({Op::Permlane16, Op::PermlaneX16});
    return emit(op, type,
                {randomConstant(type, false), value, randomConstant(s32, false),
                 randomConstant(s32, false), Operand::immediate(0), immediate(2)});
  }
  if (gen >= isa::Gen::Gfx8 && (type != s32 || dice_.percent(70))) {
    const Operand control = Operand::immediate(dppControl());
    if (dice_.percent(30))
      return emit(Op::MovDpp, type, {value, control, all, all, Operand::immediate(1)});
    const Value old = dice_.percent(50) ? value : randomConstant(type, false);
    if (dice_.percent(50))
      return emit(Op::UpdateDpp, type, {old, value, control, all, all, immediate(2)});
    return emit(Op::UpdateDpp, type,
                {old, value, control, immediate(16), immediate(16), immediate(2)});
  }
  if (type != s32) return value;
  constexpr uint32_t kQuadMode = 0x8000;
  return emit(Op::Swizzle, s32,
              {value, Operand::immediate(dice_.percent(50) ? kQuadMode | dice_.below(256)
                                                           : dice_.below(kQuadMode))});
}

void Generator::crossLane() {
  if (!freedom_.converges) return;
  isConvergent_ = true;
  const Type mask = Type::scalar(target().waveSize);
  const Type type = dice_.percent(60) ? s32 : anyType();
  switch (dice_.below(9)) {
    case 0: return keep(emit(Op::Ballot, dice_.pick({mask, s64}), {condition()}));
    case 1: return keep(emit(Op::ReadFirstLane, type, {integer(type)}));
    case 2: {
      const Value active = emit(Op::Ballot, mask, {fn_.constant(s1, 1)});
      const Value above = emit(Op::Trunc, ir::s8, {emit(Op::Ctlz, mask, {active})});
      const Value last =
          emit(Op::Sub, s32, {fn_.constant(s32, mask.bits() - 1), emit(Op::ZExt, s32, {above})});
      const bool hasFirstLane = freedom_.isWholeGroup && !hasReturnedEarly_;
      return keep(
          emit(Op::ReadLane, type,
               {integer(type),
                hasFirstLane && dice_.percent(50) ? fn_.constant(s32, dice_.below(3)) : last}));
    }
    case 3: {
      const Value lane =
          emit(Op::And, s32, {uniformValue(s32), fn_.constant(s32, mask.bits() - 1)});
      return keep(emit(Op::WriteLane, type, {uniformValue(type), lane, integer(type)}));
    }
    case 4: {
      const Value low = emit(Op::MbcntLo, s32, {integer(s32), integer(s32)});
      return keep(emit(Op::MbcntHi, s32, {integer(s32), low}));
    }
    case 5: {
      if (target().gen < isa::Gen::Gfx8) return;
      const Value address =
          emit(Op::And, s32, {integer(s32), fn_.constant(s32, 4 * (mask.bits() - 1))});
      const Value data = integer(s32);
      return keep(emit(dice_.pick({Op::Permute, Op::BPermute}), s32, {address, data}));
    }
    default: return keep(moveAcrossLanes(integer(type)));
  }
}

// A few steps of a scan or a reduction.
void Generator::wholeWave() {
  if (!freedom_.converges) return;
  isConvergent_ = true;
  const Type type = dice_.pick({s32, s32, s32, s64});
  Value value = guard(Op::SetInactive, type, {variableInteger(type), randomConstant(type, false)});
  const Op op = dice_.pick({Op::Add, Op::Xor, Op::SMax, Op::UMin, Op::Mul});
  for (unsigned i = dice_.between(1, 4); i > 0; --i)
    value = emit(op, type, {value, moveAcrossLanes(value)});
  if (dice_.percent(40))
    value = emit(Op::ReadLane, type, {value, fn_.constant(s32, dice_.below(target().waveSize))});
  keep(guard(Op::WholeWave, type, {value}));
}

void Generator::reduction() {
  if (!freedom_.converges) return;
  isConvergent_ = true;
  const ReduceOp op =
      dice_.enumerator(ReduceOp::Add, has(kFloats) ? ReduceOp::FMax : ReduceOp::Xor);
  const bool isFloat = op >= ReduceOp::FAdd;
  const unsigned narrowest = isFloat ? 16 : op >= ReduceOp::And ? 1 : 8;
  const Type type = Type::vector(has(kVectors) && dice_.percent(15) ? 2 : 1,
                                 Type::scalar(dice_.pick({narrowest, 16U, 32U, 32U, 64U})));
  // Floats are such that no order of the lanes rounds.
  const Value value =
      op == ReduceOp::FMul
          ? guard(Op::Select, type, {condition(), floatSplat(type, 1), floatSplat(type, -1)})
      : isFloat ? smallReal(type, 1)
                : integer(type);
  const Operand how = Operand::immediate(static_cast<uint32_t>(op));
  budget_ -= 10;
  if (dice_.percent(50))
    return keep(emit(dice_.pick({Op::InclusiveScan, Op::ExclusiveScan}), type, {value, how}));
  const unsigned cluster = dice_.percent(50) ? 0 : 1U << dice_.below(7);
  keep(emit(Op::Reduce, type, {value, how, Operand::immediate(cluster)}));
}

// A lane keeps what it has read only if the lanes that it came from are active.
void Generator::shuffle() {
  if (!freedom_.converges) return;
  isConvergent_ = true;
  const Type mask = Type::scalar(target().waveSize);
  const auto masked = [&](Value value, uint32_t bits) {
    return guard(Op::And, s32, {value, fn_.constant(s32, bits)});
  };
  const Value lane = masked(context_.localId, mask.bits() - 1);
  const auto keepIfActive = [&](Value result, Value firstLane, uint32_t lanes) {
    const Value active = guard(Op::Ballot, mask, {fn_.constant(s1, 1)});
    const Value bits = masked(convert(guard(Op::LShr, mask, {active, firstLane}), s32), lanes);
    const Type type = typeOf(result);
    return guard(
        Op::Select, type,
        {compare(IntPredicate::Eq, bits, fn_.constant(s32, lanes)), result, splat(type, 0)});
  };
  const Type type = dice_.percent(60) ? s32 : anyType();
  const Op op = dice_.pick({Op::Shuffle, Op::ShuffleXor, Op::ShuffleXor, Op::QuadPermute,
                            dice_.enumerator(Op::Derivative, Op::QuadAny),
                            dice_.pick({Op::WasLive, Op::IsLive})});
  switch (op) {
    case Op::Shuffle:
    case Op::ShuffleXor: {
      const Value choice = dice_.percent(40) ? fn_.constant(s32, dice_.below(mask.bits()))
                                             : masked(variableInteger(s32), mask.bits() - 1);
      const Value from = op == Op::Shuffle ? choice : guard(Op::Xor, s32, {lane, choice});
      return keep(keepIfActive(guard(op, type, {integer(type), choice}), from, 1));
    }
    case Op::QuadPermute: {
      const Value value = integer(type);
      const Value moved = guard(op, type, {value, Operand::immediate(dice_.below(256))});
      return keep(keepIfActive(moved, masked(lane, ~3U), 15));
    }
    case Op::Derivative: {
      const unsigned kind = dice_.below(4);
      const Value slope =
          guard(op, s32, {real(s32), Operand::immediate(kind & 1), Operand::immediate(kind >> 1)});
      return keepFloat(keepIfActive(slope, masked(lane, ~3U), 15));
    }
    case Op::QuadAny: return keep(emit(op, s1, {condition()}));
    case Op::WasLive:
    case Op::IsLive: return keep(emit(op, s1, {}));
    default: return keep(emit(op, type, {integer(type)}));
  }
}

}  // namespace gcnc::random
