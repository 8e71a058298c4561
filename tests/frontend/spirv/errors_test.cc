// What is refused, what is malformed, and the limits.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "tests/frontend/spirv/modules.h"

namespace gcnc::test {
namespace {

using enum absl::StatusCode;

void expectError(const Words& words, absl::StatusCode code, std::string_view part) {
  const absl::Status status = statusOf({words});
  EXPECT_EQ(status.code(), code) << status;
  EXPECT_THAT(std::string(status.message()),
              testing::AllOf(testing::StartsWith("at word "), testing::HasSubstr(part)));
}

TEST(Refusals, NameTheCapabilityOrGiveItsNumber) {
  for (const char* name : {"Kernel", "SparseResidency", "RayQueryKHR", "MeshShadingEXT", "Pipes"}) {
    expectError(assembled(fmt::format("OpCapability Shader | OpCapability {}", name)),
                kUnimplemented, fmt::format("at word 7: the capability '{}'", name));
  }
  expectError(assembled("OpCapability !77777"), kUnimplemented, "capability number 77777");
}

TEST(Refusals, NameTheStage) {
  for (const auto& [model, name] : {std::pair("Geometry", "'geometry'"),
                                    {"TessellationControl", "'tessellation control'"},
                                    {"MeshEXT", "'mesh'"},
                                    {"ClosestHitKHR", "'ray closest-hit'"},
                                    {"!99", "stage number 99"}}) {
    expectError(assembled(fmt::format("OpEntryPoint {} %main \"main\"", model)), kUnimplemented,
                name);
  }
}

TEST(Refusals, NameWhatABlockUses) {
  expectError(computeModule(R"(%set = OpExtInstImport "SPV_AMD_gcn_shader")",
                            "%time = OpExtInst %uint %set TimeAMD"),
              kUnimplemented, "'SPV_AMD_gcn_shader'");
  expectError(computeModule("%p = OpTypePointer Private %uint | %a = OpVariable %p Private"
                            "| %yes = OpConstantTrue %bool",
                            "%either = OpSelect %p %yes %a %a"),
              kUnimplemented, "VariablePointers");
  expectError(computeModule("", "OpEmitVertex"), kUnimplemented, "opcode 218");
}

TEST(Malformed, Headers) {
  const Words good = computeModule("");
  const auto with = [&](size_t index, uint32_t word) {
    Words words = good;
    words[index] = word;
    return words;
  };
  expectError({}, kInvalidArgument, "at word 0: the module is shorter");
  expectError(with(0, 0x7230204), kInvalidArgument, "at word 0: the module does not start");
  expectError(with(1, 0x10700), kUnimplemented, "at word 1: SPIR-V 1.7");
  expectError(with(3, 0), kInvalidArgument, "at word 3");
  expectError(with(3, 2), kInvalidArgument, "within the module's bound");
  expectError(with(5, 17), kInvalidArgument, "at word 5: the instruction's length is zero");
  expectError(with(7, 0xffff000e), kInvalidArgument, "at word 7: the instruction's length");
}

TEST(Malformed, Code) {
  const std::pair<const char*, const char*> rows[] = {
      {"%a = OpIAdd %uint %one %99", "%99 is not defined"},
      {"%a = OpIAdd %uint %a %one", "is not defined"},
      {"%a = OpFAdd %float %one %one", "of the type that is needed"},
      {"%a = OpIAdd %float %one %one", "cannot have a result of this type"},
      {"%a = OpIAdd %one %one %one", "is not a type"},
      {"%a = OpLoad %uint %one", "is not a pointer"},
      {"%a = OpCompositeExtract %uint %one 0", "outside its composite"},
      {"%a = OpFunctionCall %void %main", "calls itself"},
      {"OpBranch %one | %next = OpLabel", "is not a label"},
      {"OpBranch %entry | %next = OpLabel", "first block"},
      {"%next = OpLabel", "a block cannot start here"},
      {"OpKill | %next = OpLabel", "only a fragment shader"},
      {"%c = OpUndef %bool | OpBranchConditional %c %then %end | %then = OpLabel"
       "| %50 = OpIAdd %uint %one %one | OpBranch %end | %end = OpLabel | %b = OpNot %uint %50",
       "%50 is not defined before this use on every path"},
      {"%c = OpUndef %bool | OpBranchConditional %c %a %b | %a = OpLabel | OpBranch %b"
       "| %b = OpLabel | OpBranchConditional %c %a %end | %end = OpLabel",
       "entered elsewhere than at its header"},
  };
  for (const auto& [body, part] : rows) {
    SCOPED_TRACE(body);
    expectError(computeModule("", body), kInvalidArgument, part);
  }
}

TEST(Malformed, TheErrorGivesTheFirstWordOfTheInstruction) {
  const Words words = computeModule("", "%a = OpIAdd %uint %one %99");
  const size_t beforeReturnAndEnd = words.size() - 2;
  expectError(words, kInvalidArgument, fmt::format("at word {}:", beforeReturnAndEnd - 5));
}

constexpr std::string_view kBusyShader = R"(
    #extension GL_KHR_shader_subgroup_arithmetic : require
    layout(binding = 0) uniform sampler2DArray images[2];
    layout(binding = 1, r32ui) uniform uimage2D counts;
    layout(binding = 2) buffer B { layout(row_major) mat3 m; double d; float f[]; } b;
    layout(push_constant) uniform P { ivec4 at; } p;
    layout(constant_id = 1) const int kSize = 3;
    layout(location = 0) in vec3 uv;
    layout(location = 0) out vec4 color;
    struct S { float a[kSize + 1]; bvec2 c; };
    float fill(inout S s) {
      for (int i = 0; i < p.at.x; ++i) {
        switch (i) { case 1: continue; case 2: return b.f[i]; default: s.a[i] = subgroupAdd(uv.x); }
      }
      return float(b.d);
    }
    void main() {
      S s;
      color = texture(images[p.at.y], inverse(b.m) * uv) * fill(s) + s.a[p.at.z];
      if (color.a < 0.5 && b.f.length() > 2) discard;
      gl_FragDepth = imageAtomicAdd(counts, p.at.zw, 1) + fwidth(uv.y);
    })";

TEST(Malformed, EveryTruncationIsAnError) {
  const Words words = fromGlsl("frag", kBusyShader);
  ASSERT_TRUE(statusOf({words}).ok());
  for (size_t size = 0; size < words.size(); ++size) {
    const absl::Status status = statusOf({absl::MakeSpan(words).first(size)});
    ASSERT_EQ(status.code(), kInvalidArgument) << size << " words: " << status;
  }
}

// A damaged module compiles to code that the checkers accept, or gets an error that is its own.
TEST(Malformed, DamageNeverBreaksTheCompiler) {
  const Words good = fromGlsl("frag", kBusyShader);
  std::mt19937 random(good.size());
  Compiler compiler;
  unsigned errors = 0;
  for (unsigned round = 0; round < 2000; ++round) {
    Words words = good;
    const size_t index = random() % words.size();
    const uint32_t choices[] = {words[index] + 1, words[index] - 1,
                                static_cast<uint32_t>(random() % good[3]),
                                good[random() % good.size()], words[index] ^ 1U << random() % 32};
    words[index] = choices[random() % std::size(choices)];
    const absl::Status status =
        compiler.compileSpirv({words}, {.chip = kSixChips[round % 6], .verifies = true}).status();
    errors += !status.ok();
    ASSERT_TRUE(status.ok() ||
                (status.code() != kInternal && status.message().find("word ") != std::string::npos))
        << "word " << index << " = " << words[index] << ": " << status;
  }
  EXPECT_GT(errors, 1000);
}

TEST(Limits, OfIdsTypesAndValues) {
  Words words = computeModule("");
  words[3] = 4'194'303;
  EXPECT_TRUE(statusOf({words}).ok());
  ++words[3];
  expectError(words, kResourceExhausted, "bound on ids");

  const auto nested = [](unsigned depth) {
    std::string types = "%t0 = OpTypeArray %uint %one";
    for (unsigned n = 1; n < depth; ++n)
      types += fmt::format("| %t{} = OpTypeStruct %t{}", n, n - 1);
    return computeModule(types);
  };
  EXPECT_TRUE(statusOf({nested(64)}).ok());
  expectError(nested(65), kResourceExhausted, "nested over 64 deep");

  const auto array = [](std::string_view storage, uint32_t length) {
    return computeModule(fmt::format("%n = OpConstant %uint {1} | %array = OpTypeArray %uint %n"
                                     "| %p = OpTypePointer {0} %array | %v = OpVariable %p {0}",
                                     storage, length),
                         "%all = OpLoad %array %v");
  };
  EXPECT_TRUE(statusOf({array("Private", 65536)}).ok());
  expectError(array("Private", 65537), kResourceExhausted, "65536 scalars");
  expectError(array("Private", UINT32_MAX), kResourceExhausted, "65536 scalars");
  expectError(array("Workgroup", 16385), kResourceExhausted, "shared memory");
}

TEST(Limits, CallsMayNestDeeplyButNotGrowExponentially) {
  const auto chain = [](unsigned depth, unsigned callsEach) {
    std::string functions;
    for (unsigned n = 0; n < depth; ++n) {
      functions += fmt::format("%f{0} = OpFunction %void None %routine | %l{0} = OpLabel |", n);
      for (unsigned call = 0; call < callsEach && n + 1 < depth; ++call)
        functions += fmt::format("%c{0}_{1} = OpFunctionCall %void %f{2} |", n, call, n + 1);
      functions += "OpReturn | OpFunctionEnd |";
    }
    return computeModule("", "%call = OpFunctionCall %void %f0", functions);
  };
  EXPECT_TRUE(statusOf({chain(10'000, 1)}).ok());
  expectError(chain(60, 2), kResourceExhausted, "with calls inlined");
}

TEST(Limits, OfTheInterface) {
  expectError(assembled(R"(OpEntryPoint GLCompute %main "main"
                           OpExecutionMode %main LocalSize 32 32 2)"),
              kResourceExhausted, "1024 invocations");
  expectError(
      fromGlsl("frag", "layout(location = 32) in float a; void main() { gl_FragDepth = a; }"),
      kResourceExhausted, "32 locations");
  expectError(fromGlsl("vert", R"(layout(push_constant) uniform P { layout(offset = 256) float a; };
                                  void main() { gl_PointSize = a; })"),
              kResourceExhausted, "256 bytes");
}

}  // namespace
}  // namespace gcnc::test
