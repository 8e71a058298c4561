// Variables to SSA. It lives in ir/ because making a graph reducible needs it too.
#pragma once

#include "gcnc/ir/variables.h"

namespace gcnc::opt {

using ir::promoteVariables;

}  // namespace gcnc::opt
