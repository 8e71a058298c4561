// All of the public API. docs/api.md describes it.
#pragma once

// IWYU pragma: begin_exports
#include "gcnc/api/builder.h"
#include "gcnc/api/cache.h"
#include "gcnc/api/compiler.h"
#include "gcnc/api/encoder.h"
#include "gcnc/api/tables.h"
#include "gcnc/api/version.h"
// IWYU pragma: end_exports
