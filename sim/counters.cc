#include "gcnc/sim/counters.h"

#include <algorithm>

#include "gcnc/amdgcn/isa/fields.h"
#include "gcnc/sim/code.h"

namespace gcnc::sim {
namespace {

using isa::Reg;

constexpr unsigned kKindCount = static_cast<unsigned>(EventKind::ParameterExport) + 1;
constexpr std::array<std::string_view, 4> kCounterNames{"vmcnt", "expcnt", "lgkmcnt", "vscnt"};

constexpr Counter counterOf(EventKind kind) {
  switch (kind) {
    case EventKind::VectorMemory: return Counter::Vm;
    case EventKind::VectorStore: return Counter::Vs;
    case EventKind::Lds:
    case EventKind::UnorderedFlat:
    case EventKind::ScalarMemory: return Counter::Lgkm;
    default: return Counter::Exp;
  }
}

constexpr bool isOrdered(EventKind kind) {
  return kind != EventKind::ScalarMemory && kind != EventKind::UnorderedFlat;
}

unsigned capacityOf(Counter counter, isa::Gen gen) {
  const isa::Waitcnt most = isa::Waitcnt::maxima(gen);
  const std::array<unsigned, 4> capacities{most.vm, most.exp, most.lgkm, isa::Waitcnt::kMaxStores};
  return capacities[static_cast<unsigned>(counter)];
}

bool isRegister(Reg reg) {
  return reg.isVgpr() || (reg.isScalarRegister() && reg.code() != isa::kNullCode);
}

// Whether the result of `info` is sure to land after that of an earlier event.
bool landsAfter(const isa::OpcodeInfo& info, const Event& earlier) {
  return (info.isVmem() && earlier.kind == EventKind::VectorMemory &&
          earlier.isSampled == usesSampler(info)) ||
         (info.isDs() && earlier.kind == EventKind::Lds);
}

}  // namespace

void Counters::clear() {
  for (Counter counter : {Counter::Vm, Counter::Exp, Counter::Lgkm, Counter::Vs}) wait(counter, 0);
}

uint64_t Counters::start(const Event& event, isa::Gen gen) {
  const Counter counter = counterOf(event.kind);
  std::vector<Event>& events = pending_[static_cast<unsigned>(counter)];
  events.push_back(event);
  mark(event, 1);
  const unsigned capacity = capacityOf(counter, gen);
  return events.size() > capacity ? wait(counter, capacity) : 0;
}

// An event is sure to be done once `count` later ones of its kind exist: were it not, neither would
// they be, and the counter would stand above `count`.
uint64_t Counters::wait(Counter counter, unsigned count) {
  std::vector<Event>& events = pending_[static_cast<unsigned>(counter)];
  if (events.size() <= count) return 0;
  std::array<unsigned, kKindCount> later{};
  for (const Event& event : events) ++later[static_cast<unsigned>(event.kind)];
  uint64_t until = 0;
  size_t kept = 0;
  for (const Event& event : events) {
    const unsigned followers = --later[static_cast<unsigned>(event.kind)];
    if (count == 0 || (isOrdered(event.kind) && followers >= count)) {
      mark(event, -1);
      until = std::max(until, event.doneAt);
    } else {
      events[kept++] = event;
    }
  }
  events.resize(kept);
  return until;
}

void Counters::mark(const Event& event, int change) {
  const auto markRegister = [&](Reg reg) {
    if (!isRegister(reg)) return;
    busyRegisters_ += change;
    for (unsigned i = 0; i < reg.dwords(); ++i) users_[reg.code() + i] += change;
  };
  markRegister(event.written);
  for (Reg reg : event.held) markRegister(reg);
}

bool Counters::isBusy(Reg reg) const {
  for (unsigned i = 0; i < reg.dwords(); ++i) {
    if (users_[reg.code() + i] != 0) return isRegister(reg);
  }
  return false;
}

void Counters::checkOperands(const isa::Instruction& inst, const isa::Target& target) const {
  const isa::OpcodeInfo& info = isa::infoOf(inst.opcode);
  const auto access = [&](Reg reg, bool writes) {
    if (isBusy(reg)) checkAccess(inst, reg, writes);
  };
  for (unsigned i = 0; i < inst.src.size(); ++i) {
    // A load into half a register does not read the other half.
    const bool isKeptHalf = info.has(isa::kLoads) && info.has(isa::kTied) && i == info.tiedSource();
    if (!isKeptHalf) access(inst.src[i], false);
  }
  for (Reg reg : inst.dst) access(reg, true);
  if (info.has(isa::kWritesExec)) access(Reg::exec(target.maskDwords()), true);
}

void Counters::checkAccess(const isa::Instruction& inst, Reg reg, bool writes) const {
  const isa::OpcodeInfo& info = isa::infoOf(inst.opcode);
  for (unsigned counter = 0; counter < pending_.size(); ++counter) {
    for (const Event& event : pending_[counter]) {
      if (event.written.overlaps(reg) && !(writes && landsAfter(info, event))) {
        stop(
            "missing wait for {}: the instruction at {:#x} may still write a register that this {}",
            kCounterNames[counter], event.offset, writes ? "overwrites" : "reads");
      }
      if (writes && std::ranges::any_of(event.held, [&](Reg held) { return held.overlaps(reg); })) {
        stop(
            "missing wait for {}: the instruction at {:#x} may still read a register that this "
            "overwrites",
            kCounterNames[counter], event.offset);
      }
    }
  }
}

}  // namespace gcnc::sim
