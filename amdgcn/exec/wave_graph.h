// The control-flow graph that a whole wave follows, beside the one that each lane follows.
//
// A VGPR lives along lane edges, which are those of `source`. An SGPR lives along wave edges.
// Besides a block for each block of the function, the graph has gates, which enable the lanes that
// wait at a block, and arms, which note the lanes that a uniform branch leaves waiting.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "gcnc/amdgcn/isa/instruction.h"
#include "gcnc/ir/function.h"

namespace gcnc::exec {

// A range of WaveGraph::code.
struct CodeRange {
  bool empty() const { return begin == end; }

  uint32_t begin = 0;
  uint32_t end = 0;
};

// The moves that bring registers into the places where the target of an edge expects them.
struct EdgeCode : CodeRange {
  bool isHarmlessToOtherEdge = false;  // so that they may run ahead of the branch
};

// An instruction, and a copy of it that the register allocator leaves alone.
struct SelectedInst {
  const ir::Inst* original;
  const ir::Inst* copy;
};

struct WaveBlock {
  enum class Exit : uint8_t {
    End,
    Jump,    // to next[0]
    OnScc,   // to next[n] for the lanes' successor n
    OnExec,  // to next[0] if any lane is enabled, else to next[1]
  };

  explicit WaveBlock(Arena& arena) : insts(arena), preds(arena) {}

  std::span<WaveBlock* const> successors() const {
    return {next.data(), exit == Exit::End ? 0U : exit == Exit::Jump ? 1U : 2U};
  }
  bool isLoopHeader() const { return loopStart == index && index != 0; }

  // Phis first. Of terminators only Return and a divergent BrCond are left.
  Vec<ir::Inst*> insts;
  std::span<const SelectedInst> selected;  // when verifying
  const ir::Block* source = nullptr;       // null for a gate or an arm
  uint32_t index = 0;
  uint32_t loopStart = 0;  // the innermost loop's header; 0 outside loops
  uint32_t loopEnd = 0;    // of a header: the index after its latch

  Exit exit = Exit::End;
  std::array<WaveBlock*, 2> next{};
  Vec<WaveBlock*> preds;
  // The value of SCC, or of the BrCond's mask, for the lanes' first successor.
  bool firstSuccessorIf = true;
  // With a BrCond and Exit::OnExec: EXEC is narrowed to the lanes of this successor.
  uint8_t runningSuccessor = 0;

  // The register allocator fills in the rest.
  CodeRange body;
  isa::Reg condition;  // the BrCond's mask
  std::array<EdgeCode, 2> laneMoves;
  std::array<EdgeCode, 2> waveMoves;
};

struct WaveGraph {
  explicit WaveGraph(Arena& arena) : blocks(arena), code(arena), origins(arena) {}

  WaveBlock& blockOf(const ir::Block& block) const { return *bodies[block.index]; }

  Vec<WaveBlock*> blocks;
  std::span<WaveBlock*> bodies;  // by the index of the function's block

  // The register allocator fills in the rest.
  Vec<isa::Instruction> code;
  // When verifying: for each instruction of `code`, the one that it stands for, or null if the
  // allocator added it.
  Vec<const ir::Inst*> origins;
  CodeRange prologue;
  // Scalar registers that hold nothing between the instructions of the function. If they lie above
  // Program::sgprCount, they are counted only if they are used.
  isa::Reg spareSgprs;
  bool usesSpareSgprs = false;
};

}  // namespace gcnc::exec
