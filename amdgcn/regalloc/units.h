// The function as the allocator sees it: values broken into units of one dword.
//
// Unmerge costs nothing, since its results are the units of its operand. Nor does a Merge whose
// pieces can be defined straight into the units of its result, or are consecutive units already.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "gcnc/amdgcn/abi/machine_op.h"
#include "gcnc/amdgcn/abi/pass_context.h"
#include "gcnc/amdgcn/exec/wave_graph.h"
#include "gcnc/support/error.h"

namespace gcnc::regalloc {

using UnitId = uint32_t;
inline constexpr UnitId kNoUnit = UINT32_MAX;
inline constexpr unsigned kUnitBits = 23;
inline constexpr uint32_t kMostUnits = 1U << kUnitBits;
// A register is known by its operand code.
inline constexpr uint16_t kNoRegister = UINT16_MAX;
inline constexpr unsigned kMaxTuple = 16;

enum class File : uint8_t {
  Scalar,
  Vector,
  WholeWave,  // VGPRs that are set apart, since they are written in inactive lanes too
};
inline constexpr unsigned kFileCount = 3;

// A number of units for each file.
using Pressure = std::array<uint32_t, kFileCount>;

constexpr unsigned alignmentOf(File file, unsigned dwords) {
  return file != File::Scalar || dwords == 1 ? 1 : dwords == 2 ? 2 : 4;
}

struct Unit {
  const ir::Inst* constantMove = nullptr;  // its definition, if repeating that brings it back
  UnitId follows = kNoUnit;                // the phi whose register it would like to share
  uint32_t block = 0;                      // where it is first defined
  uint16_t hint = kNoRegister;
  // Its place among the units of one value, which should be given consecutive registers.
  uint8_t groupOffset = 0;
  uint8_t groupSize = 1;
  File file = File::Scalar;
  bool isUsed = false;
  bool isLocalMask = false;  // a lane mask from the vector unit that is used in its own block only
};

struct Phi {
  // kNoUnit if the operand is undefined.
  UnitId source(unsigned predSlot) const {
    const ir::Operand operand = inst->uses()[predSlot];
    return operand.isValue() ? operand.bits + offset : kNoUnit;
  }

  const ir::Inst* inst;
  UnitId unit;
  uint32_t offset;
};

// A piece of a sparse bit set.
struct UnitWord {
  uint64_t bits;
  uint32_t index;
};

struct UnitBlock {
  std::span<Phi> phis;
  // A value operand holds its first unit, and in `reg` its size. Inst::mark has a bit for each
  // unit that the instruction reads, in order, which is set if the unit dies there.
  std::span<ir::Inst*> insts;
  // Without the units that are only passing through an enclosing loop.
  std::span<const UnitWord> liveIn;
  UnitId firstUnit = 0;
  Pressure entryPressure{};  // after the phis
  Pressure peakPressure{};   // for a header, of its whole loop
  uint32_t endOfLoads = 0;   // the index after its last load
};

// Operand::marks.
inline constexpr uint8_t kFixed = 1;      // `reg` also says where the operand must be
inline constexpr uint8_t kRedefines = 2;  // of a result: a mask that was assigned before

inline unsigned sizeOf(ir::Operand operand) { return abi::regOf(operand).dwords(); }

struct Units {
  explicit Units(Arena& arena) : all(arena) {}

  Unit& operator[](UnitId id) { return all[id]; }
  const Unit& operator[](UnitId id) const { return all[id]; }

  uint32_t vgprPressure() const {
    return pressure[static_cast<unsigned>(File::Vector)] +
           pressure[static_cast<unsigned>(File::WholeWave)];
  }

  Vec<Unit> all;
  std::span<UnitBlock> blocks;
  // The first units are the input SGPRs, then the input VGPRs, in the order of their registers.
  uint32_t inputCount = 0;
  // Registers that hold inputs or results lie below these.
  uint16_t pinnedSgprs = 0;
  uint16_t pinnedVgprs = 0;
  uint32_t instCount = 0;
  bool usesScratch = false;
  Pressure pressure{};  // the most units that are live at once
};

// Rewrites the operands of the graph's instructions.
Units numberUnits(abi::PassContext& ctx);

// Fills in UnitBlock::liveIn, Inst::mark, Unit::isUsed and the pressures.
void findLiveness(const ir::Function& fn, const exec::WaveGraph& graph, Units& units,
                  Arena& scratch);

// Calls `visit(phi, source)` for the phis that get an operand on an edge of `file`'s graph.
template <typename Visit>
void forEachPhiOperand(const Units& units, const exec::WaveBlock& from, const exec::WaveBlock& to,
                       bool isLaneEdge, Visit visit) {
  const std::span<Phi> phis = units.blocks[to.index].phis;
  if (phis.empty() || from.source == nullptr) return;
  const unsigned slot = from.source->predSlots[from.source->succs[0] == to.source ? 0 : 1];
  for (const Phi& phi : phis) {
    const UnitId source = phi.source(slot);
    if (source != kNoUnit && (units[phi.unit].file == File::Vector) == isLaneEdge)
      visit(phi, source);
  }
}

}  // namespace gcnc::regalloc
