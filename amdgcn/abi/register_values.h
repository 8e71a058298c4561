// Cuts arguments and results into the dwords that they travel in, and joins them again. As in LLVM,
// each element of a vector starts a register, but for pairs of 16 bits from gfx8.
#pragma once

#include <span>

#include "gcnc/amdgcn/isa/target.h"
#include "gcnc/ir/emitter.h"

namespace gcnc::abi {

unsigned registerCount(Type type, const isa::Target& target);

// Whether the registers, read as one tuple, are the value itself.
constexpr bool fillsRegisters(Type type, const isa::Target& target) {
  return type.elementBits() % 32 == 0 ||
         (type.elementBits() == 16 && type.count() % 2 == 0 && target.gen >= isa::Gen::Gfx8);
}

// The same bits as another type of the same size, which may be or hold pointers.
ir::Value reinterpret(ir::Emitter& out, ir::Value value, Type type);

ir::Value joinDwords(ir::Emitter& out, std::span<const ir::Operand> dwords,
                     const ir::Parameter& parameter, const isa::Target& target, Arena& scratch);

void splitIntoDwords(ir::Emitter& out, ir::Value value, const ir::Parameter& result,
                     const isa::Target& target, Vec<ir::Operand>& dwords);

}  // namespace gcnc::abi
