// What the hardware loads into registers before a wave starts.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace gcnc::abi {

// Those that a kernel enables lie in this order from s0. The number is also the bit in the kernel
// descriptor's properties.
enum class UserSgpr : uint8_t {
  PrivateSegmentBuffer,
  DispatchPtr,
  QueuePtr,
  KernargSegmentPtr,
  DispatchId,
  FlatScratchInit,
  PrivateSegmentSize,
};

struct UserSgprInfo {
  std::string_view name;  // as in the directive .amdhsa_user_sgpr_NAME
  uint8_t dwords;
};

inline constexpr std::array<UserSgprInfo, 7> kUserSgprs{{
    {"private_segment_buffer", 4},
    {"dispatch_ptr", 2},
    {"queue_ptr", 2},
    {"kernarg_segment_ptr", 2},
    {"dispatch_id", 2},
    {"flat_scratch_init", 2},
    {"private_segment_size", 1},
}};

// The VGPRs of each bit of SPI_PS_INPUT_ADDR: perspective sample, centre, centroid and pull model;
// linear sample, centre and centroid; line stipple; position x, y, z and w; front face; ancillary;
// sample coverage; fixed-point position.
inline constexpr std::array<uint8_t, 16> kPixelInputVgprs{2, 2, 2, 3, 2, 2, 2, 1,
                                                          1, 1, 1, 1, 1, 1, 1, 1};

// The user SGPRs come first, then the enabled workgroup ids or a pixel shader's primitive mask,
// then the wave's scratch offset if scratch is enabled. Workitem ids lie in v0, v1 and v2.
struct SystemInputs {
  bool has(UserSgpr sgpr) const { return (userSgprMask >> static_cast<unsigned>(sgpr) & 1) != 0; }

  uint8_t userSgprMask = 0;  // kernels only
  uint8_t userSgprCount = 0;
  std::array<bool, 3> hasWorkgroupId{};
  uint8_t lastWorkitemId = 0;   // 0 for x alone, 2 for x, y and z
  uint16_t pixelInputAddr = 0;  // the inputs that have registers
  uint16_t pixelInputEna = 0;   // those of them that are loaded
};

}  // namespace gcnc::abi
