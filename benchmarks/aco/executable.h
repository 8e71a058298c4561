// What RADV tells of one stage of a pipeline that was compiled with the flags to capture it.
#pragma once

#include <string>
#include <string_view>

#include "gcnc/tools/vulkan/device.h"

namespace gcnc::benchmarks {

// Each call throws std::runtime_error if RADV has no answer.
class Executable {
 public:
  Executable(const vulkan::Device& device, VkPipeline pipeline, VkShaderStageFlags stage);

  double statistic(std::string_view name) const;
  std::string assembly() const;

 private:
  VkDevice device_;
  VkPipelineExecutableInfoKHR which_{VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR};
};

}  // namespace gcnc::benchmarks
