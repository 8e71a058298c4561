// Machine code as text.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "gcnc/amdgcn/isa/target.h"

namespace gcnc::output {

// A comment for the line at a byte offset.
struct Remark {
  uint64_t offset = 0;
  std::string text;
};

// One instruction a line, with labels for branch targets. Whatever the words are, the text
// assembles to them again: those that are no instruction are shown as data.
// `remarks` lie in the order of their offsets.
std::string disassemble(std::span<const uint32_t> words, const isa::Target& target,
                        std::span<const Remark> remarks = {});

}  // namespace gcnc::output
