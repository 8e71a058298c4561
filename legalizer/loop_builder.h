// The builder for expansions that branch, and the expansions themselves.
#pragma once

#include <array>

#include "gcnc/amdgcn/isa/target.h"
#include "gcnc/ir/cfg_edit.h"
#include "gcnc/legalizer/formula.h"

namespace gcnc::legalizer {

// The current block keeps the outgoing edges of the original one, for its terminator to follow.
class LoopBuilder final : public Builder {
 public:
  using Builder::Builder;

  template <size_t Count>
  struct Iteration {
    std::array<Expr, Count> next;
    Int repeats;
  };

  // Runs `body` at least once. It maps the carried values to an Iteration, and must not branch.
  // Returns the values that the last iteration left.
  template <size_t Count, typename Body>
  std::array<Expr, Count> doWhile(const std::array<Expr, Count>& initial, Body body) {
    ir::Block& exit = addContinuation();
    ir::Block& loop = fn.addBlock();
    emitter.br(loop);
    emitter.appendTo(loop);
    std::array<Expr, Count> carried;
    for (size_t i = 0; i < Count; ++i) carried[i] = expr(emitter.phi(initial[i].type(), 2).def());
    const Iteration<Count> iteration = body(carried);
    for (size_t i = 0; i < Count; ++i) {
      carried[i].def().uses()[0] = initial[i];
      carried[i].def().uses()[1] = iteration.next[i];
    }
    emitter.brCond(iteration.repeats.value, loop, exit);
    emitter.appendTo(exit);
    return iteration.next;
  }

  template <typename Then>
  void ifThen(Int condition, Then then) {
    ir::Block& join = addContinuation();
    ir::Block& taken = fn.addBlock();
    emitter.brCond(condition.value, taken, join);
    emitter.appendTo(taken);
    then();
    emitter.br(join);
    emitter.appendTo(join);
  }

  // The value that the chosen arm returns. Either arm may branch.
  template <typename Then, typename Else>
  Expr choose(Int condition, Then then, Else otherwise) {
    ir::Block& join = addContinuation();
    ir::Block& taken = fn.addBlock();
    ir::Block& notTaken = fn.addBlock();
    emitter.brCond(condition.value, taken, notTaken);
    const auto arm = [&](ir::Block& block, auto body) {
      emitter.appendTo(block);
      const Expr value = body();
      emitter.br(join);
      return value;
    };
    const std::array<Expr, 2> values{arm(taken, then), arm(notTaken, otherwise)};
    emitter.appendTo(join);
    Inst& phi = emitter.phi(values[0].type(), 2);
    std::copy(values.begin(), values.end(), phi.uses().begin());
    return expr(phi.def());
  }

  // The block that takes over the outgoing edges.
  ir::Block& addContinuation() {
    ir::Block& next = fn.addBlock();
    ir::moveSuccessors(fn, emitter.block(), next);
    fn.hasCanonicalCfg = false;
    return next;
  }
};

// loop_memory.cc
void expandBlockAccess(LoopBuilder& b, const Inst& inst);
Expr emulateAtomic(LoopBuilder& b, const Inst& inst);
Expr emulateResourceAtomic(LoopBuilder& b, const Inst& inst);

// loop_arithmetic.cc: both take scalars.
Int divideBitByBit(LoopBuilder& b, Op op, Int dividend, Int divisor);
Float floatRemainder(LoopBuilder& b, Float x, Float y, uint16_t flags);

}  // namespace gcnc::legalizer
