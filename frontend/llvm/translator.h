// The state of translating LLVM IR, shared by the files of this folder.
//
// Needs:  a verified module.
// Leaves: generic IR, in which an aggregate has become its leaves: the scalars and vectors in it.
// Costs:  one walk over each reachable block, in reverse postorder, and one over the phis. Calls
//         into libLLVM cost more than all else, so the common paths use only its inline accessors.
#pragma once

#include <llvm/IR/Constants.h>
#include <llvm/IR/DataLayout.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

#include <array>
#include <bit>
#include <optional>

#include "gcnc/frontend/llvm/source.h"
#include "gcnc/ir/diagnostic.h"
#include "gcnc/ir/emitter.h"
#include "gcnc/ir/resources.h"

namespace gcnc::llvm_ir {

using ir::Op;
using ir::Value;

inline constexpr unsigned kMaxLeaves = 4096;
inline constexpr unsigned kMaxDepth = 64;  // of types and constants

// A map that is told beforehand how many keys it can get. Nothing iterates over it.
template <typename T>
class PointerMap {
 public:
  PointerMap() = default;
  PointerMap(Arena& arena, size_t keys)
      : slots_(arena.array<Slot>(std::bit_ceil(keys * 2 + 2))),
        shift_(std::countl_zero(uint64_t{slots_.size() - 1})) {}

  T& operator[](const void* key) {
    constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
    // Neighbours in a function are mostly neighbours in memory. So are their slots, for the cache.
    const auto address = reinterpret_cast<uintptr_t>(key);
    size_t index = ((address / 1024 * kGoldenRatio >> shift_) + address / 64) & (slots_.size() - 1);
    while (slots_[index].key != key && slots_[index].key != nullptr)
      index = (index + 1) & (slots_.size() - 1);
    slots_[index].key = key;
    return slots_[index].item;
  }

 private:
  struct Slot {
    const void* key = nullptr;
    T item{};
  };

  std::span<Slot> slots_;
  unsigned shift_ = 0;
};

// An origin is an index into a list of LLVM's instructions.
class Origins final : public ir::OriginNamer {
 public:
  explicit Origins(Arena& arena) : instructions(arena, 256) { instructions.push_back(nullptr); }
  Place describe(uint32_t origin) const override;

  Vec<const llvm::Instruction*> instructions;
};

struct SyncScope {
  Scope scope = Scope::System;
  bool isOneAddressSpace = false;
};

struct ModuleState {
  ModuleState(const llvm::Module& source, ir::Module& result, Arena& scratch);

  // The first call for a function queues it for translation.
  uint32_t indexOf(const llvm::Function& function);

  const llvm::DataLayout& layout;
  ir::Module& result;
  Arena& scratch;
  Origins& origins;
  Vec<const llvm::Function*> functions;  // parallel to result.functions
  PointerMap<uint32_t> symbols;          // one more than the index of a function or global
  unsigned noClobberKind;
  const isa::Target* target = nullptr;
  std::array<std::optional<SyncScope>, 16> scopes{};  // the first few, by LLVM's number
};

class Translator {
 public:
  Translator(ModuleState& module, const llvm::Function& source, ir::Function& fn)
      : module_(module),
        source_(source),
        fn_(fn),
        out_(fn),
        leaves_(module.scratch),
        shape_(module.scratch),
        operands_(module.scratch),
        sourceOfBlock_(module.scratch) {}

  void run();

 private:
  // What an argument or instruction has become.
  struct Binding {
    uint32_t id = 0;  // of a value, or for an aggregate the index of its first leaf in `leaves_`
    bool pointsToReadOnly = false;
  };
  struct Leaf {
    Type type;
    bool isFloat;
    uint32_t offset;  // in the aggregate's memory
  };
  struct CaseRange {
    const llvm::ConstantInt* low;
    const llvm::ConstantInt* high;
    const llvm::BasicBlock* target;
  };

  // function.cc
  void readAttributes();
  void readStringAttribute(llvm::StringRef name, llvm::Attribute attribute);
  void bindArgument(const llvm::Argument& argument);
  void addResults();
  std::span<const llvm::BasicBlock*> orderBlocks();
  ir::Block& addBlock(const llvm::BasicBlock& source);
  ir::Block& blockOf(const llvm::BasicBlock* source) { return *blocks_[source->getNumber()]; }
  void branch(const llvm::BranchInst& inst);
  void switchOn(const llvm::SwitchInst& inst);
  Value isInRange(Value selector, const CaseRange& range);
  void fillPhis(const llvm::BasicBlock& source);

  // values.cc
  Type typeOf(const llvm::Type* type) {
    if (const auto* integer = llvm::dyn_cast<llvm::IntegerType>(type);
        integer != nullptr && integer->getBitWidth() <= Type::kMaxElementBits)
      return Type::scalar(integer->getBitWidth());
    return type->isFloatTy() ? ir::s32 : otherTypeOf(type);
  }
  Type otherTypeOf(const llvm::Type* type);
  void requireIeeeFloat(const llvm::Type* type) {
    if (type->getScalarType()->isBFloatTy())
      unsupported("arithmetic on bfloat is not supported; extend it to float");
  }
  void requireAddress(Type type) {
    if (!type.isPointer()) unsupported("only the buffer intrinsics can use address space 8");
  }
  uint64_t bytesOf(llvm::Type* type);
  // The result is valid until the next call.
  std::span<const Leaf> shapeOf(llvm::Type* type);
  void addToShape(llvm::Type* type, uint64_t offset, unsigned depth);
  unsigned firstLeafAt(llvm::Type* aggregate, llvm::ArrayRef<unsigned> indices);

  Value get(const llvm::Value* value) {
    if (const auto* known = llvm::dyn_cast<llvm::Constant>(value)) return constant(*known);
    return {bindings_[value].id};
  }
  void bind(const llvm::Value& source, Value value) { bindings_[&source].id = value.id; }
  // Binds `source`, of any type, to the leaves from `first` on.
  void bindLeaves(const llvm::Value& source, uint32_t first) {
    bindings_[&source].id = source.getType()->isAggregateType() ? first : leaves_[first].id;
  }
  // Where in `leaves_` those of `value`, of any type, start.
  uint32_t leavesOf(const llvm::Value* value);
  void appendOperands(const llvm::Value* value);

  Value constant(const llvm::Constant& source) {
    if (const auto* integer = llvm::dyn_cast<llvm::ConstantInt>(&source);
        integer != nullptr && integer->getBitWidth() <= 64 && !source.getType()->isVectorTy())
      return fn_.constant(Type::scalar(integer->getBitWidth()), integer->getZExtValue());
    return otherConstant(source);
  }
  Value otherConstant(const llvm::Constant& source);
  Value constantExpression(const llvm::ConstantExpr& source);
  Value integer(Type type, const llvm::APInt& bits);
  Value integer(Type type, uint64_t bits);
  Value floating(Type type, double number);
  void addConstantLeaves(const llvm::Constant& source);
  Value addressOf(const llvm::GlobalVariable& variable);
  ir::Global describe(const llvm::GlobalVariable& variable);
  void writeInitializer(const llvm::Constant& source, std::span<uint8_t> bytes, unsigned depth);

  Value splat(Type type, Value element);
  Value buildVector(Type type, ir::Operands elements);
  std::span<const ir::Operand> elementsOf(Value vector);
  Value resize(Value value, Type type, Op extension);

  // instructions.cc
  void translate(const llvm::Instruction& inst);
  // For what may be an instruction or a constant expression.
  Value operation(const llvm::Operator& source);
  Value binary(Op op, const llvm::User& source, uint16_t flags);
  Value convert(Op op, const llvm::User& source, uint16_t flags = 0);
  Value extendBfloat(const llvm::User& source);
  Value roundToBfloat(const llvm::User& source);
  Value elementAddress(const llvm::GEPOperator& source);
  Value offsetBy(Value pointer, uint64_t bytes, uint16_t flags = ir::kInBounds);
  Value shuffle(Value first, Value second, llvm::ArrayRef<int> mask);
  Value compare(IntPredicate predicate, Value left, Value right);
  Value compare(FloatPredicate predicate, Value left, Value right, uint16_t flags = 0);
  uint16_t floatFlags(const llvm::User& source);
  uint16_t precisionFlag(const llvm::User& source, float neededUlps);
  void select(const llvm::SelectInst& inst);
  void insertValue(const llvm::InsertValueInst& inst);
  Value allocate(uint64_t bytes, llvm::Align align);
  void call(const llvm::CallInst& inst);

  ir::MemoryAccess accessTo(Value pointer, llvm::Align align, bool isVolatile);
  void makeAtomic(ir::MemoryAccess& access, llvm::AtomicOrdering ordering, llvm::SyncScope::ID id);
  void load(const llvm::LoadInst& inst);
  void loadLeaves(const llvm::Value& result, Value pointer, ir::MemoryAccess access);
  void store(const llvm::StoreInst& inst);
  void atomic(const llvm::AtomicRMWInst& inst);
  void atomic(const llvm::AtomicCmpXchgInst& inst);
  void fence(const llvm::FenceInst& inst);

  // intrinsics.cc
  void intrinsic(const llvm::CallInst& inst, const llvm::Function& callee);
  void direct(const llvm::CallInst& inst, Op op);
  Value composeGeneric(const llvm::CallInst& inst, unsigned which);
  Value composeAmdgcn(const llvm::CallInst& inst, unsigned which);
  Value laneId(Type mask);
  Value reduce(const llvm::CallInst& inst, Op op);
  Value fixedPoint(const llvm::CallInst& inst, Op op, bool isSigned, bool saturates);
  Value integerPower(Value base, Value exponent, uint16_t flags);
  Value dotProduct(const llvm::CallInst& inst, unsigned elementBits, bool isSigned);
  void transferMemory(const llvm::CallInst& inst, Op op);

  // masked_memory.cc
  void maskedAccess(const llvm::CallInst& inst);

  // resources.cc. The first three are false for an intrinsic that they do not know.
  bool resourceIntrinsic(const llvm::CallInst& inst, unsigned id);
  bool bufferIntrinsic(const llvm::CallInst& inst, llvm::StringRef name);
  bool imageIntrinsic(const llvm::CallInst& inst, llvm::StringRef name);
  void emitImageCall(const llvm::CallInst& inst, ir::ImageCall& call);
  Value makeBufferDescriptor(const llvm::CallInst& inst);
  unsigned halvesPerDword(Type channels);
  Value toChannelDwords(Value channels, unsigned count, unsigned halvesPerDword);
  Value fromChannelDwords(Value dwords, Type type, unsigned halvesPerDword);
  Value withElements(Value vector, unsigned count);

  template <typename... Args>
  [[noreturn]] void refuse(ErrorKind kind, fmt::format_string<Args...> format, Args&&... args) {
    const ir::Inst place{.op = Op::FirstTargetOp, .origin = out_.origin};
    ir::throwErrorAt(fn_, &place, kind, format, fmt::make_format_args(args...));
  }
  template <typename... Args>
  [[noreturn]] void unsupported(fmt::format_string<Args...> format, Args&&... args) {
    refuse(ErrorKind::Unsupported, format, std::forward<Args>(args)...);
  }

  ModuleState& module_;
  const llvm::Function& source_;
  ir::Function& fn_;
  ir::Emitter out_;
  PointerMap<Binding> bindings_;
  Vec<Value> leaves_;
  Vec<Leaf> shape_;
  Vec<ir::Operand> operands_;                   // of the call or return in hand
  std::span<ir::Block*> blocks_;                // by LLVM's block number; null if unreachable
  std::span<const llvm::Value*> incoming_;      // of the phi in hand, by LLVM's block number
  Vec<const llvm::BasicBlock*> sourceOfBlock_;  // by our block index
  uint32_t firstLoopBlock_ = UINT32_MAX;        // no block before it lies in a cycle
  unsigned constantDepth_ = 0;
  unsigned constantNodes_ = 0;  // in the outermost constant expression so far
  bool hasReadOnlyArguments_ = false;
};

}  // namespace gcnc::llvm_ir
