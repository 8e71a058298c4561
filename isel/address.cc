#include "gcnc/isel/address.h"

#include "gcnc/isel/routines.h"
#include "gcnc/support/bits.h"

namespace gcnc::isel {
namespace {

struct Sum {
  Value base;
  int32_t offset = 0;
  bool baseIsNonNegative = true;
};

const Inst* matchAddition(const Selector& s, Value value) {
  const Inst* def = s.definition(value);
  if (def == nullptr) return nullptr;
  const bool adds =
      def->op == Op::PtrAdd || def->op == Op::Add || (def->op == Op::Or && def->has(ir::kDisjoint));
  return adds ? def : nullptr;
}

// Takes the constants that `offsets` can hold off a pointer.
Sum splitConstant(Selector& s, Value pointer, isa::OffsetRange offsets) {
  const unsigned bits = s.bitsOf(pointer);
  Sum sum{s.withoutCasts(pointer)};
  if (const std::optional<uint64_t> address = s.fn.constantOf(sum.base); address && bits == 32) {
    if (!offsets.contains(static_cast<int64_t>(*address))) return sum;
    return {s.constant(0), static_cast<int32_t>(*address)};
  }
  // A valid 32-bit address is small, so whatever reaches one without wrapping is too.
  bool neverWraps = true;
  while (const Inst* addition = matchAddition(s, sum.base)) {
    const std::optional<uint64_t> step = s.fn.constantOf(addition->use(1));
    if (!step) break;
    const int64_t offset = signExtend(*step + sum.offset, bits);
    if (!offsets.contains(offset)) break;
    neverWraps &= addition->has(ir::kNoUnsignedWrap | ir::kDisjoint);
    sum = {s.withoutCasts(addition->use(0)), static_cast<int32_t>(offset),
           neverWraps || s.factsOf(addition->use(0)).leadingZeros != 0};
  }
  return sum;
}

struct ScalarPlusDword {
  Value base;
  Value offset;  // still 64 bits wide
};

std::optional<ScalarPlusDword> matchScalarPlusDword(Selector& s, Value pointer) {
  const Inst* addition = matchAddition(s, pointer);
  for (unsigned side = 0; addition != nullptr && side < 2; ++side) {
    const Value base = s.withoutCasts(addition->use(side));
    const Value offset = addition->use(1 - side);
    const bool fits = s.factsOf(offset).leadingZeros >= 32 || s.match(offset, Op::ZExt) != nullptr;
    if (fits && !s.isVgpr(base)) return ScalarPlusDword{base, offset};
  }
  return std::nullopt;
}

Address globalAddress(Selector& s, const Sum& sum) {
  if (const std::optional<ScalarPlusDword> parts = matchScalarPlusDword(s, sum.base)) {
    return {s.inVgpr(s.low(parts->offset)), s.inSgpr(parts->base), {}, sum.offset};
  }
  if (s.isVgpr(sum.base)) return {s.get(sum.base), {}, {}, sum.offset};
  return {s.inVgpr(s.constant(0)), s.inSgpr(sum.base), {}, sum.offset};
}

}  // namespace

Family familyOf(const isa::Target& target, AddressSpace space) {
  switch (space) {
    case AddressSpace::Local: return Family::Lds;
    case AddressSpace::Private: return Family::Buffer;
    case AddressSpace::Flat: return Family::Flat;
    default:
      if (target.gen >= Gen::Gfx9) return Family::Global;
      return target.has(isa::Feature::Flat) ? Family::Flat : Family::Buffer;
  }
}

Address selectAddress(Selector& s, AddressSpace space, Value pointer, isa::OffsetRange offsets) {
  const Family family = familyOf(s.target, space);
  Sum sum = splitConstant(s, pointer, offsets);
  if (family == Family::Global) return globalAddress(s, sum);

  // The older chips check the register against the bounds before they add the offset. A flat
  // address picks its segment by the register alone.
  const bool checksBase = (space == AddressSpace::Local && s.target.gen == Gen::Gfx6) ||
                          (space == AddressSpace::Private && s.target.gen < Gen::Gfx9);
  if ((checksBase && !sum.baseIsNonNegative) || space == AddressSpace::Flat) sum = {pointer};
  if (family != Family::Buffer) return {s.inVgpr(sum.base), {}, {}, sum.offset};

  const Operand noOffset = abi::physical(isa::Reg::integer(0));
  if (space != AddressSpace::Private) {
    return {s.inVgpr(sum.base), s.addr64Descriptor(), noOffset, sum.offset};
  }
  const Operand vector = s.constantOf(sum.base) == 0 ? Operand() : s.inVgpr(sum.base);
  return {vector, abi::physical(s.scratchDescriptor), noOffset, sum.offset};
}

Address selectScalarAddress(Selector& s, Value pointer, int32_t extraBytes) {
  // The parts of the address each lose their low two bits on some chips.
  isa::OffsetRange offsets = s.target.offsetRange(Opcode::S_LOAD_DWORD);
  offsets.max -= extraBytes;
  offsets.step = 4;
  Sum sum = splitConstant(s, pointer, offsets);
  if (s.isVgpr(sum.base)) sum = {pointer};
  if (sum.offset == 0 && extraBytes == 0) {
    const std::optional<ScalarPlusDword> parts = matchScalarPlusDword(s, sum.base);
    if (parts && !s.isVgpr(parts->offset) && s.factsOf(parts->offset).trailingZeros >= 2) {
      return {{}, s.inSgpr(parts->base), s.inSgpr(s.low(parts->offset))};
    }
  }
  return {{}, s.inSgpr(sum.base), {}, sum.offset};
}

}  // namespace gcnc::isel
