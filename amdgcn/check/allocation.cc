#include "gcnc/amdgcn/check/allocation.h"

#include <algorithm>
#include <ranges>

#include "gcnc/amdgcn/check/steps.h"
#include "gcnc/support/error.h"

namespace gcnc::check {
namespace {

using exec::WaveBlock;
using Kind = Content::Kind;

struct Demand {
  bool exists() const { return content.kind != Kind::Undefined; }

  Content content;
  Lanes lanes = Lanes::Active;
};

struct PlacedDemand {
  PlaceId place;
  Demand demand;
};

class AllocationChecker {
 public:
  explicit AllocationChecker(const abi::PassContext& ctx)
      : ctx_(ctx),
        graph_(*ctx.waveGraph),
        contents_(ctx.fn, graph_, ctx.target, ctx.scratch),
        steps_(findSteps(ctx, contents_)),
        places_(steps_.places),
        blocks_(ctx.scratch.array<BlockState>(graph_.blocks.size())),
        demands_(ctx.scratch.array<Demand>(places_.followsWave.size())),
        isListed_(ctx.scratch.array<bool>(demands_.size())),
        placeCounts_(ctx.scratch.array<uint32_t>(contents_.count())),
        listed_(ctx.scratch),
        onWaveEdges_(ctx.scratch),
        gathered_(ctx.scratch) {}

  void run() {
    for (bool isSettled = false; !std::exchange(isSettled, true);) {
      for (const WaveBlock* block : std::views::reverse(graph_.blocks)) {
        if (std::exchange(blocks_[block->index].isStale, false) && walkBlock(*block)) {
          markPredecessorsStale(*block);
          if (block->isLoopHeader()) isSettled = false;
        }
      }
    }
    checkEntry();
  }

 private:
  struct BlockState {
    std::span<const PlacedDemand> atEntry;  // after the phis
    size_t weight = 0;                      // grows whenever the demands do
    bool isStale = true;
  };

  template <typename... Args>
  [[noreturn]] void fault(fmt::format_string<Args...> format, Args&&... args) const {
    reportAllocationFault(ctx_, block_, instruction_,
                          fmt::format(format, std::forward<Args>(args)...));
  }
  std::string nameOf(PlaceId place) const { return places_.nameOf(place, ctx_.target.gen); }
  std::string nameOf(Content content) const { return toString(content, ctx_.target.gen); }

  void count(PlaceId place, Content content, int step) {
    if (content.kind == Kind::Value) placeCounts_[contents_.indexOf(content)] += step;
    if (places_.isLane(place)) laneCounts_[places_.vgprOf(place)] += step;
  }

  void add(PlaceId place, Demand demand) {
    if (!demand.exists()) return;
    if (places_.isScalar(place)) demand.lanes = Lanes::All;
    Demand& known = demands_[place];
    if (!known.exists()) {
      known = demand;
      count(place, demand.content, 1);
      if (!std::exchange(isListed_[place], true)) listed_.push_back(place);
    } else if (known.content != demand.content) {
      fault("{} would have to hold both {} and {}", nameOf(place), nameOf(demand.content),
            nameOf(known.content));
    } else if (known.lanes != demand.lanes) {
      known.lanes = Lanes::All;
    }
  }

  void addAll(std::span<const PlacedDemand> all) {
    for (const PlacedDemand& placed : all) add(placed.place, placed.demand);
  }

  Demand take(PlaceId place) {
    if (demands_[place].exists()) count(place, demands_[place].content, -1);
    return std::exchange(demands_[place], {});
  }

  void takeAll(Vec<PlacedDemand>& into) {
    for (const PlaceId place : listed_) {
      isListed_[place] = false;
      if (demands_[place].exists()) into.push_back({place, take(place)});
    }
    listed_.clear();
  }

  // The demand that a write to these lanes of `place` must meet.
  Demand takeForWrite(PlaceId place, Lanes lanes) {
    if (place < kFirstSlotPlace && laneCounts_[place] != 0)
      fault("it overwrites SGPRs that are spilled to {}", nameOf(place));
    const Demand demand = take(place);
    if (demand.exists() && !places_.isScalar(place) && lanes != Lanes::All &&
        lanes != demand.lanes) {
      fault("it does not write all the lanes of {} that must hold {}", nameOf(place),
            nameOf(demand.content));
    }
    return demand;
  }

  void requireUnneeded(PlaceId place) const {
    if (demands_[place].exists())
      fault("it overwrites {}, which must hold {}", nameOf(place), nameOf(demands_[place].content));
  }

  void passOn(Demand demand, PlaceId source) {
    // What never meant anything in inactive lanes may be copied into them from anywhere.
    const Content content = demand.content;
    const bool isWholeWave =
        content.kind == Kind::CallersLanes ||
        (content.kind == Kind::Value && contents_.lanesOf({content.id}) == Lanes::All);
    if (demand.lanes == Lanes::All && !isWholeWave && !places_.followsWave[source])
      demand.lanes = Lanes::Active;
    add(source, demand);
  }

  void stepBack(const Step& step) {
    switch (step.kind) {
      case Step::Kind::Use: return add(step.place, {step.content, step.lanes});
      case Step::Kind::WriteLane: return requireUnneeded(step.place);
      case Step::Kind::Define:
        if (demands_[step.place].content != step.content) requireUnneeded(step.place);
        takeForWrite(step.place, step.lanes);
        if (step.content.kind == Kind::Value && placeCounts_[contents_.indexOf(step.content)] != 0)
          fault("{} is expected elsewhere than in {}", nameOf(step.content), nameOf(step.place));
        return;
      case Step::Kind::Move: {
        Demand demand = takeForWrite(step.place, step.lanes);
        if (places_.isScalar(step.place)) demand.lanes = step.lanes;
        return passOn(demand, step.source);
      }
      case Step::Kind::Swap: {
        const Demand first = takeForWrite(step.place, step.lanes);
        passOn(takeForWrite(step.source, step.lanes), step.place);
        return passOn(first, step.source);
      }
    }
  }

  void walk(std::span<const Step> steps) {
    for (const Step& step : std::views::reverse(steps)) {
      instruction_ = step.instruction;
      stepBack(step);
    }
    instruction_ = kNoInstruction;
  }

  // Moves that are said to be harmless may run on the other edge too, before or after its own.
  void walkEdge(const std::array<std::span<const Step>, 2>& steps,
                const std::array<exec::EdgeCode, 2>& codes, unsigned slot) {
    const auto checkOtherEdge = [&] {
      if (!codes[1 - slot].isHarmlessToOtherEdge) return;
      for (const Step& step : steps[1 - slot]) {
        instruction_ = step.instruction;
        if (step.kind != Step::Kind::Use) requireUnneeded(step.place);
        if (step.kind == Step::Kind::Swap) requireUnneeded(step.source);
      }
      instruction_ = kNoInstruction;
    };
    checkOtherEdge();
    walk(steps[slot]);
    checkOtherEdge();
  }

  // Adds those demands of `to` that follow this kind of edge.
  void crossEdge(const WaveBlock& from, const WaveBlock& to, bool isWaveEdge) {
    for (auto [place, demand] : blocks_[to.index].atEntry) {
      if (places_.followsWave[place] != isWaveEdge) continue;
      // The lanes that run the target need not be those that ran before.
      if (isWaveEdge && demand.lanes == Lanes::Active) demand.lanes = Lanes::All;
      if (const ir::Inst* phi = contents_.phiFor(demand.content, to)) {
        const ir::Block* source = from.source;
        const unsigned slot = source != nullptr && source->succs[0] == to.source ? 0 : 1;
        if (source == nullptr || slot >= source->succCount || source->succs[slot] != to.source)
          fault("the phi %{} has no operand for the wave's edge", demand.content.id);
        demand.content = contents_.of(phi->uses()[source->predSlots[slot]], demand.content.dword);
      }
      add(place, demand);
    }
  }

  // Returns whether the demands at the block's entry have grown.
  bool walkBlock(const WaveBlock& block) {
    block_ = block.index;
    const BlockSteps& steps = steps_.blocks[block_];
    onWaveEdges_.clear();
    for (unsigned slot = 0; slot < block.successors().size(); ++slot) {
      crossEdge(block, *block.next[slot], true);
      walkEdge(steps.waveMoves, block.waveMoves, slot);
      takeAll(onWaveEdges_);
    }
    gathered_.clear();
    const unsigned laneEdges = block.source != nullptr ? block.source->succCount : 0;
    for (unsigned slot = 0; slot < std::max(laneEdges, 1U); ++slot) {
      addAll(onWaveEdges_);
      walk(steps.branch);
      if (slot < laneEdges) crossEdge(block, graph_.blockOf(*block.source->succs[slot]), false);
      walkEdge(steps.laneMoves, block.laneMoves, slot);
      takeAll(gathered_);
    }
    addAll(gathered_);
    walk(steps.body);
    gathered_.clear();
    takeAll(gathered_);

    size_t weight = 0;
    for (const PlacedDemand& placed : gathered_)
      weight += placed.demand.lanes == Lanes::All ? 2 : 1;
    BlockState& state = blocks_[block_];
    if (weight <= state.weight) return false;
    state.weight = weight;
    state.atEntry = ctx_.scratch.copy<PlacedDemand>(gathered_);
    return true;
  }

  void markPredecessorsStale(const WaveBlock& block) {
    for (const WaveBlock* pred : block.preds) blocks_[pred->index].isStale = true;
    if (block.source == nullptr) return;
    for (const ir::Block* pred : block.source->preds) {
      blocks_[graph_.blockOf(*pred).index].isStale = true;
    }
  }

  void checkEntry() {
    block_ = 0;
    addAll(blocks_[0].atEntry);
    walk(steps_.prologue);
    for (const PlaceId place : listed_) {
      const Content content = demands_[place].content;
      const bool isInput = content.kind == Kind::Input || content.kind == Kind::CallersLanes;
      if (demands_[place].exists() && !(isInput && content.id == place))
        fault("on some path, {} is never put into {}", nameOf(content), nameOf(place));
    }
  }

  const abi::PassContext& ctx_;
  const exec::WaveGraph& graph_;
  const Contents contents_;
  const Steps steps_;
  const Places& places_;
  std::span<BlockState> blocks_;

  // The demands at the current point.
  std::span<Demand> demands_;  // by place
  std::span<bool> isListed_;
  std::span<uint32_t> placeCounts_;                     // by content
  std::array<uint32_t, kFirstSlotPlace> laneCounts_{};  // by register
  Vec<PlaceId> listed_;                                 // the places that may have one

  Vec<PlacedDemand> onWaveEdges_;
  Vec<PlacedDemand> gathered_;
  uint32_t block_ = 0;
  uint32_t instruction_ = kNoInstruction;
};

}  // namespace

void recordSelectedCode(abi::PassContext& ctx) {
  for (WaveBlock* block : ctx.waveGraph->blocks) {
    Vec<exec::SelectedInst> selected(ctx.fn.arena, block->insts.size());
    for (const ir::Inst* inst : block->insts) {
      ir::Inst& copy = ctx.fn.newInst(inst->op, inst->defCount, inst->useCount);
      copy = *inst;
      std::copy_n(inst->operands(), inst->defCount + inst->useCount, copy.operands());
      selected.push_back({inst, &copy});
    }
    block->selected = selected;
  }
}

void checkAllocation(abi::PassContext& ctx) { AllocationChecker(ctx).run(); }

}  // namespace gcnc::check
