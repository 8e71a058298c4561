#include "gcnc/isel/memory_opcodes.h"

#include <array>
#include <bit>

namespace gcnc::isel {
namespace {

using isa::Opcode;
using enum Opcode;

using ByFamily = std::array<Opcode, 4>;

struct Atomic {
  ByFamily opcodes;
  Opcode ldsReturning;  // the other families return a value when glc is set
};

// clang-format off
#define VMEM(name) BUFFER_##name, FLAT_##name, GLOBAL_##name

constexpr ByFamily kLoads[] = {
  {VMEM(LOAD_UBYTE),   DS_READ_U8},
  {VMEM(LOAD_USHORT),  DS_READ_U16},
  {VMEM(LOAD_DWORD),   DS_READ_B32},
  {VMEM(LOAD_DWORDX2), DS_READ_B64},
  {VMEM(LOAD_DWORDX3), DS_READ_B96},
  {VMEM(LOAD_DWORDX4), DS_READ_B128},
};
constexpr ByFamily kSignedLoads[] = {
  {VMEM(LOAD_SBYTE),  DS_READ_I8},
  {VMEM(LOAD_SSHORT), DS_READ_I16},
};
constexpr ByFamily kStores[] = {
  {VMEM(STORE_BYTE),    DS_WRITE_B8},
  {VMEM(STORE_SHORT),   DS_WRITE_B16},
  {VMEM(STORE_DWORD),   DS_WRITE_B32},
  {VMEM(STORE_DWORDX2), DS_WRITE_B64},
  {VMEM(STORE_DWORDX3), DS_WRITE_B96},
  {VMEM(STORE_DWORDX4), DS_WRITE_B128},
};

// For 32 and 64 bits.
#define ATOMIC(vmem, lds, kind)                                                  \
  {{{{VMEM(ATOMIC_##vmem), DS_##lds##_##kind##32}, DS_##lds##_RTN_##kind##32},  \
    {{VMEM(ATOMIC_##vmem##_X2), DS_##lds##_##kind##64}, DS_##lds##_RTN_##kind##64}}}

constexpr std::array<Atomic, 2> kCompareSwap = ATOMIC(CMPSWAP, CMPST, B);

constexpr struct {
  AtomicOp op;
  std::array<Atomic, 2> bySize;
} kAtomics[] = {
  {AtomicOp::Add,     ATOMIC(ADD,  ADD, U)},
  {AtomicOp::Sub,     ATOMIC(SUB,  SUB, U)},
  {AtomicOp::And,     ATOMIC(AND,  AND, B)},
  {AtomicOp::Or,      ATOMIC(OR,   OR,  B)},
  {AtomicOp::Xor,     ATOMIC(XOR,  XOR, B)},
  {AtomicOp::SMin,    ATOMIC(SMIN, MIN, I)},
  {AtomicOp::SMax,    ATOMIC(SMAX, MAX, I)},
  {AtomicOp::UMin,    ATOMIC(UMIN, MIN, U)},
  {AtomicOp::UMax,    ATOMIC(UMAX, MAX, U)},
  {AtomicOp::IncWrap, ATOMIC(INC,  INC, U)},
  {AtomicOp::DecWrap, ATOMIC(DEC,  DEC, U)},
  {AtomicOp::Exchange, {{{{VMEM(ATOMIC_SWAP), DS_WRXCHG_RTN_B32}, DS_WRXCHG_RTN_B32},
                         {{VMEM(ATOMIC_SWAP_X2), DS_WRXCHG_RTN_B64}, DS_WRXCHG_RTN_B64}}}},
  {AtomicOp::FAdd,     {{{{Invalid, Invalid, Invalid, DS_ADD_F32}, DS_ADD_RTN_F32},
                         {{Invalid, Invalid, Invalid, Invalid}, Invalid}}}},
};

#undef ATOMIC
#undef VMEM
// clang-format on

unsigned rowOf(unsigned bytes) { return bytes < 4 ? bytes - 1 : bytes / 4 + 1; }

Opcode pick(const Atomic& atomic, Family family, bool returns) {
  return family == Family::Lds && returns ? atomic.ldsReturning
                                          : atomic.opcodes[static_cast<unsigned>(family)];
}

}  // namespace

Opcode loadOpcode(Family family, unsigned bytes, bool isSigned) {
  return (isSigned && bytes < 4 ? kSignedLoads[rowOf(bytes)]
                                : kLoads[rowOf(bytes)])[static_cast<unsigned>(family)];
}

Opcode storeOpcode(Family family, unsigned bytes) {
  return kStores[rowOf(bytes)][static_cast<unsigned>(family)];
}

Opcode scalarLoadOpcode(unsigned dwords) {
  constexpr Opcode kBySize[] = {S_LOAD_DWORD, S_LOAD_DWORDX2, S_LOAD_DWORDX4, S_LOAD_DWORDX8,
                                S_LOAD_DWORDX16};
  return kBySize[std::countr_zero(dwords)];
}

Opcode atomicOpcode(Family family, AtomicOp op, unsigned bytes, bool returns) {
  for (const auto& row : kAtomics) {
    if (row.op == op) return pick(row.bySize[bytes / 8], family, returns);
  }
  return Invalid;
}

Opcode compareSwapOpcode(Family family, unsigned bytes, bool returns) {
  return pick(kCompareSwap[bytes / 8], family, returns);
}

}  // namespace gcnc::isel
