// Evaluates operations whose operands are all scalar constants.
#pragma once

#include <cstdint>
#include <optional>

#include "gcnc/ir/function.h"

namespace gcnc::opt {

// `width` is the result's, at most 64. Bits of the answer above it may be set.
std::optional<uint64_t> foldInteger(const ir::Function& fn, const ir::Inst& inst, unsigned width);

// Uses integers only, so the host's rounding and denormal modes do not matter. Gives no answer
// where an operand or the result is a NaN, an infinity or a denormal, so the target's do not
// either.
std::optional<uint64_t> foldFloat(const ir::Function& fn, const ir::Inst& inst, unsigned width);

struct Reciprocal {
  uint64_t bits;
  bool isExact;
};
std::optional<Reciprocal> reciprocalOf(uint64_t bits, unsigned width);

}  // namespace gcnc::opt
