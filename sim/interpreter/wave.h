// The state of a dispatch and of each of its waves.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "gcnc/sim/interpreter/interpreter.h"
#include "gcnc/sim/interpreter/lanes.h"
#include "gcnc/sim/interpreter/plan.h"

namespace gcnc::sim {

// Thrown to stop the run; Outcome::fault says why.
struct InterpreterFault {};

// LDS or scratch.
struct MarkedBytes {
  // New bytes are undefined.
  void resize(size_t size) {
    bytes.resize(size, static_cast<uint8_t>(kJunk.bits));
    undefined.resize(size, UINT8_MAX);
  }

  std::vector<uint8_t> bytes;
  std::vector<uint8_t> undefined;
};

// Gives the module's globals their addresses, for as long as it lives.
class InterpreterDispatch {
 public:
  InterpreterDispatch(const ir::Function& fn, const KernelLaunch& launch, Memory& memory,
                      const InterpreterOptions& options, unsigned laneCount);
  InterpreterDispatch(const InterpreterDispatch&) = delete;
  InterpreterDispatch& operator=(const InterpreterDispatch&) = delete;
  ~InterpreterDispatch();

  void startWorkgroup(std::array<uint32_t, 3> id);
  const Plan& planOf(const ir::Function& function);

  const ir::Function& fn;
  const KernelLaunch& launch;
  Memory& memory;
  const InterpreterOptions& options;
  const unsigned laneCount;  // that have cells
  Outcome outcome;
  std::vector<uint64_t> globalAddresses;
  uint64_t constantData = 0;  // of a lowered kernel, in place of its globals
  uint32_t staticLdsBytes = 0;

  std::array<uint32_t, 3> workgroupId{};
  std::array<uint32_t, 3> workgroupSize{};  // smaller at the edge of the grid
  MarkedBytes lds;

 private:
  std::unordered_map<const ir::Function*, Plan> plans_;
};

class InterpreterWave {
 public:
  // `arguments` has a list for each lane, or one for all.
  InterpreterWave(InterpreterDispatch& dispatch, uint32_t firstWorkitem, unsigned activeLanes,
                  std::span<const std::vector<Bits>> arguments);

  bool isDone() const { return calls_.empty(); }
  // To the next barrier or the end.
  void run();

  std::vector<std::vector<Bits>> results;  // of each lane

 private:
  struct Call {
    const Plan& plan;
    std::vector<Cell> cells;
    std::vector<uint64_t> waiting;  // the lanes at the start of each block
    std::vector<uint32_t> stackAddresses;
    size_t callerScratchBytes = 0;
    size_t stop = 0;
    uint32_t position = 0;  // of the next instruction in the stop's block
    uint64_t lanes = 0;     // zero between blocks
  };
  // Somewhere in memory. Global memory keeps its marks in the Outcome.
  struct Location {
    uint8_t* bytes;
    uint8_t* undefined;
    uint64_t address;  // `bytes` is null past the end of a buffer: loads give zero, stores vanish
  };

  static const ir::Inst& currentInst(const Call& call) {
    return *call.plan.stops[call.stop].block->insts[call.position - 1];
  }
  static LaneValues view(Call& call, ir::Value value) {
    return call.plan.view(value, call.cells.data());
  }
  LaneValues view(ir::Value value) const { return calls_.back().plan.view(value, cells_); }
  std::string describe(std::string_view problem) const;
  [[noreturn]] void fault(std::string_view problem);
  void noteUndefinedBehavior(std::string_view problem);

  // Control flow: wave.cc.
  void enter(const ir::Function& fn, uint64_t lanes);
  void leave();
  bool findBlock(Call& call);
  void checkScalarOperands(const ir::Inst& inst, LaneSet lanes);
  void branch(const ir::Block& from, unsigned successor, uint64_t lanes);
  void runTerminator(const ir::Inst& inst, LaneSet lanes);
  void runWholeWave(const ir::Inst& inst, LaneSet lanes);

  // Everything that stays within its block: wave_values.cc.
  void execute(const ir::Inst& inst, LaneSet lanes);
  void runCopy(const ir::Inst& inst, LaneSet lanes);
  void runPieces(const ir::Inst& inst, LaneSet lanes);
  void readArgument(const ir::Inst& inst, size_t index, LaneSet lanes);
  uint32_t inputRegister(unsigned code, unsigned lane) const;
  uint32_t workitemId(unsigned axis, unsigned lane) const;
  void record(ir::Value value, LaneSet lanes);
  Cell systemValue(const ir::Inst& inst, unsigned lane) const;

  // Memory: wave_memory.cc.
  void runMemoryOperation(const ir::Inst& inst, LaneSet lanes);
  void runAddressSpaceCast(const ir::Inst& inst, LaneSet lanes);
  void runAtomic(const ir::Inst& inst, unsigned lane);
  void runBlockMove(const ir::Inst& inst, unsigned lane);
  Location locate(const ir::Inst& inst, unsigned operand, unsigned lane, uint64_t size);
  Location locateInBuffer(const ir::Inst& inst, unsigned lane, uint64_t size);
  Cell read(const Location& location, uint64_t offset, unsigned size) const;
  void write(const Location& location, uint64_t offset, unsigned size, Cell cell);
  void load(const Location& location, unsigned bits, const LaneValues& to, unsigned lane) const;
  void store(const Location& location, unsigned bits, const LaneValues& from, unsigned lane);

  InterpreterDispatch& dispatch_;
  const uint32_t firstWorkitem_;
  const std::span<const std::vector<Bits>> arguments_;
  size_t registersRead_ = 0;
  ir::FloatMode floatMode_;
  std::deque<Call> calls_;
  Cell* cells_ = nullptr;  // of the innermost call, or their copy for the whole wave
  std::vector<MarkedBytes> scratch_;
  std::vector<Cell> phiCells_;
  uint64_t instructions_ = 0;
};

}  // namespace gcnc::sim
