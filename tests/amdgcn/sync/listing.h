// Programs written with the edits that a pass must make to them.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "gcnc/amdgcn/isa/fields.h"
#include "gcnc/amdgcn/isa/program.h"
#include "gcnc/amdgcn/isa/target.h"

namespace gcnc::sync {

using isa::Instruction;
using isa::Reg;
using enum isa::Opcode;
using enum Chip;

struct Line {
  enum class Edit : uint8_t { Kept, Added, Removed };

  // NOLINTNEXTLINE(google-explicit-constructor): most lines are bare instructions
  Line(const Instruction& instruction, Edit edit = Edit::Kept)
      : instruction(instruction), edit(edit) {}

  Instruction instruction;
  Edit edit;
};
using Listing = std::vector<std::vector<Line>>;  // by block

inline Line added(const Instruction& instruction) { return {instruction, Line::Edit::Added}; }
inline Line removed(const Instruction& instruction) { return {instruction, Line::Edit::Removed}; }

std::string textOf(const isa::Program& program, const isa::Target& target);

// Runs `pass` on the listing without its added lines, and expects it without its removed ones.
void expectEdits(const isa::Target& target, const Listing& listing,
                 const std::function<void(isa::Program&, Arena&)>& pass);

inline Reg s(unsigned index, unsigned dwords = 1) { return Reg::sgpr(index, dwords); }
inline Reg v(unsigned index, unsigned dwords = 1) { return Reg::vgpr(index, dwords); }

inline constexpr Reg kZero = Reg::integer(0);
inline constexpr Reg kVccPair = Reg::vcc(2);
inline constexpr Reg kExecPair = Reg::exec(2);
inline constexpr Instruction kEnd = {.opcode = S_ENDPGM};
// Passes one wait state and does nothing else that any rule cares about.
inline constexpr Instruction kFiller = {.opcode = S_CMP_EQ_U32, .src = {kZero, kZero}};

inline Instruction branch(int32_t block, isa::Opcode opcode = S_BRANCH) {
  return {.opcode = opcode, .mods = {block}};
}
inline Instruction maybeBranch(int32_t block) { return branch(block, S_CBRANCH_SCC1); }
inline Instruction move(Reg to, Reg from = kZero) {
  const isa::Opcode scalarMove = to.dwords() == 2 ? S_MOV_B64 : S_MOV_B32;
  return {.opcode = to.isVgpr() ? V_MOV_B32 : scalarMove, .dst = {to}, .src = {from}};
}
inline Instruction use(Reg reg) { return move(v(99), reg); }
inline Instruction compare(Reg mask, isa::Opcode opcode = V_CMP_EQ_U32) {
  return {.opcode = opcode, .form = isa::Form::Vop3, .dst = {mask}, .src = {v(90), v(91)}};
}
inline Instruction readFirstLane(Reg to, Reg from = v(90)) {
  return {.opcode = V_READFIRSTLANE_B32, .dst = {to}, .src = {from}};
}
inline Instruction scalarLoad(Reg to, Reg base = s(80, 2)) {
  const isa::Opcode pointerLoad = to.dwords() == 2 ? S_LOAD_DWORDX2 : S_LOAD_DWORD;
  return {
      .opcode = base.dwords() == 4 ? S_BUFFER_LOAD_DWORD : pointerLoad, .dst = {to}, .src = {base}};
}
inline Instruction load(Reg to, Reg address = Reg::none(), Reg soffset = kZero) {
  return {.opcode = to.dwords() == 4 ? BUFFER_LOAD_DWORDX4 : BUFFER_LOAD_DWORD,
          .dst = {to},
          .src = {address, Reg::none(), s(84, 4), soffset},
          .mods = {.offen = !address.isNone()}};
}
inline Instruction store(Reg data, Reg soffset = kZero) {
  const isa::Opcode narrowStore = data.dwords() == 2 ? BUFFER_STORE_DWORDX2 : BUFFER_STORE_DWORD;
  return {.opcode = data.dwords() == 4 ? BUFFER_STORE_DWORDX4 : narrowStore,
          .src = {Reg::none(), data, s(84, 4), soffset}};
}
inline Instruction flatLoad(Reg to) {
  return {.opcode = FLAT_LOAD_DWORD, .dst = {to}, .src = {v(90, 2)}};
}
inline Instruction ldsLoad(Reg to) { return {.opcode = DS_READ_B32, .dst = {to}, .src = {v(90)}}; }
inline Instruction gdsStore(Reg data) {
  return {.opcode = DS_WRITE_B32, .src = {v(90), data}, .mods = {.gds = 1}};
}
inline Instruction waitForStores() { return {.opcode = S_WAITCNT_VSCNT, .src = {Reg::null()}}; }
inline Instruction sample(Reg to) {
  return {.opcode = IMAGE_SAMPLE_LZ,
          .dst = {to},
          .src = {v(90), Reg::none(), s(64, 8), s(72, 4)},
          .mods = {isa::ImageFields{}.pack()}};
}
inline Instruction exportTo(unsigned destination, Reg data) {
  return {.opcode = EXP,
          .src = {data},
          .mods = {isa::Export{.target = destination, .enable = 1}.pack()}};
}
inline Instruction branchOnVcc(int32_t block) {
  return {.opcode = S_CBRANCH_VCCNZ, .src = {kVccPair}, .mods = {block}};
}
inline Instruction dpp(Reg to, Reg from) {
  return {.opcode = V_MOV_B32,
          .form = isa::Form::Dpp,
          .dst = {to},
          .src = {from},
          .mods = {isa::Dpp{}.pack()}};
}
inline Instruction readLane(Reg from, Reg lane) {
  return {.opcode = V_READLANE_B32, .dst = {s(50)}, .src = {from, lane}};
}
inline Instruction interpolate(Reg to) {
  return {.opcode = V_INTERP_P1_F32, .dst = {to}, .src = {v(90)}};
}
inline Instruction setReg(isa::HwReg field) {
  return {.opcode = S_SETREG_B32, .src = {s(50)}, .mods = {field.pack()}};
}
inline Instruction getReg(isa::HwReg field) {
  return {.opcode = S_GETREG_B32, .dst = {s(50)}, .mods = {field.pack()}};
}
inline constexpr Instruction kDivFmas = {
    .opcode = V_DIV_FMAS_F32,
    .dst = {Reg::vgpr(0)},
    .src = {Reg::vgpr(1), Reg::vgpr(2), Reg::vgpr(3), kVccPair}};

}  // namespace gcnc::sync
