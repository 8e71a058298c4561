// Runs a few lines of assembly, which LLVM assembles, as one wave.
#pragma once

#include <string>
#include <string_view>

#include "gcnc/sim/simulator.h"

namespace gcnc::sim {

// The object of a kernel `k` with 16 VGPRs, 24 SGPRs, 256 bytes of LDS and wave64. It keeps
// denormals. `directives` go into its descriptor.
std::vector<uint8_t> assembleKernel(std::string_view chip, std::string_view code,
                                    std::string_view directives = "");

// Starts with the lane's number in v0, and in s[0:1] the address of 256 bytes that count up from 0.
// A semicolon ends an instruction.
absl::StatusOr<WaveOutputs> runAssembly(std::string_view chip, std::string_view code,
                                        WaveInputs inputs = {}, const Options& options = {});

}  // namespace gcnc::sim
