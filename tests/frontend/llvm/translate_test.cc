// Translates LLVM IR, and runs the result on the interpreter or reads it as MIR.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <bit>
#include <string>
#include <vector>

#include "gcnc/frontend/llvm/source.h"
#include "gcnc/frontend/mir/printer.h"
#include "gcnc/ir/canonical_cfg.h"
#include "gcnc/ir/verifier.h"
#include "gcnc/opt/inline.h"
#include "gcnc/sim/interpreter/interpreter.h"
#include "gcnc/tests/support/commands.h"

namespace gcnc::llvm_ir {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using Words = std::vector<uint64_t>;

class Translated {
 public:
  explicit Translated(std::string_view text) : source_(text) {
    translate(source_.module(), module, scratch_);
    ir::verify(module, scratch_, ErrorKind::Internal);
  }

  ir::Function& first() const { return *module.functions[0]; }
  std::string mir() const { return mir::print(module); }

  // The low 64 bits of each result of the first function.
  Words run(const std::vector<sim::Bits>& arguments) {
    opt::inlineCalls(first(), scratch_);
    ir::canonicalizeCfg(first(), scratch_);
    const sim::Evaluation evaluation = sim::evaluate(first(), arguments);
    EXPECT_EQ(evaluation.fault + evaluation.undefinedBehavior, "");
    Words words;
    for (const sim::Bits& result : evaluation.results) words.push_back(result.low());
    return words;
  }

  std::vector<ir::MemoryAccess> accesses(ir::Op op) const {
    std::vector<ir::MemoryAccess> found;
    for (const ir::Block* block : first().blocks) {
      for (const ir::Inst* inst : block->insts) {
        if (inst->op == op) found.push_back(inst->access());
      }
    }
    return found;
  }

 private:
  Source source_;
  Arena arena_;
  Arena scratch_;

 public:
  ir::Module module{arena_};
};

TEST(Translate, ConvertsBetweenFloatAndBfloat) {
  const std::pair<uint32_t, uint32_t> roundings[] = {
      {0x3f808000, 0x3f800000}, {0x3f818000, 0x3f820000}, {0x3f808001, 0x3f810000},
      {0xff7fffff, 0xff800000}, {0x7f800001, 0x7fc00000}, {0x00018000, 0x00020000}};
  for (const auto& [exact, rounded] : roundings) {
    Translated translated(R"(
      define float @f(float %x) {
        %short = fptrunc float %x to bfloat
        %long = fpext bfloat %short to float
        ret float %long
      })");
    EXPECT_THAT(translated.run({sim::Bits(exact)}), ElementsAre(rounded));
  }
}

TEST(Translate, AGlobalThatIsOnlyLoadedIsATable) {
  Translated translated(R"(
    @table = internal addrspace(1) global [2 x i16] [i16 5, i16 6]
    define i16 @f(i32 %index) {
      %place = getelementptr i16, ptr addrspace(1) @table, i32 %index
      %value = load i16, ptr addrspace(1) %place
      ret i16 %value
    })");
  EXPECT_THAT(translated.run({sim::Bits(1)}), ElementsAre(6));
}

TEST(Translate, MaskedAccessesSkipTheirOtherElements) {
  Translated translated(R"(
    @table = addrspace(1) constant [2 x i16] [i16 5, i16 6]
    define i64 @f(i4 %bits) {
      %mask = bitcast i4 %bits to <4 x i1>
      %slot = alloca <4 x i16>, addrspace(5)
      store <4 x i16> splat (i16 1), ptr addrspace(5) %slot
      %loaded = call <4 x i16> @llvm.masked.load(ptr addrspace(1) align 2 @table, <4 x i1> %mask, <4 x i16> splat (i16 9))
      %places = getelementptr i16, ptr addrspace(5) %slot, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
      call void @llvm.masked.scatter(<4 x i16> %loaded, <4 x ptr addrspace(5)> align 2 %places, <4 x i1> <i1 1, i1 1, i1 1, i1 0>)
      %all = load i64, ptr addrspace(5) %slot
      ret i64 %all
    })");
  EXPECT_THAT(translated.run({sim::Bits(2)}), ElementsAre(0x0009'0006'0009'0001));
}

CompileError errorOf(std::string_view text) {
  try {
    Translated translated(text);
  } catch (const CompileError& error) {
    return error;
  }
  ADD_FAILURE() << "no error for\n" << text;
  return {};
}

uint64_t bitsOf(float number) { return std::bit_cast<uint32_t>(number); }

struct Case {
  std::string type;  // of %r
  std::string body;  // of a function of i32 %a and %b
  uint32_t a;
  uint32_t b;
  uint64_t expected;
};

TEST(Translate, ComposedOperationsGiveLlvmsResults) {
  const std::string asFloat = "%x = bitcast i32 %a to float\n";
  const std::string asBytes = "%v = bitcast i32 %a to <4 x i8>\n%w = bitcast i32 %b to <4 x i8>\n";
  const auto f = [](float number) { return static_cast<uint32_t>(bitsOf(number)); };
  const Case cases[] = {
      {"<4 x i8>",
       asBytes +
           "%r = shufflevector <4 x i8> %v, <4 x i8> %w, <4 x i32> <i32 7, i32 0, i32 4, i32 2>",
       0x04030201, 0x08070605, 0x03050108},
      {"<1 x i8>", asBytes + "%r = shufflevector <4 x i8> %v, <4 x i8> %w, <1 x i32> <i32 5>", 0,
       0x08070605, 6},
      {"i8", asBytes + "%r = call i8 @llvm.vector.reduce.add(<4 x i8> %v)", 0xff030201, 0, 5},
      {"i8", asBytes + "%r = call i8 @llvm.vector.reduce.smin(<4 x i8> %v)", 0x7f80ff01, 0, 0x80},
      {"<4 x i8>", asBytes + "%r = call <4 x i8> @llvm.vector.reverse(<4 x i8> %v)", 0x04030201, 0,
       0x01020304},
      {"<2 x i8>", asBytes + "%r = call <2 x i8> @llvm.vector.extract(<4 x i8> %v, i64 2)",
       0x04030201, 0, 0x0403},
      {"<4 x i8>",
       asBytes +
           "%r = call <4 x i8> @llvm.vector.insert(<4 x i8> %v, <2 x i8> <i8 9, i8 8>, i64 2)",
       0x04030201, 0, 0x08090201},
      {"<4 x i8>", "%r = call <4 x i8> @llvm.stepvector()", 0, 0, 0x03020100},
      {"i32", "%r = call i32 @llvm.smul.fix(i32 %a, i32 %b, i32 16)", -0x18000U, 0x28000,
       -0x3c000U},
      {"i32", "%r = call i32 @llvm.smul.fix.sat(i32 %a, i32 %b, i32 8)", -0x100000U, 0x100000,
       1U << 31},
      {"i32", "%r = call i32 @llvm.umul.fix.sat(i32 %a, i32 %b, i32 8)", 0x100000, 0x100000,
       UINT32_MAX},
      {"i32", "%r = call i32 @llvm.sdiv.fix(i32 %a, i32 %b, i32 16)", 0x30000, -0x20000U,
       -0x18000U},
      {"i32", "%r = call i32 @llvm.sdiv.fix.sat(i32 %a, i32 %b, i32 16)", 0x30000000, 2, INT32_MAX},
      {"i32", "%r = call i32 @llvm.amdgcn.wave.reduce.sub(i32 %a, i32 0)", 5, 0, -5U},
      {"float",
       asFloat +
           "%r = call float @llvm.vector.reduce.fmul(float %x, <2 x float> <float 3.0, float 0.5>)",
       f(4), 0, f(6)},
      {"i8", "%r = call i8 @llvm.scmp(i32 %a, i32 %b)", 0xffffffff, 1, 0xff},
      {"i8", "%r = call i8 @llvm.ucmp(i32 %a, i32 %b)", 0xffffffff, 1, 1},
      {"i32", asFloat + "%r = call i32 @llvm.lround(float %x)", f(-2.5), 0, 0xfffffffd},
      {"i32", asFloat + "%r = call i32 @llvm.lrint(float %x)", f(2.5), 0, 2},
      {"float", asFloat + "%r = call float @llvm.powi(float %x, i32 5)", f(-2), 0, f(-32)},
      {"float", asFloat + "%r = call float @llvm.powi(float %x, i32 0)", f(7), 0, f(1)},
      {"float", asFloat + "%r = call float @llvm.powi(float %x, i32 %b)", f(-2), -3U, f(-0.125)},
      {"float",
       asFloat +
           "%p = call {float, float} @llvm.modf(float %x)\n%r = extractvalue {float, float} %p, 0",
       f(-2.75), 0, f(-0.75)},
      {"float",
       asFloat +
           "%p = call {float, float} @llvm.modf(float %x)\n%r = extractvalue {float, float} %p, 0",
       0xff800000, 0, f(-0.0)},
      {"i1",
       "%p = call {i32, i1} @llvm.smul.with.overflow(i32 %a, i32 %b)\n%r = extractvalue {i32, i1} "
       "%p, 1",
       0x10000, 0x8000, 1},
      {"i32", "%r = call i32 @llvm.ctlz(i32 %a, i1 false)", 0, 0, 32},
      {"i32", "%r = call i32 @llvm.expect(i32 %a, i32 1)", 42, 0, 42},
      {"i64", "%r = call i64 @llvm.amdgcn.mul.i24(i32 %a, i32 %b)", 0x800000, 0x7fffff,
       static_cast<uint64_t>(-int64_t{0x800000} * 0x7fffff)},
      {"float", asFloat + "%r = call float @llvm.amdgcn.fma.legacy(float %x, float 0.0, float 3.0)",
       0x7f800000, 0, f(3)},
      {"float", asFloat + "%r = call float @llvm.amdgcn.rsq.clamp(float %x)", 0, 0, 0x7f7fffff},
      {"i32", "%r = call i32 @llvm.amdgcn.sdot4(i32 %a, i32 %b, i32 10, i1 false)", 0xff020304,
       0x05060708, 10 - 5 + 12 + 21 + 32},
      {"i32", "%r = call i32 @llvm.amdgcn.udot4(i32 %a, i32 %b, i32 -2, i1 true)", 3, 3,
       0xffffffff},
      {"i64", "%r = call i64 @llvm.amdgcn.icmp(i32 %a, i32 %b, i32 40)", 0xffffffff, 1, 1},
      {"i1", "%r = call i1 @llvm.amdgcn.inverse.ballot(i32 %a)", 1, 0, 1},
      {"i64",
       "%w = zext i32 %a to i100\n%s = lshr i100 633825300114114700748351602689, %w\n"
       "%r = trunc i100 %s to i64",
       96, 0, 8},
      {"i16",
       "%p = inttoptr i32 %a to ptr\n%q = call ptr @llvm.ptrmask(ptr %p, i64 -16)\n"
       "%r = ptrtoint ptr %q to i16",
       0x12345, 0, 0x2340},
      {"ptr", "%r = getelementptr {i8, [3 x {i16, i64}]}, ptr null, i32 %a, i32 1, i32 %b, i32 1",
       2, -1U, 2 * 56 + 8 - 16 + 8},
      {"ptr addrspace(3)",
       "%w = zext i32 %a to i64\n%r = getelementptr <3 x i32>, ptr addrspace(3) null, i64 %w, i64 "
       "1",
       3, 0, 52},
      {"<2 x ptr addrspace(5)>",
       "%r = getelementptr i16, ptr addrspace(5) null, <2 x i8> <i8 1, i8 -1>", 0, 0,
       0xfffffffe'00000002},
      {"i64", "%r = add i64 1, ptrtoint (ptr getelementptr (double, ptr null, i32 3) to i64)", 0, 0,
       25},
  };
  for (const Case& c : cases) {
    SCOPED_TRACE(c.body);
    Translated translated(
        fmt::format("define {0} @f(i32 %a, i32 %b) {{\n{1}\nret {0} %r\n}}", c.type, c.body));
    EXPECT_THAT(translated.run({c.a, c.b}), ElementsAre(c.expected));
  }
}

TEST(Translate, AggregatesPassThroughPhisSelectsCallsAndMemory) {
  Translated translated(R"(
    %T = type {i8, [2 x {i16, {}, i32}]}
    define %T @f(i1 %c, i32 %x) {
      %slot = alloca %T, addrspace(5)
      %a = insertvalue %T {i8 1, [2 x {i16, {}, i32}] zeroinitializer}, i32 %x, 1, 1, 2
      br i1 %c, label %then, label %join
    then:
      %inner = extractvalue %T %a, 1, 1
      %b = call %T @put(%T %a, {i16, {}, i32} %inner)
      br label %join
    join:
      %p = phi %T [%b, %then], [zeroinitializer, %0]
      %s = select i1 %c, %T %p, %T %a
      store %T %s, ptr addrspace(5) %slot
      %field = getelementptr i8, ptr addrspace(5) %slot, i32 12
      store i16 7, ptr addrspace(5) %field
      %l = load %T, ptr addrspace(5) %slot
      %r = freeze %T %l
      ret %T %r
    }
    define internal %T @put(%T %t, {i16, {}, i32} %inner) {
      %r = insertvalue %T %t, {i16, {}, i32} %inner, 1, 0
      ret %T %r
    })");
  EXPECT_THAT(translated.run({1, 99}), ElementsAre(1, 0, 99, 7, 99));
  EXPECT_THAT(translated.run({0, 99}), ElementsAre(1, 0, 0, 7, 99));
}

TEST(Translate, SwitchReachesTheRightCaseAndPhiOperand) {
  Translated translated(R"(
    define <2 x i16> @f(i8 %x) {
    entry:
      switch i8 %x, label %other [
        i8 -128, label %join  i8 -1, label %a  i8 0, label %a  i8 1, label %a  i8 2, label %other
        i8 3, label %join  i8 5, label %b  i8 7, label %a  i8 9, label %join  i8 127, label %b]
    a:
      br label %join
    b:
      br i1 true, label %join, label %join
    dead:
      br label %join
    other:
      br label %join
    join:
      %r = phi <2 x i16> [splat (i16 1), %entry], [splat (i16 1), %entry], [splat (i16 1), %entry],
          [splat (i16 2), %a], [splat (i16 3), %b], [splat (i16 3), %b], [poison, %dead],
          [splat (i16 4), %other]
      ret <2 x i16> %r
    })");
  for (int x = -128; x < 128; ++x) {
    const uint64_t expected = x == -128 || x == 3 || x == 9   ? 1
                              : (x >= -1 && x <= 1) || x == 7 ? 2
                              : x == 5 || x == 127            ? 3
                                                              : 4;
    EXPECT_THAT(translated.run({static_cast<uint8_t>(x)}), ElementsAre(expected * 0x10001)) << x;
  }
}

TEST(Translate, Dpp8ChoosesWithinEachEightLanes) {
  const Translated translated(R"(
    define i32 @f(i32 %x) {
      %r = call i32 @llvm.amdgcn.mov.dpp8(i32 %x, i32 342391)  ; 7, 6, 5, 4, 3, 2, 1, 0
      ret i32 %r
    })");
  Arena scratch;
  ir::canonicalizeCfg(translated.first(), scratch);
  std::vector<std::vector<sim::Bits>> arguments(64);
  for (uint64_t lane = 0; lane < 64; ++lane) arguments[lane] = {lane};
  const std::vector<sim::Evaluation> lanes = sim::evaluateWave(translated.first(), arguments);
  for (uint64_t lane = 0; lane < 64; ++lane) EXPECT_EQ(lanes[lane].results.at(0).low(), lane ^ 7);
}

TEST(Translate, AByValueArgumentIsACopy) {
  Translated translated(R"(
    define i32 @f() {
      %p = alloca i32, addrspace(5)
      store i32 5, ptr addrspace(5) %p
      %old = call i32 @spoil(ptr addrspace(5) byval(i32) %p)
      %new = load i32, ptr addrspace(5) %p
      %r = mul i32 %old, %new
      ret i32 %r
    }
    define internal i32 @spoil(ptr addrspace(5) byval(i32) %p) {
      %old = load i32, ptr addrspace(5) %p
      store i32 0, ptr addrspace(5) %p
      ret i32 %old
    })");
  EXPECT_THAT(translated.run({}), ElementsAre(25));
}

TEST(Translate, TablesHaveTheirMemoryLayout) {
  const Translated translated(R"(
    @t = addrspace(1) constant {i8, [2 x i16], <3 x i4>, float} {i8 1, [2 x i16] [i16 2, i16 515],
        <3 x i4> <i4 5, i4 6, i4 7>, float 1.0}
    define ptr addrspace(1) @f() { ret ptr addrspace(1) @t })");
  const std::span<const uint8_t> data = translated.module.globals[0].data;
  EXPECT_THAT(std::vector(data.begin(), data.end()),
              ElementsAre(1, 0, 2, 0, 3, 2, 0x65, 7, 0, 0, 0x80, 0x3f));
}

TEST(Translate, OnlyExportedFunctionsAndTheirCalleesAreTranslated) {
  const Translated translated(R"(
    define internal void @unused() { call void asm "s_nop 0", ""()  ret void }
    define internal void @used() { ret void }
    define amdgpu_kernel void @k() { call void @used()  ret void })");
  ASSERT_EQ(translated.module.functions.size(), 2);
  EXPECT_EQ(translated.first().name, "k");
  EXPECT_FALSE(translated.module.functions[1]->attributes.isExported);
}

TEST(Translate, FlagsAreKeptOnlyWhereTheyAreGiven) {
  const Translated translated(R"(
    define void @f(float %x, i32 %i) {
      %1 = fadd nnan contract float %x, %x
      %2 = fdiv float %x, %x, !fpmath !{float 2.5}
      %3 = fdiv float %x, %x, !fpmath !{float 1.0}
      %4 = call afn float @llvm.sqrt(float %x), !fpmath !{float 3.0}
      %5 = add nuw i32 %i, %i
      %6 = or disjoint i32 %i, %i
      %7 = sdiv exact i32 %i, %i
      %8 = getelementptr inbounds [4 x i8], ptr addrspace(5) null, i32 1, i32 %i
      call void @llvm.assume(i1 true)
      ret void
    })");
  std::vector<unsigned> flags;
  for (const ir::Inst* inst : std::span(translated.first().entry().insts).subspan(2))
    flags.push_back(inst->flags);
  // The variable index is added first, and may then lie outside the object.
  EXPECT_THAT(flags, ElementsAre(ir::kNoNaNs | ir::kAllowContract, ir::kRelaxedPrecision, 0,
                                 ir::kApproximate | ir::kRelaxedPrecision, ir::kNoUnsignedWrap,
                                 ir::kDisjoint, ir::kExact, 0, 0, 0));
}

TEST(Translate, LoadsAreUnclobberedOnlyWithAPromise) {
  constexpr std::string_view kLoads = R"( void @f(ptr addrspace(1) noalias readonly %safe,
        ptr addrspace(1) readonly %aliased, ptr addrspace(4) %constant) {
      %p = getelementptr i32, ptr addrspace(1) %safe, i64 1
      %1 = load i32, ptr addrspace(1) %p
      %2 = load i32, ptr addrspace(1) %aliased
      %3 = load i32, ptr addrspace(1) %aliased, !amdgpu.noclobber !{}
      %4 = load i32, ptr addrspace(1) %aliased, !invariant.load !{}
      %5 = load i32, ptr addrspace(4) %constant
      %6 = load volatile i32, ptr addrspace(1) %p
      ret void
    })";
  const auto unclobbered = [&](std::string_view definition) {
    std::string marks;
    for (const ir::MemoryAccess access :
         Translated(fmt::format("{}{}", definition, kLoads)).accesses(ir::Op::Load))
      marks += access.isUnclobbered ? 'y' : 'n';
    return marks;
  };
  EXPECT_EQ(unclobbered("define amdgpu_kernel"), "ynyyyn");
  EXPECT_EQ(unclobbered("define"), "nnnyyn");  // its caller may have written the bytes
}

TEST(Translate, RangesBecomeKnownZeros) {
  const Translated translated(R"(
    define void @f(ptr %p) {
      %1 = load i32, ptr %p, !range !{i32 1, i32 1025}
      %2 = load i32, ptr %p, !range !{i32 -1, i32 4}
      ret void
    })");
  const ir::Function& fn = translated.first();
  EXPECT_EQ(fn.info(fn.entry().insts[1]->def()).facts.leadingZeros, 21);
  EXPECT_EQ(fn.info(fn.entry().insts[2]->def()).facts.leadingZeros, 0);
}

TEST(Translate, AtomicsKeepOrderingAndScope) {
  const Translated translated(R"(
    define void @f(ptr addrspace(1) %p) {
      %1 = atomicrmw uinc_wrap ptr addrspace(1) %p, i32 1 syncscope("agent-one-as") release
      %2 = cmpxchg ptr addrspace(1) %p, i32 0, i32 1 syncscope("wavefront") release acquire
      fence syncscope("workgroup") acquire, !mmra !{!"amdgpu-synchronize-as", !"local"}
      fence seq_cst
      ret void
    })");
  const ir::MemoryAccess update = translated.accesses(ir::Op::AtomicRmw).at(0);
  EXPECT_EQ(update.atomicOp, AtomicOp::IncWrap);
  EXPECT_EQ(update.scope, Scope::Device);
  EXPECT_TRUE(update.ordersOwnSpaceOnly);
  const ir::MemoryAccess exchange = translated.accesses(ir::Op::AtomicCmpXchg).at(0);
  EXPECT_EQ(exchange.ordering, Ordering::AcquireRelease);
  EXPECT_EQ(exchange.scope, Scope::Subgroup);
  const std::vector<ir::MemoryAccess> fences = translated.accesses(ir::Op::Fence);
  EXPECT_EQ(fences.at(0).space, AddressSpace::Local);
  EXPECT_TRUE(fences.at(0).ordersOwnSpaceOnly);
  EXPECT_EQ(fences.at(1).scope, Scope::System);
  EXPECT_FALSE(fences.at(1).ordersOwnSpaceOnly);
}

TEST(Translate, ReadsFunctionAttributes) {
  const Translated translated(R"(
    define amdgpu_kernel void @k() #0 !reqd_work_group_size !{i32 8, i32 4, i32 2} { ret void }
    attributes #0 = {"denormal-fp-math-f32"="ieee" "denormal-fp-math"="preserve-sign,preserve-sign"
        "amdgpu-num-vgpr"="40" "amdgpu-waves-per-eu"="6,8" "amdgpu-no-heap-ptr"})");
  const ir::Attributes& attributes = translated.first().attributes;
  EXPECT_TRUE(attributes.floatMode.keepsDenormals32);
  EXPECT_FALSE(attributes.floatMode.keepsDenormals16And64);
  EXPECT_THAT(attributes.workgroupSize, ElementsAre(8, 4, 2));
  EXPECT_EQ(attributes.maxWorkgroupSize, 64);
  EXPECT_EQ(attributes.maxVgprs, 40);
  EXPECT_EQ(attributes.minWaves, 6);
  EXPECT_EQ(attributes.runtimeServices & (ir::kHeap | ir::kHostcall), ir::kHostcall);
}

TEST(Source, EverySpellingOfAFileGivesTheSameModule) {
  const std::string clean =
      "define i32 @f(ptr addrspace(1) %p) {\n  %r = load i32, ptr addrspace(1) %p\n  ret i32 "
      "%r\n}\n";
  const test::CommandResult bitcode = test::runCommand("llvm-as-22", clean);
  ASSERT_TRUE(bitcode.succeeded) << bitcode.errors;
  const std::string spellings[] = {
      "\xEF\xBB\xBF; \xC3\xA9 (((\r\ndefine i32 @f(ptr addrspace(1) %p) {\r\n\t%r = load i32, ptr "
      "addrspace(1) %p\r\n\tret i32 %r\r\n}",
      "define i32 @f(i32 addrspace(1)* %p) {\n  %r = load i32, i32 addrspace(1)* %p\n  ret i32 "
      "%r\n}",
      bitcode.output,
  };
  for (const std::string& spelling : spellings)
    EXPECT_EQ(Translated(spelling).mir(), Translated(clean).mir());
  EXPECT_THAT(errorOf(bitcode.output.substr(0, 40)).message, HasSubstr("invalid bitcode"));
}

TEST(Source, ErrorsHaveALineOrAFunction) {
  const CompileError syntax = errorOf("define void @f() {\n  ret void\n}\nnonsense\n");
  EXPECT_EQ(syntax.line, 4);
  EXPECT_THAT(errorOf("define i32 @f() {\n %a = add i32 %a, 1\n ret i32 %a\n}\n"
                      "!llvm.module.flags = !{!0}\n!0 = !{i32 2, !\"Debug Info Version\", i32 3}")
                  .message,
              AllOf(HasSubstr("in function 'f'"), HasSubstr("%a = add i32 %a, 1")));
  EXPECT_EQ(errorOf("@g = global " + std::string(100'000, '{')).kind, ErrorKind::OverLimit);
}

TEST(Translate, RefusalsQuoteTheInstructionAndGiveTheCause) {
  struct Refusal {
    std::string_view instruction;
    std::string_view cause;
  };
  const Refusal refusals[] = {
      {"call void %p()", "indirect calls"},
      {R"(call void asm sideeffect "s_nop 0", ""())", "inline assembly"},
      {"call void @external()", "@external has no body"},
      {"call void @llvm.amdgcn.made.up()", "does not exist"},
      {"%r = call i64 @llvm.amdgcn.s.memtime()", "is not supported"},
      {"%r = call i64 @llvm.amdgcn.sffbh.i64(i64 1)", "does not exist for the type s64"},
      {"%r = alloca i32, i32 %n", "the stack cannot grow"},
      {"%r = load fp128, ptr %p", "type fp128"},
      {"%r = fadd bfloat 0xR0000, 0xR0000", "bfloat"},
      {"%r = load i2048, ptr %p", "at most 1024 bits"},
      {"%r = load [100000 x i8], ptr %p", "at most 4096 members"},
      {"%r = load ptr addrspace(7), ptr %p", "address space 7"},
      {"store ptr @f, ptr %p", "address of a function"},
      {"store i32 0, ptr addrspace(1) @writable", "@writable is writable"},
      {"store i32 0, ptr addrspace(3) @initialized", "LDS cannot be initialized"},
      {"%r = load i64, ptr addrspace(4) @pointers", "cannot hold an address"},
      {R"(fence syncscope("galaxy") acquire)", "no sync scope"},
  };
  for (const Refusal& refusal : refusals) {
    const CompileError error = errorOf(fmt::format(
        R"(
        @writable = addrspace(1) global i32 0
        @initialized = addrspace(3) global i32 1
        @pointers = addrspace(4) constant ptr addrspace(1) @writable
        declare void @external()
        declare void @llvm.amdgcn.made.up()
        define void @f(ptr %p, i32 %n) {{
          {}{}
          ret void
        }})",
        refusal.instruction, refusal.instruction.ends_with("%n") ? ", addrspace(5)" : ""));
    EXPECT_THAT(error.message, AllOf(HasSubstr("in function 'f'"), HasSubstr(refusal.instruction),
                                     HasSubstr(refusal.cause)));
    EXPECT_THAT(error.kind, Not(ErrorKind::Internal));
  }
  EXPECT_THAT(errorOf("define amdgpu_gs void @f() { ret void }").message,
              HasSubstr("calling convention amdgpu_gs"));
  EXPECT_THAT(errorOf(R"(
    @llvm.global_ctors = appending global [1 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 1, ptr @f, ptr null}]
    define void @f() { ret void })")
                  .message,
              HasSubstr("nothing would run @llvm.global_ctors"));
  EXPECT_THAT(errorOf(R"(
    define ptr addrspace(4) @f() {
      %p = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
      ret ptr addrspace(4) %p
    }
    !llvm.module.flags = !{!0}
    !0 = !{i32 1, !"amdhsa_code_object_version", i32 400})")
                  .message,
              HasSubstr("code object version 5"));
  EXPECT_THAT(errorOf(R"(define void @f() "amdgpu-num-vgpr"="many" { ret void })").message,
              HasSubstr("needs a number"));
}

}  // namespace
}  // namespace gcnc::llvm_ir
