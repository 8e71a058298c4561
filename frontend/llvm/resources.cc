// The intrinsics for buffers and images. There are hundreds, so their names are read word by word.
#include <llvm/IR/IntrinsicsAMDGPU.h>

#include "gcnc/amdgcn/isa/target.h"
#include "gcnc/frontend/llvm/translator.h"
#include "gcnc/ir/resources.h"
#include "gcnc/support/bits.h"

namespace gcnc::llvm_ir {
namespace {

using ir::s32;

constexpr uint32_t kSwizzleBit = 1U << 3;
constexpr uint32_t kVolatileBit = 1U << 31;

struct NamedAtomic {
  std::string_view word;
  AtomicOp op;
};

// clang-format off
constexpr NamedAtomic kAtomics[] = {
    {"swap", AtomicOp::Exchange}, {"add", AtomicOp::Add}, {"sub", AtomicOp::Sub},
    {"smin", AtomicOp::SMin}, {"umin", AtomicOp::UMin}, {"smax", AtomicOp::SMax},
    {"umax", AtomicOp::UMax}, {"and", AtomicOp::And}, {"or", AtomicOp::Or}, {"xor", AtomicOp::Xor},
    {"inc", AtomicOp::IncWrap}, {"dec", AtomicOp::DecWrap},
    {"fadd", AtomicOp::FAdd}, {"fmin", AtomicOp::FMin}, {"fmax", AtomicOp::FMax},
};
// clang-format on

// By ImageDim.
constexpr std::string_view kDims[] = {"1d",      "2d",      "3d",     "cube",
                                      "1darray", "2darray", "2dmsaa", "2darraymsaa"};

// Takes the word, and the dot after it, off the front of `name`.
bool accept(llvm::StringRef& name, std::string_view word) {
  const auto [first, rest] = name.split('.');
  if (std::string_view(first) != word) return false;
  name = rest;
  return true;
}

std::optional<AtomicOp> acceptAtomic(llvm::StringRef& name) {
  for (const NamedAtomic& row : kAtomics) {
    if (accept(name, row.word)) return row.op;
  }
  return std::nullopt;
}

uint32_t immediateAt(const llvm::CallInst& inst, unsigned index) {
  return llvm::cast<llvm::ConstantInt>(inst.getArgOperand(index))->getZExtValue();
}

// These take more registers than the instruction names.
bool miscountsHalves(const isa::Target& target, Op op) {
  return target.has(isa::Feature::Gather4D16Bug) &&
         (op == Op::ImageGather || (op == Op::ImageStore && target.gen == isa::Gen::Gfx8));
}

// LLVM lets any descriptor differ between lanes.
ir::MemoryAccess accessOf(const llvm::CallInst& inst, Op op) {
  const uint32_t bits = immediateAt(inst, inst.arg_size() - 1);
  const bool isAtomic = hasTrait(op, ir::kReads) && hasTrait(op, ir::kWrites);
  return {.space = AddressSpace::Global,
          .alignLog2 = 2,
          .ordering = isAtomic ? Ordering::Relaxed : Ordering::NotAtomic,
          .scope = Scope::Device,
          .isVolatile = (bits & kVolatileBit) != 0,
          .isNonUniform = true,
          .isSwizzled = isBufferOp(op) && (bits & kSwizzleBit) != 0,
          .cacheBits = static_cast<uint16_t>(bits & 7)};
}

}  // namespace

bool Translator::resourceIntrinsic(const llvm::CallInst& inst, unsigned id) {
  if (id == llvm::Intrinsic::amdgcn_make_buffer_rsrc) {
    bind(inst, makeBufferDescriptor(inst));
    return true;
  }
  llvm::StringRef name = llvm::Intrinsic::getBaseName(id);
  if (!name.consume_front("llvm.amdgcn.")) return false;
  return accept(name, "image") ? imageIntrinsic(inst, name) : bufferIntrinsic(inst, name);
}

Value Translator::makeBufferDescriptor(const llvm::CallInst& inst) {
  const Value pointer = get(inst.getArgOperand(0));
  const Type type = typeOf(inst.getType());
  if (fn_.typeOf(pointer).bits() != 64 || type.bits() != 128)
    unsupported("it must make a pointer of address space 8 from one of 64 bits");
  const Value address = out_.emit(Op::PtrToInt, ir::s64, {pointer});
  const Value high = out_.emit(Op::LShr, ir::s64, {address, fn_.constant(ir::s64, 32)});
  const Value second = out_.emit(
      Op::Merge, s32, {out_.emit(Op::Trunc, ir::s16, {high}), get(inst.getArgOperand(1))});
  const Value low = out_.emit(Op::Trunc, s32, {address});
  const Value records = resize(get(inst.getArgOperand(2)), s32, Op::ZExt);
  return out_.emit(Op::Merge, type, {low, second, records, get(inst.getArgOperand(3))});
}

// Zero for channels of 32 bits.
unsigned Translator::halvesPerDword(Type channels) {
  if ((channels.elementBits() != 32 && channels.elementBits() != 16) || channels.count() > 4)
    unsupported("the data must be up to four channels of 16 or 32 bits");
  if (channels.elementBits() == 32) return 0;
  const isa::Target* target = module_.target;
  if (target != nullptr && target->gen < isa::Gen::Gfx8)
    unsupported("{} has no channels of 16 bits; they start at gfx8", target->chip->name);
  return target != nullptr && target->has(isa::Feature::UnpackedD16) ? 1 : 2;
}

// Drops elements from the end, or adds undefined ones.
Value Translator::withElements(Value vector, unsigned count) {
  const Type element = fn_.typeOf(vector).element();
  if (fn_.typeOf(vector).count() == count) return vector;
  const std::span<const ir::Operand> given = elementsOf(vector);
  const auto elements = module_.scratch.array<ir::Operand>(count, fn_.undef(element));
  std::ranges::copy(given.first(std::min<size_t>(given.size(), count)), elements.begin());
  return buildVector(Type::vector(count, element), elements);
}

Value Translator::toChannelDwords(Value channels, unsigned count, unsigned halvesPerDword) {
  if (halvesPerDword == 2) {
    const unsigned dwords = divideUp(count, 2);
    return out_.emit(Op::Bitcast, Type::vector(dwords, s32), {withElements(channels, 2 * dwords)});
  }
  return resize(withElements(channels, count), Type::vector(count, s32), Op::AnyExt);
}

Value Translator::fromChannelDwords(Value dwords, Type type, unsigned halvesPerDword) {
  if (halvesPerDword != 0) {
    const Type halves = Type::vector(fn_.typeOf(dwords).count() * halvesPerDword, ir::s16);
    dwords = out_.emit(halvesPerDword == 2 ? Op::Bitcast : Op::Trunc, halves, {dwords});
  }
  return withElements(dwords, type.count());
}

bool Translator::bufferIntrinsic(const llvm::CallInst& inst, llvm::StringRef name) {
  const bool isScalar = name == "s.buffer.load";
  const bool isIndexed = accept(name, "struct");
  if (!isIndexed && !accept(name, isScalar ? "s" : "raw")) return false;
  accept(name, "ptr");
  const bool isTyped = accept(name, "tbuffer");
  const bool isAtomicLoad = accept(name, "atomic");
  if (!isTyped && !accept(name, "buffer")) return false;

  Op op = Op::BufferAtomic;
  std::optional<AtomicOp> atomicOp;
  if (accept(name, "load")) {
    op = isTyped || accept(name, "format") ? Op::BufferLoadFormat : Op::BufferLoad;
  } else if (accept(name, "store")) {
    op = isTyped || accept(name, "format") ? Op::BufferStoreFormat : Op::BufferStore;
  } else if (accept(name, "atomic") && accept(name, "cmpswap")) {
    op = Op::BufferCmpXchg;
  } else if (atomicOp = acceptAtomic(name); !atomicOp) {
    return false;
  }
  if (!name.empty()) return false;
  if (inst.getType()->isStructTy()) unsupported("the status of a load (TFE) is not supported");

  const unsigned dataCount = op == Op::BufferCmpXchg ? 2 : hasTrait(op, ir::kWrites) ? 1 : 0;
  unsigned next = dataCount;
  const auto argument = [&] { return get(inst.getArgOperand(next++)); };
  const Value zero = fn_.constant(s32, 0);
  operands_.clear();
  operands_.push_back(argument());
  operands_.push_back(isIndexed ? argument() : zero);
  operands_.push_back(argument());
  operands_.push_back(isScalar ? zero : argument());
  const Type type = typeOf((dataCount != 0 ? inst.getArgOperand(0) : &inst)->getType());
  const bool isFormatted = op == Op::BufferLoadFormat || op == Op::BufferStoreFormat;
  const unsigned halves = isFormatted ? halvesPerDword(type) : 0;
  if (isFormatted) {
    const uint32_t format = isTyped ? ir::kChipFormat | (immediateAt(inst, next) & 0x7f) : 0;
    operands_.push_back(ir::Operand::immediate(format | (halves != 0 ? type.count() : 0)
                                                            << ir::kHalfChannelsShift));
  }
  for (unsigned index = dataCount; index-- > 0;)
    operands_.push_back(get(inst.getArgOperand(index)));

  if (halves != 0 && dataCount != 0)
    operands_.back() = toChannelDwords(operands_.back().value(), type.count(), halves);

  const bool isAtomic = atomicOp || op == Op::BufferCmpXchg;
  if (isAtomic ? type.bits() != 32 && type.bits() != 64 : type.bits() % 8 != 0)
    unsupported("the intrinsic does not exist for the type {}", ir::nameOf(type));
  if (isAtomic) requireIeeeFloat(inst.getType());
  ir::MemoryAccess access = accessOf(inst, op);
  access.atomicOp = atomicOp.value_or(AtomicOp::Exchange);
  access.isIndexed = isIndexed;
  access.isUnclobbered = isScalar;
  if (isAtomicLoad) access.ordering = Ordering::Relaxed;
  ir::Inst& result = out_.inst(op, inst.getType()->isVoidTy() ? 0 : 1, operands_, access.toAux());
  if (result.defCount == 0) return true;
  const Type fetched = halves != 0 ? Type::vector(divideUp(type.count(), halves), s32) : type;
  bind(inst, fromChannelDwords(out_.define(result, 0, fetched), type, halves));
  return true;
}

bool Translator::imageIntrinsic(const llvm::CallInst& inst, llvm::StringRef name) {
  ir::ImageCall call;
  std::optional<AtomicOp> atomicOp;
  if (accept(name, "atomic")) {
    call.op = accept(name, "cmpswap") ? Op::ImageCmpXchg : Op::ImageAtomic;
    atomicOp = call.op == Op::ImageAtomic ? acceptAtomic(name) : AtomicOp::Exchange;
    if (!atomicOp) return false;
  } else {
    call.op = accept(name, "sample")       ? Op::ImageSample
              : accept(name, "gather4")    ? Op::ImageGather
              : accept(name, "load")       ? Op::ImageLoad
              : accept(name, "store")      ? Op::ImageStore
              : accept(name, "getresinfo") ? Op::ImageSize
              : accept(name, "getlod")     ? Op::ImageLod
                                           : Op::Undef;
  }
  const bool hasCompare = accept(name, "c");
  const bool hasBias = accept(name, "b");
  const bool hasGradients = accept(name, "d");
  const bool hasLevel = accept(name, "l") || accept(name, "mip") || call.op == Op::ImageSize;
  const bool isLevelZero = accept(name, "lz");
  const bool hasMinLod = accept(name, "cl");
  const bool hasOffset = accept(name, "o");
  const std::string_view* dim = std::ranges::find(kDims, std::string_view(name));
  if (call.op == Op::Undef || dim == std::end(kDims)) return false;
  call.dim = static_cast<ImageDim>(dim - kDims);
  if (inst.getType()->isStructTy() || immediateAt(inst, inst.arg_size() - 2) != 0)
    unsupported("the status of a fetch (TFE and LWE) is not supported");

  unsigned next = 0;
  const auto argument = [&] { return get(inst.getArgOperand(next++)); };
  // Widening an address of 16 bits loses nothing.
  const auto part = [&](bool isPresent) {
    if (!isPresent) return Value();
    const llvm::Type* type = inst.getArgOperand(next)->getType();
    if (type->isVectorTy() || type->isBFloatTy() ||
        (type->getScalarSizeInBits() != 16 && type->getScalarSizeInBits() != 32)) {
      unsupported("argument {} must be a scalar of 16 or 32 bits", next + 1);
    }
    return resize(argument(), s32, type->isHalfTy() ? Op::FPExt : Op::ZExt);
  };
  const auto parts = [&](unsigned count) {
    const std::span<Value> values = module_.scratch.array<Value>(count);
    for (Value& value : values) value = part(true);
    return values;
  };
  if (hasTrait(call.op, ir::kWrites)) call.data = argument();
  if (call.op == Op::ImageCmpXchg) call.expected = argument();
  if (!atomicOp) call.channels = immediateAt(inst, next++) & 15;
  call.offset = part(hasOffset);
  call.bias = part(hasBias);
  call.compare = part(hasCompare);
  call.gradientsX = parts(hasGradients ? ir::gradientCountOf(call.dim) : 0);
  call.gradientsY = parts(call.gradientsX.size());
  call.coordinates = parts(call.op == Op::ImageSize ? 0 : ir::coordinateCountOf(call.dim));
  call.lod = isLevelZero ? fn_.constant(s32, 0) : part(hasLevel);
  call.minLod = part(hasMinLod);
  call.image = argument();
  if (ir::hasSampler(call.op)) {
    call.sampler = argument();
    call.isUnnormalized = immediateAt(inst, next) != 0;
  }
  if (fn_.typeOf(call.image).bits() != 256 ||
      (call.sampler && fn_.typeOf(call.sampler).bits() != 128)) {
    unsupported("an image's descriptor must have eight dwords, and a sampler's four");
  }
  call.access = accessOf(inst, call.op);
  call.access.atomicOp = atomicOp.value_or(AtomicOp::Exchange);
  emitImageCall(inst, call);
  return true;
}

// LLVM lets the data have more channels than the mask, or fewer.
void Translator::emitImageCall(const llvm::CallInst& inst, ir::ImageCall& call) {
  const Type type = call.data ? fn_.typeOf(call.data) : typeOf(inst.getType());
  if (call.op == Op::ImageAtomic || call.op == Op::ImageCmpXchg) {
    if (type.bits() != 32 && type.bits() != 64) unsupported("the data must have 32 or 64 bits");
    return bind(inst, ir::emitImageOp(out_, call).def());
  }
  call.halvesPerDword = halvesPerDword(type);
  if (call.op == Op::ImageGather && !std::has_single_bit(call.channels))
    refuse(ErrorKind::InvalidInput, "the mask of a gather must name one channel");
  if (call.halvesPerDword != 0) {
    if (call.op == Op::ImageSize || call.op == Op::ImageLod)
      unsupported("a query gives channels of 32 bits");
    if (module_.target != nullptr && miscountsHalves(*module_.target, call.op)) {
      unsupported("{} has a defect in this operation on 16 bits; use channels of 32",
                  module_.target->chip->name);
    }
  }
  if (call.channels == 0) return call.data ? void() : bind(inst, integer(type, 0));

  if (call.data)
    call.data = toChannelDwords(call.data, std::popcount(call.channels), call.halvesPerDword);
  ir::Inst& fetch = ir::emitImageOp(out_, call);
  // LLVM keeps a sample behind the stores that precede it.
  if (call.op == Op::ImageSample || call.op == Op::ImageGather) fetch.aux = call.access.toAux();
  if (!call.data) bind(inst, fromChannelDwords(fetch.def(), type, call.halvesPerDword));
}

}  // namespace gcnc::llvm_ir
