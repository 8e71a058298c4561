#include "gcnc/amdgcn/isa/decode.h"

#include <array>

#include "gcnc/amdgcn/isa/fields.h"
#include "gcnc/amdgcn/isa/layout.h"
#include "gcnc/amdgcn/isa/shape.h"
#include "gcnc/support/bits.h"

namespace gcnc::isa {
namespace {

constexpr unsigned kFormatCount = static_cast<unsigned>(Format::None);

struct OpcodeRange {
  unsigned begin = 0;
  unsigned end = 0;
};

// The rows of one format lie together, so that a search has few to look at.
constexpr auto kRowsOfFormat = [] {
  constexpr Format kFormats[] = {
#define GCNC_OPCODE(name, format, ...) Format::format,
#include "gcnc/amdgcn/isa/opcodes.def"
#undef GCNC_OPCODE
  };
  std::array<OpcodeRange, kFormatCount> ranges;
  for (unsigned row = 0; row < kOpcodeCount; ++row) {
    OpcodeRange& range = ranges[static_cast<unsigned>(kFormats[row])];
    if (range.end == 0) range.begin = row;
    range.end = row + 1;
  }
  return ranges;
}();

// Each format's function puts the register that every field names into its slot, as if it were
// one dword; shapeOperands() then sizes them and empties the slots that the opcode lacks.
class Decoder {
 public:
  Decoder(std::span<const uint32_t> words, const Target& target)
      : words_(words),
        bits_(words[0] | (words.size() > 1 ? uint64_t{words[1]} << 32 : 0)),
        target_(target),
        layout_(layoutOf(target.gen)),
        gen_(target.gen) {}

  std::optional<Decoded> run() {
    if (!decodeFormat()) return std::nullopt;
    shapeOperands();
    if (hasLiteral(inst_)) ++dwords_;
    if (dwords_ > words_.size()) return std::nullopt;
    if (hasLiteral(inst_)) inst_.literal = words_[dwords_ - 1];
    return Decoded{inst_, dwords_};
  }

 private:
  unsigned field(unsigned low, unsigned width) const { return bits_ >> low & lowBits(width); }
  int32_t signedField(unsigned low, unsigned width) const {
    return static_cast<int32_t>(signExtend(field(low, width), width));
  }
  bool bit(unsigned index) const { return field(index, 1) != 0; }
  bool startsWith(uint32_t prefix, unsigned width) const {
    return field(32 - width, width) == prefix >> (32 - width);
  }
  const OpcodeInfo& info() const { return infoOf(inst_.opcode); }

  Reg operand(unsigned code) const {
    const unsigned first = layout_.flatScratchCode;
    const bool isMoved = first != 0 && code >= first && code < kVccCode;
    return {isMoved ? code - first + kFlatScratchCode : code, 1};
  }
  Reg vgprAt(unsigned low) const { return Reg::vgpr(field(low, 8)); }
  Reg vgprOrScalarAt(unsigned low, bool isScalar) const {
    return isScalar ? operand(field(low, 8)) : vgprAt(low);
  }

  bool find(Format rows, Format format, unsigned number) {
    const OpcodeRange range = kRowsOfFormat[static_cast<unsigned>(rows)];
    for (unsigned row = range.begin; row < range.end; ++row) {
      const OpcodeInfo& candidate = kOpcodeInfo[row];
      if (candidate.numberOn(gen_) == number && candidate.formatOn(gen_) == format &&
          target_.has(candidate.feature)) {
        inst_.opcode = static_cast<Opcode>(row);
        return true;
      }
    }
    return false;
  }
  bool find(Format format, unsigned number) { return find(format, format, number); }

  bool decodeFormat() {
    dwords_ = 1;
    if (!bit(31)) return shortVector();
    if (!bit(30)) return scalar();
    if (startsWith(layout_.vintrpPrefix, 6)) return vintrp();
    if (gen_ < Gen::Gfx8 && startsWith(layout_.smemPrefix, 5)) return smrd();
    dwords_ = 2;
    if (startsWith(layout_.smemPrefix, 6)) return smem();
    if (startsWith(layout_.vop3pPrefix, 9)) return vop3p();
    if (startsWith(layout_.vop3Prefix, 6)) return vop3();
    if (startsWith(kDsPrefix, 6)) return ds();
    if (startsWith(kFlatPrefix, 6)) return flat();
    if (startsWith(kMubufPrefix, 6)) return mubuf();
    if (startsWith(kMtbufPrefix, 6)) return mtbuf();
    if (startsWith(kMimgPrefix, 6)) return mimg();
    return startsWith(layout_.exportPrefix, 6) && exp();
  }

  bool scalar() {
    inst_.dst[0] = operand(field(16, 7));
    inst_.src = {operand(field(0, 8)), operand(field(8, 8))};
    if (startsWith(kSop1Prefix, 9)) return find(Format::Sop1, field(8, 8));
    if (startsWith(kSopcPrefix, 9)) {
      if (!find(Format::Sopc, field(16, 7))) return false;
      if (info().srcCount == 1) inst_.mods.imm = static_cast<int32_t>(field(8, 4));
      return true;
    }
    if (!startsWith(kSopkPrefix, 4)) return find(Format::Sop2, field(23, 7));

    const bool isSopp = startsWith(kSoppPrefix, 9);
    if (!(isSopp ? find(Format::Sopp, field(16, 7)) : find(Format::Sopk, field(23, 5))))
      return false;
    inst_.src[0] = isSopp ? Reg::vcc(1) : inst_.dst[0];
    inst_.mods.imm = info().has(kBranch | kSignExtends) ? signedField(0, 16)
                                                        : static_cast<int32_t>(field(0, 16));
    return true;
  }

  bool smrd() {
    inst_.dst[0] = operand(field(15, 7));
    inst_.src[0] = operand(field(9, 6) * 2);
    if (bit(8)) {
      inst_.mods.imm = static_cast<int32_t>(field(0, 8) * 4);
    } else if (field(0, 8) == kLiteralCode) {
      if (gen_ == Gen::Gfx6) return false;
      inst_.mods.imm = static_cast<int32_t>(field(32, 32) * 4);
      dwords_ = 2;
    } else {
      inst_.src[1] = operand(field(0, 8));
    }
    return find(Format::Smem, field(22, 5));
  }

  bool smem() {
    inst_.dst[0] = operand(field(6, 7));
    inst_.src[0] = operand(field(0, 6) * 2);
    inst_.mods.glc = bit(16);
    if (gen_ >= Gen::Gfx10) {
      inst_.mods.dlc = bit(14);
      inst_.mods.imm = signedField(32, 21);
      if (field(57, 7) != kNullCode) inst_.src[1] = operand(field(57, 7));
    } else {
      if (bit(17)) inst_.mods.imm = signedField(32, 21);
      if (bit(14) || !bit(17)) inst_.src[1] = operand(field(bit(14) ? 57 : 32, 7));
    }
    return find(Format::Smem, field(18, 8));
  }

  bool shortVector() {
    const bool isFound = startsWith(kVop1Prefix, 7)   ? find(Format::Vop1, field(9, 8))
                         : startsWith(kVopcPrefix, 7) ? find(Format::Vopc, field(17, 8))
                                                      : find(Format::Vop2, field(25, 6));
    if (!isFound) return false;
    const Reg result = vgprOrScalarAt(17, info().dst[0].place == Place::Sgpr);
    const Reg second = vgprOrScalarAt(9, info().src[1].place == Place::Scalar);
    inst_.dst = {info().format == Format::Vopc ? Reg::vcc(1) : result, Reg::vcc(1)};
    inst_.src = {operand(field(0, 9)), second, Reg::vcc(1)};
    if (info().src[1].place == Place::Literal) inst_.src[2] = second;
    if (inst_.opcode == Opcode::V_SWAP_B32) {
      inst_.dst[1] = inst_.src[0];
      inst_.src[1] = result;
    }
    if (field(0, 9) == kSdwaCode) return sdwa();
    if (field(0, 9) == kDppCode) return dpp();
    constexpr unsigned kDpp8Code = 233;
    return field(0, 9) != kDpp8Code && field(0, 9) != kDpp8Code + 1;
  }

  bool sdwa() {
    dwords_ = 2;
    inst_.form = Form::Sdwa;
    inst_.src[0] = vgprOrScalarAt(32, bit(55));
    inst_.src[1] = vgprOrScalarAt(9, bit(63));
    inst_.mods.neg = field(52, 1) | field(60, 1) << 1;
    inst_.mods.abs = field(53, 1) | field(61, 1) << 1;
    Sdwa fields = Sdwa::unpack(static_cast<int32_t>(field(32, 32)));
    if (info().format == Format::Vop1) fields.src1 = Sdwa::kDword;
    if (info().format == Format::Vopc) {
      fields.dst = Sdwa::kDword;
      fields.unused = Sdwa::kPad;
    }
    if (info().format == Format::Vopc && gen_ >= Gen::Gfx9) {
      if (bit(47)) inst_.dst[0] = operand(field(40, 7));
    } else {
      inst_.mods.clamp = bit(45);
      inst_.mods.omod = field(46, 2);
    }
    inst_.mods.imm = fields.pack();
    return hasForm(inst_.opcode, Form::Sdwa, target_);
  }

  bool dpp() {
    dwords_ = 2;
    inst_.form = Form::Dpp;
    inst_.src[0] = vgprAt(32);
    inst_.mods.neg = field(52, 1) | field(54, 1) << 1;
    inst_.mods.abs = field(53, 1) | field(55, 1) << 1;
    inst_.mods.imm = Dpp::unpack(static_cast<int32_t>(field(32, 32))).pack();
    return hasForm(inst_.opcode, Form::Dpp, target_);
  }

  bool findVop3(unsigned number) {
    if (find(Format::Vop3, number) || find(Format::Vop2, Format::Vop3, number)) return true;
    inst_.form = Form::Vop3;
    for (Format format : {Format::Vopc, Format::Vop2, Format::Vop1, Format::Vintrp}) {
      if (find(format, number - layout_.vop3Base(format))) {
        return !info().has(kNoVop3) && hasForm(inst_.opcode, Form::Vop3, target_);
      }
    }
    return false;
  }

  void threeSources() {
    inst_.src = {operand(field(32, 9)), operand(field(41, 9)), operand(field(50, 9)), Reg::vcc(1)};
    inst_.mods.neg = field(61, 3);
  }

  bool vop3() {
    if (!findVop3(field(layout_.vop3NumberBit, 26 - layout_.vop3NumberBit))) return false;
    threeSources();
    inst_.dst = {vgprOrScalarAt(0, info().dst[0].place == Place::Sgpr), operand(field(8, 7))};
    inst_.mods.omod = field(59, 2);
    if (info().dstCount < 2 || gen_ >= Gen::Gfx8) inst_.mods.clamp = bit(layout_.clampBit);
    if (info().dstCount < 2) {
      inst_.mods.abs = field(8, 3);
      if (gen_ >= Gen::Gfx9) inst_.mods.opSel = field(11, 4);
    }
    if (info().has(kInterpolates)) {
      const unsigned parameter = info().srcCount == 0 ? field(41, 2) : 0;
      inst_.mods.imm = Interp{field(32, 6), field(38, 2), parameter, bit(40)}.pack();
      inst_.src = {inst_.src[1], inst_.src[2]};
      inst_.mods.neg >>= 1;
      inst_.mods.abs >>= 1;
    }
    return true;
  }

  bool vop3p() {
    if (!find(Format::Vop3p, field(16, 7))) return false;
    threeSources();
    inst_.dst[0] = vgprAt(0);
    inst_.mods.abs = field(8, 3);
    inst_.mods.opSel = field(11, 3);
    if (selectsHalves(info())) {
      inst_.mods.opSelHi = field(59, 2) | (info().srcCount > 2 ? field(14, 1) << 2 : 0);
    }
    inst_.mods.clamp = bit(15);
    return true;
  }

  bool vintrp() {
    if (!find(Format::Vintrp, field(16, 2))) return false;
    inst_.dst[0] = vgprAt(18);
    inst_.src[0] = vgprAt(0);
    inst_.mods.imm =
        Interp{field(10, 6), field(8, 2), info().srcCount == 0 ? field(0, 2) : 0}.pack();
    return true;
  }

  bool ds() {
    inst_.dst[0] = vgprAt(56);
    inst_.src = {vgprAt(32), vgprAt(40), vgprAt(48)};
    inst_.mods.imm = static_cast<int32_t>(field(0, 16));
    inst_.mods.gds = bit(layout_.gdsBit);
    return find(Format::Ds, field(layout_.gdsBit + 1, 8));
  }

  void addressDataAndResource() {
    inst_.dst[0] = vgprAt(40);
    inst_.src = {vgprAt(32), vgprAt(40), operand(field(48, 5) * 4)};
  }

  void buffer() {
    addressDataAndResource();
    inst_.src[3] = operand(field(56, 8));
    inst_.mods.imm = static_cast<int32_t>(field(0, 12));
    inst_.mods.offen = bit(12);
    inst_.mods.idxen = bit(13);
    inst_.mods.glc = bit(14);
    inst_.mods.addr64 = gen_ < Gen::Gfx8 && bit(15);
    inst_.mods.dlc = gen_ >= Gen::Gfx10 && bit(15);
    inst_.mods.tfe = bit(55);
  }

  bool mubuf() {
    buffer();
    inst_.mods.slc = bit(layout_.mubufSlcBit);
    return !bit(16) && find(Format::Mubuf, field(18, 8));
  }

  bool mtbuf() {
    buffer();
    inst_.mods.slc = bit(54);
    inst_.mods.imm = TypedBuffer{field(0, 12), field(19, 7)}.pack();
    const unsigned low = layout_.mtbufNumberBit;
    return find(Format::Mtbuf, field(low, 19 - low) | field(53, 1) << 3);
  }

  bool mimg() {
    addressDataAndResource();
    inst_.src[3] = operand(field(53, 5) * 4);
    inst_.mods.glc = bit(13);
    inst_.mods.tfe = bit(16);
    inst_.mods.slc = bit(25);
    ImageFields fields{.dmask = field(8, 4), .unorm = bit(12), .lwe = bit(17), .d16 = bit(63)};
    if (gen_ >= Gen::Gfx10) {
      inst_.mods.dlc = bit(7);
      fields.dim = field(3, 3);
      fields.a16 = bit(62);
    } else {
      fields.da = bit(14);
      fields.a16 = bit(15);
    }
    inst_.mods.imm = fields.pack();
    const bool hasShortResource = gen_ != Gen::Gfx9 && bit(15);
    return !hasShortResource && field(1, 2) == 0 &&
           find(Format::Mimg, field(18, 7) | field(0, 1) << 7);
  }

  bool flat() {
    constexpr Format kSegments[] = {Format::Flat, Format::Scratch, Format::Global};
    const unsigned segment = field(14, 2);
    inst_.dst[0] = vgprAt(56);
    inst_.src = {vgprAt(32), vgprAt(40)};
    if (field(48, 7) != layout_.noScalarBase) inst_.src[2] = operand(field(48, 7));
    if (layout_.flatOffsetBits != 0) inst_.mods.imm = signedField(0, layout_.flatOffsetBits);
    inst_.mods.dlc = gen_ >= Gen::Gfx10 && bit(12);
    inst_.mods.glc = bit(16);
    inst_.mods.slc = bit(17);
    return segment < 3 && !bit(13) && find(kSegments[segment], field(18, 7));
  }

  bool exp() {
    inst_.opcode = Opcode::EXP;
    inst_.src = {vgprAt(32), vgprAt(40), vgprAt(48), vgprAt(56)};
    inst_.mods.imm = static_cast<int32_t>(field(0, 13));
    return true;
  }

  void shapeOperands() {
    const auto resize = [](Reg& reg, unsigned dwords) {
      reg = dwords == 0 || reg.isNone() ? Reg::none() : Reg(reg.code(), dwords);
    };
    if (info().has(kTied)) inst_.src[info().tiedSource()] = inst_.dst[0];
    for (unsigned slot = 0; slot < inst_.src.size(); ++slot) {
      if (info().src[slot].place == Place::Literal) inst_.src[slot] = Reg::literal();
      resize(inst_.src[slot], sourceDwords(inst_, slot, target_));
    }
    for (unsigned slot = 0; slot < inst_.dst.size(); ++slot) {
      resize(inst_.dst[slot], resultDwords(inst_, slot, target_));
    }
  }

  const std::span<const uint32_t> words_;
  const uint64_t bits_;
  const Target& target_;
  const Layout& layout_;
  const Gen gen_;
  Instruction inst_;
  unsigned dwords_ = 0;
};

}  // namespace

std::optional<Decoded> decode(std::span<const uint32_t> words, const Target& target) {
  if (words.empty()) return std::nullopt;
  return Decoder(words, target).run();
}

}  // namespace gcnc::isa
