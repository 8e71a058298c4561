// Deduces what is known of the bits of a result from what is known of the operands.
//
// A fact may rest on a promise, such as kNoSignedWrap. Where the promise is broken the value is
// arbitrary, and so may its facts be false.
#pragma once

#include <algorithm>
#include <cstdint>

#include "gcnc/ir/function.h"
#include "gcnc/support/bits.h"

namespace gcnc::opt {

inline bool isEmpty(ir::BitFacts facts) {
  return (facts.leadingZeros | facts.signCopies | facts.trailingZeros) == 0;
}

// What holds of a value that is one of the two.
inline ir::BitFacts either(ir::BitFacts a, ir::BitFacts b) {
  return {std::min(a.leadingZeros, b.leadingZeros), std::min(a.signCopies, b.signCopies),
          std::min(a.trailingZeros, b.trailingZeros)};
}

// What holds of a value of which both are true.
inline ir::BitFacts both(ir::BitFacts a, ir::BitFacts b) {
  const uint8_t zeros = std::max(a.leadingZeros, b.leadingZeros);
  const uint8_t copies = std::max<int>({a.signCopies, b.signCopies, zeros - 1});
  return {static_cast<uint8_t>(zeros != 0 ? copies + 1 : 0), copies,
          std::max(a.trailingZeros, b.trailingZeros)};
}

// The bits that are not known to be zero.
inline uint64_t possibleBits(ir::BitFacts facts, unsigned width) {
  return lowBits(width - facts.leadingZeros) & ~lowBits(facts.trailingZeros);
}

// Of `size` bits from `offset` on, in a value of `width` bits.
ir::BitFacts factsOfPiece(ir::BitFacts whole, unsigned width, unsigned offset, unsigned size);

// For an instruction with one result, a scalar of at most 64 bits. Also gives it the flags
// kNoUnsignedWrap, kNoSignedWrap and kDisjoint where the operands prove them.
ir::BitFacts deduceFacts(const ir::Function& fn, ir::Inst& inst, unsigned width);

// For a phi of a loop header, before the loop has been looked at.
ir::BitFacts deduceLoopFacts(const ir::Function& fn, const ir::Inst& phi);

}  // namespace gcnc::opt
