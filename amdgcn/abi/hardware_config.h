// What a finished function takes of the hardware, as plain numbers and as register values.
#pragma once

#include <cstdint>

#include "gcnc/amdgcn/abi/frame.h"
#include "gcnc/amdgcn/abi/registers.h"
#include "gcnc/amdgcn/isa/program.h"
#include "gcnc/amdgcn/isa/target.h"
#include "gcnc/api/operations.h"
#include "gcnc/ir/function.h"

namespace gcnc::abi {

struct HardwareConfig {
  uint32_t rsrc1 = 0;
  uint32_t rsrc2 = 0;
  uint32_t rsrc3 = 0;
  uint16_t sgprs = 0;  // with VCC, the XNACK mask and flat scratch
  uint16_t vgprs = 0;
  // The values for the .amdhsa_reserve_ directives, beside Program::sgprCount.
  bool reservesVcc = false;
  bool reservesFlatScratch = false;
  bool reservesXnackMask = false;
  uint32_t ldsBytes = 0;
  uint32_t scratchBytes = 0;  // for each lane
  uint32_t scratchBytesPerWave = 0;
  uint8_t waves = 0;  // for each SIMD
  OccupancyLimit limit = OccupancyLimit::Hardware;
};

// The lanes that must run at once.
unsigned workgroupSizeOf(const ir::Attributes& attributes, const isa::Target& target);

// How many the hardware can load.
unsigned maxUserSgprs(ir::Convention convention, const isa::Target& target);

// Refuses more scratch memory for each lane than a wave can have.
void checkScratchBytes(const ir::Function& fn, uint64_t bytes, const isa::Target& target);

// `program` has been assembled. Refuses a function that needs more than the chip has.
HardwareConfig configureHardware(const ir::Function& fn, const Frame& frame,
                                 const isa::Program& program, const isa::Target& target);

// All but the entry offset, which depends on where descriptor and code come to lie.
KernelDescriptor describeKernel(const Frame& frame, const HardwareConfig& config,
                                const isa::Target& target);

}  // namespace gcnc::abi
