#include "gcnc/frontend/mir/scanner.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <charconv>

namespace gcnc::mir {
namespace {

bool isWordCharacter(char c) {
  return absl::ascii_isalnum(c) || c == '_' || c == '.' || c == '-' || c == '+' ||
         !absl::ascii_isascii(c);
}

template <typename Int>
bool parseNumber(std::string_view digits, Int& number, int base = 10) {
  const char* end = digits.data() + digits.size();
  const std::from_chars_result result = std::from_chars(digits.data(), end, number, base);
  return result.ec == std::errc() && result.ptr == end;
}

}  // namespace

void throwErrorOnLine(uint32_t line, fmt::string_view format, fmt::format_args args) {
  throw CompileError{ErrorKind::InvalidInput, fmt::vformat(format, args), line};
}

Scanner::Scanner(std::string_view text)
    : rest_(text.substr(text.starts_with("\xef\xbb\xbf") ? 3 : 0)), lineStart_(rest_.data()) {}

void Scanner::failExpecting(std::string_view what) {
  constexpr size_t kMaxShown = 40;
  if (atEndOfLine()) fail("expected {} before the end of the line", what);
  const std::string_view found = peekWord().empty() ? rest_.substr(0, 1) : peekWord();
  if (absl::ascii_iscntrl(found[0])) fail("expected {}, but found a control character", what);
  fail("expected {}, but found '{}'", what, found.substr(0, kMaxShown));
}

void Scanner::skipBlanks() {
  while (!rest_.empty() && (rest_[0] == ' ' || rest_[0] == '\t' || rest_[0] == '\r'))
    rest_.remove_prefix(1);
  if (rest_.starts_with(';') || rest_.starts_with('#'))
    rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
}

bool Scanner::atEnd() {
  skipBlanks();
  return rest_.empty();
}

bool Scanner::atEndOfLine() { return atEnd() || rest_[0] == '\n'; }

void Scanner::skipEmptyLines() {
  while (accept("\n")) {
    ++line_;
    lineStart_ = rest_.data();
  }
}

void Scanner::finishLine() {
  if (!atEndOfLine()) failExpecting("the end of the line");
  skipEmptyLines();
}

void Scanner::skipLine() {
  rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
  skipEmptyLines();
}

bool Scanner::isIndented() { return !atEnd() && rest_.data() != lineStart_; }

char Scanner::peek() { return atEnd() ? '\n' : rest_[0]; }

bool Scanner::startsWith(std::string_view text) {
  skipBlanks();
  return rest_.starts_with(text);
}

bool Scanner::accept(std::string_view text) {
  if (!startsWith(text)) return false;
  rest_.remove_prefix(text.size());
  return true;
}

void Scanner::expect(std::string_view text) {
  if (!accept(text)) failExpecting(fmt::format("'{}'", text));
}

std::string_view Scanner::word() {
  skipBlanks();
  const std::string_view word =
      rest_.substr(0, std::ranges::find_if_not(rest_, isWordCharacter) - rest_.begin());
  rest_.remove_prefix(word.size());
  return word;
}

bool Scanner::acceptWord(std::string_view wanted) { return peekWord() == wanted && accept(wanted); }

std::string Scanner::name() {
  const char quote = peek();
  if (quote != '"' && quote != '\'') {
    if (peekWord().empty()) failExpecting("a name");
    return std::string(word());
  }
  std::string text;
  for (rest_.remove_prefix(1); !rest_.starts_with(quote) || rest_.starts_with("''");) {
    if (rest_.empty() || rest_[0] == '\n') fail("the closing quote is missing");
    auto byte = static_cast<uint8_t>(rest_[0]);
    size_t length = byte == quote ? 2 : 1;
    if (quote == '"' && (rest_.starts_with("\\\"") || rest_.starts_with("\\\\"))) {
      byte = rest_[1];
      length = 2;
    } else if (quote == '"' && byte == '\\') {
      length = 4;
      if (!rest_.starts_with("\\x") || rest_.size() < length ||
          !parseNumber(rest_.substr(2, 2), byte, 16))
        fail("a backslash needs x and two hexadecimal digits after it");
    }
    text += static_cast<char>(byte);
    rest_.remove_prefix(length);
  }
  rest_.remove_prefix(1);
  return text;
}

void Scanner::skipItem() {
  for (size_t depth = 0; !atEndOfLine();) {
    const char c = peek();
    const bool closes = c == ')' || c == ']' || c == '}';
    if (depth == 0 && (closes || c == ',')) return;
    if (c == '"' || c == '\'') {
      name();
      continue;
    }
    if (c == '(' || c == '[' || c == '{') ++depth;
    if (closes) --depth;
    rest_.remove_prefix(1);
  }
}

int64_t Scanner::integer(int64_t min, int64_t max) {
  const std::string_view digits = peekWord();
  int64_t number = 0;
  const bool isNumber = digits.starts_with("0x") ? parseNumber(digits.substr(2), number, 16)
                                                 : parseNumber(digits, number);
  if (!isNumber || number < min || number > max)
    failExpecting(fmt::format("a number from {} to {}", min, max));
  word();
  return number;
}

AddressSpace Scanner::addressSpaceNumbered(int64_t number) const {
  if (number == 2 || number > static_cast<int64_t>(AddressSpace::Constant32))
    fail("address space {} is not supported; 0, 1, 3, 4, 5 and 6 are", number);
  return static_cast<AddressSpace>(number);
}

AddressSpace Scanner::addressSpace() { return addressSpaceNumbered(integer<uint32_t>()); }

Type Scanner::elementType() {
  const std::string_view text = peekWord();
  uint32_t number = 0;
  if ((!text.starts_with('s') && !text.starts_with('p')) || !parseNumber(text.substr(1), number))
    failExpecting("a type such as s32, p1 or <2 x s16>");
  word();
  if (text[0] == 'p') return Type::pointer(addressSpaceNumbered(number));
  if (!Type::scalar(number).isValid()) fail("a scalar has 1 to {} bits", Type::kMaxElementBits);
  return Type::scalar(number);
}

Type Scanner::type() {
  if (!accept("<")) return elementType();
  const auto count = static_cast<unsigned>(integer(1, Type::kMaxElements));
  expect("x");
  const Type element = elementType();
  expect(">");
  return Type::vector(count, element);
}

isa::Reg Scanner::physicalRegister() {
  expect("$");
  const std::optional<isa::Reg> reg = registerNamed(peekWord());
  if (!reg) failExpecting("a register such as sgpr0 or vgpr2_vgpr3");
  word();
  return *reg;
}

}  // namespace gcnc::mir
