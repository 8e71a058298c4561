#include "tests/embedding/failing_heap.h"

#include <cstdlib>
#include <new>

namespace gcnc::test {
namespace {

thread_local FailingHeap* currentHeap = nullptr;

void* take(size_t bytes) {
  return currentHeap != nullptr ? currentHeap->allocate(bytes) : std::malloc(bytes);
}

void* takeOrThrow(size_t bytes) {
  void* memory = take(bytes);
  return memory != nullptr ? memory : throw std::bad_alloc();
}

void giveBack(void* memory) {
  if (currentHeap != nullptr && memory != nullptr) --currentHeap->liveBlocks;
  std::free(memory);
}

}  // namespace

FailingHeap::FailingHeap(int64_t first, int64_t last) : first_(first), last_(last) {
  currentHeap = this;
}

FailingHeap::~FailingHeap() { currentHeap = nullptr; }

void* FailingHeap::allocate(uint64_t bytes) {
  const int64_t number = requests++;
  if (number >= first_ && number <= last_) return nullptr;
  ++liveBlocks;
  return std::malloc(bytes);
}

}  // namespace gcnc::test

// Nothing here asks for more alignment than malloc() gives.
void* operator new(size_t bytes) { return gcnc::test::takeOrThrow(bytes); }
void* operator new(size_t bytes, std::align_val_t) { return gcnc::test::takeOrThrow(bytes); }
void* operator new(size_t bytes, const std::nothrow_t&) noexcept { return gcnc::test::take(bytes); }
void operator delete(void* memory) noexcept { gcnc::test::giveBack(memory); }
void operator delete(void* memory, size_t) noexcept { gcnc::test::giveBack(memory); }
void operator delete(void* memory, std::align_val_t) noexcept { gcnc::test::giveBack(memory); }
void operator delete(void* memory, size_t, std::align_val_t) noexcept {
  gcnc::test::giveBack(memory);
}
