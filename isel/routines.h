// The selection routines. Each emits the code for one generic instruction and returns the machine
// value of its result, or binds its results itself if it has several.
#pragma once

#include "gcnc/isel/selector.h"

namespace gcnc::isel {

// direct.cc: operations that are one instruction with the same operands. No value if `inst` is not
// one of them.
Value selectDirect(Selector& s, const Inst& inst);
Value emitDirect(Selector& s, Op op, unsigned bits, bool isScalar, List<Value> operands);

// integer.cc
Value selectInteger(Selector& s, const Inst& inst);
Value selectLogic(Selector& s, const Inst& inst);
Value selectExtension(Selector& s, const Inst& inst);
Value selectBitField(Selector& s, const Inst& inst);
Value selectSaturating(Selector& s, const Inst& inst);
// The low `bits` of a scalar register, extended to 32.
Value extendScalar(Selector& s, Value value, unsigned bits, bool isSigned);

// wide_integer.cc
Value selectWideInteger(Selector& s, const Inst& inst);
void selectCarry(Selector& s, const Inst& inst);

// boolean.cc
Value selectCompare(Selector& s, const Inst& inst, bool isNegated = false);
Value selectSelect(Selector& s, Value result, Value condition, Value ifTrue, Value ifFalse);
void selectBranch(Selector& s, const Inst& inst);
// Makes SCC equal a uniform boolean, or its negation, in which case it returns true.
bool loadScc(Selector& s, Value condition);
// The boolean that SCC holds now, as a lane mask.
Value saveScc(Selector& s);

// float.cc
Value selectFloatAdd(Selector& s, const Inst& inst);
Value selectFloatMultiply(Selector& s, const Inst& inst);
Value selectFloatMinMax(Selector& s, const Inst& inst);
Value selectSignOperation(Selector& s, const Inst& inst);
Value selectConversion(Selector& s, const Inst& inst);
void selectDivScale(Selector& s, const Inst& inst);
Value selectDivFmas(Selector& s, const Inst& inst);
void selectSetDenormals(Selector& s, const Inst& inst);

// memory.cc
Value selectAccess(Selector& s, const Inst& inst);

// buffers.cc
Value selectBufferAccess(Selector& s, const Inst& inst);
// These two are for images too. A compare-and-swap's data is the new value, then the expected.
Value writtenData(Selector& s, const Inst& inst);
Modifiers resourcePolicyOf(const Selector& s, const Inst& inst, bool hasResult);

// images.cc
Value selectImageAccess(Selector& s, const Inst& inst);

// memory_model.cc
uint16_t memoryFlagsOf(ir::MemoryAccess access);
Modifiers cachePolicyOf(const Selector& s, const Inst& inst);
void emitOrderingBefore(Selector& s, const Inst& inst);
void emitOrderingAfter(Selector& s, const Inst& inst);

// lanes.cc
Value selectCrossLane(Selector& s, const Inst& inst);

// graphics.cc
Value selectInterpolation(Selector& s, const Inst& inst);
void selectExport(Selector& s, const Inst& inst);
Value selectQuadAny(Selector& s, const Inst& inst);

}  // namespace gcnc::isel
