#include "gcnc/api/heap.h"

#include "gcnc/support/error.h"

namespace gcnc::api {

void* Heap::do_allocate(size_t bytes, size_t alignment) {
  hasRunOut_ = true;  // unless nothing throws
  if (options_.maxBytes != 0 && bytes > options_.maxBytes - usedBytes_) {
    fail(ErrorKind::OverLimit, "the shader needs more memory than the limit of {} bytes",
         options_.maxBytes);
  }
  void* memory = resourceOf(options_).allocate(bytes, alignment);
  hasRunOut_ = false;
  usedBytes_ += bytes;
  return memory;
}

void Heap::do_deallocate(void* memory, size_t bytes, size_t alignment) {
  usedBytes_ -= bytes;
  resourceOf(options_).deallocate(memory, bytes, alignment);
}

}  // namespace gcnc::api
