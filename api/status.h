// Exceptions to statuses, at the edge of the C++ API.
#pragma once

#include "absl/status/statusor.h"

namespace gcnc::api {

// For use in a catch block.
absl::Status statusOfCurrentException() noexcept;

template <typename Body>
auto orStatus(Body body) noexcept -> absl::StatusOr<decltype(body())> {
  try {
    return body();
  } catch (...) {
    return statusOfCurrentException();
  }
}

}  // namespace gcnc::api
