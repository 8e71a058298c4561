// Mesa's Vulkan drivers without a GPU or a window, for tests and benchmarks to compare with.
#pragma once

#include <vulkan/vulkan.h>

#include <functional>
#include <source_location>
#include <string>
#include <vector>

namespace gcnc::vulkan {

// Throws std::runtime_error unless the call succeeded.
void check(VkResult result, std::source_location place = std::source_location::current());

template <typename Container>
uint32_t countOf(const Container& container) {
  return static_cast<uint32_t>(container.size());
}

// It has every core feature but robustness, which would add range checks to the code.
class Device {
 public:
  // Runs shaders on the CPU.
  static Device lavapipe();
  // Only compiles, with ACO and no cache. `family` is a name such as vega10.
  static Device radv(const std::string& family);

  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device();

  VkDevice handle{};
  VkQueue queue{};
  std::string version;

 private:
  Device(const char* manifests, VkDriverId driver, const char* extension, void* extraFeatures);

  VkInstance instance_{};
};

// Destroys what it has made, last first.
class Objects {
 public:
  explicit Objects(const Device& owner) : device(owner.handle) {}
  Objects(const Objects&) = delete;
  Objects& operator=(const Objects&) = delete;
  ~Objects() {
    for (; !destructors_.empty(); destructors_.pop_back()) destructors_.back()();
  }

  template <typename Info, typename Handle>
  Handle make(VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
              void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*), const Info& info,
              std::source_location place = std::source_location::current()) {
    Handle handle{};
    check(create(device, &info, nullptr, &handle), place);
    adopt(destroy, handle);
    return handle;
  }
  template <typename Handle>
  void adopt(void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*), Handle handle) {
    destructors_.push_back([=, this] { destroy(device, handle, nullptr); });
  }

  VkDevice device;

 private:
  std::vector<std::function<void()>> destructors_;
};

}  // namespace gcnc::vulkan
