// With XNACK, a page fault replays a whole clause: a run of adjacent scalar, or vector, memory
// instructions. So no result in a clause of two or more may overwrite a source in it, and no store
// may follow a load in it. Any other instruction ends a clause, so only the layout matters.
#include <optional>

#include "gcnc/amdgcn/sync/edits.h"
#include "gcnc/amdgcn/sync/hazard_families.h"
#include "gcnc/amdgcn/sync/reg_sets.h"

namespace gcnc::sync {
namespace {

using isa::Instruction;
using isa::Reg;

enum class Unit : uint8_t { None, Scalar, Vector };

Unit unitOf(const isa::OpcodeInfo& info) {
  if (info.isSmem()) return Unit::Scalar;
  return info.isVmem() ? Unit::Vector : Unit::None;
}

class Clause {
 public:
  explicit Clause(const Instruction& first) { add(first); }

  // If it returns false, the clause is of no further use.
  bool tryToAdd(const Instruction& instruction, const isa::OpcodeInfo& info) {
    if (hasResults_ && info.has(isa::kStores | isa::kAtomic)) return false;
    add(instruction);
    return !overwritesSource_;
  }

 private:
  void add(const Instruction& instruction) {
    for (Reg source : instruction.src) {
      if (!holdsState(source)) continue;
      overwritesSource_ |= results_.overlaps(source);
      sources_.insert(source);
    }
    const Reg result = instruction.dst[0];
    overwritesSource_ |= sources_.overlaps(result);
    results_.insert(result);
    hasResults_ |= !result.isNone();
  }

  RegSet sources_;
  RegSet results_;
  bool hasResults_ = false;
  bool overwritesSource_ = false;
};

}  // namespace

void breakReplayClauses(isa::Program& program, const isa::Target& target, Arena& scratch) {
  if (!target.mayReplay()) return;
  Edits edits(program, scratch);
  Unit previousUnit = Unit::None;
  std::optional<Clause> clause;  // not built until it has a second member
  for (uint32_t block = 0; block < program.blockCount(); ++block) {
    edits.beginBlock(block);
    const uint32_t end = program.blockEnd(block);
    for (uint32_t index = program.blockStarts[block]; index < end; ++index) {
      const isa::OpcodeInfo& info = isa::infoOf(program.code[index].opcode);
      const Unit unit = unitOf(info);
      if (std::exchange(previousUnit, unit) != unit || unit == Unit::None) {
        clause.reset();
        continue;
      }
      if (!clause) clause.emplace(program.code[index - 1]);
      if (clause->tryToAdd(program.code[index], info)) continue;
      edits.insertBefore(index, {.opcode = isa::Opcode::S_NOP});
      clause.reset();
    }
  }
  edits.apply();
}

}  // namespace gcnc::sync
