// Shaders to machine code. Nothing here throws, prints or aborts, and there is no global state.
#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "gcnc/api/memory.h"
#include "gcnc/api/options.h"
#include "gcnc/api/shader.h"
#include "gcnc/api/shader_binary.h"
#include "gcnc/api/spirv.h"

namespace gcnc {

namespace api {
class Engine;
}

// Keeps its working memory between compiles. Use one for each thread.
class Compiler {
 public:
  Compiler() = default;
  explicit Compiler(const MemoryOptions& memory) noexcept : memory_(memory) {}

  // An error names the function, the instruction and the cause, and leaves the Compiler usable:
  //   InvalidArgument    the shader or the options break a rule
  //   Unimplemented      the chip, or gcnc, cannot do it
  //   ResourceExhausted  it is over a limit, or memory ran out
  //   Cancelled          by CompileOptions::cancel
  //   Internal           a fault in gcnc
  absl::StatusOr<ShaderBinary> compileShader(const Shader& shader,
                                             const CompileOptions& options) noexcept;
  // The module, not the options, gives the float modes, the workgroup size and the register layout.
  // An error names the word of the module.
  absl::StatusOr<SpirvBinary> compileSpirv(const SpirvShader& shader,
                                           const CompileOptions& options) noexcept;

 private:
  struct Destroy {
    void operator()(api::Engine* engine) const;
  };

  api::Engine& engine();

  MemoryOptions memory_;
  std::unique_ptr<api::Engine, Destroy> engine_;
};

// The same with a Compiler of its own.
absl::StatusOr<ShaderBinary> compileShader(const Shader& shader,
                                           const CompileOptions& options) noexcept;

// One instruction a line, for the options' chip and wave size. Words that are no instruction are
// shown as data, so the text always assembles to `code` again.
absl::StatusOr<std::string> disassemble(absl::Span<const uint32_t> code,
                                        const CompileOptions& options) noexcept;

}  // namespace gcnc
