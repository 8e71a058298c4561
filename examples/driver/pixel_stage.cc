#include <algorithm>
#include <bit>
#include <utility>

#include "gcnc/examples/driver/stages.h"

namespace driver {
namespace {

using gcnc::ColorFormat;
using gcnc::ExportTarget;
using gcnc::NumberFormat;
using gcnc::PixelInput;

// What a lane gets in the registers of an input that has a place but is not enabled.
constexpr uint32_t kJunk = 0xdeadbeef;
constexpr uint32_t kPixelInputs = 16;

bool hasBit(uint64_t mask, uint32_t bit) { return (mask >> bit & 1) != 0; }

bool mayTestEarly(const gcnc::SpirvBinary& binary) {
  const gcnc::ShaderConfig& config = binary.config;
  return binary.linkage.hasEarlyFragmentTests ||
         (config.depthChannels == 0 && !config.killsPixels && !config.writesMemory);
}

sim::Texel colorOf(const sim::Export& exported, uint32_t lane, ColorFormat format) {
  const sim::Texel words{exported.channels[0][lane], exported.channels[1][lane],
                         exported.channels[2][lane], exported.channels[3][lane]};
  if (!exported.compressed) return words;
  const NumberFormat number = format == ColorFormat::Unorm16   ? NumberFormat::Unorm
                              : format == ColorFormat::Snorm16 ? NumberFormat::Snorm
                              : format == ColorFormat::Uint16  ? NumberFormat::Uint
                              : format == ColorFormat::Sint16  ? NumberFormat::Sint
                                                               : NumberFormat::Float;
  const sim::TexelFormat halves{gcnc::DataFormat::X16Y16Z16W16, number};
  return halves.unpack(reinterpret_cast<const uint8_t*>(words.data()));
}

}  // namespace

PixelStage::PixelStage(Device& device, const LoadedShader& shader,
                       const gcnc::ShaderLinkage& vertexLinkage, const CallState& call,
                       Framebuffer& framebuffer)
    : device_(device),
      shader_(shader),
      vertexLinkage_(vertexLinkage),
      call_(call),
      framebuffer_(framebuffer),
      testsEarly_(mayTestEarly(shader.binary)) {}

PixelStage::Fragment PixelStage::cover(const Triangle& triangle,
                                       const std::array<const Vertex*, 3>& corners, uint32_t x,
                                       uint32_t y) const {
  const RenderPass& pass = framebuffer_.pass;
  Fragment fragment{x, y};
  for (uint32_t sample = 0; sample < pass.samples; ++sample) {
    const Point point = samplePoint(x, y, sample, pass.samples);
    if (x >= pass.width || y >= pass.height || !triangle.covers(point)) continue;
    const Weights weights = triangle.weightsAt(point);
    bool isClipped = weights.z < 0 || weights.z > 1;
    for (uint32_t plane = 0; plane < vertexLinkage_.clipDistances; ++plane) {
      double distance = 0;
      for (size_t i = 0; i < 3; ++i)
        distance += weights.perspective[i] * corners[i]->distances[plane];
      isClipped |= distance < 0;
    }
    if (!isClipped) fragment.coverage |= 1U << sample;
    fragment.depths[sample] = static_cast<float>(weights.z);
  }
  return fragment;
}

// Writes the depth of the samples that pass, and gives those.
uint32_t PixelStage::testDepth(const Fragment& fragment) {
  uint32_t passed = 0;
  for (uint32_t sample = 0; sample < framebuffer_.pass.samples; ++sample) {
    if (!hasBit(fragment.coverage, sample)) continue;
    float& depth =
        framebuffer_.depth[framebuffer_.indexOf(call_.view, fragment.x, fragment.y, sample)];
    if (fragment.depths[sample] < depth) {
      depth = fragment.depths[sample];
      passed |= 1U << sample;
    }
  }
  return passed;
}

// This is the matching that SPI_PS_INPUT_CNTL_n does on a GPU.
std::vector<sim::Attribute> PixelStage::attributesOf(const std::array<const Vertex*, 3>& corners,
                                                     uint32_t primitiveId) const {
  const std::vector<gcnc::Varying>& exported = vertexLinkage_.varyings;
  std::vector<sim::Attribute> attributes;
  for (const gcnc::Varying& input : shader_.binary.linkage.varyings) {
    const auto parameter = static_cast<size_t>(
        std::ranges::find(exported, input.slot, &gcnc::Varying::slot) - exported.begin());
    sim::Attribute& attribute = attributes.emplace_back(sim::Attribute{.isFlat = input.isFlat});
    for (size_t i = 0; i < 3 && parameter < corners[0]->parameters.size(); ++i) {
      attribute.corners[i] = corners[i]->parameters[parameter];
    }
    // A GPU shades a vertex again for each primitive whose number it must export.
    if (input.slot == gcnc::Varying::kPrimitiveId) attribute.corners.fill({primitiveId});
  }
  return attributes;
}

void PixelStage::addTriangle(const std::array<const Vertex*, 3>& corners, uint32_t primitiveId) {
  for (uint32_t i = 0; i < vertexLinkage_.cullDistances; ++i) {
    const uint32_t plane = vertexLinkage_.clipDistances + i;
    if (std::ranges::all_of(corners, [&](const Vertex* v) { return v->distances[plane] < 0; }))
      return;
  }
  const RenderPass& pass = framebuffer_.pass;
  const Triangle triangle({corners[0]->position, corners[1]->position, corners[2]->position},
                          pass.width, pass.height);
  const uint32_t invocations = shader_.binary.linkage.runsPerSample ? pass.samples : 1;
  bool isInWave = false;
  const auto addQuad = [&](Quad quad, uint32_t sample) {
    for (Fragment& fragment : quad) {
      if (invocations > 1) fragment.coverage &= 1U << sample;
      if (testsEarly_) fragment.coverage = testDepth(fragment);
    }
    if (std::ranges::count(quad, 0U, &Fragment::coverage) == 4) return;
    if (!isInWave || lanes_.empty()) {
      if (!lanes_.empty()) primitiveMask_ |= 1U << (15 + lanes_.size() / 4);
      wave_.primitives.push_back(attributesOf(corners, primitiveId));
      isInWave = true;
    }
    for (const Fragment& fragment : quad) addLane(triangle, fragment, sample);
    if (lanes_.size() == shader_.binary.config.waveSize) flush();
  };
  for (uint32_t y = triangle.top & ~1U; y < triangle.bottom; y += 2) {
    for (uint32_t x = triangle.left & ~1U; x < triangle.right; x += 2) {
      Quad quad;
      for (uint32_t i = 0; i < 4; ++i) quad[i] = cover(triangle, corners, x + i % 2, y + i / 2);
      for (uint32_t sample = 0; sample < invocations; ++sample) addQuad(quad, sample);
    }
  }
}

// SPI_PS_INPUT_ADDR says which inputs have registers, and SPI_PS_INPUT_ENA which are loaded.
void PixelStage::addLane(const Triangle& triangle, Fragment fragment, uint32_t sample) {
  const gcnc::ShaderConfig& config = shader_.binary.config;
  const auto lane = static_cast<uint32_t>(lanes_.size());
  lanes_.push_back(fragment);
  if (fragment.coverage != 0) wave_.exec |= uint64_t{1} << lane;

  const uint32_t samples = framebuffer_.pass.samples;
  const bool isPartial = fragment.coverage != 0 && fragment.coverage != (1U << samples) - 1;
  const Point centre = samplePoint(fragment.x, fragment.y, 0, 1);
  const Point own = samplePoint(fragment.x, fragment.y, sample, samples);
  const Point centroid =
      isPartial ? samplePoint(fragment.x, fragment.y, std::countr_zero(fragment.coverage), samples)
                : centre;
  const Point position = shader_.binary.linkage.runsPerSample ? own : centre;

  size_t vgpr = 0;
  for (uint32_t input = 0; input < kPixelInputs; ++input) {
    if (!hasBit(config.pixelInputAddr, input)) continue;
    const auto put = [&](uint32_t value) {
      if (vgpr == wave_.vgprs.size()) wave_.vgprs.emplace_back();
      wave_.vgprs[vgpr++][lane] = hasBit(config.pixelInputEna, input) ? value : kJunk;
    };
    const auto putPair = [&](const std::array<double, 3>& weights, double scale = 1) {
      put(bitsOf(weights[1] * scale));
      put(bitsOf(weights[2] * scale));
    };
    switch (static_cast<PixelInput>(input)) {
      using enum PixelInput;
      case PerspectiveSample: putPair(triangle.weightsAt(own).perspective); break;
      case PerspectiveCenter: putPair(triangle.weightsAt(centre).perspective); break;
      case PerspectiveCentroid: putPair(triangle.weightsAt(centroid).perspective); break;
      case PerspectivePullModel: {
        const Weights weights = triangle.weightsAt(centre);
        putPair(weights.perspective, 1 / weights.w);
        put(bitsOf(1 / weights.w));
        break;
      }
      case LinearSample: putPair(triangle.weightsAt(own).linear); break;
      case LinearCenter: putPair(triangle.weightsAt(centre).linear); break;
      case LinearCentroid: putPair(triangle.weightsAt(centroid).linear); break;
      case LineStipple: put(0); break;
      case PositionX: put(bitsOf(position.x)); break;
      case PositionY: put(bitsOf(position.y)); break;
      case PositionZ: put(bitsOf(triangle.weightsAt(position).z)); break;
      case PositionW: put(bitsOf(triangle.weightsAt(position).w)); break;
      case FrontFace: put(bitsOf(triangle.isFrontFacing ? 1 : -1)); break;
      case Ancillary: put(sample << 8 | call_.view << 16); break;
      case SampleCoverage: put(fragment.coverage); break;
      case FixedPointPosition: put(fragment.x | fragment.y << 16); break;
    }
  }
}

void PixelStage::flush() {
  if (lanes_.empty()) return;
  wave_.sgprs = device_.userSgprsOf(shader_, call_);
  wave_.sgprs.push_back(std::exchange(primitiveMask_, 0));
  const sim::WaveOutputs outputs = valueOf(shader_.program.runWave(device_.memory, wave_));
  uint64_t live = std::exchange(wave_.exec, 0);
  for (const sim::Export& exported : outputs.exports) {
    if (exported.validMask && shader_.binary.config.killsPixels) live &= exported.exec;
  }
  for (uint32_t lane = 0; lane < lanes_.size(); ++lane) {
    if (hasBit(live, lane)) retire(lanes_[lane], lane, outputs.exports);
  }
  lanes_.clear();
  wave_.primitives.clear();
}

void PixelStage::retire(Fragment fragment, uint32_t lane, const std::vector<sim::Export>& exports) {
  const gcnc::ShaderConfig& config = shader_.binary.config;
  const RenderPass& pass = framebuffer_.pass;
  const auto depth = std::ranges::find(exports, ExportTarget::depth().number, &sim::Export::target);
  if (depth != exports.end()) {
    const auto format = static_cast<ColorFormat>(config.depthFormat);
    const sim::Texel values = colorOf(*depth, lane, format);
    if (hasBit(config.depthChannels, 0)) fragment.depths.fill(std::bit_cast<float>(values[0]));
    if (hasBit(config.depthChannels, 2)) fragment.coverage &= values[2];
  }
  if (!testsEarly_) fragment.coverage = testDepth(fragment);

  for (const sim::Export& exported : exports) {
    const uint32_t target = exported.target;
    if (target >= pass.colorFormats.size() || !hasBit(exported.exec, lane)) continue;
    const sim::TexelFormat format = pass.colorFormats[target];
    const sim::Texel color =
        colorOf(exported, lane, static_cast<ColorFormat>(config.colorFormats >> 4 * target & 0xf));
    for (uint32_t sample = 0; sample < pass.samples; ++sample) {
      if (!hasBit(fragment.coverage, sample)) continue;
      const size_t index = framebuffer_.indexOf(call_.view, fragment.x, fragment.y, sample);
      format.pack(color, &framebuffer_.colors[target][index * format.bytes()]);
    }
  }
}

}  // namespace driver
