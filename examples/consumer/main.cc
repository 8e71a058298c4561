// Builds a shader that multiplies two floats, and prints its code.
#include <cstdio>

#include "gcnc/api/gcnc.h"

int main() {
  gcnc::Shader shader(gcnc::Stage::Pixel);
  gcnc::Builder b(shader);
  const gcnc::Value scale = b.sgprArgument(gcnc::Type::f32());
  const gcnc::Value x = b.vgprArgument(gcnc::Type::f32());
  b.ret({b.fmul(x, scale)});

  const absl::StatusOr<gcnc::ShaderBinary> binary =
      gcnc::compileShader(shader, {.chip = gcnc::Chip::Gfx900, .wantsAssembly = true});
  if (!binary.ok()) {
    std::fprintf(stderr, "%s\n", binary.status().ToString().c_str());
    return 1;
  }
  std::printf("%s\nfirst word: %08x\n", binary->assembly.c_str(), binary->code[0]);
}
