#include "gcnc/amdgcn/check/steps.h"

#include <algorithm>

#include "gcnc/amdgcn/abi/machine_op.h"
#include "gcnc/amdgcn/isa/constants.h"
#include "gcnc/amdgcn/isa/print.h"
#include "gcnc/ir/diagnostic.h"

namespace gcnc::check {
namespace {

using exec::CodeRange;
using exec::WaveBlock;
using ir::Inst;
using ir::Op;
using ir::Operand;
using isa::Instruction;
using isa::Opcode;
using isa::Reg;
using enum Step::Kind;

// The registers that can hold values.
bool isTracked(Reg reg) { return reg.isVgpr() || (!reg.isNone() && reg.code() <= isa::kM0Code); }

class StepFinder {
 public:
  StepFinder(const abi::PassContext& ctx, const Contents& contents)
      : ctx_(ctx),
        graph_(*ctx.waveGraph),
        contents_(contents),
        exec_(Reg::exec(ctx.target.maskDwords())),
        places_{.firstSlotOffset = static_cast<uint32_t>(alignUp(ctx.frame.stackBytes, 4)),
                .laneVgprs = Vec<PlaceId>(ctx.scratch),
                .followsWave = Vec<bool>(ctx.scratch)},
        steps_(ctx.scratch) {
    const uint32_t end = std::max(ctx.program.scratchBytes, places_.firstSlotOffset);
    places_.firstLane = kFirstSlotPlace + (end - places_.firstSlotOffset) / 4;
    places_.followsWave.resize(isa::kFirstVgprCode, true);
    places_.followsWave.resize(places_.firstLane, false);
  }

  Steps run() {
    const std::span<const Step> prologue = readAddedCode(withoutFrameSetup(graph_.prologue));
    const std::span<BlockSteps> blocks = ctx_.scratch.array<BlockSteps>(graph_.blocks.size());
    for (const WaveBlock* block : graph_.blocks) {
      block_ = block->index;
      BlockSteps& own = blocks[block_];
      own.body = readBody(*block);
      own.branch = readBranch(*block);
      for (unsigned slot = 0; slot < 2; ++slot) {
        own.laneMoves[slot] = readAddedCode(block->laneMoves[slot]);
        own.waveMoves[slot] = readAddedCode(block->waveMoves[slot]);
        // Any lanes at all may be enabled on a wave edge.
        for (const Step& step : own.waveMoves[slot]) {
          if (step.kind != Use) places_.followsWave[step.place] = true;
        }
      }
    }
    if (ctx_.frame.ending == abi::Ending::Return) addDutiesToCaller(blocks);
    return {std::move(places_), prologue, blocks};
  }

 private:
  [[noreturn]] void fault(std::string_view what) const {
    reportAllocationFault(ctx_, block_, at_, what);
  }

  std::span<const Step> takeSteps() {
    if (lanes_ != Lanes::Active) fault("EXEC is not restored afterwards");
    const std::span<const Step> steps = ctx_.scratch.copy<Step>(steps_);
    steps_.clear();
    at_ = kNoInstruction;
    return steps;
  }

  void add(Step::Kind kind, Lanes lanes, PlaceId place, Content content = {}, PlaceId source = 0) {
    if (kind == Use && content.kind == Content::Kind::Undefined) return;
    if (kind != Use) {
      if (lanes != Lanes::Active) places_.followsWave[place] = true;
      if (place < kFirstSlotPlace) isWritten_[place] = true;
    }
    steps_.push_back({kind, lanes, place, source, content, at_});
  }

  void useValue(Operand value, Reg reg) {
    if (reg.dwords() > contents_.dwordsOf(value) || !isTracked(reg))
      fault("an operand's register does not fit its value");
    for (unsigned dword = 0; dword < reg.dwords(); ++dword) {
      add(Use, contents_.lanesOf(value.value()), reg.code() + dword, contents_.of(value, dword));
    }
  }

  void useFixed(Operand value) {
    useValue(value, Reg(abi::regOf(value).code(), contents_.dwordsOf(value)));
  }

  // The scratch descriptor and the stack pointer stay where the prologue has left them.
  void useInput(Reg reg) {
    for (unsigned dword = 0; reg.isSgpr() && dword < reg.dwords(); ++dword) {
      add(Use, Lanes::All, reg.code() + dword,
          {.id = reg.code() + dword, .kind = Content::Kind::Input});
    }
    if (reg.overlaps(ctx_.frame.scratchDescriptor) && !hasScratchDescriptor_)
      fault("the prologue does not set up scratch memory");
  }

  CodeRange withoutFrameSetup(CodeRange range) {
    const auto skip = [&](std::span<const Instruction> setup) {
      const bool isThere = range.end - range.begin >= setup.size() &&
                           std::equal(setup.begin(), setup.end(), graph_.code.data() + range.begin);
      if (isThere) range.begin += setup.size();
      return isThere;
    };
    if (!skip(ctx_.frame.prologue)) fault("the convention's prologue is missing");
    // Without scratch memory, no private access is ever reached.
    hasScratchDescriptor_ = skip(ctx_.frame.scratchPrologue) || ctx_.program.scratchBytes == 0;
    return range;
  }

  // Whether it may be hoisted with a load, or be one.
  static bool onlyComputes(const Inst& inst) {
    if (isGeneric(inst.op)) return inst.defCount != 0;
    if (inst.defCount == 0) return infoOf(abi::toOpcode(inst.op)).has(isa::kWritesScc);
    return inst.defs()[0].isValue() && !inst.has(abi::kOrdered);
  }

  std::span<const Step> readBody(const WaveBlock& block) {
    struct Awaited {
      const Inst* original;
      const exec::SelectedInst* selected;  // null once it has been seen
    };
    Vec<Awaited> awaited(ctx_.scratch, block.selected.size());
    for (const exec::SelectedInst& selected : block.selected) {
      if (!contents_.needsNoCode(*selected.copy)) awaited.push_back({selected.original, &selected});
    }
    std::ranges::sort(awaited, {}, &Awaited::original);

    const exec::SelectedInst* furthest = block.selected.data();
    for (at_ = block.body.begin; at_ < block.body.end; ++at_) {
      Awaited* found =
          std::ranges::lower_bound(awaited, graph_.origins[at_], {}, &Awaited::original);
      if (found == awaited.end() || found->original != graph_.origins[at_] ||
          found->selected == nullptr) {
        readAdded(block.body.end);
        continue;
      }
      const exec::SelectedInst* selected = std::exchange(found->selected, nullptr);
      if (!onlyComputes(*selected->copy) && selected < std::exchange(furthest, selected))
        fault("effects are out of order");
      readSelected(*selected->copy, block.body.end);
    }
    at_ = kNoInstruction;
    for (const Awaited& left : awaited) {
      if (left.selected == nullptr) continue;
      const Inst& inst = *left.selected->copy;
      if (inst.op != Op::Return && inst.op != Op::BrCond)
        fault("a selected instruction is missing");
      for (const Operand use : inst.uses()) {
        if (use.isValue() && use.reg != 0) useFixed(use);
      }
    }
    return takeSteps();
  }

  std::span<const Step> readBranch(const WaveBlock& block) {
    if (block.selected.empty() || block.selected.back().copy->op != Op::BrCond) return {};
    // Layout may keep EXEC in the spare registers, and then reads the condition again.
    for (unsigned dword = 0; dword < exec_.dwords(); ++dword) {
      add(Define, Lanes::All, graph_.spareSgprs.code() + dword);
    }
    useValue(block.selected.back().copy->uses()[0], block.condition);
    return takeSteps();
  }

  void readSelected(const Inst& inst, uint32_t end) {
    const Instruction& machine = graph_.code[at_];
    const bool isMachine = !isGeneric(inst.op);
    if (lanes_ != (isMachine && inst.has(abi::kRunsWholeWave) ? Lanes::All : Lanes::Active))
      fault("it runs with the wrong lanes enabled");
    if (isMachine) readOperands(inst, machine);
    readResults(inst, machine);
    // A generic operation becomes a sequence that works within its result.
    while (!isMachine && at_ + 1 < end && graph_.origins[at_ + 1] == graph_.origins[at_]) {
      if (!graph_.code[++at_].dst[0].overlaps(machine.dst[0]))
        fault("it writes outside its result");
    }
  }

  // Shorter encodings exchange a VGPR with a scalar and move constants about, but the VGPRs keep
  // their order, and so do the scalar registers.
  void readOperands(const Inst& inst, const Instruction& machine) {
    const isa::OpcodeInfo& info = infoOf(machine.opcode);
    const unsigned slotCount = infoOf(abi::toOpcode(inst.op)).srcCount;
    std::array<unsigned, 2> nextSlot{};  // for scalars, and for VGPRs
    for (unsigned index = 0; index < inst.useCount; ++index) {
      const Operand use = inst.uses()[index];
      if (index >= slotCount) {
        if (use.isValue() && use.reg != 0) useFixed(use);
        continue;
      }
      if (!use.isValue() && !(use.isRegister() && isTracked(abi::regOf(use)))) continue;
      const bool isVgpr =
          use.isValue() ? ctx_.fn.info(use.value()).bank == Bank::Vgpr : abi::regOf(use).isVgpr();
      unsigned& slot = nextSlot[isVgpr ? 1 : 0];
      while (slot < info.srcCount &&
             !(isTracked(machine.src[slot]) && machine.src[slot].isVgpr() == isVgpr)) {
        ++slot;
      }
      if (slot == info.srcCount) fault("an operand is missing");
      const Reg reg = machine.src[slot++];
      if (use.reg != 0 && reg.code() != abi::regOf(use).code())
        fault("an operand is not in its fixed register");
      use.isValue() ? useValue(use, reg) : useInput(reg);
      checkAgainstResult(machine, slot - 1);
    }
    if (inst.has(abi::kKeepsOldValue) && inst.uses().back().isValue())
      useValue(inst.uses().back(), machine.dst[0]);
  }

  void checkAgainstResult(const Instruction& machine, unsigned slot) const {
    const isa::OpcodeInfo& info = infoOf(machine.opcode);
    const Reg result = machine.dst[0];
    if (info.has(isa::kTied) && slot == info.tiedSource()) {
      if (!result.isNone() && result.code() != machine.src[slot].code())
        fault("the tied operand is not in the result's register");
    } else if (info.has(isa::kEarlyClobber) && result.overlaps(machine.src[slot])) {
      fault("the result overwrites an operand early");
    }
  }

  void readResults(const Inst& inst, const Instruction& machine) {
    const bool writesInactiveLanes =
        (!isGeneric(inst.op) && inst.has(abi::kWritesWholeWave | abi::kRunsWholeWave)) ||
        machine.opcode == Opcode::V_WRITELANE_B32;
    for (unsigned index = 0; index < machine.dst.size(); ++index) {
      const Reg reg = machine.dst[index];
      const Operand def = index < inst.defCount ? inst.defs()[index] : Operand();
      if (def.reg != 0 && reg.code() != abi::regOf(def).code())
        fault("a result is not in its fixed register");
      const Lanes lanes = reg.isVgpr() && !writesInactiveLanes ? Lanes::Active : Lanes::All;
      for (unsigned dword = 0; isTracked(reg) && dword < reg.dwords(); ++dword) {
        const bool isPartOfValue = def.isValue() && dword < contents_.dwordsOf(def);
        add(Define, lanes, reg.code() + dword,
            isPartOfValue ? contents_.of(def, dword) : Content());
      }
    }
    if (infoOf(machine.opcode).has(isa::kWritesM0)) add(Define, Lanes::All, isa::kM0Code);
  }

  std::span<const Step> readAddedCode(CodeRange range) {
    for (at_ = range.begin; at_ < range.end; ++at_) readAdded(range.end);
    at_ = range.empty() ? kNoInstruction : range.end - 1;
    return takeSteps();
  }

  void readAdded(uint32_t end) {
    const Instruction& inst = graph_.code[at_];
    if (isPlainMove(inst)) return inst.dst[0] == exec_ ? readExecChange(inst) : readMove(inst);
    const PlaceId result = inst.dst[0].code();
    const PlaceId source = inst.src[0].code();
    switch (inst.opcode) {
      case Opcode::V_SWAP_B32: return addSwap(result, source);
      case Opcode::V_XOR_B32: return readSwapByXor(end);
      case Opcode::V_READFIRSTLANE_B32:
        return add(Move, lanes_ == Lanes::All ? Lanes::First : lanes_, result, {}, source);
      case Opcode::V_READLANE_B32:
        return add(Move, Lanes::All, result, {}, laneOf(inst.src[0], inst.src[1]));
      case Opcode::V_WRITELANE_B32:
        if (!isTracked(inst.src[0])) break;
        add(WriteLane, Lanes::All, result);
        return add(Move, Lanes::All, laneOf(inst.dst[0], inst.src[1]), {}, source);
      case Opcode::BUFFER_LOAD_DWORD: return add(Move, lanes_, result, {}, slotOf(inst));
      case Opcode::BUFFER_STORE_DWORD:
        return add(Move, lanes_, slotOf(inst), {}, inst.src[1].code());
      default: break;
    }
    fault("it is neither a selected instruction nor a move, a spill or a reload");
  }

  void readMove(const Instruction& move) {
    const Reg result = move.dst[0];
    if (!isTracked(result)) fault("it writes a special register");
    const Lanes lanes = result.isVgpr() ? lanes_ : Lanes::All;
    for (unsigned dword = 0; dword < result.dwords(); ++dword) {
      const Content content = contentFromNowhere(move, dword, ctx_.target);
      if (content.kind == Content::Kind::Undefined) {
        add(Move, lanes, result.code() + dword, {}, move.src[0].code() + dword);
      } else {
        const bool isChangedExec = move.src[0].overlaps(exec_) && lanes_ != Lanes::Active;
        add(Define, lanes, result.code() + dword, isChangedExec ? Content() : content);
      }
    }
  }

  void readExecChange(const Instruction& move) {
    const Reg source = move.src[0];
    if (isTracked(source)) {
      for (unsigned dword = 0; dword < exec_.dwords(); ++dword) {
        add(Use, Lanes::All, source.code() + dword,
            {.id = isa::kExecCode + dword, .kind = Content::Kind::Special});
      }
      lanes_ = Lanes::Active;
    } else if (source == Reg::integer(-1, exec_.dwords())) {
      lanes_ = Lanes::All;
    } else if (source == Reg::integer(1, exec_.dwords())) {
      lanes_ = Lanes::First;
    } else {
      fault("it enables neither all lanes nor the first");
    }
  }

  void addSwap(PlaceId a, PlaceId b) {
    if (lanes_ != Lanes::Active) places_.followsWave[b] = true;
    isWritten_[b] = true;
    add(Swap, lanes_, a, {}, b);
  }

  void readSwapByXor(uint32_t end) {
    const Reg a = graph_.code[at_].src[0];
    const Reg b = graph_.code[at_].src[1];
    const auto xorInto = [&](Reg result) {
      return Instruction{.opcode = Opcode::V_XOR_B32, .dst = {result}, .src = {a, b}};
    };
    const std::array expected{xorInto(a), xorInto(b), xorInto(a)};
    if (a == b || end - at_ < expected.size() ||
        !std::equal(expected.begin(), expected.end(), &graph_.code[at_])) {
      fault("it is not part of a swap");
    }
    addSwap(a.code(), b.code());
    at_ += expected.size() - 1;
  }

  PlaceId laneOf(Reg vgpr, Reg lane) {
    if (!lane.isInlineConstant() ||
        static_cast<uint64_t>(isa::inlineInteger(lane)) >= ctx_.target.waveSize) {
      fault("there is no such lane");
    }
    Vec<PlaceId>& known = places_.laneVgprs;
    const uint32_t index = std::ranges::find(known, vgpr.code()) - known.begin();
    if (index == known.size()) {
      known.push_back(vgpr.code());
      places_.followsWave.resize(places_.followsWave.size() + 64, true);
    }
    return places_.firstLane + 64 * index + isa::inlineInteger(lane);
  }

  PlaceId slotOf(const Instruction& access) {
    const abi::Frame& frame = ctx_.frame;
    const Reg base = frame.stackPointer.isNone() ? Reg::integer(0) : frame.stackPointer;
    if (access.src[2] != frame.scratchDescriptor || access.src[3] != base)
      fault("it does not address this function's scratch memory");
    useInput(access.src[2]);
    useInput(base);
    uint64_t offset = access.mods.imm;
    if (access.mods.offen != 0) {
      // A large offset is put into a VGPR just before.
      const Instruction& before = graph_.code[at_ - (at_ != 0 ? 1 : 0)];
      const Content address =
          isPlainMove(before) ? contentFromNowhere(before, 0, ctx_.target) : Content();
      if (address.kind != Content::Kind::Constant) fault("its address is unknown");
      add(Use, lanes_, access.src[0].code(), address);
      offset += address.id;
    }
    if (offset < places_.firstSlotOffset || offset + 4 > ctx_.program.scratchBytes ||
        offset % 4 != 0) {
      fault("it lies outside the spill area");
    }
    return kFirstSlotPlace + (offset - places_.firstSlotOffset) / 4;
  }

  // Only a register that is written somewhere can have been lost.
  void addDutiesToCaller(std::span<BlockSteps> blocks) {
    for (const WaveBlock* block : graph_.blocks) {
      if (block->exit != WaveBlock::Exit::End) continue;
      if (block->selected.empty() || block->selected.back().copy->op != Op::Return) continue;
      steps_.assign(blocks[block->index].body);
      for (PlaceId code = 0; code < kFirstSlotPlace; ++code) {
        const Reg reg(code, 1);
        const bool isOwed = reg.isVgpr() ? places_.followsWave[code] ||
                                               abi::isPreservedVgpr(code - isa::kFirstVgprCode)
                                         : reg.isSgpr() && abi::isPreservedSgpr(code);
        if (!isOwed || !isWritten_[code]) continue;
        add(Use, Lanes::All, code,
            {.id = code,
             .kind = reg.isVgpr() ? Content::Kind::CallersLanes : Content::Kind::Input});
      }
      blocks[block->index].body = takeSteps();
    }
  }

  const abi::PassContext& ctx_;
  const exec::WaveGraph& graph_;
  const Contents& contents_;
  const Reg exec_;
  Places places_;
  Vec<Step> steps_;  // of the range that is being read
  std::array<bool, kFirstSlotPlace> isWritten_{};
  uint32_t block_ = 0;
  uint32_t at_ = kNoInstruction;
  Lanes lanes_ = Lanes::Active;  // that added code has enabled
  bool hasScratchDescriptor_ = false;
};

}  // namespace

std::string Places::nameOf(PlaceId place, isa::Gen gen) const {
  if (place < kFirstSlotPlace) return isa::toString(Reg(place, 1), gen);
  if (isLane(place))
    return fmt::format("lane {} of {}", (place - firstLane) % 64, nameOf(vgprOf(place), gen));
  return fmt::format("the spill slot at {}", firstSlotOffset + 4 * (place - kFirstSlotPlace));
}

Steps findSteps(const abi::PassContext& ctx, const Contents& contents) {
  return StepFinder(ctx, contents).run();
}

void reportAllocationFault(const abi::PassContext& ctx, uint32_t block, uint32_t instruction,
                           std::string_view fault) {
  const Vec<Instruction>& code = ctx.waveGraph->code;
  const std::string place = instruction < code.size()
                                ? fmt::format(", at `{}`", toString(code[instruction], ctx.target))
                                : "";
  ir::failIn(ctx.fn, ErrorKind::Internal, "registers are allocated wrongly in block {}{}: {}",
             block, place, fault);
}

}  // namespace gcnc::check
