#include "gcnc/amdgcn/regalloc/budget.h"

#include <algorithm>

namespace gcnc::regalloc {
namespace {

using isa::Reg;

// Enough for the operands and results of any instruction that runs in whole-wave mode.
constexpr unsigned kFewestWholeWaveVgprs = 10;
// Where VGPRs are plenty. Those that no spill uses cost nothing.
constexpr unsigned kMostLaneVgprs = 16;

}  // namespace

Budget::Budget(const abi::PassContext& ctx, const Units& units, bool spills) : spills(spills) {
  const abi::Frame& frame = ctx.frame;
  const bool isCallable = frame.ending == abi::Ending::Return;
  RegSet& sgprs = allocatable[static_cast<unsigned>(File::Scalar)];
  RegSet& vgprs = allocatable[static_cast<unsigned>(File::Vector)];
  sgprs.addRange(0, frame.sgprLimit);
  vgprs.addRange(isa::kFirstVgprCode, isa::kFirstVgprCode + frame.vgprLimit);
  for (unsigned index = 0; isCallable && index < isa::kVgprCount; ++index) {
    if (abi::isPreservedSgpr(index) && index < isa::kVccCode) sgprs.remove(index);
    if (abi::isPreservedVgpr(index)) vgprs.remove(isa::kFirstVgprCode + index);
  }
  if (spills || units.usesScratch || frame.stackBytes != 0) {
    for (unsigned index = 0; index < frame.scratchDescriptor.dwords(); ++index) {
      sgprs.remove(frame.scratchDescriptor.code() + index);
    }
  }

  const unsigned spareCount = spills ? 3 : 2;
  unsigned spare = (frame.sgprLimit - spareCount) & ~1U;
  while (spare > units.pinnedSgprs && !sgprs.hasAll(spare, spareCount)) spare -= 2;
  if (spare < units.pinnedSgprs || !sgprs.hasAll(spare, spareCount)) throw OutOfRegisters();
  spareSgprs = Reg::sgpr(spare, spareCount);
  for (unsigned code = spare; code < frame.sgprLimit; ++code) sgprs.remove(code);

  const unsigned wholeWavePressure = units.pressure[static_cast<unsigned>(File::WholeWave)];
  unsigned poolSize =
      wholeWavePressure == 0 ? 0 : std::min(wholeWavePressure + 2, kFewestWholeWaveVgprs);
  unsigned laneCount = 0;
  if (spills) {
    if (poolSize != 0) poolSize = std::min(wholeWavePressure + 6, kFewestWholeWaveVgprs);
    // Slots last longer than the pressure that calls for them. What does not fit goes to scratch.
    const unsigned pressure = units.pressure[static_cast<unsigned>(File::Scalar)];
    const unsigned excess = pressure - std::min(pressure, countOf(File::Scalar));
    laneCount = std::min<unsigned>(1 + 2 * excess / ctx.target.waveSize, frame.vgprLimit / 16);
    const unsigned taken = units.vgprPressure() + kMaxTuple;
    if (!isCallable && taken < frame.vgprLimit)
      laneCount = std::max(laneCount, std::min(kMostLaneVgprs, (frame.vgprLimit - taken) / 2));
  }

  // Low registers add the least to the count.
  const std::span<Reg> apart =
      ctx.scratch.uninitialized<Reg>(poolSize + (spills ? 2 + laneCount : 0));
  unsigned code = isa::kFirstVgprCode + units.pinnedVgprs;
  for (Reg& reg : apart) {
    if (!isCallable && &reg == apart.data() + poolSize) {
      const unsigned end = isa::kFirstVgprCode + frame.vgprLimit;
      firstMovableVgpr = code = std::max<unsigned>(code, end - (apart.size() - poolSize));
    }
    while (code < kRegisterCodes && !vgprs.has(code)) ++code;
    if (code == kRegisterCodes) throw OutOfRegisters();
    vgprs.remove(code);
    reg = Reg(code, 1);
  }
  wholeWaveVgprs = apart;
  for (const Reg reg : apart.first(poolSize)) {
    allocatable[static_cast<unsigned>(File::WholeWave)].add(reg.code());
  }
  if (spills) {
    dataVgpr = apart[poolSize];
    addressVgpr = apart[poolSize + 1];
    laneVgprs = apart.last(laneCount);
  }
}

unsigned Budget::countOf(File file) const {
  unsigned count = 0;
  for (unsigned word = 0; word < RegSet::kWords; ++word)
    count += std::popcount(of(file).word(word));
  return count;
}

}  // namespace gcnc::regalloc
