#include "gcnc/tools/compiler/disassemble.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Object/ELF.h>

#include <algorithm>
#include <cstring>

#include "gcnc/amdgcn/abi/registers.h"
#include "gcnc/amdgcn/output/disassembler.h"

namespace gcnc::tools {
namespace {

using Elf = llvm::object::ELF64LE;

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

isa::Target targetOf(const Elf::Ehdr& header, const InputFlags& flags) {
  if (header.getFileClass() != llvm::ELF::ELFCLASS64 || header.e_machine != llvm::ELF::EM_AMDGPU)
    fail(ErrorKind::InvalidInput, "the ELF file is not for an AMD GPU");
  if (!flags.cpu.empty()) return isa::Target(isa::chipNamed(flags.cpu));
  const uint32_t number = header.e_flags & llvm::ELF::EF_AMDGPU_MACH;
  const auto* chip = std::ranges::find(isa::kChips, number, &isa::ChipInfo::elfMach);
  if (chip == std::end(isa::kChips))
    fail(ErrorKind::Unsupported, "the ELF file is for chip {:#x}, which gcnc lacks", number);
  return isa::Target(*chip);
}

}  // namespace

bool isObject(std::string_view bytes) { return bytes.starts_with(llvm::ELF::ElfMagic); }

// ELFFile reports all damage as errors, where ELFObjectFile would end the process for some.
std::string disassembleObject(std::string_view bytes, const InputFlags& flags) {
  const auto file = orRefusal(llvm::object::ELFFile<Elf>::create(bytes));
  isa::Target target = targetOf(file.getHeader(), flags);
  const auto sections = orRefusal(file.sections());
  const auto contentsOf = [&](const Elf::Shdr& section) {
    return llvm::toStringRef(orRefusal(file.getSectionContents(section)));
  };
  const auto* code = std::ranges::find_if(sections, [](const Elf::Shdr& section) {
    return (section.sh_flags & llvm::ELF::SHF_EXECINSTR) != 0 && section.sh_size != 0;
  });
  if (code == sections.end()) return {};
  const auto* symbols = std::ranges::find_if(
      sections, [](const Elf::Shdr& section) { return section.sh_type == llvm::ELF::SHT_SYMTAB; });
  if (symbols == sections.end()) return disassembleBytes(contentsOf(*code), target, flags);

  const llvm::StringRef names = orRefusal(file.getStringTableForSymtab(*symbols));
  std::vector<output::Remark> remarks;
  for (const Elf::Sym& symbol : orRefusal(file.symbols(symbols))) {
    if (symbol.isUndefined() || symbol.st_shndx >= sections.size()) continue;
    const Elf::Shdr& section = sections[symbol.st_shndx];
    const llvm::StringRef name = orRefusal(symbol.getName(names));
    const uint64_t offset = symbol.st_value - section.sh_addr;
    if (symbol.getType() == llvm::ELF::STT_FUNC && &section == code) {
      llvm::raw_string_ostream text(remarks.emplace_back(offset).text);
      llvm::printEscapedString(name, text);
    } else if (name.ends_with(".kd")) {
      const llvm::StringRef stored = contentsOf(section).substr(offset);
      abi::KernelDescriptor descriptor{};
      if (stored.size() < sizeof(descriptor)) continue;
      std::memcpy(&descriptor, stored.data(), sizeof(descriptor));
      if (abi::properties::kWave32.get(descriptor.properties) == 0) target.waveSize = 64;
    }
  }
  std::ranges::sort(remarks, {}, [](const auto& r) { return std::tie(r.offset, r.text); });
  return disassembleBytes(contentsOf(*code), target, flags, remarks);
}

std::string disassembleFile(const std::string& path, const InputFlags& flags) {
  const std::unique_ptr<llvm::MemoryBuffer> buffer = readFile(path);
  if (isObject(buffer->getBuffer())) return disassembleObject(buffer->getBuffer(), flags);
  if (flags.cpu.empty())
    fail(ErrorKind::InvalidInput, "raw code does not name its chip; give -mcpu");
  return disassembleBytes(buffer->getBuffer(), isa::Target(isa::chipNamed(flags.cpu)), flags);
}

}  // namespace gcnc::tools
