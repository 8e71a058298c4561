#include "gcnc/amdgcn/graphics/config.h"

#include <algorithm>
#include <bit>

#include "gcnc/amdgcn/isa/fields.h"

namespace gcnc::graphics {
namespace {

using isa::Export;

constexpr uint32_t kFourComponents = 4;        // in SPI_SHADER_POS_FORMAT
constexpr unsigned kExportCountShift = 1;      // this and the next: in SPI_VS_OUT_CONFIG
constexpr uint32_t kNoParameterBit = 1U << 7;  // from gfx10

uint32_t numberOf(ColorFormat format) { return static_cast<uint32_t>(format); }

uint32_t channelsOf(ColorFormat format) {
  return format == ColorFormat::R32    ? 1
         : format == ColorFormat::Rg32 ? 3
         : format == ColorFormat::Ra32 ? 9
                                       : 15;
}

// An export that the shader wrote out itself may not be of the kind that the options name.
ColorFormat formatOf(Export fields, const ir::Attributes& attributes) {
  const auto wanted = static_cast<ColorFormat>(attributes.colorFormats >> 4 * fields.target & 15);
  const bool isPacked = wanted >= ColorFormat::Float16 && wanted <= ColorFormat::Sint16;
  if (wanted != ColorFormat::None && isPacked == fields.compressed) return wanted;
  return fields.compressed ? ColorFormat::Float16 : ColorFormat::Rgba32;
}

void noteExport(Export fields, const ir::Attributes& attributes, ShaderConfig& config) {
  config.exportTargets |= uint64_t{1} << fields.target;
  if (fields.target < Export::kDepth) {
    const ColorFormat format = formatOf(fields, attributes);
    config.colorFormats |= numberOf(format) << 4 * fields.target;
    config.colorChannels |= channelsOf(format) << 4 * fields.target;
  } else if (fields.target == Export::kDepth) {
    config.depthChannels |= fields.enable;
    config.depthFormat = numberOf(fields.compressed           ? ColorFormat::Uint16
                                  : config.depthChannels >= 4 ? ColorFormat::Rgba32
                                  : config.depthChannels >= 2 ? ColorFormat::Rg32
                                                              : ColorFormat::R32);
  } else if (fields.target >= Export::kParameter0) {
    config.parameterCount =
        std::max(config.parameterCount, fields.target - Export::kParameter0 + 1);
  } else if (const unsigned index = fields.target - Export::kPosition0; index < 4) {
    config.positionFormats |= kFourComponents << 4 * index;
    config.positionChannels |= fields.enable << 4 * index;
  }
}

// A gap hangs the hardware, and with no format at all it ignores which pixels were killed.
void fillColorFormats(ShaderConfig& config) {
  const bool hasOnlyNullExport = config.exportTargets == uint64_t{1} << Export::kNull;
  const unsigned bits = std::max<unsigned>(std::bit_width(config.colorFormats), hasOnlyNullExport);
  for (unsigned shift = 0; shift < bits; shift += 4) {
    if ((config.colorFormats >> shift & 15) == 0)
      config.colorFormats |= numberOf(ColorFormat::R32) << shift;
  }
}

}  // namespace

void describe(const abi::PassContext& ctx, ShaderConfig& config) {
  for (const isa::Instruction& inst : ctx.program.code) {
    const isa::OpcodeInfo& info = infoOf(inst.opcode);
    if (info.isExport()) {
      noteExport(Export::unpack(inst.mods.imm), ctx.fn.attributes, config);
    } else if (info.has(isa::kInterpolates)) {
      const unsigned attribute = isa::Interp::unpack(inst.mods.imm).attribute;
      config.readAttributes |= static_cast<uint32_t>(uint64_t{1} << attribute);
    } else if (info.isVmem() && info.has(isa::kStores | isa::kAtomic)) {
      config.writesMemory |= ctx.program.scratchBytes == 0 || !info.isBuffer() ||
                             inst.src[2] != ctx.frame.scratchDescriptor;
    }
  }
  const abi::Outputs& outputs = ctx.frame.outputs;
  config.killsPixels = outputs.killsPixels;
  if (outputs.depthChannels != 0) config.depthChannels = outputs.depthChannels;
  if (outputs.positionChannels != 0) config.positionChannels = outputs.positionChannels;
  fillColorFormats(config);
  if (ctx.fn.attributes.convention != ir::Convention::Vertex) return;
  config.vertexOutConfig = (std::max(config.parameterCount, 1U) - 1) << kExportCountShift;
  if (config.parameterCount == 0 && ctx.target.gen >= isa::Gen::Gfx10)
    config.vertexOutConfig |= kNoParameterBit;
}

}  // namespace gcnc::graphics
