// Float operations that are more than a row of direct.cc.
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
  return s.valu(opcode, {product.neg ? -a : a, s.floatSource(multiply->use(1)), addend});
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
