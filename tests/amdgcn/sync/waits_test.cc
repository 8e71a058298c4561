#include "gcnc/amdgcn/sync/waits.h"

#include <gtest/gtest.h>

#include "tests/amdgcn/sync/listing.h"

namespace gcnc::sync {
namespace {

class Waits : public testing::Test {
 protected:
  void on(Chip chip) { target_ = isa::Target(chip); }

  Instruction wait(isa::Waitcnt counts) const {
    return {.opcode = S_WAITCNT, .mods = {counts.pack(target_.gen)}};
  }
  Line vm(unsigned count) const { return added(wait({.vm = count})); }
  Line lgkm(unsigned count) const { return added(wait({.lgkm = count})); }
  Line exp(unsigned count) const { return added(wait({.exp = count})); }

  void expect(const Listing& listing, bool isCallable = false) const {
    expectEdits(target_, listing, [&](isa::Program& program, Arena& scratch) {
      insertWaits(program, target_, isCallable, scratch);
    });
  }

 private:
  isa::Target target_{Gfx900};
};

constexpr Instruction kReturn = {.opcode = S_SETPC_B64, .src = {Reg::sgpr(30, 2)}};
constexpr Instruction kBarrier = {.opcode = S_BARRIER};
constexpr unsigned kParameter = isa::Export::kParameter0;

TEST_F(Waits, CountTheLaterLoads) {
  expect({{load(v(0)), load(v(1)), load(v(2)), use(v(3)), vm(1), use(v(1)), use(v(0)), vm(0),
           use(v(2)), use(v(2)), kEnd}});
}

TEST_F(Waits, GuardEveryDwordOfAResult) {
  expect({{load(v(62, 4)), use(v(61)), use(v(66)), vm(0), use(v(65)), kEnd}});
}

TEST_F(Waits, TakeNoWideConstantForARegister) {
  const Instruction shift = {
      .opcode = S_LSHL_B64, .dst = {s(0, 2)}, .src = {Reg::literal(2), kZero}, .literal = 99};
  expect({{load(v(0)), shift, vm(0), use(v(0)), kEnd}});
}

TEST_F(Waits, StayBelowTheCountersMaximum) {
  for (const auto& [chip, loosest] : {std::pair{Gfx803, 14U}, {Gfx900, 62U}}) {
    on(chip);
    std::vector<Line> code;
    for (unsigned i = 0; i < 70; ++i) code.emplace_back(load(v(i)));
    code.insert(code.end(), {vm(loosest), use(v(0)), use(v(69 - loosest)), kEnd});
    expect({code});
  }
}

TEST_F(Waits, CountStoresWithLoadsOnlyBeforeGfx10) {
  expect({{load(v(0)), store(v(1)), vm(1), use(v(0)), kEnd}});
  on(Gfx1030);
  expect({{load(v(0)), store(v(1)), vm(0), use(v(0)), kEnd}});
}

TEST_F(Waits, ShareOneInstruction) {
  const Instruction add = {.opcode = V_ADD_F32, .dst = {v(2)}, .src = {s(0), v(0)}};
  expect(
      {{load(v(0)), load(v(1)), scalarLoad(s(0)), added(wait({.vm = 1, .lgkm = 0})), add, kEnd}});
}

TEST_F(Waits, TakeScalarLoadsAsUnordered) {
  expect({{scalarLoad(s(0)), scalarLoad(s(1)), lgkm(0), use(s(0)), use(s(1)), kEnd}});
  expect({{ldsLoad(v(0)), ldsLoad(v(1)), lgkm(1), use(v(0)), kEnd}});
  expect({{ldsLoad(v(0)), scalarLoad(s(0)), lgkm(0), use(v(0)), kEnd}});
  expect({{scalarLoad(s(0)), maybeBranch(2)},
          {lgkm(0), use(s(0))},
          {ldsLoad(v(0)), ldsLoad(v(1)), lgkm(0), use(v(0)), kEnd}});
}

TEST_F(Waits, DrainBothCountersForFlat) {
  expect({{flatLoad(v(0)), flatLoad(v(1)), added(wait({.vm = 0, .lgkm = 0})), use(v(0)), kEnd}});
  expect({{load(v(0)), flatLoad(v(1)), vm(0), use(v(0)), lgkm(0), use(v(1)), kEnd}});
}

TEST_F(Waits, PrecedeOverwritingAResultInFlight) {
  expect({{load(v(0)), vm(0), move(v(0)), kEnd}});
  expect({{load(v(0)), vm(0), ldsLoad(v(0)), kEnd}});
  expect({{load(v(0)), vm(0), sample(v(0)), kEnd}});
  expect({{scalarLoad(s(0)), lgkm(0), scalarLoad(s(0)), kEnd}});
}

TEST_F(Waits, LetResultsOnOnePathOverwriteEachOther) {
  expect({{load(v(0)), load(v(0)), vm(0), use(v(0)), kEnd}});
  expect({{sample(v(0)), sample(v(0)), kEnd}});
  expect({{ldsLoad(v(0)), ldsLoad(v(0)), kEnd}});
  expect({{maybeBranch(2)}, {load(v(0)), branch(3)}, {sample(v(0))}, {vm(0), load(v(0)), kEnd}});
}

TEST_F(Waits, KeepExportedDataAndExecUntilRead) {
  expect({{exportTo(kParameter, v(0)), exportTo(kParameter + 1, v(1)), use(v(0)), exp(1),
           move(v(0)), exp(0), move(kExecPair), kEnd}});
  expect({{exportTo(kParameter, v(0)), exportTo(isa::Export::kPosition0, v(1))},
          {exp(0), move(v(0)), kEnd}});
  expect({{gdsStore(v(0)), exp(0), compare(kVccPair, V_CMPX_EQ_U32), kEnd}});
}

TEST_F(Waits, KeepStoredDataOnGfx6) {
  on(Gfx600);
  expect({{store(v(0)), store(v(1)), move(kExecPair)}, {exp(1), move(v(0)), kEnd}});
  on(Gfx701);
  expect({{store(v(0)), move(v(0)), kEnd}});
}

TEST_F(Waits, TakeTheStricterOfTwoPaths) {
  expect({{load(v(0)), load(v(1)), maybeBranch(2)}, {load(v(2))}, {vm(1), use(v(0)), kEnd}});
  expect({{load(v(0)), maybeBranch(2)}, {vm(0), use(v(0)), kEnd}, {}, {vm(0), use(v(0)), kEnd}});
  expect({{maybeBranch(2)}, {load(v(0)), kEnd}, {use(v(0)), kEnd}});
}

TEST_F(Waits, FollowBackEdgesWithoutDraining) {
  expect({{},
          {vm(1), use(v(0)), load(v(0)), vm(1), use(v(1)), load(v(1)), maybeBranch(1)},
          {vm(1), use(v(0)), kEnd}});
}

// The load's result climbs one back edge with each sweep.
TEST_F(Waits, AreSafeWhereTheFlowSettlesSlowly) {
  constexpr int32_t kLoops = 20;
  Arena arena;
  isa::Program program(arena);
  for (int32_t block = 0; block <= kLoops; ++block) {
    program.blockStarts.push_back(program.code.size());
    if (block == 0) program.code.push_back(use(v(0)));
    if (block == kLoops) program.code.push_back(load(v(0)));
    if (block > 0) program.code.push_back(maybeBranch(block - 1));
  }
  program.code.push_back(kEnd);
  insertWaits(program, isa::Target(Gfx900), /*isCallable=*/false, arena);
  ASSERT_EQ(program.code[0].opcode, S_WAITCNT);
  EXPECT_EQ(isa::Waitcnt::unpack(program.code[0].mods.imm, isa::Gen::Gfx9).vm, 0U);
}

TEST_F(Waits, OfTheMemoryModelLoseIdleCounters) {
  const Line fence = removed(wait({.vm = 0, .lgkm = 0}));
  expect({{fence, store(v(0)), fence, vm(0), kFiller, fence, kEnd}});
  expect({{maybeBranch(2)}, {store(v(0))}, {fence, vm(0)}, {kEnd}});
  expect({{fence, vm(0), store(v(0)), maybeBranch(0)}, {kEnd}});
  on(Gfx1030);
  expect({{removed(waitForStores()), store(v(0)), waitForStores(), kEnd}});
}

TEST_F(Waits, OfTheMemoryModelMergeWithOthers) {
  expect({{store(v(0)), scalarLoad(s(0)), removed(wait({.vm = 0})), removed(wait({.vm = 0})),
           added(wait({.vm = 0, .lgkm = 0})), use(s(0)), kEnd}});
}

TEST_F(Waits, DrainBeforeABarrierUntilGfx10) {
  expect({{kBarrier, store(v(0))}, {vm(0), kBarrier, kEnd}});
  on(Gfx1010);
  expect({{load(v(0)), kBarrier, kEnd}});
}

TEST_F(Waits, PrecedeCacheInvalidationAndTheEndOfGeometry) {
  const Instruction invalidate = {.opcode = BUFFER_WBINVL1};
  expect({{invalidate, load(v(0)), vm(0), invalidate, kEnd}});
  const auto message = [](int32_t id) { return Instruction{.opcode = S_SENDMSG, .mods = {id}}; };
  expect({{store(v(0)), message(2), vm(0), message(3), kEnd}});
}

TEST_F(Waits, PrecedeIndexedRegisterAccess) {
  on(Gfx803);
  expect({{load(v(5)), vm(0), Instruction{.opcode = V_MOVRELS_B32, .dst = {v(9)}, .src = {v(0)}},
           kEnd}});
}

TEST_F(Waits, DrainAtBothEndsOfACallableFunction) {
  const Line all = added(wait({0, 0, 0}));
  expect({{all, kFiller, kReturn}}, /*isCallable=*/true);
  expect({{all, load(v(0)), vm(0), maybeBranch(0), kReturn}}, /*isCallable=*/true);
  on(Gfx1030);
  expect({{added(wait({0, 0, 0})), kFiller, waitForStores(), store(v(0)), kReturn}},
         /*isCallable=*/true);
}

TEST_F(Waits, DrainWhereTheProgramFallsOffItsEnd) {
  expect({{load(v(0)), vm(0)}});
  expect({{load(v(0)), maybeBranch(0)}, {vm(0)}});
  expect({{kFiller}});
}

TEST_F(Waits, RefreshVcczAfterHalfAWrite) {
  const Line refresh = added(move(kVccPair, kVccPair));
  expect({{move(Reg::vcc(1))}, {refresh, branchOnVcc(2)}, {kEnd}});
  expect({{move(Reg::vcc(1)), compare(kVccPair), branchOnVcc(1)}, {kEnd}});
  on(Gfx1030);
  expect({{move(Reg::vcc(1)), branchOnVcc(1)}, {kEnd}});
}

TEST_F(Waits, RefreshVcczAfterAScalarLoadUntilGfx8) {
  const Line refresh = added(move(kVccPair, kVccPair));
  on(Gfx701);
  expect({{scalarLoad(s(0)), compare(kVccPair)}, {lgkm(0), refresh, branchOnVcc(2)}, {kEnd}});
  expect(
      {{compare(kVccPair), scalarLoad(s(0)), lgkm(0), use(s(0)), refresh, branchOnVcc(1)}, {kEnd}});
  expect({{scalarLoad(s(0)), lgkm(0), use(s(0)), compare(kVccPair), branchOnVcc(1)}, {kEnd}});
  on(Gfx803);
  expect({{scalarLoad(s(0)), compare(kVccPair), branchOnVcc(1)}, {kEnd}});
}

}  // namespace
}  // namespace gcnc::sync
