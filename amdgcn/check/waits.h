// Checks that no register is touched while memory or an export may still write or read it.
// Shares no logic with the pass that inserts the waits.
//
// Needs: a Program that checkOperands() accepts, before long branches are spelled out.
// Leaves: nothing changed; the first fault is thrown as an Internal error.
// Costs: for each instruction, a walk over the operations in flight; loops are walked again.
#pragma once

#include "gcnc/amdgcn/isa/program.h"
#include "gcnc/amdgcn/isa/target.h"

namespace gcnc::check {

// A callable function starts with anything in flight.
void checkWaits(const isa::Program& program, const isa::Target& target, bool isCallable,
                Arena& scratch);

}  // namespace gcnc::check
