// Forward data flow over a Program, for passes that edit the code as they go.
//
// An Analysis is built from an Edits and the arguments given here, and has:
//   State                what holds where a block begins; State{} is the best case
//   State worstCase()    what is safe to assume anywhere
//   enter(state)         starts a block
//   step(index, instruction, info)
//   endBlock(index)      at the end of a block that falls through to the next
//   fallOffEnd(index)    at the end of a program that falls through to the driver's code
//   bool mergeInto(state)  makes `state` cover the present one too, and says whether it changed
#pragma once

#include <cstdint>
#include <span>

#include "gcnc/amdgcn/isa/program.h"
#include "gcnc/amdgcn/sync/edits.h"

namespace gcnc::sync {

enum class Entry : uint8_t { BestCase, WorstCase };

template <typename Analysis>
class Flow {
 public:
  template <typename... Args>
  static void run(isa::Program& program, Entry entry, Arena& scratch, Args&... args) {
    if (program.blockCount() == 0) return;
    // Whatever precedes the driver's code needs a place that is not in front of a loop's branch.
    const std::span<const isa::Instruction> last = program.block(program.blockCount() - 1);
    if (!last.empty() && isConditionalBranch(last.back()))
      program.blockStarts.push_back(program.code.size());

    Flow flow(program, scratch, args...);
    if (entry == Entry::WorstCase) flow.blocks_[0].state = flow.analysis_.worstCase();
    flow.solve();
    flow.edits_.apply();
  }

 private:
  // Real code settles in two or three sweeps. The limit keeps the time linear for all the rest.
  static constexpr unsigned kMaxSweeps = 6;

  struct Block {
    typename Analysis::State state;
    bool needsVisit = true;
    bool isLoopHeader = false;
  };

  template <typename... Args>
  Flow(isa::Program& program, Arena& scratch, Args&... args)
      : program_(program),
        edits_(program, scratch),
        analysis_(edits_, args...),
        blocks_(scratch.array<Block>(program.blockCount())) {}

  static bool isConditionalBranch(const isa::Instruction& instruction) {
    return isa::infoOf(instruction.opcode).has(isa::kBranch) &&
           instruction.opcode != isa::Opcode::S_BRANCH;
  }

  void solve() {
    for (unsigned sweeps = 1; !sweep(); ++sweeps) {
      if (sweeps < kMaxSweeps) continue;
      for (Block& block : blocks_)
        if (block.isLoopHeader) block = {.state = analysis_.worstCase()};
      sweep();
      return;
    }
  }

  // Returns whether no back edge brought news.
  bool sweep() {
    isSettled_ = true;
    for (uint32_t block = 0; block < blocks_.size(); ++block)
      if (std::exchange(blocks_[block].needsVisit, false)) visit(block);
    return isSettled_;
  }

  void visit(uint32_t block) {
    edits_.beginBlock(block);
    analysis_.enter(blocks_[block].state);
    const isa::Instruction* code = program_.code.data();
    const uint32_t end = program_.blockEnd(block);
    for (uint32_t index = program_.blockStarts[block]; index < end; ++index) {
      const isa::Instruction& instruction = code[index];
      const isa::OpcodeInfo& info = isa::infoOf(instruction.opcode);
      analysis_.step(index, instruction, info);
      if (!info.has(isa::kBranch | isa::kEndsProgram)) continue;
      if (info.has(isa::kBranch)) followEdge(block, instruction.mods.imm);
      if (!isConditionalBranch(instruction)) return;
    }
    if (block + 1 == blocks_.size()) return analysis_.fallOffEnd(end);
    analysis_.endBlock(end);
    followEdge(block, block + 1);
  }

  void followEdge(uint32_t from, uint32_t to) {
    Block& target = blocks_[to];
    const bool changed = analysis_.mergeInto(target.state);
    target.needsVisit |= changed;
    if (to > from) return;
    target.isLoopHeader = true;
    isSettled_ &= !changed;
  }

  isa::Program& program_;
  Edits edits_;
  Analysis analysis_;
  std::span<Block> blocks_;
  bool isSettled_ = true;
};

}  // namespace gcnc::sync
