// The builder's arguments, constants, operations and memory.
#include "gcnc/api/builder.h"

#include <algorithm>
#include <bit>

#include "gcnc/amdgcn/abi/system_inputs.h"
#include "gcnc/amdgcn/isa/fields.h"
#include "gcnc/amdgcn/isa/reg.h"
#include "gcnc/api/operation_map.h"
#include "gcnc/api/shader_state.h"
#include "gcnc/ir/verifier.h"
#include "gcnc/support/bits.h"
#include "gcnc/support/float_bits.h"

namespace gcnc {
namespace {

using ir::Op;
using State = api::ShaderState;

constexpr Type kConstantPointer = Type::pointer(AddressSpace::Constant);
constexpr uint32_t kMaxObjectBytes = 1 << 24;

Value registerArgument(State& s, Type type, Bank bank, int firstRegister) {
  if (s.stage == Stage::Kernel) s.misuse("a Kernel has only kernelArgument()s");
  if (firstRegister < -1 || firstRegister >= static_cast<int>(isa::kVgprCount))
    s.misuse("there is no register {}", firstRegister);
  if (s.stage == Stage::Pixel && bank == Bank::Vgpr) {
    // Naming the register keeps the convention from taking it for one of the hardware's inputs.
    if (type.isVector() && type.elementBits() % 32 != 0)
      s.misuse("the elements of a pixel shader's VGPR argument must fill whole registers");
    if (firstRegister < 0) firstRegister = static_cast<int>(std::min(s.nextVgpr, isa::kVgprCount));
    s.nextVgpr = firstRegister + type.dwords();
  }
  return s.addArgument(
      {.type = type, .bank = bank, .firstRegister = static_cast<int16_t>(firstRegister)});
}

Value systemValue(State& s, Op op, Type type) {
  const bool isId = op >= Op::WorkitemIdX && op <= Op::WorkgroupIdZ;
  if (s.stage != Stage::Kernel && (s.stage != Stage::Compute || !isId))
    s.misuse("only a Kernel{} has {}", isId ? " or a Compute shader" : "", ir::spellingOf(op));
  return s.add(op, type, {});
}

Value idOnAxis(State& s, Op x, uint32_t axis) {
  if (axis > 2) s.misuse("the axis is {}, but must be 0 to 2", axis);
  return systemValue(s, static_cast<Op>(static_cast<unsigned>(x) + axis), ir::s32);
}

// Above the first 64, every bit is `fill`.
Value makeConstant(State& s, Type type, uint64_t bits, bool fill) {
  const Type element = s.checked(type).element();
  Value value;
  if (element.bits() <= 64) {
    value = s.wrap(s.fn.constant(element, bits));
    ir::verifyInstruction(s.fn, s.fn.defOf(s.unwrap(value)));
  } else {
    value = s.add(fill ? Op::SExt : Op::ZExt, element, {s.fn.constant(ir::s64, bits)});
  }
  if (!type.isVector()) return value;
  return s.add(Op::BuildVector, type, s.arena.array<ir::Operand>(type.count(), s.unwrap(value)));
}

uint32_t checkedAlign(const State& s, uint32_t align) {
  if (!std::has_single_bit(align)) s.misuse("the alignment {} is not a power of two", align);
  return align;
}

uint32_t checkedSize(const State& s, size_t bytes) {
  if (bytes == 0 || bytes > kMaxObjectBytes)
    s.misuse("the size is {} bytes, but must be 1 to {}", bytes, kMaxObjectBytes);
  return bytes;
}

Value addGlobal(State& s, const ir::Global& global) {
  s.module.globals.push_back(global);
  return s.add(Op::GlobalValue, Type::pointer(global.space), {}, s.module.globals.size() - 1);
}

Type pointerTypeOf(const State& s, ir::Value pointer) {
  const Type type = s.fn.typeOf(pointer);
  if (!type.isPointer() || type.isVector())
    s.misuse("the address is {}, but must be a pointer", ir::nameOf(type));
  return type;
}

ir::MemoryAccess accessTo(const State& s, ir::Value pointer, Type type, const Access& access) {
  return s.accessIn(pointerTypeOf(s, pointer).addressSpace(), type, access);
}

ir::MemoryAccess atomicAccessTo(const State& s, ir::Value pointer, Type type, Access access) {
  access.ordering = std::max(access.ordering, Ordering::Relaxed);
  if (access.align == 0) access.align = std::bit_floor(type.bytes());
  return accessTo(s, pointer, type, access);
}

void addExport(State& s, Op op, ExportTarget target, std::span<const Value> values,
               ExportFlags flags) {
  if (s.stage != Stage::Vertex && s.stage != Stage::Pixel)
    s.misuse("only a Vertex or a Pixel shader can export");
  if (target.number >= ExportTarget::kInvalid) s.misuse("there is no such export target");
  const bool isOfPixel = target.number <= ExportTarget::null().number;
  if (isOfPixel != (s.stage == Stage::Pixel))
    s.misuse("this stage cannot export to target {}", target.number);
  const unsigned channelsEach = 4 / values.size();
  std::array<ir::Value, 4> operands;
  uint32_t enabled = 0;
  for (size_t i = 0; i < values.size(); ++i) {
    operands[i] = values[i] ? s.unwrap(values[i]) : s.fn.undef(ir::s32);
    if (values[i]) enabled |= lowBits(channelsEach) << i * channelsEach;
  }
  const std::array<uint32_t, 4> immediates{target.number, enabled, flags.done, flags.validMask};
  ir::verifyInstruction(
      s.fn,
      api::emitOperation(s.open(), op, std::span(operands).first(values.size()), immediates, {}));
}

}  // namespace

ir::MemoryAccess State::accessIn(AddressSpace space, Type type, const Access& access) const {
  const uint32_t align = access.align != 0 ? checkedAlign(*this, access.align)
                                           : std::bit_floor(checked(type).element().bytes());
  return {.space = space,
          .alignLog2 = static_cast<uint8_t>(std::countr_zero(align)),
          .ordering = access.ordering,
          .scope = access.scope,
          .isVolatile = access.isVolatile,
          .isNonTemporal = access.isNonTemporal};
}

Type Builder::typeOf(Value value) const {
  const bool isOurs = state_ != nullptr && state_->owns(value, state_->fn.valueCount());
  return isOurs ? state_->fn.typeOf({State::idOf(value)}) : Type();
}

Builder::Pair Builder::applyPair(Operation operation, Values values, Immediates immediates,
                                 Type type) {
  return State::guarded(state_,
                        [&](State& s) { return s.apply(operation, values, immediates, type); });
}

Value Builder::kernelArgument(Type type) {
  return State::guarded(state_, [&](State& s) {
    if (s.stage != Stage::Kernel) s.misuse("this stage has sgprArgument()s and vgprArgument()s");
    return s.addArgument({.type = type, .pointeeAlign = 16});
  });
}

Value Builder::sgprArgument(Type type, int firstRegister) {
  return State::guarded(
      state_, [&](State& s) { return registerArgument(s, type, Bank::Sgpr, firstRegister); });
}

Value Builder::vgprArgument(Type type, int firstRegister) {
  return State::guarded(
      state_, [&](State& s) { return registerArgument(s, type, Bank::Vgpr, firstRegister); });
}

Value Builder::workitemId(uint32_t axis) {
  return State::guarded(state_, [&](State& s) { return idOnAxis(s, Op::WorkitemIdX, axis); });
}

Value Builder::workgroupId(uint32_t axis) {
  return State::guarded(state_, [&](State& s) { return idOnAxis(s, Op::WorkgroupIdX, axis); });
}

Value Builder::waveSize() {
  return State::guarded(state_, [](State& s) { return s.add(Op::WaveSize, ir::s32, {}); });
}

Value Builder::laneId() {
  return State::guarded(state_, [](State& s) {
    const ir::Value all = s.fn.constant(ir::s32, UINT32_MAX);
    const Value low = s.add(Op::MbcntLo, ir::s32, {all, s.fn.constant(ir::s32, 0)});
    return s.add(Op::MbcntHi, ir::s32, {all, s.unwrap(low)});
  });
}

Value Builder::dispatchPointer() {
  return State::guarded(state_,
                        [](State& s) { return systemValue(s, Op::DispatchPtr, kConstantPointer); });
}

Value Builder::dispatchId() {
  return State::guarded(state_, [](State& s) { return systemValue(s, Op::DispatchId, ir::s64); });
}

Value Builder::queuePointer() {
  return State::guarded(state_,
                        [](State& s) { return systemValue(s, Op::QueuePtr, kConstantPointer); });
}

Value Builder::hiddenArgumentPointer() {
  return State::guarded(
      state_, [](State& s) { return systemValue(s, Op::ImplicitArgPtr, kConstantPointer); });
}

Value Builder::pixelInput(PixelInput input) {
  return State::guarded(state_, [&](State& s) {
    const auto bit = static_cast<uint8_t>(input);
    if (s.stage != Stage::Pixel) s.misuse("only a Pixel shader has pixel inputs");
    if (bit >= s.pixelInputs.size()) s.misuse("{} is not a PixelInput", bit);
    if (!s.pixelInputs[bit]) {
      s.pixelInputs[bit] = s.addArgument({.type = Type::vector(abi::kPixelInputVgprs[bit], ir::s32),
                                          .pixelInput = static_cast<int8_t>(bit)});
    }
    return s.pixelInputs[bit];
  });
}

Value Builder::primitiveMask() {
  return State::guarded(state_, [](State& s) {
    if (s.stage != Stage::Pixel) s.misuse("only a Pixel shader has a primitive mask");
    return s.primitiveMask;
  });
}

Value Builder::constant(Type type, uint64_t bits) {
  return State::guarded(state_, [&](State& s) { return makeConstant(s, type, bits, false); });
}

Value Builder::signedConstant(Type type, int64_t number) {
  return State::guarded(state_, [&](State& s) { return makeConstant(s, type, number, true); });
}

Value Builder::floatConstant(Type type, double number) {
  return State::guarded(state_, [&](State& s) {
    const unsigned width = type.isPointer() ? 0 : type.elementBits();
    if (!isFloatWidth(width))
      s.misuse("a float has 16, 32 or 64 bits, and {} has not", ir::nameOf(type));
    return makeConstant(s, type, floatBits(number, width), false);
  });
}

Value Builder::f32(float number) { return i32(std::bit_cast<uint32_t>(number)); }

Value Builder::undefined(Type type) {
  return State::guarded(state_, [&](State& s) { return s.wrap(s.fn.undef(s.checked(type))); });
}

void Builder::setFloatFlags(const FloatFlags& flags) {
  State::guarded(state_, [&](State& s) {
    s.floatFlags = (flags.noNaNs ? ir::kNoNaNs : 0) | (flags.noInfinities ? ir::kNoInfs : 0) |
                   (flags.noSignedZeros ? ir::kNoSignedZeros : 0) |
                   (flags.allowReciprocal ? ir::kAllowReciprocal : 0) |
                   (flags.allowContraction ? ir::kAllowContract : 0) |
                   (flags.allowReassociation ? ir::kAllowReassociation : 0) |
                   (flags.approximate ? ir::kApproximate : 0) |
                   (flags.relaxedPrecision ? ir::kRelaxedPrecision : 0);
  });
}

Value Builder::icmp(IntPredicate predicate, Value a, Value b) {
  return State::guarded(state_, [&](State& s) {
    const std::array<ir::Operand, 2> operands{s.unwrap(a), s.unwrap(b)};
    return s.add(Op::ICmp, Type::vector(typeOf(a).count(), ir::s1), operands,
                 static_cast<uint64_t>(predicate));
  });
}

Value Builder::fcmp(FloatPredicate predicate, Value a, Value b) {
  return State::guarded(state_, [&](State& s) {
    const std::array<ir::Operand, 2> operands{s.unwrap(a), s.unwrap(b)};
    return s.add(Op::FCmp, Type::vector(typeOf(a).count(), ir::s1), operands,
                 static_cast<uint64_t>(predicate), s.floatFlags);
  });
}

Value Builder::vector(absl::Span<const Value> elements) {
  return State::guarded(state_, [&](State& s) {
    if (elements.empty() || elements.size() > Type::kMaxElements)
      s.misuse("a vector has 1 to {} elements, not {}", Type::kMaxElements, elements.size());
    const std::span<ir::Operand> operands = s.arena.array<ir::Operand>(elements.size());
    for (size_t i = 0; i < elements.size(); ++i) operands[i] = s.unwrap(elements[i]);
    if (elements.size() == 1) return elements[0];
    return s.add(Op::BuildVector, Type::vector(elements.size(), typeOf(elements[0]).element()),
                 operands);
  });
}

Value Builder::extract(Value vector, Value index) {
  return State::guarded(state_, [&](State& s) {
    const std::array<ir::Operand, 2> operands{s.unwrap(vector), s.unwrap(index)};
    return s.add(Op::ExtractElement, typeOf(vector).element(), operands);
  });
}

Value Builder::extract(Value vector, uint32_t index) {
  return State::guarded(state_, [&](State& s) {
    const ir::Value source = s.unwrap(vector);
    const Type type = typeOf(vector);
    if (index >= type.count()) s.misuse("{} has no element {}", ir::nameOf(type), index);
    if (!type.isVector()) return vector;
    return s.add(Op::ExtractElement, type.element(), {source, s.fn.constant(ir::s32, index)});
  });
}

Value Builder::insert(Value vector, Value element, Value index) {
  return State::guarded(state_, [&](State& s) {
    const std::array<ir::Operand, 3> operands{s.unwrap(vector), s.unwrap(element), s.unwrap(index)};
    return s.add(Op::InsertElement, typeOf(vector), operands);
  });
}

Value Builder::shuffle(Value a, Value b, absl::Span<const uint32_t> indices) {
  return State::guarded(state_, [&](State& s) {
    const std::array sources{s.unwrap(a), s.unwrap(b)};
    const uint32_t firstCount = typeOf(a).count();
    if (indices.empty() || indices.size() > Type::kMaxElements)
      s.misuse("a vector has 1 to {} elements, not {}", Type::kMaxElements, indices.size());
    const std::span<ir::Operand> elements = s.arena.array<ir::Operand>(indices.size());
    for (size_t i = 0; i < indices.size(); ++i) {
      const ir::Value source = sources[indices[i] < firstCount ? 0 : 1];
      const uint32_t index = indices[i] < firstCount ? indices[i] : indices[i] - firstCount;
      const Type type = s.fn.typeOf(source);
      if (index >= type.count()) s.misuse("the two vectors have no element {}", indices[i]);
      elements[i] = !type.isVector() ? source
                                     : s.open().emit(Op::ExtractElement, type.element(),
                                                     {source, s.fn.constant(ir::s32, index)});
    }
    if (elements.size() == 1) return s.wrap(elements[0].value());
    return s.add(Op::BuildVector, Type::vector(elements.size(), typeOf(a).element()), elements);
  });
}

Value Builder::sharedMemory(uint32_t bytes, uint32_t align) {
  return State::guarded(state_, [&](State& s) {
    return addGlobal(
        s, {.name = "shared", .bytes = checkedSize(s, bytes), .align = checkedAlign(s, align)});
  });
}

Value Builder::dynamicSharedMemory(uint32_t align) {
  return State::guarded(state_, [&](State& s) {
    return addGlobal(s, {.name = "dynamic", .align = checkedAlign(s, align)});
  });
}

Value Builder::constantTable(absl::Span<const uint8_t> bytes, uint32_t align) {
  return State::guarded(state_, [&](State& s) {
    return addGlobal(s, {.name = "table",
                         .space = AddressSpace::Constant,
                         .bytes = checkedSize(s, bytes.size()),
                         .align = checkedAlign(s, align),
                         .data = s.arena.copy(std::span(bytes.data(), bytes.size()))});
  });
}

Value Builder::privateMemory(uint32_t bytes, uint32_t align) {
  return State::guarded(state_, [&](State& s) {
    s.fn.stackObjects.push_back({checkedSize(s, bytes), checkedAlign(s, align)});
    return s.add(Op::FrameIndex, Type::pointer(AddressSpace::Private), {},
                 s.fn.stackObjects.size() - 1);
  });
}

Value Builder::element(Value array, Value index, uint32_t stride) {
  return State::guarded(state_, [&](State& s) {
    const ir::Value base = s.unwrap(array);
    const Type type = pointerTypeOf(s, base);
    const Type width = Type::scalar(type.bits());
    ir::Value offset = s.unwrap(index);
    if (const unsigned bits = typeOf(index).bits(); bits != width.bits())
      offset = s.unwrap(s.add(bits < width.bits() ? Op::ZExt : Op::Trunc, width, {offset}));
    const bool shifts = std::has_single_bit(stride);
    const ir::Value scale = s.fn.constant(width, shifts ? std::countr_zero(stride) : stride);
    offset =
        s.unwrap(s.add(shifts ? Op::Shl : Op::Mul, width, {offset, scale}, 0, ir::kNoUnsignedWrap));
    return s.add(Op::PtrAdd, type, {base, offset}, 0, ir::kInBounds | ir::kNoUnsignedWrap);
  });
}

Value Builder::load(Type type, Value pointer, const Access& access) {
  return State::guarded(state_, [&](State& s) {
    const ir::Value address = s.unwrap(pointer);
    ir::MemoryAccess details = accessTo(s, address, type, access);
    const bool isConstant = ir::isConstantSpace(details.space);
    details.isUnclobbered = details.isPlain() && (access.isReadOnly || isConstant);
    return s.add(Op::Load, type, {address}, details.toAux());
  });
}

void Builder::store(Value value, Value pointer, const Access& access) {
  State::guarded(state_, [&](State& s) {
    const std::array<ir::Operand, 2> operands{s.unwrap(value), s.unwrap(pointer)};
    s.add(Op::Store, operands, accessTo(s, operands[1].value(), typeOf(value), access).toAux());
  });
}

Value Builder::atomic(AtomicOp op, Value pointer, Value value, const Access& access) {
  return State::guarded(state_, [&](State& s) {
    const std::array<ir::Operand, 2> operands{s.unwrap(pointer), s.unwrap(value)};
    ir::MemoryAccess details = atomicAccessTo(s, operands[0].value(), typeOf(value), access);
    details.atomicOp = op;
    return s.add(Op::AtomicRmw, typeOf(value), operands, details.toAux());
  });
}

Value Builder::compareExchange(Value pointer, Value expected, Value value, const Access& access) {
  return State::guarded(state_, [&](State& s) {
    const std::array<ir::Operand, 3> operands{s.unwrap(pointer), s.unwrap(expected),
                                              s.unwrap(value)};
    return s.add(Op::AtomicCmpXchg, typeOf(value), operands,
                 atomicAccessTo(s, operands[0].value(), typeOf(value), access).toAux());
  });
}

void Builder::copyMemory(Value to, Value from, Value bytes, const Access& access) {
  State::guarded(state_, [&](State& s) {
    const std::array<ir::Operand, 3> operands{s.unwrap(to), s.unwrap(from), s.unwrap(bytes)};
    s.add(Op::MemMove, operands, accessTo(s, operands[0].value(), ir::s8, access).toAux());
  });
}

void Builder::fillMemory(Value to, Value byte, Value bytes, const Access& access) {
  State::guarded(state_, [&](State& s) {
    const std::array<ir::Operand, 3> operands{s.unwrap(to), s.unwrap(byte), s.unwrap(bytes)};
    s.add(Op::MemSet, operands, accessTo(s, operands[0].value(), ir::s8, access).toAux());
  });
}

void Builder::fence(Ordering ordering, Scope scope) {
  State::guarded(state_, [&](State& s) {
    s.add(Op::Fence, {}, ir::MemoryAccess{.ordering = ordering, .scope = scope}.toAux());
  });
}

void Builder::barrier() {
  State::guarded(state_, [](State& s) {
    s.add(Op::Fence, {},
          ir::MemoryAccess{.ordering = Ordering::Release, .scope = Scope::Workgroup}.toAux());
    s.add(Op::Barrier, {});
    s.add(Op::Fence, {},
          ir::MemoryAccess{.ordering = Ordering::Acquire, .scope = Scope::Workgroup}.toAux());
  });
}

void Builder::executionBarrier() {
  State::guarded(state_, [](State& s) { s.add(Op::Barrier, {}); });
}

Value Builder::interpolate(Value barycentrics, uint32_t attribute, uint32_t channel) {
  return State::guarded(state_, [&](State& s) {
    const ir::Value pair = s.unwrap(barycentrics);
    if (s.stage != Stage::Pixel) s.misuse("only a Pixel shader has attributes");
    if (typeOf(barycentrics) != Type::vector(2, ir::s32))
      s.misuse("the barycentrics are {}, but must be <2 x s32>", ir::nameOf(typeOf(barycentrics)));
    ir::Inst& halves = s.open().inst(Op::Unmerge, 2, {pair});
    const ir::Value i = s.out.define(halves, 0, ir::s32);
    const ir::Value j = s.out.define(halves, 1, ir::s32);
    const ir::Operand where[] = {ir::Operand::immediate(channel), ir::Operand::immediate(attribute),
                                 s.unwrap(s.primitiveMask)};
    const Value first = s.add(Op::InterpP1, ir::s32, {i, where[0], where[1], where[2]});
    return s.add(Op::InterpP2, ir::s32, {s.unwrap(first), j, where[0], where[1], where[2]});
  });
}

Value Builder::flatAttribute(uint32_t attribute, uint32_t channel) {
  return State::guarded(state_, [&](State& s) {
    if (s.stage != Stage::Pixel) s.misuse("only a Pixel shader has attributes");
    return s.add(Op::InterpMov, ir::s32,
                 {ir::Operand::immediate(isa::Interp::kP0), ir::Operand::immediate(channel),
                  ir::Operand::immediate(attribute), s.unwrap(s.primitiveMask)});
  });
}

void Builder::exportTo(ExportTarget target, const std::array<Value, 4>& channels,
                       ExportFlags flags) {
  State::guarded(state_, [&](State& s) { addExport(s, Op::Export, target, channels, flags); });
}

void Builder::exportPacked(ExportTarget target, const std::array<Value, 2>& pairs,
                           ExportFlags flags) {
  State::guarded(state_, [&](State& s) { addExport(s, Op::ExportPacked, target, pairs, flags); });
}

}  // namespace gcnc
