// Loads a ShaderBinary as a driver would.
#include "gcnc/api/shader_binary.h"
#include "gcnc/sim/buffer_descriptor.h"
#include "gcnc/sim/code.h"

namespace gcnc::sim {

Code loadBinary(const ShaderBinary& binary) {
  const ShaderConfig& config = binary.config;
  Code code{isa::Target(binary.chip)};
  if (config.waveSize != 64 && config.waveSize != code.target.waveSize) {
    stop("{} has no waves of {} lanes", code.target.chip->name, config.waveSize);
  }
  code.target.waveSize = static_cast<uint8_t>(config.waveSize);
  code.target.xnack = isa::Xnack::Off;

  std::vector<uint32_t> words = binary.code;
  if (binary.instructionBytes > 4 * words.size()) stop("instructionBytes is past the code's end");
  for (const Relocation& relocation : binary.relocations) {
    if (relocation.offset / 4 >= words.size()) stop("a relocation is past the code's end");
    uint32_t& word = words[relocation.offset / 4];
    const std::array<uint32_t, 4> scratch =
        BufferDescriptor::forScratch(kScratchAddress, code.target);
    if (relocation.kind == Relocation::Kind::ScratchAddressLow) word = scratch[0];
    if (relocation.kind == Relocation::Kind::ScratchAddressHigh) word = scratch[1];
  }
  const auto* first = reinterpret_cast<const uint8_t*>(words.data());
  code.bytes.assign(first, first + 4 * words.size());
  code.decode(binary.instructionBytes);

  code.entries.push_back({
      .descriptor = {.groupSegmentBytes = config.ldsBytes,
                     .privateSegmentBytes = config.scratchBytesPerLane,
                     .kernargBytes = config.kernelArgumentBytes,
                     .rsrc1 = config.rsrc1,
                     .rsrc2 = config.rsrc2,
                     .properties = static_cast<uint16_t>(config.kernelCodeProperties)},
      .userSgprs = config.userSgprs,
      .stage = binary.stage,
  });
  return code;
}

}  // namespace gcnc::sim
