// The compiled part of fmt, so that the packaged libraries do not need libfmt. These definitions
// are inline, and so do not clash with a copy of fmt that the host has.
#define FMT_HEADER_ONLY
#define FMT_API __attribute__((used))

#include <fmt/format.h>
