#include "gcnc/ir/function.h"

#include <algorithm>
#include <bit>

#include "gcnc/support/bits.h"

namespace gcnc::ir {
namespace {

BitFacts factsOfConstant(uint64_t bits, unsigned width) {
  const uint64_t top = bits << (64 - width);
  const unsigned zeros = std::min<unsigned>(std::countl_zero(top), width);
  const unsigned ones = std::countl_one(top);
  return {static_cast<uint8_t>(zeros), static_cast<uint8_t>(std::max(zeros, ones) - 1),
          static_cast<uint8_t>(std::min<unsigned>(std::countr_zero(bits), width))};
}

}  // namespace

Function& Module::addFunction(std::string_view name) {
  return *functions.push_back(arena.make<Function>(*this, name));
}

Function::Function(Module& module, std::string_view name)
    : module(module),
      arena(module.arena),
      name(arena.copy(name)),
      parameters(arena),
      results(arena),
      blocks(arena),
      variables(arena),
      stackObjects(arena),
      values_(arena, 256),
      interned_(arena.array<Value>(64)) {
  values_.push_back({});
}

Block& Function::addBlock() {
  Block* block = arena.make<Block>(arena);
  block->index = blocks.size();
  return *blocks.push_back(block);
}

Value& Function::internSlot(Op op, Type type, uint64_t bits) {
  constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
  const uint64_t key = bits + (uint64_t{std::bit_cast<uint32_t>(type)} << 20);
  const size_t mask = interned_.size() - 1;
  for (size_t slot = key * kGoldenRatio >> std::countl_zero(mask);; slot = (slot + 1) & mask) {
    Value& value = interned_[slot];
    if (!value) return value;
    const ValueInfo& known = info(value);
    if (known.type == type && known.def->aux == bits && known.def->op == op) return value;
  }
}

Value Function::intern(Op op, Type type, uint64_t bits) {
  bits &= lowBits(type.bits());
  Value& slot = internSlot(op, type, bits);
  if (slot) return slot;

  Inst& inst = newInst(op, 1, 0);
  const Value value = newValue(type, &inst);
  slot = value;
  inst.aux = bits;
  inst.defs()[0] = value;
  info(value).bank = Bank::Sgpr;
  if (op == Op::Constant && !type.isVector())
    info(value).facts = factsOfConstant(bits, type.bits());

  if (++internedCount_ * size_t{2} > interned_.size()) {
    for (const Value old : std::exchange(interned_, arena.array<Value>(interned_.size() * 4))) {
      if (old) internSlot(defOf(old).op, typeOf(old), defOf(old).aux) = old;
    }
  }
  return value;
}

}  // namespace gcnc::ir
