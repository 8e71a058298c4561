// The instructions that declare types.
#include <algorithm>
#include <bit>

#include "gcnc/frontend/spirv/translator.h"
#include "gcnc/support/bits.h"

namespace gcnc::spirv {
namespace {

using enum spv::Op;

constexpr Type kSmallDescriptor = Type::vector(4, s32);
constexpr Type kImageDescriptor = Type::vector(8, s32);

uint32_t limited(uint64_t size) { return std::min<uint64_t>(size, DataType::kHuge); }

void makeScalar(DataType& type, TypeKind kind, unsigned bits) {
  type.kind = type.scalarKind = kind;
  type.scalar = Type::scalar(bits);
  type.scalars = 1;
  type.bytes = type.align = kind == TypeKind::Bool ? 4 : bits / 8;
  type.has64Bits = bits == 64;
}

void makeNumber(Translator& t, DataType& type, TypeKind kind) {
  const uint32_t bits = t.word(2);
  if (!std::has_single_bit(bits) || bits > 64 || bits < (kind == TypeKind::Int ? 8 : 16))
    t.unsupported("a number of {} bits is not supported", bits);
  if (kind == TypeKind::Float && t.length > 3)
    t.unsupported("floats that are not IEEE 754's are not supported");
  makeScalar(type, kind, bits);
  type.isSigned = kind == TypeKind::Int && t.word(3) != 0;
  t.hasWideIntegers |= kind == TypeKind::Int && bits == 64;
}

void include(Translator& t, DataType& whole, const DataType& part) {
  if (part.kind == TypeKind::Pointer)
    t.unsupported("a composite holds a pointer; VariablePointers is not supported");
  t.require(part.isData(), "a composite cannot hold this type");
  if (part.depth >= kMaxTypeDepth) t.overLimit("types are nested over {} deep", kMaxTypeDepth);
  whole.depth = std::max<unsigned>(whole.depth, part.depth + 1);
  whole.align = std::max(whole.align, part.align);
  whole.hasArray |= part.hasArray;
  whole.hasHandle |= part.hasHandle;
  whole.has64Bits |= part.has64Bits;
}

void makeSequence(Translator& t, DataType& type, TypeKind kind, uint32_t count) {
  const DataType& element = t.typeAt(2);
  include(t, type, element);
  type.kind = kind;
  type.element = &element;
  type.count = count;
  if (type.stride == 0) type.stride = limited(alignUp(element.bytes, element.align));
  type.scalars = count != 0 ? limited(uint64_t{count} * element.scalars) : DataType::kHuge;
  type.bytes = count != 0 ? limited(uint64_t{count} * type.stride) : DataType::kHuge;
  type.hasArray |= kind == TypeKind::Array;
}

void makeVectorOrMatrix(Translator& t, DataType& type, TypeKind kind) {
  const DataType& element = t.typeAt(2);
  t.require(kind == TypeKind::Vector
                ? element.isNumeric() && !element.isComposite()
                : element.kind == TypeKind::Vector && element.scalarKind == TypeKind::Float,
            "a vector holds scalars, and a matrix vectors of floats");
  t.require(t.word(3) >= 2 && t.word(3) <= 4, "a vector or a matrix has two to four parts");
  type.stride = 0;
  makeSequence(t, type, kind, t.word(3));
  type.scalarKind = element.scalarKind;
  type.scalar = element.scalar;
  type.isSigned = element.isSigned;
  if (kind == TypeKind::Vector && type.count != 3) type.align = std::min(type.bytes, 16U);
}

uint64_t bytesOf(const Member& member) {
  const DataType& type = *member.type;
  if (type.kind != TypeKind::Matrix || member.decorations.matrixStride == 0) return type.bytes;
  const bool isRowMajor = (member.decorations.qualifiers & kRowMajor) != 0;
  return uint64_t{member.decorations.matrixStride} *
         (isRowMajor ? type.element->count : type.count);
}

void makeStruct(Translator& t, DataType& type) {
  const std::span<Member> members = t.scratch.array<Member>(t.length - 2);
  t.spend(members.size());
  for (const Decoration* one = t.entryOf(t.word(1)).decorations; one != nullptr; one = one->next) {
    if (one->member == kAbsent) continue;
    t.require(one->member < members.size(), "a member that the struct lacks has a decoration");
    members[one->member].decorations.add(*one);
  }
  for (uint32_t n = 0; n < members.size(); ++n) {
    Member& member = members[n];
    member.type = &t.typeAt(n + 2);
    include(t, type, *member.type);
    if (withoutArrays(*member.type).kind != TypeKind::Matrix) member.decorations.matrixStride = 0;
    member.firstScalar = type.scalars;
    type.scalars = limited(uint64_t{type.scalars} + member.type->scalars);
    uint32_t& offset = member.decorations.offset;
    if (offset == kAbsent) offset = limited(alignUp(type.bytes, member.type->align));
    type.bytes = std::max(type.bytes, limited(offset + bytesOf(member)));
  }
  type.kind = TypeKind::Struct;
  type.count = members.size();
  type.members = members;
}

void makeHandle(DataType& type, TypeKind kind, Type descriptor) {
  type.kind = kind;
  type.scalar = descriptor;
  type.scalars = kind == TypeKind::SampledImage ? 2 : 1;
  type.hasHandle = true;
}

void makeImage(Translator& t, DataType& type) {
  using enum spv::Dim;
  type.element = &t.typeAt(2);
  type.dim = static_cast<spv::Dim>(t.word(3));
  type.isArrayed = t.word(5) != 0;
  type.isMultisampled = t.word(6) != 0;
  if (type.dim == Rect || type.dim > SubpassData)
    t.unsupported("images of the dimension number {} are not supported", t.word(3));
  t.require(!type.isMultisampled || type.dim == Dim2D || type.dim == SubpassData,
            "only a 2D image can be multisampled");
  t.require(!type.isArrayed || (type.dim != Dim3D && type.dim != Buffer),
            "a 3D image or a texel buffer cannot have layers");
  makeHandle(type, TypeKind::Image, type.dim == Buffer ? kSmallDescriptor : kImageDescriptor);
}

// Returns false if it only completes a pointer that was declared forward.
bool makePointer(Translator& t, DataType& type) {
  type.storage = static_cast<spv::StorageClass>(t.word(2));
  const bool isAddress = type.storage == spv::StorageClass::PhysicalStorageBuffer;
  t.require(isAddress || t.opcode == OpTypePointer, "only an address can be declared forward");
  if (t.opcode == OpTypePointer) type.element = &t.typeAt(3);
  if (!isAddress) {
    type.kind = TypeKind::Pointer;
    return true;
  }
  makeScalar(type, TypeKind::Address, 64);
  const Entry& entry = t.entryOf(t.word(1));
  if (entry.kind != Entry::Kind::Type || entry.type->kind != TypeKind::Address ||
      entry.type->element != nullptr)
    return true;
  const_cast<DataType*>(entry.type)->element = type.element;
  return false;
}

}  // namespace

void declareType(Translator& t) {
  DataType& type = *t.scratch.make<DataType>();
  if (t.entryOf(t.word(1)).decorations != nullptr) {
    const Decorations decorations = t.decorationsOf(t.word(1));
    type.stride = decorations.arrayStride;
    type.qualifiers = decorations.qualifiers;
  }
  switch (t.opcode) {
    case OpTypeVoid: break;
    case OpTypeBool: makeScalar(type, TypeKind::Bool, 1); break;
    case OpTypeInt: makeNumber(t, type, TypeKind::Int); break;
    case OpTypeFloat: makeNumber(t, type, TypeKind::Float); break;
    case OpTypeVector: makeVectorOrMatrix(t, type, TypeKind::Vector); break;
    case OpTypeMatrix: makeVectorOrMatrix(t, type, TypeKind::Matrix); break;
    case OpTypeArray:
      // A length that is specialised to zero is common in arrays that are then never used.
      makeSequence(t, type, TypeKind::Array, std::max(limited(t.constantAt(3)), 1U));
      break;
    case OpTypeRuntimeArray: makeSequence(t, type, TypeKind::Array, 0); break;
    case OpTypeStruct: makeStruct(t, type); break;
    case OpTypeImage: makeImage(t, type); break;
    case OpTypeSampler: makeHandle(type, TypeKind::Sampler, kSmallDescriptor); break;
    case OpTypeSampledImage:
      type.element = &t.typeAt(2);
      t.require(type.element->kind == TypeKind::Image, "only an image can be sampled");
      makeHandle(type, TypeKind::SampledImage, kSmallDescriptor);
      break;
    case OpTypePointer:
    case OpTypeForwardPointer:
      if (!makePointer(t, type)) return;
      break;
    case OpTypeFunction: type.kind = TypeKind::Function; break;
    default: t.unsupported("the type of opcode {} is not supported", static_cast<int>(t.opcode));
  }
  t.define(t.word(1), Entry::Kind::Type, &type);
}

}  // namespace gcnc::spirv
