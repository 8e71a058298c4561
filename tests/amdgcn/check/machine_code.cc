#include "gcnc/tests/amdgcn/check/machine_code.h"

#include <absl/strings/str_replace.h>
#include <elf.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>
#include <vector>

#include "gcnc/amdgcn/isa/decode.h"
#include "gcnc/support/error.h"
#include "gcnc/tests/support/commands.h"

namespace gcnc::check {
namespace {

std::vector<uint32_t> codeIn(const std::string& object) {
  Elf64_Ehdr file{};
  object.copy(reinterpret_cast<char*>(&file), sizeof(file));
  std::vector<uint32_t> words;
  for (unsigned index = 0; index < file.e_shnum; ++index) {
    Elf64_Shdr section{};
    object.copy(reinterpret_cast<char*>(&section), sizeof(section),
                file.e_shoff + index * sizeof(section));
    if ((section.sh_flags & SHF_EXECINSTR) == 0) continue;
    words.resize(section.sh_size / 4);
    object.copy(reinterpret_cast<char*>(words.data()), section.sh_size, section.sh_offset);
  }
  return words;
}

}  // namespace

isa::Program programFromObject(const std::string& command, std::string_view input,
                               const isa::Target& target, Arena& arena) {
  const test::CommandResult result = test::runCommand(command, input);
  EXPECT_TRUE(result.succeeded) << result.errors;
  const std::vector<uint32_t> words = codeIn(result.output);

  isa::Program program(arena);
  program.sgprCount = target.limits().addressableSgprs;
  program.vgprCount = isa::kVgprCount;
  program.usesVcc = true;
  std::vector<int32_t> starts;
  std::map<int32_t, int32_t> blockAt{{0, 0}};
  for (int32_t at = 0; at < std::ssize(words);) {
    isa::Decoded decoded = isa::decode(std::span(words).subspan(at), target).value();
    starts.push_back(at);
    at += static_cast<int32_t>(decoded.dwords);
    if (isa::infoOf(decoded.inst.opcode).has(isa::kBranch)) {
      decoded.inst.mods.imm += at;
      blockAt.insert({{at, 0}, {decoded.inst.mods.imm, 0}});
    }
    program.code.push_back(decoded.inst);
  }
  for (auto& [at, block] : blockAt) {
    block = static_cast<int32_t>(program.blockCount());
    program.blockStarts.push_back(std::ranges::lower_bound(starts, at) - starts.begin());
  }
  for (isa::Instruction& inst : program.code) {
    if (isa::infoOf(inst.opcode).has(isa::kBranch)) inst.mods.imm = blockAt[inst.mods.imm];
  }
  return program;
}

isa::Program programFromText(std::string_view text, const isa::Target& target, Arena& arena) {
  return programFromObject(
      fmt::format("llvm-mc-22 -triple=amdgcn -mcpu={} -mattr=+wavefrontsize{} -filetype=obj",
                  target.chip->name, target.waveSize),
      absl::StrReplaceAll(std::string(text), {{"|", "\n"}}), target, arena);
}

std::string faultFrom(const std::function<void()>& check) {
  try {
    check();
  } catch (const CompileError& error) {
    return error.message;
  }
  return {};
}

void expectCaught(std::span<const Planted> cases, Checker checker) {
  for (const Planted& planted : cases) {
    const isa::Target target(planted.chip);
    const auto faultWith = [&](const char* filling) {
      Arena arena;
      const std::string text = absl::StrReplaceAll(planted.code, {{"{}", filling}});
      const isa::Program program = programFromText(text, target, arena);
      return faultFrom([&] { checker(program, target, arena); });
    };
    EXPECT_THAT(faultWith(planted.tooLittle), testing::HasSubstr(planted.fault)) << planted.code;
    EXPECT_EQ(faultWith(planted.enough), "") << planted.code;
  }
}

}  // namespace gcnc::check
