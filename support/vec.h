// A growable array in an arena. Growth leaves the old storage readable, so pushing one of the
// vector's own elements is safe.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>

#include "gcnc/support/arena.h"

namespace gcnc {

template <typename T>
class Vec {
 public:
  using value_type = T;

  explicit Vec(Arena& arena) : arena_(&arena) {}
  Vec(Arena& arena, size_t capacity) : arena_(&arena) { reserve(capacity); }
  Vec(const Vec&) = delete;
  Vec(Vec&& other) noexcept : arena_(other.arena_) { swap(other); }
  Vec& operator=(const Vec&) = delete;
  Vec& operator=(Vec&& other) noexcept {
    swap(other);
    return *this;
  }
  ~Vec() = default;

  uint32_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* data() { return data_; }
  const T* data() const { return data_; }
  T* begin() { return data_; }
  T* end() { return data_ + size_; }
  const T* begin() const { return data_; }
  const T* end() const { return data_ + size_; }
  T& operator[](size_t index) { return data_[index]; }
  const T& operator[](size_t index) const { return data_[index]; }
  T& front() { return data_[0]; }
  const T& front() const { return data_[0]; }
  T& back() { return data_[size_ - 1]; }
  const T& back() const { return data_[size_ - 1]; }

  T& push_back(const T& item) {
    if (size_ == capacity_) [[unlikely]]
      grow(size_t{size_} + 1);
    return data_[size_++] = item;
  }
  // Filling in the new item where it lies is much faster than copying one that was just put
  // together.
  T& emplace_back() {
    if (size_ == capacity_) [[unlikely]]
      grow(size_t{size_} + 1);
    return *new (data_ + size_++) T{};
  }
  T pop_back() { return data_[--size_]; }
  void append(std::span<const T> items) {
    reserve(size_ + items.size());
    std::copy(items.begin(), items.end(), end());
    size_ += items.size();
  }
  void assign(std::span<const T> items) {
    clear();
    append(items);
  }
  void insert(size_t index, T item) {
    push_back(item);
    std::copy_backward(begin() + index, end() - 1, end());
    data_[index] = item;
  }
  void erase(size_t index) {
    std::copy(begin() + index + 1, end(), begin() + index);
    --size_;
  }
  template <typename Predicate>
  void eraseIf(Predicate predicate) {
    size_ = std::remove_if(begin(), end(), predicate) - begin();
  }
  void resize(size_t size, const T& initial = T{}) {
    reserve(size);
    if (size > size_) std::fill(end(), begin() + size, initial);
    size_ = size;
  }
  void truncate(size_t size) { size_ = size; }
  void clear() { size_ = 0; }
  void reserve(size_t capacity) {
    if (capacity > capacity_) grow(capacity);
  }
  // For a known final size, where doubling would waste memory.
  void reserveExactly(size_t capacity) {
    if (capacity > capacity_) moveTo(capacity);
  }
  void swap(Vec& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(arena_, other.arena_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

 private:
  void grow(size_t needed) { moveTo(std::max({needed, size_t{capacity_} * 2, size_t{4}})); }

  [[gnu::noinline]] void moveTo(size_t capacity) {
    T* data = arena_->uninitialized<T>(capacity).data();
    std::copy(begin(), end(), data);
    data_ = data;
    capacity_ = capacity;
  }

  T* data_ = nullptr;
  Arena* arena_;
  uint32_t size_ = 0;
  uint32_t capacity_ = 0;
};

}  // namespace gcnc
