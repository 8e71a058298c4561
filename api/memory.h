// Where working memory comes from.
#pragma once

#include <cstddef>
#include <memory_resource>

namespace gcnc {

struct MemoryOptions {
  // It must outlive what uses it, and throws when it has no memory. Null means operator new.
  std::pmr::memory_resource* resource = nullptr;
  size_t maxBytes = 0;  // zero for no limit
};

}  // namespace gcnc
