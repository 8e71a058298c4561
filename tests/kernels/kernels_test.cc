// Kernels must give on the simulator what their IR gives on the host CPU. With LLVM's code that
// tests the simulator, and with ours the compiler.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "gcnc/tests/kernels/host_kernel.h"

namespace gcnc::kernels {
namespace {

constexpr const char* kTargets[] = {
    "-mcpu=tahiti",  "-mcpu=hawaii",
    "-mcpu=fiji",    "-mcpu=gfx900",
    "-mcpu=gfx1010", "-mcpu=gfx1010 -mattr=+wavefrontsize64",
    "-mcpu=gfx1030", "-mcpu=gfx1030 -mattr=+wavefrontsize64",
};

// Workloads of one file.
struct Case {
  std::vector<Workload> workloads;
};

void PrintTo(const Case& tested, std::ostream* out) { *out << tested.workloads[0].path; }

void expectHostResults(const Case& tested, std::initializer_list<std::string> compilers) {
  const std::string& path = tested.workloads[0].path;
  const HostKernel host(path);
  std::vector<Result> expected;
  for (const Workload& workload : tested.workloads) expected.push_back(host.run(workload));
  ASSERT_NE(firstDifference(expected.back(), {tested.workloads.back().parameters}), "")
      << "the kernel changes nothing";

  uint64_t seed = 0;
  for (const std::string& compiler : compilers) {
    for (const char* target : kTargets) {
      const std::string command = compiler + " " + target;
      const absl::StatusOr<sim::Program> program = compileWith(command, path);
      std::string failure(program.status().message());
      for (size_t i = 0; i < expected.size() && failure.empty(); ++i, ++seed) {
        const absl::StatusOr<Result> actual =
            runOnSimulator(*program, tested.workloads[i], {.junkSeed = seed, .errorSeed = seed});
        failure = actual.ok() ? firstDifference(expected[i], *actual) : actual.status().ToString();
      }
      if (!failure.empty()) ADD_FAILURE() << command << ": " << failure;
    }
  }
}

std::vector<Case> realisticCases() {
  std::vector<Case> cases;
  for (const Workload& workload : realisticWorkloads("tests/kernels"))
    cases.push_back({{workload}});
  return cases;
}

std::vector<Case> casesIn(const char* folder) {
  std::vector<Case> cases;
  for (const auto& file : std::filesystem::directory_iterator(folder)) {
    if (file.path().extension() == ".ll") cases.push_back({edgeWorkloads(file.path())});
  }
  std::ranges::sort(cases, {}, [](const Case& each) { return each.workloads[0].path; });
  return cases;
}

std::vector<Case> operationCases() { return casesIn("tests/kernels/operations"); }

// Ours, or those of the folder that GCNC_FAULT_CASES names. LLVM gets some of them wrong.
std::vector<Case> faultCases() {
  const char* folder = std::getenv("GCNC_FAULT_CASES");
  return casesIn(folder != nullptr ? folder : "tests/kernels/faults");
}

std::string nameOf(const testing::TestParamInfo<Case>& info) {
  return std::filesystem::path(info.param.workloads[0].path).stem();
}

using CompiledByLlvm = testing::TestWithParam<Case>;
using CompiledByGcnc = testing::TestWithParam<Case>;

TEST_P(CompiledByLlvm, MatchesTheHost) { expectHostResults(GetParam(), {"llc-22 -O2"}); }

TEST_P(CompiledByGcnc, MatchesTheHost) {
  expectHostResults(
      GetParam(), {"tools/gcnc -verify-machineinstrs -O0", "tools/gcnc -verify-machineinstrs -O2"});
}

INSTANTIATE_TEST_SUITE_P(Realistic, CompiledByLlvm, testing::ValuesIn(realisticCases()), nameOf);
INSTANTIATE_TEST_SUITE_P(Realistic, CompiledByGcnc, testing::ValuesIn(realisticCases()), nameOf);
INSTANTIATE_TEST_SUITE_P(Operations, CompiledByLlvm, testing::ValuesIn(operationCases()), nameOf);
INSTANTIATE_TEST_SUITE_P(Operations, CompiledByGcnc, testing::ValuesIn(operationCases()), nameOf);
INSTANTIATE_TEST_SUITE_P(Faults, CompiledByGcnc, testing::ValuesIn(faultCases()), nameOf);

}  // namespace
}  // namespace gcnc::kernels
