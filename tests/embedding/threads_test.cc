// Many threads at once, and cancelling from another.
#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <random>
#include <thread>

#include "gcnc/tests/embedding/samples.h"

namespace gcnc::test {
namespace {

TEST(Threads, GiveTheSameBytesInAnyOrder) {
  constexpr unsigned kThreads = 8;
  constexpr unsigned kCompilesEach = 40;
  const std::vector<Sample> all = samples();
  std::vector<SpirvBinary> expected;
  for (const Sample& sample : all) {
    Compiler fresh;
    expected.push_back(valueOf(sample.compile(fresh)));
  }
  std::vector<std::jthread> threads;
  for (unsigned seed = 1; seed <= kThreads; ++seed) {
    threads.emplace_back([&, seed] {
      std::minstd_rand random(seed);
      Compiler compiler;
      for (unsigned n = 0; n < kCompilesEach; ++n) {
        const size_t index = random() % all.size();
        EXPECT_TRUE(valueOf(all[index].compile(compiler)) == expected[index]) << all[index].name;
      }
    });
  }
}

// Holds a compile at its first large allocation until another thread has cancelled it.
class Rendezvous final : public std::pmr::memory_resource {
 public:
  std::atomic<bool> hasStarted = false;
  std::atomic<bool> cancel = false;

 private:
  void* do_allocate(size_t bytes, size_t alignment) override {
    if (bytes > 10'000) {
      hasStarted = true;
      hasStarted.notify_one();
      cancel.wait(false);
    }
    return std::pmr::new_delete_resource()->allocate(bytes, alignment);
  }
  void do_deallocate(void* memory, size_t bytes, size_t alignment) override {
    std::pmr::new_delete_resource()->deallocate(memory, bytes, alignment);
  }
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }
};

TEST(Threads, OneCancelsTheCompileOfAnother) {
  Rendezvous rendezvous;
  Compiler compiler({.resource = &rendezvous});
  const std::jthread canceller([&] {
    rendezvous.hasStarted.wait(false);
    rendezvous.cancel = true;
    rendezvous.cancel.notify_one();
  });
  const CompileOptions options{.chip = Chip::Gfx900, .cancel = &rendezvous.cancel};
  EXPECT_EQ(compiler.compileSpirv(fragmentSample(), options).status().code(),
            absl::StatusCode::kCancelled);
  EXPECT_TRUE(valueOf(compiler.compileSpirv(fragmentSample(), {.chip = Chip::Gfx900})) ==
              valueOf(Compiler().compileSpirv(fragmentSample(), {.chip = Chip::Gfx900})));
}

}  // namespace
}  // namespace gcnc::test
