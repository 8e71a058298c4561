// Runs random programs by the thousand, and shrinks those that fail. See docs/testing.md.
#include <absl/flags/flag.h>
#include <absl/flags/parse.h>
#include <absl/flags/usage.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <fstream>
#include <iterator>

#include "gcnc/frontend/mir/printer.h"
#include "gcnc/support/error.h"
#include "gcnc/tests/random/generate.h"
#include "gcnc/tests/random/reducer.h"
#include "gcnc/tests/random/runner.h"

ABSL_FLAG(uint64_t, seed, 0, "the first seed");
ABSL_FLAG(uint64_t, count, 1, "how many programs to run");
ABSL_FLAG(uint64_t, max_failures, 10, "stop after this many");
ABSL_FLAG(std::vector<std::string>, only, {},
          "the features that programs may have; 'none' for none");
ABSL_FLAG(std::vector<std::string>, without, {}, "features that programs must not have");
ABSL_FLAG(std::string, stop_after, "", "interpret the IR after this pass, instead of simulating");
ABSL_FLAG(std::string, mir, "", "run this file, with the seed's chip, options and inputs");
ABSL_FLAG(bool, reduce, false, "shrink each failing program, and print it as MIR");
ABSL_FLAG(bool, print, false, "print each program as MIR, instead of running it");
ABSL_FLAG(bool, trace, false, "print each instruction that the simulator runs");
ABSL_FLAG(bool, rules, false, "list the legality rules that never fired, and the opcodes emitted");

namespace gcnc::random {
namespace {

uint32_t featuresNamed(const std::vector<std::string>& names) {
  uint32_t features = 0;
  for (const std::string& name : names) {
    const auto* found = std::ranges::find(kFeatureNames, name);
    if (found != kFeatureNames.end()) {
      features |= 1U << (found - kFeatureNames.begin());
    } else if (name != "none") {
      std::string known;
      for (const std::string_view feature : kFeatureNames) known += fmt::format(" {}", feature);
      fail(ErrorKind::InvalidInput, "there is no feature '{}'; there are:{}", name, known);
    }
  }
  return features;
}

// A crash or a hang ends the run, but not before it has named its seed.
std::array<char, 64> lastWords;

void watch(uint64_t seed) {
  constexpr unsigned kSecondsForAProgram = 120;
  lastWords = {};
  fmt::format("# seed {}: crashed or hung\n", seed).copy(lastWords.data(), lastWords.size() - 1);
  alarm(kSecondsForAProgram);
}

void sayLastWords(int signal) {
  [[maybe_unused]] const ssize_t written =
      write(STDOUT_FILENO, lastWords.data(), std::string_view(lastWords.data()).size());
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

Source sourceFor(const Scenario& scenario) {
  const std::string path = absl::GetFlag(FLAGS_mir);
  if (path.empty()) return [&scenario](ir::Module& module) { generate(scenario, module); };
  std::ifstream file(path);
  if (!file) fail(ErrorKind::InvalidInput, "cannot read {}", path);
  return sourceOfMir({std::istreambuf_iterator<char>(file), {}});
}

// As comments, so that the whole output for a seed is a MIR file.
void explain(const Scenario& scenario, const Source& source, const Verdict& verdict,
             const api::Pass* lastPass) {
  Runner runner;
  const api::Pass* culprit =
      verdict.kind == Verdict::Kind::WrongCode ? runner.blame(scenario, source) : nullptr;
  fmt::print("# seed {}: {}{}{}\n", scenario.seed,
             verdict.kind == Verdict::Kind::BadProgram ? "bad program: " : "", verdict.message,
             culprit != nullptr ? fmt::format(" (from the pass {})", culprit->name) : "");
  if (!absl::GetFlag(FLAGS_reduce)) return;
  if (culprit != nullptr) lastPass = culprit;
  const Verdict original = runner.check(scenario, source, lastPass);
  const std::string text = reduce(source, [&](const Source& trial) {
    watch(scenario.seed);
    return isSameFailure(runner.check(scenario, trial, lastPass), original);
  });
  fmt::print("# reduced: {}\n# gcnc {}\n{}",
             runner.check(scenario, sourceOfMir(text), lastPass).message, scenario.commandLine(),
             text);
}

int run() {
  const std::vector<std::string> only = absl::GetFlag(FLAGS_only);
  const uint32_t features = (only.empty() ? kAllFeatures : featuresNamed(only)) &
                            ~featuresNamed(absl::GetFlag(FLAGS_without));
  const std::string passName = absl::GetFlag(FLAGS_stop_after);
  const api::Pass* lastPass = passName.empty() ? nullptr : &api::passNamed(passName);
  Runner runner;
  runner.traces = absl::GetFlag(FLAGS_trace);
  uint64_t done = 0;
  uint64_t failures = 0;
  for (; done < absl::GetFlag(FLAGS_count) && failures < absl::GetFlag(FLAGS_max_failures);
       ++done) {
    const Scenario scenario(absl::GetFlag(FLAGS_seed) + done, features);
    const Source source = sourceFor(scenario);
    watch(scenario.seed);
    if (absl::GetFlag(FLAGS_print)) {
      Arena arena;
      ir::Module module(arena);
      source(module);
      fmt::print("# gcnc {}\n{}", scenario.commandLine(), mir::print(module));
    } else if (const Verdict verdict = runner.check(scenario, source, lastPass);
               verdict.kind != Verdict::Kind::Passed) {
      ++failures;
      explain(scenario, source, verdict, lastPass);
      std::fflush(stdout);
    }
  }
  if (done > 1)
    fmt::print("{} programs, {} failed\n{}", done, failures,
               runner.statistics.report(absl::GetFlag(FLAGS_rules)));
  return failures == 0 ? 0 : 1;
}

}  // namespace
}  // namespace gcnc::random

int main(int argc, char** argv) {
  absl::SetProgramUsageMessage("compiles random programs, and compares simulator with interpreter");
  absl::ParseCommandLine(argc, argv);
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGALRM})
    std::signal(signal, gcnc::random::sayLastWords);
  try {
    return gcnc::random::run();
  } catch (const gcnc::CompileError& error) {
    fmt::print(stderr, "error: {}\n", error.message);
    return 1;
  }
}
