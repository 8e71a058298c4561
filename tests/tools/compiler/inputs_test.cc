// Files as other systems save them, odd names, and inputs at and over the limits.
#include <absl/strings/str_replace.h>
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>

#include "gcnc/tests/support/commands.h"

namespace gcnc::inputs {
namespace {

using testing::HasSubstr;

// The small stack shows any recursion on the depth of the input.
test::CommandResult run(std::string_view arguments, std::string_view input) {
  return test::runCommand(fmt::format("(ulimit -s 1024; '{}' -mcpu=gfx900 {})",
                                      std::filesystem::absolute("tools/gcnc").string(), arguments),
                          input);
}

std::string codeOf(std::string_view input) {
  const test::CommandResult result = run("-filetype=obj", input);
  EXPECT_TRUE(result.succeeded) << result.errors;
  return result.output;
}

std::string errorOf(std::string_view input) { return run("-filetype=null", input).errors; }

// In `pattern`, {0} counts from zero and {1} from one.
std::string repeated(unsigned count, std::string_view pattern) {
  std::string text;
  for (unsigned n = 0; n < count; ++n) text += fmt::format(fmt::runtime(pattern), n, n + 1);
  return text;
}

constexpr std::string_view kTexts[] = {
    R"(; A comment
define amdgpu_ps float @f(float %x) {
  %y = fmul float %x, 3.0 ; another
  ret float %y
}
)",
    R"(# A comment
---
name: f
convention: pixel
parameters:
  - { type: s32, bank: vgpr }
body: |
  bb.0:
    %0:_(s32) = G_ARGUMENT 0 ; another
    %1:_(s32) = G_FMUL %0, %0
    G_RETURN %1
)"};

TEST(Text, MayHaveCrlfAByteOrderMarkTabsOrNoLastNewline) {
  for (const std::string_view view : kTexts) {
    const std::string text(view);
    const std::string crlf = absl::StrReplaceAll(text, {{"\n", "\r\n"}});
    for (const std::string& variant :
         {crlf, "\xEF\xBB\xBF" + crlf, absl::StrReplaceAll(text, {{" ", "\t"}}),
          text.substr(0, text.size() - 1)}) {
      EXPECT_TRUE(codeOf(variant) == codeOf(text)) << variant;
    }
  }
}

TEST(Text, InUtf16IsRefusedByName) {
  for (const std::string_view text : kTexts) {
    std::string little;
    for (const char c : text) little += {c, 0};
    const std::string big = '\0' + little.substr(0, little.size() - 1);
    for (const std::string& variant : {little, big, "\xFF\xFE" + little, "\xFE\xFF" + big})
      EXPECT_THAT(errorOf(variant), HasSubstr("in UTF-16; save it as UTF-8"));
  }
}

TEST(Spirv, MayHaveEitherByteOrder) {
  ASSERT_TRUE(test::runCommand("glslangValidator -V --stdin -S vert -o order.spv",
                               "#version 450\nvoid main() { gl_PointSize = sqrt(gl_VertexIndex); }")
                  .succeeded);
  const std::string words = test::readTemporary("order.spv");
  std::string swapped = words;
  for (auto word = swapped.begin(); word != swapped.end(); word += 4) std::reverse(word, word + 4);
  EXPECT_TRUE(codeOf(swapped) == codeOf(words));
}

TEST(Names, StayNamesInMirAssemblyElfAndJson) {
  const std::string name = "a \"b\"\n\\ 名";
  const std::string head = R"(define amdgpu_kernel void @"a \22b\22\0A\5C 名"(ptr %p) )";
  const std::string kernel = head + "{ ret void }";
  const std::string symbols = "| llvm-nm-22 --format=just-symbols -";
  const std::string expected = fmt::format("{0}\n{0}.kd\n", name);
  const std::string flags = "-mtriple=amdgcn-amd-amdhsa ";
  const std::string assembler = "| llvm-mc-22 -triple=amdgcn-amd-amdhsa -mcpu=gfx900 -filetype=obj";
  EXPECT_EQ(run(flags + assembler + symbols, kernel).output, expected);
  const std::string mir = run("-stop-after=inline", kernel).output;
  EXPECT_EQ(run(flags + "-filetype=obj" + symbols, mir).output, expected);
  EXPECT_THAT(run("-report=json", head + "{ call void %p() ret void }").output,
              HasSubstr(R"(in function 'a \"b\"\n\\ 名')"));
}

TEST(Limits, OfTheFile) {
  EXPECT_THAT(errorOf(std::string((64 << 20) + 1, ' ')), HasSubstr("over 67108864 bytes"));
}

TEST(Limits, OfNamedTypes) {
  EXPECT_EQ(errorOf(repeated(4096, "%t{0} = type {{ i32 }}\n")), "");
  EXPECT_THAT(errorOf(repeated(4097, "%t{0} = type {{ i32 }}\n")),
              HasSubstr(":4097: error: there are more than 4096 named types"));
}

TEST(Limits, MetadataAndCallsMayFormLongChains) {
  EXPECT_EQ(errorOf("!a = !{!0}\n!100000 = !{}\n" + repeated(100'000, "!{0} = !{{!{1}}}\n")), "");
  EXPECT_EQ(
      errorOf(repeated(10'000, "define internal void @f{0}() {{ call void @f{1}() ret void }}") +
              "define internal void @f10000() { ret void }"
              "define void @g() { call void @f0() ret void }"),
      "");
}

TEST(Limits, OfInliningHoldForTheWholeModule) {
  const std::string callees =
      repeated(10,
               "define internal void @f{0}() {{ call void @f{1}() call void @f{1}() ret void }}") +
      "define internal void @f10() {" + repeated(500, " fence acquire") + " ret void }";
  EXPECT_THAT(
      errorOf(callees + repeated(100, "define void @g{0}() {{ call void @f0() ret void }}")),
      HasSubstr("the module has over 2000000 instructions"));
}

TEST(Limits, OfGrowthByLegalizing) {
  EXPECT_THAT(errorOf(R"(define amdgpu_kernel void @k(ptr addrspace(1) %p) {
                           %a = load <1024 x i1024>, ptr addrspace(1) %p
                           %b = mul <1024 x i1024> %a, %a
                           %c = mul <1024 x i1024> %a, %b
                           store <1024 x i1024> %c, ptr addrspace(1) %p
                           ret void
                         })"),
              HasSubstr("over 4000000 values"));
}

}  // namespace
}  // namespace gcnc::inputs
