// What every public entry point shares: options come in, and no exception goes out.
#pragma once

#include "gcnc/amdgcn/abi/pass_context.h"
#include "gcnc/api/options.h"
#include "gcnc/support/error.h"

namespace gcnc::api {

// Both refuse what is out of range.
isa::Target targetOf(const CompileOptions& options);
abi::PassOptions passOptionsOf(const CompileOptions& options);

struct Failure {
  ErrorKind kind;
  const char* message;
};

// For use in a catch block, until whose end the message lasts. It needs no memory.
Failure currentFailure() noexcept;

}  // namespace gcnc::api
