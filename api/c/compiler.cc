#include "gcnc/api/c/compiler.h"

#include <cstdio>
#include <new>

#include "gcnc/amdgcn/output/disassembler.h"
#include "gcnc/api/boundary.h"
#include "gcnc/api/c/bridge.h"
#include "gcnc/api/c/convert.h"
#include "gcnc/api/engine.h"
#include "gcnc/api/storage.h"
#include "gcnc/api/version.h"

struct gcnc_compiler {
  explicit gcnc_compiler(const gcnc::c::CallerMemory& source)
      : memory(source), engine(memory.options()) {}

  gcnc::c::CallerMemory memory;
  gcnc::api::Engine engine;
};

namespace gcnc::c {
namespace {

gcnc_status statusOf(ErrorKind kind) {
  switch (kind) {
    case ErrorKind::InvalidInput: return GCNC_INVALID_INPUT;
    case ErrorKind::Unsupported: return GCNC_UNSUPPORTED;
    case ErrorKind::OverLimit: return GCNC_OVER_LIMIT;
    case ErrorKind::Cancelled: return GCNC_CANCELLED;
    case ErrorKind::Internal: break;
  }
  return GCNC_INTERNAL_ERROR;
}

template <typename Body>
gcnc_status reporting(gcnc_error* error, Body body) noexcept {
  try {
    body();
    return GCNC_OK;
  } catch (...) {
    const api::Failure failure = api::currentFailure();
    if (error != nullptr)
      std::snprintf(error->message, sizeof(error->message), "%s", failure.message);
    return statusOf(failure.kind);
  }
}

template <typename Make>
gcnc_status givingBinary(const gcnc_binary** binary, gcnc_error* error, Make make) noexcept {
  return reporting(error, [&] {
    required(binary, "place for the binary") = nullptr;
    *binary = new Binary(make());
  });
}

// Gives `bytes` to a caller who may be asking only for their size.
void deliver(const void* bytes, size_t count, void* buffer, size_t* size) {
  const size_t room = std::exchange(required(size, "size"), count);
  if (buffer == nullptr) return;
  if (room < count) fail(ErrorKind::OverLimit, "the buffer has {} bytes of {}", room, count);
  std::memcpy(buffer, bytes, count);
}

const Shader& shaderOf(const gcnc_shader* shader) {
  if (shader == nullptr) {
    fail(ErrorKind::OverLimit,
         "the shader is null; there was no memory for it, or its gcnc_memory was not valid");
  }
  return shader->shader;
}

}  // namespace
}  // namespace gcnc::c

// NOLINTBEGIN(readability-identifier-naming): parameters keep the names of the C header
using namespace gcnc::c;

static_assert(GCNC_SLOT_CLIP_DISTANCES == gcnc::Varying::kClipDistances &&
              GCNC_SLOT_CULL_DISTANCES == gcnc::Varying::kCullDistances &&
              GCNC_SLOT_VIEWPORT_INDEX == gcnc::Varying::kViewportIndex &&
              GCNC_SLOT_PRIMITIVE_ID == gcnc::Varying::kPrimitiveId &&
              GCNC_SLOT_POINT_COORD == gcnc::Varying::kPointCoord &&
              GCNC_CODE_ALIGNMENT == gcnc::ShaderBinary::kCodeAlignment);

const char* gcnc_version() { return gcnc::kVersion.data(); }

void gcnc_options_init(gcnc_options* options, size_t size, uint16_t chip) {
  if (options == nullptr) return;
  gcnc_options defaults = defaultOptions();
  defaults.size = size;
  defaults.chip = chip;
  std::memset(options, 0, size);
  std::memcpy(options, &defaults, std::min(size, sizeof(defaults)));
}

gcnc_cancellation* gcnc_cancellation_create() { return new (std::nothrow) gcnc_cancellation; }
void gcnc_cancel(gcnc_cancellation* cancellation) {
  if (cancellation != nullptr) cancellation->isSet = true;
}
void gcnc_cancellation_destroy(gcnc_cancellation* cancellation) { delete cancellation; }

void gcnc_binary_destroy(const gcnc_binary* binary) { delete static_cast<const Binary*>(binary); }

gcnc_compiler* gcnc_compiler_create(const gcnc_memory* memory) {
  return create<gcnc_compiler>(memory);
}
void gcnc_compiler_destroy(gcnc_compiler* compiler) { destroy(compiler); }

gcnc_status gcnc_compile_spirv(gcnc_compiler* compiler, const gcnc_spirv* spirv,
                               const gcnc_options* options, const gcnc_binary** binary,
                               gcnc_error* error) {
  return givingBinary(binary, error, [&] {
    return required(compiler, "compiler")
        .engine.compile(SpirvInput(spirv).shader, optionsOf(options));
  });
}

gcnc_status gcnc_compile_shader(gcnc_compiler* compiler, const gcnc_shader* shader,
                                const gcnc_options* options, const gcnc_binary** binary,
                                gcnc_error* error) {
  return givingBinary(binary, error, [&] {
    return gcnc::SpirvBinary{
        required(compiler, "compiler").engine.compile(shaderOf(shader), optionsOf(options))};
  });
}

gcnc_status gcnc_spirv_cache_key(const gcnc_spirv* spirv, const gcnc_options* options,
                                 gcnc_cache_key* key, gcnc_error* error) {
  return reporting(error, [&] {
    std::ranges::copy(gcnc::api::keyOf(SpirvInput(spirv).shader, optionsOf(options)),
                      required(key, "key").bytes);
  });
}

gcnc_status gcnc_shader_cache_key(const gcnc_shader* shader, const gcnc_options* options,
                                  gcnc_cache_key* key, gcnc_error* error) {
  return reporting(error, [&] {
    std::ranges::copy(gcnc::api::keyOf(shaderOf(shader), optionsOf(options)),
                      required(key, "key").bytes);
  });
}

gcnc_status gcnc_serialize(const gcnc_binary* binary, void* buffer, size_t* size,
                           gcnc_error* error) {
  return reporting(error, [&] {
    const gcnc::SpirvBinary& source = static_cast<const Binary&>(required(binary, "binary")).source;
    const std::vector<uint8_t> bytes = gcnc::api::writeBinary(source, source.linkage);
    deliver(bytes.data(), bytes.size(), buffer, size);
  });
}

gcnc_status gcnc_deserialize(const void* bytes, size_t size, const gcnc_binary** binary,
                             gcnc_error* error) {
  return givingBinary(binary, error, [&] {
    return gcnc::api::readBinary(listOf(static_cast<const uint8_t*>(bytes), size, "data"));
  });
}

gcnc_status gcnc_disassemble(const uint32_t* code, size_t word_count, const gcnc_options* options,
                             char* buffer, size_t* size, gcnc_error* error) {
  return reporting(error, [&] {
    const std::string text = gcnc::output::disassemble(listOf(code, word_count, "code"),
                                                       gcnc::api::targetOf(optionsOf(options)));
    deliver(text.c_str(), text.size() + 1, buffer, size);
  });
}
// NOLINTEND(readability-identifier-naming)
