// The AMDGPU memory model: cache bits, and the waits and invalidations around ordered accesses.
#include "gcnc/amdgcn/isa/fields.h"
#include "gcnc/isel/routines.h"

namespace gcnc::isel {
namespace {

using enum Opcode;

bool isLoad(const Inst& inst) { return !hasTrait(inst.op, ir::kWrites); }
bool isStore(const Inst& inst) { return !hasTrait(inst.op, ir::kReads); }

bool ordersOnlyLds(ir::MemoryAccess access) {
  return access.ordersOwnSpaceOnly && access.space == AddressSpace::Local;
}

// Before gfx10 a workgroup has one cache, which takes its vector accesses in order.
bool ordersVectorMemory(const Selector& s, ir::MemoryAccess access) {
  return !ordersOnlyLds(access) && (access.scope > Scope::Workgroup || s.target.gen >= Gen::Gfx10);
}

// The pass that inserts waits drops those for which nothing is outstanding.
void waitForAccesses(Selector& s, bool waitsForVectorMemory) {
  const isa::Waitcnt counts{.vm = waitsForVectorMemory ? 0 : isa::Waitcnt::kNoWait, .lgkm = 0};
  s.emitEffect(S_WAITCNT, {}, {.imm = counts.pack(s.target.gen)});
  if (waitsForVectorMemory && s.target.has(S_WAITCNT_VSCNT)) {
    s.emitEffect(S_WAITCNT_VSCNT, {abi::physical(isa::Reg::null())});
  }
}

}  // namespace

uint16_t memoryFlagsOf(ir::MemoryAccess access) {
  uint16_t flags = access.isPlain() ? 0 : abi::kOrdered;
  switch (access.space) {
    case AddressSpace::Flat: return flags | abi::kAnyMemory;
    case AddressSpace::Local: return flags | abi::kLocalMemory;
    case AddressSpace::Private: return flags | abi::kPrivateMemory;
    default:
      if (access.isUnclobbered || access.space == AddressSpace::Constant)
        flags |= abi::kUnclobbered;
      // Scratch is swizzled too, and no pass takes its neighbors for each other.
      return flags | abi::kGlobalMemory | (access.isSwizzled ? abi::kPrivateMemory : 0);
  }
}

Modifiers cachePolicyOf(const Selector& s, const Inst& inst) {
  const ir::MemoryAccess access = inst.access();
  const bool isRdna = s.target.gen >= Gen::Gfx10;
  Modifiers mods;
  if (access.space == AddressSpace::Local || !(isLoad(inst) || isStore(inst))) return mods;
  if (access.isPlain()) {
    mods.slc = access.isNonTemporal;
    mods.glc = access.isNonTemporal && !(isRdna && isLoad(inst));
  } else if (isLoad(inst)) {
    const bool leavesWorkgroup = access.isVolatile || access.scope > Scope::Workgroup;
    mods.glc = leavesWorkgroup || (access.scope == Scope::Workgroup && s.target.wgpMode);
    mods.dlc = leavesWorkgroup && isRdna;
  }
  return mods;
}

void emitOrderingBefore(Selector& s, const Inst& inst) {
  const ir::MemoryAccess access = inst.access();
  if (access.ordering >= Ordering::Release && access.scope >= Scope::Workgroup) {
    waitForAccesses(s, ordersVectorMemory(s, access));
  }
}

void emitOrderingAfter(Selector& s, const Inst& inst) {
  const ir::MemoryAccess access = inst.access();
  if (access.isVolatile && access.ordering == Ordering::NotAtomic) {
    if (access.space != AddressSpace::Local) waitForAccesses(s, true);
    return;
  }
  const bool acquires = access.ordering == Ordering::Acquire ||
                        (access.ordering > Ordering::Release && !isStore(inst));
  if (!acquires || access.scope < Scope::Workgroup) return;
  waitForAccesses(s, ordersVectorMemory(s, access));
  if (ordersOnlyLds(access)) return;
  const bool leavesWorkgroup = access.scope > Scope::Workgroup;
  if (s.target.gen < Gen::Gfx10) {
    if (leavesWorkgroup) s.emitEffect(BUFFER_WBINVL1);
    return;
  }
  if (leavesWorkgroup) s.emitEffect(BUFFER_GL1_INV);
  if (leavesWorkgroup || s.target.wgpMode) s.emitEffect(BUFFER_GL0_INV);
}

}  // namespace gcnc::isel
