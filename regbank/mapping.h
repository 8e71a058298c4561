// Which banks each legal operation takes and gives.
//
// An operation has a vector form, a scalar form, or both. The scalar form takes and gives SGPRs
// only. The vector form gives VGPRs, or VCC for an s1, and makes a demand of each operand.
#pragma once

#include "gcnc/amdgcn/isa/target.h"
#include "gcnc/ir/function.h"

namespace gcnc::regbank {

enum class Demand : char {
  Either = 'e',  // selection keeps to the constant bus
  Vgpr = 'v',
  Sgpr = 's',  // the value must be uniform; from a VGPR it is read with readfirstlane
};

// `bits` is the size of the result, or of a comparison's operands.
bool hasScalarForm(ir::Op op, unsigned bits, const isa::Target& target);
// The same for one instruction, whose predicate, constants or memory may rule the form out.
bool hasScalarForm(const ir::Function& fn, const ir::Inst& inst, const isa::Target& target);

// True for operations that read across lanes and give one result for the wave.
inline bool alwaysGivesSgpr(ir::Op op) { return hasTrait(op, ir::kUniform); }

Demand demandOf(ir::Op op, unsigned operand);
// The same for one instruction, whose address space or fixed registers may ask for more.
Demand demandOf(const ir::Inst& inst, unsigned operand);

inline Bank vectorBankOf(Type type) { return type == ir::s1 ? Bank::Vcc : Bank::Vgpr; }

}  // namespace gcnc::regbank
