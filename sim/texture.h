// An image in memory, and the filtering of its texels. Weights are exact, where the hardware's have
// 8 bits, and anisotropy is ignored.
#pragma once

#include <array>
#include <optional>

#include "gcnc/amdgcn/isa/target.h"
#include "gcnc/sim/descriptors.h"

namespace gcnc::sim {

using Vector3 = std::array<double, 3>;

// Levels and layers count from the view's first.
struct TexelPlace {
  std::array<uint32_t, 3> at{};
  uint32_t layer = 0;
  uint32_t level = 0;
  uint32_t sample = 0;
};

struct SamplePoint {
  Vector3 at{};        // normalized; on a cube, within the face
  uint32_t layer = 0;  // on a cube, 6 times the cube plus the face
  std::array<int32_t, 3> offset{};
  std::optional<float> reference;
};

class Texture {
 public:
  Texture(const ImageView& image, uint8_t* bytes, const isa::Target& target)
      : view(image), bytes_(bytes), target_(target) {}

  // How many coordinates an image has within a layer.
  static unsigned axesOf(ImageDim type);
  uint32_t levels() const { return view.lastLevel + 1 - view.firstLevel; }
  uint32_t layers() const { return view.lastLayer + 1 - view.firstLayer; }
  std::array<uint32_t, 3> extentOf(uint32_t level) const {
    return view.extentOf(view.firstLevel + level);
  }

  // Null if the place is outside the view.
  uint8_t* find(const TexelPlace& place) const;
  Texel load(const TexelPlace& place) const;

  // From how far the coordinates move for a pixel in each direction; before any bias.
  double lodOf(const Vector3& horizontal, const Vector3& vertical) const;
  // How far `to` is from `from`, also across the edge of a cube's face.
  Vector3 stepBetween(const SamplePoint& from, const SamplePoint& to) const;
  // The level that is read, with a fraction where two are.
  double levelOf(const Sampler& sampler, double lod) const;

  Texel sample(const Sampler& sampler, const SamplePoint& point, double lod) const;
  Texel gather(const Sampler& sampler, const SamplePoint& point, double lod,
               unsigned component) const;

  const ImageView view;

 private:
  using Position = std::array<int64_t, 3>;
  struct Footprint {
    Position first{};
    Vector3 fraction{};  // the weight of the second texel on each axis
  };
  class Blender;

  Footprint footprintOf(const SamplePoint& point, uint32_t level, Filter filter) const;
  Texel tap(const Sampler& sampler, const SamplePoint& point, uint32_t level, Position position,
            Filter filter) const;
  Texel tapOffFace(const Sampler& sampler, const SamplePoint& point, uint32_t level,
                   Position position) const;
  Texel compared(const Sampler& sampler, const SamplePoint& point, Texel texel) const;

  uint8_t* bytes_;
  const isa::Target& target_;
};

}  // namespace gcnc::sim
