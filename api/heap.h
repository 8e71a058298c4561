// A caller's memory, up to the caller's limit.
#pragma once

#include <memory_resource>
#include <utility>

#include "gcnc/api/memory.h"

namespace gcnc::api {

inline std::pmr::memory_resource& resourceOf(const MemoryOptions& options) {
  return options.resource != nullptr ? *options.resource : *std::pmr::new_delete_resource();
}

class Heap final : public std::pmr::memory_resource {
 public:
  explicit Heap(const MemoryOptions& options) : options_(options) {}

  const MemoryOptions& options() const { return options_; }
  // Whether it has failed a request since the last call.
  bool hasRunOut() { return std::exchange(hasRunOut_, false); }

 private:
  void* do_allocate(size_t bytes, size_t alignment) override;
  void do_deallocate(void* memory, size_t bytes, size_t alignment) override;
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

  const MemoryOptions options_;
  size_t usedBytes_ = 0;
  bool hasRunOut_ = false;
};

// For an object that has a `heap`, and lies in the memory behind it.
template <typename T, typename... Args>
T* create(const MemoryOptions& options, Args&&... args) {
  return std::pmr::polymorphic_allocator<>(&resourceOf(options))
      .new_object<T>(options, std::forward<Args>(args)...);
}

template <typename T>
void destroy(T* object) {
  if (object != nullptr)
    std::pmr::polymorphic_allocator<>(&resourceOf(object->heap.options())).delete_object(object);
}

}  // namespace gcnc::api
