// Prints a kernel of the scaling benchmarks, for `gcnc -time-passes` or a profiler.
#include <fmt/core.h>

#include <cstdlib>

#include "absl/strings/numbers.h"
#include "gcnc/benchmarks/stress_kernels.h"

int main(int argc, char** argv) {
  using gcnc::benchmarks::kStressKernels;
  int instructions = 0;
  if (argc == 3 && absl::SimpleAtoi(argv[2], &instructions) && instructions > 0) {
    for (const auto& kernel : kStressKernels) {
      if (kernel.name != argv[1]) continue;
      fmt::print("{}", kernel.generate(instructions));
      return EXIT_SUCCESS;
    }
  }
  fmt::print(stderr, "usage: print_stress_kernel SHAPE INSTRUCTIONS\nshapes:");
  for (const auto& kernel : kStressKernels) fmt::print(stderr, " {}", kernel.name);
  fmt::print(stderr, "\n");
  return EXIT_FAILURE;
}
