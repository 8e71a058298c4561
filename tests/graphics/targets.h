// The chips and wave sizes that every graphics test covers.
#pragma once

#include <fmt/core.h>

#include <string>

#include "gcnc/api/options.h"

namespace gcnc::test {

struct WaveTarget {
  std::string flags() const {
    return fmt::format("-mcpu=gfx{:x} -mattr=+wavefrontsize{}", static_cast<unsigned>(chip), lanes);
  }
  CompileOptions options() const { return {.chip = chip, .waveSize = lanes, .verifies = true}; }
  uint64_t allLanes() const { return ~uint64_t{0} >> (64 - lanes); }

  Chip chip;
  uint32_t lanes = 64;
};

inline constexpr WaveTarget kWaveTargets[] = {
    {Chip::Gfx600},      {Chip::Gfx701},  {Chip::Gfx803},      {Chip::Gfx900},
    {Chip::Gfx1010, 32}, {Chip::Gfx1010}, {Chip::Gfx1030, 32}, {Chip::Gfx1030},
};

}  // namespace gcnc::test
