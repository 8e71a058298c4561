// A cursor in MIR text. Every method first skips blanks and comments, but not the end of a line.
#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

#include "gcnc/amdgcn/isa/reg.h"
#include "gcnc/api/type.h"
#include "gcnc/frontend/mir/spelling.h"
#include "gcnc/support/error.h"

namespace gcnc::mir {

[[noreturn]] void throwErrorOnLine(uint32_t line, fmt::string_view format, fmt::format_args args);

template <typename... Args>
[[noreturn]] void failOnLine(uint32_t line, fmt::format_string<Args...> format, Args&&... args) {
  throwErrorOnLine(line, format, fmt::make_format_args(args...));
}

// Copy a Scanner to look ahead.
class Scanner {
 public:
  explicit Scanner(std::string_view text);

  template <typename... Args>
  [[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) const {
    throwErrorOnLine(line_, format, fmt::make_format_args(args...));
  }
  [[noreturn]] void failExpecting(std::string_view what);

  uint32_t line() const { return line_; }
  bool atEnd();
  bool atEndOfLine();
  // Moves past empty lines, to the next thing on this or a later one.
  void skipEmptyLines();
  // Requires that nothing is left on this line, then skips empty ones.
  void finishLine();
  void skipLine();
  // Whether the next thing has blanks, and nothing else, before it on its line.
  bool isIndented();

  char peek();
  bool startsWith(std::string_view text);
  bool accept(std::string_view text);
  void expect(std::string_view text);

  // Letters, digits and "_.-+"; empty if there is none.
  std::string_view word();
  std::string_view peekWord() const { return Scanner(*this).word(); }
  bool acceptWord(std::string_view wanted);
  // A word, or anything in quotes.
  std::string name();
  // Skips one value of a YAML flow collection, or one part of a memory operand.
  void skipItem();

  // Decimal or hexadecimal, with an optional minus sign.
  int64_t integer(int64_t min, int64_t max);
  template <typename Int>
  Int integer() {
    return static_cast<Int>(
        integer(std::numeric_limits<Int>::min(), std::numeric_limits<Int>::max()));
  }
  template <typename Enum>
  Enum enumerator(std::string_view what) {
    const std::optional<Enum> value = enumNamed<Enum>(peekWord());
    if (!value) failExpecting(what);
    word();
    return *value;
  }
  AddressSpace addressSpace();
  Type type();
  isa::Reg physicalRegister();

 private:
  void skipBlanks();
  Type elementType();
  AddressSpace addressSpaceNumbered(int64_t number) const;

  std::string_view rest_;
  const char* lineStart_;
  uint32_t line_ = 1;
};

}  // namespace gcnc::mir
