// All that Vulkan wants before it compiles a pipeline.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "gcnc/api/spirv.h"
#include "gcnc/tools/vulkan/device.h"

namespace gcnc::vulkan {

inline constexpr VkFormat kDepthFormat = VK_FORMAT_D32_SFLOAT;
inline constexpr uint32_t kPushConstantBytes = 128;

struct ShaderStage {
  VkShaderStageFlagBits stage{};
  std::vector<uint32_t> words;
  std::string entryPoint = "main";
};

struct Descriptors {
  VkDescriptorType type{};
  uint32_t count = 0;
};
using DescriptorLayout =
    std::map<std::pair<uint32_t, uint32_t>, Descriptors>;  // by set and binding

// It draws lists of triangles and keeps the nearest. The attachments are the colours, the inputs
// and then depth, all in the general layout.
struct PipelineState {
  std::vector<ShaderStage> shaders;
  std::vector<Specialization> specializations;  // of 32 bits
  DescriptorLayout descriptors;
  uint32_t pushConstantBytes = kPushConstantBytes;

  std::vector<VkVertexInputBindingDescription> vertexBuffers;
  std::vector<VkVertexInputAttributeDescription> attributes;
  std::vector<VkFormat> colorFormats;  // VK_FORMAT_UNDEFINED for a gap
  std::vector<VkFormat> inputFormats;
  VkExtent2D extent{256, 256};
  VkSampleCountFlagBits samples = VK_SAMPLE_COUNT_1_BIT;
  uint32_t viewMask = 0;
  bool blendsTwoSources = false;
};

class PipelineRecipe {
 public:
  // `state` must outlive it.
  PipelineRecipe(const Device& device, const PipelineState& state);

  // Does next to nothing but call the driver.
  VkResult compile(VkPipelineCreateFlags flags, VkPipeline& pipeline) const;

  std::vector<VkDescriptorSetLayout> setLayouts;
  VkPipelineLayout layout{};
  VkRenderPass renderPass{};  // null for a compute shader

 private:
  void makeLayout();
  void makeRenderPass();

  const PipelineState& state_;
  Objects objects_;
  std::vector<VkSpecializationMapEntry> constants_;
  VkSpecializationInfo specialization_{};
  std::vector<VkPipelineShaderStageCreateInfo> stages_;
  std::vector<VkPipelineColorBlendAttachmentState> blends_;
};

}  // namespace gcnc::vulkan
