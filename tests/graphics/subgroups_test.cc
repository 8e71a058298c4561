// Every reduction, scan and shuffle at every width must give what the interpreter gives.
#include <gtest/gtest.h>

#include <bit>
#include <random>

#include "gcnc/amdgcn/output/elf.h"
#include "gcnc/api/pipeline.h"
#include "gcnc/ir/emitter.h"
#include "gcnc/sim/interpreter/interpreter.h"
#include "gcnc/sim/simulator.h"
#include "gcnc/support/error.h"
#include "gcnc/tests/graphics/targets.h"

namespace gcnc::test {
namespace {

using ir::Op;
using ir::Operand;

constexpr uint32_t kWorkitems = 192;
constexpr uint32_t kMaxResults = 96;

// Of one workitem.
struct SubgroupInput {
  std::array<uint8_t, 16> value;
  uint32_t lane;  // to read from
  uint32_t runs;
  uint64_t padding;
};

struct SubgroupCase {
  Type type;
  bool isFloat = false;
};

class SubgroupKernel {
 public:
  SubgroupKernel(ir::Module& module, SubgroupCase tested, unsigned turn)
      : fn_(module.addFunction("k")), out_(fn_), type_(tested.type) {
    out_.appendTo(fn_.addBlock());
    ir::Block& body = fn_.addBlock();
    ir::Block& exit = fn_.addBlock();
    const ir::Value inputs = argument();
    const ir::Value outputs = argument();
    const ir::Value id = out_.emit(Op::WorkitemIdX, ir::s32, {});
    const ir::Value input = element(inputs, id, sizeof(SubgroupInput));
    results_ = element(outputs, id, 16 * kMaxResults);
    const ir::Value runs = load(ir::s32, input, offsetof(SubgroupInput, runs));
    x_ = load(type_, input, 0);
    out_.brCond(out_.emit(Op::Trunc, ir::s1, {runs}), body, exit);

    out_.appendTo(body);
    addReductions(tested.isFloat, turn);
    if (!tested.isFloat) addShuffles(load(ir::s32, input, offsetof(SubgroupInput, lane)));
    out_.br(exit);
    out_.appendTo(exit);
    out_.inst(Op::Return, 0, {});
  }

  std::vector<std::string> names;  // of the results

 private:
  static constexpr Type kPointer = Type::pointer(AddressSpace::Global);
  static uint64_t access() {
    return ir::MemoryAccess{.space = AddressSpace::Global, .alignLog2 = 2}.toAux();
  }

  ir::Value argument() {
    fn_.parameters.push_back({.type = kPointer});
    return out_.emit(Op::Argument, kPointer, {}, fn_.parameters.size() - 1);
  }
  ir::Value element(ir::Value array, ir::Value index, uint32_t stride) {
    const ir::Value bytes = out_.emit(Op::Mul, ir::s32, {index, fn_.constant(ir::s32, stride)});
    return out_.emit(Op::PtrAdd, kPointer, {array, out_.emit(Op::ZExt, ir::s64, {bytes})});
  }
  ir::Value at(ir::Value pointer, uint32_t bytes) {
    return out_.emit(Op::PtrAdd, kPointer, {pointer, fn_.constant(ir::s64, bytes)});
  }
  ir::Value load(Type type, ir::Value pointer, uint32_t offset) {
    if (type == ir::s1) return out_.emit(Op::Trunc, type, {load(ir::s8, pointer, offset)});
    return out_.emit(Op::Load, type, {at(pointer, offset)}, access());
  }

  void add(Op op, std::initializer_list<Operand> operands) {
    std::string name(ir::spellingOf(op));
    for (const Operand operand : operands) {
      if (operand.isImmediate()) name += fmt::format(" {}", operand.bits);
    }
    ir::Value result = out_.emit(op, type_, operands);
    if (type_ == ir::s1) result = out_.emit(Op::ZExt, ir::s8, {result});
    out_.inst(Op::Store, 0, {result, at(results_, 16 * names.size())}, access());
    names.push_back(name);
  }

  void addReductions(bool isFloat, unsigned turn) {
    const ReduceOp first = isFloat           ? ReduceOp::FAdd
                           : type_ == ir::s1 ? ReduceOp::And
                                             : ReduceOp::Add;
    const ReduceOp last = isFloat ? ReduceOp::FMax : ReduceOp::Xor;
    for (auto n = static_cast<uint32_t>(first); n <= static_cast<uint32_t>(last); ++n) {
      const Operand op = Operand::immediate(n);
      add(Op::InclusiveScan, {x_, op});
      add(Op::ExclusiveScan, {x_, op});
      add(Op::Reduce, {x_, op, Operand::immediate(0)});
      for (unsigned k = 0; k < 3; ++k)
        add(Op::Reduce, {x_, op, Operand::immediate(1U << turn++ % 7)});
    }
  }

  void addShuffles(ir::Value lane) {
    add(Op::Shuffle, {x_, lane});
    add(Op::ShuffleXor, {x_, lane});
    add(Op::Shuffle, {x_, out_.emit(Op::ReadFirstLane, ir::s32, {lane})});
    for (const uint32_t known : {1, 2, 3, 4, 8, 13, 16, 31, 32, 45})
      add(Op::ShuffleXor, {x_, fn_.constant(ir::s32, known)});
    add(Op::Shuffle, {x_, fn_.constant(ir::s32, 19)});
    for (const uint32_t pattern : {0x00, 0x1b, 0xb1, 0xf6})
      add(Op::QuadPermute, {x_, Operand::immediate(pattern)});
  }

  ir::Function& fn_;
  ir::Emitter out_;
  const Type type_;
  ir::Value x_;
  ir::Value results_;
};

// Floats are mostly 1 or -1, else 2 or a half, so that no order of adding or multiplying rounds.
uint64_t exactFloat(unsigned bits, std::mt19937_64& random) {
  const unsigned fractionBits = bits == 16 ? 10 : bits == 32 ? 23 : 52;
  const uint64_t bias = (uint64_t{1} << (bits - fractionBits - 2)) - 1;
  const uint64_t exponent = random() % 8 != 0 ? bias : bias - 1 + random() % 3;
  return (random() & 1) << (bits - 1) | exponent << fractionBits;
}

// The first 64 lanes all run, then most do, and then few.
std::vector<SubgroupInput> subgroupInputs(SubgroupCase tested, uint32_t waveSize) {
  std::mt19937_64 random(tested.type.bits());
  std::vector<SubgroupInput> inputs(kWorkitems);
  for (uint32_t id = 0; id < kWorkitems; ++id) {
    const uint64_t low = tested.isFloat ? exactFloat(tested.type.bits(), random)
                                        : random() | uint64_t{random() % 16 != 0 && id < 128};
    inputs[id] = {std::bit_cast<std::array<uint8_t, 16>>(std::array{low, random()}),
                  static_cast<uint32_t>(random() % waveSize), random() % 8 >= id / 64 * 3};
  }
  return inputs;
}

void checkSubgroups(SubgroupCase tested, WaveTarget waves, unsigned turn) {
  isa::Target target(waves.chip);
  target.waveSize = waves.lanes;
  api::Workspace workspace;
  ir::Module& reference = workspace.newModule();
  const std::vector<std::string> names = SubgroupKernel(reference, tested, turn).names;
  sim::Memory expected;
  const uint64_t in = expected.upload(subgroupInputs(tested, waves.lanes));
  const uint64_t out = expected.allocate(size_t{16} * kMaxResults * kWorkitems);
  sim::Memory actual = expected;
  const sim::Outcome outcome = sim::interpretKernel(
      *reference.functions[0], {{kWorkitems, 1, 1}, {kWorkitems, 1, 1}, {in, out}}, expected,
      {.waveSize = waves.lanes});
  ASSERT_TRUE(outcome.isMeaningful()) << outcome.fault << outcome.undefinedBehavior;

  ir::Module& module = workspace.newModule();
  const SubgroupKernel kernel(module, tested, turn);
  const abi::PassOptions options{
      .os = abi::Os::Amdhsa, .optimizes = turn % 4 != 0, .verifies = true};
  const auto functions = workspace.compile(module, target, options);
  const absl::Status status =
      sim::Program::loadObject(
          output::writeElf({functions, target, options.os}, workspace.scratch()))
          ->run(actual, {.grid = {kWorkitems, 1, 1},
                         .workgroup = {kWorkitems, 1, 1},
                         .arguments = sim::Arguments::of(in, out)})
          .status();
  ASSERT_TRUE(status.ok()) << status;

  const std::span<const uint8_t> want = expected.bytes(out);
  const std::span<const uint8_t> got = actual.bytes(out);
  for (size_t at = 0; at < want.size(); ++at) {
    if (want[at] == got[at] || outcome.undefinedBytes.contains(out + at)) continue;
    FAIL() << names[at / 16 % kMaxResults] << " is wrong in workitem " << at / 16 / kMaxResults;
  }
}

TEST(Subgroups, MatchTheInterpreter) {
  const SubgroupCase cases[] = {
      {ir::s1},
      {ir::s8},
      {ir::s16},
      {ir::s32},
      {ir::s64},
      {Type::vector(2, ir::s16)},
      {Type::vector(3, ir::s32)},
      {ir::s16, true},
      {ir::s32, true},
      {ir::s64, true},
      {Type::vector(3, ir::s8)},
  };
  unsigned turn = 0;
  for (const WaveTarget target : kWaveTargets) {
    for (const SubgroupCase tested : cases) {
      SCOPED_TRACE(fmt::format("{}: {} x {}{}", target.flags(), tested.type.count(),
                               tested.isFloat ? 'f' : 'i', tested.type.elementBits()));
      try {
        checkSubgroups(tested, target, ++turn);
      } catch (const CompileError& error) {
        ADD_FAILURE() << error.message;
      }
    }
  }
}

}  // namespace
}  // namespace gcnc::test
