// Where each variable lives, and pointers into it.
//
// A private variable is a slot for each scalar, unless it has an array that may be indexed at run
// time. Then it is constant data if it only ever holds one constant, and else a stack object, which
// the optimiser may still move to registers.
#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>

#include "gcnc/frontend/spirv/translator.h"

namespace gcnc::spirv {
namespace {

using enum spv::Op;
using Storage = spv::StorageClass;

const DataType& contentsOf(const Variable& variable) { return *variable.type->element; }

Values valuesOfConstant(Translator& t, uint32_t id, const DataType& type) {
  const Data data = t.dataOf(id);
  if (!t.haveSameScalars(*data.type, type)) t.invalid("%{} is not of its variable's type", id);
  return data.values;
}

// Equal tables are one: glslang copies a constant to a new variable wherever it is indexed.
bool makeTable(Translator& t, Variable& variable) {
  const bool isWrittenOnce = variable.storeCount == (variable.initializer != 0 ? 0 : 1);
  const uint32_t constant = variable.initializer | variable.storedConstant;
  if (variable.escapes || !isWrittenOnce || constant == 0) return false;
  const Values values = valuesOfConstant(t, constant, contentsOf(variable));
  const uint32_t cell = cellBytesOf(variable);
  const std::span<uint8_t> bytes = t.fn.arena.array<uint8_t>(values.size() * cell);
  for (size_t n = 0; n < values.size(); ++n) {
    if (!t.fn.isConstant(values[n]) && !t.fn.isUndef(values[n])) return false;
    std::memcpy(&bytes[n * cell], &t.fn.defOf(values[n]).aux, cell);
  }
  Vec<ir::Global>& globals = t.fn.module.globals;
  const auto isSame = [&](const ir::Global& other) {
    t.spend(1 + (other.data.size() == bytes.size() ? bytes.size() / 64 : 0));
    return std::ranges::equal(other.data, bytes);
  };
  variable.object = std::ranges::find_if(globals, isSame) - globals.begin();
  if (variable.object == globals.size())
    globals.push_back(
        {"table", AddressSpace::Constant, static_cast<uint32_t>(bytes.size()), cell, bytes});
  return true;
}

Space placePrivate(Translator& t, Variable& variable) {
  const DataType& type = contentsOf(variable);
  if (type.kind == TypeKind::Pointer)
    t.unsupported("a variable holds a pointer; VariablePointers is not supported");
  t.spend(t.leavesOf(type).size());
  if (!type.hasArray || type.hasHandle || type.scalars == 0 ||
      !(variable.isIndexed || variable.escapes) || variable.type->storage == Storage::Output)
    return Space::Slots;
  if (makeTable(t, variable)) return Space::Table;
  variable.object = t.fn.stackObjects.size();
  t.fn.stackObjects.push_back({type.scalars * cellBytesOf(variable), cellBytesOf(variable)});
  return Space::Stack;
}

// Blocks with an explicit layout all lie at one address.
void placeShared(Translator& t, Variable& variable) {
  const DataType& type = contentsOf(variable);
  t.require(type.isData() && !type.hasHandle, "shared memory cannot hold this type");
  if (type.bytes > t.target.limits().ldsBytes)
    t.overLimit("%{} is larger than the {} bytes of shared memory", variable.id,
                t.target.limits().ldsBytes);
  Vec<ir::Global>& globals = t.fn.module.globals;
  const bool isBlock = (type.qualifiers & kBlock) != 0;
  variable.object = isBlock && t.sharedBlocks != kAbsent ? t.sharedBlocks : globals.size();
  if (variable.object == globals.size()) globals.push_back({"shared"});
  if (isBlock) t.sharedBlocks = variable.object;
  ir::Global& global = globals[variable.object];
  global.bytes = std::max({global.bytes, (type.bytes + 3) & ~3U, 4U});
  // As much alignment as costs no padding lets neighbouring accesses merge.
  global.align = std::max({global.align, type.align, std::min(global.bytes & -global.bytes, 16U)});
  variable.pointer.alignLog2 = std::countr_zero(global.align);
}

// The only initializer that shared memory may have is zero.
void clearShared(Translator& t, const Variable& variable) {
  const uint32_t dwords = t.fn.module.globals[variable.object].bytes / 4;
  const Value lane = readInput(t, {static_cast<uint32_t>(spv::BuiltIn::LocalInvocationIndex)}, s32);
  Pointer pointer = variable.pointer;
  pointer.alignLog2 = 2;
  for (uint32_t first = 0; first < dwords; first += t.fn.attributes.maxWorkgroupSize) {
    t.spend(1);
    const Value index = t.out.integer(Op::UMin, t.out.integer(Op::Add, lane, first), dwords - 1);
    pointer.dynamic = t.out.scaled(index, 4);
    emitAccess(t, pointer, 0, Op::Store, s32, std::array{t.out.word(0)}, {});
  }
  synchronizeSharedMemory(t);
}

void initialize(Translator& t, Variable& variable) {
  if (variable.initializer == 0 || variable.pointer.space == Space::Table) return;
  if (variable.pointer.space == Space::Shared) return clearShared(t, variable);
  store(t, variable.pointer, valuesOfConstant(t, variable.initializer, contentsOf(variable)));
}

class Chain {
 public:
  explicit Chain(Translator& t) : t_(t), out_(t.out), pointer_(t.pointerAt(3)) {}

  void follow() {
    uint32_t n = 4;
    if (t_.opcode == OpPtrAccessChain || t_.opcode == OpInBoundsPtrAccessChain) moveByElements(n++);
    for (; n < t_.length; ++n) {
      const DataType& type = *pointer_.type;
      t_.require(type.isComposite(), "there are more indices than the type has levels");
      if (type.kind == TypeKind::Struct) {
        const uint64_t index = t_.constantAt(n);
        t_.require(index < type.count, "the struct has no such member");
        enterMember(pointer_, type.members[index]);
        continue;
      }
      pointer_.descriptorArrays != 0   ? chooseDescriptor(n)
      : pointer_.space < Space::Shared ? addScalars(n, type)
                                       : addBytes(n, strideOf(pointer_));
      pointer_.type = type.element;
    }
    t_.bind(pointer_);
  }

 private:
  // The index may be negative, so nothing is promised of the sum.
  void moveByElements(uint32_t n) {
    const Value index = t_.numbers(n, TypeKind::Int, 1)[0];
    if (t_.fn.constantOf(index) == 0) return;
    const uint32_t stride = t_.available(t_.word(3)).type->stride;
    t_.require(stride != 0, "the pointer's type has no ArrayStride");
    if (pointer_.space == Space::Address) return addBytes(n, stride);
    t_.require(pointer_.space == Space::Buffer || pointer_.space == Space::Shared,
               "there is no arithmetic on this kind of pointer");
    const Value start = out_.addOffsets(pointer_.dynamic, out_.word(pointer_.offset));
    pointer_.dynamic =
        out_.integer(Op::Add, start, out_.scaled(out_.resize(index, s32, true), stride));
    alignTo(stride | std::exchange(pointer_.offset, 0));
  }

  void alignTo(uint32_t stride) {
    pointer_.alignLog2 = std::min<unsigned>(pointer_.alignLog2, std::countr_zero(stride));
  }

  void chooseDescriptor(uint32_t n) {
    --pointer_.descriptorArrays;
    uint32_t stride = pointer_.variable->binding.stride;
    for (const DataType* inner = pointer_.type->element; inner->kind == TypeKind::Array;
         inner = inner->element)
      stride *= inner->count;
    Value index = t_.dwordAt(n);
    if (const std::optional<uint64_t> known = t_.fn.constantOf(index)) {
      pointer_.descriptorOffset += *known * stride;
      return;
    }
    if (!t_.mayIndexNonUniformly) index = out_.emit(Op::ReadFirstLane, s32, {index});
    pointer_.dynamicDescriptorOffset =
        out_.addOffsets(pointer_.dynamicDescriptorOffset, out_.scaled(index, stride));
  }

  // An index past the end is not an error, since the code may never run.
  void addScalars(uint32_t n, const DataType& type) {
    const Value index = t_.dwordAt(n);
    const uint32_t stride = type.element->scalars;
    if (const std::optional<uint64_t> known = t_.fn.constantOf(index)) {
      pointer_.offset += std::min<uint64_t>(*known, type.count - 1) * stride;
    } else if (stride != 0) {
      pointer_.dynamic = out_.addOffsets(pointer_.dynamic, out_.scaled(index, stride));
      pointer_.reach += (type.count - 1) * stride;
      pointer_.step = std::gcd(pointer_.step, stride);
    }
  }

  void addBytes(uint32_t n, uint32_t stride) {
    if (pointer_.space == Space::Address) {
      const DataType& type = *t_.numbers(n, TypeKind::Int, 1).type;
      // Indices count as signed, but one of an unsigned type is not meant to be negative.
      const Value index =
          out_.resize(t_.dataAt(n)[0], s64, type.isSigned || t_.opcode > OpInBoundsAccessChain);
      pointer_.dynamic = out_.apply(Op::PtrAdd, pointer_.dynamic, out_.scaled(index, stride));
      return alignTo(stride);
    }
    const Value index = t_.dwordAt(n);
    if (const std::optional<uint64_t> known = t_.fn.constantOf(index)) {
      pointer_.offset += *known * stride;
      return;
    }
    pointer_.dynamic = out_.addOffsets(pointer_.dynamic, out_.scaled(index, stride));
    alignTo(stride);
  }

  Translator& t_;
  Scalars& out_;
  Pointer pointer_;
};

}  // namespace

Variable& declareVariable(Translator& t) {
  const DataType& type = t.resultType();
  t.require(type.kind == TypeKind::Pointer, "a variable's type must be a pointer");
  Variable& variable = *t.scratch.make<Variable>(t.word(2), t.length > 4 ? t.word(4) : 0, &type);
  t.define(variable.id, Entry::Kind::Variable, &type).variable = &variable;
  variable.decorations = t.decorationsOf(variable.id);
  return variable;
}

void setUp(Translator& t, Variable& variable) {
  const DataType& type = contentsOf(variable);
  const Storage storage = variable.type->storage;
  Pointer& pointer = variable.pointer;
  pointer = {.type = &type, .variable = &variable, .qualifiers = variable.decorations.qualifiers};
  variable.isSetUp = true;
  switch (storage) {
    case Storage::Input:
    case Storage::Output:
    case Storage::Private:
    case Storage::Function:
      pointer.space = storage == Storage::Input ? Space::Input : placePrivate(t, variable);
      if (storage == Storage::Input || storage == Storage::Output) assignPorts(t, variable);
      if (pointer.space <= Space::Input) variable.slots = t.scratch.array<Slot>(type.scalars);
      break;
    case Storage::Workgroup:
      t.require(t.isStage(ir::Convention::Compute), "only a compute shader has shared memory");
      pointer.space = Space::Shared;
      placeShared(t, variable);
      break;
    case Storage::PushConstant:
      pointer.space = Space::PushConstants;
      pointer.alignLog2 = 2;
      break;
    case Storage::UniformConstant:
    case Storage::Uniform:
    case Storage::StorageBuffer: bindDescriptors(t, variable); break;
    default:
      t.unsupported("the storage class number {} of %{} is not supported",
                    static_cast<uint32_t>(storage), variable.id);
  }
  if (storage != Storage::Function) initialize(t, variable);
}

// Each call starts with new slots, and with the stack object of the one before.
void translateVariable(Translator& t) {
  Variable& variable = *t.entryAt(2, Entry::Kind::Variable, "a variable").variable;
  t.require(variable.type->storage == Storage::Function, "a function declares a global variable");
  if (!variable.isSetUp) {
    setUp(t, variable);
    for (Slot& slot : variable.slots) slot.block = t.flow.current();
  } else {
    t.spend(variable.slots.size());
    variable.slots = t.flow.newSlots(variable.slots.size());
  }
  initialize(t, variable);
}

void enterMember(Pointer& pointer, const Member& member) {
  const Decorations& decorations = member.decorations;
  pointer.type = member.type;
  pointer.offset += pointer.space < Space::Shared ? member.firstScalar : decorations.offset;
  pointer.matrixStride = decorations.matrixStride;
  pointer.qualifiers = (pointer.qualifiers & ~kRowMajor) | decorations.qualifiers;
}

// A vector that is marked as row-major is a column of such a matrix.
uint32_t strideOf(const Pointer& pointer) {
  const DataType& type = *pointer.type;
  if (type.kind == TypeKind::Array || pointer.matrixStride == 0) return type.stride;
  const bool isRowMajor = (pointer.qualifiers & kRowMajor) != 0;
  return isRowMajor == (type.kind == TypeKind::Vector) ? pointer.matrixStride : type.scalar.bytes();
}

void translateAccessChain(Translator& t) { Chain(t).follow(); }

}  // namespace gcnc::spirv
