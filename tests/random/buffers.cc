// Statements that reach the input, and the workitem's own area, through a buffer descriptor.
#include <algorithm>
#include <bit>

#include "gcnc/tests/random/generator.h"

namespace gcnc::random {

using ir::s32, ir::s64;

Value Generator::descriptorOf(Value base, uint32_t bytes, uint32_t stride) {
  // The format is one float. From gfx10 a field says whether bytes or the index are checked.
  const uint32_t flags = target().gen < isa::Gen::Gfx10 ? 0x27fac
                         : stride == 0                  ? 0x31016fac
                                                        : 0x11016fac;
  const uint32_t records = stride == 0 || target().gen == isa::Gen::Gfx8 ? bytes : bytes / stride;
  const Value low = guard(
      Op::Or, s64, {guard(Op::PtrToInt, s64, {base}), fn_.constant(s64, uint64_t{stride} << 48)});
  return guard(Op::Merge, Type::scalar(128),
               {low, fn_.constant(s64, uint64_t{flags} << 32 | records)});
}

// Of `bytes` bytes that lie wholly inside the buffer, or now and then wholly outside.
Generator::BufferAddress Generator::bufferAddress(bool isWritten, uint32_t bytes, uint32_t align) {
  const Value zero = fn_.constant(s32, 0);
  BufferAddress address{.index = zero, .offset = zero, .scalarOffset = zero};
  address.access = {.space = AddressSpace::Global,
                    .alignLog2 = static_cast<uint8_t>(std::countr_zero(align))};
  const auto scaled = [&](Value value, uint32_t factor) {
    return guard(Op::Mul, s32, {value, fn_.constant(s32, factor)}, 0, dice_.below(4));
  };
  const auto low = [&](Value value, uint32_t mask) {
    return guard(Op::And, s32, {value, fn_.constant(s32, mask)});
  };
  const uint32_t room = (isWritten ? layout::kAreaBytes : layout::kSectionBytes) - bytes;
  const uint32_t steps = std::bit_floor(dice_.between(1, room / align / 2 + 1));
  uint32_t fixed = align * dice_.below(room / align + 2 - steps);
  if (steps > 1 && dice_.percent(65))
    address.offset = scaled(low(variableInteger(s32), steps - 1), align);

  const uint32_t allBytes = state_.scenario.workitems() * layout::kRecordBytes;
  const unsigned kind = isWritten ? dice_.below(8) : 8;
  const auto firstRecord = [&] {
    const Value own = guard(Op::ZExt, s64, {scaled(context_.workitem, layout::kRecordBytes)});
    return guard(Op::Sub, s64, {guard(Op::PtrToInt, s64, {context_.record}), own});
  };
  const auto pointerAt = [&](Value bits) {
    return guard(Op::IntToPtr, typeOf(context_.record), {bits});
  };
  if (!isWritten) {
    address.descriptor = descriptorOf(context_.input, layout::kSectionBytes, 0);
    address.access.isUnclobbered = dice_.percent(60);
  } else if (kind == 0) {
    address.descriptor = descriptorOf(context_.record, layout::kRecordBytes, 0);
    address.access.isNonUniform = true;
    budget_ -= 10;
  } else if (kind < 3) {
    address.descriptor = descriptorOf(pointerAt(firstRecord()), allBytes, layout::kRecordBytes);
    address.index = context_.workitem;
    address.access.isIndexed = true;
  } else {
    address.descriptor = descriptorOf(pointerAt(firstRecord()), allBytes, 0);
    address.offset =
        guard(Op::Add, s32, {scaled(context_.workitem, layout::kRecordBytes), address.offset});
  }
  if (isWritten) fixed += layout::kAreaOffset;

  if (!address.access.isIndexed && dice_.percent(10)) {
    const Value away = guard(Op::Select, s32, {condition(), fn_.constant(s32, 1 << 24), zero});
    address.offset = guard(Op::Add, s32, {address.offset, away});
  } else if (dice_.percent(25)) {
    const uint32_t part = std::min(fixed, align * dice_.below(40));
    address.scalarOffset = fn_.constant(s32, part);
    fixed -= part;
  }
  // The register alone may be negative.
  const uint32_t detour = dice_.percent(15) ? dice_.pick({16, 256, 4096}) : 0;
  if (detour != 0)
    address.offset = guard(Op::Sub, s32, {address.offset, fn_.constant(s32, detour)});
  address.offset = guard(Op::Add, s32, {address.offset, fn_.constant(s32, fixed + detour)});
  return address;
}

// Neighbors in any order, as in updateCells().
void Generator::bufferAccesses() {
  constexpr uint32_t kBytes = 32;
  const bool isWritten = !wantsUniform_ && dice_.percent(70);
  const Type type = dice_.percent(50) ? s32 : typeThatFits(kBytes, true);
  const uint32_t natural = std::min(std::bit_ceil(type.bytes()), 16U);
  const uint32_t align = dice_.percent(80) ? natural : 1U << dice_.below(3);
  const auto [descriptor, index, first, scalarOffset, access] =
      bufferAddress(isWritten, kBytes, align);
  for (unsigned i = dice_.between(1, 5); i > 0; --i) {
    const uint32_t step = align * dice_.below((kBytes - type.bytes()) / align + 1);
    const Value offset = guard(Op::Add, s32, {first, fn_.constant(s32, step)});
    if (isWritten && dice_.percent(50)) {
      inst(Op::BufferStore, {}, {descriptor, index, offset, scalarOffset, integer(type)},
           access.toAux());
    } else {
      keep(emit(Op::BufferLoad, type, {descriptor, index, offset, scalarOffset}, access.toAux()));
    }
  }
}

void Generator::bufferAtomic() {
  const Type type = dice_.pick({s32, s32, s64});
  auto [descriptor, index, offset, scalarOffset, access] =
      bufferAddress(true, type.bytes(), type.bytes());
  const Value old =
      emit(Op::BufferLoad, type, {descriptor, index, offset, scalarOffset}, access.toAux());
  access.ordering = Ordering::Relaxed;
  access.scope = Scope::Device;
  const Value data = integer(type);
  if (dice_.percent(25)) {
    const Value expected = emit(Op::Select, type, {condition(), old, data});
    return keep(emit(Op::BufferCmpXchg, type,
                     {descriptor, index, offset, scalarOffset, expected, data}, access.toAux()));
  }
  access.atomicOp = dice_.enumerator(AtomicOp::Exchange, AtomicOp::SubSaturate);
  const Value result =
      emit(Op::BufferAtomic, type, {descriptor, index, offset, scalarOffset, data}, access.toAux());
  if (dice_.percent(70)) keep(result);
}

}  // namespace gcnc::random
