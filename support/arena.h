// Bump allocation. All working memory of a compile comes from arenas, and no destructor ever runs.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory_resource>
#include <new>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

namespace gcnc {

class Arena {
 public:
  static constexpr size_t kAlignment = 8;

  Arena() = default;
  explicit Arena(std::pmr::memory_resource& source) : source_(&source) {}
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena() { release(); }

  void* allocate(size_t bytes) {
    bytes = (bytes + kAlignment - 1) & ~(kAlignment - 1);
    if (bytes > static_cast<size_t>(end_ - next_)) [[unlikely]]
      enterChunkWithRoom(bytes);
    return std::exchange(next_, next_ + bytes);
  }

  template <typename T, typename... Args>
  T* make(Args&&... args) {
    return new (uninitialized<T>(1).data()) T{std::forward<Args>(args)...};
  }

  template <typename T>
  std::span<T> uninitialized(size_t count) {
    static_assert(std::is_trivially_destructible_v<T> && alignof(T) <= kAlignment);
    return {static_cast<T*>(allocate(count * sizeof(T))), count};
  }

  template <typename T>
  std::span<T> array(size_t count, const T& initial = T{}) {
    std::span<T> items = uninitialized<T>(count);
    std::fill(items.begin(), items.end(), initial);
    return items;
  }

  template <typename T>
  std::span<T> copy(std::span<const T> source) {
    std::span<T> items = uninitialized<T>(source.size());
    std::copy(source.begin(), source.end(), items.begin());
    return items;
  }

  std::string_view copy(std::string_view text) {
    return {copy(std::span<const char>(text)).data(), text.size()};
  }

  // Forgets every allocation and keeps the memory for the next ones.
  void reset();

  // The same, but gives the memory back.
  void release();

  // What the arena has taken from its source.
  size_t reservedBytes() const { return reservedBytes_; }

 private:
  struct alignas(kAlignment) Chunk {
    Chunk* next;
    size_t capacity;
    size_t room;  // at its end; not kept up while it is the current one
  };

  void enterChunkWithRoom(size_t bytes);

  std::byte* next_ = nullptr;
  std::byte* end_ = nullptr;
  Chunk* first_ = nullptr;
  Chunk* current_ = nullptr;
  size_t reservedBytes_ = 0;
  std::pmr::memory_resource* source_ = std::pmr::new_delete_resource();
};

}  // namespace gcnc
