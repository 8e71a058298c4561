#include "gcnc/tests/lavapipe/comparison.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>

#include "gcnc/tests/lavapipe/inputs.h"
#include "gcnc/tests/lavapipe/lavapipe.h"

namespace gcnc::test {
namespace {

namespace fs = std::filesystem;
using driver::Environment;

constexpr char kRoot[] = "tests/lavapipe";
constexpr double kDepthTolerance = 1e-5;

struct Variant {
  std::string_view name;
  CompileOptions options;
  bool isOptimizedSpirv = false;  // with phis, and in version 1.6
};
constexpr Variant kVariants[] = {
    {"gfx600", {.chip = Chip::Gfx600}},
    {"gfx701", {.chip = Chip::Gfx701}},
    {"gfx803", {.chip = Chip::Gfx803}},
    {"gfx900", {.chip = Chip::Gfx900}},
    {"gfx1010", {.chip = Chip::Gfx1010}},
    {"gfx1030", {.chip = Chip::Gfx1030}},
    {"gfx1030/wave64", {.chip = Chip::Gfx1030, .waveSize = 64}},
    {"gfx803/O0", {.chip = Chip::Gfx803, .optimization = Optimization::None}},
    {"gfx810/spilling", {.chip = Chip::Gfx810, .allowsXnack = true, .maxVgprs = 1, .maxSgprs = 1}},
    {"gfx900/spirv-opt", {.chip = Chip::Gfx900}, true},
    {"gfx1010/wave64/spilling/spirv-opt",
     {.chip = Chip::Gfx1010, .waveSize = 64, .maxVgprs = 1, .maxSgprs = 1},
     true},
    {"gfx1030/O0/spirv-opt", {.chip = Chip::Gfx1030, .optimization = Optimization::None}, true},
};

bool isNear(double ours, double theirs, double tolerance) {
  return ours == theirs || (std::isnan(ours) && std::isnan(theirs)) ||
         (std::isfinite(theirs) &&
          std::abs(ours - theirs) <= tolerance * std::max(std::abs(theirs), 1.0));
}

// Keeps the first difference at each place, and the variants that have any there.
class Differences {
 public:
  // Calls `run` with the options and the kind of SPIR-V of each variant.
  std::string ofAllVariants(auto run) {
    for (const Variant& variant : kVariants) {
      variant_ = variant.name;
      CompileOptions options = variant.options;
      options.verifies = true;
      try {
        run(options, variant.isOptimizedSpirv);
      } catch (const std::runtime_error& error) {
        add(error.what(), "no result");
      }
    }
    std::string text;
    for (const auto& [place, found] : places_) {
      text += fmt::format("{}: {}\n  {} in all, on {}\n", place, found.first, found.count,
                          fmt::join(found.variants, " "));
    }
    return text;
  }

  void add(const std::string& place, const std::string& what) {
    Found& found = places_[place];
    if (found.count++ == 0) found.first = what;
    if (found.variants.empty() || found.variants.back() != variant_)
      found.variants.push_back(variant_);
  }

  // `describe` gives the place and the element, and is called only if they differ.
  template <typename Number>
  void compare(const sim::Texel& ours, const sim::Texel& theirs, double tolerance, auto describe) {
    using Numbers = std::array<Number, sizeof ours / sizeof(Number)>;
    const auto a = std::bit_cast<Numbers>(ours);
    const auto b = std::bit_cast<Numbers>(theirs);
    if (std::ranges::equal(a, b, [&](Number x, Number y) { return isNear(x, y, tolerance); }))
      return;
    const auto [place, element] = describe();
    add(place, fmt::format("{} is {}, and {} on lavapipe", element, a, b));
  }

  // All but the first, which holds the results.
  void compareResources(const Environment& ours, const Environment& theirs) {
    for (size_t i = 1; i < ours.resources.size(); ++i) {
      const driver::Resource& resource = ours.resources[i];
      const auto [a, b] = std::ranges::mismatch(resource.bytes, theirs.resources[i].bytes);
      if (a == resource.bytes.end()) continue;
      add(fmt::format("set {}, binding {}", resource.set, resource.binding),
          fmt::format("byte {} is {}, and {} on lavapipe", a - resource.bytes.begin(), *a, *b));
    }
  }

 private:
  struct Found {
    std::string first;
    size_t count = 0;
    std::vector<std::string_view> variants;
  };

  std::string_view variant_;
  std::map<std::string, Found> places_;
};

Environment forLavapipe(Environment environment) {
  environment.specializations[0].bits = 1;
  return environment;
}

std::vector<ShaderResult> resultsIn(const Environment& environment) {
  const driver::Bytes& bytes = environment.resources[0].bytes;
  std::vector<ShaderResult> results(bytes.size() / sizeof(ShaderResult));
  std::memcpy(results.data(), bytes.data(), bytes.size());
  return results;
}

void compareResult(Differences& differences, const ShaderResult& ours, const ShaderResult& theirs,
                   size_t index) {
  const auto describe = [&] {
    return std::pair(fmt::format("line {:3}", theirs.line), fmt::format("result {}", index));
  };
  if (ours.line != theirs.line) {
    differences.add("the path", fmt::format("result {} is of line {}, and of line {} on lavapipe",
                                            index, ours.line, theirs.line));
  } else if (theirs.floatBits == 64) {
    differences.compare<double>(ours.bits, theirs.bits, theirs.tolerance, describe);
  } else if (theirs.floatBits == 32) {
    differences.compare<float>(ours.bits, theirs.bits, theirs.tolerance, describe);
  } else {
    differences.compare<uint32_t>(ours.bits, theirs.bits, 0, describe);
  }
}

driver::RenderPass passOf(const Scene& scene, bool isOptimized) {
  driver::Draw draw = testMesh();
  const std::string vertex = scene.name + ".vert";
  const bool hasOwn = std::ranges::count(shadersIn("scenes"), vertex) != 0;
  draw.vertexShader = spirvOf("scenes", hasOwn ? vertex : "plain.vert", isOptimized);
  draw.fragmentShader = spirvOf("scenes", scene.name + ".frag", isOptimized);
  if (scene.instances > 1) {
    draw.instances = scene.instances;
    draw.baseInstance = 2;
    draw.baseVertex = 3;
    draw.indices.resize(draw.indices.size() -
                        draw.baseVertex);  // the last vertices have none after them
  }
  driver::RenderPass pass{kSceneWidth, kSceneHeight, scene.samples, scene.views, {}, {draw}};
  for (const ColorTarget& target : scene.targets) pass.colorFormats.push_back(target.format);
  return pass;
}

void comparePictures(Differences& differences, const Scene& scene, const driver::Picture& ours,
                     const driver::Picture& theirs) {
  for (size_t pixel = 0; pixel < ours.depth.size(); ++pixel) {
    const auto where = [&] {
      return fmt::format("pixel {}, {}", pixel % kSceneWidth, pixel / kSceneWidth);
    };
    for (size_t i = 0; i < scene.targets.size(); ++i) {
      const auto [tolerance, format] = scene.targets[i];
      const sim::Texel a = format.unpack(&ours.colors[i][pixel * format.bytes()]);
      const sim::Texel b = format.unpack(&theirs.colors[i][pixel * format.bytes()]);
      const auto describe = [&] { return std::pair(fmt::format("target {}", i), where()); };
      format.isInteger() ? differences.compare<uint32_t>(a, b, 0, describe)
                         : differences.compare<float>(a, b, tolerance, describe);
    }
    if (theirs.depth.empty()) continue;
    differences.compare<float>({driver::bitsOf(ours.depth[pixel])},
                               {driver::bitsOf(theirs.depth[pixel])}, kDepthTolerance,
                               [&] { return std::pair("depth", where()); });
  }
}

}  // namespace

std::vector<std::string> shadersIn(const std::string& folder) {
  std::vector<std::string> names;
  for (const fs::directory_entry& entry : fs::directory_iterator(fs::path(kRoot) / folder)) {
    const fs::path& path = entry.path();
    if (path.extension() == ".spv" && path.stem().extension() != ".opt")
      names.push_back(path.stem());
  }
  std::ranges::sort(names);
  return names;
}

driver::Words spirvOf(const std::string& folder, const std::string& shader, bool isOptimized) {
  const fs::path path = fs::path(kRoot) / folder / (shader + (isOptimized ? ".opt.spv" : ".spv"));
  driver::Words words(fs::file_size(path) / 4);
  std::ifstream(path, std::ios::binary)
      .read(reinterpret_cast<char*>(words.data()), static_cast<std::streamsize>(4 * words.size()));
  return words;
}

std::string compareCompute(const std::string& shader) {
  constexpr std::array<uint32_t, 3> kWorkgroups{2, 2, 2};
  const Environment start = computeEnvironment();
  Environment theirs = forLavapipe(start);
  lavapipe::dispatch({spirvOf("compute", shader), kWorkgroups}, theirs);
  const std::vector<ShaderResult> expected = resultsIn(theirs);
  if (std::ranges::none_of(expected, &ShaderResult::line)) return "it has no results";
  if (expected.back().line != 0) return "it has too many results";

  Differences differences;
  return differences.ofAllVariants([&](const CompileOptions& options, bool isOptimized) {
    Environment ours = start;
    driver::dispatch(options, {spirvOf("compute", shader, isOptimized), kWorkgroups}, ours);
    const std::vector<ShaderResult> found = resultsIn(ours);
    for (size_t i = 0; i < found.size(); ++i) compareResult(differences, found[i], expected[i], i);
    differences.compareResources(ours, theirs);
  });
}

std::string compareScene(const Scene& scene) {
  const Environment start = sceneEnvironment(scene.hasInputAttachments);
  Environment theirs = forLavapipe(start);
  const driver::Picture expected = lavapipe::render(passOf(scene, false), theirs);
  for (const driver::Bytes& target : expected.colors) {
    if (std::ranges::all_of(target, std::logical_not())) return "a target is blank";
  }

  Differences differences;
  return differences.ofAllVariants([&](const CompileOptions& options, bool isOptimized) {
    Environment ours = start;
    comparePictures(differences, scene, driver::render(options, passOf(scene, isOptimized), ours),
                    expected);
    differences.compareResources(ours, theirs);
  });
}

}  // namespace gcnc::test
