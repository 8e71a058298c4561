#include "gcnc/amdgcn/output/assembly.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include "gcnc/amdgcn/isa/print.h"
#include "gcnc/amdgcn/output/metadata.h"

namespace gcnc::output {
namespace {

using isa::Gen;

struct Directive {
  std::string_view name;
  abi::RegisterField field;
  Gen firstGen = Gen::Gfx6;
};

constexpr Directive kRsrc2Directives[] = {
    {"system_sgpr_private_segment_wavefront_offset", abi::rsrc2::kScratchEnable},
    {"system_sgpr_workgroup_id_x", abi::rsrc2::kWorkgroupId[0]},
    {"system_sgpr_workgroup_id_y", abi::rsrc2::kWorkgroupId[1]},
    {"system_sgpr_workgroup_id_z", abi::rsrc2::kWorkgroupId[2]},
    {"system_sgpr_workgroup_info", abi::rsrc2::kWorkgroupInfo},
    {"system_vgpr_workitem_id", abi::rsrc2::kLastWorkitemId},
};

constexpr Directive kRsrc1Directives[] = {
    {"float_round_mode_32", abi::rsrc1::kRoundMode32},
    {"float_round_mode_16_64", abi::rsrc1::kRoundMode16And64},
    {"float_denorm_mode_32", abi::rsrc1::kDenormMode32},
    {"float_denorm_mode_16_64", abi::rsrc1::kDenormMode16And64},
    {"dx10_clamp", abi::rsrc1::kDx10Clamp},
    {"ieee_mode", abi::rsrc1::kIeeeMode},
    {"fp16_overflow", abi::rsrc1::kFp16Overflow, Gen::Gfx9},
    {"workgroup_processor_mode", abi::rsrc1::kWgpMode, Gen::Gfx10},
    {"memory_ordered", abi::rsrc1::kMemOrdered, Gen::Gfx10},
    {"forward_progress", abi::rsrc1::kForwardProgress, Gen::Gfx10},
};

constexpr Directive kPropertyDirectives[] = {
    {"wavefront_size32", abi::properties::kWave32, Gen::Gfx10},
    {"uses_dynamic_stack", abi::properties::kUsesDynamicStack},
};

// Within quotes, llvm-mc takes a line break as it is, and has no escape for one.
std::string symbolText(std::string_view name) {
  const auto isDigit = [](char c) { return c >= '0' && c <= '9'; };
  const auto isPlain = [&](char c) {
    return isDigit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_' || c == '.';
  };
  if (!isDigit(name[0]) && std::ranges::all_of(name, isPlain)) return std::string(name);
  std::string text = "\"";
  for (const char c : name) {
    if (c == '"' || c == '\\') text += '\\';
    text += c;
  }
  return text + '"';
}

class AssemblyWriter {
 public:
  explicit AssemblyWriter(const CodeObject& object) : object_(object), target_(object.target) {}

  std::string write() && {
    const bool isHsa = object_.os == Os::Amdhsa;
    if (isHsa) {
      line("\t.amdgcn_target \"{}\"", TargetId(object_).text());
      line("\t.amdhsa_code_object_version {}", kCodeObjectVersion);
    }
    for (const abi::PassContext* function : object_.functions) {
      if (!isHsa) config(*function);
      code(*function);
      if (object_.describes(*function)) descriptor(*function);
      summary(*function);
      ++functionNumber_;
    }
    line("\t.section\t\".note.GNU-stack\",\"\",@progbits");
    if (isHsa) {
      line("\t.amdgpu_metadata");
      writeMetadataYaml(object_, out_);
      line("\t.end_amdgpu_metadata");
    }
    return std::move(out_);
  }

 private:
  template <typename... Args>
  void line(fmt::format_string<Args...> format, Args&&... args) {
    out_ += fmt::format(format, std::forward<Args>(args)...);
    out_ += '\n';
  }
  std::string label(uint32_t block) const {
    return fmt::format(".LBB{}_{}", functionNumber_, block);
  }

  void config(const abi::PassContext& function) {
    const ConfigWords registers(function);
    line("\t.section\t.AMDGPU.config,\"\",@progbits");
    for (const uint32_t word : registers.words()) line("\t.long\t{}", word);
  }

  void declare(std::string_view symbol, const ir::Function& fn) {
    if (fn.attributes.isHidden) line("\t.hidden\t{}", symbol);
    line("\t.{}\t{}", fn.attributes.isWeak ? "weak" : "globl", symbol);
  }

  void code(const abi::PassContext& function) {
    const std::string symbol = symbolText(function.fn.name);
    line("\t.text");
    declare(symbol, function.fn);
    line("\t.p2align\t{}", std::countr_zero(isa::Image::kAlignment));
    line("\t.type\t{},@function", symbol);
    line("{}:", symbol);
    instructions(function.program);
    if (function.frame.ending == abi::Ending::FallThrough) line("\t; return to shader part epilog");
    line(".Lfunc_end{}:", functionNumber_);
    line("\t.size\t{0}, .Lfunc_end{1}-{0}", symbol, functionNumber_);

    const isa::Image& image = function.image;
    const std::span<const uint32_t> words = image.words;
    data(words.first(image.constantDataOffset / 4).subspan(image.codeBytes / 4));
    if (image.constantDataOffset / 4 < words.size()) line("; constant data");
    data(words.subspan(image.constantDataOffset / 4));
  }

  void instructions(const isa::Program& program) {
    const auto isBranch = [](const isa::Instruction& inst) {
      return isa::infoOf(inst.opcode).has(isa::kBranch);
    };
    std::vector<bool> isTarget(program.blockCount() + 1);
    for (const isa::Instruction& inst : program.code) {
      if (isBranch(inst)) isTarget[inst.mods.imm] = true;
    }
    for (uint32_t block = 0; block < program.blockCount(); ++block) {
      if (isTarget[block]) {
        line("{}:", label(block));
      } else if (!program.block(block).empty()) {
        line("; %bb.{}:", block);
      }
      for (const isa::Instruction& inst : program.block(block)) {
        out_ += '\t';
        isa::print(inst, target_, out_, isBranch(inst) ? label(inst.mods.imm) : "");
        out_ += '\n';
      }
    }
    if (isTarget.back()) line("{}:", label(program.blockCount()));
  }

  void data(std::span<const uint32_t> words) {
    while (!words.empty()) {
      const uint32_t word = words[0];
      const size_t run =
          std::ranges::find_if(words, [&](uint32_t other) { return other != word; }) -
          words.begin();
      run == 1 ? line("\t.long\t{:#010x}", word) : line("\t.fill\t{}, 4, {:#010x}", run, word);
      words = words.subspan(run);
    }
  }

  void directive(std::string_view name, uint32_t value) { line("\t\t.amdhsa_{} {}", name, value); }
  void directives(std::span<const Directive> rows, uint32_t word) {
    for (const Directive& row : rows) {
      if (target_.gen >= row.firstGen) directive(row.name, row.field.get(word));
    }
  }

  // On gfx6 llvm-mc always adds four for a flat scratch that the chip lacks. Declaring fewer where
  // they would not fit gives the descriptor its right size.
  unsigned declaredSgprs(const abi::PassContext& function) const {
    const unsigned named = function.program.sgprCount;
    if (target_.gen != Gen::Gfx6) return named;
    const unsigned allocated =
        (abi::rsrc1::kSgprBlocks.get(function.config.rsrc1) + 1) * target_.limits().sgprGranule;
    return std::min(named, allocated - target_.extraSgprs(true, true));
  }

  // .amdhsa_kernel cannot spell a quote or a backslash.
  void descriptorAsData(const ir::Function& fn, const abi::KernelDescriptor& kernel) {
    const std::string_view name = fn.name;
    constexpr size_t kEntryWord = offsetof(abi::KernelDescriptor, entryOffset) / 4;
    const auto words = std::bit_cast<std::array<uint32_t, sizeof(kernel) / 4>>(kernel);
    const std::string symbol = symbolText(std::string(name).append(kDescriptorSuffix));
    if (!fn.attributes.isHidden) line("\t.protected\t{}", symbolText(name));
    declare(symbol, fn);
    line("\t.type\t{},@object", symbol);
    line("\t.size\t{}, {}", symbol, sizeof(kernel));
    line("{}:", symbol);
    data(std::span(words).first(kEntryWord));
    line("\t.quad\t{}-{}", symbolText(name), symbol);
    data(std::span(words).subspan(kEntryWord + 2));
  }

  void descriptor(const abi::PassContext& function) {
    const abi::KernelDescriptor kernel =
        abi::describeKernel(function.frame, function.config, target_);
    line("\t.section\t.rodata,\"a\",@progbits");
    line("\t.p2align\t{}, 0x0", std::countr_zero(sizeof(kernel)));
    if (function.fn.name.find_first_of("\"\\") != std::string_view::npos)
      return descriptorAsData(function.fn, kernel);
    line("\t.amdhsa_kernel {}", symbolText(function.fn.name));
    directive("group_segment_fixed_size", kernel.groupSegmentBytes);
    directive("private_segment_fixed_size", kernel.privateSegmentBytes);
    directive("kernarg_size", kernel.kernargBytes);
    directive("user_sgpr_count", abi::rsrc2::kUserSgprCount.get(kernel.rsrc2));
    for (unsigned bit = 0; bit < abi::kUserSgprs.size(); ++bit) {
      directive(fmt::format("user_sgpr_{}", abi::kUserSgprs[bit].name),
                kernel.properties >> bit & 1);
    }
    directives(kPropertyDirectives, kernel.properties);
    directives(kRsrc2Directives, kernel.rsrc2);
    directive("next_free_vgpr", std::max<uint32_t>(function.config.vgprs, 1));
    directive("next_free_sgpr", declaredSgprs(function));
    directive("reserve_vcc", function.config.reservesVcc);
    if (target_.gen >= Gen::Gfx7)
      directive("reserve_flat_scratch", function.config.reservesFlatScratch);
    directives(kRsrc1Directives, kernel.rsrc1);
    line("\t.end_amdhsa_kernel");
  }

  void summary(const abi::PassContext& function) {
    line("; codeLenInByte = {}", function.image.codeBytes);
    line("; TotalNumSgprs: {}", function.config.sgprs);
    line("; NumVgprs: {}", function.config.vgprs);
    line("; ScratchSize: {}", function.config.scratchBytes);
    line("; LDSByteSize: {}", function.config.ldsBytes);
    line("; Occupancy: {}", function.config.waves);
  }

  const CodeObject& object_;
  const isa::Target& target_;
  std::string out_;
  unsigned functionNumber_ = 0;
};

}  // namespace

std::string writeAssembly(const CodeObject& object) {
  checkSymbolNames(object);
  return AssemblyWriter(object).write();
}

}  // namespace gcnc::output
