// The one exception that unwinds from any pass to the API, which turns it into a status.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string>

namespace gcnc {

enum class ErrorKind : uint8_t {
  InvalidInput,  // the input breaks a rule of its format or of the API
  Unsupported,   // valid input that this compiler or this chip cannot handle
  OverLimit,     // past a documented limit of size, nesting or memory
  Cancelled,     // by the caller
  Internal,      // one of our own checks failed
};

struct CompileError {
  ErrorKind kind;
  std::string message;
  uint32_t line = 0;  // in the input text, where there is one
};

[[noreturn, gnu::cold]] void throwError(ErrorKind kind, fmt::string_view format,
                                        fmt::format_args args);
[[noreturn, gnu::cold]] void throwFailedCheck(const char* condition, const char* file, int line);

template <typename... Args>
[[noreturn]] void fail(ErrorKind kind, fmt::format_string<Args...> format, Args&&... args) {
  throwError(kind, format, fmt::make_format_args(args...));
}

}  // namespace gcnc

// Guards against our own bugs, in every build mode. Bad input gets fail() and a helpful message.
#define GCNC_CHECK(condition)                        \
  (__builtin_expect(static_cast<bool>(condition), 1) \
       ? static_cast<void>(0)                        \
       : ::gcnc::throwFailedCheck(#condition, __FILE__, __LINE__))
#define GCNC_UNREACHABLE(what) ::gcnc::throwFailedCheck(what, __FILE__, __LINE__)
