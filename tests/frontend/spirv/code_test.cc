// Results and code that a comparison with lavapipe cannot show.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

#include "tests/frontend/spirv/modules.h"

namespace gcnc::test {
namespace {

using driver::bitsOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

size_t occurrences(std::string_view text, std::string_view part) {
  size_t count = 0;
  for (size_t at = text.find(part); at != std::string_view::npos; at = text.find(part, at + 1))
    ++count;
  return count;
}

TEST(Subgroups, WhatPrecedesABreakOrAReturnRunsWithItsOwnIteration) {
  const Words words = fromGlsl("comp", R"(
      #extension GL_KHR_shader_subgroup_arithmetic : require
      #extension GL_KHR_shader_subgroup_ballot : require
      layout(local_size_x = 32) in;
      layout(binding = 0) buffer B { uint keys[]; };
      uint sumOfEquals(uint key) {
        while (true) {
          if (key == subgroupBroadcastFirst(key)) return subgroupAdd(key);
        }
      }
      void main() {
        uint key = keys[gl_LocalInvocationIndex];
        uint equals;
        for (;;) {
          if (key == subgroupBroadcastFirst(key)) {
            equals = subgroupAdd(1u);
            break;
          }
        }
        keys[gl_LocalInvocationIndex] = sumOfEquals(key) << 16 | equals << 8 | subgroupAdd(1u);
      })");
  Words keys;
  for (uint32_t lane = 0; lane < 32; ++lane) keys.push_back(lane * lane % 7);
  Words expected;
  for (const uint32_t key : keys) {
    const auto equals = static_cast<uint32_t>(std::ranges::count(keys, key));
    expected.push_back(key * equals << 16 | equals << 8 | 32);
  }
  for (const Chip chip : kSixChips) {
    for (const Optimization level : {Optimization::None, Optimization::Full})
      EXPECT_EQ(resultsOf(words, {.chip = chip, .optimization = level}, keys), expected);
  }
}

TEST(Floats, PreciseKeepsEachRoundingAndEachSpecialValue) {
  const Words words = fromGlsl("comp", R"(
      layout(binding = 0) buffer B { float a, b, c, huge; };
      void main() {
        precise float rest = a * a - b;
        precise float rounded = (c + 12582912.0) - 12582912.0;
        precise float nan = huge * 0.0;
        a = rest; b = rounded; c = float(isnan(nan));
      })");
  const Words inputs{bitsOf(1 + 0x1p-13), bitsOf(1 + 0x1p-12), bitsOf(2.75), bitsOf(INFINITY)};
  for (const Chip chip : kSixChips) {
    EXPECT_THAT(resultsOf(words, {.chip = chip}, inputs),
                ElementsAre(0, bitsOf(3), bitsOf(1), inputs[3]));
  }
}

TEST(Floats, ModifiersAndLiteralsKeepTheirMeaning) {
  const Words words = fromGlsl("comp", R"(
      layout(local_size_x = 4) in;
      layout(binding = 0) buffer B { vec4 rows[][3]; };
      void main() {
        uint lane = gl_LocalInvocationIndex;
        vec4 v = rows[lane][0];
        rows[lane][0] = vec4(clamp(v.x + v.y, 0, 1), min(max(v.x * v.w, 0), 1), (v.x - v.y) * 4,
                             clamp((v.y + v.z) * 0.5, 0, 1));
        rows[lane][1] = vec4(max(max(v.x, -v.y), v.z), min(v.x, min(abs(v.y), v.w)),
                             (v.z + v.w) * 2 + v.x, (v.x + v.w) * 8);
        rows[lane][2] = vec4(v.x * v.y + 3, v.y - v.z * 5, v.w * 7 - 9, v.z * -2 + 11);
      })");
  const std::array<double, 4> cases[] = {
      {0.25, 0.5, 1, 2}, {-3, 1.5, -4, 0.125}, {6, -0.75, 8, 0.5}, {1, -9, 2, -1}};
  Words inputs;
  Words expected;
  const auto unit = [](double x) { return std::clamp(x, 0.0, 1.0); };
  for (const auto& [x, y, z, w] : cases) {
    for (const double value : {x, y, z, w}) inputs.push_back(bitsOf(value));
    inputs.resize(inputs.size() + 8);
    for (const double value : {unit(x + y), unit(x * w), (x - y) * 4, unit((y + z) / 2),
                               std::max({x, -y, z}), std::min({x, std::abs(y), w}), (z + w) * 2 + x,
                               (x + w) * 8, x * y + 3, y - z * 5, w * 7 - 9, z * -2 + 11})
      expected.push_back(bitsOf(value));
  }
  for (const Chip chip : kSixChips) EXPECT_EQ(resultsOf(words, {.chip = chip}, inputs), expected);
  const std::string code = compiled({words}).assembly;
  for (const char* part :
       {"mul:4", "clamp div:2", "v_max3_f32", "v_min3_f32", "v_madak", "v_madmk"})
    EXPECT_THAT(code, HasSubstr(part));
  EXPECT_EQ(occurrences(code, " clamp"), 3);
}

TEST(Code, InputsAreInterpolatedOnceAndDescriptorsNeedNoArithmetic) {
  const std::string code = compiled({fromGlsl("frag", R"(
      layout(binding = 0) uniform sampler2D first;
      layout(binding = 1) uniform sampler2D second;
      layout(location = 0) in vec2 uv;
      layout(location = 0) out vec4 color;
      void main() {
        if (gl_FrontFacing) color = texture(first, uv) + texture(second, uv);
        else color = texture(second, uv);
      })")})
                               .assembly;
  EXPECT_EQ(occurrences(code, "v_interp_p1"), 2) << code;
  EXPECT_THAT(code, Not(HasSubstr("s_add")));
  EXPECT_LE(occurrences(code, "s_mov_b32"), 5) << code;  // M0, and a pointer in each arm
}

TEST(Code, ShortConditionsAndSmallArraysNeedNoBranchAndNoScratch) {
  const SpirvBinary binary = compiled({fromGlsl("frag", R"(
      layout(location = 0) in vec3 v;
      layout(location = 0) out float color;
      void main() {
        float powers[4];
        for (int n = 0; n < 4; ++n) powers[n] = n == 0 ? 1 : powers[n - 1] * v.x;
        color = v.x > 1 || v.y > 2 || v.z > 3 ? powers[3] : powers[2];
      })")});
  EXPECT_THAT(binary.assembly, Not(HasSubstr("exec")));
  EXPECT_EQ(binary.config.scratchBytesPerLane, 0);
}

// spirv-as does not know OpConstantCompositeReplicateEXT yet.
TEST(Code, InitializersReplicationAndGroupsOfDecorations) {
  const Words words = computeModule(R"(
      OpDecorate %group Binding 0 | OpDecorate %group DescriptorSet 0 | %group = OpDecorationGroup
      OpGroupDecorate %group %buffer | OpDecorate %block Block | OpMemberDecorate %block 0 Offset 4
      %60 = OpTypeVector %uint 3 | %61 = OpConstant %uint 7 | !0x0004116d !60 !62 !61
      %block = OpTypeStruct %60
      %toBlock = OpTypePointer StorageBuffer %block | %toVector = OpTypePointer StorageBuffer %60
      %toPrivate = OpTypePointer Private %60 | %buffer = OpVariable %toBlock StorageBuffer
      %sevens = OpVariable %toPrivate Private %62)",
                                    "%to = OpAccessChain %toVector %buffer %zero"
                                    "| OpCopyMemory %to %sevens");
  EXPECT_THAT(resultsOf(words, {.chip = Chip::Gfx900}, Words(5)), ElementsAre(0, 7, 7, 7, 0));
}

}  // namespace
}  // namespace gcnc::test
