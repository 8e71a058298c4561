// What assembly text and ELF objects are written from, and the facts that both of them state.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "gcnc/amdgcn/abi/pass_context.h"
#include "gcnc/amdgcn/isa/target.h"

namespace gcnc::output {

using abi::Os;

struct CodeObject {
  // Under amdhsa a kernel has a descriptor and metadata; elsewhere every function has registers
  // in .AMDGPU.config.
  bool describes(const abi::PassContext& function) const {
    return os == Os::Amdhsa && function.fn.attributes.convention == ir::Convention::Kernel;
  }

  std::span<const abi::PassContext* const> functions;  // each has run through every pass
  const isa::Target& target;
  Os os = Os::None;
};

inline constexpr unsigned kCodeObjectVersion = 5;
inline constexpr std::string_view kDescriptorSuffix = ".kd";

// Refuses a function whose name cannot be a symbol.
void checkSymbolNames(const CodeObject& object);

// Such as amdgcn-amd-amdhsa--gfx900:xnack-.
class TargetId {
 public:
  explicit TargetId(const CodeObject& object);
  std::string_view text() const { return {text_, size_}; }

 private:
  char text_[48];
  unsigned size_ = 0;
};

// A function's part of .AMDGPU.config: register addresses, each followed by its value.
class ConfigWords {
 public:
  explicit ConfigWords(const abi::PassContext& function);
  std::span<const uint32_t> words() const { return {words_, size_}; }

 private:
  void set(uint32_t address, uint32_t value);

  uint32_t words_[14];
  unsigned size_ = 0;
};

}  // namespace gcnc::output
