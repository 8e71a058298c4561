// Shaders must give the same results through gcnc and the simulator as on Mesa's lavapipe.
#include <gtest/gtest.h>
#include <spirv/unified1/GLSL.std.450.h>

#include <set>
#include <spirv/unified1/spirv.hpp>

#include "gcnc/tests/lavapipe/comparison.h"

namespace gcnc::test {
namespace {

using enum DataFormat;
using enum NumberFormat;

constexpr double kExact = 0;
constexpr double kInterpolated = 1e-4;
constexpr double kFiltered = 1e-3;      // an interpolated coordinate, times the size of a texture
constexpr double kExtrapolated = 2e-2;  // gcnc moves off a pixel's centre along the gradient
constexpr double kLevel = 0.05;         // lavapipe's logarithm is this rough

const Scene kScenes[] = {
    {"interpolation", {kInterpolated, kInterpolated, kExact, kInterpolated}},
    {"varyings", {kInterpolated, kInterpolated, kExact, kInterpolated}},
    {"derivatives", {kInterpolated, kInterpolated, kInterpolated, kInterpolated}},
    {"divergent_derivatives", {kInterpolated, kInterpolated, kInterpolated, kInterpolated}},
    {"mip_selection", {kLevel, kLevel, kLevel, kFiltered}},
    {"divergent_mip_selection", {kLevel, kLevel, kLevel, kLevel}},
    {"discard", {kInterpolated, kExact, kInterpolated, kExact}},
    {"demote", {kInterpolated, kInterpolated, kExact, kLevel}},
    {"cube_textures", {kFiltered, kFiltered, kFiltered, kLevel}},
    {"array_textures", {kFiltered, kFiltered, kFiltered, kFiltered}},
    {"nonuniform_textures", {kFiltered, kFiltered, kFiltered, kFiltered}},
    {"storage_images", {kInterpolated, kExact, kInterpolated, kFiltered}},
    {"early_tests", {kInterpolated, kInterpolated, kInterpolated, kInterpolated}},
    {"depth", {kInterpolated, kInterpolated, kInterpolated, kInterpolated}},
    {"pressure", {kInterpolated, kFiltered}},
    {"clip_distances", {kInterpolated, kInterpolated}},
    {"skinning", {kInterpolated, kInterpolated, kInterpolated, kFiltered}},
    {"render_targets",
     {{1.01 / 255, {X8Y8Z8W8, Unorm}},
      {2.0 / 1024, {X16Y16Z16W16, Float}},
      {kInterpolated, {X16Y16Z16W16, Unorm}},
      {2 * kInterpolated, {X16Y16, Snorm}},
      {kExact, {X16Y16Z16W16, Uint}},
      {kExact, {X16Y16, Sint}},
      {kInterpolated, {X32, Float}},
      {kExact, {X32Y32, Uint}}}},
    {.name = "vertex_formats", .targets = {1e-6, 1e-6, kExact, kExact}, .instances = 4},
    {.name = "multisample",
     .targets = {kInterpolated, kInterpolated, kInterpolated, kExtrapolated},
     .samples = 4},
    {.name = "per_sample", .targets = {kInterpolated, kInterpolated, kExact, kExact}, .samples = 4},
    {.name = "multiview", .targets = {kInterpolated, kExact}, .views = 2},
    {.name = "input_attachments",
     .targets = {1e-7, kExact, kExact, kInterpolated},
     .hasInputAttachments = true},
};

class Compute : public testing::TestWithParam<std::string> {};
class Picture : public testing::TestWithParam<std::string> {};

TEST_P(Compute, AgreesWithLavapipe) {
  const std::string differences = compareCompute(GetParam());
  EXPECT_TRUE(differences.empty()) << differences;
}

TEST_P(Picture, AgreesWithLavapipe) {
  const auto isOurs = [](const Scene& scene) { return scene.name + ".frag" == GetParam(); };
  const Scene* scene = std::ranges::find_if(kScenes, isOurs);
  ASSERT_NE(scene, std::end(kScenes)) << "it has no row in kScenes";
  const std::string differences = compareScene(*scene);
  EXPECT_TRUE(differences.empty()) << differences;
}

std::vector<std::string> fragmentShaders() {
  std::vector<std::string> names = shadersIn("scenes");
  std::erase_if(names, [](const std::string& name) { return !name.ends_with(".frag"); });
  return names;
}

std::string stemOf(const testing::TestParamInfo<std::string>& info) {
  return info.param.substr(0, info.param.find('.'));
}

INSTANTIATE_TEST_SUITE_P(, Compute, testing::ValuesIn(shadersIn("compute")), stemOf);
INSTANTIATE_TEST_SUITE_P(, Picture, testing::ValuesIn(fragmentShaders()), stemOf);

// The shaders import no other set of instructions.
TEST(Coverage, HasEveryStandardFunction) {
  constexpr size_t kHeaderWords = 5;
  std::set<uint32_t> used;
  for (const char* folder : {"compute", "scenes"}) {
    for (const std::string& shader : shadersIn(folder)) {
      const driver::Words words = spirvOf(folder, shader);
      for (size_t at = kHeaderWords; at < words.size(); at += words[at] >> spv::WordCountShift) {
        if ((words[at] & spv::OpCodeMask) == spv::OpExtInst) used.insert(words[at + 4]);
      }
    }
  }
  for (uint32_t function = GLSLstd450Round; function < GLSLstd450Count; ++function) {
    EXPECT_EQ(used.contains(function), function != GLSLstd450IMix) << "function " << function;
  }
}

}  // namespace
}  // namespace gcnc::test
