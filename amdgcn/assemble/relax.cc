#include "gcnc/amdgcn/assemble/relax.h"

#include <algorithm>
#include <limits>
#include <span>

#include "gcnc/amdgcn/isa/encode.h"
#include "gcnc/amdgcn/isa/fields.h"
#include "gcnc/support/error.h"

namespace gcnc::assemble {
namespace {

using isa::Instruction;
using isa::Opcode;
using isa::Reg;

constexpr int64_t kFaultyDisplacement = 0x3f;
constexpr unsigned kJumpDwords = 5;  // s_getpc_b64, s_add_u32 and its literal, s_addc_u32, s_setpc

bool isInReach(int64_t displacement) {
  return displacement >= std::numeric_limits<int16_t>::min() &&
         displacement <= std::numeric_limits<int16_t>::max();
}

bool meetsDisplacementBug(int64_t displacement, const isa::Target& target) {
  return displacement == kFaultyDisplacement && target.has(isa::Feature::Offset3fBug);
}

bool isBranch(const Instruction& instruction) {
  return isa::infoOf(instruction.opcode).has(isa::kBranch);
}

Opcode oppositeOf(Opcode branch) {
  switch (branch) {
    case Opcode::S_CBRANCH_SCC0: return Opcode::S_CBRANCH_SCC1;
    case Opcode::S_CBRANCH_SCC1: return Opcode::S_CBRANCH_SCC0;
    case Opcode::S_CBRANCH_VCCZ: return Opcode::S_CBRANCH_VCCNZ;
    case Opcode::S_CBRANCH_VCCNZ: return Opcode::S_CBRANCH_VCCZ;
    case Opcode::S_CBRANCH_EXECZ: return Opcode::S_CBRANCH_EXECNZ;
    case Opcode::S_CBRANCH_EXECNZ: return Opcode::S_CBRANCH_EXECZ;
    default: GCNC_UNREACHABLE("not a conditional branch");
  }
}

// Two backward walks settle the layout, where growing one branch at a time could take a walk for
// each. The first takes every branch at its largest, so that those in reach there stay in reach.
// The second pads: a forward displacement depends only on what follows the branch.
class Relaxer {
 public:
  Relaxer(isa::Program& program, const isa::Target& target, Arena& scratch)
      : program_(program),
        target_(target),
        code_(scratch.copy<Instruction>(program.code)),
        blockStarts_(scratch.copy<uint32_t>(program.blockStarts)),
        newBlocks_(scratch.uninitialized<uint32_t>(blockStarts_.size())),
        shapes_(scratch.array<Shape>(code_.size(), Shape::Plain)),
        dwordsToEnd_(scratch.array<int64_t>(code_.size() + 1)),
        preamble_(scratch) {
    // The spare pair is dead here, but if the code names it, a memory access may still be using it.
    if (program.spareSgprs.code() >= program.sgprCount) return;
    preamble_.push_back(
        {.opcode = Opcode::S_WAITCNT, .mods = {isa::Waitcnt{.lgkm = 0}.pack(target.gen)}});
    if (target.has(isa::Feature::VmemToScalarWriteHazard))
      preamble_.push_back(
          {.opcode = Opcode::S_WAITCNT_DEPCTR, .mods = {isa::DepCtr::kVectorMemorySources}});
  }

  void run() {
    chooseLongBranches();
    choosePaddedBranches();
    numberBlocks();
    rewrite();
  }

 private:
  // Each value is the number of blocks that the shape adds.
  enum class Shape : uint8_t { Plain = 0, Padded = 1, Long = 2 };

  int64_t displacementOf(size_t branch) const {
    return dwordsToEnd_[branch + 1] - dwordsToEnd_[blockStarts_[code_[branch].mods.imm]];
  }

  unsigned dwordsOf(const Instruction& instruction, Shape shape) const {
    if (shape == Shape::Long)
      return (instruction.opcode == Opcode::S_BRANCH ? 0 : 1) + preamble_.size() + kJumpDwords;
    return isa::encodedDwords(instruction, target_) + (shape == Shape::Padded ? 1 : 0);
  }

  void chooseLongBranches() {
    for (size_t i = code_.size(); i-- > 0;)
      dwordsToEnd_[i] =
          dwordsToEnd_[i + 1] + dwordsOf(code_[i], isBranch(code_[i]) ? Shape::Long : Shape::Plain);
    for (size_t i = 0; i < code_.size(); ++i)
      if (isBranch(code_[i]) && !isInReach(displacementOf(i))) shapes_[i] = Shape::Long;
  }

  void choosePaddedBranches() {
    for (size_t i = code_.size(); i-- > 0;) {
      const bool isShortAndForward =
          isBranch(code_[i]) && shapes_[i] == Shape::Plain && blockStarts_[code_[i].mods.imm] > i;
      if (isShortAndForward && meetsDisplacementBug(displacementOf(i), target_))
        shapes_[i] = Shape::Padded;
      dwordsToEnd_[i] = dwordsToEnd_[i + 1] + dwordsOf(code_[i], shapes_[i]);
    }
  }

  size_t endOf(size_t block) const {
    return block + 1 < blockStarts_.size() ? blockStarts_[block + 1] : code_.size();
  }

  void numberBlocks() {
    uint32_t count = 0;
    for (size_t block = 0; block < blockStarts_.size(); ++block) {
      newBlocks_[block] = count++;
      for (size_t i = blockStarts_[block]; i < endOf(block); ++i)
        count += static_cast<uint32_t>(shapes_[i]);
    }
  }

  void rewrite() {
    program_.code.clear();
    program_.blockStarts.clear();
    for (size_t block = 0; block < blockStarts_.size(); ++block) {
      beginBlock();
      for (size_t i = blockStarts_[block]; i < endOf(block); ++i) {
        if (shapes_[i] == Shape::Long) {
          emitLongBranch(i);
          continue;
        }
        Instruction& instruction = emit(code_[i]);
        if (isBranch(instruction))
          instruction.mods.imm = static_cast<int32_t>(newBlocks_[instruction.mods.imm]);
        if (shapes_[i] == Shape::Padded) {
          beginBlock();
          emit({.opcode = Opcode::S_NOP});
        }
      }
    }
  }

  void emitLongBranch(size_t index) {
    const Reg pair = program_.spareSgprs;
    GCNC_CHECK(pair.isSgpr() && pair.dwords() == 2);
    program_.sgprCount = std::max<unsigned>(program_.sgprCount, pair.code() + 2);

    if (code_[index].opcode != Opcode::S_BRANCH) {
      Instruction& skip = emit(code_[index]);
      skip.opcode = oppositeOf(skip.opcode);
      skip.mods.imm = static_cast<int32_t>(program_.blockCount() + 1);
    }
    beginBlock();
    program_.code.append(preamble_);
    // s_getpc_b64 gives the address of the instruction after it.
    const int64_t distance = (displacementOf(index) + kJumpDwords - 1) * 4;
    emit({.opcode = Opcode::S_GETPC_B64, .dst = {pair}});
    emit({.opcode = Opcode::S_ADD_U32,
          .dst = {pair.dword(0)},
          .src = {pair.dword(0), Reg::literal()},
          .literal = static_cast<uint32_t>(distance)});
    emit({.opcode = Opcode::S_ADDC_U32,
          .dst = {pair.dword(1)},
          .src = {pair.dword(1), Reg::integer(distance < 0 ? -1 : 0)}});
    emit({.opcode = Opcode::S_SETPC_B64, .src = {pair}});
    beginBlock();
  }

  void beginBlock() { program_.blockStarts.push_back(program_.code.size()); }
  Instruction& emit(const Instruction& instruction) { return program_.code.push_back(instruction); }

  isa::Program& program_;
  const isa::Target& target_;
  std::span<const Instruction> code_;
  std::span<const uint32_t> blockStarts_;
  std::span<uint32_t> newBlocks_;
  std::span<Shape> shapes_;
  std::span<int64_t> dwordsToEnd_;
  Vec<Instruction> preamble_;  // of each jump; one dword each
};

}  // namespace

bool canEncodeBranch(int64_t displacement, const isa::Target& target) {
  return isInReach(displacement) && !meetsDisplacementBug(displacement, target);
}

void relaxBranches(isa::Program& program, const isa::Target& target, Arena& scratch) {
  Relaxer(program, target, scratch).run();
}

}  // namespace gcnc::assemble
