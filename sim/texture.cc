#include "gcnc/sim/texture.h"

#include <algorithm>
#include <cmath>

#include "gcnc/sim/code.h"
#include "gcnc/sim/floats.h"

namespace gcnc::sim {
namespace {

constexpr unsigned kFaces = 6;

// Where each face of a cube lies, and which way its two coordinates run.
struct Face {
  Vector3 normal, s, t;
};
// clang-format off
constexpr Face kCube[kFaces] = {
  {{ 1,  0,  0}, { 0, 0, -1}, {0, -1,  0}},
  {{-1,  0,  0}, { 0, 0,  1}, {0, -1,  0}},
  {{ 0,  1,  0}, { 1, 0,  0}, {0,  0,  1}},
  {{ 0, -1,  0}, { 1, 0,  0}, {0,  0, -1}},
  {{ 0,  0,  1}, { 1, 0,  0}, {0, -1,  0}},
  {{ 0,  0, -1}, {-1, 0,  0}, {0, -1,  0}},
};
// clang-format on

double dot(const Vector3& a, const Vector3& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

Vector3 directionOf(const Face& face, const Vector3& at) {
  Vector3 direction;
  for (unsigned i = 0; i < 3; ++i) {
    direction[i] = face.normal[i] + (2 * at[0] - 1) * face.s[i] + (2 * at[1] - 1) * face.t[i];
  }
  return direction;
}

Vector3 project(const Vector3& direction, const Face& face) {
  const double twiceMajor = 2 * dot(direction, face.normal);
  return {dot(direction, face.s) / twiceMajor + 0.5, dot(direction, face.t) / twiceMajor + 0.5};
}

// -1 for the border.
int64_t wrapped(int64_t index, int64_t size, Wrap wrap) {
  const auto modulo = [&](int64_t period) { return (index % period + period) % period; };
  const int64_t mirrored = index < 0 ? -1 - index : index;
  switch (wrap) {
    case Wrap::Repeat: return modulo(size);
    case Wrap::Mirror: return std::min(modulo(2 * size), 2 * size - 1 - modulo(2 * size));
    case Wrap::ClampToEdge: return std::clamp<int64_t>(index, 0, size - 1);
    case Wrap::MirrorOnceToEdge: return std::min(mirrored, size - 1);
    case Wrap::ClampToBorder: return index >= 0 && index < size ? index : -1;
    case Wrap::MirrorOnceToBorder: break;
  }
  return mirrored < size ? mirrored : -1;
}

// A NaN gives the least.
double clampLod(const Sampler& sampler, double lod) {
  return std::fmin(std::fmax(lod, sampler.minLod), sampler.maxLod);
}

}  // namespace

class Texture::Blender {
 public:
  explicit Blender(Reduction reduction) : reduction_(reduction) {}

  void add(const Texel& texel, double weight) {
    for (unsigned i = 0; i < 4; ++i) {
      const double value = toDouble(texel[i]);
      if (reduction_ == Reduction::Blend) {
        sum_[i] += weight * value;
      } else if (count_ == 0 || (value < sum_[i]) == (reduction_ == Reduction::Min)) {
        sum_[i] = value;
      }
    }
    last_ = texel;
    ++count_;
  }

  // A single texel keeps its bits, which may be an integer's.
  Texel result() const {
    Texel texel = last_;
    if (count_ > 1) std::ranges::transform(sum_, texel.begin(), fromDouble<uint32_t>);
    return texel;
  }

 private:
  Reduction reduction_;
  std::array<double, 4> sum_{};
  Texel last_{};
  unsigned count_ = 0;
};

unsigned Texture::axesOf(ImageDim type) {
  if (type == ImageDim::D1 || type == ImageDim::D1Array) return 1;
  return type == ImageDim::D3 ? 3 : 2;
}

uint8_t* Texture::find(const TexelPlace& place) const {
  if (place.level >= levels() || place.layer >= layers() || place.sample >= view.samples) {
    return nullptr;
  }
  const std::array<uint32_t, 3> extent = extentOf(place.level);
  uint64_t index = 0;
  for (unsigned axis = 3; axis-- > 0;) {
    if (place.at[axis] >= extent[axis]) return nullptr;
    index = index * extent[axis] + place.at[axis];
  }
  const uint64_t start = view.offsetOf(target_.chip->chip, view.firstLevel + place.level,
                                       view.firstLayer + place.layer);
  return bytes_ + start + (index * view.samples + place.sample) * view.format.bytes();
}

Texel Texture::load(const TexelPlace& place) const {
  const uint8_t* bytes = find(place);
  return view.swizzle->apply(bytes != nullptr ? view.format.unpack(bytes) : Texel{}, view.format);
}

double Texture::lodOf(const Vector3& horizontal, const Vector3& vertical) const {
  const std::array<uint32_t, 3> extent = extentOf(0);
  const auto texels = [&](const Vector3& step) {
    return std::hypot(step[0] * extent[0], step[1] * extent[1], step[2] * extent[2]);
  };
  return std::log2(std::max(texels(horizontal), texels(vertical)));
}

Vector3 Texture::stepBetween(const SamplePoint& from, const SamplePoint& to) const {
  Vector3 end = to.at;
  if (view.type == ImageDim::Cube) {
    end = project(directionOf(kCube[to.layer % kFaces], to.at), kCube[from.layer % kFaces]);
  }
  return {end[0] - from.at[0], end[1] - from.at[1], end[2] - from.at[2]};
}

double Texture::levelOf(const Sampler& sampler, double lod) const {
  if (sampler.mipFilter == MipFilter::None) return 0;
  const double least = std::max(view.minLod - static_cast<double>(view.firstLevel), 0.0);
  const double level = std::min<double>(std::max(clampLod(sampler, lod), least), levels() - 1);
  return sampler.mipFilter == MipFilter::Nearest ? std::floor(level + 0.5) : level;
}

Texture::Footprint Texture::footprintOf(const SamplePoint& point, uint32_t level,
                                        Filter filter) const {
  Footprint footprint;
  for (unsigned axis = 0; axis < axesOf(view.type); ++axis) {
    // Rounded as an f32 is, so that a coordinate which names a texel's edge lands on it.
    double x = static_cast<float>(point.at[axis] * extentOf(level)[axis]);
    if (filter == Filter::Linear) x -= 0.5;
    footprint.first[axis] = int64_t{saturateToInteger<int32_t>(std::floor(x))} + point.offset[axis];
    if (filter == Filter::Linear && std::isfinite(x)) footprint.fraction[axis] = x - std::floor(x);
  }
  return footprint;
}

Texel Texture::compared(const Sampler& sampler, const SamplePoint& point, Texel texel) const {
  if (!point.reference) return texel;
  const bool isFixed = view.format.number == NumberFormat::Unorm;
  const float reference = isFixed ? std::clamp(*point.reference, 0.0F, 1.0F) : *point.reference;
  const auto depth = std::bit_cast<float>(texel[0]);
  const unsigned outcome = reference < depth ? 1 : reference == depth ? 2 : 4;
  const bool holds = (static_cast<unsigned>(sampler.comparison) & outcome) != 0;
  texel.fill(holds ? FloatFormat<uint32_t>::kOne : 0);
  return texel;
}

// Past an edge lies the next face. Past a corner lies nothing, so its three texels are averaged.
Texel Texture::tapOffFace(const Sampler& sampler, const SamplePoint& point, uint32_t level,
                          Position position) const {
  const int64_t size = extentOf(level)[0];
  const Position inside{wrapped(position[0], size, Wrap::ClampToEdge),
                        wrapped(position[1], size, Wrap::ClampToEdge)};
  if (inside[0] != position[0] && inside[1] != position[1] && !view.format.isInteger()) {
    Blender corner(Reduction::Blend);
    for (const Position& near :
         {inside, Position{inside[0], position[1]}, Position{position[0], inside[1]}}) {
      corner.add(tap(sampler, point, level, near, Filter::Linear), 1.0 / 3);
    }
    return corner.result();
  }
  const auto centre = [&](unsigned axis) {
    return (static_cast<double>(position[axis]) + 0.5) / static_cast<double>(size);
  };
  const Vector3 direction = directionOf(kCube[point.layer % kFaces], {centre(0), centre(1)});
  const Face* next = std::ranges::max_element(
      kCube, {}, [&](const Face& face) { return dot(direction, face.normal); });
  SamplePoint beyond{.at = project(direction, *next),
                     .layer = point.layer / kFaces * kFaces + static_cast<uint32_t>(next - kCube),
                     .reference = point.reference};
  return tap(sampler, beyond, level, footprintOf(beyond, level, Filter::Nearest).first,
             Filter::Nearest);
}

Texel Texture::tap(const Sampler& sampler, const SamplePoint& point, uint32_t level,
                   Position position, Filter filter) const {
  const bool isSeamless = view.type == ImageDim::Cube && sampler.isSeamless;
  TexelPlace place{.layer = point.layer, .level = level};
  for (unsigned axis = 0; axis < axesOf(view.type); ++axis) {
    const Wrap wrap = isSeamless ? Wrap::ClampToEdge : sampler.wrap[axis];
    const int64_t index = wrapped(position[axis], extentOf(level)[axis], wrap);
    if (isSeamless && filter == Filter::Linear && index != position[axis]) {
      return tapOffFace(sampler, point, level, position);
    }
    place.at[axis] = static_cast<uint32_t>(index);
  }
  if (const uint8_t* bytes = find(place)) {
    return compared(sampler, point, view.format.unpack(bytes));
  }
  const uint32_t color = sampler.border == Border::OpaqueWhite ? view.format.one() : 0;
  const uint32_t alpha = sampler.border == Border::TransparentBlack ? 0 : view.format.one();
  return compared(sampler, point, {color, color, color, alpha});
}

Texel Texture::sample(const Sampler& sampler, const SamplePoint& point, double lod) const {
  Filter filter = clampLod(sampler, lod) > 0 ? sampler.minFilter : sampler.magFilter;
  double level = levelOf(sampler, lod);
  if (view.format.isInteger()) {
    filter = Filter::Nearest;
    level = std::floor(level + 0.5);
  }
  Blender blender(sampler.reduction);
  const auto addLevel = [&](uint32_t number, double levelWeight) {
    const Footprint footprint = footprintOf(point, number, filter);
    for (unsigned corner = 0; corner < 1U << axesOf(view.type); ++corner) {
      Position position = footprint.first;
      double weight = levelWeight;
      for (unsigned axis = 0; axis < 3; ++axis) {
        const bool isSecond = (corner >> axis & 1) != 0;
        position[axis] += isSecond ? 1 : 0;
        weight *= isSecond ? footprint.fraction[axis] : 1 - footprint.fraction[axis];
      }
      if (weight != 0) blender.add(tap(sampler, point, number, position, filter), weight);
    }
  };
  const auto larger = static_cast<uint32_t>(level);
  addLevel(larger, 1 - (level - larger));
  if (level != larger) addLevel(larger + 1, level - larger);
  return view.swizzle->apply(blender.result(), view.format);
}

Texel Texture::gather(const Sampler& sampler, const SamplePoint& point, double lod,
                      unsigned component) const {
  if (axesOf(view.type) != 2) stop("only 2D images and cubes can be gathered");
  const auto level = static_cast<uint32_t>(levelOf(sampler, lod));
  // Before gfx9 an integer format forces nearest filtering here too, which is half a texel off.
  const bool isShifted = target_.gen < isa::Gen::Gfx9 && view.format.isInteger();
  const Position first =
      footprintOf(point, level, isShifted ? Filter::Nearest : Filter::Linear).first;
  const auto at = [&](int x, int y) {
    const Texel texel = tap(sampler, point, level, {first[0] + x, first[1] + y}, Filter::Linear);
    return view.swizzle->apply(texel, view.format)[component];
  };
  return {at(0, 1), at(1, 1), at(1, 0), at(0, 0)};
}

}  // namespace gcnc::sim
