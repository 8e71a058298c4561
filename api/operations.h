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

// The two float extrema ignore a NaN.
enum class ReduceOp : uint8_t {
  Add,
  Mul,
  SMin,
  SMax,
  UMin,
  UMax,
  And,
  Or,
  Xor,
  FAdd,
  FMul,
  FMin,
  FMax,
};

// A cube takes two coordinates on a face, and the face's number plus eight times the layer.
enum class ImageDim : uint8_t { D1, D2, D3, Cube, D1Array, D2Array, D2Msaa, D2MsaaArray };

// The two halves of a buffer's format, numbered as on gfx6 to gfx9. The names list the channels
// from the lowest bits up.
enum class DataFormat : uint8_t {
  FromDescriptor,
  X8,
  X16,
  X8Y8,
  X32,
  X16Y16,
  X11Y11Z10,
  X10Y11Z11,
  X2Y10Z10W10,
  X10Y10Z10W2,
  X8Y8Z8W8,
  X32Y32,
  X16Y16Z16W16,
  X32Y32Z32,
  X32Y32Z32W32,
};
enum class NumberFormat : uint8_t { Unorm, Snorm, Uscaled, Sscaled, Uint, Sint, Float = 7 };

// How a colour or depth is exported, numbered as in SPI_SHADER_COL_FORMAT.
enum class ColorFormat : uint8_t {
  None,
  R32,
  Rg32,
  Ra32,
  Float16,
  Unorm16,
  Snorm16,
  Uint16,
  Sint16,
  Rgba32,
};

// Where a value lives: once for the wave, once for each lane, or as one bit for each lane.
enum class Bank : uint8_t { None, Sgpr, Vgpr, Vcc };

// What keeps more waves from running on a SIMD at once.
enum class OccupancyLimit : uint8_t { Hardware, Vgprs, Sgprs, Lds };

}  // namespace gcnc
