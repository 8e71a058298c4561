// The entry points of the fuzzers: see docs/fuzzing.md. Each takes any bytes, and says what gcnc
// made of them. An Internal error is a finding.
#pragma once

#include <absl/status/status.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace gcnc::fuzz {

// Every input starts with these many bytes of Choices.
inline constexpr size_t kChoiceBytes = 48;

absl::Status fuzzBuilder(std::string_view input);
absl::Status fuzzDeserialization(std::string_view input);
absl::Status fuzzDisassembler(std::string_view input);
absl::Status fuzzMir(std::string_view input);
absl::Status fuzzSpirv(std::string_view input);

// Random bytes seldom get past a reader. These edit what follows the choices in the format's terms.
void mutateMir(std::string& text, uint32_t seed);
void mutateSpirv(std::string& bytes, uint32_t seed);

struct Target {
  std::string_view name;
  absl::Status (*run)(std::string_view input);
  void (*mutate)(std::string& payload, uint32_t seed) = nullptr;
};

inline constexpr Target kTargets[] = {
    {"builder", fuzzBuilder},           {"deserialization", fuzzDeserialization},
    {"disassembler", fuzzDisassembler}, {"mir", fuzzMir, mutateMir},
    {"spirv", fuzzSpirv, mutateSpirv},
};

}  // namespace gcnc::fuzz
