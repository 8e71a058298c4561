// Builds one random function. Statements draw their operands from a pool of the values in scope and
// add their results to it; a value that nothing has used by the end of its scope is stored.
//
// A call has at most one argument that throws dice, since their order differs between compilers.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "gcnc/ir/emitter.h"
#include "gcnc/tests/random/dice.h"
#include "gcnc/tests/random/generate.h"

namespace gcnc::random {

using ir::Op;
using ir::Value;

// What the functions of a module share.
struct ModuleState {
  struct Callee {
    uint32_t index;
    bool isConvergent;
  };

  const Scenario& scenario;
  ir::Module& module;
  Dice dice;
  // A few types and operations, so that they meet often.
  std::vector<Type> integerTypes;
  std::vector<Type> floatTypes;
  std::vector<Op> favoriteOps;
  std::vector<Callee> callees;
  unsigned uniformPercent = 0;
  uint32_t nextResultOffset = 0;
};

class Generator {
 public:
  enum Global : uint8_t { kLdsAreas, kLdsExchange, kTable };
  static constexpr uint32_t kTableBytes = 256;

  Generator(ModuleState& state, ir::Function& fn, unsigned instructions);

  void buildKernel();
  // Returns whether it has convergent operations.
  bool buildCallee();

 private:
  struct Traits {
    bool isUniform : 1;  // a hint: nothing relies on it
    bool isFloat : 1;
    bool mayBeVagueNan : 1;  // the sign and payload are undefined if it is a NaN
    bool isUsed : 1;
  };
  // Passed on to every callee.
  struct Context {
    Value record, input, constantInput, lowInput, shared, ldsArea, workitem, localId;
  };
  // Memory that may be read, and unless it is constant written, from `base` on.
  struct Area {
    Value base;
    uint32_t bytes;
  };
  struct Address {
    Value pointer;
    ir::MemoryAccess access;
  };
  struct BufferAddress {
    Value descriptor, index, offset, scalarOffset;
    ir::MemoryAccess access;
  };
  struct OpenLoop {
    ir::Block* next;
    ir::Block* exit;
  };
  // What the place of a statement allows.
  struct Freedom {
    bool converges = true;  // which lanes run together is the same for every correct compiler
    bool isWholeGroup = false;
    bool mayJump = true;
    unsigned depth = 0;
    unsigned loopDepth = 0;
  };
  struct StatementKind {
    void (Generator::*generate)();
    uint32_t features;
    unsigned weight;
  };

  // generator.cc
  void startBody();
  void statements(unsigned count);
  void statement();
  void finish();
  void call();
  void useVariable();
  void holdManyValues();

  // values.cc
  bool has(Feature feature) const { return state_.scenario.has(feature); }
  const isa::Target& target() const { return state_.scenario.target; }
  Type typeOf(Value value) const { return fn_.typeOf(value); }
  Traits& traitsOf(Value value);
  ir::Inst& inst(Op op, std::span<const Type> results, ir::Operands uses, uint64_t aux = 0,
                 uint16_t flags = 0);
  Value emit(Op op, Type type, ir::Operands uses, uint64_t aux = 0, uint16_t flags = 0);
  Value guard(Op op, Type type, ir::Operands uses, uint64_t aux = 0, uint16_t flags = 0);
  Value compare(IntPredicate predicate, Value a, Value b);
  Value splat(Type type, uint64_t bits);
  Value floatSplat(Type type, double number);
  Value randomConstant(Type type, bool isFloat);
  Value fromPool(const std::function<bool(Value)>& accepts);
  Value loadInput(Type type, unsigned section);
  Value convert(Value value, Type type);
  Value definite(Value value);
  Value integer(Type type);
  Value variableInteger(Type type);
  Value real(Type type);
  Value condition();
  void keep(Value value);
  void keepFloat(Value value);
  void observe(Value value);
  void observeFrom(size_t first);
  Type integerType() { return dice_.pickFrom(state_.integerTypes); }
  Type floatType() { return dice_.pickFrom(state_.floatTypes); }
  Type anyType() { return has(kFloats) && dice_.percent(25) ? floatType() : integerType(); }
  static Type withWidth(Type type, unsigned bits) {
    return Type::vector(type.count(), Type::scalar(bits));
  }

  // arithmetic.cc
  void integerOperation();
  Value shapedInteger(Type type);
  Value shiftAmount(Type type, bool mayDiffer);
  void divide(Op op, Type type);
  void flaggedOperation();
  void selectValue();
  void resize();
  void pieces();
  void vectorOperation();
  void floatOperation();
  Value shapedReal(Type type);
  void floatConversion();
  Value smallReal(Type type, double least);
  void fastMath();
  void estimate();
  void intrinsic();

  // memory.cc
  void setUpAreas();
  Area readableArea();
  Area writableArea(bool isForAtomics);
  Area maybeFlat(Area area);
  Value offsetBy(Value pointer, uint64_t bytes);
  Address addressIn(Area area, uint32_t bytes, uint32_t leastAlign = 1);
  Type typeThatFits(uint32_t bytes, bool wholeBytes);
  void load();
  void gather();
  void store();
  void updateCells();
  void blockMove();
  void groupMemory();
  void systemValue();
  void atomic();
  void sharedAtomic();
  void barrier();
  void exchangeThroughLds();

  // buffers.cc
  Value descriptorOf(Value base, uint32_t bytes, uint32_t stride);
  BufferAddress bufferAddress(bool isWritten, uint32_t bytes, uint32_t align);
  void bufferAccesses();
  void bufferAtomic();

  // cross_lane.cc
  Value uniformValue(Type type);
  uint32_t dppControl();
  Value moveAcrossLanes(Value value);
  void crossLane();
  void wholeWave();
  void reduction();
  void shuffle();

  // control.cc
  void scoped(const std::function<void()>& body);
  void ifElse();
  void loop();
  void jump();
  void graph();
  void farBranch();
  uint32_t newVariable(Value initial);
  Value read(uint32_t variable);
  void write(uint32_t variable, Value value);

  ModuleState& state_;
  Dice& dice_;
  ir::Function& fn_;
  ir::Emitter emitter_;
  int budget_;  // instructions
  std::vector<StatementKind> kinds_;
  std::vector<Traits> traits_;
  std::vector<Value> pool_;
  size_t scopeStart_ = 0;
  bool wantsUniform_ = false;
  bool isConvergent_ = false;
  bool hasReturnedEarly_ = false;
  Freedom freedom_;
  std::vector<OpenLoop> loops_;
  Context context_;
  Value laneInput_;
  Value group_;
  std::vector<Area> areas_;
  uint32_t checksum_ = 0;
  std::vector<uint32_t> variables_;
  std::vector<bool> isUniformVariable_;
};

}  // namespace gcnc::random
