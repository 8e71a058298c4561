#include "gcnc/opt/induction.h"

namespace gcnc::opt {
namespace {

using namespace ir;

std::optional<ExitTest> exitTestOf(const Function& fn, const Loop& loop, Block& block) {
  if (block.succCount != 2) return std::nullopt;
  const bool continuesIfTrue = loop.contains(*block.succs[0]);
  const Inst& compare = fn.defOf(block.terminator().use(0));
  if (continuesIfTrue == loop.contains(*block.succs[1]) || compare.op != Op::ICmp)
    return std::nullopt;

  const unsigned side = isInvariant(fn, compare.use(0), loop) ? 1 : 0;
  const Inst& tested = fn.defOf(compare.use(side));
  const bool testsNext = tested.op == Op::Add;
  const Inst& phi = testsNext ? fn.defOf(tested.use(0)) : tested;
  if (phi.op != Op::Phi || phi.block != loop.header) return std::nullopt;
  const std::optional<Induction> variable = findInduction(fn, phi);
  if (!variable || (testsNext && variable->increment != &tested) ||
      !isInvariant(fn, compare.use(1 - side), loop))
    return std::nullopt;

  IntPredicate predicate = compare.intPredicate();
  if (side == 1) predicate = rowOf(predicate).swapped;
  if (!continuesIfTrue) predicate = rowOf(predicate).inverse;
  return ExitTest{&block, *variable, testsNext, predicate, compare.use(1 - side)};
}

}  // namespace

std::optional<Induction> findInduction(const Function& fn, const Inst& phi) {
  const Type type = fn.typeOf(phi.def());
  const Inst& increment = fn.defOf(phi.use(1));
  if (type.isVector() || type.bits() > 64 ||
      (increment.op != Op::Add && increment.op != Op::PtrAdd))
    return std::nullopt;
  const unsigned side = increment.use(0) == phi.def() ? 0 : 1;
  const Value step = increment.use(1 - side);
  if (increment.use(side) != phi.def() || !isInvariant(fn, step, *phi.block->loop))
    return std::nullopt;
  return Induction{&phi, &increment, phi.use(0), step};
}

std::optional<ExitTest> findExitTest(const Function& fn, const Loop& loop) {
  const std::optional<ExitTest> atLatch = exitTestOf(fn, loop, *loop.latch);
  return atLatch ? atLatch : exitTestOf(fn, loop, *loop.header);
}

std::optional<uint32_t> countBackEdges(const Function& fn, const ExitTest& test) {
  const std::optional<uint64_t> start = fn.constantOf(test.variable.start);
  const std::optional<uint64_t> step = fn.constantOf(test.variable.step);
  const std::optional<uint64_t> limitBits = fn.constantOf(test.limit);
  if (!start || !step || !limitBits) return std::nullopt;
  const unsigned width = fn.typeOf(test.limit).bits();
  const uint64_t firstBits = (*start + (test.testsNext ? *step : 0)) & lowBits(width);
  if (!holds(test.continuesIf, firstBits, *limitBits, width)) return 0;

  // Works on whole numbers, and gives up if the variable would wrap.
  const PredicateRow& row = rowOf(test.continuesIf);
  const bool readsSigned = isSigned(test.continuesIf) || row.ifLess == row.ifGreater;
  const auto read = [&](uint64_t bits) -> __int128 {
    return readsSigned ? __int128{signExtend(bits, width)} : __int128{bits};
  };
  const __int128 stride = signExtend(*step, width);
  const __int128 distance = read(*limitBits) - read(firstBits);
  const bool headsForLimit =
      stride > 0 ? distance >= 0 && row.ifLess : stride < 0 && distance <= 0 && row.ifGreater;
  if (!headsForLimit) return std::nullopt;
  const __int128 count = distance / stride + (distance % stride != 0 || row.ifEqual ? 1 : 0);
  const __int128 last = read(firstBits) + count * stride;
  const uint64_t lastBits = static_cast<uint64_t>(last) & lowBits(width);
  if (count > INT32_MAX || read(lastBits) != last ||
      holds(test.continuesIf, lastBits, *limitBits, width))
    return std::nullopt;
  return static_cast<uint32_t>(count);
}

}  // namespace gcnc::opt
