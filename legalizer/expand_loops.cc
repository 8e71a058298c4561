#include "gcnc/legalizer/expand_loops.h"

#include <algorithm>

#include "gcnc/legalizer/atomics.h"
#include "gcnc/legalizer/loop_builder.h"
#include "gcnc/legalizer/rules.h"

namespace gcnc::legalizer {
namespace {

// The legalizer turns a private atomic into plain accesses, and refuses one that no loop can do.
bool needsAtomicLoop(const Inst& inst, const abi::PassContext& ctx) {
  const Type type = ctx.fn.typeOf(inst.def());
  const ir::MemoryAccess access = inst.access();
  return access.space != AddressSpace::Private && type.bytes() <= 8 &&
         (uint64_t{1} << access.alignLog2) >= type.bytes() &&
         !hasAtomicInstruction(inst.op, type, access, ctx.target);
}

// Scratch has no 64-bit atomics, so a flat one must look at its address first.
bool needsPrivateCheck(const Inst& inst, const abi::PassContext& ctx) {
  const bool hasPrivateMemory =
      !ctx.fn.stackObjects.empty() || ctx.fn.attributes.convention == ir::Convention::Callable;
  return inst.access().space == AddressSpace::Flat && ctx.fn.typeOf(inst.def()).bits() == 64 &&
         hasPrivateMemory && ctx.target.has(isa::Feature::Flat);
}

bool needsExpansion(const Inst& inst, const abi::PassContext& ctx) {
  switch (inst.op) {
    case Op::MemCpy:
    case Op::MemMove:
    case Op::MemSet:
    case Op::FRem: return true;
    case Op::UDiv:
    case Op::SDiv:
    case Op::URem:
    case Op::SRem: return ctx.fn.typeOf(inst.def()).elementBits() > 64;
    case Op::AtomicRmw:
    case Op::AtomicCmpXchg: return needsAtomicLoop(inst, ctx) || needsPrivateCheck(inst, ctx);
    case Op::BufferAtomic:
    case Op::ImageAtomic:
      return !hasAtomicInstruction(inst.op, ctx.fn.typeOf(inst.def()), inst.access(), ctx.target);
    default: return false;
  }
}

Expr expandArithmetic(LoopBuilder& b, const Inst& inst) {
  const auto expandScalar = [&](Expr x, Expr y) {
    return inst.op == Op::FRem ? Expr(floatRemainder(b, x, y, inst.flags))
                               : Expr(divideBitByBit(b, inst.op, x, y));
  };
  const Type type = b.resultType(inst);
  if (!type.isVector()) return expandScalar(b.operand(inst, 0), b.operand(inst, 1));
  const std::span<ir::Operand> results = b.scratch.array<ir::Operand>(type.count());
  for (unsigned i = 0; i < type.count(); ++i) {
    const Int index = b.constant(s32, i);
    const Expr x = b.emit(Op::ExtractElement, type.element(), {inst.use(0), index});
    results[i] = expandScalar(x, b.emit(Op::ExtractElement, type.element(), {inst.use(1), index}));
  }
  return b.emit(Op::BuildVector, type, std::span<const ir::Operand>(results));
}

Expr expandAtomic(LoopBuilder& b, const Inst& inst, const abi::PassContext& ctx) {
  if (isResourceOp(inst.op)) return emulateResourceAtomic(b, inst);
  const auto inSharedMemory = [&] {
    return needsAtomicLoop(inst, ctx) ? emulateAtomic(b, inst)
                                      : b.emit(inst.op, b.resultType(inst), inst.uses(), inst.aux);
  };
  if (!needsPrivateCheck(inst, ctx)) return inSharedMemory();

  const auto inPrivateMemory = [&] {
    ir::MemoryAccess access = inst.access();
    access.space = AddressSpace::Private;
    const std::span<ir::Operand> uses = b.scratch.copy(inst.uses());
    uses[0] = b.emit(Op::AddrSpaceCast, Type::pointer(access.space), {inst.use(0)});
    return b.emit(inst.op, b.resultType(inst), std::span<const ir::Operand>(uses), access.toAux());
  };
  return b.choose(
      b.emit(Op::IsPrivate, s1, {bitcast(b.operand(inst, 0), Type::pointer(AddressSpace::Flat))}),
      inPrivateMemory, inSharedMemory);
}

void expand(LoopBuilder& b, const Inst& inst, const abi::PassContext& ctx) {
  b.emitter.origin = inst.origin;
  if (inst.defCount == 0) return expandBlockAccess(b, inst);
  const Expr result =
      hasTrait(inst.op, ir::kWrites) ? expandAtomic(b, inst, ctx) : expandArithmetic(b, inst);
  b.emitter.redefine(b.emitter.inst(Op::Copy, 1, {result}), 0, inst.def());
}

}  // namespace

void expandToLoops(abi::PassContext& ctx) {
  ctx.fn.mayUseResources = false;
  const auto isExpanded = [&](const Inst* inst) {
    ctx.fn.mayUseResources |= isResourceOp(inst->op);
    return needsExpansion(*inst, ctx);
  };
  // New blocks go to the end, and hold nothing to expand.
  for (uint32_t index = 0, count = ctx.fn.blocks.size(); index < count; ++index) {
    ir::Block& block = *ctx.fn.blocks[index];
    if (std::none_of(block.insts.begin(), block.insts.end(), isExpanded)) continue;
    LoopBuilder b(ctx.fn, ctx.scratch);
    Vec<Inst*> old(ctx.scratch);
    b.emitter.rewrite(block, old);
    for (Inst* inst : old) {
      if (isExpanded(inst)) {
        if (const std::span<uint64_t> counts = ctx.options.legalityRuleCounts; !counts.empty())
          ++counts[&findRule(ctx.fn, *inst, {ctx.target}) - &kRuleTable.rules[0]];
        expand(b, *inst, ctx);
      } else {
        b.emitter.append(*inst);
      }
    }
  }
}

}  // namespace gcnc::legalizer
