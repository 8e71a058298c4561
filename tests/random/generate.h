// Makes a random kernel whose every result is defined, whatever the order of its waves.
#pragma once

#include <cstdint>

#include "gcnc/ir/function.h"
#include "gcnc/tests/random/scenario.h"

namespace gcnc::random {

// The kernel's first parameters. Plain values of any type follow.
enum Parameter : uint8_t { kRecords, kInput, kConstantInput, kLowInput, kShared, kBufferCount };

// The origin of an instruction that keeps the program free of races, or its results exact, in a way
// that the interpreter cannot check. A reducer may drop it when it is dead, but not change it.
inline constexpr uint32_t kGuardOrigin = 1;

// Of the LDS that each workitem has to itself.
inline constexpr uint32_t kLdsAreaBytes = 64;

// The kernel is the module's last function.
void generate(const Scenario& scenario, ir::Module& module);

}  // namespace gcnc::random
