// First inputs for the fuzzers, made from the test shaders in the runfiles.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gcnc::fuzz {

// For one of kTargets. They are the same on every call.
std::vector<std::string> seedsOf(std::string_view target);

}  // namespace gcnc::fuzz
