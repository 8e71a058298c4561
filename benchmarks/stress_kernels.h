// Kernels of any size, in the shapes that tempt a compiler to take more than linear time.
#pragma once

#include <string>
#include <string_view>

namespace gcnc::benchmarks {

struct StressKernel {
  std::string_view name;
  // LLVM IR text of about so many instructions.
  std::string (*generate)(int instructions);
};

std::string straightLineKernel(int instructions);
std::string manyBlocksKernel(int instructions);
std::string deepLoopsKernel(int instructions);
std::string heavySpillingKernel(int instructions);

inline constexpr StressKernel kStressKernels[] = {
    {"straight_line", straightLineKernel},
    {"many_blocks", manyBlocksKernel},
    {"deep_loops", deepLoopsKernel},
    {"heavy_spilling", heavySpillingKernel},
};

}  // namespace gcnc::benchmarks
