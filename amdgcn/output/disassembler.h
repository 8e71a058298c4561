// Machine code as text.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "gcnc/amdgcn/isa/target.h"

namespace gcnc::output {

// One instruction a line, with labels for branch targets. Whatever the words are, the text
// assembles to them again: those that are no instruction are shown as data.
std::string disassemble(std::span<const uint32_t> words, const isa::Target& target);

}  // namespace gcnc::output
