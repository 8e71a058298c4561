// Runs generic IR with wave semantics. It is the reference for what a function means, and shares no
// logic with the compiler.
//
// Lanes that part meet again as early as they can: a block runs once all lanes that can reach it
// without going round a loop have, and a loop runs until all its lanes have left it.
//
// Every bit carries a mark that says whether it is undefined: poison, the result of a division by
// zero, the upper bits of AnyExt, the sign and payload of a computed NaN. Such a bit still has a
// value, which is the hardware's where there is one and junk otherwise. So to test a rewrite, run
// the function before and after it, and ask whether the first result allows() the second.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "gcnc/ir/function.h"
#include "gcnc/sim/memory.h"

namespace gcnc::abi {
struct Frame;
}  // namespace gcnc::abi

namespace gcnc::sim {

// A value of any type, packed from bit 0 of the first word up. Missing words are zero.
struct Bits {
  Bits() = default;
  Bits(uint64_t word) : words{word} {}  // NOLINT(google-explicit-constructor): for argument lists
  explicit Bits(std::vector<uint64_t> words) : words(std::move(words)) {}

  uint64_t low() const { return words.empty() ? 0 : words[0]; }
  bool isDefined() const;
  // True if `actual` has the same value in every bit that is defined here.
  bool allows(const Bits& actual) const;

  std::vector<uint64_t> words;
  std::vector<uint64_t> undefined;
};

// Hexadecimal, with ? for a digit that has an undefined bit.
std::string toString(const Bits& bits);

struct InterpreterOptions {
  unsigned waveSize = 64;
  unsigned generation = 9;         // 6 to 10; a few of the hardware's operations depend on it
  uint64_t approximationSeed = 0;  // see approximate() in arithmetic.h
  uint32_t constant32HighBits = 0;
  uint64_t maxInstructions = 100'000'000;  // for each wave
  // P10, P20 and P0 of each channel of each attribute, for interpolation.
  std::span<const std::array<float, 3>> interpolants;
};

struct Outcome {
  // Whether the results say anything about what the compiled function must do.
  bool isMeaningful() const { return fault.empty() && undefinedBehavior.empty(); }

  // What stopped the run: an access out of bounds, a trap, too many instructions.
  std::string fault;
  // The first branch or address that depended on an undefined bit, or the like. The run goes on.
  std::string undefinedBehavior;
  // An operation ran whose result the compiler may round differently, such as FExp or FMulAdd.
  bool isInexact = false;
  // The bytes of the Memory that hold undefined bits at the end, and which bits those are.
  std::unordered_map<uint64_t, uint8_t> undefinedBytes;
  uint64_t instructions = 0;  // run by all waves
};

struct Evaluation : Outcome {
  // True if `actual`, from a rewritten function, gives results that these allow.
  bool allows(const Evaluation& actual) const;

  // The operands of Return, after the values of any copies to registers and of any exports.
  std::vector<Bits> results;
};

// Runs a function in one lane. `arguments` are those of its parameters or, if it has none, of its
// copies from registers in turn. Loads and stores go to `memory`.
Evaluation evaluate(const ir::Function& fn, const std::vector<Bits>& arguments,
                    Memory* memory = nullptr, const InterpreterOptions& options = {});

// The same for the first lanes of a wave, each with its own arguments. All get the same Outcome.
std::vector<Evaluation> evaluateWave(const ir::Function& fn,
                                     const std::vector<std::vector<Bits>>& argumentsOfLanes,
                                     Memory* memory = nullptr,
                                     const InterpreterOptions& options = {});

struct KernelLaunch {
  std::array<uint32_t, 3> gridSize{1, 1, 1};  // in workitems
  std::array<uint32_t, 3> workgroupSize{1, 1, 1};
  std::vector<Bits> arguments;
  uint32_t dynamicLdsBytes = 0;
  // What the intrinsics of these names return, for a kernel that uses them.
  uint64_t dispatchPtr = 0;
  uint64_t queuePtr = 0;
  uint64_t kernargPtr = 0;
  uint64_t implicitArgPtr = 0;
  // For a kernel whose convention has been lowered. It reads its arguments from `kernargPtr`.
  const abi::Frame* frame = nullptr;
};

// Workgroups run in turn, and so do a workgroup's waves from one barrier to the next.
Outcome interpretKernel(const ir::Function& kernel, const KernelLaunch& launch, Memory& memory,
                        const InterpreterOptions& options = {});

}  // namespace gcnc::sim
