// What the benchmarks compile, and how.
#pragma once

#include <string>
#include <vector>

#include "gcnc/amdgcn/abi/pass_context.h"
#include "gcnc/api/pipeline.h"
#include "gcnc/tools/compiler/input.h"

namespace gcnc::benchmarks {

// `path` itself, or the .ll and .bc files under it, sorted.
std::vector<std::string> findModules(const std::string& path);

// What `gcnc -O<level>` uses.
abi::PassOptions optionsAt(int level);

// From the parsed module to an ELF object in memory, as LLVM is timed. Returns the object's size.
size_t compileToObject(const tools::Input& input, api::Workspace& workspace,
                       const abi::PassOptions& options);

std::string compileToAssembly(const tools::Input& input, api::Workspace& workspace,
                              const abi::PassOptions& options);

}  // namespace gcnc::benchmarks
