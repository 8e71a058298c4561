// Lays a Program out and encodes it.
//
// Needs: waits and hazard cures in place.
// Leaves: `image` filled, and in `program` exactly the instructions that the image holds, so that
// printing them with a label for each block gives the same bytes. Short branches still name their
// target blocks. Long branches are spelled out, which may add blocks and raise `sgprCount`. The
// literal of a ConstantData fixup is its final value, and stays a literal however small it is.
// Costs: one walk, and a few more if a branch cannot be encoded as it is.
#pragma once

#include <cstdint>
#include <span>

#include "gcnc/amdgcn/isa/program.h"
#include "gcnc/amdgcn/isa/target.h"

namespace gcnc::assemble {

void assemble(isa::Program& program, std::span<const uint8_t> constantData,
              const isa::Target& target, isa::Image& image, Arena& scratch);

}  // namespace gcnc::assemble
