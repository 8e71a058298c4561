// A short notation for the functions that the rules are tested on.
//
//   add.nsw(a, 5)    icmp.slt(x, y)    zext:64(h)    fadd(a, 0x3f800000)    7:64
//
// The arguments are a, b, c of 32 bits, x, y of 64, h of 16, o of 8 and p, q of 1. A result or a
// constant without a width takes that of the operands. `hi` is the upper half of 64 bits.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "gcnc/ir/emitter.h"
#include "gcnc/sim/interpreter/interpreter.h"

namespace gcnc::opt {

// A function under construction, with those arguments.
class TestFunction {
 public:
  explicit TestFunction(ir::Stage stage = ir::Stage::Generic);

  ir::Value parse(std::string_view text);
  std::string print(ir::Value value) const;
  void finish(const std::vector<ir::Value>& results);
  const ir::Inst& exit() const { return fn.blocks.back()->terminator(); }

  Arena arena;
  ir::Module module{arena};
  ir::Function& fn = module.addFunction("f");
  ir::Emitter emitter{fn};
  std::vector<ir::Value> arguments;

 private:
  struct Item {
    ir::Value value;
    uint64_t constant = 0;  // if there is no value: its width is still open
  };

  Item parseItem(std::string_view& text);
};

// The same each time: limits of every width, their neighbours, special floats and random bits.
uint64_t edgeValue(uint64_t index);
std::vector<sim::Bits> edgeArguments(uint64_t index);

}  // namespace gcnc::opt
