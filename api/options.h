// Everything but the shader that a compile depends on.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "gcnc/api/chip.h"
#include "gcnc/api/operations.h"

namespace gcnc {

enum class Optimization : uint8_t {
  None,  // the quickest correct compile
  Full,
};

enum class BankMode : uint8_t {
  Automatic,  // Fast without optimisation, else Greedy
  Fast,       // a uniform value takes an SGPR wherever it can
  Greedy,     // unless a VGPR saves copies
};

// Zero, or -1 for a register, leaves a choice to the compiler.
struct CompileOptions {
  Chip chip{};               // it has no default
  uint32_t waveSize = 0;     // 32 or 64; else 32 where the chip has it
  bool usesWgpMode = true;   // from gfx10, a workgroup may span two compute units
  bool allowsXnack = false;  // whether memory instructions must survive being replayed

  Optimization optimization = Optimization::Full;
  BankMode bankMode = BankMode::Automatic;
  bool widensUniform16BitOps = false;
  bool verifies = false;  // checks the result of every pass, at several times the cost

  bool keepsDenormals32 = true;
  bool keepsDenormals16And64 = true;

  std::array<uint32_t, 3> workgroupSize{};  // all three, if it is known
  uint32_t maxWorkgroupSize = 1024;         // if it is not; a smaller one allows more registers
  uint32_t reservedLdsBytes = 0;            // from address zero, for you to lay out

  // Limits are met by spilling. They stop at a floor, which docs/api.md gives.
  uint32_t maxVgprs = 0;
  uint32_t maxSgprs = 0;
  uint32_t minWaves = 0;  // for each SIMD

  uint32_t constant32HighBits = 0;  // the upper half of every AddressSpace::Constant32 pointer

  // The rest of the register layout, for every stage but Kernel. SPIR-V refuses the first three.
  int userSgprs = -1;           // how many you load; else as far as the SGPR arguments reach
  int scratchAddressSgpr = -1;  // the first of two that replace the scratch relocations
  int scratchOffsetSgpr = -1;   // where the wave's scratch offset is, if not after all other inputs
  uint32_t reservedPixelInputs = 0;  // bits of SPI_PS_INPUT_ADDR to set, read or not

  // What becomes of outputs. Those that nothing reads are not computed.
  std::array<ColorFormat, 8> colorFormats = [] {
    std::array<ColorFormat, 8> formats{};
    formats.fill(ColorFormat::Rgba32);
    return formats;
  }();
  uint32_t readParameters = UINT32_MAX;  // bit n is set if the next stage reads parameter n

  bool wantsAssembly = false;
  bool wantsObject = false;

  // Once any thread sets it, the compile ends with Cancelled before its next pass.
  const std::atomic<bool>* cancel = nullptr;

  bool operator==(const CompileOptions&) const = default;
};

}  // namespace gcnc
