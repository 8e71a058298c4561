// Usage: bazel run //tests/fuzz:write_seeds -- TARGET FOLDER
#include <fmt/core.h>

#include <fstream>

#include "gcnc/tests/fuzz/seeds.h"

int main(int argc, char** argv) {
  if (argc != 3) return 1;
  int count = 0;
  for (const std::string& seed : gcnc::fuzz::seedsOf(argv[1])) {
    if (!(std::ofstream(fmt::format("{}/seed-{}", argv[2], count++)) << seed)) return 1;
  }
  return 0;
}
