// Turns a fuzzer's bytes into decisions. Zeros, which also follow the last byte, give plain ones.
#pragma once

#include <cstdint>
#include <string_view>

#include "gcnc/api/options.h"

namespace gcnc::fuzz {

class Choices {
 public:
  explicit Choices(std::string_view bytes) : rest_(bytes) {}

  uint8_t byte();
  uint32_t below(size_t count) { return byte() % count; }
  bool oneIn(uint32_t count) { return below(count) == count - 1; }
  // Small, or near a power of two.
  uint64_t number();

  template <typename Items>
  auto among(const Items& items) {
    return std::data(items)[below(std::size(items))];
  }
  // Now and then it is no enumerator.
  template <typename Enum>
  Enum upTo(Enum last) {
    const uint8_t value = byte();
    return static_cast<Enum>(value >= 250 ? value : value % (static_cast<unsigned>(last) + 1));
  }

 private:
  std::string_view rest_;
};

// Chip, wave size, optimisation and the like, from five bytes. Verification is always on.
CompileOptions chooseTarget(Choices& choices);
// The same, and whatever else a driver can set.
CompileOptions chooseOptions(Choices& choices);

}  // namespace gcnc::fuzz
