// Where a function's inputs and memory lie, as lowering the calling convention has settled it.
#pragma once

#include <cstdint>

#include "gcnc/amdgcn/abi/kernel_arguments.h"
#include "gcnc/amdgcn/abi/system_inputs.h"
#include "gcnc/amdgcn/isa/instruction.h"
#include "gcnc/support/vec.h"

namespace gcnc::abi {

enum class Ending : uint8_t {
  EndProgram,   // s_endpgm
  FallThrough,  // to a shader part that the driver appends
  Return,       // s_setpc_b64 to the return address
};

// Whether a Callable must leave register `index` of the file as it found it, in every lane. The
// SGPRs that are not striped hold the scratch descriptor, the return address and the stack
// pointers.
constexpr bool isPreservedVgpr(unsigned index) { return index >= 40 && index / 8 % 2 == 1; }
constexpr bool isPreservedSgpr(unsigned index) {
  return index < 4 || (index >= 30 && (index < 40 || index >= 96 || index / 8 % 2 == 0));
}
inline constexpr isa::Reg kReturnAddress = isa::Reg::sgpr(30, 2);

// What a vertex or a pixel shader hands on.
struct Outputs {
  // These two are of Op::Output. A position has four bits, before gaps are closed.
  uint16_t positionChannels = 0;
  uint8_t depthChannels = 0;
  bool killsPixels = false;
  bool endsWithNullExport = false;  // the last block runs only when every lane has been killed
};

struct Frame {
  explicit Frame(Arena& arena) : prologue(arena), scratchPrologue(arena), constantData(arena) {}

  Ending ending = Ending::EndProgram;
  // Registers that hold something at entry, used or not, lie below these.
  uint16_t inputSgprs = 0;
  uint16_t inputVgprs = 0;
  // The allocator hands out registers below these, and none that a Callable must preserve.
  uint16_t sgprLimit = 0;
  uint16_t vgprLimit = 0;
  uint16_t vgprCeiling = 0;  // the most that `vgprLimit` may be raised to

  SystemInputs inputs;
  Outputs outputs;
  KernelArguments kernelArguments;  // empty but for a kernel
  bool usesFlatScratch = false;

  uint32_t ldsBytes = 0;
  uint32_t stackBytes = 0;  // of stack objects, for each lane; spill slots follow

  // Scratch is reached with MUBUF through this descriptor. A private pointer is the offset itself;
  // spill slots are relative to `stackPointer`, which only a Callable has.
  isa::Reg scratchDescriptor;
  isa::Reg stackPointer;

  // Both run first, before any input has moved, and keep every input that the function reads.
  // The second is left out, and the descriptor's registers are free, if nothing uses scratch.
  Vec<isa::Instruction> prologue;
  Vec<isa::Instruction> scratchPrologue;

  Vec<uint8_t> constantData;  // follows the code
};

}  // namespace gcnc::abi
