// Compile time and memory on our own kernels: see docs/performance.md.
#include <benchmark/benchmark.h>
#include <fmt/core.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FileUtilities.h>

#include <cstdlib>
#include <fstream>
#include <vector>

#include "gcnc/api/compiler.h"
#include "gcnc/benchmarks/builder_shaders.h"
#include "gcnc/benchmarks/inputs.h"
#include "gcnc/benchmarks/stress_kernels.h"
#include "gcnc/support/error.h"
#include "gcnc/tools/compiler/timing.h"

namespace gcnc::benchmarks {
namespace {

constexpr const char* kChips[] = {"gfx900", "gfx1030"};
constexpr const char* kKernelFolder = "tests/kernels";  // among the runfiles

// `instructions` are compiled in each iteration of each thread.
void reportPerInstruction(benchmark::State& state, size_t instructions,
                          const char* counter = "time/instr") {
  using benchmark::Counter;
  state.counters[counter] = Counter(static_cast<double>(state.iterations() * instructions),
                                    Counter::kIsRate | Counter::kInvert);
}

// Parsed modules, with a workspace that has compiled them all once.
struct Workload {
  Workload(const std::vector<std::string>& paths, const char* chip, int level)
      : options(optionsAt(level)) {
    for (const std::string& path : paths) inputs.emplace_back(path, tools::InputFlags{.cpu = chip});
    for (const tools::Input& input : inputs)
      instructions += tools::timeOneCompile(input, workspace, options).instructions;
  }

  void compileAll() {
    for (const tools::Input& input : inputs)
      benchmark::DoNotOptimize(compileToObject(input, workspace, options));
  }

  abi::PassOptions options;
  std::vector<tools::Input> inputs;
  api::Workspace workspace;
  size_t instructions = 0;
};

Workload ourKernels(const char* chip, int level) {
  if (!llvm::sys::fs::is_directory(kKernelFolder))
    fail(ErrorKind::InvalidInput, "cannot find {}; start this with `bazel run`", kKernelFolder);
  return {findModules(kKernelFolder), chip, level};
}

// Each thread has its own workload.
void wholeCompiles(benchmark::State& state, const char* chip, int level) {
  Workload workload = ourKernels(chip, level);
  for (auto iteration : state) workload.compileAll();
  reportPerInstruction(state, workload.instructions);
}

void onePass(benchmark::State& state, const char* chip, size_t row) {
  Workload workload = ourKernels(chip, 2);
  for (auto iteration : state) {
    int64_t ns = 0;
    for (const tools::Input& input : workload.inputs)
      ns += tools::timeOneCompile(input, workload.workspace, workload.options).ns[row];
    state.SetIterationTime(static_cast<double>(ns) / 1e9);
  }
  reportPerInstruction(state, workload.instructions);
}

void scaling(benchmark::State& state, const char* chip, const StressKernel* kernel) {
  llvm::SmallString<128> path;
  if (const std::error_code problem = llvm::sys::fs::createTemporaryFile("stress", "ll", path))
    fail(ErrorKind::InvalidInput, "cannot make a temporary file: {}", problem.message());
  const llvm::FileRemover remover(path);
  std::ofstream(path.c_str()) << kernel->generate(static_cast<int>(state.range()));

  Workload workload({path.c_str()}, chip, 2);
  for (auto iteration : state) workload.compileAll();
  reportPerInstruction(state, workload.instructions);
  state.counters["bytes/instr"] = static_cast<double>(workload.workspace.reservedBytes()) /
                                  static_cast<double>(workload.instructions);
}

// A driver sees no IR, so this counts the instructions that come out.
void publicApi(benchmark::State& state, const char* chip, Shader (*build)(), bool timesBuilding) {
  const CompileOptions options{.chip = isa::chipNamed(chip).chip};
  Compiler compiler;
  Shader shader = build();
  const absl::StatusOr<ShaderBinary> binary = compiler.compileShader(shader, options);
  if (!binary.ok()) fail(ErrorKind::Internal, "{}", binary.status().ToString());
  for (auto iteration : state) {
    if (timesBuilding) shader = build();
    benchmark::DoNotOptimize(compiler.compileShader(shader, options));
  }
  reportPerInstruction(state, binary->statistics.instructions, "time/emitted");
}

// An error ends one benchmark, and the exit status tells of it.
template <typename... Args>
benchmark::internal::Benchmark* add(const std::string& name, bool& hasFailed,
                                    void (*run)(benchmark::State&, Args...),
                                    std::type_identity_t<Args>... args) {
  const auto guarded = [=, &hasFailed](benchmark::State& state) {
    try {
      run(state, args...);
    } catch (const CompileError& error) {
      state.SkipWithError(error.message.c_str());
      if (state.thread_index() == 0) hasFailed = true;
    }
  };
  return benchmark::RegisterBenchmark(name.c_str(), guarded)->Unit(benchmark::kMicrosecond);
}

void addBenchmarks(const char* chip, bool& hasFailed) {
  for (const auto& [name, build] :
       {std::pair{"matrix_multiply", &buildMatrixMultiply}, {"lighting", &buildLighting}}) {
    add(fmt::format("compileShader/{}/{}", chip, name), hasFailed, publicApi, chip, build, false);
    add(fmt::format("buildAndCompile/{}/{}", chip, name), hasFailed, publicApi, chip, build, true);
  }
  for (const int level : {2, 0})
    add(fmt::format("kernels/{}/O{}", chip, level), hasFailed, wholeCompiles, chip, level);
  add(fmt::format("parallel/{}", chip), hasFailed, wholeCompiles, chip, 2)
      ->ThreadRange(1, 2)
      ->UseRealTime();
  for (size_t row = 0; row <= api::passes().size(); ++row) {
    if (row != 0 && api::passes()[row - 1].has(api::kOnlyVerifies)) continue;
    // Left to itself, the library would run whole compiles until a tiny pass has filled its time.
    add(fmt::format("pass/{}/{}", chip, tools::PassTimes::nameOf(row)), hasFailed, onePass, chip,
        row)
        ->UseManualTime()
        ->Iterations(30);
  }
  for (const StressKernel& kernel : kStressKernels) {
    add(fmt::format("scaling/{}/{}", chip, kernel.name), hasFailed, scaling, chip, &kernel)
        ->Arg(1'000)
        ->Arg(10'000)
        ->Arg(100'000);
  }
}

}  // namespace
}  // namespace gcnc::benchmarks

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return EXIT_FAILURE;
  bool hasFailed = false;
  for (const char* chip : gcnc::benchmarks::kChips)
    gcnc::benchmarks::addBenchmarks(chip, hasFailed);
  benchmark::RunSpecifiedBenchmarks();
  return hasFailed ? EXIT_FAILURE : EXIT_SUCCESS;
}
