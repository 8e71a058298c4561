// Which loads and stores merge, and which loads move up. Each routine also runs on the six chips.
#include <absl/strings/str_split.h>
#include <fmt/core.h>
#include <gtest/gtest.h>

#include "gcnc/tests/support/back_end.h"

namespace gcnc::test {
namespace {

// `steps` are accesses to dwords of LDS: "l3" loads the one at index 3 of the workitem's own eight,
// and "s3" stores there all that has been loaded, mixed. A capital goes to a computed index
// instead, which may be any of them. "|" is a fence.
Routine accessing(std::string_view steps) {
  std::string body =
      "%id = call i32 @llvm.amdgcn.workitem.id.x() |"
      "%own = getelementptr inbounds [8 x i32], ptr addrspace(3) @cells, i32 %id |"
      "store <8 x i32> %first, ptr addrspace(3) %own, align 32 |"
      "fence syncscope(\"workgroup\") seq_cst |"
      "%some = and i32 %x, 7 | %m0 = add i32 %x, 0 |";
  unsigned count = 0;
  for (const auto step : absl::StrSplit(std::string(steps), ' ')) {
    const char kind = step[0];
    const std::string index = step.size() > 1 ? std::string(step.substr(1)) : "%some";
    const char* access = "fence syncscope(\"workgroup\") seq_cst | %v{1} = add i32 0, 0";
    if (kind == 'l' || kind == 'L') access = "%v{1} = load i32, ptr addrspace(3) %p{1}";
    if (kind == 's' || kind == 'S')
      access = "store i32 %m{0}, ptr addrspace(3) %p{1} | %v{1} = add i32 0, 1";
    body += fmt::format(
        fmt::runtime(
            std::string("%p{1} = getelementptr inbounds i32, ptr addrspace(3) %own, i32 {2} |") +
            access + "| %t{1} = mul i32 %m{0}, %x | %m{1} = xor i32 %t{1}, %v{1} |"),
        count, count + 1, index);
    ++count;
  }
  body += fmt::format(
      "fence syncscope(\"workgroup\") seq_cst |"
      "%last = load <8 x i32>, ptr addrspace(3) %own, align 32 |"
      "%mixed = insertelement <8 x i32> zeroinitializer, i32 %m{}, i32 0 |"
      "%r = add <8 x i32> %last, %mixed",
      count);
  return {"<8 x i32>", "<8 x i32> %first, i32 %x", body,
          "@cells = addrspace(3) global [64 x [8 x i32]] poison, align 32"};
}

// The accesses of one or two dwords on gfx900, in order: "l" and "s", or doubled if merged. The
// first multiplication is a "*".
std::string outlineOf(std::string_view steps) {
  const Routine routine = accessing(steps);
  EXPECT_EQ(failureOnAnyChip(routine), "") << steps;
  constexpr std::pair<std::string_view, std::string_view> kWords[] = {
      {"ds_read_b32", "l "},    {"ds_read2_b32", "ll "}, {"ds_write_b32", "s "},
      {"ds_write2_b32", "ss "}, {"v_mul_lo_u32", "* "},
  };
  std::string outline;
  const std::vector<std::string> lines =
      absl::StrSplit(Compiled(routine.kernel(), {}).listing(), '\n');
  for (const std::string& line : lines) {
    for (const auto& [opcode, word] : kWords) {
      if (line.starts_with(opcode) && !(word == "* " && countOf(outline, word) != 0))
        outline += word;
    }
  }
  return outline;
}

TEST(MergeAccesses, PutsLoadsAtTheFirstAndStoresAtTheLast) {
  EXPECT_EQ(outlineOf("l1 l5"), "ll * ");
  EXPECT_EQ(outlineOf("s1 s5"), "* ss ");
  EXPECT_EQ(outlineOf("l1 s2 l5"), "ll * s ");
}

TEST(MergeAccesses, StopsAtAFenceAndAtWhatMayOverlap) {
  for (const char* steps : {"l1 | l5", "l1 S l5", "s1 | s5", "s1 L s5"}) {
    const std::string outline = outlineOf(steps);
    EXPECT_EQ(countOf(outline, "ll") + countOf(outline, "ss"), 0) << steps << ": " << outline;
  }
}

// Either move alone is right: the first store down to the second, or the last load up to the first.
TEST(MergeAccesses, KeepsALoadBehindAStoreThatHasMovedDown) {
  EXPECT_EQ(outlineOf("s1 l5 s5 l1"), "l * ss l ");
}

TEST(MergeAccesses, WidensGlobalAndScalarLoads) {
  const auto listing = [](const char* pointer) {
    std::string body = "%s0 = add i32 0, 0";
    for (const int i : {0, 1, 2, 3}) {
      body += fmt::format(
          "| %p{1} = getelementptr i32, ptr addrspace(4) %p, i32 {2} |"
          "%v{1} = load i32, ptr addrspace(4) %p{1} | %s{1} = sub i32 %v{1}, %s{0}",
          i, i + 1, i ^ 2);
    }
    const Routine routine{"float", pointer, body + "| %r = bitcast i32 %s4 to float"};
    return Compiled(routine.standalone("amdgpu_vs"), {.options = {.verifies = true}}).listing();
  };
  for (const auto& [pointer, load] : {std::pair{"ptr addrspace(4) %p", "global_load_dwordx4"},
                                      {"ptr addrspace(4) inreg %p", "s_load_dwordx4"}}) {
    const std::string code = listing(pointer);
    EXPECT_EQ(countOf(code, load), 1) << code;
    EXPECT_EQ(countOf(code, "_load_"), 1) << code;
  }
}

TEST(HoistLoads, StartsAllBeforeTheFirstUse) { EXPECT_EQ(outlineOf("l1 l5 L"), "ll l * "); }

TEST(HoistLoads, PassesOnlyStoresToOtherPlaces) {
  EXPECT_EQ(outlineOf("L s2 l5"), "l l * s ");
  EXPECT_EQ(outlineOf("l1 S l5"), "l * s l ");
  EXPECT_EQ(outlineOf("l1 | l5"), "l * l ");
}

}  // namespace
}  // namespace gcnc::test
