// The operations that a wave has started and not yet waited for. Their effects happen at once;
// what is kept here is which registers the hardware could still be writing or reading.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "gcnc/amdgcn/isa/instruction.h"
#include "gcnc/amdgcn/isa/target.h"

namespace gcnc::sim {

enum class Counter : uint8_t { Vm, Exp, Lgkm, Vs };

// Events of one kind complete in order, except for ScalarMemory and UnorderedFlat.
enum class EventKind : uint8_t {
  VectorMemory,
  VectorStore,  // from gfx10
  StoreData,    // gfx6 reads it late
  Lds,
  UnorderedFlat,  // a flat access to LDS before gfx10
  ScalarMemory,
  ColorExport,
  PositionExport,
  ParameterExport,
};

inline bool usesSampler(const isa::OpcodeInfo& info) {
  return info.format == isa::Format::Mimg && info.src[3].exists();
}

struct Event {
  EventKind kind;
  bool isSampled = false;  // its result may land before or after that of a plain load
  isa::Reg written;
  std::array<isa::Reg, 5> held{};  // read late, so they must not be overwritten
  uint32_t offset = 0;             // of the instruction
  uint64_t doneAt = 0;             // in cycles
};

class Counters {
 public:
  void clear();
  // Both give the cycle until which the wave stalls, which a full counter also makes it do.
  uint64_t start(const Event& event, isa::Gen gen);
  uint64_t wait(Counter counter, unsigned count);

  // Stops if `inst` touches a register too early.
  void check(const isa::Instruction& inst, const isa::Target& target) const {
    if (busyRegisters_ != 0) checkOperands(inst, target);
  }

 private:
  static constexpr unsigned kCodeCount = isa::kXnackMaskCode + 2;

  void checkOperands(const isa::Instruction& inst, const isa::Target& target) const;
  bool isBusy(isa::Reg reg) const;
  void checkAccess(const isa::Instruction& inst, isa::Reg reg, bool writes) const;
  void mark(const Event& event, int change);

  std::array<std::vector<Event>, 4> pending_;  // by counter, oldest first
  std::array<uint16_t, kCodeCount> users_{};   // how many pending events name each register
  int busyRegisters_ = 0;
};

}  // namespace gcnc::sim
