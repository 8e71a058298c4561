// Comparisons, selects and conditional branches.
//
// Every boolean is a lane mask. A scalar comparison is followed by an s_cselect that makes one,
// but its users first look whether SCC still holds the answer, or compare again, so that the mask
// is mostly left unused.
#include "gcnc/ir/predicates.h"
#include "gcnc/ir/wave_path.h"
#include "gcnc/isel/routines.h"

namespace gcnc::isel {
namespace {

using enum Opcode;

// Returns true if SCC ends up as the negation.
bool emitScalarCompare(Selector& s, const Inst& inst, IntPredicate predicate) {
  Value a = inst.use(0);
  Value b = inst.use(1);
  const unsigned bits = s.bitsOf(a);
  if (bits == 64 && !s.target.has(S_CMP_EQ_U64)) {
    s.salu(S_XOR_B64, {a, b});
    return predicate == IntPredicate::Eq;
  }
  if (bits == 16) {
    a = extendScalar(s, a, 16, predicate >= IntPredicate::Sgt);
    b = extendScalar(s, b, 16, predicate >= IntPredicate::Sgt);
  }
  s.salu(isa::scalarCompare(predicate, bits == 64 ? 64 : 32), {a, b});
  return false;
}

Value maskFromScc(Selector& s, bool isNegated) {
  const Value ones = s.fn.constant(s1, 1);
  const Value zeros = s.fn.constant(s1, 0);
  const Opcode select = s.maskOpcode(S_CSELECT_B32, S_CSELECT_B64);
  return isNegated ? s.salu(select, {zeros, ones}) : s.sccHolds = s.salu(select, {ones, zeros});
}

Value selectMasks(Selector& s, Value condition, Value ifTrue, Value ifFalse) {
  const Value taken = s.salu(s.maskOpcode(S_AND_B32, S_AND_B64), {ifTrue, condition});
  const Value others = s.salu(s.maskOpcode(S_ANDN2_B32, S_ANDN2_B64), {ifFalse, condition});
  return s.salu(s.maskOpcode(S_OR_B32, S_OR_B64), {taken, others});
}

Value selectPerLane(Selector& s, Value condition, Source ifTrue, Source ifFalse) {
  const bool isSame = s.get(ifTrue.value) == s.get(ifFalse.value) && !ifTrue.neg && !ifTrue.abs &&
                      !ifFalse.neg && !ifFalse.abs;
  return isSame ? ifTrue.value : s.valu(V_CNDMASK_B32, {ifFalse, ifTrue, condition});
}

}  // namespace

Value saveScc(Selector& s) { return maskFromScc(s, false); }

bool loadScc(Selector& s, Value condition) {
  bool isNegated = false;
  while (s.sccHolds != s.get(condition)) {
    if (const Value operand = s.matchNot(condition)) {
      condition = operand;
      isNegated = !isNegated;
      continue;
    }
    const Inst* compare = s.match(condition, Op::ICmp);
    if (!s.isScalar(condition)) {
      s.salu(s.maskOpcode(S_AND_B32, S_AND_B64), {condition, s.exec()});
    } else if (compare != nullptr && s.bitsOf(compare->use(0)) != 16) {
      if (emitScalarCompare(s, *compare, compare->intPredicate())) return !isNegated;
    } else {
      s.salu(S_CMP_LG_U32, {s.low(condition), s.constant(0)});
    }
    s.sccHolds = s.get(condition);
  }
  return isNegated;
}

Value selectCompare(Selector& s, const Inst& inst, bool isNegated) {
  const Value a = inst.use(0);
  const Value b = inst.use(1);
  if (inst.op == Op::FCmp) {
    const FloatPredicate predicate =
        isNegated ? ir::inverseOf(inst.floatPredicate()) : inst.floatPredicate();
    return s.valu(isa::vectorCompare(predicate, s.bitsOf(a)), {s.floatSource(a), s.floatSource(b)});
  }
  const IntPredicate predicate =
      isNegated ? ir::inverseOf(inst.intPredicate()) : inst.intPredicate();
  if (s.isScalar(inst.def())) return maskFromScc(s, emitScalarCompare(s, inst, predicate));
  return s.valu(isa::vectorCompare(predicate, s.bitsOf(a)), {a, b});
}

Value selectSelect(Selector& s, Value result, Value condition, Value ifTrue, Value ifFalse) {
  const bool isMask = s.fn.typeOf(result) == s1;
  const unsigned bits = isMask ? s.target.waveSize : s.bitsOf(result);
  if (s.isScalar(result) || (isMask && s.isScalar(condition))) {
    if (loadScc(s, condition)) std::swap(ifTrue, ifFalse);
    return s.salu(bits > 32 ? S_CSELECT_B64 : S_CSELECT_B32, {ifTrue, ifFalse});
  }
  if (const Value operand = s.matchNot(condition)) {
    condition = operand;
    std::swap(ifTrue, ifFalse);
  }
  if (isMask) return selectMasks(s, condition, ifTrue, ifFalse);
  if (bits == 32) return selectPerLane(s, condition, s.floatSource(ifTrue), s.floatSource(ifFalse));
  if (bits < 32) return selectPerLane(s, condition, ifTrue, ifFalse);
  return s.merge(Bank::Vgpr, {selectPerLane(s, condition, s.low(ifTrue), s.low(ifFalse)),
                              selectPerLane(s, condition, s.high(ifTrue), s.high(ifFalse))});
}

void selectBranch(Selector& s, const Inst& inst) {
  Value condition = inst.use(0);
  if (!s.fn.info(condition).isDivergent) {
    s.emitEffect(loadScc(s, condition) ? S_CBRANCH_SCC0 : S_CBRANCH_SCC1);
    return;
  }
  bool isNegated = false;
  if (const Value operand = s.matchNot(condition)) {
    condition = operand;
    isNegated = true;
  }
  // s_and_saveexec needs the mask of the lanes that go on.
  const ir::Block& block = s.block();
  const unsigned nearer = ir::nearerSuccessor(block);
  if (isNegated != (nearer == 1) && block.succs[nearer]->index > block.index) {
    for (const Op op : {Op::ICmp, Op::FCmp}) {
      const Inst* compare = s.matchOnlyUse(condition, op);
      if (compare == nullptr || compare->block != &block) continue;
      condition = selectCompare(s, *compare, true);
      isNegated = !isNegated;
      break;
    }
  }
  s.emit(Op::BrCond, Type(), Bank::None, {s.inSgpr(condition)}, isNegated ? 1 : 0);
}

}  // namespace gcnc::isel
