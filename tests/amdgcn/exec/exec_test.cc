// Control flow: that each lane goes its own way, and that the wave takes the cheap forms.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include "gcnc/tests/support/back_end.h"

namespace gcnc::test {
namespace {

struct Shape {
  const char* name;
  const char* body;  // that branches on %a and %b
};

// Divisions keep the optimizer from turning branches into selects.
// clang-format off
constexpr Shape kShapes[] = {
  {"if", R"(
     %c = icmp slt i32 %a, %b | br i1 %c, label %then, label %join
     then: %d = or i32 %b, 1 | %x = udiv i32 %a, %d | br label %join
     join: %r = phi i32 [%x, %then], [%b, %entry])"},
  {"if and else", R"(
     %c = icmp slt i32 %a, 0 | %d = or i32 %b, 1 | br i1 %c, label %then, label %else
     then: %x = udiv i32 %a, %d | br label %join
     else: %y = urem i32 %a, %d | br label %join
     join: %r = phi i32 [%x, %then], [%y, %else])"},
  {"a short-circuit condition", R"(
     %c = icmp slt i32 %a, 0 | %d = or i32 %a, 1 | br i1 %c, label %second, label %else
     second: %q = udiv i32 %b, %d | %e = icmp eq i32 %q, 0 | br i1 %e, label %then, label %else
     then: %x = urem i32 %b, %d | br label %join
     else: %y = udiv i32 1000, %d | br label %join
     join: %r = phi i32 [%x, %then], [%y, %else])"},
  {"a switch that falls through", R"(
     %k = and i32 %a, 7 | switch i32 %k, label %join [i32 0, label %zero  i32 1, label %one  i32 7, label %one  i32 4, label %never]
     zero: %x = mul i32 %b, %b | br label %one
     one: %y = phi i32 [%x, %zero], [3, %entry], [3, %entry] | %z = add i32 %y, %b | br label %join
     never: %c = icmp eq i32 %k, 4 | br i1 %c, label %join, label %dead
     dead: unreachable
     join: %r = phi i32 [%z, %one], [%b, %entry], [9, %never])"},
  {"an early return from a loop", R"(
     %n = and i32 %a, 7 | %m = and i32 %b, 7 | br label %loop
     loop: %i = phi i32 [0, %entry], [%next, %latch] | %c = icmp eq i32 %i, %m | br i1 %c, label %early, label %latch
     early: %x = add i32 %i, 100 | ret i32 %x
     latch: %next = add i32 %i, 1 | %d = icmp ult i32 %i, %n | br i1 %d, label %loop, label %done
     done: %r = mul i32 %next, %next)"},
  {"a break out of two loops, and a continue of the outer", R"(
     %n = and i32 %a, 3 | %m = and i32 %b, 15 | br label %outer
     outer: %i = phi i32 [0, %entry], [%i1, %inner], [%i1, %after] | %s = phi i32 [1, %entry], [%t, %inner], [%t1, %after]
       %i1 = add i32 %i, 1 | %more = icmp ule i32 %i, %n | br i1 %more, label %inner, label %done
     inner: %j = phi i32 [0, %outer], [%j1, %latch] | %t = phi i32 [%s, %outer], [%t1, %latch]
       %skips = icmp ugt i32 %j, %i1 | br i1 %skips, label %outer, label %body
     body: %t1 = add i32 %t, %i1 | %found = icmp eq i32 %t1, %m | br i1 %found, label %done, label %latch
     latch: %j1 = add i32 %j, 1 | %again = icmp ule i32 %j1, %n | br i1 %again, label %inner, label %after
     after: br label %outer
     done: %r = phi i32 [%s, %outer], [%j, %body])"},
  {"a boolean that leaves a loop", R"(
     %n = and i32 %a, 7 | br label %loop
     loop: %i = phi i32 [0, %entry], [%next, %loop] | %was = phi i1 [false, %entry], [%is, %loop]
       %bits = lshr i32 %b, %i | %bit = trunc i32 %bits to i1 | %is = xor i1 %was, %bit
       %next = add i32 %i, 1 | %c = icmp ult i32 %i, %n | br i1 %c, label %loop, label %done
     done: %r = select i1 %is, i32 %next, i32 77)"},
  {"phis that exchange their values", R"(
     %n = and i32 %a, 7 | br label %loop
     loop: %i = phi i32 [0, %entry], [%next, %loop] | %x = phi i32 [%a, %entry], [%y, %loop]
       %y = phi i32 [%b, %entry], [%z, %loop] | %z = phi i32 [5, %entry], [%x, %loop]
       %next = add i32 %i, 1 | %c = icmp ult i32 %i, %n | br i1 %c, label %loop, label %done
     done: %r = sub i32 %x, %y)"},
  {"a loop with two entries", R"(
     %n = and i32 %b, 15 | %c = icmp slt i32 %a, 0 | br i1 %c, label %left, label %right
     left: %x = phi i32 [0, %entry], [%y1, %right] | %x1 = add i32 %x, 3 | %d = icmp ult i32 %x1, %n | br i1 %d, label %right, label %done
     right: %y = phi i32 [1, %entry], [%x1, %left] | %y1 = add i32 %y, 2 | %e = icmp ult i32 %y1, %n | br i1 %e, label %left, label %done
     done: %r = phi i32 [%x1, %left], [%y1, %right])"},
  {"lanes that meet again before they vote", R"(
     %n = and i32 %a, 3 | br label %loop
     loop: %i = phi i32 [0, %entry], [%next, %latch] | %s = phi i64 [0, %entry], [%t, %latch]
       %c = icmp slt i32 %b, %i | br i1 %c, label %then, label %latch
     then: %few = call i64 @llvm.amdgcn.ballot.i64(i1 true) | br label %latch
     latch: %x = phi i64 [%few, %then], [%s, %loop] | %some = call i64 @llvm.amdgcn.ballot.i64(i1 true) | %t = add i64 %x, %some
       %next = add i32 %i, 1 | %d = icmp ult i32 %i, %n | br i1 %d, label %loop, label %done
     done: %all = call i64 @llvm.amdgcn.ballot.i64(i1 true) | %u = xor i64 %t, %all | %v = urem i64 %u, 4294967291 | %r = trunc i64 %v to i32)"},
};
// clang-format on

constexpr const char* kUniform = "i32 inreg %a, i32 inreg %b";
constexpr const char* kDivergent = "i32 %a, i32 %b";

TEST(ControlFlow, EveryShapeRunsWithAnyMixOfUniformConditions) {
  for (const Shape& shape : kShapes) {
    for (const char* parameters :
         {kUniform, kDivergent, "i32 inreg %a, i32 %b", "i32 %a, i32 inreg %b"}) {
      EXPECT_EQ(failureOnAnyChip({"i32", parameters, shape.body}), "")
          << shape.name << " on " << parameters;
    }
  }
}

std::string listingOf(const Shape& shape, const char* parameters) {
  return Compiled(Routine{"i32", parameters, shape.body}.kernel(), {}).listing();
}

TEST(ControlFlow, UniformBranchesNeverWriteExec) {
  for (const Shape& shape : kShapes) {
    const std::string code = listingOf(shape, kUniform);
    EXPECT_EQ(countOf(code, "_b64 exec,") + countOf(code, "saveexec"), 0) << shape.name << code;
    EXPECT_NE(countOf(code, "s_cbranch_"), 0) << shape.name << code;
  }
}

TEST(ControlFlow, APlainIfSavesNarrowsAndRestoresExec) {
  const std::string code = listingOf(kShapes[0], kDivergent);
  EXPECT_EQ(countOf(code, "saveexec"), 1) << code;
  EXPECT_EQ(countOf(code, "_b64 exec,"), 1) << code;
}

// With no lanes, the load would read beyond the table.
TEST(ControlFlow, ScalarCodeDoesNotRunWithoutLanes) {
  EXPECT_EQ(failureOnAnyChip({"i32", "i32 inreg %a, i32 %b", R"(
      %k = or i32 %b, %a | %c = icmp ult i32 %k, 2 | br i1 %c, label %then, label %join
      then: %p = getelementptr i32, ptr addrspace(4) @table, i32 %a
        %x = load i32, ptr addrspace(4) %p | br label %join
      join: %r = phi i32 [%x, %then], [%b, %entry])",
                              "@table = addrspace(4) constant [2 x i32] [i32 5, i32 6]"}),
            "");
}

TEST(ControlFlow, BranchesReachAcrossAnyAmountOfCode) {
  constexpr unsigned kSteps = 9000;  // each of four dwords
  std::string body = R"(%n = and i32 %a, 1 | br label %loop
      loop: %i = phi i32 [0, %entry], [%next, %latch] | %x0 = phi i32 [%b, %entry], [%r, %latch]
        %c = icmp ult i32 %i, %n | br i1 %c, label %long, label %latch
      long:)";
  for (unsigned step = 0; step < kSteps; ++step) {
    body += fmt::format("%y{0} = xor i32 %x{0}, {2} | %x{1} = sub i32 {2}, %y{0} |", step, step + 1,
                        100'000 + step * 7);
  }
  body += fmt::format(R"(br label %latch
      latch: %r = phi i32 [%x{}, %long], [%x0, %loop] | %next = add i32 %i, 1
        br i1 %c, label %loop, label %done
      done:)",
                      kSteps);
  for (const auto& [chip, parameters] :
       {std::pair{Chip::Gfx600, kDivergent}, {Chip::Gfx1010, "i32 inreg %a, i32 %b"}}) {
    const Routine routine{"i32", parameters, body};
    Settings settings{chip};
    settings.options.optimizes = false;
    EXPECT_GE(countOf(Compiled(routine.kernel(), settings).listing(), "s_setpc_b64"), 2);
    EXPECT_EQ(failureOf(routine, settings), "");
  }
}

}  // namespace
}  // namespace gcnc::test
