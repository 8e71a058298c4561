#include "gcnc/amdgcn/isa/print.h"

#include <fmt/core.h>

#include <bit>
#include <span>
#include <utility>

#include "gcnc/amdgcn/isa/constants.h"
#include "gcnc/amdgcn/isa/fields.h"
#include "gcnc/amdgcn/isa/shape.h"

namespace gcnc::isa {
namespace {

struct Named {
  unsigned number;
  std::string_view name;
};

constexpr Named kPairs[] = {
    {kVccCode, "vcc"},
    {kExecCode, "exec"},
    {kFlatScratchCode, "flat_scratch"},
    {kXnackMaskCode, "xnack_mask"},
};

constexpr Named kSingles[] = {
    {kM0Code, "m0"},
    {kNullCode, "null"},
    {235, "src_shared_base"},
    {236, "src_shared_limit"},
    {237, "src_private_base"},
    {238, "src_private_limit"},
    {240, "0.5"},
    {241, "-0.5"},
    {242, "1.0"},
    {243, "-1.0"},
    {244, "2.0"},
    {245, "-2.0"},
    {246, "4.0"},
    {247, "-4.0"},
    {kInverseTwoPiCode, "0.15915494"},
    {kVcczCode, "src_vccz"},
    {kExeczCode, "src_execz"},
    {kSccCode, "src_scc"},
    {kLiteralCode, "literal"},
};

constexpr Named kHardwareRegisters[] = {
    {HwReg::kMode, "HW_REG_MODE"},          {HwReg::kStatus, "HW_REG_STATUS"},
    {HwReg::kTrapStatus, "HW_REG_TRAPSTS"}, {HwReg::kGprAlloc, "HW_REG_GPR_ALLOC"},
    {HwReg::kLdsAlloc, "HW_REG_LDS_ALLOC"},
};

constexpr Named kDppControls[] = {
    {Dpp::kWaveShiftLeft, "wave_shl:1"},    {Dpp::kWaveRotateLeft, "wave_rol:1"},
    {Dpp::kWaveShiftRight, "wave_shr:1"},   {Dpp::kWaveRotateRight, "wave_ror:1"},
    {Dpp::kRowMirror, "row_mirror"},        {Dpp::kRowHalfMirror, "row_half_mirror"},
    {Dpp::kRowBroadcast15, "row_bcast:15"}, {Dpp::kRowBroadcast31, "row_bcast:31"},
};

constexpr Named kCountedDppControls[] = {
    {Dpp::kRowShiftLeft, "row_shl"},   {Dpp::kRowShiftRight, "row_shr"},
    {Dpp::kRowRotateRight, "row_ror"}, {Dpp::kRowShare, "row_share"},
    {Dpp::kRowXorMask, "row_xmask"},
};

// Empty if `number` has no name.
std::string_view nameIn(std::span<const Named> names, unsigned number) {
  for (const Named& named : names) {
    if (named.number == number) return named.name;
  }
  return {};
}

std::string rangeText(std::string_view file, unsigned first, unsigned dwords) {
  if (dwords == 1) return fmt::format("{}{}", file, first);
  return fmt::format("{}[{}:{}]", file, first, first + dwords - 1);
}

std::string exportTargetText(unsigned target) {
  if (target >= Export::kParameter0) return fmt::format("param{}", target - Export::kParameter0);
  if (target == Export::kPrimitive) return "prim";
  if (target >= Export::kPosition0) return fmt::format("pos{}", target - Export::kPosition0);
  if (target == Export::kNull) return "null";
  return target == Export::kDepth ? "mrtz" : fmt::format("mrt{}", target);
}

class Printer {
 public:
  Printer(const Instruction& inst, const Target& target, std::string& out)
      : inst_(inst), mods_(inst.mods), info_(infoOf(inst.opcode)), target_(target), out_(out) {}

  void run(std::string_view label) {
    out_.append(mnemonicOf(inst_.opcode, target_.gen)).append(suffix());
    switch (info_.format) {
      case Format::Sopk: return sopk();
      case Format::Sopp: return sopp(label);
      case Format::Smem: return smem();
      case Format::Ds: return ds();
      case Format::Mubuf:
      case Format::Mtbuf: return buffer();
      case Format::Mimg: return image();
      case Format::Flat:
      case Format::Global:
      case Format::Scratch: return flat();
      case Format::Exp: return exp();
      default: return alu();
    }
  }

 private:
  template <typename... Args>
  void write(fmt::format_string<Args...> format, Args&&... args) {
    out_ += fmt::format(format, std::forward<Args>(args)...);
  }
  void operand(std::string_view text) { out_.append(std::exchange(separator_, ", ")).append(text); }
  void operand(Reg reg) { operand(toString(reg, target_.gen)); }
  void operandIfAny(Reg reg) {
    if (!reg.isNone()) operand(reg);
  }
  void flag(bool isSet, std::string_view name) {
    if (isSet) write(" {}", name);
  }
  void number(std::string_view name, int64_t value) {
    if (value != 0) write(" {}:{}", name, value);
  }
  void bitList(std::string_view name, unsigned bits, unsigned count, unsigned usual = 0) {
    if (((bits ^ usual) & lowBits(count)) == 0) return;
    write(" {}:", name);
    for (unsigned i = 0; i < count; ++i) write("{}{}", i == 0 ? '[' : ',', bits >> i & 1);
    out_ += ']';
  }
  void cacheFlags() {
    flag(mods_.glc, "glc");
    flag(mods_.slc, "slc");
    flag(mods_.dlc, "dlc");
  }

  std::string_view suffix() const {
    if (inst_.form == Form::Sdwa)
      return info_.format == Format::Vopc && target_.gen == Gen::Gfx8 ? "" : "_sdwa";
    if (inst_.form == Form::Dpp) return "_dpp";
    const Format native = info_.formatOn(target_.gen);
    const bool hasTwoEncodings = native != Format::Vop3 && native != Format::Vop3p &&
                                 !info_.has(kNoVop3) && hasForm(inst_.opcode, Form::Vop3, target_);
    if (!hasTwoEncodings) return {};
    if (inst_.form == Form::Vop3) return "_e64";
    return info_.dstCount == 0 ? "" : "_e32";
  }

  std::string literalText(Slot slot, bool hasModifiers) const {
    if (inst_.fixup == Fixup::ScratchAddressLow) return std::string(kScratchLowSymbol);
    if (inst_.fixup == Fixup::ScratchAddressHigh) return std::string(kScratchHighSymbol);
    if (hasModifiers && slot.kind == OperandKind::F64) {
      return fmt::format("{:.16e}", std::bit_cast<double>(literalValue(inst_.literal, slot.kind)));
    }
    const bool needsMark =
        slot.place != Place::Literal && looksInline(inst_.literal, slot.kind, target_);
    return fmt::format(fmt::runtime(needsMark ? "lit({:#x})" : "{:#x}"), inst_.literal);
  }

  void source(unsigned slot) {
    const Reg reg = inst_.src[slot];
    std::string text = reg.isLiteral()
                           ? literalText(info_.src[slot], bitAt(mods_.neg | mods_.abs, slot))
                           : toString(reg, target_.gen);
    if (reg.code() == kInverseTwoPiCode && dwordsOf(info_.src[slot].kind, 1) == 2) {
      text = "0.15915494309189532";
    }
    if (info_.format != Format::Vop3p || info_.has(kMix)) {
      const bool isAbsolute = bitAt(mods_.abs, slot);
      const bool isNumber = reg.isLiteral() || reg.isInlineConstant();
      if (isAbsolute) text = "|" + text + "|";
      if (bitAt(mods_.neg, slot)) text = isNumber && !isAbsolute ? "neg(" + text + ")" : "-" + text;
    }
    if (inst_.form == Form::Sdwa) {
      const Sdwa fields = Sdwa::unpack(mods_.imm);
      if (slot == 0 ? fields.sext0 : slot == 1 && fields.sext1) text = "sext(" + text + ")";
    }
    operand(text);
  }

  void alu() {
    for (Reg result : inst_.dst) operandIfAny(result);
    if (info_.has(kInterpolates)) return interpolation();
    unsigned sources = 0;
    for (; sources < info_.srcCount && !isImpliedSource(info_, sources); ++sources) source(sources);
    if (inst_.opcode == Opcode::S_SET_GPR_IDX_ON) operand(fmt::format("{}", mods_.imm));
    if (info_.format == Format::Vop3p) {
      packedModifiers(sources);
    } else if (inst_.opcode == Opcode::V_PERMLANE16_B32 ||
               inst_.opcode == Opcode::V_PERMLANEX16_B32) {
      bitList("op_sel", mods_.opSel, 2);
    } else {
      bitList("op_sel", (mods_.opSel & 7) | mods_.opSel >> 3 << sources, sources + 1);
    }
    resultModifiers();
    if (inst_.form == Form::Sdwa) sdwa();
    if (inst_.form == Form::Dpp) dpp();
  }

  void packedModifiers(unsigned sources) {
    if (!selectsHalves(info_)) return;
    bitList("op_sel", mods_.opSel, sources);
    bitList("op_sel_hi", mods_.opSelHi, sources, info_.has(kMix) ? 0 : 7);
    if (info_.has(kMix)) return;
    bitList("neg_lo", mods_.neg, sources);
    bitList("neg_hi", mods_.abs, sources);
  }

  void resultModifiers() {
    constexpr std::string_view kScales[] = {"", "mul:2", "mul:4", "div:2"};
    flag(mods_.clamp, "clamp");
    flag(mods_.omod != 0, kScales[mods_.omod]);
  }

  void sdwa() {
    constexpr std::string_view kSelects[] = {"BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3",
                                             "WORD_0", "WORD_1", "DWORD",  "?"};
    constexpr std::string_view kUnused[] = {"PAD", "SEXT", "PRESERVE", "?"};
    const Sdwa fields = Sdwa::unpack(mods_.imm);
    if (info_.format != Format::Vopc) {
      write(" dst_sel:{} dst_unused:UNUSED_{}", kSelects[fields.dst], kUnused[fields.unused]);
    }
    write(" src0_sel:{}", kSelects[fields.src0]);
    if (info_.format != Format::Vop1) write(" src1_sel:{}", kSelects[fields.src1]);
  }

  void dpp() {
    const Dpp fields = Dpp::unpack(mods_.imm);
    const unsigned control = fields.control;
    if (control < Dpp::kRowShiftLeft) {
      write(" quad_perm:[{},{},{},{}]", control & 3, control >> 2 & 3, control >> 4 & 3,
            control >> 6);
    } else if (const std::string_view name = nameIn(kDppControls, control); !name.empty()) {
      write(" {}", name);
    } else {
      write(" {}:{}", nameIn(kCountedDppControls, control & ~15U), control & 15);
    }
    write(" row_mask:{:#x} bank_mask:{:#x}", fields.rowMask, fields.bankMask);
    flag(fields.boundControl, "bound_ctrl:1");
    flag(fields.fetchInactive, "fi:1");
  }

  void interpolation() {
    constexpr std::string_view kParameters[] = {"p10", "p20", "p0", "?"};
    const Interp fields = Interp::unpack(mods_.imm);
    if (info_.srcCount == 0) {
      operand(kParameters[fields.parameter]);
    } else {
      source(0);
    }
    operand(fmt::format("attr{}.{}", fields.attribute, "xyzw"[fields.channel]));
    if (info_.srcCount == 2 && !info_.has(kTied)) source(1);
    flag(fields.high, "high");
    resultModifiers();
  }

  std::string hardwareRegister() const {
    const HwReg fields = HwReg::unpack(mods_.imm);
    const std::string_view name = nameIn(kHardwareRegisters, fields.id);
    const std::string id = name.empty() ? std::to_string(fields.id) : std::string(name);
    if (fields.offset == 0 && fields.size == 32) return fmt::format("hwreg({})", id);
    return fmt::format("hwreg({}, {}, {})", id, fields.offset, fields.size);
  }

  void sopk() {
    if (inst_.opcode == Opcode::S_SETREG_B32 || inst_.opcode == Opcode::S_SETREG_IMM32_B32) {
      operand(hardwareRegister());
      return source(0);
    }
    operand(info_.dstCount != 0 ? inst_.dst[0] : inst_.src[0]);
    operand(inst_.opcode == Opcode::S_GETREG_B32 ? hardwareRegister()
                                                 : fmt::format("{:#x}", mods_.imm & 0xffff));
  }

  void waitcnt() {
    const Waitcnt counts = Waitcnt::unpack(mods_.imm, target_.gen);
    const bool hasStrayBits = counts.pack(target_.gen) != mods_.imm;
    if (hasStrayBits || counts == Waitcnt{}) return write(" {:#x}", mods_.imm & 0xffff);
    if (counts.vm != Waitcnt::kNoWait) write(" vmcnt({})", counts.vm);
    if (counts.exp != Waitcnt::kNoWait) write(" expcnt({})", counts.exp);
    if (counts.lgkm != Waitcnt::kNoWait) write(" lgkmcnt({})", counts.lgkm);
  }

  void sopp(std::string_view label) {
    if (info_.has(kBranch)) return label.empty() ? write(" {}", mods_.imm) : operand(label);
    if (inst_.opcode == Opcode::S_WAITCNT) return waitcnt();
    if (!info_.has(kTakesConstant)) return;
    const unsigned value = mods_.imm & 0xffff;
    const bool isBits = value > 64 || inst_.opcode == Opcode::S_CLAUSE;
    operand(isBits ? fmt::format("{:#x}", value) : std::to_string(value));
  }

  void smem() {
    operandIfAny(inst_.dst[0]);
    if (info_.srcCount == 0) return;
    operand(inst_.src[0]);
    if (inst_.src[1].isNone()) {
      operand(fmt::format("{:#x}", target_.gen < Gen::Gfx8 ? mods_.imm / 4 : mods_.imm));
    } else {
      operand(inst_.src[1]);
      if (mods_.imm != 0) write(" offset:{:#x}", mods_.imm);
    }
    cacheFlags();
  }

  void ds() {
    operandIfAny(inst_.dst[0]);
    for (unsigned slot = 0; slot < info_.srcCount && !isImpliedSource(info_, slot); ++slot) {
      operand(inst_.src[slot]);
    }
    if (info_.has(kTwoOffsets)) {
      number("offset0", DsOffsets::unpack(mods_.imm).offset0);
      number("offset1", DsOffsets::unpack(mods_.imm).offset1);
    } else {
      number("offset", mods_.imm);
    }
    flag(mods_.gds, "gds");
  }

  void dataAddressAndResource() {
    operand(info_.has(kLoads) || inst_.src[1].isNone() ? inst_.dst[0] : inst_.src[1]);
    operand(inst_.src[0]);
    operand(inst_.src[2]);
  }

  void buffer() {
    if (info_.srcCount == 0) return;
    dataAddressAndResource();
    operand(inst_.src[3]);
    const bool isTyped = info_.format == Format::Mtbuf;
    const TypedBuffer typed = TypedBuffer::unpack(mods_.imm);
    if (isTyped) write(" format:{}", typed.format);
    flag(mods_.idxen, "idxen");
    flag(mods_.offen, "offen");
    flag(mods_.addr64, "addr64");
    number("offset", isTyped ? int64_t{typed.offset} : mods_.imm);
    cacheFlags();
    flag(mods_.tfe, "tfe");
  }

  void image() {
    constexpr std::string_view kDims[] = {"1D",       "2D",       "3D",      "CUBE",
                                          "1D_ARRAY", "2D_ARRAY", "2D_MSAA", "2D_MSAA_ARRAY"};
    const ImageFields fields = ImageFields::unpack(mods_.imm);
    const bool hasDim = target_.gen >= Gen::Gfx10;
    dataAddressAndResource();
    operandIfAny(inst_.src[3]);
    if (fields.dmask != 0) write(" dmask:{:#x}", fields.dmask);
    if (hasDim) write(" dim:SQ_RSRC_IMG_{}", kDims[fields.dim]);
    flag(fields.unorm, "unorm");
    cacheFlags();
    flag(fields.a16, "a16");
    flag(mods_.tfe, "tfe");
    flag(fields.lwe, "lwe");
    flag(fields.da && !hasDim, "da");
    flag(fields.d16, "d16");
  }

  void flat() {
    operandIfAny(inst_.dst[0]);
    operand(inst_.src[0]);
    if (!info_.has(kLoads)) operand(inst_.src[1]);
    if (info_.format != Format::Flat) operand(inst_.src[2]);
    number("offset", mods_.imm);
    cacheFlags();
  }

  void exp() {
    const Export fields = Export::unpack(mods_.imm);
    write(" {}", exportTargetText(fields.target));
    for (unsigned channel = 0; channel < 4; ++channel) {
      operand(inst_.src[fields.compressed ? channel / 2 : channel]);
    }
    flag(fields.done, "done");
    flag(fields.compressed, "compr");
    flag(fields.validMask, "vm");
  }

  const Instruction& inst_;
  const Modifiers mods_;
  const OpcodeInfo& info_;
  const Target& target_;
  std::string& out_;
  std::string_view separator_ = " ";
};

}  // namespace

void print(const Instruction& inst, const Target& target, std::string& out,
           std::string_view label) {
  Printer(inst, target, out).run(label);
}

std::string toString(const Instruction& inst, const Target& target) {
  std::string text;
  print(inst, target, text);
  return text;
}

std::string toString(Reg reg, Gen gen) {
  const unsigned code = reg.code();
  if (reg.isNone()) return "off";
  if (reg.isVgpr()) return rangeText("v", code - kFirstVgprCode, reg.dwords());
  if (reg.isSgpr()) return rangeText("s", code, reg.dwords());
  if (const std::string_view name = nameIn(kSingles, code); !name.empty()) return std::string(name);
  if (const std::string_view name = nameIn(kPairs, code & ~1U); !name.empty()) {
    return fmt::format("{}{}", name, reg.dwords() > 1 ? "" : code % 2 == 0 ? "_lo" : "_hi");
  }
  if (reg.isInlineConstant()) return std::to_string(inlineInteger(reg));
  const unsigned firstTemporary = gen >= Gen::Gfx9 ? 108 : 112;
  if (code >= firstTemporary && code < kM0Code) {
    return rangeText("ttmp", code - firstTemporary, reg.dwords());
  }
  return fmt::format("operand{}", code);
}

}  // namespace gcnc::isa
