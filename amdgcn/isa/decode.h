// Machine words to instructions.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "gcnc/amdgcn/isa/instruction.h"
#include "gcnc/amdgcn/isa/target.h"

namespace gcnc::isa {

struct Decoded {
  // Form::Vop3 only where the opcode also has a shorter encoding. Tied sources and VCC are spelled
  // out. The `imm` of a branch is its displacement in dwords from the next instruction; it and
  // the constant of a kSignExtends opcode are sign-extended.
  Instruction inst;
  unsigned dwords = 0;
};

// The instruction at the start of `words`. Nothing if they end too soon, or hold what an
// Instruction cannot: an opcode that the table or the target lacks, DPP8, an image address in
// scattered registers, or a load straight into LDS.
std::optional<Decoded> decode(std::span<const uint32_t> words, const Target& target);

}  // namespace gcnc::isa
