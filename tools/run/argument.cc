#include "gcnc/tools/run/argument.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <optional>
#include <random>

#include "gcnc/sim/floats.h"
#include "gcnc/support/bits.h"

namespace gcnc::run {
namespace {

using Words = std::span<const std::string>;

constexpr ScalarType kTypes[] = {
    {"char", ScalarType::Signed, 1},  {"uchar", ScalarType::Unsigned, 1},
    {"short", ScalarType::Signed, 2}, {"ushort", ScalarType::Unsigned, 2},
    {"int", ScalarType::Signed, 4},   {"uint", ScalarType::Unsigned, 4},
    {"long", ScalarType::Signed, 8},  {"ulong", ScalarType::Unsigned, 8},
    {"half", ScalarType::Float, 2},   {"float", ScalarType::Float, 4},
    {"double", ScalarType::Float, 8},
};
constexpr uint64_t kMaxBytes = 1 << 30;

uint64_t floatBits(double value, ScalarType type) {
  if (type.bytes == 2) return sim::fromDouble<uint16_t>(value);
  return type.bytes == 4 ? sim::fromDouble<uint32_t>(value) : sim::fromDouble<uint64_t>(value);
}

double floatValue(uint64_t bits, ScalarType type) {
  if (type.bytes == 2) return sim::toDouble(static_cast<uint16_t>(bits));
  return type.bytes == 4 ? sim::toDouble(static_cast<uint32_t>(bits)) : sim::toDouble(bits);
}

std::optional<uint64_t> parseScalar(const std::string& word, ScalarType type) {
  char* end = nullptr;
  const uint64_t bits = type.kind == ScalarType::Float
                            ? floatBits(std::strtod(word.c_str(), &end), type)
                            : std::strtoull(word.c_str(), &end, 0);
  return *end == '\0' ? std::optional(bits) : std::nullopt;
}

std::string formatScalar(uint64_t bits, ScalarType type) {
  if (type.kind == ScalarType::Signed) return std::to_string(signExtend(bits, 8 * type.bytes));
  if (type.kind == ScalarType::Unsigned) return std::to_string(bits);
  const double value = floatValue(bits, type);
  return type.bytes == 8 ? fmt::format("{}", value) : fmt::format("{}", static_cast<float>(value));
}

size_t scalarCount(const Argument& argument) {
  const size_t vectorBytes = argument.type.bytes * std::bit_ceil(argument.components);
  return argument.bytes.size() / vectorBytes * argument.components;
}

size_t offsetOf(const Argument& argument, size_t index) {
  const unsigned components = argument.components;
  return (index / components * std::bit_ceil(components) + index % components) *
         argument.type.bytes;
}

uint64_t scalarAt(const Argument& argument, std::span<const uint8_t> bytes, size_t index) {
  uint64_t bits = 0;
  std::memcpy(&bits, &bytes[offsetOf(argument, index)], argument.type.bytes);
  return bits;
}

bool agree(const Argument& argument, uint64_t expected, uint64_t actual) {
  const ScalarType type = argument.type;
  if (type.kind == ScalarType::Float) {
    const double a = floatValue(expected, type);
    const double b = floatValue(actual, type);
    if (a == b || (std::isnan(a) && std::isnan(b))) return true;
    if (!argument.toleranceIsUlps) return std::abs(a - b) <= argument.tolerance;
  }
  const int64_t distance = signExtend(expected - actual, 8 * type.bytes);
  return std::abs(static_cast<double>(distance)) <= argument.tolerance;
}

// Such as `uint4` or, for a buffer, `uint4[16]`.
bool parseType(std::string_view word, Argument& argument) {
  uint64_t length = 1;
  if (argument.kind == Argument::Kind::Buffer) {
    const std::vector<std::string> parts = absl::StrSplit(std::string(word), absl::ByAnyChar("[]"));
    if (parts.size() != 3 || !parts[2].empty() || !absl::SimpleAtoi(parts[1], &length))
      return false;
    word = word.substr(0, parts[0].size());
  }
  for (const ScalarType& type : kTypes) {
    for (unsigned components : {1, 2, 3, 4, 8, 16}) {
      if (word !=
          fmt::format("{}{}", type.name, components > 1 ? std::to_string(components) : "")) {
        continue;
      }
      const unsigned vectorBytes = type.bytes * std::bit_ceil(components);
      if (length > kMaxBytes / vectorBytes) return false;
      argument.type = type;
      argument.components = components;
      argument.bytes.resize(length * vectorBytes);
      return true;
    }
  }
  return false;
}

std::string parseContents(Words words, Argument& argument) {
  const size_t count = scalarCount(argument);
  const bool repeats = !words.empty() && words[0] == "repeat";
  if (repeats) words = words.subspan(1);
  std::vector<uint64_t> values;
  if (words.size() == 1 && words[0] == "random") {
    std::mt19937_64 random(count);
    for (size_t i = 0; i < count; ++i) {
      const uint64_t bits = random();
      const bool isFloat = argument.type.kind == ScalarType::Float;
      values.push_back(isFloat ? floatBits(std::ldexp(signExtend(bits, 64), -63), argument.type)
                               : bits);
    }
  } else if (words.empty() && !repeats && argument.kind == Argument::Kind::Buffer) {
    return "";
  } else if (words.empty() || (!repeats && words.size() != count)) {
    return fmt::format("it needs {} values, not {}", count, words.size());
  }
  for (const std::string& word : values.empty() ? words : Words()) {
    const std::optional<uint64_t> value = parseScalar(word, argument.type);
    if (!value) return fmt::format("'{}' is no {}", word, argument.type.name);
    values.push_back(*value);
  }
  for (size_t i = 0; i < count; ++i) {
    std::memcpy(&argument.bytes[offsetOf(argument, i)], &values[i % values.size()],
                argument.type.bytes);
  }
  return "";
}

std::string parseWords(Words words, Argument& argument) {
  if (!words.empty() && words[0] == "buffer") {
    argument.kind = Argument::Kind::Buffer;
    words = words.subspan(1);
  }
  if (words.empty() || !parseType(words[0], argument)) {
    return "it must start like 'float4' or 'buffer uint[64]', and take at most 1 GiB";
  }
  words = words.subspan(1);
  const auto tolerance = std::ranges::find(words, "tolerance");
  if (tolerance != words.end()) {
    argument.toleranceIsUlps = words.back() == "ulp";
    if (tolerance + 1 == words.end() || !absl::SimpleAtod(tolerance[1], &argument.tolerance)) {
      return "a number must follow 'tolerance'";
    }
    words = {words.begin(), tolerance};
  }
  if (argument.kind == Argument::Kind::Buffer && words.size() == 1 && words[0] == "NULL") {
    argument.kind = Argument::Kind::Lds;
    return "";
  }
  return parseContents(words, argument);
}

}  // namespace

absl::StatusOr<Argument> Argument::parse(std::string_view text) {
  const std::vector<std::string> words =
      absl::StrSplit(std::string(text), absl::ByAnyChar(" \t\r\n"), absl::SkipEmpty());
  Argument argument;
  const std::string error = parseWords(words, argument);
  if (error.empty()) return argument;
  return absl::InvalidArgumentError(fmt::format("bad argument '{:.40}': {}", text, error));
}

uint64_t Argument::bind(sim::Memory& memory, sim::Arguments& arguments) const {
  uint64_t address = 0;
  switch (kind) {
    case Kind::Value: arguments.add(std::as_bytes(std::span(bytes))); break;
    case Kind::Lds: arguments.addLds(static_cast<uint32_t>(bytes.size())); break;
    case Kind::Buffer:
      address = memory.upload(bytes);
      arguments.add(std::as_bytes(std::span(&address, 1)));
  }
  return address;
}

std::string Argument::firstDifference(std::span<const uint8_t> actual) const {
  for (size_t i = 0; i < scalarCount(*this); ++i) {
    const uint64_t wanted = scalarAt(*this, bytes, i);
    const uint64_t found = scalarAt(*this, actual, i);
    if (!agree(*this, wanted, found)) {
      return fmt::format("element {} is {}, not {}", i, formatScalar(found, type),
                         formatScalar(wanted, type));
    }
  }
  return "";
}

std::string Argument::format(std::span<const uint8_t> actual) const {
  std::string text;
  for (size_t i = 0; i < scalarCount(*this); ++i) {
    text += (i == 0 ? "" : " ") + formatScalar(scalarAt(*this, actual, i), type);
  }
  return text;
}

}  // namespace gcnc::run
