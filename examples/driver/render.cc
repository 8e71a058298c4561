// A render pass from end to end: pipelines, vertex waves, and the targets.
#include <algorithm>
#include <bit>
#include <numeric>

#include "gcnc/examples/driver/stages.h"

namespace driver {
namespace {

using gcnc::ColorFormat;
using gcnc::ExportTarget;
using gcnc::NumberFormat;

// The narrowest export that loses nothing of what the target holds.
ColorFormat exportFormatOf(sim::TexelFormat format) {
  const unsigned bytes = format.bytes() / format.channels();
  if (bytes == 4 && format.channels() == 1) return ColorFormat::R32;
  if (bytes == 4) return format.channels() == 2 ? ColorFormat::Rg32 : ColorFormat::Rgba32;
  if (format.number == NumberFormat::Uint) return ColorFormat::Uint16;
  if (format.number == NumberFormat::Sint) return ColorFormat::Sint16;
  if (bytes == 1 || format.number == NumberFormat::Float) return ColorFormat::Float16;
  return format.number == NumberFormat::Unorm ? ColorFormat::Unorm16 : ColorFormat::Snorm16;
}

Words samplePositions(uint32_t samples) {
  Words positions;
  for (uint32_t sample = 0; sample < samples; ++sample) {
    const Point point = samplePoint(0, 0, sample, samples);
    positions.insert(positions.end(), {bitsOf(point.x), bitsOf(point.y)});
  }
  return positions;
}

void takeExport(const sim::Export& exported, uint32_t lane, const gcnc::ShaderLinkage& linkage,
                Vertex& vertex) {
  const sim::Texel words{exported.channels[0][lane], exported.channels[1][lane],
                         exported.channels[2][lane], exported.channels[3][lane]};
  if (exported.target >= ExportTarget::parameter(0).number) {
    vertex.parameters.at(exported.target - ExportTarget::parameter(0).number) = words;
    return;
  }
  const uint32_t index = exported.target - ExportTarget::position(0).number;
  const bool hasOthers =
      linkage.writesPointSize || linkage.writesLayer || linkage.writesViewportIndex;
  const uint32_t firstDistances = hasOthers ? 2 : 1;
  const auto values = std::bit_cast<Vec4>(words);
  if (index == 0) vertex.position = values;
  if (index >= firstDistances) {
    std::ranges::copy(values, &vertex.distances.at(4 * (index - firstDistances)));
  }
}

void draw(Device& device, gcnc::Chip chip, const Draw& work, Framebuffer& framebuffer) {
  const RenderPass& pass = framebuffer.pass;
  std::array<ColorFormat, 8> formats{};
  for (size_t i = 0; i < pass.colorFormats.size(); ++i) {
    formats.at(i) = exportFormatOf(pass.colorFormats[i]);
  }
  // The fragment shader goes first, so that the vertex shader exports only what is read.
  const LoadedShader fragment = device.load({.words = work.fragmentShader}, formats);
  const LoadedShader vertex = device.load({.words = work.vertexShader,
                                           .attributes = work.attributes,
                                           .nextStageInputs = fragment.binary.linkage.varyings,
                                           .isMultiview = pass.views > 1});

  CallState call{.vertexBuffers = device.bindVertexBuffers(work.vertexBuffers),
                 .samplePositions = device.addTable(samplePositions(pass.samples)),
                 .baseVertex = work.baseVertex,
                 .baseInstance = work.baseInstance};
  const uint32_t count = work.indices.empty() ? 0 : std::ranges::max(work.indices) + 1;
  for (; call.view < pass.views; ++call.view) {
    PixelStage pixels(device, fragment, vertex.binary.linkage, call, framebuffer);
    for (uint32_t instance = 0; instance < work.instances; ++instance) {
      const std::vector<Vertex> shaded = shadeVertices(device, chip, vertex, call, instance, count);
      for (uint32_t i = 0; i < work.indices.size() / 3; ++i) {
        const uint32_t* index = &work.indices[3 * i];
        pixels.addTriangle({&shaded[index[0]], &shaded[index[1]], &shaded[index[2]]}, i);
      }
    }
    pixels.flush();
  }
}

}  // namespace

std::vector<Vertex> shadeVertices(Device& device, gcnc::Chip chip, const LoadedShader& shader,
                                  const CallState& call, uint32_t instance, uint32_t count) {
  const gcnc::ShaderConfig& config = shader.binary.config;
  std::vector<Vertex> vertices(count,
                               {.parameters = std::vector<sim::Texel>(config.parameterCount)});
  sim::WaveInputs wave{.sgprs = device.userSgprsOf(shader, call)};
  wave.vgprs.resize(4);
  wave.vgprs[chip >= gcnc::Chip::Gfx1010 ? 3 : 1].fill(instance);
  wave.vgprs.resize(1 + (config.rsrc1 >> 24 & 3));  // VGPR_COMP_CNT says how many are loaded

  for (uint32_t first = 0; first < count; first += config.waveSize) {
    const uint32_t lanes = std::min(config.waveSize, count - first);
    wave.exec = ~uint64_t{0} >> (64 - lanes);
    std::iota(wave.vgprs[0].begin(), wave.vgprs[0].end(), first);
    const sim::WaveOutputs outputs = valueOf(shader.program.runWave(device.memory, wave));
    for (const sim::Export& exported : outputs.exports) {
      for (uint32_t lane = 0; lane < lanes; ++lane) {
        if ((exported.exec >> lane & 1) == 0) continue;
        takeExport(exported, lane, shader.binary.linkage, vertices[first + lane]);
      }
    }
  }
  return vertices;
}

Framebuffer::Framebuffer(const RenderPass& renderPass)
    : pass(renderPass), depth(indexOf(pass.views, 0, 0, 0), 1) {
  if (pass.samples != 1 && pass.samples != 4) throw std::runtime_error("1 or 4 samples, please");
  for (sim::TexelFormat format : pass.colorFormats)
    colors.emplace_back(depth.size() * format.bytes());
}

Picture Framebuffer::resolve() const {
  Picture picture;
  for (size_t i = 0; i < depth.size(); i += pass.samples) picture.depth.push_back(depth[i]);
  for (size_t target = 0; target < colors.size(); ++target) {
    const sim::TexelFormat format = pass.colorFormats[target];
    Bytes& resolved = picture.colors.emplace_back(picture.depth.size() * format.bytes());
    for (size_t pixel = 0; pixel < picture.depth.size(); ++pixel) {
      const auto sample = [&](uint32_t number) {
        return format.unpack(&colors[target][(pixel * pass.samples + number) * format.bytes()]);
      };
      Vec4 mean{};
      for (uint32_t number = 0; number < pass.samples; ++number) {
        const auto color = std::bit_cast<Vec4>(sample(number));
        for (size_t i = 0; i < 4; ++i) mean[i] += color[i] / static_cast<float>(pass.samples);
      }
      format.pack(format.isInteger() ? sample(0) : std::bit_cast<sim::Texel>(mean),
                  &resolved[pixel * format.bytes()]);
    }
  }
  return picture;
}

Picture render(const gcnc::CompileOptions& options, const RenderPass& pass,
               Environment& environment) {
  Device device(options, environment);
  Framebuffer framebuffer(pass);
  for (const Draw& work : pass.draws) draw(device, options.chip, work, framebuffer);
  device.finish();
  return framebuffer.resolve();
}

}  // namespace driver
