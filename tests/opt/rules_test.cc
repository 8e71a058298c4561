// Each rule, and its near misses: what comes out, and that it means the same on edge values.
#include <gtest/gtest.h>

#include <span>

#include "gcnc/ir/verifier.h"
#include "gcnc/opt/simplify.h"
#include "tests/opt/expression.h"

namespace gcnc::opt {
namespace {

using ir::Stage;

struct Case {
  const char* before;
  const char* after = nullptr;  // null if nothing may change
};

void check(Stage stage, std::initializer_list<Case> cases) {
  constexpr unsigned kInputs = 150;
  for (const Case& test : cases) {
    SCOPED_TRACE(test.before);
    TestFunction f(stage);
    f.finish({f.parse(test.before)});
    const std::string expected = test.after != nullptr ? test.after : f.print(f.exit().use(0));
    std::vector<sim::Evaluation> before;
    for (unsigned n = 0; n < kInputs; ++n) before.push_back(sim::evaluate(f.fn, edgeArguments(n)));
    simplify(f.fn, f.arena);
    ir::verify(f.fn, f.arena);
    EXPECT_EQ(f.print(f.exit().use(0)), expected);
    for (unsigned n = 0; n < kInputs && !before[n].isInexact; ++n)
      ASSERT_TRUE(before[n].allows(sim::evaluate(f.fn, edgeArguments(n)))) << "input " << n;
  }
}

// clang-format off

TEST(Rules, Arithmetic) {
  check(Stage::Generic, {
      {"add(5, a)", "add(a, 5)"},
      {"add(a, 0)", "a"},
      {"add.nsw(add.nsw(a, 0x7fffffff), 1)", "add(a, 0x80000000)"},
      {"add(sub(a, b), b)", "a"},
      {"add(a, sub(0, b))", "sub(a, b)"},
      {"sub(a, a)", "0"},
      {"sub.nsw(a, 0x80000000)", "add(a, 0x80000000)"},
      {"sub.nuw(a, 3)", "add(a, -3)"},
      {"sub(a, sub(0, b))", "add(a, b)"},
      {"sub(add(a, b), a)", "b"},
      {"sub(add(a, b), add(b, a))", "0"},
      {"mul(a, 0)", "0"},
      {"mul(a, 1)", "a"},
      {"mul(a, -1)", "sub(0, a)"},
      {"mul.nsw(a, 0x80000000)", "shl(a, 31)"},
      {"udiv(a, 8)", "lshr(a, 3)"},
      {"urem(a, 8)", "and(a, 7)"},
      {"sdiv(a, 8)"},
      {"icmp.slt(mul(udiv(lshr(a, 1), b), b), 0)", "0"},
      {"sdiv(lshr(a, 1), 8)", "lshr(a, 4)"},
      {"srem(lshr(a, 1), 7)", "urem(lshr(a, 1), 7)"},
      {"sdiv(0x80000000, -1)", "0x80000000"},
      {"udiv(7, 0)"},
      {"abs(lshr(a, 1))", "lshr(a, 1)"},
  });
}

TEST(Rules, Logic) {
  check(Stage::Generic, {
      {"and(a, a)", "a"},
      {"and(a, -1)", "a"},
      {"and(undef:32, 6)", "0"},
      {"and(lshr(a, 24), 255)", "lshr(a, 24)"},
      {"and(lshr(a, 23), 255)"},
      {"and(shl(a, 8), 255)", "0"},
      {"and(and(a, 12), 6)", "and(a, 4)"},
      {"and(or(a, 16), 15)", "and(a, 15)"},
      {"or(a, 0)", "a"},
      {"or(and(a, 3), 7)", "7"},
      {"or(or(a, 1), 4)", "or(a, 5)"},
      {"xor(a, a)", "0"},
      {"xor(xor(a, 9), 9)", "a"},
      {"xor(icmp.slt(a, b), 1)", "icmp.sge(a, b)"},
      {"xor(fcmp.olt(a, b), 1)", "fcmp.uge(a, b)"},
  });
}

TEST(Rules, Shifts) {
  check(Stage::Generic, {
      {"shl(shl(a, 3), 4)", "shl(a, 7)"},
      {"lshr(lshr(a, 20), 20)", "0"},
      {"ashr(ashr(a, 20), 20)", "ashr(a, 31)"},
      {"ashr(lshr(a, 1), b)", "lshr(lshr(a, 1), b)"},
      {"lshr(shl(a, 24), 24)", "and(a, 255)"},
      {"shl(lshr(a, 4), 4)", "and(a, -16)"},
      {"ashr(shl.nsw(a, 4), 1)", "shl(a, 3)"},
      {"ashr(shl.nuw(a, 4), 1)", "ashr(shl(a, 4), 1)"},
      {"shl(and(a, 0xffff), 16)", "shl(a, 16)"},
      {"shl(a, and(b, 31))"},
  });
  check(Stage::Legalized, {
      {"shl(a, and(b, 31))", "shl(a, b)"},
      {"shl(x, and(b, 31))"},
      {"shl(a, 33)", "shl(a, 1)"},
      {"and(lshr(a, 8), 255)", "ubfe(a, 8, 8)"},
      {"and(ashr(a, 28), 255)"},
      {"lshr(and(a, 0xff00), 8)", "ubfe(a, 8, 8)"},
      {"lshr(shl(a, 4), 12)", "ubfe(a, 8, 20)"},
      {"ashr(shl(a, 4), 12)", "sbfe(a, 8, 20)"},
      {"ashr(shl(a, 24), 24)", "sextinreg(a, 8)"},
      {"sextinreg(lshr(a, 8), 8)", "sbfe(a, 8, 8)"},
      {"sextinreg(lshr(a, 24), 8)", "ashr(a, 24)"},
      {"sextinreg(and(a, 255), 8)", "sextinreg(a, 8)"},
      {"sextinreg(and(a, 127), 8)", "and(a, 127)"},
  });
}

TEST(Rules, ComparisonsAndChoices) {
  check(Stage::Generic, {
      {"icmp.slt(4, a)", "icmp.sgt(a, 4)"},
      {"icmp.ule(a, a)", "1"},
      {"icmp.ult(and(a, 7), 8)", "1"},
      {"icmp.ult(and(a, 7), 7)"},
      {"icmp.slt(sext:32(o), -128)", "0"},
      {"icmp.ne(zext:32(p), 0)", "p"},
      {"icmp.eq(select(p, 3, 4), 4)", "xor(p, 1)"},
      {"icmp.slt(zext:64(a), zext:64(b))", "icmp.ult(a, b)"},
      {"icmp.ult(sext:64(a), sext:64(b))", "icmp.ult(a, b)"},
      {"icmp.slt(sext:64(a), zext:64(b))"},
      {"umin(and(a, 7), 7)", "and(a, 7)"},
      {"smax(lshr(a, 1), 0)", "lshr(a, 1)"},
      {"select(1:1, a, b)", "a"},
      {"select(p, a, a)", "a"},
      {"select(xor(p, 1), a, b)", "select(p, b, a)"},
      {"select(p, q, 0)", "and(p, q)"},
      {"select(p, 1, q)", "or(p, q)"},
      {"select(p, 0, q)", "and(xor(p, 1), q)"},
      {"select(p, q, 1)", "or(xor(p, 1), q)"},
      {"select(icmp.slt(a, b), a, b)", "smin(a, b)"},
      {"select(icmp.ule(a, b), b, a)", "umax(b, a)"},
      {"select(icmp.eq(a, b), a, b)", "b"},
  });
}

TEST(Rules, Widths) {
  check(Stage::Generic, {
      {"trunc:32(zext:64(a))", "a"},
      {"trunc:32(sext:64(o))", "sext:32(o)"},
      {"trunc:8(trunc:32(x))", "trunc:8(x)"},
      {"trunc:8(and(a, 255))", "trunc:8(a)"},
      {"trunc:32(mul(zext:64(a), x))", "mul(a, trunc:32(x))"},
      {"trunc:32(lshr(x, 32))", "hi(x)"},
      {"zext:32(trunc:8(a))", "and(a, 255)"},
      {"anyext:32(trunc:8(a))", "a"},
      {"sext:64(lshr(a, 1))", "zext:64(lshr(a, 1))"},
      {"zext:64(zext:32(o))", "zext:64(o)"},
      {"and(x, 255)", "zext:64(and(trunc:32(x), 255))"},
      {"shl(zext:64(and(a, 255)), 2)", "zext:64(shl(and(a, 255), 2))"},
      {"shl(zext:64(a), 2)"},
      {"ashr(shl(x, 32), 32)", "sext:64(trunc:32(x))"},
      {"ashr(shl(x, 32), 30)", "shl(sext:64(trunc:32(x)), 2)"},
      {"add(x, 0x500000000)", "merge(trunc:32(x), add(hi(x), 5))"},
      {"or(shl(zext:64(b), 32), zext:64(a))", "merge(a, b)"},
      {"hi(sext:64(a))", "ashr(a, 31)"},
      {"hi(merge:64(a, b))", "b"},
      {"merge:64(trunc:32(x), hi(x))", "x"},
      {"merge:64(a, 0)", "zext:64(a)"},
      {"merge:64(a, ashr(a, 31))", "sext:64(a)"},
      {"merge:64(1, 2)", "0x200000001"},
  });
  check(Stage::Legalized, {
      {"zext:64(zext:32(p))"},
      {"trunc:16(zext:32(p))"},
  });
}

TEST(Rules, FoldRootsAndRoundings) {
  check(Stage::Generic, {
      {"fsqrt(0x40000000)", "0x3fb504f3"},
      {"fsqrt(0x40800000)", "0x40000000"},
      {"fsqrt(0x407fffff)", "0x3fffffff"},
      {"fsqrt(0x4000000000000000:64)", "0x3ff6a09e667f3bcd"},
      {"fsqrt(0xbf800000)"},
      {"rsq.afn(0x40400000)", "0x3f13cd3a"},
      {"rsq.afn(0)"},
      {"rsq(0x40400000)"},
      {"ffloor(0xbe800000)", "0xbf800000"},
      {"ffloor(0x00800000)", "0"},
      {"fceil(0x00800000)", "0x3f800000"},
      {"fceil(0xbe800000)", "0x80000000"},
      {"fceil(0x4b000001)", "0x4b000001"},
      {"ftrunc(0xc0700000)", "0xc0400000"},
      {"fminnum(0, 0x80000000)", "0x80000000"},
      {"fmaxnum(0xc0000000, 0xbf800000)", "0xbf800000"},
  });
}

TEST(Rules, FloatsAsRealNumbers) {
  check(Stage::Generic, {
      {"fmul.loose(a, 0)", "0"},
      {"fmul.nsz(a, 0)"},
      {"fmul.loose(a, 0xbf800000)", "fneg(a)"},
      {"fmul.loose(fmul.loose(a, 0x40400000), 0x40000000)", "fmul(a, 0x40c00000)"},
      {"fmul.loose(fmul(a, 0x40400000), 0x40000000)"},
      {"fmul.loose(fmul.loose(a, 0x7f000000), 0x40000000)"},  // the factor would be infinite
      {"fmul(fneg(a), fneg(b))", "fmul(a, b)"},
      {"fmul(fneg(a), 0x40000000)", "fmul(a, 0xc0000000)"},
      {"fsub.loose(0, a)", "fneg(a)"},
      {"fsub(0, a)"},
      {"fmuladd.loose(a, 0, b)", "b"},
      {"fmuladd.loose(a, 0x3f800000, b)", "fadd(a, b)"},
      {"fmuladd.loose(a, b, 0)", "fmul(a, b)"},
      {"fmuladd.loose(0x40000000, 0x40400000, a)", "fadd(a, 0x40c00000)"},
      {"fmuladd(a, 0, b)"},
      {"fadd.loose(fmuladd.loose(a, a, fmul.loose(b, b)), c)", "fmuladd(a, a, fmuladd(b, b, c))"},
      {"fsub.loose(fmuladd.loose(a, a, fmul.loose(b, b)), c)",
       "fmuladd(a, a, fmuladd(b, b, fneg(c)))"},
      {"fsub.loose(c, fmuladd.loose(a, a, fmul.loose(b, b)))",
       "fmuladd(a, fneg(a), fmuladd(b, fneg(b), c))"},
      {"fadd.loose(fmuladd.loose(a, a, fmul(b, b)), c)"},
      {"fadd(fmuladd.loose(a, a, fmul.loose(b, b)), c)"},
  });
}

TEST(Rules, Floats) {
  check(Stage::Generic, {
      {"fadd(0x3f800000, 0x33800000)", "0x3f800000"},  // a tie goes to even
      {"fadd(0x3f800001, 0x33800000)", "0x3f800002"},
      {"fmul(0x00800000, 0x3f000000)"},  // a denormal
      {"fmul(0x7f000000, 0x40000000)"},  // an infinity
      {"fsub(0x3f800000, 0x3f800000)", "0"},
      {"sitofp(-3)", "0xc0400000"},
      {"fptosi(0x4f000000)"},
      {"fneg(fneg(a))", "a"},
      {"fabs(fneg(a))", "fabs(a)"},
      {"fmul(a, 0x3f800000)", "a"},
      {"fadd(a, 0x80000000)", "a"},
      {"fadd(a, 0)"},
      {"fadd.nsz(a, 0)", "a"},
      {"fdiv(a, 0x40800000)", "fmul(a, 0x3e800000)"},
      {"fdiv(a, 0x40400000)"},
      {"fdiv.arcp(a, 0x40400000)", "fmul(a, 0x3eaaaaab)"},
      {"fcanonicalize(fadd(a, b))", "fadd(a, b)"},
      {"fcmp.olt(0, a)", "fcmp.ogt(a, 0)"},
      {"fcmp.true(a, b)", "1"},
  });
  check(Stage::Legalized, {
      {"fmul(a, 0x3f800000)"},
      {"fadd.mode(0x3f800000, 0x3f800000)"},
      {"fcanonicalize(fadd.mode(a, b))"},
  });
}

TEST(Rules, PromisesEndAtAFreeze) {
  check(Stage::Generic, {
      {"icmp.slt(add.nsw(lshr(a, 1), lshr(b, 1)), 0)", "0"},
      {"icmp.slt(freeze(add.nsw(lshr(a, 1), lshr(b, 1))), 0)", "icmp.slt(freeze(add(lshr(a, 1), lshr(b, 1))), 0)"},
      {"freeze(undef:32)"},
  });
}

// clang-format on

TEST(Rules, KeepFlushingInAModeThatFlushes) {
  TestFunction f;
  f.fn.attributes.floatMode.keepsDenormals32 = false;
  f.finish({f.parse("fmul(a, 0x3f800000)")});
  simplify(f.fn, f.arena);
  EXPECT_EQ(f.print(f.exit().use(0)), "fmul(a, 0x3f800000)");
}

TEST(Rules, ASharedValueLosesThePromisesThatNotAllMade) {
  TestFunction f;
  f.finish({f.parse("add.nsw(lshr(a, 1), lshr(b, 1))"),
            f.parse("icmp.slt(add(lshr(a, 1), lshr(b, 1)), 0)")});
  simplify(f.fn, f.arena);
  EXPECT_EQ(f.fn.defOf(f.exit().use(1)).use(0), f.exit().use(0));
  EXPECT_FALSE(f.fn.defOf(f.exit().use(0)).has(ir::kNoSignedWrap));
}

}  // namespace
}  // namespace gcnc::opt
