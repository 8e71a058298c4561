// Uniformity, and the banks that follow from it.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "gcnc/ir/uniformity.h"
#include "gcnc/tests/support/back_end.h"

namespace gcnc::test {
namespace {

// What the analysis says of the value that the routine returns, where it returns it.
bool isFoundDivergent(const Routine& routine) {
  const Compiled compiled(routine.standalone("amdgpu_vs"),
                          {.options = {.optimizes = false}, .lastPass = "promote-variables"});
  ir::Function& fn = compiled.context().fn;
  ir::analyzeUniformity(fn, fn.arena);
  const ir::Block& last = **std::ranges::find(
      fn.blocks, ir::Op::Return, [](const ir::Block* block) { return block->terminator().op; });
  const ir::Value result = last.terminator().use(0);
  return fn.info(result).isDivergent || ir::leavesDivergentLoop(fn, result, last);
}

// `{0}` is a value on which the result depends in the way that the name says.
struct Dependence {
  const char* name;
  const char* body;
  bool spreadsDivergence = true;
};

// clang-format off
constexpr Dependence kDependences[] = {
  {"an operand", "%r = mul i32 {0}, %u"},
  {"a select", "%c = icmp slt i32 {0}, 0 | %r = select i1 %c, i32 %u, i32 7"},
  {"the branch before a phi", R"(
     %c = icmp slt i32 {0}, 0 | br i1 %c, label %then, label %join
     then: br label %join
     join: %r = phi i32 [1, %then], [%u, %entry])"},
  {"the outer of two branches before a phi", R"(
     %c = icmp slt i32 {0}, 0 | %d = icmp slt i32 %u, 9 | br i1 %c, label %then, label %join
     then: br i1 %d, label %inner, label %join
     inner: br label %join
     join: %r = phi i32 [1, %then], [1, %inner], [2, %entry])"},
  {"the exit of the loop that counts it", R"(
     %n = and i32 {0}, 7 | br label %loop
     loop: %i = phi i32 [0, %entry], [%r, %loop] | %r = add i32 %i, 1
       %c = icmp ult i32 %i, %n | br i1 %c, label %loop, label %done
     done:)"},
  {"which exit of a loop is taken", R"(
     %n = and i32 {0}, 7 | br label %loop
     loop: %i = phi i32 [0, %entry], [%next, %latch] | %c = icmp eq i32 %i, %n | br i1 %c, label %done, label %latch
     latch: %next = add i32 %i, 1 | %d = icmp ult i32 %next, 4 | br i1 %d, label %loop, label %done
     done: %r = phi i32 [1, %loop], [2, %latch])"},
  {"a chain of phis round a loop", R"(
     br label %loop
     loop: %i = phi i32 [0, %entry], [%next, %loop] | %r = phi i32 [0, %entry], [%p, %loop]
       %p = phi i32 [0, %entry], [%q, %loop] | %q = phi i32 [0, %entry], [{0}, %loop]
       %next = add i32 %i, 1 | %c = icmp ult i32 %i, 5 | br i1 %c, label %loop, label %done
     done:)"},
  {"the address of a load", "%k = and i32 {0}, 1 | %p = getelementptr i32, ptr addrspace(4) @table, i32 %k | %r = load i32, ptr addrspace(4) %p"},
  {"readfirstlane", "%r = call i32 @llvm.amdgcn.readfirstlane(i32 {0})", false},
  {"a ballot", "%c = icmp slt i32 {0}, 0 | %m = call i64 @llvm.amdgcn.ballot.i64(i1 %c) | %r = trunc i64 %m to i32", false},
  {"a branch whose lanes have met again", R"(
     %c = icmp slt i32 {0}, 0 | br i1 %c, label %then, label %join
     then: br label %join
     join: %d = icmp slt i32 %u, 9 | br i1 %d, label %again, label %done
     again: br label %done
     done: %r = phi i32 [1, %again], [2, %join])", false},
  {"a branch inside the loop that counts it", R"(
     %c = icmp slt i32 {0}, 0 | br label %loop
     loop: %i = phi i32 [0, %entry], [%r, %latch] | br i1 %c, label %then, label %latch
     then: br label %latch
     latch: %r = add i32 %i, 1 | %d = icmp ult i32 %i, 5 | br i1 %d, label %loop, label %done
     done:)", false},
};
// clang-format on

TEST(Uniformity, FollowsDataAndControlAndNothingElse) {
  for (const Dependence& row : kDependences) {
    for (const std::string_view source : {"%u", "%v"}) {
      SCOPED_TRACE(fmt::format("{}, from {}", row.name, source));
      const Routine routine{"i32", "i32 inreg %u, i32 %v",
                            fmt::format(fmt::runtime(row.body), source),
                            "@table = addrspace(4) constant [2 x i32] [i32 5, i32 6]"};
      EXPECT_EQ(isFoundDivergent(routine), source == "%v" && row.spreadsDivergence);
      EXPECT_EQ(failureOnAnyChip(routine), "");
    }
  }
}

TEST(Uniformity, SomeOperationsDifferBetweenLanesWhateverTheirOperands) {
  for (const char* body :
       {"%r = call i32 @llvm.amdgcn.mbcnt.lo(i32 %u, i32 0)",
        "%r = atomicrmw add ptr addrspace(3) null, i32 %u monotonic",
        "%p = inttoptr i32 %u to ptr addrspace(5) | %r = load i32, ptr addrspace(5) %p"}) {
    EXPECT_TRUE(isFoundDivergent({"i32", "i32 inreg %u", body})) << body;
  }
}

// %s and %t are in SGPRs, and %v in a VGPR.
std::string withBanks(std::string_view body, bool isGreedy, Chip chip = Chip::Gfx803) {
  return Compiled(fmt::format("name: f\nlegalized: true\nbody: |\n  bb.0:\n"
                              "    %s:_(s32) = COPY $sgpr4\n    %t:_(s32) = COPY $sgpr5\n"
                              "    %v:_(s32) = COPY $vgpr2\n    {}\n",
                              body),
                  {.chip = chip,
                   .options = {.optimizes = false, .usesGreedyBanks = isGreedy, .verifies = true},
                   .lastPass = "regbankselect"})
      .mir();
}

size_t copiesIn(const std::string& mir) { return countOf(mir, "= COPY %"); }
size_t readsIn(const std::string& mir) { return countOf(mir, "V_READFIRSTLANE_B32"); }

TEST(Banks, FollowUniformityAndWhatTheScalarUnitHas) {
  const struct {
    const char* instruction;
    const char* expected;
    Chip chip = Chip::Gfx803;
  } rows[] = {
      {"%r:_(s32) = G_MUL %s, %t", "sgpr(s32) = G_MUL"},
      {"%r:_(s32) = G_MUL %s, %v", "vgpr(s32) = G_MUL"},
      {"%r:_(s32) = G_FMUL %s, %t", "vgpr(s32) = G_FMUL"},
      {"%r:_(s32) = G_UMULH %s, %t", "vgpr(s32) = G_UMULH"},
      {"%r:_(s32) = G_UMULH %s, %t", "sgpr(s32) = G_UMULH", Chip::Gfx900},
      {"%r:_(s1) = G_ICMP intpred(ult), %s, %t", "sgpr(s1) = G_ICMP"},
      {"%r:_(s1) = G_ICMP intpred(ult), %v, %t", "vcc(s1) = G_ICMP"},
      {"%r:_(s1) = G_FCMP floatpred(olt), %s, %t", "vcc(s1) = G_FCMP"},
  };
  for (const auto& row : rows) {
    for (const bool isGreedy : {false, true}) {
      const std::string mir = withBanks(
          std::string(row.instruction) + "\n    S_ENDPGM 0, implicit %r", isGreedy, row.chip);
      EXPECT_EQ(countOf(mir, row.expected), 1) << mir;
      EXPECT_EQ(copiesIn(mir), 0) << mir;
    }
  }
}

// Each `{}` is a coordinate or a first step's result; the last operand goes to M0.
TEST(Banks, InterpolationTakesVgprsAndAScalarMask) {
  const struct {
    const char* name;
    const char* operands;
    const char* type = "s32";
  } rows[] = {{"mov", "2, 3, 4"},
              {"p1", "{0}, 3, 4"},
              {"p2", "{0}, {1}, 3, 4"},
              {"p1.f16", "{0}, 3, 4, 0"},
              {"p2.f16", "{0}, {1}, 3, 4, 0", "s16"}};
  for (const auto& row : rows) {
    for (unsigned variant = 0; variant < 8; ++variant) {
      const bool hasScalarData = (variant & 1) != 0;
      const bool hasVectorMask = (variant & 2) != 0;
      const std::string mir =
          withBanks(fmt::format("%r:_({}) = G_INTRINSIC intrinsic(@llvm.amdgcn.interp.{}), {}, {}\n"
                                "    S_ENDPGM 0, implicit %r",
                                row.type, row.name,
                                fmt::format(fmt::runtime(row.operands), hasScalarData ? "%s" : "%v",
                                            hasScalarData ? "%t" : "%v"),
                                hasVectorMask ? "%v" : "%s"),
                    (variant & 4) != 0);
      EXPECT_EQ(countOf(mir, fmt::format("vgpr({}) = G_INTRINSIC", row.type)), 1) << mir;
      EXPECT_EQ(copiesIn(mir), hasScalarData ? countOf(row.operands, "{") : 0) << mir;
      EXPECT_EQ(readsIn(mir), hasVectorMask ? 1 : 0) << mir;
    }
  }
}

TEST(Banks, GreedyModeComputesInAVgprWhatOnlyVectorCodeWants) {
  constexpr std::string_view kBody = R"(%k:_(s32) = G_CONSTANT i32 12
    %x:_(s32) = G_ADD %s, %k
    %p:_(p3) = G_INTTOPTR %v
    G_STORE %x, %p :: (store (s32), addrspace 3))";
  EXPECT_EQ(copiesIn(withBanks(kBody, false)), 1);
  EXPECT_EQ(copiesIn(withBanks(kBody, true)), 0);
}

TEST(Banks, GreedyModeLeavesTheVectorUnitOnceForSeveralScalarUsers) {
  constexpr std::string_view kBody = R"(%f:_(s32) = G_FPTOUI %s
    %a:_(s32) = G_ADD %f, %t
    %b:_(s32) = G_XOR %a, %s
    %x:_(s32) = G_INTRINSIC intrinsic(@llvm.amdgcn.readlane), %v, %a
    %y:_(s32) = G_INTRINSIC intrinsic(@llvm.amdgcn.readlane), %v, %b
    S_ENDPGM 0, implicit %x, implicit %y)";
  EXPECT_EQ(readsIn(withBanks(kBody, false)), 2);
  EXPECT_EQ(readsIn(withBanks(kBody, true)), 1);
}

}  // namespace
}  // namespace gcnc::test
