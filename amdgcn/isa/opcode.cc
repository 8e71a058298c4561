#include "gcnc/amdgcn/isa/opcode.h"

#include <algorithm>
#include <initializer_list>

namespace gcnc::isa {
namespace {

// The notation of opcodes.def.
namespace rows {

using enum OperandKind;
using enum Opcode;

constexpr int no = -1;  // NOLINT(readability-identifier-naming): keeps the columns narrow
constexpr int kOnlyVop3 = 1 << 12;
constexpr int e64(int number) { return kOnlyVop3 | number; }

struct Operand {
  // NOLINTNEXTLINE(google-explicit-constructor): lets a bare kind stand in a row
  constexpr Operand(OperandKind kind, Place place = Place::None) : slot{kind, place} {}
  Slot slot;
};
constexpr Operand vgpr(OperandKind kind) { return {kind, Place::Vgpr}; }
constexpr Operand sgpr(OperandKind kind) { return {kind, Place::Sgpr}; }
constexpr Operand scalar(OperandKind kind) { return {kind, Place::Scalar}; }
constexpr Operand literal(OperandKind kind) { return {kind, Place::Literal}; }

// Traits are the OpcodeFlag bits, with these above them.
constexpr uint64_t kCommutes = 1ULL << 38;
constexpr uint64_t kIgnoresExec = 1ULL << 39;
constexpr unsigned kBytesShift = 40;
constexpr unsigned kFeatureShift = 47;
constexpr unsigned kSwappedShift = 52;
constexpr uint64_t loads(uint64_t bytes) { return kLoads | bytes << kBytesShift; }
constexpr uint64_t stores(uint64_t bytes) { return kStores | bytes << kBytesShift; }
constexpr uint64_t atomic(uint64_t bytes) { return kAtomic | bytes << kBytesShift; }
constexpr uint64_t needs(Feature feature) {
  return static_cast<uint64_t>(feature) << kFeatureShift;
}
constexpr uint64_t swaps(Opcode other) {
  return (static_cast<uint64_t>(other) + 1) << kSwappedShift;
}
using Feature::Dot, Feature::FmaMix, Feature::Fmac32, Feature::MadMix, Feature::Xnor;

constexpr Slot placed(Slot slot, Place usual) {
  if (!slot.exists() || slot.place != Place::None) return slot;
  return {slot.kind, slot.kind == Mask ? Place::Sgpr : usual};
}

constexpr Place usualSourcePlace(const OpcodeInfo& info) {
  if (info.format == Format::Sopk || info.isSmem()) return Place::Sgpr;
  if (info.isSalu()) return Place::Scalar;
  return info.isValu() ? Place::Any : Place::Vgpr;
}

constexpr OpcodeInfo row(Opcode opcode, Format format, std::initializer_list<Operand> results,
                         std::initializer_list<Operand> sources, std::initializer_list<int> numbers,
                         uint64_t traits) {
  OpcodeInfo info{.flags = traits & (kCommutes - 1), .format = format};
  const bool isScalar = info.isSalu() || info.isSmem();
  if (!isScalar && (traits & kIgnoresExec) == 0) info.flags |= kReadsExec;
  info.accessBytes = traits >> kBytesShift & 0x7f;
  info.feature = static_cast<Feature>(traits >> kFeatureShift & 0x1f);
  if ((traits & kCommutes) != 0) info.swapped = opcode;
  if (traits >> kSwappedShift != 0)
    info.swapped = static_cast<Opcode>((traits >> kSwappedShift) - 1);

  const Place resultPlace = isScalar ? Place::Sgpr : Place::Vgpr;
  const Place sourcePlace = usualSourcePlace(info);
  for (Operand result : results) info.dst[info.dstCount++] = placed(result.slot, resultPlace);
  for (Operand source : sources) info.src[info.srcCount++] = placed(source.slot, sourcePlace);
  if (info.has(kTied)) info.src[info.tiedSource()].place = resultPlace;

  Encoding* encoding = info.encodings.data();
  for (int number : numbers) {
    // Absent ones are written too: g++ 12 loses the default of an element that is skipped.
    const Format own = number == no ? Format::None : number >= kOnlyVop3 ? Format::Vop3 : format;
    encoding->number = number == no ? 0 : number & (kOnlyVop3 - 1);
    encoding->format = static_cast<uint16_t>(own);
    ++encoding;
  }
  return info;
}

// One constant for each row keeps every evaluation far below the compilers' limits.
#define GCNC_LIST(...) {__VA_ARGS__}
#define GCNC_OPCODE(name, format, results, sources, numbers, traits) \
  constexpr OpcodeInfo k##name =                                     \
      row(name, Format::format, GCNC_LIST results, GCNC_LIST sources, GCNC_LIST numbers, traits);
#include "gcnc/amdgcn/isa/opcodes.def"
#undef GCNC_OPCODE
#undef GCNC_LIST

}  // namespace rows

using enum Opcode;

struct Renaming {
  Opcode opcode;
  Gen first;
  Gen last;
  std::string_view mnemonic;
};

// clang-format off
constexpr Renaming kRenamings[] = {
  {V_ADD_CO_U32,     Gen::Gfx6,  Gen::Gfx7,    "v_add_i32"},
  {V_SUB_CO_U32,     Gen::Gfx6,  Gen::Gfx7,    "v_sub_i32"},
  {V_SUBREV_CO_U32,  Gen::Gfx6,  Gen::Gfx7,    "v_subrev_i32"},
  {V_ADD_CO_U32,     Gen::Gfx8,  Gen::Gfx8,    "v_add_u32"},
  {V_SUB_CO_U32,     Gen::Gfx8,  Gen::Gfx8,    "v_sub_u32"},
  {V_SUBREV_CO_U32,  Gen::Gfx8,  Gen::Gfx8,    "v_subrev_u32"},
  {V_ADDC_CO_U32,    Gen::Gfx6,  Gen::Gfx8,    "v_addc_u32"},
  {V_SUBB_CO_U32,    Gen::Gfx6,  Gen::Gfx8,    "v_subb_u32"},
  {V_SUBBREV_CO_U32, Gen::Gfx6,  Gen::Gfx8,    "v_subbrev_u32"},
  {V_ADDC_CO_U32,    Gen::Gfx10, Gen::Gfx10_3, "v_add_co_ci_u32"},
  {V_SUBB_CO_U32,    Gen::Gfx10, Gen::Gfx10_3, "v_sub_co_ci_u32"},
  {V_SUBBREV_CO_U32, Gen::Gfx10, Gen::Gfx10_3, "v_subrev_co_ci_u32"},
  {V_ADD_U32,        Gen::Gfx10, Gen::Gfx10_3, "v_add_nc_u32"},
  {V_SUB_U32,        Gen::Gfx10, Gen::Gfx10_3, "v_sub_nc_u32"},
  {V_SUBREV_U32,     Gen::Gfx10, Gen::Gfx10_3, "v_subrev_nc_u32"},
  {V_ADD_I32,        Gen::Gfx10, Gen::Gfx10_3, "v_add_nc_i32"},
  {V_SUB_I32,        Gen::Gfx10, Gen::Gfx10_3, "v_sub_nc_i32"},
  {V_ADD_U16,        Gen::Gfx10, Gen::Gfx10_3, "v_add_nc_u16"},
  {V_SUB_U16,        Gen::Gfx10, Gen::Gfx10_3, "v_sub_nc_u16"},
  {V_ADD_I16,        Gen::Gfx10, Gen::Gfx10_3, "v_add_nc_i16"},
  {V_SUB_I16,        Gen::Gfx10, Gen::Gfx10_3, "v_sub_nc_i16"},
};
// clang-format on

constexpr char toLower(char c) {
  return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}

// Held in place, so that loading the library relocates nothing.
struct Name {
  template <size_t N>
  // NOLINTNEXTLINE(google-explicit-constructor): lets a string stand for a row
  constexpr Name(const char (&upper)[N]) : length(N - 1) {
    for (size_t i = 0; i < length; ++i) text[i] = toLower(upper[i]);
  }

  char text[31] = {};
  uint8_t length;
};

constexpr Name kNames[] = {
#define GCNC_OPCODE(name, ...) #name,
#include "gcnc/amdgcn/isa/opcodes.def"
#undef GCNC_OPCODE
};

constexpr Opcode after(Opcode first, unsigned distance) {
  return static_cast<Opcode>(static_cast<unsigned>(first) + distance);
}

}  // namespace

constexpr OpcodeInfo kOpcodeInfo[kOpcodeCount] = {
#define GCNC_OPCODE(name, ...) rows::k##name,
#include "gcnc/amdgcn/isa/opcodes.def"
#undef GCNC_OPCODE
};

std::string_view nameOf(Opcode opcode) {
  const Name& name = kNames[static_cast<unsigned>(opcode)];
  return {name.text, name.length};
}

std::string_view mnemonicOf(Opcode opcode, Gen gen) {
  for (const Renaming& row : kRenamings) {
    if (row.opcode == opcode && gen >= row.first && gen <= row.last) return row.mnemonic;
  }
  return nameOf(opcode);
}

std::optional<Opcode> opcodeNamed(std::string_view name) {
  for (unsigned index = 0; index < kOpcodeCount; ++index) {
    const auto opcode = static_cast<Opcode>(index);
    if (std::ranges::equal(nameOf(opcode), name, {}, {}, toLower)) return opcode;
  }
  return std::nullopt;
}

// A vector condition is a set of outcomes too: 1 less, 2 equal, 4 greater, 8 unordered.
Opcode vectorCompare(FloatPredicate predicate, unsigned bits) {
  const auto outcomes = static_cast<unsigned>(predicate);
  const unsigned condition = (outcomes & 8) | (outcomes & 3) << 1 | (outcomes & 4) >> 2;
  return after(bits == 16 ? V_CMP_F_F16 : bits == 32 ? V_CMP_F_F32 : V_CMP_F_F64, condition);
}

Opcode vectorCompare(IntPredicate predicate, unsigned bits) {
  constexpr uint8_t kConditions[] = {2, 5, 4, 6, 1, 3, 4, 6, 1, 3};
  constexpr Opcode kFirst[2][3] = {{V_CMP_F_U16, V_CMP_F_U32, V_CMP_F_U64},
                                   {V_CMP_F_I16, V_CMP_F_I32, V_CMP_F_I64}};
  return after(kFirst[predicate >= IntPredicate::Sgt][bits / 32],
               kConditions[static_cast<unsigned>(predicate)]);
}

Opcode scalarCompare(IntPredicate predicate, unsigned bits) {
  constexpr Opcode kOpcodes[] = {S_CMP_EQ_U32, S_CMP_LG_U32, S_CMP_GT_U32, S_CMP_GE_U32,
                                 S_CMP_LT_U32, S_CMP_LE_U32, S_CMP_GT_I32, S_CMP_GE_I32,
                                 S_CMP_LT_I32, S_CMP_LE_I32};
  if (bits == 32) return kOpcodes[static_cast<unsigned>(predicate)];
  if (bits != 64 || predicate > IntPredicate::Ne) return Invalid;
  return predicate == IntPredicate::Eq ? S_CMP_EQ_U64 : S_CMP_LG_U64;
}

}  // namespace gcnc::isa
