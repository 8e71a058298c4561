// Cache keys and stored binaries.
#include <absl/strings/escaping.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <xxhash.h>

#include <cstring>
#include <set>

#include "gcnc/benchmarks/builder_shaders.h"
#include "gcnc/tests/embedding/samples.h"

namespace gcnc::test {
namespace {

using Bytes = std::vector<uint8_t>;

constexpr CompileOptions kVega{.chip = Chip::Gfx900};

struct Recipe {
  std::string_view name = "main";
  Stage stage = Stage::Compute;
  int argumentRegister = 0;
  uint32_t constant = 7;
  Type type = Type::i32();
  IntPredicate predicate = IntPredicate::Ult;
  bool swapsOperands = false;
  bool swapsTargets = false;
  bool isApproximate = false;
  uint8_t tableByte = 1;
  uint32_t privateBytes = 16;
  Access access;
};

CacheKey keyOf(const Recipe& r) {
  Shader shader(r.stage, r.name);
  Builder b(shader);
  const Value x = b.sgprArgument(r.type, r.argumentRegister);
  const Value y = b.constant(r.type, r.constant);
  const Label labels[] = {b.newLabel(), b.newLabel()};
  b.branchIf(b.icmp(r.predicate, x, y), labels[r.swapsTargets], labels[!r.swapsTargets]);
  b.place(labels[0]);
  b.setFloatFlags({.approximate = r.isApproximate});
  b.store(r.swapsOperands ? b.fdiv(y, x) : b.fdiv(x, y), b.privateMemory(r.privateBytes), r.access);
  b.place(labels[1]);
  b.load(r.type, b.constantTable({r.tableByte, 2, 3, 4, 5, 6, 7, 8}));
  return valueOf(cacheKey(shader, kVega));
}

TEST(CacheKey, DependsOnAllOfAShader) {
  const Recipe recipes[] = {{},
                            {.name = "other"},
                            {.stage = Stage::Vertex},
                            {.argumentRegister = 2},
                            {.constant = 8},
                            {.type = Type::i64()},
                            {.predicate = IntPredicate::Slt},
                            {.swapsOperands = true},
                            {.swapsTargets = true},
                            {.isApproximate = true},
                            {.tableByte = 0},
                            {.privateBytes = 32},
                            {.access = {.isVolatile = true}}};
  std::set<CacheKey> keys;
  for (const Recipe& recipe : recipes) {
    EXPECT_TRUE(keys.insert(keyOf(recipe)).second) << "recipe " << keys.size();
    EXPECT_EQ(keyOf(recipe), keyOf(recipe));
  }
}

TEST(CacheKey, DependsOnAllOfSpirvAndItsOptions) {
  const absl::Span<const uint32_t> words = vertexSample().words;
  const Specialization specialization[] = {{.id = 1, .bits = 2}};
  const Varying varying[] = {{.slot = 1}};
  const std::set<CacheKey> keys = {
      cacheKey({.words = words}, kVega),
      cacheKey(fragmentSample(), kVega),
      cacheKey({.words = words, .entryPoint = "main"}, kVega),
      cacheKey({.words = words, .specializations = specialization}, kVega),
      cacheKey({.words = words, .nextStageInputs = varying}, kVega),
      cacheKey({.words = words, .nextStageInputs = absl::Span<const Varying>()}, kVega),
      cacheKey({.words = words}, {.chip = Chip::Gfx902}),
      cacheKey({.words = words}, {.chip = Chip::Gfx900, .maxVgprs = 32}),
      cacheKey({.words = words}, {.chip = Chip::Gfx900, .maxSgprs = 32}),
  };
  EXPECT_EQ(keys.size(), 9);
}

TEST(CacheKey, IgnoresAddresses) {
  const std::vector<uint32_t> copy(vertexSample().words.begin(), vertexSample().words.end());
  const std::atomic<bool> cancel = false;
  EXPECT_EQ(cacheKey({.words = copy}, {.chip = Chip::Gfx900, .cancel = &cancel}),
            cacheKey(vertexSample(), kVega));
}

TEST(CacheKey, IsRefusedForAShaderThatWouldBe) {
  Shader shader(Stage::Compute);
  Builder(shader).endIf();
  EXPECT_EQ(cacheKey(shader, kVega).status(), compileShader(shader, kVega).status());
  EXPECT_FALSE(cacheKey(shader, kVega).ok());
}

TEST(Serialization, KeepsEverything) {
  Compiler compiler;
  for (const Sample& sample : samples()) {
    const SpirvBinary binary = valueOf(sample.compile(compiler));
    EXPECT_TRUE(valueOf(deserialize(valueOf(serialize(binary)))) == binary) << sample.name;
  }
  const ShaderBinary built = valueOf(compileShader(benchmarks::buildLighting(), kVega));
  EXPECT_TRUE(valueOf(deserialize(valueOf(serialize(built)))) == SpirvBinary{built});
}

// No two numbers are equal, so that fields cannot change places unseen.
SpirvBinary everyFieldSet() {
  return {{.chip = Chip::Gfx1030,
           .stage = Stage::Pixel,
           .code = {0xbf810000, 0xbf9f0000, 0x12345678},
           .instructionBytes = 4,
           .constantDataOffset = 8,
           .relocations = {{Relocation::Kind::ScratchAddressHigh, 0}},
           .kernelArgumentOffsets = {16, 24},
           .config = {31, 32, 33, 34, 35, 36, 37,   38, 39, 40, 41, 42, 43,   44,
                      45, 46, 47, 48, 49, 50, true, 51, 52, 53, 54, 55, false},
           .statistics = {61, 62, 63, 64, OccupancyLimit::Sgprs},
           .assembly = "s_endpgm",
           .object = {0x7f, 'E'}},
          {.userSgprs = {{UserSgpr::Kind::DrawIndex, 71}},
           .bindings = {{72, 73, DescriptorType::CombinedImage, 74, 75, 76, 77}},
           .pushConstantBytes = 78,
           .varyings = {{9, 10, true}},
           .workgroupSize = {81, 82, 83},
           .attributes = {{84, 85, 86, 87, true, 88}},
           .writesPointSize = true,
           .writesViewportIndex = true,
           .clipDistances = 5,
           .cullDistances = 6,
           .runsPerSample = true}};
}

// Users have stored this format, so these bytes must be read for ever.
Bytes storedInFormat1() {
  const std::string bytes = absl::HexStringToBytes(
      "47434e43010000003010030300000000000000000081bf00009fbf7856341204000000080000000100000000"
      "0000000100000000020000000000000010000000180000001f00000020000000210000002200000023000000"
      "2400000025000000260000002700000028000000290000002a0000002b0000002c0000002d0000002e000000"
      "2f00000030000000310000003200000001330000003400000035000000360000003700000000000000003d00"
      "00003e0000003f00000040000000020800000000000000735f656e6470676d02000000000000007f45010000"
      "0000000000074700000001000000000000004800000049000000044a0000004b0000004c0000004d0000004e"
      "0000000100000000000000090a01030000000000000051000000520000005300000001000000000000005400"
      "0000550000005600000057000000015800000001000105060001e4c3a87abe6213e7");
  return {bytes.begin(), bytes.end()};
}

TEST(Serialization, ReadsFormat1) {
  EXPECT_TRUE(valueOf(deserialize(storedInFormat1())) == everyFieldSet());
}

TEST(Serialization, RefusesEveryFlippedBitAndEveryOtherLength) {
  Bytes bytes = storedInFormat1();
  const auto expectRefusal = [](absl::Span<const uint8_t> damaged) {
    EXPECT_EQ(deserialize(damaged).status().code(), absl::StatusCode::kInvalidArgument);
  };
  for (size_t bit = 0; bit < bytes.size() * 8; ++bit) {
    bytes[bit / 8] ^= 1 << bit % 8;
    expectRefusal(bytes);
    bytes[bit / 8] ^= 1 << bit % 8;
  }
  for (size_t size = 0; size < bytes.size(); ++size) expectRefusal({bytes.data(), size});
  bytes.push_back(0);
  expectRefusal(bytes);
}

// With a checksum that is right again.
std::string problemWith(size_t offset, uint8_t byte) {
  Bytes bytes = storedInFormat1();
  bytes[offset] = byte;
  const uint64_t checksum = XXH3_64bits(bytes.data(), bytes.size() - sizeof(checksum));
  std::memcpy(&*(bytes.end() - sizeof(checksum)), &checksum, sizeof(checksum));
  return deserialize(bytes).status().ToString();
}

TEST(Serialization, TrustsNoFieldBecauseOfTheChecksum) {
  constexpr size_t kVersionAt = 4;
  constexpr size_t kCodeLengthAt = 11;
  constexpr size_t kInstructionBytesAt = 31;
  EXPECT_THAT(problemWith(kVersionAt, 200), testing::HasSubstr("UNIMPLEMENTED"));
  EXPECT_THAT(problemWith(kCodeLengthAt + 6, 1), testing::HasSubstr("longer than the data"));
  EXPECT_THAT(problemWith(kInstructionBytesAt, 16), testing::HasSubstr("outside the code"));
}

}  // namespace
}  // namespace gcnc::test
