// Checks that IR keeps its rules. A broken rule throws a CompileError of the given kind: bad input
// is InvalidInput, and what a pass has left is Internal.
//
// From Stage::Legalized on, types need only agree in size, and at Stage::Selected they are not
// looked at. Of a machine instruction, only the values that it defines and uses are checked.
#pragma once

#include "gcnc/ir/function.h"
#include "gcnc/support/error.h"

namespace gcnc::ir {

// Operands, types, immediates and `aux`, in time linear in the operands. The instruction need not
// lie in a block yet, but its results must be named.
void verifyInstruction(const Function& fn, const Inst& inst,
                       ErrorKind kind = ErrorKind::InvalidInput);

// Every instruction, and blocks, edges, phis and dominance; all that canonical_cfg.h promises too,
// if the function claims it. Time is near-linear.
void verify(const Function& fn, Arena& scratch, ErrorKind kind = ErrorKind::InvalidInput);

// The globals and every function.
void verify(const Module& module, Arena& scratch, ErrorKind kind = ErrorKind::InvalidInput);

// The largest value of the nth immediate of a generic operation, counting immediates only.
uint32_t immediateLimit(Op op, unsigned nth);

}  // namespace gcnc::ir
