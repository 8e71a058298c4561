// Compiles small programs with every checker on, and runs them against the interpreter.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gcnc/api/pipeline.h"
#include "gcnc/frontend/llvm/source.h"

namespace gcnc::test {

inline constexpr Chip kSixChips[] = {Chip::Gfx600, Chip::Gfx701,  Chip::Gfx803,
                                     Chip::Gfx900, Chip::Gfx1010, Chip::Gfx1030};

struct Settings {
  Chip chip = Chip::Gfx900;
  bool isWave64 = false;  // on the chips that have a choice
  abi::PassOptions options{.os = abi::Os::Amdhsa, .verifies = true};
  std::string_view lastPass;
  api::PassObserver* observer = nullptr;
};

// The first function of LLVM IR, or of MIR if the text starts with "name:".
class Compiled {
 public:
  Compiled(std::string_view text, const Settings& settings);

  // Empty if it compiled. If not, the other accessors throw.
  const std::string& error() const { return error_; }
  const abi::PassContext& context() const;
  std::string mir() const;
  // One instruction on each line.
  std::string listing() const;
  std::vector<uint8_t> object();

 private:
  std::optional<llvm_ir::Source> source_;
  api::Workspace workspace_;
  std::span<const abi::PassContext* const> functions_;
  std::string error_;
};

// A function in LLVM IR that leaves its result in %r.
struct Routine {
  // As a function of its own, with the calling convention `convention`.
  std::string standalone(std::string_view convention = "") const;
  // A kernel that calls it with values from one buffer, and stores the result in another.
  std::string kernel() const;

  std::string resultType;
  // Those that are `inreg` are the same for a whole workgroup; the others differ between lanes.
  std::string parameters;
  std::string body;  // `|` separates lines
  std::string globals;
  std::string kernelAttributes;
};

// Describes a routine that needs many registers.
struct Pressure {
  // Values that a divergent loop carries, and uniform ones that it reads.
  unsigned vectors = 1;
  unsigned scalars = 1;
  // Limits on registers; zero is none.
  unsigned maxVgprs = 0;
  unsigned maxSgprs = 0;
  unsigned stackBytes = 0;
};

Routine routineWith(const Pressure& pressure);

// Runs the routine's kernel on values that are rich in edge cases. Returns an error of the compiler
// or the simulator, or how the results differ from the interpreter's; else nothing.
std::string failureOf(const Routine& routine, const Settings& settings);

// The same on the six chips, in both wave sizes, at -O0 and -O2.
std::string failureOnAnyChip(const Routine& routine);

// How often `word` occurs in `text`.
size_t countOf(std::string_view text, std::string_view word);

}  // namespace gcnc::test
