// The algebraic rewrites. A rule returns a value equal to the instruction's result, or none; it may
// also change the operands in place. Constants have been folded, and moved to the right.
// rewriter.cc says which rule applies where.
#pragma once

#include <cstdint>
#include <optional>

#include "gcnc/ir/function.h"
#include "gcnc/opt/rewriter.h"

namespace gcnc::opt {

struct Candidate {
  ir::Value operator[](unsigned index) const { return inst.use(index); }

  ir::Inst& inst;  // its result may not be named yet
  Type type;
  unsigned width;
  ir::BitFacts facts;
};

using Rule = ir::Value (*)(Rewriter&, const Candidate&);

// rules_integer.cc
ir::Value simplifyAdd(Rewriter& r, const Candidate& c);
ir::Value simplifySub(Rewriter& r, const Candidate& c);
ir::Value simplifyMul(Rewriter& r, const Candidate& c);
ir::Value simplifyDivision(Rewriter& r, const Candidate& c);
ir::Value simplifyPtrAdd(Rewriter& r, const Candidate& c);
ir::Value simplifyAnd(Rewriter& r, const Candidate& c);
ir::Value simplifyOr(Rewriter& r, const Candidate& c);
ir::Value simplifyXor(Rewriter& r, const Candidate& c);
ir::Value simplifyShift(Rewriter& r, const Candidate& c);
ir::Value simplifyAbs(Rewriter& r, const Candidate& c);

// rules_compare.cc
ir::Value simplifyICmp(Rewriter& r, const Candidate& c);
ir::Value simplifyMinMax(Rewriter& r, const Candidate& c);
ir::Value simplifySelect(Rewriter& r, const Candidate& c);

// rules_width.cc
ir::Value simplifyTrunc(Rewriter& r, const Candidate& c);
ir::Value simplifyExtension(Rewriter& r, const Candidate& c);
ir::Value simplifySExtInReg(Rewriter& r, const Candidate& c);
// Computes a 64-bit result with 32-bit operations, if one half is known or comes for free.
ir::Value narrowWide(Rewriter& r, const Candidate& c);
inline ir::Value narrow(Rewriter& r, const Candidate& c) {
  return c.width == 64 && r.isSame(c.type, ir::s64) ? narrowWide(r, c) : ir::Value{};
}
// A value of the same type and with the same `count` low bits, without needless masks.
ir::Value forLowBits(const Rewriter& r, ir::Value value, unsigned count);

// rules_pieces.cc
ir::Value simplifyReinterpretation(Rewriter& r, const Candidate& c);
ir::Value simplifyMerge(Rewriter& r, const Candidate& c);
ir::Value simplifyExtractElement(Rewriter& r, const Candidate& c);
ir::Value simplifyInsertElement(Rewriter& r, const Candidate& c);
// The bits of `whole` from `offset` on, if they can be had without taking it apart.
ir::Value pieceOf(Rewriter& r, ir::Value whole, unsigned offset, Type type);

// rules_float.cc
ir::Value simplifySign(Rewriter& r, const Candidate& c);
ir::Value simplifyFloatSum(Rewriter& r, const Candidate& c);
ir::Value simplifyFMul(Rewriter& r, const Candidate& c);
ir::Value simplifyFMulAdd(Rewriter& r, const Candidate& c);
ir::Value simplifyFDiv(Rewriter& r, const Candidate& c);
ir::Value simplifyFCanonicalize(Rewriter& r, const Candidate& c);
ir::Value simplifyFCmp(Rewriter& r, const Candidate& c);

}  // namespace gcnc::opt
