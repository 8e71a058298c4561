// What the first compile costs in a new process, through libgcnc.so: see docs/performance.md.
#include <dlfcn.h>
#include <fmt/core.h>
#include <gcnc.h>
#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <span>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "gcnc/examples/driver/shaders/depth.frag.h"
#include "gcnc/examples/driver/shaders/scene.frag.h"
#include "gcnc/examples/driver/shaders/scene.vert.h"

namespace {

constexpr const char* kLibrary = "packaging/libgcnc.so";  // among the runfiles
constexpr size_t kProcesses = 101;

struct Sample {
  std::string_view name;
  std::span<const uint32_t> words;
};

constexpr Sample kSamples[] = {
    {"depth.frag", kDepthFrag}, {"scene.vert", kSceneVert}, {"scene.frag", kSceneFrag}};

struct Cost {
  double microseconds = 0;
  long pageFaults = 0;
};

struct Measurement {
  Cost load;
  Cost first;  // with making the compiler
  Cost second;
  uint32_t instructions = 0;
};

long pageFaults() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_minflt + usage.ru_majflt;
}

template <typename Step>
Cost costOf(Step step) {
  const long faults = pageFaults();
  const auto start = std::chrono::steady_clock::now();
  step();
  const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
  return {time.count(), pageFaults() - faults};
}

#define CALL(function) reinterpret_cast<decltype(&function)>(dlsym(library, #function))

Measurement measureHere(const Sample& sample) {
  Measurement result;
  void* library = nullptr;
  result.load = costOf([&] { library = dlopen(kLibrary, RTLD_NOW); });
  if (library == nullptr)
    throw std::runtime_error(fmt::format("{}; start this with `bazel run`", dlerror()));

  gcnc_compiler* compiler = nullptr;
  const auto compile = [&] {
    if (compiler == nullptr) compiler = CALL(gcnc_compiler_create)(nullptr);
    const gcnc_spirv spirv{sizeof(spirv), sample.words.data(), sample.words.size()};
    gcnc_options options;
    CALL(gcnc_options_init)(&options, sizeof(options), 0x1030);
    const gcnc_binary* binary = nullptr;
    gcnc_error error;
    if (CALL(gcnc_compile_spirv)(compiler, &spirv, &options, &binary, &error) != GCNC_OK)
      throw std::runtime_error(error.message);
    result.instructions = binary->statistics->instructions;
    CALL(gcnc_binary_destroy)(binary);
  };
  result.first = costOf(compile);
  result.second = costOf(compile);
  CALL(gcnc_compiler_destroy)(compiler);
  return result;
}

Measurement measureInNewProcess(const Sample& sample) {
  setenv("PROGRAM", std::filesystem::read_symlink("/proc/self/exe").c_str(), /*replace=*/1);
  FILE* child = popen(fmt::format("exec \"$PROGRAM\" {}", sample.name).c_str(), "r");
  Measurement result;
  if (child == nullptr || std::fread(&result, sizeof(result), 1, child) != 1 || pclose(child) != 0)
    throw std::runtime_error(fmt::format("cannot measure {}", sample.name));
  return result;
}

void report(const Sample& sample) {
  std::vector<Measurement> runs(kProcesses);
  for (Measurement& run : runs) run = measureInNewProcess(sample);
  fmt::print("{:<12}{:>7}{:>14}", sample.name, sample.words.size(), runs[0].instructions);
  for (const auto step : {&Measurement::load, &Measurement::first, &Measurement::second}) {
    std::ranges::sort(runs, {}, [&](const Measurement& run) { return (run.*step).microseconds; });
    const Cost& median = runs[kProcesses / 2].*step;
    fmt::print("{:>10.0f} ({:>3})", median.microseconds, median.pageFaults);
  }
  fmt::print("\n");
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc > 1) {
    const Sample* sample = std::ranges::find(kSamples, argv[1], &Sample::name);
    if (sample == std::end(kSamples)) throw std::runtime_error("usage: first_compile");
    const Measurement result = measureHere(*sample);
    return std::fwrite(&result, sizeof(result), 1, stdout) == 1 ? EXIT_SUCCESS : EXIT_FAILURE;
  }
  fmt::print("Microseconds (and page faults) for gfx1030, median of {} processes\n", kProcesses);
  fmt::print("{:<12}{:>7}{:>14}{:>16}{:>16}{:>16}\n", "shader", "words", "instructions", "dlopen",
             "first compile", "second compile");
  for (const Sample& sample : kSamples) report(sample);
  return EXIT_SUCCESS;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return EXIT_FAILURE;
}
