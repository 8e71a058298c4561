// Asks the legality table, the bank mapping and the encoder one question each, for several chips.
#include <cstdlib>
#include <iomanip>
#include <iostream>

#include "gcnc/api/gcnc.h"

namespace {

using gcnc::Chip;
using gcnc::Operation;
using gcnc::Type;

absl::Status showLegality(Chip chip) {
  constexpr const char* kNames[] = {"legal", "widened", "narrowed",
                                    "split", "lowered", "unsupported"};
  for (const unsigned bits : {16, 32, 96}) {
    const auto legality = gcnc::legalityOf({Operation::Add, Type::scalar(bits)}, {.chip = chip});
    if (!legality.ok()) return legality.status();
    std::cout << "  a " << bits << "-bit add is " << kNames[static_cast<int>(*legality)] << '\n';
  }
  return absl::OkStatus();
}

absl::Status showBanks(Chip chip) {
  constexpr const char* kNames[] = {"immediate", "SGPR", "VGPR", "SGPR-or-VGPR", "VCC"};
  const auto interpolation =
      gcnc::bankMappingOf({Operation::InterpP1, Type::f32()}, {.chip = chip});
  if (!interpolation.ok()) return interpolation.status();
  std::cout << "  interp.p1 takes";
  for (const gcnc::OperandBank bank : interpolation->operands)
    std::cout << ' ' << kNames[static_cast<int>(bank)];

  const auto product = gcnc::bankMappingOf({Operation::UMulH, Type::i32()}, {.chip = chip});
  if (!product.ok()) return product.status();
  std::cout << "\n  the high half of a uniform product is computed on the "
            << (product->hasScalarForm ? "scalar" : "vector") << " unit\n";
  return absl::OkStatus();
}

absl::Status showEncodings(Chip chip) {
  using O = gcnc::MachineOperand;
  const gcnc::MachineInstruction instructions[] = {
      {.mnemonic = "s_andn2_b32", .operands = {O::sgpr(0), O::sgpr(2), O::constant(0x1234)}},
      {.mnemonic = "v_fma_f32",
       .operands = {O::vgpr(0), O::vgpr(1).neg(), O::sgpr(2), O::f32(0.5)},
       .clamp = true},
  };
  for (const gcnc::MachineInstruction& instruction : instructions) {
    const auto encoded = gcnc::encodeInstruction(instruction, {.chip = chip});
    if (!encoded.ok()) return encoded.status();
    std::cout << "  " << encoded->text << " is" << std::hex << std::setfill('0');
    for (const uint32_t word : encoded->words) std::cout << ' ' << std::setw(8) << word;
    std::cout << std::dec << '\n';
  }
  return absl::OkStatus();
}

}  // namespace

int main() {
  for (const Chip chip : {Chip::Gfx600, Chip::Gfx803, Chip::Gfx1030}) {
    std::cout << "On gfx" << std::hex << static_cast<int>(chip) << std::dec << ",\n";
    for (const auto show : {showLegality, showBanks, showEncodings}) {
      if (const absl::Status status = show(chip); !status.ok()) {
        std::cerr << status << '\n';
        return EXIT_FAILURE;
      }
    }
  }
  return EXIT_SUCCESS;
}
