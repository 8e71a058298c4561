// The registers that launch a wave, and the kernel descriptor that holds them under amdhsa.
#pragma once

#include <array>
#include <cstdint>

namespace gcnc::abi {

struct RegisterField {
  constexpr uint32_t max() const { return (1U << width) - 1; }
  constexpr uint32_t get(uint32_t word) const { return word >> shift & max(); }
  constexpr uint32_t put(uint32_t value) const { return (value & max()) << shift; }

  uint8_t shift;
  uint8_t width = 1;
};

// COMPUTE_PGM_RSRC1. The graphics stages share the fields up to kIeeeMode.
namespace rsrc1 {
inline constexpr RegisterField kVgprBlocks{0, 6};  // one less than the number of granules
inline constexpr RegisterField kSgprBlocks{6, 4};  // granules of 8; zero from gfx10
inline constexpr RegisterField kRoundMode32{12, 2};
inline constexpr RegisterField kRoundMode16And64{14, 2};
inline constexpr RegisterField kDenormMode32{16, 2};  // 0 flushes, 3 keeps
inline constexpr RegisterField kDenormMode16And64{18, 2};
inline constexpr RegisterField kFloatMode{12, 8};  // the four above
inline constexpr RegisterField kDx10Clamp{21};
inline constexpr RegisterField kIeeeMode{23};
inline constexpr RegisterField kFp16Overflow{26};
inline constexpr RegisterField kWgpMode{29};
inline constexpr RegisterField kMemOrdered{30};
inline constexpr RegisterField kForwardProgress{31};
inline constexpr RegisterField kPixelMemOrdered{25};
inline constexpr RegisterField kVertexVgprComponents{24, 2};
inline constexpr RegisterField kVertexMemOrdered{27};
}  // namespace rsrc1

// COMPUTE_PGM_RSRC2. The graphics stages share the first two fields.
namespace rsrc2 {
inline constexpr RegisterField kScratchEnable{0};
inline constexpr RegisterField kUserSgprCount{1, 5};
inline constexpr std::array<RegisterField, 3> kWorkgroupId{{{7}, {8}, {9}}};
inline constexpr RegisterField kWorkgroupInfo{10};
inline constexpr RegisterField kLastWorkitemId{11, 2};
inline constexpr RegisterField kLdsBlocks{15, 9};  // zero under amdhsa: the dispatch packet has it
inline constexpr RegisterField kPixelExtraLdsBlocks{8, 8};
inline constexpr RegisterField kGfx9UserSgprCountHigh{28};  // these two: of the graphics stages
inline constexpr RegisterField kGfx10UserSgprCountHigh{27};
}  // namespace rsrc2

namespace rsrc3 {
inline constexpr RegisterField kSharedVgprBlocks{0, 4};
}  // namespace rsrc3

namespace properties {
inline constexpr RegisterField kUserSgprMask{0, 7};  // a bit for each UserSgpr
inline constexpr RegisterField kWave32{10};
inline constexpr RegisterField kUsesDynamicStack{11};
}  // namespace properties

// Byte for byte as it lies in a code object.
struct KernelDescriptor {
  uint32_t groupSegmentBytes = 0;
  uint32_t privateSegmentBytes = 0;  // for each lane
  uint32_t kernargBytes = 0;
  uint32_t reserved0 = 0;
  int64_t entryOffset = 0;  // from the descriptor to the code
  std::array<uint32_t, 5> reserved1{};
  uint32_t rsrc3 = 0;
  uint32_t rsrc1 = 0;
  uint32_t rsrc2 = 0;
  uint16_t properties = 0;
  uint16_t kernargPreload = 0;
  uint32_t reserved2 = 0;
};
static_assert(sizeof(KernelDescriptor) == 64);

}  // namespace gcnc::abi
