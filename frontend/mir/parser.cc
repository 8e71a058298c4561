// The outer layer of MIR: the part of YAML that holds documents, keys and lists of records.
#include "gcnc/frontend/mir/parser.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>

#include <algorithm>
#include <vector>

#include "gcnc/frontend/mir/body_parser.h"
#include "gcnc/frontend/mir/scanner.h"
#include "gcnc/frontend/mir/spelling.h"
#include "gcnc/ir/verifier.h"

namespace gcnc::mir {
namespace {

// What LLVM writes and we have no use for.
constexpr std::string_view kIgnoredKeys[] = {
    "alignment",         "exposesReturnsTwice", "failedISel",
    "tracksRegLiveness", "hasWinCFI",           "liveins",
    "frameInfo",         "fixedStack",          "callSites",
    "constants",         "jumpTable",           "debugValueSubstitutions"};

class LineNamer final : public ir::OriginNamer {
 public:
  Place describe(uint32_t origin) const override { return {"", origin}; }
};
constexpr LineNamer kLineNamer;

class ModuleParser {
 public:
  ModuleParser(std::string_view text, ir::Module& module) : in_(text), module_(module) {}

  void run(Arena& scratch) {
    module_.origins = &kLineNamer;
    for (in_.skipEmptyLines(); !in_.atEnd();) {
      if (in_.accept("...")) {
        in_.finishLine();
      } else if (in_.accept("---")) {
        skipEmbeddedLlvmIr();
      } else {
        parseDocument();
      }
    }
    if (module_.functions.empty()) in_.fail("there is no function; one starts with 'name:'");
    // Bodies come last, since they may name functions that follow them.
    const ModuleNames names(module_);
    for (const FunctionSource& source : sources_) parseBody(source, names);
    try {
      ir::verify(module_, scratch);
    } catch (CompileError& error) {
      if (error.line == 0) error.line = lineOfFaultyDocument(scratch);
      throw;
    }
  }

 private:
  uint32_t lineOfFaultyDocument(Arena& scratch) const {
    for (const FunctionSource& source : sources_) {
      try {
        ir::verify(*source.fn, scratch);
      } catch (const CompileError& error) {
        return error.line == 0 ? source.line : globalsLine_;
      }
    }
    return globalsLine_;
  }

  void skipNested() {
    do {
      in_.skipLine();
    } while (in_.isIndented() || in_.startsWith("- "));
  }

  void skipEmbeddedLlvmIr() { in_.accept("|") ? skipNested() : in_.finishLine(); }

  std::string_view key() {
    if (in_.peekWord().empty()) in_.failExpecting("a key such as 'name'");
    const std::string_view key = in_.word();
    in_.expect(":");
    return key;
  }

  void parseDocument() {
    if (in_.peekWord() == "globals") {
      globalsLine_ = in_.line();
      key();
      return parseList(module_.globals);
    }
    FunctionSource source{.line = in_.line(), .body = in_};
    if (in_.peekWord() != "name") in_.failExpecting("'name' or 'globals' to start the document");
    key();
    source.fn = &module_.addFunction(in_.name());
    source.fn->attributes.convention = ir::Convention::Callable;
    in_.finishLine();
    while (!in_.atEnd() && !in_.startsWith("---") && !in_.startsWith("...")) parseKey(source);
    if (!source.hasBody) failOnLine(source.line, "function '{}' has no 'body'", source.fn->name);
    sources_.push_back(std::move(source));
  }

  void parseKey(FunctionSource& source) {
    ir::Function& fn = *source.fn;
    const std::string_view name = key();
    if (name == "body") {
      in_.expect("|");
      source.hasBody = true;
      source.body = in_;
      return skipNested();
    }
    if (name == "parameters") return parseList(fn.parameters);
    if (name == "results") return parseList(fn.results);
    if (name == "variables") return parseList(fn.variables);
    if (name == "stack") return parseList(fn.stackObjects);
    if (name == "registers") return parseRegisters(source);
    if (name == "machineFunctionInfo") return parseFloatMode(fn.attributes.floatMode);
    if (indexOf(kIgnoredKeys, name)) return skipNested();
    if (const std::optional<unsigned> stage = indexOf(kStageKeys, name)) {
      bool isReached = false;
      read(isReached);
      if (isReached) fn.stage = std::max(fn.stage, static_cast<ir::Stage>(*stage + 1));
    } else if (name == "conventionLowered") {
      read(fn.hasLoweredConvention);
    } else if (!readField(fn.attributes, name)) {
      in_.fail("'{}' is not a key of a function", name);
    }
    in_.finishLine();
  }

  // Calls `parseField` with each key of each "- { key: value, ... }", and `finish` after each.
  template <typename ParseField, typename Finish>
  void parseRecords(ParseField parseField, Finish finish) {
    if (in_.accept("[")) in_.expect("]");
    for (in_.finishLine(); !in_.startsWith("---") && in_.accept("-"); in_.finishLine()) {
      in_.expect("{");
      do {
        in_.skipEmptyLines();
        parseField(key());
        in_.skipEmptyLines();
      } while (in_.accept(","));
      in_.expect("}");
      finish();
    }
  }

  template <typename Record>
  void parseList(Vec<Record>& records) {
    Record record{};
    parseRecords(
        [&](std::string_view name) {
          if (name == "id") {
            if (in_.integer<uint32_t>() != records.size())
              in_.fail("the id must be {}", records.size());
          } else if (!readField(record, name)) {
            if (!std::is_same_v<Record, ir::StackObject>)
              in_.fail("'{}' is not a key of this list", name);
            in_.skipItem();  // LLVM says much more of a stack object
          }
        },
        [&] { records.push_back(std::exchange(record, {})); });
  }

  void parseRegisters(FunctionSource& source) {
    std::string_view id;
    std::string_view kind;
    parseRecords(
        [&](std::string_view name) {
          if (name == "id") id = in_.word();
          if (name == "class") kind = in_.word();
          in_.skipItem();
        },
        [&] { source.declaredKinds[id] = kind; });
  }

  void parseFloatMode(ir::FloatMode& mode) {
    for (in_.skipLine(); in_.isIndented(); in_.skipLine()) {
      const std::string_view name = in_.word();
      in_.accept(":");
      if (name == "ieee") read(mode.isIeee);
      if (name == "fp32-output-denormals") read(mode.keepsDenormals32);
      if (name == "fp64-fp16-output-denormals") read(mode.keepsDenormals16And64);
    }
  }

  template <typename Record>
  bool readField(Record& record, std::string_view wanted) {
    bool isFound = false;
    forEachField(record, [&](std::string_view name, auto& member) {
      if (name != wanted) return;
      read(member);
      isFound = true;
    });
    return isFound;
  }

  void read(bool& flag) {
    flag = in_.acceptWord("true");
    if (!flag && !in_.acceptWord("false")) in_.failExpecting("true or false");
  }
  template <std::integral Int>
  void read(Int& number) {
    number = in_.integer<Int>();
  }
  void read(std::string_view& name) { name = module_.arena.copy(in_.name()); }
  void read(Type& type) { type = in_.type(); }
  void read(AddressSpace& space) { space = in_.addressSpace(); }
  void read(Bank& bank) {
    bank = in_.enumerator<Bank>("sgpr or vgpr");
    if (bank != Bank::Sgpr && bank != Bank::Vgpr) in_.fail("the bank must be sgpr or vgpr");
  }
  void read(ir::Extension& extension) {
    extension = in_.enumerator<ir::Extension>("none, zero or sign");
  }
  void read(ir::Convention& convention) {
    convention = in_.enumerator<ir::Convention>("kernel, compute, vertex, pixel or callable");
  }
  void read(std::array<uint16_t, 3>& size) {
    for (unsigned axis = 0; axis < size.size(); ++axis) {
      in_.expect(axis == 0 ? "[" : ",");
      read(size[axis]);
    }
    in_.expect("]");
  }
  void read(std::span<const uint8_t>& data) {
    const std::string digits = in_.name();
    if (digits.size() % 2 != 0 || !std::ranges::all_of(digits, absl::ascii_isxdigit))
      in_.fail("data needs two hexadecimal digits for each byte");
    const std::string_view bytes = module_.arena.copy(absl::HexStringToBytes(digits));
    data = {reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()};
  }

  Scanner in_;
  ir::Module& module_;
  std::vector<FunctionSource> sources_;
  uint32_t globalsLine_ = 0;
};

}  // namespace

void parse(std::string_view text, ir::Module& module, Arena& scratch) {
  ModuleParser(text, module).run(scratch);
}

}  // namespace gcnc::mir
