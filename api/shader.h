// A shader's source, as a Builder has written it.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "gcnc/api/memory.h"

namespace gcnc {

namespace api {
struct ShaderState;
}

// The hardware stage, which decides how a shader is launched.
enum class Stage : uint8_t {
  Kernel,   // compute for an HSA runtime: the arguments lie in memory
  Compute,  // from here on, the driver puts the arguments in registers
  Vertex,
  Pixel,
};

// Compiling does not change it, so any number of threads may compile one at once.
class Shader {
 public:
  explicit Shader(Stage stage, std::string_view name = "main",
                  const MemoryOptions& memory = {}) noexcept;

 private:
  friend class Builder;
  friend struct api::ShaderState;

  struct Destroy {
    void operator()(api::ShaderState* state) const;
  };

  std::unique_ptr<api::ShaderState, Destroy> state_;
};

}  // namespace gcnc
