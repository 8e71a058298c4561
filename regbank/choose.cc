#include "gcnc/regbank/choose.h"

#include <algorithm>
#include <ranges>

#include "gcnc/regbank/mapping.h"
#include "gcnc/support/bits.h"

namespace gcnc::regbank {
namespace {

using ir::Block;
using ir::Inst;
using ir::Op;
using ir::Operand;
using ir::Value;

// In operations moved to the scalar unit: what one readfirstlane must gain to be worth it.
constexpr unsigned kReadFirstLaneCost = 4;
// A phi that is still in an SGPR after these gets its VGPR operands through readfirstlane.
constexpr unsigned kWalksPerLoopNest = 3;

// What the users of a uniform value make of it.
struct Usage {
  uint8_t scalarGain = 0;  // operations that can be scalar if it is in an SGPR
  bool isWantedInVgpr = false;
  bool isAcceptedInSgpr = false;
};

class Chooser {
 public:
  explicit Chooser(abi::PassContext& ctx) : fn_(ctx.fn), target_(ctx.target) {
    if (ctx.options.usesGreedyBanks) {
      usages_ = ctx.scratch.array<Usage>(fn_.valueCount());
      surveyUsers();
    }
  }

  void run() {
    for (uint32_t index = 0; index < fn_.blocks.size();) {
      const ir::Loop* nest = fn_.blocks[index]->loop;
      const uint32_t end = nest != nullptr ? nest->latch->index + 1 : index + 1;
      for (unsigned walk = 1; chooseIn(index, end, walk < kWalksPerLoopNest); ++walk) {
      }
      index = end;
    }
  }

 private:
  bool canBeScalar(const Inst& inst) const {
    return isGeneric(inst.op) && inst.defCount != 0 && inst.defs()[0].isValue() &&
           !fn_.info(inst.def()).isDivergent && hasScalarForm(fn_, inst, target_);
  }

  void surveyUsers() {
    for (const Block* block : std::views::reverse(fn_.blocks)) {
      for (const Inst* inst : std::views::reverse(block->insts)) survey(*inst);
    }
  }

  void survey(const Inst& inst) {
    const bool isScalar = canBeScalar(inst);
    for (unsigned index = 0; index < inst.useCount; ++index) {
      const Operand use = inst.uses()[index];
      if (!use.isValue() || fn_.info(use.value()).isDivergent) continue;
      Usage& usage = usages_[use.bits];
      const Demand demand = inst.op == Op::Phi ? Demand::Vgpr : demandOf(inst, index);
      (demand == Demand::Vgpr && !isScalar ? usage.isWantedInVgpr : usage.isAcceptedInSgpr) = true;
      unsigned gain = isScalar ? 1 + usages_[inst.def().id].scalarGain : 0;
      if (demand == Demand::Sgpr) gain = kReadFirstLaneCost;
      usage.scalarGain = std::min(usage.scalarGain + gain, kReadFirstLaneCost);
    }
  }

  // Returns true if a phi at a loop header has left the SGPRs, so that its users must be revisited.
  bool chooseIn(uint32_t first, uint32_t end, bool mayRevisit) {
    bool hasMovedPhi = false;
    for (uint32_t index = first; index < end; ++index) {
      const Block& block = *fn_.blocks[index];
      for (const Inst* inst : block.insts) choose(*inst);
      if (mayRevisit && block.loop != nullptr && block.loop->latch == &block) {
        for (const Inst* phi : block.loop->header->phis()) hasMovedPhi |= choose(*phi);
      }
    }
    return hasMovedPhi;
  }

  // A choice only ever moves from scalar to vector. Returns true if it does.
  bool choose(const Inst& inst) {
    if (inst.defCount == 0 || !inst.defs()[0].isValue() || !isGeneric(inst.op)) return false;
    if (fn_.info(inst.def()).bank > Bank::Sgpr) return false;
    const bool isScalar = alwaysGivesSgpr(inst.op) || (canBeScalar(inst) && prefersScalar(inst));
    for (const Operand def : inst.defs()) {
      ir::ValueInfo& info = fn_.info(def.value());
      info.bank = isScalar ? Bank::Sgpr : vectorBankOf(info.type);
    }
    return !isScalar;
  }

  bool prefersScalar(const Inst& inst) const {
    unsigned readCost = 0;
    for (const Operand use : inst.uses()) {
      if (!use.isValue()) continue;
      const ir::ValueInfo& info = fn_.info(use.value());
      if (info.bank == Bank::Vcc) return false;
      if (info.bank == Bank::Vgpr) readCost += info.type.dwords() * kReadFirstLaneCost;
    }
    if (usages_.empty()) return readCost == 0;
    const Usage usage = usages_[inst.def().id];
    if (readCost != 0) return inst.op != Op::Phi && usage.scalarGain >= readCost;
    return !usage.isWantedInVgpr || usage.isAcceptedInSgpr || !isOneVectorInstruction(inst);
  }

  // Whether the vector form is a single instruction that can read all operands where they are.
  bool isOneVectorInstruction(const Inst& inst) const {
    if (fn_.typeOf(inst.def()).bits() != 32) return false;
    switch (inst.op) {
      case Op::Add:
      case Op::Sub:
      case Op::And:
      case Op::Or:
      case Op::Xor:
      case Op::Shl:
      case Op::LShr:
      case Op::AShr: break;
      default: return false;
    }
    const auto isSmallConstant = [&](Operand use) {
      const std::optional<uint64_t> bits = fn_.constantOf(use.value());
      return bits && signExtend(*bits, 32) >= -16 && signExtend(*bits, 32) <= 64;
    };
    return target_.gen >= isa::Gen::Gfx10 || std::ranges::any_of(inst.uses(), isSmallConstant);
  }

  ir::Function& fn_;
  const isa::Target& target_;
  std::span<Usage> usages_;  // empty in fast mode
};

}  // namespace

void chooseBanks(abi::PassContext& ctx) { Chooser(ctx).run(); }

}  // namespace gcnc::regbank
