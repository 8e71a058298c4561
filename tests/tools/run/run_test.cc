#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>

#include "gcnc/tests/support/commands.h"
#include "gcnc/tools/run/argument.h"

namespace gcnc::run {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* kScale = R"(
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @scale(ptr addrspace(1) %values, i32 %factor) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %place = getelementptr i32, ptr addrspace(1) %values, i32 %lane
  %value = load i32, ptr addrspace(1) %place
  %scaled = mul i32 %value, %factor
  store i32 %scaled, ptr addrspace(1) %place
  ret void
})";

std::string pathOf(const char* tool) {
  return "'" + std::filesystem::absolute(tool).string() + "'";
}

test::CommandResult runScale(const std::string& flags) {
  test::writeTemporary("scale.ll", kScale);
  return test::runCommand(pathOf("tools/gcnc-run") + " scale.ll -mcpu=gfx900 " + flags +
                          " 'buffer int[4] 1 2 3 4' 'int -3'");
}

TEST(Argument, AVectorOfThreeTakesTheRoomOfFour) {
  EXPECT_THAT(Argument::parse("buffer char3[2] repeat 1 -1")->bytes,
              ElementsAre(1, 255, 1, 0, 255, 1, 255, 0));
}

TEST(Argument, ComparesWithinItsTolerance) {
  const std::vector<uint8_t> actual = Argument::parse("float2 nan 0x1.000004p0")->bytes;
  EXPECT_EQ(Argument::parse("float2 nan 1 tolerance 2 ulp")->firstDifference(actual), "");
  EXPECT_EQ(Argument::parse("float2 nan 1.5 tolerance 0.5")->firstDifference(actual), "");
  EXPECT_EQ(Argument::parse("float2 nan 1 tolerance 1 ulp")->firstDifference(actual),
            "element 1 is 1.0000002, not 1");
}

TEST(Argument, RefusesBadText) {
  for (const char* text :
       {"", "int", "int 1 2", "int x", "int5 1", "buffer int 1", "int 1 tolerance",
        "buffer int[2] repeat", "buffer long[999999999999]"}) {
    EXPECT_FALSE(Argument::parse(text).ok()) << text;
  }
}

TEST(GcncRun, PrintsChangedBuffersAndComparesWithTheInterpreter) {
  const test::CommandResult result = runScale("-grid=3 -trace -compare");
  EXPECT_TRUE(result.succeeded) << result.errors;
  EXPECT_THAT(result.output, HasSubstr("| fffffffd fffffffa fffffff7\n"));
  EXPECT_THAT(result.output, HasSubstr("argument 0: -3 -6 -9 4\n"));
  EXPECT_THAT(result.output, HasSubstr("the interpreter agrees"));
}

TEST(GcncRun, ReportsAFaultAndAMismatch) {
  EXPECT_THAT(runScale("-grid=5").errors, HasSubstr("out of bounds"));
  EXPECT_THAT(runScale("'int 1'").errors, HasSubstr("takes 2 arguments, but gets 3"));
  ASSERT_TRUE(
      test::runCommand("sed s/mul/add/ | llc-22 -mcpu=gfx900 -filetype=obj -o add.o", kScale)
          .succeeded);
  const test::CommandResult result = runScale("-grid=4 -object=add.o -compare");
  EXPECT_FALSE(result.succeeded);
  EXPECT_THAT(result.errors, HasSubstr("element 0 is -2, not -3"));
}

TEST(GcncPiglit, CountsEachOutcome) {
  test::writeTemporary("scale.ll", kScale);
  test::writeTemporary("broken.ll", "no IR");
  test::writeTemporary("scale.cl", R"(/*!
    [config]
    kernel_name: scale
    global_size: 2 0 0
    [test]
    arg_in: 0 buffer int[2] 5 \ # a comment
                            6
    arg_in: 1 int 2
    arg_out: 0 buffer int[2] 10 12
    [test]
    name: mistaken
    arg_in: 0 buffer int[2] 5 6
    arg_in: 1 int 2
    arg_out: 0 buffer int[2] 10 13
  !*/)");
  test::writeTemporary("manifest.jsonl", R"({"source": "scale.cl", "ir": "scale.ll"}
                                            {"source": "scale.cl", "ir": "broken.ll"}
                                            {"source": "scale.cl"})");
  const test::CommandResult result =
      test::runCommand(pathOf("tools/run/gcnc-piglit") + " --compiler=llc-22 --chips=fiji . .");
  EXPECT_FALSE(result.succeeded);
  EXPECT_THAT(result.output, HasSubstr("'mistaken' (scale): argument 0: element 1 is 12, not 13"));
  EXPECT_THAT(result.output, HasSubstr("fiji: 1 pass, 1 wrong, 2 refused, 2 skipped, of 6"));
}

}  // namespace
}  // namespace gcnc::run
