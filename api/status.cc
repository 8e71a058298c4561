#include "gcnc/api/status.h"

#include "gcnc/api/boundary.h"

namespace gcnc::api {
namespace {

absl::StatusCode codeOf(ErrorKind kind) {
  switch (kind) {
    case ErrorKind::InvalidInput: return absl::StatusCode::kInvalidArgument;
    case ErrorKind::Unsupported: return absl::StatusCode::kUnimplemented;
    case ErrorKind::OverLimit: return absl::StatusCode::kResourceExhausted;
    case ErrorKind::Cancelled: return absl::StatusCode::kCancelled;
    case ErrorKind::Internal: break;
  }
  return absl::StatusCode::kInternal;
}

}  // namespace

absl::Status statusOfCurrentException() noexcept {
  const Failure failure = currentFailure();
  try {
    return {codeOf(failure.kind), failure.message};
  } catch (...) {
    // A status without a message needs no memory.
    return {absl::StatusCode::kResourceExhausted, ""};
  }
}

}  // namespace gcnc::api
