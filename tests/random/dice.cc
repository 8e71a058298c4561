#include "gcnc/tests/random/dice.h"

#include <algorithm>

#include "gcnc/amdgcn/isa/constants.h"
#include "gcnc/support/bits.h"

namespace gcnc::random {

uint64_t Dice::integer(unsigned width) {
  const uint64_t any = bits();
  const unsigned position = below(width);
  const uint64_t nudge = uint64_t{below(3)} - 1;
  const uint64_t choices[] = {
      nudge,
      any % 90 - 20,  // around the inline constants
      any % 10,
      (uint64_t{1} << position) + nudge,
      (uint64_t{1} << (width - 1)) + nudge,
      ~lowBits(position),
      lowBits(position / 8 * 8 + 8),
      lowBits(any % width + 1) << position,
      any & lowBits(position),
      any | ~lowBits(position),
      any,
      any,
  };
  return pickFrom(choices) & lowBits(width);
}

uint64_t Dice::floatBits(unsigned width) {
  const unsigned fractionBits = width == 16 ? 10 : width == 32 ? 23 : 52;
  const uint64_t top = lowBits(width - fractionBits - 1);
  const uint64_t bias = top / 2;
  if (percent(12)) {
    const isa::InlineFloat& constant = pickFrom(isa::kInlineFloats);
    return width == 16 ? constant.f16 : width == 32 ? constant.f32 : constant.f64;
  }
  const uint64_t any = bits() >> 1;
  const uint64_t exponents[] = {
      0,
      pick<uint64_t>({0, 1, top - 1, top}),
      any % top,
      std::min(bias + pick({7U, 8U, 15U, 16U, 31U, 32U, 63U, 64U, fractionBits}), top - 1),
      bias - 1 - any % 14,
      bias + any % 14,
      bias + any % 4 - 2,
      bias + any % 4,
  };
  const uint64_t exponent = pickFrom(exponents);
  const uint64_t sign = below(2);
  const uint64_t fraction = percent(exponent == 0 || exponent == top ? 50 : 10) ? 0
                            : percent(30) ? (any & 15) << (fractionBits - 4)
                            : percent(50) ? integer(fractionBits)
                                          : bits() & lowBits(fractionBits);
  return sign << (width - 1) | exponent << fractionBits | fraction;
}

}  // namespace gcnc::random
