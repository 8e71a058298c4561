// Turns the lines of a function's body into blocks and instructions.
#pragma once

#include <cstdint>
#include <string_view>
#include <unordered_map>

#include "gcnc/frontend/mir/scanner.h"
#include "gcnc/frontend/mir/statement.h"
#include "gcnc/ir/function.h"

namespace gcnc::mir {

// A function whose keys have been read.
struct FunctionSource {
  ir::Function* fn = nullptr;
  uint32_t line = 0;
  Scanner body;  // just after "body: |"
  bool hasBody = false;
  // The bank or class of each value in the "registers" list.
  std::unordered_map<std::string_view, std::string_view> declaredKinds;
};

void parseBody(const FunctionSource& source, const ModuleNames& names);

}  // namespace gcnc::mir
