// A code object as text, from which LLVM's assembler makes the bytes of writeElf()'s sections.
#pragma once

#include <string>

#include "gcnc/amdgcn/output/code_object.h"

namespace gcnc::output {

std::string writeAssembly(const CodeObject& object);

}  // namespace gcnc::output
