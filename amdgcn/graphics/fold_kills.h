// Turns a branch round a Kill or a Demote into its condition.
//
// Front ends end a killed lane's path at the return, which would keep the code between them from
// being seen as one straight run.
//
// Needs:  a canonical control-flow graph, in SSA form.
// Leaves: a graph that may no longer be canonical.
// Costs:  a look at the first instructions of each block of a pixel shader.
#pragma once

#include "gcnc/ir/function.h"

namespace gcnc::graphics {

void foldKills(ir::Function& fn, Arena& scratch);

}  // namespace gcnc::graphics
