#include "gcnc/legalizer/legalizer.h"

#include <gtest/gtest.h>

#include <bit>
#include <cmath>

#include "gcnc/frontend/mir/parser.h"
#include "gcnc/legalizer/legality.h"
#include "gcnc/sim/floats.h"
#include "gcnc/support/bits.h"
#include "gcnc/support/error.h"
#include "gcnc/tests/legalizer/harness.h"

namespace gcnc::legalizer {
namespace {

using ir::MemoryAccess;
using ir::Operand;

TEST(SameResults, Integers) { expectSameResults(integerCases()); }
TEST(SameResults, Division) { expectSameResults(divisionCases()); }
TEST(SameResults, Casts) { expectSameResults(castCases()); }
TEST(SameResults, Vectors) { expectSameResults(vectorCases()); }
TEST(SameResults, ExactFloats) { expectSameResults(exactFloatCases()); }
TEST(SameResults, ApproximateFloats) { expectSameResults(approximateFloatCases()); }
TEST(SameResults, Conversions) { expectSameResults(conversionCases()); }
TEST(SameResults, LoadsAndStores) { expectSameResults(loadAndStoreCases()); }
TEST(SameResults, BlockAccesses) { expectSameResults(blockAccessCases()); }
TEST(SameResults, Atomics) { expectSameResults(atomicCases()); }
TEST(SameResults, Buffers) { expectSameResults(bufferCases()); }
TEST(SameResults, Intrinsics) { expectSameResults(intrinsicCases()); }

TEST(Rules, EachOneFires) {
  std::vector<uint64_t> counts(ruleCount());
  for (const auto family :
       {integerCases, divisionCases, castCases, vectorCases, exactFloatCases, approximateFloatCases,
        conversionCases, loadAndStoreCases, atomicCases, bufferCases, intrinsicCases}) {
    for (const Case& c : family()) {
      for (const std::string_view chip : {"tahiti", "gfx1010"}) {
        if (isa::chipNamed(chip).gen >= c.since) Subject(c, chip).legalize(counts);
      }
    }
  }
  for (unsigned rule = 0; rule < counts.size(); ++rule) {
    const RuleSummary summary = summarizeRule(rule);
    EXPECT_TRUE(counts[rule] != 0 || summary.isRefusal) << summary.text;
  }
}

TEST(Rules, SeeOnlySizesInLegalizedCode) {
  const Type pair = Type::vector(2, s32);
  Subject subject(simpleCase(Op::Add, {pair}, {pair, pair}), "gfx900");
  ir::Function& fn = subject.sketch.fn;
  const ir::Inst& add = fn.defOf(subject.sketch.results[0].value());
  EXPECT_FALSE(isLegal(fn, add, subject.target));
  fn.stage = ir::Stage::Legalized;
  EXPECT_TRUE(isLegal(fn, add, subject.target));
}

TEST(Rules, AnswerQueries) {
  const isa::Target gfx6(isa::chipNamed("tahiti"));
  const isa::Target gfx9(isa::chipNamed("gfx900"));
  EXPECT_EQ(actionFor({Op::Add, s32}, gfx6), Action::Legal);
  EXPECT_EQ(actionFor({Op::Add, s16}, gfx6), Action::Widen);
  EXPECT_EQ(actionFor({Op::Add, s16}, gfx9), Action::Legal);
  EXPECT_EQ(actionFor({Op::Mul, Type::scalar(96)}, gfx9), Action::Narrow);
  EXPECT_EQ(actionFor({Op::FAdd, Type::vector(3, s32)}, gfx9), Action::Split);
  EXPECT_EQ(actionFor({Op::Shl, s64, s64}, gfx9), Action::Lower);
  EXPECT_EQ(actionFor({Op::FRint, s64}, gfx6), Action::Lower);
  EXPECT_EQ(actionFor({Op::Perm, s32}, gfx6), Action::Unsupported);
}

// A legalized function of one operation, whose operands all have the result's type.
struct Legalized : Subject {
  Legalized(const Case& c, std::string_view chip) : Subject(c, chip) { legalize(); }
  Legalized(Op op, Type type, unsigned operandCount, std::string_view chip)
      : Legalized(simpleCase(op, {type}, std::vector<Type>(operandCount, type)), chip) {}
};

TEST(AgainstTheHost, DivisionJustBelowAMultiple) {
  for (const unsigned bits : {21, 24, 32, 64}) {
    const Legalized quotient(Op::UDiv, Type::scalar(bits), 2, "gfx900");
    const Legalized remainder(Op::URem, Type::scalar(bits), 2, "gfx900");
    for (int trial = 0; trial < 3000; ++trial) {
      const uint64_t limit = lowBits(bits);
      const uint64_t b = std::max<uint64_t>((randomBits() & limit) >> randomBits() % bits, 1);
      const uint64_t a = ((limit - randomBits() % (limit / 8)) / b * b - trial % 3) & limit;
      ASSERT_EQ(quotient.resultFor({a, b}), a / b) << a << " / " << b;
      ASSERT_EQ(remainder.resultFor({a, b}), a % b) << a << " % " << b;
    }
  }
}

TEST(AgainstTheHost, TheRootOfEveryHalf) {
  const Legalized root(Op::FSqrt, s16, 1, "gfx900");
  // Even exponents behave alike, and so do odd ones: these are the denormals and one of each.
  for (uint16_t x = 0; x < 0xc00; ++x)
    ASSERT_EQ(root.resultFor({x}), sim::doubleToHalf(std::sqrt(sim::halfToDouble(x)))) << x;
}

TEST(AgainstTheHost, QuotientsAndRootsAreCorrectlyRounded) {
  const Legalized quotient32(Op::FDiv, s32, 2, "tahiti");
  const Legalized quotient64(Op::FDiv, s64, 2, "tahiti");
  const Legalized quotient16(Op::FDiv, s16, 2, "gfx900");
  const Legalized root32(Op::FSqrt, s32, 1, "gfx900");
  const Legalized root64(Op::FSqrt, s64, 1, "gfx900");
  for (int trial = 0; trial < 3000; ++trial) {
    // Positive and finite. Every other divisor has a fraction of nearly all ones, the hard case.
    const uint64_t a = randomBits() % 0x7c00000000000000;
    const uint64_t b =
        randomBits() % 0x7800000000000000 | (trial % 2 == 0 ? 1 : 0x00fffffefffffffc) | 1ULL << 48;
    const auto f32 = [](uint64_t bits) {
      return std::bit_cast<float>(static_cast<uint32_t>(bits >> 32));
    };
    const auto f64 = [](uint64_t bits) { return std::bit_cast<double>(bits); };
    ASSERT_EQ(quotient32.resultFor({a >> 32, b >> 32}), std::bit_cast<uint32_t>(f32(a) / f32(b)));
    ASSERT_EQ(quotient64.resultFor({a, b}), std::bit_cast<uint64_t>(f64(a) / f64(b)));
    ASSERT_EQ(quotient16.resultFor({a >> 48, b >> 48}),
              sim::doubleToHalf(sim::halfToDouble(a >> 48) / sim::halfToDouble(b >> 48)));
    ASSERT_EQ(root32.resultFor({b >> 32}), std::bit_cast<uint32_t>(std::sqrt(f32(b))));
    ASSERT_EQ(root64.resultFor({b}), std::bit_cast<uint64_t>(std::sqrt(f64(b))));
  }
}

TEST(AgainstTheHost, HalvesAreRoundedOnce) {
  // 1.5 * (1 + 3 ulp) is a tie, which the tiny addend breaks but an f32 sum would lose.
  EXPECT_EQ(Legalized(Op::Fma, s16, 3, "tahiti").resultFor({0x4e00, 0x3c03, 0x0001}), 0x4e05U);
  const Legalized narrowing(simpleCase(Op::FPTrunc, {s16}, {s64}), "gfx900");
  EXPECT_EQ(narrowing.resultFor({std::bit_cast<uint64_t>(1 + 0x1p-11 + 0x1p-52)}), 0x3c01U);
  EXPECT_EQ(narrowing.resultFor({std::bit_cast<uint64_t>(1 + 0x1p-11)}), 0x3c00U);
}

TEST(AgainstTheHost, SineNearAMultipleOfPi) {
  const Legalized cosine(Op::FCos, s64, 1, "gfx900");
  // The second is the double that lies nearest to an odd multiple of pi / 2.
  for (const double x : {0x1.921fb54442d18p+0, 0x1.6ac5b262ca1ffp+849}) {
    const auto actual = std::bit_cast<double>(cosine.resultFor({std::bit_cast<uint64_t>(x)}));
    EXPECT_NEAR(actual / std::cos(x), 1, 0x1p-43) << x;
  }
}

TEST(Atomics, LanesThatContendAllTakeEffect) {
  const Case sum{"", [](Sketch& k) {
                   const Value base = k.buffer(AddressSpace::Global);
                   const Value address =
                       k.emit(Op::PtrAdd, k.fn.typeOf(base), {base, k.argument(s64)});
                   const MemoryAccess add{.space = AddressSpace::Global,
                                          .ordering = Ordering::Relaxed,
                                          .atomicOp = AtomicOp::Add};
                   k.emit(Op::AtomicRmw, s8, {address, k.fn.constant(s8, 17)}, add.toAux());
                 }};
  std::vector<std::vector<sim::Bits>> lanes;
  for (uint64_t lane = 0; lane < 64; ++lane) lanes.push_back({0, 0, lane % 4});
  // 16 times 17 wraps to 0x10, and must not carry into the neighbor.
  EXPECT_EQ(Legalized(sum, "gfx900").run(lanes, 0)[0].results.at(0).low(), 0x10101010U);
}

TEST(Atomics, AWideFlatOneChecksForPrivateMemory) {
  for (const AtomicOp op : {AtomicOp::Add, AtomicOp::Nand}) {
    Case either{
        "flat atomic", [=](Sketch& k) {
          const Type flat = Type::pointer(AddressSpace::Flat);
          const Value own = k.emit(Op::AddrSpaceCast, flat, {k.buffer(AddressSpace::Private)});
          const Value address =
              k.emit(Op::Select, flat, {k.argument(s1), own, k.buffer(AddressSpace::Flat)});
          const MemoryAccess access{.alignLog2 = 3, .ordering = Ordering::Relaxed, .atomicOp = op};
          k.operation(Op::AtomicRmw, s64, {address, k.argument(s64)}, access.toAux());
        }};
    either.since = isa::Gen::Gfx7;
    expectSameResults({either});
    EXPECT_EQ(Legalized(either, "gfx900").count(Op::IsPrivate), 1U);
  }
}

TEST(Quality, QuotientAndRemainderShareTheirWork) {
  Legalized both({"",
                  [](Sketch& k) {
                    const Value a = k.argument(s32);
                    const Value b = k.argument(s32);
                    k.operation(Op::SDiv, s32, {a, b});
                    k.operation(Op::SRem, s32, {a, b});
                    k.operation(Op::SDiv, s32, {k.argument(s32), b});
                  }},
                 "gfx900");
  EXPECT_EQ(both.count(Op::RcpInteger), 1U);
  EXPECT_EQ(both.count(Op::UMulH), 3U);
}

TEST(Quality, ALoadTakesTheExtensionThatFollowsIt) {
  Legalized load(
      {"",
       [](Sketch& k) {
         const Value address = k.argument(Type::pointer(AddressSpace::Global));
         k.operation(Op::SExt, s32,
                     {k.emit(Op::Load, s8, {address}, MemoryAccess{AddressSpace::Global}.toAux())});
       }},
      "gfx900");
  EXPECT_EQ(load.count(Op::SExtLoad), 1U);
  EXPECT_EQ(load.count(Op::SExtInReg), 0U);
}

TEST(Quality, OnlyOperandsThatMaySignalAreQuieted) {
  Legalized minimum({"",
                     [](Sketch& k) {
                       const Value x = k.argument(s32);
                       k.operation(Op::FMinNum, s32, {x, k.emit(Op::FAdd, s32, {x, x})});
                     }},
                    "gfx900");
  EXPECT_EQ(minimum.count(Op::FCanonicalize), 1U);
}

TEST(Quality, VectorsAreNotRepackedBetweenOperations) {
  const Type bytes = Type::vector(4, s8);
  Legalized chain({"",
                   [=](Sketch& k) {
                     const Value x = k.argument(bytes);
                     k.operation(Op::Mul, bytes, {k.emit(Op::Add, bytes, {x, x}), x});
                   }},
                  "gfx900");
  EXPECT_EQ(chain.count(Op::LShr), 3U);
  EXPECT_EQ(chain.count(Op::Or), 3U);
}

TEST(Widening, ChangesOnlyUniformOperations) {
  for (const bool widens : {false, true}) {
    const Legalized subject(
        {.build =
             [](Sketch& k) {
               const Value divergent = k.emit(Op::Trunc, s16, {k.emit(Op::WorkitemIdX, s32, {})});
               const Value uniform = k.emit(Op::ReadFirstLane, s16, {divergent});
               k.operation(Op::Add, s16, {uniform, uniform});
               k.operation(Op::Add, s16, {uniform, divergent});
             },
         .widensUniform16BitOps = widens},
        "fiji");
    std::vector<unsigned> widths;
    for (const ir::Inst* inst : subject.sketch.fn.entry().insts) {
      if (inst->op == Op::Add) widths.push_back(subject.sketch.fn.typeOf(inst->def()).bits());
    }
    EXPECT_EQ(widths, (std::vector<unsigned>{widens ? 32U : 16U, 16}));
  }
}

TEST(Mir, WideSumsBecomeCarryChainsThatShareTheirWords) {
  Arena arena;
  Arena scratch;
  ir::Module module(arena);
  mir::parse(
      "name: f\nbody: |\n  bb.0:\n"
      "    %0:_(s128) = COPY $vgpr0_vgpr1_vgpr2_vgpr3\n"
      "    %1:_(s128) = COPY $vgpr4_vgpr5_vgpr6_vgpr7\n"
      "    %2:_(s128) = G_SUB %0, %1\n"
      "    %3:_(s128) = G_ADD %2, %1\n",
      module, scratch);
  const isa::Target target(isa::chipNamed("tahiti"));
  const abi::PassOptions options;
  abi::PassContext ctx{*module.functions[0], target, options, scratch};
  EXPECT_THROW(verifyLegality(ctx), CompileError);
  legalize(ctx);
  std::vector<Op> ops;
  for (const ir::Inst* inst : ctx.fn.entry().insts) ops.push_back(inst->op);
  using enum ir::Op;
  EXPECT_EQ(ops, (std::vector{Copy, Copy, Unmerge, Unmerge, USubO, USubE, USubE, USubE, Merge,
                              UAddO, UAddE, UAddE, UAddE, Merge, Return}));
}

void expectRefusal(const Case& c, std::string_view chip, std::string_view words) {
  try {
    Subject(c, chip).legalize();
    ADD_FAILURE() << "no refusal with: " << words;
  } catch (const CompileError& error) {
    EXPECT_NE(error.kind, ErrorKind::Internal);
    EXPECT_NE(error.message.find(words), std::string::npos) << error.message;
  }
}

TEST(Refusals, NameTheCauseAndTheChip) {
  expectRefusal(simpleCase(Op::Perm, {s32}, {s32, s32, s32}), "hawaii",
                "gfx701 has no llvm.amdgcn.perm");
  expectRefusal(simpleCase(Op::Rcp, {s16}, {s16}), "tahiti",
                "gfx600 has no llvm.amdgcn.rcp for s16");
  expectRefusal(simpleCase(Op::Load, {s32}, {Type::pointer(AddressSpace::Flat)}), "tahiti",
                "gfx600 has no flat address space");
  const MemoryAccess misaligned{AddressSpace::Global, 1, Ordering::Relaxed};
  expectRefusal(simpleCase(Op::AtomicRmw, {s32}, {Type::pointer(AddressSpace::Global), s32}, {},
                           misaligned.toAux()),
                "gfx900", "natural alignment");
  expectRefusal(
      {"",
       [](Sketch& k) {
         const Operand all = Operand::immediate(15);
         k.operation(Op::MovDpp, s32,
                     {k.argument(s32), Operand::immediate(0x142), all, all, Operand::immediate(0)});
       }},
      "gfx1030", "gfx1030 lacks this DPP control");
  const Type huge = Type::vector(1023, Type::scalar(33));
  expectRefusal(simpleCase(Op::Add, {huge}, {huge, huge}), "gfx900", "multiple of 32 bits");
}

}  // namespace
}  // namespace gcnc::legalizer
