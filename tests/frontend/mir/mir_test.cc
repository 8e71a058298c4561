#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "gcnc/frontend/mir/parser.h"
#include "gcnc/frontend/mir/printer.h"
#include "gcnc/support/error.h"

namespace gcnc::mir {
namespace {

using testing::HasSubstr;

// The text as we print it, or "LINE: message".
std::string reprint(std::string_view text) {
  Arena arena;
  ir::Module module(arena);
  try {
    parse(text, module, arena);
  } catch (const CompileError& error) {
    return fmt::format("{}: {}", error.line, error.message);
  }
  return print(module);
}

// The first of `lines` is line 4.
std::string reprintBody(const std::string& lines) {
  std::string text = "name: f\nbody: |\n  bb.0:\n    ";
  for (const char c : lines) text += c == '\n' ? "\n    " : std::string(1, c);
  return reprint(text);
}

constexpr std::string_view kEverything = R"(---
globals:
  - { id: 0, name: tile, size: 256, alignment: 16 }
  - { id: 1, name: "a \x22table\x22\x0a; ü", addrspace: 4, size: 4, data: "00ff10a0" }
  - { id: 2 }
  - { id: 3 }
...
---
name: main
convention: kernel
keepsDenormals32: false
keepsDenormals16And64: false
ieee: false
maxWorkgroupSize: 64
workgroupSize: [ 8, 4, 2 ]
maxVgprs: 32
maxSgprs: 48
minWaves: 2
exported: false
uniformWorkgroups: true
runtimeServices: 3
reservedInputs: 5
constant32HighBits: 65535
reservedLdsBytes: 128
reservedPixelInputs: 2
userSgprs: 4
scratchAddressSgpr: 0
scratchOffsetSgpr: 9
parameters:
  - { id: 0, name: out, type: p1, bank: sgpr, firstRegister: 2, pointeeSize: 8, pointeeAlignment: 4 }
  - { id: 1, type: <2 x s16>, float: true, extension: sign, primitiveMask: true, pixelInput: 3, offset: 4 }
variables:
  - { id: 0, type: s32 }
stack:
  - { id: 0, size: 12, alignment: 8 }
body: |
  bb.0:
    successors: %bb.1
    %0:_(s32) = G_CONSTANT i32 -7
    %1:_(s8) = G_IMPLICIT_DEF
    %2:_(s1) = G_CONSTANT i1 true
    %3:_(p1) = G_ARGUMENT 0
    %4:_(p3) = G_GLOBAL_VALUE @tile
    %5:_(p4) = G_GLOBAL_VALUE @"a \x22table\x22\x0a; ü"
    %6:_(p3) = G_GLOBAL_VALUE @3
    %7:_(p5) = G_FRAME_INDEX %stack.0
    G_WRITE_VARIABLE 0, %0(s32)
    G_BR %bb.1

  bb.1:
    successors: %bb.1, %bb.2
    %8:_(s32) = G_PHI %0(s32), %bb.0, %10(s32), %bb.1
    %9:_(s32) = G_READ_VARIABLE 0
    %10:_(s32) = nuw nsw G_SHL %8, %9(s32)
    %11:_(s1) = nnan G_FCMP floatpred(ult), %8(s32), %10
    G_BRCOND %11(s1), %bb.1
    G_BR %bb.2

  bb.2:
    %12:_(s32) = G_SEXTLOAD %5(p4) :: (dereferenceable invariant load (s16), align 1, addrspace 4)
    G_STORE %12(s32), %3(p1) :: (volatile non-temporal store syncscope("agent") release (s8), addrspace 1)
    %13:_(s32) = G_ATOMICRMW_UMAX %4(p3), %12 :: (load store syncscope("workgroup-one-as") monotonic (s32), addrspace 3)
    G_FENCE :: (syncscope("one-as") acquire)
    G_MEMSET %7(p5), %1(s8), %13 :: (store, align 8, addrspace 5)
    %14:_(s32), %15:_(s1) = G_CALL @helper, %2(s1)
    %16:_(s32) = G_INTRINSIC intrinsic(@llvm.amdgcn.ds.swizzle), %14(s32), 31
    G_INTRINSIC_W_SIDE_EFFECTS intrinsic(@llvm.amdgcn.s.barrier)
    G_RETURN
...
---
name: helper
parameters:
  - { id: 0, type: s1 }
results:
  - { id: 0, type: s32 }
  - { id: 1, type: s1 }
body: |
  bb.0:
    G_UNREACHABLE
...
)";

TEST(Mir, EverythingInAModuleRoundTrips) { EXPECT_EQ(reprint(kEverything), kEverything); }

TEST(Mir, LineEndsTabsAndAByteOrderMarkChangeNothing) {
  std::string text = "\xef\xbb\xbf";
  for (const char c : kEverything) text += c == '\n' ? "\r\n" : std::string(1, c);
  for (size_t at = 0; (at = text.find("\n  ", at)) != std::string::npos;)
    text.replace(at, 3, "\n\t");
  text.resize(text.size() - 2);
  EXPECT_EQ(reprint(text), kEverything);
}

TEST(Mir, NoTruncationOrChangedByteCrashes) {
  const std::string whole(kEverything);
  unsigned refused = 0;
  for (size_t i = 0; i < whole.size(); ++i) {
    std::string changed = whole;
    changed[i] = "9 ,%\n("[i % 6];
    for (const std::string& text : {whole.substr(0, i), changed}) {
      const std::string result = reprint(text);
      ASSERT_FALSE(result.starts_with("0:")) << result;
      refused += !result.starts_with("---");
    }
  }
  EXPECT_GT(refused, whole.size());
}

TEST(Mir, LaterStagesRoundTrip) {
  constexpr std::string_view kText = R"(---
name: banks
conventionLowered: true
legalized: true
regBankSelected: true
body: |
  bb.0:
    liveins: $vgpr0, $sgpr2_sgpr3
    %0:sgpr(s32) = G_CONSTANT i32 1
    %1:vgpr_32(s32) = COPY $vgpr0
    %2:sgpr(p1) = COPY $sgpr2_sgpr3
    %3:sreg_32(s32) = V_READFIRSTLANE_B32 %1(s32), implicit $exec
    %4:vcc(s1) = G_ICMP intpred(slt), %1(s32), %0
    G_RETURN %3(s32) in $sgpr0
...
---
name: selected
legalized: true
regBankSelected: true
selected: true
body: |
  bb.0:
    liveins: $sgpr0_sgpr1
    %0:sreg_64 = COPY $sgpr0_sgpr1
    %1:sreg_64 = S_LSHL_B64 %0, -3, implicit-def $scc
    %2:vgpr_32 = whole-wave V_ADD_F32_e64 0x40, -0.5, neg(1), clamp(1), implicit $exec
    %3:vreg_64 = V_LSHLREV_B64_e64 %2, %1, implicit $exec
    S_ENDPGM 0, implicit %3
    G_RETURN
...
)";
  EXPECT_EQ(reprint(kText), kText);
}

TEST(Mir, ReadsWhatLlvmWrites) {
  const std::string printed = reprint(R"(# A comment
--- |
  define void @f() { ret void }
...
---
name:            f
alignment:       1
tracksRegLiveness: true
registers:
  - { id: 0, class: vgpr, preferred-register: '' }
liveins:         []
frameInfo:
  maxAlignment:    1
stack:
  - { id: 0, name: x, type: default, offset: 0, size: 4, alignment: 4,
      stack-id: default, debug-info-variable: '' }
machineFunctionInfo:
  mode:
    ieee:            false
body:             |
  bb.3.entry (%ir-block.0):
    successors: %bb.7(0x40000000), %bb.5(0x40000000); a comment
    liveins: $vgpr0_vgpr1
    %0(p1) = COPY $vgpr0_vgpr1
    %named:_(s32) = G_LOAD killed %0(p1) :: (load 1 from %ir.p + 4, addrspace 1, !tbaa !3)
    %1:_(p5) = G_FRAME_INDEX %stack.0.x
    %2:_(s32) = G_ATOMIC_CMPXCHG %0, %named, %named :: (load store release acquire (s32) on %ir.p)
    %c:_(s1) = G_ICMP intpred(eq), %2(s32), %named
    G_FENCE 5, 1
    G_BRCOND %c(s1), %bb.7

  bb.5:
    %3:_(s32) = nofpexcept G_FNEARBYINT %2

  bb.7:
    %4:_(s32) = G_PHI %3(s32), %bb.5, %2(s32), %bb.3
    $vgpr0 = COPY %4
)");
  for (const char* line : {
           "ieee: false\n",
           "%0:vgpr(p1) = COPY $vgpr0_vgpr1\n",
           "%1:_(s32) = G_ZEXTLOAD %0(p1) :: (load (s8), addrspace 1)\n",
           "(load store acq_rel (s32), addrspace 1)\n",
           "G_FENCE :: (release)\n    G_BRCOND %4(s1), %bb.2\n    G_BR %bb.1\n",
           "G_FRINT %3\n    G_BR %bb.2\n",
           "G_PHI %3(s32), %bb.0, %5(s32), %bb.1\n    $vgpr0 = COPY %6(s32)\n    G_RETURN\n",
       })
    EXPECT_THAT(printed, HasSubstr(line));
}

TEST(Mir, ReadsConstants) {
  const std::pair<std::string, std::string> kCases[] = {
      {"(s32) = G_FCONSTANT float 1.000000e+00", "i32 1065353216\n"},
      {"(s32) = G_FCONSTANT float 0x7FF8000000000000", "i32 2143289344\n"},
      {"(s32) = G_FCONSTANT float 0x36A0000000000000", "i32 1\n"},
      {"(s32) = G_FCONSTANT float -0.0", "i32 -2147483648\n"},
      {"(s16) = G_FCONSTANT half 0xH3C00", "i16 15360\n"},
      {"(s16) = G_FCONSTANT half 65504.0", "i16 31743\n"},
      {"(s64) = G_FCONSTANT double -2.0", "i64 -4611686018427387904\n"},
      {"(s64) = G_CONSTANT i64 18446744073709551615", "i64 -1\n"},
      {"(p3) = G_CONSTANT i32 0x10", "(p3) = G_CONSTANT i32 16\n"},
      {"(s72) = G_CONSTANT i72 -4294967296", "G_MERGE_VALUES %0(s32), %1(s32), %1(s32)\n"},
      {"(s32) = G_FCONSTANT float 0.1", "4: the constant is not exact in 32 bits"},
      {"(s8) = G_CONSTANT i8 256", "4: the constant does not fit in 8 bits"},
      {"(s8) = G_CONSTANT i32 1", "4: the constant has 32 bits, but %0 is s8"},
  };
  for (const auto& [text, expected] : kCases)
    EXPECT_THAT(reprintBody("%0:_" + text + "\nG_RETURN %0"), HasSubstr(expected)) << text;
}

TEST(Mir, FoldsNothing) {
  EXPECT_THAT(reprintBody("%0:_(s32) = G_CONSTANT i32 1\n%1:_(s32) = G_ADD %0, %0\n"
                          "%2:_(s32) = G_ADD %0, %0"),
              HasSubstr("G_ADD %0, %0\n    %2:_(s32) = G_ADD %0, %0\n"));
}

TEST(Mir, ErrorsNameTheirLine) {
  const std::pair<std::string, std::string> kCases[] = {
      {"G_TRAP\nG_FROB", "5: instruction 'G_FROB' is not supported"},
      {"G_INTRINSIC intrinsic(@llvm.frob)", "4: intrinsic 'llvm.frob' is not supported"},
      {"%0:_(s32) = G_ABS %1", "4: %1 is never defined"},
      {"%0 = COPY $vgpr0", "4: %0 needs a type, as in %0:_(s32)"},
      {"%0:_(s64) = COPY $vgpr0", "4: $vgpr0 is not the size of s64"},
      {"%0:_(s64) = COPY $vgpr0_vgpr2", "4: expected a register such as"},
      {"%0:_(s0) = G_IMPLICIT_DEF", "4: a scalar has 1 to 1024 bits"},
      {"%0:_(p7) = G_IMPLICIT_DEF", "4: address space 7 is not supported"},
      {"%0:_(s8) = G_IMPLICIT_DEF\n%0:_(s8) = G_ABS %0", "5: %0 is defined twice"},
      {"%0:_(s8) = G_IMPLICIT_DEF\n%1:_(s8) = G_ABS %0(s16)", "5: %0 is s8, not s16"},
      {"G_BR %bb.4", "4: there is no bb.4"},
      {"G_CALL @g", "4: there is no function 'g'"},
      {"successors: %bb.0\nG_RETURN", "3: the listed successors are not"},
      {"%0:sreg_32(s32) = S_MOV_B32 1, 2", "4: the instruction needs 1 results and 1 operands"},
      {"%0:_(s8) = G_IMPLICIT_DEF\n\n%1:_(s16) = G_ADD %0, %0",
       "6: in function 'f' (G_ADD): the result is s16, but must be s8"},
  };
  for (const auto& [text, expected] : kCases) EXPECT_THAT(reprintBody(text), HasSubstr(expected));
  EXPECT_THAT(reprint("name: f\nfrob: 1"), HasSubstr("2: 'frob' is not a key"));
  EXPECT_THAT(reprint("\nname: f\n"), HasSubstr("2: function 'f' has no 'body'"));
  EXPECT_THAT(reprint(""), HasSubstr("1: there is no function"));
}

}  // namespace
}  // namespace gcnc::mir
