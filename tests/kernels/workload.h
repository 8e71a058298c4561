// A kernel with inputs to run it on.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "gcnc/sim/simulator.h"

namespace gcnc::kernels {

using Bytes = std::vector<uint8_t>;

struct Parameter {
  enum class Kind : uint8_t { Value, Buffer, Lds };

  Kind kind;
  Bytes bytes;
  // For a buffer of floats that may be rounded differently: their size, and the error allowed,
  // relative to 1 or to the value if that is larger.
  unsigned floatBytes = 0;
  double tolerance = 0;
};

struct Workload {
  std::string path;  // of its LLVM IR, which has one kernel
  std::array<uint32_t, 3> grid;
  std::array<uint32_t, 3> workgroup;
  std::vector<Parameter> parameters;
};

// One for each kernel of the `kernels` filegroup, whose files lie in `folder`.
std::vector<Workload> realisticWorkloads(const std::string& folder);

// Edge and random inputs for a kernel k(out, in) of 64 lanes, with two buffers of 4,096 bytes.
std::vector<Workload> edgeWorkloads(const std::string& path);

// `compiler` is gcnc or llc, with its flags.
absl::StatusOr<sim::Program> compileWith(const std::string& compiler, const std::string& path);

// The parameters as a run has left them.
struct Result {
  std::vector<Parameter> parameters;
  sim::Statistics statistics;
};

absl::StatusOr<Result> runOnSimulator(const sim::Program& program, const Workload& workload,
                                      const sim::Options& options = {});

// An empty string if there is none.
std::string firstDifference(const Result& expected, const Result& actual);

}  // namespace gcnc::kernels
