#include "gcnc/amdgcn/abi/register_values.h"

#include "gcnc/support/bits.h"

namespace gcnc::abi {
namespace {

using ir::Op;
using ir::s32;
using ir::Value;

bool isPaired(Type type, const isa::Target& target) {
  return type.isVector() && type.elementBits() == 16 && target.gen >= isa::Gen::Gfx8;
}

bool travelsAsF32(const ir::Parameter& parameter, const isa::Target& target) {
  return parameter.isFloat && parameter.type.elementBits() == 16 && target.gen < isa::Gen::Gfx8;
}

Type integersLike(Type type) {
  return Type::vector(type.count(), Type::scalar(type.elementBits()));
}

Value joinScalar(ir::Emitter& out, std::span<const ir::Operand> dwords, Type type) {
  const Type whole = Type::scalar(dwords.size() * 32);
  const Value value = dwords.size() == 1 ? dwords[0].value() : out.emit(Op::Merge, whole, dwords);
  return type.bits() == whole.bits() ? reinterpret(out, value, type)
                                     : out.emit(Op::Trunc, type, {value});
}

std::span<const ir::Operand> unmerge(ir::Emitter& out, Value value, Type piece) {
  const unsigned count = out.fn.typeOf(value).bits() / piece.bits();
  if (count == 1) return out.fn.arena.array<ir::Operand>(1, value);
  ir::Inst& inst = out.inst(Op::Unmerge, count, {value});
  for (unsigned i = 0; i < count; ++i) out.define(inst, i, piece);
  return inst.defs();
}

Op extensionOf(const ir::Parameter& result) {
  if (result.extension == ir::Extension::Sign) return Op::SExt;
  const bool isBoolean = result.type.elementBits() == 1;
  return result.extension == ir::Extension::Zero || isBoolean ? Op::ZExt : Op::AnyExt;
}

}  // namespace

unsigned registerCount(Type type, const isa::Target& target) {
  return isPaired(type, target) ? type.dwords() : type.count() * type.element().dwords();
}

Value reinterpret(ir::Emitter& out, Value value, Type type) {
  const Type from = out.fn.typeOf(value);
  if (from == type) return value;
  if (from.isPointer()) value = out.emit(Op::PtrToInt, integersLike(from), {value});
  if (integersLike(from) != integersLike(type))
    value = out.emit(Op::Bitcast, integersLike(type), {value});
  return type.isPointer() ? out.emit(Op::IntToPtr, type, {value}) : value;
}

Value joinDwords(ir::Emitter& out, std::span<const ir::Operand> dwords,
                 const ir::Parameter& parameter, const isa::Target& target, Arena& scratch) {
  const Type type = parameter.type;
  const Type element = type.element();
  if (type.isVector() && fillsRegisters(type, target) && dwords.size() <= Type::kMaxElements) {
    const Value tuple = dwords.size() == 1
                            ? dwords[0].value()
                            : out.emit(Op::BuildVector, Type::vector(dwords.size(), s32), dwords);
    return reinterpret(out, tuple, type);
  }

  const std::span<ir::Operand> elements = scratch.array<ir::Operand>(type.count());
  for (unsigned i = 0; i < elements.size(); ++i) {
    if (travelsAsF32(parameter, target)) {
      elements[i] = out.emit(Op::FPTrunc, element, {dwords[i]});
    } else if (isPaired(type, target)) {
      const ir::Operand pair = dwords[i / 2];
      elements[i] =
          out.emit(Op::Trunc, element,
                   {i % 2 == 0 ? pair : out.emit(Op::LShr, s32, {pair, out.fn.constant(s32, 16)})});
    } else {
      elements[i] =
          joinScalar(out, dwords.subspan(i * element.dwords(), element.dwords()), element);
    }
  }
  return type.isVector() ? out.emit(Op::BuildVector, type, elements) : elements[0].value();
}

void splitIntoDwords(ir::Emitter& out, Value value, const ir::Parameter& result,
                     const isa::Target& target, Vec<ir::Operand>& dwords) {
  const Type type = result.type;
  if (type.isVector() && fillsRegisters(type, target) && type.dwords() <= Type::kMaxElements) {
    dwords.append(unmerge(out, reinterpret(out, value, Type::vector(type.dwords(), s32)), s32));
    return;
  }

  const std::span<const ir::Operand> elements = unmerge(out, value, type.element());
  const Type whole = Type::scalar(type.element().dwords() * 32);
  for (unsigned i = 0; i < elements.size(); ++i) {
    const Value element = elements[i].value();
    if (travelsAsF32(result, target)) {
      dwords.push_back(out.emit(Op::FPExt, s32, {element}));
    } else if (isPaired(type, target) && i + 1 < elements.size()) {
      dwords.push_back(out.emit(Op::Merge, s32, {element, elements[++i]}));
    } else {
      const Value padded = type.elementBits() == whole.bits()
                               ? reinterpret(out, element, whole)
                               : out.emit(extensionOf(result), whole, {element});
      dwords.append(unmerge(out, padded, s32));
    }
  }
}

}  // namespace gcnc::abi
