// The register files at one point of the function: what is where, and where there is room.
#pragma once

#include <array>
#include <span>

#include "gcnc/amdgcn/regalloc/code_writer.h"

namespace gcnc::regalloc {

struct Placement {
  UnitId unit : kUnitBits;
  uint32_t code : 32 - kUnitBits;
};

// The units that are in registers at one point: those of the wave, then those of single lanes.
struct Snapshot : std::span<const Placement> {
  std::span<const Placement> along(bool isLaneEdge) const {
    return isLaneEdge ? subspan(waveCount) : first(waveCount);
  }

  uint32_t waveCount = 0;
};

class Registers {
 public:
  Registers(const abi::PassContext& ctx, const Units& units, const Budget& budget, Spills& spills,
            CodeWriter& writer);

  // The point, for the choice of what to spill.
  const exec::WaveBlock* block = nullptr;
  uint32_t position = 0;

  uint16_t codeOf(UnitId unit) const { return states_[unit].code; }
  bool isFree(unsigned code) const { return !occupied_.has(code); }
  bool isUsable(File file, unsigned code) const { return budget_.of(file).has(code); }
  bool holdsTuple(UnitId first, unsigned size) const {
    return codeOf(first) != kNoRegister && (size == 1 || isWholeTuple(first, size));
  }

  // Takes a register over from the end of another block.
  void restore(UnitId unit, unsigned code) {
    states_[unit].code = code;
    owners_[code] = unit;
    occupied_.add(code);
  }
  // Gives a register to a unit that is being defined, and steers its neighbours and its phi there.
  void define(UnitId unit, unsigned code);
  void release(UnitId unit) {
    const uint16_t code = std::exchange(states_[unit].code, kNoRegister);
    if (code != kNoRegister) occupied_.remove(code);
  }
  void releaseAll();
  void spill(UnitId unit);
  Snapshot snapshot(Arena& arena) const;
  void expireReservations();
  void reserve(unsigned code, uint32_t untilBlock);

  // Registers that the current instruction uses. Nothing moves into or out of them.
  void lock(unsigned code, unsigned size) {
    size == 1 ? locked_.add(code) : locked_.addRange(code, code + size);
  }
  void unlockAll() { locked_ = {}; }

  // Free registers for a result, or kNoRegister. With `avoidsLocked`, none that an operand had.
  uint16_t findFor(UnitId first, unsigned size, bool avoidsLocked);
  // The same, but it moves and spills other units as needed. `fixed` is a code or kNoRegister.
  uint16_t makeRoomFor(UnitId first, unsigned size, bool avoidsLocked, uint16_t fixed);
  // Lets the file use more registers, at the price of occupancy. False if it has them all.
  bool widen(File file);
  // Whether they are free or not; kNoRegister if there are none.
  uint16_t lowestUnlockedVgprs(unsigned size) const;
  // Brings units side by side into registers, and locks those.
  void gather(UnitId first, unsigned size, uint16_t fixed);

  // Every register that has held a unit.
  const RegSet& everUsed() const { return everUsed_; }

 private:
  struct State {
    uint16_t code = kNoRegister;
    uint16_t hint = kNoRegister;
  };

  struct KnownOutlook : Outlook {
    UnitId unit;
  };

  RegSet& windowOf(File file) { return windows_[static_cast<unsigned>(file)]; }
  bool isWholeTuple(UnitId first, unsigned size) const;
  uint16_t findAlone(UnitId unit) const;
  void openWindow(File file, unsigned waves);
  uint16_t hintOf(UnitId unit) const;
  bool isOpen(File file, unsigned code, unsigned size, bool avoidsLocked) const;
  uint16_t hintedPlace(UnitId first, unsigned size, bool avoidsLocked) const;
  uint16_t findRange(File file, unsigned size, bool avoidsLocked, bool avoidsReserved) const;
  uint16_t findSingle(File file);
  unsigned freeCount(File file, bool avoidsLocked) const;
  void ensureFree(File file, unsigned count, bool avoidsLocked);
  bool spillOne(File file);
  uint16_t cheapestRange(UnitId first, unsigned size, bool avoidsLocked) const;
  void evict(unsigned code);
  void moveTo(UnitId unit, unsigned code);

  const isa::Target& target_;
  const Units& units_;
  const Budget& budget_;
  Spills& spills_;
  CodeWriter& writer_;
  const unsigned extraSgprs_;
  std::span<State> states_;
  std::span<KnownOutlook> outlooks_;  // by register; empty without spills
  RegSet occupied_;
  RegSet locked_;
  RegSet reserved_;  // better left free, for a unit that has not been defined yet
  RegSet everUsed_;
  // The allocatable registers that cost no more occupancy than is lost already.
  std::array<RegSet, kFileCount> windows_;
  std::array<unsigned, kFileCount> windowWaves_{};
  std::array<UnitId, kRegisterCodes> owners_;
  std::array<uint32_t, kRegisterCodes> reservedUntil_;
};

}  // namespace gcnc::regalloc
