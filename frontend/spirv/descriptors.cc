// Where the descriptors of each resource lie: as the driver says, or else packed in the order of
// the bindings that the module declares.
#include <algorithm>
#include <tuple>

#include "gcnc/frontend/spirv/translator.h"

namespace gcnc::spirv {
namespace {

using enum DescriptorType;
using Storage = spv::StorageClass;

// What an array without a length has room for in the default layout.
constexpr uint32_t kUnboundedCount = 1024;
constexpr uint32_t kMaxTableBytes = 1 << 30;

uint32_t bytesOf(DescriptorType type) {
  return type == CombinedImage ? 48 : type == Image ? 32 : 16;
}

std::optional<DescriptorType> descriptorTypeOf(const Variable& variable) {
  const Storage storage = variable.type->storage;
  const DataType& type = withoutArrays(*variable.type->element);
  if (storage == Storage::Uniform || storage == Storage::StorageBuffer)
    return type.kind == TypeKind::Struct ? std::optional(Buffer) : std::nullopt;
  if (storage != Storage::UniformConstant || !type.isHandle()) return std::nullopt;
  if (type.kind == TypeKind::Sampler) return Sampler;
  const DataType& image = type.kind == TypeKind::Image ? type : *type.element;
  return image.dim == spv::Dim::Buffer ? TexelBuffer : &image == &type ? Image : CombinedImage;
}

uint32_t countOf(const Variable& variable) {
  uint64_t count = 1;
  for (const DataType* type = variable.type->element; type->kind == TypeKind::Array;
       type = type->element)
    count = std::min<uint64_t>(count * type->count, kMaxTableBytes);
  return count;
}

bool isPartOfCombined(DescriptorType type) { return type >= Sampler && type <= CombinedImage; }

// Variables of one binding share its descriptors, and an image and a sampler make a combined one.
void layOutByDefault(Translator& t) {
  Vec<Variable*> resources(t.scratch, t.globals.size());
  for (Variable* variable : t.globals) {
    const std::optional<DescriptorType> type = descriptorTypeOf(*variable);
    if (!type) continue;
    const Decorations& where = variable->decorations;
    variable->binding = {where.set, where.binding, *type, where.set, 0, 0, countOf(*variable)};
    resources.push_back(variable);
  }
  const auto keyOf = [](const Variable* variable) {
    const DescriptorBinding& binding = variable->binding;
    return std::tuple(binding.set, binding.binding, std::min(binding.type, Sampler));
  };
  std::ranges::sort(resources, {}, keyOf);
  uint64_t offset = 0;
  for (uint32_t first = 0, end = 0; first < resources.size(); first = end) {
    DescriptorBinding shared = resources[first]->binding;
    for (; end < resources.size() && keyOf(resources[end]) == keyOf(resources[first]); ++end) {
      const DescriptorBinding& other = resources[end]->binding;
      if (other.type != shared.type) shared.type = CombinedImage;
      shared.count =
          other.count == 0 || shared.count == 0 ? 0 : std::max(shared.count, other.count);
    }
    if (first != 0 && resources[first - 1]->binding.set != shared.set) offset = 0;
    shared.offset = offset;
    shared.stride = bytesOf(shared.type);
    offset += uint64_t{shared.stride} * (shared.count != 0 ? shared.count : kUnboundedCount);
    if (offset > kMaxTableBytes) t.overLimit("set {} has too many descriptors", shared.set);
    for (uint32_t n = first; n < end; ++n) resources[n]->binding = shared;
  }
  t.hasDefaultLayout = true;
}

DescriptorBinding findGiven(Translator& t, const Variable& variable, DescriptorType type) {
  const Decorations& where = variable.decorations;
  for (DescriptorBinding given : *t.shader.bindings) {
    t.spend(1);
    if (given.set != where.set || given.binding != where.binding) continue;
    const bool fits = given.type == type ||
                      (given.type == CombinedImage && isPartOfCombined(type)) ||
                      (given.type == InlineBlock && variable.type->storage == Storage::Uniform);
    if (!fits) continue;
    if ((given.offset | given.stride) % 4 != 0)
      t.invalid("the offset or stride of set {}, binding {} is not a multiple of 4", where.set,
                where.binding);
    if (given.stride == 0) given.stride = bytesOf(given.type);
    return given;
  }
  t.invalid("the layout has no descriptor of the type of %{} at set {}, binding {}", variable.id,
            where.set, where.binding);
}

}  // namespace

void bindDescriptors(Translator& t, Variable& variable) {
  const std::optional<DescriptorType> type = descriptorTypeOf(variable);
  if (!type)
    t.invalid("%{} is not a block, an image or a sampler, nor an array of them", variable.id);
  if (t.shader.bindings) {
    variable.binding = findGiven(t, variable, *type);
  } else if (!t.hasDefaultLayout) {
    layOutByDefault(t);
  }
  if (variable.binding.table >= DescriptorBinding::kMaxTables)
    t.overLimit("%{} lies beyond the first {} descriptor sets", variable.id,
                DescriptorBinding::kMaxTables);
  std::vector<DescriptorBinding>& used = t.linkage.bindings;
  t.spend(used.size());
  if (used.empty()) used.reserve(std::min(t.globals.size(), 16U));
  if (std::ranges::find(used, variable.binding) == used.end()) used.push_back(variable.binding);

  Pointer& pointer = variable.pointer;
  const DataType& element = withoutArrays(*pointer.type);
  pointer.space = *type == Buffer ? Space::Buffer : Space::Handles;
  pointer.alignLog2 = 2;
  pointer.descriptorArrays = pointer.type->depth - element.depth;
  if (variable.type->storage == Storage::Uniform && (element.qualifiers & kBufferBlock) == 0)
    pointer.qualifiers |= kNonWritable;
  // An image's qualifiers do not travel with its descriptor.
  if (*type != Buffer) t.imageQualifiers |= pointer.qualifiers & (kCoherent | kVolatile);
}

Value loadDescriptor(Translator& t, const Pointer& pointer, uint32_t offset, Type type) {
  Variable& variable = *pointer.variable;
  offset += pointer.descriptorOffset;
  const auto load = [&] {
    const Value table = t.arguments.userSgpr(UserSgpr::Kind::Table, variable.binding.table);
    return loadFromTable(t, table, pointer.dynamicDescriptorOffset,
                         variable.binding.offset + offset, type);
  };
  const bool isSecond = offset == 32 && type.dwords() == 4;
  if (pointer.dynamicDescriptorOffset || (offset != 0 && !isSecond)) return load();
  Slot& slot = variable.descriptors[isSecond];
  return slot.value && t.fn.typeOf(slot.value) != type ? load() : t.flow.shared(slot, load);
}

}  // namespace gcnc::spirv
