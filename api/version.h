#pragma once

#include <string_view>

namespace gcnc {

// The same input and options give the same bytes for as long as this stays the same.
inline constexpr std::string_view kVersion = "0.1.0";

}  // namespace gcnc
