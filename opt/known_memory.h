// Remembers what loads and stores have shown of memory, so that a load need not be repeated.
//
// Each of LDS, scratch and the rest has a version, which any write to it ends. Two accesses with
// one address value and one version see the same bytes.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "gcnc/ir/function.h"
#include "gcnc/opt/hash_table.h"

namespace gcnc::opt {

class KnownMemory {
 public:
  KnownMemory(const ir::Function& fn, Arena& scratch, size_t expectedAccesses);

  // Blocks must be entered in their canonical order.
  void enter(const ir::Block& block);

  // For any instruction that may write. Uses its `mark`.
  void write(ir::Inst& inst);

  // What a plain load is known to give, as some type of its size. If nothing is known, the caller
  // must place the load. Uses its `mark`.
  ir::Value read(ir::Inst& load);
  // The same for a buffer or an image, and of the same type.
  ir::Value readResource(ir::Inst& load);

 private:
  using Versions = std::array<uint32_t, 3>;

  ir::Inst*& placeOf(ir::Inst& access);

  const ir::Function& fn_;
  HashTable<ir::Inst> accesses_;
  std::span<Versions> versions_;  // at the end of each block, or so far
  const ir::Block* block_ = nullptr;
  uint32_t newestVersion_ = 0;
};

}  // namespace gcnc::opt
