#include "gcnc/amdgcn/sync/hazards.h"

#include <gtest/gtest.h>

#include <string>

#include "tests/amdgcn/sync/listing.h"

namespace gcnc::sync {
namespace {

void expect(Chip chip, const Listing& listing, isa::Xnack xnack = isa::Xnack::Off) {
  isa::Target target(chip);
  target.xnack = xnack;
  expectEdits(target, listing, [&](isa::Program& program, Arena& scratch) {
    cureHazards(program, target, scratch);
  });
}

Instruction nop(int32_t waitStates) { return {.opcode = S_NOP, .mods = {waitStates - 1}}; }
Instruction depctr(int32_t waits) { return {.opcode = S_WAITCNT_DEPCTR, .mods = {waits}}; }

Instruction swap(Reg a, Reg b) { return {.opcode = V_SWAP_B32, .dst = {a, b}, .src = {b, a}}; }

Instruction atomic(isa::Opcode opcode) {
  return {.opcode = opcode, .src = {Reg::none(), v(0), s(84, 4), kZero}};
}

constexpr isa::HwReg kRounding = {isa::HwReg::kMode, 0, 4};
constexpr isa::HwReg kVskip = {isa::HwReg::kMode, 28, 1};
constexpr isa::HwReg kTrapStatus = {isa::HwReg::kTrapStatus, 0, 4};
constexpr Instruction kMessage = {.opcode = S_SENDMSG, .mods = {1}};
constexpr Instruction kDenormMode = {.opcode = S_DENORM_MODE};

struct TimedHazard {
  const char* name;
  Instruction first;
  Instruction second;
  Instruction harmlessFirst;
  std::array<int32_t, 6> waitStates;  // on each of kChips
};
constexpr Chip kChips[] = {Gfx600, Gfx701, Gfx803, Gfx900, Gfx1010, Gfx1030};
constexpr int32_t kAbsent = -1;  // the chip lacks one of the instructions

std::vector<TimedHazard> timedHazards() {
  const Instruction writeM0 = move(Reg::m0());
  const Instruction cmpx = compare(kVccPair, V_CMPX_EQ_U32);
  constexpr int32_t kNo = kAbsent;
  // clang-format off
  return {
    {"ValuToScalarLoad",   readFirstLane(s(81)), scalarLoad(s(0)),           readFirstLane(s(82)), {4, 0, 0, 0, 0, 0}},
    {"SaluToBufferLoad",   move(s(7)),           scalarLoad(s(0), s(4, 4)),  move(s(8)),           {4, 0, 0, 0, 0, 0}},
    {"InterpToLaneRead",   interpolate(v(1)),    readFirstLane(s(0), v(1)),  move(v(1)),           {1, 0, 0, 0, 0, 0}},
    {"ValuToDescriptor",   readFirstLane(s(87)), load(v(0)),                 move(s(87)),          {5, 5, 5, 5, 0, 0}},
    {"ValuToBufferOffset", compare(s(2, 2)),     store(v(0), s(3)),          compare(s(4, 2)),     {5, 5, 5, 5, 0, 0}},
    {"ValuExecToMemory",   cmpx,                 load(v(0)),                 move(kExecPair),      {5, 5, 5, 5, 0, 0}},
    {"ValuToLaneSelect",   readFirstLane(s(1)),  readLane(v(0), s(1)),       move(s(1)),           {4, 4, 4, 4, 0, 0}},
    {"ValuToDivFmas",      compare(kVccPair),    kDivFmas,                   move(kVccPair),       {4, 4, 4, 4, 0, 0}},
    {"ValuToVccz",         compare(kVccPair),    use(Reg(251, 1)),           compare(s(0, 2)),     {5, 5, 5, 5, 0, 0}},
    {"VgprToDpp",          move(v(1)),           dpp(v(0), v(1)),            move(v(2)),           {kNo, kNo, 2, 2, 0, 0}},
    {"SwapToDpp",          swap(v(5), v(1)),     dpp(v(0), v(1)),            swap(v(5), v(2)),     {kNo, kNo, kNo, 2, 0, 0}},
    {"ValuExecToDpp",      cmpx,                 dpp(v(0), v(1)),            move(kExecPair),      {kNo, kNo, 5, 5, 0, 0}},
    {"SetRegToGetReg",     setReg(kRounding),    getReg(kRounding),          setReg(kTrapStatus),  {2, 2, 2, 2, 0, 0}},
    {"SetRegToSetReg",     setReg(kRounding),    setReg(kRounding),          setReg(kTrapStatus),  {1, 1, 2, 2, 0, 0}},
    {"VskipToVector",      setReg(kVskip),       move(v(0)),                 setReg(kRounding),    {2, 2, 2, 2, 0, 0}},
    {"M0ToMessage",        writeM0,              kMessage,                   move(s(0)),           {1, 1, 1, 1, 0, 0}},
    {"M0ToGds",            writeM0,              gdsStore(v(0)),             move(s(0)),           {1, 1, 1, 1, 0, 0}},
    {"M0ToInterpolation",  writeM0,              interpolate(v(0)),          move(s(0)),           {0, 0, 0, 1, 0, 0}},
    {"WideStoreToValu",    store(v(0, 4)),       move(v(3)),                 store(v(2, 2)),       {1, 1, 1, 1, 0, 0}},
    {"WideStoreWithOffset", store(v(0, 4)),      move(v(0)),                 store(v(0, 4), s(1)), {1, 1, 1, 1, 0, 0}},
    {"WideStoreToSwap",    store(v(0, 4)),       swap(v(5), v(3)),           store(v(2, 2)),       {kNo, kNo, kNo, 1, 0, 0}},
    {"AtomicToDenormMode", atomic(BUFFER_ATOMIC_FMIN), kDenormMode,          atomic(BUFFER_ATOMIC_ADD), {kNo, kNo, kNo, kNo, 3, 3}},
  };
  // clang-format on
}

class WaitStates : public testing::TestWithParam<TimedHazard> {
 protected:
  // `listing` is given a function that pads code which lies so many wait states after the cause.
  template <typename MakeListing>
  void expectOnAllChips(MakeListing listing) {
    for (size_t i = 0; i < std::size(kChips); ++i) {
      const int32_t needed = GetParam().waitStates[i];
      if (needed == kAbsent) continue;
      expect(kChips[i], listing([needed](int32_t distance, std::vector<Line> rest) {
               if (needed > distance) rest.insert(rest.begin(), added(nop(needed - distance)));
               return rest;
             }));
    }
  }
};

TEST_P(WaitStates, MakeUpWhatIsMissing) {
  const TimedHazard& hazard = GetParam();
  for (int32_t distance = 0; distance <= 5; ++distance) {
    expectOnAllChips([&](auto padded) {
      std::vector<Line> code(distance + 1, kFiller);
      code[0] = hazard.first;
      for (const Line& line : padded(distance, {hazard.second, kEnd})) code.push_back(line);
      return Listing{code};
    });
  }
}

TEST_P(WaitStates, SpareANearMiss) {
  const TimedHazard& hazard = GetParam();
  expectOnAllChips([&](auto) { return Listing{{hazard.harmlessFirst, hazard.second, kEnd}}; });
}

TEST_P(WaitStates, CrossBlocks) {
  const TimedHazard& hazard = GetParam();
  expectOnAllChips(
      [&](auto padded) { return Listing{{hazard.first}, {}, padded(0, {hazard.second, kEnd})}; });
  expectOnAllChips([&](auto padded) {
    return Listing{
        {hazard.first, maybeBranch(2), branch(1)}, {nop(5)}, padded(1, {hazard.second, kEnd})};
  });
  expectOnAllChips([&](auto padded) {
    return Listing{{branch(2)}, padded(1, {hazard.second, kEnd}), {hazard.first, branch(1)}};
  });
}

INSTANTIATE_TEST_SUITE_P(Hazards, WaitStates, testing::ValuesIn(timedHazards()),
                         [](const auto& info) { return std::string(info.param.name); });

TEST(Hazards, EndBeforeOtherCodeRuns) {
  expect(Gfx900, {{readFirstLane(s(0)), added(nop(5))}});
  expect(Gfx900, {{compare(kVccPair), kFiller}});
  const Instruction leave = {.opcode = S_SETPC_B64, .src = {s(30, 2)}};
  expect(Gfx900, {{readLane(v(0), kZero), added(nop(4)), leave}});
  expect(Gfx900, {{move(v(0)), leave}});
  expect(Gfx1010, {{store(v(0)), added(waitForStores()), added(depctr(0xffe2))}});
}

TEST(Hazards, OfTheInputsAreForTheLaterPartToCure) {
  const auto expectOfLaterPart = [](Chip chip, const Listing& listing) {
    const isa::Target target(chip);
    expectEdits(target, listing, [&](isa::Program& program, Arena& scratch) {
      cureHazards(program, target, scratch, /*mayFollowPart=*/true);
    });
  };
  expect(Gfx600, {{move(s(4))}});
  expectOfLaterPart(Gfx600, {{added(nop(4)), scalarLoad(s(0), s(4, 4)), kEnd}});
  expect(Gfx900, {{move(v(1))}});
  expectOfLaterPart(Gfx900, {{added(nop(2)), dpp(v(0), v(1)), kEnd}});
}

TEST(Gfx10Bugs, ScalarWriteOfAVectorMemorySource) {
  const Line cure = added(depctr(0xffe3));
  expect(Gfx1010, {{load(v(0)), kFiller, cure, move(s(85)), move(s(86)), kEnd}});
  expect(Gfx1010, {{ldsLoad(v(0)), cure, move(kExecPair), kEnd}});
  expect(Gfx1010, {{cure, scalarLoad(s(84))}, {load(v(0)), maybeBranch(0)}, {kEnd}});
  expect(Gfx1010, {{load(v(0)), move(s(88)), move(v(1)), move(s(85)), kEnd}});
  expect(Gfx1030, {{load(v(0)), move(s(85)), kEnd}});
}

TEST(Gfx10Bugs, VectorWriteOfAScalarMemorySource) {
  const Line cure = added(move(Reg::null()));
  const Instruction wait = {.opcode = S_WAITCNT,
                            .mods = {isa::Waitcnt{.lgkm = 0}.pack(isa::Gen::Gfx10)}};
  expect(Gfx1010, {{scalarLoad(s(0)), move(v(0)), cure, readFirstLane(s(81)), kEnd}});
  expect(Gfx1010, {{scalarLoad(s(0)), branch(1)}, {cure, compare(s(80)), kEnd}});
  expect(Gfx1010, {{scalarLoad(s(0)), readFirstLane(s(82)), wait, readFirstLane(s(81)), kEnd}});
  expect(Gfx1010, {{scalarLoad(s(0)), move(s(1)), readFirstLane(s(81)), kEnd}});
  expect(Gfx1030, {{scalarLoad(s(0)), readFirstLane(s(81)), kEnd}});
}

TEST(Gfx10Bugs, VectorWriteOfExecAfterARead) {
  const Line cure = added(depctr(0xfffe));
  const Instruction saveExec = move(s(0), Reg::exec(1));
  const Instruction cmpx = compare(Reg::none(), V_CMPX_EQ_U32);
  expect(Gfx1010, {{saveExec, move(v(0)), cure, cmpx, cmpx, kEnd}});
  expect(Gfx1010, {{cure, cmpx, branch(0, S_CBRANCH_EXECNZ)}, {kEnd}});
  expect(Gfx1010, {{saveExec, compare(s(1)), cmpx, kEnd}});
  expect(Gfx1030, {{saveExec, cmpx, kEnd}});
}

TEST(Gfx10Bugs, PermlaneAfterCmpx) {
  const Line cure = added(move(v(0), v(0)));
  const Instruction cmpx = compare(Reg::none(), V_CMPX_EQ_U32);
  const Instruction permlane = {
      .opcode = V_PERMLANE16_B32, .dst = {v(0)}, .src = {v(1), s(0), s(1), v(0)}};
  expect(Gfx1010, {{cmpx, Instruction{.opcode = V_NOP}, cure, permlane, kEnd}});
  expect(Gfx1010, {{cmpx, maybeBranch(2)}, {move(v(5))}, {cure, permlane, kEnd}});
  expect(Gfx1010, {{cmpx, move(v(5)), permlane, kEnd}});
  expect(Gfx1030, {{cmpx, permlane, kEnd}});
}

TEST(Gfx10Bugs, BranchBetweenLdsAndVectorMemory) {
  const Line cure = added(waitForStores());
  expect(Gfx1010, {{ldsLoad(v(0)), branch(1)}, {cure, load(v(1)), kEnd}});
  expect(Gfx1010, {{cure, ldsLoad(v(0)), load(v(1)), maybeBranch(0)}, {kEnd}});
  expect(Gfx1010, {{ldsLoad(v(0))}, {load(v(1)), branch(2)}, {load(v(2)), ldsLoad(v(3)), kEnd}});
  expect(Gfx1010, {{ldsLoad(v(0)), waitForStores(), branch(1)}, {load(v(1)), kEnd}});
  const Instruction query = {
      .opcode = IMAGE_GET_RESINFO, .dst = {v(1)}, .src = {v(2), Reg::none(), s(8, 8)}};
  expect(Gfx1010, {{ldsLoad(v(0)), branch(1)}, {cure, query, kEnd}});
  expect(Gfx1030, {{ldsLoad(v(0)), branch(1)}, {load(v(1)), kEnd}});
}

TEST(ReplayClauses, DoNotOverwriteTheirSources) {
  const Line cure = added(nop(1));
  const isa::Xnack any = isa::Xnack::Any;
  expect(Gfx900, {{load(v(0), v(8)), load(v(1), v(9)), cure, load(v(8), v(7)), kEnd}}, any);
  expect(Gfx900, {{load(v(0), v(0)), cure, load(v(1), v(2)), load(v(3), v(2)), kEnd}}, any);
  expect(Gfx900, {{scalarLoad(s(0))}, {}, {cure, scalarLoad(s(80, 2)), kEnd}}, any);
  expect(Gfx900, {{load(v(0), v(0)), scalarLoad(s(80, 2)), load(v(1), v(1)), kEnd}}, any);
  expect(Gfx900, {{load(v(0), v(0)), load(v(1), v(1)), kEnd}}, isa::Xnack::Off);
}

TEST(ReplayClauses, EndBeforeAStoreThatFollowsALoad) {
  expect(Gfx900, {{store(v(1)), store(v(2)), load(v(0)), added(nop(1)), store(v(1)), kEnd}},
         isa::Xnack::On);
}

}  // namespace
}  // namespace gcnc::sync
