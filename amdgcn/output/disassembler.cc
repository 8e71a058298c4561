#include "gcnc/amdgcn/output/disassembler.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <vector>

#include "gcnc/amdgcn/isa/decode.h"
#include "gcnc/amdgcn/isa/encode.h"
#include "gcnc/amdgcn/isa/print.h"
#include "gcnc/amdgcn/isa/validate.h"

namespace gcnc::output {
namespace {

struct Line {
  size_t start = 0;                     // in dwords
  std::optional<isa::Decoded> decoded;  // without one, the line is a dword of data
  bool isTarget = false;
};

// Whether the instruction's text would give these words back.
bool isFaithful(const isa::Decoded& decoded, std::span<const uint32_t> words,
                const isa::Target& target) {
  if (!isa::faultOf(decoded.inst, target).empty()) return false;
  uint32_t again[isa::kMaxInstructionDwords];
  const unsigned count = isa::encode(decoded.inst, target, again);
  return std::ranges::equal(std::span(again, count), words.first(decoded.dwords));
}

// The last line is empty, and stands for the end of the code.
std::vector<Line> splitIntoLines(std::span<const uint32_t> words, const isa::Target& target) {
  std::vector<Line> lines;
  for (size_t start = 0; start < words.size();) {
    const std::optional<isa::Decoded> decoded = isa::decode(words.subspan(start), target);
    const size_t end = start + (decoded ? decoded->dwords : 1);
    if (decoded && isFaithful(*decoded, words.subspan(start), target)) {
      lines.push_back({start, decoded});
    } else {
      for (; start < end; ++start) lines.push_back({start});
    }
    start = end;
  }
  lines.push_back({words.size()});
  return lines;
}

// Null unless `line` is a branch to the start of a line.
Line* targetOf(const Line& line, std::vector<Line>& lines) {
  if (!line.decoded || !isa::infoOf(line.decoded->inst.opcode).has(isa::kBranch)) return nullptr;
  const size_t start = line.start + 1 + line.decoded->inst.mods.imm;
  const auto found = std::ranges::lower_bound(lines, start, {}, &Line::start);
  return found != lines.end() && found->start == start ? &*found : nullptr;
}

std::string labelOf(const Line& line) { return fmt::format(".L{:04x}", line.start * 4); }

}  // namespace

std::string disassemble(std::span<const uint32_t> words, const isa::Target& target,
                        std::span<const Remark> remarks) {
  std::vector<Line> lines = splitIntoLines(words, target);
  for (const Line& line : lines) {
    if (Line* destination = targetOf(line, lines)) destination->isTarget = true;
  }
  std::string text;
  for (const Line& line : lines) {
    for (; !remarks.empty() && remarks[0].offset <= line.start * 4; remarks = remarks.subspan(1))
      text += fmt::format("; {}\n", remarks[0].text);
    if (line.isTarget) text += labelOf(line) + ":\n";
    if (line.decoded) {
      const Line* destination = targetOf(line, lines);
      text += '\t';
      isa::print(line.decoded->inst, target, text,
                 destination != nullptr ? labelOf(*destination) : "");
      text += '\n';
    } else if (line.start < words.size()) {
      text += fmt::format("\t.long\t{:#010x}\n", words[line.start]);
    }
  }
  return text;
}

}  // namespace gcnc::output
