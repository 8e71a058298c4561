// The enumerations that qualify an operation.
#pragma once

#include <cstdint>

namespace gcnc {

enum class IntPredicate : uint8_t { Eq, Ne, Ugt, Uge, Ult, Ule, Sgt, Sge, Slt, Sle };

// A predicate is the set of outcomes for which it holds: 1 equal, 2 greater, 4 less, 8 unordered.
enum class FloatPredicate : uint8_t {
  False,
  Oeq,
  Ogt,
  Oge,
  Olt,
  Ole,
  One,
  Ord,
  Uno,
  Ueq,
  Ugt,
  Uge,
  Ult,
  Ule,
  Une,
  True,
};

enum class Ordering : uint8_t { NotAtomic, Relaxed, Acquire, Release, AcquireRelease, Sequential };

enum class Scope : uint8_t { Invocation, Subgroup, Workgroup, Device, System };

enum class AtomicOp : uint8_t {
  Exchange,
  Add,
  Sub,
  And,
  Nand,
  Or,
  Xor,
  SMax,
  SMin,
  UMax,
  UMin,
  IncWrap,
  DecWrap,
  SubIfAtLeast,
  SubSaturate,
  FAdd,
  FSub,
  FMax,
  FMin,
  FMaximum,
  FMinimum,
};

// Where a value lives: once for the wave, once for each lane, or as one bit for each lane.
enum class Bank : uint8_t { None, Sgpr, Vgpr, Vcc };

// What keeps more waves from running on a SIMD at once.
enum class OccupancyLimit : uint8_t { Hardware, Vgprs, Sgprs, Lds };

}  // namespace gcnc
