// What each dword of each selected value is, in terms that copying it does not change.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "gcnc/amdgcn/exec/wave_graph.h"
#include "gcnc/amdgcn/isa/target.h"

namespace gcnc::check {

// The lanes of a VGPR or of a scratch dword that are meant. Scalars count as All.
enum class Lanes : uint8_t { Active, First, All };

struct Content {
  enum class Kind : uint8_t {
    Undefined,
    Value,         // `id` is the value's
    Constant,      // `id` is the bits
    Input,         // what the register with the code `id` held at entry
    CallersLanes,  // the same, in the lanes that the caller has disabled too
    Special,       // a copy of EXEC or another register that is never allocated; `id` is its code
  };

  bool operator==(const Content&) const = default;

  uint32_t id = 0;
  uint16_t dword = 0;
  Kind kind = Kind::Undefined;
};

std::string toString(Content content, isa::Gen gen);

// Whether it only copies whole dwords of its one source.
bool isPlainMove(const isa::Instruction& inst);
// What a plain move's result gets from a source that is no allocatable register; else Undefined.
Content contentFromNowhere(const isa::Instruction& move, unsigned dword, const isa::Target& target);

class Contents {
 public:
  Contents(const ir::Function& fn, const exec::WaveGraph& graph, const isa::Target& target,
           Arena& scratch);

  Content of(ir::Operand operand, unsigned dword) const {
    return operand.isValue() ? contents_[values_[operand.bits].first + dword] : Content();
  }
  unsigned dwordsOf(ir::Operand operand) const { return fn_.typeOf(operand.value()).dwords(); }
  // All, or Active for a VGPR that means nothing in inactive lanes.
  Lanes lanesOf(ir::Value value) const { return values_[value.id].lanes; }
  // The phi of `block` that defines `content`, or null.
  const ir::Inst* phiFor(Content content, const exec::WaveBlock& block) const;
  // Whether the allocator may do the instruction's work with any moves, anywhere, or with none.
  bool needsNoCode(const ir::Inst& inst) const;

  // Numbers the contents of the kind Value.
  uint32_t count() const { return contents_.size(); }
  uint32_t indexOf(Content content) const { return values_[content.id].first + content.dword; }

 private:
  struct ValueRecord {
    const ir::Inst* def = nullptr;
    uint32_t block = 0;
    uint32_t first = 0;  // in contents_
    Lanes lanes = Lanes::All;
    bool isAssignedAgain = false;
  };

  void addResults(const ir::Inst& inst, uint32_t block);
  void resolve(const ir::Inst& inst);
  Content constantOf(const ir::Inst& inst, unsigned dword) const;

  const ir::Function& fn_;
  const isa::Target& target_;
  std::span<ValueRecord> values_;
  Vec<Content> contents_;
};

}  // namespace gcnc::check
