#include "tests/frontend/spirv/modules.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "gcnc/examples/driver/device.h"
#include "gcnc/tests/support/commands.h"

namespace gcnc::test {
namespace {

template <typename Bytes>
Words wordsOf(const Bytes& bytes) {
  Words words(bytes.size() / sizeof(uint32_t));
  std::memcpy(words.data(), bytes.data(), bytes.size());
  return words;
}

Words madeBy(const std::string& command, std::string_view input) {
  const CommandResult result = runCommand(command + " -o module.spv", input);
  if (!result.succeeded) throw std::runtime_error(result.output + result.errors);
  return wordsOf(readTemporary("module.spv"));
}

}  // namespace

Words fromGlsl(std::string_view stage, std::string_view source) {
  return madeBy(fmt::format("glslangValidator --target-env vulkan1.2 --stdin -S {}", stage),
                fmt::format("#version 460\n{}", source));
}

Words assembled(std::string text) {
  std::ranges::replace(text, '|', '\n');
  return madeBy("spirv-as --preserve-numeric-ids -", text);
}

Words computeModule(std::string_view declarations, std::string_view body,
                    std::string_view functions) {
  return assembled(fmt::format(R"(
      OpCapability Shader | OpMemoryModel Logical GLSL450 | OpEntryPoint GLCompute %main "main"
      OpExecutionMode %main LocalSize 1 1 1
      %void = OpTypeVoid | %bool = OpTypeBool | %uint = OpTypeInt 32 0 | %float = OpTypeFloat 32
      %routine = OpTypeFunction %void | %zero = OpConstant %uint 0 | %one = OpConstant %uint 1
      {}
      %main = OpFunction %void None %routine | %entry = OpLabel | {} | OpReturn | OpFunctionEnd
      {})",
                               declarations, body, functions));
}

SpirvBinary compiled(const SpirvShader& shader, Chip chip) {
  return driver::valueOf(
      Compiler().compileSpirv(shader, {.chip = chip, .verifies = true, .wantsAssembly = true}));
}

absl::Status statusOf(const SpirvShader& shader) {
  return Compiler().compileSpirv(shader, {.chip = Chip::Gfx900, .verifies = true}).status();
}

Words resultsOf(const Words& shader, const CompileOptions& options, const Words& buffer,
                driver::Environment environment) {
  environment.resources.insert(
      environment.resources.begin(),
      {.usage = driver::Usage::StorageBuffer, .bytes = driver::bytesOf(buffer)});
  CompileOptions checked = options;
  checked.verifies = true;
  driver::dispatch(checked, {shader}, environment);
  return wordsOf(environment.resources[0].bytes);
}

}  // namespace gcnc::test
