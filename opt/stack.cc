#include "gcnc/opt/stack.h"

#include <algorithm>
#include <array>

#include "gcnc/ir/emitter.h"
#include "gcnc/opt/predicates.h"
#include "gcnc/opt/rewriter.h"
#include "gcnc/support/bits.h"

namespace gcnc::opt {
namespace {

using namespace ir;

constexpr uint32_t kMaxObjectBytes = 2048;
constexpr uint32_t kMaxIndexedBytes = 128;  // of an object with an offset that is not constant
constexpr uint32_t kMaxSelects = 16;        // for one access
constexpr uint32_t kMaxTransferBytes = 256;
constexpr Type kPointer = Type::pointer(AddressSpace::Private);

// Where a pointer points: `offset` plus, unless it is fixed, an unknown multiple of the stride.
struct Place {
  static constexpr uint32_t kNowhere = UINT32_MAX;
  static constexpr uint32_t kFixed = 32;

  bool isOnStack() const { return object != kNowhere; }
  bool isFixed() const { return strideLog2 == kFixed; }
  uint64_t stride() const { return uint64_t{1} << strideLog2; }
  uint32_t firstOffset() const { return offset & (stride() - 1); }

  uint32_t object = kNowhere;
  uint32_t offset = 0;
  uint32_t strideLog2 = kFixed;
};

bool isAccess(Op op) {
  return op == Op::Load || op == Op::ZExtLoad || op == Op::SExtLoad || op == Op::Store;
}

class StackMover {
 public:
  StackMover(Function& fn, Arena& scratch)
      : fn_(fn),
        emitter_(fn),
        places_(scratch),
        objects_(scratch.array<Object>(fn.stackObjects.size())),
        old_(scratch),
        dwords_(scratch) {}

  bool run() {
    places_.resize(fn_.valueCount());
    rewriteEach([&](Inst& inst) { return trace(inst); });
    for (const Block* block : fn_.blocks) {
      for (const Inst* inst : block->insts) checkUses(*inst);
    }
    if (!assignVariables()) return false;
    rewriteEach([&](Inst& inst) { return replace(inst); });
    for (uint32_t n = 0; n < objects_.size(); ++n) {
      if (objects_[n].moves) fn_.stackObjects[n] = {};
    }
    return true;
  }

 private:
  struct Object {
    bool moves = true;
    uint32_t firstVariable = 0;
  };

  // `replaces` returns whether it has emitted something in place of the instruction.
  template <typename Function>
  void rewriteEach(Function replaces) {
    for (Block* block : fn_.blocks) {
      emitter_.rewrite(*block, old_);
      for (Inst* inst : old_) {
        emitter_.origin = inst->origin;
        if (!replaces(*inst)) emitter_.append(*inst);
      }
    }
  }

  Place placeOf(Value value) const {
    return value.id < places_.size() ? places_[value.id] : Place{};
  }
  bool moves(Value pointer) const {
    return placeOf(pointer).isOnStack() && objects_[placeOf(pointer).object].moves;
  }
  Value word(uint64_t bits) { return fn_.constant(s32, bits); }

  bool trace(const Inst& inst) {
    if (inst.op == Op::MemCpy || inst.op == Op::MemMove || inst.op == Op::MemSet)
      return splitTransfer(inst);
    if (inst.op == Op::FrameIndex) places_[inst.def().id] = {static_cast<uint32_t>(inst.aux)};
    if (inst.op != Op::PtrAdd || !placeOf(inst.use(0)).isOnStack()) return false;
    Place place = placeOf(inst.use(0));
    if (const std::optional<uint64_t> offset = fn_.constantOf(inst.use(1))) {
      place.offset += *offset;
    } else {
      place.strideLog2 =
          std::min<uint32_t>({place.strideLog2, fn_.info(inst.use(1)).facts.trailingZeros, 31});
    }
    places_.resize(fn_.valueCount());
    places_[inst.def().id] = place;
    return false;
  }

  // A short copy or fill of a stack object becomes dword accesses: first all loads, then all
  // stores.
  bool splitTransfer(const Inst& inst) {
    const bool fills = inst.op == Op::MemSet;
    const uint64_t bytes = fn_.constantOf(inst.use(2)).value_or(UINT64_MAX);
    const MemoryAccess whole = inst.access();
    if (!(placeOf(inst.use(0)).isOnStack() || placeOf(inst.use(1)).isOnStack()) ||
        bytes > kMaxTransferBytes || bytes % 4 != 0 || whole.alignLog2 < 2 || !whole.isPlain() ||
        (fills && !fn_.isConstant(inst.use(1))))
      return false;
    const auto at = [&](Value base, uint64_t offset) {
      const Type type = fn_.typeOf(base);
      const Value address =
          emitter_.emit(Op::PtrAdd, type, {base, fn_.constant(Type::scalar(type.bits()), offset)},
                        0, kNoUnsignedWrap | kInBounds);
      trace(fn_.defOf(address));
      return address;
    };
    const auto accessTo = [&](Value base) {
      return MemoryAccess{.space = fn_.typeOf(base).addressSpace(), .alignLog2 = 2}.toAux();
    };
    dwords_.clear();
    for (uint64_t offset = 0; offset < bytes; offset += 4) {
      dwords_.push_back(
          fills ? word(fn_.defOf(inst.use(1)).aux * 0x0101'0101)
                : emitter_.emit(Op::Load, s32, {at(inst.use(1), offset)}, accessTo(inst.use(1))));
    }
    for (uint64_t offset = 0; offset < bytes; offset += 4)
      emitter_.inst(Op::Store, 0, {dwords_[offset / 4], at(inst.use(0), offset)},
                    accessTo(inst.use(0)));
    return true;
  }

  unsigned bitsMoved(const Inst& access) const {
    const unsigned narrowBytes = access.access().narrowBytes;
    const unsigned bits = fn_.typeOf(dataOf(access)).bits();
    return narrowBytes != 0 ? std::min(8 * narrowBytes, bits) : bits;
  }

  bool isWholeDwords(const Inst& access) const {
    const unsigned bits = fn_.typeOf(dataOf(access)).bits();
    return bits % 32 == 0 && bits == bitsMoved(access) &&
           placeOf(addressOf(access)).offset % 4 == 0;
  }

  bool canMove(const Inst& access) const {
    const Place place = placeOf(addressOf(access));
    const uint32_t size = fn_.stackObjects[place.object].bytes;
    const uint32_t bytes = divideUp(bitsMoved(access), 8);
    if (!access.access().isPlain() || uint64_t{place.firstOffset()} + bytes > size) return false;
    if (place.isFixed()) return isWholeDwords(access) || place.offset % 4 + bytes <= 4;
    return isWholeDwords(access) && place.strideLog2 >= 2 && size <= kMaxIndexedBytes &&
           divideUp(size, place.stride()) * (bytes / 4) <= kMaxSelects;
  }

  void checkUses(const Inst& inst) {
    for (unsigned n = 0; n < inst.useCount; ++n) {
      if (!inst.uses()[n].isValue() || !placeOf(inst.use(n)).isOnStack()) continue;
      const bool isAddress = isAccess(inst.op) && inst.defCount + n == 1;
      if (isAddress ? !canMove(inst) : inst.op != Op::PtrAdd)
        objects_[placeOf(inst.use(n)).object].moves = false;
    }
  }

  bool assignVariables() {
    const uint32_t oldCount = fn_.variables.size();
    for (uint32_t n = 0; n < objects_.size(); ++n) {
      const uint32_t bytes = fn_.stackObjects[n].bytes;
      objects_[n].moves &= bytes != 0 && bytes <= kMaxObjectBytes;
      if (!objects_[n].moves) continue;
      objects_[n].firstVariable = fn_.variables.size();
      fn_.variables.resize(fn_.variables.size() + divideUp(bytes, 4), s32);
    }
    return fn_.variables.size() != oldCount;
  }

  // With the object at address zero, what is left of its pointers computes offsets.
  bool replace(const Inst& inst) {
    if (inst.op == Op::FrameIndex && moves(inst.def())) {
      defineAs(inst.def(), fn_.constant(kPointer, 0));
      return true;
    }
    if (!isAccess(inst.op) || !moves(addressOf(inst))) return false;
    if (inst.op == Op::Store) {
      isWholeDwords(inst) ? storeDwords(inst) : storeField(inst);
    } else {
      defineAs(inst.def(), isWholeDwords(inst) ? loadDwords(inst) : loadField(inst));
    }
    return true;
  }

  void defineAs(Value result, Value value) {
    const bool isSameType = fn_.typeOf(result) == fn_.typeOf(value);
    emitter_.redefine(emitter_.inst(isSameType ? Op::Copy : Op::Bitcast, 1, {value}), 0, result);
  }
  Value as(Type type, Value value) {
    return fn_.typeOf(value) == type ? value : emitter_.emit(Op::Bitcast, type, {value});
  }
  Value resized(Value value, unsigned bits, Op extension) {
    const unsigned oldBits = fn_.typeOf(value).bits();
    if (oldBits == bits) return value;
    return emitter_.emit(bits < oldBits ? Op::Trunc : extension, Type::scalar(bits), {value});
  }

  uint64_t variableAt(const Place& place, uint64_t offset) const {
    return objects_[place.object].firstVariable + offset / 4;
  }
  Value read(const Place& place, uint64_t offset) {
    return emitter_.emit(Op::ReadVariable, s32, {}, variableAt(place, offset));
  }
  void write(const Place& place, uint64_t offset, Value value) {
    emitter_.inst(Op::WriteVariable, 0, {value}, variableAt(place, offset));
  }
  Value pointsAt(Value address, uint64_t offset) {
    return emitter_.emit(Op::ICmp, s1, {address, fn_.constant(kPointer, offset)},
                         toAux(IntPredicate::Eq));
  }
  uint64_t lastOffsetOf(const Inst& access) const {
    return fn_.stackObjects[placeOf(addressOf(access)).object].bytes - bitsMoved(access) / 8;
  }

  Value loadDwords(const Inst& load) {
    const Place place = placeOf(addressOf(load));
    const unsigned count = bitsMoved(load) / 32;
    dwords_.clear();
    for (uint64_t offset = place.firstOffset(); dwords_.empty() || offset <= lastOffsetOf(load);
         offset += place.stride()) {
      for (unsigned n = 0; n < count; ++n) dwords_.push_back(read(place, offset + 4 * n));
    }
    // Each bit of the offset halves the candidates.
    for (uint64_t bit = place.stride(); dwords_.size() > count; bit *= 2) {
      const Value offset = emitter_.emit(Op::PtrToInt, s32, {addressOf(load)});
      const Value isOdd =
          emitter_.emit(Op::ICmp, s1, {emitter_.emit(Op::And, s32, {offset, word(bit)}), word(0)},
                        toAux(IntPredicate::Ne));
      unsigned kept = 0;
      for (unsigned even = 0; even < dwords_.size(); even += 2 * count) {
        for (unsigned n = even; n < even + count; ++n) {
          dwords_[kept++] =
              n + count < dwords_.size()
                  ? emitter_.emit(Op::Select, s32, {isOdd, dwords_[n + count], dwords_[n]})
                  : dwords_[n];
        }
      }
      dwords_.truncate(kept);
    }
    if (count == 1) return dwords_[0].value();
    return emitter_.emit(Op::BuildVector, Type::vector(count, s32),
                         std::span<const Operand>(dwords_));
  }

  void storeDwords(const Inst& store) {
    const Place place = placeOf(addressOf(store));
    const unsigned count = bitsMoved(store) / 32;
    const Value data = as(Type::vector(count, s32), dataOf(store));
    dwords_.clear();
    for (unsigned n = 0; n < count; ++n)
      dwords_.push_back(count == 1 ? data
                                   : emitter_.emit(Op::ExtractElement, s32, {data, word(n)}));
    for (uint64_t offset = place.firstOffset(); offset <= lastOffsetOf(store);
         offset += place.stride()) {
      const Value isHere = place.isFixed() ? Value{} : pointsAt(addressOf(store), offset);
      for (unsigned n = 0; n < count; ++n) {
        Value dword = dwords_[n].value();
        if (isHere)
          dword = emitter_.emit(Op::Select, s32, {isHere, dword, read(place, offset + 4 * n)});
        write(place, offset + 4 * n, dword);
      }
    }
  }

  Value loadField(const Inst& load) {
    const Place place = placeOf(addressOf(load));
    const Value shifted =
        emitter_.emit(Op::LShr, s32, {read(place, place.offset), word(place.offset % 4 * 8)});
    const Op extension = load.op == Op::SExtLoad ? Op::SExt : Op::ZExt;
    return resized(resized(shifted, bitsMoved(load), Op::ZExt), fn_.typeOf(load.def()).bits(),
                   extension);
  }

  void storeField(const Inst& store) {
    const Place place = placeOf(addressOf(store));
    const unsigned shift = place.offset % 4 * 8;
    const Value data = as(Type::scalar(fn_.typeOf(dataOf(store)).bits()), dataOf(store));
    const Value field = resized(resized(data, bitsMoved(store), Op::ZExt), 32, Op::ZExt);
    const Value shifted = emitter_.emit(Op::Shl, s32, {field, word(shift)});
    const uint64_t mask = lowBits(alignUp(bitsMoved(store), 8)) << shift;
    const Value rest = emitter_.emit(Op::And, s32, {read(place, place.offset), word(~mask)});
    write(place, place.offset, emitter_.emit(Op::Or, s32, {rest, shifted}, 0, kDisjoint));
  }

  Function& fn_;
  Emitter emitter_;
  Vec<Place> places_;  // by value
  std::span<Object> objects_;
  Vec<Inst*> old_;
  Vec<Operand> dwords_;
};

}  // namespace

bool moveStackToVariables(Function& fn, Arena& scratch) {
  const auto hasBytes = [](const StackObject& object) { return object.bytes != 0; };
  return std::ranges::any_of(fn.stackObjects, hasBytes) && StackMover(fn, scratch).run();
}

}  // namespace gcnc::opt
