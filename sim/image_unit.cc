// Image instructions: which register holds what, and what each opcode asks of the texture.
#include <algorithm>
#include <cstring>

#include "gcnc/amdgcn/isa/fields.h"
#include "gcnc/sim/atomics.h"
#include "gcnc/sim/descriptor_words.h"
#include "gcnc/sim/floats.h"
#include "gcnc/sim/texture.h"
#include "gcnc/sim/wave.h"
#include "gcnc/support/bits.h"

namespace gcnc::sim {
namespace {

using isa::Gen;
using isa::Reg;
using enum isa::Opcode;

constexpr std::array<std::string_view, 8> kTypeNames{
    "1D", "2D", "3D", "cube", "1D array", "2D array", "2D multisample", "2D multisample array"};

ImageDim withLayers(ImageDim type, bool hasLayers) {
  using enum ImageDim;
  switch (type) {
    case D1:
    case D1Array: return hasLayers ? D1Array : D1;
    case D2:
    case D2Array: return hasLayers ? D2Array : D2;
    case D2Msaa:
    case D2MsaaArray: return hasLayers ? D2MsaaArray : D2Msaa;
    default: return type;
  }
}

// Which dword of the address holds what. A part that the instruction lacks is kAbsent.
struct AddressLayout {
  static constexpr unsigned kAbsent = ~0U;

  AddressLayout() = default;
  AddressLayout(const isa::OpcodeInfo& info, ImageDim type) : axes(Texture::axesOf(type)) {
    const auto take = [&](bool isPresent, unsigned dwords = 1) {
      return isPresent ? (size += dwords) - dwords : kAbsent;
    };
    offset = take(info.has(isa::kImageOffset));
    bias = take(info.has(isa::kImageBias));
    reference = take(info.has(isa::kImageCompare));
    gradients = take(info.has(isa::kImageGradients), 2 * axes);
    coordinates = take(true, axes);
    layer = take(type == ImageDim::Cube || type != withLayers(type, false));
    sample = take(type >= ImageDim::D2Msaa);
    lod = take(info.has(isa::kImageLod));
  }

  unsigned axes = 0;
  unsigned size = 0;
  unsigned offset, bias, reference, gradients, coordinates, layer, sample, lod;
};

class ImageInstruction {
 public:
  ImageInstruction(Wave& wave, const isa::Instruction& inst)
      : wave_(wave),
        inst_(inst),
        info_(isa::infoOf(inst.opcode)),
        fields_(isa::ImageFields::unpack(inst.mods.imm)),
        gen_(wave.target.gen),
        samples_(info_.src[3].exists()) {}

  void execute() {
    if (fields_.a16) stop("the simulator has no 16-bit image addresses");
    // The result may overlap the address, which neighbours still need.
    std::array<Texel, 64> results{};
    if (wave_.exec() != 0 && bind()) {
      forEachLane(wave_.exec(), [&](unsigned lane) { results[lane] = run(lane); });
    }
    if (!inst_.dst[0].isNone()) {
      forEachLane(wave_.exec(), [&](unsigned lane) { deliver(results[lane], lane); });
    }
    wave_.startVectorMemory(inst_);
  }

 private:
  // Gives false for a null descriptor, which reads zeros and drops writes.
  bool bind() {
    const std::optional<ImageView> view = readImage(&wave_.scalars[inst_.src[2].code()], gen_);
    if (!view) return false;
    uint8_t* bytes = wave_.launch.memory.find(view->address, view->bytes());
    if (bytes == nullptr) {
      stop("out of bounds: no buffer holds the image's {} bytes at {:#x}", view->bytes(),
           view->address);
    }
    texture_.emplace(*view, bytes, wave_.target);
    if (inst_.opcode == IMAGE_GET_RESINFO) return true;

    layout_ = AddressLayout(info_, addressedType(view->type));
    if (gen_ < Gen::Gfx10) {  // only now is it known how long the address is
      isa::Instruction whole = inst_;
      whole.src[0] = Reg(inst_.src[0].code(), layout_.size);
      wave_.checkRegisters(whole, reachOf(whole, wave_.target));
    }
    if (!samples_) return true;
    if (view->type >= ImageDim::D2Msaa) stop("a multisample image cannot be sampled");
    sampler_ = readSampler(&wave_.scalars[inst_.src[3].code()]);
    return true;
  }

  static std::string_view nameOf(ImageDim type) { return kTypeNames[static_cast<unsigned>(type)]; }

  // Before gfx10 the descriptor settles the address but for its layer; then the instruction does.
  ImageDim addressedType(ImageDim described) const {
    if (gen_ < Gen::Gfx10) {
      if (described == ImageDim::Cube && !fields_.da) stop("a cube needs the da bit");
      return withLayers(described, fields_.da);
    }
    const auto stated = static_cast<ImageDim>(fields_.dim);
    const auto kindOf = [&](ImageDim type) {
      return type == ImageDim::Cube && !samples_ ? ImageDim::D2 : withLayers(type, false);
    };
    if (kindOf(stated) != kindOf(described)) {
      stop("the instruction is for a {} image, but the descriptor is of a {} one", nameOf(stated),
           nameOf(described));
    }
    return stated;
  }

  Reg addressRegister(unsigned dword) const { return Reg(inst_.src[0].code() + dword, 1); }
  uint32_t word(unsigned dword, unsigned lane) const {
    return dword == AddressLayout::kAbsent ? 0 : wave_.lanes(addressRegister(dword))[lane];
  }
  double number(unsigned dword, unsigned lane) const { return toDouble(word(dword, lane)); }

  Texel run(unsigned lane) {
    if (inst_.opcode == IMAGE_GET_RESINFO) return sizes(word(0, lane));
    if (samples_) return sample(lane);
    TexelPlace place{.layer = word(layout_.layer, lane),
                     .level = word(layout_.lod, lane),
                     .sample = word(layout_.sample, lane)};
    for (unsigned i = 0; i < layout_.axes; ++i) place.at[i] = word(layout_.coordinates + i, lane);
    if (info_.has(isa::kLoads)) return texture_->load(place);

    wave_.requireLive(lane);
    uint8_t* bytes = texture_->find(place);
    if (bytes == nullptr) return {};
    if (info_.has(isa::kAtomic)) return modify(bytes, lane);
    texture_->view.format.pack(texture_->view.swizzle->undo(storedData(lane)), bytes);
    return {};
  }

  // A cube counts its faces.
  Texel sizes(uint32_t level) const {
    const uint32_t levels = texture_->levels();
    if (level >= levels) return {0, 0, 0, levels};
    const auto [width, height, depth] = texture_->extentOf(level);
    Texel sizes{width, height, depth, levels};
    const unsigned axes = Texture::axesOf(texture_->view.type);
    if (axes < 3) sizes[axes] = texture_->layers();
    return sizes;
  }

  Texel modify(uint8_t* bytes, unsigned lane) {
    const bool compares =
        inst_.opcode == IMAGE_ATOMIC_CMPSWAP || inst_.opcode == IMAGE_ATOMIC_FCMPSWAP;
    const unsigned dwords = inst_.src[1].dwords() / (compares ? 2 : 1);
    const unsigned size = texture_->view.format.bytes();
    if (size != 4 * dwords) stop("an atomic of {} bytes on texels of {}", 4 * dwords, size);
    const auto operand = [&](unsigned first) {
      const uint64_t high = dwords > 1 ? wave_.lanes(inst_.src[1], first + 1)[lane] : 0;
      return wave_.lanes(inst_.src[1], first)[lane] | high << 32;
    };
    const auto denormals = dwords == 1 ? mode::kDenormals32 : mode::kDenormals16And64;
    uint64_t old = 0;
    std::memcpy(&old, bytes, size);
    const uint64_t result =
        atomicResult(inst_.opcode, size, old, operand(0), compares ? operand(dwords) : 0,
                     denormals.get(wave_.mode) != 0);
    std::memcpy(bytes, &result, size);
    return {static_cast<uint32_t>(old), static_cast<uint32_t>(old >> 32)};
  }

  // The layer is cut, not rounded. A cube's is 8 times the cube plus the face.
  uint32_t layerOf(unsigned lane) const {
    const int64_t layers = texture_->layers();
    int64_t layer = saturateToInteger<int32_t>(number(layout_.layer, lane));
    if (texture_->view.type != ImageDim::Cube) {
      return static_cast<uint32_t>(std::clamp<int64_t>(layer, 0, layers - 1));
    }
    if (gen_ < Gen::Gfx9) layer = std::max<int64_t>(layer, 0);  // which loses the face
    const int64_t cube = std::clamp<int64_t>(layer >> 3, 0, layers / 6 - 1);
    return static_cast<uint32_t>(6 * cube + std::min<int64_t>(layer & 7, 5));
  }

  Vector3 normalized(unsigned firstDword, unsigned lane) const {
    Vector3 vector{};
    for (unsigned axis = 0; axis < layout_.axes; ++axis) {
      vector[axis] = number(firstDword + axis, lane);
      if (fields_.unorm || sampler_.isUnnormalized) vector[axis] /= texture_->extentOf(0)[axis];
    }
    return vector;
  }

  SamplePoint pointOf(unsigned lane) const {
    SamplePoint point{.at = normalized(layout_.coordinates, lane), .layer = layerOf(lane)};
    for (unsigned axis = 0; axis < layout_.axes; ++axis) {
      if (texture_->view.type == ImageDim::Cube) point.at[axis] -= 1;  // a face spans 1 to 2
      point.offset[axis] =
          static_cast<int32_t>(signExtend(word(layout_.offset, lane) >> 8 * axis, 6));
    }
    if (info_.has(isa::kImageCompare)) {
      point.reference = std::bit_cast<float>(word(layout_.reference, lane));
    }
    return point;
  }

  // The texture unit reads the first three lanes of a quad, whether they are active or not.
  double lodFromQuad(unsigned lane) const {
    const unsigned first = lane & ~3U;
    const bool matters = inst_.opcode == IMAGE_GET_LOD ||
                         sampler_.minFilter != sampler_.magFilter ||
                         (sampler_.mipFilter != MipFilter::None && texture_->levels() > 1);
    if (!matters) return 0;
    for (unsigned neighbour = first; neighbour < first + 3; ++neighbour) {
      for (unsigned axis = 0; axis < layout_.axes; ++axis) {
        if (wave_.holdsJunk(addressRegister(layout_.coordinates + axis), neighbour)) {
          stop("lane {} takes derivatives from lane {}, which never got coordinate {}", lane,
               neighbour, axis);
        }
      }
    }
    const SamplePoint corner = pointOf(first);
    return texture_->lodOf(texture_->stepBetween(corner, pointOf(first + 1)),
                           texture_->stepBetween(corner, pointOf(first + 2)));
  }

  double lodOf(unsigned lane) const {
    const double given = number(layout_.lod, lane);
    if (!info_.has(isa::kNeedsQuads | isa::kImageGradients)) return given + sampler_.lodBias;
    double lod = info_.has(isa::kNeedsQuads)
                     ? lodFromQuad(lane)
                     : texture_->lodOf(normalized(layout_.gradients, lane),
                                       normalized(layout_.gradients + layout_.axes, lane));
    lod += number(layout_.bias, lane) + sampler_.lodBias;
    return info_.has(isa::kImageLod) ? std::fmax(lod, given) : lod;
  }

  Texel sample(unsigned lane) const {
    const double lod = lodOf(lane);
    if (inst_.opcode == IMAGE_GET_LOD) {
      return {fromDouble<uint32_t>(texture_->levelOf(sampler_, lod)), fromDouble<uint32_t>(lod)};
    }
    if (!info_.has(isa::kGather)) return texture_->sample(sampler_, pointOf(lane), lod);
    return texture_->gather(sampler_, pointOf(lane), lod, std::countr_zero(fields_.dmask));
  }

  bool packsHalves() const { return fields_.d16 && !wave_.target.has(isa::Feature::UnpackedD16); }

  // The components that dmask names follow each other in the registers.
  Texel storedData(unsigned lane) const {
    Texel data{};
    for (unsigned i = 0; i < inst_.src[1].dwords(); ++i)
      data[i] = wave_.lanes(inst_.src[1], i)[lane];
    if (fields_.d16) data = texture_->view.format.fromHalves(data, packsHalves());
    Texel texel{};
    unsigned next = 0;
    forEachLane(fields_.dmask, [&](unsigned component) { texel[component] = data[next++]; });
    return texel;
  }

  void deliver(const Texel& texel, unsigned lane) {
    const unsigned components = info_.has(isa::kGather) ? 15 : std::max(fields_.dmask, 1U);
    Texel data{};
    unsigned next = 0;
    forEachLane(components, [&](unsigned component) { data[next++] = texel[component]; });
    if (fields_.d16 && texture_) data = texture_->view.format.toHalves(data, packsHalves());
    // After the data, tfe gets 0: all memory is resident.
    for (unsigned i = 0; i < inst_.dst[0].dwords(); ++i)
      wave_.lanes(inst_.dst[0], i)[lane] = i < data.size() ? data[i] : 0;
  }

  Wave& wave_;
  const isa::Instruction& inst_;
  const isa::OpcodeInfo& info_;
  const isa::ImageFields fields_;
  const Gen gen_;
  const bool samples_;
  std::optional<Texture> texture_;
  Sampler sampler_;
  AddressLayout layout_{};
};

}  // namespace

void executeImage(Wave& wave, const isa::Instruction& inst) {
  ImageInstruction(wave, inst).execute();
}

}  // namespace gcnc::sim
