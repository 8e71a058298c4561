#include "gcnc/frontend/spirv/scalars.h"

#include <algorithm>

#include "gcnc/opt/fold.h"
#include "gcnc/support/float_bits.h"

namespace gcnc::spirv {

Value Scalars::number(Type type, double value) {
  return fn.constant(type, floatBits(value, type.bits()));
}

bool Scalars::isExactly(Value value, double expected) const {
  return fn.isConstant(value) && fn.defOf(value).aux == floatBits(expected, typeOf(value).bits());
}

Value Scalars::folded(Op op, Type type, ir::Operands uses, uint64_t aux, uint16_t flags) {
  ir::Inst& made = inst(op, 1, uses, aux, flags);
  if (std::ranges::all_of(uses, [&](ir::Operand use) { return fn.isConstant(use.value()); })) {
    if (const std::optional<uint64_t> bits = opt::foldInteger(fn, made, type.bits())) {
      block().insts.pop_back();
      return fn.constant(type, *bits);
    }
  }
  return define(made, 0, type);
}

Value Scalars::addOffsets(Value a, Value b) {
  if (!a || !b) return a ? a : b;
  return fn.constantOf(b) == 0 ? a : integer(Op::Add, a, b, ir::kNoUnsignedWrap);
}

Value Scalars::scaled(Value index, uint64_t stride) {
  if (stride == 1) return index;
  if (!std::has_single_bit(stride)) return integer(Op::Mul, index, stride);
  return integer(Op::Shl, index, word(std::countr_zero(stride)));
}

Value Scalars::select(Value condition, Value a, Value b) {
  if (const std::optional<uint64_t> known = fn.constantOf(condition)) return *known != 0 ? a : b;
  return a == b ? a : emit(Op::Select, typeOf(a), {condition, a, b});
}

Value Scalars::resize(Value integer, Type type, bool isSigned) {
  const unsigned bits = typeOf(integer).bits();
  if (bits == type.bits()) return integer;
  return folded(bits > type.bits() ? Op::Trunc : isSigned ? Op::SExt : Op::ZExt, type, {integer});
}

Value Scalars::resizeFloat(Value real, Type type) {
  const unsigned bits = typeOf(real).bits();
  if (bits == type.bits()) return real;
  return emit(bits > type.bits() ? Op::FPTrunc : Op::FPExt, type, {real}, 0, floatFlags);
}

Value Scalars::gather(std::span<const Value> parts) {
  if (parts.size() == 1) return parts[0];
  ir::Inst& vector = append(fn.newInst(Op::BuildVector, 1, parts.size()));
  vector.origin = origin;
  std::ranges::copy(parts, vector.uses().begin());
  return define(vector, 0, Type::vector(parts.size(), typeOf(parts[0])));
}

void Scalars::scatter(Value whole, Type part, std::span<Value> parts) {
  if (parts.size() == 1) {
    parts[0] = whole;
    return;
  }
  ir::Inst& unmerge = inst(Op::Unmerge, parts.size(), {whole});
  for (unsigned n = 0; n < parts.size(); ++n) parts[n] = define(unmerge, n, part);
}

Value Scalars::join(std::span<const Value> parts) {
  ir::Inst& merge = append(fn.newInst(Op::Merge, 1, parts.size()));
  merge.origin = origin;
  std::ranges::copy(parts, merge.uses().begin());
  return define(merge, 0, Type::scalar(parts.size() * typeOf(parts[0]).bits()));
}

void Scalars::split(Value whole, Type part, std::span<Value> parts) {
  if (part == s32) return scatter(whole, part, parts);
  for (unsigned n = 0; n < parts.size(); ++n)
    parts[n] = resize(n == 0 ? whole : integer(Op::LShr, whole, word(n * part.bits())), part);
}

Value Scalars::fadd(Value a, Value b) {
  if (isLoose() && isExactly(a, 0)) return b;
  return isLoose() && isExactly(b, 0) ? a : apply(Op::FAdd, a, b);
}

Value Scalars::fsub(Value a, Value b) {
  if (isLoose() && isExactly(a, 0)) return fneg(b);
  return isLoose() && isExactly(b, 0) ? a : apply(Op::FSub, a, b);
}

Value Scalars::fmul(Value a, Value b) {
  if (fn.isConstant(a)) std::swap(a, b);
  if (isLoose() && fn.isConstant(b)) {
    if (isExactly(a, 0) || isExactly(b, 1)) return a;
    if (isExactly(b, 0) || isExactly(a, 1)) return b;
    if (isExactly(b, -1)) return fneg(a);
  }
  return apply(Op::FMul, a, b);
}

Value Scalars::fneg(Value a) {
  if (!fn.isConstant(a)) return apply(Op::FNeg, a);
  return constantLike(a, fn.defOf(a).aux ^ uint64_t{1} << (typeOf(a).bits() - 1));
}

Value Scalars::mad(Value a, Value b, Value c) {
  const auto isTrivial = [&](Value x) {
    return fn.isConstant(x) && (isExactly(x, 0) || isExactly(x, 1));
  };
  const bool mayFold = isTrivial(a) || isTrivial(b);
  if (mayFold || (floatFlags & ir::kAllowContract) == 0) return fadd(fmul(a, b), c);
  return emit(Op::FMulAdd, typeOf(a), {a, b, c}, 0, floatFlags);
}

// The hardware's reciprocal and roots flush f32 denormals in any mode.
uint16_t Scalars::approximationFlags(Type type) const {
  if (type == s64) return floatFlags;
  if (type == s32 && fn.attributes.floatMode.keepsDenormals32)
    return floatFlags | ir::kRelaxedPrecision;
  return floatFlags | ir::kApproximate | ir::kAllowReciprocal;
}

Value Scalars::fdiv(Value a, Value b) {
  if (isLoose() && isExactly(b, 1)) return a;
  return emit(Op::FDiv, typeOf(a), {a, b}, 0, approximationFlags(typeOf(a)));
}

Value Scalars::sqrt(Value a) {
  return emit(Op::FSqrt, typeOf(a), {a}, 0, approximationFlags(typeOf(a)));
}

Value Scalars::rsqrt(Value a) {
  if (typeOf(a) == s32 && !fn.attributes.floatMode.keepsDenormals32)
    return emit(Op::Rsq, s32, {a}, 0, approximationFlags(s32));
  return fdiv(number(typeOf(a), 1), sqrt(a));
}

// A NaN gives `low` either way, and bounds in the wrong order have no defined result.
Value Scalars::clamp(Value a, Value low, Value high) {
  if (typeOf(a) == s32 && !fn.isConstant(a) && fn.isConstant(low) && fn.isConstant(high))
    return emit(Op::FMed3, s32, {a, low, high}, 0, floatFlags);
  return apply(Op::FMinNum, apply(Op::FMaxNum, a, low), high);
}

// A term whose factor is one comes first, so that it is the first multiply-add's addend.
Value Scalars::dot(const Value* a, size_t stride, std::span<const Value> b) {
  const size_t last = b.size() - 1;
  const size_t first = isLoose() && isExactly(b[last], 1) ? last : 0;
  Value sum = fmul(a[first * stride], b[first]);
  for (size_t n = 0; n < b.size(); ++n) {
    if (n != first) sum = mad(a[n * stride], b[n], sum);
  }
  return sum;
}

}  // namespace gcnc::spirv
