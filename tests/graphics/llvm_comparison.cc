#include "gcnc/tests/graphics/llvm_comparison.h"

#include <absl/strings/str_replace.h>
#include <elf.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <filesystem>
#include <random>
#include <set>

#include "gcnc/amdgcn/isa/decode.h"
#include "gcnc/api/shader_binary.h"
#include "gcnc/sim/simulator.h"
#include "gcnc/tests/support/commands.h"

namespace gcnc::test {
namespace {

constexpr std::string_view kUsualParameters =
    "<8 x i32> inreg %image, <4 x i32> inreg %sampler, <4 x i32> inreg %raw, "
    "<4 x i32> inreg %records, ptr addrspace(4) inreg %table, i32 inreg %s, i32 inreg %mask, "
    "float %x, float %y, float %z, float %w, i32 %lane, i32 %i, i32 %j, i32 %k";
constexpr std::string_view kUsualPrelude =
    "%rawBits = bitcast <4 x i32> %raw to i128 | %recordsBits = bitcast <4 x i32> %records to i128"
    "| %rawPtr = inttoptr i128 %rawBits to ptr addrspace(8)"
    "| %recordsPtr = inttoptr i128 %recordsBits to ptr addrspace(8)";
constexpr uint32_t kBufferBytes = 8192;

std::string moduleOf(const std::vector<IrCase>& cases) {
  std::string text;
  for (size_t n = 0; n < cases.size(); ++n) {
    const IrCase& tested = cases[n];
    const bool isUsual = tested.parameters.empty();
    text += fmt::format(
        "define amdgpu_{} {} @f{}({}) {} {} {{ | entry: {} | {} | ret {} {} | }} |", tested.stage,
        tested.result, n, isUsual ? kUsualParameters : tested.parameters, tested.attributes,
        isUsual ? R"("InitialPSInputAddr"="255")" : "", isUsual ? kUsualPrelude : "", tested.body,
        tested.result, tested.result == "void" ? "" : "%r");
  }
  return absl::StrReplaceAll(text, {{"|", "\n"}});
}

template <typename T>
std::vector<T> arrayAt(std::string_view bytes, uint64_t offset, uint64_t size) {
  std::vector<T> items(size / sizeof(T));
  std::memcpy(items.data(), bytes.substr(offset, size).data(), size);
  return items;
}

// The functions of an ELF object in order, with what .AMDGPU.config says of each.
std::vector<ShaderBinary> shadersIn(std::string_view elf, WaveTarget target) {
  const Elf64_Ehdr header = arrayAt<Elf64_Ehdr>(elf, 0, sizeof(Elf64_Ehdr))[0];
  const auto sections =
      arrayAt<Elf64_Shdr>(elf, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
  const auto sectionNamed = [&](std::string_view name) {
    const char* names = elf.data() + sections[header.e_shstrndx].sh_offset;
    return *std::ranges::find(sections, name,
                              [&](const Elf64_Shdr& section) { return names + section.sh_name; });
  };
  const Elf64_Shdr table = sectionNamed(".symtab");
  const Elf64_Shdr config = sectionNamed(".AMDGPU.config");
  auto symbols = arrayAt<Elf64_Sym>(elf, table.sh_offset, table.sh_size);
  std::ranges::sort(symbols, {}, &Elf64_Sym::st_value);
  const auto registers = arrayAt<std::array<uint32_t, 2>>(elf, config.sh_offset, config.sh_size);

  std::vector<ShaderBinary> shaders;
  auto next = registers.begin();
  for (const Elf64_Sym& symbol : symbols) {
    if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC) continue;
    ShaderBinary& shader = shaders.emplace_back(ShaderBinary{
        .chip = target.chip,
        .code = arrayAt<uint32_t>(elf, sections[symbol.st_shndx].sh_offset + symbol.st_value,
                                  symbol.st_size),
        .instructionBytes = static_cast<uint32_t>(symbol.st_size),
        .config = {.rsrc1 = (*next)[1], .waveSize = target.lanes}});
    constexpr uint32_t kPixelRsrc1 = 0xb028;
    constexpr uint32_t kVertexRsrc1 = 0xb128;
    constexpr uint32_t kPixelInputEna = 0x286cc;
    constexpr uint32_t kPixelInputAddr = 0x286d0;
    constexpr uint32_t kLastOfFunction = 8;
    shader.stage = (*next)[0] == kPixelRsrc1    ? Stage::Pixel
                   : (*next)[0] == kVertexRsrc1 ? Stage::Vertex
                                                : Stage::Compute;
    for (uint32_t address = 0; address != kLastOfFunction; ++next) {
      address = (*next)[0];
      if (address == kPixelInputEna) shader.config.pixelInputEna = (*next)[1];
      if (address == kPixelInputAddr) shader.config.pixelInputAddr = (*next)[1];
    }
  }
  return shaders;
}

std::vector<ShaderBinary> compileWith(const std::string& compiler, const std::string& text,
                                      WaveTarget target) {
  const CommandResult result = runCommand(compiler + " -filetype=obj", text);
  EXPECT_TRUE(result.succeeded) << compiler << ": " << result.errors;
  return result.succeeded ? shadersIn(result.output, target) : std::vector<ShaderBinary>();
}

// What a case starts with.
struct Scene {
  Scene(const IrCase& tested, Chip chip) {
    const uint64_t buffer = allocate(kBufferBytes);
    std::vector<uint32_t> table;
    for (uint32_t row = 0; row < 4; ++row) {
      append(table, describe(chip, makeImage(tested)));
      append(table, describe(chip, sim::Sampler{.magFilter = sim::Filter::Linear,
                                                .minFilter = static_cast<sim::Filter>(~row & 1),
                                                .mipFilter = sim::MipFilter::Linear,
                                                .comparison = sim::Comparison::Less}));
      append(table, describe(chip, sim::BufferView{buffer + 1024 * row, kBufferBytes / (row + 1)}));
    }
    const uint64_t address = memory.upload(table);
    inputs.sgprs.assign(table.begin(), table.begin() + 16);
    append(inputs.sgprs, describe(chip, sim::BufferView{buffer, kBufferBytes, 16, tested.format}));
    append(inputs.sgprs, std::bit_cast<std::array<uint32_t, 2>>(address));
    append(inputs.sgprs, std::array<uint32_t, 2>{12, 0x00240000});

    inputs.vgprs.resize(8);
    for (uint32_t lane = 0; lane < 64; ++lane) {
      // Quads span ever more texels, so that they read different levels.
      for (sim::Lanes& axis : std::span(inputs.vgprs).first(4))
        axis[lane] = std::bit_cast<uint32_t>(0.1F + fraction() * static_cast<float>(lane + 8) / 80);
      inputs.vgprs[4][lane] = lane;
      for (uint32_t n = 0; n < 3; ++n) inputs.vgprs[5 + n][lane] = random() % (8 >> n);
    }
    inputs.primitives.assign(3, std::vector<sim::Attribute>(32));
    for (std::vector<sim::Attribute>& primitive : inputs.primitives) {
      for (sim::Attribute& attribute : primitive) {
        attribute.isHalf = tested.hasHalfAttributes;
        for (std::array<uint32_t, 4>& corner : attribute.corners)
          std::ranges::generate(corner, [&] { return word(); });
      }
    }
  }

  static void append(std::vector<uint32_t>& to, std::span<const uint32_t> words) {
    to.insert(to.end(), words.begin(), words.end());
  }
  float fraction() { return static_cast<float>(random() % 4096) / 4096; }
  // A modest number as an f32, and as two f16.
  uint32_t word() { return 0x3e003000 + (random() & 0x017f8fff); }

  uint64_t allocate(uint64_t bytes) {
    std::vector<uint32_t> words(bytes / 4);
    std::ranges::generate(words, [&] { return word(); });
    return buffers.emplace_back(memory.upload(words));
  }

  sim::ImageView makeImage(const IrCase& tested) {
    using enum ImageDim;
    const ImageDim dim = tested.dim;
    sim::ImageView view{.type = dim,
                        .format = tested.format,
                        .width = 8,
                        .height = dim == D1 || dim == D1Array ? 1U : 8U,
                        .depth = dim == D3 ? 4U : 1U,
                        .layers = dim < Cube || dim == D2Msaa ? 1U : 6U,
                        .levels = dim >= D2Msaa ? 1U : 3U,
                        .samples = dim >= D2Msaa ? 2U : 1U};
    view.address = allocate(view.bytes());
    return view;
  }

  std::minstd_rand random;
  sim::Memory memory;
  std::vector<uint64_t> buffers;
  sim::WaveInputs inputs;
};

// Everything that a run shows, as named words.
class Observations {
 public:
  Observations(const ShaderBinary& shader, const IrCase& tested, const Scene& scene,
               uint64_t exec) {
    sim::Memory memory = scene.memory;
    sim::WaveInputs inputs = scene.inputs;
    inputs.exec = exec;
    if (!tested.parameters.empty()) inputs.vgprs.resize(4);
    const absl::StatusOr<sim::WaveOutputs> outputs =
        sim::Program::load(shader)->runWave(memory, inputs, {.junkSeed = exec, .stepLimit = 50000});
    if (!outputs.ok()) {
      failure_ = outputs.status().ToString();
      return;
    }
    add("SPI_PS_INPUT_ADDR", {shader.config.pixelInputAddr});
    if (!tested.parameters.empty()) add("SPI_PS_INPUT_ENA", {shader.config.pixelInputEna});
    if (tested.result != "void") addResults(*outputs, tested);
    for (const sim::Export& sent : outputs->exports) addExport(sent);
    for (const uint64_t buffer : scene.buffers) add("memory", memory.download<uint32_t>(buffer));
  }

  std::string differenceFrom(const Observations& llvm) const {
    if (!llvm.failure_.empty()) return "LLVM's code fails: " + llvm.failure_;
    if (!failure_.empty()) return failure_;
    for (size_t n = 0; n < std::min(items_.size(), llvm.items_.size()); ++n) {
      const auto& [name, words] = items_[n];
      const auto& [llvmName, llvmWords] = llvm.items_[n];
      if (name != llvmName) return fmt::format("{} stands where LLVM has {}", name, llvmName);
      const auto [ours, theirs] = std::ranges::mismatch(words, llvmWords);
      if (ours == words.end()) continue;
      return fmt::format("word {} of {} is {:#x}, not {:#x}", ours - words.begin(), name, *ours,
                         *theirs);
    }
    return "";
  }

 private:
  void add(std::string name, std::vector<uint32_t> words) {
    items_.emplace_back(std::move(name), std::move(words));
  }

  void addLanes(std::string name, const sim::Lanes& lanes, uint64_t exec, uint32_t bits) {
    std::vector<uint32_t> words(lanes.size());
    for (size_t n = 0; n < words.size(); ++n) words[n] = (exec >> n & 1) != 0 ? lanes[n] & bits : 0;
    add(std::move(name), std::move(words));
  }

  void addResults(const sim::WaveOutputs& outputs, const IrCase& tested) {
    add(fmt::format("EXEC {:#x}", outputs.exec), {});
    for (unsigned n = 0; n < tested.resultVgprs; ++n)
      addLanes(fmt::format("v{}", n), outputs.vgprs[n], outputs.exec, tested.resultBits);
    for (unsigned n = 0; n < tested.resultSgprs; ++n)
      add(fmt::format("s{}", n), {outputs.sgprs[n] & tested.resultBits});
  }

  void addExport(const sim::Export& sent) {
    if (sent.exec == 0) return;
    const std::string name =
        fmt::format("the export to {} (channels {}, done {}, valid {}, EXEC {:#x})", sent.target,
                    sent.enabledChannels, sent.done, sent.validMask, sent.exec);
    add(name, {sent.compressed});
    for (unsigned n = 0; n < 4; ++n) {
      if ((sent.enabledChannels >> (sent.compressed ? 2 * n : n) & 1) != 0)
        addLanes(name, sent.channels[n], sent.exec, UINT32_MAX);
    }
  }

  std::string failure_;
  std::vector<std::pair<std::string, std::vector<uint32_t>>> items_;
};

// What the simulator cannot tell apart: cache bits, and the fields of an image instruction.
std::set<std::string> modifiersIn(const ShaderBinary& shader) {
  isa::Target target(shader.chip);
  target.waveSize = shader.config.waveSize;
  std::set<std::string> found;
  for (std::span<const uint32_t> rest = shader.code; !rest.empty();) {
    const isa::Decoded decoded = isa::decode(rest, target).value_or(isa::Decoded{.dwords = 1});
    rest = rest.subspan(decoded.dwords);
    const isa::Modifiers mods = decoded.inst.mods;
    const isa::OpcodeInfo& info = infoOf(decoded.inst.opcode);
    const std::string bits =
        fmt::format("glc {} slc {} dlc {} idxen {}", +mods.glc, +mods.slc, +mods.dlc, +mods.idxen);
    if (info.format == isa::Format::Mimg) {
      found.insert(fmt::format("{} {:#x} {}", nameOf(decoded.inst.opcode), mods.imm, bits));
    } else if (info.isBuffer() && info.accessesMemory() && !mods.addr64) {
      found.insert(bits);
    }
  }
  return found;
}

}  // namespace

void expectSameAsLlvm(const std::vector<IrCase>& cases, WaveTarget target,
                      std::string_view triple) {
  const std::string text = moduleOf(cases);
  const std::string flags = fmt::format(" -mtriple={} {}", triple, target.flags());
  const std::string gcnc =
      std::filesystem::absolute("tools/gcnc").string() + flags + " -verify-machineinstrs";
  const std::vector<ShaderBinary> theirs =
      compileWith("llc-22" + flags + ",-nsa-encoding", text, target);
  const std::array ours{compileWith(gcnc + " -O0", text, target), compileWith(gcnc, text, target)};
  for (const size_t count : {theirs.size(), ours[0].size(), ours[1].size()})
    ASSERT_EQ(count, cases.size());

  for (size_t n = 0; n < cases.size(); ++n) {
    SCOPED_TRACE(flags + ": " + cases[n].body);
    EXPECT_EQ(modifiersIn(ours[1][n]), modifiersIn(theirs[n]));
    const Scene scene(cases[n], target.chip);
    std::string difference;
    for (const uint64_t exec : {~uint64_t{0}, uint64_t{0x0f18'c2e4'90b6'f128}}) {
      const Observations expected(theirs[n], cases[n], scene, exec);
      for (size_t level = 0; level < ours.size() && difference.empty(); ++level) {
        difference = Observations(ours[level][n], cases[n], scene, exec).differenceFrom(expected);
        EXPECT_EQ(difference, "") << "at -O" << 2 * level;
      }
    }
  }
}

}  // namespace gcnc::test
