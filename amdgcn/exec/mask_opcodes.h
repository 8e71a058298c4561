// The scalar opcodes that work on a lane mask, for each wave size.
#pragma once

#include "gcnc/amdgcn/isa/target.h"

namespace gcnc::exec {

struct MaskOpcodes {
  isa::Opcode move;
  isa::Opcode bitAnd;
  isa::Opcode andNot;
  isa::Opcode bitOr;
  isa::Opcode andSaveExec;
  isa::Opcode andNotSaveExec;  // from gfx9
};

constexpr MaskOpcodes maskOpcodesFor(const isa::Target& target) {
  using enum isa::Opcode;
  if (target.waveSize == 32)
    return {S_MOV_B32, S_AND_B32, S_ANDN2_B32, S_OR_B32, S_AND_SAVEEXEC_B32, S_ANDN1_SAVEEXEC_B32};
  return {S_MOV_B64, S_AND_B64, S_ANDN2_B64, S_OR_B64, S_AND_SAVEEXEC_B64, S_ANDN1_SAVEEXEC_B64};
}

}  // namespace gcnc::exec
