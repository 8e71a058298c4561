// Instructions as the text that LLVM's assembler takes.
#pragma once

#include <string>
#include <string_view>

#include "gcnc/amdgcn/isa/instruction.h"
#include "gcnc/amdgcn/isa/target.h"

namespace gcnc::isa {

// The symbols that stand for Fixup::ScratchAddressLow and High.
inline constexpr std::string_view kScratchLowSymbol = "SCRATCH_RSRC_DWORD0";
inline constexpr std::string_view kScratchHighSymbol = "SCRATCH_RSRC_DWORD1";

// Appends one line without its indentation and its end. A branch goes to `label`, or if that is
// empty shows `imm`. An invalid instruction prints too, as well as it can.
void print(const Instruction& inst, const Target& target, std::string& out,
           std::string_view label = {});

std::string toString(const Instruction& inst, const Target& target);
// A register or an inline constant; "off" for none.
std::string toString(Reg reg, Gen gen);

}  // namespace gcnc::isa
