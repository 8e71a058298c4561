// The opcode of each memory operation in each family of instructions.
#pragma once

#include <cstdint>

#include "gcnc/amdgcn/isa/opcode.h"

namespace gcnc::isel {

enum class Family : uint8_t { Buffer, Flat, Global, Lds };

// `bytes` is 1, 2, 4, 8, 12 or 16.
isa::Opcode loadOpcode(Family family, unsigned bytes, bool isSigned = false);
isa::Opcode storeOpcode(Family family, unsigned bytes);
// `dwords` is a power of two, up to 16.
isa::Opcode scalarLoadOpcode(unsigned dwords);
// `bytes` is 4 or 8. Invalid if the family has no such atomic.
isa::Opcode atomicOpcode(Family family, AtomicOp op, unsigned bytes, bool returns);
isa::Opcode compareSwapOpcode(Family family, unsigned bytes, bool returns);

}  // namespace gcnc::isel
