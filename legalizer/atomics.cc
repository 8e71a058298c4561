#include "gcnc/legalizer/atomics.h"

#include "gcnc/support/error.h"

namespace gcnc::legalizer {

bool hasAtomicInstruction(Op op, Type type, ir::MemoryAccess access, const isa::Target& target) {
  if (type.bits() != 32 && type.bits() != 64) return false;
  if (op == Op::AtomicCmpXchg || access.atomicOp == AtomicOp::Exchange) return true;
  if (type.isVector()) return false;
  if (access.atomicOp == AtomicOp::FAdd)
    return type.bits() == 32 && access.space == AddressSpace::Local && target.gen >= isa::Gen::Gfx8;
  return access.atomicOp <= AtomicOp::DecWrap && access.atomicOp != AtomicOp::Nand;
}

Expr applyAtomic(AtomicOp op, Expr old, Expr operand) {
  const Int a = old;
  const Int b = operand;
  Builder& builder = *a.builder;
  const auto plain = [&](Op generic) { return builder.emit(generic, a.type(), {a, b}); };
  switch (op) {
    case AtomicOp::Exchange: return b;
    case AtomicOp::Add: return plain(Op::Add);
    case AtomicOp::Sub: return plain(Op::Sub);
    case AtomicOp::And: return plain(Op::And);
    case AtomicOp::Or: return plain(Op::Or);
    case AtomicOp::Xor: return plain(Op::Xor);
    case AtomicOp::SMax: return plain(Op::SMax);
    case AtomicOp::SMin: return plain(Op::SMin);
    case AtomicOp::UMax: return plain(Op::UMax);
    case AtomicOp::UMin: return plain(Op::UMin);
    case AtomicOp::SubSaturate: return plain(Op::USubSat);
    case AtomicOp::FAdd: return plain(Op::FAdd);
    case AtomicOp::FSub: return plain(Op::FSub);
    case AtomicOp::FMax: return plain(Op::FMaxNum);
    case AtomicOp::FMin: return plain(Op::FMinNum);
    case AtomicOp::FMaximum: return plain(Op::FMaximum);
    case AtomicOp::FMinimum: return plain(Op::FMinimum);
    case AtomicOp::Nand: return ~(a & b);
    case AtomicOp::IncWrap: {
      const Int wraps = uge(a, b);
      return select(wraps, 0, a + 1);
    }
    case AtomicOp::DecWrap: {
      // Zero less one is the greatest value, so one comparison finds both reasons to wrap.
      return umin(a - 1, b);
    }
    case AtomicOp::SubIfAtLeast: return umin(a, a - b);
  }
  GCNC_UNREACHABLE("atomic operation");
}

}  // namespace gcnc::legalizer
