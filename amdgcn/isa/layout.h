// Where fields lie in instruction words, as far as generations differ. For encoder and decoder.
#pragma once

#include <cstdint>

#include "gcnc/amdgcn/isa/opcode.h"
#include "gcnc/amdgcn/isa/reg.h"

namespace gcnc::isa {

inline constexpr uint32_t kSop2Prefix = 0x80000000;
inline constexpr uint32_t kSopkPrefix = 0xb0000000;
inline constexpr uint32_t kSop1Prefix = 0xbe800000;
inline constexpr uint32_t kSopcPrefix = 0xbf000000;
inline constexpr uint32_t kSoppPrefix = 0xbf800000;
inline constexpr uint32_t kVopcPrefix = 0x7c000000;
inline constexpr uint32_t kVop1Prefix = 0x7e000000;
inline constexpr uint32_t kDsPrefix = 0xd8000000;
inline constexpr uint32_t kFlatPrefix = 0xdc000000;
inline constexpr uint32_t kMubufPrefix = 0xe0000000;
inline constexpr uint32_t kMtbufPrefix = 0xe8000000;
inline constexpr uint32_t kMimgPrefix = 0xf0000000;

// In the place of the first source, these announce a second dword.
inline constexpr unsigned kSdwaCode = 249;
inline constexpr unsigned kDppCode = 250;

struct Layout {
  // The VOP3 number of a shorter format's opcode 0.
  constexpr unsigned vop3Base(Format format) const {
    switch (format) {
      case Format::Vop1: return vop1Base;
      case Format::Vop2: return 256;
      case Format::Vintrp: return vintrpBase;
      default: return 0;
    }
  }

  uint32_t smemPrefix;
  uint32_t vop3Prefix;
  uint32_t vop3pPrefix;
  uint32_t vintrpPrefix;
  uint32_t exportPrefix;
  uint16_t vop1Base;
  uint16_t vintrpBase;
  uint8_t vop3NumberBit;
  uint8_t clampBit;
  uint8_t gdsBit;  // the number follows it
  uint8_t mtbufNumberBit;
  uint8_t mubufSlcBit;  // of both dwords
  uint8_t flatOffsetBits;
  uint8_t noScalarBase;
  uint8_t flatScratchCode;  // the XNACK mask follows it
};

// clang-format off
inline constexpr Layout kLayouts[kGenCount] = {
  // SMEM      VOP3        VOP3P       VINTRP      EXP         bases     bits
  {0xc0000000, 0xd0000000, 0,          0xc8000000, 0xf8000000, 384, 0,   17, 11, 17, 16, 54, 0,  0,   0},
  {0xc0000000, 0xd0000000, 0,          0xc8000000, 0xf8000000, 384, 0,   17, 11, 17, 16, 54, 0,  0,   104},
  {0xc0000000, 0xd0000000, 0,          0xd4000000, 0xc4000000, 320, 624, 16, 15, 16, 15, 17, 0,  0,   102},
  {0xc0000000, 0xd0000000, 0xd3800000, 0xd4000000, 0xc4000000, 320, 624, 16, 15, 16, 15, 17, 13, 127, 102},
  {0xf4000000, 0xd4000000, 0xcc000000, 0xc8000000, 0xf8000000, 384, 512, 16, 15, 17, 16, 54, 12, 125, 0},
  {0xf4000000, 0xd4000000, 0xcc000000, 0xc8000000, 0xf8000000, 384, 512, 16, 15, 17, 16, 54, 12, 125, 0},
};
// clang-format on

constexpr const Layout& layoutOf(Gen gen) { return kLayouts[static_cast<unsigned>(gen)]; }

}  // namespace gcnc::isa
