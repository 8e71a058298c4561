// The path of a vector ALU instruction around its operation: DPP, SDWA, op_sel, neg, abs and
// flushing on the way in; omod, clamp, flushing and the place of a 16-bit result on the way out.
#include <algorithm>

#include "gcnc/amdgcn/isa/fields.h"
#include "gcnc/sim/arithmetic.h"
#include "gcnc/sim/lane_operation.h"
#include "gcnc/support/bits.h"

namespace gcnc::sim {
namespace {

using isa::Form;
using isa::Gen;
using isa::OperandKind;
using isa::Reg;
using enum isa::Opcode;

constexpr unsigned kKeepsInputs = 1;
constexpr unsigned kKeepsResults = 2;
constexpr unsigned kResultSelectBit = 3;

bool is16Bit(OperandKind kind) { return kind == OperandKind::B16 || kind == OperandKind::F16; }

// Calls `body` with a zero of the type that holds a float of this kind, if it is one.
template <typename Body>
void withFloatType(OperandKind kind, Body body) {
  if (kind == OperandKind::F16) body(uint16_t{});
  if (kind == OperandKind::F32) body(uint32_t{});
  if (kind == OperandKind::F64) body(uint64_t{});
}

// The operation that a packed one does on each half.
isa::Opcode halfOf(isa::Opcode packed) {
  switch (packed) {
    case V_PK_ADD_U16: return V_ADD_U16;
    case V_PK_SUB_U16: return V_SUB_U16;
    case V_PK_ADD_I16: return V_ADD_I16;
    case V_PK_SUB_I16: return V_SUB_I16;
    case V_PK_MUL_LO_U16: return V_MUL_LO_U16;
    case V_PK_LSHLREV_B16: return V_LSHLREV_B16;
    case V_PK_LSHRREV_B16: return V_LSHRREV_B16;
    case V_PK_ASHRREV_I16: return V_ASHRREV_I16;
    case V_PK_MIN_U16: return V_MIN_U16;
    case V_PK_MAX_U16: return V_MAX_U16;
    case V_PK_MIN_I16: return V_MIN_I16;
    case V_PK_MAX_I16: return V_MAX_I16;
    case V_PK_MAD_U16: return V_MAD_U16;
    case V_PK_MAD_I16: return V_MAD_I16;
    case V_PK_ADD_F16: return V_ADD_F16;
    case V_PK_MUL_F16: return V_MUL_F16;
    case V_PK_MIN_F16: return V_MIN_F16;
    case V_PK_MAX_F16: return V_MAX_F16;
    case V_PK_FMA_F16: return V_FMA_F16;
    default: return Invalid;
  }
}

// Whether denormal operands go through whatever the mode says.
bool ignoresDenormalMode(isa::Opcode opcode, Gen gen) {
  switch (opcode) {
    case V_CNDMASK_B32:
    case V_CMP_CLASS_F16:
    case V_CMP_CLASS_F32:
    case V_CMP_CLASS_F64:
    case V_CMPX_CLASS_F16:
    case V_CMPX_CLASS_F32:
    case V_CMPX_CLASS_F64: return true;
    case V_MIN_F16:
    case V_MAX_F16:
    case V_MIN_F32:
    case V_MAX_F32:
    case V_MIN_F64:
    case V_MAX_F64:
    case V_MIN3_F32:
    case V_MAX3_F32:
    case V_MED3_F32: return gen < Gen::Gfx9;
    default: return false;
  }
}

// Whether a 16-bit result leaves the other half of its register alone, rather than zeroing it.
bool keepsOtherHalf(isa::Opcode opcode, Gen gen) {
  if (gen != Gen::Gfx9) return gen > Gen::Gfx9;
  const isa::OpcodeInfo& info = isa::infoOf(opcode);
  return (info.has(isa::kOpSel) && info.format == isa::Format::Vop3) || opcode == V_MAC_F16 ||
         opcode == V_MADAK_F16 || opcode == V_MADMK_F16 || opcode == V_INTERP_P2_F16;
}

struct Part {
  unsigned shift;
  unsigned width;
};

Part partOf(isa::Sdwa::Select select) {
  if (select < isa::Sdwa::kWord0) return {8 * select, 8};
  return select < isa::Sdwa::kDword ? Part{16 * (select - isa::Sdwa::kWord0), 16} : Part{0, 32};
}

class VectorInstruction {
 public:
  VectorInstruction(Wave& wave, const isa::Instruction& inst)
      : wave_(wave), inst_(inst), info_(isa::infoOf(inst.opcode)), gen_(wave.target.gen) {
    op_.active = wave.exec();
    op_.saturates = inst.mods.clamp != 0;
    op_.ieee = mode::kIeee.get(wave.mode) != 0;
    op_.gen = gen_;
    op_.errorSeed = wave.launch.options.errorSeed;
  }

  void execute() {
    const uint32_t rounding = mode::kRounding.get(wave_.mode);
    if (rounding != 0 && isa::isFloat(info_.dst[0].kind) &&
        !(rounding == mode::kHalvesTowardZero && info_.has(isa::kInterpolates))) {
      stop("the simulator rounds only to nearest, and MODE asks for something else");
    }
    if (info_.has(isa::kMix)) return executeMixed();
    if (const isa::Opcode half = halfOf(inst_.opcode); half != Invalid) return executePacked(half);

    for (unsigned i = 0; i < info_.srcCount; ++i) prepareSource(i);
    const OperandKind kind = info_.dst[0].kind;
    if (kind == OperandKind::Mask) {
      applyComparison(inst_.opcode, op_);
      wave_.write(inst_.dst[0], op_.maskOut);
      if (info_.has(isa::kWritesExec)) {
        wave_.write(Reg::exec(wave_.target.maskDwords()), op_.maskOut);
      }
      return;
    }
    if (!inst_.dst[0].isVgpr()) stopAsUnknown();

    // Lanes do not affect each other from here on, so a whole result can be made in place.
    const bool isWhole = !is16Bit(kind) && inst_.form != Form::Sdwa;
    op_.resultLow = isWhole ? wave_.lanes(inst_.dst[0]).data() : result_[0].data();
    op_.resultHigh = inst_.dst[0].dwords() > 1 ? wave_.lanes(inst_.dst[0], 1).data() : nullptr;
    if (info_.has(isa::kInterpolates)) {
      applyInterpolation(wave_, inst_, op_);
    } else if (inst_.opcode == V_MQSAD_U32_U8) {
      applyWideSad();
    } else {
      apply(inst_.opcode);
    }
    finishFloat(kind);
    if (!isWhole) placeResult(kind);
    wave_.write(inst_.dst[1], op_.maskOut);
  }

 private:
  void apply(isa::Opcode opcode) {
    if (!applyInteger(opcode, op_) && !applyFloat(opcode, op_)) stopAsUnknown();
  }

  unsigned denormalMode(OperandKind kind) const {
    const unsigned field =
        (kind == OperandKind::F32 ? mode::kDenormals32 : mode::kDenormals16And64).get(wave_.mode);
    if (field == (kKeepsInputs | kKeepsResults) || ignoresDenormalMode(inst_.opcode, gen_)) {
      return kKeepsInputs | kKeepsResults;
    }
    return field;
  }

  // Replaces the low dword of source `i` by a function of it.
  template <typename Function>
  void change(unsigned i, Function function) {
    const uint32_t* from = op_.low[i];
    uint32_t* to = staged_[i][0].data();
    forEachLane(op_.active, [&](unsigned lane) { to[lane] = function(from[lane]); });
    op_.low[i] = to;
  }

  void fetch(unsigned i, OperandKind kind) {
    const Reg reg = inst_.src[i];
    if (reg.isVgpr()) {
      op_.low[i] = wave_.lanes(reg).data();
      op_.high[i] = reg.dwords() > 1 ? wave_.lanes(reg, 1).data() : nullptr;
      return;
    }
    // A constant fills a dword, of which op_sel and SDWA may then take any part.
    if (is16Bit(kind)) {
      kind = kind == OperandKind::F16 && gen_ >= Gen::Gfx8 ? OperandKind::V2F16 : OperandKind::B32;
    }
    const uint64_t value = wave_.read(inst_, reg, kind);
    staged_[i][0].fill(static_cast<uint32_t>(value));
    if (isa::dwordsOf(kind, 1) > 1) staged_[i][1].fill(static_cast<uint32_t>(value >> 32));
    op_.low[i] = staged_[i][0].data();
    op_.high[i] = staged_[i][1].data();
  }

  void takeHighHalf(unsigned i) {
    change(i, [](uint32_t x) { return x >> 16; });
  }

  void modifyFloat(unsigned i, OperandKind kind, bool absolute, bool negated) {
    if (!isa::isFloat(kind)) return;
    // v_div_fmas takes the denormals of its sequence even while the mode flushes, and
    // v_interp_p1lv_f16 may read the high half.
    const bool flushes = (denormalMode(kind) & kKeepsInputs) == 0 &&
                         inst_.opcode != V_INTERP_P1LV_F16 && inst_.opcode != V_DIV_FMAS_F32 &&
                         inst_.opcode != V_DIV_FMAS_F64;
    if (!absolute && !negated && !flushes) return;
    withFloatType(kind, [&]<typename F>(F) {
      const uint32_t* low = op_.low[i];
      const uint32_t* high = op_.high[i];
      forEachLane(op_.active, [&](unsigned lane) {
        auto x =
            static_cast<F>(sizeof(F) == 8 ? low[lane] | uint64_t{high[lane]} << 32 : low[lane]);
        if (absolute) x = magnitude(x);
        if (negated) x = negate(x);
        if (flushes) x = flushDenormal(x);
        staged_[i][0][lane] = static_cast<uint32_t>(x);
        if constexpr (sizeof(F) == 8) staged_[i][1][lane] = static_cast<uint32_t>(x >> 32);
      });
      op_.low[i] = staged_[i][0].data();
      op_.high[i] = staged_[i][1].data();
    });
  }

  void prepareSource(unsigned i) {
    const OperandKind kind = info_.src[i].kind;
    if (kind == OperandKind::Mask) {
      op_.maskIn = wave_.read(inst_, inst_.src[i], kind);
      return;
    }
    fetch(i, kind);
    if (inst_.form == Form::Dpp && i == 0) moveLanes();
    if (inst_.form == Form::Sdwa && i < 2) selectPart(i);
    if (info_.format == isa::Format::Vop3p) return prepareDotSource(i, kind);
    if (isa::bitAt(inst_.mods.opSel, i)) takeHighHalf(i);
    modifyFloat(i, kind, isa::bitAt(inst_.mods.abs, i), isa::bitAt(inst_.mods.neg, i));
  }

  void prepareDotSource(unsigned i, OperandKind kind) {
    const isa::Modifiers& mods = inst_.mods;
    if (kind != OperandKind::V2F16 && kind != OperandKind::V2B16) {
      return modifyFloat(i, kind, false, isa::bitAt(mods.neg, i));
    }
    const uint32_t signs = (mods.neg >> i & 1U) << 15 | (mods.abs >> i & 1U) << 31;
    change(i, [&](uint32_t x) {
      const uint32_t low = isa::bitAt(mods.opSel, i) ? x >> 16 : x & 0xffff;
      return (low | (isa::bitAt(mods.opSelHi, i) ? x & 0xffff0000 : x << 16)) ^ signs;
    });
  }

  void moveLanes() {
    const isa::Dpp dpp = isa::Dpp::unpack(inst_.mods.imm);
    if (!dpp.existsOn(gen_)) stop("this generation does not have DPP control {:#x}", dpp.control);
    const uint64_t readable = dpp.fetchInactive ? lowBits(wave_.target.waveSize) : op_.active;
    const uint32_t* from = op_.low[0];
    forEachLane(op_.active, [&](unsigned lane) {
      const unsigned source = dppSourceLane(dpp.control, lane);
      const bool isValid = source != kNoLane && (readable >> source & 1) != 0;
      staged_[0][0][lane] = isValid ? from[source] : 0;
      if (!dppLaneEnabled(dpp.rowMask, dpp.bankMask, lane) || !(isValid || dpp.boundControl)) {
        op_.active &= ~(uint64_t{1} << lane);
      }
    });
    op_.low[0] = staged_[0][0].data();
  }

  void selectPart(unsigned i) {
    const isa::Sdwa sdwa = isa::Sdwa::unpack(inst_.mods.imm);
    const Part part = partOf(i == 0 ? sdwa.src0 : sdwa.src1);
    const bool extendsSign = i == 0 ? sdwa.sext0 : sdwa.sext1;
    change(i, [&](uint32_t x) {
      const uint64_t bits = x >> part.shift & lowBits(part.width);
      return static_cast<uint32_t>(extendsSign ? signExtend(bits, part.width) : bits);
    });
  }

  void finishFloat(OperandKind kind) {
    if (!isa::isFloat(kind)) return;
    // Flat integers reach a pixel shader by this move, whatever the mode.
    const bool isMove = inst_.opcode == isa::Opcode::V_INTERP_MOV_F32;
    const bool flushes = !isMove && (denormalMode(kind) & kKeepsResults) == 0;
    // The hardware ignores omod in IEEE mode, and while it keeps denormal results.
    const unsigned omod = flushes && !op_.ieee ? inst_.mods.omod : 0;
    const bool clamps = inst_.mods.clamp != 0;
    if (!flushes && !clamps) return;
    if (kind == OperandKind::V2F16 && flushes) {
      forEachLane(op_.active, [&](unsigned lane) {
        uint32_t& pair = op_.resultLow[lane];
        pair = uint32_t{flushDenormal<uint16_t>(pair >> 16)} << 16 | flushDenormal<uint16_t>(pair);
      });
    }
    const bool clampsNan = mode::kDx10Clamp.get(wave_.mode) != 0;
    withFloatType(kind, [&]<typename F>(F) {
      LaneOperation finishing = op_;
      finishing.low[0] = op_.resultLow;
      finishing.high[0] = op_.resultHigh;
      finishing.apply([&](F x) {
        if (omod != 0) x = isZero(x) ? 0 : scaleByPowerOfTwo(x, omod == 3 ? -1 : int(omod));
        if (clamps && (clampsNan || !isNan(x))) {
          x = isNan(x) || signOf(x) != 0 ? 0 : std::min(x, FloatFormat<F>::kOne);
        }
        return flushes ? flushDenormal(x) : x;
      });
    });
  }

  void insertResult(Part part, isa::Sdwa::Unused unused) {
    Lanes& destination = wave_.lanes(inst_.dst[0]);
    const auto mask = static_cast<uint32_t>(lowBits(part.width) << part.shift);
    forEachLane(op_.active, [&](unsigned lane) {
      const uint32_t value = op_.resultLow[lane];
      if (unused == isa::Sdwa::kSignExtend) {
        destination[lane] = static_cast<uint32_t>(signExtend(value, part.width)) << part.shift;
      } else {
        const uint32_t rest = unused == isa::Sdwa::kPreserve ? destination[lane] & ~mask : 0;
        destination[lane] = rest | (value << part.shift & mask);
      }
    });
  }

  void placeResult(OperandKind kind) {
    if (inst_.form == Form::Sdwa) {
      const isa::Sdwa sdwa = isa::Sdwa::unpack(inst_.mods.imm);
      const bool isHalfInDword = is16Bit(kind) && sdwa.dst == isa::Sdwa::kDword;
      return isHalfInDword ? insertResult({0, 16}, isa::Sdwa::kPad)
                           : insertResult(partOf(sdwa.dst), sdwa.unused);
    }
    insertResult({isa::bitAt(inst_.mods.opSel, kResultSelectBit) ? 16U : 0U, 16},
                 keepsOtherHalf(inst_.opcode, gen_) ? isa::Sdwa::kPreserve : isa::Sdwa::kPad);
  }

  void executePacked(isa::Opcode half) {
    const isa::Modifiers& mods = inst_.mods;
    const OperandKind kind = isa::infoOf(half).dst[0].kind;
    for (const bool high : {false, true}) {
      for (unsigned i = 0; i < info_.srcCount; ++i) {
        fetch(i, kind);
        if (isa::bitAt(high ? mods.opSelHi : mods.opSel, i)) takeHighHalf(i);
        if (isa::bitAt(high ? mods.abs : mods.neg, i)) {
          change(i, [](uint32_t x) { return x ^ FloatFormat<uint16_t>::kSign; });
        }
        modifyFloat(i, kind, false, false);
      }
      op_.resultLow = result_[high ? 1 : 0].data();
      apply(half);
      finishFloat(kind);
    }
    Lanes& destination = wave_.lanes(inst_.dst[0]);
    forEachLane(op_.active, [&](unsigned lane) {
      destination[lane] = (result_[0][lane] & 0xffff) | result_[1][lane] << 16;
    });
  }

  void executeMixed() {
    const isa::Modifiers& mods = inst_.mods;
    for (unsigned i = 0; i < 3; ++i) {
      const bool isHalf = isa::bitAt(mods.opSelHi, i);
      const OperandKind kind = isHalf ? OperandKind::F16 : OperandKind::F32;
      fetch(i, kind);
      if (isHalf && isa::bitAt(mods.opSel, i)) takeHighHalf(i);
      modifyFloat(i, kind, isa::bitAt(mods.abs, i), isa::bitAt(mods.neg, i));
      if (isHalf) change(i, [](uint32_t x) { return convertFloat<uint32_t>(uint16_t(x)); });
    }
    op_.resultLow = result_[0].data();
    apply(info_.feature == isa::Feature::MadMix ? V_MAD_F32 : V_FMA_F32);
    const OperandKind kind = info_.dst[0].kind;
    if (kind == OperandKind::F16) {
      op_.low[0] = op_.resultLow;
      apply(V_CVT_F16_F32);
    }
    finishFloat(kind);
    const bool high = inst_.opcode == V_MAD_MIXHI_F16 || inst_.opcode == V_FMA_MIXHI_F16;
    insertResult({high ? 16U : 0U, kind == OperandKind::F16 ? 16U : 32U}, isa::Sdwa::kPreserve);
  }

  // The one operation with operands of more than 64 bits.
  void applyWideSad() {
    forEachLane(op_.active, [&](unsigned lane) {
      std::array<uint32_t, 4> totals;
      for (unsigned i = 0; i < 4; ++i) totals[i] = wave_.lanes(inst_.src[2], i)[lane];
      const uint64_t pixels = op_.low[0][lane] | uint64_t{op_.high[0][lane]} << 32;
      totals = maskedQuadSad(pixels, op_.low[1][lane], totals);
      for (unsigned i = 0; i < 4; ++i) wave_.lanes(inst_.dst[0], i)[lane] = totals[i];
    });
  }

  Wave& wave_;
  const isa::Instruction& inst_;
  const isa::OpcodeInfo& info_;
  const Gen gen_;
  LaneOperation op_;
  std::array<std::array<Lanes, 2>, 3> staged_;
  std::array<Lanes, 2> result_;
};

}  // namespace

void executeVector(Wave& wave, const isa::Instruction& inst) {
  if (inst.opcode != V_NOP && !executeCrossLane(wave, inst)) {
    VectorInstruction(wave, inst).execute();
  }
}

}  // namespace gcnc::sim
