#include "gcnc/amdgcn/check/facts.h"

#include <algorithm>
#include <string>

#include "gcnc/amdgcn/isa/print.h"
#include "gcnc/support/error.h"

namespace gcnc::check {
namespace {

using isa::Reg;

bool isRegister(Reg reg) {
  return reg.isVgpr() || (reg.isScalarRegister() && reg.code() != isa::kNullCode);
}

std::string describe(const isa::Program& program, const isa::Target& target, uint32_t index) {
  if (index == Fact::kBeforeEntry) return "the caller";
  if (index == program.code.size()) return "the end of the code";
  const auto after = std::ranges::upper_bound(program.blockStarts, index);
  const isa::Instruction& inst = program.code[index];
  return fmt::format("'{}' (block {}, instruction {})",
                     inst.opcode < isa::Opcode::Invalid ? isa::toString(inst, target) : "?",
                     after - program.blockStarts.begin() - 1, index - after[-1]);
}

}  // namespace

bool addFact(Vec<Fact>& facts, Fact fact) {
  for (Fact& known : facts) {
    if (known.reg != fact.reg || known.kind != fact.kind) continue;
    if (known.age <= fact.age) return false;
    known = fact;
    return true;
  }
  facts.push_back(fact);
  return true;
}

void PathChecker::run(std::span<const Fact> atEntry, Arena& scratch) {
  struct BlockState {
    Vec<Fact> facts;
    bool isReached = false;
    bool isDue = false;
  };
  const uint32_t end = program_.blockCount();
  const std::span<BlockState> blocks = scratch.uninitialized<BlockState>(end + 1);
  for (BlockState& block : blocks) new (&block) BlockState{Vec<Fact>(scratch)};

  // Always taking the first block that is due finishes a loop before what follows it.
  uint32_t next = 0;
  const auto flowTo = [&](uint32_t block, std::span<const Fact> facts) {
    BlockState& state = blocks[block];
    state.isDue |= !std::exchange(state.isReached, true);
    for (const Fact& fact : facts) state.isDue |= addFact(state.facts, fact);
    if (state.isDue) next = std::min(next, block);
  };
  flowTo(0, atEntry);

  Vec<Fact> facts(scratch);
  while (next < end) {
    const uint32_t block = next++;
    if (!std::exchange(blocks[block].isDue, false)) continue;
    facts.assign(blocks[block].facts);
    bool goesOn = true;
    for (uint32_t index = program_.blockStarts[block]; goesOn && index < program_.blockEnd(block);
         ++index) {
      const isa::Instruction& inst = program_.code[index];
      const isa::OpcodeInfo& info = isa::infoOf(inst.opcode);
      step(index, facts);
      if (info.has(isa::kBranch)) flowTo(inst.mods.imm, facts);
      goesOn = inst.opcode != isa::Opcode::S_BRANCH && !info.has(isa::kEndsProgram);
    }
    if (goesOn) flowTo(block + 1, facts);
  }
  fallOut(blocks[end].facts);
}

void reportFault(const isa::Program& program, const isa::Target& target, uint32_t index,
                 std::string_view fault) {
  fail(ErrorKind::Internal, "{}: {}", describe(program, target, index), fault);
}

void reportFault(const isa::Program& program, const isa::Target& target, uint32_t index,
                 std::string_view fault, const Fact& cause) {
  reportFault(program, target, index,
              fmt::format("{}, after {}", fault, describe(program, target, cause.origin)));
}

bool RegList::overlaps(Reg other) const {
  return std::any_of(begin(), end(), [&](Reg reg) { return reg.overlaps(other); });
}

RegList readsOf(const isa::Instruction& inst, const isa::Target& target) {
  const isa::OpcodeInfo& info = isa::infoOf(inst.opcode);
  const bool keepsHalf = info.has(isa::kLoads) && info.has(isa::kTied);
  RegList regs;
  for (unsigned slot = 0; slot < inst.src.size(); ++slot) {
    if (isRegister(inst.src[slot]) && !(keepsHalf && slot == info.tiedSource()))
      regs.add(inst.src[slot]);
  }
  if (info.readsM0(target.gen) || inst.mods.gds) regs.add(Reg::m0());
  if (info.has(isa::kReadsExec)) regs.add(Reg::exec(target.maskDwords()));
  return regs;
}

RegList writesOf(const isa::Instruction& inst, const isa::Target& target) {
  const isa::OpcodeInfo& info = isa::infoOf(inst.opcode);
  RegList regs;
  for (const Reg reg : inst.dst) {
    if (isRegister(reg)) regs.add(reg);
  }
  if (info.has(isa::kWritesM0)) regs.add(Reg::m0());
  if (info.has(isa::kWritesExec)) regs.add(Reg::exec(target.maskDwords()));
  return regs;
}

}  // namespace gcnc::check
