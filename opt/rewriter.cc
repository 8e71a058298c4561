#include "gcnc/opt/rewriter.h"

#include <algorithm>
#include <array>
#include <utility>

#include "gcnc/ir/cfg_edit.h"
#include "gcnc/opt/facts.h"
#include "gcnc/opt/fold.h"
#include "gcnc/opt/rules.h"

namespace gcnc::opt {

using namespace ir;

namespace {

// See Rewriter::isNumber.
enum Reach : bool { kNumbers, kAllTypes };

struct Row {
  Op op;
  Rule rule = nullptr;
  Reach reach = kNumbers;
};

constexpr Row kRows[] = {
    {Op::Add, simplifyAdd},
    {Op::Sub, simplifySub},
    {Op::Mul, simplifyMul},
    {Op::UDiv, simplifyDivision},
    {Op::SDiv, simplifyDivision},
    {Op::URem, simplifyDivision},
    {Op::SRem, simplifyDivision},
    {Op::PtrAdd, simplifyPtrAdd},
    {Op::And, simplifyAnd},
    {Op::Or, simplifyOr},
    {Op::Xor, simplifyXor},
    {Op::Shl, simplifyShift},
    {Op::LShr, simplifyShift},
    {Op::AShr, simplifyShift},
    {Op::Abs, simplifyAbs},
    {Op::ICmp, simplifyICmp},
    {Op::SMin, simplifyMinMax},
    {Op::SMax, simplifyMinMax},
    {Op::UMin, simplifyMinMax},
    {Op::UMax, simplifyMinMax},
    {Op::Select, simplifySelect, kAllTypes},
    {Op::Trunc, simplifyTrunc},
    {Op::AnyExt, simplifyExtension},
    {Op::ZExt, simplifyExtension},
    {Op::SExt, simplifyExtension},
    {Op::SExtInReg, simplifySExtInReg},
    {Op::Bitcast, simplifyReinterpretation, kAllTypes},
    {Op::PtrToInt, simplifyReinterpretation, kAllTypes},
    {Op::IntToPtr, simplifyReinterpretation, kAllTypes},
    {Op::Merge, simplifyMerge, kAllTypes},
    {Op::BuildVector, simplifyMerge, kAllTypes},
    {Op::ExtractElement, simplifyExtractElement, kAllTypes},
    {Op::InsertElement, simplifyInsertElement, kAllTypes},
    {Op::FNeg, simplifySign},
    {Op::FAbs, simplifySign},
    {Op::FAdd, simplifyFloatSum},
    {Op::FSub, simplifyFloatSum},
    {Op::FMul, simplifyFMul},
    {Op::FMulAdd, simplifyFMulAdd},
    {Op::FDiv, simplifyFDiv},
    {Op::FCanonicalize, simplifyFCanonicalize},
    {Op::FCmp, simplifyFCmp},
};

constexpr auto kRowByOp = [] {
  std::array<Row, ir::kGenericOpCount> rows{};
  for (const Row& row : kRows) rows[static_cast<unsigned>(row.op)] = row;
  return rows;
}();

// Bounds the stack, and the work for each instruction.
constexpr unsigned kMaxRuleDepth = 6;
// What leaves a loop holds its registers throughout it, and a reload costs more than most
// operations.
constexpr unsigned kMaxHoistedDwords = 24;

bool isShift(Op op) { return op == Op::Shl || op == Op::LShr || op == Op::AShr; }

// The same for both orders of a commutative pair.
uint64_t hashOf(const Inst& inst) {
  uint64_t hash = inst.aux + (static_cast<uint64_t>(inst.op) << 40);
  const std::span<const Operand> uses = inst.uses();
  if (uses.size() < 2) return mix(hash, uses.empty() ? 0 : uses[0].bits);
  const uint64_t first = uses[0].bits;
  const uint64_t second = uses[1].bits;
  hash = mix(hash, (first + second) << 32 | (first ^ second));
  for (const Operand& use : uses.subspan(2)) hash = mix(hash, use.bits);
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
  while (!loops_.empty() && !loops_.back().loop->contains(block))
    hoistedDwords_ -= loops_.pop_back().hoistedDwords;
  if (block.isLoopHeader()) loops_.push_back({block.loop, 0});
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
  const unsigned width = type.bits();
  const bool givesNumber = isNumber(type);
  if (inst.useCount != 0 && inst.uses()[0].isValue() && fn.isConstant(inst.use(0))) {
    if (const Value constant = givesNumber ? fold(inst, type) : Value{}) return constant;
    if (hasTrait(inst.op, kCommutative) && !fn.isConstant(inst.use(1)))
      std::swap(inst.uses()[0], inst.uses()[1]);
  }

  BitFacts facts = givesNumber ? deduceFacts(fn, inst, width) : BitFacts{};
  if (inst.defs()[0].isValue() && !isEmpty(factsOf(inst.def())))
    facts = both(facts, factsOf(inst.def()));
  if (facts.leadingZeros + facts.trailingZeros >= static_cast<int>(width))
    return fn.constant(type, 0);

  const Row& row = kRowByOp[static_cast<unsigned>(inst.op)];
  if (row.rule != nullptr && (givesNumber || row.reach == kAllTypes) && depth_ < kMaxRuleDepth) {
    ++depth_;
    const Value simpler = row.rule(*this, {inst, type, width, facts});
    --depth_;
    if (simpler) return simpler;
  }

  // A shared result may keep only what is true for all that it stands for.
  const Inst& kept = share(inst, type);
  BitFacts& keptFacts = fn.info(kept.def()).facts;
  if (&kept != &inst) facts = either(keptFacts, facts);
  keptFacts = facts;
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
  Inst*& known =
      table_.placeOf(hashOf(inst), [&](const Inst& other) { return isEqual(other, inst, type); });
  OpenLoop* left = outermostLoopToLeave(inst);
  if (known != nullptr && isAvailable(known->block, block()) &&
      !(mustHoist && left != nullptr && left->loop->contains(*known->block))) {
    known->flags &= inst.flags;
    return *known;
  }
  known = &inst;
  if (!inst.defs()[0].isValue()) {
    for (unsigned n = 0; n < inst.defCount; ++n) emitter_.define(inst, n, type);
  }
  appendAhead(inst, left != nullptr && (mustHoist || claimRegisters(inst, *left)) ? left : nullptr);
  return inst;
}

Rewriter::OpenLoop* Rewriter::outermostLoopToLeave(const Inst& inst) {
  if (loops_.empty()) return nullptr;
  const uint32_t innermost = loops_.back().loop->header->index;
  uint32_t latest = 0;
  for (const Operand& use : inst.uses()) {
    const Block* home = use.isValue() ? fn.defOf(use.value()).block : nullptr;
    if (home == nullptr) continue;
    if (home->index >= innermost) return nullptr;
    latest = std::max(latest, home->index);
  }
  return std::ranges::partition_point(
      loops_, [&](const OpenLoop& open) { return open.loop->header->index <= latest; });
}

bool Rewriter::claimRegisters(const Inst& inst, OpenLoop& left) {
  const Type type = fn.typeOf(inst.def());
  const WithConstant offset = matchConstant(inst.def(), Op::PtrAdd);
  if (inst.op == Op::Unmerge || (offset && isSmallOffset(offset.constant, type.bits())))
    return true;
  unsigned added = type.dwords();
  for (const Operand& use : inst.uses()) {
    if (use.isValue() && !fn.isConstant(use.value()) && hasOneUse(use.value()))
      added -= std::min(added, fn.typeOf(use.value()).dwords());
  }
  if (hoistedDwords_ + added > kMaxHoistedDwords) return false;
  left.hoistedDwords += added;
  hoistedDwords_ += added;
  return true;
}

void Rewriter::appendAhead(Inst& inst, const OpenLoop* left) {
  if (left == nullptr) return append(inst);
  Block& preheader = *left->loop->header->preds[0];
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
