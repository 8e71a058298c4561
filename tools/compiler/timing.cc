#include "gcnc/tools/compiler/timing.h"

#include <algorithm>
#include <chrono>
#include <ctime>

namespace gcnc::tools {
namespace {

// Reading the thread's CPU time takes longer than some passes do.
using Clock = std::chrono::steady_clock;

class PassTimer final : public api::PassObserver {
 public:
  void start() { start_ = Clock::now(); }
  void stop(size_t row) {
    times.ns[row] += std::chrono::nanoseconds(Clock::now() - start_).count();
  }

  void before(const api::Pass& /*pass*/, const abi::PassContext& /*ctx*/) override { start(); }
  void after(const api::Pass& pass, const abi::PassContext& /*ctx*/) override {
    stop(&pass - api::passes().data() + 1);
  }

  PassTimes times;

 private:
  Clock::time_point start_;
};

size_t countInstructions(const ir::Module& module) {
  size_t count = 0;
  for (const ir::Function* fn : module.functions) {
    for (const ir::Block* block : fn->blocks) count += block->insts.size();
  }
  return count;
}

}  // namespace

int64_t threadNanoseconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * int64_t{1'000'000'000} + now.tv_nsec;
}

std::string_view PassTimes::nameOf(size_t row) {
  return row == 0 ? "front end" : api::passes()[row - 1].name;
}

void PassTimes::keepLeast(const PassTimes& other) {
  for (size_t row = 0; row < ns.size(); ++row) ns[row] = std::min(ns[row], other.ns[row]);
}

PassTimes timeOneCompile(const Input& input, api::Workspace& workspace,
                         const abi::PassOptions& options, api::PassControl control) {
  PassTimer timer;
  timer.start();
  ir::Module& module = input.translate(workspace);
  timer.stop(0);
  timer.times.instructions = countInstructions(module);
  control.observer = &timer;
  input.compile(module, workspace, options, control);
  return timer.times;
}

}  // namespace gcnc::tools
