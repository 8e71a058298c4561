#include "gcnc/amdgcn/sync/waits.h"

#include <algorithm>
#include <array>
#include <bit>

#include "gcnc/amdgcn/isa/fields.h"
#include "gcnc/amdgcn/sync/flow.h"
#include "gcnc/amdgcn/sync/reg_sets.h"

namespace gcnc::sync {
namespace {

using isa::Gen;
using isa::Instruction;
using isa::Opcode;
using isa::OpcodeInfo;
using isa::Reg;

// The first three guard registers: a result until it arrives, or under Exp a source until it is
// read.
enum Counter : uint8_t { Vm, Lgkm, Exp, Vs };
constexpr std::array<Counter, 3> kGuardingCounters = {Vm, Lgkm, Exp};
constexpr std::array<Counter, 4> kCounters = {Vm, Lgkm, Exp, Vs};

// Events of one kind complete in order, so that a count above zero tells which have.
using Events = uint16_t;
enum Event : Events {
  kVectorAccess = 1 << 0,
  kFlatVectorAccess = 1 << 1,
  kLdsAccess = 1 << 2,
  kFlatLdsAccess = 1 << 3,
  kGdsAccess = 1 << 4,
  kScalarAccess = 1 << 5,
  kMessage = 1 << 6,
  kColorExport = 1 << 7,
  kPositionExport = 1 << 8,
  kParameterExport = 1 << 9,
  kGdsDataRead = 1 << 10,
  kStoreDataRead = 1 << 11,
  kVectorStore = 1 << 12,
};
constexpr Events kUnorderedEvents = kScalarAccess | kFlatVectorAccess | kFlatLdsAccess;
constexpr std::array<Events, kCounters.size()> kEventsOf = {
    kVectorAccess | kFlatVectorAccess,
    kLdsAccess | kFlatLdsAccess | kGdsAccess | kScalarAccess | kMessage,
    kColorExport | kPositionExport | kParameterExport | kGdsDataRead | kStoreDataRead,
    kVectorStore,
};
constexpr Events kGuardedEvents = kEventsOf[Vm] | kEventsOf[Lgkm] | kEventsOf[Exp];

// The path by which a result reaches its register. Writes along one of the first three arrive in
// order, so the later need not wait for the earlier. As a mask, one of several paths.
using Paths = uint8_t;
enum Path : Paths { kSamplerPath = 1, kVectorPath = 2, kLdsPath = 4, kOtherPath = 8 };

constexpr uint8_t kNoWait = isa::Waitcnt::kNoWait;
using Counts = std::array<uint8_t, kCounters.size()>;
constexpr Counts kNoWaits = {kNoWait, kNoWait, kNoWait, kNoWait};

constexpr unsigned kGeometryDoneMessage = 3;

Path resultPath(const Instruction& instruction, const OpcodeInfo& info) {
  if (info.isDs()) return instruction.mods.gds ? kOtherPath : kLdsPath;
  if (!info.isVmem() || info.format == isa::Format::Flat) return kOtherPath;
  const bool samples = info.format == isa::Format::Mimg && !instruction.src[3].isNone();
  return samples ? kSamplerPath : kVectorPath;
}

Event exportEvent(const Instruction& instruction) {
  const unsigned target = isa::Export::unpack(instruction.mods.imm).target;
  if (target >= isa::Export::kParameter0) return kParameterExport;
  return target >= isa::Export::kPosition0 ? kPositionExport : kColorExport;
}

class WaitAnalysis {
 public:
  struct InFlight {
    uint16_t code;
    Paths paths;
    // How many events, at the least, have been issued since the one that holds the register.
    std::array<uint8_t, kGuardingCounters.size()> laterEvents;

    bool operator==(const InFlight&) const = default;
  };
  struct State {
    std::span<const InFlight> registers;  // by rising code
    Events events = 0;
    bool vcczIsStale = false;
    bool registersAreUnknown = false;
  };

  WaitAnalysis(Edits& edits, const isa::Target& target, Arena& scratch)
      : edits_(edits),
        target_(target),
        scratch_(scratch),
        guards_(scratch.uninitialized<Guard>(kRegCodeCount)),
        merged_(scratch.uninitialized<InFlight>(kRegCodeCount)) {
    // A count at its maximum would wait for nothing.
    const isa::Waitcnt maxima = isa::Waitcnt::maxima(target.gen);
    loosestCount_ = {maxima.vm - 1, maxima.lgkm - 1, maxima.exp - 1};
  }

  State worstCase() const {
    return {
        .events = kGuardedEvents | kEventsOf[Vs], .vcczIsStale = true, .registersAreUnknown = true};
  }

  void enter(const State& state) {
    events_ = state.events;
    vcczIsStale_ = state.vcczIsStale;
    issued_.fill(kNoWait);
    completed_.fill(0);
    guarded_ = {};
    for (const InFlight& reg : state.registers) {
      guarded_.insert(Reg(reg.code, 1));
      guards_[reg.code].paths = reg.paths;
      for (Counter counter : kGuardingCounters)
        guards_[reg.code].serial[counter] = kNoWait - reg.laterEvents[counter];
    }
    if (state.registersAreUnknown) requestDrain();
  }

  void step(uint32_t index, const Instruction& instruction, const OpcodeInfo& info) {
    if ((events_ & kGuardedEvents) != 0 && mayNameGuarded(instruction))
      requestForOperands(instruction, info);

    constexpr uint64_t kSpecial =
        isa::kSideEffects | isa::kWritesExec | isa::kBranch | isa::kEndsProgram;
    if (!(info.isValu() || info.isSalu()) || info.has(kSpecial)) {
      stepSpecial(index, instruction, info);
    } else {
      emitRequests(index);
    }
    if (target_.gen < Gen::Gfx10) noteVccWrite(instruction);
  }

  void endBlock(uint32_t index) { emitRequests(index); }

  void fallOffEnd(uint32_t index) {
    requestDrain();
    emitRequests(index);
  }

  bool mergeInto(State& state) {
    const State old = state;
    state.events |= events_;
    state.vcczIsStale |= vcczIsStale_;
    const bool changed = state.events != old.events || state.vcczIsStale != old.vcczIsStale;
    if ((events_ & kGuardedEvents) == 0 || state.registersAreUnknown) return changed;

    const std::span<const InFlight> merged = mergeWith(old.registers);
    if (std::ranges::equal(merged, old.registers)) return changed;
    state.registers = scratch_.copy(merged);
    return true;
  }

 private:
  // Valid for the registers in `guarded_`. A serial at or below `completed_` holds nothing.
  struct Guard {
    std::array<uint32_t, kGuardingCounters.size()> serial;
    Paths paths;
  };

  bool holds(const Guard& guard, Counter counter) const {
    return guard.serial[counter] > completed_[counter];
  }
  uint8_t laterEvents(const Guard& guard, Counter counter) const {
    if (!holds(guard, counter)) return kNoWait;
    return std::min(issued_[counter] - guard.serial[counter], loosestCount_[counter]);
  }
  bool completesInOrder(Counter counter) const {
    const Events events = events_ & kEventsOf[counter];
    return (events & (events - 1)) == 0 && (events & kUnorderedEvents) == 0;
  }

  void request(Counter counter, unsigned count) {
    requested_[counter] = std::min<unsigned>(requested_[counter], count);
  }
  void requestDrain() {
    for (Counter counter : kGuardingCounters) request(counter, 0);
  }
  void requestRelease(const Guard& guard, Counter counter) {
    if (holds(guard, counter))
      request(counter, completesInOrder(counter) ? laterEvents(guard, counter) : 0);
  }

  void requestForRead(Reg reg) {
    for (unsigned i = 0; i < reg.dwords(); ++i) {
      if (!guarded_.overlaps(reg.dword(i))) continue;
      const Guard& guard = guards_[reg.code() + i];
      requestRelease(guard, Vm);
      requestRelease(guard, Lgkm);
      if (!holds(guard, Exp)) guarded_.erase(reg.dword(i));
    }
  }

  void requestForWrite(Reg reg, Path path) {
    for (unsigned i = 0; i < reg.dwords(); ++i) {
      if (!guarded_.overlaps(reg.dword(i))) continue;
      const Guard& guard = guards_[reg.code() + i];
      requestRelease(guard, Exp);
      if (path != kOtherPath && guard.paths == path) continue;
      requestRelease(guard, Vm);
      requestRelease(guard, Lgkm);
    }
    guarded_.erase(reg);
  }

  // Most instructions name none, and few of them more than three registers.
  bool mayNameGuarded(const Instruction& instruction) const {
    const auto& dst = instruction.dst;
    const auto& src = instruction.src;
    const auto count = [&](Reg a, Reg b, Reg c) {
      return guarded_.overlaps(a) + guarded_.overlaps(b) + guarded_.overlaps(c);
    };
    if (count(src[0], src[1], dst[0]) != 0) return true;
    return (src[2].bits() | src[3].bits() | dst[1].bits()) != 0 &&
           count(src[2], src[3], dst[1]) != 0;
  }

  void requestForOperands(const Instruction& instruction, const OpcodeInfo& info) {
    for (Reg source : instruction.src)
      if (guarded_.overlaps(source) && holdsState(source)) requestForRead(source);
    for (Reg result : instruction.dst)
      if (guarded_.overlaps(result) && holdsState(result))
        requestForWrite(result, resultPath(instruction, info));
  }

  void emitRequests(uint32_t index) {
    if (std::bit_cast<uint32_t>(requested_) != std::bit_cast<uint32_t>(kNoWaits)) emitWaits(index);
  }

  void emitWaits(uint32_t index) {
    Counts counts = std::exchange(requested_, kNoWaits);
    for (Counter counter : kCounters) {
      uint8_t& count = counts[counter];
      if ((events_ & kEventsOf[counter]) == 0) count = kNoWait;
      if (count == kNoWait) continue;
      if (count == 0 || completesInOrder(counter))
        completed_[counter] = std::max(completed_[counter], issued_[counter] - count);
      if (count == 0) events_ &= ~kEventsOf[counter];
    }
    if ((events_ & kGuardedEvents) == 0) guarded_ = {};

    const isa::Waitcnt wait{.vm = counts[Vm], .exp = counts[Exp], .lgkm = counts[Lgkm]};
    if (wait != isa::Waitcnt{})
      edits_.insertBefore(index, {.opcode = Opcode::S_WAITCNT, .mods = {wait.pack(target_.gen)}});
    if (counts[Vs] != kNoWait)
      edits_.insertBefore(
          index, {.opcode = Opcode::S_WAITCNT_VSCNT, .src = {Reg::null()}, .mods = {counts[Vs]}});
  }

  void stepSpecial(uint32_t index, const Instruction& instruction, const OpcodeInfo& info) {
    if (info.has(isa::kWritesExec)) requestForWrite(Reg::exec(2), kOtherPath);
    switch (instruction.opcode) {
      case Opcode::S_WAITCNT: {
        const isa::Waitcnt wait = isa::Waitcnt::unpack(instruction.mods.imm, target_.gen);
        request(Vm, wait.vm);
        request(Lgkm, wait.lgkm);
        request(Exp, wait.exp);
        return edits_.remove(index);
      }
      case Opcode::S_WAITCNT_VSCNT:
        if (instruction.src[0] != Reg::null()) break;
        request(Vs, instruction.mods.imm);
        return edits_.remove(index);
      case Opcode::S_CBRANCH_VCCZ:
      case Opcode::S_CBRANCH_VCCNZ:
        if (vcczIsStale_ && target_.gen < Gen::Gfx10) refreshVccz(index);
        break;
      case Opcode::S_BARRIER:
        if (target_.gen < Gen::Gfx10) requestDrain();
        break;
      case Opcode::S_SETPC_B64:
      // These reach registers that they do not name.
      case Opcode::S_MOVRELS_B32:
      case Opcode::S_MOVRELS_B64:
      case Opcode::S_MOVRELD_B32:
      case Opcode::S_MOVRELD_B64:
      case Opcode::V_MOVRELS_B32:
      case Opcode::V_MOVRELD_B32:
      case Opcode::V_MOVRELSD_B32:
      case Opcode::S_SET_GPR_IDX_ON: requestDrain(); break;
      // A load in flight could bring an old line back into the cache.
      case Opcode::BUFFER_WBINVL1:
      case Opcode::BUFFER_WBINVL1_VOL:
      case Opcode::BUFFER_GL0_INV:
      case Opcode::BUFFER_GL1_INV: request(Vm, 0); return emitRequests(index);
      case Opcode::S_SENDMSG:
      case Opcode::S_SENDMSGHALT:
        if (isa::bitField(instruction.mods.imm, 0, 4) == kGeometryDoneMessage) request(Vm, 0);
        emitRequests(index);
        return issue(Lgkm, kMessage);
      default: break;
    }
    emitRequests(index);
    issueEvents(instruction, info);
  }

  void issueEvents(const Instruction& instruction, const OpcodeInfo& info) {
    const Reg result = instruction.dst[0];
    if (info.isVmem()) {
      issueVectorMemory(instruction, info);
    } else if (info.isSmem()) {
      issue(Lgkm, kScalarAccess);
      guard(result, Lgkm, kOtherPath);
      vcczIsStale_ |= target_.has(isa::Feature::SmemVcczBug);
    } else if (info.isDs()) {
      issue(Lgkm, instruction.mods.gds ? kGdsAccess : kLdsAccess);
      guard(result, Lgkm, resultPath(instruction, info));
      if (instruction.mods.gds) issueLateRead(instruction, kGdsDataRead);
    } else if (info.isExport()) {
      issueLateRead(instruction, exportEvent(instruction));
    }
  }

  void issueVectorMemory(const Instruction& instruction, const OpcodeInfo& info) {
    const Reg result = instruction.dst[0];
    const bool isFlat = info.format == isa::Format::Flat;
    if (result.isNone() && target_.gen >= Gen::Gfx10) {
      issue(Vs, kVectorStore);
    } else {
      issue(Vm, isFlat ? kFlatVectorAccess : kVectorAccess);
      guard(result, Vm, resultPath(instruction, info));
    }
    if (isFlat) {
      issue(Lgkm, kFlatLdsAccess);
      guard(result, Lgkm, kOtherPath);
    }
    if (target_.gen == Gen::Gfx6 && info.has(isa::kStores | isa::kAtomic)) {
      issue(Exp, kStoreDataRead);
      guard(instruction.src[1], Exp, 0);
    }
  }

  void issueLateRead(const Instruction& instruction, Event event) {
    issue(Exp, event);
    for (Reg source : instruction.src) guard(source, Exp, 0);
    guard(Reg::exec(2), Exp, 0);
  }

  void issue(Counter counter, Event event) {
    events_ |= event;
    ++issued_[counter];
  }

  // Holds `reg` until the newest event of `counter` completes.
  void guard(Reg reg, Counter counter, Paths paths) {
    if (!holdsState(reg)) return;
    for (unsigned i = 0; i < reg.dwords(); ++i) {
      Guard& guard = guards_[reg.code() + i];
      if (!guarded_.overlaps(reg.dword(i))) guard = {};
      guard.serial[counter] = issued_[counter];
      guard.paths |= paths;
    }
    guarded_.insert(reg);
  }

  // Before gfx10, only a write of all of VCC updates VCCZ, and on some chips a scalar load that
  // completes after it spoils the flag again.
  bool scalarLoadMaySpoilVccz() const {
    return target_.has(isa::Feature::SmemVcczBug) && (events_ & kScalarAccess) != 0;
  }
  void noteVccWrite(const Instruction& instruction) {
    for (Reg result : instruction.dst)
      if (result.code() / 2 == isa::kVccCode / 2)
        vcczIsStale_ = result.dwords() == 1 || scalarLoadMaySpoilVccz();
  }
  void refreshVccz(uint32_t index) {
    if (scalarLoadMaySpoilVccz()) request(Lgkm, 0);
    emitRequests(index);
    edits_.insertBefore(index,
                        {.opcode = Opcode::S_MOV_B64, .dst = {Reg::vcc(2)}, .src = {Reg::vcc(2)}});
    vcczIsStale_ = false;
  }

  std::span<const InFlight> mergeWith(std::span<const InFlight> others) {
    size_t count = 0;
    auto other = others.begin();
    guarded_.forEachCode([&](unsigned code) {
      const Guard& guard = guards_[code];
      if (!holds(guard, Vm) && !holds(guard, Lgkm) && !holds(guard, Exp)) return;
      InFlight reg{static_cast<uint16_t>(code),
                   guard.paths,
                   {laterEvents(guard, Vm), laterEvents(guard, Lgkm), laterEvents(guard, Exp)}};
      for (; other != others.end() && other->code < code; ++other) merged_[count++] = *other;
      if (other != others.end() && other->code == code) {
        reg.paths |= other->paths;
        for (Counter counter : kGuardingCounters)
          reg.laterEvents[counter] =
              std::min(reg.laterEvents[counter], other->laterEvents[counter]);
        ++other;
      }
      merged_[count++] = reg;
    });
    for (; other != others.end(); ++other) merged_[count++] = *other;
    return merged_.first(count);
  }

  Edits& edits_;
  const isa::Target& target_;
  Arena& scratch_;
  std::array<uint32_t, kGuardingCounters.size()> loosestCount_;

  // Each counter numbers its events. A block starts at kNoWait, so that the events of earlier
  // blocks have serials above zero, and "no event" has zero.
  std::array<uint32_t, kCounters.size()> issued_;
  std::array<uint32_t, kCounters.size()> completed_;
  Events events_ = 0;  // the kinds that may be in flight
  bool vcczIsStale_ = false;
  Counts requested_ = kNoWaits;  // to be waited for before the next instruction that is no wait
  RegSet guarded_;
  std::span<Guard> guards_;
  std::span<InFlight> merged_;
};

}  // namespace

void insertWaits(isa::Program& program, const isa::Target& target, bool isCallable,
                 Arena& scratch) {
  Flow<WaitAnalysis>::run(program, isCallable ? Entry::WorstCase : Entry::BestCase, scratch, target,
                          scratch);
}

}  // namespace gcnc::sync
