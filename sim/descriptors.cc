#include "gcnc/sim/descriptors.h"

#include <bit>
#include <cmath>

#include "gcnc/sim/buffer_descriptor.h"
#include "gcnc/sim/code.h"
#include "gcnc/sim/descriptor_words.h"
#include "gcnc/support/bits.h"

namespace gcnc::sim {
namespace {

using isa::Gen;

struct Field {
  template <typename T = uint32_t>
  T get(const uint32_t* words) const {
    return static_cast<T>(bits.get(words[dword]));
  }
  template <size_t Size, typename T>
  void set(std::array<uint32_t, Size>& words, T value) const {
    words[dword] |= bits.put(static_cast<uint32_t>(value));
  }

  uint8_t dword;
  abi::RegisterField bits;
};

// SQ_IMG_RSRC_WORD0 to 7. Dword 0 is the address in units of 256 bytes.
namespace image {
constexpr Field kAddressHigh{1, {0, 8}};
constexpr Field kMinLod{1, {8, 12}};
constexpr Field kHeight{2, {14, 14}};  // sizes are one less
constexpr Field kFirstLevel{3, {12, 4}};
constexpr Field kLastLevel{3, {16, 4}};  // or the logarithm of the samples
constexpr Field kTiling{3, {20, 5}};
constexpr Field kType{3, {28, 4}};
constexpr Field kDepth{4, {0, 13}};  // else the layers or cubes; from gfx9 the last layer
// Before gfx10.
constexpr Field kDataFormat{1, {20, 6}};
constexpr Field kNumberFormat{1, {26, 4}};
constexpr Field kWidth{2, {0, 14}};
constexpr Field kPitch{4, {13, 14}};
constexpr Field kFirstLayer{5, {0, 13}};
constexpr Field kLastLayer{5, {13, 13}};  // before gfx9
constexpr Field kMaxLevel9{5, {28, 4}};
// From gfx10.
constexpr Field kFormat{1, {20, 9}};
constexpr Field kWidthLow{1, {30, 2}};
constexpr Field kWidthHigh{2, {0, 12}};
constexpr Field kResourceLevel{2, {31}};
constexpr Field kFirstLayer10{4, {16, 13}};
constexpr Field kMaxLevel10{5, {4, 4}};

constexpr uint32_t kSrgb = 9;       // as a number format
constexpr uint32_t kFirstType = 8;  // lower ones are buffers
// Before gfx9 the field indexes the kernel driver's table of tiling modes.
constexpr uint32_t linearTiling(Gen gen) { return gen < Gen::Gfx9 ? 8 : 0; }
}  // namespace image

// SQ_IMG_SAMP_WORD0 to 3.
namespace sampler {
constexpr std::array<Field, 3> kWrap{{{0, {0, 3}}, {0, {3, 3}}, {0, {6, 3}}}};
constexpr Field kComparison{0, {12, 3}};
constexpr Field kUnnormalized{0, {15}};
constexpr Field kDisableCubeWrap{0, {28}};
constexpr Field kReduction{0, {29, 2}};
constexpr Field kCompatibility{0, {31}};  // gfx8 and gfx9
constexpr Field kMinLod{1, {0, 12}};
constexpr Field kMaxLod{1, {12, 12}};
constexpr Field kLodBias{2, {0, 14}};
constexpr Field kMagFilter{2, {20}};  // the next bit of each asks for anisotropy
constexpr Field kMinFilter{2, {22}};
constexpr Field kMipFilter{2, {26, 2}};
constexpr Field kBorder{3, {30, 2}};
}  // namespace sampler

// Levels of detail have 8 fraction bits.
constexpr float kLodUnit = 256;
int32_t fixedLod(float lod, float least, float most) {
  return static_cast<int32_t>(std::clamp(lod, least, most) * kLodUnit);
}
float lodOf(int64_t fixed) { return static_cast<float>(fixed) / kLodUnit; }

bool isMultisample(ImageDim type) { return type >= ImageDim::D2Msaa; }

ImageDim typeOn(Gen gen, ImageDim type) {
  if (gen == Gen::Gfx9 && type == ImageDim::D1) return ImageDim::D2;
  return gen == Gen::Gfx9 && type == ImageDim::D1Array ? ImageDim::D2Array : type;
}

void readLayersAndLevels(const uint32_t* words, Gen gen, ImageView& view) {
  using namespace image;
  const uint32_t depth = kDepth.get(words) + 1;
  if (view.type == ImageDim::D3) {
    view.depth = depth;
    view.lastLayer = 0;
  } else {
    view.layers = gen < Gen::Gfx9 && view.type == ImageDim::Cube ? 6 * depth : depth;
    view.firstLayer = (gen < Gen::Gfx10 ? kFirstLayer : kFirstLayer10).get(words);
    view.lastLayer = gen < Gen::Gfx9 ? kLastLayer.get(words) : depth - 1;
  }
  if (isMultisample(view.type)) {
    view.samples = 1U << kLastLevel.get(words);
    view.lastLevel = 0;
    return;
  }
  view.firstLevel = kFirstLevel.get(words);
  view.lastLevel = kLastLevel.get(words);
  const Field maxLevel = gen < Gen::Gfx9 ? kLastLevel : gen == Gen::Gfx9 ? kMaxLevel9 : kMaxLevel10;
  view.levels = maxLevel.get(words) + 1;
}

}  // namespace

uint64_t ImageView::bytesOf(uint32_t level) const {
  const auto [x, y, z] = extentOf(level);
  return uint64_t{x} * y * z * samples * format.bytes();
}

uint64_t ImageView::bytes() const {
  uint64_t sum = 0;
  for (uint32_t level = 0; level < levels; ++level) sum += bytesOf(level);
  return sum * layers;
}

uint64_t ImageView::offsetOf(Chip chip, uint32_t level, uint32_t layer) const {
  uint64_t before = 0;
  for (uint32_t larger = 0; larger < level; ++larger) before += bytesOf(larger);
  return chip >= Chip::Gfx900 ? bytes() / layers * layer + before
                              : before * layers + bytesOf(level) * layer;
}

uint32_t packSwizzle(const Swizzle& swizzle) {
  uint32_t word = 0;
  for (unsigned i = 0; i < 4; ++i) word |= static_cast<uint32_t>(swizzle.selects[i]) << 3 * i;
  return word;
}

Swizzle unpackSwizzle(uint32_t word) {
  Swizzle swizzle;
  for (unsigned i = 0; i < 4; ++i) swizzle.selects[i] = static_cast<Select>(word >> 3 * i & 7);
  return swizzle;
}

std::array<uint32_t, 4> describe(Chip chip, const BufferView& buffer) {
  return BufferDescriptor::forView(buffer, isa::Target(chip).gen);
}

std::array<uint32_t, 8> describe(Chip chip, const ImageView& view) {
  using namespace image;
  const Gen gen = isa::Target(chip).gen;
  std::array<uint32_t, 8> words{static_cast<uint32_t>(view.address >> 8), 0, 0,
                                packSwizzle(view.swizzle.value_or(Swizzle::of(view.format)))};
  const auto sampleBits = static_cast<uint32_t>(std::countr_zero(view.samples));
  const uint32_t maxLevel = isMultisample(view.type) ? sampleBits : view.levels - 1;
  const uint32_t lastLayer = std::min(view.lastLayer, view.layers - 1);
  const uint32_t wholeLayers = view.type == ImageDim::Cube ? view.layers / 6 : view.layers;
  kAddressHigh.set(words, view.address >> 40);
  kMinLod.set(words, fixedLod(view.minLod, 0, 15));
  kHeight.set(words, view.height - 1);
  kFirstLevel.set(words, view.firstLevel);
  kLastLevel.set(words, isMultisample(view.type) ? maxLevel : std::min(view.lastLevel, maxLevel));
  kTiling.set(words, linearTiling(gen));
  kType.set(words, kFirstType + static_cast<uint32_t>(typeOn(gen, view.type)));
  kDepth.set(words, view.type == ImageDim::D3 ? view.depth - 1
                    : gen < Gen::Gfx9         ? wholeLayers - 1
                                              : lastLayer);
  if (gen >= Gen::Gfx10) {
    kFormat.set(words, view.format.unified());
    kWidthLow.set(words, view.width - 1);
    kWidthHigh.set(words, (view.width - 1) >> kWidthLow.bits.width);
    kResourceLevel.set(words, 1);
    kFirstLayer10.set(words, view.firstLayer);
    kMaxLevel10.set(words, maxLevel);
    return words;
  }
  kDataFormat.set(words, view.format.data);
  kNumberFormat.set(words, view.format.isSrgb ? kSrgb : static_cast<uint32_t>(view.format.number));
  kWidth.set(words, view.width - 1);
  kPitch.set(words, view.width - 1);
  kFirstLayer.set(words, view.firstLayer);
  gen == Gen::Gfx9 ? kMaxLevel9.set(words, maxLevel) : kLastLayer.set(words, lastLayer);
  return words;
}

std::optional<ImageView> readImage(const uint32_t* words, Gen gen) {
  using namespace image;
  if (std::all_of(words, words + 8, [](uint32_t word) { return word == 0; })) return std::nullopt;
  if (kType.get(words) < kFirstType || (gen >= Gen::Gfx10 && kResourceLevel.get(words) == 0)) {
    stop("the resource is not an image descriptor: dwords 2 and 3 are {:#x} and {:#x}", words[2],
         words[3]);
  }
  ImageView view{.address = uint64_t{words[0]} << 8 | kAddressHigh.get<uint64_t>(words) << 40,
                 .type = static_cast<ImageDim>(kType.get(words) - kFirstType),
                 .height = kHeight.get(words) + 1,
                 .minLod = lodOf(kMinLod.get(words)),
                 .swizzle = unpackSwizzle(words[3])};
  if (gen >= Gen::Gfx10) {
    view.format = TexelFormat::fromUnified(kFormat.get(words));
    view.width = (kWidthLow.get(words) | kWidthHigh.get(words) << kWidthLow.bits.width) + 1;
  } else {
    view.format = {kDataFormat.get<DataFormat>(words), kNumberFormat.get<NumberFormat>(words)};
    if (kNumberFormat.get(words) == kSrgb)
      view.format = {view.format.data, NumberFormat::Unorm, true};
    view.width = kWidth.get(words) + 1;
  }
  readLayersAndLevels(words, gen, view);

  if (!view.format.exists() || view.format.data == DataFormat::X32Y32Z32) {
    stop("the simulator does not have the image's format: dword 1 is {:#x}", words[1]);
  }
  if (kTiling.get(words) != linearTiling(gen) ||
      (gen < Gen::Gfx10 && kPitch.get(words) + 1 != view.width)) {
    stop("the simulator has only linear images whose pitch is their width");
  }
  if (view.firstLevel > view.lastLevel || view.lastLevel >= view.levels ||
      view.firstLayer > view.lastLayer || view.lastLayer >= view.layers) {
    stop("the image descriptor's levels or layers are out of order");
  }
  if (view.type == ImageDim::Cube &&
      (view.width != view.height || (view.lastLayer + 1 - view.firstLayer) % 6 != 0)) {
    stop("a cube needs six square faces");
  }
  return view;
}

std::array<uint32_t, 4> describe(Chip chip, const Sampler& state) {
  using namespace sampler;
  const Gen gen = isa::Target(chip).gen;
  std::array<uint32_t, 4> words{};
  for (unsigned axis = 0; axis < 3; ++axis) kWrap[axis].set(words, state.wrap[axis]);
  kComparison.set(words, state.comparison);
  kUnnormalized.set(words, state.isUnnormalized);
  kDisableCubeWrap.set(words, !state.isSeamless);
  kReduction.set(words, state.reduction);
  kCompatibility.set(words, gen == Gen::Gfx8 || gen == Gen::Gfx9);
  kMinLod.set(words, fixedLod(state.minLod, 0, 15));
  kMaxLod.set(words, fixedLod(state.maxLod, 0, 15));
  kLodBias.set(words, fixedLod(state.lodBias, -16, 16));
  kMagFilter.set(words, state.magFilter);
  kMinFilter.set(words, state.minFilter);
  kMipFilter.set(words, state.mipFilter);
  kBorder.set(words, state.border);
  return words;
}

Sampler readSampler(const uint32_t* words) {
  using namespace sampler;
  const Sampler state{
      .magFilter = kMagFilter.get<Filter>(words),
      .minFilter = kMinFilter.get<Filter>(words),
      .mipFilter = kMipFilter.get<MipFilter>(words),
      .wrap = {kWrap[0].get<Wrap>(words), kWrap[1].get<Wrap>(words), kWrap[2].get<Wrap>(words)},
      .border = kBorder.get<Border>(words),
      .comparison = kComparison.get<Comparison>(words),
      .reduction = kReduction.get<Reduction>(words),
      .lodBias = lodOf(signExtend(kLodBias.get(words), kLodBias.bits.width)),
      .minLod = lodOf(kMinLod.get(words)),
      .maxLod = lodOf(kMaxLod.get(words)),
      .isUnnormalized = kUnnormalized.get<bool>(words),
      .isSeamless = !kDisableCubeWrap.get<bool>(words)};
  const auto isHalfBorder = [](Wrap wrap) {
    return wrap > Wrap::MirrorOnceToEdge && wrap < Wrap::ClampToBorder;
  };
  if (state.mipFilter > MipFilter::Linear || state.reduction > Reduction::Max ||
      state.border > Border::OpaqueWhite || std::ranges::any_of(state.wrap, isHalfBorder)) {
    stop("the simulator does not have this sampler: {:#x} {:#x} {:#x} {:#x}", words[0], words[1],
         words[2], words[3]);
  }
  return state;
}

}  // namespace gcnc::sim
