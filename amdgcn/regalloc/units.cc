#include "gcnc/amdgcn/regalloc/units.h"

#include <algorithm>
#include <ranges>

#include "gcnc/ir/diagnostic.h"

namespace gcnc::regalloc {
namespace {

using exec::WaveBlock;
using ir::Inst;
using ir::Op;
using ir::Operand;
using ir::Value;
using isa::Opcode;
using isa::Reg;

struct Home {
  UnitId first = kNoUnit;
  Value merge;  // if its units are some of those of this Merge's result
  uint32_t offset = 0;
};

bool readsInput(const Inst& inst) {
  if (inst.op != Op::Copy || !inst.uses()[0].isRegister()) return false;
  return abi::regOf(inst.uses()[0]).isSgpr() || abi::regOf(inst.uses()[0]).isVgpr();
}

class Numbering {
 public:
  explicit Numbering(abi::PassContext& ctx)
      : ctx_(ctx),
        fn_(ctx.fn),
        graph_(*ctx.waveGraph),
        units_(ctx.scratch),
        homes_(ctx.scratch.array<Home>(fn_.valueCount())),
        insts_(ctx.scratch),
        phis_(ctx.scratch) {}

  Units run() {
    size_t instCount = 0;
    for (const WaveBlock* block : graph_.blocks) {
      instCount += block->insts.size();
      for (const Inst* inst : std::views::reverse(block->insts)) {
        if (inst->op == Op::Merge) adoptPieces(*inst);
      }
    }
    units_.all.reserve(instCount * 5 / 4 + 64);
    insts_.reserve(instCount + 16);
    addInputs();
    units_.blocks = ctx_.scratch.array<UnitBlock>(graph_.blocks.size());
    for (const WaveBlock* block : graph_.blocks) number(*block);
    for (const WaveBlock* block : graph_.blocks) numberPhiOperands(*block);
    units_.instCount = insts_.size();
    if (units_.all.size() > kMostUnits)
      ir::failIn(fn_, ErrorKind::OverLimit, "it has over {} dwords of values; split it",
                 kMostUnits);
    return std::move(units_);
  }

 private:
  unsigned dwordsOf(Value value) const { return fn_.typeOf(value).dwords(); }

  File fileOf(Value value) const {
    if (fn_.info(value).bank != Bank::Vgpr) return File::Scalar;
    const Inst& def = fn_.defOf(value);
    const bool isSelected = !isGeneric(def.op) || def.op == Op::Merge;
    return isSelected && def.has(abi::kWritesWholeWave) ? File::WholeWave : File::Vector;
  }

  // A piece from another block would tie up its neighbours' registers for too long.
  void adoptPieces(const Inst& merge) {
    if (dwordsOf(merge.def()) > kMaxTuple) return;
    const File file = fileOf(merge.def());
    unsigned offset = 0;
    for (const Operand piece : merge.uses()) {
      if (!piece.isValue()) {
        ++offset;
        continue;
      }
      const Inst& def = fn_.defOf(piece.value());
      const unsigned size = dwordsOf(piece.value());
      Home& home = homes_[piece.bits];
      if ((!isGeneric(def.op) || def.op == Op::Merge) && def.block == merge.block && !home.merge &&
          fn_.info(piece.value()).bank != Bank::Vcc && fileOf(piece.value()) == file &&
          offset % alignmentOf(file, size) == 0) {
        home = {kNoUnit, merge.def(), offset};
      }
      offset += size;
    }
  }

  void addInputs() {
    unsigned sgprs = ctx_.frame.inputSgprs;
    unsigned vgprs = ctx_.frame.inputVgprs;
    for (const Inst* inst : graph_.blocks[0]->insts) {
      if (!readsInput(*inst)) continue;
      const Reg reg = abi::regOf(inst->uses()[0]);
      unsigned& count = reg.isVgpr() ? vgprs : sgprs;
      count = std::max(count, reg.code() % isa::kFirstVgprCode + reg.dwords());
    }
    for (unsigned index = 0; index < sgprs + vgprs; ++index) {
      const Reg reg = index < sgprs ? Reg::sgpr(index) : Reg::vgpr(index - sgprs);
      units_.all.push_back({.hint = static_cast<uint16_t>(reg.code()),
                            .file = reg.isVgpr() ? File::Vector : File::Scalar});
    }
    units_.inputCount = units_.all.size();
    units_.pinnedSgprs = inputSgprs_ = sgprs;
    units_.pinnedVgprs = vgprs;
  }

  UnitId unitsOfDefinition(Value value) {
    Home& home = homes_[value.id];
    if (home.first != kNoUnit) return home.first;
    if (home.merge) return home.first = unitsOfDefinition(home.merge) + home.offset;
    const unsigned size = dwordsOf(value);
    const bool isTuple = size <= kMaxTuple;
    const File file = fileOf(value);
    home.first = units_.all.size();
    for (unsigned offset = 0; offset < size; ++offset) {
      Unit& unit = units_.all.emplace_back();
      unit.block = block_;
      unit.groupOffset = isTuple ? offset : 0;
      unit.groupSize = isTuple ? size : 1;
      unit.file = file;
    }
    return home.first;
  }

  void number(const WaveBlock& block) {
    block_ = block.index;
    units_.blocks[block_].firstUnit = block_ == 0 ? 0 : units_.all.size();
    const uint32_t firstInst = firstInst_ = insts_.size();
    const uint32_t firstPhi = phis_.size();
    for (Inst* inst : block.insts) {
      switch (inst->op) {
        case Op::Phi: numberPhi(*inst); break;
        case Op::Merge: numberMerge(*inst); break;
        case Op::Copy: numberCopy(*inst); break;
        case Op::Unmerge:
          for (unsigned index = 0; index < inst->defCount; ++index) {
            homes_[inst->def(index).id].first = homes_[inst->use(0).id].first + index;
          }
          break;
        default: numberOperands(*inst);
      }
    }
    // Growth leaves a vector's old storage intact, so these views stay good.
    units_.blocks[block_].insts = std::span(insts_).subspan(firstInst);
    units_.blocks[block_].phis = std::span(phis_).subspan(firstPhi);
  }

  static void setUnits(Operand& operand, UnitId first, unsigned size) {
    operand.bits = first;
    operand.marks = operand.reg != 0 ? kFixed : 0;
    operand.reg = Reg(abi::regOf(operand).code(), size).bits();
  }

  void numberOperands(Inst& inst) {
    for (Operand& use : inst.uses()) {
      if (!use.isValue()) continue;
      setUnits(use, homes_[use.bits].first, dwordsOf(use.value()));
      if (units_[use.bits].block != block_) units_[use.bits].isLocalMask = false;
      if (use.marks == kFixed) noteFixedUse(use);
    }
    for (Operand& def : inst.defs()) {
      if (!def.isValue()) continue;
      const Value value = def.value();
      const bool isRedefined = homes_[value.id].first != kNoUnit;
      setUnits(def, unitsOfDefinition(value), dwordsOf(value));
      if (isRedefined) def.marks = kRedefines;
      units_[def.bits].isLocalMask = fn_.info(value).bank == Bank::Vcc;
    }
    if (isConstantMove(inst)) {
      for (unsigned index = 0; index < sizeOf(inst.defs()[0]); ++index) {
        units_[inst.defs()[0].bits + index].constantMove = &inst;
      }
    }
    insts_.push_back(&inst);
    // The second step overwrites the first, which had better lie where the result is wanted.
    if (inst.op == abi::toOp(Opcode::V_INTERP_P2_F32) && inst.uses()[1].isValue() &&
        inst.uses()[1].bits >= units_.blocks[block_].firstUnit + units_.inputCount) {
      units_[inst.uses()[1].bits].follows = inst.defs()[0].bits;
    }
    if (isGeneric(inst.op) || !inst.has(abi::kAnyMemory)) return;
    units_.usesScratch |= (inst.flags & abi::kAnyMemory) == abi::kPrivateMemory;
    if (inst.defCount != 0) units_.blocks[block_].endOfLoads = insts_.size() - firstInst_;
  }

  // The masks of waiting lanes start as constants too, but they lie in no block.
  static bool isConstantMove(const Inst& inst) {
    const bool isMove =
        inst.op == abi::toOp(Opcode::V_MOV_B32) || inst.op == abi::toOp(Opcode::S_MOV_B32);
    if (!isMove || inst.block == nullptr || inst.useCount != 1 || !inst.defs()[0].isValue() ||
        inst.aux != 0) {
      return false;
    }
    const Operand source = inst.uses()[0];
    return source.isImmediate() || (source.isRegister() && abi::regOf(source).isInlineConstant());
  }

  void noteFixedUse(Operand use) {
    const Reg reg = abi::regOf(use);
    for (unsigned index = 0; index < reg.dwords(); ++index) {
      if (use.bits + index >= units_.inputCount) units_[use.bits + index].hint = reg.code() + index;
    }
    if (!reg.isSgpr() && !reg.isVgpr()) return;
    uint16_t& pinned = reg.isVgpr() ? units_.pinnedVgprs : units_.pinnedSgprs;
    pinned = std::max<unsigned>(pinned, reg.code() % isa::kFirstVgprCode + reg.dwords());
  }

  void numberPhi(const Inst& phi) {
    const UnitId first = unitsOfDefinition(phi.def());
    for (uint32_t offset = 0; offset < dwordsOf(phi.def()); ++offset) {
      phis_.push_back({&phi, first + offset, offset});
    }
  }

  void numberPhiOperands(const WaveBlock& block) {
    for (const Phi& phi : units_.blocks[block.index].phis) {
      for (Operand& use : const_cast<Inst*>(phi.inst)->uses()) {
        if (!use.isValue()) continue;
        if (phi.offset == 0) use.bits = homes_[use.bits].first;
        Unit& source = units_[use.bits + phi.offset];
        source.isLocalMask = false;
        // A move on a back edge costs the most, and inner loops come later.
        const bool isOnBackEdge = source.block >= block.index;
        if (source.follows == kNoUnit || isOnBackEdge) source.follows = phi.unit;
      }
    }
  }

  void numberCopy(Inst& copy) {
    if (copy.defs()[0].isRegister() || (readsInput(copy) && block_ != 0)) {
      ir::failAt(fn_, copy, ErrorKind::Unsupported,
                 "physical registers can be read only in the first block, and written only by a "
                 "return");
    }
    const Reg reg = abi::regOf(copy.uses()[0]);
    if (readsInput(copy)) {
      homes_[copy.def().id].first =
          reg.isVgpr() ? inputSgprs_ + reg.code() - isa::kFirstVgprCode : reg.code();
      return;
    }
    const UnitId first = unitsOfDefinition(copy.def());
    for (unsigned index = 0; index < dwordsOf(copy.def()); ++index) {
      addMove(first + index, abi::physical(reg.dword(index)));
    }
  }

  // The first of the units that the pieces are, if these can serve as one operand.
  UnitId findInPlace(const Inst& merge) const {
    if (homes_[merge.def().id].merge || homes_[merge.def().id].first != kNoUnit ||
        !merge.uses()[0].isValue()) {
      return kNoUnit;
    }
    const UnitId first = homes_[merge.use(0).id].first;
    UnitId end = first;
    for (const Operand piece : merge.uses()) {
      if (!piece.isValue() || homes_[piece.bits].first != end) return kNoUnit;
      end += dwordsOf(piece.value());
    }
    const Unit& unit = units_[first];
    const bool isInput = end <= units_.inputCount && units_[end - 1].file == unit.file;
    const unsigned position = isInput ? unit.hint : unit.groupOffset;
    const bool isOneTuple = isInput || unit.groupOffset + (end - first) <= unit.groupSize;
    const bool fits =
        unit.file == fileOf(merge.def()) && position % alignmentOf(unit.file, end - first) == 0;
    return isOneTuple && fits ? first : kNoUnit;
  }

  void numberMerge(const Inst& merge) {
    if (const UnitId first = findInPlace(merge); first != kNoUnit) {
      homes_[merge.def().id].first = first;
      return;
    }
    UnitId next = unitsOfDefinition(merge.def());
    for (const Operand piece : merge.uses()) {
      if (!piece.isValue()) {
        addInst(Op::Undef, next++, 0);
        continue;
      }
      for (unsigned index = 0; index < dwordsOf(piece.value()); ++index, ++next) {
        const UnitId source = homes_[piece.bits].first + index;
        if (source == next) continue;
        // Repeating a constant frees the original's register.
        const Inst* constant = units_[source].constantMove;
        Operand operand = Value{source};
        setUnits(operand, source, 1);
        units_[source].isLocalMask = false;
        addMove(next, constant != nullptr ? constant->uses()[0] : operand);
        units_[next].constantMove = constant;
      }
    }
  }

  void addMove(UnitId to, Operand source) {
    const File file = units_[to].file;
    Inst& move =
        addInst(abi::toOp(file == File::Scalar ? Opcode::S_MOV_B32 : Opcode::V_MOV_B32), to, 1);
    move.uses()[0] = source;
    if (file == File::WholeWave) move.flags = abi::kRunsWholeWave | abi::kWritesWholeWave;
  }

  Inst& addInst(Op op, UnitId result, unsigned useCount) {
    Inst& inst = fn_.newInst(op, 1, useCount);
    inst.defs()[0] = Value{result};
    setUnits(inst.defs()[0], result, 1);
    return *insts_.push_back(&inst);
  }

  abi::PassContext& ctx_;
  ir::Function& fn_;
  const exec::WaveGraph& graph_;
  Units units_;
  std::span<Home> homes_;
  Vec<Inst*> insts_;
  Vec<Phi> phis_;
  uint32_t block_ = 0;
  uint32_t firstInst_ = 0;  // of that block
  unsigned inputSgprs_ = 0;
};

}  // namespace

Units numberUnits(abi::PassContext& ctx) { return Numbering(ctx).run(); }

}  // namespace gcnc::regalloc
