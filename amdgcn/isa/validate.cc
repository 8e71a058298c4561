#include "gcnc/amdgcn/isa/validate.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "gcnc/amdgcn/isa/constants.h"
#include "gcnc/amdgcn/isa/fields.h"
#include "gcnc/amdgcn/isa/print.h"
#include "gcnc/amdgcn/isa/shape.h"

namespace gcnc::isa {
namespace {

// VCCZ, EXECZ, SCC and the apertures: read like constants, but over the constant bus.
bool isScalarValue(Reg reg) {
  return (reg.code() >= kSharedBaseCode && reg.code() < kSharedBaseCode + 4) ||
         (reg.code() >= kVcczCode && reg.code() <= kSccCode);
}

bool isConstant(Reg reg) { return reg.isInlineConstant() || reg.isLiteral() || isScalarValue(reg); }

class Validator {
 public:
  Validator(const Instruction& inst, const Target& target)
      : inst_(inst),
        mods_(inst.mods),
        info_(infoOf(inst.opcode)),
        target_(target),
        gen_(target.gen),
        format_(formatOf(inst, target)) {}

  std::string run() {
    for (unsigned slot = 0; slot < inst_.dst.size(); ++slot) result(slot);
    for (unsigned slot = 0; slot < inst_.src.size(); ++slot) source(slot);
    sharedRegisters();
    literal();
    if (info_.isValu()) {
      vectorOperands();
      constantBus();
    }
    modifiers();
    immediate();
    return std::move(fault_);
  }

 private:
  template <typename... Args>
  void require(bool holds, fmt::format_string<Args...> format, Args&&... args) {
    if (!holds && fault_.empty()) fault_ = fmt::vformat(format, fmt::make_format_args(args...));
  }

  bool exists(Reg reg) const {
    const unsigned code = reg.code();
    const unsigned end = code + reg.dwords();
    const auto liesIn = [&](unsigned first, unsigned count) {
      return code >= first && end <= first + count;
    };
    if (reg.dwords() == 0) return false;
    if (code == kNullCode) return gen_ >= Gen::Gfx10 && reg.dwords() <= 2;
    if (code == kInverseTwoPiCode) return gen_ >= Gen::Gfx8;
    if (isScalarValue(reg)) return code >= kVcczCode || gen_ >= Gen::Gfx9;
    const bool namesMovedPairs = gen_ < Gen::Gfx10;
    return isConstant(reg) || liesIn(kFirstVgprCode, kVgprCount) ||
           liesIn(0, target_.limits().addressableSgprs) || liesIn(kVccCode, 2) ||
           liesIn(kM0Code, 1) || liesIn(kExecCode, 2) ||
           (liesIn(kFlatScratchCode, 2) && namesMovedPairs && target_.has(Feature::Flat)) ||
           (liesIn(kXnackMaskCode, 2) && namesMovedPairs && target_.has(Feature::Xnack));
  }

  void operand(std::string_view role, unsigned slot, Reg reg, Place place, unsigned dwords) {
    if (dwords == 0) return require(reg.isNone(), "{} {} must be empty", role, slot);
    require(!reg.isNone(), "{} {} is missing", role, slot);
    if (!exists(reg)) {
      return require(false, "{} {} is {}, which {} lacks", role, slot, toString(reg, gen_),
                     target_.chip->name);
    }
    switch (place) {
      case Place::Vgpr: require(reg.isVgpr(), "{} {} must be a VGPR", role, slot); break;
      case Place::Sgpr:
        require(reg.isScalarRegister(), "{} {} must be a scalar register", role, slot);
        break;
      case Place::Scalar: require(!reg.isVgpr(), "{} {} must not be a VGPR", role, slot); break;
      case Place::Literal: require(reg.isLiteral(), "{} {} must be a literal", role, slot); break;
      default: break;
    }
    if (isConstant(reg) || (reg.code() == kNullCode && dwords <= 2)) return;
    require(reg.dwords() == dwords, "{} {} must have {} dwords, not {}", role, slot, dwords,
            reg.dwords());
    const unsigned alignment = reg.isVgpr() ? 1 : std::min(dwords, 4U);
    require(reg.code() % alignment == 0, "{} {} must be aligned to {} registers", role, slot,
            alignment);
  }

  void result(unsigned slot) {
    const Reg reg = inst_.dst[slot];
    operand("result", slot, reg, info_.dst[slot].place, resultDwords(inst_, slot, target_));
    if (info_.isSmem()) {
      require(reg.code() != kM0Code && !reg.overlaps(Reg::exec(2)),
              "scalar memory cannot write M0 or EXEC");
    }
    const bool readsLane = info_.isValu() && info_.dst[slot].kind == OperandKind::B32;
    require(!readsLane || reg.code() != kM0Code, "a lane cannot be read into M0");
  }

  void source(unsigned slot) {
    const Reg reg = inst_.src[slot];
    const bool isOptional = info_.isSmem() ? slot == 1 : info_.isFlatFamily() && slot == 2;
    if (isOptional && reg.isNone()) return;
    unsigned dwords = sourceDwords(inst_, slot, target_);
    if (info_.format == Format::Mimg && slot == 0 && gen_ < Gen::Gfx10) {
      const unsigned most = dwords + (info_.has(kImageGradients) ? 7 : 3);
      dwords = std::clamp(reg.dwords(), dwords, most);
    }
    operand("source", slot, reg, info_.src[slot].place, dwords);
    if (isOptional || info_.isSmem()) {
      require(reg.code() != kNullCode && !reg.overlaps(Reg::exec(2)),
              "source {} cannot be null or EXEC", slot);
    }
    if (!reg.isLiteral()) return;
    const OperandKind kind = info_.src[slot].kind;
    require(constantWidth(kind, target_) > 16 || inst_.literal <= UINT16_MAX,
            "the literal of source {} must fit 16 bits", slot);
    // Assembly text has no way to say these.
    const bool hasModifiers = bitAt(mods_.neg | mods_.abs, slot);
    const bool losesLiteral = hasModifiers || inst_.opcode == Opcode::V_DOT2C_F32_F16;
    require(!losesLiteral || !looksInline(inst_.literal, kind, target_),
            "source {} must be an inline constant instead of this literal", slot);
    require(!hasModifiers || kind != OperandKind::F64 || bitField(inst_.literal, 20, 11) != 0x7ff,
            "source {} is not finite, so it takes no modifiers", slot);
  }

  void sharedRegisters() {
    const Reg result = inst_.dst[0];
    if (info_.has(kTied) && !result.isNone()) {
      require(inst_.src[info_.tiedSource()].code() == result.code(),
              "source {} must be the result's register", info_.tiedSource());
    }
    if (inst_.opcode == Opcode::V_SWAP_B32) {
      require(inst_.src[0] == inst_.dst[1] && inst_.src[1] == result,
              "the sources must be the results, exchanged");
    }
    const bool clobbersEarly =
        info_.has(kEarlyClobber) ||
        (inst_.opcode == Opcode::V_INTERP_P1_F32 && target_.has(Feature::Lds16Banks));
    for (unsigned slot = 0; slot < info_.srcCount; ++slot) {
      const Reg reg = inst_.src[slot];
      require(!clobbersEarly || !reg.isVgpr() || !reg.overlaps(result),
              "the result must not overlap source {}", slot);
      if (info_.src[slot].kind == OperandKind::Mask && isImpliedSource(info_, slot)) {
        require(reg.code() == kVccCode, "source {} must be VCC", slot);
      }
    }
  }

  void literal() {
    require(inst_.fixup <= Fixup::ScratchAddressHigh, "unknown fixup");
    const bool hasOne = std::ranges::any_of(inst_.src, &Reg::isLiteral);
    if (!hasOne) return require(inst_.fixup == Fixup::None, "a fixup needs a literal");
    const bool isLong = format_ == Format::Vop3 || format_ == Format::Vop3p;
    const bool fits = isLong ? target_.hasVop3Literals() : info_.isSalu() || info_.isValu();
    require(fits && inst_.form < Form::Sdwa, "this encoding cannot hold a literal on {}",
            target_.chip->name);
  }

  // What the short encodings cannot say.
  void vectorOperands() {
    for (unsigned slot = 0; slot < info_.srcCount; ++slot) {
      if (!inst_.src[slot].isInlineConstant() || takesFloatConstants(info_.src[slot].kind, target_))
        continue;
      require(inst_.src[slot].code() < kFirstFloatCode, "source {} cannot be a float constant",
              slot);
      require(gen_ >= Gen::Gfx8 || format_ != Format::Vop3, "source {} cannot be a constant", slot);
    }
    if (info_.src[1].place == Place::Scalar && info_.format == Format::Vop2) {
      require(!inst_.src[1].isLiteral(), "a lane number cannot be a literal");
    }
    if (format_ != Format::Vop1 && format_ != Format::Vop2 && format_ != Format::Vopc) return;
    const bool isWideSdwa = inst_.form == Form::Sdwa && gen_ >= Gen::Gfx9;
    for (unsigned slot = 0; slot < info_.srcCount; ++slot) {
      const Reg reg = inst_.src[slot];
      if (info_.src[slot].kind == OperandKind::Mask) {
        require(reg.code() == kVccCode, "source {} must be VCC in this encoding", slot);
      } else if (info_.src[slot].place == Place::Any && !isWideSdwa) {
        require(reg.isVgpr() || (slot == 0 && inst_.form < Form::Sdwa),
                "source {} must be a VGPR in this encoding", slot);
      }
    }
    for (unsigned slot = 0; slot < info_.dstCount; ++slot) {
      const bool isFree = info_.dst[slot].kind != OperandKind::Mask || (slot == 0 && isWideSdwa);
      require(isFree || inst_.dst[slot].isNone() || inst_.dst[slot].code() == kVccCode,
              "result {} must be VCC in this encoding", slot);
    }
  }

  // A value is read once for each width that it is read at. Assemblers take an implied VCC as 64
  // bits.
  unsigned busWidth(unsigned slot) const {
    const OperandKind kind = info_.src[slot].kind;
    if (kind == OperandKind::Mask && (format_ != Format::Vop3 || slot == 3)) return 64;
    return inst_.src[slot].isLiteral() ? constantWidth(kind, target_)
                                       : 32 * dwordsOf(kind, target_.maskDwords());
  }

  void constantBus() {
    // The lane number of v_writelane_b32 may come from M0 beside an SGPR.
    const bool isLaneWrite = inst_.opcode == Opcode::V_WRITELANE_B32;
    unsigned reads = info_.has(kReadsM0) && !info_.has(kInterpolates) ? 1 : 0;
    for (unsigned slot = 0; slot < inst_.src.size(); ++slot) {
      const Reg reg = inst_.src[slot];
      const bool isOnBus = reg.isScalarRegister() || reg.isLiteral() || isScalarValue(reg);
      const bool isFree = reg.code() == kNullCode || (isLaneWrite && slot == 1 && reg == Reg::m0());
      bool isRepeat = false;
      for (unsigned other = 0; other < slot; ++other) {
        isRepeat |= inst_.src[other].code() == reg.code() && busWidth(other) == busWidth(slot);
      }
      if (isOnBus && !isFree && !isRepeat) ++reads;
    }
    const unsigned limit = target_.constantBusLimit(inst_.opcode);
    require(reads <= limit, "reads {} scalar values, but the constant bus carries {}", reads,
            limit);
  }

  // Every modifier that the instruction may have, set.
  Modifiers vectorModifiers() const {
    Modifiers may;
    if (format_ != Format::Vop3 && format_ != Format::Vop3p && inst_.form < Form::Sdwa) return may;
    unsigned sources = 0;
    for (unsigned slot = 0; slot < std::min<unsigned>(info_.srcCount, 3); ++slot) {
      if (isImpliedSource(info_, slot)) continue;
      sources |= 1U << slot;
      if (isFloat(info_.src[slot].kind)) may.neg |= 1U << slot;
    }
    if (info_.dstCount < 2) may.abs = may.neg;
    if (format_ == Format::Vop3p) {
      may.opSel = selectsHalves(info_) ? sources : 0;
      may.opSelHi = selectsHalves(info_) ? 7 : 0;
      may.clamp = 1;
      return may;
    }
    if (inst_.form == Form::Dpp) return may;

    const OperandKind kind = info_.dst[0].kind;
    const bool givesFloat = isFloat(kind) && kind != OperandKind::V2F16;
    const bool isSdwa = inst_.form == Form::Sdwa;
    if (gen_ < Gen::Gfx8) {
      may.clamp = givesFloat && info_.dstCount < 2;
    } else {
      may.clamp = givesFloat || info_.has(kClamps) || (isSdwa && kind != OperandKind::Mask);
    }
    const bool isLastHalfStep = info_.has(kInterpolates) && kind == OperandKind::F16;
    if (givesFloat && !isLastHalfStep && !(isSdwa && gen_ == Gen::Gfx8)) may.omod = 3;
    if (info_.has(kOpSel) && gen_ >= Gen::Gfx9 && info_.formatOn(gen_) == Format::Vop3) {
      may.opSel = info_.has(kTied) ? 3 : sources | 8;
    }
    return may;
  }

  Modifiers memoryModifiers() const {
    Modifiers may;
    if (info_.isDs()) may.gds = info_.accessesMemory();
    if (info_.isDs() || info_.srcCount == 0) return may;
    may.glc = info_.isVmem() || gen_ >= Gen::Gfx8;
    may.slc = info_.isVmem();
    may.dlc = gen_ >= Gen::Gfx10 && !info_.has(kStores | kAtomic);
    may.offen = may.idxen = info_.isBuffer() && !mods_.addr64;
    may.addr64 = info_.isBuffer() && target_.has(Feature::Addr64);
    may.tfe = (info_.format == Format::Mubuf || info_.format == Format::Mimg) &&
              info_.has(kLoads) && !info_.has(kTied);
    return may;
  }

  void modifiers() {
    Modifiers may;
    if (info_.isValu()) may = vectorModifiers();
    if (info_.isSmem() || info_.isDs() || info_.isVmem()) may = memoryModifiers();
    const auto check = [&](unsigned used, unsigned allowed, std::string_view name) {
      require((used & ~allowed) == 0, "{} is not allowed here", name);
    };
    check(mods_.neg, may.neg, "neg");
    check(mods_.abs, may.abs, "abs");
    check(mods_.opSel, may.opSel, "op_sel");
    check(mods_.opSelHi, may.opSelHi, "op_sel_hi");
    check(mods_.omod, may.omod, "omod");
    check(mods_.clamp, may.clamp, "clamp");
    check(mods_.glc, may.glc, "glc");
    check(mods_.slc, may.slc, "slc");
    check(mods_.dlc, may.dlc, "dlc");
    check(mods_.offen, may.offen, "offen");
    check(mods_.idxen, may.idxen, "idxen");
    check(mods_.addr64, may.addr64, "addr64");
    check(mods_.gds, may.gds, "gds");
    check(mods_.tfe, may.tfe, "tfe");
  }

  template <typename Fields>
  Fields unpacked() {
    const Fields fields = Fields::unpack(mods_.imm);
    require(fields.pack() == mods_.imm, "the immediate has bits outside its fields");
    return fields;
  }

  void within(int64_t value, OffsetRange range, std::string_view name) {
    require(range.contains(value), "{} {} is not in {} to {}, in steps of {}", name, value,
            range.min, range.max, range.step);
  }

  void immediate() {
    if (inst_.form == Form::Sdwa) return sdwa();
    if (inst_.form == Form::Dpp) {
      return require(unpacked<Dpp>().existsOn(gen_), "{} lacks this DPP control",
                     target_.chip->name);
    }
    if (info_.has(kInterpolates)) return interpolation();
    if (info_.isExport()) return exp();
    if (info_.format == Format::Mimg) return image();
    if (info_.has(kBranch)) return within(mods_.imm, {INT16_MIN, INT16_MAX}, "displacement");
    if (info_.format == Format::Sopk || info_.has(kTakesConstant)) {
      return within(mods_.imm, {INT16_MIN, UINT16_MAX}, "constant");
    }
    if (inst_.opcode == Opcode::S_SET_GPR_IDX_ON) return within(mods_.imm, {0, 15}, "mode");
    if (info_.has(kTwoOffsets)) return static_cast<void>(unpacked<DsOffsets>());
    if (!info_.accessesMemory() && !info_.isDs())
      return require(mods_.imm == 0, "takes no immediate");

    const bool isTyped = info_.format == Format::Mtbuf;
    within(isTyped ? int64_t{unpacked<TypedBuffer>().offset} : mods_.imm,
           target_.offsetRange(inst_.opcode), "offset");
    if (info_.isSmem() && gen_ < Gen::Gfx9) {
      require(mods_.imm == 0 || inst_.src[1].isNone(),
              "before gfx9 an offset is a register or a constant, not both");
    }
  }

  void sdwa() {
    const auto fields = unpacked<Sdwa>();
    require(std::max({fields.dst, fields.src0, fields.src1}) <= Sdwa::kDword &&
                fields.unused <= Sdwa::kPreserve,
            "unknown SDWA selection");
    const auto canExtend = [&](unsigned slot) {
      return slot < info_.srcCount && !isFloat(info_.src[slot].kind) &&
             !isConstant(inst_.src[slot]);
    };
    require((!fields.sext0 || canExtend(0)) && (!fields.sext1 || canExtend(1)),
            "only an integer register can be sign-extended");
    require(!info_.has(kTied) || fields.dst == Sdwa::kDword, "a tied result must be written whole");
  }

  void interpolation() {
    const auto fields = unpacked<Interp>();
    require(fields.attribute <= 32, "there is no attribute {}", fields.attribute);
    require(fields.parameter <= Interp::kP0, "there is no parameter {}", fields.parameter);
    require(!fields.high || info_.format == Format::Vop3, "only f16 interpolation has halves");
  }

  void exp() {
    const auto fields = unpacked<Export>();
    require(hasExportTarget(gen_, fields.target), "there is no export target {}", fields.target);
    require(!fields.compressed || (fields.enable & 5) * 3 == fields.enable,
            "compressed channels are enabled in pairs");
  }

  void image() {
    const auto fields = unpacked<ImageFields>();
    require(!fields.a16 || gen_ >= Gen::Gfx9, "a16 needs gfx9");
    require(!fields.d16 || (gen_ >= Gen::Gfx8 && info_.has(kLoads | kStores)),
            "d16 needs gfx8, and a load or a store");
    require(!info_.has(kGather) || std::has_single_bit(fields.dmask), "a gather takes one channel");
    require(!info_.has(kGather) || !fields.d16 || !mods_.tfe,
            "a gather takes d16 or tfe, not both");
    const bool isMultisampled = gen_ >= Gen::Gfx10 && fields.dim >= ImageFields::k2dMsaa;
    require(!isMultisampled || !(info_.src[3].exists() || info_.has(kImageLod)),
            "a multisampled image has no sampler and no levels");
    if (!info_.has(kAtomic)) return;
    const bool compares = inst_.opcode == Opcode::IMAGE_ATOMIC_CMPSWAP ||
                          inst_.opcode == Opcode::IMAGE_ATOMIC_FCMPSWAP;
    require(fields.dmask == 3 || fields.dmask == (compares ? 15 : 1),
            "dmask must cover the atomic's data");
  }

  const Instruction& inst_;
  const Modifiers mods_;
  const OpcodeInfo& info_;
  const Target& target_;
  const Gen gen_;
  const Format format_;
  std::string fault_;
};

}  // namespace

bool hasExportTarget(Gen gen, unsigned target) {
  const bool isNgg = gen >= Gen::Gfx10;
  return target <= Export::kNull || target - Export::kPosition0 < (isNgg ? 5U : 4U) ||
         (isNgg && target == Export::kPrimitive) || target >= Export::kParameter0;
}

std::string faultOf(const Instruction& inst, const Target& target) {
  if (inst.opcode >= Opcode::Invalid) return "unknown opcode";
  if (!target.has(inst.opcode)) {
    return fmt::format("{} has no {}", target.chip->name, nameOf(inst.opcode));
  }
  if (inst.form > Form::Dpp || !hasForm(inst.opcode, inst.form, target)) {
    return fmt::format("{} lacks this encoding on {}", nameOf(inst.opcode), target.chip->name);
  }
  return Validator(inst, target).run();
}

}  // namespace gcnc::isa
