// Lets a lowering read like a formula: each operator emits one generic instruction.
//
// C++ leaves open the order in which arguments are evaluated. So that every host compiler gives
// the same code, at most one argument of a call or an operator may emit anything.
#pragma once

#include <concepts>
#include <cstdint>
#include <limits>
#include <optional>

#include "gcnc/ir/emitter.h"
#include "gcnc/support/bits.h"

namespace gcnc::legalizer {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

using ir::Inst;
using ir::Op;
using ir::s1;
using ir::s16;
using ir::s32;
using ir::s64;
using ir::s8;

class Builder;

// A value, and where instructions that use it go.
struct Handle {
  Type type() const;
  unsigned bits() const { return type().bits(); }
  Inst& def() const;
  std::optional<uint64_t> constant() const;
  explicit operator bool() const { return static_cast<bool>(value); }
  operator ir::Operand() const { return value; }  // NOLINT(google-explicit-constructor)

  Builder* builder = nullptr;
  ir::Value value;
};

// Int and Float say how operators read the bits. Each converts to and from Expr, not to the other.
// NOLINTBEGIN(google-explicit-constructor)
struct Expr : Handle {
  Expr() = default;
  Expr(const Handle& handle) : Handle(handle) {}
};
struct Int : Handle {
  Int() = default;
  Int(const Expr& expr) : Handle(expr) {}
};
struct Float : Handle {
  Float() = default;
  Float(const Expr& expr) : Handle(expr) {}
};

// An operand that may be a plain number, which takes the type of its neighbor.
struct IntTerm {
  IntTerm(Int expr) : expr(expr) {}
  IntTerm(std::integral auto number) : number(static_cast<int64_t>(number)) {}
  Int as(Builder& builder, Type type) const;
  Int like(Int model) const { return as(*model.builder, model.type()); }

  Int expr;
  int64_t number = 0;
};
struct FloatTerm {
  FloatTerm(Float expr) : expr(expr) {}
  FloatTerm(std::floating_point auto number) : number(number) {}
  Float like(Float model) const;

  Float expr;
  double number = 0;
};
// NOLINTEND(google-explicit-constructor)

inline Int bitsOf(Float x) { return Expr(x); }
inline Float floatOf(Int x) { return Expr(x); }

struct TwoResults {
  Expr first;
  Int second;
};

// Appends generic instructions to a block, and folds those whose result is plain to see.
class Builder {
 public:
  Builder(ir::Function& fn, Arena& scratch) : fn(fn), scratch(scratch), emitter(fn) {}

  Expr expr(ir::Value value) { return Handle{this, value}; }
  Expr operand(const Inst& inst, unsigned index) { return expr(inst.use(index)); }
  Type resultType(const Inst& inst, unsigned index = 0) const { return fn.typeOf(inst.def(index)); }

  // Past 64 bits, `number` is sign-extended.
  Int constant(Type type, int64_t number);
  Float floatConstant(Type type, double number);

  Expr emit(Op op, Type type, ir::Operands uses, uint64_t aux = 0, uint16_t flags = 0);
  TwoResults emitTwo(Op op, Type first, Type second, ir::Operands uses);
  void emitEffect(Op op, ir::Operands uses, uint64_t aux = 0);

  ir::Function& fn;
  Arena& scratch;
  ir::Emitter emitter;

 protected:
  ~Builder() = default;

  Inst& create(Op op, unsigned defCount, ir::Operands uses, uint64_t aux = 0, uint16_t flags = 0);
  // Takes a new instruction. Afterwards its results name the values that stand for it.
  virtual void place(Inst& inst) { emitter.append(inst); }
};

inline Type Handle::type() const { return builder->fn.typeOf(value); }
inline Inst& Handle::def() const { return builder->fn.defOf(value); }
inline std::optional<uint64_t> Handle::constant() const { return builder->fn.constantOf(value); }

// An operation whose operands and result all have the type of `a`.
Int apply(Op op, Int a);
Int apply(Op op, Int a, IntTerm b, uint16_t flags = 0);
Float apply(Op op, Float a, uint16_t flags = 0);
Float apply(Op op, Float a, FloatTerm b, uint16_t flags = 0);

// Integers. `>>` is the logical shift, and an amount given as a number must be in range.
Int shift(Op op, Int a, IntTerm amount);
inline Int operator+(Int a, IntTerm b) { return apply(Op::Add, a, b); }
inline Int operator-(Int a, IntTerm b) { return apply(Op::Sub, a, b); }
inline Int operator-(std::integral auto a, Int b) { return IntTerm(a).like(b) - b; }
inline Int operator-(Int a) { return 0 - a; }
inline Int operator*(Int a, IntTerm b) { return apply(Op::Mul, a, b); }
inline Int operator&(Int a, IntTerm b) { return apply(Op::And, a, b); }
inline Int operator|(Int a, IntTerm b) { return apply(Op::Or, a, b); }
inline Int operator^(Int a, IntTerm b) { return apply(Op::Xor, a, b); }
inline Int operator~(Int a) { return a ^ -1; }
inline Int operator<<(Int a, IntTerm amount) { return shift(Op::Shl, a, amount); }
inline Int operator>>(Int a, IntTerm amount) { return shift(Op::LShr, a, amount); }
inline Int ashr(Int a, IntTerm amount) { return shift(Op::AShr, a, amount); }
inline Int signMask(Int a) { return ashr(a, a.bits() - 1); }
inline Int signBitLike(Int a) { return IntTerm(1).like(a) << (a.bits() - 1); }
inline Int umin(Int a, IntTerm b) { return apply(Op::UMin, a, b); }
inline Int umax(Int a, IntTerm b) { return apply(Op::UMax, a, b); }
inline Int smin(Int a, IntTerm b) { return apply(Op::SMin, a, b); }
inline Int smax(Int a, IntTerm b) { return apply(Op::SMax, a, b); }
inline Int umulh(Int a, IntTerm b) { return apply(Op::UMulH, a, b); }
// -a if `mask` is all ones, and a if it is zero.
inline Int negateIf(Int mask, Int a) { return (a ^ mask) - mask; }
// The low half of (high:low) >> (amount % width).
Int funnelRight(Int high, Int low, IntTerm amount);
Int signExtendInReg(Int a, unsigned width);

Int compare(IntPredicate predicate, Int a, IntTerm b);
inline Int eq(Int a, IntTerm b) { return compare(IntPredicate::Eq, a, b); }
inline Int ne(Int a, IntTerm b) { return compare(IntPredicate::Ne, a, b); }
inline Int ult(Int a, IntTerm b) { return compare(IntPredicate::Ult, a, b); }
inline Int uge(Int a, IntTerm b) { return compare(IntPredicate::Uge, a, b); }
inline Int slt(Int a, IntTerm b) { return compare(IntPredicate::Slt, a, b); }
inline Int sgt(Int a, IntTerm b) { return compare(IntPredicate::Sgt, a, b); }
// Two plain numbers give an s32.
Int select(Int condition, IntTerm ifTrue, IntTerm ifFalse);

// Truncates, or extends with `extension`: Op::AnyExt, Op::ZExt or Op::SExt.
Int resize(Op extension, Int a, Type type);
inline Int anyext(Int a, Type type) { return resize(Op::AnyExt, a, type); }
inline Int zext(Int a, Type type) { return resize(Op::ZExt, a, type); }
inline Int sext(Int a, Type type) { return resize(Op::SExt, a, type); }
inline Int trunc(Int a, Type type) { return resize(Op::AnyExt, a, type); }
Expr bitcast(Expr a, Type type);
// Within one object.
Expr offsetPointer(Expr pointer, IntTerm bytes);

// Floats. No operator allows any liberty, so later passes keep each rounding.
inline Float operator+(Float a, FloatTerm b) { return apply(Op::FAdd, a, b); }
inline Float operator-(Float a, FloatTerm b) { return apply(Op::FSub, a, b); }
inline Float operator*(Float a, FloatTerm b) { return apply(Op::FMul, a, b); }
inline Float operator-(Float a) { return apply(Op::FNeg, a); }
inline Float abs(Float a) { return apply(Op::FAbs, a); }
inline Float rint(Float a) { return apply(Op::FRint, a); }
inline Float copySign(Float a, Float sign) { return apply(Op::FCopySign, a, sign); }
Float fma(Float a, FloatTerm b, FloatTerm c, uint16_t flags = 0);
Float ldexp(Float a, IntTerm exponent);

Int compare(FloatPredicate predicate, Float a, FloatTerm b);
inline Int operator<(Float a, FloatTerm b) { return compare(FloatPredicate::Olt, a, b); }
inline Int operator<=(Float a, FloatTerm b) { return compare(FloatPredicate::Ole, a, b); }
inline Int operator>(Float a, FloatTerm b) { return compare(FloatPredicate::Ogt, a, b); }
inline Int operator>=(Float a, FloatTerm b) { return compare(FloatPredicate::Oge, a, b); }
inline Int eq(Float a, FloatTerm b) { return compare(FloatPredicate::Oeq, a, b); }
// At least one of the two must be more than a number.
Float select(Int condition, FloatTerm ifTrue, FloatTerm ifFalse);

enum FloatClass : uint32_t {
  kNegativeInfinity = 1 << 2,
  kNegativeNormal = 1 << 3,
  kNegativeDenormal = 1 << 4,
  kNegativeZero = 1 << 5,
  kPositiveZero = 1 << 6,
  kPositiveDenormal = 1 << 7,
  kPositiveNormal = 1 << 8,
  kPositiveInfinity = 1 << 9,
  kAnyZero = kNegativeZero | kPositiveZero,
  kAnyFinite = kAnyZero | kNegativeNormal | kNegativeDenormal | kPositiveDenormal | kPositiveNormal,
};
Int isClass(Float a, uint32_t classes);

Float convertFloat(Float a, Type type);
// `op` is one of the conversions between integers and floats.
inline Expr convert(Op op, Expr a, Type type) { return a.builder->emit(op, type, {a}); }

}  // namespace gcnc::legalizer
