// The age of an operation is the number of later ones that cannot finish before it. While it is in
// flight they all are, so a counter that has fallen to its age proves that it has finished.
#include "gcnc/amdgcn/check/waits.h"

#include <fmt/core.h>

#include <algorithm>

#include "gcnc/amdgcn/check/facts.h"
#include "gcnc/amdgcn/isa/fields.h"

namespace gcnc::check {
namespace {

using isa::Gen;
using isa::Instruction;
using isa::Opcode;
using isa::OpcodeInfo;
using isa::Reg;
using isa::Waitcnt;

enum Event : uint8_t {
  kMemory,
  kSampling,
  kFlatMemory,
  kFlatLds,
  kLds,
  kGds,
  kScalarMemory,
  kMessage,
  kPixelExport,
  kPositionExport,
  kParameterExport,
  kGdsData,
  kStoreData,
  kStaleVccz,  // no operation, but like one it lasts along paths
};

struct Counter {
  unsigned Waitcnt::* field;
  std::string_view name;
};
constexpr Counter kVm{&Waitcnt::vm, "vmcnt"};
constexpr Counter kLgkm{&Waitcnt::lgkm, "lgkmcnt"};
constexpr Counter kExp{&Waitcnt::exp, "expcnt"};

constexpr Counter counterOf(unsigned event) {
  return event <= kFlatMemory ? kVm : event <= kMessage ? kLgkm : kExp;
}
// The others write their registers late.
constexpr bool readsLate(unsigned event) { return event >= kPixelExport; }

// Stands for the operation itself, and overlaps no register.
constexpr Reg kNoRegister = Reg::none();
constexpr unsigned kCallerChunk = 32;
constexpr unsigned kGeometryDoneMessage = 3;

class WaitChecker final : public PathChecker {
 public:
  using PathChecker::PathChecker;

 private:
  // Events with one number finish in the order of their issue; none do if it is negative.
  int queueOf(unsigned event) const {
    const bool isFlatOrdered = target_.gen >= Gen::Gfx10;
    switch (event) {
      case kSampling: return kMemory;
      case kFlatMemory: return isFlatOrdered ? kMemory : -1;
      case kFlatLds: return isFlatOrdered ? kLds : -1;
      case kScalarMemory: return -1;
      default: return static_cast<int>(event);
    }
  }

  void step(uint32_t index, Vec<Fact>& facts) override {
    const Instruction& inst = program_.code[index];
    const Waitcnt wait = waitOf(inst);
    facts.eraseIf([&](const Fact& fact) {
      return fact.kind != kStaleVccz && wait.*counterOf(fact.kind).field <= fact.age;
    });
    const RegList reads = readsOf(inst, target_);
    const RegList writes = writesOf(inst, target_);
    for (const Fact& fact : facts) {
      if (fact.kind == kStaleVccz) {
        if (readsVccz(inst)) reportFault(program_, target_, index, "VCCZ may be stale", fact);
      } else if (mustHaveFinished(fact, inst, reads, writes)) {
        reportMissingWait(index, fact);
      }
    }
    trackVccz(index, writes, facts);
    issue(index, facts);
  }

  void fallOut(std::span<const Fact> facts) override {
    for (const Fact& fact : facts) {
      if (fact.reg != kNoRegister) reportMissingWait(program_.code.size(), fact);
    }
  }

  [[noreturn]] void reportMissingWait(uint32_t index, const Fact& fact) const {
    reportFault(program_, target_, index,
                fmt::format("a wait for {}({}) is missing", counterOf(fact.kind).name, fact.age),
                fact);
  }

  Waitcnt waitOf(const Instruction& inst) const {
    if (inst.opcode == Opcode::S_WAITCNT) return Waitcnt::unpack(inst.mods.imm, target_.gen);
    if (inst.src[0].code() != isa::kNullCode) return {};
    const unsigned count = inst.mods.imm & 0xffff;
    switch (inst.opcode) {
      case Opcode::S_WAITCNT_VMCNT: return {.vm = count};
      case Opcode::S_WAITCNT_EXPCNT: return {.exp = count};
      case Opcode::S_WAITCNT_LGKMCNT: return {.lgkm = count};
      default: return {};
    }
  }

  static Event memoryEventOf(const OpcodeInfo& info) {
    if (info.format == isa::Format::Flat) return kFlatMemory;
    return info.format == isa::Format::Mimg && info.src[3].exists() ? kSampling : kMemory;
  }

  // Two loads of one type write their results in order.
  static bool overwritesInOrder(const Instruction& inst, unsigned event) {
    const OpcodeInfo& info = isa::infoOf(inst.opcode);
    if (info.isDs()) return event == kLds && !inst.mods.gds;
    return info.isVmem() && event != kFlatMemory && event == memoryEventOf(info);
  }

  bool mustHaveFinished(const Fact& fact, const Instruction& inst, const RegList& reads,
                        const RegList& writes) const {
    if (inst.opcode == Opcode::S_BARRIER) return target_.gen < Gen::Gfx10;
    if (inst.opcode == Opcode::S_SETPC_B64 && fact.reg != kNoRegister) return true;
    const bool endsGeometry =
        inst.opcode == Opcode::S_SENDMSG && (inst.mods.imm & 15) == kGeometryDoneMessage;
    if (endsGeometry && counterOf(fact.kind).field == kVm.field) return true;
    if (!readsLate(fact.kind) && reads.overlaps(fact.reg)) return true;
    return writes.overlaps(fact.reg) && !overwritesInOrder(inst, fact.kind);
  }

  static bool readsVccz(const Instruction& inst) {
    return inst.opcode == Opcode::S_CBRANCH_VCCZ || inst.opcode == Opcode::S_CBRANCH_VCCNZ ||
           std::ranges::count(inst.src, isa::kVcczCode, &Reg::code) != 0;
  }

  void trackVccz(uint32_t index, const RegList& writes, Vec<Fact>& facts) const {
    if (target_.gen >= Gen::Gfx10) return;
    const bool hasSmemBug = target_.has(isa::Feature::SmemVcczBug);
    bool spoils = hasSmemBug && isa::infoOf(program_.code[index].opcode).isSmem();
    if (writes.overlaps(Reg::vcc(2))) {
      facts.eraseIf([](const Fact& fact) { return fact.kind == kStaleVccz; });
      spoils |= std::ranges::count(writes, Reg::vcc(2)) == 0;
      spoils |= hasSmemBug && std::ranges::count(facts, kScalarMemory, &Fact::kind) != 0;
    }
    if (spoils) addFact(facts, {kNoRegister, kStaleVccz, 0, index});
  }

  void start(Event event, std::initializer_list<Reg> regs, uint32_t index, Vec<Fact>& facts) const {
    // A counter cannot overflow, so nothing as old as its maximum is still in flight.
    const unsigned most = Waitcnt::maxima(target_.gen).*counterOf(event).field;
    if (const int queue = queueOf(event); queue >= 0) {
      for (Fact& fact : facts) fact.age += queueOf(fact.kind) == queue ? 1 : 0;
      facts.eraseIf(
          [&](const Fact& fact) { return queueOf(fact.kind) == queue && fact.age >= most; });
    }
    addFact(facts, {kNoRegister, event, 0, index});
    for (const Reg reg : regs) addFact(facts, {reg, event, 0, index});
  }

  void issue(uint32_t index, Vec<Fact>& facts) const {
    const Instruction& inst = program_.code[index];
    const OpcodeInfo& info = isa::infoOf(inst.opcode);
    const Reg result = inst.dst[0];
    const Reg exec = Reg::exec(target_.maskDwords());
    const auto& [first, second, third, fourth] = inst.src;
    if (info.isSmem()) {
      start(kScalarMemory, {result}, index, facts);
    } else if (info.isDs()) {
      start(inst.mods.gds ? kGds : kLds, {result}, index, facts);
      if (inst.mods.gds) start(kGdsData, {first, second, third, exec}, index, facts);
    } else if (info.isVmem() && info.srcCount != 0) {
      // From gfx10, what returns nothing counts in vscnt, on which no register depends.
      if (!result.isNone() || target_.gen < Gen::Gfx10)
        start(memoryEventOf(info), {result}, index, facts);
      if (info.format == isa::Format::Flat) start(kFlatLds, {result}, index, facts);
      if (target_.gen == Gen::Gfx6 && info.has(isa::kStores | isa::kAtomic)) {
        start(kStoreData, {second}, index, facts);
      }
    } else if (info.isExport()) {
      const unsigned destination = isa::Export::unpack(inst.mods.imm).target;
      const Event event = destination >= isa::Export::kParameter0  ? kParameterExport
                          : destination >= isa::Export::kPosition0 ? kPositionExport
                                                                   : kPixelExport;
      start(event, {first, second, third, fourth, exec}, index, facts);
    } else if (inst.opcode == Opcode::S_SENDMSG || inst.opcode == Opcode::S_SENDMSGHALT) {
      start(kMessage, {}, index, facts);
    }
  }
};

}  // namespace

void checkWaits(const isa::Program& program, const isa::Target& target, bool isCallable,
                Arena& scratch) {
  Vec<Fact> atEntry(scratch);
  if (isCallable) {
    for (unsigned first = 0; first < isa::kVgprCount; first += kCallerChunk) {
      for (const Event event : {kFlatMemory, kFlatLds, kParameterExport}) {
        atEntry.push_back({Reg::vgpr(first, kCallerChunk), event});
      }
    }
    for (unsigned first = 0; first < isa::kVccCode; first += 2) {
      atEntry.push_back({Reg::sgpr(first, 2), kScalarMemory});
    }
  }
  WaitChecker(program, target).run(atEntry, scratch);
}

}  // namespace gcnc::check
