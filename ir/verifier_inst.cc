// The rules for one instruction: its signature in ops.def, and what the signature leaves open.
#include <array>
#include <string_view>

#include "gcnc/ir/diagnostic.h"
#include "gcnc/ir/resources.h"
#include "gcnc/ir/verifier.h"
#include "gcnc/support/bits.h"
#include "gcnc/support/float_bits.h"

namespace gcnc::ir {
namespace {

constexpr bool computesOnIntegers(Op op) {
  return (op >= Op::Trunc && op <= Op::SExtInReg) ||
         (op >= Op::FPToSI && op <= Op::SShlSat && op != Op::PtrAdd);
}

struct Signature {
  std::string_view results;
  std::string_view operands;
};

constexpr Signature split(std::string_view text) {
  return {text.substr(0, text.find('=')), text.substr(text.find('=') + 1)};
}

constexpr Signature kSignatures[] = {
#define GCNC_OP(name, spelling, signature, traits) split(signature),
#include "gcnc/ir/ops.def"
#undef GCNC_OP
};

struct ImmediateLimits {
  Op op;
  std::array<uint16_t, 4> limits;
};

constexpr uint16_t kLastAttribute = 32;

constexpr ImmediateLimits kImmediateLimits[] = {
    {Op::IsFpClass, {0x3ff}},
    {Op::SetDenormals, {1}},
    {Op::GetReg, {0xffff}},
    {Op::DivScale, {1}},
    {Op::MovDpp, {0x1ff, 15, 15, 1}},  // control, rows, banks, zero for a missing lane
    {Op::UpdateDpp, {0x1ff, 15, 15, 1}},
    {Op::Swizzle, {0xffff}},
    {Op::Permlane16, {1, 1}},
    {Op::PermlaneX16, {1, 1}},
    {Op::BufferLoadFormat, {(5 << kHalfChannelsShift) - 1}},
    {Op::BufferStoreFormat, {(5 << kHalfChannelsShift) - 1}},
    {Op::Reduce, {static_cast<uint16_t>(ReduceOp::FMax), 64}},
    {Op::InclusiveScan, {static_cast<uint16_t>(ReduceOp::FMax)}},
    {Op::ExclusiveScan, {static_cast<uint16_t>(ReduceOp::FMax)}},
    {Op::QuadPermute, {255}},
    {Op::Derivative, {1, 1}},
    {Op::Output, {63}},
    {Op::InterpMov, {2, 3, kLastAttribute}},  // vertex, channel, attribute
    {Op::InterpP1, {3, kLastAttribute}},
    {Op::InterpP2, {3, kLastAttribute}},
    {Op::InterpP1F16, {3, kLastAttribute, 1}},
    {Op::InterpP2F16, {3, kLastAttribute, 1}},
    {Op::Export, {63, 15, 1, 1}},  // target, channels, done, valid mask
    {Op::ExportPacked, {63, 15, 1, 1}},
};

// These go to the hardware as they are. Others may become arithmetic, which works by element.
constexpr bool takesPackedVectors(Op op) {
  return (op >= Op::PackRtz && op <= Op::PackUint) || (op >= Op::SadU8 && op <= Op::MqsadU32) ||
         op == Op::Export || op == Op::ExportPacked;
}

// True if some generation gives the control a meaning.
constexpr bool isDppControl(uint32_t control) {
  if (control < 0x100) return true;                                 // quad permutations
  if (control < 0x130) return control % 16 != 0;                    // row shifts and rotations
  if (control < 0x140) return control % 4 == 0;                     // wave shifts and rotations
  return control < 0x144 || (control >= 0x150 && control < 0x170);  // mirrors, broadcasts, shares
}

constexpr bool isAddressSpace(AddressSpace space) {
  return space <= AddressSpace::Constant32 && static_cast<unsigned>(space) != 2;
}

// Slots number the results and then the operands, as they lie in the record.
class InstVerifier {
 public:
  InstVerifier(const Function& fn, const Inst& inst, ErrorKind kind)
      : fn_(fn), inst_(inst), kind_(kind), sizesOnly_(fn.stage >= Stage::Legalized) {}

  void run() {
    checkValuesExist();
    if (!isGeneric(inst_.op) || fn_.stage == Stage::Selected) return;
    if (inst_.op == Op::Copy && isRegisterCopy()) return;
    const Signature& signature = kSignatures[static_cast<unsigned>(inst_.op)];
    checkCount(signature.results, inst_.defCount, "result");
    checkCount(signature.operands, inst_.useCount, "operand");
    checkSlots(signature.operands, inst_.defCount, inst_.useCount);
    checkSlots(signature.results, 0, inst_.defCount);
    checkOwnRules();
  }

 private:
  template <typename... Args>
  [[noreturn]] void reject(fmt::format_string<Args...> format, Args&&... args) const {
    throwErrorAt(fn_, &inst_, kind_, format, fmt::make_format_args(args...));
  }
  [[gnu::cold]] std::string slotName(unsigned slot) const {
    if (slot >= inst_.defCount) return fmt::format("operand {}", slot - inst_.defCount + 1);
    return inst_.defCount == 1 ? "the result" : fmt::format("result {}", slot + 1);
  }
  [[noreturn, gnu::cold]] void rejectType(unsigned slot, std::string_view wanted) const {
    reject("{} is {}, but must be {}", slotName(slot), nameOf(typeAt(slot)), wanted);
  }
  void require(bool holds, unsigned slot, std::string_view wanted) const {
    if (!holds) rejectType(slot, wanted);
  }
  void requireType(unsigned slot, Type wanted) const {
    const Type type = typeAt(slot);
    if (sizesOnly_ ? type.bits() != wanted.bits() : type != wanted)
      rejectType(slot, nameOf(wanted));
  }
  void requirePointer(unsigned slot) const {
    const Type type = typeAt(slot);
    require(sizesOnly_ ? type.bits() == 32 || type.bits() == 64 : type.isPointer(), slot,
            "a pointer");
  }
  void requireNoPointer(unsigned slot) const {
    require(sizesOnly_ || !typeAt(slot).isPointer(), slot, "an integer, not a pointer");
  }
  void requireFloat(unsigned slot) const {
    require(isFloatWidth(widthAt(slot)) && (sizesOnly_ || !typeAt(slot).isPointer()), slot,
            "a float of 16, 32 or 64 bits");
  }
  void requireScalar(unsigned slot) const {
    require(countAt(slot) == 1, slot, "a scalar, not a vector");
  }

  void requireNumber(unsigned slot, unsigned bits, std::string_view wanted) const {
    require(typeAt(slot).bits() == bits, slot, wanted);
    requireNoPointer(slot);
    if (!takesPackedVectors(inst_.op)) requireScalar(slot);
  }

  Type typeAt(unsigned slot) const { return fn_.typeOf(inst_.operands()[slot].value()); }
  unsigned countAt(unsigned slot) const { return sizesOnly_ ? 1 : typeAt(slot).count(); }
  unsigned widthAt(unsigned slot) const {
    return sizesOnly_ ? typeAt(slot).bits() : typeAt(slot).elementBits();
  }
  unsigned useSlot(unsigned index) const { return inst_.defCount + index; }

  void checkValuesExist() const {
    for (unsigned slot = 0; slot < useSlot(inst_.useCount); ++slot) {
      const Operand& operand = inst_.operands()[slot];
      if (!operand.isValue()) continue;
      if (operand.bits == 0 || operand.bits >= fn_.valueCount())
        reject("{} is not a value of this function", slotName(slot));
      const Type type = typeAt(slot);
      if (!type.isValid() || (type.isPointer() && !isAddressSpace(type.addressSpace())))
        reject("{} has no valid type", slotName(slot));
    }
  }

  bool isRegisterCopy() const {
    if (inst_.defCount != 1 || inst_.useCount != 1) return false;
    const Operand& to = inst_.defs()[0];
    const Operand& from = inst_.uses()[0];
    return (to.isRegister() && from.isValue()) || (to.isValue() && from.isRegister());
  }

  void checkCount(std::string_view letters, unsigned count, std::string_view what) const {
    if (letters.ends_with('*') ? count + 1 < letters.size() : count != letters.size())
      rejectCount(count, letters.size() - letters.ends_with('*'), what);
  }
  void requireCount(unsigned count, unsigned wanted, std::string_view what) const {
    if (count != wanted) rejectCount(count, wanted, what);
  }
  [[noreturn]] void rejectCount(unsigned count, unsigned wanted, std::string_view what) const {
    reject("has {} {}{}, but needs {}", count, what, count == 1 ? "" : "s", wanted);
  }

  void checkSlots(std::string_view letters, unsigned first, unsigned count) {
    for (unsigned i = 0; i < count; ++i) {
      const char letter = i < letters.size() ? letters[i] : '*';
      if (letter == '#') {
        checkImmediate(first + i);
      } else if (inst_.operands()[first + i].isValue()) {
        checkLetter(letter, first + i);
      } else {
        reject("{} must be a value", slotName(first + i));
      }
    }
  }

  void checkImmediate(unsigned slot) {
    const Operand& operand = inst_.operands()[slot];
    const unsigned nth = immediateCount_++;
    // LLVM's MIR has a register here, which selection then wants to be a constant.
    if (inst_.op == Op::InterpMov && nth == 0 && operand.isValue()) return checkLetter('w', slot);
    if (!operand.isImmediate()) reject("{} must be an immediate", slotName(slot));
    const uint32_t limit = immediateLimit(inst_.op, nth);
    if (operand.bits > limit)
      reject("{} is {}, but must be 0 to {}", slotName(slot), operand.bits, limit);
  }

  void checkLetter(char letter, unsigned slot) {
    const unsigned bits = typeAt(slot).bits();
    switch (letter) {
      case 'T': return bind(letterTypes_[0], slot);
      case 'U': return bind(letterTypes_[1], slot);
      case 'F': return bindFloat(letterTypes_[2], slot);
      case 'G': return bindFloat(letterTypes_[3], slot);
      case 'B':
        require(widthAt(slot) == 1, slot, "s1, or a vector of s1");
        if (inst_.op != Op::Select || countAt(slot) != 1) bindCount(slot);
        return;
      case 'P': requirePointer(slot); return requireScalar(slot);
      case 'I': requireNoPointer(slot); return requireScalar(slot);
      case 'b': return require(bits == 1, slot, "s1");
      case 'h': return requireNumber(slot, 16, "16 bits wide");
      case 'w': return requireNumber(slot, 32, "32 bits wide");
      case 'd': return requireNumber(slot, 64, "64 bits wide");
      case 'q': return require(bits == 128, slot, "128 bits wide");
      case 'o': return require(bits == 256, slot, "256 bits wide");
      default: return;
    }
  }

  void bind(Type& bound, unsigned slot) {
    if (bound.isValid()) return requireType(slot, bound);
    if (computesOnIntegers(inst_.op)) requireNoPointer(slot);
    bound = typeAt(slot);
    bindCount(slot);
  }
  void bindFloat(Type& bound, unsigned slot) {
    requireFloat(slot);
    if (!hasTrait(inst_.op, kElementwise)) requireScalar(slot);
    bind(bound, slot);
  }
  void bindCount(unsigned slot) {
    if (elementCount_ == 0) elementCount_ = countAt(slot);
    if (countAt(slot) != elementCount_)
      rejectType(slot, nameOf(Type::vector(elementCount_, typeAt(slot).element())));
  }

  void checkOwnRules() const {
    switch (inst_.op) {
      case Op::Constant:
        require(typeAt(0).bits() <= 64, 0, "at most 64 bits wide");
        if (inst_.aux > lowBits(typeAt(0).bits())) reject("the constant does not fit its type");
        return;
      case Op::Phi:
        for (unsigned i = 0; i < inst_.useCount; ++i) requireType(useSlot(i), typeAt(0));
        return;
      case Op::Argument: return requireType(0, named(fn_.parameters, "parameter").type);
      case Op::ReadVariable:
      case Op::WriteVariable: return requireType(0, named(fn_.variables, "variable"));
      case Op::FrameIndex:
        named(fn_.stackObjects, "stack object");
        return requireType(0, Type::pointer(AddressSpace::Private));
      case Op::GlobalValue:
        if (fn_.hasLoweredConvention) return;
        return requireType(0, Type::pointer(named(fn_.module.globals, "global").space));
      case Op::Call: {
        const Function& callee = *named(fn_.module.functions, "function");
        checkAgainst(callee.results, 0, inst_.defCount, "result");
        return checkAgainst(callee.parameters, inst_.defCount, inst_.useCount, "operand");
      }
      case Op::Return:
        if (!fn_.hasLoweredConvention) checkAgainst(fn_.results, 0, inst_.useCount, "operand");
        return;
      case Op::Merge: return checkPieces(0, 1, inst_.useCount);
      case Op::Unmerge: return checkPieces(inst_.defCount, 0, inst_.defCount);
      case Op::BuildVector: return checkBuildVector();
      case Op::ExtractElement: requireCount(inst_.defCount, 1, "result"); return checkElement(1, 0);
      case Op::InsertElement:
        requireCount(inst_.useCount, 3, "operand");
        requireNoPointer(3);
        requireScalar(3);
        return checkElement(1, 2);
      case Op::Bitcast:
        requireCount(inst_.defCount, 1, "result");
        return require(typeAt(0).bits() == typeAt(1).bits(), 0, "as wide as the operand");
      case Op::Trunc:
      case Op::FPTrunc: return checkResize(widthAt(0) < widthAt(1), "narrower than the operand");
      case Op::AnyExt:
      case Op::ZExt:
      case Op::SExt:
      case Op::FPExt: return checkResize(widthAt(0) > widthAt(1), "wider than the operand");
      case Op::SExtInReg:
        if (inst_.immediate(1) == 0 || inst_.immediate(1) >= widthAt(0))
          reject("operand 2 is {}, but must be 1 to {}", inst_.immediate(1), widthAt(0) - 1);
        return;
      case Op::PtrToInt: requirePointer(1); return requireNoPointer(0);
      case Op::IntToPtr: requireNoPointer(1); return requirePointer(0);
      case Op::AddrSpaceCast: requirePointer(1); return requirePointer(0);
      case Op::PtrAdd:
        requirePointer(1);
        requireNoPointer(2);
        return require(widthAt(2) == widthAt(1), 2, "as wide as the pointer");
      case Op::BSwap: return require(widthAt(1) % 16 == 0, 1, "an even number of bytes wide");
      case Op::ICmp: return checkPredicate(static_cast<unsigned>(IntPredicate::Sle));
      case Op::FCmp: return checkPredicate(static_cast<unsigned>(FloatPredicate::True));
      case Op::Ubfe:
      case Op::Sbfe: requireScalar(0); [[fallthrough]];
      case Op::Ballot: return require(widthAt(0) == 32 || widthAt(0) == 64, 0, "s32 or s64");
      case Op::FrexpExp: return require(widthAt(0) == 16 || widthAt(0) == 32, 0, "s16 or s32");
      case Op::DivScale:
      case Op::DivFmas: return require(widthAt(0) != 16, 0, "s32 or s64");
      case Op::IsShared:
      case Op::IsPrivate: return requireType(1, Type::pointer(AddressSpace::Flat));
      case Op::DispatchPtr:
      case Op::QueuePtr:
      case Op::KernargPtr:
      case Op::ImplicitArgPtr: return require(widthAt(0) == 64, 0, "a 64-bit pointer");
      case Op::MovDpp:
      case Op::UpdateDpp: {
        const uint32_t control = inst_.immediate(inst_.useCount - 4);
        if (!isDppControl(control)) reject("{:#x} is not a DPP control", control);
        return;
      }
      case Op::Load:
      case Op::ZExtLoad:
      case Op::SExtLoad:
      case Op::Store:
      case Op::AtomicRmw:
      case Op::AtomicCmpXchg: return checkAccess();
      case Op::MemSet: requireType(1, s8); [[fallthrough]];
      case Op::MemCpy:
      case Op::MemMove:
        checkAccessFields();
        if (inst_.access().ordering != Ordering::NotAtomic) reject("it cannot be atomic");
        return checkWritable(typeAt(0).addressSpace());
      case Op::Fence:
        checkAccessFields();
        if (inst_.access().ordering < Ordering::Acquire) reject("a fence must acquire or release");
        return;
      case Op::Reduce:
        if (std::popcount(inst_.immediate(2)) > 1) reject("a cluster must be a power of two lanes");
        [[fallthrough]];
      case Op::InclusiveScan:
      case Op::ExclusiveScan: return checkReduction();
      case Op::Output: return checkOutput();
      default:
        if (isResourceOp(inst_.op)) checkResource();
    }
  }

  void checkReduction() const {
    const auto op = static_cast<ReduceOp>(inst_.immediate(1));
    const unsigned width = widthAt(0);
    requireNoPointer(0);
    if (op >= ReduceOp::FAdd) return requireFloat(0);
    const bool isLogic = op >= ReduceOp::And;
    require(width == 8 || isFloatWidth(width) || (width == 1 && isLogic), 0,
            "an integer of 8, 16, 32 or 64 bits");
  }

  void checkOutput() const {
    const uint32_t target = inst_.immediate(0);
    const bool isOfVertex = target >= kFirstParameterTarget ||
                            (target >= kFirstPositionTarget && target < kFirstPositionTarget + 4);
    const Convention convention = fn_.attributes.convention;
    const bool isValid = isOfVertex ? convention == Convention::Vertex
                                    : convention == Convention::Pixel && target <= kDepthTarget;
    if (!isValid && convention != Convention::Callable)
      reject("this stage has no output {}", target);
  }

  void checkResource() const {
    checkAccessFields();
    const MemoryAccess access = inst_.access();
    if (access.space != AddressSpace::Global) reject("buffers and images lie in global memory");
    const unsigned data = inst_.defCount != 0 ? 0 : inst_.useCount - 1;
    const unsigned bits = typeAt(data).bits();
    const bool isAtomic = hasTrait(inst_.op, kReads) && hasTrait(inst_.op, kWrites);
    if (isAtomic) {
      checkAtomic(data);
      require(bits == 32 || bits == 64, data, "32 or 64 bits wide");
    }
    if (inst_.op == Op::BufferLoad || inst_.op == Op::BufferStore) {
      require(bits % 8 == 0, data, "a whole number of bytes");
      if (access.narrowBytes != 0 && (access.narrowBytes > 2 || bits != 32))
        reject("cannot move {} as {} bytes", nameOf(typeAt(data)), access.narrowBytes);
    }
    if (inst_.op == Op::BufferLoadFormat || inst_.op == Op::BufferStoreFormat)
      require(bits % 32 == 0 && bits <= 128, data, "one to four channels of 32 bits");
    if (!isImageOp(inst_.op)) return;

    const ImageMode mode = imageModeOf(inst_);
    if (const char* fault = faultOf(inst_.op, mode)) reject("{}", fault);
    const unsigned addressBits = typeAt(useSlot(kImageAddress)).bits();
    if (addressBits != 32 * addressDwordsOf(inst_.op, mode)) {
      reject("the address has {} bits, but needs {} values of 32", addressBits,
             addressDwordsOf(inst_.op, mode));
    }
    const unsigned channels = channelCountOf(inst_.op, mode);
    if (!isAtomic && bits != 32 * channels && !(mode.hasHalves && bits == (channels + 1) / 2 * 32))
      rejectType(data, nameOf(Type::vector(channels, s32)));
  }

  // The item that `aux` stands for.
  template <typename T>
  const T& named(const Vec<T>& items, std::string_view what) const {
    if (inst_.aux >= items.size()) reject("there is no {} number {}", what, inst_.aux);
    return items[inst_.aux];
  }

  void checkAgainst(const Vec<Parameter>& declared, unsigned first, unsigned count,
                    std::string_view what) const {
    requireCount(count, declared.size(), what);
    for (unsigned i = 0; i < count; ++i) requireType(first + i, declared[i].type);
  }

  void checkPieces(unsigned whole, unsigned first, unsigned count) const {
    uint64_t bits = 0;
    for (unsigned slot = first; slot < first + count; ++slot) {
      require(sizesOnly_ || typeAt(slot).bits() == typeAt(first).bits(), slot,
              "as wide as the other pieces");
      bits += typeAt(slot).bits();
    }
    if (bits != typeAt(whole).bits())
      reject("the pieces have {} bits in all, but {} is {}", bits, slotName(whole),
             nameOf(typeAt(whole)));
  }

  void checkBuildVector() const {
    if (sizesOnly_) return checkPieces(0, 1, inst_.useCount);
    require(typeAt(0).isVector(), 0, "a vector");
    requireCount(inst_.useCount, typeAt(0).count(), "operand");
    for (unsigned i = 0; i < inst_.useCount; ++i) requireType(useSlot(i), typeAt(0).element());
  }

  void checkElement(unsigned vector, unsigned element) const {
    require(typeAt(vector).isVector(), vector, "a vector");
    requireType(element, typeAt(vector).element());
  }

  void checkResize(bool holds, std::string_view wanted) const {
    requireNoPointer(1);
    requireNoPointer(0);
    require(holds, 0, wanted);
  }

  void checkPredicate(unsigned last) const {
    if (inst_.aux > last) reject("{} is not a predicate", inst_.aux);
  }

  void checkAccessFields() const {
    const MemoryAccess access = inst_.access();
    if (!isAddressSpace(access.space)) reject("the address space is not valid");
    if (access.alignLog2 > 32) reject("the alignment is over 2^32");
    if (access.ordering > Ordering::Sequential) reject("the ordering is not valid");
    if (access.scope > Scope::System) reject("the scope is not valid");
    if (access.atomicOp > AtomicOp::FMinimum) reject("the atomic operation is not valid");
  }

  void checkWritable(AddressSpace space) const {
    if (isConstantSpace(space)) reject("constant memory cannot be written");
  }

  void checkAtomic(unsigned data) const {
    const MemoryAccess access = inst_.access();
    if (access.ordering == Ordering::NotAtomic) reject("an atomic operation needs an ordering");
    if (access.atomicOp == AtomicOp::Exchange) return;
    if (access.atomicOp >= AtomicOp::FAdd) return requireFloat(data);
    requireNoPointer(data);
    requireScalar(data);
  }

  // In all of these, slot 0 is the data and slot 1 the address.
  void checkAccess() const {
    checkAccessFields();
    const MemoryAccess access = inst_.access();
    const Type pointer = Type::pointer(access.space);
    // Flat, global and constant pointers to the same bytes are the same number.
    if (pointer.bits() != 64 || typeAt(1).bits() != 64) requireType(1, pointer);
    if (hasTrait(inst_.op, kWrites)) checkWritable(access.space);

    const Type data = typeAt(0);
    const unsigned narrowBytes = access.narrowBytes;
    if (inst_.op == Op::ZExtLoad || inst_.op == Op::SExtLoad) {
      requireScalar(0);
      if (narrowBytes == 0 || narrowBytes * 8 >= data.bits())
        reject("an extending load must read fewer bits than its result has");
    } else if (narrowBytes > (inst_.op == Op::Store ? data.bytes() : 0)) {
      reject("cannot move {} as {} bytes", nameOf(data), narrowBytes);
    }

    const Ordering ordering = access.ordering;
    if (inst_.op == Op::AtomicRmw || inst_.op == Op::AtomicCmpXchg) {
      checkAtomic(0);
    } else if (inst_.op == Op::Store) {
      if (ordering == Ordering::Acquire || ordering == Ordering::AcquireRelease)
        reject("a store cannot acquire");
    } else if (ordering == Ordering::Release || ordering == Ordering::AcquireRelease) {
      reject("a load cannot release");
    }
    if (ordering != Ordering::NotAtomic)
      require(data.bits() >= 8 && std::has_single_bit(data.bits()), 0,
              "a power of two bytes wide to be atomic");
  }

  const Function& fn_;
  const Inst& inst_;
  const ErrorKind kind_;
  const bool sizesOnly_;
  std::array<Type, 4> letterTypes_{};  // what T, U, F and G stand for
  unsigned elementCount_ = 0;
  unsigned immediateCount_ = 0;
};

}  // namespace

uint32_t immediateLimit(Op op, unsigned nth) {
  for (const ImmediateLimits& row : kImmediateLimits) {
    if (row.op == op && nth < row.limits.size()) return row.limits[nth];
  }
  return UINT32_MAX;
}

void verifyInstruction(const Function& fn, const Inst& inst, ErrorKind kind) {
  InstVerifier(fn, inst, kind).run();
}

}  // namespace gcnc::ir
