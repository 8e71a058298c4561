// Runs the fuzzers' entry points on their seeds, and on some mutations of those.
#include <gtest/gtest.h>

#include "gcnc/tests/fuzz/seeds.h"
#include "gcnc/tests/fuzz/targets.h"

namespace gcnc::fuzz {
namespace {

TEST(Fuzzers, AcceptMostSeedsAndFindNothing) {
  for (const Target& target : kTargets) {
    const std::vector<std::string> seeds = seedsOf(target.name);
    size_t accepted = 0;
    for (uint32_t index = 0; index < seeds.size(); ++index) {
      const absl::Status status = target.run(seeds[index]);
      EXPECT_FALSE(absl::IsInternal(status)) << target.name << " " << index << ": " << status;
      accepted += status.ok();
      if (target.mutate == nullptr) continue;
      std::string payload = seeds[index].substr(kChoiceBytes);
      target.mutate(payload, index);
      const absl::Status mutated = target.run(seeds[index].substr(0, kChoiceBytes) + payload);
      EXPECT_FALSE(absl::IsInternal(mutated)) << target.name << " " << index << ": " << mutated;
    }
    EXPECT_GT(accepted, seeds.size() / 2) << target.name;
  }
}

}  // namespace
}  // namespace gcnc::fuzz
