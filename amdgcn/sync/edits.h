// Insertions and removals, collected block by block and made in one copy of the code.
#pragma once

#include <cstdint>
#include <span>

#include "gcnc/amdgcn/isa/program.h"

namespace gcnc::sync {

class Edits {
 public:
  Edits(isa::Program& program, Arena& scratch);

  // Forgets the edits that an earlier visit made to `block`, and takes new ones by rising index.
  void beginBlock(uint32_t block) {
    block_ = block;
    editsOfBlock_[block] = {edits_.size(), edits_.size()};
  }

  // `index` is into the program's code, and may be the end of the block. What would come between
  // the two branches of a block goes in front of both.
  void insertBefore(uint32_t index, const isa::Instruction& instruction);
  void remove(uint32_t index);

  void apply();

 private:
  struct Edit {
    uint32_t index;
    bool removes;
    isa::Instruction inserted;
  };
  struct Range {
    uint32_t begin = 0;
    uint32_t end = 0;
  };

  void add(const Edit& edit);

  isa::Program& program_;
  Arena& scratch_;
  Vec<Edit> edits_;
  std::span<Range> editsOfBlock_;
  uint32_t block_ = 0;
};

}  // namespace gcnc::sync
