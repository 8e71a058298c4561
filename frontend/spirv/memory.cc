// Loads and stores, in every space. One of a composite in memory is one access for each vector.
#include <algorithm>
#include <bit>

#include "gcnc/frontend/spirv/translator.h"
#include "gcnc/support/bits.h"

namespace gcnc::spirv {
namespace {

using enum spv::Op;

// Scalars that lie side by side in memory.
struct Run {
  const Pointer& pointer;
  uint32_t offset;  // beyond the pointer's
  uint32_t count;
  uint32_t firstScalar;
  uint32_t scalarStep;
};

void forEachRun(Translator& t, const Pointer& pointer, uint32_t firstScalar, const auto& visit) {
  const DataType& type = *pointer.type;
  t.spend(1);
  if (type.scalars == 0) return;
  if (!type.isComposite()) return visit(Run{pointer, 0, 1, firstScalar, 1});
  const bool isRowMajor = (pointer.qualifiers & kRowMajor) != 0 && pointer.matrixStride != 0;
  const bool isOrdered = (pointer.qualifiers & kCoherent) != 0 && pointer.space != Space::Shared;
  if (type.kind == TypeKind::Vector && !isRowMajor && !isOrdered)
    return visit(Run{pointer, 0, type.count, firstScalar, 1});
  if (type.kind == TypeKind::Matrix && isRowMajor && !isOrdered) {
    const uint32_t rows = type.element->count;
    for (uint32_t row = 0; row < rows; ++row)
      visit(Run{pointer, row * pointer.matrixStride, type.count, firstScalar + row, rows});
    return;
  }
  for (uint32_t n = 0; n < type.count; ++n) {
    Pointer part = pointer;
    if (type.kind == TypeKind::Struct) {
      enterMember(part, type.members[n]);
    } else {
      part.offset += n * strideOf(pointer);
      part.type = type.element;
    }
    forEachRun(t, part, firstScalar, visit);
    firstScalar += part.type->scalars;
  }
}

// A bool takes a dword.
Type storedTypeOf(Type scalar) { return scalar == s1 ? s32 : scalar; }

Value fromStored(Translator& t, Value stored, Type type) {
  return type == s1 ? t.out.compare(IntPredicate::Ne, stored, 0) : t.out.resize(stored, type);
}

Value readPushConstant(Translator& t, uint32_t offset, Type type) {
  if (offset > kMaxPushConstantBytes - type.bytes())
    t.overLimit("push constants are read beyond their first {} bytes", kMaxPushConstantBytes);
  uint32_t& bytes = t.linkage.pushConstantBytes;
  bytes = std::max<uint32_t>(bytes, alignUp(offset + type.bytes(), 4));
  const Value low = t.arguments.userSgpr(UserSgpr::Kind::PushConstant, offset / 4);
  if (type == s64)
    return t.out.join(
        std::array{low, t.arguments.userSgpr(UserSgpr::Kind::PushConstant, offset / 4 + 1)});
  return t.out.resize(offset % 4 == 0 ? low : t.out.integer(Op::LShr, low, offset % 4 * 8), type);
}

Values loadRuns(Translator& t, const Pointer& pointer) {
  const std::span<Value> values = t.fresh(pointer.type->scalars);
  forEachRun(t, pointer, 0, [&](const Run& run) {
    const Type scalar = run.pointer.type->scalar;
    const Type stored = storedTypeOf(scalar);
    std::array<Value, 4> parts;
    if (pointer.space == Space::PushConstants && !pointer.dynamic) {
      for (uint32_t n = 0; n < run.count; ++n)
        parts[n] =
            readPushConstant(t, run.pointer.offset + run.offset + n * stored.bytes(), stored);
    } else {
      const Value whole =
          emitAccess(t, run.pointer, run.offset, Op::Load, Type::vector(run.count, stored), {},
                     accessOf(run.pointer.qualifiers));
      t.out.scatter(whole, stored, std::span(parts).first(run.count));
    }
    for (uint32_t n = 0; n < run.count; ++n)
      values[run.firstScalar + n * run.scalarStep] = fromStored(t, parts[n], scalar);
  });
  return values;
}

void storeRuns(Translator& t, const Pointer& pointer, Values values) {
  forEachRun(t, pointer, 0, [&](const Run& run) {
    const Type stored = storedTypeOf(run.pointer.type->scalar);
    std::array<Value, 4> parts;
    for (uint32_t n = 0; n < run.count; ++n)
      parts[n] = t.out.resize(values[run.firstScalar + n * run.scalarStep], stored);
    const Value whole = t.out.gather(std::span(parts).first(run.count));
    emitAccess(t, run.pointer, run.offset, Op::Store, t.fn.typeOf(whole), {&whole, 1},
               accessOf(run.pointer.qualifiers));
  });
}

Value offsetPointer(Translator& t, Value base, Value dynamic, uint32_t offset) {
  const Type type = t.fn.typeOf(base);
  const auto add = [&](Value more) {
    const Value wide = t.out.resize(more, Type::scalar(type.bits()));
    base = t.out.emit(Op::PtrAdd, type, {base, wide}, 0, ir::kNoUnsignedWrap | ir::kInBounds);
  };
  if (dynamic) add(dynamic);
  if (offset != 0) add(t.out.word(offset));
  return base;
}

// Every scalar of a stack object or a table has a cell of one size.
class Cells {
 public:
  Cells(Translator& t, const Pointer& pointer)
      : t_(t),
        space_(pointer.space == Space::Stack ? AddressSpace::Private : AddressSpace::Constant),
        bytes_(cellBytesOf(*pointer.variable)),
        first_(pointer.offset) {
    const Value object =
        t.out.emit(pointer.space == Space::Stack ? Op::FrameIndex : Op::GlobalValue,
                   Type::pointer(space_), {}, pointer.variable->object);
    base_ = offsetPointer(t, object,
                          pointer.dynamic ? t.out.scaled(pointer.dynamic, bytes_) : Value(), 0);
  }

  Value load(uint32_t index, Type type) {
    return fromStored(t_, t_.out.emit(Op::Load, type == s64 ? s64 : s32, {at(index)}, access()),
                      type);
  }
  void store(uint32_t index, Value value) {
    const Value wide = t_.fn.typeOf(value) == s64 ? value : t_.out.resize(value, s32);
    t_.out.inst(Op::Store, 0, {wide, at(index)}, access());
  }

 private:
  Value at(uint32_t index) { return offsetPointer(t_, base_, {}, (first_ + index) * bytes_); }
  uint64_t access() const {
    return ir::MemoryAccess{.space = space_,
                            .alignLog2 = static_cast<uint8_t>(std::countr_zero(bytes_)),
                            .isUnclobbered = space_ == AddressSpace::Constant}
        .toAux();
  }

  Translator& t_;
  const AddressSpace space_;
  const uint32_t bytes_;
  const uint32_t first_;
  Value base_;
};

void storeSlots(Translator& t, const Pointer& pointer, Values values) {
  const std::span<Slot> slots = pointer.variable->slots;
  if (!pointer.dynamic) {
    for (uint32_t n = 0; n < values.size(); ++n) t.flow.write(slots[pointer.offset + n], values[n]);
    return;
  }
  const std::span<const Type> leaves = t.leavesOf(*pointer.variable->type->element);
  for (uint32_t extra = 0; extra <= pointer.reach; extra += pointer.step) {
    t.spend(values.size() + 1);
    const uint32_t first = pointer.offset + extra;
    if (!hasScalarTypes(leaves, first, t.leavesOf(*pointer.type))) continue;
    const Value isHere = t.out.compare(IntPredicate::Eq, pointer.dynamic, extra);
    for (uint32_t n = 0; n < values.size(); ++n) {
      Slot& slot = slots[first + n];
      t.flow.write(slot, t.out.select(isHere, values[n], t.flow.read(slot, leaves[first + n])));
    }
  }
}

Values loadHandles(Translator& t, Pointer pointer) {
  const std::span<const Type> leaves = t.leavesOf(*pointer.type);
  const DataType& handle = withoutArrays(*pointer.type);
  const DescriptorBinding& binding = pointer.variable->binding;
  const std::span<Value> values = t.fresh(leaves.size());
  for (uint32_t n = 0; n < values.size(); ++n) {
    const bool isSampler = handle.kind == TypeKind::Sampler || n % handle.scalars == 1;
    if (isSampler && binding.type == DescriptorType::TexelBuffer) {
      values[n] = t.fn.undef(leaves[n]);
      continue;
    }
    const uint32_t within = isSampler && binding.type == DescriptorType::CombinedImage ? 32 : 0;
    values[n] = loadDescriptor(t, pointer, n / handle.scalars * binding.stride + within, leaves[n]);
  }
  return values;
}

void requireInMemory(Translator& t, const Pointer& pointer) {
  t.require(pointer.space != Space::Texel && pointer.descriptorArrays == 0 &&
                pointer.type->isData() && !pointer.type->hasHandle,
            "this cannot be loaded or stored as a whole");
}

// Applies the memory operands at word `n`, and returns the word after them.
uint32_t qualify(Translator& t, Pointer& pointer, uint32_t n) {
  using enum spv::MemoryAccessMask;
  const uint32_t mask = n < t.length ? t.word(n++) : 0;
  const auto has = [&](spv::MemoryAccessMask bit) {
    return (mask & static_cast<uint32_t>(bit)) != 0;
  };
  if (has(Volatile)) pointer.qualifiers |= kVolatile;
  if (has(MakePointerAvailable) || has(MakePointerVisible)) pointer.qualifiers |= kCoherent;
  if (pointer.space == Space::Address) {
    pointer.dynamic = addressOf(t, pointer);
    pointer.offset = 0;
    pointer.alignLog2 = has(Aligned) ? std::countr_zero(t.word(n) | 16) : 0;
  }
  return n + has(Aligned) + has(MakePointerAvailable) + has(MakePointerVisible);
}

void measureArray(Translator& t) {
  Pointer pointer = t.pointerAt(3);
  t.require(pointer.space == Space::Buffer && t.word(4) < pointer.type->members.size(),
            "the operand is not a block with that member");
  enterMember(pointer, pointer.type->members[t.word(4)]);
  t.require(pointer.type->kind == TypeKind::Array && pointer.type->stride != 0 &&
                pointer.variable->binding.type == DescriptorType::Buffer,
            "the member is not an array in a storage buffer");
  std::array<Value, 4> descriptor;
  t.out.scatter(loadDescriptor(t, pointer, 0, Type::vector(4, s32)), s32, descriptor);
  Value bytes = descriptor[2];
  if (pointer.offset != 0) bytes = t.out.integer(Op::USubSat, bytes, pointer.offset);
  t.bind(t.out.integer(Op::UDiv, bytes, pointer.type->stride));
}

Op bufferOpOf(Op op) {
  return op == Op::Load        ? Op::BufferLoad
         : op == Op::Store     ? Op::BufferStore
         : op == Op::AtomicRmw ? Op::BufferAtomic
                               : Op::BufferCmpXchg;
}

Value constantBaseOf(Translator& t, const Pointer& pointer) {
  const Variable& variable = *pointer.variable;
  if (pointer.space == Space::Buffer) {
    const Value table = t.arguments.userSgpr(UserSgpr::Kind::Table, variable.binding.table);
    return offsetPointer(t, table, pointer.dynamicDescriptorOffset, 0);
  }
  const uint32_t bytes = std::min(variable.type->element->bytes, kMaxPushConstantBytes);
  t.linkage.pushConstantBytes =
      std::max<uint32_t>(t.linkage.pushConstantBytes, alignUp(std::max(bytes, 1U), 4));
  return t.arguments.userSgpr(UserSgpr::Kind::PushConstants);
}

}  // namespace

ir::MemoryAccess accessOf(uint16_t qualifiers) {
  const bool isCoherent = (qualifiers & kCoherent) != 0;
  return {.space = AddressSpace::Global,
          .ordering = isCoherent ? Ordering::Relaxed : Ordering::NotAtomic,
          .scope = Scope::Device,
          .isVolatile = (qualifiers & kVolatile) != 0};
}

Value addressOf(Translator& t, const Pointer& pointer) {
  return offsetPointer(t, pointer.dynamic, {}, pointer.offset);
}

Value loadFromTable(Translator& t, Value table, Value dynamic, uint32_t offset, Type type) {
  const ir::MemoryAccess access{.space = AddressSpace::Constant32,
                                .alignLog2 = 2,
                                .isUnclobbered = true,
                                .isSpeculatable = !dynamic};
  return t.out.emit(Op::Load, type, {offsetPointer(t, table, dynamic, offset)}, access.toAux());
}

Value emitAccess(Translator& t, const Pointer& pointer, uint32_t offset, Op op, Type type,
                 Values data, ir::MemoryAccess access) {
  offset += pointer.offset;
  const bool isScalar = access.ordering != Ordering::NotAtomic && !type.isVector();
  const unsigned least = std::countr_zero(std::min(type.element().bytes(), isScalar ? 8U : 4U));
  access.alignLog2 = std::max<unsigned>(least, std::countr_zero(offset | 1U << pointer.alignLog2));
  access.space = AddressSpace::Global;

  const bool isConstant = pointer.space == Space::PushConstants ||
                          (pointer.space == Space::Buffer &&
                           pointer.variable->binding.type == DescriptorType::InlineBlock);
  std::array<ir::Operand, 6> uses;
  unsigned count = 0;
  if (op == Op::Store && pointer.space != Space::Buffer) uses[count++] = data[0];
  if (isConstant) {
    t.require(op == Op::Load, "uniforms and push constants cannot be written");
    if (pointer.space == Space::Buffer)
      offset += pointer.variable->binding.offset + pointer.descriptorOffset;
    uses[count++] = offsetPointer(t, constantBaseOf(t, pointer), pointer.dynamic, offset);
    access = {
        .space = AddressSpace::Constant32, .alignLog2 = access.alignLog2, .isUnclobbered = true};
  } else if (pointer.space == Space::Buffer) {
    const Value zero = t.out.word(0);
    uses = {loadDescriptor(t, pointer, 0, Type::vector(4, s32)), zero,
            t.out.addOffsets(pointer.dynamic, t.out.word(offset)), zero};
    count = 4;
    access.isNonUniform = t.mayIndexNonUniformly;
    access.isUnclobbered = op == Op::Load && access.isPlain() &&
                           (pointer.qualifiers & (kNonWritable | kAliased)) == kNonWritable;
  } else if (pointer.space == Space::Shared) {
    const Value base = t.out.emit(Op::GlobalValue, Type::pointer(AddressSpace::Local), {},
                                  pointer.variable->object);
    uses[count++] = offsetPointer(t, base, pointer.dynamic, offset);
    access.space = AddressSpace::Local;
    access.scope = std::min(access.scope, Scope::Workgroup);
    if (type.isVector()) access.ordering = Ordering::NotAtomic;
  } else {
    t.require(pointer.space == Space::Address, "this kind of pointer allows no such access");
    uses[count++] = offsetPointer(t, pointer.dynamic, {}, offset);
  }
  if (op != Op::Store || pointer.space == Space::Buffer) {
    for (const Value value : data) uses[count++] = value;
  }

  const bool isBuffer = pointer.space == Space::Buffer && !isConstant;
  ir::Inst& inst = t.out.inst(isBuffer ? bufferOpOf(op) : op, op != Op::Store,
                              std::span(uses).first(count), access.toAux());
  if (access.space == AddressSpace::Global) noteAccess(t, inst);
  return op == Op::Store ? Value() : t.out.define(inst, 0, type);
}

void noteAccess(Translator& t, ir::Inst& inst) {
  if (ir::hasTrait(inst.op, ir::kWrites) || !inst.access().isPlain()) {
    t.mayClobber = true;
  } else if (!inst.access().isUnclobbered) {
    t.clobberableLoads.push_back(&inst);
  }
}

Values load(Translator& t, const Pointer& pointer) {
  Variable* variable = pointer.variable;
  switch (pointer.space) {
    case Space::Slots: {
      const std::span<const Type> leaves = variable->type->element->leaves;
      return selectSlots(t, pointer,
                         [&](uint32_t n) { return t.flow.read(variable->slots[n], leaves[n]); });
    }
    case Space::Input:
      return selectSlots(t, pointer, [&](uint32_t n) {
        const Port& port = variable->ports[n];
        const auto read = [&] { return readInput(t, port, variable->type->element->leaves[n]); };
        if (port.builtIn == kAbsent && t.isStage(ir::Convention::Pixel))
          return t.flow.hoisted(variable->slots[n], read);
        const bool mayChange =
            port.builtIn == static_cast<uint32_t>(spv::BuiltIn::HelperInvocation);
        return mayChange ? read() : t.flow.shared(variable->slots[n], read);
      });
    case Space::Stack:
    case Space::Table: {
      const std::span<const Type> leaves = t.leavesOf(*pointer.type);
      const std::span<Value> values = t.fresh(leaves.size());
      Cells cells(t, pointer);
      for (uint32_t n = 0; n < values.size(); ++n) values[n] = cells.load(n, leaves[n]);
      return values;
    }
    case Space::Handles: return loadHandles(t, pointer);
    default: requireInMemory(t, pointer); return loadRuns(t, pointer);
  }
}

void store(Translator& t, const Pointer& pointer, Values values) {
  t.spend(values.size());
  if (pointer.space == Space::Slots) return storeSlots(t, pointer, values);
  if (pointer.space == Space::Stack) {
    Cells cells(t, pointer);
    for (uint32_t n = 0; n < values.size(); ++n) cells.store(n, values[n]);
    return;
  }
  t.require(pointer.space >= Space::Shared, "this variable cannot be written");
  requireInMemory(t, pointer);
  storeRuns(t, pointer, values);
}

void translateAccess(Translator& t) {
  if (t.opcode == OpArrayLength) return measureArray(t);
  Pointer pointer = t.pointerAt(t.opcode == OpLoad ? 3 : 1);
  if (t.opcode == OpLoad) {
    qualify(t, pointer, 4);
    return t.bind(load(t, pointer));
  }
  const uint32_t more = qualify(t, pointer, 3);
  if (t.opcode == OpStore) {
    const bool fillsTable = pointer.space == Space::Table && t.word(1) == pointer.variable->id;
    if (!fillsTable) store(t, pointer, t.operand(2, *pointer.type));
    return;
  }
  Pointer source = t.pointerAt(2);
  qualify(t, source, more < t.length ? more : 3);
  if (!t.haveSameScalars(*source.type, *pointer.type)) t.rejectType(2);
  store(t, pointer, load(t, source));
}

}  // namespace gcnc::spirv
