#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "gcnc/frontend/mir/parser.h"
#include "gcnc/frontend/mir/printer.h"
#include "gcnc/support/error.h"
#include "gcnc/tests/random/generate.h"
#include "gcnc/tests/random/launch.h"
#include "gcnc/tests/random/reducer.h"
#include "gcnc/tests/random/runner.h"

namespace gcnc::random {
namespace {

Source sourceOf(const Scenario& scenario) {
  return [&scenario](ir::Module& module) { generate(scenario, module); };
}

TEST(RandomPrograms, GiveTheInterpretersResultsOnTheSimulator) {
  constexpr uint64_t kPrograms = 2000;
  Runner runner;
  for (uint64_t seed = 0; seed < kPrograms; ++seed) {
    const Scenario scenario(seed, kAllFeatures);
    const Verdict verdict = runner.check(scenario, sourceOf(scenario));
    ASSERT_EQ(verdict.kind, Verdict::Kind::Passed) << "seed " << seed << ": " << verdict.message;
  }
  Statistics& statistics = runner.statistics;
  std::ranges::sort(statistics.sizes);
  EXPECT_GE(statistics.sizes[kPrograms / 2], 200);
  EXPECT_GE(statistics.withDivergentLoop, kPrograms * 3 / 10);
  EXPECT_GE(statistics.withSpills, kPrograms / 10);
}

std::string reprinted(const std::string& text) {
  Arena arena;
  ir::Module module(arena);
  try {
    mir::parse(text, module, arena);
  } catch (const CompileError& error) {
    return fmt::format("line {}: {}", error.line, error.message);
  }
  return mir::print(module);
}

TEST(RandomPrograms, RoundTripThroughMirAtEveryStage) {
  api::Workspace workspace;
  for (uint64_t seed = 0; seed < 60; ++seed) {
    for (const char* pass :
         {"", "lower-convention", "legalizer", "regbankselect", "instruction-select"}) {
      const Scenario scenario(seed, kAllFeatures & ~kFarBranches);
      ir::Module& module = workspace.newModule();
      generate(scenario, module);
      if (*pass != 0)
        workspace.compile(module, scenario.target, scenario.options,
                          {.last = &api::passNamed(pass)});
      const std::string text = mir::print(module);
      const std::string again = reprinted(text);
      const size_t same = std::ranges::mismatch(text, again).in1 - text.begin();
      const size_t line = text.rfind('\n', same) + 1;
      ASSERT_EQ(again.substr(line, 200), text.substr(line, 200))
          << "seed " << seed << " after " << pass;
    }
  }
}

// A compiler that turns each subtraction round, as far as the interpreter can tell.
bool showsSwappedSubtraction(const Scenario& scenario, const Source& source) {
  Arena arena;
  ir::Module module(arena);
  source(module);
  const ir::Function& kernel = *module.functions.back();
  const Launch launch(scenario, kernel);
  Result expected = launch.interpret(kernel, nullptr);
  for (const ir::Block* block : kernel.blocks) {
    for (ir::Inst* inst : block->insts) {
      if (inst->op == ir::Op::Sub) std::swap(inst->uses()[0], inst->uses()[1]);
    }
  }
  Result actual = launch.interpret(kernel, nullptr);
  return expected.outcome.isMeaningful() &&
         launch.difference(expected, actual).starts_with("wrong result");
}

TEST(RandomPrograms, ShowAPlantedFaultWhichTheReducerIsolates) {
  std::vector<Scenario> showing;
  for (uint64_t seed = 0; seed < 20; ++seed) {
    const Scenario scenario(seed, kAllFeatures & ~kFarBranches);
    if (showsSwappedSubtraction(scenario, sourceOf(scenario))) showing.push_back(scenario);
  }
  ASSERT_GE(showing.size(), 8);
  const auto fails = [&](const Source& source) {
    return showsSwappedSubtraction(showing[0], source);
  };
  const std::string reduced = reduce(sourceOf(showing[0]), fails);
  EXPECT_TRUE(fails(sourceOfMir(reduced)));
  EXPECT_THAT(reduced, testing::HasSubstr("G_SUB"));
  EXPECT_LT(std::ranges::count(reduced, '='), 40) << reduced;
}

}  // namespace
}  // namespace gcnc::random
