#include "gcnc/tests/fuzz/seeds.h"

#include <algorithm>
#include <filesystem>
#include <random>

#include "gcnc/api/gcnc.h"
#include "gcnc/frontend/mir/printer.h"
#include "gcnc/tests/fuzz/choices.h"
#include "gcnc/tests/fuzz/targets.h"
#include "gcnc/tools/compiler/input.h"

namespace gcnc::fuzz {
namespace {

// Longer inputs slow a fuzzer down more than they help it.
constexpr size_t kMostSeedBytes = 16 << 10;

std::vector<std::string> testFiles(std::string_view extension) {
  std::vector<std::string> paths;
  for (const auto& entry : std::filesystem::recursive_directory_iterator("tests")) {
    if (entry.path().extension() == extension) paths.push_back(entry.path());
  }
  std::ranges::sort(paths);
  return paths;
}

template <typename Items>
std::string_view bytesOf(const Items& items) {
  return {reinterpret_cast<const char*>(items.data()), items.size() * sizeof(items[0])};
}

class Seeds {
 public:
  void addCalls();
  void addSpirv(std::string_view target);
  void addMir(const std::string& path);

  std::vector<std::string> all;

 private:
  std::string randomBytes(size_t count) {
    std::string bytes(count, 0);
    for (char& byte : bytes) byte = static_cast<char>(random_());
    return bytes;
  }
  // Another target each time, and no other option.
  std::string nextChoices() { return randomBytes(5) + std::string(kChoiceBytes - 5, 0); }
  void add(const std::string& choices, std::string_view payload) {
    if (payload.size() <= kMostSeedBytes) all.push_back(choices + std::string(payload));
  }

  std::mt19937 random_;
  api::Workspace workspace_;
};

void Seeds::addCalls() {
  for (size_t count = 0; count < 200; ++count) {
    std::string choices = nextChoices();
    choices[11] = static_cast<char>(count);  // the stage
    add(choices, randomBytes(64 + 2 * count));
  }
}

void Seeds::addSpirv(std::string_view target) {
  Compiler compiler;
  for (const std::string& path : testFiles(".spv")) {
    const std::string bytes = tools::readFile(path)->getBuffer().str();
    const std::string choices = nextChoices();
    if (target == "spirv") {
      add(choices, bytes);
      continue;
    }
    Choices reader(choices);
    CompileOptions options = chooseTarget(reader);
    options.verifies = false;
    const SpirvBinary binary =
        compiler.compileSpirv({.words = tools::wordsOf(bytes)}, options).value();
    if (target == "deserialization") {
      add(choices, bytesOf(serialize(binary).value()));
    } else {
      add(choices, options.wantsObject ? bytesOf(binary.object) : bytesOf(binary.code));
    }
  }
}

// As it is read, or after some pass.
void Seeds::addMir(const std::string& path) {
  constexpr std::string_view kLastPasses[] = {
      "inline",   "inline",    "optimize",      "optimize",
      "optimize", "legalizer", "regbankselect", "instruction-select"};
  const std::string choices = nextChoices();
  Choices reader(choices);
  const tools::Input input(path,
                           {.cpu = std::string(isa::Target(chooseTarget(reader).chip).chip->name)});
  ir::Module& module = input.translate(workspace_);
  const std::string_view last = kLastPasses[random_() % std::size(kLastPasses)];
  if (last != "inline") input.compile(module, workspace_, {}, {.last = &api::passNamed(last)});
  add(choices, mir::print(module));
}

}  // namespace

std::vector<std::string> seedsOf(std::string_view target) {
  Seeds seeds;
  if (target == "builder") {
    seeds.addCalls();
  } else if (target == "mir") {
    for (const std::string_view extension : {".spv", ".ll"}) {
      for (const std::string& path : testFiles(extension)) seeds.addMir(path);
    }
  } else {
    seeds.addSpirv(target);
  }
  return std::move(seeds.all);
}

}  // namespace gcnc::fuzz
