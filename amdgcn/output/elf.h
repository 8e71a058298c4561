// A code object as a relocatable ELF file.
#pragma once

#include <cstdint>
#include <vector>

#include "gcnc/amdgcn/output/code_object.h"
#include "gcnc/support/arena.h"

namespace gcnc::output {

// The result is the only allocation outside `scratch`.
std::vector<uint8_t> writeElf(const CodeObject& object, Arena& scratch);

}  // namespace gcnc::output
