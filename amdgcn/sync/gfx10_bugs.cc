// The hazards of gfx10.1. Time does not cure them: each lasts until a certain kind of instruction.
#include "gcnc/amdgcn/isa/fields.h"
#include "gcnc/amdgcn/sync/flow.h"
#include "gcnc/amdgcn/sync/hazard_families.h"
#include "gcnc/amdgcn/sync/reg_sets.h"

namespace gcnc::sync {
namespace {

using isa::Feature;
using isa::Instruction;
using isa::Opcode;
using isa::OpcodeInfo;
using isa::Reg;

using Flags = uint8_t;
enum Flag : Flags {
  kExecWasRead = 1 << 0,      // by other than the VALU
  kExecWasCompared = 1 << 1,  // v_cmpx is the last VALU instruction
  // The last access to LDS or vector memory, and whether a branch has followed it.
  kLds = 1 << 2,
  kVmem = 1 << 3,
  kLdsThenBranch = 1 << 4,
  kVmemThenBranch = 1 << 5,
  kAnyAccess = kLds | kVmem | kLdsThenBranch | kVmemThenBranch,
};

constexpr Instruction depctr(int32_t waits) {
  return {.opcode = Opcode::S_WAITCNT_DEPCTR, .mods = {waits}};
}
constexpr Instruction kWaitForStores = {.opcode = Opcode::S_WAITCNT_VSCNT, .src = {Reg::null()}};
constexpr Instruction kIdleSalu = {
    .opcode = Opcode::S_MOV_B32, .dst = {Reg::null()}, .src = {Reg::integer(0)}};
// A v_nop would be dropped before it reaches the VALU.
constexpr Instruction idleValu(Reg vgpr) {
  return {.opcode = Opcode::V_MOV_B32, .dst = {vgpr}, .src = {vgpr}};
}

class BugAnalysis {
 public:
  struct State {
    ScalarSet readByVectorMemory;  // and by LDS
    ScalarSet readByScalarMemory;
    Flags flags = 0;

    bool operator==(const State&) const = default;
  };

  BugAnalysis(Edits& edits, const isa::Target& target) : edits_(edits), target_(target) {}

  State worstCase() const {
    return {ScalarSet::all(), ScalarSet::all(), kExecWasRead | kExecWasCompared | kAnyAccess};
  }

  void enter(const State& state) { state_ = state; }

  void step(uint32_t index, const Instruction& instruction, const OpcodeInfo& info) {
    index_ = index;
    if (info.isValu()) {
      checkValu(instruction, info);
    } else if (info.isSalu() || info.isSmem()) {
      if (target_.has(Feature::VmemToScalarWriteHazard) && state_.readByVectorMemory &&
          state_.readByVectorMemory & scalarsWritten(instruction, info))
        cure(depctr(isa::DepCtr::kVectorMemorySources));
    } else if (target_.has(Feature::LdsBranchVmemWarHazard)) {
      const Flags access = accessOf(info);
      if (access != 0 && isSet(access == kLds ? kVmemThenBranch : kLdsThenBranch))
        cure(kWaitForStores);
    }
    record(instruction, info);
  }

  void endBlock(uint32_t /*index*/) {}

  void fallOffEnd(uint32_t index) {
    index_ = index;
    if (isSet(kExecWasCompared)) cure(idleValu(Reg::vgpr(0)));
    if (state_.readByScalarMemory) cure(kIdleSalu);
    if (isSet(kAnyAccess)) cure(kWaitForStores);
    if (state_.readByVectorMemory || isSet(kExecWasRead))
      cure(depctr(isa::DepCtr::kVectorMemorySources & isa::DepCtr::kScalarResults));
  }

  bool mergeInto(State& state) const {
    const State old = state;
    state.readByVectorMemory |= state_.readByVectorMemory;
    state.readByScalarMemory |= state_.readByScalarMemory;
    state.flags |= state_.flags;
    return state != old;
  }

 private:
  static Flags accessOf(const OpcodeInfo& info) {
    if (info.isDs()) return kLds;
    // Image queries count; cache controls, which have no operands, do not.
    return info.isVmem() && info.srcCount != 0 && info.format != isa::Format::Flat ? kVmem : 0;
  }

  bool isSet(Flags flags) const { return (state_.flags & flags) != 0; }
  void clear(Flags flags) { state_.flags &= ~flags; }

  void cure(const Instruction& instruction) {
    edits_.insertBefore(index_, instruction);
    record(instruction, isa::infoOf(instruction.opcode));
  }

  void checkValu(const Instruction& instruction, const OpcodeInfo& info) {
    if (const ScalarSet written = scalarsWritten(instruction, info)) {
      if (target_.has(Feature::SmemToVectorWriteHazard) && state_.readByScalarMemory & written)
        cure(kIdleSalu);
      if (target_.has(Feature::VcmpxExecWarHazard) && isSet(kExecWasRead) && written & kExec)
        cure(depctr(isa::DepCtr::kScalarResults));
    }
    if (target_.has(Feature::VcmpxPermlaneHazard) && isSet(kExecWasCompared) &&
        (instruction.opcode == Opcode::V_PERMLANE16_B32 ||
         instruction.opcode == Opcode::V_PERMLANEX16_B32))
      cure(idleValu(instruction.dst[0]));  // the waits for reading and writing it are in place
  }

  void record(const Instruction& instruction, const OpcodeInfo& info) {
    if (info.isValu()) return recordValu(instruction, info);
    const ScalarSet read = scalarsRead(instruction, info);
    if (read & kExec) state_.flags |= kExecWasRead;
    if (info.isSalu()) {
      recordSalu(instruction, info);
    } else if (info.isSmem()) {
      state_.readByScalarMemory |= read;
    } else if (!info.isExport()) {
      state_.readByVectorMemory |= read;
      if (const Flags access = accessOf(info)) {
        clear(kAnyAccess);
        state_.flags |= access;
      }
    }
  }

  void recordValu(const Instruction& instruction, const OpcodeInfo& info) {
    if (instruction.opcode == Opcode::V_NOP) return;
    state_.readByVectorMemory = {};
    clear(kExecWasCompared);
    const ScalarSet written = scalarsWritten(instruction, info);
    if (written) clear(kExecWasRead);
    if (written & kExec) state_.flags |= kExecWasCompared;
  }

  void recordSalu(const Instruction& instruction, const OpcodeInfo& info) {
    // An SALU result either waits for the scalar load or shows that nothing depends on it.
    if (!instruction.dst[0].isNone()) state_.readByScalarMemory = {};
    if (info.has(isa::kBranch)) {
      if (isSet(kLds)) state_.flags |= kLdsThenBranch;
      if (isSet(kVmem)) state_.flags |= kVmemThenBranch;
    }
    const int32_t imm = instruction.mods.imm;
    switch (instruction.opcode) {
      case Opcode::S_WAITCNT:
        if (isa::Waitcnt::unpack(imm, target_.gen).lgkm == 0) state_.readByScalarMemory = {};
        break;
      case Opcode::S_WAITCNT_VSCNT:
        if (instruction == kWaitForStores) clear(kAnyAccess);
        break;
      case Opcode::S_WAITCNT_DEPCTR:
        if ((imm & ~isa::DepCtr::kVectorMemorySources & 0xffff) == 0)
          state_.readByVectorMemory = {};
        if ((imm & ~isa::DepCtr::kScalarResults & 0xffff) == 0) clear(kExecWasRead);
        break;
      default: break;
    }
  }

  Edits& edits_;
  const isa::Target& target_;
  State state_;
  uint32_t index_ = 0;
};

}  // namespace

void workAroundGfx10Bugs(isa::Program& program, const isa::Target& target, Arena& scratch) {
  if (target.gen == isa::Gen::Gfx10)
    Flow<BugAnalysis>::run(program, Entry::BestCase, scratch, target);
}

}  // namespace gcnc::sync
