// The outline of a module and of its functions.
#include "gcnc/tests/random/generator.h"

#include <algorithm>

namespace gcnc::random {
namespace {

using ir::s1, ir::s32, ir::s64;

constexpr Type kGlobalPointer = Type::pointer(AddressSpace::Global);
constexpr Type kLdsPointer = Type::pointer(AddressSpace::Local);
constexpr std::array<Type, kBufferCount> kBufferTypes{
    kGlobalPointer, kGlobalPointer, Type::pointer(AddressSpace::Constant),
    Type::pointer(AddressSpace::Constant32), kGlobalPointer};

Type maybeVector(Dice& dice, const Scenario& scenario, unsigned bits) {
  constexpr unsigned kMostBits = 512;
  const unsigned count = dice.pick({2, 2, 2, 2, 3, 3, 4, 4, 4, 5, 8, 16});
  const bool isVector = dice.percent(30) && scenario.has(kVectors) && count * bits <= kMostBits;
  return Type::vector(isVector ? count : 1, Type::scalar(bits));
}

void choosePalette(ModuleState& state) {
  Dice& dice = state.dice;
  const Scenario& scenario = state.scenario;
  state.integerTypes = {s32};
  for (unsigned i = dice.between(1, 4); i > 0; --i) {
    unsigned bits = dice.pick({1, 32, 32, 32});
    if (scenario.has(kOtherIntegers) && dice.percent(75)) bits = dice.pick({8, 16, 16, 64, 64});
    if (scenario.has(kOddIntegers) && dice.percent(30))
      bits = dice.pick({dice.between(2, 31), dice.between(2, 31), dice.between(33, 63),
                        dice.between(65, 127), 24U, 48U, 96U, 128U, 128U,
                        dice.percent(30) ? dice.between(129, 256) : 128});
    state.integerTypes.push_back(maybeVector(dice, scenario, bits));
  }
  for (unsigned i = dice.between(1, 3); i > 0; --i)
    state.floatTypes.push_back(maybeVector(dice, scenario, dice.pick({16, 32, 32, 64})));
  for (unsigned i = dice.between(3, 6); i > 0; --i) {
    state.favoriteOps.push_back(
        dice.pick({Op::Add, Op::Add, Op::Sub, Op::Mul, Op::And, Op::Or, Op::Xor, Op::Shl, Op::LShr,
                   Op::AShr, Op::ICmp, dice.enumerator(Op::SMin, Op::UMax)}));
  }
  state.uniformPercent = dice.pick({5, 25, 25, 50, 85});
}

void addGlobals(ModuleState& state) {
  const Scenario& scenario = state.scenario;
  const std::span<uint8_t> table = state.module.arena.array<uint8_t>(Generator::kTableBytes);
  for (uint8_t& byte : table) byte = state.dice.integer(8);
  const uint32_t areaBytes = scenario.hasDynamicLds ? 0 : scenario.groupSize() * kLdsAreaBytes;
  state.module.globals.push_back({"areas", AddressSpace::Local, areaBytes, 16});
  state.module.globals.push_back({"exchange", AddressSpace::Local, scenario.groupSize() * 16, 16});
  state.module.globals.push_back(
      {"table", AddressSpace::Constant, Generator::kTableBytes, 16, table});
}

ir::Attributes chooseAttributes(Dice& dice, const Scenario& scenario) {
  ir::Attributes attributes;
  attributes.floatMode = {dice.percent(70), dice.percent(85), dice.percent(85)};
  attributes.maxWorkgroupSize = dice.pick({scenario.groupSize(), 256U, 1024U});
  if (dice.percent(40)) std::ranges::copy(scenario.workgroup, attributes.workgroupSize.begin());
  attributes.hasUniformWorkgroups = dice.percent(50);
  if (scenario.has(kPressure)) {
    if (dice.percent(55)) attributes.maxVgprs = dice.pick({1, 1, 28, 32, 40});
    if (dice.percent(55)) attributes.maxSgprs = dice.pick({1, 1, 48, 64});
    if (dice.percent(10)) attributes.minWaves = dice.between(2, 10);
  }
  return attributes;
}

}  // namespace

void generate(const Scenario& scenario, ir::Module& module) {
  ModuleState state{scenario, module, Dice(scenario.seed)};
  Dice& dice = state.dice;
  choosePalette(state);
  addGlobals(state);
  const ir::Attributes attributes = chooseAttributes(dice, scenario);
  for (unsigned i = scenario.has(kCalls) ? dice.between(1, 2) : 0; i > 0; --i) {
    const uint32_t index = module.functions.size();
    ir::Function& callee = module.addFunction("callee" + std::to_string(index));
    callee.attributes = {.convention = ir::Convention::Callable,
                         .floatMode = attributes.floatMode,
                         .isExported = false};
    const bool isConvergent = Generator(state, callee, dice.between(15, 50)).buildCallee();
    state.callees.push_back({index, isConvergent});
  }
  ir::Function& kernel = module.addFunction("kernel");
  kernel.attributes = attributes;
  Generator(state, kernel, dice.between(100, 330)).buildKernel();
}

Generator::Generator(ModuleState& state, ir::Function& fn, unsigned instructions)
    : state_(state),
      dice_(state.dice),
      fn_(fn),
      emitter_(fn),
      budget_(static_cast<int>(instructions)) {
  static constexpr StatementKind kKinds[] = {
      {&Generator::integerOperation, 0, 30},
      {&Generator::flaggedOperation, 0, 3},
      {&Generator::selectValue, 0, 6},
      {&Generator::resize, 0, 6},
      {&Generator::pieces, kOtherIntegers, 3},
      {&Generator::useVariable, 0, 12},
      {&Generator::vectorOperation, kVectors, 5},
      {&Generator::floatOperation, kFloats, 20},
      {&Generator::floatConversion, kFloats, 6},
      {&Generator::fastMath, kFloats, 2},
      {&Generator::estimate, kFloats, 2},
      {&Generator::intrinsic, kIntrinsics, 6},
      {&Generator::load, kMemory, 8},
      {&Generator::gather, kMemory | kVectors, 1},
      {&Generator::store, kMemory, 6},
      {&Generator::updateCells, kMemory, 2},
      {&Generator::bufferAccesses, kMemory | kBuffers, 4},
      {&Generator::bufferAtomic, kMemory | kBuffers | kAtomics, 1},
      {&Generator::blockMove, kMemory, 1},
      {&Generator::groupMemory, kMemory, 2},
      {&Generator::systemValue, kMemory, 1},
      {&Generator::atomic, kMemory | kAtomics, 3},
      {&Generator::sharedAtomic, kAtomics, 1},
      {&Generator::exchangeThroughLds, kBarriers, 2},
      {&Generator::crossLane, kCrossLane, 6},
      {&Generator::wholeWave, kWholeWave, 1},
      {&Generator::reduction, kWholeWave, 1},
      {&Generator::shuffle, kCrossLane, 2},
      {&Generator::ifElse, kBranches, 8},
      {&Generator::loop, kLoops, 6},
      {&Generator::jump, kJumps, 5},
      {&Generator::graph, kGraphs, 2},
      {&Generator::call, kCalls, 2},
      {&Generator::holdManyValues, kPressure, 1},
  };
  for (const StatementKind& kind : kKinds) {
    if ((kind.features & ~state.scenario.features) == 0)
      kinds_.insert(kinds_.end(), size_t{kind.weight} * dice_.between(1, 3), kind);
  }
  emitter_.appendTo(fn.addBlock());
}

void Generator::buildKernel() {
  const auto parameter = [&](Type type) {
    fn_.parameters.push_back({.type = type, .bank = Bank::Sgpr});
    return guard(Op::Argument, type, {}, fn_.parameters.size() - 1);
  };
  std::array<Value, kBufferCount> buffers;
  for (unsigned i = 0; i < kBufferCount; ++i) buffers[i] = parameter(kBufferTypes[i]);
  for (unsigned i = dice_.between(1, 4); i > 0; --i) {
    const Type type = anyType();
    pool_.push_back(parameter(type.bits() <= 128 ? type : s32));
  }

  const auto scaled = [&](Value value, uint32_t factor) {
    return guard(Op::Mul, typeOf(value), {value, fn_.constant(typeOf(value), factor)});
  };
  const auto linearId = [&](Op firstAxis, const std::array<uint32_t, 3>& size) {
    Value id = guard(firstAxis, s32, {});
    for (unsigned axis = 1; axis < 3; ++axis) {
      if (size[axis] == 1) continue;
      const Value along = guard(static_cast<Op>(static_cast<unsigned>(firstAxis) + axis), s32, {});
      id = guard(Op::Add, s32, {id, scaled(along, axis == 1 ? size[0] : size[0] * size[1])});
    }
    return id;
  };
  const Scenario& scenario = state_.scenario;
  const Value localId = linearId(Op::WorkitemIdX, scenario.workgroup);
  group_ = linearId(Op::WorkgroupIdX, scenario.groups);
  const Value workitem = guard(Op::Add, s32, {scaled(group_, scenario.groupSize()), localId});
  const Value recordOffset =
      dice_.percent(50)
          ? guard(Op::ZExt, s64, {scaled(workitem, layout::kRecordBytes)})
          : scaled(guard(dice_.pick({Op::ZExt, Op::SExt}), s64, {workitem}), layout::kRecordBytes);
  context_ = {
      guard(Op::PtrAdd, kGlobalPointer, {buffers[kRecords], recordOffset}),
      buffers[kInput],
      buffers[kConstantInput],
      buffers[kLowInput],
      buffers[kShared],
      guard(Op::PtrAdd, kLdsPointer,
            {guard(Op::GlobalValue, kLdsPointer, {}, kLdsAreas), scaled(localId, kLdsAreaBytes)}),
      workitem,
      localId};
  freedom_.isWholeGroup = true;
  startBody();
  if (has(kPressure) && dice_.percent(40)) holdManyValues();
  if (has(kFarBranches)) farBranch();
  while (budget_ > 0) statement();
  finish();
}

bool Generator::buildCallee() {
  const auto parameter = [&](Type type) {
    fn_.parameters.push_back({.type = type});
    return guard(Op::Argument, type, {}, fn_.parameters.size() - 1);
  };
  context_ = {parameter(kBufferTypes[kRecords]),
              parameter(kBufferTypes[kInput]),
              parameter(kBufferTypes[kConstantInput]),
              parameter(kBufferTypes[kLowInput]),
              parameter(kBufferTypes[kShared]),
              parameter(kLdsPointer),
              parameter(s32),
              parameter(s32)};
  for (const Value value : {context_.record, context_.ldsArea, context_.workitem, context_.localId})
    traitsOf(value).isUniform = false;
  for (unsigned i = dice_.below(4); i > 0; --i) pool_.push_back(parameter(anyType()));
  for (unsigned i = dice_.below(3); i > 0; --i) fn_.results.push_back({.type = anyType()});
  freedom_.loopDepth = 2;
  startBody();
  while (budget_ > 0) statement();
  finish();
  return isConvergent_;
}

void Generator::startBody() {
  const int budget = budget_;
  const Value row = guard(Op::And, s32, {context_.workitem, fn_.constant(s32, 63)});
  const Value offset = guard(Op::ZExt, s64, {guard(Op::Shl, s32, {row, fn_.constant(s32, 4)})});
  laneInput_ = guard(Op::PtrAdd, kGlobalPointer, {context_.input, offset});
  pool_.push_back(context_.localId);
  setUpAreas();
  checksum_ = newVariable(fn_.constant(s32, 1));
  for (unsigned i = group_ ? dice_.between(2, 6) : 1; i > 0; --i) {
    wantsUniform_ = dice_.percent(state_.uniformPercent + 15);
    variables_.push_back(newVariable(integer(i == 2 ? s1 : anyType())));
  }
  budget_ = budget;
}

void Generator::statements(unsigned count) {
  for (; count > 0 && budget_ > 0; --count) statement();
}

void Generator::statement() {
  // Without this, every value would live to the end of its scope.
  if (dice_.percent(has(kPressure) ? 4 : 12)) observeFrom(scopeStart_);
  wantsUniform_ = dice_.percent(state_.uniformPercent);
  (this->*dice_.pickFrom(kinds_).generate)();
}

void Generator::finish() {
  const bool isLast = freedom_.depth == 0;
  observeFrom(scopeStart_);
  for (const uint32_t variable : variables_) {
    if (isLast || dice_.percent(30)) observe(read(variable));
  }
  const unsigned loopDepth = std::exchange(freedom_.loopDepth, 0);
  observe(read(checksum_));
  freedom_.loopDepth = loopDepth;
  std::vector<ir::Operand> results;
  for (const ir::Parameter& result : fn_.results) results.emplace_back(integer(result.type));
  inst(Op::Return, {}, std::span<const ir::Operand>(results));
}

void Generator::call() {
  if (state_.callees.empty()) return;
  const ModuleState::Callee& callee = dice_.pickFrom(state_.callees);
  if ((callee.isConvergent && !freedom_.converges) || (group_ && freedom_.loopDepth > 1)) return;
  isConvergent_ |= callee.isConvergent;
  const ir::Function& function = *state_.module.functions[callee.index];
  std::vector<ir::Operand> arguments{context_.record,   context_.input,  context_.constantInput,
                                     context_.lowInput, context_.shared, context_.ldsArea,
                                     context_.workitem, context_.localId};
  while (arguments.size() < function.parameters.size())
    arguments.emplace_back(integer(function.parameters[arguments.size()].type));
  std::vector<Type> types;
  for (const ir::Parameter& result : function.results) types.push_back(result.type);
  const ir::Inst& call =
      inst(Op::Call, types, std::span<const ir::Operand>(arguments), callee.index);
  for (const ir::Operand result : call.defs()) keep(result.value());
  budget_ -= 25;
}

void Generator::useVariable() {
  const uint32_t variable = dice_.pickFrom(variables_);
  wantsUniform_ = isUniformVariable_[variable];
  if (dice_.percent(40)) return keep(read(variable));
  const Type type = fn_.variables[variable];
  if (dice_.percent(50)) return write(variable, integer(type));
  const uint32_t other = dice_.pickFrom(variables_);
  const Value old = read(variable);
  if (other != variable && fn_.variables[other] == type) {
    write(variable, read(other));
    return write(other, old);
  }
  const Value operand = integer(type);
  write(variable,
        emit(dice_.pick({Op::Add, Op::Xor, Op::Sub, Op::Or, Op::And}), type, {old, operand}));
}

// The values are combined in the opposite order, so that no schedule can shorten their lives.
void Generator::holdManyValues() {
  if (freedom_.loopDepth > 1) return;
  const int budget = budget_;
  const unsigned limit = wantsUniform_ ? fn_.attributes.maxSgprs : fn_.attributes.maxVgprs;
  const unsigned dwords =
      limit != 0 || dice_.percent(85) ? dice_.between(16, 48) : dice_.between(90, 280);
  std::vector<Value> held;
  Value chain = variableInteger(s32);
  for (unsigned total = 0; total < dwords; total += typeOf(held.back()).dwords()) {
    const unsigned count = dwords > 48 ? dice_.pick({4, 8}) : dice_.pick({1, 1, 1, 2, 2, 3, 4});
    if (count > 1) {
      held.push_back(loadInput(Type::vector(count, s32), 0));
    } else if (dice_.percent(20)) {
      held.push_back(compare(IntPredicate::Ult, chain, variableInteger(s32)));
    } else {
      held.push_back(chain = emit(Op::Add, s32, {chain, loadInput(s32, 0)}));
    }
  }
  budget_ = budget - 30;
  statements(dice_.between(1, 8));
  const int rest = budget_;
  std::ranges::reverse(held);
  for (const Value value : held) {
    const Type type = typeOf(value);
    if (type.isVector()) {
      const std::vector<Type> words(type.count(), s32);
      for (const ir::Operand word : inst(Op::Unmerge, words, {value}).defs())
        chain = emit(dice_.pick({Op::Add, Op::Xor}), s32, {chain, word});
    } else {
      chain = emit(Op::Sub, s32, {convert(value, s32), chain});
    }
  }
  keep(chain);
  budget_ = rest;
}

}  // namespace gcnc::random
