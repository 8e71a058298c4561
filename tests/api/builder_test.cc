// Builds shaders through the public API alone, and runs them on the simulator.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <functional>
#include <thread>
#include <utility>
#include <vector>

#include "gcnc/api/gcnc.h"
#include "gcnc/sim/simulator.h"

namespace gcnc {
namespace {

using absl::StatusCode;
using testing::AllOf;
using testing::Each;
using testing::HasSubstr;
using testing::IsEmpty;
using enum IntPredicate;

constexpr Chip kSixChips[] = {Chip::Gfx600, Chip::Gfx701,  Chip::Gfx803,
                              Chip::Gfx900, Chip::Gfx1010, Chip::Gfx1030};
constexpr uint32_t kLanes = 64;
constexpr Type kGlobal = Type::pointer(AddressSpace::Global);
constexpr Type i32 = Type::i32();

template <typename T>
T valueOf(absl::StatusOr<T> result) {
  if (!result.ok()) throw std::runtime_error(result.status().ToString());
  return *std::move(result);
}

// Gives the 32 bits that the lane with this id is to store.
using Body = std::function<Value(Builder&, Value id)>;

Shader kernelOf(const Body& body) {
  Shader shader(Stage::Kernel);
  Builder b(shader);
  const Value id = b.workitemId(0);
  const Value result = body(b, id);
  b.store(result, b.element(b.kernelArgument(kGlobal), id, 4));
  return shader;
}

std::vector<uint32_t> run(const ShaderBinary& binary) {
  sim::Memory memory;
  const uint64_t out = memory.allocate(size_t{kLanes} * 4);
  valueOf(valueOf(sim::Program::load(binary))
              .run(memory,
                   {.grid = {kLanes, 1, 1},
                    .workgroup = {kLanes, 1, 1},
                    .arguments = sim::Arguments::of(out),
                    .userSgprs = {static_cast<uint32_t>(out), static_cast<uint32_t>(out >> 32)}}));
  return memory.download<uint32_t>(out);
}

void expectEverywhere(const Body& body, const std::function<uint32_t(uint32_t id)>& host) {
  std::vector<uint32_t> expected(kLanes);
  for (uint32_t id = 0; id < kLanes; ++id) expected[id] = host(id);
  const Shader shader = kernelOf(body);
  Compiler compiler;
  for (const Chip chip : kSixChips) {
    for (const Optimization level : {Optimization::None, Optimization::Full}) {
      SCOPED_TRACE(testing::Message() << "gfx" << std::hex << static_cast<int>(chip) << ", level "
                                      << static_cast<int>(level));
      const CompileOptions options{
          .chip = chip, .optimization = level, .verifies = true, .workgroupSize = {kLanes, 1, 1}};
      ASSERT_EQ(run(valueOf(compiler.compileShader(shader, options))), expected);
    }
  }
}

uint32_t bitsOf(float number) { return std::bit_cast<uint32_t>(number); }

TEST(Builder, LoopsAndIfsNest) {
  expectEverywhere(
      [](Builder& b, Value id) {
        const Variable n = b.variable(b.add(id, b.i32(1)));
        const Variable steps = b.variable(b.i32(0));
        b.beginLoop();
        b.beginIf(b.icmp(Eq, b.read(n), b.i32(1)));
        b.breakLoop();
        b.endIf();
        b.write(steps, b.add(b.read(steps), b.i32(1)));
        b.beginIf(b.trunc(b.read(n), Type::i1()));
        b.write(n, b.add(b.mul(b.read(n), b.i32(3)), b.i32(1)));
        b.continueLoop();
        b.beginElse();
        b.write(n, b.lshr(b.read(n), b.i32(1)));
        b.endIf();
        b.breakIf(b.icmp(Ugt, b.read(steps), b.i32(100)));
        b.endLoop();
        return b.read(steps);
      },
      [](uint32_t id) {
        uint32_t steps = 0;
        for (uint32_t n = id + 1; n != 1;) {
          const bool isOdd = n % 2 != 0;
          n = isOdd ? 3 * n + 1 : n / 2;
          if (++steps > 100 && !isOdd) break;
        }
        return steps;
      });
}

TEST(Builder, AValueFromBeforeTheFirstBreakOutlivesItsLoop) {
  expectEverywhere(
      [](Builder& b, Value id) {
        const Variable count = b.variable(b.i32(0));
        b.beginLoop();
        const Value square = b.mul(b.read(count), b.read(count));
        b.breakIf(b.icmp(Uge, square, id));
        b.write(count, b.add(b.read(count), b.i32(1)));
        b.endLoop();
        return square;
      },
      [](uint32_t id) { return static_cast<uint32_t>(std::pow(std::ceil(std::sqrt(id)), 2)); });
}

TEST(Builder, LabelsAndPhisMakeAnyGraph) {
  expectEverywhere(
      [](Builder& b, Value id) {
        const Label entry = b.currentLabel();
        const Label loop = b.newLabel();
        const Label done = b.newLabel();
        b.place(loop);
        const Value low = b.phi(i32);
        const Value high = b.phi(i32);
        const Value left = b.phi(i32);
        b.addIncoming(low, high, loop);
        b.addIncoming(low, b.i32(0), entry);
        b.addIncoming(high, b.i32(1), entry);
        b.addIncoming(high, b.add(low, high), loop);
        b.addIncoming(left, id, entry);
        b.addIncoming(left, b.sub(left, b.i32(1)), loop);
        b.branchIf(b.icmp(Eq, left, b.i32(0)), done, loop);
        b.place(done);
        return low;
      },
      [](uint32_t id) {
        uint32_t low = 0;
        for (uint32_t high = 1; id > 0; --id) low = std::exchange(high, low + high);
        return low;
      });
}

TEST(Builder, ReachesEveryKindOfMemory) {
  expectEverywhere(
      [](Builder& b, Value id) {
        const Value table = b.constantTable({3, 1, 4, 1, 5, 9, 2, 6});
        const Value own = b.privateMemory(16);
        const Value shared = b.sharedMemory(kLanes * 4);
        b.fillMemory(own, b.constant(Type::i8(), 7), b.i32(16));
        b.copyMemory(own, table, b.i32(8));
        const Value byte = b.load(Type::i8(), b.element(own, b.urem(id, b.i32(16)), 1));
        b.store(b.zext(byte, i32), b.element(shared, id, 4));
        b.barrier();
        const Value other = b.element(shared, b.sub(b.i32(kLanes - 1), id), 4);
        const Value old = b.atomic(AtomicOp::Add, other, b.i32(10));
        return b.add(old, b.compareExchange(other, b.i32(0), b.i32(0)));
      },
      [](uint32_t id) {
        constexpr uint32_t kBytes[] = {3, 1, 4, 1, 5, 9, 2, 6, 7, 7, 7, 7, 7, 7, 7, 7};
        return 2 * kBytes[(kLanes - 1 - id) % 16] + 10;
      });
}

TEST(Builder, VectorsAndWideIntegersWork) {
  expectEverywhere(
      [](Builder& b, Value id) {
        const Type wide = Type::scalar(96);
        const Value sum = b.add(b.zext(id, wide), b.signedConstant(wide, -32));
        const Value words = b.bitcast(sum, Type::vector(3, i32));
        const Value mixed = b.shuffle(words, b.bitNot(id), {2, 3, 0});
        const Value changed =
            b.insert(mixed, b.sub(b.laneId(), b.urem(id, b.waveSize())), b.i32(2));
        const Builder::Pair carried = b.uaddOverflow(b.extract(changed, 0), b.i32(1));
        const Value pair = b.vector({b.extract(changed, 1), id});
        return b.select(carried.second, b.extract(pair, b.extract(changed, 2)), id);
      },
      [](uint32_t id) { return id < 32 ? ~id : id; });
}

TEST(Builder, FloatConstantsRoundToNearestEven) {
  const std::pair<double, uint32_t> halves[] = {
      {1, 0x3c00},         {-0.0, 0x8000},        {65519, 0x7bff},     {65520, 0x7c00},
      {0x1p-24, 1},        {0x1p-25, 0},          {0x1.8p-24, 2},      {0x1.002p0, 0x3c00},
      {0x1.006p0, 0x3c02}, {0x1.ffep-15, 0x0400}, {-INFINITY, 0xfc00}, {NAN, 0x7e00}};
  for (const auto& [number, bits] : halves) {
    const Shader shader = kernelOf(
        [&](Builder& b, Value) { return b.zext(b.floatConstant(Type::f16(), number), i32); });
    EXPECT_THAT(run(valueOf(compileShader(shader, {.chip = Chip::Gfx900}))), Each(bits)) << number;
  }
}

TEST(Builder, FloatFlagsApplyFromWhereTheyAreSet) {
  const auto assembly = [](bool allowsContraction) {
    Shader shader(Stage::Pixel);
    Builder b(shader);
    const Value x = b.vgprArgument(Type::f32());
    b.setFloatFlags({.allowContraction = allowsContraction});
    b.ret({b.fadd(b.fmul(x, x), x)});
    return valueOf(compileShader(shader, {.chip = Chip::Gfx1030, .wantsAssembly = true})).assembly;
  };
  EXPECT_THAT(assembly(false), HasSubstr("v_mul_f32"));
  EXPECT_THAT(assembly(true), HasSubstr("v_fma"));
}

TEST(Compiler, AShaderPartTakesAndLeavesNamedRegisters) {
  Shader shader(Stage::Pixel);
  Builder b(shader);
  const Value scale = b.sgprArgument(Type::f32(), 3);
  const Value x = b.vgprArgument(Type::f32(), 1);
  b.ret({{b.fmul(x, scale), Bank::Vgpr, 5}, {scale, Bank::Sgpr}});
  for (const Chip chip : kSixChips) {
    const ShaderBinary binary = valueOf(compileShader(shader, {.chip = chip, .verifies = true}));
    EXPECT_EQ(binary.config.userSgprs, 4);
    sim::Memory memory;
    const sim::WaveInputs inputs{.sgprs = {0, 0, 0, bitsOf(3), 0}, .vgprs = {{}, {bitsOf(2)}}};
    const sim::WaveOutputs outputs =
        valueOf(valueOf(sim::Program::load(binary)).runWave(memory, inputs));
    EXPECT_EQ(outputs.vgprs.at(5)[0], bitsOf(6));
    EXPECT_EQ(outputs.sgprs.at(0), bitsOf(3));
  }
}

TEST(Compiler, APixelShaderInterpolatesAndExports) {
  Shader shader(Stage::Pixel);
  Builder b(shader);
  b.pixelInput(PixelInput::LinearSample);
  const Value x = b.pixelInput(PixelInput::PositionX);
  const Value smooth = b.interpolate(b.pixelInput(PixelInput::PerspectiveCenter), 0, 1);
  b.exportTo(ExportTarget::color(1), {smooth, b.flatAttribute(1, 0), Value(), x},
             {.done = true, .validMask = true});
  for (const Chip chip : kSixChips) {
    const ShaderBinary binary = valueOf(compileShader(shader, {.chip = chip, .verifies = true}));
    EXPECT_EQ(binary.config.pixelInputAddr, 0x102);
    EXPECT_EQ(binary.config.pixelInputEna, 0x102);
    EXPECT_EQ(binary.config.exportTargets, 0x2);

    sim::Memory memory;
    const sim::Attribute ramp{{{{0, bitsOf(1)}, {0, bitsOf(3)}, {0, bitsOf(9)}}}};
    const sim::Attribute flat{.corners = {{{7}, {8}, {9}}}, .isFlat = true};
    const sim::WaveInputs inputs{.sgprs = {0},
                                 .vgprs = {{bitsOf(0.5)}, {bitsOf(0.25)}, {bitsOf(20.5)}},
                                 .primitives = {{ramp, flat}}};
    const sim::Export color =
        valueOf(valueOf(sim::Program::load(binary)).runWave(memory, inputs)).exports.at(0);
    EXPECT_EQ(color.enabledChannels, 0b1011);
    EXPECT_EQ(color.channels[0][0], bitsOf(4));
    EXPECT_EQ(color.channels[1][0], 7);
    EXPECT_EQ(color.channels[3][0], bitsOf(20.5));
  }
}

TEST(Compiler, AComputeShaderSpillsUnderALimitAndRelocatesItsScratch) {
  constexpr uint32_t kValues = 60;
  Shader shader(Stage::Compute);
  Builder b(shader);
  const Value own = b.element(b.sgprArgument(kGlobal), b.workitemId(0), 4);
  std::vector<Value> values;
  for (uint32_t i = 0; i < kValues; ++i) {
    b.store(b.add(b.workgroupId(0), b.i32(i)), own, {.isVolatile = true});
    values.push_back(b.load(i32, own, {.isVolatile = true}));
  }
  Value sum = b.i32(0);
  for (; !values.empty(); values.pop_back()) {
    sum = b.add(sum, values.back());
    b.store(sum, own, {.isVolatile = true});
  }
  for (const Chip chip : kSixChips) {
    const ShaderBinary binary =
        valueOf(compileShader(shader, {.chip = chip, .verifies = true, .maxVgprs = 24}));
    EXPECT_LE(binary.config.vgprs, 24);
    EXPECT_GT(binary.statistics.spilledVgprs, 0);
    EXPECT_EQ(binary.config.scratchBytesPerWave % 1024, 0);
    EXPECT_EQ(binary.relocations.size(), 2);
    EXPECT_THAT(run(binary), Each(kValues * (kValues - 1) / 2));
  }
  const CompileOptions passesAddress{.chip = Chip::Gfx900, .maxVgprs = 24, .scratchAddressSgpr = 2};
  EXPECT_THAT(valueOf(compileShader(shader, passesAddress)).relocations, IsEmpty());
}

TEST(Compiler, LdexpByZeroOfAnyWidthFlushesDenormals) {
  for (const unsigned bits : {16, 32, 64}) {
    const Shader shader = kernelOf([=](Builder& b, Value id) {
      return b.bitcast(b.ldexp(b.bitcast(id, Type::f32()), b.constant(Type::scalar(bits), 0)), i32);
    });
    const CompileOptions options{.chip = Chip::Gfx900, .keepsDenormals32 = false};
    EXPECT_THAT(run(valueOf(compileShader(shader, options))), Each(0)) << bits;
  }
}

TEST(Compiler, RaisesALimitThatWholeWaveCodeLeavesTooSmallForASample) {
  for (const uint32_t inputCount : {1, 6, 16}) {
    Shader shader(Stage::Vertex);
    Builder b(shader);
    const Value image = b.sgprArgument(Type::vector(8, i32));
    const Value sampler = b.sgprArgument(Type::vector(4, i32));
    Value sum = b.f32(0);
    for (uint32_t i = 0; i < inputCount; ++i) sum = b.fadd(sum, b.vgprArgument(Type::f32()));
    const Value wide = b.reduce(ReduceOp::FAdd, b.fpext(sum, Type::f64()));
    std::vector<Value> parts;
    const auto next = [&] {
      return parts.emplace_back(sum = b.fmul(sum, b.fptrunc(wide, Type::f32())));
    };
    const auto triple = [&] { return b.vector({next(), next(), next()}); };
    const Value texel =
        b.imageSample({.descriptor = image, .dim = ImageDim::D3, .coordinates = triple()},
                      {.sampler = sampler,
                       .gradientsX = triple(),
                       .gradientsY = triple(),
                       .minLevel = next(),
                       .offset = b.i32(1)});
    for (const Value part : parts) sum = b.fadd(sum, b.fmul(part, b.extract(texel, 0U)));
    b.output(ExportTarget::position(0), {b.extract(texel, 0U), b.extract(texel, 1U),
                                         b.extract(texel, 2U), b.fadd(b.extract(texel, 3U), sum)});
    for (const Chip chip : kSixChips) {
      const ShaderBinary binary =
          valueOf(compileShader(shader, {.chip = chip, .verifies = true, .maxVgprs = 24}));
      EXPECT_LE(binary.config.vgprs, inputCount < 16 ? 24 : 28) << inputCount;
    }
  }
}

TEST(Compiler, GivesTheSameBytesWhateverCameBeforeAndInAnyThread) {
  const Shader shader = kernelOf([](Builder& b, Value id) { return b.udiv(b.i32(1000), id); });
  const CompileOptions options{.chip = Chip::Gfx1010, .wantsAssembly = true, .wantsObject = true};
  const ShaderBinary expected = valueOf(compileShader(shader, options));
  const auto compileInTurn = [&] {
    Compiler compiler;
    for (const Chip other : kSixChips) {
      EXPECT_TRUE(compiler.compileShader(shader, {.chip = other}).ok());
      EXPECT_FALSE(
          compiler.compileShader(shader, {.chip = other, .reservedLdsBytes = 1 << 20}).ok());
      EXPECT_TRUE(valueOf(compiler.compileShader(shader, options)) == expected);
    }
  };
  const std::jthread thread(compileInTurn);
  compileInTurn();
}

TEST(Compiler, RefusesBadOptions) {
  Shader shader(Stage::Compute);
  const auto statusOf = [&](const CompileOptions& options) {
    return compileShader(shader, options).status();
  };
  EXPECT_THAT(statusOf({}).ToString(), HasSubstr("set CompileOptions::chip"));
  EXPECT_THAT(statusOf({.chip = static_cast<Chip>(0x908)}).ToString(),
              HasSubstr("use one of gfx600"));
  EXPECT_EQ(statusOf({.chip = Chip::Gfx900, .waveSize = 32}).code(), StatusCode::kUnimplemented);
  EXPECT_EQ(statusOf({.chip = Chip::Gfx900, .workgroupSize = {64, 64, 1}}).code(),
            StatusCode::kInvalidArgument);
  EXPECT_EQ(statusOf({.chip = Chip::Gfx900, .workgroupSize = {64}}).code(),
            StatusCode::kInvalidArgument);
  EXPECT_EQ(statusOf({.chip = Chip::Gfx900, .reservedLdsBytes = 65537}).code(),
            StatusCode::kResourceExhausted);
  const Shader taken = std::move(shader);
  EXPECT_THAT(statusOf({.chip = Chip::Gfx900}).ToString(), HasSubstr("moved from"));
}

TEST(Compiler, RefusesSystemSgprsAfterTooManyUserSgprs) {
  for (const int first : {14, 18}) {
    Shader shader(Stage::Compute);
    Builder b(shader);
    b.store(b.workgroupId(0), b.sgprArgument(kGlobal, first));
    EXPECT_EQ(compileShader(shader, {.chip = Chip::Gfx900}).status().code(),
              first == 14 ? StatusCode::kOk : StatusCode::kResourceExhausted);
  }
}

TEST(Builder, TheFirstMisuseComesBackFromTheCompiler) {
  Shader otherShader(Stage::Compute);
  const Value foreign = Builder(otherShader).i32(1);
  struct Misuse {
    std::function<void(Builder&, Value x, Value condition)> commit;
    std::string message;
  };
  const Misuse misuses[] = {
      {[](Builder& b, Value x, Value c) { b.add(x, c); },
       "instruction 3 (G_ADD): operand 2 is s1, but must be s32"},
      {[](Builder& b, Value x, Value) { b.fadd(x, Value()); }, "a default Value"},
      {[&](Builder& b, Value x, Value) { b.mul(x, foreign); }, "a value of another shader"},
      {[](Builder& b, Value x, Value) { b.zext(x, Type::i16()); }, "wider than the operand"},
      {[](Builder& b, Value x, Value) { b.trunc(x, Type::scalar(0)); }, "no valid type"},
      {[](Builder& b, Value, Value) { b.constant(Type::scalar(5000), 0); },
       "the type is not valid"},
      {[](Builder& b, Value x, Value) { b.load(i32, x); }, "must be a pointer"},
      {[](Builder& b, Value x, Value) { b.store(x, b.constantTable({1, 2, 3, 4})); }, "constant"},
      {[](Builder& b, Value, Value) { b.sharedMemory(4, 3); }, "not a power of two"},
      {[](Builder& b, Value x, Value) { b.extract(b.vector({x, x}), 2); }, "has no element 2"},
      {[](Builder& b, Value x, Value) { b.swizzle(x, 1 << 16); }, "must be 0 to 65535"},
      {[](Builder& b, Value x, Value) { b.icmp(static_cast<IntPredicate>(99), x, x); },
       "not a predicate"},
      {[](Builder& b, Value, Value) { b.workitemId(3); }, "the axis is 3"},
      {[](Builder& b, Value, Value) { b.kernelArgument(i32); }, "this stage has"},
      {[](Builder& b, Value, Value) { b.pixelInput(PixelInput::FrontFace); },
       "only a Pixel shader"},
      {[](Builder& b, Value x, Value c) { b.write(b.variable(x), c); }, "must be s32"},
      {[](Builder& b, Value, Value) { b.read(Variable()); }, "the variable is not"},
      {[](Builder& b, Value x, Value) { b.beginIf(x); }, "the condition is s32"},
      {[](Builder& b, Value, Value c) { b.beginIf(c); }, "an endIf() is missing"},
      {[](Builder& b, Value, Value) { b.endLoop(); }, "endLoop() does not match"},
      {[](Builder& b, Value, Value c) { b.beginIf(c), b.breakLoop(); }, "outside every loop"},
      {[](Builder& b, Value, Value c) { b.beginIf(c), b.beginElse(), b.beginElse(); },
       "an else already"},
      {[](Builder& b, Value x, Value c) {
         b.beginIf(c);
         const Value inner = b.add(x, x);
         b.endIf();
         b.ret({inner});
       },
       "does not dominate"},
      {[](Builder& b, Value x, Value c) { b.beginIf(c), b.ret({x}), b.endIf(); },
       "must end with ret()"},
      {[](Builder& b, Value x, Value) { b.ret({x}), b.ret(); }, "an earlier ret() has 1"},
      {[](Builder& b, Value x, Value) { b.ret({{x, Bank::Vgpr, 1}, {x, Bank::Vgpr, 1}}); },
       "two results share v1"},
      {[](Builder& b, Value, Value) { b.branch(b.newLabel()); }, "never placed"},
      {[](Builder& b, Value, Value) { b.place(b.currentLabel()); }, "placed already"},
      {[](Builder& b, Value, Value) { b.phi(i32); }, "a phi must come first"},
      {[](Builder& b, Value, Value) { b.place(b.newLabel()), b.phi(i32); }, "needs addIncoming()"},
  };
  for (const Misuse& misuse : misuses) {
    Shader shader(Stage::Compute, "faulty");
    Builder b(shader);
    const Value x = b.vgprArgument(i32);
    misuse.commit(b, x, b.icmp(Eq, x, x));
    const absl::Status status = compileShader(shader, {.chip = Chip::Gfx900}).status();
    EXPECT_EQ(status.code(), StatusCode::kInvalidArgument) << misuse.message;
    EXPECT_THAT(status.ToString(),
                AllOf(HasSubstr("in function 'faulty'"), HasSubstr(misuse.message)));
  }
}

TEST(Compiler, NamesTheInstructionThatTheChipLacks) {
  Shader shader(Stage::Compute);
  Builder b(shader);
  const Value window = b.vgprArgument(Type::i64());
  b.ret({b.qsadPkU16U8(window, b.i32(1), window)});
  const absl::Status status = compileShader(shader, {.chip = Chip::Gfx600}).status();
  EXPECT_EQ(status.code(), StatusCode::kUnimplemented);
  EXPECT_THAT(status.ToString(),
              AllOf(HasSubstr("instruction 3 (llvm.amdgcn.qsad.pk.u16.u8)"), HasSubstr("gfx600")));
  EXPECT_TRUE(compileShader(shader, {.chip = Chip::Gfx701}).ok());
}

absl::Status statusWithinOneGigabyte(const Shader& shader) {
  return Compiler({.maxBytes = 1 << 30}).compileShader(shader, {.chip = Chip::Gfx900}).status();
}

TEST(Limits, IfsMayNestUntilTheirMasksAreLiveForTooLong) {
  const auto nested = [](unsigned depth) {
    Shader shader(Stage::Kernel);
    Builder b(shader);
    const Value out = b.kernelArgument(Type::pointer(AddressSpace::Global));
    for (unsigned n = 0; n < depth; ++n)
      b.beginIf(b.icmp(IntPredicate::Ne, b.workitemId(0), b.i32(n % 1000)));
    for (unsigned n = 0; n < depth; ++n) {
      b.store(b.i32(n), out, {.isVolatile = true});
      b.endIf();
    }
    return statusWithinOneGigabyte(shader);
  };
  EXPECT_EQ(nested(1023), absl::OkStatus());
  EXPECT_THAT(nested(20'000).ToString(), HasSubstr("more than 32000000 dwords are live"));
}

TEST(Limits, OfInstructions) {
  Shader shader(Stage::Kernel);
  Builder b(shader);
  for (unsigned n = 0; n < 2'000'000; ++n) b.executionBarrier();
  EXPECT_THAT(statusWithinOneGigabyte(shader).ToString(), HasSubstr("over 2000000 instructions"));
}

}  // namespace
}  // namespace gcnc
