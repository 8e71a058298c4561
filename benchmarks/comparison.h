// gcnc and LLVM side by side on one module, and the tables over many.
#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <span>
#include <string>

#include "gcnc/benchmarks/code_statistics.h"
#include "gcnc/tools/compiler/timing.h"

namespace gcnc::benchmarks {

inline constexpr int64_t kNotTimed = std::numeric_limits<int64_t>::max();

// Times are the least of all runs.
struct Comparison {
  std::string path;
  int64_t irInstructions = 0;  // of the LLVM module

  int64_t ourNs = kNotTimed;
  tools::PassTimes ourPasses;
  std::map<std::string, CodeStatistics> ourCode;

  int64_t selectionDagNs = kNotTimed;
  int64_t globalIselNs = kNotTimed;
  int64_t globalIselStagesNs = kNotTimed;
  std::map<std::string, CodeStatistics> llvmCode;  // of the default selector
};

// Each of these takes at least one comparison; all or none of them have LLVM's side.
std::string summaryTable(std::span<const Comparison> comparisons);
std::string functionTable(std::span<const Comparison> comparisons);
std::string fileTable(std::span<const Comparison> comparisons);
std::string passTable(std::span<const Comparison> comparisons);

}  // namespace gcnc::benchmarks
