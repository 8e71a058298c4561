// A chip with the settings that code is compiled for, and the limits that follow from them.
#pragma once

#include <cstdint>
#include <string_view>

#include "gcnc/amdgcn/isa/chips.h"
#include "gcnc/amdgcn/isa/opcode.h"

namespace gcnc::isa {

// Both throw an Unsupported error that lists the chips that we have.
const ChipInfo& chipInfo(Chip chip);
const ChipInfo& chipNamed(std::string_view name);

enum class Xnack : uint8_t { Off, On, Any };

// The immediate offsets that an instruction can hold, in bytes.
struct OffsetRange {
  constexpr bool contains(int64_t offset) const {
    return offset >= min && offset <= max && (offset & (step - 1)) == 0;
  }

  int32_t min = 0;
  int32_t max = 0;
  int32_t step = 1;
};

struct Target {
  // Settings start as LLVM's: wave32 and WGP mode from gfx10, and code that is right with XNACK
  // on or off.
  explicit constexpr Target(const ChipInfo& row)
      : chip(&row),
        features(row.features | kGens[static_cast<unsigned>(row.gen)].features),
        gen(row.gen),
        waveSize(has(Feature::Wave32) ? 32 : 64),
        xnack(has(Feature::Xnack) ? Xnack::Any : Xnack::Off),
        wgpMode(gen >= Gen::Gfx10) {}
  explicit Target(Chip id) : Target(chipInfo(id)) {}

  constexpr bool has(Feature feature) const { return features.has(feature); }
  bool has(Opcode opcode) const {
    const OpcodeInfo& info = infoOf(opcode);
    return info.existsOn(gen) && has(info.feature);
  }
  constexpr const GenInfo& limits() const { return kGens[static_cast<unsigned>(gen)]; }

  constexpr unsigned maskDwords() const { return waveSize / 32; }
  // Whether a memory instruction may run again, so that it must not overwrite its own address.
  constexpr bool mayReplay() const { return xnack != Xnack::Off; }
  // How many distinct SGPRs and literals one vector instruction can read.
  unsigned constantBusLimit(Opcode opcode) const {
    return gen >= Gen::Gfx10 && !infoOf(opcode).has(kShift64) ? 2 : 1;
  }
  constexpr bool hasVop3Literals() const { return gen >= Gen::Gfx10; }
  // For the DS opcodes with two offsets, the range of each.
  OffsetRange offsetRange(Opcode opcode) const;

  // Occupancy, in waves for each SIMD. SGPR counts include extraSgprs().
  constexpr unsigned maxWaves() const { return limits().wavesPerSimd; }
  constexpr unsigned vgprGranule() const { return limits().vgprGranule * (64 / waveSize); }
  // The unit of the VGPR count in the program's resource register.
  constexpr unsigned vgprEncodingGranule() const { return waveSize == 32 ? 8 : 4; }
  // VCC, the XNACK mask and the flat scratch base, which are allocated above the named SGPRs.
  unsigned extraSgprs(bool usesVcc, bool usesFlatScratch) const;
  unsigned wavesForVgprs(unsigned vgprs) const;
  unsigned wavesForSgprs(unsigned sgprs) const;
  unsigned wavesForLds(uint32_t ldsBytes, unsigned workgroupSize) const;
  // The occupancy below which one workgroup does not fit.
  unsigned wavesForWorkgroup(unsigned workgroupSize) const;
  unsigned maxVgprsForWaves(unsigned waves) const;
  // The SGPRs that code can name, after `extra` are set aside.
  unsigned maxSgprsForWaves(unsigned waves, unsigned extra) const;

  const ChipInfo* chip;
  FeatureSet features;
  Gen gen;
  uint8_t waveSize;
  Xnack xnack;
  bool wgpMode;
};

}  // namespace gcnc::isa
