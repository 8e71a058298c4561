#include "gcnc/benchmarks/llvm_backend.h"

#include <utility>

#include "gcnc/tools/compiler/timing.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/DiagnosticHandler.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/InitializePasses.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Pass.h"
#include "llvm/PassInfo.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/CrashRecoveryContext.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Support/xxhash.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Utils/Cloning.h"

namespace gcnc::benchmarks {
namespace {

constexpr llvm::StringLiteral kSelectionPasses[] = {"legalizer", "regbankselect",
                                                    "amdgpu-regbankselect",
                                                    "amdgpu-regbanklegalize", "instruction-select"};

// Adds the time, times `sign`, to a total: -1 before a pass and +1 after it leave its duration.
class Stopwatch : public llvm::FunctionPass {
 public:
  Stopwatch(int64_t& totalNs, int sign) : FunctionPass(id), totalNs_(totalNs), sign_(sign) {}

  llvm::StringRef getPassName() const override { return "Stopwatch"; }
  void getAnalysisUsage(llvm::AnalysisUsage& usage) const override { usage.setPreservesAll(); }
  bool runOnFunction(llvm::Function&) override {
    totalNs_ += sign_ * tools::threadNanoseconds();
    return false;
  }

 private:
  static inline char id = 0;
  int64_t& totalNs_;
  int sign_;
};

struct TimedPassManager : llvm::legacy::PassManager {
  void add(llvm::Pass* pass) override {
    const llvm::PassInfo* info = llvm::Pass::lookupPassInfo(pass->getPassID());
    const bool isTimed = info && llvm::is_contained(kSelectionPasses, info->getPassArgument());
    if (isTimed) PassManager::add(new Stopwatch(selectionNs, -1));
    PassManager::add(pass);
    if (isTimed) PassManager::add(new Stopwatch(selectionNs, +1));
  }

  int64_t selectionNs = 0;
};

class FirstError : public llvm::DiagnosticHandler {
 public:
  explicit FirstError(std::string& message) : message_(message) {}

  bool handleDiagnostics(const llvm::DiagnosticInfo& info) override {
    if (info.getSeverity() == llvm::DS_Error && message_.empty()) {
      llvm::raw_string_ostream text(message_);
      llvm::DiagnosticPrinterRawOStream printer(text);
      info.print(printer);
    }
    return true;
  }

 private:
  std::string& message_;
};

// TargetMachine::setGlobalISel() is not enough to match llc: an AMDGPU IR pass reads the flag.
void setSelectorFlag(Selector selector) {
  llvm::cl::Option* flag = llvm::cl::getRegisteredOptions().lookup("global-isel");
  flag->reset();
  if (selector == Selector::GlobalIsel) flag->addOccurrence(0, "global-isel", "true");
}

std::unique_ptr<llvm::TargetMachine> createMachine(const llvm::Triple& triple,
                                                   const std::string& chip, Selector selector,
                                                   int optLevel) {
  std::string error;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(triple, error);
  if (!target) llvm::reportFatalUsageError(llvm::Twine(error));
  std::unique_ptr<llvm::TargetMachine> machine(
      target->createTargetMachine(triple, chip, "", llvm::TargetOptions(), llvm::Reloc::PIC_,
                                  std::nullopt, *llvm::CodeGenOpt::getLevel(optLevel)));
  if (selector == Selector::GlobalIsel) {
    machine->setGlobalISel(true);
    machine->setGlobalISelAbort(llvm::GlobalISelAbortMode::Disable);  // falls back instead
  }
  return machine;
}

}  // namespace

int64_t instructionCountOf(const llvm::Module& module) {
  int64_t count = 0;
  for (const llvm::Function& function : module) count += function.getInstructionCount();
  return count;
}

std::string fingerprintOf(const llvm::Module& module) {
  std::string text = LLVM_VERSION_STRING;
  llvm::raw_string_ostream(text) << module;
  return llvm::utohexstr(llvm::xxh3_64bits(text), /*LowerCase=*/true);
}

struct LlvmBackend::Pipeline {
  Pipeline(std::unique_ptr<llvm::TargetMachine> targetMachine, Output output)
      : machine(std::move(targetMachine)) {
    passes.add(new llvm::TargetLibraryInfoWrapperPass(machine->getTargetTriple()));
    const llvm::CodeGenFileType type = output == Output::Object
                                           ? llvm::CodeGenFileType::ObjectFile
                                           : llvm::CodeGenFileType::AssemblyFile;
    if (machine->addPassesToEmitFile(passes, stream, nullptr, type, /*DisableVerify=*/true))
      llvm::reportFatalUsageError("this LLVM cannot emit AMDGPU code");
  }

  std::unique_ptr<llvm::TargetMachine> machine;
  llvm::SmallVector<char, 0> bytes;
  llvm::raw_svector_ostream stream{bytes};
  TimedPassManager passes;
};

LlvmBackend::LlvmBackend(std::string chip, Selector selector, int optLevel)
    : chip_(std::move(chip)), selector_(selector), optLevel_(optLevel) {
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTarget();
  LLVMInitializeAMDGPUTargetMC();
  LLVMInitializeAMDGPUAsmPrinter();
  LLVMInitializeAMDGPUAsmParser();
  llvm::initializeCodeGen(*llvm::PassRegistry::getPassRegistry());
}

LlvmBackend::~LlvmBackend() = default;

absl::StatusOr<LlvmTimes> LlvmBackend::time(const llvm::Module& module) {
  return run(module, Output::Object, objectPipeline_);
}

absl::StatusOr<std::string> LlvmBackend::assembly(const llvm::Module& module) {
  std::unique_ptr<Pipeline> pipeline;
  const absl::StatusOr<LlvmTimes> result = run(module, Output::Assembly, pipeline);
  if (!result.ok()) return result.status();
  return pipeline->stream.str().str();
}

absl::StatusOr<LlvmTimes> LlvmBackend::run(const llvm::Module& module, Output output,
                                           std::unique_ptr<Pipeline>& pipeline) {
  setSelectorFlag(selector_);
  const llvm::Triple& triple = module.getTargetTriple();
  if (!triple.isAMDGCN()) return absl::InvalidArgumentError("the module has no amdgcn triple");
  if (!pipeline || pipeline->machine->getTargetTriple() != triple)
    pipeline =
        std::make_unique<Pipeline>(createMachine(triple, chip_, selector_, optLevel_), output);
  pipeline->bytes.clear();
  pipeline->passes.selectionNs = 0;

  llvm::LLVMContext& context = module.getContext();
  std::string error;
  context.setDiagnosticHandler(std::make_unique<FirstError>(error));
  context.setDiscardValueNames(true);
  std::unique_ptr<llvm::Module> copy = llvm::CloneModule(module);
  copy->setDataLayout(pipeline->machine->createDataLayout());
  for (llvm::Function& function : *copy)
    if (function.hasFnAttribute("target-cpu")) function.addFnAttr("target-cpu", chip_);

  int64_t totalNs = 0;
  llvm::CrashRecoveryContext::Enable();
  const bool survived = llvm::CrashRecoveryContext().RunSafely([&] {
    const int64_t start = tools::threadNanoseconds();
    pipeline->passes.run(*copy);
    totalNs = tools::threadNanoseconds() - start;
  });
  llvm::CrashRecoveryContext::Disable();
  context.setDiscardValueNames(false);
  context.setDiagnosticHandler(std::make_unique<llvm::DiagnosticHandler>());

  if (!survived) {
    // What a crash has left behind cannot be destroyed safely.
    static_cast<void>(pipeline.release());
    static_cast<void>(copy.release());
    return absl::InternalError("LLVM crashed");
  }
  if (!error.empty()) {
    pipeline.reset();
    return absl::InvalidArgumentError(error);
  }
  return LlvmTimes{totalNs, pipeline->passes.selectionNs};
}

}  // namespace gcnc::benchmarks
