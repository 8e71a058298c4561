#include "gcnc/amdgcn/output/metadata.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace gcnc::output {
namespace {

// A writer takes a map or an array as its size, then its contents, then end().
class MsgpackWriter {
 public:
  explicit MsgpackWriter(Vec<uint8_t>& out) : out_(out) {}

  void beginMap(uint32_t size) { size < 16 ? byte(0x80 | size) : sized(0xde, size); }
  void beginArray(uint32_t size) { size < 16 ? byte(0x90 | size) : sized(0xdc, size); }
  void end() {}
  void key(std::string_view name) { text(name); }
  void boolean(bool value) { byte(value ? 0xc3 : 0xc2); }
  void number(uint32_t value) { value < 128 ? byte(value) : sizedFromByte(0xcc, value); }
  void text(std::string_view value) {
    textHeader(value.size());
    append(value);
  }
  void userText(std::string_view value, std::string_view suffix = {}) {
    textHeader(value.size() + suffix.size());
    append(value);
    append(suffix);
  }

 private:
  void byte(uint32_t value) { out_.push_back(value); }
  void append(std::string_view bytes) {
    out_.append({reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()});
  }
  void textHeader(uint32_t size) { size < 32 ? byte(0xa0 | size) : sizedFromByte(0xd9, size); }
  // `tag` announces 16 bits, and the next tag 32.
  void sized(uint8_t tag, uint32_t value) {
    const bool isWide = value > UINT16_MAX;
    byte(tag + (isWide ? 1 : 0));
    for (int shift = isWide ? 24 : 8; shift >= 0; shift -= 8) byte(value >> shift);
  }
  // `tag` announces 8 bits.
  void sizedFromByte(uint8_t tag, uint32_t value) {
    if (value > UINT8_MAX) return sized(tag + 1, value);
    byte(tag);
    byte(value);
  }

  Vec<uint8_t>& out_;
};

class YamlWriter {
 public:
  explicit YamlWriter(std::string& out) : out_(out) {}

  void beginMap(uint32_t /*size*/) { open('{'); }
  void beginArray(uint32_t size) {
    if (size == 0) scalar("[]");
    open('[');
  }
  void end() { nesting_.pop_back(); }
  void key(std::string_view name) {
    startLine();
    out_ += fmt::format("{}:", name);
  }
  void boolean(bool value) { scalar(value ? "true" : "false"); }
  void number(uint32_t value) { scalar(std::to_string(value)); }
  void text(std::string_view value) { scalar(value); }
  void userText(std::string_view value, std::string_view suffix = {}) {
    const std::string whole = std::string(value).append(suffix);
    if (isPlain(whole)) return scalar(whole);
    std::string escaped;
    for (const char c : whole) {
      const bool isSafe = isWordCharacter(c) || static_cast<unsigned char>(c) > 0x7f;
      escaped += isSafe ? std::string(1, c) : fmt::format("\\x{:02x}", static_cast<int>(c));
    }
    scalar(fmt::format("!str \"{}\"", escaped));
  }

 private:
  static bool isLetter(char c) { return c == '_' || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z'); }
  static bool isWordCharacter(char c) { return isLetter(c) || c == '.' || (c >= '0' && c <= '9'); }
  // Whether YAML reads it as this string without quotes.
  static bool isPlain(std::string_view value) {
    constexpr std::string_view kOtherValues[] = {"y",    "n",     "yes",  "no",  "on",  "off",
                                                 "true", "false", "null", "nan", "inf", "infinity"};
    const auto spells = [&](std::string_view word) {
      return std::ranges::equal(value, word, {}, [](char c) { return c | 0x20; });
    };
    return !value.empty() && isLetter(value[0]) && std::ranges::all_of(value, isWordCharacter) &&
           std::ranges::none_of(kOtherValues, spells);
  }

  bool isInArray() const { return nesting_.ends_with('['); }
  void open(char kind) {
    startsItem_ = isInArray();
    nesting_ += kind;
  }
  void startLine() {
    out_ += '\n';
    out_.append(2 * (nesting_.size() - 1), ' ');
    if (std::exchange(startsItem_, false)) out_[out_.size() - 2] = '-';
  }
  void scalar(std::string_view value) {
    if (isInArray()) {
      startLine();
      out_ += '-';
    }
    out_.append(" ").append(value);
  }

  std::string& out_;
  std::string nesting_;
  bool startsItem_ = false;
};

std::string_view addressSpaceName(AddressSpace space) {
  switch (space) {
    case AddressSpace::Flat: return "generic";
    case AddressSpace::Global: return "global";
    case AddressSpace::Local: return "local";
    case AddressSpace::Constant: return "constant";
    case AddressSpace::Private: return "private";
    case AddressSpace::Constant32: break;
  }
  return {};
}

// Keys come in alphabetical order, which is how an assembler stores them.
template <typename Writer>
class Document {
 public:
  Document(const CodeObject& object, Writer writer) : object_(object), out_(std::move(writer)) {}

  void write() {
    const auto isKernel = [&](const abi::PassContext* function) {
      return object_.describes(*function);
    };
    out_.beginMap(3);
    out_.key("amdhsa.kernels");
    out_.beginArray(std::ranges::count_if(object_.functions, isKernel));
    for (const abi::PassContext* function : object_.functions) {
      if (isKernel(function)) kernel(*function);
    }
    out_.end();
    out_.key("amdhsa.target");
    const TargetId id(object_);
    id.text().find(':') == std::string_view::npos ? out_.text(id.text()) : out_.userText(id.text());
    numbers("amdhsa.version", std::array<uint16_t, 2>{1, 2});
    out_.end();
  }

 private:
  void number(std::string_view key, uint32_t value) {
    out_.key(key);
    out_.number(value);
  }
  void text(std::string_view key, std::string_view value) {
    out_.key(key);
    out_.text(value);
  }
  void name(std::string_view key, std::string_view value, std::string_view suffix = {}) {
    out_.key(key);
    out_.userText(value, suffix);
  }
  void numbers(std::string_view key, std::span<const uint16_t> values) {
    out_.key(key);
    out_.beginArray(values.size());
    for (const uint16_t value : values) out_.number(value);
    out_.end();
  }

  void declaredArgument(const ir::Parameter& parameter, abi::KernelArgument place) {
    const Type type = parameter.type;
    const bool isPointer = type.isPointer() && !type.isVector() && parameter.pointeeBytes == 0;
    const std::string_view space = isPointer ? addressSpaceName(type.addressSpace()) : "";
    const bool isLds = isPointer && type.addressSpace() == AddressSpace::Local;
    out_.beginMap(3 + !space.empty() + !parameter.name.empty() + isLds);
    if (!space.empty()) text(".address_space", space);
    if (!parameter.name.empty()) name(".name", parameter.name);
    number(".offset", place.offset);
    if (isLds) number(".pointee_align", parameter.pointeeAlign);
    number(".size", place.bytes);
    text(".value_kind", isLds       ? "dynamic_shared_pointer"
                        : isPointer ? "global_buffer"
                                    : "by_value");
    out_.end();
  }

  void arguments(const abi::PassContext& function) {
    const abi::KernelArguments& layout = function.frame.kernelArguments;
    const auto isListed = [&](const abi::HiddenArgument& hidden) { return layout.lists(hidden); };
    out_.key(".args");
    out_.beginArray(layout.declared.size() +
                    std::ranges::count_if(abi::kHiddenArguments, isListed));
    for (size_t i = 0; i < layout.declared.size(); ++i) {
      declaredArgument(function.fn.parameters[i], layout.declared[i]);
    }
    for (const abi::HiddenArgument& hidden : abi::kHiddenArguments) {
      if (!isListed(hidden)) continue;
      out_.beginMap(3);
      number(".offset", layout.hiddenOffset + hidden.offset);
      number(".size", hidden.bytes);
      text(".value_kind", hidden.kind);
      out_.end();
    }
    out_.end();
  }

  void kernel(const abi::PassContext& function) {
    const ir::Attributes& attributes = function.fn.attributes;
    const abi::HardwareConfig& config = function.config;
    const bool hasSize = std::ranges::count(attributes.workgroupSize, 0) == 0;
    const bool hasModes = object_.target.gen >= isa::Gen::Gfx10;
    out_.beginMap(14 + hasSize + attributes.hasUniformWorkgroups + hasModes);
    arguments(function);
    number(".group_segment_fixed_size", config.ldsBytes);
    number(".kernarg_segment_align", function.frame.kernelArguments.align);
    number(".kernarg_segment_size", function.frame.kernelArguments.bytes);
    number(".max_flat_workgroup_size", attributes.maxWorkgroupSize);
    name(".name", function.fn.name);
    number(".private_segment_fixed_size", config.scratchBytes);
    if (hasSize) numbers(".reqd_workgroup_size", attributes.workgroupSize);
    number(".sgpr_count", config.sgprs);
    number(".sgpr_spill_count", function.program.spilledSgprs);
    name(".symbol", function.fn.name, kDescriptorSuffix);
    if (attributes.hasUniformWorkgroups) number(".uniform_work_group_size", 1);
    out_.key(".uses_dynamic_stack");
    out_.boolean(false);
    number(".vgpr_count", config.vgprs);
    number(".vgpr_spill_count", function.program.spilledVgprs);
    number(".wavefront_size", object_.target.waveSize);
    if (hasModes) number(".workgroup_processor_mode", object_.target.wgpMode);
    out_.end();
  }

  const CodeObject& object_;
  Writer out_;
};

}  // namespace

void writeMetadataYaml(const CodeObject& object, std::string& out) {
  out += "---";
  Document(object, YamlWriter(out)).write();
  out += "\n...\n";
}

// Inlined, the copy of each constant key is a few moves.
[[gnu::flatten]] void writeMetadataMsgpack(const CodeObject& object, Vec<uint8_t>& out) {
  Document(object, MsgpackWriter(out)).write();
}

}  // namespace gcnc::output
