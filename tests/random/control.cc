// Statements that branch. Every cycle counts down or up to a small bound, so all programs end.
#include <algorithm>

#include "gcnc/tests/random/generator.h"

namespace gcnc::random {
namespace {

using ir::Block, ir::s1, ir::s32;

constexpr unsigned kMaxDepth = 5;
constexpr unsigned kMaxLoopDepth = 3;

}  // namespace

uint32_t Generator::newVariable(Value initial) {
  fn_.variables.push_back(typeOf(initial));
  isUniformVariable_.push_back(wantsUniform_);
  write(fn_.variables.size() - 1, initial);
  return fn_.variables.size() - 1;
}

Value Generator::read(uint32_t variable) {
  const Value value = emit(Op::ReadVariable, fn_.variables[variable], {}, variable);
  traitsOf(value).isUniform = isUniformVariable_[variable];
  return value;
}

void Generator::write(uint32_t variable, Value value) {
  inst(Op::WriteVariable, {}, {value}, variable);
}

void Generator::scoped(const std::function<void()>& body) {
  const Freedom outer = freedom_;
  const size_t outerStart = std::exchange(scopeStart_, pool_.size());
  ++freedom_.depth;
  freedom_.isWholeGroup = false;
  body();
  observeFrom(scopeStart_);
  pool_.resize(std::exchange(scopeStart_, outerStart));
  freedom_ = outer;
}

void Generator::ifElse() {
  if (freedom_.depth >= kMaxDepth) return;
  const Value choice = condition();
  const Type type = dice_.percent(25) ? s1 : anyType();
  const bool hasElse = dice_.percent(50);
  std::vector<ir::Operand> incoming;
  if (!hasElse) incoming.emplace_back(integer(type));
  Block& join = fn_.addBlock();
  const std::array<Block*, 2> arms{&fn_.addBlock(), hasElse ? &fn_.addBlock() : &join};
  const unsigned first = dice_.below(2);
  emitter_.brCond(choice, *arms[first], *arms[1 - first]);
  const bool isUniform = wantsUniform_;
  for (Block* arm : std::span(arms).first(hasElse ? 2 : 1)) {
    emitter_.appendTo(*arm);
    scoped([&] {
      statements(dice_.below(6));
      wantsUniform_ = isUniform;
      incoming.emplace_back(integer(type));
      traitsOf(incoming.back().value()).isUsed = true;
    });
    emitter_.br(join);
  }
  emitter_.appendTo(join);
  keep(emit(Op::Phi, type, std::span<const ir::Operand>(incoming)));
}

// What the part before the test computes is still in the pool after the loop.
void Generator::loop() {
  if (freedom_.depth >= kMaxDepth || freedom_.loopDepth >= kMaxLoopDepth) return;
  const Type type = has(kOtherIntegers) ? dice_.pick({s32, s32, s32, ir::s64, ir::s16}) : s32;
  const bool isCounted = dice_.percent(wantsUniform_ ? 60 : 15);
  const Value trips = isCounted
                          ? fn_.constant(type, dice_.between(1, 4))
                          : emit(Op::And, type, {variableInteger(type), fn_.constant(type, 3)});
  const bool countsDown = dice_.percent(25);
  const uint32_t counter = newVariable(countsDown ? trips : fn_.constant(type, 0));
  isUniformVariable_[counter] = !countsDown || traitsOf(trips).isUniform;
  Block& header = fn_.addBlock();
  Block& exit = fn_.addBlock();
  emitter_.br(header);
  emitter_.appendTo(header);

  const Freedom outer = freedom_;
  ++freedom_.depth;
  ++freedom_.loopDepth;
  const bool testsLast = dice_.percent(40);
  const bool hasJumps = !testsLast && has(kJumps) && dice_.percent(70);
  freedom_.isWholeGroup &= isCounted && !hasJumps;
  freedom_.mayJump = false;
  const size_t outerStart = std::exchange(scopeStart_, pool_.size());
  const Value index = read(counter);
  const Value next = emit(Op::Add, type, {index, splat(type, countsDown ? ~uint64_t{0} : 1)}, 0,
                          dice_.percent(50) ? ir::kNoSignedWrap : 0);
  write(counter, next);
  keep(index);
  statements(testsLast ? dice_.between(2, 9) : dice_.below(4));
  const Value goesOn = countsDown ? compare(IntPredicate::Sgt, next, fn_.constant(type, 0))
                                  : compare(dice_.pick({IntPredicate::Ult, IntPredicate::Slt}),
                                            testsLast ? next : index, trips);
  emitter_.brCond(goesOn, testsLast ? header : fn_.addBlock(), exit);
  if (!testsLast) {
    emitter_.appendTo(*emitter_.block().succs[0]);
    // Folding a jump's condition can take a block out of the loop, which changes who runs it
    // together.
    freedom_.mayJump = hasJumps;
    freedom_.converges &= !hasJumps;
    std::vector<OpenLoop> reachable = outer.mayJump ? loops_ : std::vector<OpenLoop>{};
    if (!outer.mayJump) reachable.push_back({});
    reachable.push_back({&header, &exit});
    std::swap(loops_, reachable);
    scoped([&] {
      statements(dice_.below(4));
      if (dice_.percent(60)) jump();
      statements(dice_.between(1, 5));
    });
    std::swap(loops_, reachable);
    emitter_.br(header);
  }
  scopeStart_ = outerStart;
  freedom_ = outer;
  emitter_.appendTo(exit);
}

// An empty entry at the start of `loops_` stands for a loop around them that nothing may leave.
void Generator::jump() {
  if (!freedom_.mayJump) return;
  const bool mayReturn = loops_.empty() || loops_[0].exit != nullptr;
  const bool isNever = mayReturn && dice_.percent(loops_.empty() ? 50 : 10);
  const bool returns = mayReturn && (loops_.empty() || dice_.percent(12));
  // An early return at the top would cost the rest of the program too many of its lanes.
  if (returns && !isNever && freedom_.depth == 0 && budget_ > 60) return;
  const Value choice = isNever ? compare(IntPredicate::Ne, loadInput(s32, layout::kZeroSection),
                                         fn_.constant(s32, 0))
                               : condition();
  const std::array<Block*, 2> arms{&fn_.addBlock(), &fn_.addBlock()};
  const unsigned first = isNever ? 0 : dice_.below(2);
  emitter_.brCond(choice, *arms[first], *arms[1 - first]);
  emitter_.appendTo(*arms[0]);
  scoped([&] {
    statements(dice_.below(3));
    observeFrom(scopeStart_);
    if (isNever) {
      if (dice_.percent(40)) inst(Op::Trap, {}, {});
      inst(Op::Unreachable, {}, {});
    } else if (returns) {
      finish();
      hasReturnedEarly_ = true;
    } else {
      const size_t outermost = mayReturn ? 0 : 1;
      const OpenLoop& left =
          loops_[dice_.percent(65) ? loops_.size() - 1
                                   : dice_.between(outermost, loops_.size() - 1)];
      emitter_.br(dice_.percent(55) ? *left.exit : *left.next);
    }
    pool_.resize(scopeStart_);
  });
  emitter_.appendTo(*arms[1]);
}

// Blocks in a row, each with an edge to a later one, and often a second edge to any.
void Generator::graph() {
  if (freedom_.depth >= kMaxDepth - 1 || freedom_.loopDepth >= kMaxLoopDepth - 1) return;
  const bool hasCycles = dice_.percent(75);
  const unsigned uniformPercent = dice_.pick({0, 30, 100});
  wantsUniform_ = true;
  const uint32_t fuel = newVariable(fn_.constant(s32, dice_.between(1, 5)));
  const unsigned count = dice_.between(3, 7);
  std::vector<Block*> blocks{&emitter_.block()};
  for (unsigned i = 0; i < count; ++i) blocks.push_back(&fn_.addBlock());
  for (unsigned i = 0; i < count; ++i) {
    const unsigned forward = dice_.percent(70) ? i + 1 : dice_.between(i + 1, count);
    const unsigned other = dice_.between(hasCycles && i > 0 ? 1 : i + 1, count);
    Value choice;
    emitter_.appendTo(*blocks[i]);
    scoped([&] {
      freedom_.converges &= !hasCycles;
      freedom_.loopDepth += hasCycles ? 2 : 0;
      // The path that a lane takes shows in its checksum.
      const Value sum = emit(Op::Mul, s32, {read(checksum_), fn_.constant(s32, 9)});
      write(checksum_, emit(Op::Add, s32, {sum, fn_.constant(s32, i)}));
      statements(dice_.below(3));
      wantsUniform_ = dice_.percent(uniformPercent);
      choice = condition();
      traitsOf(choice).isUsed = true;
    });
    if (other <= i) {
      const Value left = read(fuel);
      write(fuel, emit(Op::Sub, s32, {left, fn_.constant(s32, 1)}));
      choice = emit(Op::And, s1, {choice, compare(IntPredicate::Sgt, left, fn_.constant(s32, 0))});
    }
    other == forward ? emitter_.br(*blocks[forward])
                     : emitter_.brCond(choice, *blocks[other], *blocks[forward]);
  }
  emitter_.appendTo(*blocks[count]);
}

// A loop around more code than a branch can span, which a branch within it skips.
void Generator::farBranch() {
  constexpr unsigned kSteps = 9000;  // of two instructions with literals: 144,000 bytes
  const int budget = budget_;
  wantsUniform_ = dice_.percent(50);
  const uint32_t counter = newVariable(fn_.constant(s32, 0));
  const Value bits = variableInteger(s32);
  Block& header = fn_.addBlock();
  Block& body = fn_.addBlock();
  Block& latch = fn_.addBlock();
  Block& exit = fn_.addBlock();
  emitter_.br(header);
  emitter_.appendTo(header);
  const Value index = emit(Op::Add, s32, {read(counter), fn_.constant(s32, 1)});
  write(counter, index);
  emitter_.brCond(emit(Op::Trunc, s1, {emit(Op::Add, s32, {index, bits})}), body, latch);
  emitter_.appendTo(body);
  Value sum = emit(Op::Add, s32, {read(checksum_), context_.localId});
  for (unsigned i = 0; i < 2 * kSteps; ++i)
    sum = emit(i % 2 == 0 ? Op::Xor : Op::Add, s32, {sum, fn_.constant(s32, dice_.bits())});
  write(checksum_, sum);
  emitter_.br(latch);
  emitter_.appendTo(latch);
  emitter_.brCond(compare(IntPredicate::Ult, index, fn_.constant(s32, 2)), header, exit);
  emitter_.appendTo(exit);
  budget_ = budget;
}

}  // namespace gcnc::random
