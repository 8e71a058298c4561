// Every row of the opcode table, in every form, against LLVM's assembler.
#include <absl/strings/str_split.h>
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <random>
#include <string>
#include <vector>

#include "gcnc/amdgcn/isa/decode.h"
#include "gcnc/amdgcn/isa/encode.h"
#include "gcnc/amdgcn/isa/print.h"
#include "gcnc/amdgcn/isa/shape.h"
#include "gcnc/amdgcn/isa/validate.h"
#include "gcnc/tests/amdgcn/isa/samples.h"
#include "gcnc/tests/support/commands.h"

namespace gcnc::isa {
namespace {

constexpr unsigned kSamplesPerForm = 8;

std::vector<uint32_t> wordsOf(const Instruction& inst, const Target& target) {
  std::vector<uint32_t> words(kMaxInstructionDwords);
  words.resize(encode(inst, target, words.data()));
  return words;
}

// As llvm-mc shows an encoding.
std::string byteList(const std::vector<uint32_t>& words) {
  std::string text;
  for (size_t i = 0; i < words.size() * 4; ++i) {
    text += fmt::format("{}0x{:02x}", i == 0 ? '[' : ',', words[i / 4] >> i % 4 * 8 & 0xff);
  }
  return text + "]";
}

struct Setting {
  const char* chip;
  uint8_t waveSize;
};

class EncodingTest : public testing::TestWithParam<Setting> {
 protected:
  EncodingTest() : target_(chipNamed(GetParam().chip)) { target_.waveSize = GetParam().waveSize; }

  std::vector<Instruction> everyRowAndForm() const {
    std::vector<Instruction> all;
    for (unsigned row = 0; row < kOpcodeCount; ++row) {
      const auto opcode = static_cast<Opcode>(row);
      for (Form form : {Form::Native, Form::Vop3, Form::Sdwa, Form::Dpp}) {
        if (!target_.has(opcode) || !hasForm(opcode, form, target_)) continue;
        const bool isNativeAgain =
            form == Form::Vop3 && formatOf({opcode, form}, target_) == formatOf({opcode}, target_);
        if (isNativeAgain) continue;
        const std::vector<Instruction> some =
            sampleInstructions(opcode, form, target_, kSamplesPerForm);
        EXPECT_FALSE(some.empty()) << nameOf(opcode) << " form " << static_cast<int>(form);
        all.insert(all.end(), some.begin(), some.end());
      }
    }
    return all;
  }

  Target target_;
};

TEST_P(EncodingTest, BytesAreThoseOfLlvmAndDecodeBack) {
  const std::vector<Instruction> samples = everyRowAndForm();
  std::string text;
  for (const Instruction& inst : samples) {
    text += toString(inst, target_) + "\n";
    const std::vector<uint32_t> words = wordsOf(inst, target_);
    const std::optional<Decoded> decoded = decode(words, target_);
    EXPECT_EQ(encodedDwords(inst, target_), words.size()) << toString(inst, target_);
    EXPECT_TRUE(decoded && decoded->inst == inst && decoded->dwords == words.size())
        << toString(inst, target_) << " decodes as "
        << (decoded ? toString(decoded->inst, target_) : "nothing");
    EXPECT_FALSE(decode({words.data(), words.size() - 1}, target_)) << toString(inst, target_);
  }

  const test::CommandResult llvm = test::runCommand(
      fmt::format("llvm-mc-22 -triple=amdgcn -mcpu={} -mattr=+wavefrontsize{} -show-encoding",
                  target_.chip->name, target_.waveSize),
      text);
  ASSERT_EQ(llvm.errors, "");
  const std::vector<std::string> pieces = absl::StrSplit(llvm.output, "encoding: ");
  ASSERT_EQ(pieces.size(), samples.size() + 1);
  for (size_t i = 0; i < samples.size(); ++i) {
    EXPECT_EQ(byteList(wordsOf(samples[i], target_)),
              pieces[i + 1].substr(0, pieces[i + 1].find('\n')))
        << toString(samples[i], target_);
  }
}

TEST_P(EncodingTest, WhateverDecodesAndIsValidEncodesToTheSameInstruction) {
  std::mt19937 random(1);
  unsigned valid = 0;
  for (unsigned attempt = 0; attempt < 30000; ++attempt) {
    const auto sparse = [&] {
      const uint64_t mask = random();
      return static_cast<uint32_t>(random() & mask);
    };
    const uint32_t words[] = {static_cast<uint32_t>(random() << 17) | (sparse() & 0x1ffff),
                              sparse(), sparse()};
    const std::optional<Decoded> decoded = decode(words, target_);
    if (!decoded) continue;
    const std::string text = toString(decoded->inst, target_);
    if (!faultOf(decoded->inst, target_).empty()) continue;
    ++valid;
    const std::optional<Decoded> again = decode(wordsOf(decoded->inst, target_), target_);
    EXPECT_TRUE(again && again->inst == decoded->inst) << text;
  }
  EXPECT_GT(valid, 3000U);
}

INSTANTIATE_TEST_SUITE_P(Chips, EncodingTest,
                         testing::Values(Setting{"tahiti", 64}, Setting{"hawaii", 64},
                                         Setting{"fiji", 64}, Setting{"stoney", 64},
                                         Setting{"gfx900", 64}, Setting{"gfx906", 64},
                                         Setting{"gfx1010", 32}, Setting{"gfx1012", 64},
                                         Setting{"gfx1030", 32}, Setting{"gfx1030", 64}),
                         [](const testing::TestParamInfo<Setting>& info) {
                           return fmt::format("{}_wave{}", info.param.chip, info.param.waveSize);
                         });

}  // namespace
}  // namespace gcnc::isa
