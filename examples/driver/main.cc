// Draws a textured knot and its shadow with the driver of this folder, and writes a PNG.
#include <png.h>

#include <bit>
#include <cmath>
#include <cstdlib>
#include <iostream>
#include <numbers>

#include "gcnc/examples/driver/shaders/depth.frag.h"
#include "gcnc/examples/driver/shaders/scene.frag.h"
#include "gcnc/examples/driver/shaders/scene.vert.h"
#include "gcnc/examples/driver/work.h"

namespace driver {
namespace {

using gcnc::DataFormat;
using gcnc::NumberFormat;

constexpr gcnc::CompileOptions kOptions{.chip = gcnc::Chip::Gfx900};
constexpr uint32_t kWidth = 640;
constexpr uint32_t kHeight = 400;
constexpr uint32_t kShadowSize = 512;
constexpr sim::TexelFormat kSrgb{DataFormat::X8Y8Z8W8, NumberFormat::Unorm, true};
constexpr uint32_t kThreeFloats = 106;  // VK_FORMAT_R32G32B32_SFLOAT
constexpr float kTurn = 2 * std::numbers::pi_v<float>;

struct Vec3 {
  Vec3 operator+(Vec3 v) const { return {x + v.x, y + v.y, z + v.z}; }
  Vec3 operator*(float scale) const { return {x * scale, y * scale, z * scale}; }
  Vec3 unitCross(Vec3 v) const {
    const Vec3 cross{y * v.z - z * v.y, z * v.x - x * v.z, x * v.y - y * v.x};
    return cross * (1 / std::hypot(cross.x, cross.y, cross.z));
  }

  float x, y, z;
};

struct MeshVertex {
  Vec3 position, normal, textureCoordinates;
};

// A grid of triangles over the unit square, which `surface` bends.
Draw meshOf(uint32_t columns, uint32_t rows, MeshVertex (*surface)(float u, float v)) {
  std::vector<MeshVertex> vertices;
  Draw draw{.vertexShader = {std::begin(kSceneVert), std::end(kSceneVert)}};
  for (uint32_t row = 0; row <= rows; ++row) {
    for (uint32_t column = 0; column <= columns; ++column) {
      const auto here = static_cast<uint32_t>(vertices.size());
      const uint32_t below = here + columns + 1;
      vertices.push_back(surface(static_cast<float>(column) / static_cast<float>(columns),
                                 static_cast<float>(row) / static_cast<float>(rows)));
      if (row == rows || column == columns) continue;
      draw.indices.insert(draw.indices.end(), {here, here + 1, below, below, here + 1, below + 1});
    }
  }
  draw.vertexBuffers = {{bytesOf(vertices), sizeof(MeshVertex)}};
  for (uint32_t i = 0; i < 3; ++i) {
    draw.attributes.push_back({.location = i, .offset = 12 * i, .format = kThreeFloats});
  }
  return draw;
}

MeshVertex knot(float u, float v) {
  const auto spine = [](float along) {
    const float radius = 1 + 0.45F * std::cos(3 * kTurn * along);
    return Vec3{radius * std::cos(2 * kTurn * along), 0.5F * std::sin(3 * kTurn * along),
                radius * std::sin(2 * kTurn * along)};
  };
  const Vec3 ahead = spine(u + 0.001F) + spine(u - 0.001F) * -1;
  const Vec3 side = ahead.unitCross({0, 1, 0});
  const Vec3 normal = side * std::cos(kTurn * v) + side.unitCross(ahead) * std::sin(kTurn * v);
  return {spine(u) + normal * 0.27F + Vec3{0, 1, 0}, normal, {24 * u, 2 * v, 0}};
}

MeshVertex floor(float u, float v) {
  return {{10 * u - 5, 0, 10 * v - 5}, {0, 1, 0}, {7 * u, 7 * v, 1}};
}

// Layer 0 is glazed tiles with gold between them, and layer 1 a chequered floor.
std::array<float, 4> materialAt(uint32_t layer, float u, float v) {
  if (layer == 1) {
    const float shade = (u < 0.5F) == (v < 0.5F) ? 0.5F : 0.3F;
    return {shade, shade, shade, 0.1F};
  }
  const float diamond = std::abs(u - 0.5F) + std::abs(v - 0.5F);
  if (std::abs(diamond - 0.5F) < 0.05F || diamond < 0.1F) return {1, 0.62F, 0.15F, 1};
  return diamond < 0.5F ? std::array{0.62F, 0.03F, 0.03F, 0.8F}
                        : std::array{0.02F, 0.2F, 0.36F, 0.8F};
}

constexpr uint32_t kMaterialSize = 64;

// A texel of a smaller level is the mean of the `span` by `span` texels that it covers.
sim::Texel meanTexel(uint32_t layer, uint32_t x, uint32_t y, uint32_t span) {
  const auto centre = [](uint32_t texel) {
    return (static_cast<float>(texel) + 0.5F) / kMaterialSize;
  };
  std::array<float, 4> mean{};
  for (uint32_t row = y * span; row < (y + 1) * span; ++row) {
    for (uint32_t column = x * span; column < (x + 1) * span; ++column) {
      const std::array<float, 4> color = materialAt(layer, centre(column), centre(row));
      for (size_t i = 0; i < 4; ++i) mean[i] += color[i] / static_cast<float>(span * span);
    }
  }
  return std::bit_cast<sim::Texel>(mean);
}

Resource materials() {
  Resource texture{.binding = 1,
                   .usage = Usage::CombinedImage,
                   .view = {.type = gcnc::ImageDim::D2Array,
                            .format = kSrgb,
                            .width = kMaterialSize,
                            .height = kMaterialSize,
                            .layers = 2,
                            .levels = 7},
                   .sampler = {sim::Filter::Linear, sim::Filter::Linear, sim::MipFilter::Linear}};
  texture.bytes.resize(texture.view.bytes());
  uint8_t* next = texture.bytes.data();
  for (uint32_t size = kMaterialSize; size != 0; size /= 2) {
    for (uint32_t layer = 0; layer < texture.view.layers; ++layer) {
      for (uint32_t texel = 0; texel < size * size; ++texel, next += kSrgb.bytes()) {
        kSrgb.pack(meanTexel(layer, texel % size, texel / size, kMaterialSize / size), next);
      }
    }
  }
  return texture;
}

Bytes drawPicture() {
  const std::array<float, 8> eyeAndSun{1.2F, 4.1F, 4.4F, 0, -4.5F, 8, 3.5F, 0};
  const auto aspect = std::bit_cast<uint32_t>(float{kWidth} / kHeight);
  Environment environment{.resources = {{.bytes = bytesOf(eyeAndSun)}, materials()},
                          .pushConstants = {1, aspect}};
  RenderPass pass{.width = kShadowSize, .height = kShadowSize, .draws = {meshOf(240, 24, knot)}};
  pass.draws[0].fragmentShader = {std::begin(kDepthFrag), std::end(kDepthFrag)};
  const Picture fromSun = render(kOptions, pass, environment);

  environment.pushConstants[0] = 0;
  environment.resources.push_back(
      {.binding = 2,
       .usage = Usage::CombinedImage,
       .view = {.format = {DataFormat::X32, NumberFormat::Float},
                .width = kShadowSize,
                .height = kShadowSize},
       .bytes = bytesOf(fromSun.depth),
       .sampler = {.magFilter = sim::Filter::Linear,
                   .minFilter = sim::Filter::Linear,
                   .wrap = {sim::Wrap::ClampToBorder, sim::Wrap::ClampToBorder},
                   .border = sim::Border::OpaqueWhite,
                   .comparison = sim::Comparison::Less}});
  pass = {kWidth, kHeight, 4, 1, {kSrgb}, {pass.draws[0], meshOf(10, 10, floor)}};
  for (Draw& draw : pass.draws)
    draw.fragmentShader = {std::begin(kSceneFrag), std::end(kSceneFrag)};
  Bytes pixels = render(kOptions, pass, environment).colors[0];
  for (size_t alpha = 3; alpha < pixels.size(); alpha += 4) pixels[alpha] = 255;
  return pixels;
}

}  // namespace
}  // namespace driver

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: draw PICTURE.png\n";
    return EXIT_FAILURE;
  }
  try {
    const driver::Bytes pixels = driver::drawPicture();
    png_image png{.version = PNG_IMAGE_VERSION,
                  .width = driver::kWidth,
                  .height = driver::kHeight,
                  .format = PNG_FORMAT_RGBA};
    if (png_image_write_to_file(&png, argv[1], 0, pixels.data(), 0, nullptr) == 0) {
      throw std::runtime_error(png.message);
    }
  } catch (const std::exception& error) {
    std::cerr << "draw: " << error.what() << '\n';
    return EXIT_FAILURE;
  }
  std::cout << "Drew " << argv[1] << " with gfx900 code on the simulator.\n";
  return EXIT_SUCCESS;
}
