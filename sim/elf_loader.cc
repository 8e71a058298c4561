// Links a relocatable amdhsa object at the program region's address, and finds its kernels.
#include <elf.h>

#include <algorithm>
#include <cstring>

#include "gcnc/sim/code.h"
#include "gcnc/support/bits.h"

namespace gcnc::sim {
namespace {

enum RelocationType : uint32_t {
  kAbs32Low = 1,
  kAbs32High = 2,
  kAbs64 = 3,
  kRel32 = 4,
  kRel64 = 5,
  kGotRel32Low = 8,
  kGotRel32High = 9,
  kRel32Low = 10,
  kRel32High = 11,
};

constexpr uint8_t kAmdhsaAbi = 64;
constexpr uint32_t kMachineMask = 0xff;
constexpr uint32_t kXnackMask = 0x300;
constexpr uint32_t kXnackOff = 0x200;
constexpr uint64_t kSectionAlignment = 256;
constexpr uint64_t kMaxProgramBytes = 1 << 28;
constexpr uint64_t kNotLoaded = ~uint64_t{0};
constexpr std::string_view kDescriptorSuffix = ".kd";

template <typename Byte>
std::span<Byte> slice(std::span<Byte> bytes, uint64_t offset, uint64_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset) stop("the ELF object is damaged");
  return bytes.subspan(offset, size);
}

template <typename T>
T readAt(std::span<const uint8_t> bytes, uint64_t offset) {
  T value;
  std::memcpy(&value, slice(bytes, offset, sizeof(T)).data(), sizeof(T));
  return value;
}

isa::Target targetOf(const Elf64_Ehdr& header) {
  if (std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_machine != EM_AMDGPU ||
      header.e_ident[EI_OSABI] != kAmdhsaAbi || header.e_type != ET_REL) {
    stop("not a relocatable amdhsa ELF object; compile with -mtriple=amdgcn-amd-amdhsa");
  }
  const uint32_t machine = header.e_flags & kMachineMask;
  for (const isa::ChipInfo& chip : isa::kChips) {
    if (chip.elfMach != machine) continue;
    isa::Target target(chip);
    if ((header.e_flags & kXnackMask) == kXnackOff) target.xnack = isa::Xnack::Off;
    return target;
  }
  stop("the object is for chip number {:#x}, which is not one of gfx6 to gfx10.3", machine);
}

class Loader {
 public:
  explicit Loader(std::span<const uint8_t> elf)
      : elf_(elf), header_(readAt<Elf64_Ehdr>(elf, 0)), code_(targetOf(header_)) {}

  Code load() {
    placeSections(true);
    const auto textBytes = static_cast<uint32_t>(code_.bytes.size());
    placeSections(false);
    for (unsigned i = 0; i < header_.e_shnum; ++i) {
      if (section(i).sh_type == SHT_RELA) relocate(section(i));
    }
    for (unsigned i = 0; i < header_.e_shnum; ++i) {
      if (section(i).sh_type == SHT_SYMTAB) findKernels(section(i));
    }
    code_.decode(textBytes);
    return std::move(code_);
  }

 private:
  Elf64_Shdr section(uint64_t index) const {
    return readAt<Elf64_Shdr>(elf_, header_.e_shoff + index * sizeof(Elf64_Shdr));
  }
  std::span<const uint8_t> contents(const Elf64_Shdr& section) const {
    return slice(elf_, section.sh_offset, section.sh_size);
  }
  std::string_view nameOf(const Elf64_Sym& symbol, const Elf64_Shdr& table) const {
    const std::span<const uint8_t> names = contents(section(table.sh_link));
    const auto* name = reinterpret_cast<const char*>(slice(names, symbol.st_name, 1).data());
    return {name, strnlen(name, names.size() - symbol.st_name)};
  }
  uint64_t placeOf(uint64_t section) const {
    return section < places_.size() ? places_[section] : kNotLoaded;
  }
  uint64_t offsetOf(const Elf64_Sym& symbol, const Elf64_Shdr& table) const {
    if (placeOf(symbol.st_shndx) == kNotLoaded) {
      stop("the object does not define '{}'", nameOf(symbol, table));
    }
    return placeOf(symbol.st_shndx) + symbol.st_value;
  }

  uint64_t append(uint64_t size, uint64_t alignment) {
    const uint64_t offset = alignUp(code_.bytes.size(), alignment);
    if (size > kMaxProgramBytes || offset + size > kMaxProgramBytes) {
      stop("the object needs more than {} bytes", kMaxProgramBytes);
    }
    code_.bytes.resize(offset + size);
    return offset;
  }
  void patch(uint64_t offset, uint64_t value, size_t size) {
    std::memcpy(slice(std::span(code_.bytes), offset, size).data(), &value, size);
  }

  void placeSections(bool executable) {
    places_.resize(header_.e_shnum, kNotLoaded);
    for (unsigned i = 0; i < header_.e_shnum; ++i) {
      const Elf64_Shdr placed = section(i);
      if ((placed.sh_flags & SHF_ALLOC) == 0 || placed.sh_type == SHT_NOTE ||
          ((placed.sh_flags & SHF_EXECINSTR) != 0) != executable) {
        continue;
      }
      places_[i] = append(placed.sh_size, kSectionAlignment);
      if ((placed.sh_flags & SHF_WRITE) != 0) code_.hasWritableData = true;
      if (placed.sh_type != SHT_NOBITS) {
        std::ranges::copy(contents(placed), code_.bytes.data() + places_[i]);
      }
    }
  }

  // The offset of the global offset table's entry for `address`.
  uint64_t tableEntry(uint64_t address) {
    for (uint64_t entry : tableEntries_) {
      if (readAt<uint64_t>(code_.bytes, entry) == address) return entry;
    }
    tableEntries_.push_back(append(8, 8));
    patch(tableEntries_.back(), address, 8);
    return tableEntries_.back();
  }

  void relocate(const Elf64_Shdr& relocations) {
    if (placeOf(relocations.sh_info) == kNotLoaded) return;
    const Elf64_Shdr table = section(relocations.sh_link);
    for (uint64_t at = 0; at < relocations.sh_size; at += sizeof(Elf64_Rela)) {
      const auto row = readAt<Elf64_Rela>(contents(relocations), at);
      const auto symbol =
          readAt<Elf64_Sym>(contents(table), ELF64_R_SYM(row.r_info) * sizeof(Elf64_Sym));
      const uint64_t type = ELF64_R_TYPE(row.r_info);
      const uint64_t place = placeOf(relocations.sh_info) + row.r_offset;
      uint64_t offset = offsetOf(symbol, table);
      if (type == kGotRel32Low || type == kGotRel32High) {
        offset = tableEntry(addressOf(Region::Program) + offset);
      }
      offset += static_cast<uint64_t>(row.r_addend);
      const uint64_t absolute = addressOf(Region::Program) + offset;
      switch (type) {
        case kAbs32Low: patch(place, absolute, 4); break;
        case kAbs32High: patch(place, absolute >> 32, 4); break;
        case kAbs64: patch(place, absolute, 8); break;
        case kRel32:
        case kRel32Low:
        case kGotRel32Low: patch(place, offset - place, 4); break;
        case kRel32High:
        case kGotRel32High: patch(place, (offset - place) >> 32, 4); break;
        case kRel64: patch(place, offset - place, 8); break;
        default: stop("relocation type {} is not supported", type);
      }
    }
  }

  void findKernels(const Elf64_Shdr& table) {
    for (uint64_t at = 0; at < table.sh_size; at += sizeof(Elf64_Sym)) {
      const auto symbol = readAt<Elf64_Sym>(contents(table), at);
      std::string_view name = nameOf(symbol, table);
      if (ELF64_ST_TYPE(symbol.st_info) != STT_OBJECT || !name.ends_with(kDescriptorSuffix)) {
        continue;
      }
      name.remove_suffix(kDescriptorSuffix.size());
      const uint64_t offset = offsetOf(symbol, table);
      const auto descriptor = readAt<abi::KernelDescriptor>(code_.bytes, offset);
      code_.entries.push_back({
          .name = std::string(name),
          .offset = static_cast<uint32_t>(offset + static_cast<uint64_t>(descriptor.entryOffset)),
          .descriptor = descriptor,
          .userSgprs = abi::rsrc2::kUserSgprCount.get(descriptor.rsrc2),
      });
      // The bytes of an instruction do not say how wide its lane masks are.
      const uint8_t waveSize = abi::properties::kWave32.get(descriptor.properties) != 0 ? 32 : 64;
      if (code_.entries.size() > 1 && waveSize != code_.target.waveSize) {
        stop("the kernels of one object must have the same wave size");
      }
      code_.target.waveSize = waveSize;
    }
  }

  std::span<const uint8_t> elf_;
  Elf64_Ehdr header_;
  Code code_;
  std::vector<uint64_t> places_;  // of each section in code_.bytes
  std::vector<uint64_t> tableEntries_;
};

}  // namespace

Code loadElf(std::span<const uint8_t> elf) { return Loader(elf).load(); }

}  // namespace gcnc::sim
