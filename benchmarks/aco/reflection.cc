#include "gcnc/benchmarks/aco/reflection.h"

#include <algorithm>
#include <cstring>
#include <optional>
#include <set>
#include <spirv/unified1/spirv.hpp>
#include <stdexcept>

namespace gcnc::benchmarks {
namespace {

constexpr uint32_t kHeaderWords = 5;
constexpr uint32_t kNoMember = ~0U;
constexpr uint32_t kUnknownLength = 64;
constexpr uint32_t kMaxLocations = 32;
constexpr uint32_t kMaxSets = 32;

// An instruction is its words, with the bare opcode in the first.
class Reflector {
 public:
  explicit Reflector(Interface& result) : result_(result) {}

  void run() {
    const Words& words = result_.shader.words;
    if (words.size() < kHeaderWords || words[0] != spv::MagicNumber) {
      throw std::runtime_error("not SPIR-V");
    }
    for (size_t at = kHeaderWords, size = 0; at < words.size(); at += size) {
      size = words[at] >> spv::WordCountShift;
      if (size == 0 || at + size > words.size()) throw std::runtime_error("truncated SPIR-V");
      Words inst(&words[at], words.data() + at + size);
      inst[0] &= spv::OpCodeMask;
      record(inst);
    }
    if (result_.shader.stage == 0) throw std::runtime_error("no entry point");
    for (const Words& inst : variables_) {
      addVariable(inst.at(2), definitions_.at(inst.at(1)).at(3), inst.at(3));
    }
  }

 private:
  void record(const Words& inst) {
    const uint32_t op = inst[0];
    const auto optional = [&](size_t i) { return i < inst.size() ? inst[i] : 0; };
    if (op == spv::OpFunction || !mentioned_.empty()) {
      mentioned_.insert(inst.begin() + 1, inst.end());
    } else if (op == spv::OpCapability) {
      result_.isMultiview |= inst.at(1) == spv::CapabilityMultiView;
      result_.isMultisample |= inst[1] == spv::CapabilitySampleRateShading ||
                               inst[1] == spv::CapabilityInterpolationFunction;
    } else if (op == spv::OpEntryPoint && result_.shader.stage == 0) {
      if (inst.at(1) > spv::ExecutionModelGLCompute) throw std::runtime_error("unknown stage");
      const auto* name = reinterpret_cast<const char*>(&inst.at(3));
      result_.shader.stage = static_cast<VkShaderStageFlagBits>(1U << inst[1]);
      result_.shader.entryPoint.assign(name, strnlen(name, 4 * (inst.size() - 3)));
    } else if (op == spv::OpDecorate) {
      decorations_[{inst.at(1), kNoMember, inst.at(2)}] = optional(3);
    } else if (op == spv::OpMemberDecorate) {
      decorations_[{inst.at(1), inst.at(2), inst.at(3)}] = optional(4);
    } else if (op >= spv::OpTypeVoid && op <= spv::OpTypeFunction) {
      definitions_[inst.at(1)] = inst;
    } else if (op >= spv::OpConstantTrue && op <= spv::OpSpecConstantOp) {
      definitions_[inst.at(2)] = inst;
    } else if (op == spv::OpVariable) {
      variables_.push_back(inst);
    }
  }

  std::optional<uint32_t> decoration(uint32_t id, spv::Decoration kind,
                                     uint32_t member = kNoMember) const {
    const auto found = decorations_.find({id, member, kind});
    return found != decorations_.end() ? std::optional(found->second) : std::nullopt;
  }

  uint32_t lengthOf(const Words& array) const {
    if (array[0] == spv::OpTypeRuntimeArray) return kUnknownLength;
    const Words& length = definitions_.at(array.at(3));
    return length[0] == spv::OpSpecConstantOp ? kUnknownLength : length.at(3);
  }

  // Gives the next free location.
  uint32_t place(Slots& slots, uint32_t typeId, uint32_t location, uint32_t component) {
    const Words& type = definitions_.at(typeId);
    if (type[0] == spv::OpTypeStruct) {
      for (uint32_t member = 0; member + 2 < type.size(); ++member) {
        if (decoration(typeId, spv::DecorationBuiltIn, member)) continue;
        location = place(slots, type[member + 2],
                         decoration(typeId, spv::DecorationLocation, member).value_or(location),
                         decoration(typeId, spv::DecorationComponent, member).value_or(0));
      }
      return location;
    }
    if (type[0] == spv::OpTypeArray || type[0] == spv::OpTypeMatrix) {
      const uint32_t count = type[0] == spv::OpTypeArray ? lengthOf(type) : type.at(3);
      for (uint32_t i = 0; i < count; ++i) location = place(slots, type.at(2), location, component);
      return location;
    }
    if (location >= kMaxLocations) throw std::runtime_error("a variable has no usable location");
    const bool isVector = type[0] == spv::OpTypeVector;
    const Words& scalar = isVector ? definitions_.at(type.at(2)) : type;
    Slot& slot = slots[location];
    if (scalar[0] == spv::OpTypeInt) slot.scalar = scalar.at(3) != 0 ? Slot::Sint : Slot::Uint;
    slot.bits = scalar.at(2);
    slot.components = std::max(slot.components, component + (isVector ? type.at(3) : 1));
    return location + (slot.bits * slot.components > 128 ? 2 : 1);
  }

  VkDescriptorType imageTypeOf(uint32_t id, const Words& type, uint32_t count) {
    if (type[0] == spv::OpTypeSampler) return VK_DESCRIPTOR_TYPE_SAMPLER;
    const bool isCombined = type[0] == spv::OpTypeSampledImage;
    const Words& image = isCombined ? definitions_.at(type.at(2)) : type;
    const bool isStorage = image.at(7) == 2;
    if (image[3] == spv::DimBuffer) {
      return isStorage ? VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER
                       : VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER;
    }
    if (image[3] == spv::DimSubpassData) {
      const uint32_t first = decoration(id, spv::DecorationInputAttachmentIndex).value_or(0);
      result_.inputAttachments = std::max(result_.inputAttachments, first + count);
      result_.isMultisample |= image[6] != 0;
      return VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT;
    }
    if (isCombined) return VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    return isStorage ? VK_DESCRIPTOR_TYPE_STORAGE_IMAGE : VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE;
  }

  void addResource(uint32_t id, uint32_t typeId, uint32_t storage) {
    uint32_t count = 1;
    const Words* type = &definitions_.at(typeId);
    for (; (*type)[0] == spv::OpTypeArray || (*type)[0] == spv::OpTypeRuntimeArray;
         type = &definitions_.at(type->at(2))) {
      count *= lengthOf(*type);
    }
    VkDescriptorType kind = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    if (storage == spv::StorageClassUniformConstant) kind = imageTypeOf(id, *type, count);
    if (storage == spv::StorageClassUniform &&
        !decoration(type->at(1), spv::DecorationBufferBlock)) {
      kind = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
    }
    const uint32_t set = decoration(id, spv::DecorationDescriptorSet).value_or(0);
    if (set >= kMaxSets) throw std::runtime_error("a descriptor set's number is too high");
    addDescriptors(result_.descriptors,
                   {{set, decoration(id, spv::DecorationBinding).value_or(0)}, {kind, count}});
  }

  void addVariable(uint32_t id, uint32_t typeId, uint32_t storage) {
    if (decoration(id, spv::DecorationBuiltIn)) return;
    const bool isInput = storage == spv::StorageClassInput;
    const bool isUsed = mentioned_.contains(id);
    if (isInput && !isUsed && result_.shader.stage == VK_SHADER_STAGE_FRAGMENT_BIT) return;
    switch (storage) {
      case spv::StorageClassPushConstant: result_.hasPushConstants = true; break;
      case spv::StorageClassInput:
      case spv::StorageClassOutput:
        result_.hasTwoSources |= decoration(id, spv::DecorationIndex) == 1U;
        place(isInput ? result_.inputs : result_.outputs, typeId,
              decoration(id, spv::DecorationLocation).value_or(kMaxLocations),
              decoration(id, spv::DecorationComponent).value_or(0));
        break;
      case spv::StorageClassUniform:
      case spv::StorageClassUniformConstant:
      case spv::StorageClassStorageBuffer:
        if (isUsed) addResource(id, typeId, storage);
        break;
      default: break;
    }
  }

  Interface& result_;
  std::map<uint32_t, Words> definitions_;                    // of types and constants
  std::map<std::array<uint32_t, 3>, uint32_t> decorations_;  // by id, member and kind
  std::vector<Words> variables_;
  std::set<uint32_t> mentioned_;  // all operands in functions, and so all ids that they use
};

}  // namespace

Interface reflect(Words words) {
  Interface result{.shader = {.words = std::move(words)}};
  try {
    Reflector(result).run();
  } catch (const std::out_of_range&) {
    throw std::runtime_error("the module is malformed, or has a type that only an extension knows");
  }
  return result;
}

// HLSL compilers put a texture and its sampler on one binding.
void addDescriptors(vulkan::DescriptorLayout& layout,
                    vulkan::DescriptorLayout::value_type binding) {
  const auto [type, count] = binding.second;
  vulkan::Descriptors& known = layout.insert(binding).first->second;
  known.count = std::max(known.count, count);
  if (known.type == type) return;
  if (std::max(known.type, type) > VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE) {
    throw std::runtime_error("one binding has two types of descriptor");
  }
  known.type = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
}

}  // namespace gcnc::benchmarks
