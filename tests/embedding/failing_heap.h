// Replaces operator new for the whole test program.
#pragma once

#include <cstdint>

namespace gcnc::test {

// While it lives, it counts this thread's allocations, and fails those numbered `first` to `last`.
class FailingHeap {
 public:
  explicit FailingHeap(int64_t first = INT64_MAX, int64_t last = INT64_MAX);
  ~FailingHeap();

  void* allocate(uint64_t bytes);

  int64_t requests = 0;
  int64_t liveBlocks = 0;

 private:
  int64_t first_;
  int64_t last_;
};

}  // namespace gcnc::test
