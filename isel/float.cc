// Float operations that are more than a row of direct.cc.
#include <algorithm>
#include <bit>

#include "gcnc/amdgcn/isa/constants.h"
#include "gcnc/amdgcn/isa/fields.h"
#include "gcnc/isel/routines.h"

namespace gcnc::isel {
namespace {

using enum Opcode;

Opcode bySize(unsigned bits, Opcode half, Opcode single, Opcode wide) {
  return bits == 16 ? half : bits == 32 ? single : wide;
}

// Invalid where a multiply and an add are faster apart.
Opcode contractionOpcode(const Selector& s, unsigned bits) {
  if (bits != 32) return bits == 16 ? V_FMA_F16 : V_FMA_F64;
  if (!s.fn.attributes.floatMode.keepsDenormals32 && s.target.has(V_MAD_F32)) return V_MAD_F32;
  return s.target.has(isa::Feature::FastFma32) ? V_FMA_F32 : Invalid;
}

constexpr uint32_t kSignOfSingle = 0x80000000;

// The bits of a constant that would need a literal, with its sign applied.
std::optional<uint32_t> literalOf(Selector& s, Source source) {
  const std::optional<uint64_t> bits = s.constantOf(source.value);
  if (!bits || isa::inlineConstant(*bits, isa::OperandKind::F32, s.target)) return std::nullopt;
  return (source.abs ? *bits & ~kSignOfSingle : *bits) ^ (source.neg ? kSignOfSingle : 0);
}

// Before gfx10 only two forms of v_mad_f32 hold a literal, and neither takes an SGPR or modifiers.
Value multiplyAdd(Selector& s, Opcode opcode, Source a, Source b, Source c) {
  if (opcode != V_MAD_F32 || s.target.hasVop3Literals()) return s.valu(opcode, {a, b, c});
  const auto isPlain = [&](Source source) {
    return !source.neg && !source.abs && s.isVgpr(source.value);
  };
  if (!s.isVgpr(a.value)) std::swap(a, b);
  if (a.neg && s.constantOf(b.value)) {
    a = -a;
    b = -b;
  }
  const std::optional<uint32_t> factor = literalOf(s, b);
  const std::optional<uint32_t> addend = literalOf(s, c);
  if (!isPlain(a) || !(factor || addend)) return s.valu(opcode, {a, b, c});
  if (factor && addend) {
    // Apart, they flush denormals only if the mode does.
    if (s.fn.attributes.floatMode.keepsDenormals32) return s.valu(opcode, {a, b, c});
    return s.valu(V_ADD_F32, {c, s.valu(V_MUL_F32, {b, a})});
  }
  if (factor && isPlain(c)) {
    const Operand uses[] = {s.get(a.value), Operand::immediate(*factor), s.get(c.value)};
    return s.emit(V_MADMK_F32, s32, Bank::Vgpr, uses).def();
  }
  if (addend && !b.neg && !b.abs && (s.isVgpr(b.value) || s.constantOf(b.value))) {
    const Operand uses[] = {s.operandFor(b.value, isa::OperandKind::F32), s.get(a.value),
                            Operand::immediate(*addend)};
    return s.emit(V_MADAK_F32, s32, Bank::Vgpr, uses).def();
  }
  return s.valu(opcode, {a, b, c});
}

// These always give a canonical float, by one instruction that takes output modifiers.
bool takesOutputModifiers(Op op) {
  constexpr Op kOps[] = {Op::FAdd,  Op::FSub,  Op::FMul,   Op::Fma,    Op::FMad,
                         Op::Rcp,   Op::Rsq,   Op::SqrtHw, Op::Exp2Hw, Op::Log2Hw,
                         Op::SinHw, Op::CosHw, Op::Fract};
  return std::ranges::find(kOps, op) != std::end(kOps);
}

// Computes `value` again, scaled or clamped. The first instruction is then left without a use.
Value withOutputModifiers(Selector& s, Value value, Modifiers added) {
  const Op op = s.fn.defOf(value).op;
  const Inst* generic = takesOutputModifiers(op) ? s.matchOnlyUse(value, op) : nullptr;
  if (generic == nullptr || generic->block != &s.block()) return {};
  const Inst& first = s.fn.defOf(s.get(value));
  if (isGeneric(first.op)) return {};
  Modifiers mods = abi::modifiersOf(first);
  const bool hasLiteral = std::ranges::any_of(first.uses(), &Operand::isImmediate);
  if (mods.clamp || (mods.omod && added.omod) || (hasLiteral && !s.target.hasVop3Literals()))
    return {};
  mods.omod |= added.omod;
  mods.clamp = added.clamp;
  Inst& second = s.emit(abi::toOpcode(first.op), s32, Bank::Vgpr, first.uses(), mods);
  second.flags = first.flags;
  return second.def();
}

std::optional<float> singleOf(const Selector& s, Value value) {
  const std::optional<uint64_t> bits = s.fn.constantOf(s.withoutCasts(value));
  return bits ? std::optional(std::bit_cast<float>(static_cast<uint32_t>(*bits))) : std::nullopt;
}

// The clamp bit makes +0 of a NaN, as the median does, and of -0.
Value clampToUnit(Selector& s, const Inst& inst, Value value, Value low, Value high) {
  if (!inst.has(ir::kNoSignedZeros) || singleOf(s, low) != 0.0F || singleOf(s, high) != 1.0F)
    return {};
  return withOutputModifiers(s, value, {.clamp = 1});
}

// v_mad_f32 rounds twice, so with denormals flushed it equals the two instructions exactly.
Value fuseMultiplyAdd(Selector& s, const Inst& inst, Source product, Source addend) {
  const Opcode opcode = contractionOpcode(s, s.bitsOf(inst.def()));
  const Inst* multiply = s.matchOnlyUse(product.value, Op::FMul);
  if (opcode == Invalid || multiply == nullptr || product.abs || inst.has(ir::kModeDependent) ||
      (opcode != V_MAD_F32 &&
       !(inst.has(ir::kAllowContract) && multiply->has(ir::kAllowContract)))) {
    return {};
  }
  const Source a = s.floatSource(multiply->use(0));
  return multiplyAdd(s, opcode, product.neg ? -a : a, s.floatSource(multiply->use(1)), addend);
}

struct Conversion {
  Op op;
  unsigned fromBits;
  unsigned toBits;
  Opcode opcode;
};

constexpr Conversion kConversions[] = {
    {Op::SIToFP, 32, 32, V_CVT_F32_I32},  {Op::UIToFP, 32, 32, V_CVT_F32_U32},
    {Op::FPToSI, 32, 32, V_CVT_I32_F32},  {Op::FPToUI, 32, 32, V_CVT_U32_F32},
    {Op::SIToFP, 32, 64, V_CVT_F64_I32},  {Op::UIToFP, 32, 64, V_CVT_F64_U32},
    {Op::FPToSI, 64, 32, V_CVT_I32_F64},  {Op::FPToUI, 64, 32, V_CVT_U32_F64},
    {Op::FPExt, 16, 32, V_CVT_F32_F16},   {Op::FPExt, 32, 64, V_CVT_F64_F32},
    {Op::FPTrunc, 32, 16, V_CVT_F16_F32}, {Op::FPTrunc, 64, 32, V_CVT_F32_F64},
};

// One byte of a dword to f32.
Value convertByte(Selector& s, Value value) {
  constexpr Opcode kByByte[] = {V_CVT_F32_UBYTE0, V_CVT_F32_UBYTE1, V_CVT_F32_UBYTE2,
                                V_CVT_F32_UBYTE3};
  const Inst* def = s.definition(value);
  if (def == nullptr || def->useCount < 2) return {};
  const auto is = [&](unsigned index, uint64_t bits) {
    return def->uses()[index].isValue() && s.fn.constantOf(def->use(index)) == bits;
  };
  if (def->op == Op::And && is(1, 0xff)) return s.valu(kByByte[0], {def->use(0)});
  if (def->op == Op::LShr && is(1, 24)) return s.valu(kByByte[3], {def->use(0)});
  for (unsigned byte = 0; def->op == Op::Ubfe && is(2, 8) && byte < 4; ++byte) {
    if (is(1, uint64_t{byte} * 8)) return s.valu(kByByte[byte], {def->use(0)});
  }
  return {};
}

}  // namespace

Value selectFloatAdd(Selector& s, const Inst& inst) {
  const unsigned bits = s.bitsOf(inst.def());
  const Source a = s.floatSource(inst.use(0));
  const Source b = inst.op == Op::FSub ? -s.floatSource(inst.use(1)) : s.floatSource(inst.use(1));
  if (const Value fused = fuseMultiplyAdd(s, inst, a, b)) return fused;
  if (const Value fused = fuseMultiplyAdd(s, inst, b, a)) return fused;
  // Without modifiers, the short encoding is possible.
  if (bits != 64 && a.neg != b.neg) {
    const Opcode subtract = bits == 16 ? V_SUB_F16 : V_SUB_F32;
    return b.neg ? s.valu(subtract, {a, -b}) : s.valu(subtract, {b, -a});
  }
  return s.valu(bySize(bits, V_ADD_F16, V_ADD_F32, V_ADD_F64), {a, b});
}

// The output multiplier works only outside IEEE mode with denormals flushed, and makes +0 of -0.
Value selectFloatMultiply(Selector& s, const Inst& inst) {
  if (s.bitsOf(inst.def()) != 32 || inst.has(ir::kModeDependent)) return {};
  if (inst.op == Op::FMad) {
    return multiplyAdd(s, V_MAD_F32, s.floatSource(inst.use(0)), s.floatSource(inst.use(1)),
                       s.floatSource(inst.use(2)));
  }
  const ir::FloatMode mode = s.fn.attributes.floatMode;
  if (mode.isIeee || mode.keepsDenormals32 || !inst.has(ir::kNoSignedZeros)) return {};
  const std::optional<float> factor = singleOf(s, inst.use(1));
  const unsigned omod = factor == 2.0F ? 1 : factor == 4.0F ? 2 : factor == 0.5F ? 3 : 0;
  return omod != 0 ? withOutputModifiers(s, inst.use(0), {.omod = omod}) : Value();
}

// In IEEE mode the three-operand forms treat a signaling NaN in ways of their own.
Value selectFloatMinMax(Selector& s, const Inst& inst) {
  if (s.bitsOf(inst.def()) != 32 || s.fn.attributes.floatMode.isIeee) return {};
  if (inst.op == Op::FMed3) return clampToUnit(s, inst, inst.use(0), inst.use(1), inst.use(2));
  const Opcode opcode = inst.op == Op::FMinHw ? V_MIN3_F32 : V_MAX3_F32;
  for (const unsigned side : {0, 1}) {
    const Inst* inner = s.matchOnlyUse(inst.use(side), inst.op);
    if (inner == nullptr) continue;
    const Source a = s.floatSource(inner->use(0));
    const Source b = s.floatSource(inner->use(1));
    const Source c = s.floatSource(inst.use(1 - side));
    if (s.fitsConstantBus(opcode, {a.value, b.value, c.value})) return s.valu(opcode, {a, b, c});
  }
  // max(x, 0) and min(x, 1) each leave the other side open, so only the pair is a clamp.
  const Inst* lower = inst.op == Op::FMinHw ? s.matchOnlyUse(inst.use(0), Op::FMaxHw) : nullptr;
  return lower != nullptr ? clampToUnit(s, inst, lower->use(0), lower->use(1), inst.use(1))
                          : Value();
}

Value selectSignOperation(Selector& s, const Inst& inst) {
  const unsigned bits = s.bitsOf(inst.def());
  const Value value = inst.use(0);
  if (inst.op == Op::FCanonicalize) {
    const uint64_t one = bits == 16 ? 0x3c00 : bits == 32 ? 0x3f800000 : 0x3ff0000000000000;
    return emitDirect(s, Op::FMul, bits, false, {s.fn.constant(Type::scalar(bits), one), value});
  }
  const bool isScalar = s.isScalar(inst.def());
  const unsigned top = bits == 64 ? 1 : 0;
  const uint32_t sign = bits == 16 ? 0x8000 : 0x80000000;
  Value result = s.dword(value, top);
  if (inst.op == Op::FCopySign) {
    result = s.valu(V_BFI_B32, {s.constant(sign - 1), result, s.dword(inst.use(1), top)});
  } else if (inst.op == Op::FNeg) {
    result = emitDirect(s, Op::Xor, 32, isScalar, {result, s.constant(sign)});
  } else {
    result = emitDirect(s, Op::And, 32, isScalar, {result, s.constant(sign - 1)});
  }
  return top == 0 ? result : s.merge(isScalar ? Bank::Sgpr : Bank::Vgpr, {s.low(value), result});
}

Value selectConversion(Selector& s, const Inst& inst) {
  const Value value = inst.use(0);
  const unsigned toBits = s.bitsOf(inst.def());
  const bool isFromInteger = inst.op == Op::SIToFP || inst.op == Op::UIToFP;
  if (isFromInteger && toBits == 32) {
    if (const Value converted = convertByte(s, value)) return converted;
  }
  for (const Conversion& row : kConversions) {
    if (row.op == inst.op && row.fromBits == s.bitsOf(value) && row.toBits == toBits) {
      return s.valu(row.opcode, {isFromInteger ? value : s.floatSource(value)});
    }
  }
  GCNC_UNREACHABLE("a conversion that is not legal");
}

// The instruction tells which operand to scale by the register that its first source repeats.
void selectDivScale(Selector& s, const Inst& inst) {
  const Opcode opcode = s.bitsOf(inst.def()) == 64 ? V_DIV_SCALE_F64 : V_DIV_SCALE_F32;
  Value numerator = inst.use(0);
  Value denominator = inst.use(1);
  const bool scalesNumerator = inst.immediate(2) != 0;
  const auto fits = [&] {
    return s.fitsConstantBus(opcode, {numerator, denominator}) && !s.fn.isUndef(s.get(numerator)) &&
           !s.fn.isUndef(s.get(denominator));
  };
  if (!fits()) numerator = s.inVgpr(numerator);
  if (!fits()) denominator = s.inVgpr(denominator);
  const Inst& machine =
      s.valuInst(opcode, {scalesNumerator ? numerator : denominator, denominator, numerator});
  s.bind(inst.def(0), machine.def(0));
  s.bind(inst.def(1), machine.def(1));
}

Value selectDivFmas(Selector& s, const Inst& inst) {
  const Opcode opcode = s.bitsOf(inst.def()) == 64 ? V_DIV_FMAS_F64 : V_DIV_FMAS_F32;
  Inst& machine = s.valuInst(opcode, {s.floatSource(inst.use(0)), s.floatSource(inst.use(1)),
                                      s.floatSource(inst.use(2)), inst.use(3)});
  machine.uses()[3] = abi::fixedTo(machine.use(3), isa::Reg::vcc(s.target.maskDwords()));
  return machine.def();
}

void selectSetDenormals(Selector& s, const Inst& inst) {
  constexpr unsigned kKeep = 3;  // in both inputs and results
  constexpr unsigned kSingleDenormalBit = 4;
  const unsigned single = inst.immediate(0) != 0 ? kKeep : 0;
  if (s.target.has(S_DENORM_MODE)) {
    const unsigned others = s.fn.attributes.floatMode.keepsDenormals16And64 ? kKeep : 0;
    s.emitEffect(S_DENORM_MODE, {}, {.imm = static_cast<int32_t>(single | others << 2)});
  } else {
    const isa::HwReg field{isa::HwReg::kMode, kSingleDenormalBit, 2};
    s.emitEffect(S_SETREG_IMM32_B32, {Operand::immediate(single)}, {.imm = field.pack()});
  }
}

}  // namespace gcnc::isel
