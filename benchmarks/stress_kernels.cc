#include "gcnc/benchmarks/stress_kernels.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

namespace gcnc::benchmarks {
namespace {

// Writes one kernel. Every value depends on the lane and reaches a store, so none can be dropped.
class Writer {
 public:
  Writer() {
    beginBlock(newLabel());
    lane_ = value("call i32 @llvm.amdgcn.workitem.id.x()");
    base_ = value(fmt::format("getelementptr i32, ptr addrspace(1) %data, i32 {}", lane_));
  }

  int size() const { return size_; }
  const std::string& lane() const { return lane_; }
  const std::string& block() const { return block_; }
  unsigned below(size_t limit) { return random_() % limit; }

  std::string newLabel() { return fmt::format("b{}", names_++); }
  std::string newName() { return fmt::format("%v{}", names_++); }
  void beginBlock(const std::string& label) {
    body_ += label + ":\n";
    block_ = label;
  }
  void statement(const std::string& text) {
    body_ += "  " + text + "\n";
    ++size_;
  }
  std::string value(const std::string& text, std::string name = {}) {
    if (name.empty()) name = newName();
    statement(name + " = " + text);
    return name;
  }

  std::string load() { return value("load i32, ptr addrspace(1) " + nextAddress()); }
  void store(const std::string& data) {
    statement(fmt::format("store i32 {}, ptr addrspace(1) {}", data, nextAddress()));
  }
  // Two instructions that nothing simplifies.
  std::string mix(const std::string& a, const std::string& b, const std::string& name = {}) {
    static constexpr std::string_view kOperations[] = {"add", "xor", "sub"};
    const std::string product = value(fmt::format("mul i32 {}, {}", a, 3 + 2 * below(1000)));
    return value(fmt::format("{} i32 {}, {}", kOperations[below(3)], product, b), name);
  }
  void branchIfBelow(const std::string& a, const std::string& b, const std::string& ifBelow,
                     const std::string& otherwise) {
    const std::string isBelow = value(fmt::format("icmp ult i32 {}, {}", a, b));
    statement(fmt::format("br i1 {}, label %{}, label %{}", isBelow, ifBelow, otherwise));
  }
  void jumpTo(const std::string& label) { statement("br label %" + label); }

  std::string finish() {
    return "target triple = \"amdgcn-amd-amdhsa\"\n"
           "declare i32 @llvm.amdgcn.workitem.id.x()\n"
           "define amdgpu_kernel void @stress(ptr addrspace(1) %data, i32 %n) {\n" +
           body_ + "  ret void\n}\n";
  }

 private:
  std::string nextAddress() {
    return value(
        fmt::format("getelementptr i32, ptr addrspace(1) {}, i32 {}", base_, 64 * slots_++));
  }

  std::string body_;
  std::string block_;
  std::string lane_;
  std::string base_;
  std::minstd_rand random_;
  int size_ = 0;
  int names_ = 0;
  int slots_ = 0;
};

// One block that keeps `liveCount` values alive from its start to its end.
std::string blockWithLiveValues(int instructions, int liveCount) {
  Writer writer;
  std::vector<std::string> live(liveCount);
  for (std::string& value : live) value = writer.load();
  // So that no value can be stored early, or loaded late.
  writer.statement("fence syncscope(\"workgroup\") acq_rel");
  while (writer.size() + 2 * liveCount < instructions) {
    std::string& value = live[writer.below(live.size())];
    const unsigned choice = writer.below(16);
    value = writer.mix(value, choice == 0 ? writer.load() : live[writer.below(live.size())]);
    if (choice == 1) writer.store(value);
  }
  writer.statement("fence syncscope(\"workgroup\") acq_rel");
  for (const std::string& value : live) writer.store(value);
  return writer.finish();
}

// `depth` loops inside each other, of which every second one is divergent.
std::string appendLoopNest(Writer& writer, std::string carried, int depth) {
  struct Loop {
    std::string header, latch, counter, nextCounter, nextCarried;
  };
  std::vector<Loop> loops;
  for (int level = 0; level < depth; ++level) {
    Loop loop{writer.newLabel(), writer.newLabel(), writer.newName(), writer.newName(),
              writer.newName()};
    const std::string before = writer.block();
    const auto phi = [&](const std::string& first, const std::string& next) {
      return fmt::format("phi i32 [{}, %{}], [{}, %{}]", first, before, next, loop.latch);
    };
    writer.jumpTo(loop.header);
    writer.beginBlock(loop.header);
    writer.value(phi("0", loop.nextCounter), loop.counter);
    carried = writer.value(phi(carried, loop.nextCarried));
    carried = writer.mix(carried, writer.load());
    loops.push_back(loop);
  }
  for (; !loops.empty(); loops.pop_back()) {
    const Loop& loop = loops.back();
    writer.jumpTo(loop.latch);
    writer.beginBlock(loop.latch);
    carried = writer.mix(carried, loop.counter, loop.nextCarried);
    writer.store(carried);
    writer.value(fmt::format("add i32 {}, 1", loop.counter), loop.nextCounter);
    const std::string exit = writer.newLabel();
    writer.branchIfBelow(loop.nextCounter, loops.size() % 2 == 0 ? writer.lane() : "%n",
                         loop.header, exit);
    writer.beginBlock(exit);
  }
  return carried;
}

}  // namespace

std::string straightLineKernel(int instructions) { return blockWithLiveValues(instructions, 16); }

// A chain of if-else diamonds, of which every second one is divergent.
std::string manyBlocksKernel(int instructions) {
  Writer writer;
  std::string carried = writer.load();
  for (int diamond = 0; writer.size() < instructions; ++diamond) {
    const std::string arms[] = {writer.newLabel(), writer.newLabel()};
    const std::string join = writer.newLabel();
    writer.branchIfBelow(diamond % 2 == 0 ? carried : "%n", std::to_string(diamond + 2), arms[0],
                         arms[1]);
    writer.beginBlock(arms[0]);
    const std::string loaded = writer.mix(carried, writer.load());
    writer.jumpTo(join);
    writer.beginBlock(arms[1]);
    writer.store(carried);
    const std::string mixed = writer.mix(carried, writer.lane());
    writer.jumpTo(join);
    writer.beginBlock(join);
    carried =
        writer.value(fmt::format("phi i32 [{}, %{}], [{}, %{}]", loaded, arms[0], mixed, arms[1]));
  }
  writer.store(carried);
  return writer.finish();
}

// The depth grows with the square root of the size: 7 at 1,000 instructions, 79 at 100,000.
std::string deepLoopsKernel(int instructions) {
  const int depth = std::max(1, static_cast<int>(std::sqrt(instructions) / 4));
  Writer writer;
  std::string carried = writer.load();
  while (writer.size() < instructions) carried = appendLoopNest(writer, carried, depth);
  return writer.finish();
}

// 142 live values at 1,000 instructions and 600 from 4,200 on, where a workgroup of the default
// size leaves each lane 64 VGPRs on gfx9.
std::string heavySpillingKernel(int instructions) {
  return blockWithLiveValues(instructions, std::clamp(instructions / 7, 1, 600));
}

}  // namespace gcnc::benchmarks
