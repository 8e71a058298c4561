#include "gcnc/amdgcn/exec/lay_out.h"

#include <algorithm>
#include <bitset>
#include <ranges>

#include "gcnc/amdgcn/exec/mask_opcodes.h"
#include "gcnc/amdgcn/exec/wave_graph.h"
#include "gcnc/amdgcn/isa/fields.h"
#include "gcnc/support/bits.h"

namespace gcnc::exec {
namespace {

using isa::Instruction;
using isa::Opcode;
using isa::Reg;
using Exit = WaveBlock::Exit;

constexpr uint32_t kNowhere = UINT32_MAX;
// In instructions, with memory accesses counted several times: what a skip branch must save.
constexpr unsigned kSkipBranchWorth = 12;
// A block has a chunk of its own, and one for each edge that has moves.
constexpr uint32_t kChunksPerBlock = 3;

// Straight code, then a conditional branch, then a jump.
struct Chunk {
  CodeRange body;
  CodeRange tail;
  Opcode branch = Opcode::Invalid;
  uint32_t taken = kNowhere;
  uint32_t next = kNowhere;
  uint32_t gate = kNowhere;  // where control ends up if the branch finds EXEC zero
  uint32_t landing = 0;      // the first chunk from this one on that does something
  uint32_t label = 0;
  bool isLoopHeader = false;
  bool isReached = false;
};

Opcode oppositeOf(Opcode branch) {
  switch (branch) {
    case Opcode::S_CBRANCH_SCC0: return Opcode::S_CBRANCH_SCC1;
    case Opcode::S_CBRANCH_SCC1: return Opcode::S_CBRANCH_SCC0;
    default: return Opcode::S_CBRANCH_EXECNZ;
  }
}

// What running an instruction with no lanes costs. Some must not run at all then.
unsigned idleCostOf(const Instruction& inst) {
  const isa::OpcodeInfo& info = infoOf(inst.opcode);
  if (info.isSmem() || info.isExport() || info.has(isa::kSideEffects | isa::kEndsProgram)) {
    return kSkipBranchWorth;
  }
  return info.isVmem() ? 4 : info.isDs() ? 2 : 1;
}

class Layout {
 public:
  explicit Layout(abi::PassContext& ctx)
      : ctx_(ctx),
        graph_(*ctx.waveGraph),
        code_(graph_.code),
        program_(ctx.program),
        masks_(maskOpcodesFor(ctx.target)),
        exec_(Reg::exec(ctx.target.maskDwords())),
        chunks_(ctx.scratch.array<Chunk>(size_t{kChunksPerBlock} * graph_.blocks.size() + 1)) {}

  void run() {
    for (const WaveBlock* block : graph_.blocks) addChunks(*block);
    shortenPaths();
    emitChunks();
    settleSpareSgprs();
  }

 private:
  static uint32_t chunkOf(const WaveBlock* block) { return block->index * kChunksPerBlock; }

  void addChunks(const WaveBlock& block) {
    Chunk& chunk = chunks_[chunkOf(&block)];
    chunk.body = block.body;
    chunk.isLoopHeader = block.isLoopHeader();
    chunk.tail.begin = code_.size();
    if (!block.condition.isNone()) {
      divideLanes(block, chunk);
    } else if (block.exit != Exit::OnScc) {
      append(block.laneMoves[0]);
    }
    switch (block.exit) {
      case Exit::End: addEnding(chunk); break;
      case Exit::Jump:
        append(block.waveMoves[0]);
        chunk.next = chunkOf(block.next[0]);
        break;
      default: addFork(block, chunk); return;
    }
    chunk.tail.end = code_.size();
  }

  void addEnding(Chunk& chunk) {
    if (!chunk.body.empty() && infoOf(code_[chunk.body.end - 1].opcode).has(isa::kEndsProgram))
      return;
    switch (ctx_.frame.ending) {
      case abi::Ending::EndProgram:
        if (ctx_.frame.outputs.endsWithNullExport) addNullExport();
        code_.push_back({.opcode = Opcode::S_ENDPGM});
        break;
      case abi::Ending::Return:
        code_.push_back({.opcode = Opcode::S_SETPC_B64, .src = {abi::kReturnAddress}});
        break;
      case abi::Ending::FallThrough: chunk.next = chunks_.size() - 1; break;
    }
  }

  // Tells the hardware that the wave is done, and has no pixel left.
  void addNullExport() {
    const isa::Export fields{.target = isa::Export::kNull, .done = true, .validMask = true};
    code_.push_back(
        {.opcode = masks_.move, .dst = {exec_}, .src = {Reg::integer(0, exec_.dwords())}});
    code_.push_back({.opcode = Opcode::EXP, .mods = {.imm = fields.pack()}});
  }

  // The moves of each edge must run for its own lanes only, unless the others cannot tell.
  void divideLanes(const WaveBlock& block, Chunk& chunk) {
    const bool narrows = block.exit == Exit::OnExec;
    const bool savesExecLast = narrows && !chunk.body.empty() &&
                               code_[chunk.body.end - 1].opcode == masks_.move &&
                               code_[chunk.body.end - 1].src[0] == exec_;
    const Reg saved = savesExecLast ? code_[--chunk.body.end].dst[0] : Reg::none();
    for (unsigned slot = 0; slot < 2; ++slot) {
      const EdgeCode& moves = block.laneMoves[slot];
      if (moves.empty() || (narrows && slot == block.runningSuccessor)) continue;
      if (moves.isHarmlessToOtherEdge) {
        append(moves);
        continue;
      }
      const Reg spare(graph_.spareSgprs.code(), exec_.dwords());
      graph_.usesSpareSgprs = true;
      narrowExec(block, slot, spare);
      append(moves);
      code_.push_back({.opcode = masks_.move, .dst = {exec_}, .src = {spare}});
    }
    if (!narrows) return;
    narrowExec(block, block.runningSuccessor, saved);
    append(block.laneMoves[block.runningSuccessor]);
  }

  void narrowExec(const WaveBlock& block, unsigned slot, Reg saved) {
    const bool keepsSetBits = block.firstSuccessorIf == (slot == 0);
    const Opcode combined = keepsSetBits ? masks_.andSaveExec : masks_.andNotSaveExec;
    if (!saved.isNone() && ctx_.target.has(combined)) {
      code_.push_back({.opcode = combined, .dst = {saved}, .src = {block.condition}});
      return;
    }
    if (!saved.isNone()) code_.push_back({.opcode = masks_.move, .dst = {saved}, .src = {exec_}});
    code_.push_back({.opcode = keepsSetBits ? masks_.bitAnd : masks_.andNot,
                     .dst = {exec_},
                     .src = {exec_, block.condition}});
  }

  void addFork(const WaveBlock& block, Chunk& chunk) {
    const bool isOnScc = block.exit == Exit::OnScc;
    // The edge that may fall through into the next block comes second.
    const uint32_t own = chunkOf(&block);
    const bool firstFallsThrough = block.next[0]->index == block.index + 1;
    const uint32_t targets[] = {own + (firstFallsThrough ? 2 : 1),
                                own + (firstFallsThrough ? 1 : 2)};
    for (unsigned slot = 0; slot < 2; ++slot) {
      const auto hoist = [&](const EdgeCode& moves) {
        if (moves.isHarmlessToOtherEdge) append(moves);
        return moves.isHarmlessToOtherEdge ? CodeRange() : CodeRange(moves);
      };
      Chunk& edge = chunks_[targets[slot]];
      if (isOnScc) edge.body = hoist(block.laneMoves[slot]);
      edge.tail = hoist(block.waveMoves[slot]);
      edge.next = chunkOf(block.next[slot]);
    }
    chunk.tail.end = code_.size();
    chunk.branch = !isOnScc                 ? Opcode::S_CBRANCH_EXECZ
                   : block.firstSuccessorIf ? Opcode::S_CBRANCH_SCC0
                                            : Opcode::S_CBRANCH_SCC1;
    chunk.taken = targets[1];
    chunk.next = targets[0];
    if (!isOnScc) chunk.gate = chunkOf(block.next[1]);
  }

  void append(CodeRange range) {
    for (uint32_t index = range.begin; index < range.end; ++index) code_.push_back(code_[index]);
  }

  void shortenPaths() {
    for (uint32_t index = chunks_.size(); index-- > 0;) {
      Chunk& chunk = chunks_[index];
      const auto landing = [&](uint32_t target) {
        return target > index && target != kNowhere ? chunks_[target].landing : target;
      };
      chunk.next = landing(chunk.next);
      chunk.taken = landing(chunk.taken);
      chunk.gate = landing(chunk.gate);
      if (chunk.taken == chunk.next || (chunk.gate != kNowhere && isCheapToRunIdle(index))) {
        chunk.branch = Opcode::Invalid;
        chunk.taken = chunk.gate = kNowhere;
      }
      const bool doesNothing = chunk.body.empty() && chunk.tail.empty() && index != 0 &&
                               chunk.taken == kNowhere && chunk.next != kNowhere &&
                               !chunk.isLoopHeader;
      chunk.landing = doesNothing ? chunk.next : index;
    }
  }

  // Whether the wave, with no lanes, would soon get to the gate without the branch of `skipper`.
  bool isCheapToRunIdle(uint32_t skipper) const {
    const uint32_t gate = chunks_[skipper].gate;
    unsigned cost = 0;
    for (uint32_t from = skipper, index = chunks_[from].next; index != gate;) {
      if (index == kNowhere || index <= from || chunks_[index].isLoopHeader) return false;
      const Chunk& chunk = chunks_[index];
      for (const CodeRange range : {chunk.body, chunk.tail}) {
        for (uint32_t at = range.begin; at < range.end; ++at) {
          cost += idleCostOf(code_[at]);
          if (cost >= kSkipBranchWorth) return false;
        }
      }
      if (chunk.taken != kNowhere) return chunk.gate == gate;
      from = std::exchange(index, chunk.next);
    }
    return true;
  }

  void emitChunks() {
    Vec<uint32_t> order(ctx_.scratch, chunks_.size());
    chunks_[0].isReached = true;
    for (uint32_t index = 0; index < chunks_.size(); ++index) {
      Chunk& chunk = chunks_[index];
      if (!chunk.isReached) continue;
      chunk.label = order.size();
      order.push_back(index);
      if (chunk.taken != kNowhere) chunks_[chunk.taken].isReached = true;
      if (chunk.next != kNowhere) chunks_[chunk.next].isReached = true;
    }

    // With room for the waits.
    program_.code.reserve(code_.size() + code_.size() / 4 + size_t{2} * order.size());
    program_.blockStarts.reserve(order.size());
    for (const uint32_t index : order) {
      const Chunk& chunk = chunks_[index];
      program_.blockStarts.push_back(program_.code.size());
      for (const CodeRange range :
           {index == 0 ? graph_.prologue : CodeRange(), chunk.body, chunk.tail}) {
        program_.code.append(std::span(code_).subspan(range.begin, range.end - range.begin));
      }
      emitBranches(chunk);
    }
  }

  void emitBranches(const Chunk& chunk) {
    const auto branchTo = [&](Opcode opcode, uint32_t target) {
      if (target == kNowhere || chunks_[target].label == chunk.label + 1) return;
      program_.code.push_back(
          {.opcode = opcode, .mods = {.imm = static_cast<int32_t>(chunks_[target].label)}});
    };
    const bool isReversed =
        chunk.taken != kNowhere &&
        (chunks_[chunk.taken].label == chunk.label + 1 || chunks_[chunk.next].label <= chunk.label);
    if (isReversed) {
      branchTo(oppositeOf(chunk.branch), chunk.next);
      branchTo(Opcode::S_BRANCH, chunk.taken);
    } else {
      branchTo(chunk.branch, chunk.taken);
      branchTo(Opcode::S_BRANCH, chunk.next);
    }
  }

  // The caller's kernel has to declare every register, so the lowest that are free serve best.
  unsigned firstFreeSgprsOfCallable(Reg spare) const {
    std::bitset<isa::kVccCode> isTaken;
    const auto take = [&](Reg reg) {
      for (unsigned i = 0; reg.isSgpr() && !reg.overlaps(spare) && i < reg.dwords(); ++i)
        isTaken.set(reg.code() + i);
    };
    for (const Instruction& inst : program_.code) {
      std::ranges::for_each(inst.dst, take);
      std::ranges::for_each(inst.src, take);
    }
    unsigned first = 0;
    for (unsigned code = 0; code < first + spare.dwords() && first < spare.code(); ++code) {
      if (isTaken[code] || abi::isPreservedSgpr(code)) first = alignUp(code + 1, 2);
    }
    return first;
  }

  // Moves the spare registers down to just above the others, where they cost the least.
  void settleSpareSgprs() {
    const Reg old = graph_.spareSgprs;
    const unsigned lowest = ctx_.frame.ending == abi::Ending::Return
                                ? firstFreeSgprsOfCallable(old)
                                : alignUp(program_.sgprCount, 2);
    const unsigned first = std::min<unsigned>(lowest, old.code());
    program_.spareSgprs = Reg::sgpr(first, 2);
    if (!graph_.usesSpareSgprs) return;
    program_.sgprCount = std::max<unsigned>(program_.sgprCount, first + old.dwords());
    const auto move = [&](Reg& reg) {
      if (reg.overlaps(old)) reg = Reg(reg.code() - old.code() + first, reg.dwords());
    };
    for (Instruction& inst : program_.code) {
      std::ranges::for_each(inst.dst, move);
      std::ranges::for_each(inst.src, move);
    }
  }

  abi::PassContext& ctx_;
  WaveGraph& graph_;
  Vec<Instruction>& code_;
  isa::Program& program_;
  const MaskOpcodes masks_;
  const Reg exec_;
  std::span<Chunk> chunks_;  // the last is what follows the program
};

}  // namespace

void layOutBlocks(abi::PassContext& ctx) { Layout(ctx).run(); }

}  // namespace gcnc::exec
