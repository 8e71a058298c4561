// Compares gcnc with Mesa's RADV and ACO in one process, from SPIR-V words to machine code: see
// docs/performance.md.
#include <fmt/core.h>
#include <malloc.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <ctime>
#include <list>
#include <span>
#include <stdexcept>

#include "absl/flags/flag.h"
#include "absl/flags/parse.h"
#include "absl/flags/usage.h"
#include "gcnc/api/gcnc.h"
#include "gcnc/benchmarks/aco/executable.h"
#include "gcnc/benchmarks/aco/pipelines.h"

ABSL_FLAG(std::vector<std::string>, mcpu, std::vector<std::string>({"gfx900", "gfx1030"}), "Chips");
ABSL_FLAG(int, rounds, 3, "How often the compilers take turns on every pipeline");
ABSL_FLAG(int, repeats, 2, "How often in a row each compiles a pipeline in its turn");
ABSL_FLAG(std::string, only, "", "Measure the pipelines whose name contains this");
ABSL_FLAG(bool, pipelines, false, "Print a row for each pipeline");
ABSL_FLAG(uint32_t, worst, 10, "How many of the shaders with the worst code to print");
ABSL_FLAG(bool, aco, true, "Run RADV; --noaco measures gcnc alone");
ABSL_FLAG(bool, listings, false, "Print both compilers' code for each shader");

namespace gcnc::benchmarks {
namespace {

namespace fs = std::filesystem;

struct Family {
  std::string_view name;
  Chip chip;
  const char* radvName;
};
constexpr Family kFamilies[] = {
    {"gfx600", Chip::Gfx600, "tahiti"},   {"gfx701", Chip::Gfx701, "hawaii"},
    {"gfx803", Chip::Gfx803, "fiji"},     {"gfx900", Chip::Gfx900, "vega10"},
    {"gfx1010", Chip::Gfx1010, "navi10"}, {"gfx1030", Chip::Gfx1030, "navi21"}};

// Both compile on the calling thread.
template <typename Body>
void keepLeastMicroseconds(double& least, Body body) {
  const auto now = [] {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return static_cast<double>(time.tv_sec) * 1e6 + static_cast<double>(time.tv_nsec) / 1e3;
  };
  const double start = now();
  body();
  least = std::min(least, now() - start);
}

struct Counts {
  std::string name;
  double ours = 0;
  double theirs = 0;

  double ratio() const { return ours / theirs; }
};

struct Subject {
  Pipeline pipeline;
  std::optional<vulkan::PipelineRecipe> recipe;
  Counts microseconds{pipeline.name, INFINITY, INFINITY};
};

double geometricMean(const std::vector<Counts>& rows) {
  double sum = 0;
  for (const Counts& row : rows) sum += std::log(row.ratio());
  return std::exp(sum / static_cast<double>(rows.size()));
}

void printSummary(std::string_view title, const std::vector<Counts>& sorted) {
  Counts total;
  for (const Counts& row : sorted) total = {{}, total.ours + row.ours, total.theirs + row.theirs};
  fmt::print("{:<44} {:>10.0f} {:>10.0f} {:>8.3f} {:>8.3f} {:>8.3f} {:>8.3f}\n", title, total.ours,
             total.theirs, total.ratio(), geometricMean(sorted), sorted[sorted.size() / 2].ratio(),
             sorted.back().ratio());
}

void printRows(std::string_view title, std::span<const Counts> rows) {
  if (!rows.empty()) fmt::print("\n{}\n", title);
  for (const Counts& row : rows) {
    fmt::print("{:<44} {:>10.0f} {:>10.0f} {:>8.3f}\n", row.name, row.ours, row.theirs,
               row.ratio());
  }
}

// One chip.
class Contest {
 public:
  explicit Contest(const Family& family)
      : family_(family), radv_(vulkan::Device::radv(family.radvName)) {}

  // Gives false if no pipeline could be measured.
  bool run(const std::vector<fs::path>& folders) {
    for (const fs::path& folder : folders) {
      for (const auto& [name, files] : findPipelines(folder)) {
        if (name.find(absl::GetFlag(FLAGS_only)) == std::string::npos) continue;
        const size_t admitted = subjects_.size();
        try {
          admit(subjects_.emplace_back(Pipeline(name, files)));
        } catch (const std::exception& error) {
          fmt::print(stderr, "{}: left out: {}\n", name, error.what());
          if (subjects_.size() > admitted) subjects_.pop_back();
          ++leftOut_;
        }
      }
    }
    for (int round = 0; round < absl::GetFlag(FLAGS_rounds); ++round) {
      for (Subject& subject : subjects_) takeTurns(subject);
    }
    if (!subjects_.empty()) print();
    return !subjects_.empty();
  }

 private:
  // The vertex shader learns from the fragment shader which varyings are read.
  std::array<SpirvBinary, 2> compileWithGcnc(const Pipeline& pipeline, bool wantsAssembly = false) {
    const CompileOptions options{.chip = family_.chip,
                                 .waveSize = 64,  // as RADV has it for all three stages
                                 .colorFormats = pipeline.exportFormats,
                                 .wantsAssembly = wantsAssembly};
    std::array<SpirvBinary, 2> binaries;
    for (size_t i = 0; i < pipeline.state.shaders.size(); ++i) {
      SpirvShader shader = pipeline.shaderForGcnc(i);
      if (i != 0) shader.nextStageInputs = binaries[0].linkage.varyings;
      absl::StatusOr<SpirvBinary> binary = compiler_.compileSpirv(shader, options);
      if (!binary.ok()) throw std::runtime_error("gcnc: " + binary.status().ToString());
      binaries[i] = *std::move(binary);
    }
    return binaries;
  }

  // RADV may crash on SPIR-V that it does not know, so a child process goes first.
  static void probe(const vulkan::PipelineRecipe& recipe) {
    const pid_t child = fork();
    VkPipeline pipeline{};
    if (child == 0) _exit(recipe.compile(0, pipeline) == VK_SUCCESS ? EXIT_SUCCESS : EXIT_FAILURE);
    int status = -1;
    if (child > 0) waitpid(child, &status, 0);
    if (status != 0) throw std::runtime_error("RADV cannot compile it");
  }

  void admit(Subject& subject) {
    const Pipeline& pipeline = subject.pipeline;
    const bool lists = absl::GetFlag(FLAGS_listings);
    const std::array<SpirvBinary, 2> ours = compileWithGcnc(pipeline, lists);
    if (!absl::GetFlag(FLAGS_aco)) return;
    const vulkan::PipelineRecipe& recipe = subject.recipe.emplace(radv_, pipeline.state);
    probe(recipe);

    vulkan::Objects objects(radv_);
    VkPipeline theirs{};
    VkPipelineCreateFlags captures = VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR;
    if (lists) captures |= VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR;
    for (const VkPipelineCreateFlags flags : {0U, captures}) {
      vulkan::check(recipe.compile(flags, theirs));
      objects.adopt(vkDestroyPipeline, theirs);
    }
    VkPipeline cached{};
    if (recipe.compile(VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT, cached) ==
        VK_SUCCESS) {
      throw std::runtime_error("RADV answered from a cache");
    }
    for (size_t i = 0; i < pipeline.state.shaders.size(); ++i) {
      const VkShaderStageFlagBits stage = pipeline.state.shaders[i].stage;
      if ((pipeline.generatedStages & stage) != 0) continue;
      const char* suffix = stage == VK_SHADER_STAGE_COMPUTE_BIT ? "" : i == 0 ? ".frag" : ".vert";
      const Executable executable(radv_, theirs, stage);
      instructions_.push_back({pipeline.name + suffix,
                               static_cast<double>(ours[i].statistics.instructions),
                               executable.statistic("Instructions")});
      if (!lists) continue;
      fmt::print("; {0}{1} by gcnc\n{2}\n; {0}{1} by RADV\n{3}\n", pipeline.name, suffix,
                 ours[i].assembly, executable.assembly());
    }
  }

  void takeTurns(Subject& subject) {
    const int repeats = absl::GetFlag(FLAGS_repeats);
    for (int i = 0; i < repeats; ++i) {
      keepLeastMicroseconds(subject.microseconds.ours, [&] { compileWithGcnc(subject.pipeline); });
    }
    for (int i = 0; i < repeats && subject.recipe; ++i) {
      VkPipeline pipeline{};
      keepLeastMicroseconds(subject.microseconds.theirs,
                            [&] { vulkan::check(subject.recipe->compile(0, pipeline)); });
      vkDestroyPipeline(radv_.handle, pipeline, nullptr);
    }
  }

  void print() {
    std::vector<Counts> times;
    for (const Subject& subject : subjects_) times.push_back(subject.microseconds);
    std::ranges::sort(times, {}, &Counts::ratio);
    std::ranges::sort(instructions_, {}, &Counts::ratio);
    fmt::print("\n{}, against {}: {} pipelines, {} left out\n", family_.name, radv_.version,
               times.size(), leftOut_);
    fmt::print("{:<44} {:>10} {:>10} {:>8} {:>8} {:>8} {:>8}\n", "", "gcnc", "RADV", "ratio",
               "geomean", "median", "worst");
    printSummary("Microseconds", times);
    if (!instructions_.empty()) {
      printSummary(fmt::format("Instructions of {} shaders", instructions_.size()), instructions_);
    }
    if (absl::GetFlag(FLAGS_pipelines)) printRows("Microseconds of each pipeline", times);
    const size_t shown = std::min<size_t>(absl::GetFlag(FLAGS_worst), instructions_.size());
    printRows("Instructions of the worst shaders", std::span(instructions_).last(shown));
  }

  const Family& family_;
  const vulkan::Device radv_;
  Compiler compiler_;
  std::list<Subject> subjects_;  // a recipe refers to its pipeline
  std::vector<Counts> instructions_;
  size_t leftOut_ = 0;
};

int run(const std::vector<char*>& arguments) {
  if (arguments.size() < 2 || absl::GetFlag(FLAGS_rounds) < 1 || absl::GetFlag(FLAGS_repeats) < 1) {
    throw std::runtime_error("give a folder of .spv files, and at least one round and repeat");
  }
  // `bazel run` starts elsewhere.
  if (const char* home = std::getenv("BUILD_WORKING_DIRECTORY")) fs::current_path(home);
  // Freed memory is kept, so that RADV does not pay for page faults in every repeat.
  mallopt(M_TRIM_THRESHOLD, 1 << 30);
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  for (const std::string& name : absl::GetFlag(FLAGS_mcpu)) {
    const Family* family = std::ranges::find(kFamilies, name, &Family::name);
    if (family == std::end(kFamilies)) throw std::runtime_error("no RADV family is " + name);
    if (!Contest(*family).run({arguments.begin() + 1, arguments.end()})) {
      throw std::runtime_error("no pipeline could be measured");
    }
  }
  return EXIT_SUCCESS;
}

}  // namespace
}  // namespace gcnc::benchmarks

int main(int argc, char** argv) {
  absl::SetProgramUsageMessage("[flags] FOLDER...");
  try {
    return gcnc::benchmarks::run(absl::ParseCommandLine(argc, argv));
  } catch (const std::exception& error) {
    fmt::print(stderr, "compare_aco: {}\n", error.what());
    return EXIT_FAILURE;
  }
}
