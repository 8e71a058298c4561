#include "gcnc/tests/lavapipe/inputs.h"

#include <vulkan/vulkan_core.h>

#include <cmath>
#include <random>

namespace gcnc::test {
namespace {

using driver::bitsOf;
using driver::Bytes;
using driver::bytesOf;
using driver::Resource;
using driver::Usage;
using driver::Words;

constexpr size_t kResultCapacity = 16384;

constexpr sim::TexelFormat kUnorm8x4{DataFormat::X8Y8Z8W8, NumberFormat::Unorm};
constexpr sim::TexelFormat kUint8x4{DataFormat::X8Y8Z8W8, NumberFormat::Uint};
constexpr sim::TexelFormat kUint16x2{DataFormat::X16Y16, NumberFormat::Uint};
constexpr sim::TexelFormat kFloat16x4{DataFormat::X16Y16Z16W16, NumberFormat::Float};
constexpr sim::TexelFormat kFloat32{DataFormat::X32, NumberFormat::Float};
constexpr sim::TexelFormat kFloat32x4{DataFormat::X32Y32Z32W32, NumberFormat::Float};
constexpr sim::TexelFormat kUint32{DataFormat::X32, NumberFormat::Uint};
constexpr sim::TexelFormat kSint32{DataFormat::X32, NumberFormat::Sint};

// The standard fixes this engine's numbers, but not those of its distributions.
class Noise {
 public:
  uint32_t word() { return static_cast<uint32_t>(engine_()); }
  float fraction() { return std::ldexp(static_cast<float>(word() >> 8), -24); }
  float signedFraction() { return 2 * fraction() - 1; }

  Words edgyWords(size_t count) {
    constexpr uint32_t kEdges[] = {0,      1,      2,          31,         0x80,       0xff,
                                   0x8000, 0xffff, 0x7fffffff, 0x80000000, 0xfffffffe, 0xffffffff};
    Words words(count);
    for (uint32_t& each : words)
      each = word() % 4 == 0 ? kEdges[word() % std::size(kEdges)] : word();
    return words;
  }
  Words floats(size_t count) {
    Words words(count);
    for (uint32_t& each : words) each = bitsOf(signedFraction());
    return words;
  }
  // Integers, or else values from 0 to 1.
  Bytes texels(sim::TexelFormat format, size_t bytes) {
    Bytes all(bytes);
    for (size_t at = 0; at < bytes; at += format.bytes()) {
      sim::Texel texel{};
      for (uint32_t& channel : texel)
        channel = format.isInteger() ? word() % 200 : bitsOf(fraction());
      format.pack(texel, &all[at]);
    }
    return all;
  }

 private:
  std::mt19937 engine_;
};

class EnvironmentMaker {
 public:
  explicit EnvironmentMaker(size_t resultBytes) {
    result.specializations = {{0, 0}, {1, 20}, {2, 3}, {3, bitsOf(2.5)}, {4, 1}};
    result.pushConstants = noise_.floats(32);
    addBuffers(resultBytes);
    addTextures();
    addStorageImages();
  }

  void addInputAttachments() {
    set_ = 3;
    addImage(0, Usage::InputAttachment,
             {.format = kUnorm8x4, .width = kSceneWidth, .height = kSceneHeight});
    addImage(1, Usage::InputAttachment,
             {.format = kUint8x4, .width = kSceneWidth, .height = kSceneHeight});
  }

  driver::Environment result;

 private:
  Resource& add(uint32_t binding, Usage usage, Bytes bytes) {
    return result.resources.emplace_back(
        Resource{.set = set_, .binding = binding, .usage = usage, .bytes = std::move(bytes)});
  }

  Resource& addImage(uint32_t binding, Usage usage, const sim::ImageView& view) {
    Resource& image = add(binding, usage, noise_.texels(view.format, view.bytes()));
    image.view = view;
    return image;
  }

  // With all its levels.
  Resource& addTexture(uint32_t binding, ImageDim type, std::array<uint32_t, 4> extent,
                       sim::TexelFormat format = kUnorm8x4, Usage usage = Usage::CombinedImage) {
    const auto [width, height, depth, layers] = extent;
    const auto levels = static_cast<uint32_t>(std::bit_width(width));
    Resource& texture =
        addImage(binding, usage, {0, type, format, width, height, depth, layers, levels});
    texture.sampler = {sim::Filter::Linear, sim::Filter::Linear, sim::MipFilter::Linear};
    return texture;
  }

  static void fillWithLevels(Resource& texture) {
    Words texels;
    for (uint32_t level = 0; level < texture.view.levels; ++level) {
      texels.insert(texels.end(), texture.view.bytesOf(level) * texture.view.layers / 4,
                    bitsOf(level));
    }
    texture.bytes = bytesOf(texels);
  }

  void addBuffers(size_t resultBytes) {
    add(0, Usage::StorageBuffer, Bytes(resultBytes));
    add(1, Usage::StorageBuffer, bytesOf(noise_.edgyWords(4096))).addressConstant = 0;
    add(2, Usage::StorageBuffer, bytesOf(noise_.floats(4096)));
    add(3, Usage::UniformBuffer, bytesOf(noise_.floats(256)));
    add(4, Usage::StorageBuffer, Bytes(65536)).addressConstant = 2;
    for (size_t i = 0; i < 4; ++i) add(5, Usage::StorageBuffer, bytesOf(noise_.edgyWords(64 + i)));
    for (size_t i = 0; i < 3; ++i) add(6, Usage::UniformBuffer, bytesOf(noise_.floats(64)));
  }

  void addTextures() {
    using enum ImageDim;
    using enum sim::Wrap;
    set_ = 1;
    addTexture(0, D2, {16, 16, 1, 1}, kUint8x4).sampler = {};
    addTexture(1, D2, {16, 8, 1, 1}, kFloat16x4).sampler = {.wrap = {Mirror, ClampToBorder},
                                                            .border = sim::Border::OpaqueWhite};
    addTexture(2, D2, {32, 16, 1, 1});
    addTexture(3, D2Array, {16, 8, 1, 3});
    addTexture(4, D3, {16, 8, 8, 1});
    addTexture(5, Cube, {8, 8, 1, 6});
    addTexture(6, Cube, {8, 8, 1, 18});
    addTexture(7, D1, {32, 1, 1, 1});
    addTexture(8, D1Array, {16, 1, 1, 3});
    addTexture(9, D2, {16, 16, 1, 1}, kFloat32).sampler.comparison = sim::Comparison::Less;
    addTexture(10, D2Array, {8, 8, 1, 3}, kFloat32).sampler.comparison = sim::Comparison::Greater;
    addTexture(11, Cube, {8, 8, 1, 6}, kFloat32).sampler.comparison = sim::Comparison::Less;
    fillWithLevels(addTexture(12, D2, {64, 64, 1, 1}, kFloat32));
    fillWithLevels(addTexture(13, Cube, {32, 32, 1, 6}, kFloat32));
    for (const uint32_t width : {4, 8, 16}) addTexture(14, D2, {width, 4, 1, 1});
    for (const uint32_t width : {4, 8})
      addTexture(15, D2, {width, 4, 1, 1}, kUnorm8x4, Usage::SampledImage);
    add(16, Usage::Sampler, {}).sampler = {.wrap = {ClampToEdge, Mirror}};
    add(16, Usage::Sampler, {}).sampler = {sim::Filter::Linear, sim::Filter::Linear};
    addImage(17, Usage::UniformTexels, {.format = kUnorm8x4, .width = 400});
    const Bytes samples =
        addImage(18, Usage::CombinedImage, {0, D2Msaa, kUnorm8x4, 8, 4, 1, 1, 1, 4}).bytes;
    addImage(19, Usage::CombinedImage, {0, D2, kUnorm8x4, 32, 4}).bytes = samples;
  }

  void addStorageImages() {
    using enum ImageDim;
    set_ = 2;
    addImage(0, Usage::StorageImage, {0, D2, kFloat32x4, kSceneWidth, kSceneHeight});
    addImage(1, Usage::StorageImage, {0, D2Array, kUnorm8x4, kSceneWidth, kSceneHeight, 1, 3});
    addImage(2, Usage::StorageImage, {0, D2, kUint32, kSceneWidth, kSceneHeight});
    addImage(3, Usage::StorageImage, {0, D3, kFloat16x4, 8, 8, 8});
    addImage(4, Usage::StorageImage, {0, Cube, kSint32, 8, 8, 1, 6});
    addImage(5, Usage::StorageImage, {0, D1Array, kUint16x2, 64, 1, 1, 8});
    addImage(6, Usage::StorageTexels, {.format = kUint32, .width = 512});
  }

  Noise noise_;
  uint32_t set_ = 0;
};

// As in scenes/vertex.glsl.
struct TestVertex {
  std::array<float, 4> position;
  std::array<float, 4> color;
  std::array<float, 3> place;
};

// It lies on a sixteenth of a pixel, so that both rasterisers round it alike.
TestVertex vertexAt(float x, float y, float z, Noise& noise) {
  const auto snapped = [](float at, float size) { return std::round(at * 8 * size) / (8 * size); };
  const float w = 2 + y / 2 + noise.fraction() / 4;
  TestVertex vertex{
      .position = {snapped(x, kSceneWidth) * w, snapped(y, kSceneHeight) * w, z * w, w},
      .place = {x, y, x * y}};
  for (float& channel : vertex.color) channel = noise.signedFraction();
  return vertex;
}

}  // namespace

driver::Environment computeEnvironment() {
  return EnvironmentMaker(kResultCapacity * sizeof(ShaderResult)).result;
}

driver::Environment sceneEnvironment(bool hasInputAttachments) {
  EnvironmentMaker maker(sizeof(ShaderResult));
  if (hasInputAttachments) maker.addInputAttachments();
  return maker.result;
}

driver::Draw testMesh() {
  constexpr uint32_t kSide = 5;
  Noise noise;
  std::vector<TestVertex> vertices;
  driver::Draw draw;
  const auto jittered = [&](uint32_t step) {
    return 0.44F * static_cast<float>(step) - 0.88F + noise.signedFraction() / 10;
  };
  for (uint32_t at = 0; at < kSide * kSide; ++at) {
    const float x = jittered(at % kSide);
    const float y = jittered(at / kSide);
    vertices.push_back(vertexAt(x, y, 0.6F + noise.fraction() / 4, noise));
    if (at % kSide == 0 || at < kSide) continue;
    // One of the two faces away.
    draw.indices.insert(draw.indices.end(),
                        {at, at - 1, at - kSide, at - kSide - 1, at - 1, at - kSide});
  }
  constexpr float kInFront[][3] = {
      {-0.7F, -0.6F, 0.22F}, {0.3F, -0.3F, 0.28F}, {-0.4F, 0.4F, 0.25F},    // in the middle
      {-0.2F, -0.8F, 0.35F}, {-0.3F, 0.1F, 0.39F}, {0.6F, -0.1F, 0.33F},    // behind that
      {-0.9F, 0.1F, 0.11F},  {0.8F, 0.3F, 0.12F},  {0.85F, 0.36F, 0.17F}};  // a sliver before all
  for (const auto& [x, y, z] : kInFront) {
    draw.indices.push_back(static_cast<uint32_t>(vertices.size()));
    vertices.push_back(vertexAt(x, y, z, noise));
  }

  constexpr uint32_t kPackedBytes = 32;
  draw.vertexBuffers = {
      {bytesOf(vertices), sizeof(TestVertex)},
      {bytesOf(noise.edgyWords(vertices.size() * kPackedBytes / 4)), kPackedBytes},
      {noise.texels(kFloat16x4, 64), kFloat16x4.bytes()}};
  draw.attributes = {{0, 0, 0, VK_FORMAT_R32G32B32A32_SFLOAT},
                     {1, 0, 16, VK_FORMAT_R32G32B32A32_SFLOAT},
                     {2, 0, 32, VK_FORMAT_R32G32B32_SFLOAT},
                     {3, 1, 0, VK_FORMAT_R8G8B8A8_UNORM},
                     {4, 1, 4, VK_FORMAT_B8G8R8A8_UNORM},
                     {5, 1, 8, VK_FORMAT_R16G16_SNORM},
                     {6, 1, 13, VK_FORMAT_R8G8B8_SINT},
                     {7, 1, 16, VK_FORMAT_A2B10G10R10_SNORM_PACK32},
                     {8, 1, 22, VK_FORMAT_R16G16B16A16_UINT},
                     {9, 1, 30, VK_FORMAT_R8G8_SSCALED},
                     {10, 2, 0, VK_FORMAT_R16G16B16A16_SFLOAT, true}};
  return draw;
}

}  // namespace gcnc::test
