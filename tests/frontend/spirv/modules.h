// SPIR-V from glslangValidator and spirv-as, and short ways to compile and run it.
#pragma once

#include <string>
#include <string_view>

#include "gcnc/examples/driver/work.h"

namespace gcnc::test {

using driver::Words;

inline constexpr Chip kSixChips[] = {Chip::Gfx600, Chip::Gfx701,  Chip::Gfx803,
                                     Chip::Gfx900, Chip::Gfx1010, Chip::Gfx1030};

// `stage` is vert, frag, comp and so on. The source lacks its #version.
Words fromGlsl(std::string_view stage, std::string_view source);
// In both, `|` separates lines. The second makes a compute shader, in which %void, %bool, %uint,
// %float, and the constants %zero and %one of %uint are declared.
Words assembled(std::string text);
Words computeModule(std::string_view declarations, std::string_view body = "",
                    std::string_view functions = "");

// With all checkers on. The first throws if it fails.
SpirvBinary compiled(const SpirvShader& shader, Chip chip = Chip::Gfx900);
absl::Status statusOf(const SpirvShader& shader);

// Runs one workgroup, and gives what is then in the storage buffer at binding 0.
Words resultsOf(const Words& shader, const CompileOptions& options, const Words& buffer,
                driver::Environment environment = {});

}  // namespace gcnc::test
