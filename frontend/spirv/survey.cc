// What must be known of the functions before any is translated: where they and their blocks lie,
// which variables can stay out of memory, and an order for the blocks.
#include "gcnc/frontend/spirv/translator.h"

namespace gcnc::spirv {
namespace {

using enum spv::Op;

class Surveyor {
 public:
  explicit Surveyor(Translator& t) : t_(t) {}

  void run(uint32_t first) {
    for (uint32_t offset = first; offset < t_.words.size(); offset = t_.next()) {
      t_.seek(offset);
      if (t_.hasWideIntegers && t_.length > 2) noteWidth();
      visit();
    }
    t_.require(routine_ == nullptr, "the last function has no end");
  }

 private:
  void visit() {
    switch (t_.opcode) {
      case OpFunction:
        t_.require(routine_ == nullptr, "a function starts inside another");
        routine_ = t_.scratch.make<Routine>(t_.offset());
        t_.define(t_.word(2), Entry::Kind::Routine).routine = routine_;
        return;
      case OpFunctionEnd:
        t_.require(routine_ != nullptr && label_ == nullptr, "a function cannot end here");
        routine_ = nullptr;
        return;
      case OpLabel:
        t_.require(routine_ != nullptr && label_ == nullptr, "a block cannot start here");
        label_ = t_.scratch.make<Label>(routine_, t_.word(1), t_.next());
        t_.define(t_.word(1), Entry::Kind::Label).label = label_;
        if (routine_->labelCount++ == 0) routine_->entry = label_;
        return;
      case OpBranch:
      case OpBranchConditional:
      case OpSwitch:
      case OpKill:
      case OpTerminateInvocation:
      case OpReturn:
      case OpReturnValue:
      case OpUnreachable:
        t_.require(label_ != nullptr, "a terminator stands outside any block");
        std::exchange(label_, nullptr)->terminator = t_.offset();
        return;
      case OpVariable: declareVariable(t_); return;
      case OpAccessChain:
      case OpInBoundsAccessChain: return noteChain();
      case OpStore: return noteStore();
      case OpCopyMemory: return escape(1, 2);
      case OpCopyObject: return escape(3, 4);
      case OpFunctionCall: return escape(4, t_.length);
      case OpExtInst:
        if (isKind(3, Entry::Kind::GlslSet)) escape(6, t_.length);
        return;
      default: return;
    }
  }

  bool isKind(uint32_t n, Entry::Kind kind) const {
    const Entry* entry = t_.find(t_.word(n));
    return entry != nullptr && entry->kind == kind;
  }
  // So far only constants have values.
  bool isConstant(uint32_t n) const { return isKind(n, Entry::Kind::Data); }
  Variable* variableAt(uint32_t n) const {
    const Entry* entry = t_.find(t_.word(n));
    return entry != nullptr ? entry->variable : nullptr;
  }

  // In a function, an instruction whose first operand is a type has a result of that type.
  void noteWidth() {
    if (t_.opcode == OpLine || !isKind(1, Entry::Kind::Type)) return;
    if (t_.typeAt(1).kind == TypeKind::Int && t_.typeAt(1).has64Bits)
      t_.entryOf(t_.word(2)).isWideInteger = true;
  }

  void noteChain() {
    Variable* variable = variableAt(3);
    if (variable == nullptr || !variable->type->element->hasArray) return;
    Entry& result = t_.entryOf(t_.word(2));
    if (result.kind == Entry::Kind::Undefined) result.variable = variable;
    for (uint32_t n = 4; n < t_.length; ++n) variable->isIndexed |= !isConstant(n);
  }

  void noteStore() {
    Variable* variable = variableAt(1);
    if (variable == nullptr) return;
    ++variable->storeCount;
    variable->storedConstant = variable->id == t_.word(1) && isConstant(2) ? t_.word(2) : 0;
  }

  void escape(uint32_t first, uint32_t end) {
    for (uint32_t n = first; n < end; ++n) {
      if (Variable* variable = variableAt(n)) variable->escapes = true;
    }
  }

  Translator& t_;
  Routine* routine_ = nullptr;
  Label* label_ = nullptr;
};

// The words of the terminator at hand that name labels, from the last down to `first`.
struct Targets {
  uint32_t first = 1;
  uint32_t next = 0;
  uint32_t step = 1;
};

Targets targetsOf(Translator& t) {
  if (t.opcode == OpBranch) return {1, 1};
  if (t.opcode == OpBranchConditional) return {2, 3};
  if (t.opcode != OpSwitch) return {};
  const uint32_t step = switchCaseWords(t);
  t.require(t.length >= 3 && (t.length - 3) % step == 0, "a case of the switch is cut short");
  return {2, t.length - 1, step};
}

}  // namespace

void surveyFunctions(Translator& t, uint32_t first) { Surveyor(t).run(first); }

uint32_t switchCaseWords(Translator& t) {
  const Entry& selector = t.entryOf(t.word(1));
  const bool isWideConstant = selector.kind == Entry::Kind::Data && selector.type->has64Bits;
  return selector.isWideInteger || isWideConstant ? 3 : 2;
}

void orderBlocks(Translator& t, Routine& routine) {
  struct Visit {
    Label* label;
    Targets targets;
  };
  struct BackEdge {
    const Label* latch;
    Label* header;
  };
  constexpr uint32_t kOnPath = kAbsent - 1;

  const std::span<Label*> order = t.scratch.uninitialized<Label*>(routine.labelCount);
  uint32_t first = order.size();
  Vec<Visit> path(t.scratch);
  Vec<BackEdge> backEdges(t.scratch);
  const auto enter = [&](Label& label) {
    t.seek(label.terminator);
    label.position = kOnPath;
    path.push_back({&label, targetsOf(t)});
  };
  for (enter(*routine.entry); !path.empty();) {
    auto& [label, targets] = path.back();
    if (targets.next < targets.first) {
      order[label->position = --first] = label;
      path.pop_back();
      continue;
    }
    t.seek(label->terminator);
    Label& target = *t.entryAt(targets.next, Entry::Kind::Label, "a label").label;
    t.require(target.routine == &routine, "a branch leaves its function");
    targets.next -= std::min(targets.next, targets.step);
    if (target.position == kOnPath) backEdges.push_back({label, &target});
    if (target.position == kAbsent) enter(target);
  }
  routine.order = order.subspan(first);
  for (Label* label : routine.order) label->position -= first;
  for (const auto [latch, header] : backEdges) {
    if (header->lastLatch == kAbsent || header->lastLatch < latch->position)
      header->lastLatch = latch->position;
  }
}

}  // namespace gcnc::spirv
