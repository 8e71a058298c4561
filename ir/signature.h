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

// A parameter or a result.
struct Parameter {
  Type type;
  Bank bank = Bank::Vgpr;      // a kernel ignores it
  int16_t firstRegister = -1;  // within the bank; -1 lets the convention choose
  std::string_view name;
};

struct FloatMode {
  bool keepsDenormals32 = true;
  bool keepsDenormals16And64 = true;
  bool isIeee = true;  // min and max turn a signalling NaN into a quiet one
};

struct Attributes {
  Convention convention = Convention::Kernel;
  FloatMode floatMode;
  uint16_t maxWorkgroupSize = 1024;
  std::array<uint16_t, 3> workgroupSize{};  // zero where it is not known
  uint16_t maxVgprs = 0;                    // zero: no limit but the chip's
  uint16_t maxSgprs = 0;
  uint16_t minWaves = 0;  // for each SIMD
};

}  // namespace gcnc::ir
