#include "gcnc/legalizer/fold.h"

#include <optional>

#include "gcnc/support/bits.h"

namespace gcnc::legalizer {
namespace {

using ir::Op;
using ir::Value;

std::optional<uint64_t> evaluate(Op op, uint64_t a, uint64_t b, unsigned bits) {
  switch (op) {
    case Op::Add: return a + b;
    case Op::Sub: return a - b;
    case Op::Mul: return a * b;
    case Op::UMulH: return bits <= 32 ? std::optional(a * b >> bits) : std::nullopt;
    case Op::And: return a & b;
    case Op::Or: return a | b;
    case Op::Xor: return a ^ b;
    case Op::Shl: return b < bits ? a << b : 0;
    case Op::LShr: return b < bits ? a >> b : 0;
    case Op::AShr: return b < bits ? signExtend(a, bits) >> b : 0;
    default: return std::nullopt;
  }
}

Value foldBinary(ir::Function& fn, Op op, Type type, Value a, Value b) {
  if (hasTrait(op, ir::kCommutative) && fn.isConstant(a)) std::swap(a, b);
  const bool isShift = op == Op::Shl || op == Op::LShr || op == Op::AShr;
  if (isShift && fn.constantOf(a) == 0) return a;
  const std::optional<uint64_t> right = fn.constantOf(b);
  if (!right) return {};
  if (const std::optional<uint64_t> left = fn.constantOf(a)) {
    if (const auto result = evaluate(op, *left, *right, type.bits()))
      return fn.constant(type, *result);
  }
  if (*right == 0) return op == Op::And || op == Op::Mul || op == Op::UMulH ? b : a;
  if (*right == 1 && op == Op::Mul) return a;
  if (*right == 1 && op == Op::UMulH) return fn.constant(type, 0);
  if (*right == lowBits(type.bits()) && op == Op::And) return a;
  return {};
}

Value foldCast(ir::Function& fn, Op op, Type type, Value a) {
  if (fn.isUndef(a) && op != Op::ZExt && op != Op::SExt) return fn.undef(type);
  if (!fn.isConstant(a) || type.bits() > 64) return {};
  const uint64_t bits = fn.defOf(a).aux;
  return fn.constant(type, op == Op::SExt ? signExtend(bits, fn.typeOf(a).bits()) : bits);
}

Value foldEquality(ir::Function& fn, IntPredicate predicate, Value a, Value b) {
  if (predicate > IntPredicate::Ne || !fn.isConstant(a) || !fn.isConstant(b)) return {};
  return fn.constant(ir::s1,
                     (fn.constantOf(a) == fn.constantOf(b)) == (predicate == IntPredicate::Eq));
}

}  // namespace

Value fold(ir::Function& fn, Op op, Type type, ir::Operands uses, uint64_t aux) {
  const auto use = [&](unsigned index) { return uses[index].value(); };
  if (type.isVector() && op != Op::Bitcast) return {};
  switch (op) {
    case Op::Add:
    case Op::Sub:
    case Op::Mul:
    case Op::UMulH:
    case Op::And:
    case Op::Or:
    case Op::Xor:
    case Op::Shl:
    case Op::LShr:
    case Op::AShr: return foldBinary(fn, op, type, use(0), use(1));
    case Op::Bitcast:
    case Op::Trunc:
    case Op::AnyExt:
    case Op::ZExt:
    case Op::SExt: return foldCast(fn, op, type, use(0));
    case Op::SExtInReg:
      if (!fn.isConstant(use(0))) return {};
      return fn.constant(type, signExtend(fn.defOf(use(0)).aux, uses[1].bits));
    case Op::ICmp: return foldEquality(fn, static_cast<IntPredicate>(aux), use(0), use(1));
    case Op::Select:
      if (use(1) == use(2)) return use(1);
      return fn.isConstant(use(0)) ? use(fn.constantOf(use(0)) != 0 ? 1 : 2) : Value();
    case Op::Merge:
      if (type.bits() != 64 || uses.size() != 2) return {};
      if (!fn.isConstant(use(0)) || !fn.isConstant(use(1))) return {};
      return fn.constant(type, fn.defOf(use(0)).aux | fn.defOf(use(1)).aux << 32);
    default: return {};
  }
}

}  // namespace gcnc::legalizer
