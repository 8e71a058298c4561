// Encodes one machine instruction, of any format but images and typed buffers.
#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "gcnc/api/options.h"

namespace gcnc {

// A register operand is as many registers as the instruction needs, from the one that is named.
struct MachineOperand {
  enum class Kind : uint8_t { Off, Sgpr, Vgpr, Vcc, Exec, M0, Null, Constant };

  static constexpr MachineOperand off() { return {}; }
  static constexpr MachineOperand sgpr(uint32_t first) { return {Kind::Sgpr, first}; }
  static constexpr MachineOperand vgpr(uint32_t first) { return {Kind::Vgpr, first}; }
  static constexpr MachineOperand vcc() { return {Kind::Vcc}; }
  static constexpr MachineOperand exec() { return {Kind::Exec}; }
  static constexpr MachineOperand m0() { return {Kind::M0}; }
  static constexpr MachineOperand null() { return {Kind::Null}; }
  // The bits that the instruction is to read. They become an inline constant or a literal.
  static constexpr MachineOperand constant(int64_t bits) {
    return {Kind::Constant, static_cast<uint64_t>(bits)};
  }
  static constexpr MachineOperand f32(float number) {
    return constant(std::bit_cast<uint32_t>(number));
  }
  static constexpr MachineOperand f64(double number) {
    return constant(std::bit_cast<int64_t>(number));
  }

  constexpr MachineOperand neg() const { return {kind, bits, !isNegated, isAbsolute}; }
  constexpr MachineOperand abs() const { return {kind, bits, false, true}; }

  Kind kind = Kind::Off;
  uint64_t bits = 0;
  bool isNegated = false;
  bool isAbsolute = false;
};

enum class OutputModifier : uint8_t { None, Times2, Times4, Half };

// Name the fields that you set, in this order.
struct MachineInstruction {
  // As LLVM's assembler spells it for the chip. Without _e32 or _e64, the shortest form that fits.
  std::string mnemonic;
  // The registers and constants of the assembly text, in its order. VCC is written out.
  std::vector<MachineOperand> operands;
  // The 16 bits of SOPK and SOPP, or the offset of a memory instruction in bytes.
  int32_t immediate = 0;

  bool clamp = false;
  OutputModifier outputModifier = OutputModifier::None;

  // Memory. With glc, a FLAT or GLOBAL atomic has a result.
  bool glc = false;
  bool slc = false;
  bool dlc = false;
  bool offen = false;
  bool idxen = false;
  bool addr64 = false;
  bool gds = false;
  uint8_t offset0 = 0;  // of the DS instructions that have two, in elements
  uint8_t offset1 = 0;

  // Interpolation. The parameter of v_interp_mov_f32 is `immediate`: 0 to 2 for p10, p20 and p0.
  uint8_t attribute = 0;
  uint8_t channel = 0;
  bool high = false;

  // Exports, whose target is `immediate`. A compressed one has two operands.
  bool done = false;
  bool validMask = false;
  bool compressed = false;
};

struct EncodedInstruction {
  std::vector<uint32_t> words;
  std::string text;
};

// Refuses what the chip lacks or would misread, such as too many scalar operands.
absl::StatusOr<EncodedInstruction> encodeInstruction(const MachineInstruction& instruction,
                                                     const CompileOptions& options) noexcept;

}  // namespace gcnc
