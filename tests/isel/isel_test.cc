// What selection makes of small routines. Each also runs on the six chips.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <sstream>

#include "gcnc/tests/support/back_end.h"

namespace gcnc::test {
namespace {

struct Row {
  Routine routine;
  // Pieces of text that the code has, or with a `!` lacks. "gfx7+" and "gfx9-" limit those that
  // follow to the generations from 7 on, and before 9.
  std::string expected;
};

// A shader returns integers in SGPRs; a function returns everything in VGPRs.
std::string listingOf(const Routine& routine, const Settings& settings) {
  const bool isUniform = countOf(routine.parameters, "inreg") == countOf(routine.parameters, "%");
  return Compiled(routine.standalone(isUniform ? "amdgpu_vs" : ""), settings).listing();
}

void expectSelected(const std::vector<Row>& rows) {
  for (const Row& row : rows) {
    SCOPED_TRACE(row.routine.standalone());
    EXPECT_EQ(failureOnAnyChip(row.routine), "");
    for (const Chip chip : kSixChips) {
      const std::string code = "\n" + listingOf(row.routine, {chip, false, {.verifies = true}});
      const int generation = 6 + static_cast<int>(isa::chipInfo(chip).gen);
      bool applies = true;
      std::istringstream words(row.expected);
      for (std::string word; words >> word;) {
        if (word.starts_with("gfx")) {
          applies = (generation >= std::stoi(word.substr(3))) == word.ends_with('+');
        } else if (applies) {
          const bool isAbsent = word[0] == '!';
          std::string piece = word.substr(isAbsent ? 1 : 0);
          if (piece.starts_with("v_")) piece.insert(0, "\n");
          EXPECT_EQ(countOf(code, piece) == 0, isAbsent)
              << word << " on " << isa::chipInfo(chip).name << "\n"
              << code;
        }
      }
    }
  }
}

TEST(Selection, ShiftsOfEveryWidthAndMixOfBanks) {
  const struct {
    const char* op;
    const char* stem;
    char kind;
  } shifts[] = {{"shl", "lshl", 'b'}, {"lshr", "lshr", 'b'}, {"ashr", "ashr", 'i'}};
  std::vector<Row> rows;
  for (const auto& [op, stem, kind] : shifts) {
    for (const unsigned bits : {32, 64}) {
      for (unsigned banks = 0; banks < 4; ++banks) {
        const char* expected = banks == 3   ? "s_{0}_{1}{2} !v_"
                               : bits == 32 ? "gfx8- v_{0} gfx8+ v_{0}rev_{1}32"
                                            : "gfx8- v_{0}_{1}64 gfx8+ v_{0}rev_{1}64";
        rows.push_back(
            {{fmt::format("i{}", bits),
              fmt::format("i{0}{1} %x, i{0}{2} %y", bits, (banks & 1) != 0 ? " inreg" : "",
                          (banks & 2) != 0 ? " inreg" : ""),
              fmt::format("%n = and i{0} %y, {1} | %r = {2} i{0} %x, %n", bits, bits - 1, op)},
             fmt::format(fmt::runtime(expected), stem, kind, bits)});
      }
    }
  }
  expectSelected(rows);
}

// clang-format off
TEST(Selection, ANotFoldsIntoScalarLogic) {
  std::vector<Row> rows;
  for (const auto& [op, negated] : {std::pair{"and", "nand"}, {"or", "nor"}}) {
    for (const auto& [type, size] : {std::pair{"i16", 32}, {"i32", 32}, {"i64", 64}, {"<2 x i32>", 64}, {"<2 x i16>", 32}}) {
      const auto add = [&](std::string_view body, std::string_view expected) {
        const std::string allOnes = type[0] == '<' ? fmt::format("splat ({:.3} -1)", type + 5) : "-1";
        rows.push_back({{type, fmt::format("{0} inreg %a, {0} inreg %b, {0} inreg %c", type),
                         fmt::format(fmt::runtime(body), op, type, allOnes)},
                        fmt::format(fmt::runtime(expected), op, size, negated)});
      };
      add("%n = xor {1} %b, {2} | %r = {0} {1} %a, %n", "s_{0}n2_b{1} !s_not !s_xor gfx8+ !0xffff");
      add("%n = xor {1} %a, {2} | %r = {0} {1} %n, %b", "s_{0}n2_b{1} !s_not !s_xor gfx8+ !0xffff");
      // The fold is free, so it is made even if the `not` has other users.
      add("%n = xor {1} %a, {2} | %x = {0} {1} %n, %b | %y = {0} {1} %c, %n | %r = sub {1} %x, %y", "s_{0}n2_b{1} !s_not !s_{0}_b64");
      add("%x = {0} {1} %a, %b | %r = xor {1} %x, {2}", "s_{2}_b{1} !s_not");
    }
  }
  rows.push_back({{"i32", "i32 inreg %a, i32 inreg %b", "%n = xor i32 %a, -1 | %x = and i32 %n, %b | %r = mul i32 %x, %n"}, "s_andn2_b32 !v_"});
  rows.push_back({{"i16", "i16 %a, i16 inreg %b", "%n = xor i16 %b, -1 | %r = and i16 %a, %n"}, "!s_andn2 v_"});
  expectSelected(rows);
}

TEST(Selection, WideArithmeticIsACarryChain) {
  expectSelected({
    {{"i96", "i96 %a, i96 %b", "%r = add i96 %a, %b"}, "!v_cmp !v_cndmask gfx10- v_addc_ gfx10+ v_add_co_ci_"},
    {{"i96", "i96 %a, i96 %b", "%r = sub i96 %a, %b"}, "!v_cmp !v_cndmask gfx10- v_subb gfx10+ _co_ci_"},
    {{"i96", "i96 %a, i96 %b", "%r = mul i96 %a, %b"}, "v_mul_lo_u32"},
    {{"i96", "i96 inreg %a, i96 inreg %b", "%r = add i96 %a, %b"}, "s_addc_u32 !v_"},
    {{"i96", "i96 inreg %a, i96 inreg %b", "%r = sub i96 %a, %b"}, "s_subb_u32 !v_"},
    {{"i96", "i96 inreg %a, i96 inreg %b", "%r = mul i96 %a, %b"}, "gfx9- v_m gfx9+ s_mul_hi_u32 !v_"},
    {{"i64", "i32 %a, i32 %b, i64 %c", "%x = zext i32 %a to i64 | %y = zext i32 %b to i64 | %p = mul i64 %x, %y | %r = add i64 %p, %c"}, "gfx7+ v_mad_u64_u32"},
  });
}

TEST(Selection, SumsOfAbsoluteDifferences) {
  const struct {
    const char* name;
    const char* window;
    const char* sum;
    const char* mnemonic;
    Chip first = Chip::Gfx600;
  } sads[] = {
    {"sad.u8", "i32", "i32", "v_sad_u8"},
    {"sad.hi.u8", "i32", "i32", "v_sad_hi_u8"},
    {"sad.u16", "i32", "i32", "v_sad_u16"},
    {"msad.u8", "i32", "i32", "v_msad_u8"},
    {"mqsad.pk.u16.u8", "i64", "i64", "v_mqsad_pk_u16_u8"},
    {"qsad.pk.u16.u8", "i64", "i64", "v_qsad_pk_u16_u8", Chip::Gfx700},
    {"mqsad.u32.u8", "i64", "<4 x i32>", "v_mqsad_u32_u8", Chip::Gfx700},
  };
  for (const auto& sad : sads) {
    for (const auto& [bank, operands] : {std::pair{"", "i32 %block, {} %sum"}, {" inreg", "i32 %block, {} %sum"}, {"", "i32 1000, {} zeroinitializer"}}) {
      const Routine routine{
          sad.sum, fmt::format("{0}{2} %window, i32{2} %block, {1}{2} %sum", sad.window, sad.sum, bank),
          fmt::format("%r = call {} @llvm.amdgcn.{}({} %window, {})", sad.sum, sad.name, sad.window, fmt::format(fmt::runtime(operands), sad.sum))};
      for (const Chip chip : kSixChips) {
        SCOPED_TRACE(fmt::format("{} on {}", routine.body, isa::chipInfo(chip).name));
        if (chip < sad.first) {
          EXPECT_NE(countOf(failureOf(routine, {chip}), sad.name), 0);
        } else {
          EXPECT_EQ(failureOf(routine, {chip}), "");
          EXPECT_EQ(countOf(Compiled(routine.kernel(), {chip}).listing(), sad.mnemonic), 1);
        }
      }
    }
  }
}

TEST(Selection, FoldsModifiersAndConstantsIntoOperands) {
  expectSelected({
    {{"float", "float %a, float %b", "%n = fneg float %a | %m = call float @llvm.fabs(float %b) | %r = fmul float %n, %m"}, "| !v_xor !v_and"},
    {{"double", "double %a, double %b", "%r = fsub double %a, %b"}, "-v[ !v_xor"},
    {{"float", "float %a", "%r = fmul float %a, 4.0"}, "!0x !_mov"},
    {{"float", "float %a", "%r = fmul float %a, 3.0"}, "0x40400000 !_mov"},
    {{"float", "float %a", "%r = fmul float %a, 0x3FC45F3060000000"}, "gfx8- 0x3e22f983 gfx8+ !0x"},
    {{"i32", "i32 %a", "%r = xor i32 %a, -16"}, "!0x !_mov"},
    {{"i32", "i32 %a, i32 %b", "%r = call i32 @llvm.amdgcn.sad.u8(i32 %a, i32 %b, i32 100000)"}, "gfx10- _mov gfx10+ !_mov"},
    {{"float", "float inreg %a, float inreg %b, float %c", "%r = call float @llvm.amdgcn.fmed3(float %a, float %b, float %c)"}, "gfx10- v_mov gfx10+ !v_mov"},
  });
}

TEST(Selection, FusesOnlyWhatKeepsTheResult) {
  expectSelected({
    {{"i32", "i32 %a, i32 %b, i32 %c", "%x = add i32 %a, %b | %r = add i32 %x, %c"}, "gfx9+ v_add3_u32"},
    {{"i32", "i32 %a, i32 %b", "%x = shl i32 %a, 3 | %r = add i32 %x, %b"}, "gfx9+ v_lshl_add_u32"},
    {{"i32", "i32 %a, i32 %b", "%x = lshr i32 %a, 8 | %y = lshr i32 %b, 8 | %r = mul i32 %x, %y"}, "_u24 !v_mul_lo"},
    {{"i32", "i32 %a, i32 %b", "%x = lshr i32 %a, 7 | %y = lshr i32 %b, 8 | %r = mul i32 %x, %y"}, "!_u24"},
    {{"float", "float %a, float %b, float %c", "%x = fmul float %a, %b | %r = fadd float %x, %c"}, "!v_fma !v_ma"},
  });
}

TEST(Selection, FoldsOffsetsIntoAddresses) {
  const char* table = "@table = addrspace(4) constant [8 x i32] [i32 2, i32 3, i32 5, i32 7, i32 11, i32 13, i32 17, i32 19]";
  const char* lookUp = "%i = and i32 %a, 3 | %p = getelementptr inbounds i32, ptr addrspace(4) @table, i32 %i |"
                       "%q = getelementptr inbounds i8, ptr addrspace(4) %p, i32 12 | %x = load i32, ptr addrspace(4) %q |"
                       "%y = load i32, ptr addrspace(4) %p | %r = mul i32 %x, %y";
  expectSelected({
    {{"i32", "i32 inreg %a", lookUp, table}, "s_load_dword !v_"},
    {{"i32", "i32 %a", lookUp, table}, "gfx7- buffer_load gfx9+ global_load offset:12"},
  });
}
// clang-format on

TEST(Selection, WideningChangesUniform16BitCodeAndNoOther) {
  for (const bool isUniform : {false, true}) {
    const Routine routine{"i16", isUniform ? "i16 inreg %a, i16 inreg %b" : "i16 %a, i16 %b",
                          "%x = add i16 %a, %b | %y = mul i16 %x, %a | %r = lshr i16 %y, 3"};
    Settings settings{.chip = Chip::Gfx803, .options = {.verifies = true}};
    const std::string plain = listingOf(routine, settings);
    settings.options.widensUniform16BitOps = true;
    EXPECT_EQ(listingOf(routine, settings) != plain, isUniform) << plain;
    settings.options.os = abi::Os::Amdhsa;
    EXPECT_EQ(failureOf(routine, settings), "");
  }
}

TEST(Selection, GivesRunningCodeForEveryChip) {
  const Routine routine{"double", "double %a, float %b, half inreg %c, i64 %d", R"(
      %x = fpext half %c to float | %y = fdiv float %b, %x | %z = fpext float %y to double
      %q = udiv i64 %d, 1000003 | %w = uitofp i64 %q to double
      %r = call double @llvm.fma(double %a, double %z, double %w))"};
  for (const isa::ChipInfo& chip : isa::kChips) {
    EXPECT_EQ(isa::chipNamed(chip.name).chip, chip.chip);
    EXPECT_EQ(failureOf(routine, {chip.chip}), "") << chip.name;
  }
}

TEST(Selection, AMadOfTwoLiteralsFlushesThoughTheModeKeepsDenormals) {
  const Routine routine{
      "float", "float %a",
      "%r = call float @llvm.amdgcn.fmad.ftz(float %a, float 3.0, float 0x3800000000000000)"};
  for (const Chip chip : {Chip::Gfx600, Chip::Gfx900, Chip::Gfx1010}) {
    EXPECT_EQ(failureOf(routine, {chip}), "");
    EXPECT_EQ(countOf(listingOf(routine, {chip}), "v_add_f32"), 0);
  }
}

TEST(Selection, RefusalsNameTheFunctionTheInstructionAndTheCause) {
  const struct {
    Chip chip;
    const char* call;
    const char* cause;
  } rows[] = {
      {Chip::Gfx701, "mov.dpp(i32 %a, i32 1, i32 15, i32 15, i1 0)", "gfx701"},
      {Chip::Gfx1030, "mov.dpp(i32 %a, i32 322, i32 15, i32 15, i1 0)", "DPP control"},
      {Chip::Gfx900, "permlane16(i32 %a, i32 %a, i32 0, i32 0, i1 0, i1 0)", "gfx900"},
      {Chip::Gfx600, "ds.bpermute(i32 %a, i32 %a)", "gfx600"},
  };
  for (const auto& row : rows) {
    const std::string call = std::string("llvm.amdgcn.") + row.call;
    const Routine routine{"i32", "i32 %a", "%r = call i32 @" + call};
    const std::string error = Compiled(routine.standalone(), {row.chip}).error();
    for (const std::string& part :
         {std::string("'routine'"), call.substr(0, call.find('(')), std::string(row.cause)}) {
      EXPECT_NE(countOf(error, part), 0) << error;
    }
  }
}

}  // namespace
}  // namespace gcnc::test
