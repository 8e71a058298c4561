#include "gcnc/amdgcn/isa/encode.h"

#include "gcnc/amdgcn/isa/fields.h"
#include "gcnc/amdgcn/isa/layout.h"
#include "gcnc/amdgcn/isa/shape.h"
#include "gcnc/support/bits.h"
#include "gcnc/support/error.h"

namespace gcnc::isa {
namespace {

constexpr uint32_t kMaxShortScalarOffset = 255 * 4;

// The `value` at bit `low` of an instruction's first two dwords.
constexpr uint64_t at(unsigned low, uint64_t value) { return value << low; }

// Each function gives the first two dwords of one format.
class Encoder {
 public:
  Encoder(const Instruction& inst, const Target& target)
      : inst_(inst),
        mods_(inst.mods),
        info_(infoOf(inst.opcode)),
        layout_(layoutOf(target.gen)),
        gen_(target.gen),
        number_(info_.numberOn(gen_)) {}

  uint32_t sop1() const { return kSop1Prefix | dst(0) << 16 | number_ << 8 | src(0); }
  uint32_t sop2() const {
    return kSop2Prefix | number_ << 23 | dst(0) << 16 | src(1) << 8 | src(0);
  }
  uint32_t sopk() const {
    const bool namesSource = info_.dstCount == 0 && !inst_.src[0].isLiteral();
    return kSopkPrefix | number_ << 23 | (namesSource ? src(0) : dst(0)) << 16 | imm(16);
  }
  uint32_t sopc() const {
    return kSopcPrefix | number_ << 16 | (info_.srcCount == 2 ? src(1) : imm(4)) << 8 | src(0);
  }
  uint32_t sopp() const { return kSoppPrefix | number_ << 16 | imm(16); }

  uint64_t smrd() const {
    const uint32_t word = layout_.smemPrefix | number_ << 22 | dst(0) << 15 | src(0) >> 1 << 9;
    if (info_.srcCount == 0 || !inst_.src[1].isNone()) return word | src(1);
    const auto offset = static_cast<uint32_t>(mods_.imm);
    if (offset <= kMaxShortScalarOffset) return word | 1 << 8 | offset / 4;
    return word | kLiteralCode | at(32, offset / 4);
  }

  uint64_t smem() const {
    const uint64_t word = layout_.smemPrefix | number_ << 18 | at(16, mods_.glc) |
                          at(14, mods_.dlc) | dst(0) << 6 | src(0) >> 1;
    if (info_.srcCount == 0) return word;
    const bool hasRegister = !inst_.src[1].isNone();
    if (gen_ >= Gen::Gfx10)
      return word | at(32, imm(21)) | at(57, hasRegister ? src(1) : kNullCode);
    if (hasRegister && mods_.imm == 0) return word | at(32, src(1));
    return word | at(17, 1) | at(14, hasRegister) | at(32, imm(21)) | at(57, src(1));
  }

  uint32_t vop1() const { return kVop1Prefix | low8(dst(0)) << 17 | number_ << 9; }
  uint32_t vop2() const {
    const unsigned second = info_.src[1].place == Place::Literal ? src(2) : src(1);
    return number_ << 25 | low8(dst(0)) << 17 | low8(second) << 9;
  }
  uint32_t vopc() const { return kVopcPrefix | number_ << 17 | low8(src(1)) << 9; }

  // What VOP1, VOP2 and VOPC share: the first source, and the second dword that may stand for it.
  uint64_t firstSource() const {
    if (inst_.form == Form::Sdwa) [[unlikely]]
      return kSdwaCode | at(32, sdwa());
    if (inst_.form == Form::Dpp) [[unlikely]]
      return kDppCode | at(32, dpp());
    return src(0);
  }

  uint64_t vop3() const {
    const unsigned number = layout_.vop3Base(info_.formatOn(gen_)) + number_;
    const uint64_t common = layout_.vop3Prefix | number << layout_.vop3NumberBit |
                            at(layout_.clampBit, mods_.clamp) | at(59, mods_.omod);
    if (info_.has(kInterpolates)) [[unlikely]]
      return common | vop3Interpolation();
    const bool writesExecOnly = info_.format == Format::Vopc && inst_.dst[0].isNone();
    const uint64_t middle =
        info_.dstCount == 2 ? dst(1) << 8 : at(8, mods_.abs) | at(11, mods_.opSel);
    return common | middle | (writesExecOnly ? kExecCode : low8(dst(0))) | threeSources();
  }

  uint64_t vop3p() const {
    // An op_sel_hi bit that selects nothing is set.
    const unsigned selectHigh =
        !selectsHalves(info_) ? 7 : mods_.opSelHi | (info_.srcCount == 2 ? 4 : 0);
    return layout_.vop3pPrefix | number_ << 16 | at(15, mods_.clamp) | at(14, selectHigh >> 2) |
           at(11, mods_.opSel) | at(8, mods_.abs) | low8(dst(0)) | threeSources() |
           at(59, selectHigh & 3);
  }

  uint32_t vintrp() const {
    const Interp fields = Interp::unpack(mods_.imm);
    return layout_.vintrpPrefix | low8(dst(0)) << 18 | number_ << 16 | fields.attribute << 10 |
           fields.channel << 8 | (info_.srcCount == 0 ? fields.parameter : low8(src(0)));
  }

  uint64_t ds() const {
    return kDsPrefix | at(layout_.gdsBit, number_ << 1 | mods_.gds) | imm(16) |
           at(32, low8(src(0))) | at(40, low8(untiedSrc(1))) | at(48, low8(src(2))) |
           at(56, low8(dst(0)));
  }

  uint64_t mubuf() const {
    return kMubufPrefix | number_ << 18 | at(layout_.mubufSlcBit, mods_.slc) | buffer();
  }
  uint64_t mtbuf() const {
    const uint64_t low = number_ & lowBits(19 - layout_.mtbufNumberBit);
    return kMtbufPrefix | TypedBuffer::unpack(mods_.imm).format << 19 |
           low << layout_.mtbufNumberBit | at(53, low != number_) | at(54, mods_.slc) | buffer();
  }

  uint64_t mimg() const {
    const ImageFields fields = ImageFields::unpack(mods_.imm);
    const uint64_t byGeneration = gen_ >= Gen::Gfx10
                                      ? fields.dim << 3 | at(7, mods_.dlc) | at(62, fields.a16)
                                      : at(14, fields.da) | at(15, fields.a16);
    return kMimgPrefix | at(25, mods_.slc) | number_ << 18 | at(17, fields.lwe) |
           at(16, mods_.tfe) | at(13, mods_.glc) | at(12, fields.unorm) | fields.dmask << 8 |
           byGeneration | addressDataAndResource() | at(53, src(3) >> 2) | at(63, fields.d16);
  }

  uint64_t flat() const {
    const unsigned segment = info_.format == Format::Global ? 2 : info_.format == Format::Scratch;
    const unsigned noBase = segment == 0 && gen_ < Gen::Gfx10 ? 0 : layout_.noScalarBase;
    return kFlatPrefix | number_ << 18 | at(17, mods_.slc) | at(16, mods_.glc) | segment << 14 |
           at(12, mods_.dlc) | imm(layout_.flatOffsetBits) | at(32, low8(src(0))) |
           at(40, low8(untiedSrc(1))) | at(48, inst_.src[2].isNone() ? noBase : src(2)) |
           at(56, low8(dst(0)));
  }

  uint64_t exp() const {
    return layout_.exportPrefix | imm(13) | at(32, low8(src(0))) | at(40, low8(src(1))) |
           at(48, low8(src(2))) | at(56, low8(src(3)));
  }

 private:
  static unsigned low8(unsigned code) { return code & 0xff; }
  unsigned codeOf(Reg reg) const {
    const unsigned code = reg.code();
    return code < kFlatScratchCode ? code : code - kFlatScratchCode + layout_.flatScratchCode;
  }
  unsigned dst(unsigned slot) const { return codeOf(inst_.dst[slot]); }
  unsigned src(unsigned slot) const { return codeOf(inst_.src[slot]); }
  unsigned untiedSrc(unsigned slot) const {
    return info_.has(kTied) && info_.tiedSource() == slot ? 0 : src(slot);
  }
  uint32_t imm(unsigned bits) const { return bitField(mods_.imm, 0, bits); }

  uint64_t threeSources() const {
    return at(32, src(0)) | at(41, src(1)) | at(50, untiedSrc(2)) | at(61, mods_.neg);
  }

  // The attribute takes the first source's field, and the sources move up.
  uint64_t vop3Interpolation() const {
    const unsigned first = info_.srcCount == 0 ? Interp::unpack(mods_.imm).parameter : src(0);
    return low8(dst(0)) | at(9, mods_.abs) | at(32, imm(9)) | at(41, first) | at(50, untiedSrc(1)) |
           at(62, mods_.neg);
  }

  uint32_t sdwa() const {
    constexpr uint32_t kResultFields = 0x1f00;
    constexpr uint32_t kSecondSourceFields = 0x0f000000;
    uint32_t word = mods_.imm | low8(src(0)) | at(13, mods_.clamp) | at(14, mods_.omod) |
                    at(20, mods_.neg & 1) | at(21, mods_.abs & 1) | at(23, !inst_.src[0].isVgpr());
    if (info_.format == Format::Vop1) return word & ~kSecondSourceFields;
    word |= at(28, mods_.neg >> 1) | at(29, mods_.abs >> 1) | at(31, !inst_.src[1].isVgpr());
    if (info_.format != Format::Vopc) return word;
    const bool namesResult = !inst_.dst[0].isNone() && dst(0) != kVccCode;
    return (word & ~kResultFields) | (namesResult ? dst(0) << 8 | 1 << 15 : 0);
  }

  uint32_t dpp() const {
    return mods_.imm | low8(src(0)) | at(20, mods_.neg & 1) | at(21, mods_.abs & 1) |
           at(22, mods_.neg >> 1) | at(23, mods_.abs >> 1);
  }

  uint64_t addressDataAndResource() const {
    const unsigned data = inst_.dst[0].isNone() ? src(1) : dst(0);
    return at(32, low8(src(0))) | at(40, low8(data)) | at(48, src(2) >> 2);
  }
  uint64_t buffer() const {
    return at(15, mods_.addr64 | mods_.dlc) | at(14, mods_.glc) | at(13, mods_.idxen) |
           at(12, mods_.offen) | imm(12) | addressDataAndResource() | at(55, mods_.tfe) |
           at(56, src(3));
  }

  const Instruction& inst_;
  const Modifiers mods_;
  const OpcodeInfo& info_;
  const Layout& layout_;
  const Gen gen_;
  const unsigned number_;
};

// Without a literal, but for that of a gfx7 scalar load.
unsigned baseDwords(const Instruction& inst, Format format, Gen gen) {
  switch (format) {
    case Format::Sop1:
    case Format::Sop2:
    case Format::Sopk:
    case Format::Sopc:
    case Format::Sopp:
    case Format::Vintrp: return 1;
    case Format::Smem:
      return gen >= Gen::Gfx8 || static_cast<uint32_t>(inst.mods.imm) > kMaxShortScalarOffset ? 2
                                                                                              : 1;
    case Format::Vop1:
    case Format::Vop2:
    case Format::Vopc: return inst.form >= Form::Sdwa ? 2 : 1;
    default: return 2;
  }
}

uint64_t baseWords(const Instruction& inst, Format format, const Target& target) {
  const Encoder encoder(inst, target);
  switch (format) {
    case Format::Sop1: return encoder.sop1();
    case Format::Sop2: return encoder.sop2();
    case Format::Sopk: return encoder.sopk();
    case Format::Sopc: return encoder.sopc();
    case Format::Sopp: return encoder.sopp();
    case Format::Smem: return target.gen >= Gen::Gfx8 ? encoder.smem() : encoder.smrd();
    case Format::Vop1: return encoder.vop1() | encoder.firstSource();
    case Format::Vop2: return encoder.vop2() | encoder.firstSource();
    case Format::Vopc: return encoder.vopc() | encoder.firstSource();
    case Format::Vop3: return encoder.vop3();
    case Format::Vop3p: return encoder.vop3p();
    case Format::Vintrp: return encoder.vintrp();
    case Format::Ds: return encoder.ds();
    case Format::Mubuf: return encoder.mubuf();
    case Format::Mtbuf: return encoder.mtbuf();
    case Format::Mimg: return encoder.mimg();
    case Format::Flat:
    case Format::Global:
    case Format::Scratch: return encoder.flat();
    case Format::Exp: return encoder.exp();
    case Format::None: break;
  }
  fail(ErrorKind::Internal, "{} has no {}", target.chip->name, nameOf(inst.opcode));
}

}  // namespace

[[gnu::flatten]] unsigned encode(const Instruction& inst, const Target& target, uint32_t* out) {
  const Format format = target.has(inst.opcode) ? formatOf(inst, target) : Format::None;
  const uint64_t words = baseWords(inst, format, target);
  const unsigned count = baseDwords(inst, format, target.gen);
  out[0] = static_cast<uint32_t>(words);
  out[1] = static_cast<uint32_t>(words >> 32);
  out[count] = inst.literal;
  return count + (hasLiteral(inst) ? 1 : 0);
}

unsigned encodedDwords(const Instruction& inst, const Target& target) {
  return baseDwords(inst, formatOf(inst, target), target.gen) + (hasLiteral(inst) ? 1 : 0);
}

}  // namespace gcnc::isa
