#include "gcnc/benchmarks/inputs.h"

#include <algorithm>
#include <filesystem>

#include "gcnc/amdgcn/output/assembly.h"
#include "gcnc/amdgcn/output/elf.h"

namespace gcnc::benchmarks {
namespace {

output::CodeObject compile(const tools::Input& input, api::Workspace& workspace,
                           const abi::PassOptions& options) {
  return {input.compile(input.translate(workspace), workspace, options), input.target(),
          input.os()};
}

}  // namespace

std::vector<std::string> findModules(const std::string& path) {
  namespace fs = std::filesystem;
  if (!fs::is_directory(path)) return {path};
  std::vector<std::string> paths;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path)) {
    const fs::path extension = entry.path().extension();
    if (extension == ".ll" || extension == ".bc") paths.push_back(entry.path());
  }
  std::ranges::sort(paths);
  return paths;
}

abi::PassOptions optionsAt(int level) {
  return {.optimizes = level != 0, .usesGreedyBanks = level != 0};
}

size_t compileToObject(const tools::Input& input, api::Workspace& workspace,
                       const abi::PassOptions& options) {
  return output::writeElf(compile(input, workspace, options), workspace.scratch()).size();
}

std::string compileToAssembly(const tools::Input& input, api::Workspace& workspace,
                              const abi::PassOptions& options) {
  return output::writeAssembly(compile(input, workspace, options));
}

}  // namespace gcnc::benchmarks
