#include "gcnc/api/c/bridge.h"

#include <new>

namespace gcnc::c {

CallerMemory::CallerMemory(const gcnc_memory* memory) {
  if (memory != nullptr) memory_ = sized(memory, "gcnc_memory");
  if ((memory_.allocate == nullptr) != (memory_.deallocate == nullptr))
    fail(ErrorKind::InvalidInput, "give both allocate and deallocate, or neither");
}

void* CallerMemory::do_allocate(size_t bytes, size_t alignment) {
  if (memory_.allocate == nullptr)
    return std::pmr::new_delete_resource()->allocate(bytes, alignment);
  void* memory = memory_.allocate(memory_.context, bytes, alignment);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

void CallerMemory::do_deallocate(void* memory, size_t bytes, size_t alignment) {
  if (memory_.deallocate == nullptr)
    return std::pmr::new_delete_resource()->deallocate(memory, bytes, alignment);
  memory_.deallocate(memory_.context, memory, bytes);
}

}  // namespace gcnc::c
