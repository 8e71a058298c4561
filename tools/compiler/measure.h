// The figures of -report and -time-passes.
#pragma once

#include <string>

#include "gcnc/tools/compiler/command_line.h"

namespace gcnc::tools {

// Appends the file's line of JSON. False, after a message, if the file does not compile.
bool report(const std::string& path, const CommandLine& line, api::Workspace& workspace,
            std::string& out);

// A table of each pass's least time over `line.repeats` compiles.
std::string timePasses(const Input& input, const CommandLine& line, api::Workspace& workspace);

}  // namespace gcnc::tools
