// All of the C API, for C99 and later. docs/c-api.md describes it.
#pragma once

// IWYU pragma: begin_exports
#include "gcnc/api/c/builder.h"
#include "gcnc/api/c/compiler.h"
// IWYU pragma: end_exports
