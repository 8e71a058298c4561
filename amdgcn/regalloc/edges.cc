#include "gcnc/amdgcn/regalloc/edges.h"

namespace gcnc::regalloc {
namespace {

using exec::WaveBlock;

class EdgeWriter {
 public:
  EdgeWriter(abi::PassContext& ctx, const Units& units, std::span<const BlockEnds> ends,
             const Spills& spills, CodeWriter& writer)
      : graph_(*ctx.waveGraph),
        units_(units),
        ends_(ends),
        spills_(spills),
        writer_(writer),
        codesAtExit_(ctx.scratch.array<uint16_t>(units.all.size(), kNoRegister)),
        codesOfPhis_(ctx.scratch.array<uint16_t>(units.all.size(), kNoRegister)),
        moves_(ctx.scratch) {}

  void run() {
    for (const WaveBlock* block : graph_.blocks) {
      if (units_.blocks[block->index].phis.empty()) continue;
      for (const Placement placed : ends_[block->index].entry) {
        if (units_[placed.unit].block == block->index) codesOfPhis_[placed.unit] = placed.code;
      }
    }
    for (WaveBlock* block : graph_.blocks) {
      writeEdges(*block, block->successors(), false, block->waveMoves);
      if (block->source != nullptr) {
        std::array<WaveBlock*, 2> targets{};
        for (unsigned slot = 0; slot < block->source->succCount; ++slot) {
          targets[slot] = &graph_.blockOf(*block->source->succs[slot]);
        }
        writeEdges(*block, std::span(targets).first(block->source->succCount), true,
                   block->laneMoves);
      }
      if (!std::exchange(knowsExit_, false)) continue;
      for (const Placement placed : ends_[block->index].exit)
        codesAtExit_[placed.unit] = kNoRegister;
    }
  }

 private:
  void writeEdges(const WaveBlock& from, std::span<WaveBlock* const> targets, bool isLaneEdge,
                  std::array<exec::EdgeCode, 2>& codes) {
    for (unsigned slot = 0; slot < targets.size(); ++slot) {
      exec::EdgeCode& code = codes[slot] = {};
      const BlockEnds& target = ends_[targets[slot]->index];
      const bool isModel = (isLaneEdge ? target.laneModel : target.waveModel) == &from;
      if (isModel && units_.blocks[targets[slot]->index].phis.empty()) continue;
      if (!std::exchange(knowsExit_, true)) {
        for (const Placement placed : ends_[from.index].exit)
          codesAtExit_[placed.unit] = placed.code;
      }
      moves_.clear();
      RegSet written;
      bool writesSlot = false;
      forEachTransfer(from, *targets[slot], isLaneEdge, isModel, [&](const Move& move) {
        if (move.to == move.from) return;
        moves_.push_back(move);
        move.to.isRegister() ? written.add(move.to.index()) : void(writesSlot = true);
      });
      if (moves_.empty()) continue;
      code.begin = writer_.startRange();
      writer_.moveAll(moves_);
      code.end = writer_.position();
      if (targets.size() == 1 || writesSlot) continue;
      code.isHarmlessToOtherEdge = true;
      forEachTransfer(from, *targets[1 - slot], isLaneEdge, false, [&](const Move& move) {
        for (const Location end : {move.to, move.from}) {
          if (end.isRegister() && written.has(end.index())) code.isHarmlessToOtherEdge = false;
        }
      });
    }
  }

  // Visits a move, which may be one in place, for each unit that the edge must deliver.
  template <typename Visit>
  void forEachTransfer(const WaveBlock& from, const WaveBlock& to, bool isLaneEdge, bool onlyPhis,
                       Visit visit) {
    const auto sourceOf = [&](UnitId unit) {
      return codesAtExit_[unit] != kNoRegister ? Location::inRegister(codesAtExit_[unit])
                                               : writer_.homeOf(unit);
    };
    for (const Placement placed : ends_[to.index].entry.along(isLaneEdge)) {
      if (onlyPhis) break;
      if (placed.unit >= units_.blocks[to.index].firstUnit && units_[placed.unit].block == to.index)
        continue;
      visit(
          Move{Location::inRegister(placed.code), sourceOf(placed.unit), units_[placed.unit].file});
    }
    forEachPhiOperand(units_, from, to, isLaneEdge, [&](const Phi& phi, UnitId source) {
      if (!units_[phi.unit].isUsed) return;
      const uint16_t code = codesOfPhis_[phi.unit];
      const Location place = code != kNoRegister ? Location::inRegister(code)
                                                 : Location::inSlot(spills_.slotOf(phi.unit));
      visit(Move{place, sourceOf(source), units_[phi.unit].file});
    });
  }

  const exec::WaveGraph& graph_;
  const Units& units_;
  const std::span<const BlockEnds> ends_;
  const Spills& spills_;
  CodeWriter& writer_;
  std::span<uint16_t> codesAtExit_;  // of the block whose edges are being written
  bool knowsExit_ = false;           // that is filled in only on demand
  std::span<uint16_t> codesOfPhis_;
  Vec<Move> moves_;
};

}  // namespace

void writeEdgeMoves(abi::PassContext& ctx, const Units& units, std::span<const BlockEnds> ends,
                    const Spills& spills, CodeWriter& writer) {
  if (ends.size() > 1) EdgeWriter(ctx, units, ends, spills, writer).run();
}

}  // namespace gcnc::regalloc
