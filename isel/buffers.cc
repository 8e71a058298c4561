// Loads, stores and atomics through a buffer descriptor.
#include <bit>

#include "gcnc/amdgcn/isa/fields.h"
#include "gcnc/ir/diagnostic.h"
#include "gcnc/ir/resources.h"
#include "gcnc/isel/memory_opcodes.h"
#include "gcnc/isel/routines.h"
#include "gcnc/support/bits.h"

namespace gcnc::isel {
namespace {

using enum Opcode;

// By DataFormat, a bit for each NumberFormat. From gfx10 the pairs are numbered in this order.
constexpr uint8_t kIntegers = 0x3f;
constexpr uint8_t kAnyNumber = 0xbf;
constexpr uint8_t kUnconverted = 0xb0;
constexpr uint8_t kNumberFormats[16] = {
    0,          kIntegers,    kAnyNumber, kIntegers,    kUnconverted,
    kAnyNumber, kAnyNumber,   kAnyNumber, kIntegers,    kIntegers,
    kIntegers,  kUnconverted, kAnyNumber, kUnconverted, kUnconverted};

// For one channel; those for more follow each. By whether it stores, whether the format is the
// instruction's, and whether the channels have 16 bits.
constexpr Opcode kFormatted[2][2][2] = {{{BUFFER_LOAD_FORMAT_X, BUFFER_LOAD_FORMAT_D16_X},
                                         {TBUFFER_LOAD_FORMAT_X, TBUFFER_LOAD_FORMAT_D16_X}},
                                        {{BUFFER_STORE_FORMAT_X, BUFFER_STORE_FORMAT_D16_X},
                                         {TBUFFER_STORE_FORMAT_X, TBUFFER_STORE_FORMAT_D16_X}}};
constexpr Opcode kScalarLoads[] = {S_BUFFER_LOAD_DWORD, S_BUFFER_LOAD_DWORDX2,
                                   S_BUFFER_LOAD_DWORDX4, S_BUFFER_LOAD_DWORDX8,
                                   S_BUFFER_LOAD_DWORDX16};

struct Offset {
  Value variable;  // none if the constant is all
  int32_t constant = 0;
};

class BufferSelector {
 public:
  BufferSelector(Selector& s, const Inst& inst) : s_(s), inst_(inst), access_(inst.access()) {}

  Value select() {
    switch (inst_.op) {
      case Op::BufferLoad:
        if (s_.isScalar(inst_.def())) return scalarLoad();
        return emit(loadOpcode(Family::Buffer, bytesOf(inst_.def())), dwordsOf(inst_.def()), {});
      case Op::BufferStore:
        return emit(storeOpcode(Family::Buffer, bytesOf(data())), 0, s_.inVgpr(data()));
      case Op::BufferLoadFormat:
        return emit(formattedOpcode(inst_.def()), dwordsOf(inst_.def()), {});
      case Op::BufferStoreFormat: return emit(formattedOpcode(data()), 0, s_.inVgpr(data()));
      default: return atomic();
    }
  }

 private:
  Value data() const { return inst_.uses().back().value(); }
  unsigned dwordsOf(Value value) const { return s_.fn.typeOf(value).dwords(); }
  unsigned bytesOf(Value value) const {
    return access_.narrowBytes != 0 ? access_.narrowBytes : s_.fn.typeOf(value).bytes();
  }
  uint32_t givenFormat() const {
    return inst_.immediate(ir::kFormat) & lowBits(ir::kHalfChannelsShift);
  }

  Opcode formattedOpcode(Value channels) const {
    const unsigned halves = inst_.immediate(ir::kFormat) >> ir::kHalfChannelsShift;
    const Opcode first = kFormatted[inst_.defCount == 0][givenFormat() != 0][halves != 0];
    const unsigned count = halves != 0 ? halves : dwordsOf(channels);
    return static_cast<Opcode>(static_cast<unsigned>(first) + count - 1);
  }

  unsigned formatField() const {
    const uint32_t format = givenFormat();
    if ((format & ir::kChipFormat) != 0) return format & ~ir::kChipFormat;
    const unsigned data = format & 15;
    const unsigned number = format >> 4;
    if ((kNumberFormats[data] >> number & 1) == 0) {
      ir::failAt(s_.fn, inst_, ErrorKind::InvalidInput,
                 "the data format {} does not come with the number format {}", data, number);
    }
    if (s_.target.gen < Gen::Gfx10) return isa::TypedBuffer::splitFormat(data, number);
    unsigned field = 1 + std::popcount(kNumberFormats[data] & lowBits(number));
    for (unsigned earlier = 0; earlier < data; ++earlier)
      field += std::popcount(kNumberFormats[earlier]);
    return field;
  }

  // Takes the constants that `range` can hold off the offset.
  Offset splitOffset(isa::OffsetRange range, bool mayWrap) const {
    Offset offset{s_.withoutCasts(inst_.use(ir::kBufferOffset))};
    while (const Inst* def = s_.definition(offset.variable)) {
      const bool adds = def->op == Op::Add || (def->op == Op::Or && def->has(ir::kDisjoint));
      const std::optional<uint64_t> step = adds ? s_.fn.constantOf(def->use(1)) : std::nullopt;
      if (!step || !range.contains(static_cast<int64_t>(*step) + offset.constant)) break;
      if (!mayWrap && !def->has(ir::kNoUnsignedWrap | ir::kDisjoint) &&
          s_.factsOf(def->use(0)).leadingZeros == 0) {
        break;
      }
      offset = {s_.withoutCasts(def->use(0)), offset.constant + static_cast<int32_t>(*step)};
    }
    const std::optional<uint64_t> known = s_.constantOf(offset.variable);
    if (!known) return offset;
    const auto total = static_cast<uint32_t>(*known + offset.constant);
    if (range.contains(total)) return {{}, static_cast<int32_t>(total)};
    // Neighbors then share the register.
    const uint32_t low = range.step == 1 ? total & range.max : 0;
    return {s_.constant(total - low), static_cast<int32_t>(low)};
  }

  // The fourth dword does no harm, since each is checked against the size by itself.
  Value scalarLoad() {
    const unsigned dwords = std::bit_ceil(dwordsOf(inst_.def()));
    isa::OffsetRange range = s_.target.offsetRange(S_BUFFER_LOAD_DWORD);
    range.step = 4;
    Offset offset = splitOffset(range, false);
    const bool addsBoth = s_.target.gen >= Gen::Gfx9;
    if (offset.variable && (s_.isVgpr(offset.variable) || (offset.constant != 0 && !addsBoth)))
      offset = {inst_.use(ir::kBufferOffset)};
    const Value descriptor = s_.inSgpr(inst_.use(ir::kDescriptor));
    Inst& load =
        s_.emit(kScalarLoads[std::countr_zero(dwords)], Type::vector(dwords, s32), Bank::Sgpr,
                {descriptor, offset.variable ? Operand(s_.inSgpr(offset.variable)) : Operand()},
                {.imm = offset.constant});
    load.flags = memoryFlagsOf(access_);
    return s_.slice(load.def(), 0, dwordsOf(inst_.def()));
  }

  Value atomic() {
    const bool returns = s_.isUsed(inst_.def());
    const unsigned bytes = bytesOf(data());
    const bool compares = inst_.op == Op::BufferCmpXchg;
    const Opcode opcode = compares ? compareSwapOpcode(Family::Buffer, bytes, returns)
                                   : atomicOpcode(Family::Buffer, access_.atomicOp, bytes, returns);
    GCNC_CHECK(opcode != Invalid);
    const Value operand = writtenData(s_, inst_);
    const Value old = emit(opcode, returns ? dwordsOf(operand) : 0, operand);
    return returns ? s_.slice(old, 0, bytes / 4) : Value();
  }

  Operand scalarOffset() {
    const Value value = inst_.use(ir::kScalarOffset);
    const Operand operand = s_.operandFor(value, isa::OperandKind::B32);
    return operand.isImmediate() ? s_.inSgpr(value) : operand;
  }

  Value emit(Opcode opcode, unsigned resultDwords, Operand operand) {
    // A swizzled address is worked out from the parts, and before gfx9 so is the range check.
    const bool mayWrap = !access_.isSwizzled && s_.target.gen >= Gen::Gfx9;
    const Offset offset = splitOffset(s_.target.offsetRange(opcode), mayWrap);
    Modifiers mods = resourcePolicyOf(s_, inst_, resultDwords != 0);
    mods.idxen = access_.isIndexed;
    mods.offen = static_cast<bool>(offset.variable);
    mods.imm = offset.constant;
    if (infoOf(opcode).format == isa::Format::Mtbuf)
      mods.imm = isa::TypedBuffer{static_cast<unsigned>(offset.constant), formatField()}.pack();

    const Value index = inst_.use(ir::kBufferIndex);
    Operand address;
    if (mods.idxen && mods.offen) {
      address = s_.inVgpr(s_.merge(Bank::Vgpr, {index, offset.variable}));
    } else if (mods.idxen || mods.offen) {
      address = s_.inVgpr(mods.idxen ? index : offset.variable);
    }
    const Operand uses[] = {address, operand, s_.inSgpr(inst_.use(ir::kDescriptor)),
                            scalarOffset()};
    Inst& machine = s_.emit(opcode, Type::vector(resultDwords, s32), Bank::Vgpr, uses, mods);
    machine.flags = memoryFlagsOf(access_);
    return resultDwords != 0 ? machine.def() : Value();
  }

  Selector& s_;
  const Inst& inst_;
  const ir::MemoryAccess access_;
};

}  // namespace

Value writtenData(Selector& s, const Inst& inst) {
  const Value data = inst.uses().back().value();
  if (inst.op != Op::BufferCmpXchg && inst.op != Op::ImageCmpXchg) return s.inVgpr(data);
  return s.inVgpr(s.merge(Bank::Vgpr, {data, inst.use(inst.useCount - 2)}));
}

Modifiers resourcePolicyOf(const Selector& s, const Inst& inst, bool hasResult) {
  const unsigned bits = inst.access().cacheBits;
  const bool isLoad = !hasTrait(inst.op, ir::kWrites);
  const bool isAtomic = !isLoad && hasTrait(inst.op, ir::kReads);
  Modifiers mods = cachePolicyOf(s, inst);
  mods.glc = isAtomic ? hasResult : mods.glc || (bits & 1) != 0;
  mods.slc |= bits >> 1 & 1;
  mods.dlc |= isLoad && s.target.gen >= Gen::Gfx10 && (bits & 4) != 0;
  return mods;
}

Value selectBufferAccess(Selector& s, const Inst& inst) {
  emitOrderingBefore(s, inst);
  const Value result = BufferSelector(s, inst).select();
  emitOrderingAfter(s, inst);
  return result;
}

}  // namespace gcnc::isel
