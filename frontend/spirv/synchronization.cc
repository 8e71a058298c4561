// Atomic operations and barriers.
#include "gcnc/frontend/spirv/translator.h"

namespace gcnc::spirv {
namespace {

using enum spv::Op;
using Mask = spv::MemorySemanticsMask;

struct Semantics {
  bool has(Mask mask) const { return (bits & static_cast<uint32_t>(mask)) != 0; }
  bool goesBothWays() const {
    return has(Mask::AcquireRelease) || has(Mask::SequentiallyConsistent);
  }
  bool acquires() const { return has(Mask::Acquire) || goesBothWays(); }
  bool releases() const { return has(Mask::Release) || goesBothWays(); }
  bool ordersGlobal() const {
    return has(Mask::UniformMemory) || has(Mask::ImageMemory) || has(Mask::CrossWorkgroupMemory);
  }

  uint64_t bits;
  Scope scope;
};

Scope scopeAt(Translator& t, uint32_t n) {
  switch (static_cast<spv::Scope>(t.constantAt(n))) {
    case spv::Scope::Invocation: return Scope::Invocation;
    case spv::Scope::Subgroup: return Scope::Subgroup;
    case spv::Scope::Workgroup: return Scope::Workgroup;
    default: return Scope::Device;
  }
}

Semantics semanticsAt(Translator& t, uint32_t scope) {
  return {t.constantAt(scope + 1), scopeAt(t, scope)};
}

void fence(Translator& t, Semantics semantics, bool acquires, bool releases) {
  const bool isGlobal = semantics.ordersGlobal();
  if (!(acquires || releases) || !(isGlobal || semantics.has(Mask::WorkgroupMemory))) return;
  const ir::MemoryAccess access{
      .space = isGlobal ? AddressSpace::Global : AddressSpace::Local,
      .ordering = !releases  ? Ordering::Acquire
                  : acquires ? Ordering::AcquireRelease
                             : Ordering::Release,
      .scope = isGlobal ? semantics.scope : std::min(semantics.scope, Scope::Workgroup),
      .ordersOwnSpaceOnly = !isGlobal};
  t.out.inst(Op::Fence, 0, {}, access.toAux());
  t.mayClobber |= isGlobal;
}

void barrier(Translator& t, Scope execution, Semantics semantics) {
  const bool spansWaves = execution >= Scope::Workgroup && t.isStage(ir::Convention::Compute) &&
                          t.fn.attributes.maxWorkgroupSize > t.target.waveSize;
  fence(t, semantics, false, semantics.releases());
  t.out.inst(spansWaves ? Op::Barrier : Op::WaveBarrier, 0, {});
  fence(t, semantics, semantics.acquires(), false);
}

constexpr Semantics kOfSharedMemory{
    static_cast<uint32_t>(Mask::AcquireRelease) | static_cast<uint32_t>(Mask::WorkgroupMemory),
    Scope::Workgroup};

AtomicOp atomicOpOf(Opcode opcode) {
  switch (opcode) {
    case OpAtomicIIncrement:
    case OpAtomicIAdd: return AtomicOp::Add;
    case OpAtomicIDecrement:
    case OpAtomicISub: return AtomicOp::Sub;
    case OpAtomicSMin: return AtomicOp::SMin;
    case OpAtomicUMin: return AtomicOp::UMin;
    case OpAtomicSMax: return AtomicOp::SMax;
    case OpAtomicUMax: return AtomicOp::UMax;
    case OpAtomicAnd: return AtomicOp::And;
    case OpAtomicOr: return AtomicOp::Or;
    case OpAtomicXor: return AtomicOp::Xor;
    case OpAtomicFAddEXT: return AtomicOp::FAdd;
    case OpAtomicFMinEXT: return AtomicOp::FMin;
    case OpAtomicFMaxEXT: return AtomicOp::FMax;
    default: return AtomicOp::Exchange;
  }
}

}  // namespace

void synchronizeSharedMemory(Translator& t) { barrier(t, Scope::Workgroup, kOfSharedMemory); }

void translateBarrier(Translator& t) {
  if (t.opcode == OpMemoryBarrier) {
    const Semantics semantics = semanticsAt(t, 1);
    return fence(t, semantics, semantics.acquires(), semantics.releases());
  }
  // Old versions of glslang give barrier() no semantics, though GLSL orders shared memory by it.
  const Semantics semantics = semanticsAt(t, 2);
  const Scope execution = scopeAt(t, 1);
  barrier(t, execution,
          semantics.bits == 0 && execution == Scope::Workgroup ? kOfSharedMemory : semantics);
}

// The operation itself is relaxed, and fences give the order.
void translateAtomic(Translator& t) {
  const uint32_t first = t.opcode == OpAtomicStore ? 1 : 3;
  const Pointer pointer = t.pointerAt(first);
  const DataType& type = *pointer.type;
  Semantics semantics = semanticsAt(t, first + 1);
  semantics.bits |= static_cast<uint32_t>(pointer.space == Space::Shared ? Mask::WorkgroupMemory
                                                                         : Mask::UniformMemory);
  const ir::MemoryAccess access{
      .ordering = Ordering::Relaxed, .scope = semantics.scope, .atomicOp = atomicOpOf(t.opcode)};
  t.require((type.kind == TypeKind::Int || type.kind == TypeKind::Float) && type.bytes >= 4,
            "an atomic operation takes a number of 32 or 64 bits");

  Op op = Op::AtomicRmw;
  std::array<Value, 2> data;
  unsigned count = 1;
  if (t.opcode == OpAtomicLoad) {
    op = Op::Load;
    count = 0;
  } else if (t.opcode == OpAtomicCompareExchange || t.opcode == OpAtomicCompareExchangeWeak) {
    op = Op::AtomicCmpXchg;
    data = {t.operand(8, type)[0], t.operand(7, type)[0]};
    count = 2;
  } else if (t.opcode == OpAtomicIIncrement || t.opcode == OpAtomicIDecrement) {
    data[0] = t.fn.constant(type.scalar, 1);
  } else {
    if (t.opcode == OpAtomicStore) op = Op::Store;
    data[0] = t.operand(first + 3, type)[0];
  }

  fence(t, semantics, false, semantics.releases());
  const Values operands = std::span(data).first(count);
  const Value result = pointer.space == Space::Texel
                           ? emitTexelAccess(t, pointer, op, operands, access)
                           : emitAccess(t, pointer, 0, op, type.scalar, operands, access);
  fence(t, semantics, semantics.acquires(), false);
  if (op != Op::Store) t.bind(result);
}

}  // namespace gcnc::spirv
