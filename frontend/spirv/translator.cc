#include "gcnc/frontend/spirv/translator.h"

#include <algorithm>
#include <cstring>

namespace gcnc::spirv {
namespace {

constexpr uint32_t kNewestMinorVersion = 6;

void appendLeaves(const DataType& type, Type*& next, Translator& t) {
  t.spend(1);
  if (type.scalars == 0) return;
  if (type.isNumeric() || type.kind == TypeKind::Image || type.kind == TypeKind::Sampler) {
    next = std::fill_n(next, type.scalars, type.scalar);
  } else if (type.kind == TypeKind::SampledImage) {
    *next++ = type.element->scalar;
    *next++ = type.scalar;
  } else if (type.kind == TypeKind::Struct) {
    for (const Member& member : type.members) appendLeaves(*member.type, next, t);
  } else {
    for (uint32_t n = 0; n < type.count; ++n) appendLeaves(*type.element, next, t);
  }
}

}  // namespace

Translator::Translator(const SpirvShader& shader, const isa::Target& target, ir::Function& fn,
                       Arena& scratch, ShaderLinkage& linkage)
    : shader(shader),
      target(target),
      linkage(linkage),
      scratch(scratch),
      fn(fn),
      out(fn),
      flow(out, scratch),
      arguments(*this),
      words(shader.words.data(), shader.words.size()),
      globals(scratch, 16),
      clobberableLoads(scratch) {
  require(words.size() >= kHeaderWords, "the module is shorter than a SPIR-V header");
  if (words.size() > kMaxSteps) overLimit("the module has over {} words", kMaxSteps);
  if (words[0] == __builtin_bswap32(spv::MagicNumber)) {
    const std::span<uint32_t> swapped = scratch.copy(words);
    for (uint32_t& word : swapped) word = __builtin_bswap32(word);
    words = swapped;
  }
  require(words[0] == spv::MagicNumber, "the module does not start with SPIR-V's magic number");
  out.origin = 1;
  const uint32_t major = words[1] >> 16;
  const uint32_t minor = words[1] >> 8 & 0xff;
  if (major != 1 || minor > kNewestMinorVersion)
    unsupported("SPIR-V {}.{} is not supported; use 1.0 to 1.{}", major, minor,
                kNewestMinorVersion);
  out.origin = 3;
  require(words[3] != 0, "the bound on ids is zero");
  if (words[3] > kMaxIdBound) overLimit("the bound on ids is over {}", kMaxIdBound);
  ids_ = scratch.array<Entry*>(words[3], nullptr);
}

void Translator::raise(ErrorKind kind, fmt::string_view format, fmt::format_args args) const {
  fail(kind, "at word {}: {}", offset(), fmt::vformat(format, args));
}
void Translator::reject(const char* problem) const { invalid("{}", problem); }
void Translator::rejectId(uint32_t id, const char* what) const {
  invalid("%{} is not {}", id, what);
}
void Translator::rejectType(uint32_t n) const {
  rejectId(word(n), "of the type that is needed here");
}
void Translator::rejectSize() const {
  overLimit("with calls inlined and composites split, the shader is over {} values or {} steps",
            kMaxValues, kMaxSteps);
}

// The first byte of a word is its lowest, as on the hosts that we build for.
std::string_view Translator::stringAt(uint32_t n) const {
  static_assert(std::endian::native == std::endian::little);
  word(n);
  const std::string_view rest(reinterpret_cast<const char*>(at_ + n), size_t{4} * (length - n));
  const size_t end = rest.find('\0');
  require(end != std::string_view::npos, "a string has no end");
  return rest.substr(0, end);
}

Decorations Translator::decorationsOf(uint32_t id) {
  Decorations all;
  for (const Decoration* one = entryOf(id).decorations; one != nullptr; one = one->next) {
    spend(1);
    if (one->member == kAbsent) all.add(*one);
  }
  return all;
}

const DataType& Translator::resultType(TypeKind scalarKind) const {
  const DataType& type = resultType();
  require(type.scalarKind == scalarKind, "the instruction cannot have a result of this type");
  return type;
}

std::span<const Type> Translator::leavesOf(const DataType& type) {
  if (type.leaves.size() == type.scalars) return type.leaves;
  if (type.scalars > kMaxScalars) overLimit("a value has over {} scalars, or no size", kMaxScalars);
  const std::span<Type> leaves = scratch.uninitialized<Type>(type.scalars);
  Type* next = leaves.data();
  appendLeaves(type, next, *this);
  spend(leaves.size());
  return type.leaves = leaves;
}

bool Translator::haveSameScalars(const DataType& a, const DataType& b) {
  if (&a == &b) return true;
  if (a.scalars != b.scalars || !a.isData() || !b.isData()) return false;
  if (a.isNumeric() || b.isNumeric()) return a.scalarKind == b.scalarKind && a.scalar == b.scalar;
  spend(a.scalars);
  return std::ranges::equal(leavesOf(a), leavesOf(b));
}

Data Translator::computeData(uint32_t id) {
  Entry& entry = *ids_[id];
  if (entry.kind == Entry::Kind::Pointer && entry.type->kind == TypeKind::Address) {
    const Value address = out.emit(Op::PtrToInt, s64, {addressOf(*this, *entry.pointer)});
    return {entry.type, {scratch.make<Value>(address), 1}};
  }
  if (entry.kind == Entry::Kind::Pointer || entry.kind == Entry::Kind::Variable)
    unsupported("%{} is a pointer that is used as a value; VariablePointers is not supported", id);
  if (entry.kind != Entry::Kind::Product) rejectId(id, "a value");
  const Values values = multiplyOut(*this, *entry.product);
  if (entry.block == flow.current()) {
    entry.kind = Entry::Kind::Data;
    entry.values = values.data();
  }
  return {entry.type, values};
}

Data Translator::numbers(uint32_t n, TypeKind scalarKind, uint32_t count) {
  const Data data = dataAt(n);
  if (data.type->scalarKind != scalarKind || (count != kAbsent && data.size() != count))
    rejectType(n);
  return data;
}

uint64_t Translator::constantAt(uint32_t n) {
  const std::optional<uint64_t> bits = fn.constantOf(numbers(n, TypeKind::Int, 1)[0]);
  if (!bits) rejectId(word(n), "a constant");
  return *bits;
}

Pointer Translator::pointerAt(uint32_t n) {
  const Entry& entry = available(word(n));
  if (entry.kind == Entry::Kind::Pointer) return *entry.pointer;
  if (entry.kind == Entry::Kind::Variable) {
    if (!entry.variable->isSetUp) setUp(*this, *entry.variable);
    return entry.variable->pointer;
  }
  if (entry.kind != Entry::Kind::Data || entry.type->kind != TypeKind::Address ||
      entry.type->element == nullptr)
    rejectId(word(n), "a pointer");
  return {.type = entry.type->element,
          .space = Space::Address,
          .dynamic = out.emit(Op::IntToPtr, Type::pointer(AddressSpace::Global), {*entry.values})};
}

// Each call of a function defines its ids anew.
Entry& Translator::define(uint32_t id, Entry::Kind kind, const DataType* type) {
  Entry& entry = entryOf(id);
  if (entry.kind != Entry::Kind::Undefined && entry.word != offset())
    invalid("%{} is defined twice", id);
  entry.kind = kind;
  entry.word = offset();
  entry.block = flow.current();
  entry.type = type;
  return entry;
}

void Translator::bind(Values values) {
  const DataType& type = resultType();
  const bool fits =
      type.isNumeric() ? values.size() == type.scalars && fn.typeOf(values[0]) == type.scalar
                       : type.isData() && std::ranges::equal(values, leavesOf(type), {},
                                                             [&](Value v) { return fn.typeOf(v); });
  require(fits, "the instruction cannot have a result of this type");
  if (!type.isNumeric()) spend(values.size());
  define(word(2), Entry::Kind::Data, &type).values = values.data();
}

void Translator::bind(const Pointer& pointer) {
  const DataType& type = resultType();
  require(type.kind == (pointer.space == Space::Address ? TypeKind::Address : TypeKind::Pointer),
          "the result is not a pointer of the operand's kind");
  define(word(2), Entry::Kind::Pointer, &type).pointer = scratch.make<Pointer>(pointer);
}

void Translator::beginFloats() {
  const Entry* result = find(word(2));
  const bool isPrecise = result != nullptr && result->decorations != nullptr &&
                         (decorationsOf(word(2)).qualifiers & kNoContraction) != 0;
  out.floatFlags = isPrecise ? 0 : floatFlags;
}

}  // namespace gcnc::spirv
