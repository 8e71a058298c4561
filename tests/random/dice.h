// Random choices that are the same on every host. The standard's distributions are not.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <random>

namespace gcnc::random {

class Dice {
 public:
  explicit Dice(uint64_t seed) : engine_(seed) {}

  uint64_t bits() { return engine_(); }
  unsigned below(uint64_t limit) { return bits() % limit; }
  // Both ends are included.
  unsigned between(unsigned least, unsigned most) { return least + below(most - least + 1); }
  bool percent(unsigned chance) { return below(100) < chance; }

  template <typename T>
  T pick(std::initializer_list<T> items) {
    return std::data(items)[below(items.size())];
  }
  template <typename Items>
  auto& pickFrom(Items& items) {
    return items[below(std::size(items))];
  }
  template <typename Enum>
  Enum enumerator(Enum first, Enum last) {
    return static_cast<Enum>(between(static_cast<unsigned>(first), static_cast<unsigned>(last)));
  }

  // Values at which arithmetic tends to go wrong, among ordinary ones. `width` is at most 64.
  uint64_t integer(unsigned width);
  uint64_t floatBits(unsigned width);

 private:
  std::mt19937_64 engine_;
};

}  // namespace gcnc::random
