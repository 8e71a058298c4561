// What the atomic opcodes of LDS, buffers, images and flat memory leave in memory.
#pragma once

#include <cstdint>

#include "gcnc/amdgcn/isa/opcode.h"

namespace gcnc::sim {

// The operands are zero-extended from `bytes`. `first` and `second` are the opcode's data in the
// order of the registers: LDS takes the value to compare with first, and the others take it second.
uint64_t atomicResult(isa::Opcode opcode, unsigned bytes, uint64_t old, uint64_t first,
                      uint64_t second, bool keepsDenormals);

}  // namespace gcnc::sim
