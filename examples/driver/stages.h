// The fixed-function hardware round a vertex and a pixel shader: it fills the registers of each
// wave, and takes its exports.
#pragma once

#include <array>
#include <vector>

#include "gcnc/examples/driver/device.h"
#include "gcnc/examples/driver/rasterizer.h"

namespace driver {

struct Vertex {
  Vec4 position{};
  std::array<float, 8> distances{};  // clip, then cull
  std::vector<sim::Texel> parameters;
};

// Vertices 0 to `count` - 1 of one instance.
std::vector<Vertex> shadeVertices(Device& device, gcnc::Chip chip, const LoadedShader& shader,
                                  const CallState& call, uint32_t instance, uint32_t count);

struct Framebuffer {
  explicit Framebuffer(const RenderPass& renderPass);

  size_t indexOf(uint32_t view, uint32_t x, uint32_t y, uint32_t sample) const {
    return ((size_t{view} * pass.height + y) * pass.width + x) * pass.samples + sample;
  }
  Picture resolve() const;

  const RenderPass& pass;
  std::vector<float> depth;
  std::vector<Bytes> colors;
};

// Gathers the quads of triangles into waves.
class PixelStage {
 public:
  PixelStage(Device& device, const LoadedShader& shader, const gcnc::ShaderLinkage& vertexLinkage,
             const CallState& call, Framebuffer& framebuffer);

  void addTriangle(const std::array<const Vertex*, 3>& corners, uint32_t primitiveId);
  // Runs the wave, however few quads it has.
  void flush();

 private:
  struct Fragment {
    uint32_t x = 0;
    uint32_t y = 0;
    uint32_t coverage = 0;  // the samples that it stands for; none in a helper lane
    std::array<float, 4> depths{};
  };
  using Quad = std::array<Fragment, 4>;

  Fragment cover(const Triangle& triangle, const std::array<const Vertex*, 3>& corners, uint32_t x,
                 uint32_t y) const;
  uint32_t testDepth(const Fragment& fragment);
  std::vector<sim::Attribute> attributesOf(const std::array<const Vertex*, 3>& corners,
                                           uint32_t primitiveId) const;
  void addLane(const Triangle& triangle, Fragment fragment, uint32_t sample);
  void retire(Fragment fragment, uint32_t lane, const std::vector<sim::Export>& exports);

  Device& device_;
  const LoadedShader& shader_;
  const gcnc::ShaderLinkage& vertexLinkage_;
  const CallState call_;
  Framebuffer& framebuffer_;
  const bool testsEarly_;
  sim::WaveInputs wave_{.exec = 0};
  uint32_t primitiveMask_ = 0;
  std::vector<Fragment> lanes_;
};

}  // namespace driver
