#include "gcnc/frontend/mir/spelling.h"

#include <absl/strings/numbers.h>
#include <fmt/core.h>

#include <algorithm>

namespace gcnc::mir {
namespace {

using isa::Reg;

constexpr std::string_view kIntPredicates[] = {"eq",  "ne",  "ugt", "uge", "ult",
                                               "ule", "sgt", "sge", "slt", "sle"};
constexpr std::string_view kFloatPredicates[] = {"false", "oeq", "ogt", "oge", "olt", "ole",
                                                 "one",   "ord", "uno", "ueq", "ugt", "uge",
                                                 "ult",   "ule", "une", "true"};
constexpr std::string_view kOrderings[] = {"not_atomic", "monotonic", "acquire",
                                           "release",    "acq_rel",   "seq_cst"};
constexpr std::string_view kScopes[] = {"singlethread", "wavefront", "workgroup", "agent", ""};
constexpr std::string_view kAtomicOps[] = {
    "XCHG",     "ADD",  "SUB",  "AND",  "NAND",      "OR",        "XOR",
    "MAX",      "MIN",  "UMAX", "UMIN", "UINC_WRAP", "UDEC_WRAP", "USUB_COND",
    "USUB_SAT", "FADD", "FSUB", "FMAX", "FMIN",      "FMAXIMUM",  "FMINIMUM"};
constexpr std::string_view kBanks[] = {"_", "sgpr", "vgpr", "vcc"};
constexpr std::string_view kConventions[] = {"kernel", "compute", "vertex", "pixel", "callable"};
constexpr std::string_view kExtensions[] = {"none", "zero", "sign"};
constexpr std::string_view kGenericFlags[] = {
    "nuw", "nsw",  "exact",    "disjoint", "inbounds", "nnan",    "ninf",
    "nsz", "arcp", "contract", "afn",      "reassoc",  "relaxed", "mode-dependent"};
// The form, in the first two bits, is a suffix of the opcode.
constexpr std::string_view kMachineFlags[] = {
    "", "", "whole-wave", "constant-data", "ordered", "unclobbered"};
constexpr std::string_view kInlineFloats[] = {"0.5",  "-0.5", "1.0",  "-1.0",      "2.0",
                                              "-2.0", "4.0",  "-4.0", "0.15915494"};

struct NamedRegister {
  std::string_view name;
  Reg reg;
};

constexpr NamedRegister kNamedRegisters[] = {
    {"noreg", Reg::none()},
    {"vcc", Reg::vcc(2)},
    {"vcc_lo", Reg::vcc(1)},
    {"vcc_hi", Reg::vcc(2).dword(1)},
    {"exec", Reg::exec(2)},
    {"exec_lo", Reg::exec(1)},
    {"exec_hi", Reg::exec(2).dword(1)},
    {"m0", Reg::m0()},
    {"scc", Reg::scc()},
    {"sgpr_null", Reg::null()},
    {"sgpr_null64", Reg::null(2)},
    {"flat_scr", Reg(isa::kFlatScratchCode, 2)},
    {"flat_scr_lo", Reg(isa::kFlatScratchCode, 1)},
    {"flat_scr_hi", Reg(isa::kFlatScratchCode + 1, 1)},
};

// A bit field has no member pointer.
#define GCNC_MODIFIER(member)                                                   \
  ModifierField {                                                               \
    #member, [](const isa::Modifiers& mods) -> int32_t { return mods.member; }, \
        [](isa::Modifiers& mods, int32_t value) { mods.member = value; }        \
  }
constexpr ModifierField kModifierFields[] = {
    GCNC_MODIFIER(imm),     GCNC_MODIFIER(neg),  GCNC_MODIFIER(abs),   GCNC_MODIFIER(opSel),
    GCNC_MODIFIER(opSelHi), GCNC_MODIFIER(omod), GCNC_MODIFIER(clamp), GCNC_MODIFIER(glc),
    GCNC_MODIFIER(slc),     GCNC_MODIFIER(dlc),  GCNC_MODIFIER(offen), GCNC_MODIFIER(idxen),
    GCNC_MODIFIER(addr64),  GCNC_MODIFIER(gds),  GCNC_MODIFIER(tfe),
};
#undef GCNC_MODIFIER

}  // namespace

Words wordsOf(IntPredicate) { return kIntPredicates; }
Words wordsOf(FloatPredicate) { return kFloatPredicates; }
Words wordsOf(Ordering) { return kOrderings; }
Words wordsOf(Scope) { return kScopes; }
Words wordsOf(AtomicOp) { return kAtomicOps; }
Words wordsOf(Bank) { return kBanks; }
Words wordsOf(ir::Convention) { return kConventions; }
Words wordsOf(ir::Extension) { return kExtensions; }
Words flagWordsOf(ir::Op op) { return isGeneric(op) ? Words(kGenericFlags) : Words(kMachineFlags); }
Words inlineFloatWords() { return kInlineFloats; }
std::span<const ModifierField> modifierFields() { return kModifierFields; }

std::optional<unsigned> indexOf(Words words, std::string_view word) {
  const auto found = std::ranges::find(words, word);
  return found != words.end() ? std::optional<unsigned>(found - words.begin()) : std::nullopt;
}

std::string registerName(Reg reg) {
  for (const NamedRegister& named : kNamedRegisters) {
    if (named.reg == reg) return std::string(named.name);
  }
  if (!reg.isVgpr() && !reg.isSgpr()) return fmt::format("operand{}x{}", reg.code(), reg.dwords());
  const unsigned first = reg.code() - (reg.isVgpr() ? isa::kFirstVgprCode : 0);
  std::string name;
  for (unsigned i = 0; i < reg.dwords(); ++i)
    name += fmt::format("{}{}gpr{}", i > 0 ? "_" : "", reg.isVgpr() ? 'v' : 's', first + i);
  return name;
}

std::optional<Reg> registerNamed(std::string_view name) {
  constexpr unsigned kMaxDwords = 32;
  for (const NamedRegister& named : kNamedRegisters) {
    if (named.name == name) return named.reg;
  }
  const std::string_view prefix = name.substr(0, 4);
  const std::string_view digits = name.substr(prefix.size(), name.find('_') - prefix.size());
  const size_t dwords = std::ranges::count(name, '_') + 1;
  const bool isVector = prefix == "vgpr";
  uint32_t first = 0;
  if (!absl::SimpleAtoi(std::string(digits), &first) || dwords > kMaxDwords ||
      first + dwords > (isVector ? isa::kVgprCount : isa::kVccCode))
    return std::nullopt;
  const Reg reg = isVector ? Reg::vgpr(first, dwords) : Reg::sgpr(first, dwords);
  return registerName(reg) == name ? std::optional(reg) : std::nullopt;
}

}  // namespace gcnc::mir
