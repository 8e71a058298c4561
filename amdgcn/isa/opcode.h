// Machine opcodes and what is known of each. The rows are in opcodes.def.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "gcnc/amdgcn/isa/chips.h"
#include "gcnc/api/operations.h"

namespace gcnc::isa {

enum class Opcode : uint16_t {
#define GCNC_OPCODE(name, ...) name,
#include "gcnc/amdgcn/isa/opcodes.def"
#undef GCNC_OPCODE
  Invalid,
};

inline constexpr unsigned kOpcodeCount = static_cast<unsigned>(Opcode::Invalid);

// clang-format off
enum class Format : uint8_t {
  Sop1, Sop2, Sopk, Sopc, Sopp,
  Smem,
  Vop1, Vop2, Vopc, Vop3, Vop3p, Vintrp,
  Ds,
  Mubuf, Mtbuf, Mimg, Flat, Global, Scratch,
  Exp,
  None,
};

// How an opcode reads or writes an operand: this settles its size, what an inline constant or a
// literal means in it, and whether it takes neg and abs.
enum class OperandKind : uint8_t {
  None,
  B16, B32, B64, B96, B128, B256, B512,  // integers and plain bits
  I64,                                   // a literal is sign-extended
  V2B16, V2F16, F16, F32, F64,
  Mask,    // a bit for each lane
  Varies,  // an address or image data, whose size depends on other fields
};
// clang-format on

constexpr bool isFloat(OperandKind kind) {
  return kind >= OperandKind::V2F16 && kind <= OperandKind::F64;
}

inline constexpr uint8_t kDwordsOfKind[] = {0, 1, 1, 2, 3, 4, 8, 16, 2, 1, 1, 1, 1, 2, 0, 0};

// 0 for None and Varies.
constexpr unsigned dwordsOf(OperandKind kind, unsigned maskDwords) {
  return kind == OperandKind::Mask ? maskDwords : kDwordsOfKind[static_cast<unsigned>(kind)];
}

// Where an operand may lie, in the most permissive encoding of its opcode.
enum class Place : uint8_t {
  None,
  Vgpr,
  Sgpr,    // any register of the scalar file
  Scalar,  // the same, or a constant
  Any,
  Literal,
};

struct Slot {
  constexpr bool exists() const { return kind != OperandKind::None; }

  OperandKind kind = OperandKind::None;
  Place place = Place::None;
};

enum OpcodeFlag : uint64_t {
  kReadsScc = 1ULL << 0,
  kWritesScc = 1ULL << 1,
  kReadsM0 = 1ULL << 2,  // on every generation; see OpcodeInfo::readsM0
  kWritesM0 = 1ULL << 3,
  kReadsExec = 1ULL << 4,  // every vector opcode but v_readlane_b32 and v_writelane_b32 has it
  kWritesExec = 1ULL << 5,
  kLoads = 1ULL << 6,
  kStores = 1ULL << 7,
  kAtomic = 1ULL << 8,        // has neither kLoads nor kStores
  kBranch = 1ULL << 9,        // to the target in `imm`
  kEndsProgram = 1ULL << 10,  // s_endpgm and s_setpc_b64
  kSideEffects = 1ULL << 11,  // other than on memory, EXEC and the program counter
  kTied = 1ULL << 12,         // dst[0] is also read: see OpcodeInfo::tiedSource
  kEarlyClobber = 1ULL << 13,

  kTranscendental = 1ULL << 14,
  kQuarterRate = 1ULL << 15,
  kF64Rate = 1ULL << 16,

  kNoVop3 = 1ULL << 17,  // where it has a 32-bit encoding, it has no other
  kClamps = 1ULL << 18,  // takes clamp, although its result is no float
  kOpSel = 1ULL << 19,   // takes op_sel in its VOP3 encoding, from gfx9
  kShift64 = 1ULL << 20,
  kMix = 1ULL << 21,  // op_sel_hi makes a source f16 instead of f32, and neg_hi is abs
  kInterpolates = 1ULL << 22,

  kSignExtends = 1ULL << 23,  // what it loads, or its 16-bit constant
  kD16 = 1ULL << 24,          // loads into the low half of a register and keeps the other
  kD16High = 1ULL << 25,      // loads into, or stores from, the high half
  kTwoOffsets = 1ULL << 26,
  kStride64 = 1ULL << 27,
  kFormatted = 1ULL << 28,    // with kD16 a channel has 16 bits, and nothing is kept
  kFloatAtomic = 1ULL << 29,  // of vector memory

  // An image address is, in this order: offset, bias, compare, gradients, coordinates, LOD.
  kImageOffset = 1ULL << 30,
  kImageBias = 1ULL << 31,
  kImageCompare = 1ULL << 32,
  kImageGradients = 1ULL << 33,
  kImageLod = 1ULL << 34,  // a mip level, a level of detail or its clamp
  kGather = 1ULL << 35,
  kNeedsQuads = 1ULL << 36,

  kTakesConstant = 1ULL << 37,  // of SOPP, other than a branch
};

// An opcode's format and number on one generation.
struct Encoding {
  uint16_t number : 11 = 0;
  uint16_t format : 5 = static_cast<uint16_t>(Format::None);
};

struct OpcodeInfo {
  constexpr bool has(uint64_t anyFlag) const { return (flags & anyFlag) != 0; }
  constexpr bool existsOn(Gen gen) const { return formatOn(gen) != Format::None; }
  // Differs from `format` where a VOP2 opcode has only the VOP3 encoding.
  constexpr Format formatOn(Gen gen) const {
    return static_cast<Format>(encodings[static_cast<unsigned>(gen)].format);
  }
  constexpr unsigned numberOn(Gen gen) const {
    return encodings[static_cast<unsigned>(gen)].number;
  }

  constexpr bool isSalu() const { return format <= Format::Sopp; }
  constexpr bool isSmem() const { return format == Format::Smem; }
  constexpr bool isValu() const { return format >= Format::Vop1 && format <= Format::Vintrp; }
  constexpr bool isDs() const { return format == Format::Ds; }
  // Buffers, images and the FLAT family.
  constexpr bool isVmem() const { return format >= Format::Mubuf && format <= Format::Scratch; }
  constexpr bool isBuffer() const { return format == Format::Mubuf || format == Format::Mtbuf; }
  constexpr bool isFlatFamily() const {
    return format >= Format::Flat && format <= Format::Scratch;
  }
  constexpr bool isExport() const { return format == Format::Exp; }
  constexpr bool accessesMemory() const { return has(kLoads | kStores | kAtomic); }

  // Before gfx9, M0 bounds every LDS access.
  constexpr bool readsM0(Gen gen) const {
    return has(kReadsM0) || (isDs() && gen < Gen::Gfx9 && accessesMemory());
  }
  // With kTied: the source that must start at the same register as dst[0].
  constexpr unsigned tiedSource() const { return accessesMemory() ? 1 : srcCount - 1; }

  uint64_t flags = 0;
  std::array<Slot, 2> dst{};
  std::array<Slot, 4> src{};
  std::array<Encoding, kGenCount> encodings{};
  // Gives the same result with the first two sources exchanged; Invalid if nothing does. It may
  // be missing from a chip that has this opcode.
  Opcode swapped = Opcode::Invalid;
  Format format = Format::None;  // the shortest that it has on any generation
  Feature feature = Feature::Base;
  uint8_t dstCount = 0;
  uint8_t srcCount = 0;     // up to the last slot that exists
  uint8_t accessBytes = 0;  // for each lane and each offset; 0 if a descriptor decides
};

extern const OpcodeInfo kOpcodeInfo[kOpcodeCount];

inline const OpcodeInfo& infoOf(Opcode opcode) {
  return kOpcodeInfo[static_cast<unsigned>(opcode)];
}

// The enumerator in lower case.
std::string_view nameOf(Opcode opcode);
// As assemblers spell it on `gen`, without a suffix for the form.
std::string_view mnemonicOf(Opcode opcode, Gen gen);
// The reverse of nameOf, in either case.
std::optional<Opcode> opcodeNamed(std::string_view name);

// `bits` is 16, 32 or 64. The last gives Invalid where the scalar unit has no such comparison.
Opcode vectorCompare(FloatPredicate predicate, unsigned bits);
Opcode vectorCompare(IntPredicate predicate, unsigned bits);
Opcode scalarCompare(IntPredicate predicate, unsigned bits);

}  // namespace gcnc::isa
