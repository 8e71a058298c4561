// The form of a legality rule, and how the one for an instruction is found.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "gcnc/amdgcn/abi/pass_context.h"
#include "gcnc/legalizer/formula.h"
#include "gcnc/legalizer/legality.h"

namespace gcnc::legalizer {

class Rewriter;

// Every type falls into one class. A pointer counts as a scalar.
enum Size : uint8_t { k1, k16, k32, k64, kSubWord, kOdd, kWide, kVector, kSizeCount };

constexpr Size sizeOf(Type type) {
  if (type.isVector()) return kVector;
  const unsigned bits = type.elementBits();
  if (bits % 32 == 0) return bits <= 32 ? k32 : bits == 64 ? k64 : kWide;
  return bits == 1 ? k1 : bits == 16 ? k16 : bits < 32 ? kSubWord : kOdd;
}

// What a rule may depend on beyond the instruction.
struct Conditions {
  const isa::Target& target;
  bool flatReachesScratch = false;
  bool allowsUnalignedGlobal = false;
  bool widens16Bit = false;  // the option is on, and the instruction is uniform
};
Conditions conditionsOf(const abi::PassContext& ctx);

using Guard = bool (*)(const Query&, const Conditions&);
// Emits what stands for the instruction, and returns its first result if it has any.
using Lowering = Expr (*)(Rewriter&, const Inst&);

struct Rule {
  bool refuses() const { return action == Action::Unsupported || refusal != nullptr; }

  Lowering lowering = nullptr;
  Guard guard = nullptr;
  const char* refusal = nullptr;  // completes a sentence that starts with the chip's name
  Action action = Action::Unsupported;
  uint8_t sizes = 0xff;        // a bit for each Size of Query::type
  uint8_t secondSizes = 0xff;  // and of Query::secondType
  uint8_t generations = 0xff;
};

// Where the types of a Query are, counting results and then operands.
struct TypeSlots {
  uint8_t first = 0;
  uint8_t second = 1;
};

struct RuleTable {
  static constexpr unsigned kCapacity = 450;

  // The rules of an operation are neighbors, and the first that matches counts.
  std::array<Rule, kCapacity> rules{};
  unsigned count = 0;
  std::array<TypeSlots, ir::kGenericOpCount> slots{};
  std::array<uint16_t, ir::kGenericOpCount> firstOfOp{};
  // The first rule that the generation and Query::type leave in the running.
  uint16_t candidates[isa::kGenCount][ir::kGenericOpCount][kSizeCount]{};
};
extern const RuleTable kRuleTable;

inline Type typeInSlot(const ir::Function& fn, const Inst& inst, unsigned slot) {
  const bool isValue = slot < inst.defCount + inst.useCount && inst.operands()[slot].isValue();
  return isValue ? fn.typeOf(inst.operands()[slot].value()) : Type();
}

const Rule& findRuleFrom(const Rule& candidate, const ir::Function& fn, const Inst& inst, Type type,
                         const Conditions& conditions);

bool isLegalUnder(const Conditions& conditions, const ir::Function& fn, const Inst& inst);

// For a generic instruction.
inline const Rule& findRule(const ir::Function& fn, const Inst& inst,
                            const Conditions& conditions) {
  const auto op = static_cast<unsigned>(inst.op);
  const auto gen = static_cast<unsigned>(conditions.target.gen);
  const Type type = typeInSlot(fn, inst, kRuleTable.slots[op].first);
  const Rule& candidate = kRuleTable.rules[kRuleTable.candidates[gen][op][sizeOf(type)]];
  if (candidate.guard == nullptr && candidate.secondSizes == 0xff) return candidate;
  return findRuleFrom(candidate, fn, inst, type, conditions);
}

}  // namespace gcnc::legalizer
