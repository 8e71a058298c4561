// Turns a folder of SPIR-V into pipelines, with the same state for RADV and for gcnc.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "gcnc/api/spirv.h"
#include "gcnc/tools/vulkan/pipeline.h"

namespace gcnc::benchmarks {

// NAME.vert.spv and NAME.frag.spv make one pipeline. Files of other graphics stages are left out.
std::map<std::string, std::vector<std::filesystem::path>> findPipelines(
    const std::filesystem::path& folder);

struct Pipeline {
  // It reads NAME.spec too, if there is one: pairs of a constant's id and its 32 bits.
  Pipeline(std::string pipelineName, const std::vector<std::filesystem::path>& files);

  // For shader `index` of the state. It refers to this pipeline.
  SpirvShader shaderForGcnc(size_t index) const;

  std::string name;
  vulkan::PipelineState state;  // a fragment shader comes before its vertex shader
  VkShaderStageFlags generatedStages = 0;
  std::array<ColorFormat, 8> exportFormats{};  // those that RADV chooses for the state's targets

 private:
  void layOutDescriptors();

  std::vector<DescriptorBinding> bindings_;
  std::vector<VertexAttribute> attributes_;
};

}  // namespace gcnc::benchmarks
