#include "gcnc/sim/atomics.h"

#include <algorithm>

#include "gcnc/sim/arithmetic.h"
#include "gcnc/sim/wave.h"
#include "gcnc/support/bits.h"

namespace gcnc::sim {

// clang-format off
#define GCNC_VMEM(name)                                                                \
  case BUFFER_ATOMIC_##name: case BUFFER_ATOMIC_##name##_X2: case FLAT_ATOMIC_##name:  \
  case FLAT_ATOMIC_##name##_X2: case GLOBAL_ATOMIC_##name: case GLOBAL_ATOMIC_##name##_X2: \
  case IMAGE_ATOMIC_##name
#define GCNC_LDS(name, type)                                   \
  case DS_##name##_##type##32: case DS_##name##_RTN_##type##32: \
  case DS_##name##_##type##64: case DS_##name##_RTN_##type##64

uint64_t atomicResult(isa::Opcode opcode, unsigned bytes, uint64_t old, uint64_t first,
                      uint64_t second, bool keepsDenormals) {
  using enum isa::Opcode;
  const unsigned width = 8 * bytes;
  const bool isLess = signExtend(first, width) < signExtend(old, width);
  const auto onFloats = [&](uint64_t data, auto function) -> uint64_t {
    const auto flush = [&](auto x) { return keepsDenormals ? x : flushDenormal(x); };
    if (width == 64) return function(flush(old), flush(data));
    return function(flush(static_cast<uint32_t>(old)), flush(static_cast<uint32_t>(data)));
  };
  const auto equalsOld = [&](uint64_t data) {
    return onFloats(data, [](auto a, auto b) { return toDouble(a) == toDouble(b); }) != 0;
  };
  switch (opcode) {
    GCNC_VMEM(SWAP): case DS_WRXCHG_RTN_B32: case DS_WRXCHG_RTN_B64: return first;
    GCNC_VMEM(ADD):  GCNC_LDS(ADD, U): return old + first;
    GCNC_VMEM(SUB):  GCNC_LDS(SUB, U): return old - first;
    GCNC_VMEM(SMIN): GCNC_LDS(MIN, I): return isLess ? first : old;
    GCNC_VMEM(SMAX): GCNC_LDS(MAX, I): return isLess ? old : first;
    GCNC_VMEM(UMIN): GCNC_LDS(MIN, U): return std::min(old, first);
    GCNC_VMEM(UMAX): GCNC_LDS(MAX, U): return std::max(old, first);
    GCNC_VMEM(AND):  GCNC_LDS(AND, B): return old & first;
    GCNC_VMEM(OR):   GCNC_LDS(OR, B):  return old | first;
    GCNC_VMEM(XOR):  GCNC_LDS(XOR, B): return old ^ first;
    GCNC_VMEM(INC):  GCNC_LDS(INC, U): return old >= first ? 0 : old + 1;
    GCNC_VMEM(DEC):  GCNC_LDS(DEC, U): return old == 0 || old > first ? first : old - 1;
    GCNC_VMEM(FMIN): GCNC_LDS(MIN, F):
      return onFloats(first, [](auto a, auto b) { return hardwareMin(a, b, true); });
    GCNC_VMEM(FMAX): GCNC_LDS(MAX, F):
      return onFloats(first, [](auto a, auto b) { return hardwareMax(a, b, true); });
    GCNC_VMEM(CMPSWAP):  return old == second ? first : old;
    GCNC_VMEM(FCMPSWAP): return equalsOld(second) ? first : old;
    GCNC_LDS(CMPST, B):  return old == first ? second : old;
    GCNC_LDS(CMPST, F):  return equalsOld(first) ? second : old;
    GCNC_LDS(RSUB, U):   return first - old;
    GCNC_LDS(MSKOR, B):  return (old & ~first) | second;
    case DS_ADD_F32: case DS_ADD_RTN_F32:
      return onFloats(first, [&](auto a, auto b) {
        return keepsDenormals ? addFloats(a, b) : flushDenormal(addFloats(a, b));
      });
    default: stopAsUnknown();
  }
}

#undef GCNC_LDS
#undef GCNC_VMEM
// clang-format on

}  // namespace gcnc::sim
