// The legality table, the bank mapping and the encoder, through the public API.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <span>

#include "gcnc/api/gcnc.h"
#include "gcnc/tests/support/commands.h"

namespace gcnc {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using enum Chip;
using O = MachineOperand;

Legality legality(const OperationQuery& query, Chip chip) {
  return legalityOf(query, {.chip = chip}).value();
}

TEST(Legality, DependsOnTypeAndChip) {
  EXPECT_EQ(legality({Operation::Add, Type::i32()}, Gfx600), Legality::Legal);
  EXPECT_EQ(legality({Operation::Add, Type::i16()}, Gfx600), Legality::Widen);
  EXPECT_EQ(legality({Operation::Add, Type::i16()}, Gfx803), Legality::Legal);
  EXPECT_EQ(legality({Operation::Mul, Type::scalar(96)}, Gfx900), Legality::Narrow);
  EXPECT_EQ(legality({Operation::Shl, Type::i64()}, Gfx900), Legality::Legal);
  EXPECT_EQ(legality({Operation::FAdd, Type::vector(4, Type::f32())}, Gfx900), Legality::Split);
  EXPECT_EQ(legality({Operation::UDiv, Type::i32()}, Gfx900), Legality::Lower);
  EXPECT_EQ(legality({Operation::FPExt, Type::f64(), Type::f32()}, Gfx900), Legality::Legal);
  EXPECT_EQ(legality({Operation::QsadPk, Type::i64()}, Gfx600), Legality::Unsupported);
  const OperationQuery load{Operation::Load, Type::i64(), Type::pointer(AddressSpace::Local), 8};
  EXPECT_EQ(legality(load, Gfx600), Legality::Legal);
  EXPECT_EQ(legality({load.operation, load.type, load.sourceType, 1}, Gfx600), Legality::Split);
}

TEST(Legality, EveryOperationHasAnAnswerAndNothingElseHas) {
  const Type pointer = Type::pointer(AddressSpace::Global);
  for (unsigned number = 0; number < 256; ++number) {
    const OperationQuery query{static_cast<Operation>(number), Type::i32(), pointer};
    const bool isOperation = query.operation <= Operation::WholeQuad;
    const absl::StatusOr<Legality> answer = legalityOf(query, {.chip = Gfx1030});
    ASSERT_EQ(answer.ok(), isOperation) << number;
    EXPECT_EQ(bankMappingOf(query, {.chip = Gfx1030}).ok(),
              isOperation && *answer == Legality::Legal);
  }
  EXPECT_THAT(legalityOf({Operation::Add}, {.chip = Gfx900}).status().ToString(),
              HasSubstr("valid type"));
  EXPECT_THAT(legalityOf({Operation::ZExt, Type::i64()}, {.chip = Gfx900}).status().ToString(),
              HasSubstr("sourceType"));
}

TEST(BankMapping, SaysWhatEachOperandMustBe) {
  using enum OperandBank;
  const auto mapping = [](const OperationQuery& query, Chip chip = Gfx803) {
    return bankMappingOf(query, {.chip = chip}).value();
  };
  EXPECT_EQ(mapping({Operation::InterpP2, Type::f32()}),
            (BankMapping{false, {Bank::Vgpr}, {Vgpr, Vgpr, Immediate, Immediate, Sgpr}}));
  EXPECT_EQ(mapping({Operation::UAddE, Type::i32()}),
            (BankMapping{true, {Bank::Vgpr, Bank::Vcc}, {SgprOrVgpr, SgprOrVgpr, Vcc}}));
  EXPECT_THAT(mapping({Operation::And, Type::i1()}).operands, ElementsAre(Vcc, Vcc));
  EXPECT_THAT(mapping({Operation::ReadLane, Type::i32()}).results, ElementsAre(Bank::Sgpr));
  EXPECT_FALSE(mapping({Operation::UMulH, Type::i32()}).hasScalarForm);
  EXPECT_TRUE(mapping({Operation::UMulH, Type::i32()}, Gfx900).hasScalarForm);
  EXPECT_TRUE(
      mapping({Operation::Load, Type::i32(), Type::pointer(AddressSpace::Constant)}).hasScalarForm);
  EXPECT_EQ(mapping({Operation::Load, Type::i32(), Type::pointer(AddressSpace::Local)}),
            (BankMapping{false, {Bank::Vgpr}, {Vgpr}}));
}

TEST(Encoder, GivesLlvmsBytesForTheSameText) {
  const auto s = O::sgpr;
  const auto v = O::vgpr;
  struct Case {
    Chip chip;
    std::string text;
    MachineInstruction instruction;
  };
  const Case cases[] = {
      {Gfx600, "s_andn2_b64 s[0:1], exec, vcc", {"s_andn2_b64", {s(0), O::exec(), O::vcc()}}},
      {Gfx803, "s_mov_b32 m0, 0x12345", {"s_mov_b32", {O::m0(), O::constant(0x12345)}}},
      {Gfx900, "s_addk_i32 s3, 0x10", {"s_addk_i32", {s(3)}, 16}},
      {Gfx900, "s_cmp_lt_i32 s1, -16", {"s_cmp_lt_i32", {s(1), O::constant(-16)}}},
      {Gfx1030, "s_endpgm", {"s_endpgm"}},
      {Gfx900, "s_load_dwordx4 s[4:7], s[0:1], 0x20", {"s_load_dwordx4", {s(4), s(0)}, 32}},
      {Gfx600, "v_add_f32_e32 v0, 0.5, v1", {"v_add_f32", {v(0), O::f32(0.5), v(1)}}},
      {Gfx600, "v_add_f32_e64 v0, v1, s2", {"v_add_f32", {v(0), v(1), s(2)}}},
      {Gfx900,
       "v_mul_f64 v[0:1], -|v[2:3]|, 4.0 div:2",
       {.mnemonic = "v_mul_f64",
        .operands = {v(0), v(2).abs().neg(), O::f64(4)},
        .outputModifier = OutputModifier::Half}},
      {Gfx803, "v_add_u32_e32 v0, vcc, v1, v2", {"v_add_u32", {v(0), O::vcc(), v(1), v(2)}}},
      {Gfx900, "v_add_u32_e64 v0, v1, v2", {"v_add_u32_e64", {v(0), v(1), v(2)}}},
      {Gfx900, "v_mac_f32_e32 v0, v1, v2", {"v_mac_f32", {v(0), v(1), v(2)}}},
      {Gfx900,
       "v_madak_f32 v0, v1, v2, 0x3f800000",
       {"v_madak_f32", {v(0), v(1), v(2), O::f32(1)}}},
      {Gfx900, "v_pk_add_u16 v0, v1, v2", {"v_pk_add_u16", {v(0), v(1), v(2)}}},
      {Gfx1010,
       "v_cmp_eq_u32_e64 s5, v1, 0x1234",
       {"v_cmp_eq_u32", {s(5), v(1), O::constant(0x1234)}}},
      {Gfx701, "v_div_fmas_f32 v0, v1, v2, v3", {"v_div_fmas_f32", {v(0), v(1), v(2), v(3)}}},
      {Gfx803,
       "v_interp_p2_f32_e32 v0, v1, attr3.z",
       {.mnemonic = "v_interp_p2_f32", .operands = {v(0), v(1)}, .attribute = 3, .channel = 2}},
      {Gfx701,
       "ds_read2_b32 v[0:1], v2 offset0:1 offset1:5",
       {.mnemonic = "ds_read2_b32", .operands = {v(0), v(2)}, .offset0 = 1, .offset1 = 5}},
      {Gfx600,
       "buffer_atomic_add v1, v[2:3], s[4:7], 0 addr64 offset:8 glc",
       {.mnemonic = "buffer_atomic_add",
        .operands = {v(1), v(2), s(4), O::constant(0)},
        .immediate = 8,
        .glc = true,
        .addr64 = true}},
      {Gfx900,
       "global_store_dword v0, v1, s[2:3] offset:-4",
       {"global_store_dword", {v(0), v(1), s(2)}, -4}},
      {Gfx1030,
       "global_load_dwordx2 v[0:1], v[2:3], off",
       {"global_load_dwordx2", {v(0), v(2), O::off()}}},
      {Gfx900,
       "exp pos0 v0, off, v2, v3 done",
       {.mnemonic = "exp",
        .operands = {v(0), O::off(), v(2), v(3)},
        .immediate = 12,
        .done = true}},
  };
  for (const Case& c : cases) {
    const absl::StatusOr<EncodedInstruction> encoded =
        encodeInstruction(c.instruction, {.chip = c.chip});
    ASSERT_TRUE(encoded.ok()) << c.text << ": " << encoded.status();
    EXPECT_EQ(encoded->text, c.text);
    const test::CommandResult llvm =
        test::runCommand(fmt::format("llvm-mc-22 -triple=amdgcn -mcpu=gfx{:x} -show-encoding",
                                     static_cast<int>(c.chip)),
                         c.text);
    std::string bytes;
    for (const std::byte byte : std::as_bytes(std::span(encoded->words)))
      bytes += fmt::format("{}{:#04x}", bytes.empty() ? "" : ",", static_cast<int>(byte));
    EXPECT_THAT(llvm.output, HasSubstr("[" + bytes + "]"));
  }
}

TEST(Encoder, RefusesWhatTheChipWouldMisread) {
  const auto error = [](const MachineInstruction& instruction, Chip chip = Gfx900) {
    return std::string(encodeInstruction(instruction, {.chip = chip}).status().message());
  };
  const O v0 = O::vgpr(0);
  EXPECT_THAT(error({"v_frobnicate"}), HasSubstr("there is no instruction"));
  EXPECT_THAT(error({"v_lshl_b64", {v0, v0, v0}}), HasSubstr("gfx900 has no instruction"));
  EXPECT_THAT(error({"v_mov_b32", {v0}}), HasSubstr("takes 2 operands, not 1"));
  EXPECT_THAT(error({"v_mov_b32", {O::vgpr(256), v0}}), HasSubstr("there is no v256"));
  EXPECT_THAT(error({"v_mov_b32", {v0, O::constant(int64_t{1} << 40)}}), HasSubstr("no constant"));
  EXPECT_THAT(error({"v_fma_f32_e32", {v0, v0, v0, v0}}), HasSubstr("no such form"));
  EXPECT_THAT(error({"s_add_u32", {O::sgpr(0), O::constant(100), O::constant(200)}}),
              HasSubstr("one literal"));
  const MachineInstruction twoScalars{"v_add_f32", {v0, O::sgpr(0), O::sgpr(1)}};
  EXPECT_NE(error(twoScalars), "");
  EXPECT_EQ(error(twoScalars, Gfx1010), "");
  EXPECT_NE(error({"s_mov_b64", {O::sgpr(1), O::sgpr(2)}}), "");
  EXPECT_NE(error({"v_mov_b32", {v0, O::off()}}), "");
}

}  // namespace
}  // namespace gcnc
