// Instructions to machine words. Nothing is checked here: see validate.h.
#pragma once

#include <cstdint>

#include "gcnc/amdgcn/isa/instruction.h"
#include "gcnc/amdgcn/isa/target.h"

namespace gcnc::isa {

inline constexpr unsigned kMaxInstructionDwords = 3;

// Returns the number of dwords that count, of which a literal is the last. `out` must have room
// for kMaxInstructionDwords. A branch takes the low 16 bits of `imm` as its displacement, and
// holds them in the low 16 bits of its dword.
unsigned encode(const Instruction& inst, const Target& target, uint32_t* out);

unsigned encodedDwords(const Instruction& inst, const Target& target);

}  // namespace gcnc::isa
