// Runs one shader or scene on lavapipe and, for every kind of chip, on the simulator.
#pragma once

#include <string>
#include <vector>

#include "gcnc/examples/driver/work.h"

namespace gcnc::test {

// Floats may differ by `tolerance` times their size, or times one if they are smaller than that.
struct ColorTarget {
  // NOLINTNEXTLINE(google-explicit-constructor): tables list bare tolerances
  ColorTarget(double allowed,
              sim::TexelFormat texels = {DataFormat::X32Y32Z32W32, NumberFormat::Float})
      : tolerance(allowed), format(texels) {}

  double tolerance;
  sim::TexelFormat format;
};

// scenes/NAME.frag, with NAME.vert if there is one and else with plain.vert.
struct Scene {
  std::string name;
  std::vector<ColorTarget> targets;
  uint32_t samples = 1;
  uint32_t views = 1;
  uint32_t instances = 1;  // several also get a base vertex and a base instance
  bool hasInputAttachments = false;
};

// Such as "loops.comp" in "compute".
std::vector<std::string> shadersIn(const std::string& folder);
driver::Words spirvOf(const std::string& folder, const std::string& shader,
                      bool isOptimized = false);

// Both describe the differences, and give nothing if there are none.
std::string compareCompute(const std::string& shader);
std::string compareScene(const Scene& scene);

}  // namespace gcnc::test
