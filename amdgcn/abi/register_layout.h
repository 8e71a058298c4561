// Decides which register, or which place on the stack, each input and result has.
#pragma once

#include <array>
#include <span>

#include "gcnc/amdgcn/abi/pass_context.h"

namespace gcnc::abi {

// The system values that arrive in registers: the rows of ops.def from WorkitemIdX.
inline constexpr unsigned kSystemValueCount =
    static_cast<unsigned>(ir::Op::ImplicitArgPtr) - static_cast<unsigned>(ir::Op::WorkitemIdX) + 1;

// At least kSystemValueCount for any other operation.
constexpr unsigned systemValueIndex(ir::Op op) {
  return static_cast<unsigned>(op) - static_cast<unsigned>(ir::Op::WorkitemIdX);
}

// What a function's instructions ask for.
struct Needs {
  bool has(ir::Op op) const { return systemValues[systemValueIndex(op)]; }
  void add(ir::Op op) { systemValues[systemValueIndex(op)] = true; }

  std::array<bool, kSystemValueCount> systemValues{};
  bool flatScratch = false;
  std::span<ir::Block*> argumentBlocks;  // each dominates all uses of its argument; null if none
};

// Where one dword lies.
struct Slot {
  isa::Reg reg;  // none for the stack
  uint32_t stackOffset = 0;
};

struct RegisterLayout {
  explicit RegisterLayout(Arena& scratch) : results(scratch) {}

  isa::Reg& of(ir::Op op) { return systemValues[systemValueIndex(op)]; }

  // None where the function's kind has no such value. A kernel's ImplicitArgPtr has none either.
  std::array<isa::Reg, kSystemValueCount> systemValues{};
  std::span<std::span<Slot>> arguments;  // empty for a kernel; one slot for an argument in place
  Vec<isa::Reg> results;
  isa::Reg resultAddress;  // if a Callable's results go through memory instead
  uint32_t stackArgumentBytes = 0;
  uint16_t resultSgprs = 0;  // the results lie below these
  uint16_t resultVgprs = 0;
  isa::Reg flatScratchInit;
  isa::Reg scratchOffset;
};

// Also fills the frame's `inputs`, `inputSgprs` and `inputVgprs`.
RegisterLayout layOutRegisters(PassContext& ctx, const Needs& needs);

}  // namespace gcnc::abi
