// What happens to each operation, at each type, on each generation.
#include "gcnc/legalizer/atomics.h"
#include "gcnc/legalizer/lowerings.h"
#include "gcnc/legalizer/rule_builder.h"

namespace gcnc::legalizer {
namespace {

using enum ir::Op;
using enum isa::Gen;

constexpr Sizes kBelow32 = k1 | k16 | kSubWord;
constexpr Sizes kPartWord = kBelow32 | kOdd;  // scalars that end inside a word
constexpr Sizes kManyWords = k64 | kWide;
constexpr Sizes kScalar = kPartWord | k32 | kManyWords;

constexpr Row kByElement = split(kVector, scalarize);
constexpr Row kHalfAsFloat = widen(k16, widenHalf);

// The operand of a comparison or a test, and then its result.
constexpr TypeSlots kByOperand{1, 0};
// The result, and then the second operand.
constexpr TypeSlots kWithAmount{0, 2};
constexpr TypeSlots kByBufferData{4, 0};

bool hasSameSize(const Query& q, const Conditions&) { return q.type.bits() == q.secondType.bits(); }
bool fillsWords(const Query& q, const Conditions&) { return q.type.bits() % 32 == 0; }
bool piecesFillWords(const Query& q, const Conditions&) { return q.secondType.bits() % 32 == 0; }
bool fitsOnePair(const Query& q, const Conditions&) { return q.type.bits() <= 64; }
bool isWideDivision(const Query& q, const Conditions&) { return q.type.elementBits() > 64; }
bool widens16Bit(const Query&, const Conditions& c) { return c.widens16Bit; }
bool hasMad(const Query&, const Conditions& c) { return c.target.has(isa::Feature::MadMac32); }
bool isWaveSized(const Query& q, const Conditions& c) { return q.type.bits() == c.target.waveSize; }

// Vectors whose elements share words are best handled a word at a time. Booleans are not: they
// live in lane masks.
bool isPacked(const Query& q, const Conditions&) {
  return q.type.elementBits() > 1 && q.type.elementBits() % 32 != 0;
}
bool isPackedInOnePair(const Query& q, const Conditions& c) {
  return isPacked(q, c) && fitsOnePair(q, c);
}

bool isBitsOfOnePair(const Query& q, const Conditions& c) {
  return q.type.elementBits() > 1 && fitsOnePair(q, c);
}

bool isMissingDppControl(const Query& q, const Conditions& c) {
  const bool crossesRows = (q.dppControl >= 0x130 && q.dppControl < 0x140) ||
                           q.dppControl == 0x142 || q.dppControl == 0x143;
  return c.target.gen >= Gfx10 ? crossesRows : q.dppControl >= 0x150;
}

bool isFlat(const Query& q, const Conditions&) { return q.access.space == AddressSpace::Flat; }
bool isPrivate(const Query& q, const Conditions&) {
  return q.access.space == AddressSpace::Private;
}

unsigned bytesMoved(const Query& q) {
  return q.access.narrowBytes != 0 ? q.access.narrowBytes : q.type.bytes();
}
bool isSharedAtomic(const Query& q, const Conditions& c) {
  return q.access.ordering != Ordering::NotAtomic && !isPrivate(q, c);
}
bool isBrokenAtomic(const Query& q, const Conditions& c) {
  return isSharedAtomic(q, c) &&
         (bytesMoved(q) > 8 || (uint64_t{1} << q.access.alignLog2) < bytesMoved(q));
}
bool isOneAccess(const Query& q, const Conditions& c) {
  return widestAccess(q.access, bytesMoved(q), c) == bytesMoved(q) && !isBrokenAtomic(q, c) &&
         !(isPrivate(q, c) && q.access.ordering != Ordering::NotAtomic);
}
bool isOneWholeAccess(const Query& q, const Conditions& c) {
  return q.access.narrowBytes == 0 && fillsWords(q, c) && isOneAccess(q, c);
}
bool isOneNarrowAccess(const Query& q, const Conditions& c) {
  const unsigned bits = q.access.narrowBytes * 8;
  return (bits == 8 || bits == 16) && bits <= q.type.bits() && isOneAccess(q, c);
}
bool isOneBufferAccess(const Query& q, const Conditions& c) {
  return fillsWords(q, c) && widestAccess(q.access, bytesMoved(q), c) == bytesMoved(q);
}
bool isOneAtomic(const Query& q, const Conditions& c) {
  return hasAtomicInstruction(q.op, q.type, q.access, c.target);
}

constexpr Row kNoFlat = refuse(kAny, "has no flat address space").before(Gfx7).when(isFlat);
constexpr Row kNoBrokenAtomic =
    refuse(kAny, "has atomic accesses only of up to 8 bytes, at their natural alignment")
        .when(isBrokenAtomic);
// expandToLoops() lowers these, so the walk meets them only if that pass has not run.
constexpr Row kByLoop{
    {.refusal = "needs a loop for this: run the pass expand-loops first", .action = Action::Lower}};

// clang-format off

constexpr void defineStructure(TableBuilder& t) {
  t.define({Constant, Undef, Copy, Phi, Br, BrCond, Return, Unreachable, Trap, Bitcast}, {
    legal(kAny)});
  // Earlier passes remove these, but for the address of a constant table.
  t.define({Argument, Call, ReadVariable, WriteVariable, FrameIndex, GlobalValue, AddrSpaceCast,
            WorkitemIdX, WorkitemIdY, WorkitemIdZ, WorkgroupIdX, WorkgroupIdY, WorkgroupIdZ,
            DispatchPtr, DispatchId, QueuePtr, KernargPtr, ImplicitArgPtr, GroupStaticSize,
            WaveSize, IsShared, IsPrivate}, {
    legal(kAny)});
  t.define({Freeze}, {
    lower(kAny, lowerFreeze)});
  t.define({Merge}, {
    legal(kAny).when(piecesFillWords),
    lower(kAny, lowerMerge)});
  t.define({BuildVector}, {
    legal(kAny).when(piecesFillWords),
    lower(kAny, lowerBuildVector)});
  t.define({Unmerge}, {
    legal(kAny).when(fillsWords),
    lower(kAny, lowerUnmerge)});
  t.define({ExtractElement}, {
    lower(kAny, lowerExtractElement)});
  t.define({InsertElement}, {
    lower(kAny, lowerInsertElement)});
}

constexpr void defineCasts(TableBuilder& t) {
  t.define({Trunc}, {
    kByElement,
    lower(k1, lowerTruncToBool),
    legal(kScalar)});
  t.define({AnyExt}, {
    kByElement,
    lower(kScalar, lowerBoolExtension).with(k1),
    legal(kScalar)});
  t.define({ZExt, SExt}, {
    kByElement,
    legal(k32).with(k1),
    legal(k64).with(k32),
    lower(kScalar, lowerBoolExtension).with(k1),
    lower(kScalar, lowerExtension)});
  t.define({SExtInReg}, {
    kByElement,
    legal(k32),
    lower(kScalar, lowerSExtInReg)});
  t.define({PtrToInt, IntToPtr}, {
    kByElement,
    legal(kScalar).when(hasSameSize),
    lower(kScalar, lowerUnsignedResize)});
  t.define({FPExt}, {
    kByElement,
    lower(k64, lowerHalfToDouble).with(k16),
    legal(k32 | k64)});
  t.define({FPTrunc}, {
    kByElement,
    lower(k16, lowerDoubleToHalf).with(k64),
    legal(k16 | k32)});
  t.define({FPToSI, FPToUI}, {
    kByElement,
    widen(kScalar, widenHalfToInt).with(k16),
    legal(k32),
    widen(kBelow32, widenFloatToInt),
    lower(kOdd | kManyWords, lowerFloatToWideInt)});
  t.define({FPToSISat, FPToUISat}, {
    kByElement,
    lower(kScalar, lowerSaturatingFloatToInt)});
  t.define({SIToFP, UIToFP}, {
    kByElement,
    legal(k32 | k64).with(k32),
    lower(kScalar, lowerBoolToFloat).with(k1),
    widen(k16, widenIntToHalf),
    widen(k32 | k64, widenIntToFloat).with(kPartWord),
    lower(k32 | k64, lowerInt64ToFloat).with(k64),
    lower(k32 | k64, lowerWideIntToFloat).with(kWide)});
}

constexpr void defineArithmetic(TableBuilder& t) {
  t.define({Add, Sub}, {
    kByElement,
    legal(k32 | k64),
    widen(k16, widenWithJunk).from(Gfx8).when(widens16Bit),
    legal(k16).from(Gfx8),
    widen(kPartWord, widenWithJunk),
    narrow(kWide, narrowCarryChain)});
  t.define({Mul}, {
    kByElement,
    legal(k32 | k64),
    widen(k16, widenWithJunk).from(Gfx8).when(widens16Bit),
    legal(k16).from(Gfx8),
    widen(kPartWord, widenWithJunk),
    narrow(kWide, narrowMul)});
  t.define({PtrAdd}, {
    kByElement,
    legal(k32 | k64)});
  t.define({UMulH}, {
    kByElement,
    legal(k32),
    widen(kPartWord, widenMulHigh),
    narrow(k64, narrowMulHigh64),
    narrow(kWide, narrowMulHigh)});
  t.define({SMulH}, {
    kByElement,
    legal(k32),
    widen(kPartWord, widenMulHigh),
    lower(kManyWords, lowerSignedMulHigh)});
  t.define({UDiv, URem}, {
    kByLoop.when(isWideDivision),
    kByElement,
    lower(k32 | k64, lowerDivision),
    widen(kPartWord, widenWithZeros)});
  t.define({SDiv, SRem}, {
    kByLoop.when(isWideDivision),
    kByElement,
    lower(k32 | k64, lowerDivision),
    widen(kPartWord, widenWithSign)});
  t.define({UMin, UMax}, {
    kByElement,
    legal(k32),
    widen(k16, widenWithZeros).from(Gfx8).when(widens16Bit),
    legal(k16).from(Gfx8),
    widen(kPartWord, widenWithZeros),
    lower(kManyWords, lowerMinMax)});
  t.define({SMin, SMax}, {
    kByElement,
    legal(k32),
    widen(k16, widenWithSign).from(Gfx8).when(widens16Bit),
    legal(k16).from(Gfx8),
    widen(kPartWord, widenWithSign),
    lower(kManyWords, lowerMinMax)});
  t.define({Abs}, {
    kByElement,
    legal(k32),
    widen(kPartWord, widenWithSign),
    lower(kManyWords, lowerAbs)});
  t.define({ICmp}, {
    kByElement,
    legal(k32 | k64),
    widen(k16, widenCompare).from(Gfx8).when(widens16Bit),
    legal(k16).from(Gfx8),
    widen(kPartWord, widenCompare),
    narrow(kWide, narrowCompare)}, kByOperand);
}

constexpr void defineOverflow(TableBuilder& t) {
  t.define({UAddO, USubO, UAddE, USubE}, {
    kByElement,
    legal(k32),
    widen(kPartWord, widenCarry),
    narrow(kManyWords, narrowCarryChain)});
  t.define({SAddO, SSubO}, {
    kByElement,
    lower(kScalar, lowerSignedOverflow)});
  t.define({UMulO, SMulO}, {
    kByElement,
    lower(kScalar, lowerMulOverflow)});
  t.define({UAddSat, USubSat}, {
    kByElement,
    legal(k32).from(Gfx8),
    widen(kPartWord, widenSaturation),
    lower(k32 | kManyWords, lowerUnsignedSaturation)});
  t.define({SAddSat, SSubSat}, {
    kByElement,
    legal(k32).from(Gfx9),
    widen(kPartWord, widenSaturation),
    lower(k32 | kManyWords, lowerSignedSaturation)});
  t.define({UShlSat, SShlSat}, {
    kByElement,
    lower(kScalar, lowerShiftSaturation)});
}

constexpr void defineShift(TableBuilder& t, Op op, Lowering widening) {
  t.define({op}, {
    kByElement,
    legal(k32 | k64).with(k32),
    lower(k32 | k64, resizeShiftAmount),
    widen(k16, widening).from(Gfx8).when(widens16Bit),
    legal(k16).with(k16).from(Gfx8),
    lower(k16, resizeShiftAmount).from(Gfx8),
    widen(kPartWord, widening),
    narrow(kWide, narrowShift)}, kWithAmount);
}

constexpr void defineBits(TableBuilder& t) {
  t.define({And, Or, Xor}, {
    legal(kBelow32 | k32 | k64),
    legal(kOdd).when(fitsOnePair),
    legal(kVector).when(isBitsOfOnePair),
    narrow(kVector, narrowWordwise).when(isPacked),
    kByElement,
    narrow(kOdd | kWide, narrowWordwise)});
  t.define({Select}, {
    legal(kBelow32 | k32 | k64),
    legal(kOdd).when(fitsOnePair),
    legal(kVector).with(k1).when(isPackedInOnePair),
    narrow(kVector, narrowWordwise).with(k1).when(isPacked),
    kByElement,
    narrow(kOdd | kWide, narrowWordwise)});
  defineShift(t, Shl, widenWithJunk);
  defineShift(t, LShr, widenWithZeros);
  defineShift(t, AShr, widenWithSign);
  t.define({FShl}, {
    kByElement,
    lower(k32, lowerFunnelShift32),
    lower(kScalar, lowerFunnelShift)});
  t.define({FShr}, {
    kByElement,
    legal(k32),
    lower(kScalar, lowerFunnelShift)});
  t.define({Ctlz, CtlzZeroUndef}, {
    kByElement,
    widen(kPartWord, widenLeadingZeros),
    lower(k32 | kManyWords, narrowZeroCount)});
  t.define({Cttz, CttzZeroUndef}, {
    kByElement,
    widen(kPartWord, widenTrailingZeros),
    lower(k32 | kManyWords, narrowZeroCount)});
  t.define({Ctpop}, {
    kByElement,
    legal(k32),
    widen(kPartWord, widenWithZeros),
    narrow(kManyWords, narrowPopulationCount)});
  t.define({BitReverse}, {
    kByElement,
    legal(k32),
    widen(kPartWord, widenReversal),
    narrow(kManyWords, narrowReversal)});
  t.define({BSwap}, {
    kByElement,
    lower(k16 | k32, lowerByteSwapWithPerm).from(Gfx8),
    lower(k32, lowerByteSwapWithRotates),
    widen(kPartWord, widenReversal),
    narrow(kManyWords, narrowReversal)});
  t.define({Ubfe, Sbfe}, {
    legal(k32),
    lower(k64, lowerBitFieldExtract)});
}

constexpr void defineFloats(TableBuilder& t) {
  t.define({FNeg, FAbs, FCopySign}, {
    kByElement,
    legal(k16 | k32 | k64)});
  t.define({FAdd, FSub, FMul, FCanonicalize, FMinHw, FMaxHw}, {
    kByElement,
    legal(k32 | k64),
    legal(k16).from(Gfx8),
    kHalfAsFloat});
  t.define({FCmp}, {
    kByElement,
    legal(k32 | k64),
    legal(k16).from(Gfx8),
    kHalfAsFloat}, kByOperand);
  t.define({Fma}, {
    kByElement,
    legal(k32 | k64),
    legal(k16).from(Gfx8),
    widen(k16, widenHalfFma)});
  t.define({FMulAdd}, {
    kByElement,
    lower(k32, lowerMulAdd32),
    lower(k16, lowerMulAddUnfused).before(Gfx8),
    lower(k16 | k64, lowerMulAddToFma)});
  t.define({FMinNum, FMaxNum}, {
    kByElement,
    kHalfAsFloat.before(Gfx8),
    lower(k16 | k32 | k64, lowerMinMaxNum)});
  t.define({FMinimum, FMaximum}, {
    kByElement,
    kHalfAsFloat.before(Gfx8),
    lower(k16 | k32 | k64, lowerMinimumMaximum)});
  for (const auto& [op, onGfx6] : {std::pair<Op, Lowering>{FTrunc, lowerTrunc64}, {FRint, lowerRint64},
                                   {FFloor, lowerFloorCeil64}, {FCeil, lowerFloorCeil64}}) {
    t.define({op}, {
      kByElement,
      kHalfAsFloat.before(Gfx8),
      lower(k64, onGfx6).before(Gfx7),
      legal(k16 | k32 | k64)});
  }
  t.define({FRound}, {
    kByElement,
    kHalfAsFloat.before(Gfx8),
    lower(k16 | k32 | k64, lowerRound)});
  t.define({FLdexp}, {
    kByElement,
    legal(k32 | k64).with(k32),
    legal(k16).with(k32).from(Gfx8).after(clampHalfExponent),
    kHalfAsFloat.before(Gfx8),
    lower(k16 | k32 | k64, resizeExponent)}, kWithAmount);
  t.define({FFrexp}, {
    kByElement,
    lower(k16 | k32 | k64, lowerFrexp)});
  t.define({IsFpClass}, {
    kByElement,
    widen(k16, widenHalfClass).before(Gfx8),
    lower(k16 | k32 | k64, lowerIsFpClass)}, kByOperand);
}

constexpr void defineFloatFunctions(TableBuilder& t) {
  t.define({FDiv}, {
    kByElement,
    lower(k16, lowerFDiv16),
    lower(k32, lowerFDiv32),
    lower(k64, lowerFDiv64)});
  t.define({FSqrt}, {
    kByElement,
    lower(k16, lowerSqrt16),
    lower(k32, lowerSqrt32),
    lower(k64, lowerSqrt64)});
  t.define({FExp2}, {
    kByElement,
    kHalfAsFloat.before(Gfx8),
    lower(k16 | k32, lowerExp2),
    lower(k64, lowerExp64)});
  t.define({FExp, FExp10}, {
    kByElement,
    widen(k16, widenHalfFunction),
    lower(k32, lowerExp32),
    lower(k64, lowerExp64)});
  t.define({FLog2}, {
    kByElement,
    kHalfAsFloat.before(Gfx8),
    lower(k16 | k32, lowerLog2),
    lower(k64, lowerLog64)});
  t.define({FLog, FLog10}, {
    kByElement,
    widen(k16, widenHalfFunction),
    lower(k32, lowerLog32),
    lower(k64, lowerLog64)});
  t.define({FPow}, {
    kByElement,
    kHalfAsFloat,
    lower(k32, lowerPow32),
    lower(k64, lowerPow64)});
  t.define({FSin, FCos}, {
    kByElement,
    kHalfAsFloat,
    lower(k32, lowerSinCos32),
    lower(k64, lowerSinCos64)});
}

constexpr void defineMemory(TableBuilder& t) {
  t.define({Load}, {
    kNoFlat,
    legal(kAny).when(isOneWholeAccess),
    kNoBrokenAtomic,
    split(kAny, splitLoad)});
  t.define({ZExtLoad, SExtLoad}, {
    kNoFlat,
    legal(k32).when(isOneNarrowAccess),
    lower(kAny, lowerExtendingLoad)});
  t.define({Store}, {
    kNoFlat,
    legal(kAny).when(isOneWholeAccess),
    legal(k16 | kSubWord | k32).when(isOneNarrowAccess),
    kNoBrokenAtomic,
    split(kAny, splitStore)});
  t.define({AtomicRmw, AtomicCmpXchg}, {
    kNoFlat,
    lower(kAny, lowerPrivateAtomic).when(isPrivate),
    kNoBrokenAtomic,
    legal(kAny).when(isOneAtomic),
    kByLoop});
  t.define({MemCpy, MemMove, MemSet, FRem}, {
    kByLoop});
}

constexpr void defineIntrinsics(TableBuilder& t) {
  t.define({FindHighBit, FindLowBit, FindSignBit, RcpInteger, SetDenormals, GetReg, Fence, Barrier,
            WaveBarrier, FMulLegacy, DivScale, DivFmas, TrigPreop, CubeId, CubeSc, CubeTc, CubeMa,
            PackRtz, PackSnorm, PackUnorm, PackSint, PackUint, PackByte,
            MulU24, MulI24, MulHiU24, MulHiI24,
            AlignByte, Lerp, SadU8, SadHiU8, SadU16, MsadU8, MqsadPk, MbcntLo, MbcntHi, Swizzle,
            InterpMov, InterpP1, InterpP2, Export, ExportPacked}, {
    legal(kAny)});
  t.define({QsadPk, MqsadU32}, {
    legal(kAny).from(Gfx7)});
  t.define({Perm, Permute, BPermute, InterpP1F16, InterpP2F16}, {
    legal(kAny).from(Gfx8)});
  t.define({FMad}, {
    legal(k32).when(hasMad)});
  t.define({Rcp, Rsq, SqrtHw, Fract, FrexpMant, DivFixup}, {
    legal(k32 | k64),
    legal(k16).from(Gfx8)});
  t.define({Exp2Hw, Log2Hw, SinHw, CosHw}, {
    legal(k32),
    legal(k16).from(Gfx8)});
  t.define({FMed3}, {
    legal(k32),
    legal(k16).from(Gfx9),
    kHalfAsFloat});
  t.define({Class}, {
    legal(k32 | k64),
    legal(k16).from(Gfx8)}, kByOperand);
  t.define({FrexpExp}, {
    legal(k32 | k64).with(k32),
    legal(k16).with(k16).from(Gfx8),
    lower(k32 | k64, resizeFrexpExp),
    lower(k16, resizeFrexpExp).from(Gfx8)}, kByOperand);
}

constexpr void defineCrossLane(TableBuilder& t) {
  t.define({Ballot}, {
    legal(kScalar).when(isWaveSized),
    lower(kScalar, resizeBallot)});
  t.define({ReadFirstLane, ReadLane, WriteLane, SetInactive, WholeWave}, {
    legal(k32),
    narrow(kAny, narrowCrossLane)});
  t.define({MovDpp, UpdateDpp}, {
    refuse(kAny, "lacks this DPP control").from(Gfx8).when(isMissingDppControl),
    legal(k32).from(Gfx8),
    narrow(kAny, narrowCrossLane).from(Gfx8)});
  t.define({Permlane16, PermlaneX16}, {
    legal(k32).from(Gfx10),
    narrow(kAny, narrowCrossLane).from(Gfx10)});
  t.define({Reduce, InclusiveScan, ExclusiveScan}, {
    kByElement,
    lower(k1, lowerBoolReduction),
    lower(kScalar, lowerReduction)});
  t.define({Shuffle, ShuffleXor}, {
    lower(kAny, lowerShuffle)});
  t.define({QuadPermute}, {
    lower(kAny, lowerQuadPermute)});
}

constexpr void defineGraphics(TableBuilder& t) {
  t.define({BufferLoad}, {
    legal(kAny).when(isOneBufferAccess),
    split(kAny, splitLoad)});
  t.define({BufferStore}, {
    legal(kAny).when(isOneBufferAccess),
    split(kAny, splitStore)}, kByBufferData);
  t.define({BufferAtomic, ImageAtomic}, {
    legal(kAny).when(isOneAtomic),
    kByLoop});
  t.define({BufferCmpXchg, BufferLoadFormat, BufferStoreFormat, ImageLoad, ImageStore, ImageCmpXchg,
            ImageSize, ImageSample, ImageGather, ImageLod, QuadAny}, {
    legal(kAny)});
  t.define({Derivative}, {
    lower(kAny, lowerDerivative)});
  // Helper lanes are there by now, or the stage has none.
  t.define({WholeQuad, SoftWholeQuad}, {
    lower(kAny, lowerToOperand)});
  t.define({WasLive, IsLive}, {
    lower(kAny, lowerToTrue)});
  t.define({Kill, Demote}, {
    refuse(kAny, "can kill lanes only in a pixel shader")});
  t.define({Output}, {
    refuse(kAny, "has outputs only in vertex and pixel shaders")});
}

// clang-format on

constexpr TableBuilder kBuilt = [] {
  TableBuilder t;
  for (const auto define :
       {defineStructure, defineCasts, defineArithmetic, defineOverflow, defineBits, defineFloats,
        defineFloatFunctions, defineMemory, defineIntrinsics, defineCrossLane, defineGraphics}) {
    define(t);
  }
  return t;
}();
static_assert(kBuilt.definesEachOpOnce(), "each row of ops.def needs its rules here");

}  // namespace

constexpr RuleTable kRuleTable = kBuilt.table;

}  // namespace gcnc::legalizer
