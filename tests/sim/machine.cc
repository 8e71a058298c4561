#include "gcnc/tests/sim/machine.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <stdexcept>

#include "gcnc/tests/support/commands.h"

namespace gcnc::sim {

std::vector<uint8_t> assembleKernel(std::string_view chip, std::string_view code,
                                    std::string_view directives) {
  std::string text = fmt::format(R"(
    .text; k:; {}; s_endpgm
    .rodata; .p2align 6; .amdhsa_kernel k; {}
    .amdhsa_next_free_vgpr 16; .amdhsa_next_free_sgpr 18; .amdhsa_group_segment_fixed_size 256
    .amdhsa_float_denorm_mode_32 3; .end_amdhsa_kernel
  )",
                                 code, directives);
  std::ranges::replace(text, ';', '\n');
  const test::CommandResult result = test::runCommand(
      fmt::format(
          "llvm-mc-22 -triple=amdgcn-amd-amdhsa -mcpu={} -mattr=+wavefrontsize64 -filetype=obj",
          chip),
      text);
  if (!result.succeeded) throw std::invalid_argument(result.errors);
  return {result.output.begin(), result.output.end()};
}

absl::StatusOr<WaveOutputs> runAssembly(std::string_view chip, std::string_view code,
                                        WaveInputs inputs, const Options& options) {
  const absl::StatusOr<Program> program = Program::loadObject(assembleKernel(chip, code));
  if (!program.ok()) return program.status();
  Memory memory;
  std::array<uint8_t, 256> bytes{};
  std::iota(bytes.begin(), bytes.end(), 0);
  const uint64_t address = memory.upload(bytes);
  inputs.sgprs = {static_cast<uint32_t>(address), static_cast<uint32_t>(address >> 32)};
  Lanes& numbers = inputs.vgprs.emplace_back();
  std::iota(numbers.begin(), numbers.end(), 0);
  return program->runWave(memory, inputs, options);
}

}  // namespace gcnc::sim
