#include "gcnc/support/arena.h"

namespace gcnc {

void Arena::release() {
  while (first_ != nullptr) {
    Chunk* chunk = std::exchange(first_, first_->next);
    source_->deallocate(chunk, sizeof(Chunk) + chunk->capacity, kAlignment);
  }
  reservedBytes_ = 0;
  reset();
}

void Arena::reset() {
  for (Chunk* chunk = first_; chunk != nullptr; chunk = chunk->next) chunk->room = chunk->capacity;
  current_ = nullptr;
  next_ = end_ = nullptr;
}

void Arena::enterChunkWithRoom(size_t bytes) {
  constexpr size_t kSmallestChunk = size_t{32} << 10;
  if (current_ != nullptr) current_->room = end_ - next_;
  Chunk** link = &first_;
  while (*link != nullptr && (*link)->room < bytes) link = &(*link)->next;
  if (*link == nullptr) {
    // Growing by an eighth keeps both the number of chunks and the unused tail small.
    const size_t capacity =
        std::max({bytes, kSmallestChunk, reservedBytes_ / 8 & ~(kAlignment - 1)});
    void* memory = source_->allocate(sizeof(Chunk) + capacity, kAlignment);
    *link = new (memory) Chunk{nullptr, capacity, capacity};
    reservedBytes_ += capacity;
  }
  current_ = *link;
  end_ = reinterpret_cast<std::byte*>(current_ + 1) + current_->capacity;
  next_ = end_ - current_->room;
}

}  // namespace gcnc
