#include "gcnc/legalizer/legality.h"

#include <algorithm>
#include <string_view>

#include "gcnc/legalizer/rules.h"
#include "gcnc/support/error.h"

namespace gcnc::legalizer {
namespace {

// Ends, since the last rule of each operation matches everything.
const Rule& firstMatch(const Rule* rule, const Query& query, const Conditions& conditions) {
  const unsigned size = 1U << sizeOf(query.type);
  const unsigned secondSize = 1U << sizeOf(query.secondType);
  const unsigned generation = 1U << static_cast<unsigned>(conditions.target.gen);
  while ((rule->sizes & size) == 0 || (rule->secondSizes & secondSize) == 0 ||
         (rule->generations & generation) == 0 ||
         (rule->guard != nullptr && !rule->guard(query, conditions))) {
    ++rule;
  }
  return *rule;
}

Query queryFor(const ir::Function& fn, const Inst& inst, Type type) {
  const unsigned secondSlot = kRuleTable.slots[static_cast<unsigned>(inst.op)].second;
  Query query{inst.op, type, typeInSlot(fn, inst, secondSlot), inst.access()};
  if (inst.op == Op::MovDpp || inst.op == Op::UpdateDpp)
    query.dppControl = inst.immediate(inst.useCount - 4);
  return query;
}

// In legalized code a vector is as good as a scalar. The widest scalars stand for what is wider.
Type bySizeAlone(Type type) {
  const unsigned widest = Type::kMaxElementBits - (type.bits() % 32 == 0 ? 0 : 1);
  return Type::scalar(std::min(type.bits(), widest));
}

}  // namespace

Conditions conditionsOf(const abi::PassContext& ctx) {
  return {.target = ctx.target,
          .flatReachesScratch =
              ctx.frame.stackBytes != 0 || ctx.fn.attributes.convention == ir::Convention::Callable,
          // The mode is the driver's to set, and only HSA promises it.
          .allowsUnalignedGlobal =
              ctx.options.os == abi::Os::Amdhsa && ctx.target.has(isa::Feature::UnalignedBuffer)};
}

const Rule& findRuleFrom(const Rule& candidate, const ir::Function& fn, const Inst& inst, Type type,
                         const Conditions& conditions) {
  return firstMatch(&candidate, queryFor(fn, inst, type), conditions);
}

bool isLegalUnder(const Conditions& conditions, const ir::Function& fn, const Inst& inst) {
  if (!isGeneric(inst.op)) return true;
  const auto op = static_cast<unsigned>(inst.op);
  Query query = queryFor(fn, inst, typeInSlot(fn, inst, kRuleTable.slots[op].first));
  if (fn.stage >= ir::Stage::Legalized) {
    query.type = bySizeAlone(query.type);
    query.secondType = bySizeAlone(query.secondType);
  }
  const Rule& first = kRuleTable.rules[kRuleTable.firstOfOp[op]];
  return firstMatch(&first, query, conditions).action == Action::Legal;
}

Action actionFor(const Query& query, const isa::Target& target) {
  const Rule& first = kRuleTable.rules[kRuleTable.firstOfOp[static_cast<unsigned>(query.op)]];
  return firstMatch(&first, query, {target}).action;
}

bool isLegal(const ir::Function& fn, const ir::Inst& inst, const isa::Target& target) {
  return isLegalUnder({target}, fn, inst);
}

unsigned ruleCount() { return kRuleTable.count; }

RuleSummary summarizeRule(unsigned index) {
  constexpr std::string_view kActionNames[] = {"legal", "widen", "narrow",
                                               "split", "lower", "unsupported"};
  unsigned first = 0;
  for (const unsigned start : kRuleTable.firstOfOp) {
    if (start <= index) first = std::max(first, start);
  }
  std::string ops;
  for (unsigned op = 0; op < ir::kGenericOpCount; ++op) {
    if (kRuleTable.firstOfOp[op] == first)
      ops += fmt::format("{}{}", ops.empty() ? "" : ", ", spellingOf(static_cast<Op>(op)));
  }
  const Rule& rule = kRuleTable.rules[index];
  return {rule.refuses(), fmt::format("{}: rule {} ({})", ops, index - first + 1,
                                      kActionNames[static_cast<unsigned>(rule.action)])};
}

}  // namespace gcnc::legalizer
