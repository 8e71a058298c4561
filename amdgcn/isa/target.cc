#include "gcnc/amdgcn/isa/target.h"

#include <algorithm>
#include <string>

#include "gcnc/amdgcn/isa/reg.h"
#include "gcnc/support/bits.h"
#include "gcnc/support/error.h"

namespace gcnc::isa {
namespace {

constexpr uint32_t kLdsBytesPerCu = 65536;
constexpr unsigned kBarriersPerCu = 16;

[[noreturn]] void refuseChip(std::string_view name) {
  std::string supported;
  for (const ChipInfo& row : kChips) {
    supported.append(supported.empty() ? "" : ", ").append(row.name);
    for (std::string_view alias : row.aliases) {
      if (!alias.empty()) supported.append("/").append(alias);
    }
  }
  fail(ErrorKind::Unsupported, "unsupported chip '{}'; use one of {}", name, supported);
}

// The SIMDs that the waves of one workgroup can spread over.
unsigned simdsPerWorkgroup(const Target& target) {
  return target.gen >= Gen::Gfx10 && !target.wgpMode ? 2 : 4;
}

unsigned vgprPool(const Target& target) {
  return target.limits().vgprPool * (64 / target.waveSize);
}

OffsetRange scalarOffsetRange(Gen gen, bool isBuffer) {
  switch (gen) {
    case Gen::Gfx6: return {0, 255 * 4, 4};
    case Gen::Gfx7: return {0, INT32_MAX - 3, 4};  // past gfx6's range it takes a literal
    case Gen::Gfx8: return {0, 0xfffff};
    default: return {isBuffer ? 0 : -0x100000, 0xfffff};
  }
}

}  // namespace

const ChipInfo& chipInfo(Chip chip) {
  for (const ChipInfo& row : kChips) {
    if (row.chip == chip) return row;
  }
  refuseChip(fmt::format("gfx{:x}", static_cast<unsigned>(chip)));
}

const ChipInfo& chipNamed(std::string_view name) {
  for (const ChipInfo& row : kChips) {
    const bool isAlias = !name.empty() && std::ranges::count(row.aliases, name) != 0;
    if (row.name == name || isAlias) return row;
  }
  refuseChip(name);
}

OffsetRange Target::offsetRange(Opcode opcode) const {
  const OpcodeInfo& info = infoOf(opcode);
  const int32_t flatMax = gen >= Gen::Gfx10 ? 2047 : 4095;
  switch (info.format) {
    case Format::Smem: return scalarOffsetRange(gen, info.src[0].kind == OperandKind::B128);
    case Format::Ds: {
      if (!info.has(kTwoOffsets)) return {0, 0xffff};
      const int32_t step = info.accessBytes * (info.has(kStride64) ? 64 : 1);
      return {0, 255 * step, step};
    }
    case Format::Mubuf:
    case Format::Mtbuf: return {0, 4095};
    case Format::Flat: return {0, gen < Gen::Gfx9 || has(Feature::FlatOffsetBug) ? 0 : flatMax};
    case Format::Global: return {-flatMax - 1, flatMax};
    case Format::Scratch: {
      const bool avoidsNegative =
          has(Feature::NegativeScratchOffsetBug) || has(Feature::NegativeUnalignedScratchOffsetBug);
      return {avoidsNegative ? 0 : -flatMax - 1, flatMax};
    }
    default: return {};
  }
}

unsigned Target::extraSgprs(bool usesVcc, bool usesFlatScratch) const {
  const unsigned forVcc = usesVcc ? 2 : 0;
  if (gen >= Gen::Gfx10) return forVcc;
  if (usesFlatScratch) return gen >= Gen::Gfx8 ? 6 : 4;
  return mayReplay() ? 4 : forVcc;
}

unsigned Target::wavesForVgprs(unsigned vgprs) const {
  return std::min<unsigned>(maxWaves(),
                            vgprPool(*this) / alignUp(std::max(vgprs, 1U), vgprGranule()));
}

unsigned Target::wavesForSgprs(unsigned sgprs) const {
  if (limits().sgprPool == 0) return maxWaves();
  if (has(Feature::SgprInitBug)) sgprs = kSgprInitBugCount;
  const unsigned allocated = alignUp(std::max(sgprs, 1U), limits().sgprGranule);
  return std::min(maxWaves(), limits().sgprPool / allocated);
}

unsigned Target::wavesForLds(uint32_t ldsBytes, unsigned workgroupSize) const {
  const unsigned computeUnits = gen >= Gen::Gfx10 && wgpMode ? 2 : 1;
  const unsigned simds = simdsPerWorkgroup(*this);
  const unsigned wavesPerGroup = divideUp(std::max(workgroupSize, 1U), waveSize);
  unsigned groups = maxWaves() * simds / wavesPerGroup;
  if (wavesPerGroup > 1) groups = std::min(groups, kBarriersPerCu * computeUnits);
  if (ldsBytes != 0) {
    groups = std::min<unsigned>(
        groups, kLdsBytesPerCu * computeUnits / alignUp(ldsBytes, limits().ldsGranule));
  }
  return std::clamp<unsigned>(divideUp(uint64_t{groups} * wavesPerGroup, simds), 1, maxWaves());
}

unsigned Target::wavesForWorkgroup(unsigned workgroupSize) const {
  return divideUp(divideUp(std::max(workgroupSize, 1U), waveSize), simdsPerWorkgroup(*this));
}

unsigned Target::maxVgprsForWaves(unsigned waves) const {
  const unsigned share = vgprPool(*this) / std::clamp(waves, 1U, maxWaves());
  return std::min(kVgprCount, share & ~(vgprGranule() - 1));
}

unsigned Target::maxSgprsForWaves(unsigned waves, unsigned extra) const {
  const GenInfo& row = limits();
  if (row.sgprPool == 0) return row.addressableSgprs;
  if (has(Feature::SgprInitBug)) return kSgprInitBugCount - extra;
  unsigned share = row.sgprPool / std::clamp(waves, 1U, maxWaves()) & ~(row.sgprGranule - 1U);
  // Before gfx8, assemblers count the extra registers among the addressable ones.
  if (gen < Gen::Gfx8) share = std::min<unsigned>(share, row.addressableSgprs);
  return std::min<unsigned>(row.addressableSgprs, share - extra);
}

}  // namespace gcnc::isa
