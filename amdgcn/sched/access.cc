#include "gcnc/amdgcn/sched/access.h"

namespace gcnc::sched {
namespace {

bool isData(const isa::OpcodeInfo& info, unsigned slot) {
  return info.isDs() ? slot != 0 : !info.isSmem() && slot == 1;
}

bool hasPlainRange(const isa::OpcodeInfo& info) {
  return info.accessBytes != 0 && !info.has(isa::kTwoOffsets | isa::kFormatted);
}

}  // namespace

bool haveSameBase(const ir::Inst& a, const ir::Inst& b) {
  const isa::OpcodeInfo& info = infoOf(a);
  if (info.format != infoOf(b).format || !hasPlainRange(info) || !hasPlainRange(infoOf(b)))
    return false;
  for (unsigned slot = 0; slot < std::min(a.useCount, b.useCount); ++slot) {
    if (!isData(info, slot) && a.uses()[slot] != b.uses()[slot]) return false;
  }
  isa::Modifiers mods = abi::modifiersOf(a);
  mods.imm = abi::modifiersOf(b).imm;
  return mods == abi::modifiersOf(b);
}

bool mayConflict(const ir::Inst& a, const ir::Inst& b) {
  if ((a.flags & b.flags & abi::kAnyMemory) == 0 || a.has(abi::kUnclobbered) ||
      b.has(abi::kUnclobbered) || (a.defCount != 0 && b.defCount != 0)) {
    return false;
  }
  if (!haveSameBase(a, b)) return true;
  const int32_t distance = abi::modifiersOf(b).imm - abi::modifiersOf(a).imm;
  return distance < infoOf(a).accessBytes && -distance < infoOf(b).accessBytes;
}

}  // namespace gcnc::sched
