// Shrinks a failing program: drops effects, decides branches, and replaces results with operands or
// constants, for as long as it stays defined and fails in the same way.
#pragma once

#include <functional>
#include <string>

#include "gcnc/tests/random/runner.h"

namespace gcnc::random {

// `fails` is true of `source`, and will be of the MIR that comes back.
std::string reduce(const Source& source, const std::function<bool(const Source&)>& fails);

// Whether two verdicts seem to have the same cause.
bool isSameFailure(const Verdict& a, const Verdict& b);

Source sourceOfMir(std::string text);

}  // namespace gcnc::random
