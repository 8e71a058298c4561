#include "gcnc/frontend/mir/statement.h"

#include <absl/strings/ascii.h>
#include <absl/strings/charconv.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "gcnc/amdgcn/isa/constants.h"
#include "gcnc/ir/verifier.h"
#include "gcnc/support/bits.h"

namespace gcnc::mir {
namespace {

using ir::Op;

// LLVM's other names for our operations.
constexpr std::pair<std::string_view, Op> kAliases[] = {
    {"G_FCONSTANT", Op::Constant},
    {"IMPLICIT_DEF", Op::Undef},
    {"PHI", Op::Phi},
    {"G_CONCAT_VECTORS", Op::Merge},
    {"G_FNEARBYINT", Op::FRint},
    {"G_INTRINSIC_ROUNDEVEN", Op::FRint},
};

constexpr std::pair<std::string_view, isa::Form> kFormSuffixes[] = {
    {"_e32", isa::Form::Native},
    {"_e64", isa::Form::Vop3},
    {"_sdwa", isa::Form::Sdwa},
    {"_dpp", isa::Form::Dpp},
};

// They speak of liveness and allocation, which we work out ourselves.
constexpr std::string_view kIgnoredOperandFlags[] = {"killed", "dead", "renamable",
                                                     "early-clobber"};
constexpr std::string_view kIgnoredFlags[] = {"nofpexcept", "frame-setup", "frame-destroy"};

// The bits of `number` as a float of 16 or 32 bits, unless it has no exact form there.
std::optional<uint32_t> narrowExactly(double number, unsigned bits) {
  const int fractionBits = bits == 16 ? 10 : 23;
  const int bias = bits == 16 ? 15 : 127;
  const uint32_t sign = std::signbit(number) ? 1U << (bits - 1) : 0;
  if (!std::isfinite(number)) {
    const uint64_t fraction = std::bit_cast<uint64_t>(number) & lowBits(52);
    if ((fraction & lowBits(52 - fractionBits)) != 0) return std::nullopt;
    return sign | (2 * bias + 1) << fractionBits | fraction >> (52 - fractionBits);
  }
  const int exponent = std::max(std::ilogb(number), 1 - bias);
  const double significand = std::ldexp(std::abs(number), fractionBits - exponent);
  if (exponent > bias || significand != std::floor(significand)) return std::nullopt;
  return sign | (((exponent + bias - 1) << fractionBits) + static_cast<uint32_t>(significand));
}

class StatementParser {
 public:
  StatementParser(Scanner& in, const ir::Function& fn, const ModuleNames& names)
      : in_(in), fn_(fn), names_(names) {}

  Statement run() {
    out_.line = in_.line();
    skipOperandFlags();
    if (in_.peek() == '%' || in_.peek() == '$') {
      do {
        out_.results.push_back(registerOperand());
      } while (in_.accept(","));
      in_.expect("=");
    }
    std::vector<std::string_view> flags;
    while (absl::ascii_islower(in_.peek())) flags.push_back(in_.word());
    parseOpcode();
    for (const std::string_view flag : flags) {
      const std::optional<unsigned> bit = indexOf(flagWordsOf(out_.op), flag);
      if (bit) out_.flags |= 1U << *bit;
      if (!bit && !indexOf(kIgnoredFlags, flag))
        in_.fail("'{}' is not a flag of this instruction", flag);
    }
    isGeneric(out_.op) ? parseGenericOperands() : parseMachineOperands();
    if (in_.accept("::")) parseMemoryOperands();
    return std::move(out_);
  }

 private:
  void parseOpcode() {
    if (in_.peekWord().empty()) in_.failExpecting("an instruction");
    std::string_view name = in_.word();
    if (name == "G_INTRINSIC" || name == "G_INTRINSIC_W_SIDE_EFFECTS") {
      for (const std::string_view token : {"intrinsic", "(", "@"}) in_.expect(token);
      name = in_.word();
      in_.expect(")");
      if (!name.starts_with("llvm.") || !names_.operations.contains(name))
        in_.fail("intrinsic '{}' is not supported", name);
      needsComma_ = true;
    }
    if (name.starts_with(kAtomicRmwPrefix)) {
      if (const auto op = enumNamed<AtomicOp>(name.substr(kAtomicRmwPrefix.size()))) {
        out_.op = Op::AtomicRmw;
        out_.aux = ir::MemoryAccess{.atomicOp = *op}.toAux();
        return;
      }
    }
    const auto generic = names_.operations.find(name);
    if (generic == names_.operations.end()) return parseMachineOpcode(name);
    out_.op = generic->second;
    if (hasMemoryOperand(out_.op)) out_.aux = ir::MemoryAccess{}.toAux();
  }

  void parseMachineOpcode(std::string_view name) {
    std::string_view stem = name;
    isa::Form form = isa::Form::Native;
    for (const auto& [suffix, itsForm] : kFormSuffixes) {
      if (!name.ends_with(suffix)) continue;
      stem.remove_suffix(suffix.size());
      form = itsForm;
    }
    const std::optional<isa::Opcode> opcode = isa::opcodeNamed(stem);
    if (!opcode || (stem != name && !isa::infoOf(*opcode).isValu()))
      in_.fail("instruction '{}' is not supported", name);
    if (isa::infoOf(*opcode).format == isa::Format::Vop3) form = isa::Form::Native;
    out_.op = abi::toOp(*opcode);
    out_.flags = static_cast<uint16_t>(form);
  }

  bool nextOperand() {
    if (in_.atEndOfLine() || in_.startsWith("::")) return false;
    if (std::exchange(needsComma_, true)) in_.expect(",");
    return true;
  }

  void skipOperandFlags() {
    while (indexOf(kIgnoredOperandFlags, in_.peekWord())) in_.word();
  }

  NamedOperand registerOperand() {
    skipOperandFlags();
    if (in_.peek() == '$') {
      const isa::Reg reg = in_.physicalRegister();
      return {reg.isNone() ? ir::Operand() : abi::physical(reg)};
    }
    if (!in_.accept("%") || in_.peekWord().empty()) in_.failExpecting("an operand");
    NamedOperand value{.name = in_.word()};
    if (!in_.startsWith("::") && in_.accept(":")) value.kind = in_.word();
    if (in_.accept("(")) {
      value.type = in_.type();
      in_.expect(")");
    }
    if (in_.acceptWord("in")) {
      if (!fn_.hasLoweredConvention && fn_.stage != ir::Stage::Selected)
        in_.fail("a value has a fixed register only where 'conventionLowered' is true");
      value.operand.reg = in_.physicalRegister().bits();
    }
    return value;
  }

  bool atNumber() { return absl::ascii_isdigit(in_.peek()) || in_.peek() == '-'; }

  void parseGenericOperands() {
    parseAux();
    unsigned immediates = 0;
    while (nextOperand()) {
      if (in_.startsWith("%bb.")) {
        out_.blocks.push_back(parseLabel(in_, "%bb."));
      } else if (!atNumber()) {
        out_.operands.push_back(registerOperand());
      } else if (fn_.stage == ir::Stage::Selected) {
        out_.operands.push_back({machineConstant(1)});
      } else if (hasMemoryOperand(out_.op) && out_.operands.size() == 3) {
        in_.integer(0, 1);  // LLVM says whether a copy is a tail call
      } else {
        auto bits = static_cast<uint32_t>(in_.integer(INT32_MIN, UINT32_MAX));
        // LLVM prints a true i1 as -1.
        if (ir::immediateLimit(out_.op, immediates++) == 1 && bits == UINT32_MAX) bits = 1;
        out_.operands.push_back({ir::Operand::immediate(bits)});
      }
    }
  }

  template <typename Predicate>
  uint64_t predicate(std::string_view keyword) {
    in_.expect(keyword);
    in_.expect("(");
    const auto value = in_.enumerator<Predicate>("a predicate");
    in_.expect(")");
    return static_cast<uint64_t>(value);
  }

  uint32_t symbol(const ModuleNames::Table& table, std::string_view what) {
    in_.expect("@");
    if (absl::ascii_isdigit(in_.peek())) return in_.integer<uint32_t>();
    const std::string name = in_.name();
    const auto found = table.find(name);
    if (found == table.end()) in_.fail("there is no {} '{}'", what, name);
    if (found->second == ModuleNames::kAmbiguous)
      in_.fail("more than one {} is named '{}'", what, name);
    return found->second;
  }

  void parseAux() {
    switch (out_.op) {
      case Op::Constant: parseConstant(); break;
      case Op::Argument:
      case Op::ReadVariable:
      case Op::WriteVariable: out_.aux = in_.integer<uint32_t>(); break;
      case Op::FrameIndex: out_.aux = parseLabel(in_, "%stack."); break;
      case Op::GlobalValue:
        out_.aux =
            fn_.hasLoweredConvention ? in_.integer<uint32_t>() : symbol(names_.globals, "global");
        break;
      case Op::Call: out_.aux = symbol(names_.functions, "function"); break;
      case Op::ICmp: out_.aux = predicate<IntPredicate>("intpred"); break;
      case Op::FCmp: out_.aux = predicate<FloatPredicate>("floatpred"); break;
      case Op::BrCond:
        if (fn_.stage != ir::Stage::Selected || !in_.acceptWord("negated")) return;
        out_.aux = 1;
        break;
      case Op::Fence:
        if (atNumber()) parseNumberedFence();
        break;
      default: return;
    }
    needsComma_ = true;
  }

  // LLVM's numbers. Those of the narrower scopes vary from file to file, so all count as the
  // widest.
  void parseNumberedFence() {
    constexpr int kLlvmAcquire = 4;
    ir::MemoryAccess access;
    access.ordering = static_cast<Ordering>(in_.integer(kLlvmAcquire, kLlvmAcquire + 3) -
                                            kLlvmAcquire + static_cast<int>(Ordering::Acquire));
    in_.expect(",");
    if (in_.integer<uint8_t>() == 0) access.scope = Scope::Invocation;
    out_.aux = access.toAux();
  }

  void parseConstant() {
    const unsigned floatBits = in_.acceptWord("half")     ? 16
                               : in_.acceptWord("float")  ? 32
                               : in_.acceptWord("double") ? 64
                                                          : 0;
    if (floatBits == 0 && !in_.accept("i")) in_.failExpecting("a type such as i32 or float");
    out_.constantBits = floatBits != 0 ? floatBits : in_.integer(1, Type::kMaxElementBits);
    out_.constantWords.resize(std::max<size_t>(divideUp(out_.constantBits, 32), 2));
    if (in_.acceptWord("true")) {
      out_.constantWords[0] = 1;
    } else if (floatBits == 0 || in_.startsWith("0xH")) {
      if (!in_.acceptWord("false")) parseDigits(out_.constantBits);
    } else {
      parseFloat();
    }
  }

  // Both the signed and the unsigned range of `bits` are taken.
  void parseDigits(unsigned bits) {
    std::vector<uint32_t>& words = out_.constantWords;
    const auto multiplyAdd = [&](uint64_t factor, uint64_t carry) {
      for (uint32_t& word : words) {
        carry += word * factor;
        word = static_cast<uint32_t>(carry);
        carry >>= 32;
      }
      return carry;
    };
    const bool isNegative = in_.accept("-");
    const unsigned base = in_.accept("0xH") || in_.accept("0x") ? 16 : 10;
    const std::string_view digits = in_.peekWord();
    if (digits.empty() ||
        !std::ranges::all_of(digits, base == 16 ? absl::ascii_isxdigit : absl::ascii_isdigit))
      in_.failExpecting("a number");
    bool overflows = false;
    for (const char c : in_.word())
      overflows |= multiplyAdd(base, c <= '9' ? c - '0' : absl::ascii_tolower(c) - 'a' + 10) != 0;
    for (unsigned i = 0; i < words.size(); ++i)
      overflows |= words[i] > lowBits(bits - std::min(bits, 32 * i));
    if (overflows) in_.fail("the constant does not fit in {} bits", bits);
    if (!isNegative) return;
    for (uint32_t& word : words) word = ~word;
    multiplyAdd(1, 1);
  }

  // As in LLVM, hexadecimal digits are those of a double, and the number must be exact.
  void parseFloat() {
    std::vector<uint32_t>& words = out_.constantWords;
    double number = 0;
    if (in_.startsWith("0x")) {
      parseDigits(64);
      number = std::bit_cast<double>(uint64_t{words[1]} << 32 | words[0]);
    } else {
      const std::string_view text = in_.peekWord();
      const absl::from_chars_result result =
          absl::from_chars(text.data(), text.data() + text.size(), number);
      if (result.ec != std::errc() || result.ptr != text.data() + text.size())
        in_.failExpecting("a number");
      in_.word();
    }
    auto bits = std::bit_cast<uint64_t>(number);
    if (out_.constantBits < 64) {
      const std::optional<uint32_t> narrow = narrowExactly(number, out_.constantBits);
      if (!narrow) in_.fail("the constant is not exact in {} bits", out_.constantBits);
      bits = *narrow;
    }
    words = {static_cast<uint32_t>(bits), static_cast<uint32_t>(bits >> 32)};
  }

  // A small decimal number is an inline constant, and any other a literal.
  ir::Operand machineConstant(unsigned dwords) {
    if (const std::optional<unsigned> index = indexOf(inlineFloatWords(), in_.peekWord())) {
      in_.word();
      return abi::physical({isa::kFirstFloatCode + *index, dwords});
    }
    const bool isDecimal = !in_.startsWith("0x");
    const int64_t number = in_.integer(INT32_MIN, UINT32_MAX);
    if (isDecimal && number >= -16 && number <= 64)
      return abi::physical(isa::Reg::integer(static_cast<int>(number), dwords));
    return ir::Operand::immediate(static_cast<uint32_t>(number));
  }

  void parseMachineOperands() {
    const isa::OpcodeInfo& info = isa::infoOf(abi::toOpcode(out_.op));
    isa::Modifiers mods;
    if (info.format == isa::Format::Sopp && nextOperand())
      mods.imm = static_cast<int32_t>(in_.integer(INT16_MIN, UINT16_MAX));
    std::vector<NamedOperand> keptAlive;
    while (nextOperand()) {
      const auto field = std::ranges::find(modifierFields(), in_.peekWord(), &ModifierField::name);
      if (field != modifierFields().end()) {
        in_.word();
        in_.expect("(");
        const auto value = in_.integer<int32_t>();
        field->set(mods, value);
        if (field->get(mods) != value) in_.fail("{} does not fit in '{}'", value, field->name);
        in_.expect(")");
      } else if (in_.acceptWord("implicit") || in_.acceptWord("implicit-def")) {
        skipOperandFlags();
        if (in_.accept("$")) {
          in_.word();  // the opcode says which registers are implied
        } else {
          keptAlive.push_back(registerOperand());
        }
      } else {
        const size_t slot = out_.operands.size();
        const unsigned dwords =
            slot < info.srcCount ? std::max(dwordsOf(info.src[slot].kind, 2), 1U) : 1;
        out_.operands.push_back(atNumber() ? NamedOperand{machineConstant(dwords)}
                                           : registerOperand());
      }
    }
    const bool isExact =
        out_.operands.size() == info.srcCount && out_.results.size() == info.dstCount;
    if (out_.operands.size() > info.srcCount || (!isExact && fn_.stage != ir::Stage::Selected))
      in_.fail("the instruction needs {} results and {} operands", info.dstCount, info.srcCount);
    if (!keptAlive.empty()) out_.operands.resize(info.srcCount);
    out_.operands.insert(out_.operands.end(), keptAlive.begin(), keptAlive.end());
    out_.aux = abi::toAux(mods);
  }

  void parseMemoryOperands() {
    if (isGeneric(out_.op) && !hasMemoryOperand(out_.op))
      in_.fail("the instruction takes no memory operand");
    auto access = std::bit_cast<ir::MemoryAccess>(out_.aux);
    unsigned alignLog2 = UINT8_MAX;
    do {
      in_.expect("(");
      parseAccessWords(access);
      alignLog2 = std::min(alignLog2, parseAccessDetails(access));
      in_.expect(")");
    } while (in_.accept(","));
    access.alignLog2 = alignLog2;
    if (isGeneric(out_.op)) out_.aux = access.toAux();
  }

  void parseAccessWords(ir::MemoryAccess& access) {
    while (true) {
      if (in_.acceptWord("volatile")) {
        access.isVolatile = 1;
      } else if (in_.acceptWord("non-temporal")) {
        access.isNonTemporal = 1;
      } else if (in_.acceptWord("dereferenceable")) {
        access.isSpeculatable = 1;
      } else if (in_.acceptWord("invariant")) {
        access.isUnclobbered = 1;
      } else if (isResourceOp(out_.op) && parseResourceWord(access)) {
        continue;
      } else if (in_.acceptWord("syncscope")) {
        parseScope(access);
      } else if (in_.acceptWord("unordered")) {
        addOrdering(access, Ordering::Relaxed);
      } else if (enumNamed<Ordering>(in_.peekWord())) {
        addOrdering(access, in_.enumerator<Ordering>("an ordering"));
      } else if (!in_.acceptWord("load") && !in_.acceptWord("store")) {
        return;
      }
    }
  }

  bool parseResourceWord(ir::MemoryAccess& access) {
    const auto withArgument = [&](std::string_view word, auto parse) {
      if (!in_.acceptWord(word)) return false;
      in_.expect("(");
      parse();
      in_.expect(")");
      return true;
    };
    if (in_.acceptWord("non-uniform")) {
      access.isNonUniform = 1;
    } else if (in_.acceptWord("indexed")) {
      access.isIndexed = 1;
    } else if (in_.acceptWord("swizzled")) {
      access.isSwizzled = 1;
    } else {
      return withArgument("cache", [&] { access.cacheBits = in_.integer(0, 7); }) ||
             withArgument("bytes", [&] { access.narrowBytes = in_.integer(1, 2); }) ||
             withArgument("operation",
                          [&] { access.atomicOp = in_.enumerator<AtomicOp>("an operation"); });
    }
    return true;
  }

  // A compare-and-swap has two, and we keep one that is as strong as both.
  static void addOrdering(ir::MemoryAccess& access, Ordering ordering) {
    const auto [weaker, stronger] = std::minmax(access.ordering, ordering);
    const bool combines = weaker == Ordering::Acquire && stronger == Ordering::Release;
    access.ordering = combines ? Ordering::AcquireRelease : stronger;
  }

  void parseScope(ir::MemoryAccess& access) {
    in_.expect("(");
    const std::string name = in_.name();
    std::string_view stem = name;
    if (stem.ends_with(kOwnSpaceSuffix)) {
      access.ordersOwnSpaceOnly = 1;
      stem.remove_suffix(std::min(kOwnSpaceSuffix.size() + 1, stem.size()));
    }
    const std::optional<Scope> scope = enumNamed<Scope>(stem);
    if (!scope) in_.fail("'{}' is not a scope", name);
    access.scope = *scope;
    in_.expect(")");
  }

  // Returns the alignment's logarithm.
  unsigned parseAccessDetails(ir::MemoryAccess& access) {
    if (in_.accept("(")) {
      out_.memoryBytes = in_.type().bytes();
      in_.expect(")");
    } else if (atNumber()) {
      out_.memoryBytes = in_.integer(1, UINT32_MAX);
    }
    const bool isSized = out_.memoryBytes != 0 && out_.op < Op::Fence;
    unsigned alignLog2 = isSized ? std::countr_zero(out_.memoryBytes) : 0;
    const std::string_view next = in_.peekWord();
    if (next == "from" || next == "into" || next == "on" || next == "unknown-size") in_.skipItem();
    while (in_.accept(",")) {
      if (in_.acceptWord("align")) {
        const auto align = static_cast<uint64_t>(in_.integer(1, int64_t{1} << 32));
        if (!std::has_single_bit(align)) in_.fail("the alignment is not a power of two");
        alignLog2 = std::countr_zero(align);
      } else if (in_.acceptWord("addrspace")) {
        const AddressSpace space = in_.addressSpace();
        if (!std::exchange(out_.hasAddressSpace, true)) access.space = space;
      } else if (in_.acceptWord("basealign") || in_.peek() == '!') {
        in_.skipItem();
      } else {
        in_.failExpecting("align or addrspace");
      }
    }
    return alignLog2;
  }

  Scanner& in_;
  const ir::Function& fn_;
  const ModuleNames& names_;
  Statement out_;
  bool needsComma_ = false;
};

void addName(ModuleNames::Table& table, std::string_view name, uint32_t index) {
  const auto [entry, isNew] = table.emplace(name, index);
  if (!isNew) entry->second = ModuleNames::kAmbiguous;
}

}  // namespace

ModuleNames::ModuleNames(const ir::Module& module)
    : operations(std::begin(kAliases), std::end(kAliases)) {
  for (uint32_t i = 0; i < module.functions.size(); ++i)
    addName(functions, module.functions[i]->name, i);
  for (uint32_t i = 0; i < module.globals.size(); ++i) addName(globals, module.globals[i].name, i);
  for (unsigned i = 0; i < ir::kGenericOpCount; ++i)
    operations.emplace(spellingOf(static_cast<Op>(i)), static_cast<Op>(i));
}

Statement parseStatement(Scanner& in, const ir::Function& fn, const ModuleNames& names) {
  return StatementParser(in, fn, names).run();
}

uint32_t parseLabel(Scanner& in, std::string_view prefix) {
  in.expect(prefix);
  const std::string_view label = in.peekWord();
  const std::string_view digits = label.substr(0, label.find('.'));
  constexpr size_t kMaxDigits = 9;
  if (digits.empty() || digits.size() > kMaxDigits ||
      !std::ranges::all_of(digits, absl::ascii_isdigit))
    in.failExpecting("a number");
  in.word();
  return Scanner(digits).integer<uint32_t>();
}

}  // namespace gcnc::mir
