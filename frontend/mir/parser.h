// Reads MIR text, as docs/mir.md describes it. Nothing is folded or shared but equal constants.
#pragma once

#include <string_view>

#include "gcnc/ir/function.h"

namespace gcnc::mir {

// Fills an empty module and verifies it. An error, here or in a later pass, carries its line.
void parse(std::string_view text, ir::Module& module, Arena& scratch);

}  // namespace gcnc::mir
