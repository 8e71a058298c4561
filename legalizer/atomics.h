// What an atomic operation computes, and which ones the hardware has.
#pragma once

#include "gcnc/amdgcn/isa/target.h"
#include "gcnc/legalizer/formula.h"

namespace gcnc::legalizer {

// Whether one instruction does an AtomicRmw or AtomicCmpXchg of `type`, if it is aligned.
bool hasAtomicInstruction(Op op, Type type, ir::MemoryAccess access, const isa::Target& target);

// The value that the operation leaves in memory.
Expr applyAtomic(AtomicOp op, Expr old, Expr operand);

}  // namespace gcnc::legalizer
