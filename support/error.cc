#include "gcnc/support/error.h"

namespace gcnc {

void throwError(ErrorKind kind, fmt::string_view format, fmt::format_args args) {
  throw CompileError{kind, fmt::vformat(format, args)};
}

void throwFailedCheck(const char* condition, const char* file, int line) {
  fail(ErrorKind::Internal, "internal check failed at {}:{}: {}; please report this input", file,
       line, condition);
}

}  // namespace gcnc
