// Types, constants, globals and the leaves of aggregates.
#include <llvm/Support/raw_ostream.h>
#include <llvm/Transforms/Utils/GlobalStatus.h>

#include "gcnc/frontend/llvm/translator.h"
#include "gcnc/support/bits.h"
#include "gcnc/support/float_bits.h"

namespace gcnc::llvm_ir {
namespace {

constexpr uint64_t kMaxGlobalBytes = 1 << 24;
constexpr uint32_t kMaxGlobalAlign = 1 << 16;
// Bitcode can share subexpressions, which we translate each time that they are used.
constexpr unsigned kMaxConstantNodes = 1 << 16;

std::string nameOf(const llvm::Type& type) {
  std::string text;
  llvm::raw_string_ostream out(text);
  type.print(out, /*IsForDebug=*/false, /*NoDetails=*/true);
  return text;
}

std::optional<llvm::APInt> bitsOf(const llvm::Constant& source) {
  if (const auto* integer = llvm::dyn_cast<llvm::ConstantInt>(&source)) return integer->getValue();
  if (const auto* number = llvm::dyn_cast<llvm::ConstantFP>(&source))
    return number->getValueAPF().bitcastToAPInt();
  return std::nullopt;
}

bool isNeverWritten(const llvm::GlobalVariable& variable) {
  if (variable.isConstant()) return true;
  llvm::GlobalStatus status;
  return variable.hasLocalLinkage() && !llvm::GlobalStatus::analyzeGlobal(&variable, status) &&
         status.StoredType == llvm::GlobalStatus::NotStored;
}

}  // namespace

Type Translator::otherTypeOf(const llvm::Type* type) {
  switch (type->getTypeID()) {
    case llvm::Type::HalfTyID:
    case llvm::Type::BFloatTyID: return ir::s16;
    case llvm::Type::DoubleTyID: return ir::s64;
    case llvm::Type::PointerTyID: {
      const unsigned space = llvm::cast<llvm::PointerType>(type)->getAddressSpace();
      constexpr unsigned kGds = 2;
      constexpr unsigned kBufferDescriptor = 8;
      if (space == kBufferDescriptor) return Type::scalar(128);
      if (space == kGds || space > static_cast<unsigned>(AddressSpace::Constant32))
        unsupported("address space {} is not supported; use 0, 1, 3, 4, 5 or 6", space);
      return Type::pointer(static_cast<AddressSpace>(space));
    }
    case llvm::Type::FixedVectorTyID: {
      const auto* vector = llvm::cast<llvm::FixedVectorType>(type);
      const Type result = Type::vector(vector->getNumElements(), typeOf(vector->getElementType()));
      if (!result.isValid())
        refuse(ErrorKind::OverLimit, "a vector may have at most {} elements", Type::kMaxElements);
      return result;
    }
    case llvm::Type::IntegerTyID:
      refuse(ErrorKind::OverLimit, "an integer may have at most {} bits", Type::kMaxElementBits);
    default: unsupported("type {} is not supported", nameOf(*type));
  }
}

uint64_t Translator::bytesOf(llvm::Type* type) {
  if (type->isFloatTy()) return 4;
  if (type->isDoubleTy()) return 8;
  if (const auto* integer = llvm::dyn_cast<llvm::IntegerType>(type)) {
    const unsigned bits = integer->getBitWidth();
    if (bits >= 8 && std::has_single_bit(bits)) return bits / 8;
  }
  const llvm::TypeSize size = module_.layout.getTypeAllocSize(type);
  if (size.isScalable()) unsupported("type {} is not supported", nameOf(*type));
  return size.getFixedValue();
}

std::span<const Translator::Leaf> Translator::shapeOf(llvm::Type* type) {
  shape_.clear();
  addToShape(type, 0, 0);
  return shape_;
}

void Translator::addToShape(llvm::Type* type, uint64_t offset, unsigned depth) {
  if (depth > kMaxDepth) refuse(ErrorKind::OverLimit, "types nest more than {} deep", kMaxDepth);
  if (!type->isAggregateType()) {
    if (shape_.size() == kMaxLeaves) {
      refuse(ErrorKind::OverLimit,
             "an aggregate value may have at most {} members; keep larger ones in memory",
             kMaxLeaves);
    }
    const llvm::Type* element = type->getScalarType();
    shape_.push_back({typeOf(type), element->isFloatingPointTy() && !element->isBFloatTy(),
                      static_cast<uint32_t>(offset)});
  } else if (!type->isSized()) {
    unsupported("type {} has no size", nameOf(*type));
  } else if (bytesOf(type) == 0) {
    return;
  } else if (auto* record = llvm::dyn_cast<llvm::StructType>(type)) {
    const llvm::StructLayout& layout = *module_.layout.getStructLayout(record);
    for (unsigned i = 0; i < record->getNumElements(); ++i)
      addToShape(record->getElementType(i), offset + layout.getElementOffset(i), depth + 1);
  } else {
    llvm::Type* element = type->getArrayElementType();
    const uint64_t stride = bytesOf(element);
    for (uint64_t i = 0; i < type->getArrayNumElements(); ++i)
      addToShape(element, offset + i * stride, depth + 1);
  }
}

unsigned Translator::firstLeafAt(llvm::Type* aggregate, llvm::ArrayRef<unsigned> indices) {
  unsigned first = 0;
  for (const unsigned index : indices) {
    if (auto* record = llvm::dyn_cast<llvm::StructType>(aggregate)) {
      for (llvm::Type* member : record->elements().take_front(index))
        first += shapeOf(member).size();
      aggregate = record->getElementType(index);
    } else {
      aggregate = aggregate->getArrayElementType();
      first += index * shapeOf(aggregate).size();
    }
  }
  return first;
}

uint32_t Translator::leavesOf(const llvm::Value* value) {
  const uint32_t first = leaves_.size();
  if (!value->getType()->isAggregateType()) {
    leaves_.push_back(get(value));
  } else if (const auto* known = llvm::dyn_cast<llvm::Constant>(value)) {
    shapeOf(value->getType());  // which bounds depth and size
    addConstantLeaves(*known);
  } else {
    return bindings_[value].id;
  }
  return first;
}

void Translator::appendOperands(const llvm::Value* value) {
  if (!value->getType()->isAggregateType()) {
    operands_.push_back(get(value));
    return;
  }
  const uint32_t first = leavesOf(value);
  const size_t count = shapeOf(value->getType()).size();
  for (size_t i = 0; i < count; ++i) operands_.push_back(leaves_[first + i]);
}

void Translator::addConstantLeaves(const llvm::Constant& source) {
  if (!source.getType()->isAggregateType()) {
    leaves_.push_back(constant(source));
  } else if (bytesOf(source.getType()) != 0) {
    for (unsigned i = 0; const llvm::Constant* member = source.getAggregateElement(i); ++i)
      addConstantLeaves(*member);
  }
}

Value Translator::otherConstant(const llvm::Constant& source) {
  const Type type = typeOf(source.getType());
  if (const std::optional<llvm::APInt> bits = bitsOf(source)) return integer(type, *bits);
  if (llvm::isa<llvm::UndefValue>(source)) return fn_.undef(type);
  if (llvm::isa<llvm::ConstantPointerNull, llvm::ConstantAggregateZero>(source))
    return integer(type, 0);
  if (const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&source))
    return addressOf(*variable);
  if (const auto* expression = llvm::dyn_cast<llvm::ConstantExpr>(&source))
    return constantExpression(*expression);
  if (const auto* alias = llvm::dyn_cast<llvm::GlobalAlias>(&source))
    return constant(*alias->getAliasee());
  if (!llvm::isa<llvm::ConstantDataVector, llvm::ConstantVector>(source))
    unsupported("the address of a function or block cannot be taken, since calls are inlined");

  const std::span<ir::Operand> elements = module_.scratch.array<ir::Operand>(type.count());
  const auto* data = llvm::dyn_cast<llvm::ConstantDataVector>(&source);
  for (unsigned i = 0; i < elements.size(); ++i) {
    if (data == nullptr) {
      elements[i] = get(source.getOperand(i));
    } else if (data->getElementType()->isIntegerTy()) {
      elements[i] = fn_.constant(type.element(), data->getElementAsInteger(i));
    } else {
      elements[i] = integer(type.element(), data->getElementAsAPFloat(i).bitcastToAPInt());
    }
  }
  return buildVector(type, elements);
}

Value Translator::constantExpression(const llvm::ConstantExpr& source) {
  if (constantDepth_ == 0) constantNodes_ = 0;
  if (++constantDepth_ > kMaxDepth || ++constantNodes_ > kMaxConstantNodes) {
    refuse(ErrorKind::OverLimit,
           "a constant expression nests more than {} deep or has more than {} parts", kMaxDepth,
           kMaxConstantNodes);
  }
  const Value value = operation(llvm::cast<llvm::Operator>(source));
  --constantDepth_;
  return value;
}

// For a vector, `bits` are those of each element.
Value Translator::integer(Type type, const llvm::APInt& bits) {
  if (bits.getBitWidth() <= 64) return integer(type, bits.getZExtValue());
  const Type element = type.element();
  const Type whole = Type::scalar(element.dwords() * 32);
  const llvm::APInt padded = bits.zext(whole.bits());
  const std::span<ir::Operand> dwords = module_.scratch.array<ir::Operand>(whole.dwords());
  for (unsigned i = 0; i < dwords.size(); ++i)
    dwords[i] = fn_.constant(ir::s32, padded.extractBitsAsZExtValue(32, i * 32));
  return splat(type, resize(out_.emit(Op::Merge, whole, dwords), element, Op::ZExt));
}

Value Translator::integer(Type type, uint64_t bits) {
  if (type.elementBits() > 64) return integer(type, llvm::APInt(type.elementBits(), bits));
  return splat(type, fn_.constant(type.element(), bits));
}

Value Translator::floating(Type type, double number) {
  return integer(type, floatBits(number, type.elementBits()));
}

Value Translator::addressOf(const llvm::GlobalVariable& variable) {
  const Type type = typeOf(variable.getType());
  if (type.addressSpace() == AddressSpace::Constant32)
    unsupported("a variable cannot lie in address space 6, whose upper half is fixed; use 4");
  uint32_t& symbol = module_.symbols[&variable];
  if (symbol == 0) {
    module_.result.globals.push_back(describe(variable));
    symbol = module_.result.globals.size();
  }
  const Type own = Type::pointer(module_.result.globals[symbol - 1].space);
  const Value address = out_.emit(Op::GlobalValue, own, {}, symbol - 1);
  return type == own ? address : out_.emit(Op::AddrSpaceCast, type, {address});
}

ir::Global Translator::describe(const llvm::GlobalVariable& variable) {
  const std::string_view name = variable.getName();
  llvm::Type* type = variable.getValueType();
  if (!type->isSized()) unsupported("@{} has no size", name);
  const uint64_t bytes = bytesOf(type);
  const uint64_t align = variable.getAlign().value_or(module_.layout.getABITypeAlign(type)).value();
  if (bytes > kMaxGlobalBytes || align > kMaxGlobalAlign) {
    refuse(ErrorKind::OverLimit, "@{} takes more than {} bytes or aligns to more than {}", name,
           kMaxGlobalBytes, kMaxGlobalAlign);
  }
  ir::Global global{.name = name,
                    .space = static_cast<AddressSpace>(variable.getAddressSpace()),
                    .bytes = static_cast<uint32_t>(bytes),
                    .align = static_cast<uint32_t>(align)};
  if (global.space == AddressSpace::Local) {
    if (variable.hasInitializer() && !llvm::isa<llvm::UndefValue>(variable.getInitializer()))
      unsupported("LDS cannot be initialized; make @{} poison and store to it", name);
    if (variable.isAbsoluteSymbolRef())
      unsupported("@{} has a fixed address; compile the module before LLVM lays out LDS", name);
    return global;
  }

  if (!variable.hasInitializer() || variable.isExternallyInitialized())
    unsupported("@{} is defined elsewhere; link the modules first, or pass its address", name);
  if (global.space == AddressSpace::Private ||
      (global.space != AddressSpace::Constant && !isNeverWritten(variable))) {
    unsupported(
        "@{} is writable, and the code has no data segment; pass its address as an argument", name);
  }
  const std::span<uint8_t> data = fn_.arena.array<uint8_t>(bytes);
  writeInitializer(*variable.getInitializer(), data, 0);
  global.space = AddressSpace::Constant;
  global.data = data;
  return global;
}

// `bytes` starts as zeros.
void Translator::writeInitializer(const llvm::Constant& source, std::span<uint8_t> bytes,
                                  unsigned depth) {
  if (depth > kMaxDepth) refuse(ErrorKind::OverLimit, "types nest more than {} deep", kMaxDepth);
  llvm::Type* type = source.getType();
  if (llvm::isa<llvm::UndefValue>(source) || source.isNullValue()) return;
  if (const auto* data = llvm::dyn_cast<llvm::ConstantDataSequential>(&source)) {
    const llvm::StringRef raw = data->getRawDataValues();
    std::copy(raw.bytes_begin(), raw.bytes_end(), bytes.begin());
  } else if (llvm::isa<llvm::ConstantStruct, llvm::ConstantArray>(source)) {
    auto* record = llvm::dyn_cast<llvm::StructType>(type);
    for (unsigned i = 0; i < source.getNumOperands(); ++i) {
      const uint64_t offset = record != nullptr
                                  ? module_.layout.getStructLayout(record)->getElementOffset(i)
                                  : i * bytesOf(type->getArrayElementType());
      writeInitializer(*source.getAggregateElement(i), bytes.subspan(offset), depth + 1);
    }
  } else {
    const Type shape = typeOf(type);
    for (unsigned i = 0; i < shape.count(); ++i) {
      const llvm::Constant* element = type->isVectorTy() ? source.getAggregateElement(i) : &source;
      if (element != nullptr && (llvm::isa<llvm::UndefValue>(element) || element->isNullValue()))
        continue;
      const std::optional<llvm::APInt> bits = element != nullptr ? bitsOf(*element) : std::nullopt;
      if (!bits) unsupported("a constant table cannot hold an address; store an offset instead");
      for (unsigned bit = 0; bit < shape.elementBits(); ++bit) {
        const unsigned place = i * shape.elementBits() + bit;
        bytes[place / 8] |= static_cast<unsigned>((*bits)[bit]) << place % 8;
      }
    }
  }
}

Value Translator::splat(Type type, Value element) {
  if (fn_.typeOf(element) == type) return element;
  return buildVector(type, module_.scratch.array<ir::Operand>(type.count(), element));
}

Value Translator::buildVector(Type type, ir::Operands elements) {
  return type.isVector() ? out_.emit(Op::BuildVector, type, elements) : elements[0].value();
}

std::span<const ir::Operand> Translator::elementsOf(Value vector) {
  const Type type = fn_.typeOf(vector);
  if (!type.isVector()) return module_.scratch.array<ir::Operand>(1, vector);
  if (fn_.isUndef(vector))
    return module_.scratch.array<ir::Operand>(type.count(), fn_.undef(type.element()));
  if (fn_.defOf(vector).op == Op::BuildVector) return fn_.defOf(vector).uses();
  ir::Inst& unmerge = out_.inst(Op::Unmerge, type.count(), {vector});
  for (unsigned i = 0; i < type.count(); ++i) out_.define(unmerge, i, type.element());
  return unmerge.defs();
}

Value Translator::resize(Value value, Type type, Op extension) {
  const unsigned bits = fn_.typeOf(value).elementBits();
  if (bits == type.elementBits()) return value;
  return out_.emit(bits > type.elementBits() ? Op::Trunc : extension, type, {value});
}

}  // namespace gcnc::llvm_ir
