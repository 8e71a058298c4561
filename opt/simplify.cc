#include "gcnc/opt/simplify.h"

#include <algorithm>
#include <utility>

#include "gcnc/opt/addresses.h"
#include "gcnc/opt/facts.h"
#include "gcnc/opt/known_memory.h"
#include "gcnc/opt/rewriter.h"
#include "gcnc/opt/rules.h"
#include "gcnc/support/error.h"

namespace gcnc::opt {
namespace {

using namespace ir;

struct Census {
  Census(const Function& fn, Arena& scratch) : useCounts(scratch.array<uint32_t>(fn.valueCount())) {
    for (const Block* block : fn.blocks) {
      insts += block->insts.size();
      for (const Inst* inst : block->insts) {
        hasFreeze |= inst->op == Op::Freeze;
        for (const Operand& use : inst->uses()) {
          if (use.isValue()) ++useCounts[use.bits];
        }
      }
    }
  }

  std::span<uint32_t> useCounts;
  uint32_t insts = 0;
  bool hasFreeze = false;
};

// A frozen value must obey its facts even where a promise is broken, so whatever it is computed
// from loses its promises.
void dropPromisesBehindFreezes(Function& fn, Arena& scratch) {
  const std::span<bool> isSeen = scratch.array<bool>(fn.valueCount());
  Vec<Inst*> pending(scratch);
  for (Block* block : fn.blocks) {
    for (Inst* inst : block->insts) {
      if (inst->op == Op::Freeze) pending.push_back(inst);
    }
  }
  while (!pending.empty()) {
    Inst& inst = *pending.pop_back();
    if (inst.useCount == 0 || !(isPure(inst) || inst.op == Op::Phi)) continue;
    inst.flags &= ~(kNoUnsignedWrap | kNoSignedWrap | kExact | kDisjoint);
    fn.info(inst.def()).facts = {};
    for (const Operand& use : inst.uses()) {
      if (use.isValue() && !std::exchange(isSeen[use.bits], true))
        pending.push_back(&fn.defOf(use.value()));
    }
  }
}

class Simplifier {
 public:
  Simplifier(Function& fn, Arena& scratch, const Census& census)
      : fn_(fn),
        rewriter_(fn, scratch, census.insts * 3 / 4, census.useCounts),
        memory_(fn, scratch, census.insts / 8),
        addresses_(rewriter_, scratch, rewriter_.isLegal ? 0 : census.insts / 8),
        useCounts_(census.useCounts),
        replacements_(scratch.array<Value>(fn.valueCount())),
        old_(scratch) {}

  void run() {
    for (Block* block : fn_.blocks) {
      if (block->isLoopHeader()) enterLoop(*block);
      old_.assign(block->insts);
      block->insts.clear();
      rewriter_.enter(*block);
      memory_.enter(*block);
      for (Inst* inst : old_) visit(*inst);
      if (block->loop == nullptr || block->loop->latch != block) continue;
      for (Inst* phi : block->loop->header->phis()) update(phi->uses()[1]);
      addresses_.finishLoop(*block->loop);
    }
  }

 private:
  void update(Operand& use) const {
    if (use.isValue() && use.bits < replacements_.size() && replacements_[use.bits])
      use.bits = replacements_[use.bits].id;
  }

  void replace(Value old, Value value) {
    if (value == old) return;
    replacements_[old.id] = value;
    if (value.id < useCounts_.size()) useCounts_[value.id] += useCounts_[old.id];
  }

  void visit(Inst& inst) {
    for (Operand& use : inst.uses()) update(use);
    rewriter_.setOrigin(inst.origin);
    if (isPure(inst)) return visitPure(inst);
    if (isResourceOp(inst.op) && !hasTrait(inst.op, kWrites)) return visitResourceLoad(inst);
    switch (inst.op) {
      case Op::Phi: return visitPhi(inst);
      case Op::Load:
      case Op::ZExtLoad:
      case Op::SExtLoad: return visitLoad(inst);
      case Op::Copy:
        if (!inst.defs()[0].isValue() || !inst.uses()[0].isValue()) break;
        return replace(inst.def(), inst.use(0));
      case Op::AtomicRmw:
      case Op::AtomicCmpXchg: improveAddress(inst); break;
      case Op::Store:
        improveAddress(inst);
        if (const unsigned bytes = inst.access().narrowBytes)
          inst.uses()[0] = forLowBits(rewriter_, inst.use(0), 8 * bytes);
        break;
      default: break;
    }
    if (!isGeneric(inst.op) || hasTrait(inst.op, kWrites)) memory_.write(inst);
    rewriter_.append(inst);
  }

  void visitPure(Inst& inst) {
    if (inst.defCount != 1 || inst.op == Op::Unmerge) return visitSeveralResults(inst);
    const Value result = inst.def();
    if (useCounts_[result.id] == 0) return;
    replace(result, rewriter_.place(inst, fn_.typeOf(result)));
  }

  void visitSeveralResults(Inst& inst) {
    if (inst.op == Op::Unmerge && findPieces(inst)) return;
    const Inst& kept = rewriter_.share(inst, fn_.typeOf(inst.def()));
    for (unsigned n = 0; n < inst.defCount; ++n) {
      if (replacements_[inst.def(n).id]) continue;
      BitFacts& facts = fn_.info(kept.def(n)).facts;
      facts = either(facts, fn_.info(inst.def(n)).facts);
      replace(inst.def(n), kept.def(n));
    }
  }

  // Returns whether every piece that is used was found elsewhere.
  bool findPieces(const Inst& unmerge) {
    const Value whole = unmerge.use(0);
    const unsigned width = rewriter_.widthOf(whole);
    bool foundAll = true;
    unsigned offset = 0;
    for (const Operand& def : unmerge.defs()) {
      const Type type = fn_.typeOf(def.value());
      if (useCounts_[def.bits] != 0) {
        const Value piece = pieceOf(rewriter_, whole, offset, type);
        if (piece) replace(def.value(), piece);
        foundAll &= static_cast<bool>(piece);
      }
      if (width <= 64 && rewriter_.isNumber(type))
        learn(def.value(), factsOfPiece(rewriter_.factsOf(whole), width, offset, type.bits()));
      offset += type.bits();
    }
    return foundAll;
  }

  // The same address in the space that it was cast from, if it was. It must not be null.
  Value withoutFlatCast(Value flat, unsigned depth = 0) {
    constexpr unsigned kMaxOffsets = 6;
    const Inst& def = fn_.defOf(flat);
    if (def.op == Op::AddrSpaceCast) return def.use(0);
    const Value base = def.op == Op::PtrAdd && depth < kMaxOffsets
                           ? withoutFlatCast(def.use(0), depth + 1)
                           : Value();
    if (!base) return {};
    const Type type = fn_.typeOf(base);
    const Value offset = type.bits() == 32 ? rewriter_.lowHalf(def.use(1)) : def.use(1);
    return rewriter_.make(Op::PtrAdd, type, {base, offset}, 0, def.flags & kInBounds);
  }

  void improveAddress(Inst& access) {
    if (rewriter_.isLegal) return;
    if (MemoryAccess how = access.access(); how.space == AddressSpace::Flat && how.isPlain()) {
      const Value own = withoutFlatCast(addressOf(access));
      if (own &&
          !(hasTrait(access.op, kWrites) && isConstantSpace(fn_.typeOf(own).addressSpace()))) {
        how.space = fn_.typeOf(own).addressSpace();
        access.aux = how.toAux();
        access.operands()[1] = own;
      }
    }
    access.operands()[1] = addresses_.improve(addressOf(access));
  }

  Value readTable(const Inst& load, Type type) {
    const WithConstant sum = rewriter_.matchConstant(addressOf(load), Op::PtrAdd);
    const Inst* table = rewriter_.match(sum ? sum.value : addressOf(load), Op::GlobalValue);
    if (table == nullptr || fn_.hasLoweredConvention || load.op != Op::Load || type.bits() > 64)
      return {};
    const Global& global = fn_.module.globals[table->aux];
    if (global.space != AddressSpace::Constant || sum.constant > global.data.size() ||
        type.bytes() > global.data.size() - sum.constant)
      return {};
    uint64_t bits = 0;
    for (unsigned n = type.bytes(); n-- > 0;) bits = bits << 8 | global.data[sum.constant + n];
    return fn_.constant(type, bits);
  }

  // The scalar unit loads only whole dwords. The launch's records lie at multiples of four.
  Value readFromDword(const Inst& load, Type type) {
    MemoryAccess access = load.access();
    if (access.alignLog2 >= 2 || access.space != AddressSpace::Constant || load.op != Op::Load ||
        rewriter_.isLegal || (type != s8 && type != s16)) {
      return {};
    }
    const WithConstant sum = rewriter_.matchConstant(addressOf(load), Op::PtrAdd);
    const Op base = sum ? fn_.defOf(sum.value).op : Op::Undef;
    if ((base != Op::DispatchPtr && base != Op::KernargPtr && base != Op::ImplicitArgPtr) ||
        sum.constant % 4 + type.bytes() > 4) {
      return {};
    }
    access.alignLog2 = 2;
    Inst& wide = fn_.newInst(Op::Load, 1, 1);
    wide.aux = access.toAux();
    wide.origin = load.origin;
    wide.uses()[0] =
        rewriter_.make(Op::PtrAdd, fn_.typeOf(sum.value), sum.value, sum.constant / 4 * 4);
    wide.defs()[0] = fn_.newValue(s32, &wide);
    Value dword = memory_.read(wide);
    if (!dword) {
      access.isUnclobbered&& access.isSpeculatable ? rewriter_.hoist(wide) : rewriter_.append(wide);
      dword = wide.def();
    }
    const Value shifted =
        rewriter_.make(Op::LShr, s32, rewriter_.reinterpret(dword, s32), sum.constant % 4 * 8);
    return rewriter_.make(Op::Trunc, type, {shifted});
  }

  void visitLoad(Inst& load) {
    const MemoryAccess access = load.access();
    const Type type = fn_.typeOf(load.def());
    if (access.isPlain() && useCounts_[load.def().id] == 0) return;
    if (!access.isSpeculatable) improveAddress(load);
    if (!access.isPlain()) {
      memory_.write(load);
      return rewriter_.append(load);
    }
    if (const Value constant = readTable(load, type)) return replace(load.def(), constant);
    if (const Value field = readFromDword(load, type)) return replace(load.def(), field);
    if (const Value known = memory_.read(load))
      return replace(load.def(), rewriter_.reinterpret(known, type));
    if (load.op != Op::Load && rewriter_.isNumber(type))
      learn(load.def(), deduceFacts(fn_, load, type.bits()));
    if (access.isUnclobbered && access.isSpeculatable) return rewriter_.hoist(load);
    rewriter_.append(load);
  }

  // It stays where it is, since a descriptor that is not used may be invalid.
  void visitResourceLoad(Inst& load) {
    if (!load.access().isPlain()) {
      memory_.write(load);
    } else if (useCounts_[load.def().id] == 0) {
      return;
    } else if (const Value known = memory_.readResource(load)) {
      return replace(load.def(), known);
    }
    rewriter_.append(load);
  }

  // The one value that reaches the phi, if there is only one and it can stand in its place.
  Value soleOperand(const Inst& phi) const {
    Value sole;
    bool hasUndef = false;
    for (const Operand& use : phi.uses()) {
      const Value value = use.value();
      if (value == phi.def() || value == sole) continue;
      if (fn_.isUndef(value)) {
        hasUndef = true;
      } else if (std::exchange(sole, value)) {
        return {};
      }
    }
    if (!sole) return fn_.undef(fn_.typeOf(phi.def()));
    const Block* home = fn_.defOf(sole).block;
    return !hasUndef || (home != phi.block && isAvailable(home, *phi.block)) ? sole : Value{};
  }

  // As the components of vec3(x) have. The back edge of a loop has not been seen yet.
  Value equalNeighbor(const Inst& phi) const {
    const Vec<Inst*>& placed = rewriter_.block().insts;
    if (placed.empty() || phi.block->isLoopHeader()) return {};
    return std::ranges::equal(placed.back()->uses(), phi.uses()) &&
                   fn_.typeOf(placed.back()->def()) == fn_.typeOf(phi.def())
               ? placed.back()->def()
               : Value{};
  }

  void visitPhi(Inst& phi) {
    if (useCounts_[phi.def().id] == 0) return;
    if (const Value sole = soleOperand(phi)) return replace(phi.def(), sole);
    if (const Value equal = equalNeighbor(phi)) return replace(phi.def(), equal);
    rewriter_.append(phi);
    if (phi.block->isLoopHeader() || !rewriter_.isNumber(fn_.typeOf(phi.def()))) return;
    BitFacts facts = rewriter_.factsOf(phi.use(0));
    for (const Operand& use : phi.uses()) facts = either(facts, rewriter_.factsOf(use.value()));
    learn(phi.def(), facts);
  }

  // Looks ahead at increments and exit tests, so the header must still be whole.
  void enterLoop(const Block& header) {
    for (Inst* phi : header.phis()) {
      update(phi->uses()[0]);
      Inst& next = fn_.defOf(phi->use(1));
      if (next.op != Op::Add && next.op != Op::PtrAdd) continue;
      for (Operand& use : next.uses()) update(use);
      learn(phi->def(), deduceLoopFacts(fn_, *phi));
    }
  }

  void learn(Value value, BitFacts facts) {
    fn_.info(value).facts = both(facts, fn_.info(value).facts);
  }

  Function& fn_;
  Rewriter rewriter_;
  KnownMemory memory_;
  AddressRewriter addresses_;
  std::span<uint32_t> useCounts_;
  std::span<Value> replacements_;
  Vec<Inst*> old_;
};

}  // namespace

void simplify(Function& fn, Arena& scratch) {
  GCNC_CHECK(fn.hasCanonicalCfg && fn.stage <= Stage::Legalized);
  const Census census(fn, scratch);
  if (census.hasFreeze) dropPromisesBehindFreezes(fn, scratch);
  Simplifier(fn, scratch, census).run();
}

}  // namespace gcnc::opt
