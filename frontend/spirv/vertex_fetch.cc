// Loads the components of vertex attributes that the shader uses, and converts them to 32 bits.
#include <algorithm>
#include <bit>

#include "gcnc/frontend/spirv/translator.h"
#include "gcnc/ir/resources.h"

namespace gcnc::spirv {
namespace {

using enum DataFormat;

// A run of VkFormats that differ only in their kind of number.
struct FormatFamily {
  uint8_t first;
  uint8_t count;
  uint8_t channels;     // for 64-bit formats, dwords
  uint8_t channelBits;  // zero if they are packed in a dword
  DataFormat whole;     // FromDescriptor if the hardware has none
  bool swapsRedAndBlue = false;
};

// clang-format off
constexpr FormatFamily kFormats[] = {
    {9,   6, 1, 8,  X8},
    {16,  6, 2, 8,  X8Y8},
    {23,  6, 3, 8},
    {30,  6, 3, 8,  FromDescriptor, true},
    {37,  6, 4, 8,  X8Y8Z8W8},
    {44,  6, 4, 8,  X8Y8Z8W8, true},
    {51,  6, 4, 8,  X8Y8Z8W8},
    {58,  6, 4, 0,  X10Y10Z10W2, true},
    {64,  6, 4, 0,  X10Y10Z10W2},
    {70,  7, 1, 16, X16},
    {77,  7, 2, 16, X16Y16},
    {84,  7, 3, 16},
    {91,  7, 4, 16, X16Y16Z16W16},
    {98,  3, 1, 32}, {101, 3, 2, 32}, {104, 3, 3, 32}, {107, 3, 4, 32},
    {110, 3, 2, 32}, {113, 3, 4, 32}, {116, 3, 6, 32}, {119, 3, 8, 32},
    {122, 1, 3, 0,  X11Y11Z10},
};
// clang-format on

constexpr uint32_t kFourUints = 107;  // signed integers and floats follow
constexpr uint32_t kFirstOfTwoLocations = 116;
constexpr uint32_t kLastOfTwoLocations = 121;

// The families of six or seven start with unorm, and the shorter ones end with float.
NumberFormat numberFormatOf(const FormatFamily& family, uint32_t format) {
  const uint32_t index = format - family.first + (family.count < 6 ? 7 - family.count : 0);
  return index == 6 ? NumberFormat::Float : static_cast<NumberFormat>(index);
}

class Fetcher {
 public:
  explicit Fetcher(Translator& t) : t_(t), out_(t.out) {}

  void fetch(uint32_t location, const AttributeUse& use) {
    attribute_ = attributeAt(location, use);
    const auto family = std::ranges::find_if(kFormats, [&](const FormatFamily& row) {
      return attribute_.format - row.first < row.count;
    });
    if (family == std::end(kFormats))
      t_.unsupported("the vertex format number {} is not supported", attribute_.format);
    const NumberFormat number = numberFormatOf(*family, attribute_.format);
    std::vector<VertexAttribute>& fetched = t_.linkage.attributes;
    if (fetched.empty() || fetched.back() != attribute_) fetched.push_back(attribute_);

    const auto channelOf = [&](unsigned component) {
      if (location != attribute_.location) return component + 4;
      return family->swapsRedAndBlue && component % 2 == 0 ? 2 - component : component;
    };
    unsigned wanted = 0;
    for (unsigned n = 0; n < 4; ++n)
      wanted |= unsigned{use.components[n] && channelOf(n) < family->channels} << channelOf(n);
    std::array<Value, 8> channels{};
    if (wanted != 0) loadChannels(*family, number, wanted, channels);

    const bool isInteger = number == NumberFormat::Uint || number == NumberFormat::Sint;
    const Value one = isInteger ? out_.word(1) : out_.number(s32, 1);
    for (unsigned n = 0; n < 4; ++n) {
      if (!use.components[n]) continue;
      const Value loaded = channels[channelOf(n)];
      const Value value = loaded ? loaded : channelOf(n) == 3 ? one : out_.word(0);
      out_.redefine(out_.inst(Op::Copy, 1, {value}), 0, use.components[n]);
    }
  }

 private:
  VertexAttribute attributeAt(uint32_t location, const AttributeUse& use) {
    if (!t_.shader.attributes)
      return {location, 0, 16 * location, kFourUints + (use.isFloat ? 2 : use.isSigned ? 1 : 0)};
    for (const VertexAttribute& given : *t_.shader.attributes) {
      const bool takesTwo =
          given.format >= kFirstOfTwoLocations && given.format <= kLastOfTwoLocations;
      if (given.location == location || (takesTwo && given.location + uint64_t{1} == location))
        return given;
    }
    t_.invalid("no vertex attribute has the location {}", location);
  }

  Value elementIndex() {
    if (!attribute_.isPerInstance) {
      if (!vertexIndex_)
        vertexIndex_ = readInput(t_, {static_cast<uint32_t>(spv::BuiltIn::VertexIndex)}, s32);
      return vertexIndex_;
    }
    const Value base = t_.arguments.userSgpr(UserSgpr::Kind::BaseInstance);
    if (attribute_.divisor == 0) return base;
    Value instance = instanceId(t_);
    if (attribute_.divisor != 1) instance = out_.integer(Op::UDiv, instance, attribute_.divisor);
    return out_.integer(Op::Add, instance, base);
  }

  // Without a format, dwords are loaded as they are.
  void load(uint32_t offset, uint32_t format, std::span<Value> channels) {
    if (!descriptor_ || buffer_ != attribute_.buffer) {
      buffer_ = attribute_.buffer;
      descriptor_ = loadFromTable(t_, t_.arguments.userSgpr(UserSgpr::Kind::VertexBuffers), {},
                                  16 * buffer_, Type::vector(4, s32));
    }
    const ir::MemoryAccess access{
        .space = AddressSpace::Global, .alignLog2 = 2, .isUnclobbered = true, .isIndexed = true};
    const ir::Operand uses[] = {descriptor_, elementIndex(), out_.word(attribute_.offset + offset),
                                out_.word(0), ir::Operand::immediate(format)};
    const Value loaded = out_.emit(format != 0 ? Op::BufferLoadFormat : Op::BufferLoad,
                                   Type::vector(channels.size(), s32),
                                   std::span(uses).first(format != 0 ? 5 : 4), access.toAux());
    out_.scatter(loaded, s32, channels);
  }

  void loadChannels(const FormatFamily& family, NumberFormat number, unsigned wanted,
                    std::span<Value> channels) {
    const unsigned first = std::countr_zero(wanted);
    const unsigned end = std::bit_width(wanted);
    if (family.channelBits == 32) return load(4 * first, 0, channels.subspan(first, end - first));
    // These chips hang on an element that is not aligned as a whole, and we do not know the stride.
    const bool needsAlignment = t_.target.gen == isa::Gen::Gfx6 || t_.target.gen >= isa::Gen::Gfx10;
    if (family.channelBits != 0 && (needsAlignment || family.whole == FromDescriptor)) {
      const uint32_t format = ir::bufferFormat(family.channelBits == 8 ? X8 : X16, number);
      for (unsigned n = first; n < end; ++n) {
        if ((wanted >> n & 1) != 0)
          load(n * family.channelBits / 8, format, channels.subspan(n, 1));
      }
      return;
    }
    load(0, ir::bufferFormat(family.whole, number), channels.first(end));
    if (family.whole == X10Y10Z10W2 && end == 4 && t_.target.gen < isa::Gen::Gfx9)
      channels[3] = signedAlpha(channels[3], number);
  }

  // Most chips before gfx9 take the two bits as unsigned.
  Value signedAlpha(Value loaded, NumberFormat number) {
    if (number != NumberFormat::Snorm && number != NumberFormat::Sscaled &&
        number != NumberFormat::Sint)
      return loaded;
    Value dword;
    load(0, 0, {&dword, 1});
    const Value alpha = out_.integer(Op::AShr, dword, 30);
    if (number == NumberFormat::Sint) return alpha;
    const Real scaled = t_.real(out_.apply(Op::SIToFP, alpha));
    return number == NumberFormat::Snorm ? scaled.max(-1.0) : scaled;
  }

  Translator& t_;
  Scalars& out_;
  VertexAttribute attribute_;
  Value vertexIndex_;
  Value descriptor_;  // of the last buffer
  uint32_t buffer_ = 0;
};

}  // namespace

void fetchVertex(Translator& t, std::span<const AttributeUse> locations) {
  const auto isUsed = [](const AttributeUse& use) {
    return use.components != std::array<Value, 4>{};
  };
  t.linkage.attributes.reserve(std::ranges::count_if(locations, isUsed));
  Fetcher fetcher(t);
  for (uint32_t location = 0; location < locations.size(); ++location) {
    if (isUsed(locations[location])) fetcher.fetch(location, locations[location]);
  }
}

}  // namespace gcnc::spirv
