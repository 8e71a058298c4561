#include "gcnc/amdgcn/isa/target.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "gcnc/amdgcn/isa/constants.h"
#include "gcnc/amdgcn/isa/fields.h"
#include "gcnc/support/error.h"

namespace gcnc::isa {
namespace {

using enum Opcode;
using enum OperandKind;

TEST(Chips, AreFoundByNameAliasAndNumber) {
  for (const ChipInfo& row : kChips) {
    EXPECT_EQ(row.name, fmt::format("gfx{:x}", static_cast<unsigned>(row.chip)));
    EXPECT_EQ(&chipNamed(row.name), &row);
    EXPECT_EQ(&chipInfo(row.chip), &row);
  }
  EXPECT_EQ(chipNamed("polaris11").chip, Chip::Gfx803);
}

TEST(Chips, OthersAreRefusedWithAListOfOurs) {
  for (const char* name : {"gfx908", "gfx90a", "gfx942", "gfx950", "gfx1100", ""}) {
    try {
      chipNamed(name);
      ADD_FAILURE() << name;
    } catch (const CompileError& error) {
      EXPECT_EQ(error.kind, ErrorKind::Unsupported);
      EXPECT_THAT(error.message, testing::ContainsRegex("gfx600/tahiti.*gfx1036"));
    }
  }
  EXPECT_THROW(chipInfo(static_cast<Chip>(0x908)), CompileError);
}

TEST(Occupancy, MatchesKnownFigures) {
  const Target vega(Chip::Gfx900);
  EXPECT_EQ(vega.wavesForVgprs(24), 10U);
  EXPECT_EQ(vega.wavesForVgprs(25), 9U);
  EXPECT_EQ(vega.wavesForVgprs(129), 1U);
  EXPECT_EQ(vega.wavesForSgprs(80), 10U);
  EXPECT_EQ(vega.wavesForSgprs(81), 8U);
  EXPECT_EQ(vega.wavesForLds(32768, 256), 2U);
  EXPECT_EQ(vega.wavesForWorkgroup(1024), 4U);
  EXPECT_EQ(Target(Chip::Gfx600).wavesForSgprs(49), 9U);
  EXPECT_EQ(Target(Chip::Gfx802).wavesForSgprs(10), 8U);
  EXPECT_EQ(Target(Chip::Gfx1010).wavesForVgprs(48), 20U);
  EXPECT_EQ(Target(Chip::Gfx1030).wavesForVgprs(65), 12U);
}

TEST(Occupancy, RegisterLimitsAreItsInverse) {
  for (const ChipInfo& row : kChips) {
    const Target target(row);
    for (unsigned waves = 1; waves <= target.maxWaves(); ++waves) {
      const unsigned vgprs = target.maxVgprsForWaves(waves);
      EXPECT_GE(target.wavesForVgprs(vgprs), waves);
      EXPECT_TRUE(vgprs == kVgprCount || target.wavesForVgprs(vgprs + 1) < waves);
      if (target.has(Feature::SgprInitBug)) continue;
      EXPECT_GE(target.wavesForSgprs(target.maxSgprsForWaves(waves, 6) + 6), waves);
    }
  }
}

TEST(Opcodes, ComparisonsFollowTheirPredicates) {
  EXPECT_EQ(vectorCompare(FloatPredicate::Olt, 32), V_CMP_LT_F32);
  EXPECT_EQ(vectorCompare(FloatPredicate::Oge, 16), V_CMP_GE_F16);
  EXPECT_EQ(vectorCompare(FloatPredicate::One, 64), V_CMP_LG_F64);
  EXPECT_EQ(vectorCompare(FloatPredicate::Uno, 32), V_CMP_U_F32);
  EXPECT_EQ(vectorCompare(FloatPredicate::Ugt, 32), V_CMP_NLE_F32);
  EXPECT_EQ(vectorCompare(FloatPredicate::Une, 32), V_CMP_NEQ_F32);
  const char* const conditions[] = {"eq_u", "ne_u", "gt_u", "ge_u", "lt_u",
                                    "le_u", "gt_i", "ge_i", "lt_i", "le_i"};
  for (unsigned index = 0; index < std::size(conditions); ++index) {
    const auto predicate = static_cast<IntPredicate>(index);
    for (const unsigned bits : {16, 32, 64}) {
      EXPECT_EQ(nameOf(vectorCompare(predicate, bits)),
                fmt::format("v_cmp_{}{}", conditions[index], bits));
    }
    EXPECT_EQ(
        nameOf(scalarCompare(predicate, 32)),
        fmt::format("s_cmp_{}32", predicate == IntPredicate::Ne ? "lg_u" : conditions[index]));
  }
  EXPECT_EQ(scalarCompare(IntPredicate::Ult, 64), Invalid);
}

TEST(Opcodes, SwappingTwiceGivesTheSameOneAndNamesAreUnique) {
  for (unsigned row = 0; row < kOpcodeCount; ++row) {
    const auto opcode = static_cast<Opcode>(row);
    const OpcodeInfo& info = infoOf(opcode);
    EXPECT_EQ(opcodeNamed(nameOf(opcode)), opcode);
    if (info.swapped == Invalid) continue;
    EXPECT_EQ(infoOf(info.swapped).swapped, opcode) << nameOf(opcode);
    EXPECT_EQ(info.src[0].kind, infoOf(info.swapped).src[1].kind) << nameOf(opcode);
  }
  EXPECT_EQ(opcodeNamed("S_ENDPGM"), S_ENDPGM);
  EXPECT_EQ(opcodeNamed("s_endpgm_"), std::nullopt);
}

TEST(Constants, InlineOnesDependOnTheOperand) {
  const Target vega(Chip::Gfx900);
  const Reg one(kFirstFloatCode + 2, 1);
  EXPECT_EQ(inlineConstant(0x3f800000, B32, vega), one);
  EXPECT_EQ(inlineConstant(0x3c00, F16, vega), one);
  EXPECT_EQ(inlineConstant(0x3c00, B16, vega), std::nullopt);
  EXPECT_EQ(inlineConstant(0x3c003c00, V2F16, vega), std::nullopt);
  EXPECT_EQ(inlineConstant(0x3f800000, F64, vega), std::nullopt);
  EXPECT_EQ(inlineConstant(0xfff0, B16, vega), Reg::integer(-16));
  EXPECT_EQ(inlineConstant(0xffffffff, B64, vega), std::nullopt);
  EXPECT_EQ(inlineConstant(65, B32, vega), std::nullopt);
  EXPECT_EQ(inlineConstant(0x3e22f983, F32, Target(Chip::Gfx701)), std::nullopt);
  for (const OperandKind kind : {B32, B64, F16, F32, F64, V2F16, V2B16}) {
    for (unsigned code = 0; code < kFirstVgprCode; ++code) {
      const Reg constant(code, dwordsOf(kind, 2));
      if (!constant.isInlineConstant()) continue;
      EXPECT_EQ(inlineConstant(inlineValue(constant, kind, vega), kind, vega), constant);
    }
  }
}

TEST(Constants, A64BitLiteralIsExtendedOrIsTheHighHalf) {
  const Target vega(Chip::Gfx900);
  EXPECT_EQ(literalFor(0x4009000000000000, F64, vega), 0x40090000U);
  EXPECT_EQ(literalFor(0x4009000000000001, F64, vega), std::nullopt);
  EXPECT_EQ(literalFor(-1000, I64, vega), static_cast<uint32_t>(-1000));
  EXPECT_EQ(literalFor(0x80000000, I64, vega), std::nullopt);
  EXPECT_EQ(literalFor(1000, B64, vega), 1000U);
  EXPECT_EQ(literalFor(-1000, B64, vega), std::nullopt);
}

TEST(Fields, WaitCountsSaturateAtEachGenerationsMaximum) {
  EXPECT_EQ((Waitcnt{.vm = 20}.pack(Gen::Gfx8)), 0x0f7f);
  EXPECT_EQ((Waitcnt{.vm = 20}.pack(Gen::Gfx9)), 0x4f74);
  EXPECT_EQ((Waitcnt{.lgkm = 0}.pack(Gen::Gfx10)), 0xc07f);
  EXPECT_EQ(Waitcnt::unpack(0x4f74, Gen::Gfx9), Waitcnt{.vm = 20});
}

}  // namespace
}  // namespace gcnc::isa
