// Instructions that work on each component alone: arithmetic, comparisons and conversions.
#include "gcnc/frontend/spirv/translator.h"

namespace gcnc::spirv {
namespace {

using enum spv::Op;

unsigned indexFrom(Opcode first, Opcode opcode) {
  return static_cast<unsigned>(opcode) - static_cast<unsigned>(first);
}

Op integerOpOf(Opcode opcode) {
  switch (opcode) {
    case OpIAdd: return Op::Add;
    case OpISub: return Op::Sub;
    case OpIMul: return Op::Mul;
    case OpUDiv: return Op::UDiv;
    case OpSDiv: return Op::SDiv;
    case OpUMod: return Op::URem;
    case OpSRem:
    case OpSMod: return Op::SRem;
    case OpShiftRightLogical: return Op::LShr;
    case OpShiftRightArithmetic: return Op::AShr;
    case OpShiftLeftLogical: return Op::Shl;
    case OpBitwiseOr: return Op::Or;
    case OpBitwiseXor: return Op::Xor;
    default: return Op::And;
  }
}

// Unlike the remainder, it has the divisor's sign.
Value signedModulo(Scalars& out, Value a, Value b) {
  const std::optional<uint64_t> divisor = out.fn.constantOf(b);
  const bool isPositive = divisor && *divisor >> (out.typeOf(b).bits() - 1) == 0;
  if (isPositive && std::has_single_bit(*divisor)) return out.integer(Op::And, a, *divisor - 1);
  const Value rest = out.integer(Op::SRem, a, b);
  Value isOff =
      out.compare(IntPredicate::Slt, isPositive ? rest : out.integer(Op::Xor, rest, b), 0);
  if (!isPositive) isOff = out.integer(Op::And, isOff, out.compare(IntPredicate::Ne, rest, 0));
  return out.select(isOff, out.integer(Op::Add, rest, b), rest);
}

// A field may be as wide as its value, which neither shifts nor the hardware's fields allow.
Value extractField(Scalars& out, Value base, Value first, Value count, bool isSigned) {
  const Type type = out.typeOf(base);
  const Type wide = type == s64 ? s64 : s32;
  const Value field =
      out.emit(isSigned ? Op::Sbfe : Op::Ubfe, wide, {out.resize(base, wide), first, count});
  return out.select(out.compare(IntPredicate::Eq, count, type.bits()), base,
                    out.resize(field, type));
}

Value insertField(Scalars& out, Value base, Value part, Value first, Value count) {
  const Value ones = out.constantLike(base, UINT64_MAX);
  const Value low = out.complement(out.integer(Op::Shl, ones, count));
  const Value isWhole = out.compare(IntPredicate::Eq, count, out.typeOf(base).bits());
  const Value mask = out.select(isWhole, ones, out.integer(Op::Shl, low, first));
  const Value kept = out.integer(Op::And, base, out.complement(mask));
  const Value moved = out.integer(Op::And, out.integer(Op::Shl, part, first), mask);
  return out.integer(Op::Or, kept, moved, ir::kDisjoint);
}

// Halves that would be denormal become zero.
Value quantize(Translator& t, Value value) {
  const Real x = t.real(value);
  const Real rounded = x.with(t.out.resizeFloat(t.out.resizeFloat(x, s16), s32));
  const Value isTiny = x.abs() < 0x1p-14;
  return rounded.unless(isTiny, x.with(0.0).withSignOf(x));
}

Value convertFloat(Translator& t, Value value, Type type, uint32_t rounding) {
  if (rounding == kAbsent || rounding == static_cast<uint32_t>(spv::FPRoundingMode::RTE) ||
      type.bits() >= t.fn.typeOf(value).bits())
    return t.out.resizeFloat(value, type);
  if (rounding != static_cast<uint32_t>(spv::FPRoundingMode::RTZ) || t.fn.typeOf(value) != s32)
    t.unsupported("the rounding mode number {} is not supported for this conversion", rounding);
  return t.out.resize(t.out.emit(Op::PackRtz, s32, {value, t.out.word(0)}), s16);
}

}  // namespace

void translateFloatArithmetic(Translator& t) {
  const DataType& type = t.resultType(TypeKind::Float);
  t.beginFloats();
  Scalars& out = t.out;
  const Values a = t.operand(3, type);
  if (t.opcode == OpFNegate) return t.bindEach([&](uint32_t n) { return out.fneg(a[n]); });
  if (t.opcode == OpVectorTimesScalar || t.opcode == OpMatrixTimesScalar) {
    const Value factor = t.numbers(4, TypeKind::Float, 1)[0];
    if (out.typeOf(factor) != type.scalar) t.rejectType(4);
    return t.bindEach([&](uint32_t n) { return out.fmul(a[n], factor); });
  }
  const Values b = t.operand(4, type);
  t.bindEach([&](uint32_t n) -> Value {
    switch (t.opcode) {
      case OpFAdd: return out.fadd(a[n], b[n]);
      case OpFSub: return out.fsub(a[n], b[n]);
      case OpFMul: return out.fmul(a[n], b[n]);
      case OpFDiv: return out.fdiv(a[n], b[n]);
      default:
        const Real whole =
            (t.real(a[n]) / b[n]).apply(t.opcode == OpFRem ? Op::FTrunc : Op::FFloor);
        return t.real(a[n]) - whole * b[n];
    }
  });
}

void translateIntegerArithmetic(Translator& t) {
  const DataType& type = t.resultType(TypeKind::Int);
  Scalars& out = t.out;
  const Values a = t.operand(3, type);
  if (t.opcode == OpNot) return t.bindEach([&](uint32_t n) { return out.complement(a[n]); });
  if (t.opcode == OpSNegate) {
    const Value zero = out.constantLike(a[0], 0);
    return t.bindEach([&](uint32_t n) { return out.integer(Op::Sub, zero, a[n]); });
  }
  const bool isShift = t.opcode >= OpShiftRightLogical && t.opcode <= OpShiftLeftLogical;
  const Values b = isShift ? t.numbers(4, TypeKind::Int, a.size()).values : t.operand(4, type);
  const Op op = integerOpOf(t.opcode);
  t.bindEach([&](uint32_t n) {
    return t.opcode == OpSMod ? signedModulo(out, a[n], b[n]) : out.integer(op, a[n], b[n]);
  });
}

// The result is a struct of the low parts and of the carries or the high parts.
void translateExtendedArithmetic(Translator& t) {
  const Data a = t.numbers(3, TypeKind::Int);
  const Values b = t.operand(4, *a.type);
  const std::span<Value> results = t.fresh(2 * a.size());
  for (uint32_t n = 0; n < a.size(); ++n) {
    Value& high = results[a.size() + n];
    if (t.opcode == OpIAddCarry || t.opcode == OpISubBorrow) {
      ir::Inst& sum = t.out.inst(t.opcode == OpIAddCarry ? Op::UAddO : Op::USubO, 2, {a[n], b[n]});
      results[n] = t.out.define(sum, 0, a.type->scalar);
      high = t.out.resize(t.out.define(sum, 1, s1), a.type->scalar);
    } else {
      results[n] = t.out.integer(Op::Mul, a[n], b[n]);
      high = t.out.integer(t.opcode == OpUMulExtended ? Op::UMulH : Op::SMulH, a[n], b[n]);
    }
  }
  t.bind(results);
}

void translateIntegerDot(Translator& t) {
  const DataType& type = t.resultType(TypeKind::Int);
  Scalars& out = t.out;
  const unsigned signs = indexFrom(OpSDot, t.opcode) % 3;  // signed, unsigned, mixed
  const Data a = t.numbers(3, TypeKind::Int);
  const Values b = t.operand(4, *a.type);
  const bool isPacked = a.size() == 1;
  if (isPacked && a.type->scalar != s32) t.rejectType(3);
  const auto factor = [&](Values all, unsigned n, bool isSigned) {
    return out.resize(isPacked ? out.field(all[0], 8 * n, 8, isSigned) : all[n], type.scalar,
                      isSigned);
  };
  Value sum;
  for (unsigned n = 0; n < (isPacked ? 4 : a.size()); ++n) {
    const Value first = factor(a.values, n, signs != 1);
    const Value product = out.integer(Op::Mul, first, factor(b, n, signs == 0));
    sum = sum ? out.integer(Op::Add, sum, product) : product;
  }
  if (t.opcode >= OpSDotAccSat)
    sum = out.integer(signs == 1 ? Op::UAddSat : Op::SAddSat, sum, t.operand(5, type)[0]);
  t.bind(sum);
}

void translateBitField(Translator& t) {
  const DataType& type = t.resultType(TypeKind::Int);
  Scalars& out = t.out;
  if (t.opcode == OpBitCount) {
    const Data a = t.numbers(3, TypeKind::Int, type.scalars);
    return t.bindEach(
        [&](uint32_t n) { return out.resize(out.integer(Op::Ctpop, a[n]), type.scalar); });
  }
  const Values a = t.operand(3, type);
  if (t.opcode == OpBitReverse)
    return t.bindEach([&](uint32_t n) { return out.integer(Op::BitReverse, a[n]); });
  const bool inserts = t.opcode == OpBitFieldInsert;
  const Values parts = inserts ? t.operand(4, type) : Values();
  const Value first = t.dwordAt(4 + inserts);
  const Value count = t.dwordAt(5 + inserts);
  t.bindEach([&](uint32_t n) {
    return inserts ? insertField(out, a[n], parts[n], first, count)
                   : extractField(out, a[n], first, count, t.opcode == OpBitFieldSExtract);
  });
}

void translateComparison(Translator& t) {
  using I = IntPredicate;
  using F = FloatPredicate;
  static constexpr I kOfIntegers[] = {I::Eq,  I::Ne,  I::Ugt, I::Sgt, I::Uge,
                                      I::Sge, I::Ult, I::Slt, I::Ule, I::Sle};
  static constexpr F kOfFloats[] = {F::Oeq, F::Ueq, F::One, F::Une, F::Olt, F::Ult,
                                    F::Ogt, F::Ugt, F::Ole, F::Ule, F::Oge, F::Uge};
  const TypeKind kind = t.opcode >= OpPtrEqual    ? TypeKind::Address
                        : t.opcode >= OpFOrdEqual ? TypeKind::Float
                                                  : TypeKind::Int;
  const Data a = t.numbers(3, kind, t.resultType(TypeKind::Bool).scalars);
  const Values b = t.operand(4, *a.type);
  t.bindEach([&](uint32_t n) {
    if (kind == TypeKind::Float)
      return t.out.compare(kOfFloats[indexFrom(OpFOrdEqual, t.opcode)], a[n], b[n]);
    const Opcode first = kind == TypeKind::Int ? OpIEqual : OpPtrEqual;
    return t.out.compare(kOfIntegers[indexFrom(first, t.opcode)], a[n], b[n]);
  });
}

void translateLogic(Translator& t) {
  const DataType& type = t.resultType(TypeKind::Bool);
  Scalars& out = t.out;
  if (t.opcode == OpAny || t.opcode == OpAll) {
    const Values all = t.numbers(3, TypeKind::Bool).values;
    Value result = all[0];
    for (const Value one : all.subspan(1))
      result = out.integer(t.opcode == OpAny ? Op::Or : Op::And, result, one);
    return t.bind(result);
  }
  if (t.opcode == OpIsNan || t.opcode == OpIsInf) {
    constexpr uint32_t kInfinities = 0x204;
    const Data a = t.numbers(3, TypeKind::Float, type.scalars);
    return t.bindEach([&](uint32_t n) {
      if (t.opcode == OpIsNan) return out.compare(FloatPredicate::Uno, a[n], a[n]);
      return out.emit(Op::IsFpClass, s1, {a[n], ir::Operand::immediate(kInfinities)});
    });
  }
  const Values a = t.operand(3, type);
  if (t.opcode == OpLogicalNot) return t.bindEach([&](uint32_t n) { return out.complement(a[n]); });
  const Values b = t.operand(4, type);
  t.bindEach([&](uint32_t n) {
    if (t.opcode == OpLogicalOr || t.opcode == OpLogicalAnd) {
      // A specialisation constant may settle it, and with it a branch.
      const Value decisive = t.fn.constant(s1, t.opcode == OpLogicalOr);
      if (a[n] == decisive || b[n] == decisive) return decisive;
      return out.integer(t.opcode == OpLogicalOr ? Op::Or : Op::And, a[n], b[n]);
    }
    const Value differs = out.integer(Op::Xor, a[n], b[n]);
    return t.opcode == OpLogicalEqual ? out.complement(differs) : differs;
  });
}

void translateConversion(Translator& t) {
  using enum TypeKind;
  struct Kinds {
    TypeKind from;
    TypeKind to;
  };
  // From OpConvertFToU to OpConvertUToPtr.
  static constexpr Kinds kKinds[] = {
      {Float, Int},   {Float, Int},   {Int, Float},   {Int, Float}, {Int, Int}, {Int, Int},
      {Float, Float}, {Float, Float}, {Address, Int}, {},           {},         {Int, Address}};
  const Kinds kinds = kKinds[indexFrom(OpConvertFToU, t.opcode)];
  const DataType& result = t.resultType(kinds.to);
  const Type type = result.scalar;
  const Data a = t.numbers(3, kinds.from, result.scalars);
  const uint32_t rounding =
      t.opcode == OpFConvert ? t.decorationsOf(t.word(2)).roundingMode : kAbsent;
  if (t.opcode == OpQuantizeToF16 && a.type->scalar != s32) t.rejectType(3);
  t.beginFloats();
  t.bindEach([&](uint32_t n) {
    switch (t.opcode) {
      case OpConvertFToU: return t.out.emit(Op::FPToUI, type, {a[n]});
      case OpConvertFToS: return t.out.emit(Op::FPToSI, type, {a[n]});
      case OpConvertSToF: return t.out.emit(Op::SIToFP, type, {a[n]});
      case OpConvertUToF: return t.out.emit(Op::UIToFP, type, {a[n]});
      case OpFConvert: return convertFloat(t, a[n], type, rounding);
      case OpQuantizeToF16: return quantize(t, a[n]);
      default: return t.out.resize(a[n], type, t.opcode == OpSConvert);
    }
  });
}

void translateBitcast(Translator& t) {
  const DataType& type = t.resultType();
  const Data a = t.dataAt(3);
  const auto hasBits = [](const DataType& of) { return of.isNumeric() && of.scalar != s1; };
  t.require(hasBits(type) && hasBits(*a.type) &&
                type.scalars * type.scalar.bits() == a.size() * a.type->scalar.bits(),
            "a bitcast needs numbers of the same size");
  if (type.scalars == a.size()) return t.bind(a.values);
  const std::span<Value> results = t.fresh(type.scalars);
  if (type.scalars > a.size()) {
    const uint32_t parts = type.scalars / a.size();
    for (uint32_t n = 0; n < a.size(); ++n)
      t.out.split(a[n], type.scalar, results.subspan(size_t{n} * parts, parts));
  } else {
    const uint32_t parts = a.size() / type.scalars;
    for (uint32_t n = 0; n < results.size(); ++n)
      results[n] = t.out.join(a.values.subspan(size_t{n} * parts, parts));
  }
  t.bind(results);
}

void translateDerivative(Translator& t) {
  t.require(t.isStage(ir::Convention::Pixel), "only a fragment shader has derivatives");
  const Values a = t.operand(3, t.resultType(TypeKind::Float));
  t.beginFloats();
  // The opcodes are x, y and width; plain, fine and coarse.
  const unsigned index = indexFrom(OpDPdx, t.opcode);
  t.bindEach([&](uint32_t n) -> Value {
    const auto along = [&](unsigned axis) {
      return t.real(t.out.derivative(a[n], axis, /*isFine=*/index / 3 == 1));
    };
    if (index % 3 != 2) return along(index % 3);
    const Real inX = along(0).abs();
    return inX + along(1).abs();
  });
}

}  // namespace gcnc::spirv
