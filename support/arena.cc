#include "gcnc/support/arena.h"

namespace gcnc {

Arena::~Arena() {
  while (first_ != nullptr) ::operator delete(std::exchange(first_, first_->next));
}

void Arena::reset() {
  current_ = nullptr;
  next_ = end_ = nullptr;
}

void Arena::enterChunkWithRoom(size_t bytes) {
  constexpr size_t kSmallestChunk = size_t{32} << 10;
  Chunk** link = current_ != nullptr ? &current_->next : &first_;
  while (*link != nullptr && (*link)->capacity < bytes) link = &(*link)->next;
  if (*link == nullptr) {
    // Growing by a quarter keeps both the number of chunks and the unused tail small.
    const size_t capacity =
        std::max({bytes, kSmallestChunk, reservedBytes_ / 4 & ~(kAlignment - 1)});
    *link = new (::operator new(sizeof(Chunk) + capacity)) Chunk{nullptr, capacity};
    reservedBytes_ += capacity;
  }
  current_ = *link;
  next_ = reinterpret_cast<std::byte*>(current_ + 1);
  end_ = next_ + current_->capacity;
}

}  // namespace gcnc
