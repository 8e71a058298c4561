// What an application hands to the driver, in Vulkan's terms, and the two calls that do the work.
// Both compile the shaders, run them on the simulator, and throw std::runtime_error if either
// fails.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "gcnc/api/gcnc.h"
#include "gcnc/api/spirv.h"
#include "gcnc/sim/descriptors.h"

namespace driver {

namespace sim = gcnc::sim;

using Bytes = std::vector<uint8_t>;
using Words = std::vector<uint32_t>;

inline uint32_t bitsOf(double x) { return std::bit_cast<uint32_t>(static_cast<float>(x)); }

template <typename Values>
Bytes bytesOf(const Values& values) {
  const std::span<const std::byte> bytes = std::as_bytes(std::span(values));
  const auto* first = reinterpret_cast<const uint8_t*>(bytes.data());
  return {first, first + bytes.size()};
}

// Numbered as VkDescriptorType.
enum class Usage : uint8_t {
  Sampler,
  CombinedImage,
  SampledImage,
  StorageImage,
  UniformTexels,
  StorageTexels,
  UniformBuffer,
  StorageBuffer,
  InputAttachment = 10,
};

// One descriptor and its memory. Several in a row with one binding make an array.
struct Resource {
  bool hasSampler() const { return usage <= Usage::CombinedImage; }
  bool hasBuffer() const { return usage >= Usage::UniformTexels && usage <= Usage::StorageBuffer; }
  bool hasImage() const { return usage != Usage::Sampler && !hasBuffer(); }

  uint32_t set = 0;
  uint32_t binding = 0;
  Usage usage = Usage::UniformBuffer;
  sim::ImageView view;  // of a texel buffer, only the format
  Bytes bytes;          // of an image, level after level, each with all its layers
  sim::Sampler sampler;
  std::optional<uint32_t> addressConstant;  // the first of two push constants that get its address
};

// What shaders write to resources is there afterwards.
struct Environment {
  std::vector<Resource> resources;
  Words pushConstants;
  std::vector<gcnc::Specialization> specializations;
};

struct Dispatch {
  Words shader;
  std::array<uint32_t, 3> workgroups{1, 1, 1};
};

struct VertexBuffer {
  Bytes bytes;
  uint32_t stride = 0;
};

// A list of triangles. One that reaches behind the eye is dropped.
struct Draw {
  Words vertexShader;
  Words fragmentShader;
  std::vector<VertexBuffer> vertexBuffers;
  std::vector<gcnc::VertexAttribute> attributes;
  std::vector<uint32_t> indices;
  uint32_t baseVertex = 0;
  uint32_t instances = 1;
  uint32_t baseInstance = 0;
};

// Colours start as zero and depth as one, and the nearest fragment wins.
struct RenderPass {
  uint32_t width = 0;
  uint32_t height = 0;
  uint32_t samples = 1;  // or 4
  uint32_t views = 1;    // each goes to a layer of its own
  std::vector<sim::TexelFormat> colorFormats;
  std::vector<Draw> draws;
};

// Colours are the mean of their samples, and depth is that of the first.
struct Picture {
  std::vector<Bytes> colors;
  std::vector<float> depth;
};

void dispatch(const gcnc::CompileOptions& options, const Dispatch& work, Environment& environment);
Picture render(const gcnc::CompileOptions& options, const RenderPass& pass,
               Environment& environment);

}  // namespace driver
