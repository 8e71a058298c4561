#include "gcnc/legalizer/formula.h"

#include "gcnc/legalizer/fold.h"
#include "gcnc/support/float_bits.h"

namespace gcnc::legalizer {

Int IntTerm::as(Builder& builder, Type type) const {
  return expr ? expr : builder.constant(type, number);
}

Float FloatTerm::like(Float model) const {
  return expr ? expr : model.builder->floatConstant(model.type(), number);
}

Int Builder::constant(Type type, int64_t number) {
  if (type.bits() > 64) return sext(constant(s64, number), type);
  return expr(fn.constant(type, number));
}

Float Builder::floatConstant(Type type, double number) {
  return expr(fn.constant(Type::scalar(type.bits()), floatBits(number, type.bits())));
}

Inst& Builder::create(Op op, unsigned defCount, ir::Operands uses, uint64_t aux, uint16_t flags) {
  Inst& inst = fn.newInst(op, defCount, uses.size());
  std::copy(uses.begin(), uses.end(), inst.uses().begin());
  inst.aux = aux;
  inst.flags = flags;
  inst.origin = emitter.origin;
  return inst;
}

Expr Builder::emit(Op op, Type type, ir::Operands uses, uint64_t aux, uint16_t flags) {
  if (const ir::Value folded = fold(fn, op, type, uses, aux)) return expr(folded);
  Inst& inst = create(op, 1, uses, aux, flags);
  emitter.define(inst, 0, type);
  place(inst);
  return expr(inst.def());
}

TwoResults Builder::emitTwo(Op op, Type first, Type second, ir::Operands uses) {
  Inst& inst = create(op, 2, uses);
  emitter.define(inst, 0, first);
  emitter.define(inst, 1, second);
  place(inst);
  return {expr(inst.def(0)), expr(inst.def(1))};
}

void Builder::emitEffect(Op op, ir::Operands uses, uint64_t aux) {
  place(create(op, 0, uses, aux));
}

Int apply(Op op, Int a) { return a.builder->emit(op, a.type(), {a}); }

Int apply(Op op, Int a, IntTerm b, uint16_t flags) {
  return a.builder->emit(op, a.type(), {a, b.like(a)}, 0, flags);
}

Float apply(Op op, Float a, uint16_t flags) { return a.builder->emit(op, a.type(), {a}, 0, flags); }

Float apply(Op op, Float a, FloatTerm b, uint16_t flags) {
  return a.builder->emit(op, a.type(), {a, b.like(a)}, 0, flags);
}

Int shift(Op op, Int a, IntTerm amount) {
  return a.builder->emit(op, a.type(), {a, amount.as(*a.builder, s32)});
}

Int funnelRight(Int high, Int low, IntTerm amount) {
  return low.builder->emit(Op::FShr, low.type(), {high, low, amount.like(low)});
}

Int signExtendInReg(Int a, unsigned width) {
  if (width == a.bits()) return a;
  return a.builder->emit(Op::SExtInReg, a.type(), {a, ir::Operand::immediate(width)});
}

Int compare(IntPredicate predicate, Int a, IntTerm b) {
  return a.builder->emit(Op::ICmp, s1, {a, b.like(a)}, static_cast<uint64_t>(predicate));
}

Int select(Int condition, IntTerm ifTrue, IntTerm ifFalse) {
  Builder& b = *condition.builder;
  const Type type = ifTrue.expr ? ifTrue.expr.type() : ifFalse.expr ? ifFalse.expr.type() : s32;
  return b.emit(Op::Select, type, {condition, ifTrue.as(b, type), ifFalse.as(b, type)});
}

Int resize(Op extension, Int a, Type type) {
  Builder& b = *a.builder;
  const unsigned bits = type.bits();
  // A cast of a cast needs at most one of the two.
  const Inst& def = a.def();
  const bool isExtension = def.op == Op::AnyExt || def.op == Op::ZExt || def.op == Op::SExt;
  if (def.op == Op::Trunc && a.bits() != bits && (bits < a.bits() || extension == Op::AnyExt)) {
    a = b.operand(def, 0);
  } else if (bits < a.bits() && (isExtension || def.op == Op::Merge)) {
    const Int inner = b.operand(def, 0);
    if (inner.bits() >= bits && !inner.type().isVector()) a = inner;
  }
  if (a.bits() == bits) return a;
  return b.emit(bits < a.bits() ? Op::Trunc : extension, Type::scalar(bits), {a});
}

Expr bitcast(Expr a, Type type) {
  if (a.type() != type && a.def().op == Op::Bitcast) a = a.builder->operand(a.def(), 0);
  return a.type() == type ? a : a.builder->emit(Op::Bitcast, type, {a});
}

Expr offsetPointer(Expr pointer, IntTerm bytes) {
  Builder& b = *pointer.builder;
  const Int offset = bytes.as(b, Type::scalar(pointer.bits()));
  if (offset.constant() == 0) return pointer;
  return b.emit(Op::PtrAdd, pointer.type(), {pointer, offset}, 0, ir::kInBounds);
}

Float fma(Float a, FloatTerm b, FloatTerm c, uint16_t flags) {
  return a.builder->emit(Op::Fma, a.type(), {a, b.like(a), c.like(a)}, 0, flags);
}

Float ldexp(Float a, IntTerm exponent) {
  const Int amount = exponent.as(*a.builder, s32);
  return amount.constant() == 0 ? a : Float(a.builder->emit(Op::FLdexp, a.type(), {a, amount}));
}

Int compare(FloatPredicate predicate, Float a, FloatTerm b) {
  return a.builder->emit(Op::FCmp, s1, {a, b.like(a)}, static_cast<uint64_t>(predicate));
}

Float select(Int condition, FloatTerm ifTrue, FloatTerm ifFalse) {
  const Float model = ifTrue.expr ? ifTrue.expr : ifFalse.expr;
  return model.builder->emit(Op::Select, model.type(),
                             {condition, ifTrue.like(model), ifFalse.like(model)});
}

Int isClass(Float a, uint32_t classes) {
  return a.builder->emit(Op::IsFpClass, s1, {a, ir::Operand::immediate(classes)});
}

Float convertFloat(Float a, Type type) {
  if (a.bits() == type.bits()) return a;
  return a.builder->emit(type.bits() < a.bits() ? Op::FPTrunc : Op::FPExt, type, {a});
}

}  // namespace gcnc::legalizer
