#include "tests/amdgcn/sync/listing.h"

#include <gtest/gtest.h>

#include "gcnc/amdgcn/isa/print.h"

namespace gcnc::sync {
namespace {

isa::Program programWithout(Line::Edit leftOut, const Listing& listing, Arena& arena) {
  isa::Program program(arena);
  for (const std::vector<Line>& block : listing) {
    program.blockStarts.push_back(program.code.size());
    for (const Line& line : block)
      if (line.edit != leftOut) program.code.push_back(line.instruction);
  }
  return program;
}

}  // namespace

std::string textOf(const isa::Program& program, const isa::Target& target) {
  std::string text;
  for (uint32_t block = 0; block < program.blockCount(); ++block) {
    if (program.block(block).empty()) continue;
    text += "block " + std::to_string(block) + ":\n";
    for (const Instruction& instruction : program.block(block))
      text += "  " + isa::toString(instruction, target) + "\n";
  }
  return text;
}

void expectEdits(const isa::Target& target, const Listing& listing,
                 const std::function<void(isa::Program&, Arena&)>& pass) {
  Arena arena;
  Arena scratch;
  isa::Program program = programWithout(Line::Edit::Added, listing, arena);
  pass(program, scratch);
  EXPECT_EQ(textOf(program, target),
            textOf(programWithout(Line::Edit::Removed, listing, arena), target))
      << "on " << target.chip->name;
}

}  // namespace gcnc::sync
