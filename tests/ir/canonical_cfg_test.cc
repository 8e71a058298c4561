#include "gcnc/ir/canonical_cfg.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <random>
#include <vector>

#include "gcnc/ir/cfg_edit.h"
#include "gcnc/ir/emitter.h"
#include "gcnc/ir/variables.h"
#include "gcnc/ir/verifier.h"
#include "gcnc/sim/interpreter/interpreter.h"

namespace gcnc::ir {
namespace {

// The successors of each block. A block without any returns.
using Graph = std::vector<std::vector<uint32_t>>;

struct Fixture {
  explicit Fixture(uint32_t blockCount) {
    fn.attributes.convention = Convention::Callable;
    fn.parameters.push_back({.type = s32});
    fn.results.push_back({.type = s32});
    for (uint32_t n = 0; n < blockCount; ++n) blocks.push_back(&fn.addBlock());
    emitter.appendTo(fn.entry());
    argument = emitter.emit(Op::Argument, s32, {});
  }

  Value word(uint32_t bits) { return fn.constant(s32, bits); }
  Value scramble(Value a, Value b) {
    const Value product = emitter.emit(Op::Mul, s32, {a, word(0x9e37'79b1)});
    return emitter.emit(Op::Add, s32, {product, b});
  }
  void leave(const std::vector<uint32_t>& succs, Value state) {
    if (succs.empty()) {
      emitter.inst(Op::Return, 0, {state});
    } else if (succs.size() == 1) {
      emitter.br(*blocks[succs[0]]);
    } else {
      const Value isNegative =
          emitter.emit(Op::ICmp, s1, {state, word(0)}, static_cast<uint64_t>(IntPredicate::Slt));
      emitter.brCond(isNegative, *blocks[succs[0]], *blocks[succs[1]]);
    }
  }
  void canonicalize() {
    canonicalizeCfg(fn, arena);
    promoteVariables(fn, arena);
    verify(fn, arena);
  }
  sim::Evaluation run(uint32_t input) const {
    return sim::evaluate(fn, {input}, nullptr, {.maxInstructions = 4000});
  }
  size_t count(Op op) const {
    size_t total = 0;
    for (const Block* block : fn.blocks) total += std::ranges::count(block->insts, op, &Inst::op);
    return total;
  }

  Arena arena;
  Module module{arena};
  Function& fn = module.addFunction("f");
  Emitter emitter{fn};
  std::vector<Block*> blocks;
  Value argument;
};

bool reachesWithout(const Graph& graph, uint32_t target, uint32_t avoided) {
  std::vector<bool> seen(graph.size());
  std::vector<uint32_t> pending{0};
  while (!pending.empty()) {
    const uint32_t block = pending.back();
    pending.pop_back();
    if (block == avoided || seen[block]) continue;
    seen[block] = true;
    pending.insert(pending.end(), graph[block].begin(), graph[block].end());
  }
  return seen[target];
}

Graph randomGraph(std::mt19937& random) {
  Graph graph(2 + random() % 14);
  for (uint32_t block = 0; block + 1 < graph.size(); ++block) {
    if (block != 0 && random() % 12 == 0) continue;
    const uint32_t onward = block + 1 + random() % std::min<size_t>(3, graph.size() - block - 1);
    const uint32_t anywhere = 1 + random() % (graph.size() - 1);
    graph[block] = {onward};
    if (anywhere != onward && random() % 4 != 0)
      graph[block].insert(graph[block].begin() + random() % 2, anywhere);
  }
  return graph;
}

// Each block mixes a phi, the result of one of its dominators, and a variable.
void fill(Fixture& f, const Graph& graph, std::mt19937& random) {
  std::vector<Value> results(graph.size());
  std::vector<Inst*> mixes(graph.size());
  f.fn.variables.resize(3, s32);
  for (unsigned n = 0; n < 3; ++n) f.emitter.inst(Op::WriteVariable, 0, {f.word(n)}, n);
  for (uint32_t block = 0; block < graph.size(); ++block) {
    f.emitter.appendTo(*f.blocks[block]);
    const auto predCount = std::ranges::count_if(
        graph, [&](const auto& succs) { return std::ranges::count(succs, block) != 0; });
    Value state = predCount != 0 ? f.emitter.phi(s32, predCount).def() : f.argument;
    state = f.scramble(state, f.argument);
    mixes[block] = &f.fn.defOf(state);
    if (random() % 2 == 0)
      state = f.scramble(state, f.emitter.emit(Op::ReadVariable, s32, {}, random() % 3));
    if (random() % 3 == 0) f.emitter.inst(Op::WriteVariable, 0, {state}, random() % 3);
    results[block] = state;
    f.leave(graph[block], state);
  }
  for (uint32_t block = 1; block < graph.size(); ++block) {
    for (Inst* phi : f.blocks[block]->phis()) {
      std::ranges::transform(f.blocks[block]->preds, phi->uses().begin(),
                             [&](const Block* pred) { return results[pred->index]; });
    }
    for (uint32_t other = 1; other < graph.size(); ++other) {
      if (other != block && reachesWithout(graph, block, UINT32_MAX) &&
          !reachesWithout(graph, block, other) && random() % 2 == 0)
        mixes[block]->uses()[1] = results[other];
    }
  }
}

TEST(CanonicalCfg, KeepsTheMeaningOfRandomGraphs) {
  unsigned compared = 0;
  for (unsigned seed = 0; seed < 3000; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const Graph graph = randomGraph(random);
    Fixture f(graph.size());
    fill(f, graph, random);
    const std::array before{f.run(1), f.run(2), f.run(3)};
    f.canonicalize();
    for (unsigned n = 0; n < before.size(); ++n) {
      if (!before[n].isMeaningful() || before[n].instructions > 500) continue;
      ASSERT_TRUE(before[n].allows(f.run(n + 1)));
      ++compared;
    }
    const std::vector<Block*> order(f.fn.blocks.begin(), f.fn.blocks.end());
    f.canonicalize();
    ASSERT_TRUE(std::ranges::equal(order, f.fn.blocks));
  }
  EXPECT_GT(compared, 8000U);
}

// Each block reads and writes one variable.
void fillPlainly(Fixture& f, const Graph& graph) {
  f.fn.variables.push_back(s32);
  f.emitter.inst(Op::WriteVariable, 0, {f.argument});
  for (uint32_t block = 0; block < graph.size(); ++block) {
    f.emitter.appendTo(*f.blocks[block]);
    const Value state = f.scramble(f.emitter.emit(Op::ReadVariable, s32, {}), f.word(block));
    f.emitter.inst(Op::WriteVariable, 0, {state});
    f.leave(graph[block], state);
  }
}

Graph chain(uint32_t size) {
  Graph graph(size);
  for (uint32_t block = 0; block + 1 < size; ++block) graph[block] = {block + 1};
  return graph;
}

constexpr uint32_t kHuge = 40'000;

TEST(CanonicalCfg, TakesVeryDeepLoops) {
  Graph graph = chain(kHuge);
  for (uint32_t block = kHuge / 2; block + 1 < kHuge; ++block)
    graph[block].push_back(kHuge - 1 - block);
  Fixture f(kHuge);
  fillPlainly(f, graph);
  f.canonicalize();
  EXPECT_EQ(f.blocks[kHuge / 2]->loopDepth(), kHuge / 2 - 1);
}

TEST(CanonicalCfg, TakesManyWaysToOneExit) {
  Graph graph = chain(kHuge);
  for (uint32_t block = 0; block + 2 < kHuge; ++block) graph[block].push_back(kHuge - 1);
  Fixture f(kHuge);
  fillPlainly(f, graph);
  f.canonicalize();
  EXPECT_EQ(f.blocks.back()->idom, f.blocks[0]);
  EXPECT_EQ(f.count(Op::Phi), 1U);
}

TEST(CanonicalCfg, GrowsLinearlyOnNestedIrreducibleCycles) {
  constexpr uint32_t kSize = 300;
  Graph graph = chain(kSize);
  graph[0].insert(graph[0].begin(), kSize - 2);
  for (uint32_t block = 2; block + 1 < kSize; ++block)
    graph[block].insert(graph[block].begin(), block - 1);
  Fixture f(kSize);
  fillPlainly(f, graph);
  f.canonicalize();
  EXPECT_LT(f.fn.blocks.size(), 8 * kSize);

  Fixture withPhis(kSize);
  std::mt19937 random(1);
  fill(withPhis, graph, random);
  withPhis.canonicalize();
  EXPECT_LT(withPhis.count(Op::Phi), 20 * kSize);
}

TEST(CanonicalCfg, RefusesAPhiWithTooManyOperands) {
  Graph graph = chain(kMaxOperands + 2);
  for (uint32_t block = 0; block + 2 < graph.size(); ++block)
    graph[block].push_back(graph.size() - 1);
  Fixture f(graph.size());
  fillPlainly(f, graph);
  EXPECT_THROW(f.canonicalize(), CompileError);
}

TEST(CanonicalCfg, PutsTheTrueSuccessorFirst) {
  const Graph graph{{2, 1}, {3}, {3}, {}};
  Fixture f(4);
  fillPlainly(f, graph);
  f.canonicalize();
  EXPECT_EQ(f.blocks[2]->index, 1U);
}

TEST(CanonicalCfg, MovesArgumentsOutOfAnEntryThatLoops) {
  Fixture f(2);
  f.leave({0, 1}, f.argument);
  f.emitter.appendTo(*f.blocks[1]);
  f.leave({}, f.argument);
  f.canonicalize();
  EXPECT_TRUE(f.blocks[0]->isLoopHeader());
  EXPECT_EQ(f.run(7).results[0].low(), 7U);
}

TEST(CanonicalCfg, DropsAnEmptyDeadEndAndKeepsOneThatTraps) {
  Fixture f(5);
  f.leave({1, 2}, f.argument);
  f.emitter.appendTo(*f.blocks[1]);
  f.emitter.inst(Op::Unreachable, 0, {});
  f.emitter.appendTo(*f.blocks[2]);
  f.leave({3, 4}, f.argument);
  f.emitter.appendTo(*f.blocks[3]);
  f.emitter.inst(Op::Trap, 0, {});
  f.emitter.inst(Op::Unreachable, 0, {});
  f.emitter.appendTo(*f.blocks[4]);
  f.leave({}, f.argument);
  f.canonicalize();
  EXPECT_EQ(f.count(Op::BrCond), 1U);
  EXPECT_EQ(f.count(Op::Trap), 1U);
  EXPECT_EQ(f.run(5).results[0].low(), 5U);
}

TEST(Variables, GetPhisOnlyWhereTheyAreRead) {
  Fixture f(4);
  f.fn.variables.resize(3, s32);
  f.emitter.inst(Op::WriteVariable, 0, {f.word(10)}, 0);
  f.leave({1, 2}, f.argument);
  for (const unsigned arm : {1, 2}) {
    f.emitter.appendTo(*f.blocks[arm]);
    f.emitter.inst(Op::WriteVariable, 0, {f.word(arm)}, 1);
    f.emitter.inst(Op::WriteVariable, 0, {f.word(arm)}, 2);
    f.leave({3}, {});
  }
  f.emitter.appendTo(*f.blocks[3]);
  f.leave({}, f.emitter.emit(Op::Add, s32,
                             {f.emitter.emit(Op::ReadVariable, s32, {}, 0),
                              f.emitter.emit(Op::ReadVariable, s32, {}, 1)}));
  f.canonicalize();
  EXPECT_EQ(f.count(Op::Phi), 1U);
  EXPECT_EQ(f.run(0).results[0].low(), 12U);
}

TEST(CfgEdit, SplittingKeepsPhisRight) {
  Fixture f(4);
  fillPlainly(f, {{1, 2}, {3}, {3}, {}});
  f.canonicalize();
  const sim::Evaluation before = f.run(1);
  splitEdge(f.fn, *f.blocks[1], 0);
  Block& tail = splitBlock(f.fn, *f.blocks[2], 1);
  f.emitter.appendTo(*f.blocks[2]);
  f.emitter.br(tail);
  EXPECT_FALSE(f.fn.hasCanonicalCfg);
  verify(f.fn, f.arena);
  EXPECT_TRUE(before.allows(f.run(1)));
}

}  // namespace
}  // namespace gcnc::ir
