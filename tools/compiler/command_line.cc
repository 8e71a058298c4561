#include "gcnc/tools/compiler/command_line.h"

#include <llvm/Support/CommandLine.h>
#include <llvm/Support/raw_ostream.h>

#include "gcnc/api/version.h"
#include "gcnc/support/error.h"

namespace gcnc::tools {
namespace {

namespace cl = llvm::cl;

enum class Report : uint8_t { None, Json };

// Each registers itself with LLVM's parser when it is made.
struct Flags {
  template <typename T>
  using Flag = cl::opt<T>;
  using Text = Flag<std::string>;
  using List = cl::list<std::string>;

  List paths{cl::Positional, cl::desc("[FILE.ll | FILE.bc | FILE.mir | FILE.spv | -]")};
  Text output{"o", cl::value_desc("FILE"),
              cl::desc("Where to write; - is standard output (default: beside the input)")};
  Flag<Language> language{"x", cl::desc("The input's language (default: by name and content)"),
                          cl::values(clEnumValN(Language::LlvmIr, "ir", "LLVM IR or bitcode"),
                                     clEnumValN(Language::Mir, "mir", "generic MIR"),
                                     clEnumValN(Language::Spirv, "spirv", "SPIR-V"))};
  Text entryPoint{"entry-point", cl::value_desc("NAME"),
                  cl::desc("Of a SPIR-V module (default: the first)")};
  List specializations{"specialize", cl::CommaSeparated, cl::value_desc("ID=BITS"),
                       cl::desc("Set SPIR-V specialisation constants to these integers")};
  Text cpu{"mcpu", cl::value_desc("CHIP"),
           cl::desc("A name or gfx number (default: tahiti); 'help' lists them")};
  Text triple{"mtriple", cl::value_desc("TRIPLE"),
              cl::desc("amdgcn, amdgcn-amd-amdhsa, amdgcn-mesa-mesa3d or amdgcn-amd-amdpal")};
  Text arch{"march", cl::value_desc("amdgcn"), cl::desc("The only architecture")};
  List attributes{"mattr", cl::CommaSeparated, cl::value_desc("+A,-B"),
                  cl::desc("wavefrontsize32, wavefrontsize64, cumode, xnack")};
  Flag<FileType> fileType{"filetype", cl::desc("What to write"),
                          cl::values(clEnumValN(FileType::Assembly, "asm", "assembly (default)"),
                                     clEnumValN(FileType::Object, "obj", "an ELF object"),
                                     clEnumValN(FileType::Binary, "bin", "raw code"),
                                     clEnumValN(FileType::Null, "null", "nothing"))};
  Flag<unsigned> level{"O", cl::Prefix, cl::init(2), cl::value_desc("0-3"),
                       cl::desc("-O0 compiles fastest; the rest optimise alike (default: -O2)")};
  List runPass{"run-pass", cl::CommaSeparated, cl::value_desc("PASS"),
               cl::desc("Run only these passes, and print MIR")};
  Text stopAfter{"stop-after", cl::value_desc("PASS"), cl::desc("Stop there, and print MIR")};
  List printAfter{"print-after", cl::CommaSeparated, cl::value_desc("PASS"),
                  cl::desc("Print each function to standard error after these passes")};
  Flag<bool> printAfterAll{"print-after-all", cl::desc("The same after every pass")};
  Flag<bool> fastBanks{"regbankselect-fast", cl::desc("Map banks by rule (default at -O0)")};
  Flag<bool> greedyBanks{"regbankselect-greedy", cl::desc("Map banks by the cost of copies")};
  Flag<bool> widens{"amdgpu-codegenprepare-widen-16-bit-ops",
                    cl::desc("Widen uniform 16-bit operations to 32 bits")};
  Flag<bool> verifies{"verify-machineinstrs", cl::desc("Check the result of every pass")};
  Flag<bool> globalIsel{"global-isel", cl::desc("Always on")};
  Flag<unsigned> abortMode{"global-isel-abort", cl::desc("Ignored: there is no other selector")};
  Flag<bool> timesPasses{"time-passes", cl::desc("Print each pass's time to standard error")};
  Flag<Report> report{"report",
                      cl::desc("Print statistics for any number of files instead of code"),
                      cl::values(clEnumValN(Report::Json, "json", "one object on each line"))};
  Flag<unsigned> repeats{"repeats", cl::init(1), cl::value_desc("N"),
                         cl::desc("Time N compiles, and give the least")};
  Flag<bool> disassembles{"disassemble", cl::desc("Print raw code or an ELF object as assembly")};
  Flag<bool> help{"help", cl::desc("Print this")};
  cl::alias shortHelp{"h", cl::aliasopt(help), cl::desc("The same")};
  Flag<bool> version{"version", cl::desc("Print the version")};
};

void listChips() {
  for (const isa::ChipInfo& chip : isa::kChips) {
    llvm::outs() << chip.name;
    for (const std::string_view alias : chip.aliases)
      llvm::outs() << (alias.empty() ? "" : " ") << alias;
    llvm::outs() << '\n';
  }
}

void require(bool holds, std::string_view problem) {
  if (!holds) fail(ErrorKind::InvalidInput, "{}", problem);
}

Specialization parseSpecialization(llvm::StringRef text) {
  auto [id, bits] = text.split('=');
  const bool isNegative = bits.consume_front("-");
  Specialization parsed;
  require(!id.getAsInteger(10, parsed.id) && !bits.getAsInteger(0, parsed.bits),
          "-specialize takes an id and an integer, such as 3=64 or 0=0x3f800000");
  if (isNegative) parsed.bits = -parsed.bits;
  return parsed;
}

CommandLine interpret(const Flags& flags) {
  const bool reports = flags.report == Report::Json;
  require(flags.level <= 3, "the optimisation level must be -O0 to -O3");
  require(flags.repeats >= 1, "-repeats must be at least 1");
  require(reports || flags.paths.size() <= 1, "give one input file, or several with -report=json");
  require(flags.runPass.empty() || flags.stopAfter.empty(),
          "give -run-pass or -stop-after, not both");
  require(!reports || (flags.runPass.empty() && flags.stopAfter.empty()),
          "-report measures whole compiles; leave out -run-pass and -stop-after");
  require(!reports || !flags.disassembles, "give -report or -disassemble, not both");
  require(!flags.fastBanks || !flags.greedyBanks,
          "give -regbankselect-fast or -regbankselect-greedy, not both");
  if (!flags.cpu.empty() && flags.cpu != "generic") isa::chipNamed(flags.cpu);
  for (const std::string& feature : flags.attributes) {
    if (!isKnownFeature(llvm::StringRef(feature).ltrim("+-")) && !feature.empty())
      fmt::print(stderr, "gcnc: warning: ignoring the feature '{}'\n", feature);
  }

  CommandLine line{
      .action = reports              ? CommandLine::Action::Report
                : flags.disassembles ? CommandLine::Action::Disassemble
                                     : CommandLine::Action::Compile,
      .paths = {flags.paths.begin(), flags.paths.end()},
      .outputPath = flags.output,
      .input = {flags.cpu,
                flags.triple,
                flags.arch,
                {flags.attributes.begin(), flags.attributes.end()},
                flags.language,
                flags.entryPoint},
      .fileType = flags.fileType,
      .options = {.optimizes = flags.level != 0,
                  .usesGreedyBanks = flags.greedyBanks || (!flags.fastBanks && flags.level != 0),
                  .widensUniform16BitOps = flags.widens,
                  .verifies = flags.verifies,
                  .keepsDeadResults = !flags.runPass.empty()},
      .timesPasses = flags.timesPasses,
      .repeats = flags.repeats,
  };
  for (const std::string& text : flags.specializations)
    line.input.specializations.push_back(parseSpecialization(text));
  if (line.paths.empty()) line.paths.emplace_back("-");
  for (const std::string& name : flags.runPass) line.onlyPasses.push_back(&api::passNamed(name));
  if (!flags.stopAfter.empty()) line.lastPass = &api::passNamed(flags.stopAfter);
  for (const std::string& name : flags.printAfter)
    line.printedPasses.push_back(&api::passNamed(name));
  if (flags.printAfterAll) {
    for (const api::Pass& pass : api::passes()) line.printedPasses.push_back(&pass);
  }
  return line;
}

}  // namespace

CommandLine parseCommandLine(int argc, const char* const* argv) {
  // libLLVM has thousands of flags of its own, some with our names. Make them all, to drop them
  // all.
  cl::getRegisteredOptions();
  cl::ResetCommandLineParser();
  Flags flags;
  if (!cl::ParseCommandLineOptions(
          argc, argv, "compiles LLVM IR, SPIR-V or MIR for AMD GCN and RDNA\n", &llvm::errs()))
    return {.action = CommandLine::Action::Fail};

  if (flags.help) {
    cl::PrintHelpMessage();
  } else if (flags.version) {
    llvm::outs() << "gcnc " << kVersion << '\n';
  } else if (flags.cpu == "help") {
    listChips();
  } else {
    return interpret(flags);
  }
  return {.action = CommandLine::Action::Exit};
}

}  // namespace gcnc::tools
