#include "gcnc/ir/resources.h"

#include <array>

namespace gcnc::ir {
namespace {

struct DimInfo {
  uint8_t coordinates;
  uint8_t gradients;
};

constexpr DimInfo kDims[] = {{1, 1}, {2, 2}, {3, 3}, {3, 2}, {2, 1}, {3, 2}, {3, 2}, {4, 2}};

bool isZeroLevel(const Function& fn, const ImageCall& call) {
  return call.op != Op::ImageSize && fn.constantOf(call.lod) == 0;
}

Lod lodOf(const Function& fn, const ImageCall& call) {
  if (call.lod) return isZeroLevel(fn, call) ? Lod::Zero : Lod::Explicit;
  if (!call.gradientsX.empty()) return Lod::Gradients;
  if (call.bias) return Lod::Bias;
  return hasSampler(call.op) ? Lod::Implicit : Lod::Zero;
}

Value emitAddress(Emitter& out, const ImageCall& call, Lod lod) {
  Vec<Operand> parts(out.fn.arena, 16);
  const auto add = [&](std::span<const Value> values) {
    for (const Value value : values) {
      if (value) parts.push_back(value);
    }
  };
  add(std::array{call.offset, call.bias, call.compare});
  add(call.gradientsX);
  add(call.gradientsY);
  add(call.coordinates);
  add(std::array{lod == Lod::Explicit ? call.lod : Value(), call.minLod});
  if (parts.size() <= 1) return parts.empty() ? out.fn.constant(s32, 0) : parts[0].value();
  return out.emit(Op::BuildVector, Type::vector(parts.size(), s32), parts);
}

}  // namespace

unsigned coordinateCountOf(ImageDim dim) { return kDims[static_cast<unsigned>(dim)].coordinates; }
unsigned gradientCountOf(ImageDim dim) { return kDims[static_cast<unsigned>(dim)].gradients; }

unsigned addressDwordsOf(Op op, ImageMode mode) {
  if (op == Op::ImageSize) return 1;
  const unsigned forLod = mode.lod == Lod::Gradients ? 2 * gradientCountOf(mode.dim)
                          : mode.lod == Lod::Bias || mode.lod == Lod::Explicit ? 1
                                                                               : 0;
  return coordinateCountOf(mode.dim) + forLod + mode.hasOffset + mode.hasCompare + mode.hasMinLod;
}

const char* faultOf(Op op, ImageMode mode) {
  if (mode.dim > ImageDim::D2MsaaArray || mode.lod > Lod::Gradients || mode.unused != 0)
    return "the image mode is not valid";
  if (mode.channels == 0) return "it names no channel";
  if (mode.hasHalves && op != Op::ImageLoad && op != Op::ImageStore && op != Op::ImageSample &&
      op != Op::ImageGather) {
    return "its data cannot have 16 bits";
  }
  const bool isMultisampled = mode.dim >= ImageDim::D2Msaa;
  const bool hasExtras = mode.hasOffset || mode.hasCompare || mode.hasMinLod;
  const bool namesLevel = mode.lod == Lod::Explicit || mode.lod == Lod::Zero;
  if (!hasSampler(op)) {
    if (hasExtras || !namesLevel) return "without a sampler it takes only coordinates and a level";
    if (op == Op::ImageSize || mode.lod == Lod::Zero) return nullptr;
    if (isMultisampled) return "a multisampled image has no levels";
    return op == Op::ImageLoad || op == Op::ImageStore ? nullptr : "an atomic takes no level";
  }
  if (isMultisampled) return "a multisampled image cannot be sampled";
  if (mode.hasMinLod && namesLevel) return "it has both a level and a least level";
  if (op == Op::ImageLod && (hasExtras || mode.lod != Lod::Implicit))
    return "a query of the level takes only coordinates";
  if (op != Op::ImageGather) return nullptr;
  if (mode.lod == Lod::Gradients) return "a gather takes no gradients";
  if (gradientCountOf(mode.dim) != 2) return "a gather needs a 2D image or a cube";
  return std::has_single_bit(unsigned{mode.channels}) ? nullptr : "a gather reads one channel";
}

Inst& emitImageOp(Emitter& out, const ImageCall& call) {
  const ImageMode mode{.dim = call.dim,
                       .lod = lodOf(out.fn, call),
                       .channels = static_cast<uint16_t>(call.channels),
                       .hasOffset = static_cast<bool>(call.offset),
                       .hasCompare = static_cast<bool>(call.compare),
                       .hasMinLod = static_cast<bool>(call.minLod),
                       .isUnnormalized = call.isUnnormalized,
                       .hasHalves = call.halvesPerDword != 0};
  MemoryAccess access = call.access;
  access.space = AddressSpace::Global;
  access.isUnclobbered |= call.op >= Op::ImageSize;

  std::array<Operand, 6> uses{call.image, emitAddress(out, call, mode.lod),
                              Operand::immediate(mode.pack())};
  unsigned count = kSampler;
  for (const Value value : {call.sampler, call.expected, call.data}) {
    if (value) uses[count++] = value;
  }
  const bool hasResult = call.op != Op::ImageStore;
  Inst& inst = out.inst(call.op, hasResult, std::span(uses).first(count), access.toAux());
  if (hasResult) {
    const unsigned channels = std::max(channelCountOf(call.op, mode), 1U);
    const unsigned dwords = call.halvesPerDword == 2 ? (channels + 1) / 2 : channels;
    out.define(inst, 0, call.data ? out.fn.typeOf(call.data) : Type::vector(dwords, s32));
  }
  return inst;
}

}  // namespace gcnc::ir
