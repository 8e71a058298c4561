// The state of a run and of each of its waves, and the units that execute instructions on it.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "gcnc/sim/code.h"
#include "gcnc/sim/counters.h"
#include "gcnc/sim/simulator.h"

namespace gcnc::sim {

// Fields of the MODE register.
namespace mode {
inline constexpr abi::RegisterField kRounding{0, 4};
inline constexpr uint32_t kHalvesTowardZero = 0xc;  // a value of that
inline constexpr abi::RegisterField kDenormals{4, 4};
inline constexpr abi::RegisterField kDenormals32{4, 2};  // bit 0 keeps inputs, bit 1 results
inline constexpr abi::RegisterField kDenormals16And64{6, 2};
inline constexpr abi::RegisterField kDx10Clamp{8};
inline constexpr abi::RegisterField kIeee{9};
inline constexpr abi::RegisterField kIndexing{27};
}  // namespace mode

// Fields of M0 while VGPRs are indexed.
namespace indexing {
inline constexpr abi::RegisterField kIndex{0, 8};
inline constexpr abi::RegisterField kOperands{12, 4};  // the three sources, then the result
}  // namespace indexing

// Calls `body` with the number of each set bit.
template <typename Body>
[[gnu::always_inline]] inline void forEachLane(uint64_t lanes, Body body) {
  for (; lanes != 0; lanes &= lanes - 1) body(static_cast<unsigned>(std::countr_zero(lanes)));
}

// What all waves of a run share.
struct Launch {
  Launch(const Code& program, const EntryPoint& entryPoint, Memory& buffers,
         const Options& settings);

  std::vector<uint8_t>& region(Region which) { return regions[static_cast<unsigned>(which)]; }
  // Gives the number from which `junkAt` tells what it wrote.
  uint64_t fillWithJunk(std::span<std::byte> bytes);
  uint64_t junk() {
    junkState = junkState * 0xd1342543de82ef95 + 1;
    return junkState ^ junkState >> 32;
  }

  const Code& code;
  const EntryPoint& entry;
  Memory& memory;
  const Options& options;
  isa::Target target;
  RegisterCounts allocated;
  uint32_t scratchBytesPerLane;
  unsigned occupancy;
  std::array<std::vector<uint8_t>, kRegionCount> regions;  // each wave has its own scratch
  std::vector<uint8_t> lds;                                // of the workgroup that is running
  std::span<const std::vector<Attribute>> primitives;
  std::vector<Export> exports;
  Statistics statistics;
  uint64_t junkState;
};

class Wave {
 public:
  enum class State : uint8_t { Running, AtBarrier, Ended, FellThrough };

  Wave(Launch& owner, unsigned indexInWorkgroup);

  // Fills registers and scratch with junk, and goes to the entry point.
  void restart(uint64_t initialExec);
  // Runs until the state changes, or for at most `steps` instructions.
  void run(unsigned steps);

  // A scalar register, or a constant as an operand of this kind reads it.
  uint64_t read(const isa::Instruction& inst, isa::Reg reg, isa::OperandKind kind) const;
  uint64_t read(isa::Reg reg) const { return read({}, reg, isa::OperandKind::B32); }
  void write(isa::Reg reg, uint64_t value);
  uint64_t exec() const {
    const uint64_t high = target.waveSize == 64 ? scalars[isa::kExecCode + 1] : 0;
    return scalars[isa::kExecCode] | high << 32;
  }
  uint32_t& m0() { return scalars[isa::kM0Code]; }
  Lanes& lanes(isa::Reg reg, unsigned dword = 0) {
    return vgprs[reg.code() - isa::kFirstVgprCode + dword];
  }

  uint64_t nextAddress() const { return addressOf(Region::Program) + current_->nextOffset; }
  void jumpTo(uint64_t address);
  void start(EventKind kind, isa::Reg written, const std::array<isa::Reg, 5>& held = {});
  void startVectorMemory(const isa::Instruction& inst);
  void wait(Counter counter, unsigned count);

  // Stops if `inst` touches a register that is not declared, or not yet free.
  void checkRegisters(const isa::Instruction& inst, RegisterCounts reach);
  // Whether a lane of a VGPR is still as `restart` left it.
  bool holdsJunk(isa::Reg reg, unsigned lane) const;
  // Stops if the lane is in a pixel wave only to help its quad.
  void requireLive(unsigned lane) const {
    if ((helperLanes_ >> lane & 1) != 0)
      stop("lane {} has no pixel, and must have no effect", lane);
  }

  Launch& launch;
  const isa::Target& target;
  const unsigned index;
  const uint32_t scratchOffset;  // from kScratchAddress
  State state = State::Running;
  std::array<uint32_t, isa::kXnackMaskCode + 2> scalars{};  // by operand code
  bool scc = false;
  uint32_t mode = 0;
  std::vector<Lanes> vgprs;
  std::vector<uint8_t> scratch;
  uint64_t clock = 0;

 private:
  void execute(const isa::Instruction& inst, RegisterCounts reach);
  void executeIndexed(isa::Instruction inst);
  void trace();

  const Step* current_ = nullptr;
  const Step* next_ = nullptr;
  RegisterCounts reached_;
  Counters counters_;
  uint64_t busyCycles_ = 0;
  uint64_t vgprJunk_ = 0;
  uint64_t helperLanes_ = 0;
};

void executeScalar(Wave& wave, const isa::Instruction& inst);
void executeVector(Wave& wave, const isa::Instruction& inst);
// Gives false unless the opcode moves data between lanes.
bool executeCrossLane(Wave& wave, const isa::Instruction& inst);
void executeMemory(Wave& wave, const isa::Instruction& inst);
void executeImage(Wave& wave, const isa::Instruction& inst);
void executeExport(Wave& wave, const isa::Instruction& inst);
// Stops if a vertex or pixel wave has ended without the exports that the hardware waits for.
void checkFinalExports(const Launch& launch);

[[noreturn]] inline void stopAsUnknown() { stop("the simulator does not know this instruction"); }

}  // namespace gcnc::sim
