// The buffers and arguments of one run, for the interpreter and the simulator alike.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "gcnc/sim/interpreter/interpreter.h"
#include "gcnc/sim/simulator.h"
#include "gcnc/tests/random/generate.h"

namespace gcnc::random {

// What a run has left in the buffers.
struct Result {
  sim::Memory memory;
  sim::Outcome outcome;  // of the simulator, only the fault
};

class Launch {
 public:
  Launch(const Scenario& scenario, const ir::Function& kernel);

  // `frame` is null until the convention has been lowered.
  Result interpret(const ir::Function& kernel, const abi::Frame* frame) const;
  Result simulate(std::span<const uint8_t> elf, bool traces) const;

  // Empty if `expected` allows `actual`.
  std::string difference(Result& expected, Result& actual) const;

 private:
  const Scenario& scenario_;
  sim::Memory memory_;
  std::array<uint64_t, kBufferCount> buffers_{};
  std::vector<sim::Bits> arguments_;
  sim::Dispatch dispatch_;
};

}  // namespace gcnc::random
