#include "gcnc/amdgcn/check/clauses.h"

#include <bitset>

#include "gcnc/amdgcn/check/facts.h"

namespace gcnc::check {
namespace {

using isa::Format;
using isa::Instruction;
using isa::OpcodeInfo;
using isa::Reg;

using RegSet = std::bitset<isa::kXnackMaskCode + 2>;

void insert(RegSet& set, const RegList& regs) {
  for (const Reg reg : regs) {
    for (unsigned dword = 0; dword < reg.dwords(); ++dword) set.set(reg.code() + dword);
  }
}

// After a page fault the hardware may run again a whole run of scalar, or of vector, accesses.
void checkReplays(const isa::Program& program, const isa::Target& target) {
  RegSet reads;
  RegSet writes;
  bool wasScalar = false;
  for (uint32_t index = 0; index < program.code.size(); ++index) {
    const Instruction& inst = program.code[index];
    const OpcodeInfo& info = isa::infoOf(inst.opcode);
    const bool isAccess = info.isSmem() || info.isVmem();
    if (!isAccess || info.isSmem() != wasScalar) {
      reads.reset();
      writes.reset();
    }
    if (!isAccess) continue;
    wasScalar = info.isSmem();
    const bool followsLoad = writes.any();
    insert(reads, readsOf(inst, target));
    insert(writes, writesOf(inst, target));
    if (!followsLoad) continue;
    if (info.has(isa::kStores | isa::kAtomic)) {
      reportFault(program, target, index, "a store joins a clause of loads that may be replayed");
    }
    if ((reads & writes).any()) {
      reportFault(program, target, index,
                  "a clause that may be replayed overwrites its own source");
    }
  }
}

// None for what cannot stand in an s_clause.
Format clauseKindOf(const OpcodeInfo& info) {
  if (info.isSmem() || info.format == Format::Flat) return info.format;
  return info.isVmem() ? Format::Mubuf : Format::None;
}

void checkMarkedClause(const isa::Program& program, const isa::Target& target, uint32_t marker,
                       uint32_t blockEnd) {
  const uint32_t last = marker + 1 + (program.code[marker].mods.imm & 63);
  if (last >= blockEnd) reportFault(program, target, marker, "the clause runs past its block");
  const Format kind = clauseKindOf(isa::infoOf(program.code[marker + 1].opcode));
  for (uint32_t index = marker + 1; index <= last; ++index) {
    const isa::Opcode opcode = program.code[index].opcode;
    if (index > marker + 1 && opcode == isa::Opcode::S_NOP) continue;
    if (kind == Format::None || clauseKindOf(isa::infoOf(opcode)) != kind) {
      reportFault(program, target, index, "an s_clause must hold accesses of one kind");
    }
  }
}

}  // namespace

void checkClauses(const isa::Program& program, const isa::Target& target) {
  if (target.mayReplay()) checkReplays(program, target);
  for (uint32_t block = 0; block < program.blockCount(); ++block) {
    for (uint32_t index = program.blockStarts[block]; index < program.blockEnd(block); ++index) {
      if (program.code[index].opcode != isa::Opcode::S_CLAUSE) continue;
      checkMarkedClause(program, target, index, program.blockEnd(block));
    }
  }
}

}  // namespace gcnc::check
