// What a Compiler holds, for the C++ API and the C API alike. Errors are exceptions.
#pragma once

#include "gcnc/api/heap.h"
#include "gcnc/api/options.h"
#include "gcnc/api/pipeline.h"
#include "gcnc/api/spirv.h"

namespace gcnc::api {

class Engine {
 public:
  explicit Engine(const MemoryOptions& memory) : heap(memory), workspace_(heap) {}

  ShaderBinary compile(const Shader& shader, const CompileOptions& options);
  SpirvBinary compile(const SpirvShader& shader, const CompileOptions& options);

  Heap heap;

 private:
  template <typename Compile>
  auto withinLimit(Compile compile);

  Workspace workspace_;
};

}  // namespace gcnc::api
