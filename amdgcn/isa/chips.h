// What each chip has, lacks and gets wrong.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <string_view>

#include "gcnc/api/chip.h"

namespace gcnc::isa {

enum class Gen : uint8_t { Gfx6, Gfx7, Gfx8, Gfx9, Gfx10, Gfx10_3 };
inline constexpr unsigned kGenCount = 6;

enum class Feature : uint8_t {
  Base,       // every chip has it
  FastFma32,  // v_fma_f32 runs at full rate
  HalfRate64,
  MadMac32,  // v_mad_f32, v_mac_f32, v_madak_f32, v_madmk_f32
  Fmac32,
  Xnor,
  MadMix,
  FmaMix,
  Dot,
  Lds16Banks,
  Xnack,  // can replay a memory access after a page fault
  SramEcc,
  Flat,
  Addr64,           // MUBUF takes a 64-bit address
  UnalignedBuffer,  // global and buffer accesses, if the driver turns the mode on
  UnalignedLds,     // likewise
  UnalignedScratch,
  UnpackedD16,  // formatted 16-bit data takes a dword for each component
  Wave32,

  // Defects.
  SgprInitBug,         // a wave must allocate exactly kSgprInitBugCount SGPRs
  DepthExportMaskBug,  // a depth export needs mask bit X
  SmemVcczBug,
  Gather4D16Bug,
  NegativeScratchOffsetBug,           // with an SGPR base
  NegativeUnalignedScratchOffsetBug,  // with a VGPR base
  VmemToScalarWriteHazard,
  SmemToVectorWriteHazard,
  VcmpxExecWarHazard,
  VcmpxPermlaneHazard,
  LdsBranchVmemWarHazard,
  NsaToVmemBug,
  NsaClauseBug,
  Offset3fBug,
  InstPrefetchBug,
  FlatOffsetBug,
  LdsMisalignedBug,  // in WGP mode
};

class FeatureSet {
 public:
  constexpr FeatureSet(std::initializer_list<Feature> features) {
    for (Feature feature : features) bits_ |= uint64_t{1} << static_cast<unsigned>(feature);
  }
  constexpr bool has(Feature feature) const {
    return (bits_ >> static_cast<unsigned>(feature) & 1) != 0;
  }
  constexpr FeatureSet operator|(FeatureSet other) const {
    other.bits_ |= bits_;
    return other;
  }

 private:
  uint64_t bits_ = 0;
};

inline constexpr unsigned kSgprInitBugCount = 96;

// What all chips of a generation share. VGPR figures are for wave64; wave32 doubles them.
struct GenInfo {
  uint16_t addressableSgprs;
  uint16_t sgprPool;  // for each SIMD; 0 if SGPRs never limit occupancy
  uint16_t sgprGranule;
  uint16_t vgprPool;
  uint16_t vgprGranule;
  uint16_t wavesPerSimd;
  uint32_t ldsBytes;  // the most that one workgroup can have
  uint32_t ldsGranule;
  FeatureSet features;
};

struct ChipInfo {
  Chip chip;
  std::string_view name;
  std::array<std::string_view, 3> aliases;
  Gen gen;
  uint8_t elfMach;
  FeatureSet features;  // beyond those of the generation
};

namespace chip_table {

using enum Feature;
using enum Gen;
using enum Chip;

// clang-format off
inline constexpr GenInfo kGens[kGenCount] = {
  // SGPRs        VGPRs   waves LDS
  {104, 512, 8,   256, 4, 10,   32768, 256,  {Base, MadMac32, Addr64, SmemVcczBug}},
  {104, 512, 8,   256, 4, 10,   65536, 512,  {Base, MadMac32, Addr64, SmemVcczBug, Flat, UnalignedBuffer}},
  {102, 800, 16,  256, 4, 10,   65536, 512,  {Base, MadMac32, Flat, UnalignedBuffer}},
  {102, 800, 16,  256, 4, 10,   65536, 512,  {Base, MadMac32, FastFma32, Flat, Xnack,
                                              UnalignedBuffer, UnalignedLds, UnalignedScratch,
                                              Gather4D16Bug, NegativeScratchOffsetBug}},
  {106, 0,   8,   512, 4, 20,   65536, 512,  {Base, MadMac32, FastFma32, Fmac32, Xnor, FmaMix, Flat, Xnack, Wave32,
                                              UnalignedBuffer, UnalignedLds, UnalignedScratch,
                                              NegativeUnalignedScratchOffsetBug, VmemToScalarWriteHazard,
                                              SmemToVectorWriteHazard, VcmpxExecWarHazard, VcmpxPermlaneHazard,
                                              LdsBranchVmemWarHazard, NsaToVmemBug, NsaClauseBug, Offset3fBug,
                                              InstPrefetchBug, FlatOffsetBug, LdsMisalignedBug}},
  {106, 0,   8,   512, 8, 16,   65536, 1024, {Base, FastFma32, Fmac32, Xnor, FmaMix, Dot, Flat, Wave32,
                                              UnalignedBuffer, UnalignedLds, UnalignedScratch}},
};

inline constexpr ChipInfo kChips[] = {
  {Gfx600,  "gfx600",  {"tahiti"},                         Gfx6,    0x20, {FastFma32, HalfRate64, DepthExportMaskBug}},
  {Gfx601,  "gfx601",  {"pitcairn", "verde"},              Gfx6,    0x21, {DepthExportMaskBug}},
  {Gfx602,  "gfx602",  {"hainan", "oland"},                Gfx6,    0x3a, {}},
  {Gfx700,  "gfx700",  {"kaveri"},                         Gfx7,    0x22, {}},
  {Gfx701,  "gfx701",  {"hawaii"},                         Gfx7,    0x23, {FastFma32, HalfRate64}},
  {Gfx702,  "gfx702",  {},                                 Gfx7,    0x24, {FastFma32, Lds16Banks}},
  {Gfx703,  "gfx703",  {"kabini", "mullins"},              Gfx7,    0x25, {Lds16Banks}},
  {Gfx704,  "gfx704",  {"bonaire"},                        Gfx7,    0x26, {}},
  {Gfx705,  "gfx705",  {},                                 Gfx7,    0x3b, {Lds16Banks}},
  {Gfx801,  "gfx801",  {"carrizo"},                        Gfx8,    0x28, {FastFma32, HalfRate64, Xnack, UnpackedD16}},
  {Gfx802,  "gfx802",  {"iceland", "tonga"},               Gfx8,    0x29, {UnpackedD16, SgprInitBug}},
  {Gfx803,  "gfx803",  {"fiji", "polaris10", "polaris11"}, Gfx8,    0x2a, {UnpackedD16}},
  {Gfx805,  "gfx805",  {"tongapro"},                       Gfx8,    0x3c, {UnpackedD16, SgprInitBug}},
  {Gfx810,  "gfx810",  {"stoney"},                         Gfx8,    0x2b, {Lds16Banks, Xnack, Gather4D16Bug}},
  {Gfx900,  "gfx900",  {},                                 Gfx9,    0x2c, {MadMix}},
  {Gfx902,  "gfx902",  {},                                 Gfx9,    0x2d, {MadMix}},
  {Gfx904,  "gfx904",  {},                                 Gfx9,    0x2e, {FmaMix}},
  {Gfx906,  "gfx906",  {},                                 Gfx9,    0x2f, {FmaMix, Fmac32, Xnor, Dot, HalfRate64, SramEcc}},
  {Gfx909,  "gfx909",  {},                                 Gfx9,    0x31, {MadMix}},
  {Gfx90c,  "gfx90c",  {},                                 Gfx9,    0x32, {MadMix}},
  {Gfx1010, "gfx1010", {},                                 Gfx10,   0x33, {}},
  {Gfx1011, "gfx1011", {},                                 Gfx10,   0x34, {Dot}},
  {Gfx1012, "gfx1012", {},                                 Gfx10,   0x35, {Dot}},
  {Gfx1013, "gfx1013", {},                                 Gfx10,   0x42, {}},
  {Gfx1030, "gfx1030", {},                                 Gfx10_3, 0x36, {}},
  {Gfx1031, "gfx1031", {},                                 Gfx10_3, 0x37, {}},
  {Gfx1032, "gfx1032", {},                                 Gfx10_3, 0x38, {}},
  {Gfx1033, "gfx1033", {},                                 Gfx10_3, 0x39, {}},
  {Gfx1034, "gfx1034", {},                                 Gfx10_3, 0x3e, {}},
  {Gfx1035, "gfx1035", {},                                 Gfx10_3, 0x3d, {}},
  {Gfx1036, "gfx1036", {},                                 Gfx10_3, 0x45, {}},
};
// clang-format on

}  // namespace chip_table

using chip_table::kChips;
using chip_table::kGens;

}  // namespace gcnc::isa
