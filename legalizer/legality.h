// What the rule tables say about an operation, for the public API and for tests.
#pragma once

#include <cstdint>
#include <string>

#include "gcnc/amdgcn/isa/target.h"
#include "gcnc/ir/function.h"

namespace gcnc::legalizer {

enum class Action : uint8_t {
  Legal,
  Widen,   // done at a greater width
  Narrow,  // done in 32-bit words, or at a smaller width
  Split,   // done element by element, or in several memory accesses
  Lower,   // done with other operations
  Unsupported,
};

struct Query {
  ir::Op op;
  // The first result. For a comparison, a class test, FrexpExp or a store: the first operand.
  Type type;
  // The source of a cast, a piece of a merge, a shift amount, an exponent or Select's condition.
  Type secondType;
  ir::MemoryAccess access;
  uint32_t dppControl = 0;
};

// The first step that the legalizer takes.
Action actionFor(const Query& query, const isa::Target& target);

// Whether selection accepts `inst` under every OS. A machine instruction is legal.
bool isLegal(const ir::Function& fn, const ir::Inst& inst, const isa::Target& target);

// The rules are numbered, for abi::PassOptions::legalityRuleCounts.
struct RuleSummary {
  bool isRefusal;    // fires only on the way to an error
  std::string text;  // such as "G_ADD, G_SUB: rule 3 (widen)"
};
unsigned ruleCount();
RuleSummary summarizeRule(unsigned index);

}  // namespace gcnc::legalizer
