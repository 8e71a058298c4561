// Appends instructions to a block, exactly as given. Front ends and passes both build with it.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <span>

#include "gcnc/ir/function.h"

namespace gcnc::ir {

// A view of operands that can also be written as a braced list in a call.
struct Operands : std::span<const Operand> {
  using std::span<const Operand>::span;
  // NOLINTBEGIN(google-explicit-constructor)
  Operands(std::initializer_list<Operand> list) : span(list.begin(), list.size()) {}
  Operands(std::span<const Operand> operands) : span(operands) {}
  // NOLINTEND(google-explicit-constructor)
};

class Emitter {
 public:
  explicit Emitter(Function& fn) : fn(fn) {}

  Block& block() const { return *block_; }
  void appendTo(Block& block) { block_ = &block; }

  // Empties `block` and appends to it from now on. Its old instructions move to `old`, to be
  // appended again, replaced or dropped one by one.
  void rewrite(Block& block, Vec<Inst*>& old) {
    old.assign(block.insts);
    block.insts.clear();
    appendTo(block);
  }

  Inst& append(Inst& inst) {
    inst.block = block_;
    block_->insts.push_back(&inst);
    return inst;
  }

  // The results are still to be named, with define() or redefine().
  Inst& inst(Op op, unsigned defCount, Operands uses, uint64_t aux = 0, uint16_t flags = 0) {
    Inst& inst = fn.newInst(op, defCount, uses);
    inst.aux = aux;
    inst.flags = flags;
    inst.origin = origin;
    return append(inst);
  }
  Value define(Inst& inst, unsigned index, Type type) {
    const Value value = fn.newValue(type, &inst);
    inst.defs()[index] = value;
    return value;
  }
  // Makes `inst` the definition of a value that exists already.
  void redefine(Inst& inst, unsigned index, Value value) {
    inst.defs()[index] = value;
    fn.info(value).def = &inst;
  }

  Value emit(Op op, Type type, Operands uses, uint64_t aux = 0, uint16_t flags = 0) {
    return define(inst(op, 1, uses, aux, flags), 0, type);
  }

  // The operands are still to be filled in, in the order of the block's predecessors.
  Inst& phi(Type type, unsigned predCount) {
    Inst& phi = append(fn.newInst(Op::Phi, 1, predCount));
    phi.origin = origin;
    define(phi, 0, type);
    return phi;
  }

  void br(Block& target) {
    inst(Op::Br, 0, {});
    addEdge(*block_, target);
  }
  // The two targets must differ.
  void brCond(Value condition, Block& ifTrue, Block& ifFalse) {
    inst(Op::BrCond, 0, {condition});
    addEdge(*block_, ifTrue);
    addEdge(*block_, ifFalse);
  }

  Function& fn;
  uint32_t origin = 0;  // given to each new instruction

 private:
  Block* block_ = nullptr;
};

}  // namespace gcnc::ir
