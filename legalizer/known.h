// What recorded BitFacts and a short look at its definition prove about a scalar.
#pragma once

#include "gcnc/legalizer/formula.h"

namespace gcnc::legalizer {

// Inst::mark of a ZExtLoad that stands for a narrow Load. Nothing relies on its upper bits yet, so
// the first extension of the loaded value may still choose their kind.
inline constexpr uint32_t kUndecidedExtension = 0x7e57ab1e;

// The value fits in so many bits as an unsigned number, or as a signed one.
unsigned unsignedWidth(Int x);
unsigned signedWidth(Int x);

// The lowest `count` bits of a value of 32 bits are those of `bits`.
struct LowBits {
  unsigned count = 0;
  uint64_t bits = 0;
};
LowBits knownLowBits(Int x);

bool maybeSignaling(Float x);
bool maybeDenormal(Float x);

}  // namespace gcnc::legalizer
