// Builds a pixel shader that dims an interpolated colour, and prints what a driver would program.
#include <array>
#include <cstdlib>
#include <iostream>

#include "gcnc/api/gcnc.h"

namespace {

using gcnc::Type;
using gcnc::Value;

gcnc::Shader buildDimmer() {
  gcnc::Shader shader(gcnc::Stage::Pixel, "dimmer");
  gcnc::Builder b(shader);
  const Value brightness = b.sgprArgument(Type::f32(), /*firstRegister=*/0);
  const Value barycentrics = b.pixelInput(gcnc::PixelInput::PerspectiveCenter);

  std::array<Value, 4> color;
  for (uint32_t channel = 0; channel < 3; ++channel)
    color[channel] = b.fmul(b.interpolate(barycentrics, /*attribute=*/0, channel), brightness);
  color[3] = b.f32(1);
  b.exportTo(gcnc::ExportTarget::color(0), color, {.done = true, .validMask = true});
  return shader;
}

}  // namespace

int main() {
  const gcnc::Shader shader = buildDimmer();
  gcnc::Compiler compiler;  // it keeps its memory, so later compiles are quicker
  for (const gcnc::Chip chip : {gcnc::Chip::Gfx600, gcnc::Chip::Gfx1030}) {
    const absl::StatusOr<gcnc::ShaderBinary> binary = compiler.compileShader(
        shader, {.chip = chip, .keepsDenormals32 = false, .wantsAssembly = true});
    if (!binary.ok()) {
      std::cerr << binary.status() << '\n';
      return EXIT_FAILURE;
    }
    const gcnc::ShaderConfig& config = binary->config;
    std::cout << binary->assembly << std::hex << std::showbase << '\n'
              << "SPI_SHADER_PGM_RSRC1_PS = " << config.rsrc1 << '\n'
              << "SPI_SHADER_PGM_RSRC2_PS = " << config.rsrc2 << '\n'
              << "SPI_PS_INPUT_ADDR       = " << config.pixelInputAddr << '\n'
              << "SPI_PS_INPUT_ENA        = " << config.pixelInputEna << "\n\n";
  }
  return EXIT_SUCCESS;
}
