#include "gcnc/api/encoder.h"

#include <array>

#include "gcnc/amdgcn/isa/constants.h"
#include "gcnc/amdgcn/isa/encode.h"
#include "gcnc/amdgcn/isa/fields.h"
#include "gcnc/amdgcn/isa/print.h"
#include "gcnc/amdgcn/isa/shape.h"
#include "gcnc/amdgcn/isa/validate.h"
#include "gcnc/api/boundary.h"
#include "gcnc/api/status.h"
#include "gcnc/support/error.h"

namespace gcnc {
namespace {

using isa::Format;
using isa::Reg;
using Kind = MachineOperand::Kind;

isa::Opcode opcodeFor(std::string_view mnemonic, const isa::Target& target) {
  for (unsigned number = 0; number < isa::kOpcodeCount; ++number) {
    const auto opcode = static_cast<isa::Opcode>(number);
    if (target.has(opcode) && isa::mnemonicOf(opcode, target.gen) == mnemonic) return opcode;
  }
  if (isa::opcodeNamed(mnemonic))
    fail(ErrorKind::Unsupported, "{} has no instruction '{}'", target.chip->name, mnemonic);
  fail(ErrorKind::InvalidInput, "there is no instruction '{}'", mnemonic);
}

// Turns the public description into the record that the tables' encoder takes.
class Assembler {
 public:
  Assembler(const MachineInstruction& source, isa::Opcode opcode, const isa::Target& target)
      : source_(source), info_(isa::infoOf(opcode)), target_(target), inst_{.opcode = opcode} {}

  isa::Instruction run() {
    if (info_.format == Format::Mimg || info_.format == Format::Mtbuf)
      fail(ErrorKind::Unsupported, "{}: images and typed buffers are not supported",
           source_.mnemonic);
    setModifiers();
    takeOperands();
    // The size of an address depends on whether there is a scalar base, which comes after it.
    for (unsigned slot = inst_.src.size(); slot-- > 0;) setSource(slot);
    for (unsigned slot = 0; slot < inst_.dst.size(); ++slot) {
      if (results_[slot].isNegated || results_[slot].isAbsolute)
        refuse("a result takes no neg or abs");
      inst_.dst[slot] = registerOf(results_[slot], isa::resultDwords(inst_, slot, target_));
    }
    return inst_;
  }

 private:
  [[noreturn]] void refuse(std::string_view problem) const {
    fail(ErrorKind::InvalidInput, "{}: {}", source_.mnemonic, problem);
  }

  void setModifiers() {
    if (source_.outputModifier > OutputModifier::Half) refuse("that is not an OutputModifier");
    inst_.mods = {.imm = source_.immediate,
                  .omod = static_cast<uint32_t>(source_.outputModifier),
                  .clamp = source_.clamp,
                  .glc = source_.glc,
                  .slc = source_.slc,
                  .dlc = source_.dlc,
                  .offen = source_.offen,
                  .idxen = source_.idxen,
                  .addr64 = source_.addr64,
                  .gds = source_.gds};
    const auto immediate = static_cast<unsigned>(source_.immediate);
    if (info_.has(isa::kTwoOffsets)) {
      if (immediate != 0) refuse("it takes offset0 and offset1, not an immediate");
      inst_.mods.imm = isa::DsOffsets{source_.offset0, source_.offset1}.pack();
    } else if (info_.has(isa::kInterpolates)) {
      if (source_.attribute > 63 || source_.channel > 3 || immediate > isa::Interp::kP0)
        refuse("the attribute is 0 to 63, the channel 0 to 3, and the parameter 0 to 2");
      inst_.mods.imm =
          isa::Interp{source_.attribute, source_.channel, immediate, source_.high}.pack();
    } else if (info_.isExport()) {
      if (immediate > 63) refuse("the target is 0 to 63");
      isa::Export fields{immediate, 0, source_.done, source_.validMask, source_.compressed};
      for (size_t i = 0; i < 4; ++i) {
        const size_t operand = source_.compressed ? i / 2 : i;
        if (operand < source_.operands.size() && source_.operands[operand].kind != Kind::Off)
          fields.enable |= 1U << i;
      }
      inst_.mods.imm = fields.pack();
    }
  }

  void takeOperands() {
    std::vector<MachineOperand*> places;
    if (info_.isBuffer() && info_.srcCount != 0) {
      places = {info_.has(isa::kLoads) ? &results_[0] : &sources_[1], &sources_[0], &sources_[2],
                &sources_[3]};
    } else {
      for (unsigned slot = 0; slot < results_.size(); ++slot) {
        if (isa::resultDwords(inst_, slot, target_) != 0) places.push_back(&results_[slot]);
      }
      const unsigned count = info_.isExport() && source_.compressed ? 2 : info_.srcCount;
      for (unsigned slot = 0; slot < count; ++slot) {
        if (info_.src[slot].exists() && !isa::isImpliedSource(info_, slot))
          places.push_back(&sources_[slot]);
      }
      // A scalar load's last operand is its offset, which may be the immediate instead.
      if (info_.isSmem() && info_.srcCount == 2 && source_.operands.size() + 1 == places.size())
        places.pop_back();
    }
    if (source_.operands.size() != places.size())
      refuse(fmt::format("it takes {} operands, not {}", places.size(), source_.operands.size()));
    for (size_t i = 0; i < places.size(); ++i) *places[i] = source_.operands[i];

    if (info_.isBuffer() && info_.has(isa::kAtomic)) {
      if (source_.glc) results_[0] = sources_[1];
      return;
    }
    for (unsigned slot = 0; slot < info_.srcCount; ++slot) {
      if (!isa::isImpliedSource(info_, slot)) continue;
      sources_[slot] = info_.src[slot].kind == isa::OperandKind::Mask ? MachineOperand::vcc()
                       : info_.dst[1].place == isa::Place::Vgpr       ? results_[1 - slot]
                                                                      : results_[0];
    }
  }

  Reg registerOf(const MachineOperand& operand, unsigned dwords) const {
    if (operand.kind == Kind::Off) return Reg::none();
    if (dwords == 0) refuse("an operand must be off(), unless a flag such as offen asks for it");
    switch (operand.kind) {
      case Kind::Sgpr:
        if (operand.bits >= isa::kVccCode) refuse(fmt::format("there is no s{}", operand.bits));
        return Reg::sgpr(operand.bits, dwords);
      case Kind::Vgpr:
        if (operand.bits >= isa::kVgprCount) refuse(fmt::format("there is no v{}", operand.bits));
        return Reg::vgpr(operand.bits, dwords);
      case Kind::Vcc: return Reg::vcc(dwords);
      case Kind::Exec: return Reg::exec(dwords);
      case Kind::M0: return {isa::kM0Code, dwords};
      case Kind::Null: return Reg::null(dwords);
      default: refuse("an operand must be a register");
    }
  }

  void setSource(unsigned slot) {
    const MachineOperand& operand = sources_[slot];
    if (operand.isNegated || operand.isAbsolute) {
      if (slot > 2 || (info_.format == Format::Vop3p && !info_.has(isa::kMix)))
        refuse("this operand takes no neg or abs");
      inst_.mods.neg |= unsigned{operand.isNegated} << slot;
      inst_.mods.abs |= unsigned{operand.isAbsolute} << slot;
    }
    // As in assembly text, the high half of a packed result comes from the high halves.
    if (info_.format == Format::Vop3p && !info_.has(isa::kMix)) inst_.mods.opSelHi = 7;
    inst_.src[slot] = operand.kind == Kind::Constant
                          ? constantOf(operand.bits, info_.src[slot])
                          : registerOf(operand, isa::sourceDwords(inst_, slot, target_));
  }

  Reg constantOf(uint64_t bits, isa::Slot slot) {
    const unsigned width = isa::constantWidth(slot.kind, target_);
    const bool fits =
        bits <= lowBits(width) || static_cast<int64_t>(bits) == signExtend(bits, width);
    const std::optional<Reg> inlined = isa::inlineConstant(bits, slot.kind, target_);
    if (fits && inlined && slot.place != isa::Place::Literal) return *inlined;
    const std::optional<uint32_t> literal = isa::literalFor(bits, slot.kind, target_);
    if (!fits || !literal)
      refuse(fmt::format("no constant gives a {}-bit operand {:#x}", width, bits));
    if (isa::hasLiteral(inst_) && inst_.literal != *literal) refuse("it can have only one literal");
    inst_.literal = *literal;
    return Reg::literal(width == 64 ? 2 : 1);
  }

  const MachineInstruction& source_;
  const isa::OpcodeInfo& info_;
  const isa::Target& target_;
  isa::Instruction inst_;
  std::array<MachineOperand, 2> results_{};
  std::array<MachineOperand, 4> sources_{};
};

EncodedInstruction encode(const MachineInstruction& source, const isa::Target& target) {
  std::string_view mnemonic = source.mnemonic;
  const bool mustBeShort = mnemonic.ends_with("_e32");
  const bool mustBeLong = mnemonic.ends_with("_e64");
  if (mustBeShort || mustBeLong) mnemonic.remove_suffix(4);
  isa::Instruction inst = Assembler(source, opcodeFor(mnemonic, target), target).run();

  const Format native = isa::infoOf(inst.opcode).formatOn(target.gen);
  const bool isAlwaysLong = native == Format::Vop3 || native == Format::Vop3p;
  const bool canBeLong = isa::hasForm(inst.opcode, isa::Form::Vop3, target);
  if ((mustBeShort && isAlwaysLong) || (mustBeLong && !canBeLong))
    fail(ErrorKind::InvalidInput, "{} has no such form on {}", source.mnemonic, target.chip->name);
  if (!isAlwaysLong && canBeLong && !mustBeShort &&
      (mustBeLong || !isa::faultOf(inst, target).empty()))
    inst.form = isa::Form::Vop3;
  if (const std::string fault = isa::faultOf(inst, target); !fault.empty())
    fail(ErrorKind::InvalidInput, "{}: {}", isa::toString(inst, target), fault);

  std::vector<uint32_t> words(isa::kMaxInstructionDwords);
  words.resize(isa::encode(inst, target, words.data()));
  return {std::move(words), isa::toString(inst, target)};
}

}  // namespace

absl::StatusOr<EncodedInstruction> encodeInstruction(const MachineInstruction& instruction,
                                                     const CompileOptions& options) noexcept {
  return api::orStatus([&] { return encode(instruction, api::targetOf(options)); });
}

}  // namespace gcnc
