#include "gcnc/sim/formats.h"

#include <algorithm>
#include <cstring>

#include "gcnc/sim/floats.h"
#include "gcnc/support/bits.h"

namespace gcnc::sim {
namespace {

using enum NumberFormat;

// Sets of number formats.
constexpr unsigned bitOf(NumberFormat number) { return 1U << static_cast<unsigned>(number); }
constexpr unsigned kFixed = bitOf(Sint) * 2 - 1;
constexpr unsigned kAny = kFixed | bitOf(Float);
constexpr unsigned kWhole = bitOf(Uint) | bitOf(Sint) | bitOf(Float);

struct Layout {
  std::array<uint8_t, 4> bits;
  uint8_t numberFormats;
  uint8_t firstUnified;  // its number formats follow each other in order
  uint8_t srgbUnified = 0;
};

// clang-format off
constexpr Layout kLayouts[] = {
  {{},               0,      0},               // none
  {{8},              kFixed, 1,  128},         // X8
  {{16},             kAny,   7},               // X16
  {{8, 8},           kFixed, 14, 129},         // X8Y8
  {{32},             kWhole, 20},              // X32
  {{16, 16},         kAny,   23},              // X16Y16
  {{11, 11, 10},     kAny,   30},              // X11Y11Z10
  {{10, 11, 11},     kAny,   37},              // X10Y11Z11
  {{2, 10, 10, 10},  kFixed, 44},              // X2Y10Z10W10
  {{10, 10, 10, 2},  kFixed, 50},              // X10Y10Z10W2
  {{8, 8, 8, 8},     kFixed, 56, 130},         // X8Y8Z8W8
  {{32, 32},         kWhole, 62},              // X32Y32
  {{16, 16, 16, 16}, kAny,   65},              // X16Y16Z16W16
  {{32, 32, 32},     kWhole, 72},              // X32Y32Z32
  {{32, 32, 32, 32}, kWhole, 75},              // X32Y32Z32W32
};
// clang-format on

const Layout& layoutOf(DataFormat data) {
  const auto index = static_cast<size_t>(data);
  return kLayouts[index < std::size(kLayouts) ? index : 0];
}

bool isGammaCoded(TexelFormat format, unsigned channel) { return format.isSrgb && channel < 3; }

uint32_t fromSrgb(uint32_t coded) {
  const double x = toDouble(coded);
  return fromDouble<uint32_t>(x <= 0.04045 ? x / 12.92 : std::pow((x + 0.055) / 1.055, 2.4));
}

uint32_t toSrgb(uint32_t linear) {
  const double x = toDouble(linear);
  return fromDouble<uint32_t>(x <= 0.0031308 ? 12.92 * x : 1.055 * std::pow(x, 1 / 2.4) - 0.055);
}

// The floats of 11 and 10 bits are halves without a sign and the low bits of the fraction.
unsigned shiftToHalf(unsigned bits) { return bits == 16 ? 0 : 15 - bits; }

uint32_t unpackChannel(uint32_t raw, unsigned bits, NumberFormat number) {
  const auto asSigned = static_cast<double>(signExtend(raw, bits));
  const auto single = fromDouble<uint32_t>;
  switch (number) {
    case Unorm: return single(raw / static_cast<double>(lowBits(bits)));
    case Snorm: return single(std::max(asSigned / static_cast<double>(lowBits(bits - 1)), -1.0));
    case Uscaled: return single(raw);
    case Sscaled: return single(asSigned);
    case Uint: return raw;
    case Sint: return static_cast<uint32_t>(signExtend(raw, bits));
    case Float: break;
  }
  return bits == 32 ? raw : convertFloat<uint32_t>(static_cast<uint16_t>(raw << shiftToHalf(bits)));
}

uint32_t packFloat(uint32_t value, unsigned bits) {
  if (bits == 32) return value;
  if (bits == 16) return convertFloat<uint16_t>(value);
  if (isNan(value)) return UINT32_MAX;
  return signOf(value) != 0 ? 0 : doubleToHalf(toDouble(value), true) >> shiftToHalf(bits);
}

uint32_t packChannel(uint32_t value, unsigned bits, NumberFormat number) {
  const auto most = static_cast<double>(lowBits(bits));
  const auto mostSigned = static_cast<double>(lowBits(bits - 1));
  const auto fit = [](double x, double low, double high) {
    return static_cast<uint32_t>(std::llrint(std::clamp(x, low, high)));
  };
  const double x = isNan(value) ? 0 : toDouble(value);
  switch (number) {
    case Unorm: return fit(x * most, 0, most);
    case Snorm: return fit(x * mostSigned, -mostSigned, mostSigned);
    case Uscaled: return fit(x, 0, most);
    case Sscaled: return fit(x, -mostSigned - 1, mostSigned);
    case Uint: return fit(value, 0, most);
    case Sint: return fit(static_cast<int32_t>(value), -mostSigned - 1, mostSigned);
    case Float: break;
  }
  return packFloat(value, bits);
}

unsigned channelOf(Select select) { return static_cast<unsigned>(select) % 4; }

}  // namespace

bool TexelFormat::exists() const {
  const Layout& layout = layoutOf(data);
  if (isSrgb) return number == Unorm && layout.srgbUnified != 0;
  return (layout.numberFormats & bitOf(number)) != 0;
}

unsigned TexelFormat::channels() const {
  return static_cast<unsigned>(4 - std::ranges::count(layoutOf(data).bits, 0));
}

unsigned TexelFormat::bytes() const {
  const std::array<uint8_t, 4>& bits = layoutOf(data).bits;
  return (bits[0] + bits[1] + bits[2] + bits[3]) / 8;
}

// No channel lies across two dwords.
Texel TexelFormat::unpack(const uint8_t* from) const {
  std::array<uint32_t, 4> words{};
  std::memcpy(words.data(), from, bytes());
  Texel texel{0, 0, 0, one()};
  for (unsigned channel = 0, at = 0; channel < channels(); ++channel) {
    const unsigned bits = layoutOf(data).bits[channel];
    const auto raw = static_cast<uint32_t>(words[at / 32] >> at % 32 & lowBits(bits));
    texel[channel] = unpackChannel(raw, bits, number);
    if (isGammaCoded(*this, channel)) texel[channel] = fromSrgb(texel[channel]);
    at += bits;
  }
  return texel;
}

void TexelFormat::pack(const Texel& texel, uint8_t* to) const {
  std::array<uint32_t, 4> words{};
  for (unsigned channel = 0, at = 0; channel < channels(); ++channel) {
    const unsigned bits = layoutOf(data).bits[channel];
    const uint32_t value = isGammaCoded(*this, channel) ? toSrgb(texel[channel]) : texel[channel];
    const uint32_t raw = packChannel(value, bits, number);
    words[at / 32] |= (raw & lowBits(bits)) << at % 32;
    at += bits;
  }
  std::memcpy(to, words.data(), bytes());
}

Texel TexelFormat::toHalves(const Texel& texel, bool inPairs) const {
  Texel registers{};
  for (unsigned n = 0; n < texel.size(); ++n) {
    const uint32_t half = isInteger() ? texel[n] & 0xffff : convertFloat<uint16_t>(texel[n]);
    registers[inPairs ? n / 2 : n] |= inPairs ? half << n % 2 * 16 : half;
  }
  return registers;
}

Texel TexelFormat::fromHalves(const Texel& registers, bool inPairs) const {
  Texel texel{};
  for (unsigned n = 0; n < texel.size(); ++n) {
    const auto half =
        static_cast<uint16_t>(inPairs ? registers[n / 2] >> n % 2 * 16 : registers[n]);
    texel[n] = number == NumberFormat::Sint ? static_cast<uint32_t>(signExtend(half, 16))
               : isInteger()                ? half
                                            : convertFloat<uint32_t>(half);
  }
  return texel;
}

unsigned TexelFormat::unified() const {
  if (!exists()) return 0;
  const Layout& layout = layoutOf(data);
  if (isSrgb) return layout.srgbUnified;
  return layout.firstUnified + std::popcount(layout.numberFormats & (bitOf(number) - 1));
}

TexelFormat TexelFormat::fromUnified(unsigned value) {
  for (size_t data = 0; data < std::size(kLayouts); ++data) {
    for (NumberFormat number : {Unorm, Snorm, Uscaled, Sscaled, Uint, Sint, Float}) {
      const TexelFormat format{static_cast<DataFormat>(data), number};
      if (format.unified() == value) return format;
    }
    if (kLayouts[data].srgbUnified == value) return {static_cast<DataFormat>(data), Unorm, true};
  }
  return {};
}

Swizzle Swizzle::of(TexelFormat format) {
  Swizzle swizzle;
  for (unsigned i = format.channels(); i < 4; ++i) {
    swizzle.selects[i] = i == 3 ? Select::One : Select::Zero;
  }
  return swizzle;
}

Texel Swizzle::apply(const Texel& channels, TexelFormat format) const {
  Texel registers{};
  for (unsigned i = 0; i < 4; ++i) {
    if (selects[i] == Select::One) registers[i] = format.one();
    if (selects[i] >= Select::R) registers[i] = channels[channelOf(selects[i])];
  }
  return registers;
}

Texel Swizzle::undo(const Texel& registers) const {
  Texel channels{};
  for (unsigned i = 4; i-- > 0;) {
    if (selects[i] >= Select::R) channels[channelOf(selects[i])] = registers[i];
  }
  return channels;
}

}  // namespace gcnc::sim
