#include "gcnc/tests/random/runner.h"

#include <fmt/core.h>

#include <algorithm>

#include "gcnc/amdgcn/output/elf.h"
#include "gcnc/ir/verifier.h"
#include "gcnc/legalizer/legality.h"
#include "gcnc/tests/random/launch.h"

namespace gcnc::random {
namespace {

uint32_t sizeOf(const ir::Module& module) {
  uint32_t size = 0;
  for (const ir::Function* fn : module.functions) {
    for (const ir::Block* block : fn->blocks) size += block->insts.size();
  }
  return size;
}

}  // namespace

Runner::Runner() { statistics.legalityRules.resize(legalizer::ruleCount()); }

Verdict Runner::check(const Scenario& scenario, const Source& source, const api::Pass* lastPass) {
  ir::Module& module = workspace_.newModule();
  try {
    source(module);
    ir::verify(module, workspace_.scratch());
  } catch (const CompileError& error) {
    return {Verdict::Kind::BadProgram, error.message};
  }
  const ir::Function& kernel = *module.functions.back();
  const Launch launch(scenario, kernel);
  Result expected = launch.interpret(kernel, nullptr);
  if (!expected.outcome.isMeaningful())
    return {Verdict::Kind::BadProgram, expected.outcome.fault + expected.outcome.undefinedBehavior};
  statistics.sizes.push_back(sizeOf(module));
  statistics.undefinedBytes += expected.outcome.undefinedBytes.size();

  abi::PassOptions options = scenario.options;
  options.legalityRuleCounts = statistics.legalityRules;

  Result actual;
  try {
    const auto compiled = workspace_.compile(module, scenario.target, options, {.last = lastPass});
    count(scenario, *compiled[0]);
    actual =
        lastPass != nullptr
            ? launch.interpret(kernel, kernel.hasLoweredConvention ? &compiled[0]->frame : nullptr)
            : launch.simulate(
                  output::writeElf({compiled, scenario.target, options.os}, workspace_.scratch()),
                  traces);
  } catch (const CompileError& error) {
    return {Verdict::Kind::CompileError, error.message};
  }
  std::string difference = launch.difference(expected, actual);
  return {difference.empty() ? Verdict::Kind::Passed : Verdict::Kind::WrongCode,
          std::move(difference)};
}

const api::Pass* Runner::blame(const Scenario& scenario, const Source& source) {
  for (const api::Pass& pass : api::passes()) {
    if (pass.stage >= ir::Stage::BanksAssigned) break;
    if (check(scenario, source, &pass).kind != Verdict::Kind::Passed) return &pass;
  }
  return nullptr;
}

void Runner::count(const Scenario& scenario, const abi::PassContext& compiled) {
  const ir::Attributes& attributes = compiled.fn.attributes;
  statistics.withDivergentLoop += std::ranges::any_of(
      compiled.fn.blocks,
      [](const ir::Block* block) { return block->isLoopHeader() && block->loop->isDivergent; });
  for (const isa::Instruction& instruction : compiled.program.code)
    statistics.opcodes.set(static_cast<size_t>(instruction.opcode));
  statistics.withSpills += compiled.program.spilledSgprs + compiled.program.spilledVgprs > 0;
  statistics.withLimits += attributes.maxSgprs + attributes.maxVgprs + attributes.minWaves > 0;
  statistics.inWave32 += scenario.target.waveSize == 32;
  statistics.optimized += scenario.options.optimizes;
  ++statistics.byGeneration[static_cast<unsigned>(scenario.target.gen)];
}

std::string Statistics::report(bool listsRules) const {
  if (sizes.empty()) return "";
  std::vector<uint32_t> sorted = sizes;
  std::ranges::sort(sorted);
  const auto share = [&](uint64_t count) {
    return fmt::format("{:.1f}%",
                       100.0 * static_cast<double>(count) / static_cast<double>(sizes.size()));
  };
  std::string text = fmt::format("median size: {} instructions\n", sorted[sorted.size() / 2]);
  text += fmt::format("with a divergent loop: {}\nwith spills: {}\nwith register limits: {}\n",
                      share(withDivergentLoop), share(withSpills), share(withLimits));
  text +=
      fmt::format("at -O2: {}\nin wave32: {}\ngfx6 to gfx10.3:", share(optimized), share(inWave32));
  for (const uint64_t count : byGeneration) text += " " + share(count);
  text += fmt::format("\nresult bytes with an undefined bit: {} in a program\n",
                      undefinedBytes / sizes.size());

  std::string idle;
  unsigned rules = 0;
  unsigned fired = 0;
  for (unsigned i = 0; i < legalityRules.size(); ++i) {
    const legalizer::RuleSummary rule = legalizer::summarizeRule(i);
    if (rule.isRefusal) continue;
    ++rules;
    fired += legalityRules[i] != 0;
    if (legalityRules[i] == 0 && listsRules) idle += fmt::format("  never fired: {}\n", rule.text);
  }
  text += fmt::format("legality rules fired: {} of {}\n{}", fired, rules, idle);
  text += fmt::format("distinct machine opcodes: {}\n", opcodes.count());
  for (unsigned i = 0; listsRules && i < opcodes.size(); ++i) {
    if (opcodes[i])
      text += fmt::format("  emitted: {}\n", isa::nameOf(static_cast<isa::Opcode>(i)));
  }
  return text;
}

}  // namespace gcnc::random
