#include "gcnc/frontend/mir/printer.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <unordered_map>
#include <vector>

#include "gcnc/amdgcn/isa/constants.h"
#include "gcnc/frontend/mir/spelling.h"
#include "gcnc/ir/diagnostic.h"
#include "gcnc/support/bits.h"

namespace gcnc::mir {
namespace {

using ir::Op;

std::string textOf(std::string_view name) {
  const auto isPlain = [](char c) { return absl::ascii_isalnum(c) || c == '_' || c == '.'; };
  if (!name.empty() && !absl::ascii_isdigit(name[0]) && std::ranges::all_of(name, isPlain))
    return std::string(name);
  std::string quoted = "\"";
  for (const char c : name) {
    const bool escapes = absl::ascii_iscntrl(c) || c == '"' || c == '\\';
    quoted += escapes ? fmt::format("\\x{:02x}", static_cast<uint8_t>(c)) : std::string(1, c);
  }
  return quoted + '"';
}
std::string textOf(bool flag) { return flag ? "true" : "false"; }
std::string textOf(std::integral auto number) { return std::to_string(number); }
std::string textOf(Type type) { return ir::nameOf(type); }
std::string textOf(AddressSpace space) { return textOf(static_cast<unsigned>(space)); }
std::string textOf(const std::array<uint16_t, 3>& size) {
  return fmt::format("[ {}, {}, {} ]", size[0], size[1], size[2]);
}
std::string textOf(std::span<const uint8_t> data) {
  return '"' + absl::BytesToHexString({reinterpret_cast<const char*>(data.data()), data.size()}) +
         '"';
}
template <typename Enum>
  requires std::is_enum_v<Enum>
std::string textOf(Enum value) {
  return std::string(wordOf(value));
}

// "key: value" for each field that differs from `usual`.
template <typename Record>
std::vector<std::string> fieldsOf(Record record, Record usual = {}) {
  std::vector<std::string> usualTexts;
  forEachField(usual,
               [&](std::string_view, const auto& value) { usualTexts.push_back(textOf(value)); });
  std::vector<std::string> fields;
  size_t index = 0;
  forEachField(record, [&](std::string_view key, const auto& value) {
    const std::string text = textOf(value);
    if (text != usualTexts[index++]) fields.push_back(fmt::format("{}: {}", key, text));
  });
  return fields;
}

template <typename Record>
std::string listOf(std::string_view key, const Vec<Record>& records) {
  if (records.empty()) return "";
  std::string text = fmt::format("{}:\n", key);
  for (uint32_t i = 0; i < records.size(); ++i) {
    text += fmt::format("  - {{ id: {}", i);
    for (const std::string& field : fieldsOf(records[i])) text += ", " + field;
    text += " }\n";
  }
  return text;
}

// A function or a global goes by its number unless its name is its own.
class Symbols {
 public:
  explicit Symbols(const ir::Module& module) : module_(module) {
    for (const ir::Function* fn : module.functions) ++functionNames_[fn->name];
    for (const ir::Global& global : module.globals) ++globalNames_[global.name];
  }

  std::string function(uint64_t index) const {
    return reference(functionNames_, module_.functions[index]->name, index);
  }
  std::string global(uint64_t index) const {
    return reference(globalNames_, module_.globals[index].name, index);
  }

 private:
  using Counts = std::unordered_map<std::string_view, unsigned>;

  static std::string reference(const Counts& counts, std::string_view name, uint64_t index) {
    return "@" + (counts.at(name) == 1 ? textOf(name) : textOf(index));
  }

  const ir::Module& module_;
  Counts functionNames_;
  Counts globalNames_;
};

class FunctionPrinter {
 public:
  FunctionPrinter(const ir::Function& fn, const Symbols& symbols, std::string& out)
      : fn_(fn), symbols_(symbols), out_(out), numbers_(fn.valueCount(), kUnnumbered) {}

  void run() {
    put("---\nname: {}\n", textOf(fn_.name));
    for (const std::string& field :
         fieldsOf(fn_.attributes, {.convention = ir::Convention::Callable}))
      put("{}\n", field);
    if (fn_.hasLoweredConvention) put("conventionLowered: true\n");
    for (unsigned i = 0; i < static_cast<unsigned>(fn_.stage); ++i)
      put("{}: true\n", kStageKeys[i]);
    out_ += listOf("parameters", fn_.parameters) + listOf("results", fn_.results) +
            listOf("variables", fn_.variables) + listOf("stack", fn_.stackObjects);
    put("body: |\n");
    numberValues();
    for (const ir::Block* block : fn_.blocks) printBlock(*block);
    put("...\n");
  }

 private:
  static constexpr uint32_t kUnnumbered = UINT32_MAX;

  template <typename... Args>
  void put(fmt::format_string<Args...> format, Args&&... args) {
    out_ += fmt::vformat(format, fmt::make_format_args(args...));
  }
  // The next operand.
  template <typename... Args>
  void item(fmt::format_string<Args...> format, Args&&... args) {
    out_ += std::exchange(separator_, ", ");
    out_ += fmt::vformat(format, fmt::make_format_args(args...));
  }

  // The order of a phi's operands is that of their blocks, so that it survives a round trip.
  static std::vector<uint32_t> operandOrder(const ir::Inst& inst) {
    std::vector<uint32_t> order(inst.useCount);
    std::iota(order.begin(), order.end(), 0);
    if (inst.op == Op::Phi && inst.useCount == inst.block->preds.size())
      std::ranges::sort(order, {}, [&](uint32_t slot) { return inst.block->preds[slot]->index; });
    return order;
  }

  void number(ir::Operand operand) {
    if (operand.isValue() && numbers_[operand.bits] == kUnnumbered)
      numbers_[operand.bits] = numberCount_++;
  }

  void numberValues() {
    for (const ir::Block* block : fn_.blocks) {
      for (const ir::Inst* inst : block->insts) {
        for (const uint32_t index : operandOrder(*inst)) {
          const ir::Operand use = inst->uses()[index];
          if (!use.isValue() || numbers_[use.bits] != kUnnumbered) continue;
          const ir::Inst* def = fn_.info(use.value()).def;
          if (def == nullptr || (def->op != Op::Constant && def->op != Op::Undef)) continue;
          constants_.push_back(def);
          number(use);
        }
      }
    }
    for (const ir::Block* block : fn_.blocks) {
      for (const ir::Inst* inst : block->insts) {
        for (const ir::Operand result : inst->defs()) number(result);
      }
    }
  }

  void printBlock(const ir::Block& block) {
    put("{}  bb.{}:\n", block.index > 0 ? "\n" : "", block.index);
    separator_ = "    successors: ";
    for (const ir::Block* successor : block.successors()) item("%bb.{}", successor->index);
    if (block.succCount > 0) put("\n");
    if (block.index == 0) {
      separator_ = "    liveins: ";
      for (const ir::Operand reg : fn_.liveIns) printOperand(reg, false);
      for (const ir::Inst* inst : block.insts) {
        if (inst->op == Op::Copy && inst->uses()[0].isRegister() &&
            std::ranges::count(fn_.liveIns, inst->uses()[0]) == 0) {
          printOperand(inst->uses()[0], false);
        }
      }
      if (separator_ == ", ") put("\n");
      for (const ir::Inst* constant : constants_) printInst(*constant);
    }
    for (const ir::Inst* inst : block.insts) printInst(*inst);
  }

  static std::string classOf(const ir::ValueInfo& info) {
    const unsigned bits = 32 * info.type.dwords();
    if (info.bank == Bank::Vgpr) return bits == 32 ? "vgpr_32" : fmt::format("vreg_{}", bits);
    if (info.type.bits() == 1) return info.bank == Bank::Vcc ? "vreg_1" : "sreg_1";
    return fmt::format("{}_{}", bits <= 64 ? "sreg" : "sgpr", bits);
  }

  void printResult(const ir::Inst& inst, ir::Operand result) {
    if (!result.isValue()) return printOperand(result, false);
    const ir::ValueInfo& info = fn_.info(result.value());
    // A constant has its bank from birth.
    const bool showsBank = inst.block != nullptr || fn_.stage >= ir::Stage::BanksAssigned;
    item("%{}:", numbers_[result.bits]);
    if (fn_.stage == ir::Stage::Selected) {
      put("{}", classOf(info));
    } else {
      put("{}({})", info.hasClass ? classOf(info) : textOf(showsBank ? info.bank : Bank::None),
          textOf(info.type));
    }
    if (result.reg != 0) put(" in ${}", registerName(abi::regOf(result)));
  }

  void printOperand(ir::Operand operand, bool showsType, std::string_view prefix = "") {
    const isa::Reg reg = abi::regOf(operand);
    if (operand.isImmediate()) {
      // Among machine operands, a decimal number is an inline constant.
      return isGeneric(op_) && fn_.stage != ir::Stage::Selected ? item("{}", operand.bits)
                                                                : item("{:#x}", operand.bits);
    }
    if (operand.isValue()) {
      number(operand);  // broken IR prints too
      item("{}%{}", prefix, numbers_[operand.bits]);
      if (showsType && fn_.stage != ir::Stage::Selected)
        put("({})", textOf(fn_.typeOf(operand.value())));
      if (!reg.isNone()) put(" in ${}", registerName(reg));
    } else if (!reg.isInlineConstant()) {
      item("{}${}", prefix, registerName(reg));
    } else if (reg.code() >= isa::kFirstFloatCode) {
      item("{}", inlineFloatWords()[reg.code() - isa::kFirstFloatCode]);
    } else {
      const int step = static_cast<int>(reg.code() - isa::kFirstInlineCode);
      item("{}", step <= 64 ? step : 64 - step);
    }
  }

  void printInst(const ir::Inst& inst) {
    op_ = inst.op;
    put("    ");
    separator_ = "";
    for (const ir::Operand result : inst.defs()) printResult(inst, result);
    if (inst.defCount > 0) put(" = ");
    const Words flags = flagWordsOf(inst.op);
    for (unsigned bit = 0; bit < flags.size(); ++bit) {
      if (inst.has(1U << bit) && !flags[bit].empty()) put("{} ", flags[bit]);
    }
    separator_ = " ";
    if (isGeneric(inst.op)) {
      printOpcodeAndAux(inst);
      printGenericOperands(inst);
      if (hasMemoryOperand(inst.op)) printMemoryOperand(inst);
    } else {
      printMachineInst(inst);
    }
    put("\n");
  }

  void printOpcodeAndAux(const ir::Inst& inst) {
    if (isIntrinsic(inst.op)) {
      const bool hasEffects = hasTrait(inst.op, ir::kReads | ir::kWrites | ir::kEffect);
      put("G_INTRINSIC{}", hasEffects ? "_W_SIDE_EFFECTS" : "");
      return item("intrinsic(@{})", spellingOf(inst.op));
    }
    if (inst.op == Op::AtomicRmw)
      return put("{}{}", kAtomicRmwPrefix, wordOf(inst.access().atomicOp));
    put("{}", spellingOf(inst.op));
    switch (inst.op) {
      case Op::Constant: {
        const unsigned bits = fn_.typeOf(inst.def()).bits();
        if (bits == 1) return item("i1 {}", textOf(inst.aux != 0));
        return item("i{} {}", bits, signExtend(inst.aux, bits));
      }
      case Op::Argument:
      case Op::ReadVariable:
      case Op::WriteVariable: return item("{}", inst.aux);
      case Op::FrameIndex: return item("%stack.{}", inst.aux);
      case Op::GlobalValue:
        return item("{}", fn_.hasLoweredConvention ? textOf(inst.aux) : symbols_.global(inst.aux));
      case Op::Call: return item("{}", symbols_.function(inst.aux));
      case Op::BrCond:
        if (inst.aux != 0) item("negated");
        return;
      case Op::ICmp: return item("intpred({})", wordOf(inst.intPredicate()));
      case Op::FCmp: return item("floatpred({})", wordOf(inst.floatPredicate()));
      default: return;
    }
  }

  // As in LLVM, an operand shows its type unless an earlier one is sure to have the same.
  void printGenericOperands(const ir::Inst& inst) {
    const std::string_view signature = signatureOf(inst.op);
    const size_t firstOperand = signature.find('=') + 1;
    for (const uint32_t index : operandOrder(inst)) {
      const size_t position = std::min(firstOperand + index, signature.size() - 1);
      const bool repeatsType = !isIntrinsic(inst.op) && inst.op != Op::Copy &&
                               absl::ascii_isupper(signature[position]) &&
                               signature.find(signature[position]) < position;
      printOperand(inst.uses()[index], !repeatsType);
      if (inst.op == Op::Phi && index < inst.block->preds.size())
        item("%bb.{}", inst.block->preds[index]->index);
    }
    if (!hasTrait(inst.op, ir::kTerminator)) return;
    const std::span<ir::Block* const> successors = inst.block->successors();
    if (!successors.empty()) item("%bb.{}", successors[0]->index);
    if (successors.size() == 2) put("\n    G_BR %bb.{}", successors[1]->index);
  }

  void printMemoryOperand(const ir::Inst& inst) {
    const ir::MemoryAccess access = inst.access();
    const auto word = [&](bool isPresent, std::string_view text) {
      if (isPresent) put("{}{}", std::exchange(separator_, " "), text);
    };
    put(" :: (");
    separator_ = "";
    word(access.isVolatile, "volatile");
    word(access.isNonTemporal, "non-temporal");
    word(access.isSpeculatable, "dereferenceable");
    word(access.isUnclobbered, "invariant");
    word(access.isNonUniform, "non-uniform");
    word(access.isIndexed, "indexed");
    word(access.isSwizzled, "swizzled");
    word(access.cacheBits != 0, fmt::format("cache({})", unsigned{access.cacheBits}));
    word(inst.op == Op::BufferAtomic || inst.op == Op::ImageAtomic,
         fmt::format("operation({})", wordOf(access.atomicOp)));
    word(isResourceOp(inst.op) && access.narrowBytes != 0,
         fmt::format("bytes({})", access.narrowBytes));
    word(inst.op != Op::Fence && hasTrait(inst.op, ir::kReads), "load");
    word(inst.op != Op::Fence && hasTrait(inst.op, ir::kWrites), "store");
    std::string scope(wordOf(access.scope));
    if (access.ordersOwnSpaceOnly)
      scope += (scope.empty() ? "" : "-") + std::string(kOwnSpaceSuffix);
    word(!scope.empty(), fmt::format("syncscope(\"{}\")", scope));
    word(access.ordering != Ordering::NotAtomic, wordOf(access.ordering));

    uint64_t usualAlign = 1;
    if (inst.op < Op::Fence) {
      const Type type = access.narrowBytes != 0 ? Type::scalar(8 * access.narrowBytes)
                                                : fn_.typeOf(inst.operands()[0].value());
      word(true, fmt::format("({})", textOf(type)));
      usualAlign = type.bytes();
    }
    const uint64_t align = uint64_t{1} << access.alignLog2;
    if (align != usualAlign) put(", align {}", align);
    // Without one, the space is that of the pointer.
    const bool isImplied = access.space == AddressSpace::Flat &&
                           (inst.op >= Op::Fence ||
                            fn_.typeOf(inst.operands()[1].value()) == Type::pointer(access.space));
    if (!isImplied) put(", addrspace {}", textOf(access.space));
    put(")");
  }

  // Until registers are allocated, a vector instruction has the freedom of its long encoding.
  static std::string_view suffixOf(const ir::Inst& inst, const isa::OpcodeInfo& info) {
    const auto form = static_cast<isa::Form>(inst.flags & abi::kFormMask);
    if (form == isa::Form::Sdwa) return "_sdwa";
    if (form == isa::Form::Dpp) return "_dpp";
    const bool hasLongForm = info.format >= isa::Format::Vop1 && info.format <= isa::Format::Vop3 &&
                             !info.has(isa::kNoVop3);
    return form == isa::Form::Vop3 || hasLongForm ? "_e64" : "";
  }

  void printMachineInst(const ir::Inst& inst) {
    const isa::Opcode opcode = abi::toOpcode(inst.op);
    const isa::OpcodeInfo& info = isa::infoOf(opcode);
    put("{}{}", absl::AsciiStrToUpper(std::string(isa::nameOf(opcode))), suffixOf(inst, info));
    isa::Modifiers mods = abi::modifiersOf(inst);
    if (info.format == isa::Format::Sopp) item("{}", std::exchange(mods.imm, 0));
    const std::span<const ir::Operand> uses = inst.uses();
    const size_t slots = std::min<size_t>(uses.size(), info.srcCount);
    for (const ir::Operand operand : uses.first(slots)) printOperand(operand, true);
    for (const ModifierField& field : modifierFields()) {
      if (field.get(mods) != 0) item("{}({})", field.name, field.get(mods));
    }
    if (info.has(isa::kWritesScc)) item("implicit-def $scc");
    if (info.has(isa::kReadsScc)) item("implicit $scc");
    if (info.has(isa::kReadsM0)) item("implicit $m0");
    if (info.has(isa::kReadsExec)) item("implicit $exec");
    for (const ir::Operand operand : uses.subspan(slots)) printOperand(operand, true, "implicit ");
  }

  const ir::Function& fn_;
  const Symbols& symbols_;
  std::string& out_;
  Op op_{};  // of the instruction being printed
  std::string_view separator_;
  std::vector<uint32_t> numbers_;
  uint32_t numberCount_ = 0;
  std::vector<const ir::Inst*> constants_;
};

}  // namespace

std::string print(const ir::Module& module) {
  std::string text;
  if (!module.globals.empty()) text = "---\n" + listOf("globals", module.globals) + "...\n";
  const Symbols symbols(module);
  for (const ir::Function* fn : module.functions) FunctionPrinter(*fn, symbols, text).run();
  return text;
}

std::string print(const ir::Function& fn) {
  std::string text;
  FunctionPrinter(fn, Symbols(fn.module), text).run();
  return text;
}

}  // namespace gcnc::mir
