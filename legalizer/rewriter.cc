#include "gcnc/legalizer/rewriter.h"

#include <algorithm>

#include "gcnc/ir/diagnostic.h"

namespace gcnc::legalizer {
namespace {

// One operation on the widest type can become a million.
constexpr uint32_t kMaxValues = 4'000'000;

unsigned hashOf(Memo kind, Int a, uint32_t b) {
  return a.value.id * 7 + b * 13 + static_cast<unsigned>(kind);
}

[[noreturn]] void refuse(const Rewriter& r, const Rule& rule, const Inst& inst) {
  const Type type = typeInSlot(r.fn, inst, kRuleTable.slots[static_cast<unsigned>(inst.op)].first);
  if (rule.refusal != nullptr)
    failAt(r.fn, inst, ErrorKind::Unsupported, "{} {}", r.target.chip->name, rule.refusal);
  failAt(r.fn, inst, ErrorKind::Unsupported, "{} has no {} for {}", r.target.chip->name,
         spellingOf(inst.op), ir::nameOf(type));
}

}  // namespace

Rewriter::Rewriter(abi::PassContext& ctx)
    : Builder(ctx.fn, ctx.scratch),
      target(ctx.target),
      conditions(conditionsOf(ctx)),
      ruleCounts_(ctx.options.legalityRuleCounts),
      replacements_(ctx.scratch),
      parts_(ctx.scratch) {}

void Rewriter::follow(const Rule& rule, Inst& inst) {
  if (rule.refuses()) refuse(*this, rule, inst);
  if (rule.lowering == nullptr) {
    emitter.append(inst);
    return;
  }
  const uint32_t firstNewId = fn.valueCount();
  if (firstNewId > kMaxValues) {
    failAt(fn, inst, ErrorKind::OverLimit,
           "in the chip's types, the function has over {} values; split it", kMaxValues);
  }
  const Expr result = rule.lowering(*this, inst);
  if (!result) return;
  replace(inst.def(), result);

  // Facts may rest on flags of the old instruction, so no older value inherits them.
  if (result.value.id < firstNewId || result.constant()) return;
  const ir::BitFacts old = fn.info(inst.def()).facts;
  ir::BitFacts& facts = fn.info(result.value).facts;
  facts = {std::max(facts.leadingZeros, old.leadingZeros),
           std::max(facts.signCopies, old.signCopies),
           std::max(facts.trailingZeros, old.trailingZeros)};
}

void Rewriter::place(Inst& inst) {
  const Rule& rule = ruleFor(inst);
  follow(rule, inst);
  if (rule.lowering == nullptr) return;
  for (ir::Operand& def : inst.defs()) def = resolve(def.value());
}

void Rewriter::replace(ir::Value value, Expr with) {
  // Rules tell vectors from scalars, so later instructions must find the shape that they had.
  const Type type = fn.typeOf(value);
  GCNC_CHECK(type.bits() == with.bits());
  if (type.count() != with.type().count()) with = bitcast(with, type);
  if (value.id >= replacements_.size()) replacements_.resize(size_t{fn.valueCount()} * 2);
  replacements_[value.id] = with.value;
}

Expr Rewriter::emitLegal(Op op, Type type, ir::Operands uses, uint16_t flags) {
  return expr(emitter.emit(op, type, uses, 0, flags));
}

// Sharing a value from inside a loop with code after it could make that code divergent.
bool Rewriter::isAvailable(const ir::Block* block) const {
  const ir::Block& here = emitter.block();
  return block == nullptr || block == &here ||
         (block->dominates(here) && (block->loop == nullptr || block->loop->contains(here)));
}

Int Rewriter::recall(Memo kind, Int a, uint32_t b) const {
  if (memo_.empty()) return {};
  const MemoEntry& entry = memo_[hashOf(kind, a, b) % kMemoSlots];
  const bool matches = entry.kind == kind && entry.a == a.value.id && entry.b == b;
  return matches && isAvailable(entry.block) ? entry.result : Int();
}

Int Rewriter::remember(Memo kind, Int a, uint32_t b, Int result) {
  if (memo_.empty()) memo_ = array<MemoEntry>(kMemoSlots);
  memo_[hashOf(kind, a, b) % kMemoSlots] = {kind, a.value.id, b, result, &emitter.block()};
  return result;
}

}  // namespace gcnc::legalizer
