// What the fuzzers have found, cut down to a few lines each.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "gcnc/amdgcn/isa/chips.h"
#include "gcnc/api/gcnc.h"
#include "gcnc/tests/fuzz/targets.h"

namespace gcnc::fuzz {
namespace {

// On every chip, with and without optimisation. An empty `error` means that it compiles wherever
// there is a flat address space.
void expectOf(absl::Status (*target)(std::string_view), const std::string& payload,
              std::string_view error) {
  for (size_t chip = 0; chip < std::size(isa::kChips); ++chip) {
    if (error.empty() && isa::kChips[chip].gen == isa::Gen::Gfx6) continue;
    std::string choices(kChoiceBytes, 0);
    choices[0] = static_cast<char>(chip);
    choices[2] = static_cast<char>(chip % 3);
    const absl::Status status = target(choices + payload);
    ASSERT_FALSE(absl::IsInternal(status)) << status << payload;
    ASSERT_EQ(status.ok(), error.empty()) << status << payload;
    ASSERT_THAT(std::string(status.message()), testing::HasSubstr(error)) << payload;
  }
}

struct MirFinding {
  std::string_view keys;
  std::string_view body;  // `|` separates lines
  std::string_view error;
};

// clang-format off
constexpr MirFinding kMirFindings[] = {
    {"convention: vertex",
     "%0:_(s32) = G_ARGUMENT 0 | G_INTRINSIC intrinsic(@llvm.amdgcn.exp), 22, 15, %0, %0, %0, %0, 1, 0",
     "has no export target 22"},
    {"convention: pixel",
     "%0:_(s32) = G_ARGUMENT 0 | %1:_(s32) = G_INTRINSIC intrinsic(@llvm.amdgcn.interp.p1), %0, 3, 63, %0",
     "is 63, but must be 0 to 32"},
    {"",
     "%p:_(p1) = G_ARGUMENT 0 | %n:_(s32) = G_ARGUMENT 1 | G_MEMMOVE %p, %p, %n :: (store acquire)",
     "cannot be atomic"},
    {"",
     "%p:_(p1) = G_ARGUMENT 0 | %0:_(p1) = G_ATOMICRMW_FSUB %p, %p :: (load store monotonic (p1))",
     "is p1, but must be a float"},
    {"",
     "%p:_(p1) = G_ARGUMENT 0 | %v:_(<2 x s16>) = G_ARGUMENT 1 | %0:_(<2 x s16>) = G_ATOMICRMW_UINC_WRAP %p, %v :: (load store monotonic (<2 x s16>))",
     "must be a scalar"},
    {"",
     "%x:_(s64) = G_ARGUMENT 0 | %v:_(<2 x s16>) = G_ARGUMENT 1 | %0:_(s64) = G_INTRINSIC intrinsic(@llvm.amdgcn.ubfe), %x, %v, %v",
     "must be a scalar"},
    {"",
     "%p:_(p5) = G_ARGUMENT 0 | %0:_(p5) = G_SUB %p, %p",
     "is p5, but must be an integer"},
    {"",
     "%p:_(p1) = G_ARGUMENT 0 | %0:_(s32) = G_TRUNC %p",
     "is p1, but must be an integer"},
    {"",
     "%c:_(p4) = G_ARGUMENT 0 | %0:_(p0) = G_ADDRSPACE_CAST %c | G_STORE %c, %0 :: (store (p4))",
     ""},
    {"legalized: true",
     "%0:_(s64) = COPY $sgpr0_sgpr1 | %1:_(s64) = G_CTLZ %0",
     "not legal on"},
    {"regBankSelected: true",
     "%0:vgpr(s32) = COPY $vgpr0 | %1:sgpr(s32) = G_ADD %0, %0",
     "operand 1 must be sgpr"},
    {"regBankSelected: true",
     "%0:sgpr(s32) = COPY $sgpr0 | %1:sgpr(s32) = G_FADD %0, %0",
     "has no scalar form"},
};
// clang-format on

TEST(Findings, InMir) {
  for (const auto& [keys, body, error] : kMirFindings) {
    std::string lines = fmt::format("{}\nbody: #\n  bb.0: | {}", keys, body);
    std::ranges::replace(lines, '|', '\n');
    std::ranges::replace(lines, '#', '|');
    expectOf(fuzzMir, "name: f\n" + lines, error);
  }
}

}  // namespace
}  // namespace gcnc::fuzz
