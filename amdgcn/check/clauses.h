// The part of checkHazards() that is about runs of memory instructions.
#pragma once

#include "gcnc/amdgcn/isa/program.h"
#include "gcnc/amdgcn/isa/target.h"

namespace gcnc::check {

void checkClauses(const isa::Program& program, const isa::Target& target);

}  // namespace gcnc::check
