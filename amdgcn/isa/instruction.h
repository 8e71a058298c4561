// One machine instruction with physical operands: what the encoder takes, the decoder gives, and
// every stage after register allocation works on.
#pragma once

#include <array>
#include <cstdint>

#include "gcnc/amdgcn/isa/opcode.h"
#include "gcnc/amdgcn/isa/reg.h"

namespace gcnc::isa {

// Which of an opcode's encodings is meant. Only VALU opcodes have more than Native.
enum class Form : uint8_t {
  Native,  // the opcode's own format: e32 for VOP1, VOP2 and VOPC
  Vop3,    // a VOP1, VOP2, VOPC or VINTRP opcode promoted to e64
  Sdwa,
  Dpp,
};

// A literal whose value is not known until code is laid out or loaded.
enum class Fixup : uint8_t {
  None,
  // The s_add_u32 right after an s_getpc_b64; `literal` is an offset into the constant data.
  ConstantData,
  ScratchAddressLow,
  ScratchAddressHigh,
};

// Everything in an instruction that is not a register. Bit n of a source mask is source n.
struct Modifiers {
  // SOPK, SOPP: simm16; for a branch in a Program, the target block. SMEM, MUBUF, FLAT, DS: the
  // offset in bytes. Other formats and forms pack their fields with the functions of fields.h.
  int32_t imm = 0;
  uint32_t neg : 3 = 0;  // VOP3P: neg_lo
  uint32_t abs : 3 = 0;  // VOP3P: neg_hi
  uint32_t opSel : 4 = 0;
  uint32_t opSelHi : 3 = 0;
  uint32_t omod : 2 = 0;
  uint32_t clamp : 1 = 0;
  uint32_t glc : 1 = 0;
  uint32_t slc : 1 = 0;
  uint32_t dlc : 1 = 0;
  uint32_t offen : 1 = 0;
  uint32_t idxen : 1 = 0;
  uint32_t addr64 : 1 = 0;
  uint32_t gds : 1 = 0;
  uint32_t tfe : 1 = 0;
  uint32_t unused : 8 = 0;  // named, so that all 64 bits have a value

  bool operator==(const Modifiers&) const = default;
};
static_assert(sizeof(Modifiers) == 8);

// Operand slots by format. A slot that an opcode lacks, or that is `off`, holds Reg::none().
//
//   format        dst[0]  dst[1]  src[0]  src[1]   src[2]    src[3]
//   SOP*, VOP*    result  carry   sources in assembly order
//   SMEM          data            base    soffset
//   DS            data            address data0    data1
//   FLAT family   data            vaddr   data     saddr
//   MUBUF, MTBUF  data            vaddr   data     resource  soffset
//   MIMG          data            vaddr   data     resource  sampler
//   EXP                           the four channels
//   interpolation result          i or j  the first step's result, where the opcode takes one
//
// VCC is always spelled out, also where the encoding implies it: dst[0] of a compare, dst[1] and
// src[2] of a carry, src[2] of v_cndmask_b32, src[3] of v_div_fmas. So is a destination that is
// also read, as the last source (v_mac_f32, v_writelane_b32, s_addk_i32, v_interp_p2_f32), and the
// constant of v_madak_f32 and its kin, as a literal source. The register that s_cmpk and s_setreg
// read is src[0]. Implied uses of SCC, M0 and EXEC are flags of the opcode.
struct Instruction {
  Opcode opcode{};
  Form form = Form::Native;
  Fixup fixup = Fixup::None;
  std::array<Reg, 2> dst{};
  std::array<Reg, 4> src{};
  uint32_t literal = 0;
  Modifiers mods;

  bool operator==(const Instruction&) const = default;
};
static_assert(sizeof(Instruction) == 28);

}  // namespace gcnc::isa
