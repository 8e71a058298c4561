// gcnc -disassemble.
#pragma once

#include <string>

#include "gcnc/tools/compiler/input.h"

namespace gcnc::tools {

// The file holds raw code, or is an ELF object, which names its own chip.
std::string disassembleFile(const std::string& path, const InputFlags& flags);

bool isObject(std::string_view bytes);
std::string disassembleObject(std::string_view bytes, const InputFlags& flags);

}  // namespace gcnc::tools
