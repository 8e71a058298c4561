// What the two halves of the C API share: the caller's structs, memory and handles.
#pragma once

#include <algorithm>
#include <cstring>
#include <span>

#include "gcnc/api/c/compiler.h"
#include "gcnc/api/heap.h"
#include "gcnc/api/shader.h"
#include "gcnc/support/error.h"

namespace gcnc::c {

template <typename T>
T& required(T* pointer, std::string_view name) {
  if (pointer == nullptr) fail(ErrorKind::InvalidInput, "the {} is a null pointer", name);
  return *pointer;
}

template <typename T>
std::span<const T> listOf(const T* items, size_t count, std::string_view name) {
  return {count != 0 ? &required(items, name) : items, count};
}

// The caller's struct, as this release declares it. That of a later release will do as long as it
// uses no field that this one lacks.
template <typename T>
T sized(const T* given, std::string_view name) {
  constexpr size_t kLargest = 4096;
  const size_t size = required(given, name).size;
  if (size < sizeof(T) || size > kLargest)
    fail(ErrorKind::InvalidInput, "the size of the {} is {}; set it with sizeof", name, size);
  const std::span bytes(reinterpret_cast<const uint8_t*>(given), size);
  if (std::ranges::any_of(bytes.subspan(sizeof(T)), std::identity()))
    fail(ErrorKind::Unsupported, "the {} uses a field of a later release of gcnc", name);
  return *given;
}

class CallerMemory final : public std::pmr::memory_resource {
 public:
  explicit CallerMemory(const gcnc_memory* memory);

  MemoryOptions options() { return {this, memory_.max_bytes}; }

 private:
  void* do_allocate(size_t bytes, size_t alignment) override;
  void do_deallocate(void* memory, size_t bytes, size_t alignment) override;
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

  gcnc_memory memory_{};
};

// A handle has a CallerMemory, `memory`, and lies in that itself.
template <typename Handle, typename... Args>
Handle* create(const gcnc_memory* memory, Args... args) noexcept {
  try {
    CallerMemory source(memory);
    return std::pmr::polymorphic_allocator<>(&source).new_object<Handle>(source, args...);
  } catch (...) {
    return nullptr;
  }
}

template <typename Handle>
void destroy(Handle* handle) {
  if (handle == nullptr) return;
  CallerMemory source = handle->memory;
  std::pmr::polymorphic_allocator<>(&source).delete_object(handle);
}

}  // namespace gcnc::c

struct gcnc_shader {
  gcnc_shader(const gcnc::c::CallerMemory& source, gcnc::Stage stage, const char* name)
      : memory(source), shader(stage, name, memory.options()) {}

  gcnc::c::CallerMemory memory;
  gcnc::Shader shader;
};
