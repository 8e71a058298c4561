// The interpreter against the host CPU, and against what a wave must do.
#include "gcnc/sim/interpreter/interpreter.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <optional>
#include <tuple>

#include "gcnc/frontend/mir/parser.h"
#include "gcnc/ir/emitter.h"
#include "gcnc/sim/interpreter/wide_integer.h"
#include "gcnc/tests/random/dice.h"

namespace gcnc::sim {
namespace {

using ir::Op;
using testing::HasSubstr;
__extension__ using Int128 = __int128;

constexpr unsigned kTrials = 150;

template <typename T>
constexpr Type kTypeOf = Type::scalar(std::is_same_v<T, bool> ? 1 : 8 * sizeof(T));

template <typename T>
Bits bitsOf(T value) {
  std::vector<uint64_t> words((sizeof value + 7) / 8);
  std::memcpy(words.data(), &value, sizeof value);
  return Bits(words);
}

template <typename T>
T randomValue(random::Dice& dice) {
  const unsigned width = std::min(kTypeOf<T>.bits(), 64U);
  const std::array<uint64_t, 2> words{
      std::is_floating_point_v<T> ? dice.floatBits(width) : dice.integer(width), dice.integer(64)};
  T value;
  std::memcpy(&value, words.data(), sizeof value);
  return value;
}

// Gives the operation's last result. `host` gives nothing where that must be undefined.
template <typename Result, typename... Operands>
void expectAsOnHost(Op op,
                    std::type_identity_t<std::function<std::optional<Result>(Operands...)>> host,
                    uint64_t aux = 0, uint16_t flags = 0) {
  Arena arena;
  ir::Module module(arena);
  ir::Emitter out(module.addFunction("f"));
  out.appendTo(out.fn.addBlock());
  uint64_t index = 0;
  const ir::Operand arguments[] = {out.emit(Op::Argument, kTypeOf<Operands>, {}, index++)...};
  ir::Inst& inst = out.inst(op, signatureOf(op).find('='), arguments, aux, flags);
  if (inst.defCount == 2) out.define(inst, 0, out.fn.typeOf(inst.use(0)));
  out.inst(Op::Return, 0, {out.define(inst, inst.defCount - 1, kTypeOf<Result>)});

  random::Dice dice(static_cast<uint64_t>(op));
  for (unsigned trial = 0; trial < kTrials; ++trial) {
    const std::tuple<Operands...> operands{randomValue<Operands>(dice)...};
    const auto inputs =
        std::apply([](auto... each) { return std::vector<Bits>{bitsOf(each)...}; }, operands);
    const std::optional<Result> expected = std::apply(host, operands);
    const Bits actual = evaluate(out.fn, inputs).results.at(0);
    bool isRight = actual.isDefined() == expected.has_value();
    if constexpr (std::is_floating_point_v<Result>) isRight |= expected && std::isnan(*expected);
    ASSERT_TRUE(isRight && (!expected || actual.allows(bitsOf(*expected))))
        << spellingOf(op) << " of " << toString(inputs.front()) << " and "
        << toString(inputs.back()) << " at " << kTypeOf<Result>.bits() << " bits gives "
        << toString(actual);
  }
}

template <typename T>
std::optional<T> definedIf(bool isDefined, T value) {
  return isDefined ? std::optional(value) : std::nullopt;
}

template <typename U, typename S>
void expectIntegersAsOnHost() {
  constexpr unsigned kWidth = 8 * sizeof(U);
  constexpr S kLeast = static_cast<S>(U{1} << (kWidth - 1));
  constexpr S kMost = ~kLeast;
  const auto unsignedOp = expectAsOnHost<U, U, U>;
  const auto signedOp = expectAsOnHost<S, S, S>;
  U u = 0;
  S s = 0;
  unsignedOp(Op::Add, [](U a, U b) { return a + b; }, 0, 0);
  unsignedOp(Op::Sub, [](U a, U b) { return a - b; }, 0, 0);
  unsignedOp(Op::Mul, [](U a, U b) { return Uint128{a} * b; }, 0, 0);
  unsignedOp(Op::Xor, [](U a, U b) { return a ^ b; }, 0, 0);
  unsignedOp(Op::UMin, [](U a, U b) { return std::min(a, b); }, 0, 0);
  signedOp(Op::SMax, [](S a, S b) { return std::max(a, b); }, 0, 0);
  unsignedOp(Op::UDiv, [](U a, U b) { return definedIf<U>(b != 0, b != 0 ? a / b : 0); }, 0, 0);
  unsignedOp(Op::URem, [](U a, U b) { return definedIf<U>(b != 0, b != 0 ? a % b : 0); }, 0, 0);
  const auto divides = [&](S a, S b) { return b != 0 && (a != kLeast || b != -1); };
  signedOp(
      Op::SDiv, [&](S a, S b) { return definedIf<S>(divides(a, b), divides(a, b) ? a / b : 0); }, 0,
      0);
  signedOp(
      Op::SRem, [&](S a, S b) { return definedIf<S>(divides(a, b), divides(a, b) ? a % b : 0); }, 0,
      0);
  unsignedOp(
      Op::UAddSat, [&](U a, U b) { return __builtin_add_overflow(a, b, &u) ? ~U{0} : u; }, 0, 0);
  signedOp(
      Op::SSubSat,
      [&](S a, S b) { return !__builtin_sub_overflow(a, b, &s) ? s
                             : a < 0                           ? kLeast
                                                               : kMost; }, 0,
      0);
  signedOp(
      Op::Mul,
      [&](S a, S b) { return __builtin_mul_overflow(a, b, &s) ? std::nullopt : std::optional(s); },
      0, ir::kNoSignedWrap);
  unsignedOp(
      Op::Add,
      [&](U a, U b) { return __builtin_add_overflow(a, b, &u) ? std::nullopt : std::optional(u); },
      0, ir::kNoUnsignedWrap);
  expectAsOnHost<bool, U, U>(Op::USubO, [&](U a, U b) { return __builtin_sub_overflow(a, b, &u); });
  expectAsOnHost<bool, U, U>(Op::UMulO, [&](U a, U b) { return __builtin_mul_overflow(a, b, &u); });
  expectAsOnHost<bool, S, S>(Op::SAddO, [&](S a, S b) { return __builtin_add_overflow(a, b, &s); });
  expectAsOnHost<bool, S, S>(Op::SMulO, [&](S a, S b) { return __builtin_mul_overflow(a, b, &s); });
  expectAsOnHost<bool, U, U, bool>(Op::UAddE, [&](U a, U b, bool carry) {
    return __builtin_add_overflow(a, b, &u) || __builtin_add_overflow(u, U{carry}, &u);
  });
  expectAsOnHost<bool, S, S>(Op::ICmp, std::less_equal(), static_cast<uint64_t>(IntPredicate::Sle));
  expectAsOnHost<bool, U, U>(Op::ICmp, std::greater(), static_cast<uint64_t>(IntPredicate::Ugt));
  expectAsOnHost<U, U, uint8_t>(
      Op::Shl, [](U a, uint8_t n) { return definedIf<U>(n < kWidth, Uint128{a} << n % kWidth); });
  expectAsOnHost<S, S, uint8_t>(
      Op::AShr, [](S a, uint8_t n) { return definedIf<S>(n < kWidth, a >> n % kWidth); });
  expectAsOnHost<float, S>(Op::SIToFP, [](S a) { return static_cast<float>(a); });
  expectAsOnHost<double, U>(Op::UIToFP, [](U a) { return static_cast<double>(a); });
  expectAsOnHost<S, double>(Op::FPToSI, [&](double x) {
    const bool fits =
        std::trunc(x) >= static_cast<double>(kLeast) && x < -static_cast<double>(kLeast);
    return definedIf(fits, static_cast<S>(fits ? x : 0));
  });
  if constexpr (kWidth <= 64) {
    unsignedOp(Op::UMulH, [](U a, U b) { return Uint128{a} * b >> kWidth; }, 0, 0);
    signedOp(Op::SMulH, [](S a, S b) { return Int128{a} * b >> kWidth; }, 0, 0);
    expectAsOnHost<U, U, U, U>(
        Op::FShr, [](U a, U b, U n) { return (Uint128{a} << kWidth | b) >> n % kWidth; });
    expectAsOnHost<U, U>(Op::Ctlz, [](U a) { return std::countl_zero(a); });
    expectAsOnHost<U, U>(Op::Cttz, [](U a) { return std::countr_zero(a); });
    expectAsOnHost<U, U>(Op::Ctpop, [](U a) { return std::popcount(a); });
    expectAsOnHost<Int128, S>(Op::SExt, [](S a) { return a; });
    expectAsOnHost<U, Uint128>(Op::Trunc, [](Uint128 a) { return a; });
  }
}

TEST(Interpreter, IntegersAreTheHosts) {
  expectIntegersAsOnHost<uint8_t, int8_t>();
  expectIntegersAsOnHost<uint32_t, int32_t>();
  expectIntegersAsOnHost<uint64_t, int64_t>();
  expectIntegersAsOnHost<Uint128, Int128>();
  expectAsOnHost<uint64_t, uint64_t>(Op::BSwap, [](uint64_t a) { return __builtin_bswap64(a); });
}

template <typename F>
void expectFloatsAsOnHost() {
  expectAsOnHost<F, F, F>(Op::FAdd, std::plus());
  expectAsOnHost<F, F, F>(Op::FSub, std::minus());
  expectAsOnHost<F, F, F>(Op::FMul, std::multiplies());
  expectAsOnHost<F, F, F>(Op::FDiv, std::divides());
  expectAsOnHost<F, F, F>(Op::FRem, [](F a, F b) { return std::fmod(a, b); });
  expectAsOnHost<F, F, F>(Op::FCopySign, [](F a, F b) { return std::copysign(a, b); });
  expectAsOnHost<F, F, F>(Op::FMinNum, [](F a, F b) {
    return std::isnan(b) || a < b || (a == b && std::signbit(a)) ? a : b;
  });
  expectAsOnHost<F, F, F, F>(Op::Fma, [](F a, F b, F c) { return std::fma(a, b, c); });
  expectAsOnHost<F, F>(Op::FSqrt, [](F a) { return std::sqrt(a); });
  expectAsOnHost<F, F>(Op::FFloor, [](F a) { return std::floor(a); });
  expectAsOnHost<F, F>(Op::FRint, [](F a) { return std::rint(a); });
  expectAsOnHost<F, F>(Op::FRound, [](F a) { return std::round(a); });
  expectAsOnHost<F, F, int32_t>(Op::FLdexp, [](F a, int32_t n) { return std::ldexp(a, n); });
  expectAsOnHost<int32_t, F>(Op::FFrexp, [](F a) {
    int exponent = 0;
    std::frexp(a, &exponent);
    return definedIf(std::isfinite(a), exponent);
  });
  expectAsOnHost<bool, F, F>(Op::FCmp, std::less(), static_cast<uint64_t>(FloatPredicate::Olt));
  expectAsOnHost<bool, F, F>(Op::FCmp, std::not_equal_to(),
                             static_cast<uint64_t>(FloatPredicate::Une));
}

TEST(Interpreter, FloatsAreTheHosts) {
  expectFloatsAsOnHost<float>();
  expectFloatsAsOnHost<double>();
  expectAsOnHost<float, double>(Op::FPTrunc, [](double a) { return static_cast<float>(a); });
  expectAsOnHost<double, float>(Op::FPExt, [](float a) { return a; });
}

TEST(Interpreter, WideIntegersKeepTheLawsOfDivision) {
  random::Dice dice(1);
  const auto number = [&](unsigned words) {
    WideInteger x;
    for (unsigned i = 0; i < words; ++i) x = x << 64 | dice.integer(64);
    return x;
  };
  for (unsigned trial = 0; trial < kTrials; ++trial) {
    const WideInteger a = number(dice.between(1, 16));
    const WideInteger b = number(dice.between(1, 16)) + 2;
    const WideInteger rest = b >> dice.between(1, 200);
    ASSERT_TRUE((a * b + rest) / b == a && (a * b + rest) % b == rest);
  }
}

class Waves : public testing::Test {
 protected:
  const ir::Function& parse(const std::string& text) {
    mir::parse(text, module_, arena_);
    return *module_.functions.back();
  }

  // The first result in each of 8 lanes. The argument is the lane's number.
  std::vector<std::string> inEightLanes(const std::string& body) {
    const std::string start =
        "name: f\nbody: |\n  bb.0:\n    %lane:_(s32) = G_ARGUMENT 0\n"
        "    %true:_(s1) = G_CONSTANT i1 true\n    %one:_(s32) = G_CONSTANT i32 1\n"
        "    %odd:_(s1) = G_TRUNC %lane\n";
    std::vector<std::string> results;
    for (const Evaluation& lane :
         evaluateWave(parse(start + body), {{0}, {1}, {2}, {3}, {4}, {5}, {6}, {7}}))
      results.push_back(lane.isMeaningful() ? toString(lane.results.at(0))
                                            : lane.fault + lane.undefinedBehavior);
    return results;
  }

  Arena arena_;
  ir::Module module_{arena_};
};

TEST_F(Waves, LanesMeetAgainAfterABranchInWhateverOrderTheBlocksLie) {
  EXPECT_THAT(inEightLanes(R"(
    G_BRCOND %odd, %bb.2
  bb.1:
    %0:_(s32) = G_PHI %one, %bb.0, %some, %bb.2
    %all:_(s32) = G_INTRINSIC intrinsic(@llvm.amdgcn.ballot), %true
    %1:_(s32) = G_XOR %0, %all
    G_RETURN %1
  bb.2:
    %some:_(s32) = G_INTRINSIC intrinsic(@llvm.amdgcn.ballot), %true
    G_BR %bb.1)"),
              testing::ElementsAre("0xfe", "0x55", "0xfe", "0x55", "0xfe", "0x55", "0xfe", "0x55"));
}

TEST_F(Waves, ALaneKeepsTheValueOfItsLastIterationAndWaitsForTheRest) {
  EXPECT_THAT(inEightLanes(R"(
    G_BR %bb.2
  bb.1:
    %all:_(s32) = G_INTRINSIC intrinsic(@llvm.amdgcn.ballot), %true
    %0:_(s64) = G_MERGE_VALUES %left, %all
    G_RETURN %0
  bb.2:
    %i:_(s32) = G_PHI %one, %bb.0, %next, %bb.2
    %left:_(s32) = G_INTRINSIC intrinsic(@llvm.amdgcn.ballot), %true
    %next:_(s32) = G_SHL %i, %one
    %more:_(s1) = G_ICMP intpred(ult), %i, %lane
    G_BRCOND %more, %bb.2
    G_BR %bb.1)"),
              testing::ElementsAre("0xff000000ff", "0xff000000ff", "0xff000000fc", "0xff000000f8",
                                   "0xff000000f8", "0xff000000e0", "0xff000000e0", "0xff000000e0"));
}

TEST_F(Waves, WholeWaveModeReachesInactiveLanes) {
  EXPECT_THAT(inEightLanes(R"(
    G_BRCOND %odd, %bb.2
  bb.1:
    %0:_(s32) = G_INTRINSIC intrinsic(@llvm.amdgcn.readlane), %lane, %one
    G_RETURN %0
  bb.2:
    %1:_(s32) = G_INTRINSIC intrinsic(@llvm.amdgcn.set.inactive), %lane, %one
    %2:_(s32) = G_INTRINSIC intrinsic(@llvm.amdgcn.update.dpp), %one, %1, 0x111, 15, 15, 0
    %3:_(s32) = G_ADD %1, %2
    %4:_(s32) = G_INTRINSIC intrinsic(@llvm.amdgcn.strict.wwm), %3
    G_RETURN %4)"),
              testing::ElementsAre("0x????????", "0x2", "0x????????", "0x4", "0x????????", "0x6",
                                   "0x????????", "0x8"));
}

TEST_F(Waves, JunkIsTrackedBitByBit) {
  EXPECT_EQ(inEightLanes(R"(
    %0:_(s8) = G_TRUNC %lane
    %1:_(s16) = G_ANYEXT %0
    %2:_(s32) = G_MERGE_VALUES %1, %1
    G_RETURN %2)")[5],
            "0x??05??05");
}

TEST_F(Waves, ABranchOnPoisonIsReported) {
  EXPECT_THAT(inEightLanes(R"(
    %0:_(s32) = G_UDIV %one, %lane
    %1:_(s1) = G_ICMP intpred(eq), %0, %one
    G_BRCOND %1, %bb.2
  bb.1:
    G_RETURN %one
  bb.2:
    G_RETURN %lane)")[0],
              HasSubstr("(G_BRCOND): the condition is undefined"));
}

TEST_F(Waves, AnEndlessLoopIsStopped) {
  const ir::Function& fn = parse("name: f\nbody: |\n  bb.0:\n  bb.1:\n    G_BR %bb.1");
  EXPECT_THAT(evaluate(fn, {}, nullptr, {.maxInstructions = 100}).fault, HasSubstr("too long"));
}

// Each workitem reads what its mirror image in the group has put in LDS, through a call and a stack
// object, and adds it to a total.
TEST_F(Waves, WorkgroupsShareLdsAcrossABarrier) {
  const ir::Function& kernel = parse(R"(
globals:
  - { name: tile, size: 512 }
---
name: viaStack
stack:
  - { size: 4 }
body: |
  bb.0:
    %0:_(s32) = G_ARGUMENT 0
    %1:_(p5) = G_FRAME_INDEX %stack.0
    %2:_(p0) = G_ADDRSPACE_CAST %1
    G_STORE %0, %2
    %3:_(s32) = G_LOAD %1
    G_RETURN %3
---
name: kernel
convention: kernel
body: |
  bb.0:
    %out:_(p1) = G_ARGUMENT 0
    %four:_(s32) = G_CONSTANT i32 4
    %last:_(s32) = G_CONSTANT i32 508
    %id:_(s32) = G_INTRINSIC intrinsic(@llvm.amdgcn.workitem.id.x)
    %tile:_(p3) = G_GLOBAL_VALUE @tile
    %0:_(s32) = G_MUL %id, %four
    %1:_(p3) = G_PTR_ADD %tile, %0
    G_STORE %id, %1
    G_INTRINSIC_W_SIDE_EFFECTS intrinsic(@llvm.amdgcn.s.barrier)
    %2:_(s32) = G_SUB %last, %0
    %3:_(p3) = G_PTR_ADD %tile, %2
    %4:_(s32) = G_LOAD %3
    %5:_(s32) = G_CALL @viaStack, %4
    %6:_(s64) = G_ZEXT %0
    %7:_(p1) = G_PTR_ADD %out, %6
    %8:_(s32) = G_ATOMICRMW_ADD %7, %5 :: (load store monotonic (s32)))");
  Memory memory;
  const uint64_t out = memory.allocate(512);
  KernelLaunch launch{.gridSize = {128, 3, 1}, .workgroupSize = {128, 1, 1}, .arguments = {out}};
  const Outcome outcome = interpretKernel(kernel, launch, memory, {.waveSize = 32});
  EXPECT_TRUE(outcome.isMeaningful() && outcome.undefinedBytes.empty()) << outcome.fault;
  const std::vector<uint32_t> totals = memory.download<uint32_t>(out);
  for (uint32_t i = 0; i < totals.size(); ++i) EXPECT_EQ(totals[i], 3 * (127 - i));

  launch.arguments = {out + 4};
  EXPECT_THAT(interpretKernel(kernel, launch, memory).fault,
              HasSubstr("lane 63 reaches out of bounds"));
  launch = {.gridSize = {64, 1, 1}, .workgroupSize = {64, 1, 1}, .arguments = {out}};
  EXPECT_EQ(interpretKernel(kernel, launch, memory).undefinedBytes.size(), 256);
}

}  // namespace
}  // namespace gcnc::sim
