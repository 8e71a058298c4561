// The state of one translation, and checked access to the instruction at hand. The functions at the
// end translate one family of instructions each.
#pragma once

#include <string_view>

#include "gcnc/amdgcn/isa/target.h"
#include "gcnc/frontend/spirv/arguments.h"
#include "gcnc/frontend/spirv/flow.h"
#include "gcnc/frontend/spirv/ids.h"
#include "gcnc/frontend/spirv/scalars.h"
#include "gcnc/support/error.h"

namespace gcnc::spirv {

using Opcode = spv::Op;

class Translator {
 public:
  static constexpr uint32_t kHeaderWords = 5;

  Translator(const SpirvShader& shader, const isa::Target& target, ir::Function& fn, Arena& scratch,
             ShaderLinkage& linkage);

  // Errors name the word at which the instruction starts.
  template <typename... Args>
  [[noreturn]] void invalid(fmt::format_string<Args...> format, Args&&... args) const {
    raise(ErrorKind::InvalidInput, format, fmt::make_format_args(args...));
  }
  template <typename... Args>
  [[noreturn]] void unsupported(fmt::format_string<Args...> format, Args&&... args) const {
    raise(ErrorKind::Unsupported, format, fmt::make_format_args(args...));
  }
  template <typename... Args>
  [[noreturn]] void overLimit(fmt::format_string<Args...> format, Args&&... args) const {
    raise(ErrorKind::OverLimit, format, fmt::make_format_args(args...));
  }
  void require(bool holds, const char* problem) const {
    if (!holds) [[unlikely]]
      reject(problem);
  }
  void spend(uint64_t steps) {
    steps_ += steps;
    if (steps_ > kMaxSteps || fn.valueCount() > kMaxValues) [[unlikely]]
      rejectSize();
  }

  // Makes the instruction that starts at `offset` the one at hand. Its words count from zero.
  void seek(uint32_t offset) {
    out.origin = offset;
    require(offset < words.size(), "the module ends too soon");
    at_ = &words[offset];
    length = *at_ >> spv::WordCountShift;
    opcode = static_cast<Opcode>(*at_ & spv::OpCodeMask);
    require(length - 1 < words.size() - offset, "the instruction's length is zero or past the end");
  }
  // For OpSpecConstantOp: the instruction at hand is `copy` from now on.
  void substitute(std::span<const uint32_t> copy, Opcode copyOpcode) {
    at_ = copy.data();
    length = copy.size();
    opcode = copyOpcode;
  }
  uint32_t offset() const { return out.origin; }
  uint32_t next() const { return offset() + length; }
  uint32_t word(uint32_t n) const {
    require(n < length, "the instruction has too few operands");
    return at_[n];
  }
  std::string_view stringAt(uint32_t n) const;

  Entry* find(uint32_t id) const { return id < ids_.size() ? ids_[id] : nullptr; }
  Entry& entryOf(uint32_t id) {
    if (id - 1 >= ids_.size() - 1) [[unlikely]]
      rejectId(id, "within the module's bound");
    return ids_[id] != nullptr ? *ids_[id] : *(ids_[id] = scratch.make<Entry>());
  }
  // `what` ends the sentence "the id is not ...".
  const Entry& entryAt(uint32_t n, Entry::Kind kind, const char* what) const {
    const Entry* entry = find(word(n));
    if (entry == nullptr || entry->kind != kind) [[unlikely]]
      rejectId(word(n), what);
    return *entry;
  }
  // Anything that is defined wherever the current block runs.
  const Entry& available(uint32_t id) const {
    const Entry* entry = find(id);
    if (entry == nullptr || entry->kind == Entry::Kind::Undefined ||
        !flow.isDominatedBy(entry->block)) [[unlikely]]
      rejectId(id, "defined before this use on every path");
    return *entry;
  }
  Decorations decorationsOf(uint32_t id);

  const DataType& typeAt(uint32_t n) const { return *entryAt(n, Entry::Kind::Type, "a type").type; }
  const DataType& resultType() const { return typeAt(1); }
  // The result's type, which must be a scalar, a vector or a matrix of that kind.
  const DataType& resultType(TypeKind scalarKind) const;
  std::span<const Type> leavesOf(const DataType& type);
  bool haveSameScalars(const DataType& a, const DataType& b);

  Data dataOf(uint32_t id) {
    const Entry& entry = available(id);
    if (entry.kind != Entry::Kind::Data) return computeData(id);
    return {entry.type, {entry.values, entry.type->scalars}};
  }
  Data dataAt(uint32_t n) { return dataOf(word(n)); }
  // Each of these refuses an operand of another type.
  Values operand(uint32_t n, const DataType& type) {
    const Data data = dataAt(n);
    if (data.type != &type && !haveSameScalars(*data.type, type)) rejectType(n);
    return data.values;
  }
  Data numbers(uint32_t n, TypeKind scalarKind, uint32_t count = kAbsent);
  Value dwordAt(uint32_t n) { return out.resize(numbers(n, TypeKind::Int, 1)[0], s32); }
  uint64_t constantAt(uint32_t n);
  Pointer pointerAt(uint32_t n);

  // Room for the scalars of a value.
  std::span<Value> fresh(uint32_t count) {
    if (count > kMaxScalars) overLimit("a value has over {} scalars, or no size", kMaxScalars);
    spend(count);
    return scratch.uninitialized<Value>(count);
  }
  Entry& define(uint32_t id, Entry::Kind kind, const DataType* type = nullptr);
  // These define the instruction's result. `values` must last.
  void bind(Values values);
  void bind(Value value) { bind(Values(scratch.make<Value>(value), 1)); }
  void bind(const Pointer& pointer);
  void bindEach(auto compute) {
    const std::span<Value> values = fresh(resultType().scalars);
    for (uint32_t n = 0; n < values.size(); ++n) values[n] = compute(n);
    bind(values);
  }
  // Sets the float flags to what the result's decorations allow.
  void beginFloats();

  Real real(Value value) { return {&out, value}; }
  bool isStage(ir::Convention stage) const { return fn.attributes.convention == stage; }
  [[noreturn, gnu::cold]] void rejectType(uint32_t n) const;

  const SpirvShader& shader;
  const isa::Target& target;
  ShaderLinkage& linkage;
  Arena& scratch;
  ir::Function& fn;
  Scalars out;
  Flow flow;
  Arguments arguments;
  std::span<const uint32_t> words;  // in the host's byte order
  Opcode opcode{};
  uint32_t length = 0;

  // What the declarations have said.
  uint32_t entryPoint = 0;  // the word of its OpEntryPoint
  uint16_t floatFlags = Scalars::kLoose;
  bool mayIndexNonUniformly = false;
  bool hasWideIntegers = false;
  Vec<Variable*> globals;
  uint32_t sharedBlocks = kAbsent;  // the global that all blocks in shared memory lie in
  bool hasDefaultLayout = false;

  uint16_t imageQualifiers = 0;  // of any image so far
  // If nothing writes to global memory or synchronises through it, these can be scalar loads.
  Vec<ir::Inst*> clobberableLoads;
  bool mayClobber = false;
  uint32_t subgroupOperations = 0;
  std::array<Slot, kPositionX> barycentrics{};  // the first of each pair

 private:
  [[noreturn, gnu::cold]] void raise(ErrorKind kind, fmt::string_view format,
                                     fmt::format_args args) const;
  [[noreturn, gnu::cold]] void reject(const char* problem) const;
  [[noreturn, gnu::cold]] void rejectId(uint32_t id, const char* what) const;
  [[noreturn, gnu::cold]] void rejectSize() const;
  Data computeData(uint32_t id);

  const uint32_t* at_ = nullptr;
  std::span<Entry*> ids_;
  uint64_t steps_ = 0;
};

// declarations.cc: all that precedes the functions. Returns the word of the first.
uint32_t readDeclarations(Translator& t);
// capabilities.cc
void declareCapability(Translator& t);
ir::Convention stageOfEntryPoint(Translator& t);
// types.cc
void declareType(Translator& t);
// survey.cc: finds the functions and their blocks, and how variables are used.
void surveyFunctions(Translator& t, uint32_t first);
void orderBlocks(Translator& t, Routine& routine);
// The distance between the labels of the OpSwitch at hand.
uint32_t switchCaseWords(Translator& t);
// control.cc: the entry point's code and all that it calls. Returns whether it can end.
bool translateCode(Translator& t, Routine& main);
// instructions.cc: the one at hand, unless it is control flow.
void translateInstruction(Translator& t);

// arithmetic.cc
void translateFloatArithmetic(Translator& t);
void translateIntegerArithmetic(Translator& t);
void translateExtendedArithmetic(Translator& t);
void translateIntegerDot(Translator& t);
void translateBitField(Translator& t);
void translateComparison(Translator& t);
void translateLogic(Translator& t);
void translateConversion(Translator& t);
void translateBitcast(Translator& t);
void translateDerivative(Translator& t);
// composites.cc
void translateComposite(Translator& t);
void translateReplication(Translator& t);
void translateSelect(Translator& t);
void translateMatrixArithmetic(Translator& t);
Values multiplyOut(Translator& t, const Product& product);
// glsl.cc
void translateExtended(Translator& t);
// images.cc
void translateImage(Translator& t);
Value emitTexelAccess(Translator& t, const Pointer& texel, Op op, Values data,
                      ir::MemoryAccess access);
// subgroups.cc
void translateSubgroup(Translator& t);
Value laneIndex(Translator& t);
// True wherever it runs, though no pass can tell.
Value anyLaneRuns(Translator& t);
// synchronization.cc
void translateAtomic(Translator& t);
void translateBarrier(Translator& t);
void synchronizeSharedMemory(Translator& t);

// variables.cc
Variable& declareVariable(Translator& t);
void setUp(Translator& t, Variable& variable);
void translateVariable(Translator& t);
void translateAccessChain(Translator& t);
void enterMember(Pointer& pointer, const Member& member);
// The bytes between the elements, columns or components of what it points to.
uint32_t strideOf(const Pointer& pointer);
// memory.cc
void translateAccess(Translator& t);
Values load(Translator& t, const Pointer& pointer);
void store(Translator& t, const Pointer& pointer, Values values);
// One access to memory at `offset` bytes beyond the pointer: a load, a store or an atomic
// operation, as `op` would be on an address.
Value emitAccess(Translator& t, const Pointer& pointer, uint32_t offset, Op op, Type type,
                 Values data, ir::MemoryAccess access);
ir::MemoryAccess accessOf(uint16_t qualifiers);
// Every access to a buffer, an image or an address must be noted.
void noteAccess(Translator& t, ir::Inst& inst);
Value loadFromTable(Translator& t, Value table, Value dynamic, uint32_t offset, Type type);
Value addressOf(Translator& t, const Pointer& pointer);
// Calls read(index) for each scalar of the variable that the pointer may mean, and selects.
Values selectSlots(Translator& t, const Pointer& pointer, auto read);
// descriptors.cc
void bindDescriptors(Translator& t, Variable& variable);
Value loadDescriptor(Translator& t, const Pointer& pointer, uint32_t offset, Type type);

// inputs.cc
void assignPorts(Translator& t, Variable& variable);
void findSampleShading(Translator& t);
Value instanceId(Translator& t);
Value readInput(Translator& t, const Port& port, Type type);
Value interpolate(Translator& t, const Port& port, Type type, Values barycentrics);
Values barycentricsOf(Translator& t, uint16_t qualifiers);
void numberAttributes(Translator& t);
// outputs.cc
void writeOutputs(Translator& t);
// vertex_fetch.cc: gives each component of each location that is used its value.
void fetchVertex(Translator& t, std::span<const AttributeUse> locations);

inline bool hasScalarTypes(std::span<const Type> all, uint32_t first, std::span<const Type> some) {
  return std::ranges::equal(all.subspan(first, some.size()), some);
}

// With several indices, not every multiple of the step starts a value of the right type.
Values selectSlots(Translator& t, const Pointer& pointer, auto read) {
  const std::span<Value> values = t.fresh(pointer.type->scalars);
  for (uint32_t n = 0; n < values.size(); ++n) values[n] = read(pointer.offset + n);
  if (!pointer.dynamic) return values;
  const std::span<const Type> leaves = t.leavesOf(*pointer.variable->type->element);
  for (uint32_t extra = pointer.step; extra <= pointer.reach; extra += pointer.step) {
    t.spend(values.size() + 1);
    const uint32_t first = pointer.offset + extra;
    if (!hasScalarTypes(leaves, first, t.leavesOf(*pointer.type))) continue;
    const Value isHere = t.out.compare(IntPredicate::Eq, pointer.dynamic, extra);
    for (uint32_t n = 0; n < values.size(); ++n)
      values[n] = t.out.select(isHere, read(first + n), values[n]);
  }
  return values;
}

}  // namespace gcnc::spirv
