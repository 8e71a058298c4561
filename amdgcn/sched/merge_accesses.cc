#include "gcnc/amdgcn/sched/merge_accesses.h"

#include <algorithm>
#include <array>

#include "gcnc/amdgcn/isa/fields.h"
#include "gcnc/amdgcn/sched/access.h"
#include "gcnc/ir/emitter.h"

namespace gcnc::sched {
namespace {

using ir::Inst;
using ir::Op;
using ir::Operand;
using ir::Value;
using isa::Opcode;
using enum Opcode;

// In instructions: how far apart the parts may lie. Merging lengthens the lives of their registers.
constexpr uint32_t kScalarReach = 128;
constexpr uint32_t kVectorReach = 48;
constexpr unsigned kMostParts = 32;
constexpr unsigned kMostGroups = 8;
constexpr unsigned kMostPassedStores = 8;
// With fewer SGPRs than this, a long tuple may find no room.
constexpr unsigned kSgprsForLongTuples = 72;

enum class Kind : uint8_t { Scalar, Vector, Lds };

struct Family {
  Kind kind;
  // Scalar: for 1, 2, 4, 8 and 16 dwords. Vector: for 1 to 4. Lds: one element, two, and two whose
  // offsets count in steps of 64.
  std::array<Opcode, 5> opcodes;
};

// clang-format off
constexpr Family kFamilies[] = {
  {Kind::Scalar, {S_LOAD_DWORD, S_LOAD_DWORDX2, S_LOAD_DWORDX4, S_LOAD_DWORDX8, S_LOAD_DWORDX16}},
  {Kind::Scalar, {S_BUFFER_LOAD_DWORD, S_BUFFER_LOAD_DWORDX2, S_BUFFER_LOAD_DWORDX4, S_BUFFER_LOAD_DWORDX8, S_BUFFER_LOAD_DWORDX16}},
  {Kind::Vector, {GLOBAL_LOAD_DWORD,  GLOBAL_LOAD_DWORDX2,  GLOBAL_LOAD_DWORDX3,  GLOBAL_LOAD_DWORDX4}},
  {Kind::Vector, {GLOBAL_STORE_DWORD, GLOBAL_STORE_DWORDX2, GLOBAL_STORE_DWORDX3, GLOBAL_STORE_DWORDX4}},
  {Kind::Vector, {BUFFER_LOAD_DWORD,  BUFFER_LOAD_DWORDX2,  BUFFER_LOAD_DWORDX3,  BUFFER_LOAD_DWORDX4}},
  {Kind::Vector, {BUFFER_STORE_DWORD, BUFFER_STORE_DWORDX2, BUFFER_STORE_DWORDX3, BUFFER_STORE_DWORDX4}},
  {Kind::Lds,    {DS_READ_B32,  DS_READ2_B32,  DS_READ2ST64_B32}},
  {Kind::Lds,    {DS_READ_B64,  DS_READ2_B64,  DS_READ2ST64_B64}},
  {Kind::Lds,    {DS_WRITE_B32, DS_WRITE2_B32, DS_WRITE2ST64_B32}},
  {Kind::Lds,    {DS_WRITE_B64, DS_WRITE2_B64, DS_WRITE2ST64_B64}},
};
// clang-format on

// One more than the index of the family in which an opcode can be a part, or zero.
constexpr auto kFamilyOfOpcode = [] {
  std::array<uint8_t, isa::kOpcodeCount> table{};
  for (unsigned index = 0; index < std::size(kFamilies); ++index) {
    const Family& family = kFamilies[index];
    const unsigned parts = family.kind == Kind::Lds ? 1 : family.kind == Kind::Vector ? 3 : 4;
    for (unsigned size = 0; size < parts; ++size)
      table[static_cast<unsigned>(family.opcodes[size])] = index + 1;
  }
  return table;
}();

struct Part {
  int32_t end() const { return offset + infoOf(*inst).accessBytes; }

  Inst* inst;
  uint32_t index;  // in its block
  int32_t offset;
  bool continuesTuple = false;  // parting it from the one before would cost a move for each dword
};
using Parts = std::span<Part>;

struct Group {
  const Inst& first() const { return *parts[0].inst; }
  bool loads() const { return first().defCount != 0; }

  const Family* family;
  unsigned partCount;  // zero if the group is not open
  unsigned passedCount;
  std::array<Part, kMostParts> parts;
  std::array<const Inst*, kMostPassedStores> passedStores;  // later loads must be clear of these
};

class Merger {
 public:
  explicit Merger(abi::PassContext& ctx)
      : fn_(ctx.fn),
        target_(ctx.target),
        longestScalarLoad_(ctx.frame.sgprLimit >= kSgprsForLongTuples &&
                                   ctx.frame.ending != abi::Ending::Return
                               ? 16
                               : 4),
        out_(ctx.fn),
        groups_(ctx.scratch.uninitialized<Group>(kMostGroups)),
        old_(ctx.scratch),
        splices_(ctx.scratch) {
    for (Group& group : groups_) group.partCount = 0;
  }

  void run(ir::Block& block) {
    // New instructions collect behind the old ones, until the block is put in order.
    out_.appendTo(block);
    const uint32_t size = block.insts.size();
    for (uint32_t index = 0; index < size; ++index) {
      Inst& inst = *block.insts[index];
      const bool isAccess = !isGeneric(inst.op) && inst.has(abi::kAnyMemory);
      if (!isAccess && openCount_ == 0) continue;
      if (isFence(inst)) {
        closeAll();
      } else if (isAccess) {
        visit(inst, index);
      } else if (inst.op == Op::Merge && inst.useCount >= 2 && inst.uses().back().isValue()) {
        noteTuple(inst);
      }
    }
    closeAll();
    if (!splices_.empty()) putInOrder(block, size);
  }

 private:
  // The instructions from `begin` to `end` replace the one at `index`.
  struct Splice {
    uint32_t index;
    uint32_t begin;
    uint32_t end;
  };

  void closeAll() {
    for (Group& group : groups_.first(std::exchange(openCount_, 0))) close(group);
  }

  // An image's descriptor comes as two loads, and at once a Merge of them.
  void noteTuple(const Inst& merge) {
    const Inst* last = &fn_.defOf(merge.uses().back().value());
    if (last->op == Op::Unmerge) last = &fn_.defOf(last->use(0));
    if (fn_.typeOf(merge.def()).dwords() != 8) return;
    for (Group& group : groups_.first(openCount_)) {
      if (group.partCount != 0 && group.parts[group.partCount - 1].inst == last)
        group.parts[group.partCount - 1].continuesTuple = true;
    }
  }

  void visit(Inst& inst, uint32_t index) {
    const uint8_t number = kFamilyOfOpcode[static_cast<unsigned>(abi::toOpcode(inst.op))];
    // Scratch interleaves the dwords of the lanes.
    const Family* family =
        number != 0 && !inst.has(abi::kPrivateMemory) ? &kFamilies[number - 1] : nullptr;
    Group* home = nullptr;
    Group* stalest = nullptr;
    const auto lastUse = [](const Group& group) {
      return group.partCount == 0 ? 0 : 1 + group.parts[group.partCount - 1].index;
    };
    for (Group& group : groups_.first(openCount_)) {
      if (group.partCount != 0) {
        const bool belongs = group.family == family && group.first().flags == inst.flags &&
                             haveSameBase(group.first(), inst);
        if (belongs) home = &group;
        if (!canStayOpen(group, inst, index, belongs)) close(group);
      }
      if (stalest == nullptr || lastUse(group) < lastUse(*stalest)) stalest = &group;
    }
    if (family == nullptr) return;
    if (home == nullptr && openCount_ < kMostGroups && (openCount_ == 0 || stalest->partCount != 0))
      home = &groups_[openCount_++];
    if (home == nullptr) close(*(home = stalest));
    if (home->partCount == 0) home->passedCount = 0;
    if (home->partCount != 0 && !home->loads()) sinkPastLoads(*home);
    home->family = family;
    home->parts[home->partCount++] = {&inst, index, abi::modifiersOf(inst).imm};
  }

  // The stores are about to move down to here, past the loads that have come since the last of
  // them. A load that later moves up to those passes these stores as well.
  void sinkPastLoads(Group& stores) {
    const Parts parts = Parts(stores.parts).first(stores.partCount);
    for (Group& group : groups_.first(openCount_)) {
      if (group.partCount == 0 || !group.loads() || group.parts[0].index < parts.back().index)
        continue;
      if (!std::ranges::all_of(parts, [&](const Part& part) { return canPass(group, *part.inst); }))
        close(group);
    }
  }

  static bool canStayOpen(Group& group, const Inst& inst, uint32_t index, bool belongs) {
    const uint32_t reach = group.family->kind == Kind::Scalar ? kScalarReach : kVectorReach;
    if (belongs && (index - group.parts[0].index > reach || group.partCount == kMostParts))
      return false;
    const auto conflicts = [&](const Inst* other) { return mayConflict(*other, inst); };
    if (!group.loads())
      return std::ranges::none_of(Parts(group.parts).first(group.partCount), conflicts,
                                  &Part::inst);
    if (belongs)
      return std::ranges::none_of(std::span(group.passedStores).first(group.passedCount),
                                  conflicts);
    return inst.defCount != 0 || canPass(group, inst);
  }

  static bool canPass(Group& loads, const Inst& store) {
    if (loads.first().has(abi::kUnclobbered) ||
        (loads.first().flags & store.flags & abi::kAnyMemory) == 0) {
      return true;
    }
    if (loads.passedCount == kMostPassedStores || !haveSameBase(loads.first(), store)) return false;
    loads.passedStores[loads.passedCount++] = &store;
    return true;
  }

  void close(Group& group) {
    Parts parts = Parts(group.parts).first(std::exchange(group.partCount, 0));
    if (parts.size() < 2) return;
    const Family& family = *group.family;
    if (family.kind == Kind::Lds) return pairUp(family, parts);
    std::ranges::sort(parts, [](const Part& a, const Part& b) {
      return a.offset != b.offset ? a.offset < b.offset : a.index < b.index;
    });
    const int32_t end = parts.back().end();
    while (parts.size() >= 2) {
      parts = parts.subspan(family.kind == Kind::Scalar ? mergeScalarLoads(family, parts, end)
                                                        : mergeNeighbours(family, parts));
    }
  }

  // These two merge some parts from the first on, and return how many they have dealt with.
  unsigned mergeScalarLoads(const Family& family, Parts parts, int32_t readableEnd) {
    // What lies past the end of a buffer reads as zero.
    if (family.opcodes[0] == S_BUFFER_LOAD_DWORD) readableEnd += 4;
    for (unsigned dwords = longestScalarLoad_; dwords >= 2; dwords /= 2) {
      const int32_t start = parts[0].offset;
      const int32_t end = start + static_cast<int32_t>(4 * dwords);
      if (end > readableEnd) continue;
      unsigned count = 0;
      unsigned usedBytes = 0;
      for (; count < parts.size() && parts[count].end() <= end; ++count) {
        const int32_t bytes = parts[count].end() - parts[count].offset;
        if ((parts[count].offset - start) % std::min(bytes, 16) != 0) break;
        usedBytes += bytes;
      }
      if (count < parts.size() && parts[count].continuesTuple) continue;
      if (count < 2 || 2 * usedBytes < 4 * dwords || parts[count - 1].end() <= (start + end) / 2)
        continue;
      mergeLoads(family.opcodes[std::countr_zero(dwords)], dwords, parts.first(count));
      return count;
    }
    return 1;
  }

  unsigned mergeNeighbours(const Family& family, Parts parts) {
    const bool loads = parts[0].inst->defCount != 0;
    const auto dwordsOf = [&](unsigned count) {
      return (parts[count - 1].end() - parts[0].offset) / 4;
    };
    unsigned count = 1;
    while (count < parts.size() && parts[count].offset == parts[count - 1].end() &&
           dwordsOf(count + 1) <= 4) {
      ++count;
    }
    while (count > 1 && !(target_.has(family.opcodes[dwordsOf(count) - 1]) &&
                          (loads || canFormTuple(parts.first(count))))) {
      --count;
    }
    if (count == 1) return 1;
    const Opcode opcode = family.opcodes[dwordsOf(count) - 1];
    loads ? mergeLoads(opcode, dwordsOf(count), parts.first(count))
          : mergeStores(opcode, dwordsOf(count), parts.first(count));
    return count;
  }

  // Whether putting the data side by side takes fewer moves than the stores that it saves.
  bool canFormTuple(Parts stores) const {
    unsigned moves = 0;
    bool areSlices = true;
    for (unsigned index = 0; index < stores.size(); ++index) {
      const Value data = stores[index].inst->use(1);
      const Inst& def = fn_.defOf(data);
      const bool isRepeated = std::ranges::any_of(
          stores.first(index), [&](const Part& other) { return other.inst->use(1) == data; });
      if (isGeneric(def.op) || def.block != &out_.block() || isRepeated)
        moves += fn_.typeOf(data).dwords();
      areSlices &= def.op == Op::Unmerge && data.id == stores[0].inst->use(1).id + index;
    }
    return areSlices || moves < stores.size();
  }

  void mergeLoads(Opcode opcode, unsigned dwords, Parts parts) {
    const Inst& model = *parts[0].inst;
    const uint32_t begin = beginMerge(model);
    Inst& load = out_.inst(abi::toOp(opcode), 1, model.uses(), model.aux, model.flags);
    shareOut(load, dwords, parts,
             [&](const Part& part) { return (part.offset - parts[0].offset) / 4; });
    endMerge(begin, parts);
  }

  void mergeStores(Opcode opcode, unsigned dwords, Parts parts) {
    const Inst& model = *parts[0].inst;
    const uint32_t begin = beginMerge(model);
    std::array<Operand, 4> pieces;
    std::ranges::transform(parts, pieces.begin(),
                           [](const Part& part) { return part.inst->use(1); });
    Inst& merge = out_.inst(Op::Merge, 1, std::span(pieces).first(parts.size()));
    Inst& store = out_.inst(abi::toOp(opcode), 0, model.uses(), model.aux, model.flags);
    store.uses()[1] = define(merge, 0, dwords, Bank::Vgpr);
    endMerge(begin, parts);
  }

  // Parts that follow each other in time share an instruction, which keeps their registers apart
  // for the shortest while.
  void pairUp(const Family& family, Parts parts) {
    const int32_t lowest = std::ranges::min(parts, {}, &Part::offset).offset;
    const auto pairCount = [&](int32_t origin) {
      unsigned pairs = 0;
      for (unsigned index = 0; index + 1 < parts.size(); ++index) {
        if (pairOpcode(family, parts.subspan(index, 2), origin) == Invalid) continue;
        ++pairs;
        ++index;
      }
      return pairs;
    };
    // The offsets are short, so it may pay to add their common part to the address.
    const bool rebases = target_.has(V_ADD_U32) && pairCount(lowest) > pairCount(0) + 1;
    const int32_t origin = rebases ? lowest : 0;
    Value address = parts[0].inst->use(0);
    bool mustAddOrigin = rebases;
    for (; parts.size() >= 2; parts = parts.subspan(1)) {
      const Parts pair = parts.first(2);
      const Opcode opcode = pairOpcode(family, pair, origin);
      if (opcode == Invalid) continue;
      const uint32_t begin = beginMerge(*pair[0].inst);
      if (std::exchange(mustAddOrigin, false)) address = addConstant(address, origin);
      emitPair(opcode, pair, address, origin);
      endMerge(begin, pair);
      parts = parts.subspan(1);
    }
  }

  Opcode pairOpcode(const Family& family, Parts pair, int32_t origin) const {
    for (const Opcode opcode : {family.opcodes[1], family.opcodes[2]}) {
      const isa::OffsetRange range = target_.offsetRange(opcode);
      if (range.contains(pair[0].offset - origin) && range.contains(pair[1].offset - origin))
        return opcode;
    }
    return Invalid;
  }

  Value addConstant(Value address, int32_t bytes) {
    const Operand constant =
        bytes <= 64 ? abi::physical(isa::Reg::integer(bytes)) : Operand::immediate(bytes);
    return define(out_.inst(abi::toOp(V_ADD_U32), 1, {constant, address}), 0, 1, Bank::Vgpr);
  }

  void emitPair(Opcode opcode, Parts pair, Value address, int32_t origin) {
    const int32_t step = target_.offsetRange(opcode).step;
    const isa::DsOffsets offsets{static_cast<unsigned>((pair[0].offset - origin) / step),
                                 static_cast<unsigned>((pair[1].offset - origin) / step)};
    const uint64_t aux = abi::toAux({.imm = offsets.pack()});
    const Inst& first = *pair[0].inst;
    if (first.defCount == 0) {
      out_.inst(abi::toOp(opcode), 0, {address, first.use(1), pair[1].inst->use(1)}, aux,
                first.flags);
      return;
    }
    const unsigned dwords = infoOf(first).accessBytes / 4;
    shareOut(out_.inst(abi::toOp(opcode), 1, {address}, aux, first.flags), 2 * dwords, pair,
             [&](const Part& part) { return part.inst == &first ? 0 : dwords; });
  }

  // Gives `load` a result, and makes those of the parts slices of it.
  template <typename FirstDwordOf>
  void shareOut(Inst& load, unsigned dwords, Parts parts, FirstDwordOf firstDwordOf) {
    const Bank bank = fn_.info(parts[0].inst->def()).bank;
    Inst& split = out_.inst(Op::Unmerge, dwords, {define(load, 0, dwords, bank)});
    for (const Part& part : parts) {
      const Value result = part.inst->def();
      const unsigned first = firstDwordOf(part);
      const std::span<Operand> slice = split.defs().subspan(first, fn_.typeOf(result).dwords());
      if (slice.size() == 1 && !slice[0].isValue()) {
        out_.redefine(split, first, result);
        continue;
      }
      for (unsigned index = 0; index < slice.size(); ++index) {
        if (!slice[index].isValue()) define(split, first + index, 1, bank);
      }
      out_.redefine(out_.inst(Op::Merge, 1, ir::Operands(slice)), 0, result);
    }
    for (unsigned index = 0; index < dwords; ++index) {
      if (!split.defs()[index].isValue()) define(split, index, 1, bank);
    }
  }

  Value define(Inst& inst, unsigned index, unsigned dwords, Bank bank) {
    const Value value = out_.define(inst, index, Type::vector(dwords, ir::s32));
    fn_.info(value).bank = bank;
    fn_.info(value).hasClass = true;
    return value;
  }

  uint32_t beginMerge(const Inst& model) {
    out_.origin = model.origin;
    return out_.block().insts.size();
  }

  void endMerge(uint32_t begin, Parts parts) {
    const auto [first, last] = std::ranges::minmax(parts, {}, &Part::index);
    splices_.push_back(
        {first.inst->defCount != 0 ? first.index : last.index, begin, out_.block().insts.size()});
    for (const Part& part : parts) out_.block().insts[part.index] = nullptr;
  }

  void putInOrder(ir::Block& block, uint32_t oldSize) {
    std::ranges::sort(splices_, {}, &Splice::index);
    out_.rewrite(block, old_);
    const Splice* next = splices_.begin();
    for (uint32_t index = 0; index < oldSize; ++index) {
      if (old_[index] != nullptr) {
        block.insts.push_back(old_[index]);
      } else if (next != splices_.end() && next->index == index) {
        block.insts.append(std::span(old_).subspan(next->begin, next->end - next->begin));
        ++next;
      }
    }
    splices_.clear();
  }

  ir::Function& fn_;
  const isa::Target& target_;
  const unsigned longestScalarLoad_;
  ir::Emitter out_;
  std::span<Group> groups_;
  unsigned openCount_ = 0;  // the groups from this one on are closed
  Vec<Inst*> old_;
  Vec<Splice> splices_;
};

}  // namespace

void mergeAccesses(abi::PassContext& ctx) {
  Merger merger(ctx);
  for (ir::Block* block : ctx.fn.blocks) merger.run(*block);
}

}  // namespace gcnc::sched
