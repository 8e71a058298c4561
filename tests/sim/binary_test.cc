#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "gcnc/api/gcnc.h"
#include "gcnc/sim/descriptors.h"
#include "gcnc/sim/simulator.h"
#include "gcnc/tests/support/commands.h"

namespace gcnc::sim {
namespace {

using testing::ElementsAre;

constexpr Chip kChips[] = {Chip::Gfx600, Chip::Gfx701,  Chip::Gfx803,
                           Chip::Gfx900, Chip::Gfx1010, Chip::Gfx1030};

TEST(Binary, AComputeShaderGetsUserSgprsScratchAndItsConstantData) {
  Shader shader(Stage::Compute);
  Builder b(shader);
  const Value out = b.sgprArgument(Type::pointer(AddressSpace::Global));
  const Value item = b.add(b.shl(b.workgroupId(0), b.i32(1)), b.workitemId(0));
  const Value wideItem = b.zext(item, Type::i64());
  const Value entry = b.load(Type::i8(), b.ptrAdd(b.constantTable({7, 5, 3, 2}), wideItem));
  const Value slot = b.ptrAdd(b.privateMemory(64), item);
  b.store(entry, slot, {.isVolatile = true});
  b.store(b.load(Type::i8(), slot, {.isVolatile = true}), b.ptrAdd(out, wideItem));

  for (Chip chip : kChips) {
    const absl::StatusOr<ShaderBinary> binary = compileShader(shader, {.chip = chip});
    ASSERT_TRUE(binary.ok()) << binary.status();
    EXPECT_GT(binary->config.scratchBytesPerLane, 0U);
    Memory memory;
    const uint64_t bytes = memory.allocate(4);
    const Dispatch dispatch{
        .grid = {4, 1, 1},
        .workgroup = {2, 1, 1},
        .userSgprs = {static_cast<uint32_t>(bytes), static_cast<uint32_t>(bytes >> 32)}};
    EXPECT_EQ(Program::load(*binary)->run(memory, dispatch).status(), absl::OkStatus());
    EXPECT_THAT(memory.download<uint8_t>(bytes), ElementsAre(7, 5, 3, 2));
  }
}

TEST(Binary, AShaderPartLeavesItsResultsInRegisters) {
  Shader shader(Stage::Vertex);
  Builder b(shader);
  const Value scale = b.sgprArgument(Type::i32());
  b.ret({{b.mul(b.vgprArgument(Type::i32()), scale), Bank::Vgpr, 2}});
  const absl::StatusOr<ShaderBinary> binary = compileShader(shader, {.chip = Chip::Gfx900});
  ASSERT_TRUE(binary.ok()) << binary.status();
  Memory memory;
  const absl::StatusOr<WaveOutputs> outputs =
      Program::load(*binary)->runWave(memory, {.sgprs = {6}, .vgprs = {Lanes{0, 7}}});
  ASSERT_TRUE(outputs.ok()) << outputs.status();
  EXPECT_EQ(outputs->vgprs[2][1], 42U);
}

// `code` is for gfx900, and starts with lane 0 alone.
std::string messageOf(Stage stage, std::string_view code, const WaveInputs& inputs,
                      Memory& memory) {
  std::string text = fmt::format("{}; s_endpgm", code);
  std::ranges::replace(text, ';', '\n');
  const std::string bytes = test::runCommand(
                                "llvm-mc-22 -triple=amdgcn -mcpu=gfx900 -filetype=obj -o code.o && "
                                "llvm-objcopy-22 -O binary -j .text code.o -",
                                text)
                                .output;
  ShaderBinary binary{.chip = Chip::Gfx900,
                      .stage = stage,
                      .code = std::vector<uint32_t>(bytes.size() / 4),
                      .instructionBytes = static_cast<uint32_t>(bytes.size()),
                      .config = {.rsrc1 = 0x80, .waveSize = 64}};
  std::memcpy(binary.code.data(), bytes.data(), bytes.size());
  return std::string(Program::load(binary)->runWave(memory, inputs).status().message());
}

TEST(Binary, GraphicsStagesKeepTheirRules) {
  struct Rule {
    Stage stage;
    const char* code;  // with a {} for one of the next two
    const char* wrong;
    const char* right;
    const char* message;
  };
  // clang-format off
  const Rule rules[] = {
    {Stage::Pixel,  "exp mrt0 v0, off, off, off {}", "vm", "done vm", "marked done"},
    {Stage::Pixel,  "exp mrt0 v0, off, off, off {}", "done", "done vm", "valid mask"},
    {Stage::Pixel,  "exp mrt0 v0, off, off, off {}; exp null off, off, off, off done vm", "done", "", "the last"},
    {Stage::Pixel,  "{}; exp null off, off, off, off done vm", "s_wqm_b64 exec, exec", "", "lane 1 has no pixel"},
    {Stage::Vertex, "exp {} v0, v0, v0, v0 done", "mrt0", "pos0", "cannot export"},
    {Stage::Vertex, "exp {} v0, v0, v0, v0 done", "param0", "pos0", "marked done"},
    {Stage::Pixel,  "s_mov_b64 exec, {}; v_mov_b32 v0, 0; v_mov_b32 v1, 0; s_mov_b64 exec, 1; "
                    "image_sample v2, v[0:1], s[0:7], s[8:11] dmask:1; exp null off, off, off, off done vm",
     "3", "15", "derivatives from lane 2"},
    {Stage::Pixel,  "s_mov_b64 exec, {}; v_mov_b32 v0, 0; v_mov_b32 v1, 0; image_store v0, v[0:1], s[0:7] dmask:1 unorm; "
                    "s_mov_b64 exec, 1; exp null off, off, off, off done vm",
     "15", "1", "lane 1 has no pixel"},
    {Stage::Pixel,  "v_mov_b32 v0, 0; v_mov_b32 v1, 0; image_load v2, v[0:1], s[0:7] dmask:1 unorm; {}; "
                    "image_sample_lz v2, v[0:1], s[0:7], s[8:11] dmask:1; exp null off, off, off, off done vm",
     "", "s_waitcnt vmcnt(0)", "missing wait"},
    {Stage::Pixel,  "buffer_load_dword v0, off, {}, 0; exp null off, off, off, off done vm",
     "s[0:3]", "s[8:11]", "not a buffer"},
  };
  // clang-format on
  Memory memory;
  WaveInputs inputs{.exec = 1};
  const ImageView image{
      .address = memory.allocate(3), .format = {DataFormat::X8}, .width = 2, .levels = 2};
  std::ranges::copy(describe(Chip::Gfx900, image), std::back_inserter(inputs.sgprs));
  std::ranges::copy(describe(Chip::Gfx900, Sampler()), std::back_inserter(inputs.sgprs));
  for (const Rule& rule : rules) {
    const auto messageFor = [&](const char* choice) {
      return messageOf(rule.stage, fmt::format(fmt::runtime(rule.code), choice), inputs, memory);
    };
    EXPECT_THAT(messageFor(rule.wrong), testing::HasSubstr(rule.message)) << rule.code;
    EXPECT_EQ(messageFor(rule.right), "") << rule.code;
  }
}

}  // namespace
}  // namespace gcnc::sim
