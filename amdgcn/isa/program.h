// A function as plain machine instructions, from register allocation to encoding, and as bytes.
#pragma once

#include <cstdint>
#include <span>

#include "gcnc/amdgcn/isa/instruction.h"
#include "gcnc/support/vec.h"

namespace gcnc::isa {

// Blocks lie in `code` in the order of their numbers, and may be empty. Only the last two
// instructions of a block may be branches; a block that does not end in s_branch, s_endpgm or
// s_setpc_b64 falls through to the next, and the last one to whatever follows the program.
// SCC is never live from one block into another.
struct Program {
  explicit Program(Arena& arena) : code(arena), blockStarts(arena) {}

  uint32_t blockCount() const { return blockStarts.size(); }
  uint32_t blockEnd(uint32_t block) const {
    return block + 1 < blockCount() ? blockStarts[block + 1] : code.size();
  }
  std::span<const Instruction> block(uint32_t block) const {
    return {code.data() + blockStarts[block], code.data() + blockEnd(block)};
  }

  Vec<Instruction> code;
  Vec<uint32_t> blockStarts;

  // One more than the highest register that the code names or the ABI initializes, without VCC.
  uint16_t sgprCount = 0;
  uint16_t vgprCount = 0;
  bool usesVcc = false;
  // A pair that is dead between blocks, for long branches. It may lie above `sgprCount`.
  Reg spareSgprs;
  // Scratch memory for each lane: stack objects, then spill slots.
  uint32_t scratchBytes = 0;
  uint32_t spilledSgprs = 0;
  uint32_t spilledVgprs = 0;
};

// A literal that whoever loads or moves the code must know about. A ConstantData literal is already
// right for the Image's layout: whoever moves the data away from the code adds the distance.
struct Relocation {
  uint32_t offset = 0;  // of the literal, in bytes
  Fixup kind = Fixup::None;

  bool operator==(const Relocation&) const = default;
};

// An assembled Program: its instructions, then padding, then constant data. It runs from any
// address that is a multiple of kAlignment.
struct Image {
  static constexpr uint32_t kAlignment = 256;

  explicit Image(Arena& arena) : words(arena), relocations(arena) {}

  Vec<uint32_t> words;
  uint32_t codeBytes = 0;           // of the instructions alone
  uint32_t constantDataOffset = 0;  // the end of `words` if there is no data
  Vec<Relocation> relocations;      // by rising offset
};

}  // namespace gcnc::isa
