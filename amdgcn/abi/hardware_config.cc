#include "gcnc/amdgcn/abi/hardware_config.h"

#include <algorithm>

#include "gcnc/ir/diagnostic.h"
#include "gcnc/support/bits.h"

namespace gcnc::abi {
namespace {

using ir::Convention;
using isa::Gen;

constexpr uint32_t kScratchGranule = 1024;
constexpr uint32_t kMaxScratchGranules = 8191;  // the WAVESIZE field of the scratch ring
constexpr unsigned kSgprEncodingGranule = 8;
constexpr unsigned kKeepDenormals = 3;

bool isGraphics(Convention convention) {
  return convention == Convention::Vertex || convention == Convention::Pixel;
}

uint32_t blocksOf(unsigned count, unsigned granule) {
  return divideUp(std::max(count, 1U), granule) - 1;
}

uint32_t packRsrc1(const HardwareConfig& config, const ir::Attributes& attributes,
                   const Frame& frame, const isa::Target& target) {
  const ir::FloatMode mode = attributes.floatMode;
  uint32_t word = rsrc1::kVgprBlocks.put(blocksOf(config.vgprs, target.vgprEncodingGranule())) |
                  rsrc1::kDenormMode32.put(mode.keepsDenormals32 ? kKeepDenormals : 0) |
                  rsrc1::kDenormMode16And64.put(mode.keepsDenormals16And64 ? kKeepDenormals : 0) |
                  rsrc1::kDx10Clamp.put(1) | rsrc1::kIeeeMode.put(mode.isIeee);
  if (attributes.convention == Convention::Vertex) {
    word |= rsrc1::kVertexVgprComponents.put(
        std::min(blocksOf(frame.inputVgprs, 1), rsrc1::kVertexVgprComponents.max()));
  }
  if (target.gen < Gen::Gfx10)
    return word | rsrc1::kSgprBlocks.put(blocksOf(config.sgprs, kSgprEncodingGranule));
  if (attributes.convention == Convention::Vertex) return word | rsrc1::kVertexMemOrdered.put(1);
  if (attributes.convention == Convention::Pixel) return word | rsrc1::kPixelMemOrdered.put(1);
  return word | rsrc1::kWgpMode.put(target.wgpMode) | rsrc1::kMemOrdered.put(1) |
         rsrc1::kForwardProgress.put(1);
}

uint32_t packRsrc2(const HardwareConfig& config, Convention convention, const SystemInputs& inputs,
                   const isa::Target& target) {
  // A shader part may have more SGPR arguments than the hardware can load.
  const unsigned userSgprs =
      std::min<unsigned>(inputs.userSgprCount, maxUserSgprs(convention, target));
  const uint32_t ldsBlocks = divideUp(config.ldsBytes, target.gen == Gen::Gfx6 ? 256 : 512);
  uint32_t word =
      rsrc2::kScratchEnable.put(config.scratchBytes != 0) | rsrc2::kUserSgprCount.put(userSgprs);
  if (convention == Convention::Pixel) word |= rsrc2::kPixelExtraLdsBlocks.put(ldsBlocks);
  if (isGraphics(convention)) {
    const RegisterField high =
        target.gen == Gen::Gfx9 ? rsrc2::kGfx9UserSgprCountHigh : rsrc2::kGfx10UserSgprCountHigh;
    return word | high.put(userSgprs > rsrc2::kUserSgprCount.max());
  }
  for (unsigned axis = 0; axis < 3; ++axis)
    word |= rsrc2::kWorkgroupId[axis].put(inputs.hasWorkgroupId[axis]);
  return word | rsrc2::kLastWorkitemId.put(inputs.lastWorkitemId) |
         rsrc2::kLdsBlocks.put(ldsBlocks);
}

}  // namespace

unsigned workgroupSizeOf(const ir::Attributes& attributes, const isa::Target& target) {
  return isGraphics(attributes.convention) ? target.waveSize : attributes.maxWorkgroupSize;
}

unsigned maxUserSgprs(Convention convention, const isa::Target& target) {
  return isGraphics(convention) && target.gen >= Gen::Gfx9 ? 32 : 16;
}

void checkScratchBytes(const ir::Function& fn, uint64_t bytes, const isa::Target& target) {
  const uint32_t most = kMaxScratchGranules * kScratchGranule / target.waveSize;
  if (bytes > most) {
    ir::failIn(fn, ErrorKind::OverLimit,
               "it needs {} bytes of scratch memory for each lane, but a wave{} can have {}", bytes,
               target.waveSize, most);
  }
}

HardwareConfig configureHardware(const ir::Function& fn, const Frame& frame,
                                 const isa::Program& program, const isa::Target& target) {
  checkScratchBytes(fn, program.scratchBytes, target);
  HardwareConfig config{
      .vgprs = program.vgprCount,
      .reservesVcc = program.usesVcc,
      .reservesFlatScratch = frame.usesFlatScratch,
      .reservesXnackMask = target.mayReplay(),
      .ldsBytes = frame.ldsBytes,
      .scratchBytes = program.scratchBytes,
      .scratchBytesPerWave = static_cast<uint32_t>(
          alignUp(uint64_t{program.scratchBytes} * target.waveSize, kScratchGranule)),
      .waves = static_cast<uint8_t>(target.maxWaves()),
  };
  config.sgprs = program.sgprCount + target.extraSgprs(program.usesVcc, frame.usesFlatScratch);
  if (target.has(isa::Feature::SgprInitBug)) {
    GCNC_CHECK(config.sgprs <= isa::kSgprInitBugCount);
    config.sgprs = isa::kSgprInitBugCount;
  }

  const auto limitTo = [&](unsigned waves, OccupancyLimit cause) {
    if (waves >= config.waves) return;
    config.waves = waves;
    config.limit = cause;
  };
  const unsigned lanes = workgroupSizeOf(fn.attributes, target);
  limitTo(target.wavesForLds(0, lanes), OccupancyLimit::Hardware);
  limitTo(target.wavesForVgprs(config.vgprs), OccupancyLimit::Vgprs);
  limitTo(target.wavesForSgprs(config.sgprs), OccupancyLimit::Sgprs);
  limitTo(target.wavesForLds(config.ldsBytes, lanes), OccupancyLimit::Lds);

  config.rsrc1 = packRsrc1(config, fn.attributes, frame, target);
  config.rsrc2 = packRsrc2(config, fn.attributes.convention, frame.inputs, target);
  return config;
}

KernelDescriptor describeKernel(const Frame& frame, const HardwareConfig& config,
                                const isa::Target& target) {
  return {
      .groupSegmentBytes = config.ldsBytes,
      .privateSegmentBytes = config.scratchBytes,
      .kernargBytes = frame.kernelArguments.bytes,
      .rsrc3 = config.rsrc3,
      .rsrc1 = config.rsrc1,
      .rsrc2 = config.rsrc2 & ~rsrc2::kLdsBlocks.put(UINT32_MAX),
      .properties = static_cast<uint16_t>(properties::kUserSgprMask.put(frame.inputs.userSgprMask) |
                                          properties::kWave32.put(target.waveSize == 32)),
  };
}

}  // namespace gcnc::abi
