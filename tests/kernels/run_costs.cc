// Prints the executed instructions and the estimated cycles of the realistic kernels, from gcnc and
// from LLVM, for the chips named as arguments.
#include <fmt/core.h>

#include <cmath>
#include <cstdlib>

#include "gcnc/tests/kernels/workload.h"

namespace gcnc::kernels {
namespace {

sim::Statistics measure(const std::string& compiler, const Workload& workload) {
  const absl::StatusOr<sim::Program> program = compileWith(compiler, workload.path);
  const absl::StatusOr<Result> result =
      program.ok() ? runOnSimulator(*program, workload) : program.status();
  if (result.ok()) return result->statistics;
  fmt::print(stderr, "{} {}: {}\n", compiler, workload.path, result.status().ToString());
  std::exit(EXIT_FAILURE);
}

void printTable(const std::string& chip) {
  fmt::print("| {:<16} | Instructions |     LLVM | Ratio |   Cycles |     LLVM | Ratio |\n", chip);
  fmt::print("|---|--:|--:|--:|--:|--:|--:|\n");
  const std::vector<Workload> workloads = realisticWorkloads("tests/kernels");
  const double share = 1.0 / static_cast<double>(workloads.size());
  double meanInstructions = 1;
  double meanCycles = 1;
  for (const Workload& workload : workloads) {
    const sim::Statistics ours = measure("tools/gcnc -O2 -mcpu=" + chip, workload);
    const sim::Statistics llvm = measure("llc-22 -O2 -mcpu=" + chip, workload);
    const double instructions = static_cast<double>(ours.instructions) / llvm.instructions;
    const double cycles = static_cast<double>(ours.estimatedCycles) / llvm.estimatedCycles;
    meanInstructions *= std::pow(instructions, share);
    meanCycles *= std::pow(cycles, share);
    const size_t start = workload.path.rfind('/') + 1;
    fmt::print("| {:<16} | {:12} | {:8} | {:5.2f} | {:8} | {:8} | {:5.2f} |\n",
               workload.path.substr(start, workload.path.rfind('.') - start), ours.instructions,
               llvm.instructions, instructions, ours.estimatedCycles, llvm.estimatedCycles, cycles);
  }
  fmt::print("| {:<16} | {:12} | {:8} | {:5.2f} | {:8} | {:8} | {:5.2f} |\n\n", "Geometric mean",
             "", "", meanInstructions, "", "", meanCycles);
}

}  // namespace
}  // namespace gcnc::kernels

int main(int argc, char** argv) {
  std::vector<std::string> chips(argv + 1, argv + argc);
  if (chips.empty()) chips = {"gfx900", "gfx1030"};
  for (const std::string& chip : chips) gcnc::kernels::printTable(chip);
}
