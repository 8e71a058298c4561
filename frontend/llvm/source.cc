#include "gcnc/frontend/llvm/source.h"

#include <llvm/AsmParser/LLParser.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/thread.h>
#include <llvm/TargetParser/Triple.h>

#include <future>

#include "gcnc/support/error.h"

namespace gcnc::llvm_ir {
namespace {

// LLVM's parser recurses on brackets, and has no limit of its own.
constexpr int kMaxBracketDepth = 256;
// It also searches all that a named type contains whenever it meets a new one.
constexpr int kMaxNamedTypes = 4096;

void checkLimits(llvm::StringRef text) {
  const auto refuse = [&](size_t place, std::string message) {
    throw CompileError{ErrorKind::OverLimit, std::move(message),
                       static_cast<uint32_t>(text.take_front(place).count('\n') + 1)};
  };
  int depth = 0;
  int namedTypes = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == ';' || c == '"') {
      i = std::min(text.find_first_of(c == ';' ? "\r\n" : "\"", i + 1), text.size());
    } else if (c == ')' || c == ']' || c == '}' || c == '>') {
      --depth;
    } else if ((c == '(' || c == '[' || c == '{' || c == '<') && ++depth > kMaxBracketDepth) {
      refuse(i, fmt::format("brackets nest more than {} deep; flatten the type or constant",
                            kMaxBracketDepth));
    } else if (c == '=' && text.substr(i + 1).ltrim().starts_with("type") &&
               ++namedTypes > kMaxNamedTypes) {
      refuse(i,
             fmt::format("there are more than {} named types; split the module", kMaxNamedTypes));
    }
  }
}

// As llc does, we use the target's layout whatever the module says.
std::optional<std::string> amdgpuLayout(llvm::StringRef /*triple*/, llvm::StringRef /*layout*/) {
  return llvm::Triple("amdgcn--").computeDataLayout();
}

std::unique_ptr<llvm::Module> readText(llvm::StringRef text, llvm::LLVMContext& context) {
  text.consume_front("\xEF\xBB\xBF");
  checkLimits(text);
  llvm::SourceMgr sources;
  sources.setDiagHandler([](const llvm::SMDiagnostic& /*warning*/, void* /*context*/) {});
  // The copy ends in the zero that the lexer needs.
  const unsigned id = sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBufferCopy(text), {});
  auto module = std::make_unique<llvm::Module>("", context);
  llvm::SMDiagnostic error;
  llvm::LLParser parser(sources.getMemoryBuffer(id)->getBuffer(), sources, error, module.get(),
                        nullptr, context);
  // Upgrading debug information would abort on a module that does not verify.
  if (parser.Run(/*UpgradeDebugInfo=*/false, amdgpuLayout)) {
    throw CompileError{ErrorKind::InvalidInput, error.getMessage().str(),
                       static_cast<uint32_t>(std::max(error.getLineNo(), 0))};
  }
  return module;
}

std::unique_ptr<llvm::Module> readBitcode(llvm::StringRef bytes, llvm::LLVMContext& context) {
  auto module = llvm::parseBitcodeFile({bytes, ""}, context, llvm::ParserCallbacks(amdgpuLayout));
  if (!module) fail(ErrorKind::InvalidInput, "invalid bitcode: {}", toString(module.takeError()));
  return std::move(*module);
}

// The verifier gives a sentence, and then each culprit on a line of its own.
std::string firstFinding(llvm::StringRef report) {
  const auto [sentence, rest] = report.split('\n');
  const llvm::StringRef culprit = rest.split('\n').first.trim();
  return culprit.empty() ? sentence.str() : (sentence.rtrim("!.") + ": " + culprit).str();
}

void verify(const llvm::Module& module) {
  std::string report;
  llvm::raw_string_ostream out(report);
  bool hasBrokenDebugInfo = false;  // which we do not read
  if (!llvm::verifyModule(module, &out, &hasBrokenDebugInfo)) return;

  const std::string finding = firstFinding(report);
  for (const llvm::Function& function : module) {
    report.clear();
    if (function.isDeclaration() || !llvm::verifyFunction(function, &out)) continue;
    fail(ErrorKind::InvalidInput, "in function '{}': invalid LLVM IR: {}", function.getName().str(),
         firstFinding(report));
  }
  fail(ErrorKind::InvalidInput, "invalid LLVM IR: {}", finding);
}

// libLLVM recurses along chains of metadata and constants, which only the size of the input bounds.
template <typename Body>
void withStackFor(size_t inputBytes, Body body) {
  constexpr size_t kStackForEachByte = 64;
  constexpr size_t kSmallInput = 64 << 10;
  constexpr size_t kLargestStack = 256 << 20;
  if (inputBytes < kSmallInput) return body();
  std::packaged_task<void()> task(body);
  const std::optional<unsigned> stack = std::min(inputBytes * kStackForEachByte, kLargestStack);
  llvm::thread(stack, [&] { task(); }).join();
  task.get_future().get();
}

}  // namespace

Source::Source(std::string_view bytes, std::string_view triple)
    : context_(std::make_unique<llvm::LLVMContext>()) {
  // Without a handler, the context prints what the readers remark on and may exit.
  context_->setDiagnosticHandlerCallBack(
      [](const llvm::DiagnosticInfo* /*info*/, void* /*data*/) {});
  const llvm::StringRef input(bytes);
  const bool isBitcode =
      input.size() >= 4 && llvm::isBitcode(input.bytes_begin(), input.bytes_end());
  withStackFor(input.size(), [&] {
    module_ = isBitcode ? readBitcode(input, *context_) : readText(input, *context_);
    if (!triple.empty()) module_->setTargetTriple(llvm::Triple(llvm::Triple::normalize(triple)));
    verify(*module_);
  });
}

Source::~Source() = default;

std::string Source::triple() const { return module_->getTargetTriple().str(); }

std::string Source::features() const {
  const auto firstWith = [&](llvm::StringRef feature) {
    return llvm::find_if(*module_, [&](const llvm::Function& function) {
      return !function.isDeclaration() &&
             function.getFnAttribute("target-features").getValueAsString().contains(feature);
    });
  };
  const auto narrow = firstWith("+wavefrontsize32");
  const auto wide = firstWith("+wavefrontsize64");
  if (narrow != module_->end() && wide != module_->end()) {
    fail(ErrorKind::Unsupported, "'{}' is for wave32 and '{}' for wave64; split the module",
         narrow->getName().str(), wide->getName().str());
  }
  return functionAttribute("target-features") + (narrow != module_->end() ? ",+wavefrontsize32"
                                                 : wide != module_->end() ? ",+wavefrontsize64"
                                                                          : "");
}

std::string Source::functionAttribute(std::string_view name) const {
  for (const llvm::Function& function : *module_) {
    if (!function.isDeclaration() && function.hasFnAttribute(name))
      return function.getFnAttribute(name).getValueAsString().str();
  }
  return {};
}

}  // namespace gcnc::llvm_ir
