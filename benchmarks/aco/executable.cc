#include "gcnc/benchmarks/aco/executable.h"

#include <algorithm>
#include <stdexcept>
#include <vector>

namespace gcnc::benchmarks {
namespace {

// Vulkan's lists are asked for twice: for the length, then for the items.
template <typename Info, typename Item>
std::vector<Item> listOf(VkResult (*get)(VkDevice, const Info*, uint32_t*, Item*), VkDevice device,
                         const Info& info, VkStructureType itemType) {
  uint32_t count = 0;
  vulkan::check(get(device, &info, &count, nullptr));
  std::vector<Item> items(count, {itemType});
  vulkan::check(get(device, &info, &count, items.data()));
  return items;
}

}  // namespace

#define GCNC_EXTENSION(name) reinterpret_cast<PFN_##name>(vkGetDeviceProcAddr(device_, #name))

Executable::Executable(const vulkan::Device& device, VkPipeline pipeline, VkShaderStageFlags stage)
    : device_(device.handle) {
  const auto parts = listOf(GCNC_EXTENSION(vkGetPipelineExecutablePropertiesKHR), device_,
                            {VK_STRUCTURE_TYPE_PIPELINE_INFO_KHR, nullptr, pipeline},
                            VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_PROPERTIES_KHR);
  const auto part = std::ranges::find(parts, stage, &VkPipelineExecutablePropertiesKHR::stages);
  if (part == parts.end()) throw std::runtime_error("RADV has dropped a stage");
  which_.pipeline = pipeline;
  which_.executableIndex = static_cast<uint32_t>(part - parts.begin());
}

double Executable::statistic(std::string_view name) const {
  for (const auto& statistic :
       listOf(GCNC_EXTENSION(vkGetPipelineExecutableStatisticsKHR), device_, which_,
              VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR)) {
    if (statistic.name == name) return static_cast<double>(statistic.value.u64);
  }
  throw std::runtime_error("RADV does not count " + std::string(name));
}

std::string Executable::assembly() const {
  const auto get = GCNC_EXTENSION(vkGetPipelineExecutableInternalRepresentationsKHR);
  auto forms = listOf(get, device_, which_,
                      VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INTERNAL_REPRESENTATION_KHR);
  if (forms.empty()) throw std::runtime_error("RADV has no listing");
  std::string text(forms.back().dataSize, '\0');
  forms.back().pData = text.data();
  uint32_t count = vulkan::countOf(forms);
  vulkan::check(get(device_, &which_, &count, forms.data()));
  return text.substr(0, text.find('\0'));
}

#undef GCNC_EXTENSION

}  // namespace gcnc::benchmarks
