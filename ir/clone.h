// Copies a function into another module, and so into another arena.
#pragma once

#include <span>

#include "gcnc/ir/function.h"

namespace gcnc::ir {

// Values and blocks keep their numbers; functions and globals are not copied, and names are shared.
// The copy does not claim a canonical graph. `prefix` are instructions of `fn` that lie in no
// block's list, and go to the top of the entry block.
Function& clone(const Function& fn, Module& into, std::span<Inst* const> prefix = {});

}  // namespace gcnc::ir
