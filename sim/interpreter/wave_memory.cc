// Loads, stores and atomic operations. Lanes take their turns from the lowest up.
#include <cstring>

#include "gcnc/ir/resources.h"
#include "gcnc/sim/interpreter/wave.h"
#include "gcnc/support/error.h"

namespace gcnc::sim {
namespace {

using ir::Op;

constexpr uint32_t kSegmentNull = UINT32_MAX;

bool isSegment(AddressSpace space) {
  return space == AddressSpace::Local || space == AddressSpace::Private;
}

uint64_t combineIntegers(AtomicOp op, unsigned width, uint64_t old, uint64_t operand) {
  const bool isLess = signExtend(old, width) < signExtend(operand, width);
  switch (op) {
    case AtomicOp::Add: return old + operand;
    case AtomicOp::Sub: return old - operand;
    case AtomicOp::And: return old & operand;
    case AtomicOp::Nand: return ~(old & operand);
    case AtomicOp::Or: return old | operand;
    case AtomicOp::Xor: return old ^ operand;
    case AtomicOp::SMax: return isLess ? operand : old;
    case AtomicOp::SMin: return isLess ? old : operand;
    case AtomicOp::UMax: return std::max(old, operand);
    case AtomicOp::UMin: return std::min(old, operand);
    case AtomicOp::IncWrap: return old >= operand ? 0 : old + 1;
    case AtomicOp::DecWrap: return old == 0 || old > operand ? operand : old - 1;
    case AtomicOp::SubIfAtLeast: return old >= operand ? old - operand : old;
    case AtomicOp::SubSaturate: return old >= operand ? old - operand : 0;
    default: GCNC_UNREACHABLE("not an integer operation");
  }
}

}  // namespace

void InterpreterWave::runAddressSpaceCast(const ir::Inst& inst, LaneSet lanes) {
  const ir::Function& fn = calls_.back().plan.fn;
  const Type fromType = fn.typeOf(inst.use(0));
  const Type toType = fn.typeOf(inst.def());
  const AddressSpace from = fromType.addressSpace();
  const AddressSpace to = toType.addressSpace();
  const auto convert = [&](uint64_t address) -> uint64_t {
    if (isSegment(from) && !isSegment(to)) {
      const uint64_t aperture = from == AddressSpace::Local ? kSharedAperture : kPrivateAperture;
      return address == kSegmentNull ? 0 : aperture << 32 | address;
    }
    if (isSegment(to) && !isSegment(from)) return address == 0 ? kSegmentNull : address;
    if (from != AddressSpace::Constant32) return address;
    return uint64_t{dispatch_.options.constant32HighBits} << 32 | address;
  };
  for (const unsigned lane : lanes) {
    for (unsigned i = 0; i < toType.count(); ++i) {
      const Cell cell =
          view(inst.use(0)).field(lane, i * fromType.elementBits(), fromType.elementBits());
      view(inst.def())
          .setField(lane, i * toType.elementBits(), toType.elementBits(),
                    {convert(cell.bits), cell.undefined != 0 ? kAllBits : 0});
    }
  }
}

InterpreterWave::Location InterpreterWave::locate(const ir::Inst& inst, unsigned operand,
                                                  unsigned lane, uint64_t size) {
  if (isResourceOp(inst.op)) return locateInBuffer(inst, lane, size);
  const bool isBlockMove = inst.op >= Op::MemCpy;
  AddressSpace space = isBlockMove ? calls_.back().plan.fn.typeOf(inst.use(operand)).addressSpace()
                                   : inst.access().space;
  const Cell pointer = view(inst.use(operand)).get(lane);
  uint64_t address = pointer.bits;
  if (pointer.undefined != 0) noteUndefinedBehavior("the address is undefined");
  if ((address & lowBits(inst.access().alignLog2)) != 0)
    fault(fmt::format("address {:#x} is less aligned than the access says", address));

  if (space == AddressSpace::Constant32)
    address |= uint64_t{dispatch_.options.constant32HighBits} << 32;
  if (space == AddressSpace::Flat && address >> 32 == kSharedAperture) space = AddressSpace::Local;
  if (space == AddressSpace::Flat && address >> 32 == kPrivateAperture)
    space = AddressSpace::Private;
  if (isSegment(space)) {
    MarkedBytes& segment = space == AddressSpace::Local ? dispatch_.lds : scratch_[lane];
    const uint64_t offset = address & lowBits(32);
    if (offset <= segment.bytes.size() && size <= segment.bytes.size() - offset)
      return {segment.bytes.data() + offset, segment.undefined.data() + offset, address};
  } else if (uint8_t* bytes = dispatch_.memory.find(address, size)) {
    return {bytes, nullptr, address};
  }
  fault(fmt::format("lane {} reaches out of bounds, to {} bytes at {:#x}", lane, size, address));
}

// The generations agree on the range check only for an access that lies wholly past the end of a
// buffer without a stride.
InterpreterWave::Location InterpreterWave::locateInBuffer(const ir::Inst& inst, unsigned lane,
                                                          uint64_t size) {
  const auto field = [&](unsigned operand, unsigned firstBit = 0, unsigned bits = 32) {
    const Cell cell = view(inst.use(operand)).field(lane, firstBit, bits);
    if (cell.undefined != 0) noteUndefinedBehavior("the address is undefined");
    return cell.bits;
  };
  if (inst.access().isSwizzled) fault("only the simulator knows swizzled buffers");
  const uint64_t stride = field(ir::kDescriptor, 48, 14);
  const uint64_t records = field(ir::kDescriptor, 64);
  if (stride == 0 && field(ir::kBufferOffset) >= records) return {};
  const uint64_t offset = (inst.access().isIndexed ? field(ir::kBufferIndex) * stride : 0) +
                          field(ir::kBufferOffset) + field(ir::kScalarOffset);
  if (offset + size > records * std::max<uint64_t>(stride, 1))
    noteUndefinedBehavior("chips differ on whether the access is in range");
  const uint64_t address = field(ir::kDescriptor, 0, 48) + offset;
  if (uint8_t* bytes = dispatch_.memory.find(address, size)) return {bytes, nullptr, address};
  fault(fmt::format("lane {} reaches out of bounds, to {} bytes at {:#x}", lane, size, address));
}

Cell InterpreterWave::read(const Location& location, uint64_t offset, unsigned size) const {
  Cell cell;
  if (location.bytes == nullptr) return cell;
  std::memcpy(&cell.bits, location.bytes + offset, size);
  const auto& marks = dispatch_.outcome.undefinedBytes;
  if (location.undefined != nullptr) {
    std::memcpy(&cell.undefined, location.undefined + offset, size);
  } else if (!marks.empty()) {
    for (unsigned i = 0; i < size; ++i) {
      const auto mark = marks.find(location.address + offset + i);
      if (mark != marks.end()) cell.undefined |= uint64_t{mark->second} << 8 * i;
    }
  }
  return cell;
}

void InterpreterWave::write(const Location& location, uint64_t offset, unsigned size, Cell cell) {
  if (location.bytes == nullptr) return;
  std::memcpy(location.bytes + offset, &cell.bits, size);
  auto& marks = dispatch_.outcome.undefinedBytes;
  if (location.undefined != nullptr) {
    std::memcpy(location.undefined + offset, &cell.undefined, size);
  } else if (cell.undefined != 0 || !marks.empty()) {
    for (unsigned i = 0; i < size; ++i) {
      if (const auto mark = static_cast<uint8_t>(cell.undefined >> 8 * i); mark != 0) {
        marks[location.address + offset + i] = mark;
      } else {
        marks.erase(location.address + offset + i);
      }
    }
  }
}

void InterpreterWave::load(const Location& location, unsigned bits, const LaneValues& to,
                           unsigned lane) const {
  for (unsigned done = 0; done < bits; done += 64) {
    const unsigned width = std::min(bits - done, 64U);
    to.setField(lane, done, width, read(location, done / 8, divideUp(width, 8)));
  }
}

// The bits that fill up the last byte are undefined.
void InterpreterWave::store(const Location& location, unsigned bits, const LaneValues& from,
                            unsigned lane) {
  for (unsigned done = 0; done < bits; done += 64) {
    const unsigned width = std::min(bits - done, 64U);
    Cell cell = from.field(lane, done, width);
    cell.undefined |= lowBits(alignUp(width, 8)) & ~lowBits(width);
    write(location, done / 8, divideUp(width, 8), cell);
  }
}

void InterpreterWave::runMemoryOperation(const ir::Inst& inst, LaneSet lanes) {
  if (inst.defCount != 0 && hasTrait(inst.op, ir::kWrites)) {
    for (const unsigned lane : lanes) runAtomic(inst, lane);
    return;
  }
  if (inst.op >= Op::MemCpy && inst.op <= Op::MemSet) {
    for (const unsigned lane : lanes) runBlockMove(inst, lane);
    return;
  }
  const LaneValues data =
      view((inst.op == Op::BufferStore ? inst.uses().back() : inst.operands()[0]).value());
  const unsigned narrowBits = 8U * inst.access().narrowBytes;
  const unsigned bits = narrowBits != 0 ? std::min(narrowBits, data.bits) : data.bits;
  for (const unsigned lane : lanes) {
    const Location location = locate(inst, inst.useCount - 1, lane, divideUp(bits, 8));
    if (inst.defCount == 0) {
      store(location, bits, data, lane);
      continue;
    }
    load(location, bits, data, lane);
    const Cell sign = inst.op == Op::SExtLoad ? data.field(lane, bits - 1, 1) : Cell{};
    data.fillField(lane, bits, data.bits - bits, {0 - sign.bits, 0 - sign.undefined});
  }
}

void InterpreterWave::runAtomic(const ir::Inst& inst, unsigned lane) {
  const LaneValues old = view(inst.def());
  const bool compares = inst.op == Op::AtomicCmpXchg || inst.op == Op::BufferCmpXchg;
  const LaneValues operand = view(inst.use(inst.useCount - (compares ? 2 : 1)));
  const Location location = locate(inst, 0, lane, old.bits / 8);
  load(location, old.bits, old, lane);

  if (compares) {
    bool isEqual = true;
    for (unsigned i = 0; i < old.words(); ++i) {
      isEqual &= old.of(lane)[i].bits == operand.of(lane)[i].bits;
      if ((old.of(lane)[i].undefined | operand.of(lane)[i].undefined) != 0)
        noteUndefinedBehavior("the comparison is undefined");
    }
    if (isEqual) store(location, old.bits, view(inst.uses().back().value()), lane);
    return;
  }

  const AtomicOp op = inst.access().atomicOp;
  if (op == AtomicOp::Exchange) return store(location, old.bits, operand, lane);
  const unsigned width = old.elementBits;
  if (width > 64 || width % 8 != 0) fault("the interpreter has no atomic arithmetic of this width");
  for (unsigned offset = 0; offset < old.bits; offset += width) {
    const Cell a = old.field(lane, offset, width);
    const Cell b = operand.field(lane, offset, width);
    write(location, offset / 8, width / 8,
          op >= AtomicOp::FAdd ? combineFloats(op, width, a, b, floatMode_)
                               : Cell{combineIntegers(op, width, a.bits, b.bits),
                                      (a.undefined | b.undefined) != 0 ? kAllBits : 0});
  }
}

void InterpreterWave::runBlockMove(const ir::Inst& inst, unsigned lane) {
  const auto [size, undefinedSize] = view(inst.use(2)).get(lane);
  if (undefinedSize != 0) noteUndefinedBehavior("the size is undefined");
  if (size == 0) return;
  const Location to = locate(inst, 0, lane, size);
  if (inst.op == Op::MemSet) {
    for (uint64_t i = 0; i < size; ++i) write(to, i, 1, view(inst.use(1)).get(lane));
    return;
  }
  const Location from = locate(inst, 1, lane, size);
  const auto distance =
      reinterpret_cast<uintptr_t>(to.bytes) - reinterpret_cast<uintptr_t>(from.bytes);
  if (inst.op == Op::MemCpy && distance != 0 && (distance < size || 0 - distance < size))
    noteUndefinedBehavior("the ranges overlap");
  for (uint64_t i = 0; i < size; ++i) {
    const uint64_t offset = distance < size ? size - 1 - i : i;
    write(to, offset, 1, read(from, offset, 1));
  }
}

}  // namespace gcnc::sim
