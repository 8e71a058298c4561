// 64-bit arithmetic, and operations with carries.
#include <optional>

#include "gcnc/isel/routines.h"
#include "gcnc/support/bits.h"

namespace gcnc::isel {
namespace {

using enum Opcode;

bool fitsUnsigned(const Selector& s, Value value) { return s.factsOf(value).leadingZeros >= 32; }
bool fitsSigned(const Selector& s, Value value) { return s.factsOf(value).signCopies >= 32; }

Value highHalf(Selector& s, Value value) {
  return fitsUnsigned(s, value) ? s.constant(0) : s.high(value);
}

// The full product of two dwords.
struct Product {
  Value a;
  Value b;
  bool isSigned;

  Opcode multiplyAdd() const { return isSigned ? V_MAD_I64_I32 : V_MAD_U64_U32; }
};

std::optional<Product> productOf(Selector& s, Value a, Value b) {
  if (fitsUnsigned(s, a) && fitsUnsigned(s, b)) return Product{s.low(a), s.low(b), false};
  if (fitsSigned(s, a) && fitsSigned(s, b)) return Product{s.low(a), s.low(b), true};
  return std::nullopt;
}

// Recognizes a scaled 32-bit index, in the shapes that address arithmetic takes.
std::optional<Product> matchProduct(Selector& s, Value value) {
  const Inst* def = s.definition(value);
  if (def == nullptr || s.isScalar(def->def())) return std::nullopt;
  if (def->op == Op::SExt && !fitsUnsigned(s, value))
    return Product{def->use(0), s.constant(1), true};
  if (def->op == Op::Mul) return productOf(s, def->use(0), def->use(1));
  if (def->op != Op::Shl && def->op != Op::AShr) return std::nullopt;
  const uint64_t amount = s.fn.constantOf(def->use(1)).value_or(0);
  if (def->op == Op::Shl && amount >= 1 && amount <= 30) {
    return productOf(s, def->use(0), s.fn.constant(s64, uint64_t{1} << amount));
  }
  if (def->op == Op::AShr && amount >= 2 && amount <= 32 &&
      s.factsOf(def->use(0)).trailingZeros >= 32) {
    return Product{s.high(def->use(0)), s.constant(1U << (32 - amount)), true};
  }
  return std::nullopt;
}

Value addOrSubtract(Selector& s, bool adds, bool isScalar, Value a, Value b) {
  const Value highA = highHalf(s, a);
  const Value highB = highHalf(s, b);
  if (s.constantOf(s.low(b)) == 0) {
    const Value high = emitDirect(s, adds ? Op::Add : Op::Sub, 32, isScalar, {highA, highB});
    return s.merge(isScalar ? Bank::Sgpr : Bank::Vgpr, {s.low(a), high});
  }
  if (isScalar) {
    const Value low = s.salu(adds ? S_ADD_U32 : S_SUB_U32, {s.low(a), s.low(b)});
    return s.merge(Bank::Sgpr, {low, s.salu(adds ? S_ADDC_U32 : S_SUBB_U32, {highA, highB})});
  }
  const Inst& low = s.valuInst(adds ? V_ADD_CO_U32 : V_SUB_CO_U32, {s.low(a), s.low(b)});
  const Value high = s.valu(adds ? V_ADDC_CO_U32 : V_SUBB_CO_U32, {highA, highB, low.def(1)});
  return s.merge(Bank::Vgpr, {low.def(), high});
}

Value selectAdd(Selector& s, const Inst& inst) {
  const bool isScalar = s.isScalar(inst.def());
  for (unsigned side = 2; !isScalar && s.optimizes && s.target.has(V_MAD_U64_U32) && side-- > 0;) {
    // An offset that fits a dword is cheaper to compute there, and memory instructions can add it.
    if (fitsUnsigned(s, inst.use(side)) && s.match(inst.use(side), Op::Mul) == nullptr) continue;
    if (const std::optional<Product> product = matchProduct(s, inst.use(side))) {
      return s.valu(product->multiplyAdd(), {product->a, product->b, inst.use(1 - side)});
    }
  }
  return addOrSubtract(s, true, isScalar, inst.use(0), inst.use(1));
}

Value fullProduct(Selector& s, bool isScalar, const Product& product) {
  if (!isScalar && s.target.has(V_MAD_U64_U32)) {
    return s.valu(product.multiplyAdd(), {product.a, product.b, s.fn.constant(s64, 0)});
  }
  const Op highOp = product.isSigned ? Op::SMulH : Op::UMulH;
  return s.merge(isScalar ? Bank::Sgpr : Bank::Vgpr,
                 {emitDirect(s, Op::Mul, 32, isScalar, {product.a, product.b}),
                  emitDirect(s, highOp, 32, isScalar, {product.a, product.b})});
}

Value selectMultiply(Selector& s, const Inst& inst) {
  const bool isScalar = s.isScalar(inst.def());
  const Value a = inst.use(0);
  const Value b = inst.use(1);
  if (const std::optional<Product> product = productOf(s, a, b)) {
    return fullProduct(s, isScalar, *product);
  }
  const Value lows = fullProduct(s, isScalar, {s.low(a), s.low(b), false});
  const auto cross = [&](Value wide, Value other) {
    const Value high = highHalf(s, wide);
    return s.constantOf(high) == 0 ? Value()
                                   : emitDirect(s, Op::Mul, 32, isScalar, {high, s.low(other)});
  };
  const Value crossA = cross(a, b);
  const Value crossB = cross(b, a);
  Value high = s.high(lows);
  if (crossA && crossB && !isScalar && s.target.has(V_ADD3_U32)) {
    high = s.valu(V_ADD3_U32, {high, crossA, crossB});
  } else {
    for (const Value term : {crossA, crossB}) {
      if (term) high = emitDirect(s, Op::Add, 32, isScalar, {high, term});
    }
  }
  return s.merge(isScalar ? Bank::Sgpr : Bank::Vgpr, {s.low(lows), high});
}

// A shift by 32 or more involves one dword of its operand.
Value shiftAcrossHalves(Selector& s, const Inst& inst, unsigned amount) {
  const bool isScalar = s.isScalar(inst.def());
  const Bank bank = isScalar ? Bank::Sgpr : Bank::Vgpr;
  const Value half = s.dword(inst.use(0), inst.op == Op::Shl ? 0 : 1);
  const auto shifted = [&](unsigned by) {
    return by == 0 ? half : emitDirect(s, inst.op, 32, isScalar, {half, s.constant(by)});
  };
  if (inst.op == Op::Shl) return s.merge(bank, {s.constant(0), shifted(amount - 32)});
  return s.merge(bank, {shifted(amount - 32), inst.op == Op::AShr ? shifted(31) : s.constant(0)});
}

}  // namespace

Value selectWideInteger(Selector& s, const Inst& inst) {
  const bool isScalar = s.isScalar(inst.def());
  const Op op = inst.op == Op::PtrAdd ? Op::Add : inst.op;
  const bool isShift = op == Op::Shl || op == Op::LShr || op == Op::AShr;
  const std::optional<uint64_t> amount = isShift ? s.fn.constantOf(inst.use(1)) : std::nullopt;
  if (amount && (*amount & 32) != 0) return shiftAcrossHalves(s, inst, *amount & 63);

  // The low half of these depends on the low halves alone.
  const bool isModular = !isShift || (op == Op::Shl && amount);
  if (isModular && fitsUnsigned(s, inst.def())) {
    const Value low = emitDirect(s, op, 32, isScalar, {s.low(inst.use(0)), s.low(inst.use(1))});
    return s.merge(isScalar ? Bank::Sgpr : Bank::Vgpr, {low, s.constant(0)});
  }
  switch (op) {
    case Op::Add: return selectAdd(s, inst);
    case Op::Sub: return addOrSubtract(s, false, isScalar, inst.use(0), inst.use(1));
    case Op::Mul: return selectMultiply(s, inst);
    default: return emitDirect(s, op, 64, isScalar, {inst.use(0), s.low(inst.use(1))});
  }
}

void selectCarry(Selector& s, const Inst& inst) {
  const bool adds = inst.op == Op::UAddO || inst.op == Op::UAddE;
  const bool hasCarryIn = inst.useCount == 3;
  const Value a = inst.use(0);
  const Value b = inst.use(1);
  if (s.isScalar(inst.def())) {
    if (hasCarryIn && loadScc(s, inst.use(2))) {
      s.salu(S_CMP_EQ_U32, {s.low(saveScc(s)), s.constant(0)});
    }
    const Opcode opcode =
        hasCarryIn ? (adds ? S_ADDC_U32 : S_SUBB_U32) : (adds ? S_ADD_U32 : S_SUB_U32);
    s.bind(inst.def(0), s.salu(opcode, {a, b}));
    s.bind(inst.def(1), saveScc(s));
    return;
  }
  const Inst& machine = hasCarryIn
                            ? s.valuInst(adds ? V_ADDC_CO_U32 : V_SUBB_CO_U32, {a, b, inst.use(2)})
                            : s.valuInst(adds ? V_ADD_CO_U32 : V_SUB_CO_U32, {a, b});
  s.bind(inst.def(0), machine.def(0));
  s.bind(inst.def(1), machine.def(1));
}

}  // namespace gcnc::isel
