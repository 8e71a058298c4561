// What every public entry point shares: options come in, and no exception goes out.
#pragma once

#include <absl/status/status.h>

#include "gcnc/amdgcn/abi/pass_context.h"
#include "gcnc/api/options.h"

namespace gcnc::api {

// Both refuse what is out of range.
isa::Target targetOf(const CompileOptions& options);
abi::PassOptions passOptionsOf(const CompileOptions& options);

// For use in a catch block.
absl::Status statusOfCurrentException() noexcept;

}  // namespace gcnc::api
