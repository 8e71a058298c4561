// Faults are planted in allocated code, for amdgcn/check/allocation.h to find.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <stdexcept>

#include "gcnc/amdgcn/exec/wave_graph.h"
#include "gcnc/tests/support/back_end.h"

namespace gcnc::test {
namespace {

using exec::WaveBlock;
using exec::WaveGraph;
using isa::Instruction;
using isa::Opcode;
using isa::Reg;
using enum Opcode;

using Fault = std::function<void(WaveGraph&)>;

class Planter final : public api::PassObserver {
 public:
  explicit Planter(Fault fault) : fault_(std::move(fault)) {}

  void before(const api::Pass& pass, const abi::PassContext& ctx) override {
    if (pass.name == "check-allocation") fault_(*ctx.waveGraph);
  }
  void after(const api::Pass& /*pass*/, const abi::PassContext& /*ctx*/) override {}

 private:
  Fault fault_;
};

// Without the optimizer, the code stays close to the text.
Settings plainSettings(Planter& planter, Chip chip = Chip::Gfx900) {
  Settings settings{.chip = chip, .observer = &planter};
  settings.options.optimizes = settings.options.usesGreedyBanks = false;
  return settings;
}

std::string findingIn(const std::string& text, const Fault& fault) {
  Planter planter(fault);
  return Compiled(text, plainSettings(planter)).error();
}

void expectFound(const std::string& text, const Fault& fault, std::string_view words = "") {
  EXPECT_EQ(findingIn(text, [](WaveGraph&) {}), "");
  const std::string finding = findingIn(text, fault);
  EXPECT_NE(finding.find("registers are allocated wrongly"), std::string::npos) << finding;
  EXPECT_NE(finding.find(words), std::string::npos) << finding;
}

Instruction& find(WaveGraph& graph, const std::function<bool(const Instruction&)>& matches) {
  Instruction* found = std::ranges::find_if(graph.code, matches);
  if (found == graph.code.end()) throw std::runtime_error("the code has no place for the fault");
  return *found;
}
Instruction& find(WaveGraph& graph, Opcode opcode) {
  return find(graph, [&](const Instruction& inst) { return inst.opcode == opcode; });
}
Instruction& findAdded(WaveGraph& graph, Opcode opcode) {
  return find(graph, [&](const Instruction& inst) {
    return inst.opcode == opcode && graph.origins[&inst - graph.code.data()] == nullptr;
  });
}

void drop(WaveGraph& graph, Instruction& inst) {
  inst = {.opcode = S_MOV_B32, .dst = {Reg::sgpr(0)}, .src = {Reg::sgpr(0)}};
  graph.origins[&inst - graph.code.data()] = nullptr;
}

Reg next(Reg reg) { return {reg.code() + 1, reg.dwords()}; }

std::string function(const char* parameters, const char* body) {
  return Routine{"i32", parameters, body}.standalone();
}

TEST(AllocationChecker, FindsWrongOperandsAndResults) {
  const std::string text =
      function("i32 %a, i32 %b", "%x = mul i32 %a, %b | %y = and i32 %x, %a | %r = xor i32 %y, %b");
  expectFound(
      text, [](WaveGraph& graph) { find(graph, V_MUL_LO_U32).src[0] = Reg::vgpr(9); },
      "what v0 held at entry is never put into v9");
  expectFound(
      text,
      [](WaveGraph& graph) {
        const Reg old = std::exchange(find(graph, V_MUL_LO_U32).dst[0], Reg::vgpr(1));
        std::ranges::replace(find(graph, V_AND_B32).src, old, Reg::vgpr(1));
      },
      "v1 would have to hold both");
  expectFound(
      text, [](WaveGraph& graph) { find(graph, V_XOR_B32).dst[0] = Reg::vgpr(9); },
      "expected elsewhere than in v9");
  expectFound(text, [](WaveGraph& graph) { drop(graph, find(graph, V_XOR_B32)); }, "is missing");
}

TEST(AllocationChecker, FindsATupleWhoseDwordsAreOutOfOrder) {
  const std::string text = Routine{"i64", "i32 %a, i32 %b, i64 %n", R"(
      %x = mul i32 %a, %a | %y = mul i32 %b, %b | %v = insertelement <2 x i32> poison, i32 %x, i32 0
      %w = insertelement <2 x i32> %v, i32 %y, i32 1 | %z = bitcast <2 x i32> %w to i64
      %r = lshr i64 %z, %n)"}
                               .standalone();
  expectFound(text, [](WaveGraph& graph) {
    Reg& pair = find(graph, V_LSHRREV_B64).src[1];
    pair = next(pair);
  });
}

TEST(AllocationChecker, FindsAResultThatIsNotTiedOrClobbersEarly) {
  const std::string dpp = function("i32 %a, i32 %b", R"(
      %x = call i32 @llvm.amdgcn.update.dpp(i32 %a, i32 %b, i32 273, i32 15, i32 15, i1 0)
      %r = xor i32 %x, %a)");
  expectFound(
      dpp, [](WaveGraph& graph) { drop(graph, findAdded(graph, V_MOV_B32)); },
      "what v0 held at entry");
  expectFound(
      function("i32 %a", "%r = call i32 @llvm.amdgcn.writelane(i32 1, i32 2, i32 %a)"),
      [](WaveGraph& graph) { find(graph, V_WRITELANE_B32).src[2] = Reg::vgpr(0); }, "tied operand");
  expectFound(
      function("i64 %a, i32 %b", R"(
          %x = call i64 @llvm.amdgcn.qsad.pk.u16.u8(i64 %a, i32 %b, i64 0) | %r = trunc i64 %x to i32)"),
      [](WaveGraph& graph) { find(graph, V_QSAD_PK_U16_U8).dst[0] = Reg::vgpr(0, 2); }, "early");
}

TEST(AllocationChecker, FindsWrongSpillsAndReloads) {
  const std::string text =
      routineWith({.vectors = 40, .scalars = 50, .maxVgprs = 1, .maxSgprs = 1}).kernel();
  const auto added = [&](Opcode opcode, void (*change)(Instruction&), std::string_view words) {
    expectFound(text, [&](WaveGraph& graph) { change(findAdded(graph, opcode)); }, words);
  };
  added(BUFFER_LOAD_DWORD, [](Instruction& load) { load.mods.imm ^= 4; }, "the spill slot");
  added(BUFFER_STORE_DWORD, [](Instruction& store) { store.mods.imm = 4000; }, "spill area");
  added(V_READLANE_B32, [](Instruction& read) { read.src[1] = next(read.src[1]); }, "lane ");
  for (const Opcode store : {BUFFER_STORE_DWORD, V_WRITELANE_B32})
    expectFound(text, [&](WaveGraph& graph) { drop(graph, findAdded(graph, store)); });
  expectFound(
      text,
      [](WaveGraph& graph) {
        find(graph, V_CMP_LT_U32).dst[1] = findAdded(graph, V_WRITELANE_B32).dst[0];
      },
      "overwrites SGPRs that are spilled");
}

TEST(AllocationChecker, FindsAWrongConstant) {
  expectFound(
      function("i32 %a, i32 %b", "%r = call i32 @llvm.amdgcn.sad.u8(i32 %a, i32 %b, i32 100000)"),
      [](WaveGraph& graph) {
        ++find(graph, [](const Instruction& inst) { return inst.literal == 100000; }).literal;
      },
      "the constant 0x186a0");
}

TEST(AllocationChecker, FindsMovesThatAreMissingFromAnEdgeOrHarmTheOther) {
  for (const bool isUniform : {false, true}) {
    const std::string text =
        function(isUniform ? "i32 inreg %a, i32 inreg %b" : "i32 %a, i32 %b", R"(
        br label %loop
        loop: %x = phi i32 [%a, %entry], [%y, %loop] | %y = phi i32 [%b, %entry], [%x, %loop]
          %c = icmp ult i32 %x, %y | br i1 %c, label %loop, label %done
        done: %r = sub i32 %x, %y)");
    const auto backEdge = [&](WaveGraph& graph) -> exec::EdgeCode& {
      for (WaveBlock* block : graph.blocks) {
        for (exec::EdgeCode& moves : isUniform ? block->waveMoves : block->laneMoves) {
          if (block->loopStart != 0 && !moves.empty()) return moves;
        }
      }
      throw std::runtime_error("no edge has moves");
    };
    expectFound(text, [&](WaveGraph& graph) { backEdge(graph) = {}; }, "would have to hold both");
    expectFound(
        text, [&](WaveGraph& graph) { backEdge(graph).isHarmlessToOtherEdge = true; },
        "overwrites");
  }
}

// One arm of an `if` takes for its own result a register that only the other arm reads.
TEST(AllocationChecker, LetsArmsShareAVgprButNeitherAnSgprNorAWholeWaveVgpr) {
  const auto ifElse = [](const char* parameters, const char* wrapper) {
    const std::string arm = R"({0}: %{0}1 = mul i32 %{1}, %{1} | %{0}2 = {2}(i32 %{0}1)
        %{0}3 = xor i32 %{0}2, %v | br label %join |)";
    const std::string body = "%c = icmp slt i32 %v, 0 | br i1 %c, label %left, label %right |" +
                             fmt::format(fmt::runtime(arm), "left", "a", wrapper) +
                             fmt::format(fmt::runtime(arm), "right", "b", wrapper) +
                             "join: %r = phi i32 [%left3, %left], [%right3, %right]";
    return function(parameters, body.c_str());
  };
  const Fault share = [](WaveGraph& graph) {
    const auto multiplies = [](const Instruction& inst) {
      return inst.opcode == S_MUL_I32 || inst.opcode == V_MUL_LO_U32;
    };
    Instruction& first = find(graph, multiplies);
    const Reg wanted = std::find_if(&first + 1, graph.code.end(), multiplies)->src[0];
    const Reg old = std::exchange(first.dst[0], wanted);
    Instruction* user = std::find_if(&first + 1, graph.code.end(), [&](const Instruction& inst) {
      return std::ranges::count(inst.src, old) != 0;
    });
    std::ranges::replace(user->src, old, wanted);
  };
  const char* plain = "call i32 @llvm.bitreverse";
  EXPECT_EQ(findingIn(ifElse("i32 %v, i32 %a, i32 %b", plain), share), "");
  expectFound(ifElse("i32 %v, i32 inreg %a, i32 inreg %b", plain), share);
  expectFound(ifElse("i32 %v, i32 %a, i32 %b", "call i32 @llvm.amdgcn.strict.wwm"), share);
}

TEST(AllocationChecker, FindsCodeThatRunsWithTheWrongLanes) {
  const std::string text = function("i32 %a", R"(
      %x = call i32 @llvm.amdgcn.set.inactive(i32 %a, i32 0)
      %y = call i32 @llvm.amdgcn.ds.swizzle(i32 %x, i32 1055)
      %r = call i32 @llvm.amdgcn.strict.wwm(i32 %y))");
  const auto dropExecWrite = [](bool isRestore) {
    return [=](WaveGraph& graph) {
      drop(graph, find(graph, [&](const Instruction& inst) {
             return inst.dst[0] == Reg::exec(2) && inst.src[0].isSgpr() == isRestore;
           }));
    };
  };
  expectFound(text, dropExecWrite(false), "lanes");
  expectFound(text, dropExecWrite(true));
  expectFound(text, [](WaveGraph& graph) { graph.prologue = {}; }, "caller's lanes");
}

TEST(AllocationChecker, FindsThatTheCallerLosesARegister) {
  const std::string text = function("i32 %a, i32 inreg %b", R"(
      %x = mul i32 %a, %a | %y = mul i32 %b, %b | %r = xor i32 %x, %y)");
  for (const auto& [opcode, preserved] :
       {std::pair{V_MUL_LO_U32, Reg::vgpr(40)}, {S_MUL_I32, abi::kReturnAddress.dword(0)}}) {
    expectFound(
        text,
        [&](WaveGraph& graph) {
          const Reg old = std::exchange(find(graph, opcode).dst[0], preserved);
          std::ranges::replace(find(graph, V_XOR_B32).src, old, preserved);
        },
        "would have to hold both");
  }
}

TEST(AllocationChecker, PassesOnlyThoseChangesOfARegisterThatAreHarmless) {
  const Routine routine =
      routineWith({.vectors = 22, .scalars = 34, .maxVgprs = 1, .maxSgprs = 1, .stackBytes = 4060});
  unsigned found = 0;
  for (uint32_t trial = 0, count = 1; trial < count; ++trial) {
    Planter planter([&](WaveGraph& graph) {
      count = graph.prologue.begin;
      Instruction& inst = graph.code[trial];
      Reg& reg = trial % 3 == 0 ? inst.dst[0] : inst.src[trial % 3 - 1];
      if (reg.isSgpr() || reg.isVgpr())
        reg = Reg(reg.code() ^ (reg.dwords() == 1 ? 1 : 4), reg.dwords());
    });
    const std::string failure = failureOf(routine, plainSettings(planter, Chip::Gfx803));
    const bool isFound = countOf(failure, "registers are allocated wrongly") != 0;
    EXPECT_TRUE(isFound || failure.empty()) << "instruction " << trial << ": " << failure;
    found += isFound ? 1 : 0;
  }
  EXPECT_GT(found, 200);
}

}  // namespace
}  // namespace gcnc::test
