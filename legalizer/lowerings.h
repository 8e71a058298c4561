// The actions that rule_table.cc names. Each is a Lowering, and may assume the types of its rules.
#pragma once

#include <array>

#include "gcnc/legalizer/rewriter.h"

namespace gcnc::legalizer {

// The first `Count` operands of `inst`, to be named by a structured binding.
template <typename T, size_t Count>
std::array<T, Count> operandsAs(Builder& builder, const Inst& inst) {
  std::array<T, Count> operands;
  for (unsigned i = 0; i < Count; ++i) operands[i] = builder.operand(inst, i);
  return operands;
}

// The next scalar that selection or a word-by-word lowering handles.
inline Type widened(Type type) { return Type::scalar(type.dwords() * 32); }

// casts.cc
Expr widenWithJunk(Rewriter& r, const Inst& inst);
Expr widenWithZeros(Rewriter& r, const Inst& inst);
Expr widenWithSign(Rewriter& r, const Inst& inst);
Expr widenCompare(Rewriter& r, const Inst& inst);
Expr widenHalf(Rewriter& r, const Inst& inst);
Expr lowerFreeze(Rewriter& r, const Inst& inst);
Expr lowerTruncToBool(Rewriter& r, const Inst& inst);
Expr lowerBoolExtension(Rewriter& r, const Inst& inst);
Expr lowerExtension(Rewriter& r, const Inst& inst);
Expr lowerSExtInReg(Rewriter& r, const Inst& inst);
Expr lowerUnsignedResize(Rewriter& r, const Inst& inst);

// vectors.cc
Expr scalarize(Rewriter& r, const Inst& inst);
Expr lowerMerge(Rewriter& r, const Inst& inst);
Expr lowerUnmerge(Rewriter& r, const Inst& inst);
Expr lowerBuildVector(Rewriter& r, const Inst& inst);
Expr lowerExtractElement(Rewriter& r, const Inst& inst);
Expr lowerInsertElement(Rewriter& r, const Inst& inst);

// integers.cc
Expr resizeShiftAmount(Rewriter& r, const Inst& inst);
Expr lowerFunnelShift32(Rewriter& r, const Inst& inst);
Expr lowerFunnelShift(Rewriter& r, const Inst& inst);
Expr lowerMinMax(Rewriter& r, const Inst& inst);
Expr lowerAbs(Rewriter& r, const Inst& inst);
Expr widenMulHigh(Rewriter& r, const Inst& inst);
Expr lowerSignedMulHigh(Rewriter& r, const Inst& inst);
Expr widenLeadingZeros(Rewriter& r, const Inst& inst);
Expr widenTrailingZeros(Rewriter& r, const Inst& inst);
Expr widenReversal(Rewriter& r, const Inst& inst);
Expr lowerByteSwapWithPerm(Rewriter& r, const Inst& inst);
Expr lowerByteSwapWithRotates(Rewriter& r, const Inst& inst);
Expr lowerBitFieldExtract(Rewriter& r, const Inst& inst);
Expr widenCarry(Rewriter& r, const Inst& inst);
Expr lowerSignedOverflow(Rewriter& r, const Inst& inst);
Expr lowerMulOverflow(Rewriter& r, const Inst& inst);
Expr widenSaturation(Rewriter& r, const Inst& inst);
Expr lowerUnsignedSaturation(Rewriter& r, const Inst& inst);
Expr lowerSignedSaturation(Rewriter& r, const Inst& inst);
Expr lowerShiftSaturation(Rewriter& r, const Inst& inst);

// wide_integers.cc: scalars of whole words
Expr narrowWordwise(Rewriter& r, const Inst& inst);
Expr narrowCarryChain(Rewriter& r, const Inst& inst);
Expr narrowMul(Rewriter& r, const Inst& inst);
Expr narrowMulHigh64(Rewriter& r, const Inst& inst);
Expr narrowMulHigh(Rewriter& r, const Inst& inst);
Expr narrowShift(Rewriter& r, const Inst& inst);
Expr narrowCompare(Rewriter& r, const Inst& inst);
Expr narrowZeroCount(Rewriter& r, const Inst& inst);
Expr narrowPopulationCount(Rewriter& r, const Inst& inst);
Expr narrowReversal(Rewriter& r, const Inst& inst);

// division.cc
Expr lowerDivision(Rewriter& r, const Inst& inst);

// floats.cc
Expr lowerMulAddToFma(Rewriter& r, const Inst& inst);
Expr lowerMulAddUnfused(Rewriter& r, const Inst& inst);
Expr lowerMulAdd32(Rewriter& r, const Inst& inst);
Expr widenHalfFma(Rewriter& r, const Inst& inst);
Expr lowerMinMaxNum(Rewriter& r, const Inst& inst);
Expr lowerMinimumMaximum(Rewriter& r, const Inst& inst);
Expr lowerTrunc64(Rewriter& r, const Inst& inst);
Expr lowerFloorCeil64(Rewriter& r, const Inst& inst);
Expr lowerRint64(Rewriter& r, const Inst& inst);
Expr lowerRound(Rewriter& r, const Inst& inst);
Expr resizeExponent(Rewriter& r, const Inst& inst);
Expr clampHalfExponent(Rewriter& r, const Inst& inst);
Expr lowerFrexp(Rewriter& r, const Inst& inst);
Expr resizeFrexpExp(Rewriter& r, const Inst& inst);
Expr lowerIsFpClass(Rewriter& r, const Inst& inst);
Expr widenHalfClass(Rewriter& r, const Inst& inst);

// float_division.cc
Expr lowerFDiv16(Rewriter& r, const Inst& inst);
Expr lowerFDiv32(Rewriter& r, const Inst& inst);
Expr lowerFDiv64(Rewriter& r, const Inst& inst);
Expr lowerSqrt16(Rewriter& r, const Inst& inst);
Expr lowerSqrt32(Rewriter& r, const Inst& inst);
Expr lowerSqrt64(Rewriter& r, const Inst& inst);

// conversions.cc
Expr lowerHalfToDouble(Rewriter& r, const Inst& inst);
Expr lowerDoubleToHalf(Rewriter& r, const Inst& inst);
Expr widenHalfToInt(Rewriter& r, const Inst& inst);
Expr widenFloatToInt(Rewriter& r, const Inst& inst);
Expr lowerFloatToWideInt(Rewriter& r, const Inst& inst);
Expr lowerSaturatingFloatToInt(Rewriter& r, const Inst& inst);
Expr widenIntToHalf(Rewriter& r, const Inst& inst);
Expr lowerBoolToFloat(Rewriter& r, const Inst& inst);
Expr widenIntToFloat(Rewriter& r, const Inst& inst);
Expr lowerInt64ToFloat(Rewriter& r, const Inst& inst);
Expr lowerWideIntToFloat(Rewriter& r, const Inst& inst);

// transcendental.cc
Expr widenHalfFunction(Rewriter& r, const Inst& inst);
Expr lowerExp2(Rewriter& r, const Inst& inst);
Expr lowerExp32(Rewriter& r, const Inst& inst);
Expr lowerLog2(Rewriter& r, const Inst& inst);
Expr lowerLog32(Rewriter& r, const Inst& inst);
Expr lowerPow32(Rewriter& r, const Inst& inst);
Expr lowerSinCos32(Rewriter& r, const Inst& inst);
// Gives `magnitude`, which is |x| to the power y, the sign or the NaN that a negative x calls for.
Float applySignOfPower(Float magnitude, Float x, Float y);

// transcendental64.cc
Expr lowerExp64(Rewriter& r, const Inst& inst);
Expr lowerLog64(Rewriter& r, const Inst& inst);
Expr lowerPow64(Rewriter& r, const Inst& inst);
Expr lowerSinCos64(Rewriter& r, const Inst& inst);

// memory.cc
// The most bytes, up to `bytes`, that one instruction can move at the access's alignment.
unsigned widestAccess(ir::MemoryAccess access, unsigned bytes, const Conditions& conditions);
Expr lowerExtendingLoad(Rewriter& r, const Inst& inst);
Expr splitLoad(Rewriter& r, const Inst& inst);
Expr splitStore(Rewriter& r, const Inst& inst);
Expr lowerPrivateAtomic(Rewriter& r, const Inst& inst);

// cross_lane.cc
Expr narrowCrossLane(Rewriter& r, const Inst& inst);
Expr resizeBallot(Rewriter& r, const Inst& inst);

// subgroups.cc
Expr lowerReduction(Rewriter& r, const Inst& inst);
Expr lowerBoolReduction(Rewriter& r, const Inst& inst);
Expr lowerShuffle(Rewriter& r, const Inst& inst);
Expr lowerQuadPermute(Rewriter& r, const Inst& inst);
Expr lowerDerivative(Rewriter& r, const Inst& inst);
Expr lowerToOperand(Rewriter& r, const Inst& inst);
Expr lowerToTrue(Rewriter& r, const Inst& inst);

}  // namespace gcnc::legalizer
