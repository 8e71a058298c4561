// When two selected memory instructions may change places.
#pragma once

#include "gcnc/amdgcn/abi/machine_op.h"

namespace gcnc::sched {

inline const isa::OpcodeInfo& infoOf(const ir::Inst& inst) {
  return isa::infoOf(abi::toOpcode(inst.op));
}

// Whether no memory access may pass the instruction, in either direction.
inline bool isFence(const ir::Inst& inst) {
  if (isGeneric(inst.op)) return inst.defCount == 0;
  const isa::OpcodeInfo& info = infoOf(inst);
  if (inst.has(abi::kOrdered) || info.has(isa::kSideEffects | isa::kWritesExec | isa::kAtomic))
    return true;
  if (inst.defCount != 0) return inst.defs()[0].isRegister();
  return !info.has(isa::kStores | isa::kWritesScc) && !info.isExport();
}

// Whether the addresses of two accesses differ in their constant offsets alone.
bool haveSameBase(const ir::Inst& a, const ir::Inst& b);

// Whether the order of two accesses, neither of them a fence, may matter.
bool mayConflict(const ir::Inst& a, const ir::Inst& b);

}  // namespace gcnc::sched
