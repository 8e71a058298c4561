// An input file, with the target that it and the command line name. Errors are CompileErrors.
#pragma once

#include <llvm/Support/MemoryBuffer.h>

#include <memory>
#include <string>
#include <vector>

#include "gcnc/api/pipeline.h"
#include "gcnc/api/spirv.h"
#include "gcnc/frontend/llvm/source.h"
#include "gcnc/support/error.h"

namespace gcnc::tools {

enum class Language : uint8_t { Detect, LlvmIr, Mir, Spirv };

// As llc's flags of the same names. An empty one leaves the choice to the input.
struct InputFlags {
  std::string cpu;
  std::string triple;
  std::string arch;
  std::vector<std::string> attributes;  // such as "+wavefrontsize64"
  Language language = Language::Detect;
  std::string entryPoint;  // these two are for SPIR-V
  std::vector<Specialization> specializations;
};

class Input {
 public:
  // "-" is standard input.
  Input(const std::string& path, const InputFlags& flags);

  const isa::Target& target() const { return target_; }
  abi::Os os() const { return os_; }
  const llvm::Module& llvmModule() const;  // refuses the other languages

  // Starts a new module in `workspace`, which must not outlive this.
  ir::Module& translate(api::Workspace& workspace) const;
  // Workspace::compile() for this input's target and OS.
  std::span<const abi::PassContext* const> compile(ir::Module& module, api::Workspace& workspace,
                                                   abi::PassOptions options,
                                                   const api::PassControl& control = {}) const {
    options.os = os_;
    return workspace.compile(module, target_, options, control);
  }

 private:
  InputFlags flags_;  // with the language settled
  std::string text_;
  std::vector<uint32_t> words_;
  std::unique_ptr<llvm_ir::Source> source_;
  isa::Target target_{Chip::Gfx600};
  abi::Os os_ = abi::Os::None;
};

// "-" is standard input.
std::unique_ptr<llvm::MemoryBuffer> readFile(const std::string& path);
std::vector<uint32_t> wordsOf(llvm::StringRef bytes);
void applyFeatures(const InputFlags& flags, isa::Target& target);

// Whether a feature of LLVM's, named without its sign, changes our code.
bool isKnownFeature(std::string_view name);

// Prints "PATH:LINE: error: MESSAGE" to standard error.
void printError(const std::string& path, const CompileError& error);

}  // namespace gcnc::tools
