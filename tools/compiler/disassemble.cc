#include "gcnc/tools/compiler/disassemble.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Object/ELFObjectFile.h>

#include <algorithm>
#include <cstring>

#include "gcnc/amdgcn/abi/registers.h"
#include "gcnc/amdgcn/output/disassembler.h"

namespace gcnc::tools {
namespace {

template <typename T>
T orRefusal(llvm::Expected<T> result) {
  if (!result) fail(ErrorKind::InvalidInput, "bad ELF file: {}", toString(result.takeError()));
  return std::move(*result);
}

std::string disassembleBytes(llvm::StringRef bytes, isa::Target target, const InputFlags& flags,
                             std::span<const output::Remark> remarks = {}) {
  applyFeatures(flags, target);
  return output::disassemble(wordsOf(bytes), target, remarks);
}

isa::Target targetOf(const llvm::object::ELF64LEObjectFile& file, const InputFlags& flags) {
  const llvm::object::ELF64LE::Ehdr& header = file.getELFFile().getHeader();
  if (header.e_machine != llvm::ELF::EM_AMDGPU)
    fail(ErrorKind::InvalidInput, "the ELF file is not for an AMD GPU");
  if (!flags.cpu.empty()) return isa::Target(isa::chipNamed(flags.cpu));
  const uint32_t number = header.e_flags & llvm::ELF::EF_AMDGPU_MACH;
  const auto* chip = std::ranges::find(isa::kChips, number, &isa::ChipInfo::elfMach);
  if (chip == std::end(isa::kChips))
    fail(ErrorKind::Unsupported, "the ELF file is for chip {:#x}, which gcnc lacks", number);
  return isa::Target(*chip);
}

std::string disassembleObject(llvm::MemoryBufferRef buffer, const InputFlags& flags) {
  const auto file = orRefusal(llvm::object::ELF64LEObjectFile::create(buffer));
  isa::Target target = targetOf(file, flags);
  llvm::StringRef code;
  std::vector<output::Remark> remarks;
  for (const llvm::object::SectionRef section : file.sections()) {
    if (section.isText() && code.empty()) code = orRefusal(section.getContents());
  }
  for (const llvm::object::ELFSymbolRef symbol : file.symbols()) {
    const auto section = orRefusal(symbol.getSection());
    if (section == file.section_end()) continue;
    const llvm::StringRef name = orRefusal(symbol.getName());
    const llvm::StringRef contents = orRefusal(section->getContents());
    const uint64_t offset = orRefusal(symbol.getValue()) - section->getAddress();
    if (symbol.getELFType() == llvm::ELF::STT_FUNC && contents.data() == code.data()) {
      llvm::raw_string_ostream text(remarks.emplace_back(offset).text);
      llvm::printEscapedString(name, text);
    } else if (abi::KernelDescriptor descriptor{};
               name.ends_with(".kd") && contents.substr(offset).size() >= sizeof(descriptor)) {
      std::memcpy(&descriptor, contents.data() + offset, sizeof(descriptor));
      if (abi::properties::kWave32.get(descriptor.properties) == 0) target.waveSize = 64;
    }
  }
  std::ranges::sort(remarks, {}, [](const auto& r) { return std::tie(r.offset, r.text); });
  return disassembleBytes(code, target, flags, remarks);
}

}  // namespace

std::string disassembleFile(const std::string& path, const InputFlags& flags) {
  const std::unique_ptr<llvm::MemoryBuffer> buffer = readFile(path);
  if (buffer->getBuffer().starts_with(llvm::ELF::ElfMagic))
    return disassembleObject(*buffer, flags);
  if (flags.cpu.empty())
    fail(ErrorKind::InvalidInput, "raw code does not name its chip; give -mcpu");
  return disassembleBytes(buffer->getBuffer(), isa::Target(isa::chipNamed(flags.cpu)), flags);
}

}  // namespace gcnc::tools
