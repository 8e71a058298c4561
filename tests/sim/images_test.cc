// Images and formatted buffers. LLVM compiles the code, so that it, and not gcnc, says which
// register holds what. The expected values are worked out from Vulkan's rules.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <bit>

#include "gcnc/sim/descriptors.h"
#include "gcnc/sim/simulator.h"
#include "gcnc/tests/support/commands.h"

namespace gcnc::sim {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using enum DataFormat;
using enum ImageDim;
using enum NumberFormat;

constexpr Chip kImageChips[] = {Chip::Gfx600, Chip::Gfx701,  Chip::Gfx803,
                                Chip::Gfx900, Chip::Gfx1010, Chip::Gfx1030};
constexpr Sampler kNearest{};
constexpr Sampler kLinear{Filter::Linear, Filter::Linear, MipFilter::Linear};
constexpr Sampler kBorder{.wrap = {Wrap::ClampToBorder}, .border = Border::OpaqueWhite};
constexpr Sampler kMirror{.wrap = {Wrap::Mirror, Wrap::ClampToEdge}};
constexpr Sampler kShadow{.magFilter = Filter::Linear, .comparison = Comparison::Less};

// Kernels k0, k1... for one quad. In each body, %u and %v start at the centre of texel (2, 1) of 8
// and move by two texels to the next lane across and down. A body leaves four dwords in %r.
Program compile(Chip chip, const std::vector<std::string>& bodies) {
  std::string text;
  for (size_t i = 0; i < bodies.size(); ++i) {
    text += fmt::format(R"(
      define amdgpu_kernel void @k{}(<8 x i32> %image, <4 x i32> %words, ptr addrspace(1) %out) {{
        %lane = call i32 @llvm.amdgcn.workitem.id.x()
        %isRight = trunc i32 %lane to i1
        %isBelow = icmp ugt i32 %lane, 1
        %u = select i1 %isRight, float 0.5625, float 0.3125
        %v = select i1 %isBelow, float 0.4375, float 0.1875
        {}
        %place = getelementptr <4 x float>, ptr addrspace(1) %out, i32 %lane
        store <4 x float> %r, ptr addrspace(1) %place
        ret void
      }})",
                        i, bodies[i]);
  }
  const test::CommandResult result = test::runCommand(
      fmt::format("llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx{:x} -filetype=obj {}",
                  static_cast<unsigned>(chip), "-mattr=-nsa-encoding"),
      text);
  EXPECT_TRUE(result.succeeded) << result.errors;
  return Program::loadObject(std::vector<uint8_t>(result.output.begin(), result.output.end()))
      .value();
}

// What lane 0 leaves.
absl::StatusOr<std::vector<float>> run(const Program& program, size_t kernel, Memory& memory,
                                       std::array<uint32_t, 8> image,
                                       std::array<uint32_t, 4> words) {
  const uint64_t out = memory.allocate(64);
  const absl::Status status = program
                                  .run(memory, {.kernel = fmt::format("k{}", kernel),
                                                .grid = {4, 1, 1},
                                                .workgroup = {4, 1, 1},
                                                .arguments = Arguments::of(image, words, out)})
                                  .status();
  if (!status.ok()) return status;
  std::vector<float> result = memory.download<float>(out);
  result.resize(4);
  return result;
}

// Each texel holds its own x, y, slice or layer, and level or sample.
ImageView makeImage(Memory& memory, Chip chip, ImageDim type) {
  const bool isArray = type == D1Array || type == D2Array || type == D2MsaaArray;
  ImageView view{.type = type,
                 .format = {X32Y32Z32W32, Float},
                 .width = 8,
                 .height = type == D1 || type == D1Array ? 1U : 8U,
                 .depth = type == D3 ? 8U : 1U,
                 .layers = type == Cube ? 12U : (isArray ? 3U : 1U),
                 .levels = type >= D2Msaa ? 1U : 4U,
                 .samples = type >= D2Msaa ? 4U : 1U};
  std::vector<std::array<float, 4>> texels(view.bytes() / 16);
  for (uint32_t layer = 0; layer < view.layers; ++layer) {
    for (uint32_t level = 0; level < view.levels; ++level) {
      const auto [width, height, depth] = view.extentOf(level);
      for (uint32_t i = 0; i < view.bytesOf(level) / 16; ++i) {
        const uint32_t at = i / view.samples;
        const std::array values{at % width, at / width % height, at / width / height + layer,
                                level + i % view.samples};
        std::ranges::copy(values, texels[view.offsetOf(chip, level, layer) / 16 + i].begin());
      }
    }
  }
  view.address = memory.upload(texels);
  return view;
}

struct ImageCase {
  ImageDim type;
  Sampler sampler;
  std::string_view intrinsic;
  std::string_view operands;  // from dmask to the last coordinate
  std::vector<float> expected;
};

constexpr float bits(uint32_t value) { return std::bit_cast<float>(value); }

// clang-format off
const ImageCase kImageCases[] = {
  {D1,          {},       "load.1d",              "i32 15, i32 5", {5, 0, 0, 0}},
  {D1Array,     {},       "load.mip.1darray",     "i32 15, i32 3, i32 2, i32 1", {3, 0, 2, 1}},
  {D2,          {},       "load.2d",              "i32 15, i32 5, i32 6", {5, 6, 0, 0}},
  {D2,          {},       "load.2d",              "i32 15, i32 8, i32 6", {0, 0, 0, 0}},
  {D3,          {},       "load.mip.3d",          "i32 15, i32 1, i32 2, i32 3, i32 1", {1, 2, 3, 1}},
  {Cube,        {},       "load.2darray",         "i32 15, i32 1, i32 2, i32 9", {1, 2, 9, 0}},
  {D2Msaa,      {},       "load.2dmsaa",          "i32 15, i32 1, i32 2, i32 3", {1, 2, 0, 3}},
  {D2MsaaArray, {},       "load.2darraymsaa",     "i32 15, i32 4, i32 5, i32 2, i32 1", {4, 5, 2, 1}},
  {D2Array,     {},       "getresinfo.2darray",   "i32 15, i32 1", {bits(4), bits(4), bits(3), bits(4)}},
  {D3,          {},       "getresinfo.3d",        "i32 15, i32 2", {bits(2), bits(2), bits(2), bits(4)}},
  {Cube,        {},       "getresinfo.cube",      "i32 15, i32 0", {bits(8), bits(8), bits(12), bits(4)}},

  {D2,          kNearest, "sample.lz.2d",         "i32 15, float 1.3125, float -0.0625", {2, 7, 0, 0}},
  {D2,          kMirror,  "sample.lz.2d",         "i32 15, float 1.3125, float -0.0625", {5, 0, 0, 0}},
  {D2,          kBorder,  "sample.lz.2d",         "i32 15, float 1.3125, float 0.5", {1, 1, 1, 1}},
  {D2,          kLinear,  "sample.lz.2d",         "i32 15, float 0.25, float 0.59375", {1.5, 4.25, 0, 0}},
  {D2,          kLinear,  "sample.l.2d",          "i32 15, float 0.5, float 0.5, float 1.25", {1.25, 1.25, 0, 1.25}},
  {D2,          kNearest, "sample.2d",            "i32 15, float %u, float %v", {1, 0, 0, 1}},
  {D2,          kNearest, "sample.b.2d",          "i32 15, float -1.0, float %u, float %v", {2, 1, 0, 0}},
  {D2,          kNearest, "sample.cl.2d",         "i32 15, float %u, float %v, float 2.0", {0, 0, 0, 2}},
  {D2,          kNearest, "sample.o.2d",          "i32 15, i32 575, float %u, float %v", {0, 2, 0, 1}},
  {D2,          kNearest, "sample.d.2d",          "i32 15, float 0.0, float 0.0, float 0.0, float 0.5, float 0.75, float 0.25", {1, 0, 0, 2}},
  {D2,          kLinear,  "getlod.2d",            "i32 15, float %u, float %v", {1, 1, 0, 0}},
  {D2,          kShadow,  "sample.c.lz.2d",       "i32 15, float 1.5, float 0.28125, float 0.5", {0.75, 0.75, 0.75, 0.75}},
  {D2,          kShadow,  "sample.c.b.cl.o.2d",   "i32 15, i32 1, float -1.0, float 2.5, float %u, float %v, float 0.0", {1, 1, 1, 1}},
  {D1,          kNearest, "sample.d.1d",          "i32 15, float 0.25, float 0.0, float 0.875", {3, 0, 0, 1}},
  {D1Array,     kNearest, "sample.1darray",       "i32 15, float %u, float 2.0", {1, 0, 2, 1}},
  {D2Array,     kNearest, "sample.l.2darray",     "i32 15, float %u, float %v, float 7.0, float 1.0", {1, 0, 2, 1}},
  {D3,          kLinear,  "sample.lz.3d",         "i32 15, float %u, float %v, float 0.5", {2, 1, 3.5, 0}},
  {D3,          kNearest, "sample.d.3d",          "i32 15, float 0.0, float 0.0, float 0.0, float 0.0, float 0.0, float 0.5, float 0.25, float 0.25, float 0.75", {0, 0, 1, 2}},
  {Cube,        kNearest, "sample.lz.cube",       "i32 15, float 1.3125, float 1.1875, float 11.0", {2, 1, 9, 0}},
  // Half on the right edge of +X, half on the left edge of -Z.
  {Cube,        kLinear,  "sample.lz.cube",       "i32 15, float 2.0, float 1.1875, float 0.0", {3.5, 1, 2.5, 0}},
  {D2,          kNearest, "gather4.lz.2d",        "i32 1, float 0.25, float 0.5", {1, 2, 2, 1}},
  {D2,          kNearest, "gather4.lz.o.2d",      "i32 2, i32 256, float 0.25, float 0.5", {5, 5, 4, 4}},
  {D2Array,     kShadow,  "gather4.c.lz.2darray", "i32 1, float 1.5, float 0.25, float 0.5, float 1.0", {0, 1, 1, 0}},
};
// clang-format on

TEST(Images, LoadSampleGatherAndQuery) {
  std::vector<std::string> bodies;
  for (const ImageCase& test : kImageCases) {
    const bool samples =
        !test.intrinsic.starts_with("load") && !test.intrinsic.starts_with("getresinfo");
    bodies.push_back(fmt::format(
        "%r = call <4 x float> @llvm.amdgcn.image.{}({}, <8 x i32> %image, {}i32 0, i32 0)",
        test.intrinsic, test.operands, samples ? "<4 x i32> %words, i1 0, " : ""));
  }
  for (Chip chip : kImageChips) {
    const Program program = compile(chip, bodies);
    for (size_t i = 0; i < bodies.size(); ++i) {
      const ImageCase& test = kImageCases[i];
      // LLVM leaves it to the front end to add the second coordinate.
      if (chip == Chip::Gfx900 && (test.type == D1 || test.type == D1Array)) continue;
      Memory memory;
      const ImageView view = makeImage(memory, chip, test.type);
      const auto result =
          run(program, i, memory, describe(chip, view), describe(chip, test.sampler));
      ASSERT_TRUE(result.ok()) << result.status() << bodies[i];
      EXPECT_EQ(*result, test.expected) << std::hex << static_cast<int>(chip) << bodies[i];
    }
  }
}

TEST(Images, ViewsStoresAndAtomics) {
  const std::vector<std::string> bodies{
      "%r = call <4 x float> @llvm.amdgcn.image.load.mip.2darray(i32 15, i32 1, i32 0, i32 1, "
      "i32 1, <8 x i32> %image, i32 0, i32 0)",
      "%r = insertelement <4 x float> <float poison, float 2.0, float 0.25, float -1.0>, float %u, "
      "i32 0\n call void @llvm.amdgcn.image.store.2d(<4 x float> %r, i32 15, i32 %lane, i32 0, "
      "<8 x i32> %image, i32 0, i32 0)",
      "%a = call i32 @llvm.amdgcn.image.atomic.add.2d(i32 %lane, i32 1, i32 0, <8 x i32> %image, "
      "i32 0, i32 0)\n %b = call i32 @llvm.amdgcn.image.atomic.cmpswap.2d(i32 9, i32 5, i32 %lane, "
      "i32 0, <8 x i32> %image, i32 0, i32 0)\n %f = uitofp i32 %b to float\n"
      "%r = insertelement <4 x float> zeroinitializer, float %f, i32 0"};
  for (Chip chip : kImageChips) {
    const Program program = compile(chip, bodies);
    Memory memory;
    ImageView part = makeImage(memory, chip, D2Array);
    part.firstLevel = part.firstLayer = 1;
    part.swizzle = {{Select::A, Select::B, Select::One, Select::R}};
    EXPECT_THAT(run(program, 0, memory, describe(chip, part), {}).value(), ElementsAre(2, 2, 1, 1));

    ImageView row{.address = memory.allocate(12), .format = {X8Y8Z8W8, Unorm}, .width = 3};
    EXPECT_TRUE(run(program, 1, memory, describe(chip, row), {}).ok());
    EXPECT_THAT(memory.download<uint32_t>(row.address), ElementsAre(0x40ff50, 0x40ff8f, 0x40ff50));
    EXPECT_THAT(run(program, 1, memory, {1}, {}).status().message(), HasSubstr("not an image"));

    row = {.address = memory.upload(std::array{5, 7, 4}), .format = {X32, Uint}, .width = 3};
    EXPECT_EQ(run(program, 2, memory, describe(chip, row), {}).value()[0], 5);
    EXPECT_THAT(memory.download<uint32_t>(row.address), ElementsAre(9, 13, 4));
  }
}

TEST(Buffers, FormatsAndRangeChecks) {
  for (Chip chip : kImageChips) {
    const auto load = [](std::string_view kind, int index, std::string_view format = "") {
      return fmt::format(
          "%r = call <4 x float> @llvm.amdgcn.struct.{}(<4 x i32> %words, i32 {}, i32 0, i32 0, "
          "{}i32 0)",
          kind, index, format);
    };
    const Program program = compile(
        chip, {load("buffer.load.format", 1), load("buffer.load.format", 2),
               load("tbuffer.load", 1, chip >= Chip::Gfx1010 ? "i32 26, " : "i32 53, "),
               "%r = insertelement <4 x float> splat(float -0.5), float %u, i32 0\n"
               "call void @llvm.amdgcn.struct.buffer.store.format(<4 x float> %r, <4 x i32> "
               "%words, i32 %lane, i32 0, i32 0, i32 0)"});
    Memory memory;
    const BufferView view{.address = memory.upload(std::array<uint32_t, 3>{0, 0xfffe817f, 1}),
                          .bytes = 8,
                          .stride = 4,
                          .format = {X8Y8, Snorm}};
    const auto result = [&](size_t kernel) {
      return run(program, kernel, memory, {}, describe(chip, view)).value();
    };
    EXPECT_THAT(result(0), ElementsAre(1, -1, 0, 1));
    EXPECT_THAT(result(1), ElementsAre(0, 0, 0, 1));
    EXPECT_THAT(result(2), ElementsAre(-32385, -2, 0, 0));  // as two scaled, signed halves
    result(3);
    EXPECT_THAT(memory.download<uint32_t>(view.address), ElementsAre(0xc028, 0xfffec047, 1));
  }
}

TEST(Formats, HaveLlvmsNumbers) {
  const std::pair<TexelFormat, const char*> formats[] = {
      {{X8, Sint}, "8_SINT"},
      {{X16, Float}, "16_FLOAT"},
      {{X8Y8, Uscaled}, "8_8_USCALED"},
      {{X32, Sint}, "32_SINT"},
      {{X16Y16, Snorm}, "16_16_SNORM"},
      {{X11Y11Z10, Float}, "10_11_11_FLOAT"},
      {{X10Y11Z11, Float}, "11_11_10_FLOAT"},
      {{X2Y10Z10W10, Uint}, "10_10_10_2_UINT"},
      {{X10Y10Z10W2, Unorm}, "2_10_10_10_UNORM"},
      {{X8Y8Z8W8, Sscaled}, "8_8_8_8_SSCALED"},
      {{X32Y32, Float}, "32_32_FLOAT"},
      {{X16Y16Z16W16, Float}, "16_16_16_16_FLOAT"},
      {{X32Y32Z32, Uint}, "32_32_32_UINT"},
      {{X32Y32Z32W32, Float}, "32_32_32_32_FLOAT"}};
  std::string text;
  for (const auto& [format, name] : formats) {
    text +=
        fmt::format("tbuffer_load_format_x v{0}, off, s[0:3], 0 format:{0}\n", format.unified());
  }
  const std::string listing =
      test::runCommand("llvm-mc-22 -triple=amdgcn -mcpu=gfx1010", text).output;
  for (const auto& [format, name] : formats) {
    EXPECT_THAT(listing, HasSubstr(fmt::format("v{}, off, s[0:3], 0 format:[BUF_FMT_{}]",
                                               format.unified(), name)));
    EXPECT_EQ(TexelFormat::fromUnified(format.unified()), format);
  }
}

TEST(Formats, PackAndUnpack) {
  const std::tuple<TexelFormat, uint32_t, std::array<float, 4>> cases[] = {
      {{X11Y11Z10, Float}, 0x702003c0, {1, 2, 0.5, 1}},
      {{X10Y10Z10W2, Sscaled}, 0xbff80001, {1, -512, -1, -2}},
      {{X16Y16, Float}, 0xc0003800, {0.5, -2, 0, 1}},
      {{X8Y8Z8W8, Unorm, true}, 0x3300ff0a, {10 / 255.0 / 12.92, 1, 0, 0.2}}};
  for (const auto& [format, word, values] : cases) {
    const auto bytes = std::bit_cast<std::array<uint8_t, 4>>(word);
    EXPECT_EQ(format.unpack(bytes.data()), std::bit_cast<Texel>(values));
    std::array<uint8_t, 4> packed{};
    format.pack(std::bit_cast<Texel>(values), packed.data());
    EXPECT_EQ(packed, bytes);
  }
}

}  // namespace
}  // namespace gcnc::sim
