#include "gcnc/amdgcn/output/code_object.h"

#include "gcnc/amdgcn/isa/print.h"
#include "gcnc/ir/diagnostic.h"
#include "gcnc/support/bits.h"

namespace gcnc::output {
namespace {

enum ConfigAddress : uint32_t {
  kSpilledSgprs = 0x4,  // these two are no registers, but drivers know them
  kSpilledVgprs = 0x8,
  kPixelRsrc1 = 0xb028,
  kPixelRsrc2 = 0xb02c,
  kVertexRsrc1 = 0xb128,
  kComputeRsrc1 = 0xb848,
  kComputeRsrc2 = 0xb84c,
  kComputeScratchSize = 0xb860,
  kPixelInputEna = 0x286cc,
  kPixelInputAddr = 0x286d0,
  kGraphicsScratchSize = 0x286e8,
};

constexpr abi::RegisterField kScratchUnitsPerWave{12, 13};
constexpr uint32_t kScratchUnitBytes = 1024;

}  // namespace

void checkSymbolNames(const CodeObject& object) {
  for (const abi::PassContext* function : object.functions) {
    const std::string_view name = function->fn.name;
    const bool isTaken = name.starts_with('.') || name == isa::kScratchLowSymbol ||
                         name == isa::kScratchHighSymbol ||
                         (object.os == Os::Amdhsa && name.ends_with(kDescriptorSuffix));
    if (name.empty() || isTaken || name.find('\0') != std::string_view::npos) {
      ir::failIn(function->fn, ErrorKind::Unsupported,
                 "the name is empty, holds a zero byte or is reserved in object files; "
                 "rename the function");
    }
  }
}

TargetId::TargetId(const CodeObject& object) {
  constexpr std::string_view kTriples[] = {"amdgcn-unknown-unknown--", "amdgcn-amd-amdhsa--",
                                           "amdgcn-mesa-mesa3d--", "amdgcn-amd-amdpal--"};
  const auto append = [&](std::string_view part) {
    size_ += part.copy(text_ + size_, part.size());
  };
  const isa::Target& target = object.target;
  append(kTriples[static_cast<unsigned>(object.os)]);
  append(target.chip->name);
  if (target.has(isa::Feature::Xnack) && target.xnack != isa::Xnack::Any) {
    append(target.xnack == isa::Xnack::On ? ":xnack+" : ":xnack-");
  }
}

ConfigWords::ConfigWords(const abi::PassContext& function) {
  const abi::HardwareConfig& config = function.config;
  const uint32_t scratchSize =
      kScratchUnitsPerWave.put(divideUp(config.scratchBytesPerWave, kScratchUnitBytes));
  switch (function.fn.attributes.convention) {
    case ir::Convention::Pixel:
      set(kPixelRsrc1, config.rsrc1);
      set(kGraphicsScratchSize, scratchSize);
      set(kPixelRsrc2, config.rsrc2);
      set(kPixelInputEna, function.frame.inputs.pixelInputEna);
      set(kPixelInputAddr, function.frame.inputs.pixelInputAddr);
      break;
    case ir::Convention::Vertex:
      set(kVertexRsrc1, config.rsrc1);
      set(kGraphicsScratchSize, scratchSize);
      break;
    case ir::Convention::Kernel:
    case ir::Convention::Compute:
    case ir::Convention::Callable:
      set(kComputeRsrc1, config.rsrc1);
      set(kComputeRsrc2, config.rsrc2);
      set(kComputeScratchSize, scratchSize);
      break;
  }
  set(kSpilledSgprs, function.program.spilledSgprs);
  set(kSpilledVgprs, function.program.spilledVgprs);
}

void ConfigWords::set(uint32_t address, uint32_t value) {
  words_[size_++] = address;
  words_[size_++] = value;
}

}  // namespace gcnc::output
