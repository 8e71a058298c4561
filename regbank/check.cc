// Holds the banks that a MIR file gives against mapping.cc.
#include "gcnc/ir/diagnostic.h"
#include "gcnc/regbank/mapping.h"
#include "gcnc/regbank/regbank.h"

namespace gcnc::regbank {
namespace {

void checkBanksOf(const ir::Inst& inst, const ir::Function& fn, const isa::Target& target) {
  const auto require = [&](bool holds, std::string_view problem) {
    if (!holds) failAt(fn, inst, ErrorKind::InvalidInput, "{}", problem);
  };
  const auto isInSgpr = [&](ir::Operand operand) {
    return operand.isValue() ? fn.info(operand.value()).bank == Bank::Sgpr
                             : !operand.isRegister() || operand.registerBank() == Bank::Sgpr;
  };
  const bool givesSgpr = inst.defCount != 0 && isInSgpr(inst.defs()[0]);
  for (const ir::Operand def : inst.defs()) {
    if (!def.isValue()) continue;
    const ir::ValueInfo& info = fn.info(def.value());
    require(info.bank == (givesSgpr ? Bank::Sgpr : vectorBankOf(info.type)),
            "its results must all be sgpr, or else vgpr, with vcc for an s1");
  }
  if (inst.op == ir::Op::Copy && inst.defs()[0].isValue() && fn.typeOf(inst.def()) == ir::s1)
    return;
  require(givesSgpr || !alwaysGivesSgpr(inst.op), "its result must be sgpr");
  const bool isScalar = givesSgpr && !alwaysGivesSgpr(inst.op);
  require(!isScalar || inst.op == ir::Op::Copy || hasScalarForm(fn, inst, target),
          "it has no scalar form, so its result cannot be sgpr");
  for (unsigned index = 0; index < inst.useCount; ++index) {
    if ((isScalar || demandOf(inst, index) == Demand::Sgpr) && !isInSgpr(inst.uses()[index]))
      failAt(fn, inst, ErrorKind::InvalidInput, "operand {} must be sgpr", index + 1);
  }
}

}  // namespace

void checkBanks(const abi::PassContext& ctx) {
  for (const ir::Block* block : ctx.fn.blocks) {
    for (const ir::Inst* inst : block->insts) {
      if (isGeneric(inst->op)) checkBanksOf(*inst, ctx.fn, ctx.target);
    }
  }
}

}  // namespace gcnc::regbank
