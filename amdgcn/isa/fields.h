// The records that are packed into Modifiers::imm. Each has pack() and unpack().
#pragma once

#include <algorithm>
#include <cstdint>

#include "gcnc/amdgcn/isa/chips.h"

namespace gcnc::isa {

constexpr uint32_t bitField(uint32_t word, unsigned low, unsigned width) {
  return word >> low & ((1U << width) - 1);
}
constexpr bool bitAt(uint32_t word, unsigned index) { return (word >> index & 1) != 0; }

// DS opcodes with kTwoOffsets. Each counts elements, or with kStride64 runs of 64 elements.
struct DsOffsets {
  constexpr int32_t pack() const { return static_cast<int32_t>(offset0 | offset1 << 8); }
  static constexpr DsOffsets unpack(int32_t imm) {
    return {bitField(imm, 0, 8), bitField(imm, 8, 8)};
  }

  unsigned offset0 = 0;
  unsigned offset1 = 0;
};

// s_waitcnt. A count at or past its counter's maximum waits for nothing.
struct Waitcnt {
  static constexpr unsigned kNoWait = 255;
  static constexpr unsigned kMaxStores = 63;  // of vscnt, which s_waitcnt_vscnt waits for

  static constexpr Waitcnt maxima(Gen gen) {
    return {gen >= Gen::Gfx9 ? 63U : 15U, 7, gen >= Gen::Gfx10 ? 63U : 15U};
  }
  constexpr int32_t pack(Gen gen) const {
    const Waitcnt most = maxima(gen);
    const unsigned loads = std::min(vm, most.vm);
    return static_cast<int32_t>((loads & 15) | std::min(exp, most.exp) << 4 |
                                std::min(lgkm, most.lgkm) << 8 | loads >> 4 << 14);
  }
  // A field at its maximum comes back as kNoWait.
  static constexpr Waitcnt unpack(int32_t imm, Gen gen) {
    const Waitcnt most = maxima(gen);
    const auto count = [](unsigned bits, unsigned max) {
      return (bits & max) == max ? kNoWait : bits & max;
    };
    return {count(bitField(imm, 0, 4) | bitField(imm, 14, 2) << 4, most.vm),
            count(bitField(imm, 4, 3), most.exp), count(bitField(imm, 8, 6), most.lgkm)};
  }
  bool operator==(const Waitcnt&) const = default;

  unsigned vm = kNoWait;
  unsigned exp = kNoWait;
  unsigned lgkm = kNoWait;
};

// s_waitcnt_depctr waits for the fields that are zero, so that values combine with "and".
struct DepCtr {
  static constexpr int32_t kScalarResults = 0xfffe;
  static constexpr int32_t kVectorMemorySources = 0xffe3;
};

// s_getreg_b32 and s_setreg_b32: a range of bits in a hardware register.
struct HwReg {
  enum Id : unsigned {
    kMode = 1,
    kStatus = 2,
    kTrapStatus = 3,
    kHwId = 4,
    kGprAlloc = 5,
    kLdsAlloc = 6,
    kMemBases = 15,
    kFlatScratchLow = 20,
    kFlatScratchHigh = 21,
  };

  constexpr int32_t pack() const {
    return static_cast<int32_t>(id | offset << 6 | (size - 1) << 11);
  }
  static constexpr HwReg unpack(int32_t imm) {
    return {bitField(imm, 0, 6), bitField(imm, 6, 5), bitField(imm, 11, 5) + 1};
  }

  unsigned id = kMode;
  unsigned offset = 0;
  unsigned size = 32;
};

// Form::Dpp: which lane each lane takes its first source from.
struct Dpp {
  // Controls below 0x100 permute each quad. Those marked take a lane count or number, added.
  enum Control : unsigned {
    kRowShiftLeft = 0x100,    // + 1 to 15
    kRowShiftRight = 0x110,   // + 1 to 15
    kRowRotateRight = 0x120,  // + 1 to 15
    kWaveShiftLeft = 0x130,   // this and the next three: before gfx10
    kWaveRotateLeft = 0x134,
    kWaveShiftRight = 0x138,
    kWaveRotateRight = 0x13c,
    kRowMirror = 0x140,
    kRowHalfMirror = 0x141,
    kRowBroadcast15 = 0x142,  // before gfx10
    kRowBroadcast31 = 0x143,  // before gfx10
    kRowShare = 0x150,        // + 0 to 15, from gfx10
    kRowXorMask = 0x160,      // + 0 to 15, from gfx10
  };

  static constexpr unsigned quadPermute(unsigned a, unsigned b, unsigned c, unsigned d) {
    return a | b << 2 | c << 4 | d << 6;
  }
  constexpr bool existsOn(Gen gen) const {
    if (gen < Gen::Gfx8 || (fetchInactive && gen < Gen::Gfx10)) return false;
    if (control < kRowShiftLeft || control == kRowMirror || control == kRowHalfMirror) return true;
    if (control < kWaveShiftLeft) return control % 16 != 0;
    if (gen >= Gen::Gfx10) return control >= kRowShare && control < kRowXorMask + 16;
    return control < kRowMirror ? control % 4 == 0 : control <= kRowBroadcast31;
  }
  // The bits lie as in the instruction's second dword.
  constexpr int32_t pack() const {
    return static_cast<int32_t>(control << 8 | unsigned{fetchInactive} << 18 |
                                unsigned{boundControl} << 19 | bankMask << 24 | rowMask << 28);
  }
  static constexpr Dpp unpack(int32_t imm) {
    return {bitField(imm, 8, 9), bitField(imm, 28, 4), bitField(imm, 24, 4), bitAt(imm, 19),
            bitAt(imm, 18)};
  }

  unsigned control = 0;
  unsigned rowMask = 15;
  unsigned bankMask = 15;
  bool boundControl = false;  // a lane without a source reads zero, instead of being disabled
  bool fetchInactive = false;
};

// Form::Sdwa: which part of each register is read or written.
struct Sdwa {
  enum Select : unsigned { kByte0, kByte1, kByte2, kByte3, kWord0, kWord1, kDword };
  enum Unused : unsigned { kPad, kSignExtend, kPreserve };

  // The bits lie as in the instruction's second dword.
  constexpr int32_t pack() const {
    return static_cast<int32_t>(dst << 8 | unused << 11 | src0 << 16 | unsigned{sext0} << 19 |
                                src1 << 24 | unsigned{sext1} << 27);
  }
  static constexpr Sdwa unpack(int32_t imm) {
    return {static_cast<Select>(bitField(imm, 8, 3)),
            static_cast<Unused>(bitField(imm, 11, 2)),
            static_cast<Select>(bitField(imm, 16, 3)),
            static_cast<Select>(bitField(imm, 24, 3)),
            bitAt(imm, 19),
            bitAt(imm, 27)};
  }

  Select dst = kDword;
  Unused unused = kPad;
  Select src0 = kDword;
  Select src1 = kDword;
  bool sext0 = false;
  bool sext1 = false;
};

// Opcodes with kInterpolates.
struct Interp {
  enum Parameter : unsigned { kP10, kP20, kP0 };

  constexpr int32_t pack() const {
    return static_cast<int32_t>(attribute | channel << 6 | unsigned{high} << 8 | parameter << 9);
  }
  static constexpr Interp unpack(int32_t imm) {
    return {bitField(imm, 0, 6), bitField(imm, 6, 2), bitField(imm, 9, 2), bitAt(imm, 8)};
  }

  unsigned attribute = 0;
  unsigned channel = 0;
  unsigned parameter = kP10;  // of v_interp_mov_f32
  bool high = false;          // of the f16 opcodes
};

// EXP. When compressed, src[0] holds channels 0 and 1, and src[1] channels 2 and 3.
struct Export {
  enum Destination : unsigned {
    kColor0 = 0,
    kDepth = 8,
    kNull = 9,
    kPosition0 = 12,
    kPrimitive = 20,
    kParameter0 = 32,
  };

  // The bits lie as in the instruction's first dword.
  constexpr int32_t pack() const {
    return static_cast<int32_t>(enable | target << 4 | unsigned{compressed} << 10 |
                                unsigned{done} << 11 | unsigned{validMask} << 12);
  }
  static constexpr Export unpack(int32_t imm) {
    return {bitField(imm, 4, 6), bitField(imm, 0, 4), bitAt(imm, 11), bitAt(imm, 12),
            bitAt(imm, 10)};
  }

  unsigned target = kColor0;
  unsigned enable = 0;  // a bit for each channel
  bool done = false;
  bool validMask = false;
  bool compressed = false;
};

// MIMG.
struct ImageFields {
  enum Dim : unsigned { k1d, k2d, k3d, kCube, k1dArray, k2dArray, k2dMsaa, k2dMsaaArray };

  constexpr int32_t pack() const {
    return static_cast<int32_t>(dmask | dim << 4 | unsigned{unorm} << 7 | unsigned{da} << 8 |
                                unsigned{lwe} << 9 | unsigned{a16} << 10 | unsigned{d16} << 11);
  }
  static constexpr ImageFields unpack(int32_t imm) {
    return {bitField(imm, 0, 4), bitField(imm, 4, 3), bitAt(imm, 7), bitAt(imm, 8),
            bitAt(imm, 9),       bitAt(imm, 10),      bitAt(imm, 11)};
  }

  unsigned dmask = 1;
  unsigned dim = k1d;  // encoded from gfx10
  bool unorm = false;
  bool da = false;  // an array or a cube; encoded before gfx10
  bool lwe = false;
  bool a16 = false;
  bool d16 = false;
};

// MTBUF.
struct TypedBuffer {
  // Before gfx10 a format has these two parts; from gfx10 it is one number.
  static constexpr unsigned splitFormat(unsigned dataFormat, unsigned numberFormat) {
    return dataFormat | numberFormat << 4;
  }

  constexpr int32_t pack() const { return static_cast<int32_t>(offset | format << 16); }
  static constexpr TypedBuffer unpack(int32_t imm) {
    return {bitField(imm, 0, 16), bitField(imm, 16, 7)};
  }

  unsigned offset = 0;
  unsigned format = 1;
};

}  // namespace gcnc::isa
