// Statements that use memory. No two workitems touch the same bytes, unless they only read them,
// a barrier lies between them, or the result does not depend on their order.
#include <algorithm>
#include <bit>

#include "gcnc/tests/random/generator.h"

namespace gcnc::random {
namespace {

using ir::MemoryAccess, ir::s16, ir::s32, ir::s64, ir::s8;

constexpr Type kFlatPointer = Type::pointer(AddressSpace::Flat);

// `areas_` holds them in this order.
enum AreaKind : uint8_t { kGlobalArea, kLdsArea, kStackArea };

uint8_t log2Of(uint32_t powerOfTwo) { return std::countr_zero(powerOfTwo); }

}  // namespace

Value Generator::offsetBy(Value pointer, uint64_t bytes) {
  if (bytes == 0) return pointer;
  const Type type = typeOf(pointer);
  return guard(Op::PtrAdd, type, {pointer, fn_.constant(Type::scalar(type.bits()), bytes)}, 0,
               dice_.percent(50) ? ir::kInBounds : 0);
}

void Generator::setUpAreas() {
  if (!has(kMemory)) return;
  areas_.push_back({offsetBy(context_.record, layout::kAreaOffset), layout::kAreaBytes});
  areas_.push_back({context_.ldsArea, kLdsAreaBytes});
  for (unsigned i = dice_.pick({0, 1, 1, 2}); i > 0; --i) {
    const uint32_t bytes = dice_.pick({16, 32, 48});
    fn_.stackObjects.push_back({bytes, 16});
    areas_.push_back({guard(Op::FrameIndex, Type::pointer(AddressSpace::Private), {},
                            fn_.stackObjects.size() - 1),
                      bytes});
  }
  for (size_t i = group_ ? kLdsArea : kStackArea; i < areas_.size(); ++i) {
    const MemoryAccess access{.space = typeOf(areas_[i].base).addressSpace(), .alignLog2 = 4};
    const Value source = offsetBy(laneInput_, uint64_t{16} * dice_.below(16));
    inst(Op::MemCpy, {}, {areas_[i].base, source, fn_.constant(s32, areas_[i].bytes)},
         access.toAux());
  }
}

Generator::Area Generator::maybeFlat(Area area) {
  if (!target().has(isa::Feature::Flat) || dice_.percent(80)) return area;
  const Type own = typeOf(area.base);
  area.base = guard(Op::AddrSpaceCast, kFlatPointer, {area.base});
  if (dice_.percent(20)) area.base = guard(Op::AddrSpaceCast, own, {area.base});
  return area;
}

Generator::Area Generator::writableArea(bool isForAtomics) {
  const Area area = dice_.pickFrom(areas_);
  // A flat atomic operation cannot reach scratch.
  if (isForAtomics)
    return typeOf(area.base).addressSpace() == AddressSpace::Private ? area : maybeFlat(area);
  if (dice_.percent(88)) return maybeFlat(area);
  std::array<Area, 2> both{area, dice_.pickFrom(areas_)};
  if (typeOf(both[0].base) != typeOf(both[1].base)) {
    if (!target().has(isa::Feature::Flat)) return area;
    for (Area& one : both) one.base = guard(Op::AddrSpaceCast, kFlatPointer, {one.base});
  }
  const Type type = typeOf(both[0].base);
  const Value chosen = guard(Op::Select, type, {condition(), both[0].base, both[1].base});
  if (type == kFlatPointer) keep(emit(dice_.pick({Op::IsShared, Op::IsPrivate}), ir::s1, {chosen}));
  return {chosen, std::min(both[0].bytes, both[1].bytes)};
}

Generator::Area Generator::readableArea() {
  constexpr uint32_t kInputBytes = layout::kZeroSection * layout::kSectionBytes;
  switch (dice_.below(wantsUniform_ ? 6 : 14)) {
    case 0:
    case 1: return maybeFlat({context_.input, kInputBytes});
    case 2:
    case 3: return {context_.constantInput, kInputBytes};
    case 4: return {context_.lowInput, kInputBytes};
    case 5:
      return {guard(Op::GlobalValue, Type::pointer(AddressSpace::Constant), {}, kTable),
              kTableBytes};
    default: return writableArea(false);
  }
}

// A fixed offset and often a computed one, in either order. The first step may leave the area.
Generator::Address Generator::addressIn(Area area, uint32_t bytes, uint32_t leastAlign) {
  const uint32_t natural = std::min(std::bit_ceil(bytes), 16U);
  const uint32_t align = std::max(dice_.percent(65) ? natural : 1U << dice_.below(4), leastAlign);
  const Type type = typeOf(area.base);
  const Type offsetType = Type::scalar(type.bits());
  const MemoryAccess access{.space = type.addressSpace(), .alignLog2 = log2Of(align)};
  const uint32_t positions = (area.bytes - bytes) / align + 1;
  if (positions < 2 || dice_.percent(45))
    return {offsetBy(area.base, uint64_t{align} * dice_.below(positions)), access};

  const uint32_t span = std::bit_floor(dice_.between(2, positions));
  const uint64_t fixed = uint64_t{align} * dice_.below(positions - span + 1);
  const uint64_t detour =
      dice_.percent(80) ? 0 : uint64_t{16} * dice_.pick({1, 4, 128, 255, 256, 4096, 1 << 16});
  Value offset = guard(Op::And, s32, {variableInteger(s32), fn_.constant(s32, span - 1)});
  if (align > 1)
    offset = guard(Op::Shl, s32, {offset, fn_.constant(s32, log2Of(align))}, 0, dice_.below(4));
  const bool isDetourUp = dice_.percent(50);
  if (detour != 0)
    offset = guard(isDetourUp ? Op::Add : Op::Sub, s32, {offset, fn_.constant(s32, detour)});
  if (offsetType == s64)
    offset = guard(detour != 0 ? Op::SExt : dice_.pick({Op::ZExt, Op::SExt}), s64, {offset});
  std::array<Value, 2> steps{
      offset, fn_.constant(offsetType, isDetourUp ? fixed - detour : fixed + detour)};
  if (dice_.percent(25)) std::swap(steps[0], steps[1]);

  Value pointer = area.base;
  if (dice_.percent(8)) {
    const Value sum =
        guard(Op::Add, offsetType, {guard(Op::PtrToInt, offsetType, {pointer}), steps[0]});
    return {guard(Op::IntToPtr, type, {guard(Op::Add, offsetType, {sum, steps[1]})}), access};
  }
  const uint16_t flags = detour == 0 && dice_.percent(60) ? ir::kInBounds : 0;
  for (const Value step : steps) pointer = guard(Op::PtrAdd, type, {pointer, step}, 0, flags);
  return {pointer, access};
}

Type Generator::typeThatFits(uint32_t bytes, bool wholeBytes) {
  const Type type =
      dice_.percent(70)
          ? anyType()
          : dice_.pick({s8, s16, s32, s64, Type::vector(3, s32), Type::vector(4, s32)});
  return type.bytes() <= bytes && (!wholeBytes || type.bits() % 8 == 0) ? type : s32;
}

void Generator::load() {
  const Area area = readableArea();
  const Type type = typeThatFits(area.bytes, false);
  const uint8_t narrowBytes = dice_.pick({1, 2, 4});
  const bool extends = dice_.percent(20) && !type.isVector() && narrowBytes * 8U < type.bits();
  const uint32_t bytes = extends ? narrowBytes : type.bytes();
  const uint32_t count = std::min(dice_.pick({1U, 1U, 1U, 2U, 4U}), area.bytes / bytes);
  auto [pointer, access] = addressIn(area, count * bytes);
  access.narrowBytes = extends ? narrowBytes : 0;
  access.isVolatile = dice_.percent(4);
  access.isNonTemporal = dice_.percent(4);
  // Neighbors give selection something to merge.
  for (uint32_t i = 0; i < count; ++i) {
    if (i == 1) access.alignLog2 = std::min(access.alignLog2, log2Of(bytes));
    const Op op = extends ? dice_.pick({Op::ZExtLoad, Op::SExtLoad}) : Op::Load;
    keep(emit(op, type, {offsetBy(pointer, uint64_t{i} * bytes)}, access.toAux()));
  }
}

// A vector of pointers, and pointers as integers of another width.
void Generator::gather() {
  constexpr Type kOffsets = Type::vector(2, s64);
  const Type pointer = typeOf(context_.input);
  const Type pointers = Type::vector(2, pointer);
  const Value offsets =
      guard(Op::And, kOffsets, {variableInteger(kOffsets), splat(kOffsets, 0x1fc)});
  const Value bases = guard(Op::BuildVector, pointers, {context_.input, laneInput_});
  const Value both = guard(Op::PtrAdd, pointers, {bases, offsets});
  const Value bits =
      guard(Op::PtrToInt, withWidth(pointers, dice_.pick({16, 32, 64, 64, 96})), {both});
  keep(bits);
  const Value again =
      typeOf(bits).elementBits() >= 64 ? guard(Op::IntToPtr, pointers, {bits}) : both;
  const Value index = guard(Op::And, s32, {integer(s32), fn_.constant(s32, 1)});
  const MemoryAccess access{.space = AddressSpace::Global, .alignLog2 = 2};
  keep(emit(Op::Load, s32, {guard(Op::ExtractElement, pointer, {again, index})}, access.toAux()));
}

void Generator::store() {
  const Area area = writableArea(false);
  const Type type = typeThatFits(area.bytes, true);
  const uint8_t narrowBytes = dice_.pick({1, 2, 4});
  const bool truncates = dice_.percent(15) && !type.isVector() && narrowBytes < type.bytes();
  const uint32_t bytes = truncates ? narrowBytes : type.bytes();
  const uint32_t count = std::min(dice_.pick({1U, 1U, 1U, 2U, 4U}), area.bytes / bytes);
  auto [pointer, access] = addressIn(area, count * bytes);
  access.narrowBytes = truncates ? narrowBytes : 0;
  access.isVolatile = dice_.percent(4);
  access.isNonTemporal = dice_.percent(4);
  for (uint32_t i = 0; i < count; ++i) {
    if (i == 1) access.alignLog2 = std::min(access.alignLog2, log2Of(bytes));
    inst(Op::Store, {}, {shapedInteger(type), offsetBy(pointer, uint64_t{i} * bytes)},
         access.toAux());
  }
  if (dice_.percent(30)) return;
  statements(dice_.below(3));
  const Type loaded = dice_.percent(50) && !truncates ? type : typeThatFits(area.bytes, false);
  if (loaded.bytes() > count * bytes || dice_.percent(50)) {
    const Address other = addressIn(area, loaded.bytes());
    return keep(emit(Op::Load, loaded, {other.pointer}, other.access.toAux()));
  }
  access.narrowBytes = 0;
  keep(emit(Op::Load, loaded, {pointer}, access.toAux()));
}

// Reads and writes a few neighbors in any order, which merging and hoisting must keep in effect.
void Generator::updateCells() {
  const Area area = writableArea(false);
  const uint32_t bytes = std::min(area.bytes, 32U);
  auto [base, access] = addressIn(area, bytes, 8);
  const Type usual = dice_.pick({s32, s32, s32, s64});
  for (unsigned i = dice_.between(3, 10); i > 0; --i) {
    const Type type = dice_.percent(85) ? usual : dice_.pick({s8, s16, s32, s64});
    access.alignLog2 = log2Of(type.bytes());
    const Value cell = offsetBy(base, uint64_t{type.bytes()} * dice_.below(bytes / type.bytes()));
    const Value old = dice_.percent(75) ? emit(Op::Load, type, {cell}, access.toAux()) : Value();
    if (old && dice_.percent(25)) {
      keep(old);
      continue;
    }
    const Value step = convert(context_.localId, type);
    inst(Op::Store, {}, {emit(Op::Add, type, {step, old ? old : integer(type)}), cell},
         access.toAux());
    budget_ += 2;
  }
}

void Generator::blockMove() {
  const Op op = dice_.enumerator(Op::MemCpy, Op::MemSet);
  const Area to = writableArea(false);
  const Area from = op == Op::MemCpy    ? Area{dice_.pick({context_.input, context_.constantInput}),
                                               layout::kSectionBytes}
                    : dice_.percent(60) ? to
                                        : readableArea();
  const uint32_t most = dice_.between(1, std::min(to.bytes, from.bytes));
  const Type sizeType = dice_.pick({s32, s64});
  const Value size = dice_.percent(65)
                         ? fn_.constant(sizeType, most)
                         : guard(Op::And, sizeType,
                                 {variableInteger(sizeType), fn_.constant(sizeType, most & 15)});
  auto [pointer, access] = addressIn(to, most);
  budget_ -= 15;
  if (op == Op::MemSet) {
    inst(op, {}, {pointer, integer(s8), size}, access.toAux());
    return;
  }
  const Address source = addressIn(from, most);
  access.alignLog2 = std::min(access.alignLog2, source.access.alignLog2);
  inst(op, {}, {pointer, source.pointer, size}, access.toAux());
}

// A uniform address whose contents change, which a scalar load must not be used for.
void Generator::groupMemory() {
  if (!group_ || state_.scenario.groupSize() > target().waveSize) return;
  wantsUniform_ = true;
  const Value start =
      guard(Op::ZExt, s64, {guard(Op::Mul, s32, {group_, fn_.constant(s32, layout::kAreaBytes)})});
  const Value base = guard(Op::PtrAdd, typeOf(context_.shared),
                           {offsetBy(context_.shared, layout::kTotalsBytes), start});
  const Type type = dice_.pick({s32, s32, s64, s16});
  const Address address = addressIn({base, 16}, type.bytes(), type.bytes());
  if (freedom_.isWholeGroup && !hasReturnedEarly_ && dice_.percent(50)) {
    // All lanes store the same value to the same place.
    const Value pointer = offsetBy(base, uint64_t{type.bytes()} * dice_.below(2));
    inst(Op::Store, {}, {uniformValue(type), pointer},
         MemoryAccess{.space = AddressSpace::Global, .alignLog2 = 1}.toAux());
  }
  keep(emit(Op::Load, type, {address.pointer}, address.access.toAux()));
}

void Generator::systemValue() {
  struct Field {
    Op segment;
    uint32_t offset;
    Type type;
  };
  const uint32_t axis = dice_.below(3);
  const Field field = dice_.pick<Field>({{Op::DispatchPtr, 4 + 2 * axis, s16},
                                         {Op::DispatchPtr, 12 + 4 * axis, s32},
                                         {Op::ImplicitArgPtr, 4 * axis, s32},
                                         {Op::ImplicitArgPtr, 12 + 2 * axis, s16},
                                         {Op::KernargPtr, 8 * axis, s64}});
  if (dice_.percent(35))
    return keep(emit(
        dice_.pick({Op::WaveSize, dice_.enumerator(Op::WorkitemIdX, Op::WorkgroupIdZ)}), s32, {}));
  const Value segment = guard(field.segment, Type::pointer(AddressSpace::Constant), {});
  const MemoryAccess access{.space = AddressSpace::Constant,
                            .alignLog2 = log2Of(field.type.bytes())};
  keep(emit(Op::Load, field.type, {offsetBy(segment, field.offset)}, access.toAux()));
}

void Generator::atomic() {
  const AtomicOp op = dice_.enumerator(AtomicOp::Exchange,
                                       has(kFloats) ? AtomicOp::FMinimum : AtomicOp::SubSaturate);
  const Type type =
      dice_.pick({s32, s32, s32, s64, s64, s16, op < AtomicOp::FAdd ? s8 : Type::vector(2, s16)});
  auto [pointer, access] = addressIn(writableArea(true), type.bytes(), type.bytes());
  const uint64_t plain = access.toAux();
  access.scope = dice_.enumerator(Scope::Invocation, Scope::System);
  access.ordering = dice_.percent(50) ? Ordering::Relaxed
                                      : dice_.enumerator(Ordering::Acquire, Ordering::Sequential);
  access.ordersOwnSpaceOnly = dice_.percent(20);
  Value result;
  if (dice_.percent(12)) {
    access.ordering = dice_.pick({Ordering::Relaxed, Ordering::Release, Ordering::Sequential});
    inst(Op::Store, {}, {integer(type), pointer}, access.toAux());
    access.ordering = dice_.enumerator(Ordering::Acquire, Ordering::Sequential);
    inst(Op::Fence, {}, {},
         MemoryAccess{.ordering = access.ordering, .scope = access.scope}.toAux());
    access.ordering = dice_.pick({Ordering::Relaxed, Ordering::Acquire, Ordering::Sequential});
    result = emit(Op::Load, type, {pointer}, access.toAux());
  } else if (dice_.percent(15)) {
    const Value old = emit(Op::Load, type, {pointer}, plain);
    const Value expected = emit(Op::Select, type, {condition(), old, integer(type)});
    result = emit(Op::AtomicCmpXchg, type, {pointer, expected, integer(type)}, access.toAux());
  } else {
    access.atomicOp = op;
    // Ordinary numbers, since a computed NaN in memory would be undefined to every later load.
    if (op >= AtomicOp::FAdd)
      inst(Op::Store, {}, {smallReal(type, -7.5), pointer}, plain).origin = kGuardOrigin;
    const Value operand = op >= AtomicOp::FAdd ? smallReal(type, -3.25) : integer(type);
    result = emit(Op::AtomicRmw, type, {pointer, operand}, access.toAux());
  }
  if (dice_.percent(70)) keep(result);
  keep(emit(Op::Load, type, {pointer}, plain));
  budget_ -= 5;
}

// Each operation and width has a total of its own, which is the same in any order.
void Generator::sharedAtomic() {
  const AtomicOp op = dice_.enumerator(AtomicOp::Add, AtomicOp::UMin);
  const Type type = dice_.percent(90) ? dice_.pick({s32, s32, s64}) : dice_.pick({s8, s16});
  if (op == AtomicOp::Nand || (type.bits() < 32 && freedom_.loopDepth > 0)) return;
  const uint32_t offset = static_cast<uint32_t>(op) * 32 + type.bytes();
  const MemoryAccess access{.space = AddressSpace::Global,
                            .alignLog2 = log2Of(type.bytes()),
                            .ordering = Ordering::Relaxed,
                            .scope = Scope::Device,
                            .atomicOp = op};
  const Value pointer = offsetBy(context_.shared, offset);
  emit(Op::AtomicRmw, type, {pointer, integer(type)}, access.toAux());
}

void Generator::barrier() {
  const auto fence = [&](Ordering ordering) {
    inst(Op::Fence, {}, {}, MemoryAccess{.ordering = ordering, .scope = Scope::Workgroup}.toAux())
        .origin = kGuardOrigin;
  };
  fence(Ordering::Release);
  const bool isOneWave = state_.scenario.groupSize() <= target().waveSize;
  inst(isOneWave && dice_.percent(30) ? Op::WaveBarrier : Op::Barrier, {}, {}).origin =
      kGuardOrigin;
  fence(Ordering::Acquire);
}

void Generator::exchangeThroughLds() {
  if (!freedom_.isWholeGroup || hasReturnedEarly_) return;
  constexpr Type kPointer = Type::pointer(AddressSpace::Local);
  const Type type = dice_.pick({s32, s64, typeThatFits(16, true)});
  MemoryAccess access{.space = AddressSpace::Local, .alignLog2 = 4};
  const uint64_t plain = access.toAux();
  const Value base = guard(Op::GlobalValue, kPointer, {}, kLdsExchange);
  const auto slotOf = [&](Value workitem) {
    return guard(Op::PtrAdd, kPointer,
                 {base, guard(Op::Shl, s32, {workitem, fn_.constant(s32, 4)})});
  };
  const auto anySlot = [&] {
    const Value low = guard(Op::And, s32, {variableInteger(s32), fn_.constant(s32, 127)});
    return slotOf(guard(Op::UMin, s32, {low, fn_.constant(s32, state_.scenario.groupSize() - 1)}));
  };
  inst(Op::Store, {}, {integer(type), slotOf(context_.localId)}, plain);
  barrier();
  if (has(kAtomics) && (type == s32 || type == s64) && dice_.percent(50)) {
    access.ordering = Ordering::Relaxed;
    access.scope = Scope::Workgroup;
    access.atomicOp = dice_.pick(
        {AtomicOp::Add, AtomicOp::Xor, dice_.enumerator(AtomicOp::SMax, AtomicOp::UMin)});
    emit(Op::AtomicRmw, type, {anySlot(), integer(type)}, access.toAux());
    barrier();
  }
  keep(emit(Op::Load, type, {anySlot()}, plain));
  barrier();
}

}  // namespace gcnc::random
