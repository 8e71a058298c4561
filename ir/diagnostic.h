// Errors that name the function and the instruction.
#pragma once

#include "gcnc/ir/function.h"
#include "gcnc/support/error.h"

namespace gcnc::ir {

// `inst` may be null.
[[noreturn, gnu::cold]] void throwErrorAt(const Function& fn, const Inst* inst, ErrorKind kind,
                                          fmt::string_view format, fmt::format_args args);

template <typename... Args>
[[noreturn]] void failAt(const Function& fn, const Inst& inst, ErrorKind kind,
                         fmt::format_string<Args...> format, Args&&... args) {
  throwErrorAt(fn, &inst, kind, format, fmt::make_format_args(args...));
}

template <typename... Args>
[[noreturn]] void failIn(const Function& fn, ErrorKind kind, fmt::format_string<Args...> format,
                         Args&&... args) {
  throwErrorAt(fn, nullptr, kind, format, fmt::make_format_args(args...));
}

// As MIR spells it: s32, p1, <4 x s16>.
std::string nameOf(Type type);

}  // namespace gcnc::ir
