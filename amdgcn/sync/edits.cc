#include "gcnc/amdgcn/sync/edits.h"

namespace gcnc::sync {

Edits::Edits(isa::Program& program, Arena& scratch)
    : program_(program),
      scratch_(scratch),
      edits_(scratch),
      editsOfBlock_(scratch.array<Range>(program.blockCount())) {}

void Edits::insertBefore(uint32_t index, const isa::Instruction& instruction) {
  while (index > program_.blockStarts[block_] &&
         isa::infoOf(program_.code[index - 1].opcode).has(isa::kBranch))
    --index;
  add({.index = index, .removes = false, .inserted = instruction});
}

void Edits::remove(uint32_t index) { add({.index = index, .removes = true}); }

void Edits::add(const Edit& edit) {
  edits_.push_back(edit);
  editsOfBlock_[block_].end = edits_.size();
}

void Edits::apply() {
  if (edits_.empty()) return;
  Vec<isa::Instruction>& code = program_.code;
  const std::span<const isa::Instruction> old = scratch_.copy<isa::Instruction>(code);
  code.clear();
  code.reserveExactly(old.size() + edits_.size());

  uint32_t next = 0;  // the first old instruction that is neither copied nor removed
  for (uint32_t block = 0; block < program_.blockCount(); ++block) {
    program_.blockStarts[block] += code.size() - next;
    for (uint32_t i = editsOfBlock_[block].begin; i < editsOfBlock_[block].end; ++i) {
      const Edit& edit = edits_[i];
      code.append(old.subspan(next, edit.index - next));
      next = edit.index;
      if (edit.removes) {
        ++next;
      } else {
        code.push_back(edit.inserted);
      }
    }
  }
  code.append(old.subspan(next));
}

}  // namespace gcnc::sync
