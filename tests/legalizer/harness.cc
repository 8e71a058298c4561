#include "gcnc/tests/legalizer/harness.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "gcnc/ir/canonical_cfg.h"
#include "gcnc/ir/diagnostic.h"
#include "gcnc/ir/verifier.h"
#include "gcnc/legalizer/expand_loops.h"
#include "gcnc/legalizer/legality.h"
#include "gcnc/legalizer/legalizer.h"
#include "gcnc/opt/dead_code.h"
#include "gcnc/sim/floats.h"
#include "gcnc/support/bits.h"

namespace gcnc::legalizer {
namespace {

constexpr Type kBufferType = Type::vector(Sketch::kBufferBytes / 4, s32);

unsigned randomBelow(uint64_t bound) { return randomBits() % bound; }

unsigned fractionBitsOf(unsigned width) { return width == 16 ? 10 : width == 32 ? 23 : 52; }

uint64_t floatBitsOf(double x, unsigned width) {
  return width == 16   ? sim::fromDouble<uint16_t>(x)
         : width == 32 ? sim::fromDouble<uint32_t>(x)
                       : sim::fromDouble<uint64_t>(x);
}

double valueOfFloat(uint64_t bits, unsigned width) {
  return width == 16   ? sim::toDouble<uint16_t>(bits)
         : width == 32 ? sim::toDouble<uint32_t>(bits)
                       : sim::toDouble<uint64_t>(bits);
}

// Runs of ones and zeros, small numbers and their negations: the places where carries go wrong.
std::vector<bool> randomInteger(unsigned width) {
  std::vector<bool> bits(width);
  const unsigned style = randomBelow(6);
  const unsigned edges[] = {0, 1, width - 1, width, randomBelow(width + 1), randomBelow(width + 1)};
  const unsigned low = edges[randomBelow(6)];
  const unsigned high = edges[randomBelow(6)];
  const bool inverts = randomBelow(3) == 0;
  for (unsigned i = 0; i < width; ++i) {
    const bool noise = (randomBits() & 1) != 0;
    const bool bit = style == 0   ? noise
                     : style == 1 ? i >= low && i < high
                     : style == 2 ? i == low || i == high
                     : style == 3 ? i >= low && i < high && noise
                                  : i < high && noise;
    bits[i] = bit != inverts;
  }
  return bits;
}

uint64_t toWord(const std::vector<bool>& bits) {
  uint64_t word = 0;
  for (size_t i = 0; i < bits.size(); ++i) word |= uint64_t{bits[i]} << i;
  return word;
}

uint64_t randomFloat(unsigned width) {
  const unsigned fractionBits = fractionBitsOf(width);
  const uint64_t top = lowBits(width - 1 - fractionBits);
  const uint64_t bias = top / 2;
  const uint64_t exponents[] = {0,
                                top,
                                randomBelow(4),
                                top - randomBelow(4),
                                randomBelow(top),
                                randomBelow(top),
                                bias - 2 + randomBelow(5),
                                bias - 2 + randomBelow(5),
                                std::min(bias + randomBelow(66), top),
                                std::min(bias + fractionBits - 2 + randomBelow(4), top)};
  const uint64_t fraction = randomBelow(4) == 0 ? 0 : toWord(randomInteger(fractionBits));
  return (randomBits() & 1) << (width - 1) | exponents[randomBelow(10)] << fractionBits | fraction;
}

std::vector<bool> randomElement(unsigned width, Input input) {
  if (input.kind == Input::Integer) return randomInteger(width);
  uint64_t word = 0;
  if (input.kind == Input::Float) word = randomFloat(width);
  if (input.kind == Input::Below) word = randomBelow(input.bound);
  if (input.kind == Input::Near) {
    const double unit = std::ldexp(static_cast<double>(static_cast<int64_t>(randomBits())), -63);
    word = floatBitsOf(unit * static_cast<double>(input.bound), width);
  }
  std::vector<bool> bits(width);
  for (unsigned i = 0; i < std::min(width, 64U); ++i) bits[i] = (word >> i & 1) != 0;
  return bits;
}

bool isCloseEnough(const Case& c, unsigned width, uint64_t expectedBits, uint64_t actualBits) {
  const double expected = valueOfFloat(expectedBits, width);
  const double actual = valueOfFloat(actualBits, width);
  if (std::isnan(expected) || std::isnan(actual)) return std::isnan(expected) == std::isnan(actual);
  if (std::abs(expected - actual) < c.absoluteError) return true;
  // With flushing, a result next to the least normal number may become zero.
  const uint64_t least = uint64_t{1} << fractionBitsOf(width);
  const auto rank = [&](uint64_t bits) {
    const uint64_t magnitude = bits & lowBits(width - 1);
    return c.floatMode.keepsDenormals32 ? magnitude : std::max(magnitude, least);
  };
  const uint64_t distance = std::max(rank(expectedBits), rank(actualBits)) -
                            std::min(rank(expectedBits), rank(actualBits));
  return std::signbit(expected) == std::signbit(actual) && static_cast<double>(distance) <= c.ulps;
}

std::string describe(const std::vector<sim::Bits>& values) {
  std::string text;
  for (const sim::Bits& value : values) text += " " + toString(value);
  return text;
}

// Returns how many trials had a defined outcome.
unsigned compareOnChip(const Case& c, std::string_view chip) {
  const Subject before(c, chip);
  Subject after(c, chip);
  after.legalize();
  unsigned meaningful = 0;
  for (unsigned trial = 0; trial < c.trials; ++trial) {
    std::vector<std::vector<sim::Bits>> lanes(c.runsWholeWave ? before.target.waveSize : 1);
    for (auto& arguments : lanes) arguments = before.randomArguments();
    const std::vector<sim::Evaluation> expected = before.run(lanes, 0);
    if (!expected[0].isMeaningful()) continue;
    ++meaningful;
    const std::vector<sim::Evaluation> actual = after.run(lanes, randomBits() | 1);
    for (size_t lane = 0; lane < lanes.size(); ++lane) {
      const bool matches =
          c.ulps == 0
              ? expected[lane].allows(actual[lane])
              : actual[lane].isMeaningful() &&
                    isCloseEnough(c, before.sketch.fn.results[0].type.bits(),
                                  expected[lane].results[0].low(), actual[lane].results[0].low());
      if (matches) continue;
      ADD_FAILURE() << c.name << " on " << chip << "\n  of" << describe(lanes[lane]) << "\n  gives"
                    << describe(actual[lane].results) << " " << actual[lane].fault
                    << actual[lane].undefinedBehavior << "\n  not  "
                    << describe(expected[lane].results);
      return meaningful;
    }
  }
  return meaningful;
}

}  // namespace

uint64_t randomBits() {
  static std::mt19937_64 generator;  // NOLINT(cert-msc32-c,cert-msc51-cpp): runs must repeat
  return generator();
}

Sketch::Sketch(ir::Function& fn) : Emitter(fn) {
  fn.attributes.convention = ir::Convention::Compute;
  appendTo(fn.addBlock());
}

Value Sketch::argument(Type type, Input input) {
  inputs.push_back(input);
  fn.parameters.push_back({.type = type});
  ir::Inst& inst = fn.newInst(Op::Argument, 1, 0);
  inst.aux = fn.parameters.size() - 1;
  inst.block = &fn.entry();
  fn.entry().insts.insert(inst.aux, &inst);
  return define(inst, 0, type);
}

void Sketch::give(Value result) {
  fn.results.push_back({.type = fn.typeOf(result)});
  results.emplace_back(result);
}

void Sketch::operation(Op op, std::span<const Type> types, ir::Operands uses, uint64_t aux,
                       uint16_t flags) {
  ir::Inst& made = inst(op, types.size(), uses, aux, flags);
  for (unsigned i = 0; i < types.size(); ++i) give(define(made, i, types[i]));
}

void Sketch::operation(Op op, Type type, ir::Operands uses, uint64_t aux, uint16_t flags) {
  give(emit(op, type, uses, aux, flags));
}

Value Sketch::buffer(AddressSpace space) {
  const Type type = Type::pointer(space);
  Value pointer;
  if (space == AddressSpace::Private) {
    fn.stackObjects.push_back({kBufferBytes, 16});
    pointer = emit(Op::FrameIndex, type, {}, fn.stackObjects.size() - 1);
  } else if (space == AddressSpace::Local) {
    fn.module.globals.push_back({"buffer", space, kBufferBytes, 16});
    pointer = emit(Op::GlobalValue, type, {}, fn.module.globals.size() - 1);
  } else {
    pointer = argument(type);
  }
  inst(Op::Store, 0, {argument(kBufferType), pointer}, ir::MemoryAccess{space, 4}.toAux());
  buffers.push_back(pointer);
  return pointer;
}

Value Sketch::offset(Value pointer, unsigned bytes) {
  const Type type = fn.typeOf(pointer);
  return emit(Op::PtrAdd, type, {pointer, fn.constant(Type::scalar(type.bits()), bytes)});
}

void Sketch::finish() {
  for (const Value pointer : buffers) {
    operation(Op::Load, kBufferType, {pointer},
              ir::MemoryAccess{fn.typeOf(pointer).addressSpace(), 4}.toAux());
  }
  inst(Op::Return, 0, std::span<const ir::Operand>(results));
}

Subject::Subject(const Case& c, std::string_view chip)
    : target(isa::chipNamed(chip)), sketch(module.addFunction("subject")) {
  options.widensUniform16BitOps = c.widensUniform16BitOps;
  options.os = c.os;
  sketch.fn.attributes.floatMode = c.floatMode;
  c.build(sketch);
  sketch.finish();
  ir::verify(sketch.fn, scratch);
}

void Subject::legalize(std::span<uint64_t> ruleCounts) {
  options.legalityRuleCounts = ruleCounts;
  abi::PassContext ctx{sketch.fn, target, options, scratch};
  expandToLoops(ctx);
  ir::verify(ctx.fn, scratch, ErrorKind::Internal);
  ir::canonicalizeCfg(ctx.fn, scratch);
  legalizer::legalize(ctx);
  ir::verify(ctx.fn, scratch, ErrorKind::Internal);
  verifyLegality(ctx);
}

std::vector<sim::Bits> Subject::randomArguments() const {
  std::vector<sim::Bits> arguments;
  for (size_t n = 0; n < sketch.inputs.size(); ++n) {
    const Type type = sketch.fn.parameters[n].type;
    std::vector<uint64_t> words(divideUp(type.bits(), 64));
    if (type == kBufferType) {
      for (uint64_t& word : words) word = randomBelow(2) == 0 ? randomBits() : 0;
    } else {
      unsigned position = 0;
      for (unsigned i = 0; i < type.count(); ++i) {
        for (const bool bit : randomElement(type.elementBits(), sketch.inputs[n])) {
          words[position / 64] |= uint64_t{bit} << position % 64;
          ++position;
        }
      }
    }
    arguments.emplace_back(std::move(words));
  }
  return arguments;
}

std::vector<sim::Evaluation> Subject::run(const std::vector<std::vector<sim::Bits>>& lanes,
                                          uint64_t seed) const {
  sim::Memory memory;
  std::vector<std::vector<sim::Bits>> arguments = lanes;
  for (const Value pointer : sketch.buffers) {
    const ir::Inst& def = sketch.fn.defOf(pointer);
    if (def.op != Op::Argument) continue;
    const uint64_t address = memory.allocate(Sketch::kBufferBytes);
    for (auto& ofLane : arguments) ofLane[def.aux] = address;
  }
  const unsigned generation = std::min(6 + static_cast<unsigned>(target.gen), 10U);
  return sim::evaluateWave(
      sketch.fn, arguments, &memory,
      {.waveSize = target.waveSize, .generation = generation, .approximationSeed = seed});
}

uint64_t Subject::resultFor(const std::vector<sim::Bits>& arguments) const {
  return run({arguments}, randomBits() | 1)[0].results.at(0).low();
}

unsigned Subject::count(Op op) {
  opt::removeDeadCode(sketch.fn, scratch);
  unsigned found = 0;
  for (const ir::Block* block : sketch.fn.blocks) {
    for (const ir::Inst* inst : block->insts) found += inst->op == op ? 1 : 0;
  }
  return found;
}

void expectSameResults(const std::vector<Case>& cases) {
  for (const Case& c : cases) {
    unsigned meaningful = 0;
    try {
      for (const std::string_view chip : kChips) {
        if (isa::chipNamed(chip).gen >= c.since) meaningful += compareOnChip(c, chip);
      }
      EXPECT_GT(meaningful, 0U) << c.name << " never has a defined outcome";
    } catch (const CompileError& error) {
      ADD_FAILURE() << c.name << ": " << error.message;
    }
  }
}

Case simpleCase(Op op, std::vector<Type> results, std::vector<Type> operands, Input input,
                uint64_t aux, uint16_t flags) {
  std::string name = fmt::format("{} (aux {}, flags {:#x}) to {} of", spellingOf(op), aux, flags,
                                 ir::nameOf(results[0]));
  for (const Type type : operands) name += " " + ir::nameOf(type);
  return {name, [=](Sketch& s) {
            std::vector<ir::Operand> uses;
            for (const Type type : operands) uses.emplace_back(s.argument(type, input));
            s.operation(op, results, std::span<const ir::Operand>(uses), aux, flags);
          }};
}

}  // namespace gcnc::legalizer
