#include "gcnc/amdgcn/check/operands.h"

#include <algorithm>
#include <optional>
#include <string>

#include "gcnc/amdgcn/check/facts.h"
#include "gcnc/amdgcn/isa/decode.h"
#include "gcnc/amdgcn/isa/encode.h"
#include "gcnc/amdgcn/isa/validate.h"

namespace gcnc::check {
namespace {

using isa::Feature;
using isa::Instruction;
using isa::OpcodeInfo;
using isa::Reg;

constexpr int32_t kFaultyDisplacement = 0x3f;

bool isBranch(const Instruction& inst) {
  return inst.opcode < isa::Opcode::Invalid && isa::infoOf(inst.opcode).has(isa::kBranch);
}

bool isDeclared(Reg reg, const isa::Program& program) {
  if (reg.isVgpr()) return reg.code() - isa::kFirstVgprCode + reg.dwords() <= program.vgprCount;
  if (reg.isSgpr()) return reg.code() + reg.dwords() <= program.sgprCount;
  return program.usesVcc || !reg.overlaps(Reg::vcc(2));
}

// In wave64, gfx10 runs an instruction for each half in turn, and writes half a mask in between.
bool maskOverwritesSource(const Instruction& inst, const isa::Target& target) {
  const OpcodeInfo& info = isa::infoOf(inst.opcode);
  if (target.gen < isa::Gen::Gfx10 || target.waveSize != 64 || info.dstCount == 0) return false;
  if (info.dst[info.dstCount - 1].kind != isa::OperandKind::Mask) return false;
  const Reg mask = inst.dst[info.dstCount - 1];
  for (unsigned slot = 0; slot < info.srcCount; ++slot) {
    const Reg reg = inst.src[slot];
    const bool isCarry = info.src[slot].kind == isa::OperandKind::Mask;
    if (!isCarry && mask.code() != isa::kNullCode && reg.isScalarRegister() && reg.overlaps(mask))
      return true;
  }
  return false;
}

std::string faultIn(Instruction inst, const isa::Program& program, const isa::Target& target) {
  if (isBranch(inst)) {
    if (static_cast<uint32_t>(inst.mods.imm) > program.blockCount())
      return "there is no such block";
    inst.mods.imm = 0;
  }
  if (std::string fault = isa::faultOf(inst, target); !fault.empty()) return fault;

  const OpcodeInfo& info = isa::infoOf(inst.opcode);
  if (info.has(isa::kGather) && target.has(Feature::Gather4D16Bug)) {
    inst.dst[0] = Reg(inst.dst[0].code(), std::max(inst.dst[0].dwords(), 4U));
  }
  const auto declares = [&](Reg reg) { return isDeclared(reg, program); };
  if (!std::ranges::all_of(inst.dst, declares) || !std::ranges::all_of(inst.src, declares)) {
    return "a register is not among those that the program declares";
  }
  if (maskOverwritesSource(inst, target)) return "the mask overlaps a scalar source";
  if (inst.opcode == isa::Opcode::S_INST_PREFETCH && target.has(Feature::InstPrefetchBug)) {
    return "prefetching hangs this chip";
  }
  return {};
}

}  // namespace

void checkOperands(const isa::Program& program, const isa::Target& target) {
  for (uint32_t block = 0; block < program.blockCount(); ++block) {
    const uint32_t end = program.blockEnd(block);
    for (uint32_t index = program.blockStarts[block]; index < end; ++index) {
      const Instruction& inst = program.code[index];
      const std::string fault = faultIn(inst, program, target);
      if (!fault.empty()) reportFault(program, target, index, fault);
      if (isBranch(inst) && end - index > 2)
        reportFault(program, target, index, "a branch must end its block");
    }
  }
}

void checkImage(const isa::Program& program, const isa::Image& image, const isa::Target& target,
                Arena& scratch) {
  const std::span<const uint32_t> words = std::span(image.words).first(image.codeBytes / 4);
  const uint32_t count = program.code.size();
  const std::span<uint32_t> starts = scratch.array<uint32_t>(count + 1);
  for (uint32_t index = 0; index < count; ++index) {
    const std::optional<isa::Decoded> decoded = isa::decode(words.subspan(starts[index]), target);
    if (!decoded || decoded->inst.opcode != program.code[index].opcode) {
      reportFault(program, target, index, "the image holds another instruction");
    }
    starts[index + 1] = starts[index] + decoded->dwords;
  }
  if (starts[count] != words.size())
    reportFault(program, target, count, "the image holds more code");

  for (uint32_t index = 0; index < count; ++index) {
    Instruction inst = program.code[index];
    if (isBranch(inst)) {
      const auto block = static_cast<uint32_t>(inst.mods.imm);
      const uint32_t destination =
          block < program.blockCount() ? program.blockStarts[block] : count;
      inst.mods.imm = static_cast<int32_t>(starts[destination] - starts[index + 1]);
      const bool isFaulty =
          inst.mods.imm == kFaultyDisplacement && target.has(Feature::Offset3fBug);
      if (isFaulty || inst.mods.imm != static_cast<int16_t>(inst.mods.imm)) {
        reportFault(program, target, index, "the chip cannot branch by this distance");
      }
    }
    uint32_t expected[isa::kMaxInstructionDwords];
    const unsigned dwords = isa::encode(inst, target, expected);
    if (!std::ranges::equal(std::span(expected, dwords),
                            words.subspan(starts[index], starts[index + 1] - starts[index]))) {
      reportFault(program, target, index, "the image holds other operands");
    }
  }
}

}  // namespace gcnc::check
