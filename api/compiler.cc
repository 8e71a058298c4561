#include "gcnc/api/compiler.h"

#include "gcnc/amdgcn/output/disassembler.h"
#include "gcnc/api/boundary.h"
#include "gcnc/api/engine.h"
#include "gcnc/api/status.h"

namespace gcnc {

void Compiler::Destroy::operator()(api::Engine* engine) const { api::destroy(engine); }

api::Engine& Compiler::engine() {
  if (engine_ == nullptr) engine_.reset(api::create<api::Engine>(memory_));
  return *engine_;
}

absl::StatusOr<ShaderBinary> Compiler::compileShader(const Shader& shader,
                                                     const CompileOptions& options) noexcept {
  return api::orStatus([&] { return engine().compile(shader, options); });
}

absl::StatusOr<SpirvBinary> Compiler::compileSpirv(const SpirvShader& shader,
                                                   const CompileOptions& options) noexcept {
  return api::orStatus([&] { return engine().compile(shader, options); });
}

absl::StatusOr<ShaderBinary> compileShader(const Shader& shader,
                                           const CompileOptions& options) noexcept {
  return Compiler().compileShader(shader, options);
}

absl::StatusOr<std::string> disassemble(absl::Span<const uint32_t> code,
                                        const CompileOptions& options) noexcept {
  return api::orStatus([&] { return output::disassemble(code, api::targetOf(options)); });
}

}  // namespace gcnc
