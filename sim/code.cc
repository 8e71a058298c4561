#include "gcnc/sim/code.h"

#include <algorithm>
#include <cstring>

#include "gcnc/amdgcn/isa/decode.h"
#include "gcnc/amdgcn/isa/print.h"
#include "gcnc/amdgcn/isa/validate.h"

namespace gcnc::sim {

using isa::Opcode;

namespace {

// LLVM sign-extends 16-bit literals. The hardware ignores those bits; our validator wants zeros.
void dropUnreadLiteralBits(isa::Instruction& inst) {
  const isa::OpcodeInfo& info = isa::infoOf(inst.opcode);
  if (info.has(isa::kMix) || inst.mods.opSel != 0) return;
  for (unsigned i = 0; i < info.srcCount; ++i) {
    const isa::OperandKind kind = info.src[i].kind;
    const bool is16Bit = kind == isa::OperandKind::B16 || kind == isa::OperandKind::F16;
    if (inst.src[i].isLiteral() && !is16Bit) return;
  }
  inst.literal &= 0xffff;
}

}  // namespace

RegisterCounts reachOf(const isa::Instruction& inst, const isa::Target& target) {
  unsigned sgprs = 0;
  unsigned vgprs = 0;
  bool usesVcc = false;
  bool usesFlatScratch = false;
  const auto add = [&](isa::Reg reg) {
    const unsigned end = reg.code() + reg.dwords();
    if (reg.isSgpr()) sgprs = std::max(sgprs, end);
    if (reg.isVgpr()) vgprs = std::max(vgprs, end - isa::kFirstVgprCode);
    usesVcc |= reg.overlaps(isa::Reg::vcc(2));
    usesFlatScratch |= reg.overlaps(isa::Reg(isa::kFlatScratchCode, 2));
  };
  std::ranges::for_each(inst.dst, add);
  std::ranges::for_each(inst.src, add);
  return {static_cast<uint16_t>(sgprs),
          static_cast<uint16_t>(target.extraSgprs(usesVcc, usesFlatScratch)),
          static_cast<uint16_t>(vgprs)};
}

void Code::decode(uint32_t textBytes) {
  std::vector<uint32_t> words(textBytes / 4);
  if (!words.empty()) std::memcpy(words.data(), bytes.data(), 4 * words.size());
  steps.reserve(words.size() + 1);
  uint32_t offset = 0;
  while (offset / 4 < words.size()) {
    Step step{.inst = {.opcode = Opcode::Invalid}, .offset = offset, .nextOffset = offset + 4};
    if (const auto decoded = isa::decode(std::span(words).subspan(offset / 4), target)) {
      step.inst = decoded->inst;
      dropUnreadLiteralBits(step.inst);
      step.nextOffset = offset + 4 * decoded->dwords;
      step.reach = reachOf(step.inst, target);
      step.isValid = isa::faultOf(step.inst, target).empty();
    }
    steps.push_back(step);
    offset = step.nextOffset;
  }
  steps.push_back({.inst = {.opcode = Opcode::Invalid}, .offset = offset, .nextOffset = offset});
}

const Step& Code::stepAt(uint64_t offset) const {
  const auto found = std::ranges::lower_bound(steps, offset, {}, &Step::offset);
  if (found == steps.end() || found->offset != offset) {
    stop("no instruction starts at offset {:#x} of the code", offset);
  }
  return *found;
}

std::string Code::describe(const Step& step) const {
  if (&step == &steps.back()) return fmt::format("{:#06x}", step.offset);
  if (step.inst.opcode != Opcode::Invalid) {
    return fmt::format("{:#06x} {}", step.offset, isa::toString(step.inst, target));
  }
  uint32_t word = 0;
  std::memcpy(&word, &bytes[step.offset], sizeof word);
  return fmt::format("{:#06x} .long {:#010x}", step.offset, word);
}

std::string Code::whyInvalid(const Step& step) const {
  if (&step == &steps.back()) return "the program ran past its end";
  if (step.inst.opcode != Opcode::Invalid) return isa::faultOf(step.inst, target);
  return fmt::format("unknown instruction for {}", target.chip->name);
}

}  // namespace gcnc::sim
