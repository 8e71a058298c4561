#include "gcnc/tools/vulkan/device.h"

#include <fmt/core.h>

#include <cstdlib>
#include <stdexcept>

namespace gcnc::vulkan {

void check(VkResult result, std::source_location place) {
  if (result == VK_SUCCESS) return;
  throw std::runtime_error(fmt::format("Vulkan error {} at {}:{}", static_cast<int>(result),
                                       place.file_name(), place.line()));
}

Device Device::lavapipe() {
  // Its shortcuts in filtering would need wider tolerances.
  setenv("GALLIVM_PERF", "no_rho_approx,no_aos_sampling", 1);
  setenv("LP_NATIVE_VECTOR_WIDTH", "256", 1);  // subgroups of eight on every CPU
  return {"lvp_*", VK_DRIVER_ID_MESA_LLVMPIPE, nullptr, nullptr};
}

Device Device::radv(const std::string& family) {
  setenv("RADV_FORCE_FAMILY", family.c_str(), 1);
  setenv("RADV_DEBUG", "nocache,nongg", 1);  // gcnc compiles for the legacy vertex stage
  VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR statistics{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR};
  return {"radeon_*", VK_DRIVER_ID_MESA_RADV, VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME,
          &statistics};
}

Device::Device(const char* manifests, VkDriverId driver, const char* extension,
               void* extraFeatures) {
  setenv("VK_LOADER_DRIVERS_SELECT", manifests, 1);
  setenv("VK_LOADER_LAYERS_DISABLE", "~implicit~", 1);
  setenv("MESA_SHADER_CACHE_DISABLE", "true", 1);
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .apiVersion = VK_API_VERSION_1_3};
  const VkInstanceCreateInfo instanceInfo{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                          .pApplicationInfo = &application};
  VkPhysicalDevice gpu{};
  VkPhysicalDeviceDriverProperties identity{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
  VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &identity};
  uint32_t count = 1;
  if (vkCreateInstance(&instanceInfo, nullptr, &instance_) == VK_SUCCESS &&
      vkEnumeratePhysicalDevices(instance_, &count, &gpu) >= VK_SUCCESS && count == 1) {
    vkGetPhysicalDeviceProperties2(gpu, &properties);
  }
  if (identity.driverID != driver) {
    vkDestroyInstance(instance_, nullptr);
    throw std::runtime_error(
        fmt::format("no Vulkan device from {}: install mesa-vulkan-drivers", manifests));
  }
  version = identity.driverInfo;

  VkPhysicalDeviceVulkan13Features v13{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
                                       extraFeatures};
  VkPhysicalDeviceVulkan12Features v12{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, &v13};
  VkPhysicalDeviceVulkan11Features v11{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, &v12};
  VkPhysicalDeviceFeatures2 features{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &v11};
  vkGetPhysicalDeviceFeatures2(gpu, &features);
  features.features.robustBufferAccess = v13.robustImageAccess = VK_FALSE;

  const float priority = 1;
  const VkDeviceQueueCreateInfo queueInfo{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                          .queueCount = 1,
                                          .pQueuePriorities = &priority};
  const VkDeviceCreateInfo deviceInfo{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                      .pNext = &features,
                                      .queueCreateInfoCount = 1,
                                      .pQueueCreateInfos = &queueInfo,
                                      .enabledExtensionCount = extension != nullptr ? 1U : 0U,
                                      .ppEnabledExtensionNames = &extension};
  check(vkCreateDevice(gpu, &deviceInfo, nullptr, &handle));
  vkGetDeviceQueue(handle, 0, 0, &queue);
}

Device::~Device() {
  vkDestroyDevice(handle, nullptr);
  vkDestroyInstance(instance_, nullptr);
}

}  // namespace gcnc::vulkan
