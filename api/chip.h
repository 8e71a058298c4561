// The chips that gcnc compiles for.
#pragma once

#include <cstdint>

namespace gcnc {

// A value is the chip's gfx number, read as hexadecimal.
enum class Chip : uint16_t {
  Gfx600 = 0x600,  // Tahiti
  Gfx601 = 0x601,  // Pitcairn, Verde
  Gfx602 = 0x602,  // Hainan, Oland
  Gfx700 = 0x700,  // Kaveri
  Gfx701 = 0x701,  // Hawaii
  Gfx702 = 0x702,
  Gfx703 = 0x703,  // Kabini, Mullins
  Gfx704 = 0x704,  // Bonaire
  Gfx705 = 0x705,
  Gfx801 = 0x801,  // Carrizo
  Gfx802 = 0x802,  // Iceland, Tonga
  Gfx803 = 0x803,  // Fiji, Polaris
  Gfx805 = 0x805,  // Tonga Pro
  Gfx810 = 0x810,  // Stoney
  Gfx900 = 0x900,
  Gfx902 = 0x902,
  Gfx904 = 0x904,
  Gfx906 = 0x906,
  Gfx909 = 0x909,
  Gfx90c = 0x90c,
  Gfx1010 = 0x1010,
  Gfx1011 = 0x1011,
  Gfx1012 = 0x1012,
  Gfx1013 = 0x1013,
  Gfx1030 = 0x1030,
  Gfx1031 = 0x1031,
  Gfx1032 = 0x1032,
  Gfx1033 = 0x1033,
  Gfx1034 = 0x1034,
  Gfx1035 = 0x1035,
  Gfx1036 = 0x1036,
};

}  // namespace gcnc
