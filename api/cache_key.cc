#include <xxhash.h>

#include "gcnc/api/flatten.h"
#include "gcnc/api/shader_state.h"
#include "gcnc/api/storage.h"
#include "gcnc/api/version.h"

namespace gcnc::api {
namespace {

enum class Source : uint8_t { Builder, Spirv };

class Hasher {
 public:
  Hasher(Source source, const CompileOptions& options) {
    XXH3_128bits_reset(&state_);
    add(kVersion, source, options);
  }

  void operator()(const void* data, size_t size) { XXH3_128bits_update(&state_, data, size); }
  void add(const auto&... values) { (flatten(values, *this), ...); }
  // For IR records, which have no padding.
  template <typename T>
  void addRecords(std::span<const T> records) {
    static_assert(std::has_unique_object_representations_v<T>);
    add(std::span(reinterpret_cast<const uint8_t*>(records.data()), records.size_bytes()));
  }

  std::array<uint8_t, 16> key() const {
    return std::bit_cast<std::array<uint8_t, 16>>(XXH3_128bits_digest(&state_));
  }

 private:
  XXH3_state_t state_{};
};

void addParameters(Hasher& hasher, std::span<const ir::Parameter> parameters) {
  hasher.add(parameters.size());
  for (const ir::Parameter& p : parameters) {
    std::apply(
        [&](Type type, const auto&... rest) { hasher.add(std::bit_cast<uint32_t>(type), rest...); },
        allFields(p, p.type, p.bank, p.firstRegister, p.name, p.isFloat, p.extension,
                  p.isPrimitiveMask, p.pixelInput, p.pointeeBytes, p.pointeeAlign, p.offset));
  }
}

void addBody(Hasher& hasher, const ir::Function& fn) {
  hasher.add(fn.valueCount(), fn.blocks.size());
  for (ir::Value value{1}; value.id < fn.valueCount(); ++value.id) {
    const ir::ValueInfo& info = fn.info(value);
    const bool isConstant = info.def != nullptr && fn.isConstant(value);
    hasher.add(
        std::array<uint64_t, 2>{uint64_t{std::bit_cast<uint32_t>(info.type)} << 1 | isConstant,
                                isConstant ? info.def->aux : 0});
  }
  for (const ir::Block* block : fn.blocks) {
    hasher.add(block->succCount, block->predSlots, block->insts.size());
    for (const ir::Block* next : block->successors()) hasher.add(next->index);
    for (const ir::Inst* inst : block->insts) {
      hasher.add(inst->op, inst->flags, inst->defCount, inst->aux);
      hasher.addRecords<ir::Operand>({inst->operands(), size_t{inst->defCount} + inst->useCount});
    }
  }
}

}  // namespace

std::array<uint8_t, 16> keyOf(const Shader& shader, const CompileOptions& options) {
  const ShaderState& state = ShaderState::of(shader);
  // Only the copy is complete, and known to be valid.
  Heap heap({.maxBytes = state.heap.options().maxBytes});  // threads may share the shader
  Arena arena(heap);
  ir::Module module(arena);
  const ir::Function& fn = state.copyTo(module, arena);

  Hasher hasher(Source::Builder, options);
  hasher.add(state.stage, fn.name, module.globals.size());
  for (const ir::Global& g : module.globals) {
    std::apply([&](const auto&... fields) { hasher.add(fields...); },
               allFields(g, g.name, g.space, g.bytes, g.align, g.data));
  }
  addParameters(hasher, fn.parameters);
  addParameters(hasher, fn.results);
  hasher.addRecords<Type>(fn.variables);
  hasher.addRecords<ir::StackObject>(fn.stackObjects);
  addBody(hasher, fn);
  return hasher.key();
}

std::array<uint8_t, 16> keyOf(const SpirvShader& shader, const CompileOptions& options) noexcept {
  Hasher hasher(Source::Spirv, options);
  hasher.add(shader);
  return hasher.key();
}

}  // namespace gcnc::api
