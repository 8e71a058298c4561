// What the atomic opcodes of LDS, buffers and flat memory leave in memory.
#pragma once

#include <cstdint>

#include "gcnc/amdgcn/isa/opcode.h"

namespace gcnc::sim {

// The operands are zero-extended from the opcode's size. `first` and `second` are its data in the
// order of the registers: LDS takes the value to compare with first, and the others take it second.
uint64_t atomicResult(isa::Opcode opcode, uint64_t old, uint64_t first, uint64_t second,
                      bool keepsDenormals);

}  // namespace gcnc::sim
