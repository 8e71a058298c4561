// The gcnc command: see docs/cli.md.
#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/raw_ostream.h>

#include <algorithm>
#include <cstdlib>
#include <new>

#include "gcnc/amdgcn/isa/print.h"
#include "gcnc/amdgcn/output/assembly.h"
#include "gcnc/amdgcn/output/elf.h"
#include "gcnc/frontend/mir/printer.h"
#include "gcnc/support/bits.h"
#include "gcnc/support/error.h"
#include "gcnc/tools/compiler/command_line.h"
#include "gcnc/tools/compiler/disassemble.h"
#include "gcnc/tools/compiler/measure.h"

namespace gcnc::tools {
namespace {

using Functions = std::span<const abi::PassContext* const>;

std::string listProgram(const abi::PassContext& ctx) {
  std::string text = fmt::format("{}:\n", ctx.fn.name);
  for (uint32_t block = 0; block < ctx.program.blockCount(); ++block) {
    text += fmt::format("  ; block {}\n", block);
    for (const isa::Instruction& inst : ctx.program.block(block))
      text += fmt::format("  {}\n", isa::toString(inst, ctx.target));
  }
  return text;
}

class PassPrinter final : public api::PassObserver {
 public:
  explicit PassPrinter(std::span<const api::Pass* const> passes) : passes_(passes) {}

  void before(const api::Pass& /*pass*/, const abi::PassContext& /*ctx*/) override {}
  void after(const api::Pass& pass, const abi::PassContext& ctx) override {
    if (std::ranges::count(passes_, &pass) == 0) return;
    fmt::print(stderr, "# After {}\n{}", pass.name,
               pass.has(api::kLeavesProgram) ? listProgram(ctx) : mir::print(ctx.fn));
  }

 private:
  std::span<const api::Pass* const> passes_;
};

std::string rawCode(Functions functions) {
  std::string bytes;
  for (const abi::PassContext* ctx : functions) {
    bytes.resize(alignUp(bytes.size(), isa::Image::kAlignment));
    bytes.append(reinterpret_cast<const char*>(ctx->image.words.data()),
                 ctx->image.words.size() * sizeof(uint32_t));
  }
  return bytes;
}

std::string compile(const Input& input, const CommandLine& line, api::Workspace& workspace) {
  PassPrinter printer(line.printedPasses);
  ir::Module& module = input.translate(workspace);
  const Functions functions =
      input.compile(module, workspace, line.options, {line.onlyPasses, line.lastPass, &printer});
  if (line.printsMir()) {
    const api::Pass* last = line.lastPass != nullptr ? line.lastPass : line.onlyPasses.back();
    if (!last->has(api::kLeavesProgram)) return mir::print(module);
    std::string text;
    for (const abi::PassContext* ctx : functions) text += listProgram(*ctx);
    return text;
  }
  const output::CodeObject object{functions, input.target(), input.os()};
  switch (line.fileType) {
    case FileType::Assembly: return output::writeAssembly(object);
    case FileType::Object: {
      const std::vector<uint8_t> file = output::writeElf(object, workspace.scratch());
      return {file.begin(), file.end()};
    }
    case FileType::Binary: return rawCode(functions);
    case FileType::Null: break;
  }
  return {};
}

// As llc does, this puts the output beside the input.
std::string outputPathOf(const CommandLine& line) {
  if (!line.outputPath.empty()) return line.outputPath;
  llvm::StringRef stem = line.paths.front();
  if (stem == "-" || line.fileType == FileType::Null || line.action != CommandLine::Action::Compile)
    return "-";
  if (!stem.consume_back(".ll") && !stem.consume_back(".spv")) stem.consume_back(".bc");
  return stem.str() + (line.fileType == FileType::Object   ? ".o"
                       : line.fileType == FileType::Binary ? ".bin"
                                                           : ".s");
}

// A regular file is replaced only once all of the new one is written.
void write(const std::string& path, const std::string& bytes) {
  namespace fs = llvm::sys::fs;
  const fs::file_type type = fs::get_file_type(path, /*Follow=*/false);
  const bool isReplaceable =
      path != "-" && (type == fs::file_type::regular_file || !fs::exists(path));
  std::error_code problem;
  const auto fill = [&](llvm::raw_fd_ostream& out) {
    out << bytes;
    out.flush();
    problem = out.error();
    out.clear_error();
  };
  if (!isReplaceable) {
    llvm::raw_fd_ostream out(path, problem);
    if (!problem) fill(out);
  } else if (auto file = fs::TempFile::create(path + ".%%%%%%.tmp")) {
    llvm::raw_fd_ostream out(file->FD, /*shouldClose=*/false);
    fill(out);
    const std::error_code ending = errorToErrorCode(problem ? file->discard() : file->keep(path));
    if (!problem) problem = ending;
  } else {
    problem = errorToErrorCode(file.takeError());
  }
  if (problem) fail(ErrorKind::InvalidInput, "cannot write '{}': {}", path, problem.message());
}

// `subject` is what an error is about.
int run(int argc, const char* const* argv, std::string& subject) {
  const CommandLine line = parseCommandLine(argc, argv);
  if (line.action == CommandLine::Action::Exit) return EXIT_SUCCESS;
  if (line.action == CommandLine::Action::Fail) return EXIT_FAILURE;

  api::Workspace workspace;
  std::string output;
  bool hasFailed = false;
  for (const std::string& path : line.paths) {
    subject = path;
    if (line.action == CommandLine::Action::Report) {
      hasFailed |= !report(path, line, workspace, output);
      continue;
    }
    if (line.action == CommandLine::Action::Disassemble) {
      output = disassembleFile(path, line.input);
      continue;
    }
    const Input input(path, line.input);
    output = compile(input, line, workspace);
    if (line.timesPasses) fmt::print(stderr, "{}", timePasses(input, line, workspace));
  }
  write(outputPathOf(line), output);
  return hasFailed ? EXIT_FAILURE : EXIT_SUCCESS;
}

}  // namespace
}  // namespace gcnc::tools

int main(int argc, char** argv) {
  using gcnc::ErrorKind;
  using gcnc::tools::printError;
  std::string subject = "gcnc";
  // LLVM's bitcode reader gives up on some damaged files this way, and would abort.
  llvm::install_fatal_error_handler(
      [](void* path, const char* reason, bool /*wantsCrashReport*/) {
        printError(*static_cast<std::string*>(path), {ErrorKind::InvalidInput, reason});
        std::_Exit(EXIT_FAILURE);
      },
      &subject);
  llvm::install_bad_alloc_error_handler([](void* /*data*/, const char* /*reason*/,
                                           bool /*wantsCrashReport*/) { throw std::bad_alloc(); });
  try {
    return gcnc::tools::run(argc, argv, subject);
  } catch (const gcnc::CompileError& error) {
    printError(subject, error);
  } catch (const std::bad_alloc&) {
    printError(subject, {ErrorKind::OverLimit, "out of memory"});
  }
  return EXIT_FAILURE;
}
