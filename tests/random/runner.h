// Compiles a program with every checker on, and compares the simulator with the interpreter.
#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "gcnc/api/pipeline.h"
#include "gcnc/tests/random/scenario.h"

namespace gcnc::random {

// Fills an empty module. The last function is the kernel, with the parameters of generate.h.
using Source = std::function<void(ir::Module&)>;

struct Verdict {
  enum class Kind : uint8_t {
    Passed,
    BadProgram,    // it is not valid, or the interpreter finds it undefined
    CompileError,  // a refusal, or a checker's finding
    WrongCode,
  };

  Kind kind = Kind::Passed;
  std::string message;
};

struct Statistics {
  // With `listsRules`, also the legality rules that never fired and the opcodes that were emitted.
  std::string report(bool listsRules) const;

  std::vector<uint32_t> sizes;  // in IR instructions
  uint64_t withDivergentLoop = 0;
  uint64_t withSpills = 0;
  uint64_t undefinedBytes = 0;
  std::array<uint64_t, isa::kGenCount> byGeneration{};
  uint64_t inWave32 = 0;
  uint64_t optimized = 0;
  uint64_t withLimits = 0;
  std::vector<uint64_t> legalityRules;
  std::bitset<isa::kOpcodeCount> opcodes;
};

class Runner {
 public:
  Runner();

  // With `lastPass`, compiles only that far and interprets what it leaves.
  Verdict check(const Scenario& scenario, const Source& source,
                const api::Pass* lastPass = nullptr);

  // The first pass after which the interpreter sees wrong code. Null if it is one of those whose
  // work only the simulator can run.
  const api::Pass* blame(const Scenario& scenario, const Source& source);

  Statistics statistics;
  bool traces = false;  // prints each instruction that the simulator runs

 private:
  void count(const Scenario& scenario, const abi::PassContext& compiled);

  api::Workspace workspace_;  // reused, so that stale state shows
};

}  // namespace gcnc::random
