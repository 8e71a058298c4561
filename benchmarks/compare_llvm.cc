// Compares gcnc with LLVM in one process, on the same parsed modules: see docs/performance.md.
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <optional>

#include "absl/flags/flag.h"
#include "absl/flags/parse.h"
#include "absl/flags/usage.h"
#include "absl/strings/numbers.h"
#include "gcnc/benchmarks/comparison.h"
#include "gcnc/benchmarks/inputs.h"
#include "gcnc/benchmarks/llvm_backend.h"
#include "gcnc/support/error.h"

ABSL_FLAG(std::vector<std::string>, mcpu, std::vector<std::string>({"gfx900", "gfx1030"}), "Chips");
ABSL_FLAG(std::vector<std::string>, levels, std::vector<std::string>({"2", "0"}),
          "Optimisation levels, for both compilers");
ABSL_FLAG(int, rounds, 3, "How often the compilers take turns on every file");
ABSL_FLAG(int, repeats, 2, "How often in a row each compiles a file in its turn");
ABSL_FLAG(bool, files, false, "Print a row for each file");
ABSL_FLAG(bool, functions, false, "Print a row for each function, the worst last");
ABSL_FLAG(bool, passes, false, "Print a row for each of gcnc's passes");
ABSL_FLAG(bool, llvm, true, "Run LLVM; --nollvm measures gcnc alone");
ABSL_FLAG(std::string, llvm_cache, "",
          "A folder that keeps LLVM's assembly and times. Later runs are quick, but no longer "
          "side by side");

namespace gcnc::benchmarks {
namespace {

namespace fs = std::filesystem;

struct Subject {
  tools::Input input;
  Comparison comparison;
  std::string llvmAssembly;
  bool timesLlvm = false;
};

template <typename T>
T valueOf(absl::StatusOr<T> result) {
  if (!result.ok())
    fail(ErrorKind::Unsupported, "LLVM: {}", std::string(result.status().message()));
  return *std::move(result);
}

void keepLeast(int64_t& least, int64_t ns) { least = std::min(least, ns); }

// One chip at one optimisation level.
class Contest {
 public:
  Contest(const std::string& chip, int level)
      : chip_(chip),
        level_(level),
        options_(optionsAt(level)),
        selectionDag_(chip, Selector::SelectionDag, level),
        globalIsel_(chip, Selector::GlobalIsel, level) {}

  // Returns whether both compilers took every file. The tables leave the others out.
  bool run(const std::vector<std::string>& paths) {
    for (const std::string& path : paths) {
      try {
        admit(path);
      } catch (const CompileError& error) {
        tools::printError(path, error);
      }
    }
    for (int round = 0; round < absl::GetFlag(FLAGS_rounds); ++round)
      for (Subject& subject : subjects_) takeTurns(subject);
    for (const Subject& subject : subjects_) saveToCache(subject);
    print(paths.size() - subjects_.size());
    return subjects_.size() == paths.size();
  }

 private:
  void admit(const std::string& path) {
    Subject subject{{path, {.cpu = chip_, .language = tools::Language::LlvmIr}}, {.path = path}};
    const llvm::Module& module = subject.input.llvmModule();
    Comparison& comparison = subject.comparison;
    comparison.irInstructions = std::max<int64_t>(instructionCountOf(module), 1);
    comparison.ourCode = statisticsOf(compileToAssembly(subject.input, workspace_, options_),
                                      subject.input.target());
    comparison.ourPasses = tools::timeOneCompile(subject.input, workspace_, options_);
    if (absl::GetFlag(FLAGS_llvm) && !loadFromCache(subject)) {
      subject.llvmAssembly = valueOf(selectionDag_.assembly(module));
      valueOf(globalIsel_.time(module));
      subject.timesLlvm = true;
    }
    comparison.llvmCode = statisticsOf(subject.llvmAssembly, subject.input.target());
    subjects_.push_back(std::move(subject));
  }

  void takeTurns(Subject& subject) {
    const auto repeat = [](auto compile) {
      for (int i = 0; i < absl::GetFlag(FLAGS_repeats); ++i) compile();
    };
    Comparison& comparison = subject.comparison;
    repeat([&] {
      const int64_t start = tools::threadNanoseconds();
      compileToObject(subject.input, workspace_, options_);
      keepLeast(comparison.ourNs, tools::threadNanoseconds() - start);
    });
    repeat([&] {
      comparison.ourPasses.keepLeast(tools::timeOneCompile(subject.input, workspace_, options_));
    });
    if (!subject.timesLlvm) return;
    const llvm::Module& module = subject.input.llvmModule();
    repeat(
        [&] { keepLeast(comparison.selectionDagNs, valueOf(selectionDag_.time(module)).totalNs); });
    repeat([&] {
      const LlvmTimes times = valueOf(globalIsel_.time(module));
      keepLeast(comparison.globalIselNs, times.totalNs);
      keepLeast(comparison.globalIselStagesNs, times.selectionNs);
    });
  }

  // An entry is LLVM's assembly, after a comment that holds its three times.
  std::optional<fs::path> cacheEntryOf(const Subject& subject) const {
    const std::string folder = absl::GetFlag(FLAGS_llvm_cache);
    if (folder.empty()) return std::nullopt;
    return fs::path(folder) / fmt::format("{}.{}.O{}.{}.s",
                                          fs::path(subject.comparison.path).stem().string(), chip_,
                                          level_, fingerprintOf(subject.input.llvmModule()));
  }

  bool loadFromCache(Subject& subject) {
    std::ifstream file(cacheEntryOf(subject).value_or(""));
    Comparison& comparison = subject.comparison;
    char commentMark = 0;
    int64_t ns[3];
    if (!(file >> commentMark >> ns[0] >> ns[1] >> ns[2])) return false;
    comparison.selectionDagNs = ns[0];
    comparison.globalIselNs = ns[1];
    comparison.globalIselStagesNs = ns[2];
    subject.llvmAssembly.assign(std::istreambuf_iterator<char>(file), {});
    usesCache_ = true;
    return true;
  }

  void saveToCache(const Subject& subject) const {
    const std::optional<fs::path> entry = subject.timesLlvm ? cacheEntryOf(subject) : std::nullopt;
    if (!entry) return;
    fs::create_directories(entry->parent_path());
    const Comparison& comparison = subject.comparison;
    std::ofstream(*entry) << fmt::format("; {} {} {}\n{}", comparison.selectionDagNs,
                                         comparison.globalIselNs, comparison.globalIselStagesNs,
                                         subject.llvmAssembly);
  }

  void print(size_t leftOut) const {
    fmt::print("== {} -O{}\n", chip_, level_);
    std::vector<Comparison> comparisons;
    for (const Subject& subject : subjects_) comparisons.push_back(subject.comparison);
    if (!comparisons.empty()) {
      if (absl::GetFlag(FLAGS_files)) fmt::print("{}\n", fileTable(comparisons));
      if (absl::GetFlag(FLAGS_functions)) fmt::print("{}\n", functionTable(comparisons));
      if (absl::GetFlag(FLAGS_passes)) fmt::print("{}\n", passTable(comparisons));
      fmt::print("{}", summaryTable(comparisons));
    }
    if (leftOut != 0) fmt::print("{} files are left out after errors.\n", leftOut);
    if (usesCache_) fmt::print("LLVM's times are from the cache, and so not side by side.\n");
    fmt::print("\n");
    std::fflush(stdout);
  }

  std::string chip_;
  int level_;
  abi::PassOptions options_;
  std::vector<Subject> subjects_;  // outlives what follows, which refers to its modules
  api::Workspace workspace_;
  LlvmBackend selectionDag_;
  LlvmBackend globalIsel_;
  bool usesCache_ = false;
};

void require(bool holds, std::string_view problem) {
  if (!holds) fail(ErrorKind::InvalidInput, "{}", problem);
}

bool compareAll(std::span<char* const> arguments) {
  // `bazel run` starts us elsewhere than where the user's relative paths start.
  if (const char* directory = std::getenv("BUILD_WORKING_DIRECTORY")) fs::current_path(directory);
  std::vector<std::string> paths;
  for (const char* argument : arguments)
    std::ranges::copy(findModules(argument), std::back_inserter(paths));
  require(!paths.empty(), "name .ll or .bc files, or folders that hold some");
  require(absl::GetFlag(FLAGS_rounds) > 0 && absl::GetFlag(FLAGS_repeats) > 0,
          "--rounds and --repeats must be at least 1");

  bool isComplete = true;
  for (const std::string& text : absl::GetFlag(FLAGS_levels)) {
    int level = 0;
    require(absl::SimpleAtoi(text, &level) && level >= 0 && level <= 3, "levels are 0 to 3");
    for (const std::string& chip : absl::GetFlag(FLAGS_mcpu))
      isComplete &= Contest(std::string(isa::chipNamed(chip).name), level).run(paths);
  }
  return isComplete;
}

}  // namespace
}  // namespace gcnc::benchmarks

int main(int argc, char** argv) {
  absl::SetProgramUsageMessage("[FLAGS] FILE_OR_FOLDER...");
  const std::vector<char*> arguments = absl::ParseCommandLine(argc, argv);
  try {
    if (gcnc::benchmarks::compareAll(std::span(arguments).subspan(1))) return EXIT_SUCCESS;
  } catch (const gcnc::CompileError& error) {
    gcnc::tools::printError("compare_llvm", error);
  } catch (const std::filesystem::filesystem_error& error) {
    gcnc::tools::printError("compare_llvm", {gcnc::ErrorKind::InvalidInput, error.what()});
  }
  return EXIT_FAILURE;
}
