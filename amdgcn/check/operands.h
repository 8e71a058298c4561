// Checks what can be seen in one instruction at a time.
//
// Needs: a Program, before or after it is assembled.
// Leaves: nothing changed; the first fault is thrown as an Internal error.
// Costs: one walk.
#pragma once

#include "gcnc/amdgcn/isa/program.h"
#include "gcnc/amdgcn/isa/target.h"

namespace gcnc::check {

// Every instruction is valid on the target, names only registers that the program declares, and
// if it is a branch, ends a block and goes to one.
void checkOperands(const isa::Program& program, const isa::Target& target);

// The words of `image` decode to the instructions of `program`, and each branch reaches its block
// with a displacement that the chip gets right.
void checkImage(const isa::Program& program, const isa::Image& image, const isa::Target& target,
                Arena& scratch);

}  // namespace gcnc::check
