#include "gcnc/examples/driver/rasterizer.h"

#include <algorithm>
#include <cmath>

namespace driver {
namespace {

// Twice the area, positive if the points run clockwise. It is exact for snapped points.
double areaOf(Point a, Point b, Point c) {
  return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

double snap(double x) { return std::nearbyint(x * 256) / 256; }

}  // namespace

Point samplePoint(uint32_t x, uint32_t y, uint32_t sample, uint32_t samples) {
  constexpr Point kFour[] = {{0.375, 0.125}, {0.875, 0.375}, {0.125, 0.625}, {0.625, 0.875}};
  const Point within = samples == 4 ? kFour[sample] : Point{0.5, 0.5};
  return {x + within.x, y + within.y};
}

Triangle::Triangle(const std::array<Vec4, 3>& corners, uint32_t width, uint32_t height)
    : corners_(corners) {
  for (size_t i = 0; i < 3; ++i) {
    const auto [x, y, z, w] = corners[i];
    exact_[i] = {(x / w + 1.0) * width / 2, (y / w + 1.0) * height / 2};
    snapped_[i] = {snap(exact_[i].x), snap(exact_[i].y)};
    if (w <= 0) return;
  }
  const double area = areaOf(snapped_[0], snapped_[1], snapped_[2]);
  if (!std::isnormal(area)) return;
  isFrontFacing = area < 0;
  if (isFrontFacing) std::swap(snapped_[1], snapped_[2]);

  const auto pixel = [](double x, double size) {
    return static_cast<uint32_t>(std::clamp(x, 0.0, size));
  };
  const auto [leftmost, rightmost] = std::ranges::minmax(snapped_, {}, &Point::x);
  const auto [topmost, lowest] = std::ranges::minmax(snapped_, {}, &Point::y);
  left = pixel(leftmost.x, width);
  right = pixel(rightmost.x + 1, width);
  top = pixel(topmost.y, height);
  bottom = pixel(lowest.y + 1, height);
}

bool Triangle::covers(Point point) const {
  for (size_t i = 0; i < 3; ++i) {
    const Point from = snapped_[i];
    const Point to = snapped_[(i + 1) % 3];
    const bool isTopOrLeft = to.y < from.y || (to.y == from.y && to.x > from.x);
    const double side = areaOf(from, to, point);
    if (side < 0 || (side == 0 && !isTopOrLeft)) return false;
  }
  return true;
}

Weights Triangle::weightsAt(Point point) const {
  const double area = areaOf(exact_[0], exact_[1], exact_[2]);
  Weights weights{};
  double inverseW = 0;
  for (size_t i = 0; i < 3; ++i) {
    weights.linear[i] = areaOf(exact_[(i + 1) % 3], exact_[(i + 2) % 3], point) / area;
    weights.perspective[i] = weights.linear[i] / corners_[i][3];
    inverseW += weights.perspective[i];
    weights.z += weights.perspective[i] * corners_[i][2];
  }
  weights.w = 1 / inverseW;
  for (double& weight : weights.perspective) weight *= weights.w;
  return weights;
}

}  // namespace driver
