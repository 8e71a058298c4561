#include "gcnc/tests/support/commands.h"

#include <fmt/core.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>

namespace gcnc::test {
namespace {

std::filesystem::path temporaryFolder() {
  const char* folder = std::getenv("TEST_TMPDIR");
  return folder != nullptr ? folder : std::filesystem::temp_directory_path();
}

}  // namespace

CommandResult runCommand(const std::string& command, std::string_view input) {
  writeTemporary("command.in", input);
  const std::string line = fmt::format("cd '{}' && ({}) <command.in >command.out 2>command.err",
                                       temporaryFolder().string(), command);
  const bool succeeded = std::system(line.c_str()) == 0;
  return {succeeded, readTemporary("command.out"), readTemporary("command.err")};
}

void writeTemporary(std::string_view name, std::string_view contents) {
  std::ofstream(temporaryFolder() / name, std::ios::binary) << contents;
}

std::string readTemporary(std::string_view name) {
  std::ifstream file(temporaryFolder() / name, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

}  // namespace gcnc::test
