#include "gcnc/benchmarks/code_statistics.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace gcnc::benchmarks {
namespace {

struct Usage {
  CodeStatistics statistics;
  bool usesVcc = false;
  bool usesFlatScratch = false;
};

// `operand` may be v7, s[4:7] or anything else.
void noteOperand(absl::string_view operand, Usage& usage) {
  usage.usesVcc |= absl::StartsWith(operand, "vcc");
  usage.usesFlatScratch |= absl::StartsWith(operand, "flat_scratch");
  const char file = operand.front();
  if (file != 'v' && file != 's') return;
  operand.remove_prefix(1);
  if (absl::ConsumePrefix(&operand, "[") && absl::ConsumeSuffix(&operand, "]"))
    operand.remove_prefix(operand.find(':') + 1);
  int last = 0;
  if (!absl::SimpleAtoi(operand, &last)) return;
  int& count = file == 'v' ? usage.statistics.vgprs : usage.statistics.sgprs;
  count = std::max(count, last + 1);
}

}  // namespace

std::map<std::string, CodeStatistics> statisticsOf(absl::string_view assembly,
                                                   const isa::Target& target) {
  std::map<std::string, Usage> functions;
  absl::string_view function;
  bool isInMetadata = false;
  for (absl::string_view line : absl::StrSplit(assembly, '\n')) {
    line = absl::StripAsciiWhitespace(line.substr(0, line.find(';')));
    if (absl::EndsWith(line, "amdgpu_metadata") || absl::EndsWith(line, "amdgpu_pal_metadata"))
      isInMetadata = !absl::StartsWith(line, ".end");
    if (line.empty() || line.front() == '.' || line == "s_code_end" || isInMetadata) continue;
    if (absl::ConsumeSuffix(&line, ":")) {
      function = absl::StripPrefix(absl::StripSuffix(line, "\""), "\"");
      continue;
    }
    Usage& usage = functions[std::string(function)];
    ++usage.statistics.instructions;
    for (absl::string_view word :
         absl::StrSplit(line, absl::ByAnyChar(" \t,|()-"), absl::SkipEmpty()))
      noteOperand(word, usage);
  }

  std::map<std::string, CodeStatistics> result;
  for (auto& [name, usage] : functions) {
    CodeStatistics& statistics = result[name] = usage.statistics;
    const unsigned sgprs =
        statistics.sgprs + target.extraSgprs(usage.usesVcc, usage.usesFlatScratch);
    statistics.waves = static_cast<int>(
        std::min(target.wavesForVgprs(statistics.vgprs), target.wavesForSgprs(sgprs)));
  }
  return result;
}

}  // namespace gcnc::benchmarks
