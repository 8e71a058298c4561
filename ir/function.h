// Functions and modules. Everything in them lives in one arena.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "gcnc/ir/block.h"
#include "gcnc/ir/inst.h"
#include "gcnc/ir/signature.h"
#include "gcnc/support/vec.h"

namespace gcnc::ir {

// What is known of the bits of a scalar of at most 64 bits. All zero claims nothing.
struct BitFacts {
  uint8_t leadingZeros = 0;
  uint8_t signCopies = 0;  // bits below the sign bit that equal it
  uint8_t trailingZeros = 0;
};

// A value fills type.dwords() registers, and the bits above its width are junk. An s1 is a lane
// mask instead, which in the SGPR bank is all ones or all zeros.
struct ValueInfo {
  Inst* def = nullptr;
  Type type;
  Bank bank : 2;  // None at first; g++ 12 rejects an initializer here
  bool isDivergent : 1 = false;
  bool hasClass : 1 = false;  // a machine instruction names it, so MIR shows a register class
  BitFacts facts;
};
static_assert(sizeof(ValueInfo) == 16);

struct StackObject {
  uint32_t bytes = 0;
  uint32_t align = 4;
};

struct Global {
  std::string_view name;
  AddressSpace space = AddressSpace::Local;
  uint32_t bytes = 0;  // zero for LDS whose size is given at dispatch
  uint32_t align = 4;
  std::span<const uint8_t> data;  // the contents of a constant table
};

// Turns an Inst::origin into words. Each front end has its own kind of place.
class OriginNamer {
 public:
  struct Place {
    std::string text;   // such as "%3 = add i32 %1, %2" or "word 117"; may be empty
    uint32_t line = 0;  // zero if the input has no lines
  };
  virtual Place describe(uint32_t origin) const = 0;

 protected:
  ~OriginNamer() = default;
};

class Function;

struct Module {
  explicit Module(Arena& arena) : arena(arena), functions(arena), globals(arena) {}

  Function& addFunction(std::string_view name);

  Arena& arena;
  Vec<Function*> functions;
  Vec<Global> globals;
  const OriginNamer* origins = nullptr;  // without one, an origin counts the builder's calls
};

// How far down the pipeline a function has come.
enum class Stage : uint8_t { Generic, Legalized, BanksAssigned, Selected };

class Function {
 public:
  Function(Module& module, std::string_view name);

  Block& addBlock();
  // The new record lies in no block, and its operands are empty.
  Inst& newInst(Op op, unsigned defCount, unsigned useCount) {
    Inst& inst = allocateInst(op, defCount, useCount);
    for (Operand& use : inst.uses()) new (&use) Operand;
    return inst;
  }
  // The same, with operands.
  Inst& newInst(Op op, unsigned defCount, std::span<const Operand> uses) {
    Inst& inst = allocateInst(op, defCount, uses.size());
    Operand* next = inst.uses().data();
    for (const Operand& use : uses) new (next++) Operand(use);
    return inst;
  }
  // Invalidates references to ValueInfo.
  Value newValue(Type type, Inst* def = nullptr) {
    ValueInfo& info = values_.emplace_back();
    info.def = def;
    info.type = type;
    return {values_.size() - 1};
  }

  // Equal constants are one value. `type` has at most 64 bits; excess `bits` are dropped.
  Value constant(Type type, uint64_t bits) { return intern(Op::Constant, type, bits); }
  Value undef(Type type) { return intern(Op::Undef, type, 0); }

  // Counts the unused id zero, so it is the size for a side table.
  uint32_t valueCount() const { return values_.size(); }
  void reserveValues(uint32_t count) { values_.reserveExactly(count); }
  ValueInfo& info(Value value) { return values_[value.id]; }
  const ValueInfo& info(Value value) const { return values_[value.id]; }
  Type typeOf(Value value) const { return info(value).type; }
  Inst& defOf(Value value) const { return *info(value).def; }
  bool isConstant(Value value) const { return defOf(value).op == Op::Constant; }
  bool isUndef(Value value) const { return defOf(value).op == Op::Undef; }
  std::optional<uint64_t> constantOf(Value value) const {
    return isConstant(value) ? std::optional(defOf(value).aux) : std::nullopt;
  }

  Block& entry() const { return *blocks[0]; }

  Module& module;
  Arena& arena;
  std::string_view name;
  Attributes attributes;
  Vec<Parameter> parameters;
  Vec<Parameter> results;
  Vec<Block*> blocks;
  Vec<Type> variables;
  Vec<StackObject> stackObjects;
  // Physical registers that MIR text lists as live at entry, whether or not anything reads them.
  std::span<const Operand> liveIns;
  Stage stage = Stage::Generic;
  bool hasCanonicalCfg = false;  // whoever changes an edge clears it
  // Return's operands are dwords in fixed registers, and a GlobalValue's aux is a byte offset.
  bool hasLoweredConvention = false;
  bool mayUseResources = true;  // expandToLoops() clears it if it meets no buffer or image

 private:
  Inst& allocateInst(Op op, unsigned defCount, unsigned useCount) {
    void* memory = arena.allocate(sizeof(Inst) + (defCount + useCount) * sizeof(Operand));
    Inst* inst = new (memory) Inst{.op = op,
                                   .defCount = static_cast<uint16_t>(defCount),
                                   .useCount = static_cast<uint16_t>(useCount)};
    for (Operand& def : inst->defs()) new (&def) Operand;
    return *inst;
  }
  Value intern(Op op, Type type, uint64_t bits);
  Value& internSlot(Op op, Type type, uint64_t bits);

  Vec<ValueInfo> values_;
  std::span<Value> interned_;  // open addressing; at most half full
  uint32_t internedCount_ = 0;
};

}  // namespace gcnc::ir
