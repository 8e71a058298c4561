// A hash table of pointers, whose user supplies the hash and the comparison with each look-up.
#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <utility>

#include "gcnc/support/arena.h"
#include "gcnc/support/vec.h"

namespace gcnc::opt {

constexpr uint64_t mix(uint64_t hash, uint64_t item) {
  constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
  return (std::rotl(hash, 26) ^ item) * kGoldenRatio;
}

template <typename T>
class HashTable {
 public:
  HashTable(Arena& arena, size_t expected) : arena_(arena), items_(arena, expected + 1) {
    slots_ = arena.array<Slot>(std::bit_ceil(2 * expected + 2));
    items_.push_back(nullptr);
  }

  // The place of the item that `matches`. If there is none it is null, and the caller must fill it.
  template <typename Predicate>
  T*& placeOf(uint64_t hash, Predicate matches) {
    if (items_.size() * size_t{2} > slots_.size()) grow();
    const auto tag = static_cast<uint32_t>(hash >> 32);
    for (size_t index = homeOf(tag);; index = (index + 1) & (slots_.size() - 1)) {
      Slot& slot = slots_[index];
      if (slot.item == 0) {
        slot = {tag, items_.size()};
        return items_.push_back(nullptr);
      }
      if (slot.tag == tag && matches(*items_[slot.item])) return items_[slot.item];
    }
  }

 private:
  struct Slot {
    uint32_t tag = 0;
    uint32_t item = 0;
  };

  size_t homeOf(uint32_t tag) const { return uint64_t{tag} * slots_.size() >> 32; }

  [[gnu::noinline]] void grow() {
    for (const Slot old : std::exchange(slots_, arena_.array<Slot>(slots_.size() * 2))) {
      if (old.item == 0) continue;
      size_t index = homeOf(old.tag);
      while (slots_[index].item != 0) index = (index + 1) & (slots_.size() - 1);
      slots_[index] = old;
    }
  }

  Arena& arena_;
  std::span<Slot> slots_;
  Vec<T*> items_;
};

}  // namespace gcnc::opt
