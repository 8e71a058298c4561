#include "gcnc/tools/run/piglit_test.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "gcnc/support/bits.h"
#include "gcnc/tools/run/argument.h"

namespace gcnc::run {
namespace {

constexpr size_t kPageBytes = 4096;

// Without comments, and with continued lines joined.
std::vector<std::string> logicalLines(std::string_view text) {
  if (const size_t start = text.find("/*!"); start != std::string_view::npos) {
    text = text.substr(start + 3, text.find("!*/") - start - 3);
  }
  std::vector<std::string> lines;
  bool continues = false;
  for (std::string line : std::vector<std::string>(absl::StrSplit(std::string(text), '\n'))) {
    line = line.substr(0, line.find('#'));
    absl::StripAsciiWhitespace(&line);
    if (!continues) lines.emplace_back();
    continues = line.ends_with('\\');
    if (continues) line.back() = ' ';
    lines.back() += line;
  }
  return lines;
}

std::array<uint32_t, 3> numbersOf(const PiglitTest& test, const std::string& key) {
  std::array<uint32_t, 3> numbers{};
  if (!test.settings.contains(key)) return numbers;
  const char* rest = test.settings.at(key).c_str();
  for (uint32_t& number : numbers) {
    char* end = nullptr;
    number = static_cast<uint32_t>(std::strtoul(rest, &end, 0));
    rest = end;
  }
  return numbers;
}

sim::Dispatch shapeOf(const PiglitTest& test) {
  sim::Dispatch dispatch{.dimensions = std::clamp(numbersOf(test, "dimensions")[0], 1U, 3U)};
  uint32_t room = 256;  // for a workgroup size that the test leaves open
  for (unsigned axis = 0; axis < dispatch.dimensions; ++axis) {
    dispatch.grid[axis] = std::max(numbersOf(test, "global_size")[axis], 1U);
    dispatch.globalOffset[axis] = numbersOf(test, "global_offset")[axis];
    uint32_t& size = dispatch.workgroup[axis] = numbersOf(test, "local_size")[axis];
    if (size != 0) continue;
    for (size = room; dispatch.grid[axis] % size != 0;) --size;
    room /= size;
  }
  return dispatch;
}

}  // namespace

std::vector<PiglitTest> parsePiglitTests(std::string_view text) {
  std::vector<PiglitTest> tests;
  PiglitTest config;
  PiglitTest* section = &config;
  for (const std::string& line : logicalLines(text)) {
    if (line == "[test]") section = &tests.emplace_back(config);
    if (line.starts_with('[') && line != "[test]" && line != "[config]") break;  // the source
    const size_t colon = line.find(':');
    if (colon == std::string::npos) continue;
    const std::string key(absl::StripAsciiWhitespace(line.substr(0, colon)));
    const std::string value(absl::StripAsciiWhitespace(line.substr(colon + 1)));
    if (key == "arg_in" || key == "arg_out") {
      char* rest = nullptr;
      const auto index = static_cast<unsigned>(std::strtoul(value.c_str(), &rest, 10));
      (key == "arg_in" ? section->inputs : section->outputs)[index] = rest;
    } else {
      section->settings[key] = value;
    }
  }
  return tests;
}

bool PiglitTest::fitsTheHardware() const {
  const auto [width, height, depth] = shapeOf(*this).workgroup;
  return static_cast<double>(width) * height * depth <= sim::kMaxWorkgroupSize;
}

std::string PiglitTest::run(const sim::Program& program, const sim::Options& options) const {
  sim::Memory memory;
  sim::Dispatch dispatch = shapeOf(*this);
  if (settings.contains("kernel_name")) dispatch.kernel = settings.at("kernel_name");
  std::vector<uint64_t> addresses;
  for (unsigned index = 0; inputs.contains(index) || outputs.contains(index); ++index) {
    absl::StatusOr<Argument> argument =
        Argument::parse((inputs.contains(index) ? inputs : outputs).at(index));
    if (!argument.ok()) return std::string(argument.status().message());
    // What the kernel fails to write must not pass for an expected zero.
    if (!inputs.contains(index)) std::ranges::fill(argument->bytes, 0xa5);
    // Some tests overrun their buffers a little, which whole pages forgive.
    if (argument->kind == Argument::Kind::Buffer) {
      argument->bytes.resize(alignUp(argument->bytes.size(), kPageBytes));
    }
    addresses.push_back(argument->bind(memory, dispatch.arguments));
  }
  const absl::StatusOr<sim::Statistics> statistics = program.run(memory, dispatch, options);
  if (!statistics.ok()) return std::string(statistics.status().message());

  for (const auto& [index, text] : outputs) {
    const absl::StatusOr<Argument> expected = Argument::parse(text);
    if (!expected.ok()) return std::string(expected.status().message());
    const auto actual = memory.bytes(index < addresses.size() ? addresses[index] : 0);
    const std::string difference = actual.size() < expected->bytes.size()
                                       ? "no buffer of that size was passed"
                                       : expected->firstDifference(actual);
    if (!difference.empty()) return fmt::format("argument {}: {}", index, difference);
  }
  return "";
}

}  // namespace gcnc::run
