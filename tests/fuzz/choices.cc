#include "gcnc/tests/fuzz/choices.h"

#include "gcnc/amdgcn/isa/chips.h"

namespace gcnc::fuzz {

uint8_t Choices::byte() {
  if (rest_.empty()) return 0;
  const uint8_t first = rest_.front();
  rest_.remove_prefix(1);
  return first;
}

uint64_t Choices::number() {
  const uint8_t code = byte();
  if (code < 128) return code < 96 ? code % 4 : code - 92;
  return (uint64_t{1} << code % 64) - (code < 192 ? 0 : 1);
}

CompileOptions chooseTarget(Choices& choices) {
  CompileOptions options{.chip = choices.among(isa::kChips).chip, .verifies = true};
  const uint8_t flags = choices.byte();
  options.waveSize = (flags & 1) != 0 ? 64 : 0;
  options.usesWgpMode = (flags & 2) != 0;
  options.allowsXnack = (flags & 4) != 0;
  options.widensUniform16BitOps = (flags & 8) != 0;
  options.keepsDenormals32 = (flags & 16) != 0;
  options.keepsDenormals16And64 = (flags & 32) == 0;
  options.optimization = choices.oneIn(3) ? Optimization::None : Optimization::Full;
  options.bankMode = static_cast<BankMode>(choices.below(3));
  options.wantsAssembly = options.wantsObject = choices.oneIn(4);
  return options;
}

CompileOptions chooseOptions(Choices& choices) {
  CompileOptions options = chooseTarget(choices);
  for (int count = 0; count < 3; ++count) {
    const uint8_t field = choices.below(24);
    const uint32_t value = choices.number();
    switch (field) {
      case 1: options.maxVgprs = value; break;
      case 2: options.maxSgprs = value; break;
      case 3: options.minWaves = value; break;
      case 4: options.maxWorkgroupSize = value; break;
      case 5: options.workgroupSize = {value, 1, 1}; break;
      case 6: options.workgroupSize = {value, value, 2}; break;
      case 7: options.reservedLdsBytes = value; break;
      case 8: options.constant32HighBits = value; break;
      case 9: options.userSgprs = static_cast<int>(value); break;
      case 10: options.scratchAddressSgpr = static_cast<int>(value); break;
      case 11: options.scratchOffsetSgpr = static_cast<int>(value); break;
      case 12: options.reservedPixelInputs = value; break;
      case 13: options.readParameters = value; break;
      case 14: options.colorFormats.fill(static_cast<ColorFormat>(value)); break;
      default: break;
    }
  }
  return options;
}

}  // namespace gcnc::fuzz
