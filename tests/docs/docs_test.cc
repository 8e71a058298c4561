// Runs the code in the manual. Each test supplies the names that its block takes for granted.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <vulkan/vulkan_core.h>

#include <fstream>
#include <map>
#include <sstream>

#include "gcnc/frontend/mir/parser.h"
#include "gcnc/sim/simulator.h"
#include "gcnc/tests/docs/flat.frag.h"
#include "gcnc/tests/docs/flat.vert.h"
#include "gcnc/tests/embedding/samples.h"

extern "C" {
#include "tests/docs/c_blocks.h"
}

namespace gcnc::test {
namespace {

constexpr CompileOptions kGfx900{.chip = Chip::Gfx900};

std::string listingOf(const ShaderBinary& binary) {
  return valueOf(disassemble(binary.code, {.chip = binary.chip}));
}

TEST(Manual, Readme) {
  const absl::Span<const uint32_t> words = fragmentSample().words;
#include "tests/docs/README.1.inc"
  EXPECT_EQ(valueOf(binary).stage, Stage::Pixel);
}

TEST(Manual, FirstShader) {
#include "tests/docs/api.1.inc"
  EXPECT_THAT(listingOf(valueOf(binary)), testing::HasSubstr("v_mul_f32"));
}

TEST(Manual, Loop) {
  Shader shader(Stage::Compute);
  Builder b(shader);
  const Value count = b.sgprArgument(Type::i32());
#include "tests/docs/api.2.inc"
  b.ret({b.read(i)});
  EXPECT_THAT(listingOf(valueOf(compileShader(shader, kGfx900))), testing::HasSubstr("s_cbranch"));
}

TEST(Manual, Spirv) {
  const absl::Span<const uint32_t> words = vertexSample().words;
#include "tests/docs/spirv.1.inc"
  EXPECT_EQ(valueOf(binary).stage, Stage::Vertex);
}

TEST(Manual, LinkedStages) {
  const uint32_t heapAddressHigh = 1;
  const absl::Span<const uint32_t> fragmentWords = kFlatFrag;
  const absl::Span<const uint32_t> vertexWords = kFlatVert;
  const auto link = [&]() -> absl::StatusOr<SpirvBinary> {
#include "tests/docs/driver-guide.1.inc"
    return vertex;
  };
  EXPECT_EQ(valueOf(link()).linkage.varyings.size(), 1U);
}

TEST(Manual, BuiltPixelShader) {
  Compiler compiler;
  const CompileOptions options = kGfx900;
#include "tests/docs/driver-guide.2.inc"
  EXPECT_TRUE(valueOf(binary).config.killsPixels);
}

TEST(Manual, MemoryAndCancelling) {
  const absl::Span<const uint32_t> words = fragmentSample().words;
#include "tests/docs/embedding.1.inc"
  EXPECT_EQ(valueOf(binary).chip, Chip::Gfx1030);
}

TEST(Manual, Caching) {
  std::map<CacheKey, std::vector<uint8_t>> cache;
  const auto cached = [&, shader = fragmentSample(),
                       options = kGfx900](Compiler compiler) -> absl::StatusOr<SpirvBinary> {
#include "tests/docs/embedding.2.inc"
  };
  const SpirvBinary first = valueOf(cached(Compiler()));
  EXPECT_TRUE(valueOf(cached(Compiler({.maxBytes = 1}))) == first);
}

TEST(Manual, Simulator) {
  Shader shader(Stage::Kernel);
  Builder b(shader);
  const Value array = b.kernelArgument(Type::pointer(AddressSpace::Global));
  const Value factor = b.kernelArgument(Type::f32());
  const Value cell =
      b.element(array, b.add(b.mul(b.workgroupId(0), b.i32(64)), b.workitemId(0)), 4);
  b.store(b.fmul(b.load(Type::f32(), cell), factor), cell);
  const ShaderBinary binary = valueOf(compileShader(shader, kGfx900));
#include "tests/docs/simulator.1.inc"
  EXPECT_TRUE(statistics.ok());
  EXPECT_THAT(results, testing::Each(3.0F));
}

TEST(Manual, Mir) {
  Arena arena;
  ir::Module module(arena);
  std::ostringstream text;
  text << std::ifstream("tests/docs/mir.1.inc").rdbuf();
  mir::parse(text.view(), module, arena);
  EXPECT_EQ(module.functions.size(), 1U);
}

TEST(Manual, C) {
  const SpirvShader shader = fragmentSample();
  EXPECT_EQ(runSpirvBlock(shader.words.data(), shader.words.size()),
            valueOf(Compiler().compileSpirv(shader, {.chip = Chip::Gfx1030})).code.size());
  EXPECT_GT(runBuilderBlock(), 0U);
}

}  // namespace
}  // namespace gcnc::test
