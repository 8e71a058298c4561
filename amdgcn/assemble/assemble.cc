#include "gcnc/amdgcn/assemble/assemble.h"

#include <algorithm>
#include <cstring>

#include "gcnc/amdgcn/assemble/relax.h"
#include "gcnc/amdgcn/isa/encode.h"
#include "gcnc/support/bits.h"
#include "gcnc/support/error.h"

namespace gcnc::assemble {
namespace {

using isa::Instruction;
using isa::Opcode;

constexpr uint32_t kDwordBytes = 4;
// From gfx10 the hardware prefetches up to three cache lines past the last one that it runs.
constexpr uint32_t kCacheLineBytes = 64;
constexpr uint32_t kPrefetchBytes = 3 * kCacheLineBytes;

class Assembler {
 public:
  Assembler(isa::Program& program, const isa::Target& target, isa::Image& image, Arena& scratch)
      : program_(program),
        target_(target),
        image_(image),
        scratch_(scratch),
        blockOffsets_(scratch),
        branches_(scratch),
        fixups_(scratch) {}

  void run(std::span<const uint8_t> constantData) {
    encodeInstructions();
    if (!resolveBranches()) {
      relaxBranches(program_, target_, scratch_);
      encodeInstructions();
      GCNC_CHECK(resolveBranches());
    }
    layOutImage(constantData);
    resolveFixups();
  }

 private:
  // Offsets are in dwords.
  struct Branch {
    uint32_t offset;
    uint32_t targetBlock;
  };
  struct PendingFixup {
    Instruction* instruction;
    uint32_t literalOffset;
    uint32_t pcOffset;  // what the last s_getpc_b64 gave
  };

  void encodeInstructions() {
    const std::span<uint32_t> room =
        scratch_.uninitialized<uint32_t>(size_t{program_.code.size()} * isa::kMaxInstructionDwords);
    blockOffsets_.resize(program_.blockCount());
    branches_.clear();
    fixups_.clear();
    uint32_t offset = 0;
    uint32_t pcOffset = 0;
    Instruction* instruction = program_.code.data();
    for (uint32_t block = 0; block < program_.blockCount(); ++block) {
      blockOffsets_[block] = offset;
      const Instruction* end = program_.code.data() + program_.blockEnd(block);
      for (; instruction != end; ++instruction) {
        offset += isa::encode(*instruction, target_, &room[offset]);
        if (isa::infoOf(instruction->opcode).has(isa::kBranch))
          branches_.push_back({offset - 1, static_cast<uint32_t>(instruction->mods.imm)});
        if (instruction->opcode == Opcode::S_GETPC_B64) pcOffset = offset;
        if (instruction->fixup != isa::Fixup::None)
          fixups_.push_back({instruction, offset - 1, pcOffset});
      }
    }
    words_ = room.first(offset);
  }

  bool resolveBranches() {
    for (const Branch& branch : branches_) {
      GCNC_CHECK(branch.targetBlock < blockOffsets_.size());
      const int64_t displacement = int64_t{blockOffsets_[branch.targetBlock]} - branch.offset - 1;
      if (!canEncodeBranch(displacement, target_)) return false;
      uint32_t& word = words_[branch.offset];
      word = (word & 0xffff0000) | static_cast<uint16_t>(displacement);
    }
    return true;
  }

  bool fallsOffEnd() const {
    if (program_.code.empty()) return true;
    const Opcode last = program_.code.back().opcode;
    if (last != Opcode::S_BRANCH && !isa::infoOf(last).has(isa::kEndsProgram)) return true;
    return std::ranges::any_of(branches_, [&](const Branch& branch) {
      return blockOffsets_[branch.targetBlock] == words_.size();
    });
  }

  void layOutImage(std::span<const uint8_t> constantData) {
    image_.codeBytes = words_.size() * kDwordBytes;
    const bool marksEnd = target_.has(Opcode::S_CODE_END) && !fallsOffEnd();
    uint32_t dataOffset = image_.codeBytes;
    if (marksEnd) dataOffset = alignUp(dataOffset, kCacheLineBytes) + kPrefetchBytes;
    if (!constantData.empty()) dataOffset = alignUp(dataOffset, isa::Image::kAlignment);
    image_.constantDataOffset = dataOffset;

    uint32_t padding[isa::kMaxInstructionDwords];
    isa::encode({.opcode = marksEnd ? Opcode::S_CODE_END : Opcode::S_NOP}, target_, padding);
    const size_t totalDwords = divideUp(dataOffset + constantData.size(), kDwordBytes);
    image_.words.reserve(totalDwords);
    image_.words.assign(words_);
    image_.words.resize(dataOffset / kDwordBytes, padding[0]);
    image_.words.resize(totalDwords, 0);
    if (!constantData.empty())
      std::memcpy(&image_.words[dataOffset / kDwordBytes], constantData.data(),
                  constantData.size());
  }

  void resolveFixups() {
    for (const PendingFixup& fixup : fixups_) {
      Instruction& instruction = *fixup.instruction;
      image_.relocations.push_back({fixup.literalOffset * kDwordBytes, instruction.fixup});
      if (instruction.fixup != isa::Fixup::ConstantData) continue;
      GCNC_CHECK(fixup.pcOffset != 0);
      instruction.literal += image_.constantDataOffset - fixup.pcOffset * kDwordBytes;
      image_.words[fixup.literalOffset] = instruction.literal;
    }
  }

  isa::Program& program_;
  const isa::Target& target_;
  isa::Image& image_;
  Arena& scratch_;
  std::span<uint32_t> words_;
  Vec<uint32_t> blockOffsets_;
  Vec<Branch> branches_;
  Vec<PendingFixup> fixups_;
};

}  // namespace

void assemble(isa::Program& program, std::span<const uint8_t> constantData,
              const isa::Target& target, isa::Image& image, Arena& scratch) {
  Assembler(program, target, image, scratch).run(constantData);
}

}  // namespace gcnc::assemble
