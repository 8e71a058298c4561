// Blocks, branches, phis and calls. A call translates its callee's words again, in place, so that
// pointers never become values. A block that no edge reaches, after constant conditions have been
// followed, is not translated at all.
#include "gcnc/frontend/spirv/translator.h"

namespace gcnc::spirv {
namespace {

using enum spv::Op;

class Walker {
 public:
  explicit Walker(Translator& t)
      : t_(t), out_(t.out), flow_(t.flow), calls_(t.scratch), loops_(t.scratch), phis_(t.scratch) {}

  bool run(Routine& main) {
    call(main, 0);
    while (!calls_.empty()) {
      t_.seek(next_);
      t_.spend(t_.length);
      next_ = t_.next();
      translate();
    }
    return hasReturned_;
  }

 private:
  struct Call {
    Routine* routine;
    uint32_t word;  // of the OpFunctionCall; zero for the entry point
    uint32_t firstPhi;
    uint32_t position = 0;  // of the label that is being translated
    const Label* ranOnFrom = nullptr;
    Label exit;
    std::span<Slot> result;
  };
  struct OpenLoop {
    uint32_t outerHeader;
    uint32_t callDepth;
    uint32_t lastLatch;
  };
  struct Phi {
    uint32_t word;
    std::span<Slot> slots;
  };

  void translate() {
    switch (t_.opcode) {
      case OpFunctionCall:
        return call(*t_.entryAt(3, Entry::Kind::Routine, "a function").routine, t_.offset());
      case OpPhi: return readPhi();
      case OpLoopMerge: return openConstruct();
      case OpBranch: return jump(labelAt(1));
      case OpBranchConditional: return branch();
      case OpSwitch: return dispatch();
      case OpReturnValue: setResult(); [[fallthrough]];
      case OpReturn: return jump(calls_.back().exit);
      case OpKill:
      case OpTerminateInvocation: kill(t_.fn.constant(s1, 0)); return jump(calls_.back().exit);
      case OpUnreachable: out_.inst(Op::Unreachable, 0, {}); return enterNextLabel();
      default: return translateInstruction(t_);
    }
  }

  Label& labelAt(uint32_t n) const { return *t_.entryAt(n, Entry::Kind::Label, "a label").label; }
  Label& currentLabel() const { return *calls_.back().routine->order[calls_.back().position]; }

  void call(Routine& routine, uint32_t word) {
    t_.require(!routine.isActive, "a function calls itself");
    t_.require(routine.entry != nullptr, "a function that has no body is called");
    std::span<Slot> result;
    if (word != 0) {
      if (t_.resultType().kind == TypeKind::Pointer)
        t_.unsupported("a function returns a pointer; VariablePointers is not supported");
      result = flow_.newSlots(t_.fresh(t_.resultType().scalars).size());
      passArguments(routine, word);
    }
    if (routine.order.empty()) orderBlocks(t_, routine);
    t_.require(routine.entry->lastLatch == kAbsent, "a branch leads to a function's first block");
    t_.spend(routine.order.size());
    for (Label* label : routine.order) {
      label->block = nullptr;
      label->loop = nullptr;
      label->firstBlock = label->lastBlock = kAbsent;
    }
    routine.isActive = true;
    const auto end = static_cast<uint32_t>(routine.order.size());
    calls_.push_back({&routine, word, phis_.size(), 0, nullptr, {.position = end}, result});
    next_ = routine.entry->first;
  }

  void passArguments(const Routine& routine, uint32_t word) {
    uint32_t argument = 4;
    t_.seek(routine.word);
    for (uint32_t offset = t_.next(); offset < routine.entry->first;) {
      t_.seek(offset);
      t_.spend(t_.length);
      const uint32_t parameter = std::exchange(offset, t_.next());
      if (t_.opcode != OpFunctionParameter) continue;
      const DataType& type = t_.resultType();
      t_.seek(word);
      if (type.kind == TypeKind::Pointer) {
        const Pointer pointer = t_.pointerAt(argument++);
        t_.seek(parameter);
        t_.bind(pointer);
      } else {
        const Values values = t_.operand(argument++, type);
        t_.seek(parameter);
        t_.bind(values);
      }
    }
    t_.seek(word);
    t_.require(argument == t_.length, "the call has more arguments than the function takes");
  }

  void setResult() {
    const Call& call = calls_.back();
    t_.require(call.word != 0, "an entry point cannot return a value");
    const Values values = t_.operand(1, *t_.find(t_.words[call.word + 1])->type);
    t_.spend(values.size());
    for (uint32_t n = 0; n < values.size(); ++n) flow_.write(call.result[n], values[n]);
  }

  // Returns whether the caller goes on.
  bool endCall(bool hasReturned) {
    const Call call = calls_.pop_back();
    call.routine->isActive = false;
    while (phis_.size() > call.firstPhi) writePhi(phis_.pop_back(), *call.routine);
    closeLoops(0);
    hasReturned_ = hasReturned;
    if (call.word == 0 || !hasReturned) return false;
    t_.seek(call.word);
    next_ = t_.next();
    if (t_.resultType().kind != TypeKind::Void) {
      const std::span<const Type> leaves = t_.leavesOf(t_.resultType());
      t_.bindEach([&](uint32_t n) { return flow_.read(call.result[n], leaves[n]); });
    }
    return true;
  }

  void closeLoops(uint32_t position) {
    while (!loops_.empty()) {
      const OpenLoop& loop = loops_.back();
      if (loop.callDepth < calls_.size() ||
          (loop.callDepth == calls_.size() && loop.lastLatch >= position))
        return;
      flow_.loopHeader = loops_.pop_back().outerHeader;
    }
  }

  // The first label after the current one that has been branched to, or is `wanted`.
  Label& nextLabel(const Label* wanted = nullptr) {
    Call& call = calls_.back();
    for (Label* label : call.routine->order.subspan(call.position + 1)) {
      if (label->block != nullptr || label == wanted) return *label;
    }
    return call.exit;
  }

  void moveTo(Label& label) {
    calls_.back().position = label.position;
    closeLoops(label.position);
    next_ = label.first;
  }

  // After the current block has ended.
  void enterNextLabel() {
    while (!calls_.empty()) {
      Label& label = nextLabel();
      if (label.block != nullptr) flow_.enter(*label.block, label.dominator);
      if (&label == &calls_.back().exit) {
        if (endCall(label.block != nullptr)) return;
        continue;
      }
      moveTo(label);
      label.firstBlock = flow_.current();
      calls_.back().ranOnFrom = nullptr;
      if (label.lastLatch != kAbsent) {
        loops_.push_back({flow_.loopHeader, calls_.size(), label.lastLatch});
        flow_.loopHeader = flow_.current();
      }
      return;
    }
  }

  void openConstruct() {
    Label& header = currentLabel();
    if (header.lastLatch == kAbsent) return;
    header.loop =
        t_.scratch.make<LoopConstruct>(&header, &labelAt(1), header.loop, t_.subgroupOperations);
  }

  // Returns whether going there leaves the current loop.
  bool passConstructTo(Label& target) {
    const LoopConstruct* loop = currentLabel().loop;
    const bool leaves = loop != nullptr && (loop->merge == &target || target.routine == nullptr);
    if (target.position > calls_.back().position) target.loop = leaves ? loop->outer : loop;
    return leaves;
  }

  // Lanes run what precedes a `break` with those of their own iteration alone. The IR would take
  // such code for what follows the loop, but for an edge back that is never taken.
  void keepInLoop(const LoopConstruct& loop) {
    if (t_.subgroupOperations == loop.subgroupOperations) return;
    ir::Block& rest = t_.fn.addBlock();
    out_.brCond(anyLaneRuns(t_), rest, edgeTo(*loop.header));
    flow_.enter(rest, flow_.current());
  }

  // The block for an edge from the current one.
  ir::Block& edgeTo(Label& target) {
    passConstructTo(target);
    if (target.position <= calls_.back().position) {
      t_.require(target.firstBlock != kAbsent && flow_.isDominatedBy(target.firstBlock),
                 "a loop is entered elsewhere than at its header");
    } else if (target.block == nullptr) {
      target.block = &t_.fn.addBlock();
      target.dominator = flow_.current();
    } else {
      target.dominator = flow_.commonDominator(target.dominator);
    }
    return *target.block;
  }

  // Code that only this branch leads to, and that comes next, stays in the same block.
  void jump(Label& target) {
    if (passConstructTo(target)) keepInLoop(*currentLabel().loop);
    if (target.block == nullptr && target.lastLatch == kAbsent && &nextLabel(&target) == &target) {
      if (&target == &calls_.back().exit) {
        endCall(true);
        return;
      }
      calls_.back().ranOnFrom = &currentLabel();
      return moveTo(target);
    }
    currentLabel().lastBlock = flow_.current();
    out_.br(edgeTo(target));
    enterNextLabel();
  }

  void kill(Value survives) {
    t_.require(t_.isStage(ir::Convention::Pixel), "only a fragment shader can discard");
    out_.inst(Op::Kill, 0, {survives});
  }

  bool onlyKills(const Label& label) const {
    const auto opcode = static_cast<Opcode>(t_.words[label.terminator] & spv::OpCodeMask);
    return label.first == label.terminator && (opcode == OpKill || opcode == OpTerminateInvocation);
  }

  void branch() {
    const Value condition = t_.numbers(1, TypeKind::Bool, 1)[0];
    Label& ifTrue = labelAt(2);
    Label& ifFalse = labelAt(3);
    if (const std::optional<uint64_t> known = t_.fn.constantOf(condition))
      return jump(*known != 0 ? ifTrue : ifFalse);
    if (&ifTrue == &ifFalse) return jump(ifTrue);
    if (onlyKills(ifTrue) || onlyKills(ifFalse)) {
      kill(onlyKills(ifTrue) ? out_.complement(condition) : condition);
      return jump(onlyKills(ifTrue) ? ifFalse : ifTrue);
    }
    currentLabel().lastBlock = flow_.current();
    ir::Block& first = edgeTo(ifTrue);
    out_.brCond(condition, first, edgeTo(ifFalse));
    enterNextLabel();
  }

  // A chain of tests, one for each run of cases that have the same label.
  void dispatch() {
    const Value selector = t_.numbers(1, TypeKind::Int, 1)[0];
    const uint32_t step = switchCaseWords(t_);
    t_.require((step == 3) == (t_.fn.typeOf(selector) == s64), "the selector has changed its type");
    const auto literalAt = [&](uint32_t n) {
      return out_.constantLike(selector,
                               t_.word(n) | (step == 3 ? uint64_t{t_.word(n + 1)} << 32 : 0));
    };
    const bool isKnown = t_.fn.isConstant(selector);
    const uint32_t firstBlock = flow_.current();
    Value matches;
    for (uint32_t n = 3; n < t_.length; n += step) {
      Label& target = labelAt(n + step - 1);
      if (isKnown && literalAt(n) == selector) return jump(target);
      if (isKnown || &target == &labelAt(2)) continue;
      const Value isEqual = out_.compare(IntPredicate::Eq, selector, literalAt(n));
      matches = matches ? out_.integer(Op::Or, matches, isEqual) : isEqual;
      if (n + step < t_.length && &labelAt(n + 2 * step - 1) == &target) continue;
      ir::Block& rest = t_.fn.addBlock();
      out_.brCond(std::exchange(matches, {}), edgeTo(target), rest);
      flow_.enter(rest, flow_.current());
    }
    if (flow_.current() == firstBlock) return jump(labelAt(2));
    currentLabel().lastBlock = firstBlock;
    out_.br(edgeTo(labelAt(2)));
    enterNextLabel();
  }

  // A phi is a variable that each predecessor writes, once all of them have been translated.
  void readPhi() {
    const DataType& type = t_.resultType();
    if (type.kind == TypeKind::Pointer)
      t_.unsupported("a phi chooses a pointer; VariablePointers is not supported");
    if (const Label* from = calls_.back().ranOnFrom) {
      uint32_t n = 3;
      while (t_.word(n + 1) != from->id) n += 2;
      return t_.bind(t_.operand(n, type));
    }
    const std::span<const Type> leaves = t_.leavesOf(type);
    const std::span<Slot> slots = flow_.newSlots(leaves.size());
    t_.bindEach([&](uint32_t n) { return flow_.readInIr(slots[n], leaves[n]); });
    phis_.push_back({t_.offset(), slots});
  }

  void writePhi(const Phi& phi, const Routine& routine) {
    t_.seek(phi.word);
    for (uint32_t n = 3; n < t_.length; n += 2) {
      const Label& from = labelAt(n + 1);
      t_.require(from.routine == &routine, "a phi names a block of another function");
      if (from.lastBlock == kAbsent) continue;
      t_.spend(phi.slots.size());
      flow_.revisit(from.lastBlock, [&] {
        const Values values = t_.operand(n, t_.resultType());
        for (uint32_t i = 0; i < values.size(); ++i) flow_.write(phi.slots[i], values[i]);
      });
    }
  }

  Translator& t_;
  Scalars& out_;
  Flow& flow_;
  Vec<Call> calls_;
  Vec<OpenLoop> loops_;
  Vec<Phi> phis_;
  uint32_t next_ = 0;  // the word of the next instruction
  bool hasReturned_ = false;
};

}  // namespace

bool translateCode(Translator& t, Routine& main) { return Walker(t).run(main); }

}  // namespace gcnc::spirv
