// A compiled shader: all that a driver needs to load and launch it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "gcnc/api/chip.h"
#include "gcnc/api/operations.h"
#include "gcnc/api/shader.h"

namespace gcnc {

// A dword of the code that may have to change when it is loaded.
struct Relocation {
  enum class Kind : uint8_t {
    // Replace it with dword 0 or 1 of the scratch buffer's descriptor.
    ScratchAddressLow,
    ScratchAddressHigh,
    // It is right as it is. If you move the constant data away from the code, add the distance.
    ConstantData,
  };

  Kind kind = Kind::ConstantData;
  uint32_t offset = 0;  // in bytes

  bool operator==(const Relocation&) const = default;
};

// How to launch it.
struct ShaderConfig {
  // The stage's PGM_RSRC registers, and the numbers that they pack.
  uint32_t rsrc1 = 0;
  uint32_t rsrc2 = 0;
  uint32_t rsrc3 = 0;
  uint32_t waveSize = 0;
  uint32_t sgprs = 0;  // with VCC and the other hidden ones
  uint32_t vgprs = 0;
  uint32_t userSgprs = 0;
  uint32_t floatMode = 0;
  uint32_t ldsBytes = 0;  // dynamic shared memory starts here
  uint32_t scratchBytesPerLane = 0;
  uint32_t scratchBytesPerWave = 0;  // a multiple of 1,024

  // Kernel only.
  uint32_t kernelCodeProperties = 0;  // as in the kernel descriptor: which user SGPRs to load
  uint32_t kernelArgumentBytes = 0;   // with any hidden arguments

  // Pixel only.
  uint32_t pixelInputAddr = 0;  // SPI_PS_INPUT_ADDR
  uint32_t pixelInputEna = 0;   // SPI_PS_INPUT_ENA
  uint32_t readAttributes = 0;  // bit n is set if it interpolates attribute n
  uint32_t colorFormats = 0;    // SPI_SHADER_COL_FORMAT
  uint32_t colorChannels = 0;   // CB_SHADER_MASK
  uint32_t depthFormat = 0;     // SPI_SHADER_Z_FORMAT
  uint32_t depthChannels = 0;   // bits 0 to 3: depth, stencil, sample mask, alpha for coverage
  bool killsPixels = false;     // KILL_ENABLE of DB_SHADER_CONTROL

  // Vertex only.
  uint32_t positionFormats = 0;   // SPI_SHADER_POS_FORMAT
  uint32_t positionChannels = 0;  // four bits for each ExportTarget::position()
  uint32_t parameterCount = 0;    // one more than the last that is exported
  uint32_t vertexOutConfig = 0;   // SPI_VS_OUT_CONFIG

  // Vertex and Pixel.
  uint64_t exportTargets = 0;  // bit n is set if the shader exports to target n
  bool writesMemory = false;   // other than LDS and scratch

  bool operator==(const ShaderConfig&) const = default;
};

struct ShaderStatistics {
  uint32_t instructions = 0;
  uint32_t spilledSgprs = 0;
  uint32_t spilledVgprs = 0;
  uint32_t waves = 0;  // that fit on one SIMD
  OccupancyLimit limit = OccupancyLimit::Hardware;

  bool operator==(const ShaderStatistics&) const = default;
};

struct ShaderBinary {
  static constexpr uint32_t kCodeAlignment = 256;

  Chip chip{};
  Stage stage = Stage::Kernel;

  // Instructions, then the padding that prefetching needs, then constant data. Copy all of it to a
  // multiple of kCodeAlignment.
  std::vector<uint32_t> code;
  uint32_t instructionBytes = 0;  // to join shader parts, put the next one here
  uint32_t constantDataOffset = 0;
  std::vector<Relocation> relocations;
  std::vector<uint32_t> kernelArgumentOffsets;

  ShaderConfig config;
  ShaderStatistics statistics;

  std::string assembly;         // with CompileOptions::wantsAssembly
  std::vector<uint8_t> object;  // with CompileOptions::wantsObject: ELF, for a Kernel under amdhsa

  bool operator==(const ShaderBinary&) const = default;
};

}  // namespace gcnc
