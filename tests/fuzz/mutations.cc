// Edits that keep a module well formed enough to reach the translator and the passes.
#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <cstring>
#include <random>
#include <vector>

#include "gcnc/ir/op.h"
#include "gcnc/tests/fuzz/targets.h"

namespace gcnc::fuzz {
namespace {

class Random {
 public:
  explicit Random(uint32_t seed) : engine_(seed) {}

  size_t below(size_t count) { return engine_() % count; }
  template <typename Items>
  auto& among(Items& items) {
    return items[below(std::size(items))];
  }
  // Neighbours are the most likely to have the same types.
  size_t near(size_t index, size_t count) {
    return below(4) == 0 ? below(count) : (index + count * 8 + 2 - below(10)) % count;
  }
  uint32_t edge() { return (uint64_t{1} << below(33)) + below(3) - 1; }

 private:
  std::mt19937 engine_;
};

// Drops, copies or moves one instruction.
template <typename Instruction>
void rearrange(std::vector<Instruction>& code, size_t at, Random& random) {
  const size_t other = random.near(at, code.size());
  switch (random.below(3)) {
    case 0: code.erase(code.begin() + at); break;
    case 1: code.insert(code.begin() + at, Instruction(code[other])); break;
    default: std::swap(code[at], code[other]);
  }
}

std::vector<std::string> tokensOf(std::string_view line) {
  const auto isInWord = [](char c) { return absl::ascii_isalnum(c) || c == '_' || c == '.'; };
  std::vector<std::string> tokens;
  while (!line.empty()) {
    const size_t end = line[0] == '<' ? line.find('>') + 1
                       : isInWord(line[0]) || line[0] == '%'
                           ? std::find_if_not(line.begin() + 1, line.end(), isInWord) - line.begin()
                           : 1;
    tokens.emplace_back(line.substr(0, std::max<size_t>(end, 1)));
    line.remove_prefix(tokens.back().size());
  }
  return tokens;
}

bool isType(std::string_view token) {
  return token.size() > 1 && (token[0] == '<' || ((token[0] == 's' || token[0] == 'p') &&
                                                  absl::ascii_isdigit(token[1])));
}

std::string anyType(Random& random) {
  constexpr std::string_view kElements[] = {"s1",  "s8",  "s16", "s32",  "s64",  "s3",
                                            "s24", "s48", "s96", "s128", "s256", "s1024",
                                            "p0",  "p1",  "p3",  "p4",   "p5",   "p6"};
  constexpr int kCounts[] = {2, 3, 4, 5, 8, 16, 33};
  const std::string element(random.among(kElements));
  if (random.below(3) != 0) return element;
  return "<" + std::to_string(random.among(kCounts)) + " x " + element + ">";
}

// If it can, one that takes the same operands as `old`.
std::string anyOperation(std::string_view old, Random& random) {
  const auto any = [&] { return static_cast<ir::Op>(random.below(ir::kGenericOpCount)); };
  std::string_view signature;
  for (ir::Op op{}; op != ir::Op::FirstTargetOp;
       op = static_cast<ir::Op>(static_cast<int>(op) + 1)) {
    if (ir::spellingOf(op) == old) signature = ir::signatureOf(op);
  }
  ir::Op op = any();
  for (int tries = 0; tries < 20 && (ir::signatureOf(op).size() != signature.size() ||
                                     ir::spellingOf(op)[0] != old[0]);
       ++tries)
    op = any();
  return std::string(ir::spellingOf(op));
}

}  // namespace

void mutateMir(std::string& text, uint32_t seed) {
  Random random(seed);
  std::vector<std::vector<std::string>> lines;
  for (const absl::string_view line : absl::StrSplit(text, '\n', absl::SkipEmpty()))
    lines.push_back(tokensOf({line.data(), line.size()}));
  if (lines.empty()) return;
  const size_t at = random.below(lines.size());
  std::string* token = &random.among(lines[at]);
  for (int tries = 0; tries < 20 && token->size() == 1 && !absl::ascii_isdigit((*token)[0]);
       ++tries)
    token = &random.among(lines[at]);
  const std::string old = *token;

  if (random.below(6) == 0) {
    rearrange(lines, at, random);
  } else if (isType(old)) {
    const std::string type = anyType(random);
    *token = type;
    if (random.below(2) == 0) {
      for (std::vector<std::string>& line : lines) std::ranges::replace(line, old, type);
    }
  } else if (absl::ascii_isdigit(old[0])) {
    *token = std::to_string(random.below(2) == 0 ? random.edge() : random.below(8));
  } else if (old.starts_with("G_") || old.starts_with("llvm.")) {
    *token = anyOperation(old, random);
  } else {
    for (int tries = 0; tries < 50 && *token == old; ++tries) {
      const std::string& other = random.among(lines[random.near(at, lines.size())]);
      if (other.size() > 1 && (other[0] == '%') == (old[0] == '%')) *token = other;
    }
  }
  text.clear();
  for (const std::vector<std::string>& line : lines) text += absl::StrJoin(line, "") + '\n';
}

void mutateSpirv(std::string& bytes, uint32_t seed) {
  constexpr size_t kHeaderBytes = 20;
  Random random(seed);
  std::vector<std::vector<uint32_t>> code;
  for (size_t at = kHeaderBytes; at + 4 <= bytes.size(); at += 4 * code.back().size()) {
    uint16_t count = 0;
    std::memcpy(&count, &bytes[at + 2], sizeof(count));
    code.emplace_back(std::clamp<size_t>(count, 1, (bytes.size() - at) / 4));
    std::memcpy(code.back().data(), &bytes[at], 4 * code.back().size());
  }
  if (code.empty()) return;
  const size_t at = random.below(code.size());
  std::vector<uint32_t>& inst = code[at];
  const std::vector<uint32_t> other = code[random.near(at, code.size())];
  const size_t operand = inst.size() > 1 ? 1 + random.below(inst.size() - 1) : 0;
  switch (random.below(12)) {
    case 0: rearrange(code, at, random); break;
    case 1: inst[0] += random.below(17) - 8; break;  // the opcode
    case 2: inst[0] = other[0]; break;
    case 3: inst.push_back(random.among(other)); break;
    case 4: inst.resize(std::max<size_t>(operand, 1)); break;
    case 5: inst[operand] = random.edge(); break;
    case 6: inst[operand] = random.below(82); break;  // covers most enumerations
    case 7: inst[operand] += random.below(9) - 4; break;
    case 8: inst[operand] ^= 1U << random.below(16); break;
    case 9: inst[operand] = other[std::min<size_t>(2, other.size() - 1)]; break;  // its result
    case 10: inst[operand] = other[std::min(operand, other.size() - 1)]; break;
    default: inst[operand] = random.among(other);
  }
  bytes.resize(kHeaderBytes);
  for (std::vector<uint32_t>& words : code) {
    words[0] = (words[0] & 0xffff) | words.size() << 16;
    bytes.append(reinterpret_cast<const char*>(words.data()), 4 * words.size());
  }
}

}  // namespace gcnc::fuzz
