// The [test] sections of one of piglit's OpenCL program tests.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "gcnc/sim/simulator.h"

namespace gcnc::run {

struct PiglitTest {
  // piglit skips a test whose workgroup is too large.
  bool fitsTheHardware() const;
  // Runs it, and says what went wrong, if anything.
  std::string run(const sim::Program& program, const sim::Options& options) const;

  std::map<std::string, std::string> settings;  // its own, over those of [config]
  // The text of each argument, by its index.
  std::map<unsigned, std::string> inputs;
  std::map<unsigned, std::string> outputs;
};

// `text` is a .program_test file, or OpenCL C with the sections in a /*! !*/ comment.
std::vector<PiglitTest> parsePiglitTests(std::string_view text);

}  // namespace gcnc::run
