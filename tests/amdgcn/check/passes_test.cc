// The checkers against two producers of code: LLVM, and our own passes on random programs.
#include <gtest/gtest.h>

#include <filesystem>
#include <random>
#include <vector>

#include "gcnc/amdgcn/assemble/assemble.h"
#include "gcnc/amdgcn/check/hazards.h"
#include "gcnc/amdgcn/check/operands.h"
#include "gcnc/amdgcn/check/waits.h"
#include "gcnc/amdgcn/isa/print.h"
#include "gcnc/amdgcn/isa/shape.h"
#include "gcnc/amdgcn/isa/validate.h"
#include "gcnc/amdgcn/sync/hazards.h"
#include "gcnc/amdgcn/sync/waits.h"
#include "gcnc/support/error.h"
#include "gcnc/tests/amdgcn/check/machine_code.h"
#include "gcnc/tests/amdgcn/isa/samples.h"

namespace gcnc::check {
namespace {

using isa::Instruction;
using isa::Reg;
using enum isa::Opcode;

// On other chips LLVM is more lenient than we are, or knows that a FLAT access is global.
TEST(Calibration, LlvmsCodePassesUntilItsWaitsAreRemoved) {
  for (const Chip chip : {Chip::Gfx900, Chip::Gfx1030}) {
    const isa::Target target(chip);
    for (const char* kernel : {"matrix_multiply", "scan", "softmax", "sparse_multiply"}) {
      const std::string path =
          std::filesystem::absolute(fmt::format("tests/kernels/{}.ll", kernel));
      Arena arena;
      isa::Program program = programFromObject(
          fmt::format("llc-22 -mcpu={} -filetype=obj '{}' -o -", target.chip->name, path), "",
          target, arena);
      const auto check = [&] {
        checkOperands(program, target);
        checkWaits(program, target, false, arena);
        checkHazards(program, target, arena);
      };
      EXPECT_EQ(faultFrom(check), "") << kernel;
      for (Instruction& inst : program.code) {
        if (inst.opcode == S_WAITCNT) inst = {S_NOP};
      }
      EXPECT_NE(faultFrom(check), "") << kernel;
    }
  }
}

// Valid instructions of the kinds that rules speak of, crowded into a few registers.
std::vector<Instruction> crowdedInstructions(const isa::Target& target) {
  constexpr isa::Opcode kOpcodes[] = {S_MOV_B32,
                                      S_MOV_B64,
                                      S_AND_SAVEEXEC_B64,
                                      S_CMP_EQ_U32,
                                      S_MOVRELS_B32,
                                      S_GETREG_B32,
                                      S_SETREG_B32,
                                      S_SETVSKIP,
                                      S_DENORM_MODE,
                                      S_SENDMSG,
                                      S_BARRIER,
                                      S_LOAD_DWORDX2,
                                      S_BUFFER_LOAD_DWORD,
                                      V_NOP,
                                      V_MOV_B32,
                                      V_ADD_CO_U32,
                                      V_CMP_EQ_U32,
                                      V_CMPX_EQ_U32,
                                      V_READFIRSTLANE_B32,
                                      V_READLANE_B32,
                                      V_WRITELANE_B32,
                                      V_DIV_FMAS_F32,
                                      V_PERMLANE16_B32,
                                      V_INTERP_P1_F32,
                                      DS_READ_B32,
                                      DS_WRITE_B64,
                                      DS_SWIZZLE_B32,
                                      BUFFER_LOAD_DWORD,
                                      BUFFER_STORE_DWORDX4,
                                      BUFFER_ATOMIC_ADD,
                                      BUFFER_ATOMIC_FMIN,
                                      BUFFER_WBINVL1,
                                      FLAT_LOAD_DWORD,
                                      FLAT_STORE_DWORDX4,
                                      GLOBAL_LOAD_DWORDX2,
                                      GLOBAL_LOAD_SHORT_D16,
                                      GLOBAL_STORE_DWORD,
                                      IMAGE_LOAD,
                                      IMAGE_SAMPLE,
                                      EXP};
  const auto crowd = [](Reg& reg) {
    if (reg.code() >= isa::kFlatScratchCode) reg = Reg::vcc(reg.dwords());
    if (reg.isVgpr()) reg = Reg::vgpr(reg.code() % 6, reg.dwords());
    if (reg.isSgpr()) reg = Reg::sgpr(reg.code() % 8, reg.dwords());
  };
  std::vector<Instruction> all;
  for (const isa::Opcode opcode : kOpcodes) {
    if (!target.has(opcode)) continue;
    for (const isa::Form form : {isa::Form::Native, isa::Form::Vop3, isa::Form::Dpp}) {
      if (!isa::hasForm(opcode, form, target)) continue;
      for (Instruction inst : isa::sampleInstructions(opcode, form, target, 24)) {
        std::ranges::for_each(inst.dst, crowd);
        std::ranges::for_each(inst.src, crowd);
        if (isa::faultOf(inst, target).empty()) all.push_back(inst);
      }
    }
  }
  return all;
}

isa::Program randomProgram(std::span<const Instruction> pool, bool isCallable,
                           const isa::Target& target, std::mt19937& random, Arena& arena) {
  isa::Program program(arena);
  const unsigned blocks = 1 + random() % 5;
  for (unsigned block = 0; block < blocks; ++block) {
    program.blockStarts.push_back(program.code.size());
    for (unsigned count = random() % 6; count > 0; --count)
      program.code.push_back(pool[random() % pool.size()]);
    const isa::Modifiers to{static_cast<int32_t>(random() % blocks)};
    if (block + 1 == blocks) break;
    switch (random() % 6) {
      case 0: program.code.push_back({.opcode = S_BRANCH, .mods = to}); break;
      case 1: program.code.push_back({.opcode = S_CBRANCH_EXECZ, .mods = to}); break;
      case 2: program.code.push_back({.opcode = S_CBRANCH_SCC0, .mods = to}); break;
      case 3:
        program.code.push_back(
            {.opcode = S_CBRANCH_VCCZ, .src = {Reg::vcc(target.maskDwords())}, .mods = to});
        break;
      default: break;
    }
  }
  if (isCallable) {
    program.code.push_back({.opcode = S_SETPC_B64, .src = {Reg::sgpr(30, 2)}});
  } else if (random() % 2 == 0) {
    program.code.push_back({S_ENDPGM});
  }
  program.sgprCount = 32;
  program.vgprCount = 32;
  program.usesVcc = true;
  return program;
}

std::string listing(const isa::Program& program, const isa::Target& target) {
  std::string text;
  for (uint32_t block = 0; block < program.blockCount(); ++block) {
    text += fmt::format("{}:\n", block);
    for (const Instruction& inst : program.block(block))
      text += "  " + isa::toString(inst, target) + "\n";
  }
  return text;
}

class RandomPrograms : public testing::TestWithParam<const char*> {};

TEST_P(RandomPrograms, PassTheCheckersOnceWaitsAndCuresAreIn) {
  const isa::Target target(isa::chipNamed(GetParam()));
  const std::vector<Instruction> pool = crowdedInstructions(target);
  std::mt19937 random(1);
  Arena arena;
  unsigned faultyAtFirst = 0;
  for (unsigned round = 0; round < 20000; ++round) {
    arena.reset();
    const bool isCallable = round % 4 == 0;
    isa::Program program = randomProgram(pool, isCallable, target, random, arena);
    const auto check = [&] {
      checkWaits(program, target, isCallable, arena);
      checkHazards(program, target, arena);
    };
    if (round < 100 && !faultFrom(check).empty()) ++faultyAtFirst;
    sync::insertWaits(program, target, isCallable, arena);
    sync::cureHazards(program, target, arena);
    ASSERT_EQ(faultFrom(check), "") << listing(program, target);
    isa::Image image(arena);
    assemble::assemble(program, {}, target, image, arena);
    ASSERT_EQ(faultFrom([&] { checkImage(program, image, target, arena); }), "")
        << listing(program, target);
  }
  EXPECT_GT(faultyAtFirst, 25U);
}

INSTANTIATE_TEST_SUITE_P(Chips, RandomPrograms,
                         testing::Values("tahiti", "hawaii", "fiji", "carrizo", "gfx900", "gfx1010",
                                         "gfx1030"),
                         [](const auto& info) { return info.param; });

}  // namespace
}  // namespace gcnc::check
