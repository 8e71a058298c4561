#include "gcnc/tests/amdgcn/isa/samples.h"

#include <initializer_list>
#include <random>

#include "gcnc/amdgcn/isa/constants.h"
#include "gcnc/amdgcn/isa/fields.h"
#include "gcnc/amdgcn/isa/shape.h"
#include "gcnc/amdgcn/isa/validate.h"

namespace gcnc::isa {
namespace {

// Knows little of what is allowed: it finds one valid instruction, then changes one thing at a
// time and keeps each change that the validator accepts.
class Sampler {
 public:
  Sampler(Opcode opcode, Form form, const Target& target)
      : info_(infoOf(opcode)),
        target_(target),
        inst_{.opcode = opcode, .form = form},
        random_(static_cast<unsigned>(opcode) * 1000 + target.chip->elfMach + target.waveSize) {}

  bool start() {
    for (unsigned attempt = 0; attempt < 1000; ++attempt) {
      Instruction inst = inst_;
      inst.mods.imm = immediate();
      for (unsigned slot = 0; slot < 2; ++slot) inst.dst[slot] = plainOperand(info_.dst[slot]);
      for (unsigned slot = 0; slot < 4; ++slot) inst.src[slot] = plainOperand(info_.src[slot]);
      if (keep(inst)) return true;
    }
    return false;
  }

  Instruction next() {
    for (unsigned step = 0; step < 12; ++step) {
      Instruction inst = inst_;
      change(inst);
      keep(inst);
    }
    return inst_;
  }

 private:
  unsigned below(unsigned end) { return random_() % end; }
  bool coin() { return below(2) != 0; }
  unsigned oneOf(std::initializer_list<unsigned> values) {
    return values.begin()[below(values.size())];
  }

  Reg plainOperand(Slot slot) {
    if (slot.kind == OperandKind::Mask) return Reg::vcc(1);
    if (slot.place == Place::Literal) return Reg::literal();
    if (slot.place == Place::Vgpr || slot.place == Place::Any) return Reg::vgpr(below(256));
    return slot.place == Place::Scalar && coin() ? Reg::integer(3) : Reg::sgpr(below(26) * 4);
  }

  Reg anyOperand() {
    switch (below(8)) {
      case 0: return Reg::vgpr(below(256));
      case 1: return Reg::sgpr(below(106));
      case 2: return Reg::sgpr(below(26) * 4);
      case 3: return Reg::integer(static_cast<int>(below(81)) - 16);
      case 4: return {kFirstFloatCode + below(9), 1};
      case 5: return Reg::literal();
      case 6: return Reg::none();
      default:
        return {oneOf({kVccCode, kVccCode + 1, kM0Code, kNullCode, kExecCode, kExecCode + 1,
                       kFlatScratchCode, kFlatScratchCode + 1, kSccCode, kSharedBaseCode}),
                1};
    }
  }

  int32_t sdwa() {
    const auto select = [&] { return static_cast<Sdwa::Select>(below(7)); };
    Sdwa fields{.src0 = select(), .sext0 = coin()};
    if (info_.format != Format::Vopc) {
      fields.dst = select();
      fields.unused = static_cast<Sdwa::Unused>(below(3));
    }
    if (info_.format != Format::Vop1) {
      fields.src1 = select();
      fields.sext1 = coin();
    }
    return fields.pack();
  }

  int32_t immediate() {
    const bool hasDim = target_.gen >= Gen::Gfx10;
    if (inst_.form == Form::Sdwa) return sdwa();
    if (inst_.form == Form::Dpp) {
      const unsigned control = coin() ? below(0x100) : 0x100 + below(0x80);
      return Dpp{control, below(16), below(16), coin(), coin()}.pack();
    }
    if (info_.has(kInterpolates)) {
      return Interp{below(34), below(4), info_.srcCount == 0 ? below(4) : 0, coin()}.pack();
    }
    if (info_.isExport()) return Export{below(64), below(16), coin(), coin(), coin()}.pack();
    if (info_.format == Format::Mimg) {
      return ImageFields{below(16), hasDim ? below(8) : 0, coin(),       !hasDim && coin(),
                         coin(),    below(4) == 0,         below(4) == 0}
          .pack();
    }
    if (info_.format == Format::Mtbuf) return TypedBuffer{below(5000), below(128)}.pack();
    if (inst_.opcode == Opcode::S_WAITCNT && coin()) {
      return Waitcnt{below(70), below(9), below(70)}.pack(target_.gen);
    }
    const auto value = static_cast<int32_t>(below(1U << below(23)));
    if (info_.isSalu()) {
      return info_.has(kBranch | kSignExtends) ? static_cast<int16_t>(value) : value & 0xffff;
    }
    return below(4) == 0 ? -value : value;
  }

  void changeModifier(Modifiers& mods) {
    if (info_.isValu()) {
      switch (below(6)) {
        case 0: mods.neg ^= 1U << below(3); return;
        case 1: mods.abs ^= 1U << below(3); return;
        case 2: mods.opSel ^= 1U << below(4); return;
        case 3: mods.opSelHi ^= 1U << below(info_.srcCount > 2 ? 3 : 2); return;
        case 4: mods.omod = below(4); return;
        default: mods.clamp ^= 1; return;
      }
    }
    switch (below(8)) {
      case 0: mods.glc ^= 1; return;
      case 1: mods.slc ^= 1; return;
      case 2: mods.dlc ^= 1; return;
      case 3: mods.offen ^= 1; return;
      case 4: mods.idxen ^= 1; return;
      case 5: mods.addr64 ^= 1; return;
      case 6: mods.gds ^= 1; return;
      default: mods.tfe ^= 1; return;
    }
  }

  void change(Instruction& inst) {
    switch (below(8)) {
      case 0: inst.dst[below(std::max<unsigned>(info_.dstCount, 1))] = anyOperand(); return;
      case 1: inst.mods.imm = immediate(); return;
      case 2:
      case 3:
      case 4: return changeModifier(inst.mods);
      default:
        inst.src[below(std::max<unsigned>(info_.srcCount, 1))] = anyOperand();
        inst.literal = oneOf({static_cast<unsigned>(random_()), below(0x10000), below(70), 0x3c00,
                              0x3f800000, 0x3ff00000, 0xfffffff0, 0xffff});
    }
  }

  // Gives every operand the size that its slot now has.
  void fit(Instruction& inst) {
    const auto resize = [&](Reg& reg, unsigned dwords) {
      if (reg.isNone()) reg = Reg::vgpr(below(256));
      reg = dwords == 0 ? Reg::none() : Reg(reg.code(), dwords);
    };
    for (unsigned slot = 0; slot < 2; ++slot)
      resize(inst.dst[slot], resultDwords(inst, slot, target_));
    if (info_.has(kTied) && !inst.dst[0].isNone()) inst.src[info_.tiedSource()] = inst.dst[0];
    if (inst.opcode == Opcode::V_SWAP_B32) inst.src = {inst.dst[1], inst.dst[0]};
    for (unsigned slot = 0; slot < 4; ++slot) {
      const bool isOptional = info_.isSmem() ? slot == 1 : info_.isFlatFamily() && slot == 2;
      if (isOptional && inst.src[slot].isNone()) continue;
      resize(inst.src[slot], sourceDwords(inst, slot, target_));
    }
    if (!hasLiteral(inst)) inst.literal = 0;
  }

  bool keep(Instruction inst) {
    fit(inst);
    if (!faultOf(inst, target_).empty()) return false;
    inst_ = inst;
    return true;
  }

  const OpcodeInfo& info_;
  const Target& target_;
  Instruction inst_;
  std::minstd_rand random_;
};

}  // namespace

std::vector<Instruction> sampleInstructions(Opcode opcode, Form form, const Target& target,
                                            unsigned count) {
  Sampler sampler(opcode, form, target);
  std::vector<Instruction> samples;
  if (!sampler.start()) return samples;
  while (samples.size() < count) samples.push_back(sampler.next());
  return samples;
}

}  // namespace gcnc::isa
