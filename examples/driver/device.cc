#include "gcnc/examples/driver/device.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace driver {
namespace {

using gcnc::DescriptorType;

// Tables are reached through 32-bit pointers, so they must all share the upper half of their
// address. They take the second half of this much memory, which no multiple of 4 GiB divides.
constexpr size_t kTableHeapBytes = 1 << 17;
constexpr uint32_t kPushConstantDwords = 32;

DescriptorType typeOf(const Resource& resource) {
  if (resource.hasSampler()) {
    return resource.hasImage() ? DescriptorType::CombinedImage : DescriptorType::Sampler;
  }
  if (resource.hasImage()) return DescriptorType::Image;
  return resource.usage < Usage::UniformBuffer ? DescriptorType::TexelBuffer
                                               : DescriptorType::Buffer;
}

void append(Words& table, std::span<const uint32_t> words) {
  table.insert(table.end(), words.begin(), words.end());
}

}  // namespace

Device::Device(const gcnc::CompileOptions& options, Environment& environment)
    : options_(options),
      environment_(environment),
      nextTable_(memory.allocate(kTableHeapBytes) + kTableHeapBytes / 2),
      pushConstants_(environment.pushConstants) {
  options_.constant32HighBits = static_cast<uint32_t>(nextTable_ >> 32);
  pushConstants_.resize(kPushConstantDwords);

  std::vector<Words> sets;
  for (Resource& resource : environment.resources) {
    const uint64_t address = addresses_.emplace_back(memory.allocate(resource.bytes.size()));
    copy(resource, address, /*toDevice=*/true);
    if (resource.addressConstant) {
      std::memcpy(&pushConstants_.at(*resource.addressConstant + 1) - 1, &address, sizeof address);
    }
    sets.resize(std::max<size_t>(sets.size(), resource.set + 1));
    Words& table = sets[resource.set];
    if (bindings_.empty() || bindings_.back().set != resource.set ||
        bindings_.back().binding != resource.binding) {
      bindings_.push_back({.set = resource.set,
                           .binding = resource.binding,
                           .type = typeOf(resource),
                           .table = resource.set,
                           .offset = static_cast<uint32_t>(4 * table.size())});
    }
    addDescriptor(resource, address, table);
  }
  for (const Words& table : sets) tables_.push_back(addTable(table));
  tablesPointer_ = addTable(tables_);
  pushConstantsPointer_ = addTable(pushConstants_);
}

uint32_t Device::addTable(const Words& words) {
  uint8_t* place = memory.find(nextTable_, 4 * words.size());
  if (place == nullptr) throw std::runtime_error("the descriptors do not fit their heap");
  std::ranges::copy(bytesOf(words), place);
  return static_cast<uint32_t>(std::exchange(nextTable_, nextTable_ + 4 * words.size()));
}

void Device::addDescriptor(const Resource& resource, uint64_t address, Words& table) {
  if (resource.hasImage()) {
    sim::ImageView view = resource.view;
    view.address = address;
    // gcnc addresses these two kinds as arrays.
    if (resource.usage == Usage::InputAttachment ||
        (resource.usage == Usage::StorageImage && view.type == gcnc::ImageDim::Cube)) {
      view.type = gcnc::ImageDim::D2Array;
    }
    append(table, sim::describe(options_.chip, view));
  }
  if (resource.hasSampler()) append(table, sim::describe(options_.chip, resource.sampler));
  if (resource.hasBuffer()) {
    sim::BufferView view{address, static_cast<uint32_t>(resource.bytes.size())};
    if (typeOf(resource) == DescriptorType::TexelBuffer) {
      view.format = resource.view.format;
      view.stride = view.format.bytes();
    }
    append(table, sim::describe(options_.chip, view));
  }
}

// The order of an image's levels and layers depends on the chip.
void Device::copy(Resource& resource, uint64_t address, bool toDevice) {
  uint8_t* host = resource.bytes.data();
  const auto copyNext = [&](uint64_t offset, size_t size) {
    uint8_t* device = memory.find(address + offset, size);
    toDevice ? std::copy_n(host, size, device) : std::copy_n(device, size, host);
    host += size;
  };
  if (!resource.hasImage()) return copyNext(0, resource.bytes.size());
  const sim::ImageView& view = resource.view;
  if (view.bytes() != resource.bytes.size()) throw std::runtime_error("an image's size is wrong");
  for (uint32_t level = 0; level < view.levels; ++level) {
    for (uint32_t layer = 0; layer < view.layers; ++layer) {
      copyNext(view.offsetOf(options_.chip, level, layer), view.bytesOf(level));
    }
  }
}

void Device::finish() {
  for (size_t i = 0; i < addresses_.size(); ++i) {
    copy(environment_.resources[i], addresses_[i], /*toDevice=*/false);
  }
}

LoadedShader Device::load(gcnc::SpirvShader shader,
                          const std::array<gcnc::ColorFormat, 8>& colorFormats) {
  options_.colorFormats = colorFormats;
  shader.bindings = bindings_;
  shader.specializations = environment_.specializations;
  gcnc::SpirvBinary binary = valueOf(compiler_.compileSpirv(shader, options_));
  // This copies the code, applies its relocations and takes its RSRC registers.
  sim::Program program = valueOf(sim::Program::load(binary));
  return {std::move(binary), std::move(program)};
}

uint32_t Device::bindVertexBuffers(const std::vector<VertexBuffer>& buffers) {
  Words table;
  for (const VertexBuffer& buffer : buffers) {
    const sim::BufferView view{memory.upload(buffer.bytes),
                               static_cast<uint32_t>(buffer.bytes.size()), buffer.stride};
    append(table, sim::describe(options_.chip, view));
  }
  return addTable(table);
}

Words Device::userSgprsOf(const LoadedShader& shader, const CallState& call) const {
  const auto valueFor = [&](gcnc::UserSgpr sgpr) -> uint32_t {
    using enum gcnc::UserSgpr::Kind;
    switch (sgpr.kind) {
      case Table: return tables_.at(sgpr.index);
      case TablePointers: return tablesPointer_;
      case PushConstant: return pushConstants_.at(sgpr.index);
      case PushConstants: return pushConstantsPointer_;
      case VertexBuffers: return call.vertexBuffers;
      case BaseVertex: return call.baseVertex;
      case BaseInstance: return call.baseInstance;
      case ViewIndex: return call.view;
      case WorkgroupCount: return call.workgroups.at(sgpr.index);
      case SamplePositions: return call.samplePositions;
      case DrawIndex: break;  // there are no multiple draws
    }
    return 0;
  };
  Words sgprs;
  for (gcnc::UserSgpr sgpr : shader.binary.linkage.userSgprs) sgprs.push_back(valueFor(sgpr));
  return sgprs;
}

void dispatch(const gcnc::CompileOptions& options, const Dispatch& work, Environment& environment) {
  Device device(options, environment);
  const LoadedShader shader = device.load({.words = work.shader});
  sim::Dispatch launch{.workgroup = shader.binary.linkage.workgroupSize,
                       .userSgprs = device.userSgprsOf(shader, {.workgroups = work.workgroups})};
  for (size_t axis = 0; axis < 3; ++axis) {
    launch.grid[axis] = work.workgroups[axis] * launch.workgroup[axis];
  }
  valueOf(shader.program.run(device.memory, launch));
  device.finish();
}

}  // namespace driver
