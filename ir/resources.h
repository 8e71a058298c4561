// Operations on buffers and images, as the hardware has them. A descriptor is four or eight dwords.
//
// Their MemoryAccess has the space Global. Unless it says isNonUniform, descriptors and the scalar
// offset are read from any one lane. What an atomic operation compares with precedes its new value.
#pragma once

#include <bit>
#include <cstdint>
#include <span>

#include "gcnc/ir/emitter.h"

namespace gcnc::ir {

// The operands of a buffer operation. The range check covers the offset, but on some chips not the
// scalar offset. An unclobbered load without an index may become a scalar load, which needs a
// descriptor whose stride is zero.
enum BufferOperand : unsigned { kDescriptor, kBufferIndex, kBufferOffset, kScalarOffset, kFormat };
// Those of an image operation, after its descriptor.
enum ImageOperand : unsigned { kImageAddress = 1, kImageMode, kSampler };

// The immediate of a formatted buffer access. With kChipFormat, the rest is the instruction's
// field.
constexpr uint32_t bufferFormat(DataFormat data, NumberFormat number) {
  return data == DataFormat::FromDescriptor
             ? 0
             : static_cast<uint32_t>(data) | static_cast<uint32_t>(number) << 4;
}
inline constexpr uint32_t kChipFormat = 0x80;
// Above the format: the number of channels if they have 16 bits, else zero. Such data lies in
// dwords as the chip wants it, in pairs or singly. So it does for an image with `hasHalves`.
inline constexpr unsigned kHalfChannelsShift = 8;

// The targets of Op::Output, after the eight colours.
inline constexpr uint32_t kDepthTarget = 8;  // depth, stencil, sample mask, alpha for coverage
inline constexpr uint32_t kFirstPositionTarget = 12;
inline constexpr uint32_t kFirstParameterTarget = 32;

// Where the level of detail comes from.
enum class Lod : uint8_t { Implicit, Bias, Explicit, Zero, Gradients };

struct ImageMode {
  uint32_t pack() const { return std::bit_cast<uint32_t>(*this); }
  bool takesDerivatives() const { return lod <= Lod::Bias; }

  ImageDim dim = ImageDim::D2;
  Lod lod = Lod::Zero;
  uint16_t channels : 4 = 15;  // a mask. The data has those that are set; a gather names one
  uint16_t hasOffset : 1 = 0;
  uint16_t hasCompare : 1 = 0;
  uint16_t hasMinLod : 1 = 0;
  uint16_t isUnnormalized : 1 = 0;
  uint16_t hasHalves : 1 = 0;
  uint16_t unused : 7 = 0;
};

inline ImageMode imageModeOf(const Inst& inst) {
  return std::bit_cast<ImageMode>(inst.immediate(kImageMode));
}
constexpr bool hasSampler(Op op) { return op >= Op::ImageSample && op <= Op::ImageLod; }

// A layer and a sample count as coordinates. The gradients are those along one axis of the screen.
unsigned coordinateCountOf(ImageDim dim);
unsigned gradientCountOf(ImageDim dim);
// An address is: offset, bias, compare, gradients in x and in y, coordinates, level or least level.
unsigned addressDwordsOf(Op op, ImageMode mode);
inline unsigned channelCountOf(Op op, ImageMode mode) {
  return op == Op::ImageGather ? 4 : std::popcount(unsigned{mode.channels});
}
// Why no instruction has this mode, or null.
const char* faultOf(Op op, ImageMode mode);

// An image operation by its parts, each of 32 bits. Leave out those that it lacks.
struct ImageCall {
  Op op = Op::ImageSample;
  ImageDim dim = ImageDim::D2;
  unsigned channels = 15;
  Value image;
  Value sampler;
  std::span<const Value> coordinates;  // floats with a sampler, else integers; none for ImageSize
  Value lod;  // without it or gradients: implicit with a sampler, else level zero
  Value bias;
  Value minLod;
  std::span<const Value> gradientsX;
  std::span<const Value> gradientsY;
  Value offset;  // six signed bits in each of the low three bytes
  Value compare;
  Value expected;  // of ImageCmpXchg
  Value data;      // of a store, with a dword for each channel, or of an atomic operation
  bool isUnnormalized = false;
  unsigned halvesPerDword = 0;  // of the data, if its channels have 16 bits
  MemoryAccess access;          // what a sampler or ImageSize reads is taken to be unclobbered
};

// The result, if there is one, has a dword for each channel. ImageSize gives width, height, depth
// or layers, and levels. ImageLod gives the clamped level and the unclamped. Nothing is checked.
Inst& emitImageOp(Emitter& out, const ImageCall& call);

}  // namespace gcnc::ir
