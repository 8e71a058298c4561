// Random functions mean the same after optimisation, and the facts recorded in them are true.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <bit>
#include <random>

#include "gcnc/frontend/mir/printer.h"
#include "gcnc/ir/variables.h"
#include "gcnc/ir/verifier.h"
#include "gcnc/legalizer/legality.h"
#include "gcnc/opt/facts.h"
#include "gcnc/opt/optimize.h"
#include "gcnc/opt/simplify.h"
#include "tests/opt/expression.h"

namespace gcnc::opt {
namespace {

using namespace ir;

class Generator : public TestFunction {
 public:
  Generator(unsigned seed, Stage stage) : TestFunction(stage), random_(seed), pool(arguments) {}

  unsigned below(size_t limit) { return random_() % limit; }
  template <typename T>
  T oneOf(std::initializer_list<T> items) {
    return items.begin()[below(items.size())];
  }
  Value constant(Type type) { return fn.constant(type, edgeValue(random_())); }
  uint16_t promises() { return oneOf<int>({0, 0, kNoSignedWrap, kNoUnsignedWrap}); }

  // Prefers the latest values, so that chains form.
  Value operand(Type type) {
    for (size_t n = below(4) == 0 ? 0 : pool.size(); n-- > 0;) {
      if (fn.typeOf(pool[n]) == type && below(3) != 0) return pool[n];
    }
    return constant(type);
  }

  Value integerStep() {
    const bool isLegal = fn.stage == Stage::Legalized;
    const Type type =
        isLegal ? oneOf({s16, s32, s32, s64}) : oneOf({s1, s8, s16, s32, s32, s64, s64});
    const auto binary = [&](Op op, Type of, uint16_t flags) {
      return emitter.emit(op, of, {operand(of), operand(of)}, 0, flags);
    };
    switch (below(10)) {
      case 0:
      case 1: return binary(oneOf({Op::Add, Op::Sub, Op::Mul}), type, promises());
      case 2:
        return binary(oneOf({Op::And, Op::And, Op::Or, Op::Xor}), below(6) == 0 ? s1 : type, 0);
      case 3:
      case 4: return shift(type);
      case 5: return emitter.emit(Op::ICmp, s1, {operand(type), operand(type)}, below(10));
      case 6: return emitter.emit(Op::Select, type, {operand(s1), operand(type), operand(type)});
      case 7: return rareStep(isLegal ? s32 : type);
      default: return cast(type);
    }
  }

  Value floatStep() {
    const Type type = oneOf({s16, s32, s64});
    const Type other = type == s32 ? oneOf({s16, s64}) : s32;
    const auto number = [&](Type of) {
      // Near one, so that sums round and cancel.
      const uint64_t one = of == s16 ? 0x3c00 : of == s32 ? 0x3f80'0000 : 0x3ff0'0000'0000'0000;
      const uint64_t noise = edgeValue(random_()) & lowBits(of.bits() - 4);
      const uint64_t sign = uint64_t{below(2)} << (of.bits() - 1);
      return below(3) == 0 ? operand(of)
                           : fn.constant(of, (below(2) != 0 ? one + noise : one - noise) ^ sign);
    };
    switch (below(7)) {
      case 0: return emitter.emit(Op::Fma, type, {number(type), number(type), number(type)});
      case 1: return emitter.emit(Op::FCmp, s1, {number(type), number(type)}, below(16));
      case 2:
        return emitter.emit(type.bits() > other.bits() ? Op::FPExt : Op::FPTrunc, type,
                            {number(other)});
      case 3: return emitter.emit(oneOf({Op::SIToFP, Op::UIToFP}), type, {constant(other)});
      case 4:
        return emitter.emit(oneOf({Op::FPToSI, Op::FPToUI, Op::FPToSISat, Op::FPToUISat}), other,
                            {number(type)});
      default:
        return emitter.emit(oneOf({Op::FAdd, Op::FSub, Op::FMul, Op::FDiv, Op::FCopySign}), type,
                            {number(type), number(type)});
    }
  }

 private:
  Value shift(Type type) {
    const Op op = oneOf({Op::Shl, Op::LShr, Op::AShr});
    const Type amountType = type == s16 ? s16 : s32;
    const unsigned amount = oneOf({1U, 8U, 16U, 24U, 31U, 32U, below(64)}) % type.bits();
    return emitter.emit(
        op, type,
        {operand(type), below(5) == 0 ? operand(amountType) : fn.constant(amountType, amount)}, 0,
        op == Op::Shl ? promises() : 0);
  }

  Value rareStep(Type type) {
    const bool isLegal = fn.stage == Stage::Legalized;
    switch (below(isLegal ? 5 : 7)) {
      case 0:
        return emitter.emit(Op::SExtInReg, s32,
                            {operand(s32), Operand::immediate(oneOf({1, 8, 16, 24}))});
      case 1: return emitter.emit(oneOf({Op::Abs, Op::Ctpop}), type, {operand(type)});
      case 2:
        return emitter.emit(
            oneOf({Op::Ubfe, Op::Sbfe}), s32,
            {operand(s32), fn.constant(s32, below(32)), fn.constant(s32, below(32))});
      case 3: return emitter.emit(Op::FShr, type, {operand(type), operand(type), operand(type)});
      case 4:
        return emitter.emit(
            oneOf({Op::SMin, Op::SMax, Op::UMin, Op::UMax, Op::UMulH, Op::SMulH, Op::USubSat}),
            type, {operand(type), operand(type)});
      case 5: return emitter.emit(oneOf({Op::Ctlz, Op::Cttz}), type, {operand(type)});
      default:
        return emitter.emit(oneOf({Op::UDiv, Op::SDiv, Op::URem, Op::SRem}), type,
                            {operand(type), operand(type)});
    }
  }

  Value cast(Type type) {
    const Op extension = oneOf({Op::ZExt, Op::SExt});
    switch (below(fn.stage == Stage::Legalized ? 6 : 9)) {
      case 0: return emitter.emit(Op::Merge, s64, {operand(s32), operand(s32)});
      case 1: {
        Inst& unmerge = emitter.inst(Op::Unmerge, 2, {operand(s64)});
        pool.push_back(emitter.define(unmerge, 0, s32));
        return emitter.define(unmerge, 1, s32);
      }
      case 2: return emitter.emit(extension, s64, {operand(s32)});
      case 3: return emitter.emit(extension, s32, {operand(s1)});
      case 4: return emitter.emit(Op::Trunc, oneOf({s16, s32}), {operand(s64)});
      case 5:
        return below(2) == 0 ? emitter.emit(Op::AnyExt, s32, {operand(s16)})
                             : emitter.emit(Op::Trunc, s16, {operand(s32)});
      default: {
        const Type from = oneOf({s1, s8, s16, s32, s64});
        if (from == type) return operand(type);
        return emitter.emit(from.bits() > type.bits() ? Op::Trunc : extension, type,
                            {operand(from)});
      }
    }
  }

  std::mt19937 random_;

 public:
  std::vector<Value> pool;
};

bool obeys(BitFacts facts, uint64_t bits, unsigned width) {
  const uint64_t magnitude = signExtend(bits, width) < 0 ? ~bits & lowBits(width) : bits;
  return (bits & ~possibleBits(facts, width)) == 0 &&
         std::bit_width(magnitude) + facts.signCopies < width;
}

// Returns how many runs said anything.
unsigned compare(TestFunction& f, void (*pass)(Function&, Arena&), unsigned seed,
                 const sim::Memory& memory = {}) {
  constexpr unsigned kInputs = 6;
  std::vector<sim::Memory> memories(kInputs, memory);
  std::vector<sim::Evaluation> before;
  for (unsigned n = 0; n < kInputs; ++n)
    before.push_back(
        sim::evaluate(f.fn, edgeArguments(seed + n), &memories[n], {.maxInstructions = 20'000}));
  const std::string original = mir::print(f.fn);
  pass(f.fn, f.arena);
  verify(f.fn, f.arena);
  unsigned compared = 0;
  for (unsigned n = 0; n < kInputs; ++n) {
    if (!before[n].isMeaningful()) continue;
    ++compared;
    sim::Memory copy = memory;
    const sim::Evaluation after = sim::evaluate(f.fn, edgeArguments(seed + n), &copy);
    bool isRight = before[n].allows(after);
    for (unsigned i = 0; isRight && i < after.results.size(); ++i) {
      const ValueInfo& info = f.fn.info(f.exit().use(i));
      isRight = !before[n].results[i].isDefined() ||
                obeys(info.facts, after.results[i].low(), info.type.bits());
    }
    if (isRight) continue;
    std::string report =
        fmt::format("seed {} {}\n{}{}", seed, after.fault, original, mir::print(f.fn));
    for (const sim::Bits& bits : edgeArguments(seed + n)) report += toString(bits) + " ";
    for (unsigned i = 0; i < after.results.size(); ++i)
      report += fmt::format("\n{} {}", toString(before[n].results[i]), toString(after.results[i]));
    ADD_FAILURE() << report;
    break;
  }
  return compared;
}

void simplifyTwice(Function& fn, Arena& scratch) {
  simplify(fn, scratch);
  simplify(fn, scratch);
}

// --gtest_repeat goes on to new programs.
unsigned nextSeed() {
  static unsigned seed = 0;
  return ++seed;
}

void checkExpressions(Stage stage, Value (Generator::*step)(), unsigned count) {
  for (unsigned n = 0; n < count && !testing::Test::HasFailure(); ++n) {
    const unsigned seed = nextSeed();
    Generator g(seed, stage);
    std::vector<Value> results;
    for (unsigned i = 0; i < 12; ++i) {
      g.pool.push_back((g.*step)());
      if (i == 11 || g.below(2) == 0) results.push_back(g.pool.back());
    }
    g.finish(results);
    compare(g, simplifyTwice, seed);
    if (stage != Stage::Legalized) continue;
    const isa::Target target(Chip::Gfx900);
    for (const Inst* inst : g.fn.entry().insts) {
      ASSERT_TRUE(inst->op == Op::Argument || legalizer::isLegal(g.fn, *inst, target))
          << mir::print(g.fn);
    }
  }
}

TEST(Random, GenericIntegers) { checkExpressions(Stage::Generic, &Generator::integerStep, 5000); }
TEST(Random, LegalIntegers) { checkExpressions(Stage::Legalized, &Generator::integerStep, 5000); }
TEST(Random, Floats) { checkExpressions(Stage::Generic, &Generator::floatStep, 2000); }

// Nested counted loops and ifs, which reach a buffer and a stack object through linear indices.
class ProgramGenerator : public Generator {
 public:
  ProgramGenerator(unsigned seed, uint64_t buffer) : Generator(seed, Stage::Generic) {
    middle_ = fn.constant(kGlobal, buffer + kBufferBytes / 2);
    fn.variables.push_back(s32);
    emitter.inst(Op::WriteVariable, 0, {arguments[0]});
    fn.stackObjects.push_back({kStackBytes, 16});
    stack_ = emitter.emit(Op::FrameIndex, kPrivate, {});
    emitter.inst(Op::MemSet, 0, {stack_, fn.constant(s8, 7), word(kStackBytes)},
                 access(kPrivate, 0));
    for (const Value argument : {arguments[1], arguments[2]})
      indices_.push_back(emitter.emit(oneOf({Op::AShr, Op::LShr}), s32, {argument, word(29)}));
    statements(0);
    indices_.push_back(emitter.emit(Op::ReadVariable, s32, {}));
    finish(indices_);
    promoteVariables(fn, arena);
  }

  static constexpr unsigned kBufferBytes = 1 << 14;

 private:
  static constexpr unsigned kStackBytes = 32;
  static constexpr Type kGlobal = Type::pointer(AddressSpace::Global);
  static constexpr Type kPrivate = Type::pointer(AddressSpace::Private);

  Value word(int number) { return fn.constant(s32, number); }
  Value small() { return word(static_cast<int>(below(9)) - 3); }
  uint16_t mostlySigned() {
    return oneOf<int>({0, kNoSignedWrap, kNoSignedWrap, kNoSignedWrap, kNoSignedWrap});
  }
  static uint64_t access(Type pointer, uint8_t narrowBytes) {
    return MemoryAccess{.space = pointer.addressSpace(),
                        .alignLog2 = static_cast<uint8_t>(narrowBytes != 0 ? 0 : 2),
                        .narrowBytes = narrowBytes}
        .toAux();
  }
  Value state() { return emitter.emit(Op::ReadVariable, s32, {}); }
  void absorb(Value value) {
    const Value scaled = emitter.emit(Op::Add, s32, {state(), state()});
    emitter.inst(Op::WriteVariable, 0, {emitter.emit(Op::Xor, s32, {scaled, value})});
  }

  Value index(unsigned depth) {
    if (depth == 0) return indices_[indices_.size() - 1 - below(below(indices_.size()) + 1)];
    const Op op = oneOf({Op::Add, Op::Add, Op::Add, Op::Sub, Op::Mul, Op::Shl});
    const Value right = op == Op::Shl ? word(1) : below(2) == 0 ? small() : index(below(depth));
    return emitter.emit(op, s32, {index(depth - 1), right}, 0, mostlySigned());
  }

  // The index may lie next to a limit of 32 bits, which the base makes up for.
  Value globalAddress() {
    const uint32_t bias = oneOf({0U, 0U, 0U, 0x7fff'fffcU, 0x8000'0004U});
    const bool isSigned = below(4) != 0;
    const Value biased = emitter.emit(Op::Add, s32, {index(below(4)), word(bias)}, 0,
                                      isSigned ? mostlySigned() : promises());
    const Value wide = emitter.emit(isSigned ? Op::SExt : Op::ZExt, s64, {biased});
    const int64_t wideBias = isSigned ? signExtend(bias, 32) : bias;
    const Value base =
        emitter.emit(Op::PtrAdd, kGlobal, {middle_, fn.constant(s64, -4 * wideBias)});
    return emitter.emit(Op::PtrAdd, kGlobal,
                        {base, emitter.emit(Op::Mul, s64, {wide, fn.constant(s64, 4)})});
  }

  void memoryStatement() {
    const bool isOnStack = below(3) == 0;
    const uint8_t narrowBytes = below(5) == 0 ? 1 : 0;
    Value address;
    if (isOnStack) {
      const Value offset =
          narrowBytes != 0 ? word(below(kStackBytes))
                           : emitter.emit(Op::And, s32, {index(below(2)), word(kStackBytes - 4)});
      address = emitter.emit(Op::PtrAdd, kPrivate, {stack_, offset});
    } else {
      address = globalAddress();
    }
    const uint64_t aux = access(fn.typeOf(address), narrowBytes);
    if (below(3) == 0) {
      emitter.inst(Op::Store, 0, {state(), address}, aux);
    } else {
      absorb(emitter.emit(narrowBytes != 0 ? oneOf({Op::ZExtLoad, Op::SExtLoad}) : Op::Load, s32,
                          {address}, aux));
    }
  }

  void ifStatement(unsigned depth) {
    Block& then = fn.addBlock();
    Block& join = fn.addBlock();
    Block& otherwise = below(2) == 0 ? join : fn.addBlock();
    emitter.brCond(emitter.emit(Op::ICmp, s1, {index(1), small()}, below(10)), then, otherwise);
    for (Block* arm : {&then, &otherwise}) {
      if (arm == &join) break;
      emitter.appendTo(*arm);
      statements(depth + 1);
      emitter.br(join);
    }
    emitter.appendTo(join);
  }

  void loopStatement(unsigned depth) {
    Block& header = fn.addBlock();
    Block& exit = fn.addBlock();
    const int step = oneOf({1, 1, 2, 3, -1, -2});
    const Value start = below(3) == 0 ? index(0) : small();
    const Value limit = below(3) == 0 ? index(0) : word(step * static_cast<int>(below(6)));
    using enum IntPredicate;
    const IntPredicate goesOnIf =
        step > 0 ? oneOf({Slt, Slt, Sle, Ult, Ule, Ne}) : oneOf({Sgt, Sgt, Sge, Ugt, Ne});
    emitter.br(header);
    emitter.appendTo(header);
    Inst& phi = emitter.phi(s32, 2);
    const auto test = [&](Value tested, Block& next) {
      emitter.brCond(emitter.emit(Op::ICmp, s1, {tested, limit}, static_cast<uint64_t>(goesOnIf)),
                     next, exit);
      emitter.appendTo(next);
    };
    const bool testsFirst = below(2) == 0;
    if (testsFirst) test(phi.def(), fn.addBlock());
    indices_.push_back(phi.def());
    statements(depth + 1);
    if (below(2) == 0) indices_.pop_back();
    phi.uses()[0] = start;
    phi.uses()[1] = emitter.emit(Op::Add, s32, {phi.def(), word(step)}, 0, mostlySigned());
    testsFirst ? emitter.br(header) : test(below(4) == 0 ? phi.def() : phi.use(1), header);
    emitter.appendTo(exit);
  }

  void statements(unsigned depth) {
    const size_t outer = indices_.size();
    for (unsigned n = 1 + below(4); n-- > 0;) {
      switch (below(depth < 2 ? 6 : 4)) {
        case 0: absorb(index(1)); break;
        case 4: ifStatement(depth); break;
        case 5: loopStatement(depth); break;
        default: memoryStatement(); break;
      }
    }
    if (depth != 0) indices_.resize(outer);
  }

  Value middle_;
  Value stack_;
  std::vector<Value> indices_;  // small numbers that are available here
};

TEST(Random, LoopsAndMemory) {
  std::vector<uint32_t> contents(ProgramGenerator::kBufferBytes / 4);
  std::ranges::generate(contents, std::mt19937());
  sim::Memory memory;
  const uint64_t buffer = memory.upload(contents);
  constexpr unsigned kPrograms = 2500;
  unsigned compared = 0;
  for (unsigned n = 0; n < kPrograms && !HasFailure(); ++n) {
    const unsigned seed = nextSeed();
    ProgramGenerator g(seed, buffer);
    compared += compare(g, optimize, seed, memory);
  }
  EXPECT_GT(compared, kPrograms);
}

}  // namespace
}  // namespace gcnc::opt
