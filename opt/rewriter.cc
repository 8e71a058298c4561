#include "gcnc/opt/rewriter.h"

#include <algorithm>
#include <utility>

#include "gcnc/ir/cfg_edit.h"
#include "gcnc/opt/facts.h"
#include "gcnc/opt/fold.h"
#include "gcnc/opt/rules.h"

namespace gcnc::opt {

using namespace ir;

namespace {

// Bounds the stack, and the work for each instruction.
constexpr unsigned kMaxRuleDepth = 6;

bool isShift(Op op) { return op == Op::Shl || op == Op::LShr || op == Op::AShr; }

// The same for both orders of a commutative pair.
uint64_t hashOf(const Inst& inst, Type type) {
  uint64_t hash = mix(inst.aux, static_cast<uint64_t>(inst.op) << 32 | type.bits());
  std::span<const Operand> uses = inst.uses();
  if (uses.size() >= 2) {
    const auto [low, high] = std::minmax(uses[0].bits, uses[1].bits);
    hash = mix(hash, uint64_t{high} << 32 | low);
    uses = uses.subspan(2);
  }
  for (const Operand& use : uses) hash = mix(hash, use.bits);
  return hash;
}

}  // namespace

Rewriter::Rewriter(Function& fn, Arena& scratch, size_t expectedInsts,
                   std::span<uint32_t> useCounts)
    : fn(fn),
      isLegal(fn.stage >= Stage::Legalized),
      emitter_(fn),
      table_(scratch, expectedInsts),
      useCounts_(useCounts),
      loops_(scratch) {}

void Rewriter::enter(Block& block) {
  emitter_.appendTo(block);
  while (!loops_.empty() && !loops_.back()->contains(block)) loops_.pop_back();
  if (block.isLoopHeader()) loops_.push_back(block.loop);
}

Value Rewriter::fold(const Inst& inst, Type type) {
  for (const Operand& use : inst.uses()) {
    if (use.isValue() && !(fn.isConstant(use.value()) && isNumber(fn.typeOf(use.value()))))
      return {};
  }
  std::optional<uint64_t> bits = foldInteger(fn, inst, type.bits());
  if (!bits) bits = foldFloat(fn, inst, type.bits());
  return bits ? fn.constant(type, *bits) : Value{};
}

Value Rewriter::place(Inst& inst, Type type) {
  const bool givesNumber = isNumber(type);
  if (inst.useCount != 0 && inst.uses()[0].isValue() && fn.isConstant(inst.use(0))) {
    if (const Value constant = givesNumber ? fold(inst, type) : Value{}) return constant;
    if (hasTrait(inst.op, kCommutative) && !fn.isConstant(inst.use(1)))
      std::swap(inst.uses()[0], inst.uses()[1]);
  }

  BitFacts facts = givesNumber ? deduceFacts(fn, inst, type.bits()) : BitFacts{};
  if (inst.defs()[0].isValue()) facts = both(facts, factsOf(inst.def()));
  if (facts.leadingZeros + facts.trailingZeros >= static_cast<int>(type.bits()))
    return fn.constant(type, 0);

  if (const Rule rule = ruleFor(inst.op, givesNumber); rule != nullptr && depth_ < kMaxRuleDepth) {
    ++depth_;
    const Value simpler = rule(*this, {inst, type, type.bits(), facts});
    --depth_;
    if (simpler) return simpler;
  }

  // A shared result may keep only what is true for all that it stands for.
  const Inst& kept = share(inst, type);
  BitFacts& keptFacts = fn.info(kept.def()).facts;
  keptFacts = &kept == &inst ? facts : either(keptFacts, facts);
  return kept.def();
}

bool Rewriter::isEqual(const Inst& known, const Inst& inst, Type type) const {
  if (known.op != inst.op || known.aux != inst.aux || known.useCount != inst.useCount ||
      known.defCount != inst.defCount || !isSame(fn.typeOf(known.def()), type))
    return false;
  // Only the first result's type has been compared.
  for (unsigned n = 1; n < inst.defCount && inst.defs()[n].isValue(); ++n) {
    if (!isSame(fn.typeOf(known.def(n)), fn.typeOf(inst.def(n)))) return false;
  }
  if (std::ranges::equal(known.uses(), inst.uses())) return true;
  return hasTrait(inst.op, kCommutative) && known.use(0) == inst.use(1) &&
         known.use(1) == inst.use(0) &&
         std::ranges::equal(known.uses().subspan(2), inst.uses().subspan(2));
}

Inst& Rewriter::share(Inst& inst, Type type) {
  Inst*& known = table_.placeOf(hashOf(inst, type),
                                [&](const Inst& other) { return isEqual(other, inst, type); });
  if (known != nullptr && isAvailable(known->block, block())) {
    known->flags &= inst.flags;
    return *known;
  }
  known = &inst;
  for (unsigned n = 0; n < inst.defCount; ++n) {
    if (!inst.defs()[n].isValue()) emitter_.define(inst, n, type);
  }
  hoist(inst);
  return inst;
}

void Rewriter::hoist(Inst& inst) {
  if (loops_.empty()) return append(inst);
  uint32_t latest = 0;
  for (const Operand& use : inst.uses()) {
    const Block* home = use.isValue() ? fn.defOf(use.value()).block : nullptr;
    if (home != nullptr) latest = std::max(latest, home->index);
  }
  if (latest >= loops_.back()->header->index) return append(inst);
  const Loop& outermost = **std::ranges::partition_point(
      loops_, [&](const Loop* loop) { return loop->header->index <= latest; });
  Block& preheader = *outermost.header->preds[0];
  inst.block = &preheader;
  preheader.insts.push_back(&inst);
  tuckBeforeTerminator(preheader);
}

Value Rewriter::make(Op op, Type type, Operands uses, uint64_t aux, uint16_t flags) {
  Inst& inst = fn.newInst(op, 1, uses.size());
  std::ranges::copy(uses, inst.uses().begin());
  inst.aux = aux;
  inst.flags = flags;
  inst.origin = emitter_.origin;
  return place(inst, type);
}

Value Rewriter::make(Op op, Type type, Value value, uint64_t constant, uint16_t flags) {
  const Type amountType = type.bits() == 16 ? s16 : s32;
  const Type constantType = isShift(op) ? amountType : Type::scalar(type.bits());
  return make(op, type, {value, fn.constant(constantType, constant)}, 0, flags);
}

Value Rewriter::reinterpret(Value value, Type type) {
  return isSame(fn.typeOf(value), type) ? value : make(Op::Bitcast, type, {value});
}

Value Rewriter::highHalf(Value wide) {
  if (const Value known = pieceOf(*this, wide, 32, s32)) return known;
  Inst& unmerge = fn.newInst(Op::Unmerge, 2, 1);
  unmerge.uses()[0] = wide;
  unmerge.origin = emitter_.origin;
  const Inst& kept = share(unmerge, s32);
  fn.info(kept.def(1)).facts = factsOfPiece(factsOf(wide), 64, 32, 32);
  return kept.def(1);
}

}  // namespace gcnc::opt
