// A rule has two sides, each of which picks registers from an instruction. It is broken where the
// second side picks a register that the first has picked too recently, or with no cure between.
#include "gcnc/amdgcn/check/hazards.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "gcnc/amdgcn/check/clauses.h"
#include "gcnc/amdgcn/check/facts.h"
#include "gcnc/amdgcn/isa/fields.h"

namespace gcnc::check {
namespace {

using isa::Feature;
using isa::Format;
using isa::Reg;
using enum isa::Gen;
using enum isa::Opcode;

// An instruction as rules see it.
struct Seen {
  template <typename... Opcodes>
  bool is(Opcodes... opcodes) const {
    return ((inst.opcode == opcodes) || ...);
  }

  const isa::Instruction& inst;
  const isa::OpcodeInfo& info;
  isa::Gen gen;
  RegList reads;
  RegList writes;
};

RegList pick(bool holds, Reg reg) {
  RegList picked;
  if (holds) picked.add(reg);
  return picked;
}
// For a rule that is about no register.
RegList pick(bool holds) { return pick(holds, Reg::scc()); }
RegList pick(bool holds, const RegList& regs, bool (Reg::*isWanted)() const) {
  RegList picked;
  for (const Reg reg : regs) {
    if (holds && (reg.*isWanted)()) picked.add(reg);
  }
  return picked;
}
RegList scalars(bool holds, const RegList& regs) {
  return pick(holds, regs, &Reg::isScalarRegister);
}
RegList vectors(bool holds, const RegList& regs) { return pick(holds, regs, &Reg::isVgpr); }

constexpr Reg kExec = Reg::exec(2);

RegList valuWritesScalar(const Seen& s) { return scalars(s.info.isValu(), s.writes); }
RegList valuWritesVector(const Seen& s) { return vectors(s.info.isValu(), s.writes); }
RegList saluWrites(const Seen& s) { return scalars(s.info.isSalu(), s.writes); }
RegList scalarUnitWrites(const Seen& s) {
  return scalars(s.info.isSalu() || s.info.isSmem(), s.writes);
}
RegList anyWritesVector(const Seen& s) { return vectors(true, s.writes); }
RegList interpolationWrites(const Seen& s) {
  return vectors(s.info.has(isa::kInterpolates), s.writes);
}
RegList smemReads(const Seen& s) { return scalars(s.info.isSmem(), s.reads); }
RegList vmemReadsScalar(const Seen& s) {
  return scalars(s.info.isVmem() && s.info.srcCount != 0, s.reads);
}
RegList vmemOrDsReadsScalar(const Seen& s) {
  return s.info.isDs() ? scalars(true, s.reads) : vmemReadsScalar(s);
}
RegList scalarDescriptor(const Seen& s) {
  return pick(s.info.isSmem() && s.inst.src[0].dwords() == 4, s.inst.src[0]);
}
RegList laneSource(const Seen& s) {
  return vectors(s.is(V_READLANE_B32, V_READFIRSTLANE_B32), s.reads);
}
RegList laneSelect(const Seen& s) {
  return pick(s.is(V_READLANE_B32, V_WRITELANE_B32), s.inst.src[1]);
}
RegList divisionFlag(const Seen& s) {
  return pick(s.is(V_DIV_FMAS_F32, V_DIV_FMAS_F64), Reg::vcc(2));
}
RegList dppSources(const Seen& s) { return vectors(s.inst.form == isa::Form::Dpp, s.reads); }
RegList dppExec(const Seen& s) { return pick(s.inst.form == isa::Form::Dpp, kExec); }
RegList messageM0(const Seen& s) {
  return pick(s.inst.mods.gds || s.is(S_SENDMSG, S_SENDMSGHALT, S_TTRACEDATA), Reg::m0());
}
RegList indexM0(const Seen& s) {
  return pick(s.info.has(isa::kInterpolates) || s.is(S_MOVRELS_B32, S_MOVRELS_B64, S_MOVRELD_B32,
                                                     S_MOVRELD_B64, DS_APPEND, DS_CONSUME),
              Reg::m0());
}

// A hardware register goes by its number.
RegList hardwareRegister(bool holds, const Seen& s) {
  return pick(holds, Reg(isa::HwReg::unpack(s.inst.mods.imm).id, 1));
}
RegList setsRegister(const Seen& s) {
  return hardwareRegister(s.is(S_SETREG_B32, S_SETREG_IMM32_B32), s);
}
RegList getsRegister(const Seen& s) { return hardwareRegister(s.is(S_GETREG_B32), s); }
RegList setsVskip(const Seen& s) {
  constexpr unsigned kVskipBit = 28;
  const isa::HwReg field = isa::HwReg::unpack(s.inst.mods.imm);
  return pick(s.is(S_SETVSKIP) ||
              (s.is(S_SETREG_B32, S_SETREG_IMM32_B32) && field.id == isa::HwReg::kMode &&
               kVskipBit - field.offset < field.size));
}
RegList vectorInstruction(const Seen& s) { return pick(!s.info.isSalu() && !s.info.isSmem()); }

RegList wideStoreData(const Seen& s) {
  const bool isAffected =
      s.info.isFlatFamily() || (s.info.isBuffer() && !s.inst.src[3].isScalarRegister());
  return pick(isAffected && s.info.has(isa::kStores | isa::kAtomic) && s.inst.src[1].dwords() > 2,
              s.inst.src[1]);
}
RegList floatAtomic(const Seen& s) { return pick(s.info.has(isa::kFloatAtomic)); }
RegList denormMode(const Seen& s) { return pick(s.is(S_DENORM_MODE)); }
RegList zeroFlags(const Seen& s) {
  RegList picked;
  for (const Reg reg : s.inst.src) {
    if (s.info.isValu() && reg.code() == isa::kVcczCode) picked.add(Reg::vcc(2));
    if (s.info.isValu() && reg.code() == isa::kExeczCode) picked.add(kExec);
  }
  return picked;
}

RegList otherReadsExec(const Seen& s) {
  return pick(!s.info.isValu() && s.reads.overlaps(kExec), kExec);
}
RegList compareWritesExec(const Seen& s) {
  return pick(s.info.format == Format::Vopc && s.writes.overlaps(kExec));
}
RegList permlane(const Seen& s) { return pick(s.is(V_PERMLANE16_B32, V_PERMLANEX16_B32)); }
bool isSegmentAccess(const Seen& s) {
  return s.info.isVmem() && s.info.format != Format::Flat && s.info.srcCount != 0;
}
RegList ds(const Seen& s) { return pick(s.info.isDs()); }
RegList vmem(const Seen& s) { return pick(isSegmentAccess(s)); }

bool waitsForDependency(const Seen& s, int32_t field) {
  return s.is(S_WAITCNT_DEPCTR) && (s.inst.mods.imm & field) == 0;
}
bool waitsForZero(const Seen& s, isa::Opcode wait) {
  return s.is(wait) && s.inst.src[0].code() == isa::kNullCode && s.inst.mods.imm == 0;
}
bool curesScalarWrite(const Seen& s) {
  constexpr int32_t kVectorMemorySources = 0x1c;
  return s.info.isValu() || waitsForDependency(s, kVectorMemorySources) ||
         (s.is(S_WAITCNT) && s.inst.mods.imm == 0);
}
bool curesVectorWrite(const Seen& s) {
  return (s.info.isSalu() && (s.info.dstCount != 0 || s.info.has(isa::kWritesScc))) ||
         (s.is(S_WAITCNT) && isa::Waitcnt::unpack(s.inst.mods.imm, s.gen).lgkm == 0) ||
         waitsForZero(s, S_WAITCNT_LGKMCNT);
}
bool curesExecWrite(const Seen& s) {
  constexpr int32_t kScalarResults = 1;
  return waitsForDependency(s, kScalarResults) ||
         (s.info.isValu() && std::ranges::any_of(s.inst.dst, &Reg::isScalarRegister));
}
bool curesPermlane(const Seen& s) { return s.info.isValu() && !s.is(V_NOP); }
// A later access of either kind has passed the check, and takes the earlier one's place.
bool curesBranch(const Seen& s) {
  return waitsForZero(s, S_WAITCNT_VSCNT) || s.info.isDs() || isSegmentAccess(s);
}

using Side = RegList (*)(const Seen&);

struct DistanceRule {
  isa::Gen firstGen;
  isa::Gen lastGen;
  Side first;
  Side second;
  uint8_t waitStates;
  std::string_view fault;
};

struct CureRule {
  Feature defect;
  Side first;
  Side second;
  bool (*isCure)(const Seen&);
  bool needsBranchBetween;
  std::string_view fault;
};

// clang-format off
constexpr DistanceRule kDistanceRules[] = {
  {Gfx6,  Gfx6,    valuWritesScalar,    smemReads,         4, "scalar memory reads a vector instruction's result"},
  {Gfx6,  Gfx6,    saluWrites,          scalarDescriptor,  4, "a scalar buffer load reads a new descriptor"},
  {Gfx6,  Gfx6,    interpolationWrites, laneSource,        1, "a lane of an interpolated value is read"},
  {Gfx6,  Gfx9,    valuWritesScalar,    vmemReadsScalar,   5, "vector memory reads a vector instruction's scalar result"},
  {Gfx6,  Gfx9,    valuWritesScalar,    laneSelect,        4, "a vector instruction's result selects a lane"},
  {Gfx6,  Gfx9,    valuWritesScalar,    divisionFlag,      4, "v_div_fmas reads a new VCC"},
  {Gfx8,  Gfx9,    anyWritesVector,     dppSources,        2, "DPP reads a new VGPR"},
  {Gfx8,  Gfx9,    valuWritesScalar,    dppExec,           5, "DPP runs under a new EXEC"},
  {Gfx6,  Gfx9,    setsRegister,        getsRegister,      2, "a hardware register is read back"},
  {Gfx6,  Gfx7,    setsRegister,        setsRegister,      1, "a hardware register is set again"},
  {Gfx8,  Gfx9,    setsRegister,        setsRegister,      2, "a hardware register is set again"},
  {Gfx6,  Gfx9,    setsVskip,           vectorInstruction, 2, "a vector instruction follows a change of VSKIP"},
  {Gfx6,  Gfx9,    saluWrites,          messageM0,         1, "GDS or a message reads a new M0"},
  {Gfx9,  Gfx9,    saluWrites,          indexM0,           1, "interpolation or indexing reads a new M0"},
  {Gfx6,  Gfx9,    wideStoreData,       valuWritesVector,  1, "the data of a wide store is overwritten"},
  {Gfx10, Gfx10_3, floatAtomic,         denormMode,        3, "the denormal mode changes under a float atomic"},
  {Gfx6,  Gfx9,    valuWritesScalar,    zeroFlags,         5, "a vector instruction reads a new VCCZ or EXECZ"},
};

constexpr CureRule kCureRules[] = {
  {Feature::VmemToScalarWriteHazard, vmemOrDsReadsScalar, scalarUnitWrites, curesScalarWrite, false, "the scalar unit overwrites a source of vector memory or DS"},
  {Feature::SmemToVectorWriteHazard, smemReads,           valuWritesScalar, curesVectorWrite, false, "a vector instruction overwrites a source of scalar memory"},
  {Feature::VcmpxExecWarHazard,      otherReadsExec,      valuWritesScalar, curesExecWrite,   false, "a vector instruction overwrites EXEC while another unit reads it"},
  {Feature::VcmpxPermlaneHazard,     compareWritesExec,   permlane,         curesPermlane,    false, "permlane follows a comparison that writes EXEC"},
  {Feature::LdsBranchVmemWarHazard,  ds,                  vmem,             curesBranch,      true,  "vector memory follows DS and a branch"},
  {Feature::LdsBranchVmemWarHazard,  vmem,                ds,               curesBranch,      true,  "DS follows vector memory and a branch"},
};
// clang-format on

// A fact's kind is its rule's place in the two tables, one after the other. Its age counts wait
// states for the first table; for the second it is 1 until a branch that the rule needs has come.
constexpr unsigned kFirstCureKind = std::size(kDistanceRules);

class HazardChecker final : public PathChecker {
 public:
  using PathChecker::PathChecker;

 private:
  void step(uint32_t index, Vec<Fact>& facts) override {
    const isa::Instruction& inst = program_.code[index];
    const Seen seen{inst, isa::infoOf(inst.opcode), target_.gen, readsOf(inst, target_),
                    writesOf(inst, target_)};
    for (Fact& fact : facts) meet(index, seen, fact);
    facts.eraseIf([&](const Fact& fact) {
      return fact.kind < kFirstCureKind ? fact.age >= kDistanceRules[fact.kind].waitStates
                                        : kCureRules[fact.kind - kFirstCureKind].isCure(seen);
    });

    uint8_t kind = 0;
    const auto open = [&](bool applies, Side side, uint8_t age) {
      for (const Reg reg : applies ? side(seen) : RegList())
        addFact(facts, {reg, kind, age, index});
      ++kind;
    };
    for (const DistanceRule& rule : kDistanceRules) {
      open(target_.gen >= rule.firstGen && target_.gen <= rule.lastGen, rule.first, 0);
    }
    for (const CureRule& rule : kCureRules)
      open(target_.has(rule.defect), rule.first, rule.needsBranchBetween);
  }

  void meet(uint32_t index, const Seen& seen, Fact& fact) const {
    if (fact.kind >= kFirstCureKind) {
      const CureRule& rule = kCureRules[fact.kind - kFirstCureKind];
      if (fact.age == 0 && rule.second(seen).overlaps(fact.reg))
        reportFault(program_, target_, index, rule.fault, fact);
      if (seen.info.has(isa::kBranch)) fact.age = 0;
      return;
    }
    const DistanceRule& rule = kDistanceRules[fact.kind];
    if (rule.second(seen).overlaps(fact.reg)) {
      reportFault(
          program_, target_, index,
          fmt::format("{} with {} of {} wait states", rule.fault, fact.age, rule.waitStates), fact);
    }
    fact.age += seen.is(S_NOP) ? (seen.inst.mods.imm & 7) + 1 : 1;
  }
};

}  // namespace

void checkHazards(const isa::Program& program, const isa::Target& target, Arena& scratch) {
  HazardChecker(program, target).run({}, scratch);
  checkClauses(program, target);
}

}  // namespace gcnc::check
