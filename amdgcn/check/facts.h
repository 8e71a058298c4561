// Follows every path through a Program with a set of things that are still in flight.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "gcnc/amdgcn/isa/program.h"
#include "gcnc/amdgcn/isa/target.h"
#include "gcnc/support/vec.h"

namespace gcnc::check {

// Something of `kind` has happened to `reg`. The lower its age, the more it forbids.
struct Fact {
  static constexpr uint32_t kBeforeEntry = UINT32_MAX;

  isa::Reg reg;
  uint8_t kind = 0;
  uint8_t age = 0;
  uint32_t origin = kBeforeEntry;  // the index of the instruction that did it
};

// Keeps the younger of two facts about one register and kind. Returns whether `facts` changed.
bool addFact(Vec<Fact>& facts, Fact fact);

class PathChecker {
 public:
  PathChecker(const isa::Program& program, const isa::Target& target)
      : program_(program), target_(target) {}

  // Calls step() until every instruction has met every fact that can reach it.
  void run(std::span<const Fact> atEntry, Arena& scratch);

 protected:
  ~PathChecker() = default;

  virtual void step(uint32_t index, Vec<Fact>& facts) = 0;
  // Control runs off the end of the program, into code that we do not see.
  virtual void fallOut(std::span<const Fact> /*facts*/) {}

  const isa::Program& program_;
  const isa::Target& target_;
};

// Throws an Internal error about the instruction at `index`, or the end if that is the code's size.
[[noreturn]] void reportFault(const isa::Program& program, const isa::Target& target,
                              uint32_t index, std::string_view fault);
[[noreturn]] void reportFault(const isa::Program& program, const isa::Target& target,
                              uint32_t index, std::string_view fault, const Fact& cause);

class RegList {
 public:
  void add(isa::Reg reg) {
    if (!reg.isNone()) regs_[size_++] = reg;
  }
  const isa::Reg* begin() const { return regs_.data(); }
  const isa::Reg* end() const { return regs_.data() + size_; }
  bool overlaps(isa::Reg other) const;

 private:
  std::array<isa::Reg, 6> regs_;
  unsigned size_ = 0;
};

// Registers, M0 and EXEC where they are implied too; no constants, and not null. A load that keeps
// half of its result does not read it.
RegList readsOf(const isa::Instruction& inst, const isa::Target& target);
RegList writesOf(const isa::Instruction& inst, const isa::Target& target);

}  // namespace gcnc::check
