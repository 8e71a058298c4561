// Writes MIR text at any stage. Values are numbered afresh, in the order of their definitions.
#pragma once

#include <string>

#include "gcnc/ir/function.h"

namespace gcnc::mir {

// The globals, then every function.
std::string print(const ir::Module& module);

// One document, which names globals and callees without declaring them.
std::string print(const ir::Function& fn);

}  // namespace gcnc::mir
