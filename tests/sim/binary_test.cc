#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "gcnc/api/gcnc.h"
#include "gcnc/sim/simulator.h"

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

}  // namespace
}  // namespace gcnc::sim
