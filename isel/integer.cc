// Integer arithmetic of up to 32 bits, and bitwise logic of every width.
#include <array>

#include "gcnc/isel/routines.h"
#include "gcnc/support/bits.h"

namespace gcnc::isel {
namespace {

using enum Opcode;

// outer(inner(a, b), c) as one vector instruction with sources a, b, c.
struct Fusion {
  Op outer;
  Op inner;
  Opcode opcode;
};

constexpr Fusion kFusions[] = {
    {Op::Add, Op::Shl, V_LSHL_ADD_U32},   {Op::Add, Op::Add, V_ADD3_U32},
    {Op::Add, Op::PtrAdd, V_ADD3_U32},    {Op::Add, Op::Xor, V_XAD_U32},
    {Op::Add, Op::MulU24, V_MAD_U32_U24}, {Op::Add, Op::MulI24, V_MAD_I32_I24},
    {Op::Shl, Op::Add, V_ADD_LSHL_U32},   {Op::Or, Op::Shl, V_LSHL_OR_B32},
    {Op::Or, Op::And, V_AND_OR_B32},      {Op::Or, Op::Or, V_OR3_B32},
    {Op::Xor, Op::Xor, V_XOR3_B32},       {Op::SMin, Op::SMin, V_MIN3_I32},
    {Op::SMax, Op::SMax, V_MAX3_I32},     {Op::UMin, Op::UMin, V_MIN3_U32},
    {Op::UMax, Op::UMax, V_MAX3_U32},
};

// The scalar opcodes for a op ~b and ~(a op b), at 32 and 64 bits.
struct NegatedLogic {
  std::array<Opcode, 2> ofOperand;
  std::array<Opcode, 2> ofResult;
};

constexpr NegatedLogic negatedFormsOf(Op op) {
  switch (op) {
    case Op::And: return {{S_ANDN2_B32, S_ANDN2_B64}, {S_NAND_B32, S_NAND_B64}};
    case Op::Or: return {{S_ORN2_B32, S_ORN2_B64}, {S_NOR_B32, S_NOR_B64}};
    default: return {{S_XNOR_B32, S_XNOR_B64}, {S_XNOR_B32, S_XNOR_B64}};
  }
}

// The operation that a 32-bit multiply becomes: the 24-bit ones run at four times the rate.
Op cheapestMultiply(const Selector& s, const Inst& multiply) {
  const ir::BitFacts a = s.factsOf(multiply.use(0));
  const ir::BitFacts b = s.factsOf(multiply.use(1));
  if (a.leadingZeros >= 8 && b.leadingZeros >= 8) return Op::MulU24;
  return a.signCopies >= 8 && b.signCopies >= 8 ? Op::MulI24 : Op::Mul;
}

Value fuseThreeOperands(Selector& s, Op op, const Inst& inst) {
  for (unsigned side = 0; side < (op == Op::Shl ? 1 : 2); ++side) {
    const Inst* inner = s.definition(inst.use(side));
    if (inner == nullptr || inner->useCount != 2 || s.isScalar(inner->def()) ||
        s.matchOnlyUse(inst.use(side), inner->op) == nullptr) {
      continue;
    }
    const Op innerOp = inner->op == Op::Mul ? cheapestMultiply(s, *inner) : inner->op;
    const Value a = inner->use(0);
    const Value b = inner->use(1);
    const Value c = inst.use(1 - side);
    for (const Fusion& fusion : kFusions) {
      if (fusion.outer == op && fusion.inner == innerOp && s.target.has(fusion.opcode) &&
          s.fitsConstantBus(fusion.opcode, {a, b, c})) {
        return s.valu(fusion.opcode, {a, b, c});
      }
    }
  }
  return {};
}

// a * b + c through the low half of a 64-bit multiply-add, which costs no more than the multiply.
// The addend must be free to sit in the low half of a register pair.
Value fuseWideMultiplyAdd(Selector& s, const Inst& inst) {
  if (s.target.gen < Gen::Gfx9) return {};
  for (unsigned side = 0; side < 2; ++side) {
    const Inst* multiply = s.matchOnlyUse(inst.use(side), Op::Mul);
    if (multiply == nullptr || s.isScalar(multiply->def())) continue;
    const Value addend = inst.use(1 - side);
    const Inst& source = s.fn.defOf(s.get(addend));
    const bool needsMove =
        source.block != nullptr && (isGeneric(source.op) || source.block != &s.block());
    if (needsMove ||
        !s.fitsConstantBus(V_MAD_U64_U32, {multiply->use(0), multiply->use(1), addend}))
      continue;
    const Value wide =
        s.constantOf(addend)
            ? s.fn.constant(s64, signExtend(*s.constantOf(addend), 32))
            : s.merge(s.isVgpr(addend) ? Bank::Vgpr : Bank::Sgpr, {addend, s.fn.undef(s32)});
    return s.low(s.valu(V_MAD_U64_U32, {multiply->use(0), multiply->use(1), wide}));
  }
  return {};
}

// a + zext(b), a - zext(b) and the same with sext, through the carry input.
Value fuseCarryIn(Selector& s, Op op, const Inst& inst) {
  for (unsigned side = op == Op::Sub ? 1 : 0; side < 2; ++side) {
    for (const Op extension : {Op::ZExt, Op::SExt}) {
      const Inst* bit = s.matchOnlyUse(inst.use(side), extension);
      if (bit == nullptr || !s.isVgpr(inst.use(1 - side))) continue;
      const bool adds = (op == Op::Add) == (extension == Op::ZExt);
      return s.valu(adds ? V_ADDC_CO_U32 : V_SUBB_CO_U32,
                    {inst.use(1 - side), s.constant(0), bit->use(0)});
    }
  }
  return {};
}

Value fuseScalarShiftAdd(Selector& s, const Inst& inst) {
  constexpr Opcode kByAmount[] = {S_LSHL1_ADD_U32, S_LSHL2_ADD_U32, S_LSHL3_ADD_U32,
                                  S_LSHL4_ADD_U32};
  if (!s.target.has(S_LSHL1_ADD_U32)) return {};
  for (unsigned side = 0; side < 2; ++side) {
    const Inst* shift = s.matchOnlyUse(inst.use(side), Op::Shl);
    const uint64_t amount = shift != nullptr ? s.fn.constantOf(shift->use(1)).value_or(0) : 0;
    if (amount >= 1 && amount <= 4) {
      return s.salu(kByAmount[amount - 1], {shift->use(0), inst.use(1 - side)});
    }
  }
  return {};
}

// The scalar unit has only 32-bit operations, so those that look at the high bits need them right.
Value selectScalar16(Selector& s, const Inst& inst) {
  Value a = inst.use(0);
  Value b = inst.use(1);
  const bool isMinMax = inst.op >= Op::SMin && inst.op <= Op::UMax;
  const bool isSigned = inst.op == Op::AShr || inst.op == Op::SMin || inst.op == Op::SMax;
  if (isMinMax || inst.op == Op::LShr || inst.op == Op::AShr) a = extendScalar(s, a, 16, isSigned);
  if (isMinMax) b = extendScalar(s, b, 16, isSigned);
  return emitDirect(s, inst.op, 32, true, {a, b});
}

Value selectScalarLogic(Selector& s, const Inst& inst, unsigned bits) {
  const unsigned size = bits == 64 ? 1 : 0;
  if (const Value operand = s.matchNot(inst.def())) {
    for (const Op op : {Op::And, Op::Or, Op::Xor}) {
      if (const Inst* inner = s.matchOnlyUse(operand, op);
          inner != nullptr && !s.isVgpr(inner->use(0)) && !s.isVgpr(inner->use(1))) {
        return s.salu(negatedFormsOf(op).ofResult[size], {inner->use(0), inner->use(1)});
      }
    }
    return s.salu(size == 1 ? S_NOT_B64 : S_NOT_B32, {operand});
  }
  // This fold is free, so it does not matter what else uses the `not`.
  for (unsigned side = 2; side-- > 0;) {
    if (const Value operand = s.matchNot(inst.use(side)); operand && !s.isVgpr(operand)) {
      return s.salu(negatedFormsOf(inst.op).ofOperand[size], {inst.use(1 - side), operand});
    }
  }
  return emitDirect(s, inst.op, bits, true, {inst.use(0), inst.use(1)});
}

// One dword of a 64-bit operation, whose constant is often trivial there.
Value logicOfDwords(Selector& s, Op op, bool isScalar, Value a, Value b) {
  if (s.constantOf(a)) std::swap(a, b);
  const std::optional<uint64_t> bits = s.constantOf(b);
  if (bits == 0) return op == Op::And ? b : a;
  if (bits == UINT32_MAX && op != Op::Xor) return op == Op::And ? a : b;
  return emitDirect(s, op, 32, isScalar, {a, b});
}

Value selectVectorLogic32(Selector& s, const Inst& inst) {
  if (const Value operand = s.matchNot(inst.def())) return s.valu(V_NOT_B32, {operand});
  for (unsigned side = 0; side < 2 && inst.op != Op::Xor; ++side) {
    const Value operand = s.matchNot(inst.use(side));
    const Value other = inst.use(1 - side);
    if (!operand || s.isScalar(inst.use(side)) || !s.fitsConstantBus(V_BFI_B32, {operand, other})) {
      continue;
    }
    return inst.op == Op::And ? s.valu(V_BFI_B32, {operand, s.constant(0), other})
                              : s.valu(V_BFI_B32, {operand, other, s.constant(UINT32_MAX)});
  }
  if (s.bitsOf(inst.def()) == 32) {
    if (const Value fused = fuseThreeOperands(s, inst.op, inst)) return fused;
  }
  return emitDirect(s, inst.op, 32, false, {inst.use(0), inst.use(1)});
}

Value scalarBitField(Selector& s, Value value, unsigned offset, unsigned width, bool isSigned) {
  return s.salu(isSigned ? S_BFE_I32 : S_BFE_U32, {value, s.constant(offset | width << 16)});
}

}  // namespace

Value extendScalar(Selector& s, Value value, unsigned bits, bool isSigned) {
  if (const std::optional<uint64_t> known = s.constantOf(value)) {
    return s.constant(isSigned ? signExtend(*known, bits) : *known & lowBits(bits));
  }
  if (!isSigned) return s.salu(S_AND_B32, {value, s.constant(lowBits(bits))});
  if (bits == 8 || bits == 16) return s.salu(bits == 8 ? S_SEXT_I32_I8 : S_SEXT_I32_I16, {value});
  return scalarBitField(s, value, 0, bits, true);
}

Value selectInteger(Selector& s, const Inst& inst) {
  const bool isScalar = s.isScalar(inst.def());
  const Value a = inst.use(0);
  if (inst.op == Op::Ctpop) {
    return isScalar ? s.salu(S_BCNT1_I32_B32, {a}) : s.valu(V_BCNT_U32_B32, {a, s.constant(0)});
  }
  if (inst.op == Op::Abs) {
    if (isScalar) return s.salu(S_ABS_I32, {a});
    return s.valu(V_MAX_I32, {a, emitDirect(s, Op::Sub, 32, false, {s.constant(0), a})});
  }
  const unsigned bits = s.bitsOf(inst.def());
  if (bits == 16 && isScalar) return selectScalar16(s, inst);

  Op op = inst.op == Op::PtrAdd ? Op::Add : inst.op;
  Value fused;
  if (isScalar) {
    if (op == Op::Add) fused = fuseScalarShiftAdd(s, inst);
  } else if (bits == 32 && s.optimizes) {
    if (op == Op::Mul) op = cheapestMultiply(s, inst);
    fused = fuseThreeOperands(s, op, inst);
    if (!fused && op == Op::Add) fused = fuseWideMultiplyAdd(s, inst);
    if (!fused && (op == Op::Add || op == Op::Sub)) fused = fuseCarryIn(s, op, inst);
  }
  return fused ? fused : emitDirect(s, op, bits, isScalar, {a, inst.use(1)});
}

Value selectLogic(Selector& s, const Inst& inst) {
  const bool isScalar = s.isScalar(inst.def());
  if (s.fn.typeOf(inst.def()) == s1) {
    const Value mask = selectScalarLogic(s, inst, s.target.waveSize);
    if (isScalar) s.sccHolds = mask;
    return mask;
  }
  if (s.bitsOf(inst.def()) <= 32) {
    return isScalar ? selectScalarLogic(s, inst, 32) : selectVectorLogic32(s, inst);
  }
  const Value a = inst.use(0);
  const Value b = inst.use(1);
  const std::optional<uint64_t> bits = s.constantOf(b);
  if (isScalar &&
      (!bits || (static_cast<int64_t>(*bits) >= -16 && static_cast<int64_t>(*bits) <= INT32_MAX))) {
    return selectScalarLogic(s, inst, 64);
  }
  return s.merge(isScalar ? Bank::Sgpr : Bank::Vgpr,
                 {logicOfDwords(s, inst.op, isScalar, s.low(a), s.low(b)),
                  logicOfDwords(s, inst.op, isScalar, s.high(a), s.high(b))});
}

Value selectExtension(Selector& s, const Inst& inst) {
  const bool isScalar = s.isScalar(inst.def());
  const Value value = inst.use(0);
  if (inst.op == Op::SExtInReg) {
    const unsigned width = inst.immediate(1);
    if (width >= 32) return value;
    return isScalar ? extendScalar(s, value, width, true)
                    : s.valu(V_BFE_I32, {value, s.constant(0), s.constant(width)});
  }
  if (s.fn.typeOf(value) == s1) {
    return selectSelect(s, inst.def(), value, s.constant(inst.op == Op::ZExt ? 1 : UINT32_MAX),
                        s.constant(0));
  }
  const bool isNonNegative = inst.op == Op::ZExt || s.factsOf(value).leadingZeros != 0;
  const Value high = isNonNegative ? s.constant(0)
                                   : emitDirect(s, Op::AShr, 32, isScalar, {value, s.constant(31)});
  return s.merge(isScalar ? Bank::Sgpr : Bank::Vgpr, {value, high});
}

Value selectBitField(Selector& s, const Inst& inst) {
  if (!s.isScalar(inst.def())) return selectDirect(s, inst);
  const auto amount = [&](unsigned index) { return s.fn.defOf(inst.use(index)).aux & 31; };
  if (inst.op != Op::FShr) {
    return scalarBitField(s, inst.use(0), amount(1), amount(2), inst.op == Op::Sbfe);
  }
  const Value pair = s.merge(Bank::Sgpr, {inst.use(1), inst.use(0)});
  return s.low(s.salu(S_LSHR_B64, {pair, s.constant(amount(2))}));
}

Value selectSaturating(Selector& s, const Inst& inst) {
  const bool adds = inst.op == Op::UAddSat || inst.op == Op::SAddSat;
  const Value a = inst.use(0);
  const Value b = inst.use(1);
  if (s.isScalar(inst.def())) {
    const Value wrapped = s.salu(adds ? S_ADD_U32 : S_SUB_U32, {a, b});
    return s.salu(S_CSELECT_B32, {s.constant(adds ? UINT32_MAX : 0), wrapped});
  }
  Opcode opcode = adds ? V_ADD_I32 : V_SUB_I32;
  if (inst.op == Op::UAddSat || inst.op == Op::USubSat) {
    opcode = s.target.has(V_ADD_U32) ? (adds ? V_ADD_U32 : V_SUB_U32)
                                     : (adds ? V_ADD_CO_U32 : V_SUB_CO_U32);
  }
  return s.valu(opcode, {a, b}, {.clamp = 1});
}

}  // namespace gcnc::isel
