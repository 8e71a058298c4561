// Appends to the wave graph's code: instructions whose registers are settled, and the moves, spills
// and reloads that the allocator adds. Nothing that it adds changes SCC.
#pragma once

#include <span>

#include "gcnc/amdgcn/exec/mask_opcodes.h"
#include "gcnc/amdgcn/regalloc/spills.h"

namespace gcnc::regalloc {

// Where a unit's value can be had from: a register, a slot, or its defining constant.
class Location {
 public:
  static Location inRegister(unsigned code) { return Location(code); }
  static Location inSlot(SlotId slot) { return Location(kRegisterCodes + slot); }
  static Location constantOf(UnitId unit) { return Location(kFirstConstant + unit); }

  bool isRegister() const { return index_ < kRegisterCodes; }
  bool isConstant() const { return index_ >= kFirstConstant; }
  isa::Reg reg() const { return {index_, 1}; }
  SlotId slot() const { return index_ - kRegisterCodes; }
  UnitId unit() const { return index_ - kFirstConstant; }
  // Registers, then slots, are numbered densely.
  uint32_t index() const { return index_; }

  bool operator==(const Location&) const = default;

 private:
  static constexpr uint32_t kFirstConstant = 1U << 31;
  explicit Location(uint32_t index) : index_(index) {}

  uint32_t index_;
};

struct Move {
  Location to;
  Location from;
  File file;
};

class CodeWriter {
 public:
  CodeWriter(abi::PassContext& ctx, const Units& units, const Budget& budget, Spills& spills);

  uint32_t position() const { return code_.size(); }
  // What is written from now on is not merged into what came before.
  uint32_t startRange() { return rangeStart_ = position(); }

  // `regs` has a register for each operand that is a value.
  void write(const ir::Inst& inst, std::span<const isa::Reg> regs);
  void write(const isa::Instruction& inst, const ir::Inst* origin = nullptr) {
    code_.push_back(inst);
    if (keepsOrigins_) graph_.origins.push_back(origin);
  }

  // Where a unit that is in no register is.
  Location homeOf(UnitId unit) const;
  void move(File file, Location to, Location from);
  void swap(File file, isa::Reg a, isa::Reg b);
  // As if all at once. Destinations differ from each other.
  void moveAll(std::span<const Move> moves);

 private:
  struct Pending {
    uint32_t readers = 0;
    const Move* writer = nullptr;
  };

  void moveFile(File file, std::span<const Move> moves);
  void breakCycle(const Move& start);
  void moveRegister(File file, isa::Reg to, isa::Reg from, uint32_t literal = 0);
  void accessSlot(File file, isa::Reg reg, const Slot& slot, bool isStore);
  void accessScratch(isa::Reg vgpr, uint32_t offset, bool isStore);
  void writeConstantAddress(const ir::Inst& inst, isa::Reg result);
  void setExec(int lanes);
  void restoreExec();
  isa::Reg spare(unsigned index, unsigned dwords);

  const isa::Target& target_;
  const abi::Frame& frame_;
  exec::WaveGraph& graph_;
  Vec<isa::Instruction>& code_;
  const Units& units_;
  const Budget& budget_;
  Spills& spills_;
  const exec::MaskOpcodes masks_;
  const bool keepsOrigins_;
  Vec<Pending> pending_;  // by location
  uint32_t rangeStart_ = 0;
  uint32_t afterWholeWave_ =
      UINT32_MAX;                   // the position after EXEC was last restored from all lanes
  uint32_t lastMove_ = UINT32_MAX;  // the position after the last move that was added
  int execLanes_ = 0;
};

}  // namespace gcnc::regalloc
