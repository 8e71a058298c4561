// Compiles piglit's OpenCL program tests with gcnc or llc, runs them on the simulator, and counts
// for each chip how many pass, go wrong, or are refused by the compiler.
#include <absl/flags/flag.h>
#include <absl/flags/parse.h>
#include <absl/flags/usage.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>

#include "gcnc/tools/run/piglit_test.h"

ABSL_FLAG(std::string, compiler, "gcnc", "gcnc or llc, with any flags of its own");
ABSL_FLAG(std::vector<std::string>, chips,
          (std::vector<std::string>{"tahiti", "hawaii", "fiji", "gfx900", "gfx1010", "gfx1030"}),
          "the chips to compile for");
ABSL_FLAG(std::string, only, "", "run only the files whose path contains this");
ABSL_FLAG(std::string, objects, "", "a folder that keeps the objects; those in it are used again");
ABSL_FLAG(uint64_t, error_seed, 0, "if not zero, perturb rcp, sqrt and the like");

namespace gcnc::run {
namespace {

constexpr unsigned kCompileSeconds = 120;

struct Source {
  std::string name;
  std::string ir;  // empty if clang could not make any
  std::vector<PiglitTest> tests;
};

absl::StatusOr<std::string> readFile(const std::string& path) {
  const auto buffer = llvm::MemoryBuffer::getFile(path);
  if (!buffer) return absl::NotFoundError(path + ": " + buffer.getError().message());
  return (*buffer)->getBuffer().str();
}

absl::StatusOr<std::vector<Source>> readSources(const std::string& testFolder,
                                                const std::string& irFolder) {
  const absl::StatusOr<std::string> manifest = readFile(irFolder + "/manifest.jsonl");
  if (!manifest.ok()) return manifest.status();
  std::vector<Source> sources;
  for (const auto line : absl::StrSplit(*manifest, '\n', absl::SkipWhitespace())) {
    auto row = llvm::expectedToOptional(llvm::json::parse({line.data(), line.size()}));
    const llvm::json::Object* fields = row ? row->getAsObject() : nullptr;
    if (fields == nullptr || !fields->getString("source")) {
      return absl::InvalidArgumentError("a line of manifest.jsonl names no source");
    }
    const std::string name = fields->getString("source")->str();
    if (name.find(absl::GetFlag(FLAGS_only)) == std::string::npos) continue;
    const absl::StatusOr<std::string> text = readFile(testFolder + "/" + name);
    if (!text.ok()) return text.status();
    sources.push_back({name, fields->getString("ir").value_or("").str(), parsePiglitTests(*text)});
  }
  return sources;
}

absl::StatusOr<std::string> compile(const std::string& irPath, const std::string& chip) {
  llvm::SmallString<128> log;
  if (const std::error_code error = llvm::sys::fs::createTemporaryFile("gcnc-piglit", "", log)) {
    return absl::UnavailableError(error.message());
  }
  const llvm::FileRemover logRemover(log);
  const std::string folder = absl::GetFlag(FLAGS_objects);
  const std::string object =
      folder.empty()
          ? fmt::format("{}.o", log.c_str())
          : fmt::format("{}/{}.{}.o", folder, irPath.substr(irPath.rfind('/') + 1), chip);
  const llvm::FileRemover objectRemover(object, folder.empty());
  if (llvm::sys::fs::exists(object)) return readFile(object);

  std::vector<std::string> words = absl::StrSplit(absl::GetFlag(FLAGS_compiler), ' ');
  words.insert(words.end(), {"-mcpu=" + chip, "-filetype=obj", "-o", object, irPath});
  const std::vector<llvm::StringRef> arguments(words.begin(), words.end());
  const llvm::ErrorOr<std::string> program = llvm::sys::findProgramByName(words[0]);
  std::string failure;
  const int status =
      llvm::sys::ExecuteAndWait(program ? *program : words[0], arguments, {},
                                {"", log.str(), log.str()}, kCompileSeconds, 0, &failure);
  if (status == 0) return readFile(object);
  const std::string message = failure + readFile(log.c_str()).value_or("");
  return absl::InvalidArgumentError(message.substr(0, message.find('\n')));
}

// Gives the number of tests that went wrong.
size_t runChip(const std::vector<Source>& sources, const std::string& irFolder,
               const std::string& chip) {
  size_t passed = 0;
  size_t wrong = 0;
  size_t refused = 0;
  size_t skipped = 0;
  for (const Source& source : sources) {
    if (source.ir.empty()) skipped += source.tests.size();
    if (source.ir.empty() || source.tests.empty()) continue;
    const absl::StatusOr<std::string> object = compile(irFolder + "/" + source.ir, chip);
    if (!object.ok()) {
      fmt::print("refused {} {} ({} tests): {}\n", chip, source.name, source.tests.size(),
                 std::string(object.status().message()));
      refused += source.tests.size();
      continue;
    }
    const absl::StatusOr<sim::Program> program = sim::Program::loadObject(
        {reinterpret_cast<const uint8_t*>(object->data()), object->size()});
    for (PiglitTest test : source.tests) {
      if (!test.fitsTheHardware()) {
        ++skipped;
        continue;
      }
      const std::string failure =
          program.ok() ? test.run(*program, {.errorSeed = absl::GetFlag(FLAGS_error_seed)})
                       : std::string(program.status().message());
      ++(failure.empty() ? passed : wrong);
      if (failure.empty()) continue;
      fmt::print("wrong {} {} '{}' ({}): {}\n", chip, source.name, test.settings["name"],
                 test.settings["kernel_name"], failure);
    }
  }
  fmt::print("{}: {} pass, {} wrong, {} refused, {} skipped, of {}\n", chip, passed, wrong, refused,
             skipped, passed + wrong + refused + skipped);
  std::fflush(stdout);
  return wrong;
}

}  // namespace
}  // namespace gcnc::run

int main(int argc, char** argv) {
  constexpr const char* kUsage = "usage: gcnc-piglit [FLAG...] TEST_FOLDER IR_FOLDER";
  absl::SetProgramUsageMessage(kUsage);
  const std::vector<char*> folders = absl::ParseCommandLine(argc, argv);
  const auto sources = folders.size() == 3 ? gcnc::run::readSources(folders[1], folders[2])
                                           : absl::InvalidArgumentError(kUsage);
  if (!sources.ok()) {
    fmt::print(stderr, "error: {}\n", std::string(sources.status().message()));
    return 1;
  }
  size_t wrong = 0;
  for (const std::string& chip : absl::GetFlag(FLAGS_chips)) {
    wrong += gcnc::run::runChip(*sources, folders[2], chip);
  }
  return wrong == 0 ? 0 : 1;
}
