#include "gcnc/benchmarks/aco/pipelines.h"

#include <algorithm>
#include <fstream>
#include <stdexcept>

#include "gcnc/benchmarks/aco/partner.h"

namespace gcnc::benchmarks {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kOtherStages[] = {".geom",  ".tesc",  ".tese", ".mesh",
                                             ".task",  ".rgen",  ".rint", ".rahit",
                                             ".rchit", ".rmiss", ".rcall"};
constexpr uint32_t kRadvPushConstantBytes = 256;

Words readWords(const fs::path& path) {
  Words words(fs::file_size(path) / 4);
  std::ifstream(path, std::ios::binary)
      .read(reinterpret_cast<char*>(words.data()), static_cast<std::streamsize>(4 * words.size()));
  return words;
}

VkFormat formatOf(const Slot& slot) {
  const uint32_t first = slot.bits == 64 ? VK_FORMAT_R64_UINT : VK_FORMAT_R32_UINT;
  return static_cast<VkFormat>(first + 3 * (slot.components - 1) + slot.scalar);
}

}  // namespace

std::map<std::string, std::vector<fs::path>> findPipelines(const fs::path& folder) {
  std::map<std::string, std::vector<fs::path>> pipelines;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    const fs::path& path = entry.path();
    fs::path name = path.lexically_relative(folder).replace_extension();
    const std::string stage = name.extension();
    if (path.extension() != ".spv" || std::ranges::count(kOtherStages, stage) != 0) continue;
    if (stage == ".vert" || stage == ".frag") name.replace_extension();
    pipelines[name].push_back(path);
  }
  return pipelines;
}

Pipeline::Pipeline(std::string pipelineName, const std::vector<fs::path>& files)
    : name(std::move(pipelineName)) {
  std::ifstream constants(files.at(0).parent_path() / fs::path(name + ".spec").filename());
  for (uint32_t id = 0, bits = 0; constants >> id >> bits;) {
    state.specializations.push_back({id, bits});
  }

  std::vector<Interface> shaders;
  for (const fs::path& file : files) shaders.push_back(reflect(readWords(file)));
  const bool isCompute = shaders[0].shader.stage == VK_SHADER_STAGE_COMPUTE_BIT;
  if (!isCompute && shaders.size() == 1) {
    shaders.push_back(reflect(partnerOf(shaders[0])));
    generatedStages = shaders[1].shader.stage;
  }
  if (shaders[0].shader.stage == VK_SHADER_STAGE_VERTEX_BIT) std::ranges::reverse(shaders);
  state.pushConstantBytes = 0;
  for (const Interface& shader : shaders) {
    state.shaders.push_back(shader.shader);
    for (const auto& binding : shader.descriptors) addDescriptors(state.descriptors, binding);
    if (shader.hasPushConstants) state.pushConstantBytes = kRadvPushConstantBytes;
    if (shader.isMultiview) state.viewMask = 0b11;
  }
  layOutDescriptors();
  if (isCompute) return;

  const Interface& fragment = shaders[0];
  const Interface& vertex = shaders[1];
  for (const auto& [location, slot] : fragment.inputs) {
    // RADV would take it as undefined, and delete all that depends on it.
    if (!vertex.outputs.contains(location)) throw std::runtime_error("an input is never written");
  }
  uint32_t stride = 0;
  for (const auto& [location, slot] : vertex.inputs) {
    state.attributes.push_back({location, 0, formatOf(slot), stride});
    attributes_.push_back({location, 0, stride, static_cast<uint32_t>(formatOf(slot))});
    stride += slot.components * (slot.bits == 64 ? 8 : 4);
  }
  if (stride != 0) state.vertexBuffers.push_back({0, stride});
  for (const auto& [location, slot] : fragment.outputs) {
    const bool isFloat = slot.scalar == Slot::Float;
    exportFormats.at(location) = isFloat ? ColorFormat::Float16 : ColorFormat::Rgba32;
    state.colorFormats.resize(location);
    state.colorFormats.push_back(isFloat ? VK_FORMAT_R8G8B8A8_UNORM
                                         : formatOf({slot.scalar, 32, 4}));
  }
  if (fragment.hasTwoSources) exportFormats[1] = exportFormats[0];
  state.inputFormats.assign(fragment.inputAttachments, VK_FORMAT_R8G8B8A8_UNORM);
  state.samples = fragment.isMultisample ? VK_SAMPLE_COUNT_4_BIT : VK_SAMPLE_COUNT_1_BIT;
  state.blendsTwoSources = fragment.hasTwoSources;
}

void Pipeline::layOutDescriptors() {
  using enum DescriptorType;
  // By VkDescriptorType.
  constexpr DescriptorType kTypes[] = {Sampler,     CombinedImage, Image,  Image,
                                       TexelBuffer, TexelBuffer,   Buffer, Buffer,
                                       Buffer,      Buffer,        Image};
  std::map<uint32_t, uint32_t> setBytes;
  for (const auto& [place, descriptors] : state.descriptors) {
    const auto [set, binding] = place;
    const DescriptorType type = kTypes[descriptors.type];
    bindings_.push_back({set, binding, type, set, setBytes[set]});
    setBytes[set] += descriptors.count * (type == CombinedImage ? 48 : type == Image ? 32 : 16);
  }
}

SpirvShader Pipeline::shaderForGcnc(size_t index) const {
  return {.words = state.shaders[index].words,
          .specializations = state.specializations,
          .bindings = bindings_,
          .attributes = attributes_,
          .isMultiview = state.viewMask != 0};
}

}  // namespace gcnc::benchmarks
