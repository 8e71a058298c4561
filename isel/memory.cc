// Loads, stores and atomics.
#include "gcnc/amdgcn/isa/fields.h"
#include "gcnc/isel/address.h"
#include "gcnc/isel/routines.h"

namespace gcnc::isel {
namespace {

using enum Opcode;

class AccessSelector {
 public:
  AccessSelector(Selector& s, const Inst& inst)
      : s_(s),
        inst_(inst),
        access_(inst.access()),
        family_(familyOf(s.target, access_.space)),
        pointer_(inst.use(inst.op == Op::Store ? 1 : 0)),
        type_(s.fn.typeOf(inst.op == Op::Store ? inst.use(0) : inst.def())),
        bytes_(access_.narrowBytes != 0 ? access_.narrowBytes : type_.bytes()) {}

  Value select() {
    if (family_ == Family::Lds && s_.target.gen < Gen::Gfx9) s_.setM0(s_.constant(UINT32_MAX));
    switch (inst_.op) {
      case Op::Store: return store();
      case Op::AtomicRmw:
      case Op::AtomicCmpXchg: return atomic();
      default: return s_.isScalar(inst_.def()) ? scalarLoad() : load();
    }
  }

 private:
  Value scalarLoad() {
    const unsigned dwords = type_.dwords();
    const Address address = selectScalarAddress(s_, pointer_, dwords == 3 ? 8 : 0);
    const auto load = [&](unsigned first, unsigned count) {
      Inst& machine = s_.emit(scalarLoadOpcode(count), Type::vector(count, s32), Bank::Sgpr,
                              {address.scalarBase, address.scalarOffset},
                              {.imm = address.offset + static_cast<int32_t>(4 * first)});
      machine.flags = memoryFlagsOf(access_);
      return machine.def();
    };
    if (dwords == 3) return s_.merge(Bank::Sgpr, {load(0, 2), load(2, 1)});
    const Value value = load(0, dwords);
    return bytes_ < 4 ? extendScalar(s_, value, 8 * bytes_, inst_.op == Op::SExtLoad) : value;
  }

  // LDS needs natural alignment, but can move two halves at once.
  bool isTwoHalves() const {
    return family_ == Family::Lds && (bytes_ == 8 || bytes_ == 16) &&
           (1U << access_.alignLog2) < bytes_;
  }

  Value load() {
    const Opcode opcode = isTwoHalves() ? (bytes_ == 8 ? DS_READ2_B32 : DS_READ2_B64)
                                        : loadOpcode(family_, bytes_, inst_.op == Op::SExtLoad);
    return emit(opcode, type_.dwords(), {}, {}).def();
  }

  Value store() {
    const Value data = s_.inVgpr(inst_.use(0));
    if (isTwoHalves()) {
      const unsigned half = type_.dwords() / 2;
      emit(half == 1 ? DS_WRITE2_B32 : DS_WRITE2_B64, 0, s_.inVgpr(s_.slice(data, 0, half)),
           s_.inVgpr(s_.slice(data, half, half)));
    } else {
      emit(storeOpcode(family_, bytes_), 0, data, {});
    }
    return {};
  }

  Value atomic() {
    const bool isCompareSwap = inst_.op == Op::AtomicCmpXchg;
    const bool isUsed = s_.isUsed(inst_.def());
    const Opcode opcode = isCompareSwap ? compareSwapOpcode(family_, bytes_, isUsed)
                                        : atomicOpcode(family_, access_.atomicOp, bytes_, isUsed);
    GCNC_CHECK(opcode != Invalid);
    Value data = inst_.use(1);
    Operand second;
    if (isCompareSwap && family_ == Family::Lds) {
      second = s_.inVgpr(inst_.use(2));
    } else if (isCompareSwap) {
      data = s_.merge(Bank::Vgpr, {inst_.use(2), inst_.use(1)});
    }
    data = s_.inVgpr(data);
    const bool returns = family_ == Family::Lds ? infoOf(opcode).dstCount != 0 : isUsed;
    // A buffer atomic returns its result over its data.
    const Type result = family_ == Family::Buffer ? s_.fn.typeOf(data) : type_;
    Inst& machine = emit(opcode, returns ? result.dwords() : 0, data, second);
    machine.flags |= abi::kOrdered;
    return returns ? s_.slice(machine.def(), 0, type_.dwords()) : Value();
  }

  Inst& emit(Opcode opcode, unsigned resultDwords, Operand data, Operand secondData) {
    const isa::OpcodeInfo& info = infoOf(opcode);
    const auto half = static_cast<int32_t>(bytes_ / 2);
    const bool hasTwoOffsets = info.has(isa::kTwoOffsets);
    const Address address =
        selectAddress(s_, access_.space, pointer_,
                      hasTwoOffsets ? isa::OffsetRange{0, (UINT8_MAX - 1) * half, half}
                                    : s_.target.offsetRange(opcode));
    Modifiers mods = cachePolicyOf(s_, inst_);
    mods.imm = address.offset;
    if (hasTwoOffsets) {
      const unsigned first = address.offset / half;
      mods.imm = isa::DsOffsets{first, first + 1}.pack();
    }
    if (family_ != Family::Lds && info.has(isa::kAtomic)) mods.glc = resultDwords != 0;
    if (family_ == Family::Buffer && address.vector.isValue()) {
      mods.offen = access_.space == AddressSpace::Private;
      mods.addr64 = access_.space != AddressSpace::Private;
    }
    const Operand uses[] = {address.vector, data,
                            family_ == Family::Lds ? secondData : address.scalarBase,
                            address.scalarOffset};
    Inst& machine = s_.emit(opcode, Type::vector(resultDwords, s32), Bank::Vgpr,
                            std::span(uses).first(info.srcCount), mods);
    machine.flags = memoryFlagsOf(access_);
    return machine;
  }

  Selector& s_;
  const Inst& inst_;
  const ir::MemoryAccess access_;
  const Family family_;
  const Value pointer_;
  const Type type_;
  const unsigned bytes_;
};

}  // namespace

Value selectAccess(Selector& s, const Inst& inst) {
  emitOrderingBefore(s, inst);
  const Value result = AccessSelector(s, inst).select();
  emitOrderingAfter(s, inst);
  return result;
}

}  // namespace gcnc::isel
