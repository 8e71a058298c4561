#include "tests/opt/expression.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <random>
#include <stdexcept>

#include "gcnc/ir/canonical_cfg.h"
#include "gcnc/ir/verifier.h"
#include "gcnc/support/bits.h"

namespace gcnc::opt {

using namespace ir;

namespace {

constexpr std::string_view kArgumentNames = "abcxyhopq";
constexpr unsigned kArgumentWidths[] = {32, 32, 32, 64, 64, 16, 8, 1, 1};
constexpr std::string_view kIntPredicates[] = {"eq",  "ne",  "ugt", "uge", "ult",
                                               "ule", "sgt", "sge", "slt", "sle"};
constexpr std::string_view kFloatPredicates[] = {"false", "oeq", "ogt", "oge", "olt", "ole",
                                                 "one",   "ord", "uno", "ueq", "ugt", "uge",
                                                 "ult",   "ule", "une", "true"};
constexpr uint16_t kLoose = kNoNaNs | kNoSignedZeros | kAllowContract | kAllowReassociation;
constexpr std::pair<std::string_view, uint16_t> kFlags[] = {
    {"nuw", kNoUnsignedWrap}, {"afn", kApproximate},   {"loose", kLoose},
    {"nsw", kNoSignedWrap},   {"nsz", kNoSignedZeros}, {"arcp", kAllowReciprocal},
    {"mode", kModeDependent}};

std::string nameOf(Op op) {
  constexpr std::string_view kNames[] = {
#define GCNC_OP(name, spelling, signature, traits) #name,
#include "gcnc/ir/ops.def"
#undef GCNC_OP
  };
  return op == Op::Unmerge ? "hi"
                           : absl::AsciiStrToLower(std::string(kNames[static_cast<unsigned>(op)]));
}

Op opNamed(const std::string& name) {
  for (unsigned n = 0; n < kGenericOpCount; ++n) {
    if (nameOf(static_cast<Op>(n)) == name) return static_cast<Op>(n);
  }
  throw std::invalid_argument(name);
}

std::span<const std::string_view> predicatesOf(Op op) {
  if (op == Op::ICmp) return kIntPredicates;
  return op == Op::FCmp ? kFloatPredicates : std::span<const std::string_view>();
}

}  // namespace

TestFunction::TestFunction(Stage stage) {
  fn.stage = stage;
  fn.attributes.convention = Convention::Callable;
  emitter.appendTo(fn.addBlock());
  for (const unsigned width : kArgumentWidths) {
    arguments.push_back(emitter.emit(Op::Argument, Type::scalar(width), {}, arguments.size()));
    fn.parameters.push_back({.type = Type::scalar(width)});
  }
}

Value TestFunction::parse(std::string_view text) { return parseItem(text).value; }

TestFunction::Item TestFunction::parseItem(std::string_view& text) {
  const std::string head(text.substr(0, text.find_first_of("(,)")));
  text.remove_prefix(head.size());
  const std::vector<std::string> sized = absl::StrSplit(head, ':');
  const std::vector<std::string> words = absl::StrSplit(sized[0], '.');
  Type type = sized.size() > 1 ? Type::scalar(std::stoi(sized[1])) : Type();
  if (words[0] == "undef") return {fn.undef(type)};
  if (!absl::ascii_isalpha(head[0])) {
    const uint64_t bits = std::stoull(words[0], nullptr, 0);
    return {type.isValid() ? fn.constant(type, bits) : Value{}, bits};
  }
  if (head.size() == 1) return {arguments[kArgumentNames.find(head)]};

  std::vector<Item> items;
  while (text[0] != ')') {
    text.remove_prefix(text[0] == ',' ? 2 : 1);
    items.push_back(parseItem(text));
  }
  text.remove_prefix(1);

  const Op op = opNamed(words[0]);
  const auto typed = std::find_if(items.begin() + (op == Op::Select), items.end(),
                                  [](const Item& item) { return static_cast<bool>(item.value); });
  const Type operandType = typed != items.end() ? fn.typeOf(typed->value) : s32;
  if (!type.isValid()) type = predicatesOf(op).empty() ? operandType : s1;
  std::vector<Operand> uses;
  for (const Item& item : items)
    uses.emplace_back(item.value ? item.value : fn.constant(operandType, item.constant));
  if (op == Op::SExtInReg) uses[1] = Operand::immediate(items[1].constant);
  if ((op == Op::Shl || op == Op::LShr || op == Op::AShr) && !items[1].value && type == s64)
    uses[1] = fn.constant(s32, items[1].constant);

  Inst& inst = emitter.inst(op, op == Op::Unmerge ? 2 : 1, std::span<const Operand>(uses));
  for (const std::string& word : std::span(words).subspan(1)) {
    for (const auto& [name, flag] : kFlags) inst.flags |= word == name ? flag : 0;
    if (!predicatesOf(op).empty())
      inst.aux = std::ranges::find(predicatesOf(op), word) - predicatesOf(op).begin();
  }
  if (op != Op::Unmerge) return {emitter.define(inst, 0, type)};
  emitter.define(inst, 0, s32);
  return {emitter.define(inst, 1, s32)};
}

// Leaves out flags, and all widths but those of casts.
std::string TestFunction::print(Value value) const {
  const Inst& def = fn.defOf(value);
  const unsigned width = fn.typeOf(value).bits();
  if (def.op == Op::Argument) return {kArgumentNames[def.aux]};
  if (def.op == Op::Undef) return "undef";
  if (def.op == Op::Constant) {
    const int64_t number = width == 1 ? def.aux : signExtend(def.aux, width);
    return number > -256 && number < 256 ? absl::StrCat(number)
                                         : absl::StrCat("0x", absl::Hex(def.aux));
  }
  std::string text = def.op == Op::Unmerge && value == def.def(0) ? "lo" : nameOf(def.op);
  if (!predicatesOf(def.op).empty()) text += "." + std::string(predicatesOf(def.op)[def.aux]);
  if (def.op >= Op::Trunc && def.op <= Op::SExt) absl::StrAppend(&text, ":", width);
  for (const Operand& use : def.uses()) {
    absl::StrAppend(&text, &use == def.uses().data() ? "(" : ", ",
                    use.isValue() ? print(use.value()) : absl::StrCat(use.bits));
  }
  return text + ")";
}

void TestFunction::finish(const std::vector<Value>& results) {
  const std::vector<Operand> uses(results.begin(), results.end());
  for (const Value result : results) fn.results.push_back({.type = fn.typeOf(result)});
  emitter.inst(Op::Return, 0, std::span<const Operand>(uses));
  canonicalizeCfg(fn, arena);
  verify(fn, arena);
}

uint64_t edgeValue(uint64_t index) {
  constexpr unsigned kPowers[] = {0,  1,  2,  3,  4,  5,  6,  7,  8, 15,
                                  16, 23, 24, 30, 31, 32, 33, 62, 63};
  constexpr uint64_t kFloats[] = {
      0x3c00,      0x7c00,      0x3f80'0000,           0x7f80'0000,
      0x7fc0'0000, 0xbf80'0000, 0x3ff0'0000'0000'0000, 0x7ff0'0000'0000'0000};
  std::minstd_rand random(index * 0x9e37'79b9'7f4a'7c15 >> 33);
  const uint64_t power = uint64_t{1} << kPowers[random() % std::size(kPowers)];
  const uint64_t noise = uint64_t{random()} << 33 ^ uint64_t { random() } << 16 ^ random();
  const uint64_t kinds[] = {
      0,      power, power - 1,     power + 1,     -power,
      ~power, noise, noise % power, noise * power, kFloats[noise % std::size(kFloats)]};
  return kinds[random() % std::size(kinds)];
}

std::vector<sim::Bits> edgeArguments(uint64_t index) {
  std::vector<sim::Bits> values;
  for (const unsigned width : kArgumentWidths)
    values.emplace_back(edgeValue(index * 16 + values.size()) & lowBits(width));
  return values;
}

}  // namespace gcnc::opt
