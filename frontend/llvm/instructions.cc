// Every instruction but branches and intrinsics.
#include <llvm/IR/MemoryModelRelaxationAnnotations.h>

#include "gcnc/frontend/llvm/translator.h"
#include "gcnc/support/bits.h"

namespace gcnc::llvm_ir {
namespace {

using llvm::cast;
using llvm::Instruction;

constexpr uint64_t kMaxStackObjectBytes = 1 << 24;
constexpr float kRelaxedDivisionUlps = 2.5;

struct NamedScope {
  std::string_view name;
  Scope scope;
};
constexpr NamedScope kScopes[] = {
    {"", Scope::System},
    {"agent", Scope::Device},
    {"cluster", Scope::Device},
    {"workgroup", Scope::Workgroup},
    {"wavefront", Scope::Subgroup},
    {"singlethread", Scope::Invocation},
};

uint16_t wrapFlags(const llvm::User& source) {
  const auto& op = cast<llvm::OverflowingBinaryOperator>(source);
  return (op.hasNoUnsignedWrap() ? ir::kNoUnsignedWrap : 0) |
         (op.hasNoSignedWrap() ? ir::kNoSignedWrap : 0);
}

uint16_t exactFlag(const llvm::User& source) {
  return cast<llvm::PossiblyExactOperator>(source).isExact() ? ir::kExact : 0;
}

Type integersLike(Type type) {
  return Type::vector(type.count(), Type::scalar(type.elementBits()));
}

Ordering orderingOf(llvm::AtomicOrdering ordering) {
  switch (ordering) {
    case llvm::AtomicOrdering::NotAtomic: return Ordering::NotAtomic;
    case llvm::AtomicOrdering::Acquire: return Ordering::Acquire;
    case llvm::AtomicOrdering::Release: return Ordering::Release;
    case llvm::AtomicOrdering::AcquireRelease: return Ordering::AcquireRelease;
    case llvm::AtomicOrdering::SequentiallyConsistent: return Ordering::Sequential;
    default: return Ordering::Relaxed;
  }
}

AtomicOp atomicOpOf(llvm::AtomicRMWInst::BinOp op) {
  using Rmw = llvm::AtomicRMWInst;
  switch (op) {
    case Rmw::Xchg: return AtomicOp::Exchange;
    case Rmw::Add: return AtomicOp::Add;
    case Rmw::Sub: return AtomicOp::Sub;
    case Rmw::And: return AtomicOp::And;
    case Rmw::Nand: return AtomicOp::Nand;
    case Rmw::Or: return AtomicOp::Or;
    case Rmw::Xor: return AtomicOp::Xor;
    case Rmw::Max: return AtomicOp::SMax;
    case Rmw::Min: return AtomicOp::SMin;
    case Rmw::UMax: return AtomicOp::UMax;
    case Rmw::UMin: return AtomicOp::UMin;
    case Rmw::FAdd: return AtomicOp::FAdd;
    case Rmw::FSub: return AtomicOp::FSub;
    case Rmw::FMax: return AtomicOp::FMax;
    case Rmw::FMin: return AtomicOp::FMin;
    case Rmw::FMaximum: return AtomicOp::FMaximum;
    case Rmw::FMinimum: return AtomicOp::FMinimum;
    case Rmw::UIncWrap: return AtomicOp::IncWrap;
    case Rmw::UDecWrap: return AtomicOp::DecWrap;
    case Rmw::USubCond: return AtomicOp::SubIfAtLeast;
    case Rmw::USubSat: return AtomicOp::SubSaturate;
    default: GCNC_UNREACHABLE("an atomicrmw that verifies");
  }
}

ir::MemoryAccess atOffset(ir::MemoryAccess access, uint32_t offset) {
  access.alignLog2 = std::min<unsigned>(access.alignLog2, std::countr_zero(offset));
  return access;
}

// !range is a list of half-open intervals, which may wrap.
uint8_t leadingZerosIn(const llvm::MDNode& range) {
  unsigned zeros = 64;
  for (unsigned i = 0; i < range.getNumOperands(); i += 2) {
    const auto& low = llvm::mdconst::extract<llvm::ConstantInt>(range.getOperand(i))->getValue();
    const auto& end =
        llvm::mdconst::extract<llvm::ConstantInt>(range.getOperand(i + 1))->getValue();
    zeros = low.ult(end) ? std::min(zeros, (end - 1).countl_zero()) : 0;
  }
  return zeros;
}

}  // namespace

void Translator::translate(const Instruction& inst) {
  switch (inst.getOpcode()) {
    case Instruction::Load: return load(cast<llvm::LoadInst>(inst));
    case Instruction::Store: return store(cast<llvm::StoreInst>(inst));
    case Instruction::AtomicRMW: return atomic(cast<llvm::AtomicRMWInst>(inst));
    case Instruction::AtomicCmpXchg: return atomic(cast<llvm::AtomicCmpXchgInst>(inst));
    case Instruction::Fence: return fence(cast<llvm::FenceInst>(inst));
    case Instruction::Call: return call(cast<llvm::CallInst>(inst));
    case Instruction::Br: return branch(cast<llvm::BranchInst>(inst));
    case Instruction::Switch: return switchOn(cast<llvm::SwitchInst>(inst));
    case Instruction::Select: return select(cast<llvm::SelectInst>(inst));
    case Instruction::InsertValue: return insertValue(cast<llvm::InsertValueInst>(inst));
    case Instruction::Unreachable: out_.inst(Op::Unreachable, 0, {}); return;
    case Instruction::Ret:
      operands_.clear();
      if (inst.getNumOperands() != 0) appendOperands(inst.getOperand(0));
      out_.inst(Op::Return, 0, operands_);
      return;
    case Instruction::GetElementPtr: {
      const Value address = elementAddress(cast<llvm::GEPOperator>(inst));
      const llvm::Value* base = inst.getOperand(0);
      const bool isReadOnly = hasReadOnlyArguments_ && !llvm::isa<llvm::Constant>(base) &&
                              bindings_[base].pointsToReadOnly;
      bindings_[&inst] = {address.id, isReadOnly};
      return;
    }
    case Instruction::PHI: {
      const unsigned count = std::min(inst.getNumOperands(), ir::kMaxOperands);
      if (!inst.getType()->isAggregateType())
        return bind(inst, out_.phi(typeOf(inst.getType()), count).def());
      const uint32_t first = leaves_.size();
      for (const Leaf& leaf : shapeOf(inst.getType()))
        leaves_.push_back(out_.phi(leaf.type, count).def());
      return bindLeaves(inst, first);
    }
    case Instruction::Freeze: {
      const uint32_t from = leavesOf(inst.getOperand(0));
      const uint32_t first = leaves_.size();
      for (uint32_t i = from; const Leaf& leaf : shapeOf(inst.getType()))
        leaves_.push_back(out_.emit(Op::Freeze, leaf.type, {leaves_[i++]}));
      return bindLeaves(inst, first);
    }
    case Instruction::ExtractValue: {
      const llvm::Value* aggregate = inst.getOperand(0);
      const auto indices = cast<llvm::ExtractValueInst>(inst).getIndices();
      const uint32_t first = leavesOf(aggregate);
      return bindLeaves(inst, first + firstLeafAt(aggregate->getType(), indices));
    }
    case Instruction::Alloca: {
      const auto& alloca = cast<llvm::AllocaInst>(inst);
      const auto* count = llvm::dyn_cast<llvm::ConstantInt>(alloca.getArraySize());
      if (count == nullptr || blockOf(inst.getParent()).index >= firstLoopBlock_)
        unsupported("the stack cannot grow; give the alloca a constant size, in the entry block");
      if (alloca.getAddressSpace() != static_cast<unsigned>(AddressSpace::Private))
        refuse(ErrorKind::InvalidInput, "an alloca must be in addrspace(5)");
      const uint64_t bytes =
          llvm::SaturatingMultiply(bytesOf(alloca.getAllocatedType()), count->getLimitedValue());
      return bind(inst, allocate(bytes, alloca.getAlign()));
    }
    default: return bind(inst, operation(cast<llvm::Operator>(inst)));
  }
}

Value Translator::operation(const llvm::Operator& source) {
  const auto operand = [&](unsigned index) { return get(source.getOperand(index)); };
  switch (source.getOpcode()) {
    case Instruction::Add: return binary(Op::Add, source, wrapFlags(source));
    case Instruction::Sub: return binary(Op::Sub, source, wrapFlags(source));
    case Instruction::Mul: return binary(Op::Mul, source, wrapFlags(source));
    case Instruction::Shl: return binary(Op::Shl, source, wrapFlags(source));
    case Instruction::LShr: return binary(Op::LShr, source, exactFlag(source));
    case Instruction::AShr: return binary(Op::AShr, source, exactFlag(source));
    case Instruction::UDiv: return binary(Op::UDiv, source, exactFlag(source));
    case Instruction::SDiv: return binary(Op::SDiv, source, exactFlag(source));
    case Instruction::URem: return binary(Op::URem, source, 0);
    case Instruction::SRem: return binary(Op::SRem, source, 0);
    case Instruction::And: return binary(Op::And, source, 0);
    case Instruction::Xor: return binary(Op::Xor, source, 0);
    case Instruction::Or:
      return binary(Op::Or, source,
                    cast<llvm::PossiblyDisjointInst>(source).isDisjoint() ? ir::kDisjoint : 0);
    case Instruction::FAdd: return binary(Op::FAdd, source, floatFlags(source));
    case Instruction::FSub: return binary(Op::FSub, source, floatFlags(source));
    case Instruction::FMul: return binary(Op::FMul, source, floatFlags(source));
    case Instruction::FRem: return binary(Op::FRem, source, floatFlags(source));
    case Instruction::FDiv:
      return binary(Op::FDiv, source,
                    floatFlags(source) | precisionFlag(source, kRelaxedDivisionUlps));
    case Instruction::FNeg: return convert(Op::FNeg, source, floatFlags(source));

    case Instruction::ICmp: {
      const unsigned predicate =
          cast<llvm::ICmpInst>(source).getPredicate() - llvm::CmpInst::ICMP_EQ;
      const Value left = operand(0);
      return compare(static_cast<IntPredicate>(predicate), left, operand(1));
    }
    case Instruction::FCmp: {
      const Value left = operand(0);
      return compare(static_cast<FloatPredicate>(cast<llvm::FCmpInst>(source).getPredicate()), left,
                     operand(1), floatFlags(source));
    }

    case Instruction::Trunc: return convert(Op::Trunc, source);
    case Instruction::ZExt: return convert(Op::ZExt, source);
    case Instruction::SExt: return convert(Op::SExt, source);
    case Instruction::AddrSpaceCast:
      requireAddress(typeOf(source.getType()));
      requireAddress(typeOf(source.getOperand(0)->getType()));
      return convert(Op::AddrSpaceCast, source);
    case Instruction::FPExt:
      if (source.getOperand(0)->getType()->getScalarType()->isBFloatTy())
        return extendBfloat(source);
      return convert(Op::FPExt, source, floatFlags(source));
    case Instruction::FPTrunc:
      if (source.getType()->getScalarType()->isBFloatTy()) return roundToBfloat(source);
      return convert(Op::FPTrunc, source, floatFlags(source));
    case Instruction::FPToSI:
    case Instruction::FPToUI:
      requireIeeeFloat(source.getOperand(0)->getType());
      return convert(source.getOpcode() == Instruction::FPToSI ? Op::FPToSI : Op::FPToUI, source);
    case Instruction::SIToFP:
    case Instruction::UIToFP:
      requireIeeeFloat(source.getType());
      return convert(source.getOpcode() == Instruction::SIToFP ? Op::SIToFP : Op::UIToFP, source);
    case Instruction::BitCast: {
      const Value value = operand(0);
      const Type type = typeOf(source.getType());
      return type == fn_.typeOf(value) ? value : out_.emit(Op::Bitcast, type, {value});
    }
    case Instruction::PtrToAddr:
    case Instruction::PtrToInt: {
      const Value pointer = operand(0);
      const Type type = fn_.typeOf(pointer);
      const Value bits =
          type.isPointer() ? out_.emit(Op::PtrToInt, integersLike(type), {pointer}) : pointer;
      return resize(bits, typeOf(source.getType()), Op::ZExt);
    }
    case Instruction::IntToPtr: {
      const Type type = typeOf(source.getType());
      const Value bits = resize(operand(0), integersLike(type), Op::ZExt);
      return type.isPointer() ? out_.emit(Op::IntToPtr, type, {bits}) : bits;
    }
    case Instruction::GetElementPtr: return elementAddress(cast<llvm::GEPOperator>(source));

    case Instruction::ExtractElement: {
      const Value vector = operand(0);
      const Type type = fn_.typeOf(vector);
      if (!type.isVector()) return vector;
      return out_.emit(Op::ExtractElement, type.element(), {vector, operand(1)});
    }
    case Instruction::InsertElement: {
      const Type type = typeOf(source.getType());
      if (!type.isVector()) return operand(1);
      return out_.emit(Op::InsertElement, type, {operand(0), operand(1), operand(2)});
    }
    case Instruction::ShuffleVector: {
      typeOf(source.getType());  // which bounds the mask
      const auto* inst = llvm::dyn_cast<llvm::ShuffleVectorInst>(&source);
      const Value first = operand(0);
      return shuffle(first, operand(1),
                     inst != nullptr ? inst->getShuffleMask()
                                     : cast<llvm::ConstantExpr>(source).getShuffleMask());
    }
    default:
      unsupported("{} is not supported on a GPU", Instruction::getOpcodeName(source.getOpcode()));
  }
}

Value Translator::binary(Op op, const llvm::User& source, uint16_t flags) {
  const Value left = get(source.getOperand(0));
  const Value right = get(source.getOperand(1));
  return out_.emit(op, fn_.typeOf(left), {left, right}, 0, flags);
}

Value Translator::convert(Op op, const llvm::User& source, uint16_t flags) {
  const Value value = get(source.getOperand(0));
  return out_.emit(op, typeOf(source.getType()), {value}, 0, flags);
}

// A bfloat is the upper half of a float.
Value Translator::extendBfloat(const llvm::User& source) {
  const Type type = typeOf(source.getType());
  const Type floats = Type::vector(type.count(), ir::s32);
  const Value bits = resize(get(source.getOperand(0)), floats, Op::ZExt);
  const Value single = out_.emit(Op::Shl, floats, {bits, integer(floats, 16)});
  return type == floats ? single : out_.emit(Op::FPExt, type, {single});
}

Value Translator::roundToBfloat(const llvm::User& source) {
  constexpr uint32_t kQuietBit = 1 << 22;
  const Value x = get(source.getOperand(0));
  const Type type = fn_.typeOf(x);
  if (type.elementBits() != 32) unsupported("only a float can be rounded to bfloat");
  const auto with = [&](Op op, Value value, uint32_t bits) {
    return out_.emit(op, type, {value, integer(type, bits)});
  };
  const Value isOdd = with(Op::And, with(Op::LShr, x, 16), 1);
  const Value rounded = with(Op::Add, out_.emit(Op::Add, type, {x, isOdd}), 0x7fff);
  const Value result = out_.emit(
      Op::Select, type, {compare(FloatPredicate::Uno, x, x), with(Op::Or, x, kQuietBit), rounded});
  return resize(with(Op::LShr, result, 16), typeOf(source.getType()), Op::ZExt);
}

Value Translator::compare(IntPredicate predicate, Value left, Value right) {
  return out_.emit(Op::ICmp, Type::vector(fn_.typeOf(left).count(), ir::s1), {left, right},
                   static_cast<uint64_t>(predicate));
}

Value Translator::compare(FloatPredicate predicate, Value left, Value right, uint16_t flags) {
  return out_.emit(Op::FCmp, Type::vector(fn_.typeOf(left).count(), ir::s1), {left, right},
                   static_cast<uint64_t>(predicate), flags);
}

// Also makes sure that the first operand is a float that we know.
uint16_t Translator::floatFlags(const llvm::User& source) {
  requireIeeeFloat(source.getOperand(0)->getType());
  if (source.getRawSubclassOptionalData() == 0) return 0;
  const auto* op = llvm::dyn_cast<llvm::FPMathOperator>(&source);
  if (op == nullptr) return 0;
  return (op->hasNoNaNs() ? ir::kNoNaNs : 0) | (op->hasNoInfs() ? ir::kNoInfs : 0) |
         (op->hasNoSignedZeros() ? ir::kNoSignedZeros : 0) |
         (op->hasAllowReciprocal() ? ir::kAllowReciprocal : 0) |
         (op->hasAllowContract() ? ir::kAllowContract : 0) |
         (op->hasApproxFunc() ? ir::kApproximate : 0) |
         (op->hasAllowReassoc() ? ir::kAllowReassociation : 0);
}

uint16_t Translator::precisionFlag(const llvm::User& source, float neededUlps) {
  return cast<llvm::FPMathOperator>(source).getFPAccuracy() >= neededUlps ? ir::kRelaxedPrecision
                                                                          : 0;
}

// Constant indices are summed and added last, where selection can fold them into an access.
Value Translator::elementAddress(const llvm::GEPOperator& source) {
  requireAddress(typeOf(source.getType()));
  const Type type = typeOf(source.getType());
  const Type offsetType = integersLike(type);
  const bool isUnsigned = source.hasNoUnsignedWrap();
  const uint16_t scaleFlags = (isUnsigned ? ir::kNoUnsignedWrap : 0) |
                              (source.hasNoUnsignedSignedWrap() ? ir::kNoSignedWrap : 0);
  const uint16_t addFlags =
      (isUnsigned ? ir::kNoUnsignedWrap : 0) | (source.isInBounds() ? ir::kInBounds : 0);
  bool isReordered = false;

  Value pointer = splat(type, get(source.getPointerOperand()));
  uint64_t offset = 0;
  llvm::Type* indexed = source.getSourceElementType();
  for (unsigned i = 1; i < source.getNumOperands(); ++i) {
    const llvm::Value* index = source.getOperand(i);
    if (i > 1) {
      if (auto* record = llvm::dyn_cast<llvm::StructType>(indexed)) {
        const unsigned member = cast<llvm::Constant>(index)->getUniqueInteger().getZExtValue();
        offset += module_.layout.getStructLayout(record)->getElementOffset(member);
        indexed = record->getElementType(member);
        continue;
      }
      indexed = indexed->getContainedType(0);
    }
    const auto* known = llvm::dyn_cast<llvm::ConstantInt>(index);
    if (known != nullptr && known->getBitWidth() <= 64) {
      if (!known->isZero()) offset += known->getSExtValue() * bytesOf(indexed);
      continue;
    }

    const uint64_t stride = bytesOf(indexed);
    Value scaled = get(index);
    scaled =
        resize(scaled, Type::vector(fn_.typeOf(scaled).count(), offsetType.element()), Op::SExt);
    scaled = splat(offsetType, scaled);
    if (!std::has_single_bit(stride)) {
      scaled = out_.emit(Op::Mul, offsetType, {scaled, integer(offsetType, stride)}, 0, scaleFlags);
    } else if (stride != 1) {
      const Value shift = integer(offsetType, std::countr_zero(stride));
      scaled = out_.emit(Op::Shl, offsetType, {scaled, shift}, 0, scaleFlags);
    }
    // Without the constant that came before it, a negative index may point outside the object.
    isReordered |= offset != 0 && !isUnsigned;
    pointer = out_.emit(Op::PtrAdd, type, {pointer, scaled}, 0, isReordered ? 0 : addFlags);
  }
  return offsetBy(pointer, offset, isReordered ? 0 : addFlags);
}

Value Translator::offsetBy(Value pointer, uint64_t bytes, uint16_t flags) {
  if (bytes == 0) return pointer;
  const Type type = fn_.typeOf(pointer);
  return out_.emit(Op::PtrAdd, type, {pointer, integer(integersLike(type), bytes)}, 0, flags);
}

Value Translator::shuffle(Value first, Value second, llvm::ArrayRef<int> mask) {
  const Type from = fn_.typeOf(first);
  std::array<std::span<const ir::Operand>, 2> sources;
  const std::span<ir::Operand> elements = module_.scratch.array<ir::Operand>(mask.size());
  for (size_t i = 0; i < mask.size(); ++i) {
    if (mask[i] < 0) {
      elements[i] = fn_.undef(from.element());
      continue;
    }
    const unsigned side = mask[i] / from.count();
    if (sources[side].empty()) sources[side] = elementsOf(side == 0 ? first : second);
    elements[i] = sources[side][mask[i] % from.count()];
  }
  return buildVector(Type::vector(mask.size(), from.element()), elements);
}

void Translator::select(const llvm::SelectInst& inst) {
  const Value condition = get(inst.getCondition());
  if (!inst.getType()->isAggregateType()) {
    const Value ifTrue = get(inst.getTrueValue());
    const Value ifFalse = get(inst.getFalseValue());
    return bind(inst, out_.emit(Op::Select, fn_.typeOf(ifTrue), {condition, ifTrue, ifFalse}, 0,
                                floatFlags(inst)));
  }
  uint32_t ifTrue = leavesOf(inst.getTrueValue());
  uint32_t ifFalse = leavesOf(inst.getFalseValue());
  const uint32_t first = leaves_.size();
  for (const Leaf& leaf : shapeOf(inst.getType())) {
    leaves_.push_back(
        out_.emit(Op::Select, leaf.type, {condition, leaves_[ifTrue++], leaves_[ifFalse++]}));
  }
  bindLeaves(inst, first);
}

void Translator::insertValue(const llvm::InsertValueInst& inst) {
  const llvm::Value* member = inst.getInsertedValueOperand();
  const uint32_t old = leavesOf(inst.getAggregateOperand());
  const uint32_t inserted = leavesOf(member);
  const uint32_t first = leaves_.size();
  leaves_.append({leaves_.data() + old, shapeOf(inst.getType()).size()});
  const unsigned place = firstLeafAt(inst.getType(), inst.getIndices());
  std::copy_n(leaves_.data() + inserted, shapeOf(member->getType()).size(),
              leaves_.data() + first + place);
  bindLeaves(inst, first);
}

Value Translator::allocate(uint64_t bytes, llvm::Align align) {
  if (bytes > kMaxStackObjectBytes || align.value() > kMaxStackObjectBytes) {
    refuse(ErrorKind::OverLimit, "a stack object may take at most {} bytes; use a buffer",
           kMaxStackObjectBytes);
  }
  fn_.stackObjects.push_back({static_cast<uint32_t>(bytes), static_cast<uint32_t>(align.value())});
  return out_.emit(Op::FrameIndex, Type::pointer(AddressSpace::Private), {},
                   fn_.stackObjects.size() - 1);
}

void Translator::call(const llvm::CallInst& inst) {
  const llvm::Value* target = inst.getCalledOperand();
  if (llvm::isa<llvm::GlobalAlias>(target)) target = target->stripPointerCastsAndAliases();
  const auto* callee = llvm::dyn_cast<llvm::Function>(target);
  if (callee == nullptr) {
    if (inst.isInlineAsm()) unsupported("inline assembly is not supported; use an intrinsic");
    unsupported("indirect calls are not supported; call each possible target by name");
  }
  if (callee->getFunctionType() != inst.getFunctionType())
    refuse(ErrorKind::InvalidInput,
           "the call does not have the type of the function that it calls");
  if (callee->isIntrinsic()) return intrinsic(inst, *callee);
  if (callee->empty()) {
    unsupported("@{} has no body; link the module that defines it first",
                std::string_view(callee->getName()));
  }
  if (callee->isVarArg()) unsupported("variadic functions are not supported");

  operands_.clear();
  for (const llvm::Argument& parameter : callee->args()) {
    appendOperands(inst.getArgOperand(parameter.getArgNo()));
    if (!parameter.hasByValAttr()) continue;
    const uint64_t bytes = bytesOf(parameter.getParamByValType());
    const Value copy =
        allocate(bytes, parameter.getParamAlign().value_or(
                            module_.layout.getABITypeAlign(parameter.getParamByValType())));
    const Value original = operands_.back().value();
    const llvm::Align align = std::min(parameter.getParamAlign().valueOrOne(),
                                       inst.getParamAlign(parameter.getArgNo()).valueOrOne());
    out_.inst(Op::MemCpy, 0, {copy, original, fn_.constant(ir::s32, bytes)},
              accessTo(copy, align, false).toAux());
    const Type type = fn_.typeOf(original);
    operands_.back() = type == fn_.typeOf(copy) ? copy : out_.emit(Op::AddrSpaceCast, type, {copy});
  }
  if (operands_.size() > ir::kMaxOperands)
    refuse(ErrorKind::OverLimit, "a call may pass at most {} values", ir::kMaxOperands);

  const bool isVoid = inst.getType()->isVoidTy();
  const std::span<const Leaf> results = isVoid ? std::span<const Leaf>() : shapeOf(inst.getType());
  ir::Inst& call = out_.inst(Op::Call, results.size(), operands_, module_.indexOf(*callee));
  const uint32_t first = leaves_.size();
  for (unsigned i = 0; i < results.size(); ++i)
    leaves_.push_back(out_.define(call, i, results[i].type));
  if (!isVoid) bindLeaves(inst, first);
}

ir::MemoryAccess Translator::accessTo(Value pointer, llvm::Align align, bool isVolatile) {
  requireAddress(fn_.typeOf(pointer));
  return {.space = fn_.typeOf(pointer).addressSpace(),
          .alignLog2 = static_cast<uint8_t>(llvm::Log2(align)),
          .isVolatile = isVolatile};
}

void Translator::makeAtomic(ir::MemoryAccess& access, llvm::AtomicOrdering ordering,
                            llvm::SyncScope::ID id) {
  std::optional<SyncScope> uncached;
  std::optional<SyncScope>& scope = id < module_.scopes.size() ? module_.scopes[id] : uncached;
  if (!scope) {
    const llvm::StringRef spelling = source_.getContext().getSyncScopeName(id).value_or("");
    llvm::StringRef name = spelling;
    const bool isOneAddressSpace = name.consume_back("-one-as") || name.consume_back("one-as");
    const auto* row = std::ranges::find(kScopes, std::string_view(name), &NamedScope::name);
    if (row == std::end(kScopes))
      unsupported("there is no sync scope \"{}\"", std::string_view(spelling));
    scope = {row->scope, isOneAddressSpace};
  }
  access.ordering = orderingOf(ordering);
  access.scope = scope->scope;
  // A flat address may be of either kind.
  access.ordersOwnSpaceOnly = scope->isOneAddressSpace && access.space != AddressSpace::Flat;
}

void Translator::load(const llvm::LoadInst& inst) {
  const llvm::Value* address = inst.getPointerOperand();
  const Value pointer = get(address);
  ir::MemoryAccess access = accessTo(pointer, inst.getAlign(), inst.isVolatile());
  if (inst.getOrdering() != llvm::AtomicOrdering::NotAtomic)
    makeAtomic(access, inst.getOrdering(), inst.getSyncScopeID());

  bool isUnclobbered = ir::isConstantSpace(access.space) ||
                       (hasReadOnlyArguments_ && !llvm::isa<llvm::Constant>(address) &&
                        bindings_[address].pointsToReadOnly);
  const llvm::MDNode* range = nullptr;
  if (inst.hasMetadataOtherThanDebugLoc()) {
    llvm::SmallVector<std::pair<unsigned, llvm::MDNode*>, 8> attachments;
    inst.getAllMetadataOtherThanDebugLoc(attachments);
    for (const auto& [kind, node] : attachments) {
      // In a function that others call, "not clobbered" counts only from its own start.
      isUnclobbered |=
          kind == llvm::LLVMContext::MD_invariant_load ||
          (kind == module_.noClobberKind && fn_.attributes.convention != ir::Convention::Callable);
      access.isNonTemporal |= kind == llvm::LLVMContext::MD_nontemporal;
      if (kind == llvm::LLVMContext::MD_range) range = node;
    }
  }
  access.isUnclobbered = isUnclobbered && access.isPlain();
  if (inst.getType()->isAggregateType()) return loadLeaves(inst, pointer, access);

  const Type type = typeOf(inst.getType());
  const Value value = out_.emit(Op::Load, type, {pointer}, access.toAux());
  if (range != nullptr && !type.isVector() && type.bits() <= 64) {
    const uint8_t zeros = leadingZerosIn(*range);
    if (zeros != 0) fn_.info(value).facts = {zeros, static_cast<uint8_t>(zeros - 1)};
  }
  bind(inst, value);
}

void Translator::loadLeaves(const llvm::Value& result, Value pointer, ir::MemoryAccess access) {
  const uint32_t first = leaves_.size();
  for (const Leaf& leaf : shapeOf(result.getType())) {
    leaves_.push_back(out_.emit(Op::Load, leaf.type, {offsetBy(pointer, leaf.offset)},
                                atOffset(access, leaf.offset).toAux()));
  }
  bindLeaves(result, first);
}

void Translator::store(const llvm::StoreInst& inst) {
  const Value pointer = get(inst.getPointerOperand());
  ir::MemoryAccess access = accessTo(pointer, inst.getAlign(), inst.isVolatile());
  if (inst.getOrdering() != llvm::AtomicOrdering::NotAtomic)
    makeAtomic(access, inst.getOrdering(), inst.getSyncScopeID());
  access.isNonTemporal = inst.hasMetadata(llvm::LLVMContext::MD_nontemporal);

  const llvm::Value* stored = inst.getValueOperand();
  if (!stored->getType()->isAggregateType()) {
    out_.inst(Op::Store, 0, {get(stored), pointer}, access.toAux());
    return;
  }
  uint32_t next = leavesOf(stored);
  for (const Leaf& leaf : shapeOf(stored->getType())) {
    out_.inst(Op::Store, 0, {leaves_[next++], offsetBy(pointer, leaf.offset)},
              atOffset(access, leaf.offset).toAux());
  }
}

void Translator::atomic(const llvm::AtomicRMWInst& inst) {
  if (inst.isFloatingPointOperation()) requireIeeeFloat(inst.getType());
  const Value pointer = get(inst.getPointerOperand());
  const Value value = get(inst.getValOperand());
  ir::MemoryAccess access = accessTo(pointer, inst.getAlign(), inst.isVolatile());
  makeAtomic(access, inst.getOrdering(), inst.getSyncScopeID());
  access.atomicOp = atomicOpOf(inst.getOperation());
  bind(inst, out_.emit(Op::AtomicRmw, fn_.typeOf(value), {pointer, value}, access.toAux()));
}

void Translator::atomic(const llvm::AtomicCmpXchgInst& inst) {
  const Value pointer = get(inst.getPointerOperand());
  const Value expected = get(inst.getCompareOperand());
  const Value replacement = get(inst.getNewValOperand());
  ir::MemoryAccess access = accessTo(pointer, inst.getAlign(), inst.isVolatile());
  makeAtomic(access, inst.getMergedOrdering(), inst.getSyncScopeID());
  const Value old = out_.emit(Op::AtomicCmpXchg, fn_.typeOf(expected),
                              {pointer, expected, replacement}, access.toAux());
  const uint32_t first = leaves_.size();
  leaves_.push_back(old);
  leaves_.push_back(compare(IntPredicate::Eq, old, expected));
  bindLeaves(inst, first);
}

void Translator::fence(const llvm::FenceInst& inst) {
  ir::MemoryAccess access;
  makeAtomic(access, inst.getOrdering(), inst.getSyncScopeID());
  // OpenCL's barriers name the one kind of memory that they order in a tag, alone or in a list.
  const llvm::MDNode* tag = inst.getMetadata(llvm::LLVMContext::MD_mmra);
  if (tag != nullptr && tag->getNumOperands() == 1) tag = cast<llvm::MDNode>(tag->getOperand(0));
  if (tag != nullptr && llvm::MMRAMetadata::isTagMD(tag) &&
      tag->getOperand(0).equalsStr("amdgpu-synchronize-as")) {
    if (tag->getOperand(1).equalsStr("local")) access.space = AddressSpace::Local;
    if (tag->getOperand(1).equalsStr("global")) access.space = AddressSpace::Global;
    access.ordersOwnSpaceOnly = access.space != AddressSpace::Flat;
  }
  out_.inst(Op::Fence, 0, {}, access.toAux());
}

}  // namespace gcnc::llvm_ir
