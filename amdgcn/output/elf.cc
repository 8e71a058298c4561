// Gathers every section but the code in the scratch arena, then lays the file out and fills it.
#include "gcnc/amdgcn/output/elf.h"

#include <elf.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstring>

#include "gcnc/amdgcn/isa/print.h"
#include "gcnc/amdgcn/output/metadata.h"
#include "gcnc/support/bits.h"

namespace gcnc::output {
namespace {

static_assert(std::endian::native == std::endian::little, "records are copied as they lie");

constexpr uint8_t kOsAbis[] = {ELFOSABI_NONE, 64, 66, 65};  // by Os
constexpr uint32_t kXnackFlags[] = {0x200, 0x300, 0x100};   // by isa::Xnack
constexpr uint32_t kAnySramEccFlag = 0x400;
constexpr uint32_t kMetadataNoteType = 32;
constexpr char kNoteOwner[] = "AMDGPU";
constexpr uint32_t kAbsoluteLowRelocation = 1;
constexpr uint32_t kRelative64Relocation = 5;
constexpr uint32_t kNopWord = 0xbf800000;

enum SectionId : uint8_t {
  kStrings,
  kText,
  kSymbols,
  kStackNote,
  kTextRelocations,  // from here on, an empty section is left out
  kConfig,
  kDescriptors,
  kDescriptorRelocations,
  kNote,
  kSectionIdCount,
};

struct SectionKind {
  std::string_view name;
  uint32_t type;
  uint32_t flags;
  uint32_t align;
  uint32_t entryBytes = 0;
};

constexpr SectionKind kSectionKinds[kSectionIdCount] = {
    {".strtab", SHT_STRTAB, 0, 1},
    {".text", SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR, isa::Image::kAlignment},
    {".symtab", SHT_SYMTAB, 0, 8, sizeof(Elf64_Sym)},
    {".note.GNU-stack", SHT_PROGBITS, 0, 1},
    {".rela.text", SHT_RELA, SHF_INFO_LINK, 8, sizeof(Elf64_Rela)},
    {".AMDGPU.config", SHT_PROGBITS, 0, 1},
    {".rodata", SHT_PROGBITS, SHF_ALLOC, sizeof(abi::KernelDescriptor)},
    {".rela.rodata", SHT_RELA, SHF_INFO_LINK, 8, sizeof(Elf64_Rela)},
    {".note", SHT_NOTE, SHF_ALLOC, 4},
};

template <typename T>
std::span<const uint8_t> bytesOf(const T& items) {
  return {reinterpret_cast<const uint8_t*>(items.data()), items.size() * sizeof(items[0])};
}

class ElfWriter {
 public:
  ElfWriter(const CodeObject& object, Arena& scratch)
      : object_(object),
        strings_(scratch, 256),
        symbols_(scratch, 2 * object.functions.size() + 3),
        textRelocations_(scratch),
        config_(scratch),
        descriptors_(scratch),
        descriptorRelocations_(scratch),
        note_(scratch) {}

  std::vector<uint8_t> write() {
    strings_.push_back(0);
    symbols_.push_back({});
    for (const abi::PassContext* function : object_.functions) addFunction(*function);
    if (object_.os == Os::Amdhsa) addMetadata();
    numberSections();
    return layOut();
  }

 private:
  uint32_t addString(std::string_view text, std::string_view suffix = {}) {
    const uint32_t offset = strings_.size();
    strings_.append(text);
    strings_.append(suffix);
    strings_.push_back(0);
    return offset;
  }

  // `section` is a SectionId until numberSections() has run, or zero if the symbol is undefined.
  uint32_t addSymbol(uint32_t name, uint8_t type, uint16_t section, uint64_t value, uint64_t size,
                     uint8_t binding = STB_GLOBAL, uint8_t visibility = STV_DEFAULT) {
    symbols_.push_back({name, static_cast<uint8_t>(ELF64_ST_INFO(binding, type)), visibility,
                        section, value, size});
    return symbols_.size() - 1;
  }

  static uint8_t bindingOf(const ir::Function& fn) {
    return fn.attributes.isWeak ? STB_WEAK : STB_GLOBAL;
  }

  uint32_t scratchSymbol(isa::Fixup fixup) {
    const bool isHigh = fixup == isa::Fixup::ScratchAddressHigh;
    uint32_t& symbol = scratchSymbols_[isHigh];
    if (symbol == 0) {
      const uint32_t name = addString(isHigh ? isa::kScratchHighSymbol : isa::kScratchLowSymbol);
      symbol = addSymbol(name, STT_NOTYPE, SHN_UNDEF, 0, 0);
    }
    return symbol;
  }

  void addFunction(const abi::PassContext& function) {
    const uint64_t start = alignUp(textBytes_, isa::Image::kAlignment);
    textBytes_ = start + bytesOf(function.image.words).size();
    const bool isKernel = object_.describes(function);
    // A descriptor can point at its code only if no other module can take the symbol over.
    const uint8_t unlessHidden = isKernel ? STV_PROTECTED : STV_DEFAULT;
    const uint32_t symbol = addSymbol(addString(function.fn.name), STT_FUNC, kText, start,
                                      function.image.codeBytes, bindingOf(function.fn),
                                      function.fn.attributes.isHidden ? STV_HIDDEN : unlessHidden);
    for (const isa::Relocation relocation : function.image.relocations) {
      if (relocation.kind == isa::Fixup::ConstantData) continue;
      textRelocations_.push_back(
          {start + relocation.offset,
           ELF64_R_INFO(scratchSymbol(relocation.kind), kAbsoluteLowRelocation), 0});
    }
    if (isKernel) addDescriptor(function, symbol);
    if (object_.os != Os::Amdhsa) config_.append(ConfigWords(function).words());
  }

  void addDescriptor(const abi::PassContext& kernel, uint32_t codeSymbol) {
    constexpr int64_t kField = offsetof(abi::KernelDescriptor, entryOffset);
    const uint64_t start = bytesOf(descriptors_).size();
    descriptors_.push_back(abi::describeKernel(kernel.frame, kernel.config, object_.target));
    addSymbol(addString(kernel.fn.name, kDescriptorSuffix), STT_OBJECT, kDescriptors, start,
              sizeof(abi::KernelDescriptor), bindingOf(kernel.fn),
              kernel.fn.attributes.isHidden ? STV_HIDDEN : STV_DEFAULT);
    descriptorRelocations_.push_back(
        {start + kField, ELF64_R_INFO(codeSymbol, kRelative64Relocation), kField});
  }

  void addMetadata() {
    constexpr size_t kUsualBytesPerKernel = 2048;
    constexpr size_t kHeaderBytes = sizeof(Elf64_Nhdr) + alignUp(sizeof(kNoteOwner), 4);
    note_.reserve(kUsualBytesPerKernel * object_.functions.size());
    note_.resize(kHeaderBytes);
    writeMetadataMsgpack(object_, note_);
    const Elf64_Nhdr header{sizeof(kNoteOwner), static_cast<uint32_t>(note_.size() - kHeaderBytes),
                            kMetadataNoteType};
    std::memcpy(note_.data(), &header, sizeof(header));
    std::memcpy(note_.data() + sizeof(header), kNoteOwner, sizeof(kNoteOwner));
    note_.resize(alignUp(note_.size(), 4));
  }

  // Empty for the code, which stays in the functions' images.
  std::span<const uint8_t> contents(unsigned id) const {
    switch (id) {
      case kStrings: return bytesOf(strings_);
      case kSymbols: return bytesOf(symbols_);
      case kTextRelocations: return bytesOf(textRelocations_);
      case kConfig: return bytesOf(config_);
      case kDescriptors: return bytesOf(descriptors_);
      case kDescriptorRelocations: return bytesOf(descriptorRelocations_);
      case kNote: return bytesOf(note_);
      default: return {};
    }
  }

  void numberSections() {
    for (unsigned id = 0; id < kSectionIdCount; ++id) {
      if (id >= kTextRelocations && contents(id).empty()) continue;
      const SectionKind& kind = kSectionKinds[id];
      numbers_[id] = sectionCount_;
      headers_[sectionCount_++] = {.sh_name = addString(kind.name),
                                   .sh_type = kind.type,
                                   .sh_flags = kind.flags,
                                   .sh_addralign = kind.align,
                                   .sh_entsize = kind.entryBytes};
    }
    for (Elf64_Sym& symbol : symbols_) {
      if (symbol.st_shndx != SHN_UNDEF) symbol.st_shndx = numbers_[symbol.st_shndx];
    }
    link(kSymbols, kStrings, 1);  // the first global symbol
    link(kTextRelocations, kSymbols, numbers_[kText]);
    link(kDescriptorRelocations, kSymbols, numbers_[kDescriptors]);
  }

  void link(SectionId id, SectionId other, uint32_t info) {
    if (numbers_[id] == 0) return;
    headers_[numbers_[id]].sh_link = numbers_[other];
    headers_[numbers_[id]].sh_info = info;
  }

  Elf64_Ehdr fileHeader(uint64_t headersOffset) const {
    const isa::Target& target = object_.target;
    uint32_t flags = target.chip->elfMach;
    if (target.has(isa::Feature::Xnack)) flags |= kXnackFlags[static_cast<unsigned>(target.xnack)];
    if (target.has(isa::Feature::SramEcc)) flags |= kAnySramEccFlag;
    const uint8_t abiVersion = object_.os == Os::Amdhsa ? kCodeObjectVersion - 2 : 0;
    return {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT,
                        kOsAbis[static_cast<unsigned>(object_.os)], abiVersion},
            .e_type = ET_REL,
            .e_machine = EM_AMDGPU,
            .e_version = EV_CURRENT,
            .e_shoff = headersOffset,
            .e_flags = flags,
            .e_ehsize = sizeof(Elf64_Ehdr),
            .e_shentsize = sizeof(Elf64_Shdr),
            .e_shnum = sectionCount_,
            .e_shstrndx = numbers_[kStrings]};
  }

  // Assemblers fill the gaps between functions with s_nop.
  void copyCode(uint8_t* text) const {
    size_t end = 0;
    for (const abi::PassContext* function : object_.functions) {
      for (; end % isa::Image::kAlignment != 0; end += sizeof(kNopWord)) {
        std::memcpy(text + end, &kNopWord, sizeof(kNopWord));
      }
      const std::span<const uint8_t> image = bytesOf(function->image.words);
      std::copy(image.begin(), image.end(), text + end);
      end += image.size();
    }
  }

  std::vector<uint8_t> layOut() {
    uint64_t end = sizeof(Elf64_Ehdr);
    for (unsigned id = 0; id < kSectionIdCount; ++id) {
      if (numbers_[id] == 0) continue;
      Elf64_Shdr& header = headers_[numbers_[id]];
      header.sh_offset = (end + header.sh_addralign - 1) & -header.sh_addralign;
      header.sh_size = id == kText ? textBytes_ : contents(id).size();
      end = header.sh_offset + header.sh_size;
    }
    const Elf64_Ehdr header = fileHeader(alignUp(end, alignof(Elf64_Shdr)));
    const size_t headersBytes = sectionCount_ * sizeof(Elf64_Shdr);

    std::vector<uint8_t> file(header.e_shoff + headersBytes);
    std::memcpy(file.data(), &header, sizeof(header));
    for (unsigned id = 0; id < kSectionIdCount; ++id) {
      const std::span<const uint8_t> bytes = contents(id);
      std::copy(bytes.begin(), bytes.end(), file.data() + headers_[numbers_[id]].sh_offset);
    }
    copyCode(file.data() + headers_[numbers_[kText]].sh_offset);
    std::memcpy(file.data() + header.e_shoff, headers_.data(), headersBytes);
    return file;
  }

  const CodeObject& object_;
  Vec<char> strings_;
  Vec<Elf64_Sym> symbols_;
  Vec<Elf64_Rela> textRelocations_;
  Vec<uint32_t> config_;
  Vec<abi::KernelDescriptor> descriptors_;
  Vec<Elf64_Rela> descriptorRelocations_;
  Vec<uint8_t> note_;
  uint64_t textBytes_ = 0;
  std::array<uint32_t, 2> scratchSymbols_{};
  std::array<uint16_t, kSectionIdCount> numbers_{};  // zero for a section that is left out
  std::array<Elf64_Shdr, kSectionIdCount + 1> headers_{};
  uint16_t sectionCount_ = 1;
};

}  // namespace

std::vector<uint8_t> writeElf(const CodeObject& object, Arena& scratch) {
  checkSymbolNames(object);
  return ElfWriter(object, scratch).write();
}

}  // namespace gcnc::output
