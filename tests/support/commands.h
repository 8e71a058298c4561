// Runs the LLVM tools that tests compare with.
#pragma once

#include <string>
#include <string_view>

namespace gcnc::test {

struct CommandResult {
  bool succeeded = false;
  std::string output;
  std::string errors;
};

// Runs a shell command in the test's temporary folder, with `input` as its standard input.
CommandResult runCommand(const std::string& command, std::string_view input = {});

// `name` lies in the folder that commands run in.
void writeTemporary(std::string_view name, std::string_view contents);
std::string readTemporary(std::string_view name);

}  // namespace gcnc::test
