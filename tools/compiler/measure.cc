#include "gcnc/tools/compiler/measure.h"

#include <llvm/Support/JSON.h>

#include <algorithm>

#include "gcnc/amdgcn/output/elf.h"
#include "gcnc/support/error.h"
#include "gcnc/tools/compiler/timing.h"

namespace gcnc::tools {
namespace {

// Over several functions, sizes add up and the rest is the worst.
struct Statistics {
  void add(const abi::PassContext& ctx) {
    instructions += ctx.program.code.size();
    codeBytes += ctx.image.codeBytes;
    vgprs = std::max<int64_t>(vgprs, ctx.config.vgprs);
    sgprs = std::max<int64_t>(sgprs, ctx.config.sgprs);
    scratchBytes = std::max<int64_t>(scratchBytes, ctx.config.scratchBytes);
    waves = std::min<int64_t>(waves, ctx.config.waves);
  }

  int64_t ns = 0;
  int64_t instructions = 0;
  int64_t codeBytes = 0;
  int64_t vgprs = 0;
  int64_t sgprs = 0;
  int64_t scratchBytes = 0;
  int64_t waves = 0;
};

Statistics measure(const Input& input, const CommandLine& line, api::Workspace& workspace) {
  Statistics statistics{.ns = INT64_MAX, .waves = input.target().maxWaves()};
  std::span<const abi::PassContext* const> functions;
  for (unsigned i = 0; i < line.repeats; ++i) {
    const int64_t start = threadNanoseconds();
    functions = input.compile(input.translate(workspace), workspace, line.options);
    if (line.fileType == FileType::Object)
      output::writeElf({functions, input.target(), input.os()}, workspace.scratch());
    statistics.ns = std::min(statistics.ns, threadNanoseconds() - start);
  }
  for (const abi::PassContext* ctx : functions) statistics.add(*ctx);
  return statistics;
}

std::string asUtf8(const std::string& text) {
  return llvm::json::isUTF8(text) ? text : llvm::json::fixUTF8(text);
}

}  // namespace

bool report(const std::string& path, const CommandLine& line, api::Workspace& workspace,
            std::string& out) {
  Statistics statistics;
  std::optional<std::string> problem;
  try {
    statistics = measure(Input(path, line.input), line, workspace);
  } catch (const CompileError& error) {
    printError(path, error);
    problem = error.message;
  }

  llvm::raw_string_ostream stream(out);
  llvm::json::OStream json(stream);
  json.object([&] {
    json.attribute("file", asUtf8(path));
    json.attribute("status", problem ? "error" : "ok");
    json.attribute("ns", statistics.ns);
    json.attribute("instructions", statistics.instructions);
    json.attribute("code_bytes", statistics.codeBytes);
    json.attribute("vgprs", statistics.vgprs);
    json.attribute("sgprs", statistics.sgprs);
    json.attribute("scratch_bytes", statistics.scratchBytes);
    json.attribute("waves", statistics.waves);
    if (problem) json.attribute("message", asUtf8(*problem));
  });
  stream << '\n';
  return !problem;
}

std::string timePasses(const Input& input, const CommandLine& line, api::Workspace& workspace) {
  const api::PassControl control{line.onlyPasses, line.lastPass};
  PassTimes least = timeOneCompile(input, workspace, line.options, control);
  for (unsigned i = 1; i < line.repeats; ++i)
    least.keepLeast(timeOneCompile(input, workspace, line.options, control));
  const size_t instructions = std::max<size_t>(least.instructions, 1);

  std::string table = fmt::format("{:<24}{:>12}{:>18}\n", "pass", "ns", "ns/instruction");
  const auto addRow = [&](std::string_view name, int64_t ns) {
    table += fmt::format("{:<24}{:>12}{:>18.1f}\n", name, ns, 1.0 * ns / instructions);
  };
  int64_t total = 0;
  for (size_t row = 0; row < least.ns.size(); ++row) {
    const int64_t ns = least.ns[row];
    if (ns != 0) addRow(PassTimes::nameOf(row), ns);
    total += ns;
  }
  addRow("total", total);
  return table + fmt::format("{} instructions of generic IR\n", instructions);
}

}  // namespace gcnc::tools
