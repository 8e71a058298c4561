// The instruction record, which holds generic and machine operations alike.
#pragma once

#include <bit>
#include <cstdint>
#include <span>

#include "gcnc/api/operations.h"
#include "gcnc/api/type.h"
#include "gcnc/ir/op.h"

namespace gcnc::ir {

struct Block;

inline constexpr Type s1 = Type::scalar(1);
inline constexpr Type s8 = Type::scalar(8);
inline constexpr Type s16 = Type::scalar(16);
inline constexpr Type s32 = Type::scalar(32);
inline constexpr Type s64 = Type::scalar(64);

// An SSA value: an index into its function's value table. Zero is no value.
struct Value {
  uint32_t id = 0;

  explicit operator bool() const { return id != 0; }
  bool operator==(const Value&) const = default;
};

struct alignas(8) Operand {
  enum class Kind : uint8_t { None, Value, Immediate, Register };

  constexpr Operand() = default;
  // NOLINTNEXTLINE(google-explicit-constructor): lets values stand in operand lists
  constexpr Operand(Value value) : bits(value.id), kind(Kind::Value) {}

  static constexpr Operand immediate(uint32_t bits) {
    Operand operand;
    operand.bits = bits;
    operand.kind = Kind::Immediate;
    return operand;
  }
  // `reg` is the bits of an isa::Reg.
  static constexpr Operand physical(uint16_t reg, Bank bank = Bank::Sgpr) {
    Operand operand;
    operand.bits = static_cast<uint32_t>(bank);
    operand.reg = reg;
    operand.kind = Kind::Register;
    return operand;
  }

  bool isValue() const { return kind == Kind::Value; }
  bool isImmediate() const { return kind == Kind::Immediate; }
  bool isRegister() const { return kind == Kind::Register; }
  Value value() const { return {bits}; }
  Bank registerBank() const { return static_cast<Bank>(bits); }

  constexpr bool operator==(const Operand& other) const {
    return std::bit_cast<uint64_t>(*this) == std::bit_cast<uint64_t>(other);
  }

  uint32_t bits = 0;  // the value's id, the immediate, or the register's bank
  // The bits of an isa::Reg: the register itself, or the one that a value must be in here.
  uint16_t reg = 0;
  Kind kind = Kind::None;
  uint8_t marks = 0;  // belongs to the register allocator
};

enum InstFlag : uint16_t {
  kNoUnsignedWrap = 1 << 0,
  kNoSignedWrap = 1 << 1,
  kExact = 1 << 2,
  kDisjoint = 1 << 3,  // Or: no bit is set in both operands
  kInBounds = 1 << 4,  // PtrAdd: operand and result point into one object
  kNoNaNs = 1 << 5,
  kNoInfs = 1 << 6,
  kNoSignedZeros = 1 << 7,
  kAllowReciprocal = 1 << 8,
  kAllowContract = 1 << 9,
  kApproximate = 1 << 10,
  kAllowReassociation = 1 << 11,
  kRelaxedPrecision = 1 << 12,  // FDiv may be off by 2.5 ulp, FSqrt by 2
  kModeDependent = 1 << 13,     // stands between two SetDenormals: never moved, folded or shared
};

// The `aux` of a memory operation.
struct MemoryAccess {
  AddressSpace space = AddressSpace::Flat;
  uint8_t alignLog2 = 0;  // MemCpy and MemMove: the smaller of the two
  Ordering ordering = Ordering::NotAtomic;
  Scope scope = Scope::System;
  AtomicOp atomicOp = AtomicOp::Exchange;
  uint8_t narrowBytes = 0;  // an extending load or a truncating store moves this many; else 0
  uint16_t isVolatile : 1 = 0;
  uint16_t isNonTemporal : 1 = 0;
  uint16_t isUnclobbered : 1 = 0;       // nothing in this dispatch writes the bytes before the load
  uint16_t ordersOwnSpaceOnly : 1 = 0;  // of LDS and the rest, orders only the kind of `space`
  uint16_t isSpeculatable : 1 = 0;      // the address is valid wherever it can be computed
  // The rest is for buffers and images.
  uint16_t isNonUniform : 1 = 0;  // descriptors and the scalar offset may differ between lanes
  uint16_t isIndexed : 1 = 0;     // the index counts, for the address and for the range check
  uint16_t isSwizzled : 1 = 0;    // neighboring dwords may lie apart
  uint16_t cacheBits : 3 = 0;     // glc, slc and dlc, besides those that the other fields call for
  uint16_t unused : 5 = 0;        // named, so that all 64 bits have a value

  uint64_t toAux() const { return std::bit_cast<uint64_t>(*this); }
  bool isPlain() const { return ordering == Ordering::NotAtomic && !isVolatile; }
};

constexpr bool isConstantSpace(AddressSpace space) {
  return space == AddressSpace::Constant || space == AddressSpace::Constant32;
}

// Results, then operands, follow the record in memory. Records never move, so passes may keep
// pointers to them; a record may be changed in place, and its operand count lowered.
struct Inst {
  std::span<Operand> defs() { return {operands(), defCount}; }
  std::span<Operand> uses() { return {operands() + defCount, useCount}; }
  std::span<const Operand> defs() const { return {operands(), defCount}; }
  std::span<const Operand> uses() const { return {operands() + defCount, useCount}; }
  Value def(unsigned index = 0) const { return operands()[index].value(); }
  Value use(unsigned index) const { return operands()[defCount + index].value(); }
  uint32_t immediate(unsigned index) const { return operands()[defCount + index].bits; }

  bool has(unsigned anyFlag) const { return (flags & anyFlag) != 0; }
  MemoryAccess access() const { return std::bit_cast<MemoryAccess>(aux); }
  IntPredicate intPredicate() const { return static_cast<IntPredicate>(aux); }
  FloatPredicate floatPredicate() const { return static_cast<FloatPredicate>(aux); }

  Operand* operands() { return reinterpret_cast<Operand*>(this + 1); }
  const Operand* operands() const { return reinterpret_cast<const Operand*>(this + 1); }

  Op op;
  uint16_t flags = 0;  // InstFlag for a generic operation; the target has its own
  uint16_t defCount = 0;
  uint16_t useCount = 0;
  uint64_t aux = 0;        // see ops.def; isa::Modifiers for a machine operation
  Block* block = nullptr;  // null for a constant or an undefined value
  uint32_t origin = 0;     // the place in the input, for messages: see Module::origins
  uint32_t mark = 0;       // free for any pass to use
};
static_assert(sizeof(Inst) == 32 && sizeof(Operand) == 8 && sizeof(MemoryAccess) == 8);

inline constexpr unsigned kMaxOperands = UINT16_MAX;

// Whether a generic instruction must run even if nothing uses its results.
inline bool hasSideEffects(const Inst& inst) {
  if (hasTrait(inst.op, kWrites | kEffect | kTerminator)) return true;
  if (hasTrait(inst.op, kReads)) return !inst.access().isPlain();
  return inst.op == Op::Copy && inst.defs()[0].isRegister();
}

}  // namespace gcnc::ir
