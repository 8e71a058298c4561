// The flags of the gcnc command, spelled as llc's.
#pragma once

#include <string>
#include <vector>

#include "gcnc/api/pipeline.h"
#include "gcnc/tools/compiler/input.h"

namespace gcnc::tools {

enum class FileType : uint8_t { Assembly, Object, Binary, Null };

struct CommandLine {
  enum class Action : uint8_t { Compile, Report, Disassemble, Exit, Fail };

  bool printsMir() const { return !onlyPasses.empty() || lastPass != nullptr; }

  Action action = Action::Compile;
  std::vector<std::string> paths;  // one, but for a report
  std::string outputPath;          // empty if none was given
  InputFlags input;
  FileType fileType = FileType::Assembly;
  abi::PassOptions options;
  std::vector<const api::Pass*> onlyPasses;
  const api::Pass* lastPass = nullptr;
  std::vector<const api::Pass*> printedPasses;
  bool timesPasses = false;
  unsigned repeats = 1;
};

// Prints the help, the version, or what is wrong with a flag's form. Other faults are
// CompileErrors.
CommandLine parseCommandLine(int argc, const char* const* argv);

}  // namespace gcnc::tools
