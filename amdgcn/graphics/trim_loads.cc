#include "gcnc/amdgcn/graphics/trim_loads.h"

#include <array>
#include <bit>
#include <ranges>

#include "gcnc/ir/resources.h"
#include "gcnc/support/bits.h"

namespace gcnc::graphics {
namespace {

using ir::Block;
using ir::Inst;
using ir::Op;
using ir::s32;
using ir::Value;

constexpr uint8_t kAllDwords = 15;

bool hasHalves(const Inst& load) {
  if (isImageOp(load.op)) return imageModeOf(load).hasHalves;
  return load.op == Op::BufferLoadFormat &&
         load.immediate(ir::kFormat) >> ir::kHalfChannelsShift != 0;
}

bool isTrimmable(const Inst& inst) {
  return isResourceOp(inst.op) && !hasTrait(inst.op, ir::kWrites) && inst.op != Op::ImageGather &&
         inst.access().isPlain() && !hasHalves(inst);
}

class Trimmer {
 public:
  explicit Trimmer(abi::PassContext& ctx)
      : fn_(ctx.fn),
        target_(ctx.target),
        out_(ctx.fn),
        usedDwords_(ctx.scratch.array<uint8_t>(ctx.fn.valueCount())),
        old_(ctx.scratch) {}

  // Backwards, only the phis of loop headers come after what they use.
  void run() {
    for (const Block* block : fn_.blocks) {
      if (!block->isLoopHeader()) continue;
      for (const Inst* phi : block->phis()) noteUses(*phi);
    }
    for (Block* block : std::views::reverse(fn_.blocks)) {
      bool changes = false;
      for (const Inst* inst : std::views::reverse(block->insts)) {
        noteUses(*inst);
        changes |= isTrimmable(*inst) && dwordsToKeep(*inst) != allDwordsOf(*inst);
      }
      if (!changes) continue;
      out_.rewrite(*block, old_);
      for (Inst* inst : old_) isTrimmable(*inst) ? trim(*inst) : void(out_.append(*inst));
    }
  }

 private:
  void noteUses(const Inst& inst) {
    if (inst.op == Op::Unmerge && fn_.typeOf(inst.def()).bits() == 32 && inst.defCount <= 4) {
      for (unsigned n = 0; n < inst.defCount; ++n)
        usedDwords_[inst.use(0).id] |= usedDwords_[inst.def(n).id] != 0 ? 1U << n : 0;
    } else if (inst.op == Op::Bitcast) {
      usedDwords_[inst.use(0).id] |= usedDwords_[inst.def().id];
    } else {
      for (const ir::Operand use : inst.uses()) {
        if (use.isValue()) usedDwords_[use.bits] = kAllDwords;
      }
    }
  }

  unsigned allDwordsOf(const Inst& load) const { return lowBits(fn_.typeOf(load.def()).dwords()); }

  unsigned dwordsToKeep(const Inst& load) const {
    const unsigned all = allDwordsOf(load);
    const unsigned used = usedDwords_[load.def().id] & all;
    if (used == 0) return all;
    if (isImageOp(load.op)) return used;
    const unsigned upToLast = lowBits(std::bit_width(used));
    if (load.op == Op::BufferLoadFormat) return upToLast;
    const unsigned range =
        load.access().isSwizzled ? upToLast : upToLast & ~lowBits(std::countr_zero(used));
    return std::popcount(range) == 3 && !target_.has(isa::Opcode::BUFFER_LOAD_DWORDX3) ? all
                                                                                       : range;
  }

  static void keepChannels(Inst& load, unsigned kept) {
    ir::ImageMode mode = imageModeOf(load);
    for (unsigned rest = mode.channels; rest != 0; rest &= rest - 1, kept >>= 1) {
      if ((kept & 1) == 0) mode.channels &= ~(rest & -rest);
    }
    load.uses()[ir::kImageMode] = ir::Operand::immediate(mode.pack());
  }

  void skipBytes(Inst& load, unsigned bytes) {
    const Value offset = load.use(ir::kBufferOffset);
    const std::optional<uint64_t> known = fn_.constantOf(offset);
    load.uses()[ir::kBufferOffset] =
        known ? fn_.constant(s32, *known + bytes)
              : out_.emit(Op::Add, s32, {offset, fn_.constant(s32, bytes)}, 0, ir::kNoUnsignedWrap);
    ir::MemoryAccess access = load.access();
    access.alignLog2 = std::min<int>(access.alignLog2, std::countr_zero(bytes));
    load.aux = access.toAux();
  }

  // Selection looks through the Merge that stands for the old result.
  void trim(Inst& load) {
    const unsigned kept = dwordsToKeep(load);
    if (kept == allDwordsOf(load)) return void(out_.append(load));
    out_.origin = load.origin;
    if (isImageOp(load.op)) {
      keepChannels(load, kept);
    } else if (kept % 2 == 0) {
      skipBytes(load, 4 * std::countr_zero(kept));
    }
    const Value whole = load.def();
    const unsigned count = std::popcount(kept);
    const Value part = out_.define(out_.append(load), 0, Type::vector(count, s32));
    Inst* split = count == 1 ? nullptr : &out_.inst(Op::Unmerge, count, {part});
    std::array<ir::Operand, 4> pieces;
    const unsigned dwords = fn_.typeOf(whole).dwords();
    for (unsigned n = 0, next = 0; n < dwords; ++n) {
      pieces[n] = (kept >> n & 1) == 0 ? fn_.undef(s32)
                  : count == 1         ? part
                                       : out_.define(*split, next++, s32);
    }
    out_.redefine(out_.inst(Op::Merge, 1, std::span(pieces).first(dwords)), 0, whole);
  }

  ir::Function& fn_;
  const isa::Target& target_;
  ir::Emitter out_;
  std::span<uint8_t> usedDwords_;  // a mask, for a value of up to four
  Vec<Inst*> old_;
};

}  // namespace

void trimLoads(abi::PassContext& ctx) {
  if (ctx.fn.mayUseResources) Trimmer(ctx).run();
}

}  // namespace gcnc::graphics
