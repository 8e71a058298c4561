// Emits arithmetic on scalars. Integer constants fold at once, which is how specialisation
// constants get their values, and floats are as loose as Vulkan's precision rules allow.
#pragma once

#include <span>

#include "gcnc/ir/emitter.h"

namespace gcnc::spirv {

using ir::Op;
using ir::s1;
using ir::s16;
using ir::s32;
using ir::s64;
using ir::Value;

class Scalars : public ir::Emitter {
 public:
  // What lets the result of an expression depend on the code around it.
  static constexpr uint16_t kRegroups = ir::kAllowContract | ir::kAllowReassociation;
  static constexpr uint16_t kIgnoresSpecials = ir::kNoSignedZeros | ir::kNoNaNs;
  static constexpr uint16_t kLoose = kRegroups | kIgnoresSpecials;

  using Emitter::Emitter;

  Type typeOf(Value value) const { return fn.typeOf(value); }
  Value word(uint32_t bits) { return fn.constant(s32, bits); }
  Value constantLike(Value model, uint64_t bits) { return fn.constant(typeOf(model), bits); }
  // For f16, `value` must be zero or in the normal range.
  Value number(Type type, double value);

  // These give a result of the first operand's type.
  Value apply(Op op, Value a) { return emit(op, typeOf(a), {a}, 0, floatFlags); }
  Value apply(Op op, Value a, Value b) { return emit(op, typeOf(a), {a, b}, 0, floatFlags); }
  Value integer(Op op, Value a) { return folded(op, typeOf(a), {a}); }
  Value integer(Op op, Value a, Value b, uint16_t flags = 0) {
    return folded(op, typeOf(a), {a, b}, 0, flags);
  }
  Value integer(Op op, Value a, uint64_t b) { return integer(op, a, constantLike(a, b)); }
  Value complement(Value a) { return integer(Op::Xor, a, UINT64_MAX); }
  Value field(Value dword, unsigned first, unsigned bits, bool isSigned = false) {
    return folded(isSigned ? Op::Sbfe : Op::Ubfe, s32, {dword, word(first), word(bits)});
  }
  // Offsets, of which either may be none for zero.
  Value addOffsets(Value a, Value b);
  Value scaled(Value index, uint64_t stride);

  Value compare(IntPredicate predicate, Value a, Value b) {
    return folded(Op::ICmp, s1, {a, b}, static_cast<uint64_t>(predicate));
  }
  Value compare(IntPredicate predicate, Value a, uint64_t b) {
    return compare(predicate, a, constantLike(a, b));
  }
  Value compare(FloatPredicate predicate, Value a, Value b) {
    return emit(Op::FCmp, s1, {a, b}, static_cast<uint64_t>(predicate));
  }
  Value select(Value condition, Value a, Value b);

  Value resize(Value integer, Type type, bool isSigned = false);
  Value resizeFloat(Value real, Type type);
  // A vector of the parts, or the one part.
  Value gather(std::span<const Value> parts);
  void scatter(Value whole, Type part, std::span<Value> parts);
  // The same for a scalar and its pieces, the lowest first.
  Value join(std::span<const Value> parts);
  void split(Value whole, Type part, std::span<Value> parts);

  Value fadd(Value a, Value b);
  Value fsub(Value a, Value b);
  Value fmul(Value a, Value b);
  Value fdiv(Value a, Value b);
  Value fneg(Value a);
  Value mad(Value a, Value b, Value c);
  Value sqrt(Value a);
  Value rsqrt(Value a);
  Value derivative(Value a, unsigned axis, bool isFine) {
    return emit(Op::Derivative, typeOf(a),
                {a, ir::Operand::immediate(axis), ir::Operand::immediate(isFine)});
  }
  Value clamp(Value a, Value low, Value high);
  // `a` is read at every `stride`th place, as many times as `b` is long.
  Value dot(const Value* a, size_t stride, std::span<const Value> b);
  Value dot(std::span<const Value> a, std::span<const Value> b) { return dot(a.data(), 1, b); }

  bool isLoose() const { return floatFlags == kLoose; }
  bool isExactly(Value value, double expected) const;

  uint16_t floatFlags = kLoose;

 private:
  Value folded(Op op, Type type, ir::Operands uses, uint64_t aux = 0, uint16_t flags = 0);
  uint16_t approximationFlags(Type type) const;
};

// A float that formulas can be written with.
struct Real {
  operator Value() const { return value; }  // NOLINT(google-explicit-constructor)
  Real with(Value other) const { return {out, other}; }
  Real with(double number) const { return with(out->number(out->typeOf(value), number)); }
  Real apply(Op op) const { return with(out->apply(op, value)); }
  Real operator-() const { return with(out->fneg(value)); }

  // Each takes a Value, a Real or a number.
  Real operator+(auto b) const { return with(out->fadd(value, with(b))); }
  Real operator-(auto b) const { return with(out->fsub(value, with(b))); }
  Real operator*(auto b) const { return with(out->fmul(value, with(b))); }
  Real operator/(auto b) const { return with(out->fdiv(value, with(b))); }
  Value operator<(auto b) const { return out->compare(FloatPredicate::Olt, value, with(b)); }
  Value operator>(auto b) const { return out->compare(FloatPredicate::Ogt, value, with(b)); }
  Real mad(auto b, auto c) const { return with(out->mad(value, with(b), with(c))); }
  Real min(auto b) const { return with(out->apply(Op::FMinNum, value, with(b))); }
  Real max(auto b) const { return with(out->apply(Op::FMaxNum, value, with(b))); }
  Real clamp(auto low, auto high) const { return with(out->clamp(value, with(low), with(high))); }
  Real unless(Value condition, auto other) const {
    return with(out->select(condition, with(other), value));
  }
  Real abs() const { return apply(Op::FAbs); }
  Real sqrt() const { return with(out->sqrt(value)); }
  Real withSignOf(Value sign) const { return with(out->apply(Op::FCopySign, value, sign)); }

  Scalars* out;
  Value value;
};

}  // namespace gcnc::spirv
