// A shader's source, as a Builder has written it.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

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
  explicit Shader(Stage stage, std::string_view name = "main") noexcept;
  Shader(Shader&& other) noexcept;
  Shader& operator=(Shader&& other) noexcept;
  ~Shader();

 private:
  friend class Builder;
  friend class Compiler;

  std::unique_ptr<api::ShaderState> state_;
};

}  // namespace gcnc
