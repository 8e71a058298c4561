// Runs the gcnc command and the examples as a user would.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <sstream>
#include <string>
#include <vector>

#include "gcnc/tests/support/commands.h"

namespace gcnc {
namespace {

using test::CommandResult;
using testing::AllOf;
using testing::Contains;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

CommandResult runProgram(std::string_view path, std::string_view arguments,
                         std::string_view input = {}) {
  return test::runCommand(
      fmt::format("'{}' {}", std::filesystem::absolute(path).string(), arguments), input);
}

CommandResult gcnc(std::string_view arguments, std::string_view input = {}) {
  return runProgram("tools/gcnc", arguments, input);
}

std::string outputOf(std::string_view arguments, std::string_view input = {}) {
  const CommandResult result = gcnc(arguments, input);
  EXPECT_TRUE(result.succeeded) << arguments << ": " << result.errors;
  return result.output;
}

// The machine instructions in the assembly of `source`.
std::vector<std::string> instructionsOf(std::string_view flags, std::string_view source) {
  std::vector<std::string> instructions;
  std::istringstream lines(outputOf(fmt::format("-verify-machineinstrs {}", flags), source));
  for (std::string line; std::getline(lines >> std::ws, line);) {
    if (line.starts_with("s_") || line.starts_with("v_")) instructions.push_back(line);
  }
  return instructions;
}

constexpr std::string_view kKernel = R"(
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @twice(ptr addrspace(1) %p) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(1) %p, i32 %id
  %x = load i32, ptr addrspace(1) %own
  %y = add i32 %x, %x
  store i32 %y, ptr addrspace(1) %own
  ret void
})";

TEST(Command, CompilesSpirv) {
  ASSERT_TRUE(test::runCommand("glslangValidator -V --stdin -S vert -o shader.spv", R"(#version 450
      layout(constant_id = 3) const int kLayer = 1;
      layout(location = 0) out int layer;
      void main() { layer = kLayer; })")
                  .succeeded);
  const std::string words = test::readTemporary("shader.spv");
  EXPECT_THAT(outputOf("-mcpu=gfx900 -specialize=3=0x12345", words),
              AllOf(HasSubstr("0x12345"), HasSubstr("exp param0")));
  EXPECT_THAT(outputOf("-report=json shader.spv"), HasSubstr(R"("status":"ok")"));
  EXPECT_THAT(gcnc("-entry-point=other shader.spv").errors, HasSubstr("no entry point 'other'"));
  EXPECT_THAT(gcnc("", words.substr(0, 22)).errors, HasSubstr("at word 5: the file ends inside"));
}

TEST(Command, ANotFoldsIntoAScalarAndOrOr) {
  const auto shader = [](std::string_view type, std::string_view op, std::string_view ones) {
    return fmt::format(R"(define amdgpu_ps {0} @f({0} inreg %mask, {0} inreg %x) {{
      %inverse = xor {0} %mask, {2}
      %r = {1} {0} %inverse, %x
      ret {0} %r
    }})",
                       type, op, ones);
  };
  for (const std::string_view chip : {"tahiti", "gfx900"}) {
    const std::string flags = fmt::format("-mtriple=amdgcn-mesa-mesa3d -mcpu={}", chip);
    EXPECT_THAT(instructionsOf(flags, shader("i32", "and", "-1")),
                ElementsAre("s_andn2_b32 s0, s3, s2"));
    EXPECT_THAT(instructionsOf(flags, shader("i16", "or", "-1")),
                ElementsAre("s_orn2_b32 s0, s3, s2"));
    EXPECT_THAT(instructionsOf(flags, shader("<2 x i32>", "and", "splat (i32 -1)")),
                ElementsAre("s_andn2_b64 s[0:1], s[4:5], s[2:3]"));
    EXPECT_THAT(outputOf(flags, shader("i32", "or", "-1")),
                HasSubstr("; return to shader part epilog"));
  }
}

TEST(Command, EachSumOfAbsoluteDifferencesIsOneInstruction) {
  struct Sad {
    std::string_view name;
    std::string_view window;
    std::string_view sum;
    std::string mnemonic;
    bool isOnGfx6;
  };
  const Sad sads[] = {{"sad.u8", "i32", "i32", "v_sad_u8", true},
                      {"sad.hi.u8", "i32", "i32", "v_sad_hi_u8", true},
                      {"sad.u16", "i32", "i32", "v_sad_u16", true},
                      {"msad.u8", "i32", "i32", "v_msad_u8", true},
                      {"mqsad.pk.u16.u8", "i64", "i64", "v_mqsad_pk_u16_u8", true},
                      {"qsad.pk.u16.u8", "i64", "i64", "v_qsad_pk_u16_u8", false},
                      {"mqsad.u32.u8", "i64", "<4 x i32>", "v_mqsad_u32_u8", false}};
  for (const Sad& sad : sads) {
    const std::string source = fmt::format(R"(
      define amdgpu_kernel void @k({2} addrspace(1)* %out, {1} %window, i32 %block, {2} %sum) {{
        %r = call {2} @llvm.amdgcn.{0}({1} %window, i32 %block, {2} %sum)
        store {2} %r, {2} addrspace(1)* %out
        ret void
      }})",
                                           sad.name, sad.window, sad.sum);
    for (const std::string_view chip : {"tahiti", "hawaii", "gfx1010"}) {
      const std::string flags = fmt::format("-march=amdgcn -mcpu={}", chip);
      if (chip == "tahiti" && !sad.isOnGfx6) {
        EXPECT_THAT(gcnc(flags, source).errors,
                    AllOf(HasSubstr("in function 'k'"), HasSubstr(sad.name)));
      } else {
        EXPECT_THAT(instructionsOf(flags, source), Contains(StartsWith(sad.mnemonic + " v")));
      }
    }
  }
}

TEST(Command, AnIntrinsicThatWeSpellOutStillNeedsItsChip) {
  constexpr std::string_view kFunction = R"(define i32 @f(i32 %a) {
    %r = call i32 @llvm.amdgcn.udot4(i32 %a, i32 %a, i32 0, i1 false)
    ret i32 %r
  })";
  EXPECT_THAT(gcnc("-mcpu=gfx900", kFunction).errors, HasSubstr("gfx900 does not have"));
  EXPECT_TRUE(gcnc("-mcpu=gfx906", kFunction).succeeded);
}

TEST(Command, TheWideningOptionChangesUniform16BitCode) {
  constexpr std::string_view kShader = R"(define amdgpu_ps i16 @f(i16 inreg %a, i16 inreg %b) {
    %r = add i16 %a, %b
    ret i16 %r
  })";
  const auto legalized = [&](int widens) {
    return outputOf(
        fmt::format("-mcpu=fiji -stop-after=legalizer -amdgpu-codegenprepare-widen-16-bit-ops={}",
                    widens),
        kShader);
  };
  EXPECT_THAT(legalized(0), HasSubstr("(s16) = G_ADD"));
  EXPECT_THAT(legalized(1), HasSubstr("(s32) = G_ADD"));
}

TEST(Command, TheTargetComesFromFlagsThenFromTheModule) {
  const std::string wave64 = R"(target triple = "amdgcn-amd-amdhsa"
    define amdgpu_kernel void @k() "target-cpu"="gfx1030" "target-features"="+wavefrontsize64" { ret void })";
  EXPECT_THAT(outputOf("", kKernel), HasSubstr("amdgcn-amd-amdhsa--gfx600"));
  EXPECT_THAT(outputOf("-mcpu=gfx900 -mattr=-xnack", kKernel), HasSubstr("gfx900:xnack-"));
  EXPECT_THAT(outputOf("-mcpu=gfx1010", kKernel), HasSubstr(".amdhsa_wavefront_size32 1"));
  EXPECT_THAT(outputOf("-mcpu=gfx1010 -mattr=+wavefrontsize64", kKernel),
              HasSubstr(".amdhsa_wavefront_size32 0"));
  EXPECT_THAT(outputOf("", wave64),
              AllOf(HasSubstr("--gfx1030"), HasSubstr(".amdhsa_wavefront_size32 0")));
  EXPECT_THAT(outputOf("-mtriple=amdgcn--", kKernel), Not(HasSubstr(".amdhsa_kernel")));
}

TEST(Command, TheThreeFileTypesHoldTheSameCode) {
  test::writeTemporary("twice.ll", kKernel);
  for (const std::string_view type : {"asm", "obj", "bin"})
    EXPECT_EQ(outputOf(fmt::format("-mcpu=gfx900 -filetype={} twice.ll", type)), "");
  const CommandResult assembled = test::runCommand(
      "llvm-mc-22 -triple=amdgcn-amd-amdhsa -mcpu=gfx900 -filetype=obj twice.s -o again.o && "
      "llvm-objcopy-22 -O binary -j .text again.o again.bin && cat again.bin");
  EXPECT_EQ(assembled.output, test::readTemporary("twice.bin")) << assembled.errors;
  EXPECT_THAT(test::readTemporary("twice.o"),
              AllOf(StartsWith("\177ELF"), HasSubstr(assembled.output)));
}

TEST(Command, StoppingAndGoingOnGivesTheSameMir) {
  const std::string generic = outputOf("-mcpu=fiji -stop-after=lower-convention", kKernel);
  EXPECT_THAT(outputOf("-mcpu=fiji -run-pass=legalizer,regbankselect", generic),
              AllOf(ContainsRegex("regBankSelected: +true"), HasSubstr("vgpr(s32) = G_LOAD")));
  EXPECT_THAT(gcnc("-run-pass=instruction-select", generic).errors,
              HasSubstr("needs a function that is regBankSelected"));
  EXPECT_THAT(gcnc("-print-after=legalizer -filetype=null", kKernel).errors,
              StartsWith("# After legalizer\n"));
}

TEST(Command, ReportsALineForEachFile) {
  test::writeTemporary("good \"one\".ll", kKernel);
  test::writeTemporary("bad.ll", "\nnonsense");
  const CommandResult result =
      gcnc("-report=json -repeats=3 -mcpu=gfx900 bad.ll 'good \"one\".ll'");
  EXPECT_FALSE(result.succeeded);
  EXPECT_THAT(result.errors, StartsWith("bad.ll:2: error: "));
  EXPECT_THAT(
      result.output,
      ContainsRegex(
          R"(^\{"file":"bad.ll","status":"error".*)"
          "\n"
          R"(\{"file":"good \\"one\\".ll","status":"ok","ns":[1-9][0-9]*,"instructions":[1-9][0-9]*,)"
          R"("code_bytes":[1-9][0-9]*,"vgprs":[1-9],"sgprs":[1-9][0-9]*,"scratch_bytes":0,"waves":[1-9])"));
}

TEST(Command, TimesEachPass) {
  EXPECT_THAT(gcnc("-time-passes -filetype=null", kKernel).errors,
              AllOf(HasSubstr("front end"), HasSubstr("instruction-select"), HasSubstr("total")));
}

TEST(Command, AFailedRunLeavesTheOutputAsItWas) {
  test::writeTemporary("kept.s", "precious");
  const CommandResult result =
      gcnc("-o kept.s; echo $?", "define void @f() { call void @f()  ret void }");
  EXPECT_EQ(result.output, "1\n");
  EXPECT_THAT(result.errors,
              AllOf(StartsWith("<stdin>: error: in function 'f'"), HasSubstr("ecursi")));
  EXPECT_EQ(test::readTemporary("kept.s"), "precious");
}

TEST(Command, ExplainsBadFlagsAndFiles) {
  const std::pair<std::string_view, std::string_view> faults[] = {
      {"-mcpu=gfx90a", "unsupported chip 'gfx90a'; use one of gfx600"},
      {"-mtriple=x86_64-linux", "not for AMD GCN"},
      {"-march=r600", "use -march=amdgcn"},
      {"-mattr=+wavefrontsize32", "gfx600 has no wave32"},
      {"-run-pass=magic", "there is no pass 'magic'"},
      {"-O4", "-O0 to -O3"},
      {"-filetype=pdf", "pdf"},
      {"-frobnicate", "frobnicate"},
      {"a.ll b.ll", "give one input file"},
      {"missing.ll", "missing.ll: error: cannot read"},
      {"-entry-point=main", "only for SPIR-V"},
      {"-o no/such/folder.s", "cannot write 'no/such/folder.s'"},
  };
  for (const auto& [flags, message] : faults) {
    const CommandResult result = gcnc(fmt::format("{}; echo $?", flags), kKernel);
    EXPECT_EQ(result.output, "1\n") << flags;
    EXPECT_THAT(result.errors, HasSubstr(message));
  }
}

TEST(Command, NamesAFileOfTheWrongKind) {
  EXPECT_THAT(gcnc("", "#version 450\nvoid main() {}").errors, HasSubstr("is GLSL"));
  EXPECT_THAT(gcnc("", outputOf("-filetype=obj", kKernel)).errors, HasSubstr("an ELF object"));
}

TEST(Command, RefusesTwoWaveSizesInOneModule) {
  EXPECT_THAT(gcnc("-mcpu=gfx1030", R"(
    define void @a() "target-features"="+wavefrontsize32" { ret void }
    define void @b() "target-features"="+wavefrontsize64" { ret void })")
                  .errors,
              HasSubstr("'a' is for wave32 and 'b' for wave64"));
}

TEST(Command, KeepsLinkageAndVisibility) {
  constexpr std::string_view kSource = R"(
    target triple = "amdgcn-amd-amdhsa"
    define linkonce_odr hidden void @helper() { ret void }
    define weak amdgpu_kernel void @kernel() { ret void })";
  const std::string assembled =
      test::runCommand("llvm-mc-22 -triple=amdgcn-amd-amdhsa -mcpu=gfx900 -filetype=obj",
                       outputOf("-mcpu=gfx900", kSource))
          .output;
  for (const std::string& object : {outputOf("-mcpu=gfx900 -filetype=obj", kSource), assembled}) {
    EXPECT_THAT(test::runCommand("llvm-readelf-22 --symbols -", object).output,
                AllOf(ContainsRegex("WEAK +HIDDEN +[0-9]+ helper\n"),
                      ContainsRegex("WEAK +PROTECTED +[0-9]+ kernel\n"),
                      ContainsRegex("WEAK +DEFAULT +[0-9]+ kernel.kd\n")));
  }
}

TEST(Command, DisassemblesRawCodeAndObjects) {
  for (const std::string_view flags : {"-mcpu=tahiti", "-mcpu=gfx1030 -mattr=+wavefrontsize64"}) {
    const std::string code = outputOf(fmt::format("{} -filetype=bin", flags), kKernel);
    const std::string text = outputOf(fmt::format("{} -disassemble", flags), code);
    for (const std::string& instruction : instructionsOf(flags, kKernel))
      EXPECT_THAT(text, HasSubstr(instruction));
    const std::string object = outputOf(fmt::format("{} -filetype=obj", flags), kKernel);
    EXPECT_EQ(outputOf("-disassemble", object), "; twice\n" + text);
    EXPECT_THAT(gcnc("-disassemble", object.substr(0, 100)).errors, HasSubstr("bad ELF file"));
    EXPECT_THAT(gcnc("-disassemble", code).errors, HasSubstr("give -mcpu"));
  }
}

TEST(Command, DescribesItself) {
  EXPECT_THAT(outputOf("--help"), AllOf(HasSubstr("-mcpu"), Not(HasSubstr("x86"))));
  EXPECT_THAT(outputOf("--version"), StartsWith("gcnc "));
  EXPECT_THAT(outputOf("-mcpu=help"), HasSubstr("gfx803 fiji"));
}

TEST(Examples, Run) {
  const std::pair<std::string_view, std::string_view> examples[] = {
      {"examples/compute_kernel", "= 50005000"},
      {"examples/pixel_shader", "SPI_PS_INPUT_ENA        = 0x2"},
      {"examples/tables", "a 96-bit add is narrowed"},
  };
  for (const auto& [path, expected] : examples) {
    const CommandResult result = runProgram(path, "");
    EXPECT_TRUE(result.succeeded) << result.errors;
    EXPECT_THAT(result.output, HasSubstr(expected));
  }
}

}  // namespace
}  // namespace gcnc
