// The builder's variables and control flow.
#include <algorithm>

#include "gcnc/amdgcn/isa/reg.h"
#include "gcnc/api/builder.h"
#include "gcnc/api/shader_state.h"

namespace gcnc {
namespace {

using ir::Op;
using State = api::ShaderState;

uint32_t openRegion(State& s) {
  s.isRegionOpen.push_back(true);
  return s.isRegionOpen.size() - 1;
}

void begin(State& s, bool isLoop, ir::Block& next, ir::Block& body) {
  const int32_t outer = s.constructs.empty() ? -1 : s.constructs.back().loop;
  const int32_t loop = isLoop ? static_cast<int32_t>(s.constructs.size()) : outer;
  s.constructs.push_back({isLoop, openRegion(s), &next, isLoop ? &s.newBlock() : nullptr, loop});
  s.enter(body);
}

State::Construct& innermost(State& s, bool isLoop, std::string_view call) {
  if (s.constructs.empty() || s.constructs.back().isLoop != isLoop) {
    s.misuse("{} does not match {}", call,
             s.constructs.empty() ? "any begin"
             : isLoop             ? "the open beginIf()"
                                  : "the open beginLoop()");
  }
  return s.constructs.back();
}

const State::Construct& innermostLoop(const State& s, std::string_view call) {
  if (s.constructs.empty() || s.constructs.back().loop < 0)
    s.misuse("{} is outside every loop", call);
  return s.constructs[s.constructs.back().loop];
}

void end(State& s, ir::Block& exit) {
  s.isRegionOpen[s.constructs.pop_back().region] = false;
  s.enter(exit);
}

ir::Block& targetOf(State& s, Label label) {
  ir::Block& block = s.unwrap(label);
  if (block.index == 0) s.misuse("nothing can branch to the first block; place a new label");
  s.needsVerifier = true;
  return block;
}

}  // namespace

void Builder::ret(absl::Span<const Result> results) {
  State::guarded(state_, [&](State& s) {
    if (s.stage == Stage::Kernel && !results.empty()) s.misuse("a Kernel cannot have results");
    if (results.size() > 2 * isa::kVgprCount) s.misuse("there are more results than registers");
    if (s.hasReturned && results.size() != s.fn.results.size())
      s.misuse("it has {} results, but an earlier ret() has {}", results.size(),
               s.fn.results.size());
    const std::span<ir::Operand> values = s.arena.array<ir::Operand>(results.size());
    for (size_t i = 0; i < results.size(); ++i) {
      const Result& result = results[i];
      values[i] = s.unwrap(result.value);
      if ((result.bank != Bank::Sgpr && result.bank != Bank::Vgpr) || result.firstRegister < -1 ||
          result.firstRegister >= static_cast<int>(isa::kVgprCount))
        s.misuse("result {} is not in an SGPR or a VGPR", i + 1);
      if (!s.hasReturned) {
        s.fn.results.push_back({.type = typeOf(result.value),
                                .bank = result.bank,
                                .firstRegister = static_cast<int16_t>(result.firstRegister)});
      } else if (result.bank != s.fn.results[i].bank ||
                 result.firstRegister != s.fn.results[i].firstRegister) {
        s.misuse("an earlier ret() has result {} in another register", i + 1);
      }
    }
    s.hasReturned = true;
    s.add(Op::Return, values);
  });
}

void Builder::trap() {
  State::guarded(state_, [](State& s) { s.add(Op::Trap, {}); });
}

Variable Builder::variable(Type type) {
  return State::guarded(state_, [&](State& s) {
    s.fn.variables.push_back(s.checked(type));
    return s.wrapVariable(s.fn.variables.size() - 1);
  });
}

Variable Builder::variable(Value first) {
  return State::guarded(state_, [&](State& s) {
    const ir::Value value = s.unwrap(first);
    const uint32_t index = s.fn.variables.size();
    s.fn.variables.push_back(s.fn.typeOf(value));
    s.add(Op::WriteVariable, {value}, index);
    return s.wrapVariable(index);
  });
}

Value Builder::read(Variable variable) {
  return State::guarded(state_, [&](State& s) {
    const uint32_t index = s.unwrap(variable);
    return s.add(Op::ReadVariable, s.fn.variables[index], {}, index);
  });
}

void Builder::write(Variable variable, Value value) {
  State::guarded(state_, [&](State& s) {
    const uint32_t index = s.unwrap(variable);
    s.add(Op::WriteVariable, {s.unwrap(value)}, index);
  });
}

void Builder::beginIf(Value condition) {
  State::guarded(state_, [&](State& s) {
    ir::Block& then = s.newBlock();
    ir::Block& otherwise = s.newBlock();
    s.branchIf(s.unwrap(condition), then, otherwise);
    begin(s, false, otherwise, then);
  });
}

void Builder::beginElse() {
  State::guarded(state_, [](State& s) {
    State::Construct& construct = innermost(s, false, "beginElse()");
    if (construct.exit != nullptr) s.misuse("this if has an else already");
    construct.exit = &s.newBlock();
    s.jumpTo(*construct.exit);
    s.isRegionOpen[construct.region] = false;
    construct.region = openRegion(s);
    s.enter(*construct.next);
  });
}

void Builder::endIf() {
  State::guarded(state_, [](State& s) {
    const State::Construct& construct = innermost(s, false, "endIf()");
    ir::Block& exit = construct.exit != nullptr ? *construct.exit : *construct.next;
    s.jumpTo(exit);
    end(s, exit);
  });
}

void Builder::beginLoop() {
  State::guarded(state_, [](State& s) {
    ir::Block& header = s.newBlock();
    s.jumpTo(header);
    begin(s, true, header, header);
  });
}

void Builder::breakLoop() {
  State::guarded(state_, [](State& s) { s.jumpTo(*innermostLoop(s, "breakLoop()").exit); });
}

void Builder::breakIf(Value condition) {
  State::guarded(state_, [&](State& s) {
    ir::Block& exit = *innermostLoop(s, "breakIf()").exit;
    ir::Block& rest = s.newBlock();
    s.branchIf(s.unwrap(condition), exit, rest);
    s.enter(rest);
  });
}

void Builder::continueLoop() {
  State::guarded(state_, [](State& s) { s.jumpTo(*innermostLoop(s, "continueLoop()").next); });
}

void Builder::endLoop() {
  State::guarded(state_, [](State& s) {
    const State::Construct& construct = innermost(s, true, "endLoop()");
    s.jumpTo(*construct.next);
    end(s, *construct.exit);
  });
}

Label Builder::newLabel() {
  return State::guarded(state_, [](State& s) { return s.wrap(s.newBlock()); });
}

Label Builder::currentLabel() {
  return State::guarded(state_, [](State& s) { return s.wrap(s.out.block()); });
}

void Builder::place(Label label) {
  State::guarded(state_, [&](State& s) {
    ir::Block& block = s.unwrap(label);
    if (s.blocks[block.index].isPlaced) s.misuse("the label has been placed already");
    s.jumpTo(block);
    s.enter(block);
    // A later branch may lead here.
    s.blocks[block.index].isReachable = true;
    s.needsVerifier = true;
  });
}

void Builder::branch(Label target) {
  State::guarded(state_, [&](State& s) { s.jumpTo(targetOf(s, target)); });
}

void Builder::branchIf(Value condition, Label ifTrue, Label ifFalse) {
  State::guarded(state_, [&](State& s) {
    const ir::Value value = s.unwrap(condition);
    ir::Block& first = targetOf(s, ifTrue);
    s.branchIf(value, first, targetOf(s, ifFalse));
  });
}

Value Builder::phi(Type type) {
  return State::guarded(state_, [&](State& s) {
    const ir::Block& block = s.out.block();
    if (block.index == 0 || (!block.insts.empty() && block.insts.back()->op != Op::Phi))
      s.misuse("a phi must come first in a block that follows a label");
    s.needsVerifier = true;
    return s.wrap(s.out.phi(s.checked(type), 0).def());
  });
}

void Builder::addIncoming(Value phi, Value value, Label from) {
  State::guarded(state_, [&](State& s) {
    const ir::Value result = s.unwrap(phi);
    if (s.fn.defOf(result).op != Op::Phi) s.misuse("the first operand is not a phi");
    s.incomings.push_back({result, s.unwrap(value), s.unwrap(from).index});
  });
}

}  // namespace gcnc
