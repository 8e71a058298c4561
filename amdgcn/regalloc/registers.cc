#include "gcnc/amdgcn/regalloc/registers.h"

#include <algorithm>

namespace gcnc::regalloc {
namespace {

using isa::Reg;

constexpr unsigned kHintDepth = 4;

constexpr unsigned firstWordOf(File file) {
  return file == File::Scalar ? 0 : isa::kFirstVgprCode / 64;
}
constexpr unsigned endWordOf(File file) { return file == File::Scalar ? 2 : RegSet::kWords; }

// The positions in a word at which a tuple may start.
constexpr uint64_t startsOf(unsigned alignment) {
  return alignment == 1 ? UINT64_MAX : alignment == 2 ? UINT64_MAX / 3 : UINT64_MAX / 15;
}

constexpr bool isAligned(unsigned code, File file, unsigned size) {
  return (code & (alignmentOf(file, size) - 1)) == 0;
}

// Holes first, to keep room for tuples.
constexpr uint64_t bestForOneUnit(uint64_t open, File file) {
  const uint64_t holes = file == File::Scalar
                             ? open & ~((open >> 1 & startsOf(2)) | (open & startsOf(2)) << 1)
                             : open & ~(open << 1) & ~(open >> 1);
  return holes != 0 ? holes : open;
}

}  // namespace

// NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): the sets say which entries are valid
Registers::Registers(const abi::PassContext& ctx, const Units& units, const Budget& budget,
                     Spills& spills, CodeWriter& writer)
    : target_(ctx.target),
      units_(units),
      budget_(budget),
      spills_(spills),
      writer_(writer),
      extraSgprs_(ctx.target.extraSgprs(true, ctx.frame.usesFlatScratch)),
      states_(ctx.scratch.uninitialized<State>(units.all.size())),
      outlooks_(ctx.scratch.array<KnownOutlook>(budget.spills ? kRegisterCodes : 0)) {
  for (UnitId unit = 0; unit < states_.size(); ++unit) states_[unit] = {.hint = units[unit].hint};
  const unsigned vgprs = std::max<unsigned>(
      units.pressure[static_cast<unsigned>(File::Vector)] + budget.countOf(File::WholeWave),
      units.pinnedVgprs);
  const unsigned waves = std::max(1U, target_.wavesForVgprs(std::min(vgprs, isa::kVgprCount)));
  openWindow(File::Vector, waves);
  openWindow(File::Scalar, waves);
  windowOf(File::WholeWave) = budget.of(File::WholeWave);
}

void Registers::openWindow(File file, unsigned waves) {
  windowWaves_[static_cast<unsigned>(file)] = waves;
  const unsigned end = file == File::Scalar ? target_.maxSgprsForWaves(waves, extraSgprs_)
                                            : isa::kFirstVgprCode + target_.maxVgprsForWaves(waves);
  for (unsigned word = firstWordOf(file); word < endWordOf(file); ++word) {
    windowOf(file).word(word) =
        budget_.of(file).word(word) & lowBits(end - std::min(end, word * 64));
  }
}

bool Registers::widen(File file) {
  const unsigned before = freeCount(file, false);
  for (unsigned waves = windowWaves_[static_cast<unsigned>(file)]; waves > 1;) {
    openWindow(file, --waves);
    if (freeCount(file, false) > before) return true;
  }
  return false;
}

bool Registers::isWholeTuple(UnitId first, unsigned size) const {
  const unsigned code = codeOf(first);
  if (!isAligned(code, units_[first].file, size)) return false;
  for (unsigned index = 1; index < size; ++index) {
    if (codeOf(first + index) != code + index) return false;
  }
  // VCC follows the last SGPR in code only.
  return code >= isa::kVccCode || code + size <= isa::kVccCode;
}

void Registers::reserve(unsigned code, uint32_t untilBlock) {
  reserved_.add(code);
  reservedUntil_[code] = untilBlock;
}

void Registers::expireReservations() {
  reserved_.forEach([&](unsigned code) {
    if (reservedUntil_[code] <= block->index) reserved_.remove(code);
  });
}

void Registers::define(UnitId unit, unsigned code) {
  const Unit& info = units_[unit];
  restore(unit, code);
  everUsed_.add(code);
  if (states_[unit].hint != kNoRegister) reserved_.remove(states_[unit].hint);
  states_[unit].hint = code;
  if (info.follows != kNoUnit) {
    UnitId phi = info.follows;
    reserve(code, std::max(units_[phi].block, block->index + 1));
    for (unsigned depth = 0;
         depth < kHintDepth && phi != kNoUnit && states_[phi].hint == kNoRegister; ++depth) {
      states_[phi].hint = code;
      phi = units_[phi].follows;
    }
  }
  const unsigned base = code - info.groupOffset;
  if (info.groupSize == 1 || code % isa::kFirstVgprCode < info.groupOffset ||
      base + info.groupSize > kRegisterCodes) {
    return;
  }
  for (unsigned offset = 0; offset < info.groupSize; ++offset) {
    State& neighbour = states_[unit - info.groupOffset + offset];
    if (neighbour.hint != kNoRegister) continue;
    neighbour.hint = base + offset;
    reserve(base + offset, block->index + 1);
  }
}

void Registers::releaseAll() {
  occupied_.forEach([&](unsigned code) { states_[owners_[code]].code = kNoRegister; });
  occupied_ = {};
}

void Registers::spill(UnitId unit) {
  if (!budget_.spills) throw OutOfRegisters();
  if (units_[unit].constantMove == nullptr) spills_.giveSlot(unit);
  release(unit);
}

Snapshot Registers::snapshot(Arena& arena) const {
  std::array<Placement, kRegisterCodes> placements;
  unsigned count = 0;
  const auto add = [&](unsigned code) { placements[count++] = {owners_[code], code}; };
  RegSet ofWave = occupied_;
  RegSet ofLanes;
  for (unsigned word = firstWordOf(File::Vector); word < endWordOf(File::Vector); ++word) {
    ofWave.word(word) &= budget_.of(File::WholeWave).word(word);
    ofLanes.word(word) = occupied_.word(word) & ~ofWave.word(word);
  }
  ofWave.forEach(add);
  const unsigned waveCount = count;
  ofLanes.forEach(add);
  return {arena.copy<Placement>(std::span(placements).first(count)), waveCount};
}

uint16_t Registers::hintOf(UnitId unit) const {
  for (unsigned depth = 0; depth < kHintDepth && unit != kNoUnit; ++depth) {
    if (states_[unit].hint != kNoRegister) return states_[unit].hint;
    unit = units_[unit].follows;
  }
  return kNoRegister;
}

bool Registers::isOpen(File file, unsigned code, unsigned size, bool avoidsLocked) const {
  return windows_[static_cast<unsigned>(file)].hasAll(code, size) &&
         !occupied_.hasAny(code, size) && !(avoidsLocked && locked_.hasAny(code, size));
}

// A hint is taken only if the rest of the group can follow, since it would be moved otherwise.
uint16_t Registers::hintedPlace(UnitId first, unsigned size, bool avoidsLocked) const {
  const Unit& info = units_[first];
  const UnitId group = first - info.groupOffset;
  unsigned base = kNoRegister;
  for (unsigned step = 0; step < info.groupSize && base == kNoRegister; ++step) {
    unsigned offset = info.groupOffset + step;
    if (offset >= info.groupSize) offset -= info.groupSize;
    const unsigned hint = hintOf(group + offset);
    if (hint != kNoRegister && hint % isa::kFirstVgprCode >= offset) base = hint - offset;
  }
  const unsigned code = base + info.groupOffset;
  if (base == kNoRegister || base + info.groupSize > kRegisterCodes ||
      !isAligned(base, info.file, info.groupSize) || !isAligned(code, info.file, size) ||
      !isOpen(info.file, code, size, avoidsLocked)) {
    return kNoRegister;
  }
  for (unsigned offset = 0; offset < info.groupSize; ++offset) {
    if (hintOf(group + offset) != base + offset && !isOpen(info.file, base + offset, 1, false)) {
      return kNoRegister;
    }
  }
  return code;
}

uint16_t Registers::findRange(File file, unsigned size, bool avoidsLocked,
                              bool avoidsReserved) const {
  const RegSet& window = windows_[static_cast<unsigned>(file)];
  const auto openFrom = [&](unsigned code) {
    return window.from(code) & ~occupied_.from(code) & ~(avoidsLocked ? locked_.from(code) : 0) &
           ~(avoidsReserved ? reserved_.from(code) : 0);
  };
  for (unsigned word = firstWordOf(file); word < endWordOf(file); ++word) {
    uint64_t starts = openFrom(word * 64);
    if (size == 1) starts = bestForOneUnit(starts, file);
    starts &= startsOf(alignmentOf(file, size));
    for (unsigned index = 1; index < size && starts != 0; ++index)
      starts &= openFrom(word * 64 + index);
    if (starts != 0) return word * 64 + std::countr_zero(starts);
  }
  return kNoRegister;
}

// The usual case of findFor(), in which the unit is in no group and nothing is in the way.
uint16_t Registers::findAlone(UnitId unit) const {
  const File file = units_[unit].file;
  const RegSet& window = windows_[static_cast<unsigned>(file)];
  const uint16_t hint = hintOf(unit);
  if (hint != kNoRegister && window.has(hint) && isFree(hint)) return hint;
  for (unsigned word = firstWordOf(file); word < endWordOf(file); ++word) {
    const uint64_t open = window.word(word) & ~occupied_.word(word) & ~reserved_.word(word);
    if (open != 0) return word * 64 + std::countr_zero(bestForOneUnit(open, file));
  }
  return kNoRegister;
}

uint16_t Registers::findFor(UnitId first, unsigned size, bool avoidsLocked) {
  const Unit& info = units_[first];
  // In VCC, a mask allows the short encodings.
  const bool wantsVcc = info.isLocalMask || states_[first].hint == isa::kVccCode;
  if (wantsVcc && size == target_.maskDwords() && !occupied_.hasAny(isa::kVccCode, size) &&
      !(avoidsLocked && locked_.hasAny(isa::kVccCode, size))) {
    return isa::kVccCode;
  }
  uint16_t code = info.groupSize == 1 && !avoidsLocked ? findAlone(first)
                                                       : hintedPlace(first, size, avoidsLocked);
  if (code != kNoRegister) return code;
  for (const bool avoidsReserved : {true, false}) {
    if (info.groupSize > size && isAligned(info.groupOffset, info.file, size)) {
      code = findRange(info.file, info.groupSize, avoidsLocked, avoidsReserved);
      if (code != kNoRegister) return code + info.groupOffset;
    }
    code = findRange(info.file, size, avoidsLocked, avoidsReserved);
    if (code != kNoRegister) return code;
  }
  return kNoRegister;
}

unsigned Registers::freeCount(File file, bool avoidsLocked) const {
  unsigned count = 0;
  for (unsigned word = firstWordOf(file); word < endWordOf(file); ++word) {
    count += std::popcount(windows_[static_cast<unsigned>(file)].word(word) &
                           ~occupied_.word(word) & ~(avoidsLocked ? locked_.word(word) : 0));
  }
  return count;
}

bool Registers::spillOne(File file) {
  if (!budget_.spills) throw OutOfRegisters();
  UnitId victim = kNoUnit;
  int64_t highest = -1;
  RegSet candidates;
  for (unsigned word = firstWordOf(file); word < endWordOf(file); ++word)
    candidates.word(word) = windowOf(file).word(word) & occupied_.word(word) & ~locked_.word(word);
  candidates.forEach([&](unsigned code) {
    KnownOutlook& known = outlooks_[code];
    if (known.unit != owners_[code] || known.end <= position)
      known = {spills_.outlookOf(owners_[code], *block, position), owners_[code]};
    victim = known.rank > highest ? known.unit : victim;
    highest = std::max<int64_t>(highest, known.rank);
  });
  if (victim != kNoUnit) spill(victim);
  return victim != kNoUnit;
}

void Registers::ensureFree(File file, unsigned count, bool avoidsLocked) {
  while (freeCount(file, avoidsLocked) < count && (widen(file) || spillOne(file))) {
  }
}

// The range that takes the fewest moves to clear and to fill with the units.
uint16_t Registers::cheapestRange(UnitId first, unsigned size, bool avoidsLocked) const {
  const File file = units_[first].file;
  const RegSet& window = windows_[static_cast<unsigned>(file)];
  uint16_t best = kNoRegister;
  unsigned bestCost = UINT32_MAX;
  window.forEach([&](unsigned code) {
    if (!isAligned(code, file, size) || !window.hasAll(code, size)) return;
    unsigned cost = 0;
    for (unsigned index = 0; index < size; ++index) {
      const unsigned at = code + index;
      if (codeOf(first + index) == at) continue;
      if (locked_.has(at) && (avoidsLocked || !isFree(at))) return;
      // Breaking up another tuple may cost a move back.
      cost += 4 + (isFree(at)                          ? (reserved_.has(at) ? 1 : 0)
                   : units_[owners_[at]].groupSize > 1 ? 7
                                                       : 4);
    }
    if (cost < bestCost) {
      best = code;
      bestCost = cost;
    }
  });
  return best;
}

uint16_t Registers::findSingle(File file) {
  const uint16_t code = findRange(file, 1, true, true);
  return code != kNoRegister ? code : findRange(file, 1, true, false);
}

void Registers::moveTo(UnitId unit, unsigned code) {
  const Location from =
      codeOf(unit) != kNoRegister ? Location::inRegister(codeOf(unit)) : writer_.homeOf(unit);
  writer_.move(units_[unit].file, Location::inRegister(code), from);
  release(unit);
  restore(unit, code);
  everUsed_.add(code);
}

// The register must be locked, so that the unit does not come back to it.
void Registers::evict(unsigned code) {
  const UnitId unit = owners_[code];
  const File file = units_[unit].file;
  uint16_t refuge = findSingle(file);
  if (refuge == kNoRegister && widen(file)) refuge = findSingle(file);
  refuge != kNoRegister ? moveTo(unit, refuge) : spill(unit);
}

uint16_t Registers::makeRoomFor(UnitId first, unsigned size, bool avoidsLocked, uint16_t fixed) {
  const File file = units_[first].file;
  uint16_t code = fixed;
  if (code == kNoRegister) {
    ensureFree(file, size, avoidsLocked);
    code = findFor(first, size, avoidsLocked);
    if (code != kNoRegister) return code;
    do {
      code = cheapestRange(first, size, avoidsLocked);
    } while (code == kNoRegister && widen(file));
    if (code == kNoRegister) throw OutOfRegisters();
  }
  lock(code, size);
  for (unsigned at = code; at < code + size; ++at) {
    if (!isFree(at)) evict(at);
  }
  return code;
}

uint16_t Registers::lowestUnlockedVgprs(unsigned size) const {
  const RegSet& window = windows_[static_cast<unsigned>(File::Vector)];
  for (unsigned code = isa::kFirstVgprCode; code + size <= kRegisterCodes; ++code) {
    if (window.hasAll(code, size) && !locked_.hasAny(code, size)) return code;
  }
  return kNoRegister;
}

void Registers::gather(UnitId first, unsigned size, uint16_t fixed) {
  const File file = units_[first].file;
  uint16_t code = fixed;
  if (code == kNoRegister && holdsTuple(first, size)) code = codeOf(first);
  if (code == kNoRegister) {
    unsigned missing = 0;
    for (UnitId unit = first; unit < first + size; ++unit) missing += codeOf(unit) == kNoRegister;
    ensureFree(file, missing, true);
    if (missing == size) code = findFor(first, size, true);
    while (code == kNoRegister) {
      code = cheapestRange(first, size, true);
      if (code == kNoRegister && !widen(file)) throw OutOfRegisters();
    }
  }
  lock(code, size);
  for (unsigned index = 0; index < size; ++index) {
    const UnitId unit = first + index;
    const unsigned at = code + index;
    const uint16_t old = codeOf(unit);
    if (old == at) continue;
    if (!isFree(at) && old != kNoRegister && isUsable(file, old) &&
        findSingle(file) == kNoRegister) {
      writer_.swap(file, Reg(at, 1), Reg(old, 1));
      restore(owners_[at], old);
      restore(unit, at);
      continue;
    }
    if (!isFree(at)) evict(at);
    moveTo(unit, at);
  }
}

}  // namespace gcnc::regalloc
