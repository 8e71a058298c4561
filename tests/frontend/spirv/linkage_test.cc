// Entry points, specialisation, and the layouts that a driver gives or is given.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <numeric>

#include "tests/frontend/spirv/modules.h"

namespace {
size_t allocations = 0;
}  // namespace

void* operator new(size_t bytes) {
  ++allocations;
  void* memory = std::malloc(bytes);
  return memory != nullptr ? memory : throw std::bad_alloc();
}
void* operator new(size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  return std::malloc(bytes);
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t /*bytes*/) noexcept { std::free(memory); }

namespace gcnc::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Sgpr = UserSgpr::Kind;

constexpr std::string_view kResources = R"(
    layout(set = 0, binding = 7) uniform U { vec4 tint; };
    layout(set = 0, binding = 1) uniform sampler2D maps[2];
    layout(set = 0, binding = 3) uniform sampler2D unused;
    layout(set = 2, binding = 0) uniform texture2D plain;
    layout(set = 2, binding = 1) uniform sampler filtering;
    layout(set = 2, binding = 2) uniform samplerBuffer texels;
    layout(push_constant) uniform P { float skipped; int index; };
    layout(location = 5) in vec2 uv;
    layout(location = 2) flat in int layer;
    layout(location = 0) in vec4 ignored;
    layout(location = 0) out vec4 color;
    void main() {
      color = tint + texture(maps[index], uv) + texture(sampler2D(plain, filtering), uv) +
              texelFetch(texels, layer);
    })";

TEST(Linkage, TheDefaultLayoutPacksEachSetInTheOrderOfItsBindings) {
  using enum DescriptorType;
  const ShaderLinkage linkage = compiled({fromGlsl("frag", kResources)}).linkage;
  EXPECT_THAT(linkage.bindings,
              testing::UnorderedElementsAre(DescriptorBinding{0, 1, CombinedImage, 0, 0, 48, 2},
                                            DescriptorBinding{0, 7, Buffer, 0, 144, 16},
                                            DescriptorBinding{2, 0, Image, 2, 0, 32},
                                            DescriptorBinding{2, 1, Sampler, 2, 32, 16},
                                            DescriptorBinding{2, 2, TexelBuffer, 2, 48, 16}));
  EXPECT_THAT(linkage.userSgprs, ElementsAre(UserSgpr{Sgpr::Table, 0}, UserSgpr{Sgpr::Table, 2},
                                             UserSgpr{Sgpr::PushConstant, 1}));
  EXPECT_EQ(linkage.pushConstantBytes, 8);
  EXPECT_THAT(linkage.varyings, ElementsAre(Varying{2, 0b1, true}, Varying{5, 0b11, false}));
}

TEST(Linkage, AGivenLayoutIsFollowedAndChecked) {
  const Words words = fromGlsl("vert", R"(layout(set = 1, binding = 4) uniform U { vec4 p; };
                                          void main() { gl_Position = p; })");
  DescriptorBinding binding{.set = 1, .binding = 4, .table = 9, .offset = 0x140};
  const SpirvShader shader{.words = words, .bindings = absl::MakeSpan(&binding, 1)};
  EXPECT_THAT(compiled(shader).linkage.userSgprs, ElementsAre(UserSgpr{Sgpr::Table, 9}));
  EXPECT_THAT(compiled(shader).assembly, testing::ContainsRegex("s_load_dwordx4 [^\n]*0x140\n"));
  EXPECT_THAT(compiled(shader).assembly, HasSubstr("s_buffer_load"));
  binding.type = DescriptorType::InlineBlock;
  EXPECT_THAT(compiled(shader).assembly, testing::Not(HasSubstr("s_buffer_load")));

  binding.offset = 2;
  EXPECT_THAT(statusOf(shader).ToString(), HasSubstr("multiple of 4"));
  binding.type = DescriptorType::Image;
  EXPECT_THAT(statusOf(shader).ToString(), HasSubstr("at set 1, binding 4"));
}

TEST(Linkage, TablesAndPushConstantsThatOutnumberTheSgprsAreLoaded) {
  constexpr uint32_t kSets = 20;
  std::string source = R"(layout(binding = 0) buffer Out { uint result; };
                          layout(push_constant) uniform P { uint pushed[32]; };)";
  std::string body;
  driver::Environment environment{.pushConstants = Words(32)};
  std::iota(environment.pushConstants.begin(), environment.pushConstants.end(), 100);
  uint32_t expected = 0;
  for (uint32_t set = 1; set <= kSets; ++set) {
    source += fmt::format("layout(set = {0}, binding = 0) uniform U{0} {{ uint u{0}; }};", set);
    body += fmt::format("result = result * u{0} + pushed[{0}];", set);
    environment.resources.push_back({.set = set, .bytes = driver::bytesOf(Words{2 * set + 1})});
    expected = expected * (2 * set + 1) + 100 + set;
  }
  const Words words = fromGlsl("comp", source + "void main() {" + body + "}");
  const std::vector<UserSgpr> sgprs = compiled({words}).linkage.userSgprs;
  ASSERT_EQ(sgprs.size(), 16);
  EXPECT_EQ(sgprs[0].kind, Sgpr::TablePointers);
  EXPECT_EQ(sgprs[1].kind, Sgpr::PushConstants);
  for (const Chip chip : kSixChips)
    EXPECT_THAT(resultsOf(words, {.chip = chip}, {0}, environment), ElementsAre(expected));
}

TEST(Linkage, AVertexShaderFetchesAndExportsOnlyWhatIsRead) {
  const Words words = fromGlsl("vert", R"(
      layout(location = 0) in vec4 position;
      layout(location = 3) in ivec2 numbers;
      layout(location = 1) out vec4 same;
      layout(location = 4) out ivec2 passed;
      out float gl_ClipDistance[2];
      void main() {
        same = gl_Position = position;
        passed = numbers;
        gl_PointSize = gl_ClipDistance[1] = position.x;
      })");
  constexpr uint32_t kFourInts = 108;
  constexpr uint32_t kFourFloats = 109;
  const VertexAttribute position{0, 0, 0, kFourFloats};
  ShaderLinkage linkage = compiled({words}).linkage;
  EXPECT_THAT(linkage.attributes, ElementsAre(position, VertexAttribute{3, 0, 48, kFourInts}));
  EXPECT_THAT(linkage.varyings, ElementsAre(Varying{1, 0b1111}, Varying{4, 0b11}));
  EXPECT_TRUE(linkage.writesPointSize);
  EXPECT_EQ(linkage.clipDistances, 2);

  const Varying read{1, 0b0110};
  SpirvShader shader{.words = words, .attributes = absl::MakeSpan(&position, 1)};
  EXPECT_THAT(statusOf(shader).ToString(), HasSubstr("no vertex attribute has the location 3"));
  shader.nextStageInputs = absl::MakeSpan(&read, 1);
  linkage = compiled(shader).linkage;
  EXPECT_THAT(linkage.attributes, ElementsAre(position));
  EXPECT_THAT(linkage.varyings, ElementsAre(read));
}

TEST(Linkage, AnEntryPointIsChosenByNameAndStage) {
  const Words words = assembled(R"(
      OpEntryPoint Geometry %f "first" | OpEntryPoint Vertex %f "both"
      OpEntryPoint Fragment %f "both" | %void = OpTypeVoid | %routine = OpTypeFunction %void
      %f = OpFunction %void None %routine | %entry = OpLabel | OpReturn | OpFunctionEnd)");
  EXPECT_THAT(statusOf({words}).ToString(), HasSubstr("geometry"));
  EXPECT_EQ(compiled({words, "both"}).stage, Stage::Vertex);
  EXPECT_EQ(compiled({words, "both", Stage::Pixel}).stage, Stage::Pixel);
  EXPECT_THAT(statusOf({words, "third"}).ToString(), HasSubstr("no entry point 'third'"));
}

TEST(Linkage, SpecializationReachesSizesBranchesAndExpressions) {
  const Words words = fromGlsl("comp", R"(
      layout(local_size_x_id = 0) in;
      layout(constant_id = 1) const int kCount = 2;
      layout(constant_id = 2) const bool kScales = false;
      layout(constant_id = 3) const double kScale = 1.0;
      layout(binding = 0) buffer B { int results[]; };
      shared int room[kCount * 3 + 1];
      void main() {
        room[kCount] = room.length();
        results[gl_LocalInvocationIndex] = kScales ? int(kScale * room[kCount]) : -kCount;
      })");
  EXPECT_THAT(resultsOf(words, {.chip = Chip::Gfx900}, {0, 0, 0}), ElementsAre(-2U, 0, 0));
  const std::vector<Specialization> given{
      {0, 2}, {1, 5}, {2, 1}, {3, std::bit_cast<uint64_t>(2.5)}, {99, 1}};
  EXPECT_THAT(resultsOf(words, {.chip = Chip::Gfx900}, {0, 0, 0}, {.specializations = given}),
              ElementsAre(40, 40, 0));
}

TEST(Compiler, TakesEitherByteOrder) {
  const Words words = fromGlsl("frag", kResources);
  Words swapped = words;
  for (uint32_t& word : swapped) word = __builtin_bswap32(word);
  EXPECT_TRUE(compiled({swapped, "main"}) == compiled({words}));
}

TEST(Compiler, OnceWarmAllocatesOnlyItsResult) {
  const Words words = fromGlsl("frag", kResources);
  Compiler compiler;
  const SpirvBinary first = *compiler.compileSpirv({words}, {.chip = Chip::Gfx1030});
  const size_t before = allocations;
  const absl::StatusOr<SpirvBinary> second =
      compiler.compileSpirv({words}, {.chip = Chip::Gfx1030});
  EXPECT_EQ(allocations - before, 4);  // code, user SGPRs, bindings and varyings
  EXPECT_TRUE(*second == first);
}

}  // namespace
}  // namespace gcnc::test
