// Where operands come from, and where results go.
#include <algorithm>
#include <bit>

#include "gcnc/sim/floats.h"
#include "gcnc/support/bits.h"
#include "gcnc/tests/random/generator.h"

namespace gcnc::random {

using ir::s1, ir::s32, ir::s64;

Generator::Traits& Generator::traitsOf(Value value) {
  traits_.resize(fn_.valueCount(), {true, false, false, false});
  return traits_[value.id];
}

ir::Inst& Generator::inst(Op op, std::span<const Type> results, ir::Operands uses, uint64_t aux,
                          uint16_t flags) {
  --budget_;
  ir::Inst& made = emitter_.inst(op, results.size(), uses, aux, flags);
  bool isUniform = !hasTrait(op, ir::kDivergent);
  for (const ir::Operand use : uses) {
    if (!use.isValue()) continue;
    isUniform &= traitsOf(use.value()).isUniform;
    traitsOf(use.value()).isUsed = true;
  }
  for (unsigned i = 0; i < results.size(); ++i)
    traitsOf(emitter_.define(made, i, results[i])).isUniform =
        isUniform || hasTrait(op, ir::kUniform);
  return made;
}

Value Generator::emit(Op op, Type type, ir::Operands uses, uint64_t aux, uint16_t flags) {
  return inst(op, {&type, 1}, uses, aux, flags).def();
}

Value Generator::guard(Op op, Type type, ir::Operands uses, uint64_t aux, uint16_t flags) {
  const Value value = emit(op, type, uses, aux, flags);
  fn_.defOf(value).origin = kGuardOrigin;
  return value;
}

Value Generator::compare(IntPredicate predicate, Value a, Value b) {
  return emit(Op::ICmp, withWidth(typeOf(a), 1), {a, b}, static_cast<uint64_t>(predicate));
}

// Wider elements are filled up with the sign.
Value Generator::splat(Type type, uint64_t bits) {
  const Type element = type.element();
  const Value scalar = element.bits() <= 64 ? fn_.constant(element, bits)
                                            : guard(Op::SExt, element, {fn_.constant(s64, bits)});
  if (!type.isVector()) return scalar;
  const std::vector<ir::Operand> elements(type.count(), scalar);
  return guard(Op::BuildVector, type, std::span(elements));
}

Value Generator::floatSplat(Type type, double number) {
  return splat(type, type.elementBits() == 16   ? sim::fromDouble<uint16_t>(number)
                     : type.elementBits() == 32 ? sim::fromDouble<uint32_t>(number)
                                                : sim::fromDouble<uint64_t>(number));
}

Value Generator::randomConstant(Type type, bool isFloat) {
  const unsigned width = type.elementBits();
  std::vector<ir::Operand> parts;
  if (type.isVector() && dice_.percent(60)) {
    for (unsigned i = 0; i < type.count(); ++i)
      parts.emplace_back(randomConstant(type.element(), isFloat));
    return emit(Op::BuildVector, type, std::span<const ir::Operand>(parts));
  }
  if (type.isVector() || width <= 64 || dice_.percent(40))
    return splat(type, isFloat ? dice_.floatBits(width) : dice_.integer(std::min(width, 64U)));
  for (unsigned i = 0; i < type.dwords(); ++i)
    parts.emplace_back(fn_.constant(s32, dice_.integer(32)));
  return convert(
      emit(Op::Merge, Type::scalar(32 * type.dwords()), std::span<const ir::Operand>(parts)), type);
}

// Favors recent values, which makes the chains that rewrites and selection look for.
Value Generator::fromPool(const std::function<bool(Value)>& accepts) {
  const unsigned takesPercent = dice_.pick({70, 70, 20});
  Value found;
  for (size_t i = pool_.size(); i-- > 0;) {
    if ((wantsUniform_ && !traitsOf(pool_[i]).isUniform) || !accepts(pool_[i])) continue;
    found = pool_[i];
    if (dice_.percent(traitsOf(found).isUsed ? takesPercent / 2 : takesPercent)) break;
  }
  return found;
}

Value Generator::loadInput(Type type, unsigned section) {
  const Value base = !wantsUniform_      ? laneInput_
                     : dice_.percent(50) ? context_.constantInput
                                         : context_.input;
  const uint32_t step = std::clamp(std::bit_floor(type.bytes()), 4U, 16U);
  const uint32_t offset = section * layout::kSectionBytes + dice_.below(512 / step) * step;
  ir::MemoryAccess access{.space = typeOf(base).addressSpace(),
                          .alignLog2 = static_cast<uint8_t>(std::countr_zero(step))};
  access.isUnclobbered = dice_.percent(50);
  return emit(Op::Load, type, {offsetBy(base, offset)}, access.toAux());
}

Value Generator::convert(Value value, Type type) {
  const Type from = typeOf(value);
  if (from == type) return value;
  if (from.count() == type.count()) {
    return emit(type.bits() < from.bits() ? Op::Trunc : dice_.pick({Op::ZExt, Op::SExt}), type,
                {value});
  }
  if (from.isVector()) value = emit(Op::Bitcast, Type::scalar(from.bits()), {value});
  value = convert(value, Type::scalar(type.bits()));
  return type.isVector() ? emit(Op::Bitcast, type, {value}) : value;
}

// Replaces a NaN whose bits the compiler may choose.
Value Generator::definite(Value value) {
  if (!traitsOf(value).mayBeVagueNan) return value;
  const Type type = typeOf(value);
  const Value isNan = emit(Op::FCmp, withWidth(type, 1), {value, value},
                           static_cast<uint64_t>(FloatPredicate::Uno));
  return emit(Op::Select, type, {isNan, floatSplat(type, 1.75), value});
}

Value Generator::integer(Type type) {
  return dice_.percent(type == s1 ? 5 : 22) ? randomConstant(type, false) : variableInteger(type);
}

Value Generator::variableInteger(Type type) {
  if (dice_.percent(85)) {
    const bool takesFloats = dice_.percent(20);
    const Value same = fromPool([&](Value value) {
      return typeOf(value) == type && (takesFloats || !traitsOf(value).isFloat);
    });
    if (same) return definite(same);
  }
  if (type.elementBits() == 1 && dice_.percent(80)) {
    const Type other = integerType();
    const Type compared =
        other.count() == type.count() && other.elementBits() > 1 ? other : withWidth(type, 32);
    const Value a = variableInteger(compared);
    const Value b = integer(compared);
    return compare(dice_.enumerator(IntPredicate::Eq, IntPredicate::Sle), a, b);
  }
  if (dice_.percent(30)) {
    if (const Value other = fromPool([&](Value value) { return typeOf(value).bits() > 1; }))
      return convert(definite(other), type);
  }
  const Value loaded = loadInput(type, 0);
  keep(loaded);
  return loaded;
}

Value Generator::real(Type type) {
  if (dice_.percent(18)) return randomConstant(type, true);
  if (dice_.percent(75)) {
    const bool takesIntegers = dice_.percent(8);
    const Value same = fromPool([&](Value value) {
      return typeOf(value) == type && (takesIntegers || traitsOf(value).isFloat);
    });
    if (same) return same;
  }
  const Value loaded = loadInput(type, std::bit_width(type.elementBits() / 16));
  traitsOf(loaded).isFloat = true;
  keep(loaded);
  return loaded;
}

Value Generator::condition() {
  if (dice_.percent(50)) return integer(s1);
  // A single bit parts the lanes more evenly than most comparisons do.
  const Value bits =
      emit(Op::And, s32, {variableInteger(s32), fn_.constant(s32, 1U << dice_.below(5))});
  return compare(dice_.pick({IntPredicate::Eq, IntPredicate::Ne}), bits, fn_.constant(s32, 0));
}

void Generator::keep(Value value) { pool_.push_back(value); }

void Generator::keepFloat(Value value) {
  traitsOf(value).isFloat = traitsOf(value).mayBeVagueNan = true;
  keep(value);
}

void Generator::observe(Value value) {
  const Type type = typeOf(value);
  // A store in a loop would show only the last iteration.
  if (freedom_.loopDepth > 0 && type.bits() <= 64 && dice_.percent(70)) {
    value = definite(value);
    Value sum = emit(Op::Mul, s32, {read(checksum_), fn_.constant(s32, 33)});
    if (type.bits() <= 32) return write(checksum_, emit(Op::Add, s32, {sum, convert(value, s32)}));
    for (const ir::Operand half :
         inst(Op::Unmerge, std::array{s32, s32}, {convert(value, s64)}).defs())
      sum = emit(Op::Sub, s32, {half, sum});
    return write(checksum_, sum);
  }
  const uint32_t align = std::min(std::bit_ceil(type.bytes()), 16U);
  uint32_t offset = alignUp(state_.nextResultOffset, align);
  if (offset + type.bytes() > layout::kResultBytes) offset = 0;
  state_.nextResultOffset = offset + type.bytes();
  const ir::MemoryAccess access{.space = AddressSpace::Global,
                                .alignLog2 = static_cast<uint8_t>(std::countr_zero(align))};
  inst(Op::Store, {}, {value, offsetBy(context_.record, offset)}, access.toAux());
}

void Generator::observeFrom(size_t first) {
  for (size_t i = first; i < pool_.size(); ++i) {
    if (!traitsOf(pool_[i]).isUsed) observe(pool_[i]);
  }
}

}  // namespace gcnc::random
