// What a function takes and returns, and the conditions under which it runs.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "gcnc/api/operations.h"
#include "gcnc/api/type.h"

namespace gcnc::ir {

enum class Convention : uint8_t {
  Kernel,  // arguments lie in the kernel argument segment
  Compute,
  Vertex,
  Pixel,
  Callable,  // LLVM's default convention
};

// How a scalar of under 32 bits fills its register.
enum class Extension : uint8_t { None, Zero, Sign };

// A parameter or a result.
struct Parameter {
  static constexpr int8_t kNextPixelInput = -1;

  Type type;
  Bank bank = Bank::Vgpr;      // a kernel ignores it
  int16_t firstRegister = -1;  // within the bank; -1 lets the convention choose
  std::string_view name;

  bool isFloat = false;  // chips without 16-bit instructions pass an f16 as an f32
  Extension extension = Extension::None;
  // The SGPR that the hardware puts after a pixel shader's user SGPRs.
  bool isPrimitiveMask = false;
  // For a VGPR of a pixel shader, its bit in SPI_PS_INPUT_ADDR.
  int8_t pixelInput = kNextPixelInput;
  // If not zero, the argument is the address of this many bytes: in a kernel's argument segment, or
  // on a Callable's stack. A call passes the address, and whoever calls makes any copy.
  uint32_t pointeeBytes = 0;
  uint32_t pointeeAlign = 1;  // of those bytes, or of what a kernel's LDS pointer points to
  uint32_t offset = 0;        // of a result, should a Callable's results have to go through memory
};

struct FloatMode {
  bool keepsDenormals32 = true;
  bool keepsDenormals16And64 = true;
  bool isIeee = true;  // min and max turn a signalling NaN into a quiet one
};

// Hidden kernel arguments that cost the runtime something, and so are listed only on request.
enum RuntimeService : uint8_t {
  kHostcall = 1 << 0,
  kMultigridSync = 1 << 1,
  kHeap = 1 << 2,
  kDefaultQueue = 1 << 3,
  kCompletionAction = 1 << 4,
};

// Inputs that a kernel gets whether it reads them or not, where no descriptor tells the runtime.
enum ReservedInput : uint8_t {
  kReservesDispatchPtr = 1 << 0,
  kReservesQueuePtr = 1 << 1,
  kReservesKernargPtr = 1 << 2,
  kReservesDispatchId = 1 << 3,
  kReservesFlatScratchInit = 1 << 4,
  kReservesWorkgroupIdY = 1 << 5,
  kReservesWorkgroupIdZ = 1 << 6,
};

struct Attributes {
  Convention convention = Convention::Kernel;
  FloatMode floatMode;
  uint16_t maxWorkgroupSize = 1024;
  std::array<uint16_t, 3> workgroupSize{};  // zero where it is not known
  uint16_t maxVgprs = 0;                    // zero: no limit but the chip's
  uint16_t maxSgprs = 0;
  uint16_t minWaves = 0;  // for each SIMD

  bool isExported = true;             // false if only calls from its own module reach the function
  bool isWeak = false;                // another object may define its symbol too
  bool isHidden = false;              // its symbol does not leave the linked file
  bool hasUniformWorkgroups = false;  // the grid is a multiple of the workgroup size
  uint8_t runtimeServices = 0;
  uint8_t reservedInputs = 0;
  uint32_t constant32HighBits = 0;  // if not zero, it replaces the option
  uint32_t reservedLdsBytes = 0;    // from address zero, for the caller to lay out

  // The rest is for Compute, Vertex and Pixel, where the driver owns the layout.
  uint16_t reservedPixelInputs = 0;  // these keep their VGPRs, read or not
  int16_t userSgprs = -1;            // -1: as far as the SGPR arguments reach
  int16_t scratchAddressSgpr = -1;   // an argument that holds it; -1: as the OS has it
  int16_t scratchOffsetSgpr = -1;    // -1: after all other inputs
  // What becomes of Op::Output.
  uint32_t colorFormats = 0x99999999;    // a ColorFormat in each four bits
  uint32_t readParameters = UINT32_MAX;  // by the next stage
  bool ownsExports = false;              // none is added, even if the hardware needs one
};

}  // namespace gcnc::ir
