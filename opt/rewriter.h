// Places pure instructions, simplified, shared with equal ones, and outside the loops in which they
// do not change. Blocks must be entered in their canonical order.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "gcnc/ir/emitter.h"
#include "gcnc/ir/function.h"
#include "gcnc/opt/hash_table.h"

namespace gcnc::opt {

// Whether what `home` computes dominates `block` without leaving a loop on the way. A value that
// left a divergent loop would differ between lanes, so it is better computed again.
inline bool isAvailable(const ir::Block* home, const ir::Block& block) {
  return home == nullptr || (home->index <= block.index && block.index < home->regionEnd);
}

// Whether the results depend on the operands alone, and computing them does no harm anywhere.
inline bool isPure(const ir::Inst& inst) {
  using namespace ir;
  return isGeneric(inst.op) && inst.op != Op::Copy && !inst.has(kModeDependent) &&
         !hasTrait(inst.op, kReads | kWrites | kEffect | kTerminator | kPinned | kConvergent);
}

// Whether most chips can fold the offset into an access through a pointer of that width.
inline bool isSmallOffset(uint64_t offset, unsigned width) {
  return width == 32 ? offset < 0x10000 : offset + 0x800 < 0x1000;
}

// A load's result and a store's data both come first in the record, and then the address.
inline ir::Value dataOf(const ir::Inst& access) { return access.operands()[0].value(); }
inline ir::Value addressOf(const ir::Inst& access) { return access.operands()[1].value(); }

// A binary operation whose second operand is a constant.
struct WithConstant {
  explicit operator bool() const { return static_cast<bool>(value); }

  ir::Value value;
  uint16_t flags = 0;
  uint64_t constant = 0;
};

class Rewriter {
 public:
  // `useCounts` only guide choices, and may be short or empty.
  Rewriter(ir::Function& fn, Arena& scratch, size_t expectedInsts, std::span<uint32_t> useCounts);

  // From now on instructions are appended to `block`.
  void enter(ir::Block& block);
  ir::Block& block() const { return emitter_.block(); }
  void append(ir::Inst& inst) { emitter_.append(inst); }
  void setOrigin(uint32_t origin) { emitter_.origin = origin; }

  // Returns a value equal to the one result of `inst`: that result itself if `inst` was placed.
  ir::Value place(ir::Inst& inst, Type type);
  // Returns `inst`, placed, or an earlier instruction that gives the same results. No rule applies.
  ir::Inst& share(ir::Inst& inst, Type type);
  // Appends to the outermost preheader in which the operands are ready, or else to the block.
  void hoist(ir::Inst& inst) { appendAhead(inst, outermostLoopToLeave(inst)); }

  ir::Value make(ir::Op op, Type type, ir::Operands uses, uint64_t aux = 0, uint16_t flags = 0);
  ir::Value make(ir::Op op, Type type, ir::Value value, uint64_t constant, uint16_t flags = 0);
  ir::Value reinterpret(ir::Value value, Type type);
  ir::Value negation(ir::Value bit) { return make(ir::Op::Xor, ir::s1, bit, 1); }
  ir::Value lowHalf(ir::Value wide) { return make(ir::Op::Trunc, ir::s32, {wide}); }
  ir::Value highHalf(ir::Value wide);

  const ir::Inst* match(ir::Value value, ir::Op op) const {
    const ir::Inst& def = fn.defOf(value);
    return def.op == op ? &def : nullptr;
  }
  WithConstant matchConstant(ir::Value value, ir::Op op) const {
    const ir::Inst& def = fn.defOf(value);
    if (def.op != op || !fn.isConstant(def.use(1))) return {};
    return {def.use(0), def.flags, fn.defOf(def.use(1)).aux};
  }
  ir::BitFacts factsOf(ir::Value value) const { return fn.info(value).facts; }
  unsigned widthOf(ir::Value value) const { return fn.typeOf(value).bits(); }
  bool hasOneUse(ir::Value value) const {
    return value.id >= useCounts_.size() || useCounts_[value.id] <= 1;
  }
  // Legal code tells types apart by size alone.
  bool isSame(Type a, Type b) const { return a == b || (isLegal && a.bits() == b.bits()); }
  // Whether facts and the rules for numbers apply.
  bool isNumber(Type type) const { return type.bits() <= 64 && (isLegal || !type.isVector()); }

  ir::Function& fn;
  const bool isLegal;  // only what selection accepts may be made

  // Set by a caller that needs what it makes ahead of the loop, whatever that costs in registers.
  bool mustHoist = false;

 private:
  struct OpenLoop {
    const ir::Loop* loop;
    unsigned hoistedDwords;  // of the values that went to its preheader
  };

  // Null if `inst` changes in the innermost loop.
  OpenLoop* outermostLoopToLeave(const ir::Inst& inst);
  bool claimRegisters(const ir::Inst& inst, OpenLoop& left);
  void appendAhead(ir::Inst& inst, const OpenLoop* left);
  ir::Value fold(const ir::Inst& inst, Type type);
  bool isEqual(const ir::Inst& known, const ir::Inst& inst, Type type) const;

  ir::Emitter emitter_;
  HashTable<ir::Inst> table_;
  std::span<uint32_t> useCounts_;
  Vec<OpenLoop> loops_;         // around the block, outermost first
  unsigned hoistedDwords_ = 0;  // of all of them
  unsigned depth_ = 0;          // of rules that are making their results
};

}  // namespace gcnc::opt
