// Machine instructions inside the IR's instruction record.
//
// Results and operands fill the slots of isa::Instruction in order, with empty operands for the
// slots that are skipped. Implied registers (SCC, M0, EXEC) are not listed. Operands past the
// opcode's last slot only keep values alive. `aux` holds the isa::Modifiers.
#pragma once

#include <bit>

#include "gcnc/amdgcn/isa/instruction.h"
#include "gcnc/ir/inst.h"

namespace gcnc::abi {

// The Inst::flags of a machine instruction. The lowest two bits are its isa::Form.
enum MachineFlag : uint16_t {
  kFormMask = 3,
  kRunsWholeWave = 1 << 2,    // all lanes are enabled for it
  kWritesWholeWave = 1 << 3,  // the result's VGPRs hold something in inactive lanes too
  kKeepsOldValue = 1 << 4,    // the result starts as a copy of the last operand
  kOrdered = 1 << 5,          // a volatile or atomic access
  kUnclobbered = 1 << 6,      // a load that may pass any store
  kLocalMemory = 1 << 7,      // this and the next two: what an access may touch
  kGlobalMemory = 1 << 8,
  kPrivateMemory = 1 << 9,
  kAnyMemory = kLocalMemory | kGlobalMemory | kPrivateMemory,
};

constexpr ir::Op toOp(isa::Opcode opcode) {
  return static_cast<ir::Op>(ir::kGenericOpCount + static_cast<unsigned>(opcode));
}
constexpr isa::Opcode toOpcode(ir::Op op) {
  return static_cast<isa::Opcode>(static_cast<unsigned>(op) - ir::kGenericOpCount);
}

constexpr ir::Operand physical(isa::Reg reg) {
  return ir::Operand::physical(reg.bits(), reg.isVgpr() ? Bank::Vgpr : Bank::Sgpr);
}
constexpr isa::Reg regOf(ir::Operand operand) { return isa::Reg::fromBits(operand.reg); }

// A use of `value` for which it must be in `reg`.
constexpr ir::Operand fixedTo(ir::Value value, isa::Reg reg) {
  ir::Operand operand = value;
  operand.reg = reg.bits();
  return operand;
}

inline isa::Modifiers modifiersOf(const ir::Inst& inst) {
  return std::bit_cast<isa::Modifiers>(inst.aux);
}
inline uint64_t toAux(isa::Modifiers mods) { return std::bit_cast<uint64_t>(mods); }

}  // namespace gcnc::abi
