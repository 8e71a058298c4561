#include "gcnc/amdgcn/regalloc/assign.h"

#include <algorithm>

#include "gcnc/amdgcn/regalloc/edges.h"
#include "gcnc/ir/diagnostic.h"

namespace gcnc::regalloc {
namespace {

using exec::WaveBlock;
using ir::Inst;
using ir::Op;
using ir::Operand;
using isa::Reg;

constexpr unsigned kMostOperands = 8;
// In a loop, for what it reads of the units that are spilled already.
constexpr unsigned kRoomForReloads = 12;

// Where a unit got a value. If it is ever spilled, a store goes there.
struct Definition {
  uint32_t position;
  uint32_t block;
  Placement placed;
};

uint16_t fixedCodeOf(Operand operand) {
  return operand.marks == kFixed ? abi::regOf(operand).code() : kNoRegister;
}

class Assigner {
 public:
  Assigner(abi::PassContext& ctx, const Units& units, const Budget& budget)
      : ctx_(ctx),
        graph_(*ctx.waveGraph),
        units_(units),
        budget_(budget),
        spills_(ctx, units, budget),
        writer_(ctx, units, budget, spills_),
        registers_(ctx, units, budget, spills_, writer_),
        ends_(ctx.scratch.array<BlockEnds>(graph_.blocks.size())),
        liveIn_(ctx.scratch.array<uint64_t>(divideUp(units.all.size(), 64))),
        definitions_(ctx.scratch),
        savedVgprs_(ctx.scratch) {}

  void run() {
    graph_.code.clear();
    graph_.origins.clear();
    // With room for moves, and for what layout adds.
    graph_.code.reserve(units_.instCount + units_.instCount / 8 + size_t{3} * graph_.blocks.size() +
                        16);
    graph_.spareSgprs = budget_.spareSgprs;
    graph_.usesSpareSgprs = false;
    if (ctx_.frame.ending == abi::Ending::Return) findSlotsForCallersLanes();
    for (WaveBlock* block : graph_.blocks) assign(*block);
    if (spills_.slotCount() != 0 && budget_.spills) insertSpillStores();
    writeEdgeMoves(ctx_, units_, ends_, spills_, writer_);
    writePrologue();
    countRegisters();
  }

 private:
  void assign(WaveBlock& block) {
    registers_.block = &block;
    registers_.position = budget_.spills ? spills_.firstPositionOf(block.index) : 0;
    block.body.begin = writer_.startRange();
    enter(block);
    for (const Inst* inst : units_.blocks[block.index].insts) {
      inst->op == Op::Return ? writeReturn(*inst) : assign(*inst, block);
      ++registers_.position;
    }
    block.body.end = writer_.position();
    BlockEnds& ends = ends_[block.index];
    const bool isEmpty = units_.blocks[block.index].insts.empty();
    ends.exit = isEmpty ? ends.entry : registers_.snapshot(ctx_.scratch);
  }

  void enter(const WaveBlock& block) {
    const UnitBlock& own = units_.blocks[block.index];
    registers_.releaseAll();
    registers_.expireReservations();
    for (const UnitWord word : own.liveIn) liveIn_[word.index] = word.bits;
    if (block.index == 0) {
      for (UnitId unit = 0; unit < units_.inputCount; ++unit) {
        if (isLiveIn(unit)) define(unit, units_[unit].hint);
      }
    } else {
      const WaveBlock& wavePred =
          modelAmong(block, block.preds.size(), [&](unsigned index) { return block.preds[index]; });
      inherit(block, wavePred, false);
      ends_[block.index].waveModel = &wavePred;
      const WaveBlock* lanePred = nullptr;
      if (block.source != nullptr) {
        lanePred = &modelAmong(block, block.source->preds.size(), [&](unsigned index) {
          return &graph_.blockOf(*block.source->preds[index]);
        });
        inherit(block, *lanePred, true);
        ends_[block.index].laneModel = lanePred;
      }
      if (budget_.spills && block.isLoopHeader()) spillWhatLoopIgnores(block);
      if (!own.phis.empty()) placePhis(block, wavePred, *lanePred);
    }
    for (const UnitWord word : own.liveIn) liveIn_[word.index] = 0;
    ends_[block.index].entry = registers_.snapshot(ctx_.scratch);
  }

  bool isLiveIn(UnitId unit) const { return (liveIn_[unit / 64] >> unit % 64 & 1) != 0; }

  // The predecessor to take the registers from: one that branches, since moves cost more there.
  template <typename PredAt>
  static const WaveBlock& modelAmong(const WaveBlock& block, unsigned count, PredAt predAt) {
    const WaveBlock* model = predAt(0);
    const auto branches = [](const WaveBlock* pred) {
      return pred->successors().size() == 2 || !pred->condition.isNone();
    };
    for (unsigned index = 1; index < count && !block.isLoopHeader(); ++index) {
      if (branches(predAt(index)) || !branches(model)) model = predAt(index);
    }
    return *model;
  }

  void inherit(const WaveBlock& block, const WaveBlock& pred, bool isLaneEdge) {
    const uint32_t loopStart = block.isLoopHeader() ? pred.loopStart : block.loopStart;
    const UnitId firstOfLoop = units_.blocks[loopStart].firstUnit;
    for (const Placement placed : ends_[pred.index].exit.along(isLaneEdge)) {
      if (placed.unit < firstOfLoop || isLiveIn(placed.unit))
        registers_.restore(placed.unit, placed.code);
    }
  }

  // Otherwise they would be spilled inside it, and reloaded on every back edge.
  void spillWhatLoopIgnores(const WaveBlock& header) {
    struct Candidate {
      uint32_t rank;
      UnitId unit;
    };
    const UnitBlock& own = units_.blocks[header.index];
    // What the loop would need if all that is in registers now stayed there.
    Pressure needed;
    for (unsigned file = 0; file < kFileCount; ++file)
      needed[file] = own.peakPressure[file] - own.entryPressure[file] + kRoomForReloads;
    for (const Phi& phi : own.phis) ++needed[static_cast<unsigned>(units_[phi.unit].file)];
    Vec<Candidate> candidates(ctx_.scratch);
    for (const Placement placed : registers_.snapshot(ctx_.scratch)) {
      ++needed[static_cast<unsigned>(units_[placed.unit].file)];
      if (spills_.isUsedInLoop(placed.unit, header)) continue;
      const WaveBlock& before = *graph_.blocks[header.index - 1];
      candidates.push_back(
          {spills_.outlookOf(placed.unit, before, registers_.position).rank, placed.unit});
    }
    std::ranges::sort(candidates, [](const Candidate& a, const Candidate& b) {
      return a.rank != b.rank ? a.rank > b.rank : a.unit < b.unit;
    });
    for (const Candidate candidate : candidates) {
      const File file = units_[candidate.unit].file;
      if (needed[static_cast<unsigned>(file)] <= budget_.countOf(file)) continue;
      --needed[static_cast<unsigned>(file)];
      registers_.spill(candidate.unit);
    }
  }

  void placePhis(const WaveBlock& block, const WaveBlock& wavePred, const WaveBlock& lanePred) {
    const auto place = [&](UnitId unit, unsigned code) {
      define(unit, code);
      if (block.isLoopHeader()) registers_.reserve(code, block.loopEnd);
    };
    // First those whose operand leaves its register free.
    if (codesAtExit_.empty())
      codesAtExit_ = ctx_.scratch.array<uint16_t>(units_.all.size(), kNoRegister);
    for (const bool isLaneEdge : {false, true}) {
      const WaveBlock& pred = isLaneEdge ? lanePred : wavePred;
      const std::span<const Placement> exit = ends_[pred.index].exit.along(isLaneEdge);
      for (const Placement placed : exit) codesAtExit_[placed.unit] = placed.code;
      forEachPhiOperand(units_, pred, block, isLaneEdge, [&](const Phi& phi, UnitId source) {
        const Unit& unit = units_[phi.unit];
        const uint16_t code = codesAtExit_[source];
        if (!unit.isUsed || code == kNoRegister || !registers_.isFree(code) ||
            !registers_.isUsable(unit.file, code))
          return;
        const bool continuesTuple = unit.groupOffset == 0
                                        ? code % alignmentOf(unit.file, unit.groupSize) == 0
                                        : registers_.codeOf(phi.unit - 1) + 1 == code;
        if (continuesTuple) place(phi.unit, code);
      });
      for (const Placement placed : exit) codesAtExit_[placed.unit] = kNoRegister;
    }
    for (const Phi& phi : units_.blocks[block.index].phis) {
      if (!units_[phi.unit].isUsed || registers_.codeOf(phi.unit) != kNoRegister) continue;
      uint16_t code = registers_.findFor(phi.unit, 1, false);
      if (code == kNoRegister && registers_.widen(units_[phi.unit].file)) {
        code = registers_.findFor(phi.unit, 1, false);
      }
      code != kNoRegister ? place(phi.unit, code) : registers_.spill(phi.unit);
    }
  }

  void define(UnitId unit, unsigned code) {
    registers_.define(unit, code);
    noteDefinition(unit, code);
  }

  void noteDefinition(UnitId unit, unsigned code) {
    if (!budget_.spills) return;
    definitions_.push_back({writer_.startRange(), registers_.block->index, {unit, code}});
  }

  void assign(const Inst& inst, WaveBlock& block) {
    if (inst.defCount + inst.useCount > kMostOperands) [[unlikely]] {
      ir::failAt(ctx_.fn, inst, ErrorKind::Unsupported, "it has too many operands to allocate");
    }
    std::array<Reg, kMostOperands> regs;
    registers_.unlockAll();
    const bool packs = budget_.spills && mayLeaveNoGap(inst);
    if (packs || !areUsesInPlace(inst)) gatherUses(inst, packs);
    for (unsigned index = 0; index < inst.useCount; ++index) {
      const Operand use = inst.uses()[index];
      if (!use.isValue()) continue;
      regs[inst.defCount + index] = Reg(registers_.codeOf(use.bits), sizeOf(use));
      registers_.lock(registers_.codeOf(use.bits), sizeOf(use));
    }
    if (inst.op == Op::BrCond) {  // its mask may be a phi's operand too
      block.condition = regs[0];
      return;
    }
    releaseKilled(inst);
    for (unsigned index = 0; index < inst.defCount; ++index) {
      if (inst.defs()[index].isValue()) regs[index] = placeResult(inst, index, regs);
    }
    writer_.write(inst, regs);
    for (unsigned index = 0; index < inst.defCount; ++index) {
      const Operand def = inst.defs()[index];
      for (unsigned offset = 0; def.isValue() && offset < sizeOf(def); ++offset) {
        const UnitId unit = def.bits + offset;
        units_[unit].isUsed ? noteDefinition(unit, regs[index].code() + offset)
                            : registers_.release(unit);
      }
    }
  }

  bool areUsesInPlace(const Inst& inst) const {
    return std::ranges::all_of(inst.uses(), [&](Operand use) {
      return !use.isValue() ||
             (registers_.holdsTuple(use.bits, sizeOf(use)) &&
              (use.marks != kFixed || registers_.codeOf(use.bits) == fixedCodeOf(use)));
    });
  }

  // Whether VGPR operands that lie scattered could leave no room for one of the tuples.
  bool mayLeaveNoGap(const Inst& inst) const {
    unsigned dwords = 0;
    unsigned gaps = 1;
    unsigned largest = 1;
    for (const Operand operand : std::span(inst.operands(), inst.defCount + inst.useCount)) {
      if (!operand.isValue() || units_[operand.bits].file != File::Vector) continue;
      dwords += sizeOf(operand);
      largest = std::max(largest, sizeOf(operand));
      ++gaps;
    }
    return largest > 1 && dwords + gaps * (largest - 1) > budget_.countOf(File::Vector);
  }

  // Fixed operands first, then from large to small, since those have the fewest places to go.
  // With `packs`, VGPR operands go to the lowest registers.
  void gatherUses(const Inst& inst, bool packs) {
    struct Range {
      UnitId first;
      UnitId end;
      uint16_t fixed;
    };
    std::array<Range, kMostOperands> storage;
    unsigned count = 0;
    for (const Operand use : inst.uses()) {
      if (!use.isValue()) continue;
      Range range{use.bits, use.bits + sizeOf(use), fixedCodeOf(use)};
      // Operands that share units must agree on where those are.
      for (unsigned other = count; other-- > 0;) {
        if (storage[other].first >= range.end || range.first >= storage[other].end) continue;
        range = {std::min(range.first, storage[other].first),
                 std::max(range.end, storage[other].end),
                 std::min(range.fixed, storage[other].fixed)};
        storage[other] = storage[--count];
      }
      storage[count++] = range;
    }
    const auto urgency = [](const Range& range) {
      return range.fixed != kNoRegister ? UINT32_MAX : range.end - range.first;
    };
    while (count != 0) {
      Range* next = std::ranges::max_element(storage.data(), storage.data() + count, {}, urgency);
      const unsigned size = next->end - next->first;
      if (packs && next->fixed == kNoRegister && units_[next->first].file == File::Vector)
        next->fixed = registers_.lowestUnlockedVgprs(size);
      registers_.gather(next->first, size, next->fixed);
      *next = storage[--count];
    }
  }

  void releaseKilled(const Inst& inst) {
    uint32_t kills = inst.mark;
    for (const Operand use : inst.uses()) {
      if (kills == 0) return;
      if (!use.isValue()) continue;
      for (unsigned offset = 0; offset < sizeOf(use); ++offset, kills >>= 1) {
        if ((kills & 1) != 0) registers_.release(use.bits + offset);
      }
    }
  }

  Reg placeResult(const Inst& inst, unsigned index, std::span<Reg> regs) {
    const Operand def = inst.defs()[index];
    const unsigned size = sizeOf(def);
    // The mask of waiting lanes, which lives on round the loop that adds to it.
    if (registers_.codeOf(def.bits) != kNoRegister) return {registers_.codeOf(def.bits), size};

    bool avoidsOperands = false;
    Reg* tied = nullptr;
    if (!isGeneric(inst.op)) {
      const isa::OpcodeInfo& info = infoOf(abi::toOpcode(inst.op));
      if (index == 1 && !units_[def.bits].isUsed && ctx_.target.gen >= isa::Gen::Gfx10 &&
          info.formatOn(ctx_.target.gen) == isa::Format::Vop3) {
        return Reg::null(size);
      }
      if (index == 0 && (info.has(isa::kTied) || inst.has(abi::kKeepsOldValue))) {
        tied =
            &regs[inst.defCount + (info.has(isa::kTied) ? info.tiedSource() : inst.useCount - 1)];
      }
      avoidsOperands = tied != nullptr || isEarlyClobber(inst, info, units_[def.bits].file, size);
    }

    const File file = units_[def.bits].file;
    uint16_t code = fixedCodeOf(def);
    if (tied != nullptr && canOverwrite(*tied, file)) {
      code = tied->code();
    } else if (code != kNoRegister) {
      registers_.makeRoomFor(def.bits, size, avoidsOperands, code);
    } else {
      code = registers_.findFor(def.bits, size, avoidsOperands);
      if (code == kNoRegister)
        code = registers_.makeRoomFor(def.bits, size, avoidsOperands, kNoRegister);
    }
    registers_.lock(code, size);
    for (unsigned offset = 0; offset < size; ++offset)
      registers_.define(def.bits + offset, code + offset);
    if (tied != nullptr) {
      for (unsigned offset = 0; offset < size; ++offset) {
        writer_.move(file, Location::inRegister(code + offset),
                     Location::inRegister(tied->code() + offset));
      }
      *tied = Reg(code, size);
    }
    return {code, size};
  }

  bool canOverwrite(Reg reg, File file) const {
    for (unsigned code = reg.code(); code < reg.code() + reg.dwords(); ++code) {
      if (!registers_.isFree(code) || !registers_.isUsable(file, code)) return false;
    }
    return true;
  }

  bool isEarlyClobber(const Inst& inst, const isa::OpcodeInfo& info, File file,
                      unsigned size) const {
    const isa::Target& target = ctx_.target;
    if (info.has(isa::kEarlyClobber)) return true;
    // A load that is replayed reads its address again.
    if (info.isSmem()) return target.mayReplay() && size > 1;
    if (inst.op == abi::toOp(isa::Opcode::V_INTERP_P1_F32))
      return target.has(isa::Feature::Lds16Banks);
    // A wave64 runs as two halves, and the first writes its part of a mask before the second reads.
    if (target.gen < isa::Gen::Gfx10 || target.waveSize == 32 || file != File::Scalar ||
        !info.isValu()) {
      return false;
    }
    return std::ranges::any_of(inst.uses().first(std::min<unsigned>(inst.useCount, info.srcCount)),
                               [&](const Operand& use) {
                                 return use.isValue() && units_[use.bits].file == File::Scalar &&
                                        info.src[&use - inst.uses().data()].kind !=
                                            isa::OperandKind::Mask;
                               });
  }

  void writeReturn(const Inst& inst) {
    Vec<Move> moves(ctx_.scratch);
    for (const Operand use : inst.uses()) {
      for (unsigned offset = 0; use.isValue() && use.marks == kFixed && offset < sizeOf(use);
           ++offset) {
        const UnitId unit = use.bits + offset;
        const uint16_t code = registers_.codeOf(unit);
        moves.push_back({Location::inRegister(fixedCodeOf(use) + offset),
                         code != kNoRegister ? Location::inRegister(code) : writer_.homeOf(unit),
                         units_[unit].file});
      }
    }
    writer_.moveAll(moves);
    for (const Move& saved : savedVgprs_) writer_.move(saved.file, saved.from, saved.to);
  }

  // A caller expects the lanes that it has disabled to be left alone.
  void findSlotsForCallersLanes() {
    for (const Reg reg : budget_.wholeWaveVgprs) {
      savedVgprs_.push_back({Location::inSlot(spills_.newSlot(false)),
                             Location::inRegister(reg.code()), File::WholeWave});
    }
  }

  void insertSpillStores() {
    Vec<isa::Instruction> old(ctx_.fn.arena);
    Vec<const Inst*> oldOrigins(ctx_.fn.arena);
    old.swap(graph_.code);
    oldOrigins.swap(graph_.origins);
    const size_t stores = std::ranges::count_if(definitions_, [&](const Definition& definition) {
      return spills_.slotOf(definition.placed.unit) != kNoSlot;
    });
    graph_.code.reserve(old.size() + 2 * stores + size_t{8} * graph_.blocks.size() + 16);
    const Definition* next = definitions_.begin();
    for (WaveBlock* block : graph_.blocks) {
      const exec::CodeRange body = std::exchange(block->body, {writer_.startRange(), 0});
      for (uint32_t position = body.begin; position <= body.end; ++position) {
        for (; next != definitions_.end() && next->block == block->index &&
               next->position == position;
             ++next) {
          const UnitId unit = next->placed.unit;
          if (spills_.slotOf(unit) == kNoSlot) continue;
          writer_.move(units_[unit].file, Location::inSlot(spills_.slotOf(unit)),
                       Location::inRegister(next->placed.code));
        }
        if (position < body.end)
          writer_.write(old[position], oldOrigins.empty() ? nullptr : oldOrigins[position]);
      }
      block->body.end = writer_.position();
    }
  }

  void writePrologue() {
    graph_.prologue.begin = writer_.startRange();
    for (const isa::Instruction& inst : ctx_.frame.prologue) writer_.write(inst);
    if (spills_.scratchBytes() != 0) {
      for (const isa::Instruction& inst : ctx_.frame.scratchPrologue) writer_.write(inst);
    }
    for (const Move& saved : savedVgprs_) writer_.move(saved.file, saved.to, saved.from);
    graph_.prologue.end = writer_.position();
  }

  void lowerSpillVgprs() {
    std::array<Reg, isa::kVgprCount> lowered{};
    const auto lower = [&](Reg& reg) {
      if (!reg.isVgpr() || reg.code() < budget_.firstMovableVgpr) return;
      Reg& place = lowered[reg.code() - isa::kFirstVgprCode];
      if (place.isNone()) place = Reg::vgpr(ctx_.program.vgprCount++);
      reg = place;
    };
    for (isa::Instruction& inst : graph_.code) {
      std::ranges::for_each(inst.dst, lower);
      std::ranges::for_each(inst.src, lower);
    }
  }

  void countRegisters() {
    isa::Program& program = ctx_.program;
    RegSet used = registers_.everUsed();
    for (const Reg reg : budget_.wholeWaveVgprs) {
      if (reg.code() < budget_.firstMovableVgpr) used.add(reg.code());
    }
    if (spills_.scratchBytes() != 0 || units_.usesScratch) {
      const Reg descriptor = ctx_.frame.scratchDescriptor;
      used.addRange(descriptor.code(), descriptor.code() + descriptor.dwords());
    }
    if (ctx_.frame.ending == abi::Ending::Return) used.add(ctx_.frame.stackPointer.code());
    program.usesVcc = used.hasAny(isa::kVccCode, 2);
    used.word(1) &= lowBits(isa::kVccCode - 64);
    program.sgprCount = units_.pinnedSgprs;
    program.vgprCount = units_.pinnedVgprs;
    for (unsigned word = 0; word < RegSet::kWords; ++word) {
      if (used.word(word) == 0) continue;
      const unsigned end = word * 64 + std::bit_width(used.word(word));
      uint16_t& count = end > isa::kFirstVgprCode ? program.vgprCount : program.sgprCount;
      count = std::max<unsigned>(count, (end - 1) % isa::kFirstVgprCode + 1);
    }
    if (budget_.firstMovableVgpr != kRegisterCodes) lowerSpillVgprs();
    program.scratchBytes = spills_.scratchBytes();
    program.spilledSgprs = spills_.spilledCount(File::Scalar);
    program.spilledVgprs =
        spills_.spilledCount(File::Vector) + spills_.spilledCount(File::WholeWave);
  }

  abi::PassContext& ctx_;
  exec::WaveGraph& graph_;
  const Units& units_;
  const Budget& budget_;
  Spills spills_;
  CodeWriter writer_;
  Registers registers_;
  std::span<BlockEnds> ends_;
  std::span<uint64_t> liveIn_;       // of the block that is being entered
  std::span<uint16_t> codesAtExit_;  // of its predecessor, while phis are placed
  Vec<Definition> definitions_;
  Vec<Move> savedVgprs_;
};

}  // namespace

void assignRegisters(abi::PassContext& ctx, const Units& units, const Budget& budget) {
  Assigner(ctx, units, budget).run();
}

}  // namespace gcnc::regalloc
