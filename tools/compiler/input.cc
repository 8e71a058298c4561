#include "gcnc/tools/compiler/input.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/TargetParser/Triple.h>

#include <algorithm>

#include "gcnc/frontend/mir/parser.h"
#include "gcnc/frontend/spirv/translate.h"
#include "gcnc/support/error.h"

namespace gcnc::tools {
namespace {

constexpr size_t kMaxFileBytes = 64 << 20;
constexpr std::string_view kFeatures[] = {"wavefrontsize32", "wavefrontsize64", "cumode", "xnack"};

llvm::StringRef fromFirstWord(llvm::StringRef text) {
  text.consume_front("\xEF\xBB\xBF");
  return text.ltrim();
}

// MIR is YAML, whose comments and document marks mean nothing in LLVM IR.
bool looksLikeMir(llvm::StringRef text) {
  text = fromFirstWord(text);
  return text.starts_with("#") || text.starts_with("---") || text.starts_with("name:");
}

bool looksLikeGlsl(llvm::StringRef text) { return fromFirstWord(text).starts_with("#version "); }

// It has a byte-order mark, or starts with two characters of ASCII.
bool looksLikeUtf16(llvm::StringRef bytes) {
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) return true;
  return bytes.size() >= 4 && bytes.take_front(4).count('\0') == 2 &&
         ((bytes[0] | bytes[2]) == 0 || (bytes[1] | bytes[3]) == 0);
}

Language languageOf(std::string_view path, llvm::StringRef bytes) {
  if (path.ends_with(".spv") || bytes.starts_with("\x03\x02\x23\x07") ||
      bytes.starts_with("\x07\x23\x02\x03"))
    return Language::Spirv;
  if (path.ends_with(".ll") || path.ends_with(".bc")) return Language::LlvmIr;
  return path.ends_with(".mir") || looksLikeMir(bytes) ? Language::Mir : Language::LlvmIr;
}

abi::Os osOf(const llvm::Triple& triple) {
  if (triple.getArch() != llvm::Triple::amdgcn) {
    fail(ErrorKind::Unsupported,
         "the triple '{}' is not for AMD GCN; use -mtriple=amdgcn-amd-amdhsa", triple.str());
  }
  switch (triple.getOS()) {
    case llvm::Triple::AMDHSA: return abi::Os::Amdhsa;
    case llvm::Triple::Mesa3D: return abi::Os::Mesa3d;
    case llvm::Triple::AMDPAL: return abi::Os::Amdpal;
    default: return abi::Os::None;
  }
}

// A chip keeps its own setting where it has no choice, unless the command line insists.
void applyFeature(llvm::StringRef feature, bool isFromCommandLine, isa::Target& target) {
  const bool isOn = !feature.consume_front("-");
  feature.consume_front("+");
  if (feature == "xnack" && target.has(isa::Feature::Xnack)) {
    target.xnack = isOn ? isa::Xnack::On : isa::Xnack::Off;
  } else if (feature == "cumode" && target.gen >= isa::Gen::Gfx10) {
    target.wgpMode = !isOn;
  } else if (isOn && feature == "wavefrontsize64") {
    target.waveSize = 64;
  } else if (feature == "wavefrontsize32" && target.has(isa::Feature::Wave32)) {
    target.waveSize = isOn ? 32 : 64;
  } else if (feature == "wavefrontsize32" && isOn && isFromCommandLine) {
    fail(ErrorKind::Unsupported, "{} has no wave32; it starts at gfx1010", target.chip->name);
  }
}

}  // namespace

std::unique_ptr<llvm::MemoryBuffer> readFile(const std::string& path) {
  auto buffer = llvm::MemoryBuffer::getFileOrSTDIN(path);
  if (!buffer)
    fail(ErrorKind::InvalidInput, "cannot read the file: {}", buffer.getError().message());
  if ((*buffer)->getBufferSize() > kMaxFileBytes)
    fail(ErrorKind::OverLimit, "the file has over {} bytes; split it", kMaxFileBytes);
  return std::move(*buffer);
}

std::vector<uint32_t> wordsOf(llvm::StringRef bytes) {
  std::vector<uint32_t> words(bytes.size() / sizeof(uint32_t));
  if (bytes.size() % sizeof(uint32_t) != 0)
    fail(ErrorKind::InvalidInput, "at word {}: the file ends inside a word", words.size());
  std::ranges::copy(bytes, reinterpret_cast<char*>(words.data()));
  return words;
}

void applyFeatures(const InputFlags& flags, isa::Target& target) {
  for (const std::string& feature : flags.attributes) applyFeature(feature, true, target);
}

Input::Input(const std::string& path, const InputFlags& flags) : flags_(flags) {
  const std::unique_ptr<llvm::MemoryBuffer> buffer = readFile(path);
  const llvm::StringRef bytes = buffer->getBuffer();
  if (!flags.arch.empty() && flags.arch != "amdgcn")
    fail(ErrorKind::Unsupported, "unsupported architecture '{}'; use -march=amdgcn", flags.arch);

  if (looksLikeUtf16(bytes))
    fail(ErrorKind::InvalidInput, "the file is in UTF-16; save it as UTF-8");
  if (bytes.starts_with("\177ELF"))
    fail(ErrorKind::InvalidInput, "the file is an ELF object; to see its code, use -disassemble");
  if (looksLikeGlsl(bytes))
    fail(ErrorKind::InvalidInput, "the file is GLSL; compile it to SPIR-V first");
  if (bytes.empty() && path.ends_with(".bc"))
    fail(ErrorKind::InvalidInput, "invalid bitcode: the file is empty");

  std::string tripleName = flags.triple;
  std::string cpu = flags.cpu;
  std::string features;
  if (flags.language == Language::Detect) flags_.language = languageOf(path, bytes);
  if (flags_.language != Language::Spirv &&
      (!flags.entryPoint.empty() || !flags.specializations.empty()))
    fail(ErrorKind::InvalidInput, "-entry-point and -specialize are only for SPIR-V");
  if (flags_.language == Language::Mir) {
    text_ = bytes;
  } else if (flags_.language == Language::Spirv) {
    words_ = wordsOf(bytes);
  } else {
    source_ = std::make_unique<llvm_ir::Source>(bytes, flags.triple);
    tripleName = source_->triple();
    if (cpu.empty()) cpu = source_->cpu();
    features = source_->features();
  }

  llvm::Triple triple(llvm::Triple::normalize(tripleName));
  if (tripleName.empty() || !flags.arch.empty()) triple.setArch(llvm::Triple::amdgcn);
  os_ = osOf(triple);
  if (flags_.language == Language::Spirv) os_ = abi::Os::None;  // it has its own conventions
  if (!cpu.empty() && cpu != "generic") target_ = isa::Target(isa::chipNamed(cpu));
  for (const llvm::StringRef feature : llvm::split(features, ','))
    applyFeature(feature, false, target_);
  applyFeatures(flags, target_);
}

const llvm::Module& Input::llvmModule() const {
  if (source_ == nullptr) fail(ErrorKind::InvalidInput, "the input is not LLVM IR");
  return source_->module();
}

ir::Module& Input::translate(api::Workspace& workspace) const {
  ir::Module& module = workspace.newModule();
  if (flags_.language == Language::Mir) {
    mir::parse(text_, module, workspace.scratch());
  } else if (flags_.language == Language::Spirv) {
    const SpirvShader shader{.words = words_,
                             .entryPoint = flags_.entryPoint,
                             .specializations = flags_.specializations};
    ShaderLinkage linkage;
    spirv::translate(shader, target_, module, workspace.scratch(), linkage);
  } else {
    llvm_ir::translate(source_->module(), module, workspace.scratch(), &target_);
  }
  return module;
}

bool isKnownFeature(std::string_view name) { return std::ranges::count(kFeatures, name) != 0; }

void printError(const std::string& path, const CompileError& error) {
  fmt::print(stderr, "{}{}: error: {}\n", path == "-" ? "<stdin>" : path,
             error.line != 0 ? fmt::format(":{}", error.line) : "", error.message);
}

}  // namespace gcnc::tools
