// Hazards that pass with time: a few instructions, or an s_nop, must lie between two others.
#include <algorithm>
#include <array>
#include <bit>

#include "gcnc/amdgcn/isa/fields.h"
#include "gcnc/amdgcn/sync/flow.h"
#include "gcnc/amdgcn/sync/hazard_families.h"
#include "gcnc/amdgcn/sync/reg_sets.h"

namespace gcnc::sync {
namespace {

using isa::Gen;
using isa::Instruction;
using isa::Opcode;
using isa::OpcodeInfo;
using isa::Reg;

// VGPRs, by their number modulo 64. A false match costs one s_nop.
using VgprSet = uint64_t;

VgprSet vgprsOf(Reg reg) {
  const uint64_t dwords = reg.isVgpr() ? (uint64_t{1} << reg.dwords()) - 1 : 0;
  return std::rotl(dwords, static_cast<int>(reg.code()));
}

// v_swap_b32 has two.
VgprSet vgprResultsOf(const Instruction& instruction) {
  return vgprsOf(instruction.dst[0]) | vgprsOf(instruction.dst[1]);
}

// Hardware registers by their id, and two more bits that no id has.
using Marks = uint64_t;
constexpr Marks kVskipMark = Marks{1} << 62;
constexpr Marks kFloatAtomicMark = Marks{1} << 63;
constexpr unsigned kVskipModeBit = 28;

constexpr Reg kVccz(251, 1);
constexpr Reg kExecz(252, 1);

// What the instruction in one wait state did.
struct Effects {
  ScalarSet valuWrites;
  ScalarSet saluWrites;
  VgprSet vgprWrites = 0;
  VgprSet interpolated = 0;
  VgprSet wideStoreData = 0;
  Marks marks = 0;
};

template <typename Set>
struct Rule {
  Set Effects::* cause;
  std::array<uint8_t, isa::kGenCount> waitStates;
};

// clang-format off
//                                                                  gfx6  7  8  9  10.1, 10.3
constexpr Rule<ScalarSet> kValuToScalarLoad   {&Effects::valuWrites,    {4, 0, 0, 0, 0, 0}};
constexpr Rule<ScalarSet> kValuToVectorMemory {&Effects::valuWrites,    {5, 5, 5, 5, 0, 0}};
constexpr Rule<ScalarSet> kValuToLaneSelect   {&Effects::valuWrites,    {4, 4, 4, 4, 0, 0}};
constexpr Rule<ScalarSet> kValuToDivFmas      {&Effects::valuWrites,    {4, 4, 4, 4, 0, 0}};
constexpr Rule<ScalarSet> kValuToZeroFlag     {&Effects::valuWrites,    {5, 5, 5, 5, 0, 0}};
constexpr Rule<ScalarSet> kValuExecToDpp      {&Effects::valuWrites,    {0, 0, 5, 5, 0, 0}};
constexpr Rule<ScalarSet> kSaluToBufferLoad   {&Effects::saluWrites,    {4, 0, 0, 0, 0, 0}};
constexpr Rule<ScalarSet> kM0ToMessageOrGds   {&Effects::saluWrites,    {1, 1, 1, 1, 0, 0}};
constexpr Rule<ScalarSet> kM0ToAnyReader      {&Effects::saluWrites,    {0, 0, 0, 1, 0, 0}};
constexpr Rule<VgprSet>   kVgprToDpp          {&Effects::vgprWrites,    {0, 0, 2, 2, 0, 0}};
constexpr Rule<VgprSet>   kInterpToLaneRead   {&Effects::interpolated,  {1, 0, 0, 0, 0, 0}};
constexpr Rule<VgprSet>   kWideStoreToValu    {&Effects::wideStoreData, {1, 1, 1, 1, 0, 0}};
constexpr Rule<Marks>     kSetRegToGetReg     {&Effects::marks,         {2, 2, 2, 2, 0, 0}};
constexpr Rule<Marks>     kSetRegToSetReg     {&Effects::marks,         {1, 1, 2, 2, 0, 0}};
constexpr Rule<Marks>     kVskipToVector      {&Effects::marks,         {2, 2, 2, 2, 0, 0}};
constexpr Rule<Marks>     kAtomicToDenormMode {&Effects::marks,         {0, 0, 0, 0, 3, 3}};
// clang-format on
constexpr unsigned kMostWaitStates = 5;

Marks hardwareRegisterOf(const Instruction& instruction) {
  return Marks{1} << isa::HwReg::unpack(instruction.mods.imm).id;
}

bool setsVskip(const Instruction& setReg) {
  const isa::HwReg field = isa::HwReg::unpack(setReg.mods.imm);
  return field.id == isa::HwReg::kMode && kVskipModeBit - field.offset < field.size;
}

bool readsDataLate(const Instruction& instruction, const OpcodeInfo& info) {
  return info.has(isa::kStores | isa::kAtomic) && instruction.src[1].dwords() > 2 &&
         !(info.isBuffer() && holdsState(instruction.src[3]));
}

template <typename Set>
bool addTo(Set& set, Set more) {
  const Set old = set;
  set |= more;
  return set != old;
}

class WaitStateAnalysis {
 public:
  using State = std::array<Effects, kMostWaitStates>;  // the newest first

  WaitStateAnalysis(Edits& edits, const isa::Target& target, bool mayFollowPart)
      : edits_(edits), gen_(target.gen), mayFollowPart_(mayFollowPart) {}

  State worstCase() const {
    constexpr uint64_t kAll = ~uint64_t{0};
    State state;
    state.fill({ScalarSet::all(), ScalarSet::all(), kAll, kAll, kAll, kAll});
    return state;
  }

  void enter(const State& state) {
    for (unsigned age = 0; age < kMostWaitStates; ++age) effectsAt(age) = state[age];
    if (std::exchange(mayFollowPart_, false)) {  // no branch leads back to the first block
      effectsAt(0).saluWrites |= ~kM0;
      effectsAt(0).vgprWrites = ~VgprSet{0};
    }
    rareEffectsEnd_ = now_;
    for (unsigned age = kMostWaitStates; age-- > 0;)
      if ((state[age].marks | state[age].wideStoreData) != 0) noteRareEffect(age);
  }

  void step(uint32_t index, const Instruction& instruction, const OpcodeInfo& info) {
    if (info.isValu()) {
      checkValu(instruction, info);
    } else {
      checkOther(instruction, info);
    }
    pad(index);
    record(instruction, info);
  }

  void endBlock(uint32_t /*index*/) {}

  // VCC carries nothing into the next shader part.
  void fallOffEnd(uint32_t index) {
    require(kValuToVectorMemory, ~kVcc);
    require(kM0ToMessageOrGds, kM0);
    require(kInterpToLaneRead, ~VgprSet{0});
    require(kWideStoreToValu, ~VgprSet{0});
    require(kSetRegToGetReg, ~kFloatAtomicMark);
    require(kAtomicToDenormMode, kFloatAtomicMark);
    pad(index);
  }

  bool mergeInto(State& state) {
    bool changed = false;
    for (unsigned age = 0; age < kMostWaitStates; ++age) {
      Effects& merged = state[age];
      const Effects& effects = effectsAt(age);
      changed |= addTo(merged.valuWrites, effects.valuWrites);
      changed |= addTo(merged.saluWrites, effects.saluWrites);
      changed |= addTo(merged.marks, effects.marks);
      // No rule looks further back at VGPRs, and they would bring most blocks a second visit.
      if (age >= kVgprToDpp.waitStates[static_cast<unsigned>(Gen::Gfx9)]) continue;
      changed |= addTo(merged.vgprWrites, effects.vgprWrites);
      changed |= addTo(merged.interpolated, effects.interpolated);
      changed |= addTo(merged.wideStoreData, effects.wideStoreData);
    }
    return changed;
  }

 private:
  Effects& effectsAt(unsigned age) { return history_[(now_ - age) % history_.size()]; }
  Effects& beginWaitState() {
    ++now_;
    return effectsAt(0) = {};
  }
  void noteRareEffect(unsigned age) { rareEffectsEnd_ = now_ + kMostWaitStates - age; }

  // `alreadyFollow` wait states lie between the present instruction and the one at risk.
  template <typename Set>
  void require(const Rule<Set>& rule, Set atRisk, unsigned alreadyFollow = 0) {
    const unsigned needed = rule.waitStates[static_cast<unsigned>(gen_)];
    for (unsigned age = 0; age + alreadyFollow < needed; ++age)
      if (effectsAt(age).*rule.cause & atRisk)
        missing_ = std::max(missing_, needed - alreadyFollow - age);
  }

  void pad(uint32_t index) {
    if (missing_ == 0) return;
    edits_.insertBefore(index,
                        {.opcode = Opcode::S_NOP, .mods = {static_cast<int32_t>(missing_ - 1)}});
    for (; missing_ > 0; --missing_) beginWaitState();
  }

  void checkValu(const Instruction& instruction, const OpcodeInfo& info) {
    if (now_ < rareEffectsEnd_) {
      require(kWideStoreToValu, vgprResultsOf(instruction));
      require(kVskipToVector, kVskipMark);
    }
    if (instruction.form == isa::Form::Dpp) {
      // Lanes that the move skips keep the result's old value.
      VgprSet read = vgprsOf(instruction.dst[0]);
      for (Reg source : instruction.src) read |= vgprsOf(source);
      require(kVgprToDpp, read);
      require(kValuExecToDpp, kExec);
    }
    if (info.has(isa::kReadsM0)) require(kM0ToAnyReader, kM0);
    for (unsigned i = 0; i < 3; ++i) {
      if (instruction.src[i].code() == kVccz.code()) require(kValuToZeroFlag, kVcc);
      if (instruction.src[i].code() == kExecz.code()) require(kValuToZeroFlag, kExec);
    }
    switch (instruction.opcode) {
      case Opcode::V_READLANE_B32:
      case Opcode::V_READFIRSTLANE_B32:
      case Opcode::V_WRITELANE_B32:
        require(kValuToLaneSelect, ScalarSet::of(instruction.src[1]));
        require(kInterpToLaneRead, vgprsOf(instruction.src[0]));
        break;
      case Opcode::V_DIV_FMAS_F32:
      case Opcode::V_DIV_FMAS_F64: require(kValuToDivFmas, kVcc); break;
      default: break;
    }
  }

  void checkOther(const Instruction& instruction, const OpcodeInfo& info) {
    if (info.has(isa::kReadsM0)) require(kM0ToAnyReader, kM0);
    if (info.isSalu()) {
      if (info.has(isa::kSideEffects | isa::kEndsProgram)) checkSpecialSalu(instruction);
    } else if (info.isSmem()) {
      if (gen_ != Gen::Gfx6) return;
      const ScalarSet read = scalarsRead(instruction, info);
      require(kValuToScalarLoad, read);
      if (instruction.src[0].dwords() == 4) require(kSaluToBufferLoad, read);
    } else {
      if (now_ < rareEffectsEnd_) require(kVskipToVector, kVskipMark);
      if (info.isVmem()) require(kValuToVectorMemory, scalarsRead(instruction, info));
      if (instruction.mods.gds) require(kM0ToMessageOrGds, kM0);
    }
  }

  void checkSpecialSalu(const Instruction& instruction) {
    switch (instruction.opcode) {
      case Opcode::S_GETREG_B32: require(kSetRegToGetReg, hardwareRegisterOf(instruction)); break;
      case Opcode::S_SETREG_B32:
      case Opcode::S_SETREG_IMM32_B32:
        require(kSetRegToSetReg, hardwareRegisterOf(instruction));
        break;
      case Opcode::S_SENDMSG:
      case Opcode::S_SENDMSGHALT:
      case Opcode::S_TTRACEDATA: require(kM0ToMessageOrGds, kM0); break;
      case Opcode::S_DENORM_MODE: require(kAtomicToDenormMode, kFloatAtomicMark); break;
      // The caller may use at once an SGPR that was just restored from a lane.
      case Opcode::S_SETPC_B64: require(kValuToVectorMemory, ~kVcc, /*alreadyFollow=*/1); break;
      default: break;
    }
  }

  void record(const Instruction& instruction, const OpcodeInfo& info) {
    Effects& effects = beginWaitState();
    if (info.isSalu()) {
      // After gfx6, the rules care for no other SALU result than M0.
      if (gen_ == Gen::Gfx6 || instruction.dst[0] == Reg::m0() || info.has(isa::kWritesM0))
        effects.saluWrites = scalarsWritten(instruction, info);
    } else {
      effects.vgprWrites = vgprResultsOf(instruction);
      if (info.isValu()) {
        effects.valuWrites = scalarsWritten(instruction, info);
        if (info.has(isa::kInterpolates)) effects.interpolated = effects.vgprWrites;
      } else if (info.isVmem()) {
        if (readsDataLate(instruction, info)) effects.wideStoreData = vgprsOf(instruction.src[1]);
        if (info.has(isa::kFloatAtomic)) effects.marks = kFloatAtomicMark;
        if (effects.wideStoreData != 0) noteRareEffect(0);
      }
    }
    if (info.has(isa::kSideEffects)) recordSideEffects(instruction, effects);
  }

  void recordSideEffects(const Instruction& instruction, Effects& effects) {
    switch (instruction.opcode) {
      case Opcode::S_NOP:
        for (unsigned more = isa::bitField(instruction.mods.imm, 0, 3); more > 0; --more)
          beginWaitState();
        break;
      case Opcode::S_SETREG_B32:
      case Opcode::S_SETREG_IMM32_B32:
        effects.marks = hardwareRegisterOf(instruction) | (setsVskip(instruction) ? kVskipMark : 0);
        noteRareEffect(0);
        break;
      case Opcode::S_SETVSKIP:
        effects.marks = kVskipMark | Marks{1} << isa::HwReg::kMode;
        noteRareEffect(0);
        break;
      // These write registers that they do not name.
      case Opcode::V_MOVRELD_B32:
      case Opcode::V_MOVRELSD_B32:
      case Opcode::S_SET_GPR_IDX_OFF: effects.vgprWrites = ~VgprSet{0}; break;
      case Opcode::S_MOVRELD_B32:
      case Opcode::S_MOVRELD_B64: effects.saluWrites = ~kM0; break;
      default: break;
    }
  }

  Edits& edits_;
  Gen gen_;
  bool mayFollowPart_;
  std::array<Effects, std::bit_ceil(kMostWaitStates)> history_;  // a ring
  uint64_t now_ = kMostWaitStates;
  // From this time on, no wide store or mode change is recent enough for a vector instruction.
  uint64_t rareEffectsEnd_ = 0;
  unsigned missing_ = 0;  // wait states before the present instruction
};

}  // namespace

void insertWaitStates(isa::Program& program, const isa::Target& target, bool mayFollowPart,
                      Arena& scratch) {
  const auto isFloatAtomic = [](const Instruction& instruction) {
    return isa::infoOf(instruction.opcode).has(isa::kFloatAtomic);
  };
  if (target.gen >= Gen::Gfx10 && std::ranges::none_of(program.code, isFloatAtomic)) return;
  Flow<WaitStateAnalysis>::run(program, Entry::BestCase, scratch, target, mayFollowPart);
}

}  // namespace gcnc::sync
