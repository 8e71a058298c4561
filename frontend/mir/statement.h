// One line of a body, with its values and blocks still known only by name.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "gcnc/frontend/mir/scanner.h"
#include "gcnc/ir/function.h"

namespace gcnc::mir {

// The numbers of what can follow an @.
struct ModuleNames {
  using Table = std::unordered_map<std::string_view, uint32_t>;
  static constexpr uint32_t kAmbiguous = UINT32_MAX;

  explicit ModuleNames(const ir::Module& module);

  Table functions;
  Table globals;
  std::unordered_map<std::string_view, ir::Op> operations;
};

struct NamedOperand {
  ir::Operand operand;    // of a value, only the fixed register
  std::string_view name;  // of a value; empty for anything else
  std::string_view kind;  // the bank or class, if it is given
  Type type;              // if it is given
};

struct Statement {
  uint32_t line = 0;
  ir::Op op{};
  uint16_t flags = 0;
  uint64_t aux = 0;
  std::vector<NamedOperand> results;
  std::vector<NamedOperand> operands;
  std::vector<uint32_t> blocks;  // the labels of a branch's target or of a phi's predecessors

  // G_CONSTANT and G_FCONSTANT.
  unsigned constantBits = 0;
  std::vector<uint32_t> constantWords;

  // What a memory operand says that `aux` cannot hold until the operands' types are known.
  uint32_t memoryBytes = 0;
  bool hasAddressSpace = false;
};

// Leaves `in` at the end of the line.
Statement parseStatement(Scanner& in, const ir::Function& fn, const ModuleNames& names);

// The N of "bb.N" or "bb.N.name", or of the same with another prefix.
uint32_t parseLabel(Scanner& in, std::string_view prefix);

}  // namespace gcnc::mir
