// Induction variables and exit tests of canonical loops. Every query takes constant time.
#pragma once

#include <cstdint>
#include <optional>

#include "gcnc/ir/function.h"
#include "gcnc/opt/predicates.h"

namespace gcnc::opt {

inline bool isInvariant(const ir::Function& fn, ir::Value value, const ir::Loop& loop) {
  const ir::Block* home = fn.defOf(value).block;
  return home == nullptr || !loop.contains(*home);
}

// A scalar of at most 64 bits to which each iteration adds the same step.
struct Induction {
  const ir::Inst* phi;
  const ir::Inst* increment;
  ir::Value start;
  ir::Value step;
};

std::optional<Induction> findInduction(const ir::Function& fn, const ir::Inst& phi);

// Every iteration passes `block`, and leaves unless the variable compares so with the limit.
struct ExitTest {
  ir::Block* block;
  Induction variable;
  bool testsNext;  // the increment's result rather than the phi's
  IntPredicate continuesIf;
  ir::Value limit;  // invariant
};

// Looks at the latch and at the header.
std::optional<ExitTest> findExitTest(const ir::Function& fn, const ir::Loop& loop);

// How often the test lets the loop go on, where that is a constant.
std::optional<uint32_t> countBackEdges(const ir::Function& fn, const ExitTest& test);

}  // namespace gcnc::opt
