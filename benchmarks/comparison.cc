#include "gcnc/benchmarks/comparison.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <functional>
#include <vector>

namespace gcnc::benchmarks {
namespace {

constexpr std::string_view kSelectionPasses[] = {"legalizer", "regbankselect",
                                                 "instruction-select"};

bool hasLlvm(const Comparison& comparison) { return comparison.selectionDagNs != kNotTimed; }

template <typename Measure>
double sum(std::span<const Comparison> comparisons, Measure measure) {
  double total = 0;
  for (const Comparison& comparison : comparisons)
    total += static_cast<double>(std::invoke(measure, comparison));
  return total;
}

int64_t ourStagesNs(const Comparison& comparison) {
  int64_t ns = 0;
  for (size_t row = 0; row < comparison.ourPasses.ns.size(); ++row)
    if (std::ranges::count(kSelectionPasses, tools::PassTimes::nameOf(row)) != 0)
      ns += comparison.ourPasses.ns[row];
  return ns;
}

int instructionsIn(const std::map<std::string, CodeStatistics>& code) {
  int count = 0;
  for (const auto& [name, statistics] : code) count += statistics.instructions;
  return count;
}

std::string fileNameOf(const Comparison& comparison) {
  return std::filesystem::path(comparison.path).filename();
}

struct FunctionPair {
  double instructionRatio() const { return 1.0 * ours.instructions / llvm.instructions; }

  std::string name;
  CodeStatistics ours;
  CodeStatistics llvm;
};

// The functions that both compilers emit.
std::vector<FunctionPair> pairsIn(std::span<const Comparison> comparisons) {
  std::vector<FunctionPair> pairs;
  for (const Comparison& comparison : comparisons) {
    for (const auto& [name, ours] : comparison.ourCode) {
      const auto llvm = comparison.llvmCode.find(name);
      if (llvm != comparison.llvmCode.end())
        pairs.push_back({fileNameOf(comparison) + ":" + name, ours, llvm->second});
    }
  }
  return pairs;
}

class Ratios {
 public:
  enum class Better : uint8_t { Lower, Higher };

  void add(const std::string& name, int ours, int llvm) {
    if (ours != 0 && llvm != 0) ratios_.emplace_back(1.0 * ours / llvm, name);
  }

  std::string row(std::string_view title, Better better) const {
    if (ratios_.empty()) return {};
    double logSum = 0;
    for (const auto& [ratio, name] : ratios_) logSum += std::log(ratio);
    const auto& [worst, name] = better == Better::Lower ? *std::ranges::max_element(ratios_)
                                                        : *std::ranges::min_element(ratios_);
    return fmt::format("  {:<36}{:>10.3f}{:>10.3f}  {}\n", title,
                       std::exp(logSum / static_cast<double>(ratios_.size())), worst, name);
  }

 private:
  std::vector<std::pair<double, std::string>> ratios_;
};

std::string timeRows(std::span<const Comparison> comparisons) {
  const double instructions = sum(comparisons, &Comparison::irInstructions);
  const auto row = [&](std::string_view title, double ns, double ourNs) {
    return fmt::format("  {:<36}{:>10.2f}{:>10.0f}{:>10.1f}\n", title, ns / 1e6, ns / instructions,
                       ns / ourNs);
  };
  const double ours = sum(comparisons, &Comparison::ourNs);
  std::string text =
      fmt::format("{:<38}{:>10}{:>10}{:>10}\n", "Compile time", "ms", "ns/instr", "x gcnc");
  text += row("gcnc", ours, ours);
  if (!hasLlvm(comparisons.front())) return text;

  const double selectionDag = sum(comparisons, &Comparison::selectionDagNs);
  const double globalIsel = sum(comparisons, &Comparison::globalIselNs);
  const double ourStages = sum(comparisons, ourStagesNs);
  return text + row("LLVM, SelectionDAG", selectionDag, ours) +
         row("LLVM, GlobalISel", globalIsel, ours) +
         row("LLVM, the faster of the two", std::min(selectionDag, globalIsel), ours) +
         "Legalizing, bank mapping and selection alone\n" + row("gcnc", ourStages, ourStages) +
         row("LLVM, GlobalISel", sum(comparisons, &Comparison::globalIselStagesNs), ourStages);
}

std::string codeRows(std::span<const Comparison> comparisons) {
  const double emitted =
      sum(comparisons, [](const Comparison& each) { return instructionsIn(each.ourCode); });
  const std::string total = fmt::format("gcnc emits {} instructions\n", emitted);
  if (!hasLlvm(comparisons.front())) return total;

  Ratios byFile;
  for (const Comparison& comparison : comparisons)
    byFile.add(fileNameOf(comparison), instructionsIn(comparison.ourCode),
               instructionsIn(comparison.llvmCode));
  Ratios byFunction;
  Ratios vgprs;
  Ratios waves;
  for (const auto& [name, ours, llvm] : pairsIn(comparisons)) {
    byFunction.add(name, ours.instructions, llvm.instructions);
    vgprs.add(name, ours.vgprs, llvm.vgprs);
    waves.add(name, ours.waves, llvm.waves);
  }
  using enum Ratios::Better;
  return fmt::format("{:<38}{:>10}{:>10}\n", "gcnc / LLVM's default selector", "geomean", "worst") +
         byFile.row("instructions in each file", Lower) +
         byFunction.row("instructions in each function", Lower) + vgprs.row("VGPRs", Lower) +
         waves.row("waves per SIMD", Higher) + total;
}

}  // namespace

std::string summaryTable(std::span<const Comparison> comparisons) {
  return fmt::format("{} files, {} functions, {} IR instructions\n", comparisons.size(),
                     sum(comparisons, [](const Comparison& each) { return each.ourCode.size(); }),
                     sum(comparisons, &Comparison::irInstructions)) +
         timeRows(comparisons) + codeRows(comparisons);
}

std::string functionTable(std::span<const Comparison> comparisons) {
  std::vector<FunctionPair> pairs = pairsIn(comparisons);
  std::ranges::sort(pairs, {}, &FunctionPair::instructionRatio);
  std::string text = fmt::format("{:>6}{:>14}{:>10}{:>10}{:>8}  function (gcnc/LLVM)\n", "ratio",
                                 "instructions", "VGPRs", "SGPRs", "waves");
  for (const FunctionPair& pair : pairs) {
    const auto both = [&](int CodeStatistics::* measure) {
      return fmt::format("{}/{}", pair.ours.*measure, pair.llvm.*measure);
    };
    text += fmt::format("{:>6.2f}{:>14}{:>10}{:>10}{:>8}  {}\n", pair.instructionRatio(),
                        both(&CodeStatistics::instructions), both(&CodeStatistics::vgprs),
                        both(&CodeStatistics::sgprs), both(&CodeStatistics::waves), pair.name);
  }
  return text;
}

std::string fileTable(std::span<const Comparison> comparisons) {
  std::string text = fmt::format("{:>9}{:>10}{:>10}{:>10}{:>9}{:>9}  file\n", "IR instr", "gcnc us",
                                 "ns/instr", "emitted", "LLVM's", "x gcnc");
  for (const Comparison& each : comparisons) {
    const auto ns = static_cast<double>(each.ourNs);
    const auto llvmNs = static_cast<double>(std::min(each.selectionDagNs, each.globalIselNs));
    const std::string llvm =
        hasLlvm(each) ? fmt::format("{:>9}{:>9.1f}", instructionsIn(each.llvmCode), llvmNs / ns)
                      : "";
    text += fmt::format("{:>9}{:>10.1f}{:>10.0f}{:>10}{:18}  {}\n", each.irInstructions, ns / 1e3,
                        ns / static_cast<double>(each.irInstructions), instructionsIn(each.ourCode),
                        llvm, each.path);
  }
  return text;
}

std::string passTable(std::span<const Comparison> comparisons) {
  const double instructions = sum(comparisons, &Comparison::irInstructions);
  const double total = sum(comparisons, &Comparison::ourNs);
  std::string text = fmt::format("{:<28}{:>10}{:>8}\n", "Pass", "ns/instr", "share");
  const auto addRow = [&](std::string_view name, double ns) {
    text += fmt::format("  {:<26}{:>10.1f}{:>7.1f}%\n", name, ns / instructions, 100 * ns / total);
  };
  double rest = total;
  for (size_t row = 0; row < comparisons.front().ourPasses.ns.size(); ++row) {
    const double ns =
        sum(comparisons, [&](const Comparison& each) { return each.ourPasses.ns[row]; });
    if (ns != 0) addRow(tools::PassTimes::nameOf(row), ns);
    rest -= ns;
  }
  addRow("ELF and the rest", rest);
  return text;
}

}  // namespace gcnc::benchmarks
