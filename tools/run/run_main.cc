// The gcnc-run command: see docs/simulator.md.
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/MemoryBuffer.h>

#include <cstdlib>
#include <cstring>
#include <optional>

#include "gcnc/amdgcn/output/elf.h"
#include "gcnc/api/version.h"
#include "gcnc/sim/hsa_records.h"
#include "gcnc/sim/interpreter/interpreter.h"
#include "gcnc/support/bits.h"
#include "gcnc/tools/compiler/input.h"
#include "gcnc/tools/run/argument.h"

namespace gcnc::run {
namespace {

namespace cl = llvm::cl;

struct Flags {
  cl::OptionCategory category{"Options"};
  cl::cat ours{category};
  cl::opt<std::string> path{cl::Positional, cl::Required, cl::desc("FILE"), ours};
  cl::list<std::string> arguments{cl::Positional, cl::desc("'ARGUMENT'"), ours};
  cl::opt<std::string> cpu{"mcpu", cl::desc("The chip to compile for"), ours};
  cl::list<std::string> attributes{"mattr", cl::CommaSeparated,
                                   cl::desc("Such as +wavefrontsize64"), ours};
  cl::opt<unsigned> level{"O", cl::Prefix, cl::init(2), cl::desc("-O0 to -O3"), ours};
  cl::opt<std::string> object{"object", cl::desc("Run this object instead of compiling FILE"),
                              ours};
  cl::opt<std::string> kernel{"kernel", cl::desc("Which kernel, if there are several"), ours};
  cl::list<unsigned> grid{"grid", cl::CommaSeparated, cl::desc("X[,Y[,Z]] work-items (64)"), ours};
  cl::list<unsigned> workgroup{"workgroup", cl::CommaSeparated, cl::desc("X[,Y[,Z]] (the grid)"),
                               ours};
  cl::opt<unsigned> lds{"lds", cl::desc("Bytes of dynamic LDS"), ours};
  cl::opt<uint64_t> junkSeed{"junk-seed", cl::desc("Chooses what registers start as"), ours};
  cl::opt<uint64_t> errorSeed{"error-seed", cl::desc("If not 0, perturbs rcp, sqrt and the like"),
                              ours};
  cl::opt<uint64_t> stepLimit{"step-limit", cl::init(sim::Options().stepLimit),
                              cl::desc("Stop after this many instructions"), ours};
  cl::opt<bool> traces{"trace", cl::desc("Print each instruction and what it wrote"), ours};
  cl::opt<bool> compares{"compare", cl::desc("Compare the buffers with the IR interpreter's"),
                         ours};
};

template <typename T>
T orFail(absl::StatusOr<T> result) {
  if (!result.ok()) fail(ErrorKind::InvalidInput, "{}", std::string(result.status().message()));
  return *std::move(result);
}

std::vector<uint8_t> readObject(const std::string& path) {
  const auto file = llvm::MemoryBuffer::getFile(path);
  if (!file) fail(ErrorKind::InvalidInput, "cannot read '{}': {}", path, file.getError().message());
  return {(*file)->getBufferStart(), (*file)->getBufferEnd()};
}

std::vector<uint8_t> compile(const tools::Input& input, const Flags& flags) {
  api::Workspace workspace;
  const auto functions = input.compile(input.translate(workspace), workspace,
                                       {.optimizes = flags.level != 0, .verifies = true});
  return output::writeElf({functions, input.target(), input.os()}, workspace.scratch());
}

sim::Dispatch shapeOf(const Flags& flags) {
  if (flags.grid.size() > 3 || flags.workgroup.size() > 3) {
    fail(ErrorKind::InvalidInput, "-grid and -workgroup take at most three sizes");
  }
  sim::Dispatch dispatch{
      .kernel = flags.kernel.getValue(), .grid = {64, 1, 1}, .dynamicLdsBytes = flags.lds};
  dispatch.dimensions = std::max<unsigned>(flags.grid.size(), 1);
  std::ranges::copy(flags.grid, dispatch.grid.begin());
  if (flags.workgroup.empty()) dispatch.workgroup = dispatch.grid;
  std::ranges::copy(flags.workgroup, dispatch.workgroup.begin());
  return dispatch;
}

struct BoundArgument {
  Argument argument;
  uint64_t address;
};

sim::Bits bitsOf(std::span<const uint8_t> bytes) {
  std::vector<uint64_t> words(divideUp(bytes.size(), 8));
  std::memcpy(words.data(), bytes.data(), bytes.size());
  return sim::Bits(words);
}

sim::KernelLaunch launchOf(const sim::Dispatch& dispatch, std::span<const BoundArgument> arguments,
                           sim::Memory& memory) {
  // LDS arguments go past all that a kernel can declare.
  constexpr uint32_t kFirstLdsAddress = 65536;
  sim::KernelLaunch launch{
      .gridSize = dispatch.grid,
      .workgroupSize = dispatch.workgroup,
      .dynamicLdsBytes = kFirstLdsAddress,
      .dispatchPtr = memory.upload(std::array{sim::DispatchPacket(dispatch)}),
      .queuePtr = memory.upload(std::array{sim::Queue()}),
      .kernargPtr = memory.upload(dispatch.arguments.bytes(kFirstLdsAddress)),
      .implicitArgPtr = memory.upload(std::array{sim::HiddenArguments(dispatch)}),
  };
  for (const auto& [argument, address] : arguments) {
    switch (argument.kind) {
      case Argument::Kind::Value: launch.arguments.push_back(bitsOf(argument.bytes)); break;
      case Argument::Kind::Buffer: launch.arguments.emplace_back(address); break;
      case Argument::Kind::Lds:
        launch.arguments.emplace_back(launch.dynamicLdsBytes);
        launch.dynamicLdsBytes += alignUp(argument.bytes.size(), sim::Arguments::kLdsAlignment);
    }
  }
  return launch;
}

const ir::Function& kernelOf(const ir::Module& module, const Flags& flags) {
  for (const ir::Function* fn : module.functions) {
    if (fn->attributes.convention == ir::Convention::Kernel &&
        (flags.kernel.empty() || fn->name == flags.kernel.getValue()))
      return *fn;
  }
  fail(ErrorKind::InvalidInput, "the IR has no such kernel");
}

void checkArgumentCount(const tools::Input& input, const Flags& flags) {
  api::Workspace workspace;
  const ir::Function& kernel = kernelOf(input.translate(workspace), flags);
  if (kernel.parameters.size() != flags.arguments.size()) {
    fail(ErrorKind::InvalidInput, "the kernel '{}' takes {} arguments, but gets {}", kernel.name,
         kernel.parameters.size(), flags.arguments.size());
  }
}

sim::Outcome interpret(const tools::Input& input, const Flags& flags,
                       const sim::KernelLaunch& launch, sim::Memory& memory) {
  constexpr unsigned kGfx6 = 6;
  const isa::Target& target = input.target();
  const sim::InterpreterOptions options{
      .waveSize = target.waveSize,
      .generation = kGfx6 + static_cast<unsigned>(std::min(target.gen, isa::Gen::Gfx10)),
      .approximationSeed = flags.errorSeed,
      .maxInstructions = flags.stepLimit};
  api::Workspace workspace;
  return sim::interpretKernel(kernelOf(input.translate(workspace), flags), launch, memory, options);
}

void compare(const sim::Outcome& outcome, std::span<const BoundArgument> arguments,
             sim::Memory& interpreted, sim::Memory& simulated) {
  if (!outcome.isMeaningful()) {
    fail(ErrorKind::InvalidInput, "the interpreter has no result to compare with: {}{}",
         outcome.fault, outcome.undefinedBehavior);
  }
  for (size_t i = 0; i < arguments.size(); ++i) {
    auto [expected, address] = arguments[i];
    if (expected.kind != Argument::Kind::Buffer) continue;
    expected.bytes = interpreted.download<uint8_t>(address);
    const std::span<const uint8_t> actual = simulated.bytes(address);
    for (const auto& [place, undefined] : outcome.undefinedBytes) {
      if (const uint64_t at = place - address; at < actual.size()) {
        expected.bytes[at] ^= (expected.bytes[at] ^ actual[at]) & undefined;
      }
    }
    if (const std::string difference = expected.firstDifference(actual); !difference.empty()) {
      fail(ErrorKind::InvalidInput, "argument {} differs from the interpreter's: {}{}", i,
           difference,
           outcome.isInexact ? "; the kernel may round otherwise, so give a tolerance" : "");
    }
  }
  fmt::print("the interpreter agrees\n");
}

void run(const Flags& flags) {
  const bool isObject = flags.path.getValue().ends_with(".o");
  if (isObject && flags.compares) {
    fail(ErrorKind::InvalidInput, "-compare needs the IR; give it as FILE, and this as -object");
  }
  std::optional<tools::Input> input;
  if (!isObject) {
    input.emplace(flags.path, tools::InputFlags{.cpu = flags.cpu,
                                                .triple = "amdgcn-amd-amdhsa",
                                                .attributes = {flags.attributes.begin(),
                                                               flags.attributes.end()}});
    checkArgumentCount(*input, flags);
  }
  const std::string& objectPath = isObject ? flags.path : flags.object;
  const sim::Program program = orFail(sim::Program::loadObject(
      objectPath.empty() ? compile(*input, flags) : readObject(objectPath)));

  sim::Memory memory;
  sim::Dispatch dispatch = shapeOf(flags);
  std::vector<BoundArgument> arguments;
  for (const std::string& text : flags.arguments) {
    const Argument argument = orFail(Argument::parse(text));
    arguments.push_back({argument, argument.bind(memory, dispatch.arguments)});
  }
  sim::Memory interpreted = flags.compares ? memory : sim::Memory();

  sim::Options options{flags.junkSeed, flags.errorSeed, flags.stepLimit};
  if (flags.traces) options.trace = [](std::string_view line) { fmt::print("{}\n", line); };
  const sim::Statistics statistics = orFail(program.run(memory, dispatch, options));
  for (size_t i = 0; i < arguments.size(); ++i) {
    const auto& [argument, address] = arguments[i];
    if (argument.kind == Argument::Kind::Buffer &&
        !std::ranges::equal(memory.bytes(address), argument.bytes)) {
      fmt::print("argument {}: {}\n", i, argument.format(memory.bytes(address)));
    }
  }
  fmt::print("{} waves, {} instructions ({} vector, {} memory), about {} cycles\n",
             statistics.waves, statistics.instructions, statistics.vectorInstructions,
             statistics.memoryInstructions, statistics.estimatedCycles);
  if (flags.compares) {
    const sim::KernelLaunch launch = launchOf(dispatch, arguments, interpreted);
    compare(interpret(*input, flags, launch, interpreted), arguments, interpreted, memory);
  }
}

}  // namespace
}  // namespace gcnc::run

int main(int argc, char** argv) {
  gcnc::run::Flags flags;
  llvm::cl::HideUnrelatedOptions(flags.category);
  llvm::cl::SetVersionPrinter(
      [](llvm::raw_ostream& out) { out << "gcnc-run " << gcnc::kVersion << '\n'; });
  llvm::cl::ParseCommandLineOptions(
      argc, argv,
      "Runs a kernel on the simulator and prints the buffers that it changes.\n\n"
      "  FILE is LLVM IR or an amdhsa object (.o). Each ARGUMENT is like 'float2 1 2',\n"
      "  'buffer int[64] repeat 1 2', 'buffer float[64] random' or, for LDS, 'buffer int[64] "
      "NULL'.\n");
  try {
    gcnc::run::run(flags);
  } catch (const gcnc::CompileError& error) {
    std::fflush(stdout);
    gcnc::tools::printError(flags.path, error);
    return EXIT_FAILURE;
  }
  return EXIT_SUCCESS;
}
