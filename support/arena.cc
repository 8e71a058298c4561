#include "gcnc/support/arena.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

namespace gcnc {
namespace {

// AddressSanitizer sees a chunk as one block unless it is told what is in use. With it, there is a
// gap after each allocation, and fresh memory holds rubbish.
#ifdef __SANITIZE_ADDRESS__
constexpr size_t kGuardBytes = 32;
void forbid(const void* memory, size_t bytes) { __asan_poison_memory_region(memory, bytes); }
void allow(void* memory, size_t bytes) {
  __asan_unpoison_memory_region(memory, bytes);
  __builtin_memset(memory, 0xbe, bytes);
}
#else
constexpr size_t kGuardBytes = 0;
void forbid(const void* /*memory*/, size_t /*bytes*/) {}
void allow(void* /*memory*/, size_t /*bytes*/) {}
#endif

}  // namespace

void Arena::release() {
  while (first_ != nullptr) {
    Chunk* chunk = std::exchange(first_, first_->next);
    allow(chunk + 1, chunk->capacity);
    source_->deallocate(chunk, sizeof(Chunk) + chunk->capacity, kAlignment);
  }
  reservedBytes_ = 0;
  reset();
}

void Arena::reset() {
  for (Chunk* chunk = first_; chunk != nullptr; chunk = chunk->next) {
    forbid(chunk + 1, chunk->capacity - chunk->room);
    chunk->room = chunk->capacity;
  }
  current_ = nullptr;
  next_ = end_ = nullptr;
}

void Arena::enterChunkWithRoom(size_t bytes) {
  constexpr size_t kSmallestChunk = size_t{32} << 10;
  const size_t needed = bytes + kGuardBytes;
  if (current_ != nullptr) current_->room = end_ - next_;
  Chunk** link = &first_;
  while (*link != nullptr && (*link)->room < needed) link = &(*link)->next;
  if (*link == nullptr) {
    // Growing by a sixteenth keeps both the number of chunks and the unused tail small.
    const size_t capacity =
        std::max({needed, kSmallestChunk, reservedBytes_ / 16 & ~(kAlignment - 1)});
    void* memory = source_->allocate(sizeof(Chunk) + capacity, kAlignment);
    *link = new (memory) Chunk{nullptr, capacity, capacity};
    forbid(*link + 1, capacity);
    reservedBytes_ += capacity;
  }
  current_ = *link;
  end_ = reinterpret_cast<std::byte*>(current_ + 1) + current_->capacity;
  next_ = end_ - current_->room;
  if constexpr (kGuardBytes != 0) {
    // Leaving no room brings the next allocation here too.
    allow(next_, bytes);
    end_ = next_ + bytes;
    std::exchange(current_, nullptr)->room -= needed;
  }
}

}  // namespace gcnc
