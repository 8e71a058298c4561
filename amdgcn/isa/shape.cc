#include "gcnc/amdgcn/isa/shape.h"

#include <algorithm>
#include <bit>

#include "gcnc/amdgcn/isa/fields.h"
#include "gcnc/support/bits.h"

namespace gcnc::isa {
namespace {

bool hasWideOperand(const OpcodeInfo& info) {
  const auto isWide = [](Slot slot) { return dwordsOf(slot.kind, 1) > 1; };
  return isWide(info.dst[0]) || std::ranges::any_of(info.src, isWide);
}

unsigned fixedDwords(const OpcodeInfo& info, OperandKind kind, const Target& target, bool isData) {
  const unsigned dwords = dwordsOf(kind, target.maskDwords());
  const bool hasPairs = isData && info.has(kFormatted) && info.has(kD16);
  return hasPairs && !target.has(Feature::UnpackedD16) ? divideUp(dwords, 2) : dwords;
}

unsigned imageDataDwords(const Instruction& inst, const Target& target) {
  const ImageFields fields = ImageFields::unpack(inst.mods.imm);
  const unsigned channels =
      infoOf(inst.opcode).has(kGather) ? 4 : std::max(1, std::popcount(fields.dmask));
  const bool isPacked = fields.d16 && !target.has(Feature::UnpackedD16);
  return (isPacked ? divideUp(channels, 2) : channels) + inst.mods.tfe;
}

unsigned imageAddressDwords(const Instruction& inst, const Target& target) {
  constexpr uint8_t kCoordinates[] = {1, 2, 3, 3, 2, 3, 3, 4};
  constexpr uint8_t kGradients[] = {2, 4, 6, 4, 2, 4, 4, 4};
  if (inst.opcode == Opcode::IMAGE_GET_RESINFO) return 1;
  const OpcodeInfo& info = infoOf(inst.opcode);
  const ImageFields fields = ImageFields::unpack(inst.mods.imm);
  const unsigned dim = target.gen >= Gen::Gfx10 ? fields.dim : ImageFields::k1d;
  const unsigned coordinates = kCoordinates[dim] + (info.has(kImageLod) ? 1 : 0);
  return std::popcount(info.flags & (kImageOffset | kImageBias | kImageCompare)) +
         (info.has(kImageGradients) ? kGradients[dim] : 0) +
         (fields.a16 ? divideUp(coordinates, 2) : coordinates);
}

unsigned addressDwords(const Instruction& inst, const Target& target) {
  switch (infoOf(inst.opcode).format) {
    case Format::Mimg: return imageAddressDwords(inst, target);
    case Format::Global: return inst.src[2].isNone() ? 2 : 1;
    default: return inst.mods.addr64 ? 2 : inst.mods.offen + inst.mods.idxen;
  }
}

}  // namespace

bool hasForm(Opcode opcode, Form form, const Target& target) {
  const OpcodeInfo& info = infoOf(opcode);
  const Format format = info.formatOn(target.gen);
  if (form == Form::Native) return true;
  if (form == Form::Vop3)
    return info.isValu() && (format != Format::Vintrp || target.gen >= Gen::Gfx8);

  const bool isShort = format == Format::Vop1 || format == Format::Vop2 || format == Format::Vopc;
  const bool isSpecial = info.has(kNoVop3 | kSideEffects) || opcode == Opcode::V_MAC_LEGACY_F32 ||
                         opcode == Opcode::V_FMAC_LEGACY_F32;
  if (target.gen < Gen::Gfx8 || !isShort || isSpecial || hasWideOperand(info)) return false;
  return form == Form::Dpp ? format != Format::Vopc : !info.has(kTied) || target.gen == Gen::Gfx8;
}

unsigned resultDwords(const Instruction& inst, unsigned slot, const Target& target) {
  const OpcodeInfo& info = infoOf(inst.opcode);
  const OperandKind kind = info.dst[slot].kind;
  if (kind == OperandKind::None) return 0;
  if (info.isVmem() && info.has(kAtomic) && !inst.mods.glc) return 0;
  if (info.format == Format::Vopc && info.has(kWritesExec) && target.gen >= Gen::Gfx10) return 0;
  if (kind != OperandKind::Varies) return fixedDwords(info, kind, target, true) + inst.mods.tfe;
  const bool compares =
      inst.opcode == Opcode::IMAGE_ATOMIC_CMPSWAP || inst.opcode == Opcode::IMAGE_ATOMIC_FCMPSWAP;
  return divideUp(imageDataDwords(inst, target), compares ? 2 : 1);
}

unsigned sourceDwords(const Instruction& inst, unsigned slot, const Target& target) {
  const OpcodeInfo& info = infoOf(inst.opcode);
  const OperandKind kind = info.src[slot].kind;
  if (kind == OperandKind::Varies) {
    return slot == 0 ? addressDwords(inst, target) : imageDataDwords(inst, target);
  }
  if (info.format == Format::Scratch && slot == 0) return inst.src[2].isNone() ? 1 : 0;
  if (info.isExport()) {
    const Export fields = Export::unpack(inst.mods.imm);
    return (fields.compressed ? fields.enable >> 2 * slot & 3 : fields.enable >> slot & 1) != 0;
  }
  return fixedDwords(info, kind, target, slot == 1);
}

bool isImpliedSource(const OpcodeInfo& info, unsigned slot) {
  if (info.has(kTied) && slot == info.tiedSource()) return true;
  if (info.dst[1].place == Place::Vgpr) return true;  // v_swap_b32 reads what it writes
  return info.src[slot].kind == OperandKind::Mask && info.format != Format::Vop2;
}

}  // namespace gcnc::isa
