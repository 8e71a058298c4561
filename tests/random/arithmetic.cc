// Statements that compute on integers, vectors and floats.
#include <algorithm>
#include <bit>
#include <cmath>

#include "gcnc/support/bits.h"
#include "gcnc/tests/random/generator.h"

namespace gcnc::random {

using ir::Operand, ir::s1, ir::s16, ir::s32, ir::s64;

// An operand in one of the forms that rewrites and selection fold into its user.
Value Generator::shapedInteger(Type type) {
  if (dice_.percent(70)) return integer(type);
  const unsigned width = type.elementBits();
  const Value value = variableInteger(type);
  const unsigned bits = dice_.pick({8U, 16U, 24U, 32U, dice_.between(1, width)});
  switch (dice_.below(7)) {
    case 0: return emit(Op::Xor, type, {value, splat(type, ~uint64_t{0})});
    case 1: return emit(Op::Sub, type, {splat(type, 0), value});
    case 2: return emit(Op::And, type, {value, splat(type, lowBits(std::min(bits, 63U)))});
    case 3: {
      const Value amount = splat(type, bits % width);
      return emit(dice_.enumerator(Op::Shl, Op::AShr), type, {value, amount});
    }
    case 4:
      return bits < width ? emit(Op::SExtInReg, type, {value, Operand::immediate(bits)}) : value;
    case 5:
      return convert(
          variableInteger(withWidth(type, dice_.percent(25) ? 1 : std::min(bits, width))), type);
    default: return emit(Op::Add, type, {value, randomConstant(type, false)});
  }
}

Value Generator::shiftAmount(Type type, bool mayDiffer) {
  const unsigned width = type.elementBits();
  if (mayDiffer && dice_.percent(25)) type = withWidth(type, 32);
  if (dice_.percent(50))
    return splat(type, dice_.pick({dice_.below(width), 8 * dice_.below(9) % width}));
  const Value amount = variableInteger(type);
  return emit(std::has_single_bit(width) ? Op::And : Op::UMin, type,
              {amount, splat(type, width - 1)});
}

void Generator::divide(Op op, Type type) {
  const bool isSigned = op == Op::SDiv || op == Op::SRem;
  const unsigned width = type.elementBits();
  if (isSigned && width == 1) return;
  Value dividend = shapedInteger(type);
  Value divisor;
  if (const uint64_t bits = dice_.integer(std::min(width, 64U)); bits != 0 && dice_.percent(45)) {
    divisor = splat(type, isSigned && bits == lowBits(width) ? bits - 1 : bits);
  } else if (isSigned && dice_.percent(50)) {
    const Value even = emit(Op::And, type, {shapedInteger(type), splat(type, ~uint64_t{1})});
    divisor = emit(Op::UMax, type, {even, splat(type, 2)});
  } else {
    if (isSigned) dividend = emit(Op::Or, type, {dividend, splat(type, 1)});
    divisor = emit(Op::UMax, type, {shapedInteger(type), splat(type, 1)});
  }
  keep(emit(op, type, {dividend, divisor}));
  if (dice_.percent(25)) keep(emit(isSigned ? Op::SRem : Op::URem, type, {dividend, divisor}));
  budget_ -= static_cast<int>(5 * type.dwords());
}

void Generator::integerOperation() {
  const Op op =
      dice_.percent(55) ? dice_.pickFrom(state_.favoriteOps) : dice_.enumerator(Op::Add, Op::ICmp);
  const Type type = op >= Op::And && op <= Op::Xor && dice_.percent(15) ? s1 : integerType();
  if (op == Op::PtrAdd || (op == Op::BSwap && type.elementBits() % 16 != 0)) return;
  if (op >= Op::UDiv && op <= Op::SRem) return divide(op, type);

  std::vector<Type> results;
  std::vector<Operand> operands;
  const std::string_view signature = signatureOf(op);
  const auto typeFor = [&](char letter) { return letter == 'B' ? withWidth(type, 1) : type; };
  for (const char letter : signature.substr(0, signature.find('=')))
    results.push_back(typeFor(letter));
  for (const char letter : signature.substr(signature.find('=') + 1)) {
    if (letter == 'U' || (operands.size() == 1 && (op == Op::UShlSat || op == Op::SShlSat))) {
      operands.emplace_back(shiftAmount(type, letter == 'U'));
    } else {
      operands.emplace_back(shapedInteger(typeFor(letter)));
    }
  }
  const uint64_t predicate =
      op == Op::ICmp ? dice_.below(static_cast<unsigned>(IntPredicate::Sle) + 1) : 0;
  const ir::Inst& made = inst(op, results, std::span<const Operand>(operands), predicate);
  if (op == Op::CtlzZeroUndef || op == Op::CttzZeroUndef) {
    const Value isZero = compare(IntPredicate::Eq, made.use(0), splat(type, 0));
    return keep(emit(Op::Select, type, {isZero, integer(type), made.def()}));
  }
  for (const Operand result : made.defs()) keep(result.value());
}

// The operands are made so that the flags are true.
void Generator::flaggedOperation() {
  const Type type = integerType();
  const unsigned width = std::min(type.elementBits(), 64U);
  if (width < 4) return;
  const uint64_t mask = lowBits(dice_.between(1, width / 2 - 1));
  const Value small = emit(Op::And, type, {variableInteger(type), splat(type, mask)});
  const Value other = dice_.percent(50)
                          ? splat(type, dice_.bits() & mask)
                          : emit(Op::And, type, {variableInteger(type), splat(type, mask)});
  const Value shift = splat(type, std::bit_width(mask));
  const uint16_t wraps = dice_.between(1, ir::kNoUnsignedWrap | ir::kNoSignedWrap);
  switch (dice_.below(5)) {
    case 0: return keep(emit(dice_.pick({Op::Add, Op::Mul}), type, {small, other}, 0, wraps));
    case 1: {
      const Value difference = emit(Op::Sub, type, {small, other}, 0, ir::kNoSignedWrap);
      const Value sum = emit(Op::Add, type, {difference, other}, 0, ir::kNoSignedWrap);
      return keep(convert(dice_.pick({difference, sum}), withWidth(type, 64)));
    }
    case 2:
      return keep(emit(Op::Or, type, {emit(Op::Shl, type, {small, shift}, 0, wraps), other}, 0,
                       ir::kDisjoint));
    case 3: {
      const Value multiple = emit(Op::Shl, type, {variableInteger(type), shift});
      return keep(emit(dice_.pick({Op::LShr, Op::AShr}), type, {multiple, shift}, 0, ir::kExact));
    }
    default: {
      const Value factor = splat(type, (dice_.bits() & mask) | 1);
      const Value product = emit(Op::Mul, type, {small, factor});
      return keep(emit(dice_.pick({Op::UDiv, Op::SDiv}), type, {product, factor}, 0, ir::kExact));
    }
  }
}

void Generator::selectValue() {
  const bool isFloat = has(kFloats) && dice_.percent(25);
  const Type type = isFloat ? floatType() : dice_.percent(15) ? s1 : integerType();
  const Value a = isFloat ? shapedReal(type) : shapedInteger(type);
  const Value b = isFloat ? shapedReal(type) : shapedInteger(type);
  Value choice;
  if (dice_.percent(70)) {
    choice = integer(dice_.percent(50) ? s1 : withWidth(type, 1));
  } else {
    const unsigned predicate = dice_.below(isFloat ? 16 : 10);
    choice = emit(isFloat ? Op::FCmp : Op::ICmp, withWidth(type, 1), {a, b}, predicate);
  }
  const Value result = emit(Op::Select, type, {choice, a, b});
  isFloat ? keepFloat(result) : keep(result);
}

void Generator::resize() {
  const Type to = integerType();
  const Type from = withWidth(to, integerType().elementBits());
  if (from.bits() > Type::kMaxElementBits) return;
  const Value value = shapedInteger(from);
  if (from == to) return keep(emit(dice_.pick({Op::Freeze, Op::Copy}), to, {value}));
  if (from.bits() > to.bits() || dice_.percent(80)) return keep(convert(value, to));
  keep(emit(Op::Trunc, from, {emit(Op::AnyExt, to, {value})}));
}

void Generator::pieces() {
  const Type piece = dice_.percent(50) ? integerType() : Type::scalar(dice_.pick({8, 16, 32}));
  const unsigned count = dice_.between(2, 4);
  if (count * piece.bits() > 256) return;
  const Type whole = Type::scalar(count * piece.bits());
  if (dice_.percent(50)) {
    const std::vector<Type> types(count, piece);
    for (const Operand result : inst(Op::Unmerge, types, {shapedInteger(whole)}).defs())
      keep(result.value());
    return;
  }
  std::vector<Operand> parts;
  for (unsigned i = 0; i < count; ++i) parts.emplace_back(integer(piece));
  keep(emit(Op::Merge, whole, std::span<const Operand>(parts)));
}

void Generator::vectorOperation() {
  Type type = anyType();
  if (!type.isVector()) type = Type::vector(type.bits() > 64 ? 2 : dice_.pick({2, 3, 4, 8}), type);
  const auto index = [&] {
    const Type indexType = dice_.pick({s32, s32, s64, s16});
    if (dice_.percent(50)) return splat(indexType, dice_.below(type.count()));
    Value any = variableInteger(indexType);
    if (dice_.percent(40)) {  // its low bits are known
      any = emit(Op::Shl, indexType, {any, splat(indexType, dice_.pick({1, 2}))});
      const Op op = dice_.pick({Op::Add, Op::Or});
      any = emit(op, indexType, {any, splat(indexType, dice_.pick({1, 2, 3, 7}))});
    }
    return emit(std::has_single_bit(type.count()) ? Op::And : Op::UMin, indexType,
                {any, splat(indexType, type.count() - 1)});
  };
  const Value vector = dice_.percent(8) ? fn_.undef(type) : integer(type);
  if (!fn_.isUndef(vector) && dice_.percent(70)) {
    return keep(dice_.percent(50)
                    ? emit(Op::ExtractElement, type.element(), {vector, index()})
                    : emit(Op::InsertElement, type, {vector, integer(type.element()), index()}));
  }
  if (fn_.isUndef(vector)) {
    Value filled = vector;
    for (unsigned i = 0; i < type.count(); ++i)
      filled = emit(Op::InsertElement, type, {filled, integer(type.element()), splat(s32, i)});
    return keep(filled);
  }
  const std::vector<Type> types(type.count(), type.element());
  const std::span<Operand> elements = inst(Op::Unmerge, types, {vector}).defs();
  std::vector<Operand> shuffled;
  for (unsigned i = 0; i < type.count(); ++i)
    shuffled.push_back(dice_.percent(80) ? dice_.pickFrom(elements)
                                         : Operand(integer(type.element())));
  keep(emit(Op::BuildVector, type, std::span<const Operand>(shuffled)));
}

Value Generator::shapedReal(Type type) {
  Value value = real(type);
  const bool isVague = traitsOf(value).mayBeVagueNan;
  if (dice_.percent(10)) value = emit(Op::FAbs, type, {value});
  if (dice_.percent(12)) value = emit(Op::FNeg, type, {value});
  traitsOf(value).mayBeVagueNan = isVague;
  return value;
}

void Generator::floatOperation() {
  const Op op =
      dice_.percent(45)
          ? dice_.pick({Op::FAdd, Op::FSub, Op::FMul, Op::Fma, Op::FCmp, Op::FCmp, Op::IsFpClass})
          : dice_.enumerator(Op::FAdd, Op::FFrexp);
  const Type type = floatType();
  const Type flags = withWidth(type, 1);
  if (op == Op::FMulAdd) return fastMath();
  if (op == Op::FMinHw || op == Op::FMaxHw) return intrinsic();
  const Value a = shapedReal(type);
  switch (op) {
    case Op::FCmp: {
      const Value b = shapedReal(type);
      return keep(emit(op, flags, {a, b}, dice_.below(16)));
    }
    case Op::IsFpClass:
      return keep(emit(op, flags, {definite(a), Operand::immediate(dice_.integer(10))}));
    case Op::FCopySign: return keepFloat(emit(op, type, {a, definite(shapedReal(type))}));
    case Op::Fma: return keepFloat(emit(op, type, {a, shapedReal(type), shapedReal(type)}));
    case Op::FLdexp: {
      const Type exponents = withWidth(type, dice_.pick({32, 32, 32, 16, 64}));
      Value exponent = integer(exponents);
      if (dice_.percent(70))
        exponent =
            emit(Op::SExtInReg, exponents, {exponent, Operand::immediate(dice_.between(3, 12))});
      return keepFloat(emit(op, type, {a, exponent}));
    }
    case Op::FFrexp: {
      constexpr uint32_t kFinite = 0x1f8;
      const Type exponents = withWidth(type, dice_.pick({32, 32, 16}));
      const ir::Inst& made = inst(op, std::array{type, exponents}, {a});
      keepFloat(made.def());
      const Value isFinite = emit(Op::IsFpClass, flags, {a, Operand::immediate(kFinite)});
      return keep(emit(Op::Select, exponents, {isFinite, made.def(1), splat(exponents, 0)}));
    }
    default: break;
  }
  Value result =
      signatureOf(op) == "F=F" ? emit(op, type, {a}) : emit(op, type, {a, shapedReal(type)});
  // A minimum is free to hand on a denormal that the mode would flush.
  const ir::FloatMode mode = fn_.attributes.floatMode;
  if (op >= Op::FMinNum && op <= Op::FMaximum &&
      !(type.elementBits() == 32 ? mode.keepsDenormals32 : mode.keepsDenormals16And64))
    result = guard(Op::FCanonicalize, type, {result});
  if (op == Op::FDiv || op == Op::FRem || op == Op::FSqrt)
    budget_ -= static_cast<int>(4 * type.count());
  keepFloat(result);
}

void Generator::floatConversion() {
  const Type type = floatType();
  const Op op = dice_.enumerator(Op::FPExt, Op::UIToFP);
  if (op == Op::FPExt || op == Op::FPTrunc) {
    const Type from = withWidth(type, dice_.pick({16, 32, 64}));
    if (from != type)
      keepFloat(
          emit(from.bits() < type.bits() ? Op::FPExt : Op::FPTrunc, type, {shapedReal(from)}));
    return;
  }
  const Type integers = withWidth(type, integerType().elementBits());
  if (integers.bits() > 512) return;
  if (op == Op::SIToFP || op == Op::UIToFP)
    return keepFloat(emit(op, type, {shapedInteger(integers)}));
  Value value = shapedReal(type);
  if (op == Op::FPToSI || op == Op::FPToUI) {
    // The bound must be finite in the float type.
    const int largestExponent = type.elementBits() == 16 ? 15 : 127;
    const int bits = static_cast<int>(integers.elementBits()) - (op == Op::FPToSI ? 1 : 0);
    const double bound = std::ldexp(1 - 0x1p-11, std::min(bits, largestExponent + 1));
    value = emit(Op::FMaxNum, type, {value, floatSplat(type, op == Op::FPToSI ? -bound : 0)});
    value = emit(Op::FMinNum, type, {value, floatSplat(type, bound)});
  }
  keep(emit(op, integers, {value}));
}

// `least` plus a whole number below 16.
Value Generator::smallReal(Type type, double least) {
  const Type integers = withWidth(type, 32);
  const Value whole = guard(Op::And, integers, {variableInteger(integers), splat(integers, 15)});
  return guard(Op::FAdd, type, {guard(Op::UIToFP, type, {whole}), floatSplat(type, least)});
}

// No step rounds or gives zero, so any flags leave the result as it is.
void Generator::fastMath() {
  constexpr uint16_t kFastFlags = ir::kNoNaNs | ir::kNoInfs | ir::kNoSignedZeros |
                                  ir::kAllowReciprocal | ir::kAllowContract | ir::kApproximate |
                                  ir::kAllowReassociation;
  const Type type = floatType();
  const uint16_t flags = dice_.percent(50) ? kFastFlags : dice_.bits() & kFastFlags;
  const auto operand = [&](double least) {
    const Value value =
        dice_.percent(25) ? floatSplat(type, least + dice_.below(4)) : smallReal(type, least);
    return dice_.percent(25) ? guard(Op::FNeg, type, {value}, 0, flags) : value;
  };
  const std::array<Value, 3> abc{operand(1), operand(1), operand(0.5)};
  Value result;
  if (dice_.percent(40)) {
    result = guard(Op::FMulAdd, type, {abc[0], abc[1], abc[2]}, 0, flags);
  } else {
    std::array<Value, 2> terms{guard(Op::FMul, type, {abc[0], abc[1]}, 0, flags), abc[2]};
    if (dice_.percent(50)) std::swap(terms[0], terms[1]);
    const Op op = dice_.pick(
        {Op::FAdd, Op::FAdd, Op::FSub, Op::FSub, dice_.enumerator(Op::FMinNum, Op::FMaximum)});
    result = guard(op, type, {terms[0], terms[1]}, 0, flags);
  }
  traitsOf(result).isFloat = true;
  keep(result);
}

// An operation that need not round correctly. The runner compares its result with a tolerance.
void Generator::estimate() {
  const Type scalar = floatType().element();
  const Type type = Type::vector(has(kVectors) && dice_.percent(20) ? 2 : 1, scalar);
  const Op op =
      dice_.percent(35) ? dice_.pick({Op::FDiv, Op::FSqrt}) : dice_.enumerator(Op::FExp2, Op::FCos);
  const uint16_t flags =
      dice_.pick<uint16_t>({0, ir::kRelaxedPrecision, ir::kApproximate,
                            ir::kApproximate | ir::kAllowReciprocal | ir::kAllowContract});
  const auto operand = [&] {
    return dice_.percent(15)
               ? floatSplat(type, 1)
               : guard(Op::FMul, type, {smallReal(type, 0.5), floatSplat(type, 0.25)});
  };
  const Value result = op == Op::FDiv || op == Op::FPow
                           ? guard(op, type, {operand(), operand()}, 0, flags)
                           : guard(op, type, {operand()}, 0, flags);
  const uint32_t section = scalar == s64 ? 0 : scalar == s32 ? 1 : 2;
  const uint32_t offset = layout::kEstimatesOffset + section * layout::kEstimateBytes +
                          dice_.below(layout::kEstimateBytes / type.bytes()) * type.bytes();
  const ir::MemoryAccess access{.space = AddressSpace::Global,
                                .alignLog2 = static_cast<uint8_t>(3 - section)};
  inst(Op::Store, {}, {result, offsetBy(context_.record, offset)}, access.toAux());
}

namespace {

bool existsOn(const isa::Target& target, Op op, unsigned floatBits) {
  if (signatureOf(op).find('F') != std::string_view::npos) {
    if (floatBits == 16 && (target.gen < isa::Gen::Gfx8 || op == Op::DivScale || op == Op::DivFmas))
      return false;
    if (floatBits == 64 && ((op >= Op::Exp2Hw && op <= Op::CosHw) || op == Op::FMed3)) return false;
    // The flag of gfx6's v_div_scale and its v_fract_f64 are faulty.
    if (target.gen == isa::Gen::Gfx6 && floatBits == 64 && (op == Op::DivScale || op == Op::Fract))
      return false;
  }
  if (op == Op::FMad) return floatBits == 32 && target.has(isa::Feature::MadMac32);
  if (op == Op::QsadPk || op == Op::MqsadU32) return target.gen >= isa::Gen::Gfx7;
  return op != Op::Perm || target.gen >= isa::Gen::Gfx8;
}

}  // namespace

void Generator::intrinsic() {
  const Op op =
      dice_.percent(88)
          ? dice_.enumerator(Op::Rcp, Op::MqsadU32)
          : dice_.pick({Op::FMinHw, Op::FMaxHw, dice_.enumerator(Op::FMad, Op::RcpInteger),
                        dice_.enumerator(Op::FMad, Op::RcpInteger)});
  const Type floats = floatType().element();
  const bool takesFloats = op <= Op::FMad || (op >= Op::RcpInteger && op <= Op::PackUnorm);
  if (!existsOn(target(), op, floats.bits()) || (takesFloats && !has(kFloats))) return;
  const Type bitField = has(kOtherIntegers) && dice_.percent(30) ? s64 : s32;
  const auto typeFor = [&](char letter) {
    if (letter == 'T') return bitField;
    if (letter == 'U') return dice_.pick({s16, s32, floats == s16 ? s16 : s32});
    return letter == 'F'   ? floats
           : letter == 'b' ? s1
           : letter == 'd' ? s64
           : letter == 'q' ? Type::vector(4, s32)
                           : s32;
  };
  const std::string_view signature = signatureOf(op);
  std::vector<Type> results;
  std::vector<Operand> operands;
  for (const char letter : signature.substr(0, signature.find('=')))
    results.push_back(typeFor(letter));
  for (const char letter : signature.substr(signature.find('=') + 1)) {
    const bool isFloat = takesFloats && letter != 'b' &&
                         !(operands.size() == 1 && (op == Op::Class || op == Op::TrigPreop));
    operands.push_back(letter == '#' ? Operand::immediate(dice_.below(2))
                       : isFloat     ? Operand(definite(shapedReal(typeFor(letter))))
                                     : Operand(shapedInteger(typeFor(letter))));
  }
  // gfx8 takes the median of halves as floats, which quiets and flushes them.
  if (op == Op::FMed3 && floats == s16 && target().gen == isa::Gen::Gfx8) {
    for (Operand& operand : operands) operand = guard(Op::FCanonicalize, s16, {operand});
  }
  for (const Operand result : inst(op, results, std::span<const Operand>(operands)).defs()) {
    const bool isFloat =
        takesFloats && op < Op::PackRtz && op != Op::FrexpExp && typeOf(result.value()) != s1;
    isFloat ? keepFloat(result.value()) : keep(result.value());
  }
}

}  // namespace gcnc::random
