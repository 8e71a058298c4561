// Just enough of a module's interface to build a Vulkan pipeline round it. It owes nothing to
// gcnc's front end, so a mistake there cannot change what RADV is asked to do.
#pragma once

#include <map>
#include <vector>

#include "gcnc/tools/vulkan/pipeline.h"

namespace gcnc::benchmarks {

using Words = std::vector<uint32_t>;

// What lies at one location.
struct Slot {
  enum Scalar : uint8_t { Uint, Sint, Float };  // in the order of VkFormat

  Scalar scalar = Float;
  uint32_t bits = 32;
  uint32_t components = 0;
};
using Slots = std::map<uint32_t, Slot>;

struct Interface {
  vulkan::ShaderStage shader;
  vulkan::DescriptorLayout descriptors;
  Slots inputs;
  Slots outputs;
  uint32_t inputAttachments = 0;
  bool hasPushConstants = false;
  bool isMultiview = false;
  bool isMultisample = false;
  bool hasTwoSources = false;
};

// Of the first entry point. Both throw a std::exception for what they cannot describe.
Interface reflect(Words words);
void addDescriptors(vulkan::DescriptorLayout& layout, vulkan::DescriptorLayout::value_type binding);

}  // namespace gcnc::benchmarks
