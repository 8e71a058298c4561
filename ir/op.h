// Operation codes. Generic operations come first; the target numbers its own after them.
#pragma once

#include <cstdint>
#include <string_view>

namespace gcnc::ir {

enum class Op : uint16_t {
#define GCNC_OP(name, spelling, signature, traits) name,
#include "gcnc/ir/ops.def"
#undef GCNC_OP
  FirstTargetOp,
};

inline constexpr unsigned kGenericOpCount = static_cast<unsigned>(Op::FirstTargetOp);

enum OpTrait : uint16_t {
  kElementwise = 1 << 0,  // on vectors, works on each element alone
  kCommutative = 1 << 1,  // in its first two operands
  kReads = 1 << 2,        // memory
  kWrites = 1 << 3,       // memory
  kEffect = 1 << 4,       // of another kind
  kTerminator = 1 << 5,
  kPinned = 1 << 6,      // the result depends on where the instruction stands
  kConvergent = 1 << 7,  // the result depends on which lanes run it together
  kDivergent = 1 << 8,   // the result differs between lanes, whatever the operands
  kUniform = 1 << 9,     // the result is the same in all lanes, whatever the operands
};

inline constexpr uint16_t kOpTraits[] = {
#define GCNC_OP(name, spelling, signature, traits) traits,
#include "gcnc/ir/ops.def"
#undef GCNC_OP
};

constexpr bool isGeneric(Op op) { return op < Op::FirstTargetOp; }

// True if `op` is generic and has any of `traits`.
constexpr bool hasTrait(Op op, unsigned traits) {
  return isGeneric(op) && (kOpTraits[static_cast<unsigned>(op)] & traits) != 0;
}

constexpr bool isBufferOp(Op op) { return op >= Op::BufferLoad && op <= Op::BufferStoreFormat; }
constexpr bool isImageOp(Op op) { return op >= Op::ImageLoad && op <= Op::ImageLod; }
constexpr bool isResourceOp(Op op) { return op >= Op::BufferLoad && op <= Op::ImageLod; }

// For generic operations only.
std::string_view spellingOf(Op op);
std::string_view signatureOf(Op op);
bool isIntrinsic(Op op);

}  // namespace gcnc::ir
