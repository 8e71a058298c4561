// Which samples a triangle covers, and how much each corner weighs there.
#pragma once

#include <array>
#include <cstdint>

namespace driver {

using Vec4 = std::array<float, 4>;

// In pixels from the top left corner.
struct Point {
  double x = 0;
  double y = 0;
};

// Vulkan's standard positions, for 1 or 4 samples.
Point samplePoint(uint32_t x, uint32_t y, uint32_t sample, uint32_t samples);

struct Weights {
  std::array<double, 3> linear;       // in the plane of the screen
  std::array<double, 3> perspective;  // in the plane of the triangle
  double z;
  double w;
};

class Triangle {
 public:
  // The corners are in clip space, and the viewport is the whole target.
  Triangle(const std::array<Vec4, 3>& corners, uint32_t width, uint32_t height);

  // Of two triangles that share an edge, exactly one covers a point on it.
  bool covers(Point point) const;
  // Also outside the triangle, where a quad's helper lanes lie.
  Weights weightsAt(Point point) const;

  bool isFrontFacing = false;  // counter-clockwise
  // The pixels that it may touch. The ends are exclusive.
  uint32_t left = 0;
  uint32_t right = 0;
  uint32_t top = 0;
  uint32_t bottom = 0;

 private:
  std::array<Vec4, 3> corners_;
  std::array<Point, 3> exact_;
  std::array<Point, 3> snapped_;  // to 1/256 of a pixel, and clockwise
};

}  // namespace driver
