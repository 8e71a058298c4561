// Builds a small function twice, legalizes one copy, and interprets both.
//
// Inputs come from one seeded generator, so --gtest_repeat=N tries N times as many.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gcnc/amdgcn/abi/pass_context.h"
#include "gcnc/ir/emitter.h"
#include "gcnc/sim/interpreter/interpreter.h"

namespace gcnc::legalizer {

using ir::Op;
using ir::s1;
using ir::s16;
using ir::s32;
using ir::s64;
using ir::s8;
using ir::Value;

inline constexpr std::string_view kChips[] = {"tahiti", "hawaii",  "fiji",
                                              "gfx900", "gfx1010", "gfx1030"};

// What the elements of an argument look like.
struct Input {
  enum Kind : uint8_t { Integer, Float, Below, Near };

  Kind kind = Integer;
  // Below: an integer under it. Near: a float whose magnitude is under it.
  uint64_t bound = 0;
};

// A function under construction.
struct Sketch : ir::Emitter {
  explicit Sketch(ir::Function& fn);

  Value argument(Type type, Input input = {});
  void give(Value result);
  // Emits one operation, and makes all its results those of the function.
  void operation(Op op, std::span<const Type> types, ir::Operands uses, uint64_t aux = 0,
                 uint16_t flags = 0);
  void operation(Op op, Type type, ir::Operands uses, uint64_t aux = 0, uint16_t flags = 0);
  // A pointer to kBufferBytes of random bytes, whose last state becomes a result.
  Value buffer(AddressSpace space);
  Value offset(Value pointer, unsigned bytes);
  void finish();

  static constexpr unsigned kBufferBytes = 384;
  std::vector<Input> inputs;
  std::vector<ir::Operand> results;
  std::vector<Value> buffers;
};

struct Case {
  std::string name;
  std::function<void(Sketch&)> build;
  ir::FloatMode floatMode;
  // If not zero, the one result is a float that may be off by so many ulp, or by `absoluteError`.
  double ulps = 0;
  double absoluteError = 0;
  isa::Gen since = isa::Gen::Gfx6;
  bool widensUniform16BitOps = false;
  abi::Os os = abi::Os::None;
  bool runsWholeWave = false;
  unsigned trials = 24;  // on each chip
};

// One case on one chip.
class Subject {
 public:
  Subject(const Case& c, std::string_view chip);

  // Runs both passes, and checks that the result is valid and legal.
  void legalize(std::span<uint64_t> ruleCounts = {});
  std::vector<sim::Bits> randomArguments() const;
  // The first lane is lane 0 of a wave. A seed of 0 leaves the approximations unperturbed.
  std::vector<sim::Evaluation> run(const std::vector<std::vector<sim::Bits>>& lanes,
                                   uint64_t seed) const;
  uint64_t resultFor(const std::vector<sim::Bits>& arguments) const;
  // After dead code has gone.
  unsigned count(Op op);

  Arena arena;
  Arena scratch;
  ir::Module module{arena};
  isa::Target target;
  abi::PassOptions options;
  Sketch sketch;
};

uint64_t randomBits();

// On each chip, the legalized function gives what the original allows.
void expectSameResults(const std::vector<Case>& cases);

// The cases of all files, which together must make every rule fire.
std::vector<Case> integerCases();
std::vector<Case> divisionCases();
std::vector<Case> castCases();
std::vector<Case> vectorCases();
std::vector<Case> exactFloatCases();
std::vector<Case> approximateFloatCases();
std::vector<Case> conversionCases();
std::vector<Case> loadAndStoreCases();
std::vector<Case> blockAccessCases();
std::vector<Case> atomicCases();
std::vector<Case> bufferCases();
std::vector<Case> intrinsicCases();

// One operation with the given result and operand types, and random operands.
Case simpleCase(Op op, std::vector<Type> results, std::vector<Type> operands, Input input = {},
                uint64_t aux = 0, uint16_t flags = 0);

}  // namespace gcnc::legalizer
