#include "gcnc/tests/random/scenario.h"

#include <fmt/core.h>

#include "gcnc/tests/random/dice.h"

namespace gcnc::random {

Scenario::Scenario(uint64_t seed, uint32_t allowedFeatures) : seed(seed) {
  Dice dice(~seed);
  for (uint32_t feature = 1; feature < kFarBranches; feature <<= 1)
    features |= dice.percent(feature == kLoops || feature == kBranches ? 85 : 60) ? feature : 0;
  if (dice.below(1000) == 0) features |= kFarBranches;
  features &= allowedFeatures;

  using enum Chip;
  target =
      isa::Target(dice.percent(88) ? dice.pick({Gfx600, Gfx701, Gfx803, Gfx900, Gfx1010, Gfx1030})
                                   : dice.pickFrom(isa::kChips).chip);
  if (dice.percent(50)) target.waveSize = 64;
  if (dice.percent(50)) target.xnack = isa::Xnack::Off;
  options.optimizes = dice.percent(65);
  options.usesGreedyBanks = dice.percent(65);
  options.widensUniform16BitOps = dice.percent(25);
  options.verifies = true;
  options.os = abi::Os::Amdhsa;

  using Size = std::array<uint32_t, 3>;
  const uint32_t wave = target.waveSize;
  workgroup =
      dice.percent(50) ? Size{wave, 1, 1}
      : dice.percent(50)
          ? Size{dice.between(5, wave), 1, 1}
          : dice.pick<Size>({{wave + 9, 1, 1}, {2 * wave, 1, 1}, {8, 5, 1}, {4, 3, 2}, {1, 7, 5}});
  if (dice.percent(12)) groups[dice.below(3)] = 2;
  hasDynamicLds = dice.percent(20);
  errorSeed = dice.percent(75) ? dice.bits() : 0;
}

std::string Scenario::commandLine() const {
  std::string attributes;
  if (target.has(isa::Feature::Wave32))
    attributes += fmt::format(",+wavefrontsize{}", target.waveSize);
  if (target.has(isa::Feature::Xnack) && target.xnack == isa::Xnack::Off) attributes += ",-xnack";
  return fmt::format(
      "-mtriple=amdgcn-amd-amdhsa -mcpu={}{} -O{} -regbankselect-{}{} -verify-machineinstrs",
      target.chip->name, attributes.empty() ? "" : " -mattr=" + attributes.substr(1),
      options.optimizes ? 2 : 0, options.usesGreedyBanks ? "greedy" : "fast",
      options.widensUniform16BitOps ? " -amdgpu-codegenprepare-widen-16-bit-ops=1" : "");
}

}  // namespace gcnc::random
