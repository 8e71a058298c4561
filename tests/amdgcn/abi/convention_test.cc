// Where inputs, results and memory lie. The expected places are those of llc-22.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <string>
#include <vector>

#include "gcnc/amdgcn/abi/machine_op.h"
#include "gcnc/amdgcn/isa/print.h"
#include "gcnc/amdgcn/output/assembly.h"
#include "gcnc/amdgcn/output/elf.h"
#include "gcnc/api/pipeline.h"
#include "gcnc/frontend/llvm/source.h"
#include "gcnc/sim/simulator.h"
#include "gcnc/support/error.h"
#include "gcnc/tests/support/commands.h"

namespace gcnc::abi {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr Chip kSixChips[] = {Chip::Gfx600, Chip::Gfx701,  Chip::Gfx803,
                              Chip::Gfx900, Chip::Gfx1010, Chip::Gfx1030};

class Compiled {
 public:
  Compiled(std::string_view text, Chip chip, Os os, bool stopsAfterLowering = true)
      : source_(text), target_(chip), os_(os) {
    ir::Module& module = workspace_.newModule();
    llvm_ir::translate(source_.module(), module, workspace_.scratch());
    try {
      functions_ = workspace_.compile(
          module, target_, {.os = os, .verifies = true},
          {.last = stopsAfterLowering ? &api::passNamed("lower-convention") : nullptr});
    } catch (const CompileError& error) {
      throw std::runtime_error(error.message);  // which the test framework can print
    }
  }

  const PassContext& first() const { return *functions_[0]; }
  size_t count() const { return functions_.size(); }
  const Frame& frame() const { return first().frame; }
  std::string assembly() const { return output::writeAssembly({functions_, target_, os_}); }
  std::vector<uint8_t> object() {
    return output::writeElf({functions_, target_, os_}, workspace_.scratch());
  }

  // Such as "s2 v[0:1] -> v0".
  std::string registers() const {
    std::string inputs;
    std::string results;
    for (const ir::Block* block : first().fn.blocks) {
      for (const ir::Inst* inst : block->insts) {
        for (const ir::Operand& use : inst->uses()) {
          if (use.reg != 0) (use.isRegister() ? inputs : results) += " " + nameOf(regOf(use));
        }
      }
    }
    return (inputs + " ->" + results).substr(1);
  }
  std::string nameOf(isa::Reg reg) const { return isa::toString(reg, target_.gen); }

 private:
  llvm_ir::Source source_;
  isa::Target target_;
  Os os_;
  api::Workspace workspace_;
  std::span<const PassContext* const> functions_;
};

std::string registersOf(std::string_view text, Chip chip = Chip::Gfx900, Os os = Os::None) {
  return Compiled(text, chip, os).registers();
}

std::string errorOf(std::string_view text, Chip chip = Chip::Gfx900, Os os = Os::Amdhsa) {
  try {
    Compiled(text, chip, os, false);
  } catch (const std::runtime_error& error) {
    return error.what();
  }
  return "no error";
}

std::string returnsSecond(std::string_view type) {
  return fmt::format("define {0} @f({0} %a, {0} %b) {{ ret {0} %b }}", type);
}

TEST(Convention, ValuesTakeLlvmsNumberOfRegisters) {
  EXPECT_EQ(registersOf(returnsSecond("<3 x i16>")), "v2 v3 -> v0 v1");
  EXPECT_EQ(registersOf(returnsSecond("<3 x i16>"), Chip::Gfx600), "v3 v4 v5 -> v0 v1 v2");
  EXPECT_EQ(registersOf(returnsSecond("<4 x i8>")), "v4 v5 v6 v7 -> v0 v1 v2 v3");
  EXPECT_EQ(registersOf(returnsSecond("<2 x i1>")), "v2 v3 -> v0 v1");
  EXPECT_EQ(registersOf(returnsSecond("i65")), "v3 v4 v5 -> v0 v1 v2");
  EXPECT_EQ(registersOf(returnsSecond("{i8, double}")), "v3 v[4:5] -> v0 v1 v2");
  EXPECT_EQ(registersOf("define i64 @f(i32 inreg %a, i64 inreg %b) { ret i64 %b }"),
            "s17 s18 -> v0 v1");
}

TEST(Convention, ShaderArgumentsStartAtS2UnderMesa) {
  constexpr std::string_view kShader = R"(
    define amdgpu_vs {i32, float} @f(i32 inreg %a, float %x, float %y) {
      %1 = insertvalue {i32, float} poison, i32 %a, 0
      %2 = insertvalue {i32, float} %1, float %y, 1
      ret {i32, float} %2
    })";
  EXPECT_EQ(registersOf(kShader, Chip::Gfx900, Os::Mesa3d), "s2 v1 -> s0 v0");
  EXPECT_EQ(registersOf(kShader, Chip::Gfx900, Os::Amdpal), "s0 v1 -> s0 v0");
  EXPECT_EQ(Compiled(kShader, Chip::Gfx900, Os::None).frame().ending, Ending::FallThrough);
}

TEST(Convention, UnreadPixelInputsGiveUpTheirRegisters) {
  const auto shader = [](std::string_view read, unsigned reserved) {
    return Compiled(fmt::format(R"(
      define amdgpu_ps float @f(<2 x float> %sample, <2 x float> %center, <2 x float>, <3 x float>,
          <2 x float>, <2 x float> %linear, <2 x float>, float, float %x, float, float, float %w)
          "InitialPSInputAddr"="{}" {{
        %i = extractelement <2 x float> %center, i32 0
        %j = extractelement <2 x float> %linear, i32 0
        ret float {}
      }})",
                                reserved, read),
                    Chip::Gfx900, Os::None);
  };
  const auto summary = [](const Compiled& compiled) {
    const SystemInputs& inputs = compiled.frame().inputs;
    return fmt::format("{} addr {:#x} ena {:#x}", compiled.registers(), inputs.pixelInputAddr,
                       inputs.pixelInputEna);
  };
  EXPECT_EQ(summary(shader("%i", 0)), "v[0:1] -> v0 addr 0x2 ena 0x2");
  EXPECT_EQ(summary(shader("%j", 0x3)), "v[4:5] -> v0 addr 0x23 ena 0x20");
  // Some barycentrics must be loaded, and for W perspective ones.
  EXPECT_EQ(summary(shader("%x", 0)), "v2 -> v0 addr 0x101 ena 0x101");
  EXPECT_EQ(summary(shader("%x", 0x20)), "v2 -> v0 addr 0x120 ena 0x120");
  EXPECT_EQ(summary(shader("%w", 0x20)), "v4 -> v0 addr 0x821 ena 0x801");
}

constexpr std::string_view kReadsIds = R"(
  define amdgpu_kernel void @k(ptr addrspace(1) %out) {
    %y = call i32 @llvm.amdgcn.workitem.id.y()
    %z = call i32 @llvm.amdgcn.workgroup.id.z()
    store i32 %y, ptr addrspace(1) %out
    store volatile i32 %z, ptr addrspace(1) %out
    store volatile i32 %y, ptr addrspace(1) %out
    ret void
  })";

TEST(Convention, AKernelEnablesWhatItReads) {
  const Compiled kernel(kReadsIds, Chip::Gfx900, Os::Amdhsa);
  EXPECT_EQ(kernel.registers(), "v1 s7 s[4:5] ->");
  EXPECT_EQ(kernel.frame().inputs.userSgprCount, 6);
  EXPECT_EQ(kernel.frame().inputs.lastWorkitemId, 1);
  EXPECT_THAT(kernel.frame().inputs.hasWorkgroupId, ElementsAre(true, false, true));
  EXPECT_EQ(kernel.frame().inputSgprs, 9);
}

TEST(Convention, WithoutADescriptorAKernelHasLlvmsInputs) {
  EXPECT_EQ(registersOf(kReadsIds, Chip::Gfx900, Os::None), "v1 s10 s[4:5] ->");
  EXPECT_EQ(registersOf(kReadsIds, Chip::Gfx900, Os::Mesa3d), "v1 s16 s[8:9] ->");
}

TEST(Convention, AnIdOnAnAxisOfOneIsZero) {
  std::string text(kReadsIds);
  text.insert(text.find('{'), "!reqd_work_group_size !{i32 64, i32 1, i32 1} ");
  EXPECT_EQ(registersOf(text, Chip::Gfx900, Os::Amdhsa), "s7 s[4:5] ->");
}

TEST(Convention, KernelArgumentsLieWhereLlvmPutsThem) {
  constexpr std::string_view kKernel = R"(
    define amdgpu_kernel void @k(i1, i16, <3 x i8>, i64, i8, <3 x i32>, i24, {i8, double}, i128,
        ptr addrspace(3), ptr addrspace(4) byref([3 x i16]) align 32, half) "amdgpu-no-implicitarg-ptr" {
      ret void
    })";
  const test::CommandResult llvm = test::runCommand(
      "llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 | grep -E '[.](offset|size):' | tr -dc "
      "'0-9\\n'",
      kKernel);
  const Compiled kernel(kKernel, Chip::Gfx900, Os::Amdhsa);
  std::string ours;
  for (const KernelArgument& argument : kernel.frame().kernelArguments.declared)
    ours += fmt::format("{}\n{}\n", argument.offset, argument.bytes);
  EXPECT_EQ(ours, llvm.output);
  EXPECT_EQ(Compiled(kKernel, Chip::Gfx900, Os::None).frame().kernelArguments.declared[3].offset,
            36 + 8);
}

TEST(Convention, ManyArgumentsAreLoadedWhereTheyAreNeeded) {
  const auto loadsInEntry = [](unsigned dwords) {
    const Compiled kernel(fmt::format(R"(
      define amdgpu_kernel void @k(i1 %c, ptr addrspace(1) %out, <{0} x i32> %data) {{
        br i1 %c, label %then, label %end
      then:
        store <{0} x i32> %data, ptr addrspace(1) %out
        br label %end
      end:
        ret void
      }})",
                                      dwords),
                          Chip::Gfx900, Os::Amdhsa);
    return std::ranges::count(kernel.first().fn.entry().insts, ir::Op::Load, &ir::Inst::op);
  };
  EXPECT_EQ(loadsInEntry(4), 3);
  EXPECT_EQ(loadsInEntry(32), 1);
}

TEST(Convention, RegisterLimitsFollowAttributesDownToTheFloor) {
  const auto limits = [](std::string_view attributes, Chip chip = Chip::Gfx900) {
    const Compiled kernel(
        fmt::format("define amdgpu_kernel void @k() {} {{ ret void }}", attributes), chip,
        Os::Amdhsa);
    return std::pair<int, int>(kernel.frame().vgprLimit, kernel.frame().sgprLimit);
  };
  EXPECT_EQ(limits(""), std::pair(64, 102));  // 1,024 lanes must fit
  EXPECT_EQ(limits(R"("amdgpu-flat-work-group-size"="1,256")"), std::pair(256, 102));
  EXPECT_EQ(limits(R"("amdgpu-waves-per-eu"="10")"), std::pair(24, 76));
  EXPECT_EQ(limits(R"("amdgpu-num-vgpr"="40" "amdgpu-num-sgpr"="48")", Chip::Gfx600),
            std::pair(40, 46));
  EXPECT_EQ(limits(R"("amdgpu-num-vgpr"="1" "amdgpu-num-sgpr"="1")"), std::pair(24, 6 + 24));
}

constexpr std::string_view kNamesLds = R"(
  @small = addrspace(3) global i8 poison
  @large = addrspace(3) global [8 x double] poison
  @unused = addrspace(3) global [100 x i32] poison
  @dynamic = external addrspace(3) global [0 x i8], align 32
  define void @helper(ptr addrspace(1) %out) {
    store volatile ptr addrspace(3) @small, ptr addrspace(1) %out
    %p = getelementptr i32, ptr addrspace(1) %out, i64 1
    store ptr addrspace(3) @dynamic, ptr addrspace(1) %p
    %q = getelementptr i32, ptr addrspace(1) %out, i64 2
    store ptr addrspace(3) @large, ptr addrspace(1) %q
    ret void
  })";

TEST(Convention, RefusesWhatTheChipOrTheStageLacks) {
  EXPECT_THAT(errorOf(kNamesLds), HasSubstr("cannot name LDS"));
  constexpr std::string_view kLargeLds = R"(
    @lds = addrspace(3) global [40000 x i8] poison
    define amdgpu_kernel void @k() { store volatile i8 0, ptr addrspace(3) @lds  ret void })";
  EXPECT_THAT(errorOf(kLargeLds, Chip::Gfx600),
              HasSubstr("40000 bytes of LDS, but gfx600 has 32768"));
  EXPECT_THAT(errorOf(R"(define amdgpu_kernel void @k() {
      %p = alloca [200000 x i8], addrspace(5)
      store volatile i8 0, ptr addrspace(5) %p  ret void })"),
              HasSubstr("bytes of scratch memory"));
  EXPECT_THAT(errorOf(R"(define ptr @f(ptr addrspace(3) %p) {
      %r = addrspacecast ptr addrspace(3) %p to ptr  ret ptr %r })",
                      Chip::Gfx600),
              HasSubstr("they start at gfx7"));
  EXPECT_THAT(errorOf(R"(define amdgpu_ps i32 @f() {
      %r = call i32 @llvm.amdgcn.workgroup.id.x()  ret i32 %r })",
                      Chip::Gfx900, Os::None),
              HasSubstr("this stage has no such input"));
  EXPECT_THAT(errorOf("define amdgpu_vs void @f(<200 x i32> inreg %a) { ret void }", Chip::Gfx900,
                      Os::None),
              HasSubstr("more than the 102 SGPRs"));
}

// Runs one lane of @k, whose first argument is the buffer that this returns.
std::vector<uint32_t> run(std::span<const uint8_t> object, size_t dwords,
                          const std::vector<uint8_t>& moreArguments = {}) {
  const absl::StatusOr<sim::Program> program = sim::Program::loadObject(object);
  EXPECT_TRUE(program.ok()) << program.status();
  if (!program.ok()) return {};
  sim::Memory memory;
  const uint64_t out = memory.allocate(dwords * 4);
  sim::Dispatch dispatch{.kernel = "k", .arguments = sim::Arguments::of(out)};
  dispatch.arguments.add(std::as_bytes(std::span(moreArguments)), 1);
  const auto result = program->run(memory, dispatch);
  EXPECT_TRUE(result.ok()) << result.status();
  return memory.download<uint32_t>(out);
}

TEST(ConventionOnSimulator, LdsVariablesArePackedAndDynamicLdsFollows) {
  Compiled module(std::string(kNamesLds) + R"(
    define amdgpu_kernel void @k(ptr addrspace(1) %out) {
      call void @helper(ptr addrspace(1) %out)
      ret void
    })",
                  Chip::Gfx900, Os::Amdhsa, false);
  ASSERT_EQ(module.count(), 1);
  EXPECT_EQ(module.frame().ldsBytes, 96);
  EXPECT_THAT(run(module.object(), 3), ElementsAre(64, 96, 0));
}

TEST(ConventionOnSimulator, KernelArgumentsOfEverySizeArrive) {
  constexpr std::string_view kKernel = R"(
    define amdgpu_kernel void @k(ptr addrspace(1) %out, i8 %a, i1 %b, i16 %c, <3 x i8> %d,
        <3 x i16> %e, {i8, i16} %f, ptr addrspace(4) byref(i32) %g) {
      %a1 = zext i8 %a to i32
      %b1 = zext i1 %b to i32
      %c1 = zext i16 %c to i32
      %d0 = bitcast <3 x i8> %d to i24
      %d1 = zext i24 %d0 to i32
      %e0 = extractelement <3 x i16> %e, i32 2
      %e1 = zext i16 %e0 to i32
      %f0 = extractvalue {i8, i16} %f, 1
      %f1 = zext i16 %f0 to i32
      %g1 = load i32, ptr addrspace(4) %g
      %1 = insertvalue [7 x i32] poison, i32 %a1, 0
      %2 = insertvalue [7 x i32] %1, i32 %b1, 1
      %3 = insertvalue [7 x i32] %2, i32 %c1, 2
      %4 = insertvalue [7 x i32] %3, i32 %d1, 3
      %5 = insertvalue [7 x i32] %4, i32 %e1, 4
      %6 = insertvalue [7 x i32] %5, i32 %f1, 5
      %7 = insertvalue [7 x i32] %6, i32 %g1, 6
      store [7 x i32] %7, ptr addrspace(1) %out
      ret void
    })";
  std::vector<uint8_t> bytes(24);
  std::iota(bytes.begin(), bytes.end(), 0);
  for (const Chip chip : kSixChips) {
    EXPECT_THAT(run(Compiled(kKernel, chip, Os::Amdhsa, false).object(), 7, bytes),
                ElementsAre(0, 1, 0x0302, 0x060504, 0x0d0c, 0x1312, 0x17161514));
  }
}

TEST(ConventionOnSimulator, FlatPointersReachEverySpaceAndKeepNull) {
  constexpr std::string_view kKernel = R"(
    @lds = addrspace(3) global i32 poison
    @table = addrspace(4) constant [2 x i32] [i32 10, i32 20]
    define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %one, ptr addrspace(3) %null) {
    start:
      %stack = alloca [2 x i32], addrspace(5)
      %private = addrspacecast ptr addrspace(5) %stack to ptr
      %0 = insertelement <3 x ptr> <ptr addrspacecast (ptr addrspace(3) @lds to ptr), ptr null, ptr null>, ptr %private, i32 1
      %p = extractelement <3 x ptr> %0, i32 %one
      %zero = sub i32 %one, 1
      %l = extractelement <3 x ptr> %0, i32 %zero
      %entry = getelementptr i32, ptr addrspacecast (ptr addrspace(4) @table to ptr), i32 %one
      %twenty = load i32, ptr %entry
      store volatile i32 %twenty, ptr %p
      store volatile i32 7, ptr %l
      %a = load volatile i32, ptr addrspace(5) %stack
      %back = addrspacecast ptr %l to ptr addrspace(3)
      %b = load volatile i32, ptr addrspace(3) %back
      %isShared = call i1 @llvm.amdgcn.is.shared(ptr %l)
      %isPrivate = call i1 @llvm.amdgcn.is.private(ptr %l)
      %kinds = select i1 %isPrivate, i1 false, i1 %isShared
      %c = zext i1 %kinds to i32
      %flatNull = addrspacecast ptr addrspace(3) %null to ptr
      %privateNull = addrspacecast ptr %flatNull to ptr addrspace(5)
      %r1 = insertvalue {i32, i32, i32, ptr addrspace(5), ptr} poison, i32 %a, 0
      %r2 = insertvalue {i32, i32, i32, ptr addrspace(5), ptr} %r1, i32 %b, 1
      %r3 = insertvalue {i32, i32, i32, ptr addrspace(5), ptr} %r2, i32 %c, 2
      %r4 = insertvalue {i32, i32, i32, ptr addrspace(5), ptr} %r3, ptr addrspace(5) %privateNull, 3
      %r5 = insertvalue {i32, i32, i32, ptr addrspace(5), ptr} %r4, ptr %flatNull, 4
      store {i32, i32, i32, ptr addrspace(5), ptr} %r5, ptr addrspace(1) %out
      ret void
    })";
  for (const Chip chip : std::span(kSixChips).subspan(1)) {
    EXPECT_THAT(run(Compiled(kKernel, chip, Os::Amdhsa, false).object(), 6,
                    {1, 0, 0, 0, 255, 255, 255, 255}),
                ElementsAre(20, 7, 1, 0xffffffff, 0, 0));
  }
}

// The caller has a stack of its own, and keeps values in preserved registers across the calls.
// No argument is `inreg`: llc-22 passes that in s0, although its own callees read it from s16.
constexpr std::string_view kCaller = R"(
  declare hidden {i32, half, <3 x i16>} @mixed(i32, half, <3 x i16>, i8 signext, <26 x i32>, i32,
      ptr addrspace(5) byval([2 x i32]))
  declare hidden [40 x i32] @many(i32)
  define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %one) {
    %pair = alloca [2 x i32], addrspace(5)
    store [2 x i32] [i32 100, i32 2000], ptr addrspace(5) %pair
    %r = call {i32, half, <3 x i16>} @mixed(i32 %one, half 1.5, <3 x i16> <i16 1, i16 2, i16 3>,
        i8 signext -4, <26 x i32> splat (i32 30), i32 50000, ptr addrspace(5) byval([2 x i32]) %pair)
    %m = call [40 x i32] @many(i32 %one)
    %last = extractvalue [40 x i32] %m, 39
    store {i32, half, <3 x i16>} %r, ptr addrspace(1) %out
    %p = getelementptr i32, ptr addrspace(1) %out, i64 4
    store i32 %last, ptr addrspace(1) %p
    ret void
  })";
constexpr std::string_view kCallees = R"(
  define {i32, half, <3 x i16>} @mixed(i32 %one, half %h, <3 x i16> %v, i8 signext %small,
      <26 x i32> %filler, i32 %onStack, ptr addrspace(5) byval([2 x i32]) %pair) {
    %own = alloca [4 x i32], align 64, addrspace(5)
    %slot = getelementptr i32, ptr addrspace(5) %own, i32 %one
    store volatile i32 %onStack, ptr addrspace(5) %slot
    %a = load volatile i32, ptr addrspace(5) %slot
    %second = getelementptr i32, ptr addrspace(5) %pair, i32 %one
    %b = load i32, ptr addrspace(5) %second
    %c = sext i8 %small to i32
    %d = extractelement <26 x i32> %filler, i32 25
    %address = ptrtoint ptr addrspace(5) %own to i32
    %misalignment = urem i32 %address, 64
    %id = call i32 @llvm.amdgcn.workitem.id.y()
    %s1 = add i32 %a, %b
    %s2 = add i32 %s1, %c
    %s3 = add i32 %s2, %d
    %s4 = add i32 %s3, %misalignment
    %sum = add i32 %s4, %id
    %twice = fadd half %h, %h
    %next = add <3 x i16> %v, splat (i16 1)
    %1 = insertvalue {i32, half, <3 x i16>} poison, i32 %sum, 0
    %2 = insertvalue {i32, half, <3 x i16>} %1, half %twice, 1
    %3 = insertvalue {i32, half, <3 x i16>} %2, <3 x i16> %next, 2
    ret {i32, half, <3 x i16>} %3
  }
  define [40 x i32] @many(i32 %x) {
    %r = insertvalue [40 x i32] zeroinitializer, i32 %x, 39
    ret [40 x i32] %r
  })";

TEST(ConventionOnSimulator, LlvmsCodeCallsOurs) {
  for (const Chip chip : kSixChips) {
    const std::string flags = fmt::format("-mcpu={}", isa::chipInfo(chip).name);
    SCOPED_TRACE(flags);
    const std::vector<uint8_t> ours = Compiled(kCallees, chip, Os::Amdhsa, false).object();
    test::writeTemporary("ours.o", {reinterpret_cast<const char*>(ours.data()), ours.size()});
    const test::CommandResult linked = test::runCommand(
        fmt::format("llc-22 -mtriple=amdgcn-amd-amdhsa {} -amdhsa-code-object-version=5 "
                    "-amdgpu-assume-external-call-stack-size=1024 -filetype=obj -o theirs.o && "
                    "ld.lld-22 -r theirs.o ours.o -o linked.o && cat linked.o",
                    flags),
        kCaller);
    ASSERT_TRUE(linked.succeeded) << linked.errors;
    EXPECT_THAT(run({reinterpret_cast<const uint8_t*>(linked.output.data()), linked.output.size()},
                    5, {1, 0, 0, 0}),
                ElementsAre(50000 + 2000 - 4 + 30, 0x4200, 0x00030002, 4, 1));
  }
}

TEST(HardwareConfig, PacksTheRegistersAsLlvmDoes) {
  constexpr std::string_view kShaders = "define amdgpu_{} void @f(i32 inreg, float) {{ ret void }}";
  const auto rsrc1 = [&](std::string_view stage, Chip chip) {
    return Compiled(fmt::format(fmt::runtime(kShaders), stage), chip, Os::Amdpal, false)
        .first()
        .config.rsrc1;
  };
  EXPECT_EQ(rsrc1("ps", Chip::Gfx600), 0x002f0000);
  EXPECT_EQ(rsrc1("ps", Chip::Gfx1030), 0x022f0000);
  EXPECT_EQ(rsrc1("cs", Chip::Gfx1030), 0xe02f0000);
}

TEST(HardwareConfig, SaysWhatLimitsOccupancy) {
  const Compiled kernel(R"(
    @lds = addrspace(3) global [32768 x i8] poison
    define amdgpu_kernel void @k() "amdgpu-flat-work-group-size"="1,256" {
      store volatile i8 0, ptr addrspace(3) @lds
      ret void
    })",
                        Chip::Gfx900, Os::Amdhsa, false);
  const HardwareConfig& config = kernel.first().config;
  EXPECT_EQ(config.waves, 2);
  EXPECT_EQ(config.limit, OccupancyLimit::Lds);
  EXPECT_EQ(rsrc2::kLdsBlocks.get(config.rsrc2), 64);
  EXPECT_EQ(
      rsrc2::kLdsBlocks.get(describeKernel(kernel.frame(), config, kernel.first().target).rsrc2),
      0);
}

TEST(ScratchSetup, FindsTheAddressAsEachOsProvidesIt) {
  const auto prologue = [](std::string_view stage, Os os, Chip chip) {
    const Compiled shader(fmt::format("define amdgpu_{} void @f(i32 inreg) {{ ret void }}", stage),
                          chip, os);
    std::string text;
    for (const isa::Instruction& inst : shader.frame().scratchPrologue)
      text += isa::toString(inst, shader.first().target) + "; ";
    return text;
  };
  EXPECT_EQ(
      prologue("ps", Os::None, Chip::Gfx600),
      "s_mov_b32 s4, SCRATCH_RSRC_DWORD0; s_mov_b32 s5, SCRATCH_RSRC_DWORD1; s_mov_b32 s6, -1; "
      "s_mov_b32 s7, 0xe8f000; s_add_u32 s4, s4, s1; s_addc_u32 s5, s5, 0; ");
  EXPECT_EQ(prologue("ps", Os::Mesa3d, Chip::Gfx1030),
            "s_load_dwordx2 s[4:5], s[0:1], 0x0; s_mov_b32 s6, -1; s_mov_b32 s7, 0x31c16000; "
            "s_add_u32 s4, s4, s3; s_addc_u32 s5, s5, 0; ");
  EXPECT_EQ(prologue("cs", Os::Amdpal, Chip::Gfx1030),
            "s_getpc_b64 s[4:5]; s_mov_b32 s4, s0; s_load_dwordx4 s[4:7], s[4:5], 0x10; "
            "s_bitset0_b32 s7, 21; s_add_u32 s4, s4, s1; s_addc_u32 s5, s5, 0; ");
}

}  // namespace
}  // namespace gcnc::abi
