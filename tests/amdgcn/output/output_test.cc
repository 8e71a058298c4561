// Our text goes through LLVM's assembler, and the object that comes out is compared with ours.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>
#include <string>
#include <vector>

#include "gcnc/amdgcn/assemble/assemble.h"
#include "gcnc/amdgcn/output/assembly.h"
#include "gcnc/amdgcn/output/disassembler.h"
#include "gcnc/amdgcn/output/elf.h"
#include "gcnc/support/error.h"
#include "gcnc/tests/support/commands.h"

namespace gcnc::output {
namespace {

using ir::Convention;
using isa::Reg;
using testing::ContainsRegex;
using testing::HasSubstr;
using enum isa::Opcode;
using namespace std::string_view_literals;

std::string run(const std::string& command, std::string_view input = {}) {
  const test::CommandResult result = test::runCommand(command, input);
  EXPECT_TRUE(result.succeeded) << command;
  EXPECT_EQ(result.errors, "") << command;
  return result.output;
}

std::string assembler(const isa::Target& target, Os os) {
  constexpr const char* kTriples[] = {"amdgcn", "amdgcn-amd-amdhsa", "amdgcn-mesa-mesa3d",
                                      "amdgcn-amd-amdpal"};
  const bool setsXnack = target.has(isa::Feature::Xnack) && target.xnack != isa::Xnack::Any;
  return fmt::format("llvm-mc-22 -triple={} -mcpu={} -mattr=+wavefrontsize{}{} -filetype=obj",
                     kTriples[static_cast<unsigned>(os)], target.chip->name, target.waveSize,
                     !setsXnack                       ? ""
                     : target.xnack == isa::Xnack::On ? ",+xnack"
                                                      : ",-xnack");
}

// All that a loader sees, without what depends on the order of sections and symbols.
std::string summaryOf(std::string_view file) {
  return run(fmt::format(
      "llvm-objdump-22 -tr {0} | grep -E ' g |UND|R_AMDGPU' | sort; "
      "llvm-readelf-22 -h -x .text -x .rodata -x .note -x .AMDGPU.config {0} 2>/dev/null | "
      "grep -E 'ABI|Type|Machine|Flags|^0x'",
      file));
}

class Output : public testing::Test {
 protected:
  // A loop, then a load of constant data.
  abi::PassContext& add(std::string_view name, Convention convention, unsigned loopLength = 3) {
    ir::Function& fn = module_.addFunction(name);
    fn.attributes.convention = convention;
    abi::PassContext& ctx = *arena_.make<abi::PassContext>(fn, target_, options_, arena_);
    functions_.push_back(&ctx);
    isa::Program& program = ctx.program;
    program.blockStarts.push_back(0);
    program.code.resize(
        loopLength,
        {.opcode = V_MOV_B32, .dst = {Reg::vgpr(8)}, .src = {Reg::literal()}, .literal = 999});
    program.code.push_back({.opcode = S_CBRANCH_EXECNZ});
    program.blockStarts.push_back(program.code.size());
    program.code.push_back({.opcode = S_GETPC_B64, .dst = {Reg::sgpr(0, 2)}});
    program.code.push_back({.opcode = S_ADD_U32,
                            .fixup = isa::Fixup::ConstantData,
                            .dst = {Reg::sgpr(0)},
                            .src = {Reg::sgpr(0), Reg::literal()},
                            .literal = 4});
    program.code.push_back({S_ENDPGM});
    program.sgprCount = 22;
    program.vgprCount = 9;
    program.usesVcc = true;
    program.spareSgprs = Reg::sgpr(2, 2);
    constexpr uint8_t kData[] = {1, 2, 3, 4, 0, 0, 0, 0, 0, 0, 0, 0, 5};
    ctx.frame.constantData.append(kData);
    return ctx;
  }

  abi::PassContext& addKernel(std::string_view name, std::string_view argument = "out") {
    abi::PassContext& ctx = add(name, Convention::Kernel);
    ir::Function& fn = ctx.fn;
    fn.parameters.push_back({.type = Type::pointer(AddressSpace::Global), .name = argument});
    fn.parameters.push_back({.type = Type::i32()});
    fn.parameters.push_back(
        {.type = Type::pointer(AddressSpace::Local), .name = "n", .pointeeAlign = 8});
    fn.attributes.workgroupSize = {256, 1, 1};
    fn.attributes.hasUniformWorkgroups = true;
    abi::KernelArguments& arguments = ctx.frame.kernelArguments = abi::layOutKernelArguments(fn);
    arguments.hasHidden = true;
    arguments.bytes = arguments.hiddenOffset + abi::kHiddenArgumentBytes;
    ctx.frame.inputs = {.userSgprMask = 0b1001,
                        .userSgprCount = 6,
                        .hasWorkgroupId = {true, false, true},
                        .lastWorkitemId = 1};
    ctx.frame.ldsBytes = 1000;
    ctx.program.scratchBytes = 70000;
    return ctx;
  }

  // Leaves our object in ours.o, and returns the text.
  std::string expectSameAsLlvm(Os os) {
    for (abi::PassContext* ctx : functions_) {
      assemble::assemble(ctx->program, ctx->frame.constantData, target_, ctx->image, arena_);
      ctx->config = abi::configureHardware(ctx->fn, ctx->frame, ctx->program, target_);
    }
    const CodeObject object{functions_, target_, os};
    const std::vector<uint8_t> file = writeElf(object, arena_);
    test::writeTemporary("ours.o", {reinterpret_cast<const char*>(file.data()), file.size()});
    std::string text = writeAssembly(object);
    run(assembler(target_, os) + " -o llvm.o", text);
    EXPECT_EQ(summaryOf("ours.o"), summaryOf("llvm.o")) << target_.chip->name;
    functions_.clear();
    return text;
  }

  Arena arena_;
  ir::Module module_{arena_};
  isa::Target target_{Chip::Gfx900};
  abi::PassOptions options_;
  std::vector<abi::PassContext*> functions_;
};

TEST_F(Output, KernelsAreTheSameOnEveryGeneration) {
  using enum Chip;
  for (const Chip chip : {Gfx600, Gfx701, Gfx801, Gfx802, Gfx803, Gfx906, Gfx1010, Gfx1030}) {
    target_ = isa::Target(chip);
    addKernel("first");
    add("helper", Convention::Callable);
    addKernel("second").frame.usesFlatScratch = target_.has(isa::Feature::Flat);
    expectSameAsLlvm(Os::Amdhsa);
  }
}

TEST_F(Output, TheHeaderNamesEveryChip) {
  std::string files;
  std::string names;
  for (const isa::ChipInfo& chip : isa::kChips) {
    const std::vector<uint8_t> file = writeElf({{}, isa::Target(chip), Os::Amdhsa}, arena_);
    test::writeTemporary(chip.name, {reinterpret_cast<const char*>(file.data()), file.size()});
    files += fmt::format(" {}", chip.name);
    names += fmt::format("{}\n", chip.name);
  }
  EXPECT_EQ(run("llvm-readelf-22 -h" + files + " | grep Flags | grep -o 'gfx[0-9a-f]*'"), names);
}

TEST_F(Output, StatesXnackAndWaveSize) {
  for (const isa::Xnack xnack : {isa::Xnack::On, isa::Xnack::Off}) {
    target_ = isa::Target(Chip::Gfx1010);
    target_.xnack = xnack;
    target_.waveSize = 64;
    addKernel("k");
    EXPECT_THAT(expectSameAsLlvm(Os::Amdhsa), HasSubstr("--gfx1010:xnack"));
  }
}

TEST_F(Output, AKernelMayUseEverySgprOfGfx6) {
  target_ = isa::Target(Chip::Gfx600);
  addKernel("k").program.sgprCount = target_.maxSgprsForWaves(1, 2);
  expectSameAsLlvm(Os::Amdhsa);
}

TEST_F(Output, LinksToASharedObjectWithMetadata) {
  addKernel("k");
  expectSameAsLlvm(Os::Amdhsa);
  const std::string shown =
      run("ld.lld-22 -shared ours.o -o ours.so && llvm-readelf-22 -rn --dyn-syms ours.so");
  EXPECT_THAT(shown, HasSubstr("no relocations"));
  EXPECT_THAT(shown, ContainsRegex("64 OBJECT +GLOBAL .* k.kd"));
  EXPECT_THAT(
      shown,
      ContainsRegex(
          "global\n +.name: +out\n +.offset: +0\n +.size: +8\n +.value_kind: +global_buffer"));
  EXPECT_THAT(
      shown,
      ContainsRegex(
          ".offset: +12\n +.pointee_align: +8\n +.size: +4\n +.value_kind: +dynamic_shared"));
  EXPECT_THAT(shown,
              ContainsRegex(".offset: +16\n +.size: +4\n +.value_kind: +hidden_block_count_x"));
  EXPECT_THAT(shown, ContainsRegex(".private_segment_fixed_size: 70000"));
}

TEST_F(Output, ShadersHaveRegistersAndScratchRelocations) {
  for (const Os os : {Os::None, Os::Mesa3d, Os::Amdpal}) {
    abi::PassContext& pixel = add("pixel", Convention::Pixel);
    pixel.frame.ending = abi::Ending::FallThrough;
    pixel.frame.inputs.pixelInputEna = 2;
    pixel.program.code.pop_back();
    for (const isa::Fixup fixup : {isa::Fixup::ScratchAddressLow, isa::Fixup::ScratchAddressHigh}) {
      pixel.program.code.push_back(
          {.opcode = S_MOV_B32, .fixup = fixup, .dst = {Reg::sgpr(4)}, .src = {Reg::literal()}});
    }
    add("vertex", Convention::Vertex);
    add("compute", Convention::Compute);
    const std::string text = expectSameAsLlvm(os);
    EXPECT_THAT(text, HasSubstr("SCRATCH_RSRC_DWORD1\n\t; return to shader part epilog\n"));
    EXPECT_THAT(text, HasSubstr("\t.long\t165580\n\t.long\t2\n"));
  }
}

TEST_F(Output, LongBranchesAssembleToTheSameBytes) {
  add("far", Convention::Compute, 20000);
  EXPECT_THAT(expectSameAsLlvm(Os::Mesa3d), HasSubstr("s_setpc_b64"));
}

TEST_F(Output, AnEmptyModuleIsAnObjectToo) { expectSameAsLlvm(Os::Amdhsa); }

TEST_F(Output, NamesStayText) {
  const std::string longName(300, 'x');
  for (const char* name :
       {"true", "12", "a b", "x; #y: z", "größe", "s_nop", "v0", "exec", "a@b", "$a", "名前",
        "two\nlines\r\t", "\"a\"", "a\\", "\xff\x7f", "a\u2028\u0085b", longName.c_str()}) {
    addKernel(arena_.copy(name), arena_.copy(name));
  }
  add("q\"uo\\te", Convention::Callable);
  addKernel("k", "line\nbreak \\\" .end_amdgpu_metadata");
  expectSameAsLlvm(Os::Amdhsa);
}

TEST_F(Output, NamesThatCannotBeSymbolsAreRefused) {
  for (const std::string_view name : {""sv, "a\0b"sv, ".LBB0_1"sv, "k.kd"sv}) {
    const abi::PassContext* const function = &addKernel(name);
    const CodeObject object{{&function, 1}, target_, Os::Amdhsa};
    EXPECT_THROW(writeAssembly(object), CompileError);
    EXPECT_THROW(writeElf(object, arena_), CompileError);
  }
}

TEST(Disassembler, LabelsBranchTargetsAndShowsTheRestAsData) {
  const uint32_t words[] = {0xbe8000ff, 1000, 0xbf84fffd, 0xbf82fffd, 0xffffffff, 0xbf820000};
  EXPECT_EQ(disassemble(words, isa::Target(Chip::Gfx900)),
            ".L0000:\n\ts_mov_b32 s0, 0x3e8\n\ts_cbranch_scc0 .L0000\n\ts_branch -3\n"
            "\t.long\t0xffffffff\n\ts_branch .L0018\n.L0018:\n");
}

TEST(Disassembler, AnyWordsAssembleToThemselves) {
  for (const Chip chip : {Chip::Gfx600, Chip::Gfx701, Chip::Gfx803, Chip::Gfx906, Chip::Gfx1030}) {
    const isa::Target target(chip);
    std::mt19937 random(1);
    std::vector<uint32_t> words(10000);
    for (uint32_t& word : words) {
      word = random();
      for (int i = 0; i < 2; ++i) word &= random();
      word ^= random() << 20;
    }
    const std::string bytes =
        run(assembler(target, Os::None) + " | llvm-objcopy-22 -O binary -j .text - -",
            disassemble(words, target));
    EXPECT_TRUE(bytes ==
                std::string_view(reinterpret_cast<const char*>(words.data()), words.size() * 4))
        << target.chip->name;
  }
}

}  // namespace
}  // namespace gcnc::output
