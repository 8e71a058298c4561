// Operations that are one machine instruction with the same operands.
#include <array>
#include <bit>

#include "gcnc/isel/routines.h"

namespace gcnc::isel {
namespace {

using enum Opcode;

constexpr Opcode kNone = Invalid;

// Opcodes for operands of 16, 32 and 64 bits.
using BySize = std::array<Opcode, 3>;

struct Row {
  Op op;
  BySize vector;
  Opcode scalar32 = kNone;
  Opcode scalar64 = kNone;
};

// clang-format off
constexpr Row kRows[] = {
  // Where a chip has only the reversed form of a shift, or no carry-less addition, see below.
  {Op::Add,         {V_ADD_U16,     V_ADD_U32,     kNone},         S_ADD_I32},
  {Op::Sub,         {V_SUB_U16,     V_SUB_U32,     kNone},         S_SUB_I32},
  {Op::Mul,         {V_MUL_LO_U16,  V_MUL_LO_U32,  kNone},         S_MUL_I32},
  {Op::UMulH,       {kNone,         V_MUL_HI_U32,  kNone},         S_MUL_HI_U32},
  {Op::SMulH,       {kNone,         V_MUL_HI_I32,  kNone},         S_MUL_HI_I32},
  {Op::And,         {kNone,         V_AND_B32,     kNone},         S_AND_B32,  S_AND_B64},
  {Op::Or,          {kNone,         V_OR_B32,      kNone},         S_OR_B32,   S_OR_B64},
  {Op::Xor,         {kNone,         V_XOR_B32,     kNone},         S_XOR_B32,  S_XOR_B64},
  {Op::Shl,         {V_LSHLREV_B16, V_LSHLREV_B32, V_LSHLREV_B64}, S_LSHL_B32, S_LSHL_B64},
  {Op::LShr,        {V_LSHRREV_B16, V_LSHRREV_B32, V_LSHRREV_B64}, S_LSHR_B32, S_LSHR_B64},
  {Op::AShr,        {V_ASHRREV_I16, V_ASHRREV_I32, V_ASHRREV_I64}, S_ASHR_I32, S_ASHR_I64},
  {Op::SMin,        {V_MIN_I16,     V_MIN_I32,     kNone},         S_MIN_I32},
  {Op::SMax,        {V_MAX_I16,     V_MAX_I32,     kNone},         S_MAX_I32},
  {Op::UMin,        {V_MIN_U16,     V_MIN_U32,     kNone},         S_MIN_U32},
  {Op::UMax,        {V_MAX_U16,     V_MAX_U32,     kNone},         S_MAX_U32},
  {Op::BitReverse,  {kNone,         V_BFREV_B32,   kNone},         S_BREV_B32},
  {Op::FindHighBit, {kNone,         V_FFBH_U32,    kNone},         S_FLBIT_I32_B32},
  {Op::FindLowBit,  {kNone,         V_FFBL_B32,    kNone},         S_FF1_I32_B32},
  {Op::FindSignBit, {kNone,         V_FFBH_I32,    kNone},         S_FLBIT_I32},

  {Op::FAdd,        {V_ADD_F16,           V_ADD_F32,           V_ADD_F64}},
  {Op::FMul,        {V_MUL_F16,           V_MUL_F32,           V_MUL_F64}},
  {Op::Fma,         {V_FMA_F16,           V_FMA_F32,           V_FMA_F64}},
  {Op::FMad,        {kNone,               V_MAD_F32,           kNone}},
  {Op::FMinHw,      {V_MIN_F16,           V_MIN_F32,           V_MIN_F64}},
  {Op::FMaxHw,      {V_MAX_F16,           V_MAX_F32,           V_MAX_F64}},
  {Op::FLdexp,      {V_LDEXP_F16,         V_LDEXP_F32,         V_LDEXP_F64}},
  {Op::FFloor,      {V_FLOOR_F16,         V_FLOOR_F32,         V_FLOOR_F64}},
  {Op::FCeil,       {V_CEIL_F16,          V_CEIL_F32,          V_CEIL_F64}},
  {Op::FTrunc,      {V_TRUNC_F16,         V_TRUNC_F32,         V_TRUNC_F64}},
  {Op::FRint,       {V_RNDNE_F16,         V_RNDNE_F32,         V_RNDNE_F64}},
  {Op::Fract,       {V_FRACT_F16,         V_FRACT_F32,         V_FRACT_F64}},
  {Op::Rcp,         {V_RCP_F16,           V_RCP_F32,           V_RCP_F64}},
  {Op::RcpInteger,  {kNone,               V_RCP_IFLAG_F32,     kNone}},
  {Op::Rsq,         {V_RSQ_F16,           V_RSQ_F32,           V_RSQ_F64}},
  {Op::SqrtHw,      {V_SQRT_F16,          V_SQRT_F32,          V_SQRT_F64}},
  {Op::Exp2Hw,      {V_EXP_F16,           V_EXP_F32,           kNone}},
  {Op::Log2Hw,      {V_LOG_F16,           V_LOG_F32,           kNone}},
  {Op::SinHw,       {V_SIN_F16,           V_SIN_F32,           kNone}},
  {Op::CosHw,       {V_COS_F16,           V_COS_F32,           kNone}},
  {Op::FrexpMant,   {V_FREXP_MANT_F16,    V_FREXP_MANT_F32,    V_FREXP_MANT_F64}},
  {Op::FrexpExp,    {V_FREXP_EXP_I16_F16, V_FREXP_EXP_I32_F32, V_FREXP_EXP_I32_F64}},
  {Op::Class,       {V_CMP_CLASS_F16,     V_CMP_CLASS_F32,     V_CMP_CLASS_F64}},
  {Op::FMed3,       {V_MED3_F16,          V_MED3_F32,          kNone}},
  {Op::DivFixup,    {V_DIV_FIXUP_F16,     V_DIV_FIXUP_F32,     V_DIV_FIXUP_F64}},
  {Op::TrigPreop,   {kNone,               kNone,               V_TRIG_PREOP_F64}},

  {Op::FMulLegacy,  {kNone, V_MUL_LEGACY_F32,     kNone}},
  {Op::CubeId,      {kNone, V_CUBEID_F32,         kNone}},
  {Op::CubeSc,      {kNone, V_CUBESC_F32,         kNone}},
  {Op::CubeTc,      {kNone, V_CUBETC_F32,         kNone}},
  {Op::CubeMa,      {kNone, V_CUBEMA_F32,         kNone}},
  {Op::PackRtz,     {kNone, V_CVT_PKRTZ_F16_F32,  kNone}},
  {Op::PackSnorm,   {kNone, V_CVT_PKNORM_I16_F32, kNone}},
  {Op::PackUnorm,   {kNone, V_CVT_PKNORM_U16_F32, kNone}},
  {Op::PackSint,    {kNone, V_CVT_PK_I16_I32,     kNone}},
  {Op::PackUint,    {kNone, V_CVT_PK_U16_U32,     kNone}},
  {Op::PackByte,    {kNone, V_CVT_PK_U8_F32,      kNone}},
  {Op::FShr,        {kNone, V_ALIGNBIT_B32,       kNone}},
  {Op::Ubfe,        {kNone, V_BFE_U32,            kNone}},
  {Op::Sbfe,        {kNone, V_BFE_I32,            kNone}},
  {Op::MulU24,      {kNone, V_MUL_U32_U24,        kNone}},
  {Op::MulI24,      {kNone, V_MUL_I32_I24,        kNone}},
  {Op::MulHiU24,    {kNone, V_MUL_HI_U32_U24,     kNone}},
  {Op::MulHiI24,    {kNone, V_MUL_HI_I32_I24,     kNone}},
  {Op::AlignByte,   {kNone, V_ALIGNBYTE_B32,      kNone}},
  {Op::Perm,        {kNone, V_PERM_B32,           kNone}},
  {Op::Lerp,        {kNone, V_LERP_U8,            kNone}},
  {Op::MbcntLo,     {kNone, V_MBCNT_LO_U32_B32,   kNone}},
  {Op::MbcntHi,     {kNone, V_MBCNT_HI_U32_B32,   kNone}},
  {Op::SadU8,       {kNone, V_SAD_U8,             kNone}},
  {Op::SadHiU8,     {kNone, V_SAD_HI_U8,          kNone}},
  {Op::SadU16,      {kNone, V_SAD_U16,            kNone}},
  {Op::MsadU8,      {kNone, V_MSAD_U8,            kNone}},
  {Op::QsadPk,      {kNone, kNone,                V_QSAD_PK_U16_U8}},
  {Op::MqsadPk,     {kNone, kNone,                V_MQSAD_PK_U16_U8}},
  {Op::MqsadU32,    {kNone, kNone,                V_MQSAD_U32_U8}},
};
// clang-format on

// What stands in for an opcode on the chips that lack it.
constexpr Opcode olderFormOf(Opcode opcode) {
  switch (opcode) {
    case V_ADD_U32: return V_ADD_CO_U32;
    case V_SUB_U32: return V_SUB_CO_U32;
    case V_LSHLREV_B64: return V_LSHL_B64;
    case V_LSHRREV_B64: return V_LSHR_B64;
    case V_ASHRREV_I64: return V_ASHR_I64;
    default: return kNone;
  }
}

constexpr uint8_t kNoRow = UINT8_MAX;

constexpr auto kRowOfOp = [] {
  std::array<uint8_t, ir::kGenericOpCount> indices{};
  indices.fill(kNoRow);
  for (size_t index = 0; index < std::size(kRows); ++index) {
    indices[static_cast<unsigned>(kRows[index].op)] = index;
  }
  return indices;
}();

}  // namespace

Value emitDirect(Selector& s, Op op, unsigned bits, bool isScalar, List<Value> operands) {
  const uint8_t index = kRowOfOp[static_cast<unsigned>(op)];
  if (index == kNoRow || (bits != 16 && bits != 32 && bits != 64)) return {};
  const Row& row = kRows[index];
  if (isScalar) return s.salu(bits == 64 ? row.scalar64 : row.scalar32, operands);

  Opcode opcode = row.vector[std::countr_zero(bits) - 4];
  const bool isShift = op == Op::Shl || op == Op::LShr || op == Op::AShr;
  if (opcode == kNone) return {};
  if (s.target.has(opcode)) {
    if (isShift) return s.valu(opcode, {operands[1], operands[0]});
  } else {
    opcode = olderFormOf(opcode);
    if (opcode == kNone) return {};
  }
  std::array<Source, 3> sources;
  for (unsigned slot = 0; slot < operands.size(); ++slot) {
    const bool isFloat = isa::isFloat(infoOf(opcode).src[slot].kind);
    sources[slot] = isFloat ? s.floatSource(operands[slot]) : operands[slot];
  }
  return s.valu(opcode, std::span(sources).first(operands.size()));
}

Value selectDirect(Selector& s, const Inst& inst) {
  std::array<Value, 3> operands;
  if (inst.useCount == 0 || inst.useCount > operands.size() || inst.defCount != 1) return {};
  for (unsigned index = 0; index < inst.useCount; ++index) operands[index] = inst.use(index);
  return emitDirect(s, inst.op, s.bitsOf(inst.use(0)), s.isScalar(inst.def()),
                    std::span(operands).first(inst.useCount));
}

}  // namespace gcnc::isel
