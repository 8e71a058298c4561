#include "gcnc/api/engine.h"

#include <algorithm>
#include <cfenv>

#include "gcnc/amdgcn/graphics/config.h"
#include "gcnc/amdgcn/output/assembly.h"
#include "gcnc/amdgcn/output/elf.h"
#include "gcnc/api/boundary.h"
#include "gcnc/api/shader_state.h"
#include "gcnc/frontend/spirv/translate.h"

namespace gcnc::api {
namespace {

constexpr int64_t kMaxWorkgroupSize = 1024;
constexpr int64_t kLastSgpr = 105;

// A game may have changed the rounding, flushed denormals or turned traps on.
class DefaultFloatMode {
 public:
  DefaultFloatMode() {
    std::fegetenv(&host_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultFloatMode(const DefaultFloatMode&) = delete;
  ~DefaultFloatMode() { std::fesetenv(&host_); }

 private:
  std::fenv_t host_{};
};

template <typename Field>
void set(Field& field, int64_t value, std::string_view name, int64_t least, int64_t most) {
  if (value < least || value > most)
    fail(ErrorKind::InvalidInput, "{} is {}, but must be {} to {}", name, value, least, most);
  field = static_cast<Field>(value);
}

// Those that hold whatever the source is.
void applyCommonOptions(const CompileOptions& options, ir::Attributes& attributes) {
  attributes.reservedLdsBytes = options.reservedLdsBytes;
  attributes.maxVgprs = std::min<uint32_t>(options.maxVgprs, UINT16_MAX);
  attributes.maxSgprs = std::min<uint32_t>(options.maxSgprs, UINT16_MAX);
  attributes.minWaves = std::min<uint32_t>(options.minWaves, UINT16_MAX);
  set(attributes.reservedPixelInputs, options.reservedPixelInputs, "reservedPixelInputs", 0,
      UINT16_MAX);
  attributes.colorFormats = 0;
  for (unsigned index = 0; index < options.colorFormats.size(); ++index) {
    uint32_t format = 0;
    set(format, static_cast<int64_t>(options.colorFormats[index]), "one of colorFormats", 0,
        static_cast<int64_t>(ColorFormat::Rgba32));
    attributes.colorFormats |= format << 4 * index;
  }
}

void applyOptions(const CompileOptions& options, ir::Attributes& attributes) {
  const bool isKernel = attributes.convention == ir::Convention::Kernel;
  attributes.floatMode = {options.keepsDenormals32, options.keepsDenormals16And64, isKernel};
  if (options.workgroupSize == std::array<uint32_t, 3>{}) {
    set(attributes.maxWorkgroupSize, options.maxWorkgroupSize, "maxWorkgroupSize", 1,
        kMaxWorkgroupSize);
  } else {
    int64_t lanes = 1;
    for (unsigned axis = 0; axis < 3; ++axis) {
      set(attributes.workgroupSize[axis], options.workgroupSize[axis], "an axis of workgroupSize",
          1, kMaxWorkgroupSize);
      lanes *= options.workgroupSize[axis];
    }
    set(attributes.maxWorkgroupSize, lanes, "the product of workgroupSize", 1, kMaxWorkgroupSize);
  }
  applyCommonOptions(options, attributes);
  set(attributes.userSgprs, options.userSgprs, "userSgprs", -1, kLastSgpr);
  if (isKernel) return;
  attributes.readParameters = options.readParameters;
  set(attributes.scratchAddressSgpr, options.scratchAddressSgpr, "scratchAddressSgpr", -1,
      kLastSgpr);
  set(attributes.scratchOffsetSgpr, options.scratchOffsetSgpr, "scratchOffsetSgpr", -1, kLastSgpr);
}

Relocation::Kind kindOf(isa::Fixup fixup) {
  if (fixup == isa::Fixup::ConstantData) return Relocation::Kind::ConstantData;
  return fixup == isa::Fixup::ScratchAddressLow ? Relocation::Kind::ScratchAddressLow
                                                : Relocation::Kind::ScratchAddressHigh;
}

ShaderConfig configOf(const abi::PassContext& ctx, Stage stage) {
  const abi::HardwareConfig& hardware = ctx.config;
  ShaderConfig config{
      .rsrc1 = hardware.rsrc1,
      .rsrc2 = hardware.rsrc2,
      .rsrc3 = hardware.rsrc3,
      .waveSize = ctx.target.waveSize,
      .sgprs = hardware.sgprs,
      .vgprs = hardware.vgprs,
      .userSgprs = ctx.frame.inputs.userSgprCount,
      .floatMode = abi::rsrc1::kFloatMode.get(hardware.rsrc1),
      .ldsBytes = hardware.ldsBytes,
      .scratchBytesPerLane = hardware.scratchBytes,
      .scratchBytesPerWave = hardware.scratchBytesPerWave,
      .kernelArgumentBytes = ctx.frame.kernelArguments.bytes,
      .pixelInputAddr = ctx.frame.inputs.pixelInputAddr,
      .pixelInputEna = ctx.frame.inputs.pixelInputEna,
  };
  if (stage == Stage::Kernel)
    config.kernelCodeProperties = abi::describeKernel(ctx.frame, hardware, ctx.target).properties;
  if (stage == Stage::Vertex || stage == Stage::Pixel) graphics::describe(ctx, config);
  return config;
}

ShaderBinary binaryOf(const abi::PassContext& ctx, Stage stage) {
  const isa::Image& image = ctx.image;
  ShaderBinary binary{
      .chip = ctx.target.chip->chip,
      .stage = stage,
      .code = {image.words.begin(), image.words.end()},
      .instructionBytes = image.codeBytes,
      .constantDataOffset = image.constantDataOffset,
      .config = configOf(ctx, stage),
      .statistics = {ctx.program.code.size(), ctx.program.spilledSgprs, ctx.program.spilledVgprs,
                     ctx.config.waves, ctx.config.limit},
  };
  for (const isa::Relocation& relocation : image.relocations)
    binary.relocations.push_back({kindOf(relocation.kind), relocation.offset});
  binary.kernelArgumentOffsets.reserve(ctx.frame.kernelArguments.declared.size());
  for (const abi::KernelArgument& argument : ctx.frame.kernelArguments.declared)
    binary.kernelArgumentOffsets.push_back(argument.offset);
  return binary;
}

ShaderBinary finish(ir::Module& module, Stage stage, const isa::Target& target,
                    const CompileOptions& options, Workspace& workspace) {
  abi::PassOptions passOptions = passOptionsOf(options);
  if (stage == Stage::Kernel) passOptions.os = abi::Os::Amdhsa;
  const auto functions = workspace.compile(module, target, passOptions, {.cancel = options.cancel});
  ShaderBinary binary = binaryOf(*functions[0], stage);
  const output::CodeObject object{functions, target, passOptions.os};
  if (options.wantsAssembly) binary.assembly = output::writeAssembly(object);
  if (options.wantsObject) binary.object = output::writeElf(object, workspace.scratch());
  return binary;
}

}  // namespace

// Memory that earlier compiles left in the wrong sizes must not make this one fail, and after a
// failure the host needs it back.
template <typename Compile>
auto Engine::withinLimit(Compile compile) {
  const DefaultFloatMode floatMode;
  for (bool mayRetry = workspace_.reservedBytes() != 0 && heap.options().maxBytes != 0;;) {
    try {
      return compile();
    } catch (...) {
      if (!heap.hasRunOut()) throw;
      workspace_.release();
      if (!std::exchange(mayRetry, false)) throw;
    }
  }
}

ShaderBinary Engine::compile(const Shader& shader, const CompileOptions& options) {
  const ShaderState& state = ShaderState::of(shader);
  const isa::Target target = targetOf(options);
  return withinLimit([&] {
    ir::Module& module = workspace_.newModule();
    applyOptions(options, state.copyTo(module, workspace_.scratch()).attributes);
    return finish(module, state.stage, target, options, workspace_);
  });
}

SpirvBinary Engine::compile(const SpirvShader& shader, const CompileOptions& options) {
  const isa::Target target = targetOf(options);
  if (options.userSgprs != -1 || options.scratchAddressSgpr != -1 ||
      options.scratchOffsetSgpr != -1) {
    fail(ErrorKind::InvalidInput,
         "gcnc lays out the SGPRs of a SPIR-V shader; leave userSgprs, scratchAddressSgpr and "
         "scratchOffsetSgpr at -1");
  }
  return withinLimit([&] {
    ir::Module& module = workspace_.newModule();
    ShaderLinkage linkage;
    ir::Function& fn = spirv::translate(shader, target, module, workspace_.scratch(), linkage);
    applyCommonOptions(options, fn.attributes);
    const Stage stage = fn.attributes.convention == ir::Convention::Vertex  ? Stage::Vertex
                        : fn.attributes.convention == ir::Convention::Pixel ? Stage::Pixel
                                                                            : Stage::Compute;
    return SpirvBinary{finish(module, stage, target, options, workspace_), std::move(linkage)};
  });
}

}  // namespace gcnc::api
