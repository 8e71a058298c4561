// What a driver gives compileShader() and gets back, through the public API alone.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <bit>
#include <functional>
#include <map>

#include "gcnc/api/gcnc.h"
#include "gcnc/sim/descriptors.h"
#include "gcnc/sim/simulator.h"
#include "gcnc/tests/graphics/targets.h"

namespace gcnc::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr Type kWord = Type::i32();
constexpr Type kFourWords = Type::vector(4, kWord);
constexpr Type kEightWords = Type::vector(8, kWord);

template <typename T>
T orThrow(absl::StatusOr<T> result) {
  if (!result.ok()) throw std::runtime_error(result.status().ToString());
  return *std::move(result);
}

uint32_t bits(float number) { return std::bit_cast<uint32_t>(number); }

Shader shaderOf(Stage stage, const std::function<void(Builder&)>& body) {
  Shader shader(stage);
  Builder b(shader);
  body(b);
  return shader;
}

sim::WaveOutputs runWave(const ShaderBinary& binary, const sim::WaveInputs& inputs,
                         sim::Memory* memory = nullptr) {
  sim::Memory none;
  return orThrow(orThrow(sim::Program::load(binary)).runWave(memory ? *memory : none, inputs));
}

std::vector<uint32_t> joined(std::initializer_list<std::span<const uint32_t>> parts) {
  std::vector<uint32_t> words;
  for (const std::span<const uint32_t> part : parts)
    words.insert(words.end(), part.begin(), part.end());
  return words;
}

// Of each export: the target, the channels, and what lane 0 sends.
std::vector<std::vector<uint32_t>> exportsOf(const sim::WaveOutputs& outputs) {
  std::vector<std::vector<uint32_t>> rows;
  for (const sim::Export& sent : outputs.exports) {
    std::vector<uint32_t>& row = rows.emplace_back(std::vector{sent.target, sent.enabledChannels});
    for (unsigned n = 0; n < 4; ++n) {
      if ((sent.enabledChannels >> (sent.compressed ? 2 * n : n) & 1) != 0)
        row.push_back(sent.channels[n][0]);
    }
  }
  return rows;
}

TEST(Outputs, ColorsTakeTheFormatsOfTheOptions) {
  const Shader shader = shaderOf(Stage::Pixel, [](Builder& b) {
    const Value half = b.sgprArgument(kWord);
    for (uint32_t n = 0; n < 6; ++n)
      b.output(ExportTarget::color(n), {half, b.f32(-1), b.f32(2), b.f32(0.25)});
    for (uint32_t n = 6; n < 8; ++n)
      b.output(ExportTarget::color(n), {b.i32(7), b.i32(70000), b.i32(-70000), b.i32(-2)});
  });
  using enum ColorFormat;
  for (const WaveTarget target : kWaveTargets) {
    CompileOptions options = target.options();
    options.colorFormats = {None, Rg32, Ra32, Float16, Unorm16, Snorm16, Uint16, Sint16};
    const ShaderBinary binary = orThrow(compileShader(shader, options));
    EXPECT_EQ(binary.config.colorFormats, 0x87654321);  // the gap is filled
    EXPECT_EQ(binary.config.colorChannels, 0xfffff930);
    EXPECT_FALSE(binary.config.killsPixels || binary.config.writesMemory);
    const uint32_t redAndAlpha = target.chip >= Chip::Gfx1010 ? 3 : 9;
    EXPECT_THAT(exportsOf(runWave(binary, {.sgprs = {bits(0.5), 0}})),
                ElementsAre(ElementsAre(1, 3, bits(0.5), bits(-1)),
                            ElementsAre(2, redAndAlpha, bits(0.5), bits(0.25)),
                            ElementsAre(3, 15, 0xbc003800, 0x34004000),
                            ElementsAre(4, 15, 0x00008000, 0x4000ffff),
                            ElementsAre(5, 15, 0x80014000, 0x20007fff),
                            ElementsAre(6, 15, 0xffff0007, 0xffffffff),
                            ElementsAre(7, 15, 0x7fff0007, 0xfffe8000)));
  }
}

TEST(Outputs, DepthStencilAndSampleMaskChooseTheirFormat) {
  for (const auto& [channels, format] : std::map<uint32_t, uint32_t>{{1, 1}, {2, 2}, {5, 9}}) {
    const Shader shader = shaderOf(Stage::Pixel, [&](Builder& b) {
      std::array<Value, 4> values;
      for (uint32_t n = 0; n < 4; ++n) values[n] = (channels >> n & 1) != 0 ? b.i32(n) : Value();
      b.output(ExportTarget::depth(), values);
    });
    for (const WaveTarget target : kWaveTargets) {
      const ShaderBinary binary = orThrow(compileShader(shader, target.options()));
      EXPECT_EQ(binary.config.depthChannels, channels);
      EXPECT_EQ(binary.config.depthFormat, format);
      EXPECT_EQ(runWave(binary, {.sgprs = {0}}).exports.at(0).enabledChannels,
                channels | (target.chip == Chip::Gfx600 ? 1 : 0));
    }
  }
}

TEST(Outputs, APixelShaderWithoutAnyStillExportsAndEnablesAnInput) {
  const Shader shader = shaderOf(Stage::Pixel, [](Builder& b) {
    b.killIf(b.fcmp(FloatPredicate::Olt, b.pixelInput(PixelInput::PositionW), b.f32(1)));
  });
  for (const WaveTarget target : kWaveTargets) {
    const ShaderBinary binary = orThrow(compileShader(shader, target.options()));
    EXPECT_EQ(binary.config.pixelInputEna, 0x801);
    EXPECT_EQ(binary.config.colorFormats, 1);
    EXPECT_TRUE(binary.config.killsPixels);
    for (const uint32_t w : {bits(0), bits(2)}) {
      const sim::WaveOutputs outputs = runWave(binary, {.sgprs = {0}, .vgprs = {{}, {}, {0, w}}});
      EXPECT_EQ(outputs.exports.at(0).exec, w != 0 ? 2 : 0);
    }
  }
}

TEST(Outputs, AVertexShaderFetchesAndExportsOnlyWhatIsRead) {
  const Shader shader = shaderOf(Stage::Vertex, [](Builder& b) {
    const BufferAddress vertex{.descriptor = b.sgprArgument(kFourWords),
                               .offset = b.i32(4),
                               .index = b.vgprArgument(kWord)};
    const Value place = b.bufferLoadFormat(vertex, {DataFormat::X8Y8, NumberFormat::Sscaled});
    b.output(ExportTarget::position(0), {b.extract(place, 0U), b.extract(place, 1)});
    b.output(ExportTarget::position(2), {Value(), b.f32(4)});
    b.output(ExportTarget::parameter(1), {b.vgprArgument(kWord, 3)});
    b.output(ExportTarget::parameter(4), {b.sin(b.extract(place, 0U))});
  });
  for (const WaveTarget target : kWaveTargets) {
    CompileOptions options = target.options();
    options.readParameters = 0b1111;
    options.wantsAssembly = true;
    const ShaderBinary binary = orThrow(compileShader(shader, options));
    EXPECT_THAT(binary.assembly, Not(HasSubstr("v_sin")));
    EXPECT_THAT(binary.assembly, HasSubstr("tbuffer_load_format_xy "));
    EXPECT_EQ(binary.config.positionFormats, 0x44);
    EXPECT_EQ(binary.config.positionChannels, 0x20f);
    EXPECT_EQ(binary.config.parameterCount, 2);
    EXPECT_EQ(binary.config.vertexOutConfig, 2);
    EXPECT_EQ(binary.config.rsrc1 >> 24 & 3, 3);  // VGPR_COMP_CNT

    sim::Memory memory;
    const sim::BufferView vertices{memory.upload(std::vector{0, 0, 0, 0xfe03}), 16, 8};
    const sim::WaveInputs inputs{.sgprs = joined({describe(target.chip, vertices)}),
                                 .vgprs = {{1}, {}, {}, {77}}};
    EXPECT_THAT(exportsOf(runWave(binary, inputs, &memory)),
                ElementsAre(ElementsAre(12, 15, bits(3), bits(-2), 0, bits(1)),
                            ElementsAre(13, 2, bits(4)), ElementsAre(33, 1, 77)));
  }
}

TEST(Parts, AMainPartFallsIntoAnEpilogAndItsConstantsMove) {
  const Shader main = shaderOf(Stage::Pixel, [](Builder& b) {
    const std::array<uint8_t, 8> table{5, 0, 0, 0, 9, 0, 0, 0};
    const Value index = b.pixelInput(PixelInput::Ancillary);
    b.killIf(b.icmp(IntPredicate::Ugt, index, b.i32(1)));
    const Value entry = b.load(kWord, b.element(b.constantTable(table), index, 4));
    b.ret({{entry, Bank::Vgpr, 6}, {b.add(b.sgprArgument(kWord), b.i32(1)), Bank::Sgpr, 9}});
  });
  const Shader epilog = shaderOf(Stage::Pixel, [](Builder& b) {
    b.output(ExportTarget::color(0), {b.vgprArgument(kWord, 6), b.sgprArgument(kWord, 9)});
  });
  for (const WaveTarget target : kWaveTargets) {
    ShaderBinary whole = orThrow(compileShader(main, target.options()));
    const ShaderBinary last = orThrow(compileShader(epilog, target.options()));
    EXPECT_GE(4 * last.code.size() - last.instructionBytes, target.chip >= Chip::Gfx1010 ? 192 : 0);

    const std::span<const uint32_t> words = whole.code;
    const uint32_t distance =
        whole.instructionBytes + 4 * last.code.size() - whole.constantDataOffset;
    whole.code = joined({words.first(whole.instructionBytes / 4), last.code,
                         words.subspan(whole.constantDataOffset / 4)});
    whole.instructionBytes += last.instructionBytes;
    ASSERT_EQ(whole.relocations.size(), 1);
    whole.code[whole.relocations[0].offset / 4] += distance;
    for (const uint32_t field : {0x3fU, 0x3c0U}) {  // the register counts
      whole.config.rsrc1 = (whole.config.rsrc1 & ~field) |
                           std::max(whole.config.rsrc1 & field, last.config.rsrc1 & field);
    }

    const sim::WaveOutputs outputs =
        runWave(whole, {.sgprs = {40, 0}, .vgprs = {{}, {}, {1, 2, 0}}, .exec = 7});
    EXPECT_THAT(exportsOf(outputs), ElementsAre(ElementsAre(0, 3, 9, 41)));
    EXPECT_EQ(outputs.exports[0].exec, 5);
  }
}

TEST(Config, PacksWhatTheOptionsAsk) {
  const Shader shader = shaderOf(Stage::Compute, [](Builder& b) {
    const Value cell = b.element(b.sharedMemory(20000), b.workitemId(1), 4);
    b.store(b.add(b.workgroupId(2), b.sgprArgument(kWord, 4)), cell, {.isVolatile = true});
  });
  const ShaderBinary binary = orThrow(compileShader(shader, {.chip = Chip::Gfx1030,
                                                             .usesWgpMode = false,
                                                             .keepsDenormals32 = false,
                                                             .workgroupSize = {8, 8, 1},
                                                             .reservedLdsBytes = 480}));
  EXPECT_EQ(binary.config.floatMode, 0xc0);
  EXPECT_EQ(binary.config.ldsBytes, 20480);
  EXPECT_EQ(binary.config.rsrc1, 0xc02c0000);
  EXPECT_EQ(binary.config.rsrc2, 40 << 15 | 1 << 11 | 1 << 9 | 5 << 1);
  EXPECT_EQ(binary.statistics.limit, OccupancyLimit::Lds);
  EXPECT_EQ(binary.statistics.waves, 3);
}

TEST(Config, CountsThirtyTwoUserSgprsInTheBitOfEachGeneration) {
  for (const Stage stage : {Stage::Vertex, Stage::Pixel}) {
    const Shader shader(stage);
    EXPECT_EQ(orThrow(compileShader(shader, {.chip = Chip::Gfx900, .userSgprs = 32})).config.rsrc2,
              1 << 28);
    EXPECT_EQ(orThrow(compileShader(shader, {.chip = Chip::Gfx1010, .userSgprs = 32})).config.rsrc2,
              1 << 27);
  }
}

// Each texel of the two 2D layers, or of the twelve faces, holds its x, y, layer and level.
sim::ImageView uploadRuler(sim::Memory& memory, Chip chip, ImageDim dim) {
  sim::ImageView view{.type = dim,
                      .format = {DataFormat::X32Y32Z32W32, NumberFormat::Float},
                      .width = 8,
                      .height = 8,
                      .layers = dim == ImageDim::Cube ? 12U : 2U,
                      .levels = 3};
  std::vector<std::array<float, 4>> texels(view.bytes() / 16);
  for (uint32_t layer = 0; layer < view.layers; ++layer) {
    for (uint32_t level = 0; level < view.levels; ++level) {
      const uint32_t width = view.extentOf(level)[0];
      for (uint32_t n = 0; n < width * width; ++n) {
        std::ranges::copy(std::array{n % width, n / width, layer, level},
                          texels[view.offsetOf(chip, level, layer) / 16 + n].begin());
      }
    }
  }
  view.address = memory.upload(texels);
  return view;
}

struct ImageQuestion {
  std::string_view name;
  std::function<Value(Builder&, ImageAddress, Value sampler)> ask;
  std::vector<float> answer;
  ImageDim dim = ImageDim::D2Array;
};

Value floats(Builder& b, std::initializer_list<float> numbers) {
  std::vector<Value> values;
  for (const float number : numbers) values.push_back(b.f32(number));
  return b.vector(values);
}

// The address starts at texel (5, 2) of layer 1.
const ImageQuestion kImageQuestions[] = {
    {"bias",
     [](Builder& b, ImageAddress at, Value sampler) {
       const Value x = b.fmul(b.uitofp(b.laneId(), kWord), b.f32(0.125));
       at.coordinates = b.vector({x, b.f32(0.6), b.f32(1)});
       return b.imageSample(at, {.sampler = sampler, .bias = b.f32(1)});
     },
     {0, 1, 1, 2}},
    {"level and offset",
     [](Builder& b, ImageAddress at, Value sampler) {
       at.level = b.f32(1);
       return b.imageSample(at, {.sampler = sampler, .offset = b.i32(0x013f)});
     },
     {1, 2, 1, 1}},
    {"gradients and least level",
     [](Builder& b, ImageAddress at, Value sampler) {
       return b.imageSample(at, {.sampler = sampler,
                                 .gradientsX = floats(b, {0.125, 0}),
                                 .gradientsY = floats(b, {0, 0.125}),
                                 .minLevel = b.f32(2)});
     },
     {1, 0, 1, 2}},
    {"comparison",
     [](Builder& b, ImageAddress at, Value sampler) {
       return b.vector({b.imageSample(at, {.sampler = sampler, .compare = b.f32(4.5)}),
                        b.imageSample(at, {.sampler = sampler, .compare = b.f32(5.5)})});
     },
     {1, 0}},
    {"gather",
     [](Builder& b, ImageAddress at, Value sampler) {
       return b.imageGather(at, {.sampler = sampler}, 1);
     },
     {3, 3, 2, 2}},
    {"level query",
     [](Builder& b, ImageAddress at, Value sampler) {
       at.coordinates =
           b.vector({b.uitofp(b.bitAnd(b.laneId(), b.i32(1)), kWord), b.f32(0), b.f32(0)});
       return b.imageLevel(at, sampler);
     },
     {2, 3}},
    {"size",
     [](Builder& b, ImageAddress at, Value /*sampler*/) {
       at.level = b.i32(1);
       return b.uitofp(b.imageSize(at), kFourWords);
     },
     {4, 4, 2, 3}},
    {"store and load",
     [](Builder& b, ImageAddress at, Value /*sampler*/) {
       at.coordinates = b.vector({b.i32(3), b.i32(1), b.i32(1)});
       at.level = b.i32(1);
       b.imageStore(b.fadd(b.imageLoad(at), floats(b, {10, 20, 30, 40})), at);
       const Value texel = b.imageLoad(at);
       return b.vector({b.extract(texel, 3), b.extract(texel, 1)});
     },
     {41, 21}},
    {"cube array",
     [](Builder& b, ImageAddress at, Value sampler) {
       at.coordinates = b.cubeCoordinates(floats(b, {0.8, -2, -1.2}), b.f32(0.7));
       return b.imageSample(at, {.sampler = sampler});
     },
     {5, 6, 9, 0},
     ImageDim::Cube},
};

TEST(Images, TheBuildersCallsReadWhatTheySay) {
  for (const ImageQuestion& question : kImageQuestions) {
    const Shader shader = shaderOf(Stage::Pixel, [&](Builder& b) {
      const ImageAddress at{b.sgprArgument(kEightWords), question.dim, floats(b, {0.7, 0.33, 1})};
      b.ret({question.ask(b, at, b.sgprArgument(kFourWords))});
    });
    for (const WaveTarget target : kWaveTargets) {
      sim::Memory memory;
      const sim::WaveInputs inputs{
          .sgprs =
              joined({describe(target.chip, uploadRuler(memory, target.chip, question.dim)),
                      describe(target.chip, sim::Sampler{.comparison = sim::Comparison::Less})}),
          .exec = 1};
      const sim::WaveOutputs outputs =
          runWave(orThrow(compileShader(shader, target.options())), inputs, &memory);
      std::vector<float> answer(question.answer.size());
      for (size_t n = 0; n < answer.size(); ++n)
        answer[n] = std::bit_cast<float>(outputs.vgprs[n][0]);
      EXPECT_EQ(answer, question.answer) << question.name << ", " << target.flags();
    }
  }
}

TEST(Atomics, ThoseWithoutAnInstructionLoopInsideTheWaterfall) {
  const Shader shader = shaderOf(Stage::Compute, [](Builder& b) {
    const Value table = b.sgprArgument(Type::pointer(AddressSpace::Constant32));
    const Value lane = b.workitemId(0);
    const Value row = b.element(table, b.bitAnd(lane, b.i32(1)), 48);
    const Value buffer = b.load(kFourWords, b.element(row, b.i32(1), 32));
    const Value number = b.uitofp(lane, kWord);
    b.bufferAtomic(AtomicOp::FAdd, {.descriptor = buffer, .offset = b.i32(4), .isNonUniform = true},
                   number);
    b.imageAtomic(AtomicOp::FMax,
                  {.descriptor = b.load(kEightWords, row),
                   .coordinates = b.vector({b.i32(0), b.i32(0)}),
                   .isNonUniform = true},
                  number);
  });
  for (const WaveTarget target : kWaveTargets) {
    sim::Memory memory;
    const std::array cells{memory.allocate(8), memory.allocate(8)};
    std::vector<uint32_t> table;
    for (const uint64_t address : cells) {
      const sim::ImageView image{.address = address,
                                 .format = {DataFormat::X32, NumberFormat::Float}};
      table = joined({table, describe(target.chip, image),
                      describe(target.chip, sim::BufferView{address, 8})});
    }
    const auto address = static_cast<uint32_t>(memory.upload(table, sim::Memory::Placement::Low));
    orThrow(
        orThrow(sim::Program::load(orThrow(compileShader(shader, target.options()))))
            .run(memory, {.grid = {50, 1, 1}, .workgroup = {50, 1, 1}, .userSgprs = {address}}));
    EXPECT_THAT(memory.download<float>(cells[0]), ElementsAre(48, 600));
    EXPECT_THAT(memory.download<float>(cells[1]), ElementsAre(49, 625));
  }
}

TEST(Misuse, OfGraphicsCallsIsNamed) {
  const auto image = [](Builder& b, ImageDim dim, Value coordinates) {
    return ImageAddress{b.undefined(kEightWords), dim, coordinates};
  };
  const std::pair<std::string_view, std::function<void(Builder&)>> misuses[] = {
      {"only a Pixel shader can kill", [](Builder& b) { b.killIf(b.isHelper()); }},
      {"no output 0", [](Builder& b) { b.output(ExportTarget::color(0), {b.f32(1)}); }},
      {"coordinates are s32, but must be <2 x s32>",
       [&](Builder& b) { b.imageLoad(image(b, ImageDim::D2, b.i32(0))); }},
      {"a gather needs a 2D image",
       [&](Builder& b) {
         b.imageGather(image(b, ImageDim::D1, b.f32(0)), {b.undefined(kFourWords)}, 0);
       }},
      {"128 bits", [](Builder& b) { b.bufferLoad(kWord, {b.i32(0)}); }},
      {"does not come with the number format",
       [](Builder& b) {
         b.bufferStoreFormat(b.f32(1), {b.sgprArgument(kFourWords)},
                             {DataFormat::X8, NumberFormat::Float});
       }},
      {"power of two", [](Builder& b) { b.reduce(ReduceOp::Add, b.i32(1), 3); }},
      {"export", [](Builder& b) { b.exportTo(ExportTarget::color(0), {b.f32(1)}); }},
  };
  for (const auto& [message, body] : misuses) {
    const absl::Status status =
        compileShader(shaderOf(Stage::Vertex, body), {.chip = Chip::Gfx900}).status();
    EXPECT_EQ(status.code(), absl::StatusCode::kInvalidArgument) << message;
    EXPECT_THAT(std::string(status.message()), HasSubstr(message));
  }
}

}  // namespace
}  // namespace gcnc::test
