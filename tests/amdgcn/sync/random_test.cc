// Random programs over a few registers and any control flow, judged by the independent checkers.
#include <gtest/gtest.h>

#include <random>

#include "gcnc/amdgcn/check/hazards.h"
#include "gcnc/amdgcn/check/waits.h"
#include "gcnc/amdgcn/sync/hazards.h"
#include "gcnc/amdgcn/sync/waits.h"
#include "gcnc/support/error.h"
#include "tests/amdgcn/sync/listing.h"

namespace gcnc::sync {
namespace {

class Generator {
 public:
  Generator(const isa::Target& target, uint32_t seed) : target_(target), random_(seed) {}

  void fill(isa::Program& program, bool isCallable) {
    const unsigned blocks = 1 + below(12);
    for (unsigned block = 0; block < blocks; ++block) {
      program.blockStarts.push_back(program.code.size());
      for (unsigned count = below(8); count > 0; --count) {
        const Instruction instruction = anyInstruction();
        const bool lacksDpp = instruction.form == isa::Form::Dpp && target_.gen < isa::Gen::Gfx8;
        if (target_.has(instruction.opcode) && !lacksDpp) program.code.push_back(instruction);
      }
      const auto anyBlock = [&] { return static_cast<int32_t>(below(blocks)); };
      if (below(2) == 0)
        program.code.push_back(below(2) == 0 ? maybeBranch(anyBlock()) : branchOnVcc(anyBlock()));
      if (below(6) == 0) {
        program.code.push_back(branch(anyBlock()));
      } else if (below(8) == 0) {
        program.code.push_back(isCallable ? Instruction{.opcode = S_SETPC_B64, .src = {s(30, 2)}}
                                          : kEnd);
      }
    }
  }

 private:
  unsigned below(unsigned limit) { return random_() % limit; }
  Reg vgpr(unsigned dwords = 1) { return v(below(6), dwords); }
  // Those that the instructions of listing.h use as bases and descriptors.
  Reg sgpr(unsigned dwords = 1) { return s(80 + below(8) / dwords * dwords, dwords); }

  Instruction anyInstruction() {
    const Reg cmpxResult = target_.gen >= isa::Gen::Gfx10 ? Reg::none() : kVccPair;
    const isa::Waitcnt counts = {.vm = below(2) * 99, .lgkm = below(2) * 99};
    const Instruction choices[] = {
        kFiller,
        move(vgpr(), vgpr()),
        move(vgpr(), sgpr()),
        move(sgpr(), sgpr()),
        move(Reg::m0()),
        move(Reg::vcc(1)),
        move(kExecPair, sgpr(2)),
        move(sgpr(2), kExecPair),
        compare(kVccPair),
        compare(sgpr(2)),
        compare(cmpxResult, V_CMPX_EQ_U32),
        readFirstLane(sgpr(), vgpr()),
        readLane(vgpr(), sgpr()),
        dpp(vgpr(), vgpr()),
        interpolate(vgpr()),
        kDivFmas,
        {.opcode = V_PERMLANE16_B32, .dst = {v(0)}, .src = {vgpr(), sgpr(), sgpr(), v(0)}},
        scalarLoad(sgpr()),
        scalarLoad(kVccPair),
        scalarLoad(sgpr(), sgpr(4)),
        load(vgpr()),
        load(vgpr(4), vgpr(), sgpr()),
        sample(vgpr()),
        store(vgpr()),
        store(vgpr(4)),
        flatLoad(vgpr()),
        {.opcode = FLAT_STORE_DWORD, .src = {vgpr(2), vgpr()}},
        {.opcode = BUFFER_ATOMIC_FMIN, .src = {Reg::none(), vgpr(), s(84, 4), kZero}},
        {.opcode = S_DENORM_MODE},
        ldsLoad(vgpr()),
        gdsStore(vgpr()),
        exportTo(isa::Export::kParameter0, vgpr()),
        exportTo(isa::Export::kPosition0, vgpr()),
        setReg({isa::HwReg::kMode, below(32), 1}),
        getReg({isa::HwReg::kMode, 0, 4}),
        {.opcode = S_SENDMSG, .mods = {3}},
        {.opcode = S_BARRIER},
        {.opcode = S_WAITCNT, .mods = {counts.pack(target_.gen)}},
        waitForStores(),
    };
    return choices[below(std::size(choices))];
  }

  const isa::Target& target_;
  std::mt19937 random_;
};

class RandomPrograms : public testing::TestWithParam<Chip> {};

TEST_P(RandomPrograms, PassTheCheckers) {
  isa::Target target(GetParam());
  target.waveSize = 64;
  Arena arena;
  for (uint32_t seed = 0; seed < 3000; ++seed) {
    arena.reset();
    isa::Program program(arena);
    const bool isCallable = seed % 4 == 0;
    Generator(target, seed).fill(program, isCallable);
    insertWaits(program, target, isCallable, arena);
    cureHazards(program, target, arena);
    try {
      check::checkWaits(program, target, isCallable, arena);
      check::checkHazards(program, target, arena);
    } catch (const CompileError& error) {
      FAIL() << "seed " << seed << ": " << error.message << "\n" << textOf(program, target);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Sync, RandomPrograms,
                         testing::Values(Gfx600, Gfx701, Gfx803, Gfx900, Gfx1010, Gfx1030),
                         [](const auto& info) {
                           return std::string(isa::chipInfo(info.param).name);
                         });

}  // namespace
}  // namespace gcnc::sync
