// Clocks for the command and the benchmarks.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "gcnc/api/pipeline.h"
#include "gcnc/tools/compiler/input.h"

namespace gcnc::tools {

// The CPU time of this thread.
int64_t threadNanoseconds();

// Row 0 is the front end's, and the passes follow.
struct PassTimes {
  static std::string_view nameOf(size_t row);

  void keepLeast(const PassTimes& other);

  std::vector<int64_t> ns = std::vector<int64_t>(api::passes().size() + 1);
  size_t instructions = 0;  // of generic IR, as the front end leaves it
};

PassTimes timeOneCompile(const Input& input, api::Workspace& workspace,
                         const abi::PassOptions& options, api::PassControl control = {});

}  // namespace gcnc::tools
