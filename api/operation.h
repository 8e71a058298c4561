// The operations that the tables of tables.h know. Builder has a method for each, which says what
// it does. New ones are added at the end.
#pragma once

#include <cstdint>

namespace gcnc {

// clang-format off
enum class Operation : uint8_t {
  Add, Sub, Mul, UMulH, SMulH, UDiv, SDiv, URem, SRem, And, Or, Xor, Shl, LShr, AShr, FShl, FShr,
  SMin, SMax, UMin, UMax, Abs, Ctlz, Cttz, Ctpop, BSwap, BitReverse, Ubfe, Sbfe, FindSignBit,
  UAddO, USubO, SAddO, SSubO, UMulO, SMulO, UAddE, USubE,
  UAddSat, USubSat, SAddSat, SSubSat, UShlSat, SShlSat,
  MulU24, MulI24, MulHiU24, MulHiI24, AlignByte, Perm, Lerp,
  SadU8, SadHiU8, SadU16, MsadU8, QsadPk, MqsadPk, MqsadU32,

  FAdd, FSub, FMul, FDiv, FRem, Fma, FMulAdd, FNeg, FAbs, FCopySign, FCanonicalize, FSqrt,
  FFloor, FCeil, FTrunc, FRint, FRound, FMinNum, FMaxNum, FMinimum, FMaximum, FLdexp, FFrexp,
  FExp2, FExp, FExp10, FLog2, FLog, FLog10, FPow, FSin, FCos,
  Rcp, Rsq, SqrtHw, Exp2Hw, Log2Hw, SinHw, CosHw, Fract, FMed3, FMulLegacy,
  DivScale, DivFmas, DivFixup, TrigPreop, CubeId, CubeSc, CubeTc, CubeMa,
  PackRtz, PackSnorm, PackUnorm, PackSint, PackUint,

  ICmp, FCmp, IsFpClass, Select, Freeze,
  Bitcast, Trunc, ZExt, SExt, FPExt, FPTrunc, FPToSI, FPToUI, FPToSISat, FPToUISat, SIToFP, UIToFP,
  PtrToInt, IntToPtr, AddrSpaceCast, PtrAdd, Load, Store,
  IsShared, IsPrivate,

  Ballot, ReadFirstLane, ReadLane, WriteLane, MbcntLo, MbcntHi, UpdateDpp, Swizzle,
  Permute, BPermute, Permlane16, PermlaneX16, SetInactive, WholeWave,
  InterpMov, InterpP1, InterpP2, InterpP1F16, InterpP2F16, Export, ExportPacked,
  Reduce, InclusiveScan, ExclusiveScan, Shuffle, ShuffleXor, QuadPermute, WholeQuad,
};
// clang-format on

}  // namespace gcnc
