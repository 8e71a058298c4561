// The C API does what the C++ API does.
#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <gcnc.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <fstream>
#include <memory>
#include <sstream>

#include "gcnc/tests/embedding/samples.h"
#include "tests/embedding/c_shaders.h"
#include "tests/embedding/failing_heap.h"

namespace gcnc::test {
namespace {

using testing::ElementsAreArray;
using testing::HasSubstr;

void buildKernel(Builder b) {
  const Type i32 = Type::i32();
  const Value p = b.kernelArgument(Type::pointer(AddressSpace::Global));
  const Value id = b.workitemId(1);
  const Value group = b.workgroupId(2);
  const Value lane = b.laneId();
  const Value size = b.waveSize();
  b.dispatchPointer();
  b.dispatchId();
  b.queuePointer();
  b.hiddenArgumentPointer();
  const Value five = b.i32(5);
  b.signedConstant(Type::scalar(96), -2);
  b.undefined(Type::vector(3, i32));

  const auto [sum, carry] = b.uaddOverflow(id, group);
  b.reduce(ReduceOp::UMax, id, 8);
  b.select(carry, sum, lane);
  const Value pair = b.vector({id, group});
  b.extract(pair, lane);
  b.shuffle(pair, b.insert(pair, size, lane), {3, 0, 1});

  const Value shared = b.sharedMemory(64, 8);
  const Value own = b.privateMemory(32, 16);
  const Value table = b.constantTable({'a', 'b', 'c', 'd'}, 4);
  b.dynamicSharedMemory(32);
  const Value cell = b.element(p, id, 12);
  b.load(i32, table);
  b.store(lane, cell, {.align = 2, .isVolatile = true});
  b.atomic(AtomicOp::Xor, cell, five, {.ordering = Ordering::Acquire});
  b.compareExchange(shared, id, five, {.scope = Scope::Workgroup});
  b.copyMemory(own, shared, five);
  b.fillMemory(own, b.trunc(lane, Type::i8()), five);
  b.fence(Ordering::Release, Scope::System);
  b.barrier();
  b.executionBarrier();

  const Variable count = b.variable(id);
  b.beginLoop();
  b.breakIf(b.icmp(IntPredicate::Slt, b.read(count), five));
  b.beginIf(carry);
  b.continueLoop();
  b.beginElse();
  b.breakLoop();
  b.endIf();
  b.endLoop();

  const Label start = b.currentLabel();
  const Label side = b.newLabel();
  const Label join = b.newLabel();
  b.branchIf(carry, side, join);
  b.place(side);
  b.branch(join);
  b.place(join);
  const Value phi = b.phi(i32);
  b.addIncoming(phi, id, start);
  b.addIncoming(phi, lane, side);
  b.trap();
}

void buildPixelShader(Builder b) {
  const Value picture = b.sgprArgument(Type::vector(8, Type::f32()));
  const Value four = b.sgprArgument(Type::vector(4, Type::f32()), 12);
  b.primitiveMask();
  const Value u = b.interpolate(b.pixelInput(PixelInput::LinearCenter), 1, 2);
  const Value v = b.flatAttribute(3, 0);
  b.setFloatFlags({.noInfinities = true, .allowContraction = true, .relaxedPrecision = true});
  const Value half = b.f32(0.5);
  const Value dx = b.derivativeX(b.fdiv(u, v), true);
  const Value dy = b.derivativeY(b.sqrt(u));
  b.killIf(b.fcmp(FloatPredicate::Uge, dx, half));
  b.demoteIf(b.isHelper());

  const BufferAddress buffer{four, u, v, half, true};
  b.bufferStore(b.bufferLoad(Type::f32(), buffer), buffer);
  const Value texel = b.bufferLoadFormat(buffer, {DataFormat::X16Y16, NumberFormat::Float});
  b.bufferStoreFormat(texel, buffer, {DataFormat::X8, NumberFormat::Sint});
  b.bufferAtomic(AtomicOp::SMin, buffer, u);
  b.bufferCompareExchange(buffer, u, v);

  const ImageAddress image{picture, ImageDim::D2Array, b.vector({u, v, dy})};
  const Sampling sampling{
      .sampler = four, .bias = dx, .minLevel = half, .offset = v, .compare = dy};
  b.imageStore(b.imageLoad(image), image);
  b.imageAtomic(AtomicOp::Add, image, u);
  b.imageCompareExchange(image, u, v);
  b.imageSize(image);
  b.imageSample(image, sampling);
  b.imageGather(image, sampling, 0);
  b.imageLevel(image, four);
  b.cubeCoordinates(image.coordinates, half);
  b.output(ExportTarget::color(1), {u, Value(), dx, half});
}

void buildShaderPart(Builder b) {
  const Value x = b.vgprArgument(Type::i32(), 3);
  b.exportTo(ExportTarget::position(1), {x, x, x, x}, {.done = true});
  b.exportPacked(ExportTarget::parameter(2), {x, x});
  b.ret({{x, Bank::Vgpr, 5}});
}

class CApi : public testing::Test {
 protected:
  CApi() { gcnc_options_init(&options_, sizeof(options_), 0x900); }
  ~CApi() override {
    gcnc_binary_destroy(binary_);
    gcnc_shader_destroy(shader_);
    gcnc_compiler_destroy(compiler_);
  }

  gcnc_shader* newShader(Stage stage) {
    gcnc_shader_destroy(shader_);
    return shader_ = gcnc_shader_create(static_cast<gcnc_stage>(stage), nullptr, nullptr);
  }
  gcnc_status compile() {
    gcnc_binary_destroy(binary_);
    return gcnc_compile_shader(compiler_, shader_, &options_, &binary_, &error_);
  }
  gcnc_status compile(const gcnc_spirv& spirv) {
    gcnc_binary_destroy(binary_);
    return gcnc_compile_spirv(compiler_, &spirv, &options_, &binary_, &error_);
  }
  static gcnc_spirv spirvOf(const SpirvShader& shader) {
    return {sizeof(gcnc_spirv), shader.words.data(), shader.words.size()};
  }
  std::vector<uint8_t> stored() {
    size_t size = 0;
    EXPECT_EQ(gcnc_serialize(binary_, nullptr, &size, &error_), GCNC_OK);
    std::vector<uint8_t> bytes(size);
    EXPECT_EQ(gcnc_serialize(binary_, bytes.data(), &size, &error_), GCNC_OK);
    return bytes;
  }

  gcnc_options options_{};
  gcnc_compiler* compiler_ = gcnc_compiler_create(nullptr);
  gcnc_shader* shader_ = nullptr;
  const gcnc_binary* binary_ = nullptr;
  gcnc_error error_{};
};

TEST_F(CApi, BuildsTheSameShaders) {
  for (const auto& [stage, inC, inCpp] : {std::tuple{Stage::Kernel, &buildKernelInC, &buildKernel},
                                          {Stage::Pixel, &buildPixelShaderInC, &buildPixelShader},
                                          {Stage::Vertex, &buildShaderPartInC, &buildShaderPart}}) {
    Shader shader(stage);
    inCpp(Builder(shader));
    inC(newShader(stage));
    gcnc_cache_key key{};
    ASSERT_EQ(gcnc_shader_cache_key(shader_, &options_, &key, &error_), GCNC_OK) << error_.message;
    EXPECT_THAT(key.bytes, ElementsAreArray(valueOf(cacheKey(shader, {.chip = Chip::Gfx900}))));
    ASSERT_EQ(compile(), GCNC_OK) << error_.message;
    EXPECT_EQ(stored(), valueOf(serialize(valueOf(compileShader(shader, {.chip = Chip::Gfx900})))));
  }
}

TEST_F(CApi, PassesOnOptionsAndPipelineState) {
  options_.wave_size = 64;
  options_.keeps_denormals_32 = false;
  options_.workgroup_size[2] = 4;
  options_.max_sgprs = 40;
  options_.scratch_offset_sgpr = 9;
  options_.color_formats[7] = GCNC_COLOR_FLOAT16;
  CompileOptions options{.chip = Chip::Gfx900,
                         .waveSize = 64,
                         .keepsDenormals32 = false,
                         .workgroupSize = {0, 0, 4},
                         .maxSgprs = 40,
                         .scratchOffsetSgpr = 9};
  options.colorFormats[7] = ColorFormat::Float16;

  const uint32_t words[] = {1, 2};
  const gcnc_stage stage = GCNC_STAGE_VERTEX;
  const gcnc_specialization specialization{3, 4};
  const gcnc_binding binding{5, 6, GCNC_DESCRIPTOR_SAMPLER, 7, 8, 9, 10};
  const gcnc_vertex_attribute attribute{11, 12, 13, 14, true, 15};
  const gcnc_varying varying{};
  const gcnc_spirv spirv{
      sizeof(spirv), words, 2,        "f", &stage, &specialization, 1, &binding, 1,
      &attribute,    1,     &varying, 0,   true};
  gcnc_cache_key key{};
  ASSERT_EQ(gcnc_spirv_cache_key(&spirv, &options_, &key, &error_), GCNC_OK);

  const Specialization specializations[] = {{3, 4}};
  const DescriptorBinding bindings[] = {{5, 6, DescriptorType::Sampler, 7, 8, 9, 10}};
  const VertexAttribute attributes[] = {{11, 12, 13, 14, true, 15}};
  EXPECT_THAT(key.bytes,
              ElementsAreArray(cacheKey({words, "f", Stage::Vertex, specializations, bindings,
                                         attributes, absl::Span<const Varying>(), true},
                                        options)));
}

TEST_F(CApi, ShowsTheWholeResult) {
  options_.wants_assembly = true;
  ASSERT_EQ(compile(spirvOf(vertexSample())), GCNC_OK) << error_.message;
  const SpirvBinary expected = valueOf(
      Compiler().compileSpirv(vertexSample(), {.chip = Chip::Gfx900, .wantsAssembly = true}));
  const std::vector<uint8_t> bytes = stored();
  gcnc_binary_destroy(binary_);
  ASSERT_EQ(gcnc_deserialize(bytes.data(), bytes.size(), &binary_, &error_), GCNC_OK);

  EXPECT_EQ(binary_->stage, GCNC_STAGE_VERTEX);
  EXPECT_THAT(expected.code, ElementsAreArray(binary_->code, binary_->code_word_count));
  EXPECT_EQ(binary_->assembly, expected.assembly);
  EXPECT_EQ(binary_->config->rsrc2, expected.config.rsrc2);
  EXPECT_EQ(binary_->config->export_targets, expected.config.exportTargets);
  EXPECT_EQ(binary_->statistics->waves, expected.statistics.waves);
  const gcnc_linkage& linkage = *binary_->linkage;
  ASSERT_EQ(linkage.user_sgpr_count, expected.linkage.userSgprs.size());
  ASSERT_EQ(linkage.attribute_count, expected.linkage.attributes.size());
  EXPECT_EQ(linkage.attributes[1].format, expected.linkage.attributes[1].format);
  EXPECT_EQ(linkage.varyings[1].components, expected.linkage.varyings[1].components);
}

TEST_F(CApi, AnEmptyListIsNotTakenForTheDefault) {
  ASSERT_EQ(compile(spirvOf(fragmentSample())), GCNC_OK) << error_.message;
  EXPECT_EQ(binary_->linkage->attribute_count, 0U);
  EXPECT_NE(binary_->linkage->attributes, nullptr);
}

TEST_F(CApi, RefusesOptionsThatWereOnlyZeroed) {
  options_ = {.size = sizeof(options_), .chip = 0x900};
  EXPECT_EQ(compile(spirvOf(fragmentSample())), GCNC_INVALID_INPUT);
  EXPECT_THAT(error_.message, HasSubstr("leave userSgprs"));
}

TEST_F(CApi, Disassembles) {
  const uint32_t code[] = {0xbf810000};
  char text[16];
  size_t size = 4;
  EXPECT_EQ(gcnc_disassemble(code, 1, &options_, text, &size, &error_), GCNC_OVER_LIMIT);
  ASSERT_EQ(gcnc_disassemble(code, 1, &options_, text, &size, &error_), GCNC_OK);
  EXPECT_STREQ(text, "\ts_endpgm\n");
  EXPECT_EQ(valueOf(disassemble(code, {.chip = Chip::Gfx600})), text);
}

TEST_F(CApi, RemembersMisuse) {
  const auto problemOf = [&](auto misuse) {
    gcnc_shader* s = newShader(Stage::Compute);
    misuse(s, gcnc_lane_id(s));
    EXPECT_EQ(compile(), GCNC_INVALID_INPUT);
    EXPECT_EQ(binary_, nullptr);
    return std::string(error_.message);
  };
  EXPECT_THAT(problemOf([](auto* s, auto x) { gcnc_unary(s, GCNC_OP_ADD, x); }),
              HasSubstr("G_ADD takes 2 values"));
  EXPECT_THAT(problemOf([](auto* s, auto x) { gcnc_binary_op(s, GCNC_OP_ICMP, x, x); }),
              HasSubstr("a call of its own"));
  EXPECT_THAT(problemOf([](auto* s, auto x) { gcnc_unary(s, 255, x); }),
              HasSubstr("not an Operation"));
  EXPECT_THAT(problemOf([](auto* s, auto) { gcnc_vector(s, nullptr, 2); }),
              HasSubstr("null pointer"));
  EXPECT_THAT(problemOf([](auto* s, auto) { gcnc_undefined(s, gcnc_pointer_type(2)); }),
              HasSubstr("type is not valid"));
}

TEST_F(CApi, TakesTheStructsOfALaterReleaseUnlessTheyAskForMore) {
  struct {
    gcnc_options known;
    uint64_t added;
  } later{};
  gcnc_options_init(&later.known, sizeof(later), 0x900);
  newShader(Stage::Compute);
  EXPECT_EQ(gcnc_compile_shader(compiler_, shader_, &later.known, &binary_, nullptr), GCNC_OK);
  gcnc_binary_destroy(binary_);
  later.added = 1;
  EXPECT_EQ(gcnc_compile_shader(compiler_, shader_, &later.known, &binary_, nullptr),
            GCNC_UNSUPPORTED);
  options_.size = 0;
  EXPECT_EQ(compile(), GCNC_INVALID_INPUT);
  EXPECT_THAT(error_.message, HasSubstr("set it with sizeof"));
}

TEST_F(CApi, ReportsAnErrorWhenNoMemoryIsLeft) {
  gcnc_status status = GCNC_OK;
  {
    const FailingHeap heap(0);
    status = compile(spirvOf(fragmentSample()));
    buildKernelInC(newShader(Stage::Kernel));
  }
  EXPECT_EQ(status, GCNC_OVER_LIMIT);
  EXPECT_STREQ(error_.message, "out of memory");
  EXPECT_EQ(compile(), GCNC_OVER_LIMIT);
  EXPECT_EQ(compile(spirvOf(fragmentSample())), GCNC_OK);
}

TEST_F(CApi, UsesTheCallersAllocator) {
  struct Account {
    size_t liveBytes = 0;
    bool isExhausted = false;
  } account;
  const gcnc_memory memory{
      .size = sizeof(memory),
      .allocate = [](void* context, size_t bytes, size_t /*alignment*/) -> void* {
        auto& own = *static_cast<Account*>(context);
        if (own.isExhausted) return nullptr;
        own.liveBytes += bytes;
        return std::malloc(bytes);
      },
      .deallocate =
          [](void* context, void* block, size_t bytes) {
            static_cast<Account*>(context)->liveBytes -= bytes;
            std::free(block);
          },
      .context = &account};
  gcnc_compiler_destroy(std::exchange(compiler_, gcnc_compiler_create(&memory)));
  account.isExhausted = true;
  EXPECT_EQ(compile(spirvOf(vertexSample())), GCNC_OVER_LIMIT);
  EXPECT_EQ(gcnc_compiler_create(&memory), nullptr);
  account.isExhausted = false;
  EXPECT_EQ(compile(spirvOf(vertexSample())), GCNC_OK);
  EXPECT_GT(account.liveBytes, 10'000);
  gcnc_compiler_destroy(std::exchange(compiler_, nullptr));
  EXPECT_EQ(account.liveBytes, 0);
}

TEST_F(CApi, Cancels) {
  const std::unique_ptr<gcnc_cancellation, void (*)(gcnc_cancellation*)> cancellation(
      gcnc_cancellation_create(), gcnc_cancellation_destroy);
  options_.cancel = cancellation.get();
  EXPECT_EQ(compile(spirvOf(vertexSample())), GCNC_OK);
  gcnc_cancel(cancellation.get());
  EXPECT_EQ(compile(spirvOf(vertexSample())), GCNC_CANCELLED);
}

// Without comments and white space.
std::string codeOf(std::initializer_list<const char*> paths) {
  std::string code;
  for (const char* path : paths) {
    std::ifstream file(path);
    for (std::string line; std::getline(file, line);) {
      line =
          absl::StrReplaceAll(line, {{"// gcnc::", "@"}, {"UserSgpr::", ""}, {"Relocation::", ""}});
      code += absl::StrReplaceAll(line.substr(0, line.find("//")), {{" ", ""}});
    }
  }
  return code;
}

// The names between the braces after `start`, spelled so that the two languages agree.
std::vector<std::string> enumeratorsAt(std::string_view code, size_t start) {
  const size_t first = code.find('{', start) + 1;
  const std::string list =
      absl::AsciiStrToUpper(std::string(code.substr(first, code.find('}', first) - first)));
  return absl::StrSplit(absl::StrReplaceAll(list, {{"_", ""}}), ',', absl::SkipEmpty());
}

TEST(CEnumerations, HaveTheNamesAndValuesOfTheOnesInCpp) {
  const std::string c = codeOf({"api/c/enums.h"});
  const std::string cpp =
      codeOf({"api/builder.h", "api/operation.h", "api/operations.h", "api/options.h",
              "api/shader.h", "api/shader_binary.h", "api/spirv.h", "api/type.h"});
  int count = 0;
  size_t lastKind = 0;  // two have this name
  for (size_t at = c.find('@'); at != std::string::npos; at = c.find('@', at + 1), ++count) {
    const std::string name = c.substr(at + 1, c.find("enum{", at) - at - 1);
    const size_t found = cpp.find("enumclass" + name + ":", name == "Kind" ? lastKind + 1 : 0);
    ASSERT_NE(found, std::string::npos) << name;
    if (name == "Kind") lastKind = found;
    std::vector<testing::Matcher<std::string>> expected;
    for (const std::string& item : enumeratorsAt(cpp, found))
      expected.push_back(testing::EndsWith(item));
    EXPECT_THAT(enumeratorsAt(c, at), ElementsAreArray(expected)) << name;
  }
  EXPECT_GE(count, 21);
}

}  // namespace
}  // namespace gcnc::test
