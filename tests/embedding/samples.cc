#include "gcnc/tests/embedding/samples.h"

#include <fmt/core.h>

#include <memory>

#include "gcnc/benchmarks/builder_shaders.h"
#include "gcnc/examples/driver/shaders/scene.frag.h"
#include "gcnc/examples/driver/shaders/scene.vert.h"

namespace gcnc::test {

SpirvShader vertexSample() { return {.words = kSceneVert}; }
SpirvShader fragmentSample() { return {.words = kSceneFrag}; }

std::vector<Sample> samples() {
  const CompileOptions variants[] = {
      {.chip = Chip::Gfx600, .wantsObject = true},
      {.chip = Chip::Gfx803, .optimization = Optimization::None},
      {.chip = Chip::Gfx900, .verifies = true, .maxVgprs = 24, .maxSgprs = 24},
      {.chip = Chip::Gfx1030, .waveSize = 64, .wantsAssembly = true},
  };
  std::vector<Sample> all;
  for (const CompileOptions& options : variants) {
    const auto add = [&](std::string_view kind, auto compile) {
      all.push_back({fmt::format("{} for gfx{:x}", kind, static_cast<int>(options.chip)), compile});
    };
    const auto addBuilt = [&](std::string_view kind, Shader built) {
      const auto shader = std::make_shared<const Shader>(std::move(built));
      add(kind, [=](Compiler& compiler) -> absl::StatusOr<SpirvBinary> {
        absl::StatusOr<ShaderBinary> binary = compiler.compileShader(*shader, options);
        if (!binary.ok()) return std::move(binary).status();
        return SpirvBinary{*std::move(binary)};
      });
    };
    addBuilt("a kernel", benchmarks::buildMatrixMultiply());
    addBuilt("a pixel shader", benchmarks::buildLighting());
    add("vertex SPIR-V", [=](Compiler& c) { return c.compileSpirv(vertexSample(), options); });
    add("fragment SPIR-V", [=](Compiler& c) { return c.compileSpirv(fragmentSample(), options); });
  }
  return all;
}

}  // namespace gcnc::test
