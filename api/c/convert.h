// The structs of the C API to and from those of the C++ API.
#pragma once

#include <atomic>
#include <vector>

#include "gcnc/api/c/compiler.h"
#include "gcnc/api/options.h"
#include "gcnc/api/spirv.h"

struct gcnc_cancellation {
  std::atomic<bool> isSet = false;
};

namespace gcnc::c {

gcnc_options defaultOptions();
CompileOptions optionsOf(const gcnc_options* options);

// A SpirvShader, with the lists that it refers to.
class SpirvInput {
 public:
  explicit SpirvInput(const gcnc_spirv* given);
  SpirvInput(const SpirvInput&) = delete;

  SpirvShader shader;

 private:
  std::vector<Specialization> specializations_;
  std::vector<DescriptorBinding> bindings_;
  std::vector<VertexAttribute> attributes_;
  std::vector<Varying> nextStageInputs_;
};

// What lies behind each gcnc_binary.
class Binary : public gcnc_binary {
 public:
  explicit Binary(SpirvBinary compiled);
  Binary(const Binary&) = delete;

  const SpirvBinary source;

 private:
  void describeLinkage();

  gcnc_config config_{};
  gcnc_statistics statistics_{};
  gcnc_linkage linkage_{};
  std::vector<gcnc_relocation> relocations_;
  std::vector<gcnc_user_sgpr> userSgprs_;
  std::vector<gcnc_binding> bindings_;
  std::vector<gcnc_varying> varyings_;
  std::vector<gcnc_vertex_attribute> attributes_;
};

}  // namespace gcnc::c
