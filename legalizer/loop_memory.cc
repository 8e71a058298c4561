// Block copies and fills, and atomic operations as loops around a compare-and-swap.
#include <algorithm>
#include <bit>

#include "gcnc/legalizer/atomics.h"
#include "gcnc/legalizer/loop_builder.h"

namespace gcnc::legalizer {
namespace {

using ir::MemoryAccess;

constexpr unsigned kChunkBytes = 16;
// A constant size needs no loop if so many accesses cover it, each a word or less by alignment.
constexpr unsigned kMaxInlineAccesses = 64;

class BlockAccess {
 public:
  BlockAccess(LoopBuilder& b, const Inst& inst)
      : b_(b),
        inst_(inst),
        to_(b.operand(inst, 0)),
        from_(b.operand(inst, 1)),
        // No object in a 32-bit address space has more bytes than 32 bits can count.
        size_(zext(b.operand(inst, 2),
                   isFill() || from_.bits() == 64 ? Type::scalar(to_.bits()) : s32)) {}

  void expand() {
    const unsigned accessBytes = 1U << std::min<unsigned>(inst_.access().alignLog2, 2);
    if (size_.constant().value_or(UINT64_MAX) <= kMaxInlineAccesses * accessBytes)
      return moveInline(b_.constant(size_.type(), 0), *size_.constant());

    const Int tailStart = size_ & -int64_t{kChunkBytes};
    if (inst_.op != Op::MemMove || !mayOverlap()) return moveUpward(tailStart);
    const Int toAddress = addressOf(to_);
    const Int isBelow = ult(toAddress, addressOf(from_));
    b_.ifThen(isBelow, [&] { moveUpward(tailStart); });
    b_.ifThen(~isBelow, [&] {
      moveTail(tailStart, false);
      moveRange(b_.constant(size_.type(), 0), tailStart, kChunkBytes, false);
    });
  }

 private:
  bool isFill() const { return inst_.op == Op::MemSet; }

  bool mayOverlap() const {
    const auto isApart = [](AddressSpace space, AddressSpace other) {
      return (space == AddressSpace::Local || space == AddressSpace::Private) && other != space &&
             other != AddressSpace::Flat;
    };
    const AddressSpace to = to_.type().addressSpace();
    const AddressSpace from = from_.type().addressSpace();
    return !isApart(to, from) && !isApart(from, to);
  }

  // Comparable with that of the other pointer.
  Int addressOf(Expr pointer) {
    if (pointer.bits() == 32 && to_.type() != from_.type())
      pointer = b_.emit(Op::AddrSpaceCast, Type::pointer(AddressSpace::Flat), {pointer});
    return b_.emit(Op::PtrToInt, Type::scalar(pointer.bits()), {pointer});
  }

  void moveUpward(Int tailStart) {
    moveRange(b_.constant(size_.type(), 0), tailStart, kChunkBytes, true);
    moveTail(tailStart, true);
  }

  void moveTail(Int start, bool isUpward) {
    if (size_.constant()) return moveInline(start, *size_.constant() % kChunkBytes);
    moveRange(start, size_, 1, isUpward);
  }

  // `step` divides both bounds.
  void moveRange(Int start, Int end, unsigned step, bool isUpward) {
    const auto loop = [&] {
      b_.doWhile<1>({isUpward ? start : end}, [&](const auto& carried) {
        const Int next = Int(carried[0]) + (isUpward ? int64_t{step} : -int64_t{step});
        const Int offset = isUpward ? Int(carried[0]) : next;
        store(load(offset, step, step), offset, step);
        return LoopBuilder::Iteration<1>{{next}, ne(next, isUpward ? end : start)};
      });
    };
    const Int isNeeded = ne(start, end);
    if (!isNeeded.constant()) return b_.ifThen(isNeeded, loop);
    if (isNeeded.constant() == 1) loop();
  }

  // All loads come first, which is right for ranges that overlap and hides their latency.
  void moveInline(Int start, unsigned bytes) {
    Vec<Expr> chunks(b_.scratch);
    for (unsigned done = 0; done < bytes; done += chunks.back().type().bytes()) {
      const unsigned left = std::min(bytes - done, kChunkBytes);
      chunks.push_back(load(start + done, left >= 4 ? left / 4 * 4 : std::bit_floor(left), done));
    }
    unsigned done = 0;
    for (const Expr& chunk : chunks) {
      store(chunk, start + done, done);
      done += chunk.type().bytes();
    }
  }

  // The offset is a multiple of `stride`, or of a whole chunk if that is zero.
  uint64_t accessFor(Expr pointer, unsigned stride) const {
    MemoryAccess access = inst_.access();
    access.space = pointer.type().addressSpace();
    access.alignLog2 = std::min<int>(access.alignLog2, std::countr_zero(stride | kChunkBytes));
    return access.toAux();
  }
  static Expr at(Expr pointer, Int offset) {
    return offsetPointer(pointer, zext(offset, Type::scalar(pointer.bits())));
  }

  Expr load(Int offset, unsigned bytes, unsigned stride) {
    const Type type = bytes < 4 ? Type::scalar(bytes * 8) : Type::vector(bytes / 4, s32);
    if (!isFill()) return b_.emit(Op::Load, type, {at(from_, offset)}, accessFor(from_, stride));
    if (bytes == 1) return from_;
    const Int word = zext(from_, s32) * 0x01010101;
    if (!type.isVector()) return trunc(word, type);
    const std::array<ir::Operand, kChunkBytes / 4> words{word, word, word, word};
    return b_.emit(Op::BuildVector, type, std::span<const ir::Operand>(words.data(), type.count()));
  }
  void store(Expr data, Int offset, unsigned stride) {
    b_.emitEffect(Op::Store, {data, at(to_, offset)}, accessFor(to_, stride));
  }

  LoopBuilder& b_;
  const Inst& inst_;
  const Expr to_;
  const Expr from_;  // the byte, for a fill
  const Int size_;
};

// The word or pair of words that holds the target of an atomic operation.
class AtomicCell {
 public:
  AtomicCell(LoopBuilder& b, const Inst& inst)
      : b_(b), access_(inst.access()), type_(b.resultType(inst)), address_(b.operand(inst, 0)) {
    shift_ = b.constant(s32, 0);
    if (access_.alignLog2 >= 2) return;
    const Type integer = Type::scalar(address_.bits());
    const Int excess = Int(b.emit(Op::PtrToInt, integer, {address_})) & 3;
    address_ = b.emit(Op::PtrAdd, address_.type(), {address_, -excess});
    shift_ = trunc(excess, s32) << 3;
    access_.alignLog2 = 2;
  }

  Expr extract(Int cell) const { return bitcast(trunc(cell >> shift_, bitsType()), type_); }
  // With zeros around it.
  Int position(Expr value) const { return zext(bitcast(value, bitsType()), cellType()) << shift_; }
  Int neighborMask() const { return ~position(b_.constant(bitsType(), -1)); }

  // A first guess, which the swap checks.
  Int load() const {
    MemoryAccess access = access_;
    access.ordering = Ordering::Relaxed;
    access.scope = Scope::Invocation;
    access.atomicOp = {};
    return b_.emit(Op::Load, cellType(), {address_}, access.toAux());
  }
  Int compareAndSwap(Int expected, Int desired) const {
    MemoryAccess access = access_;
    access.atomicOp = {};
    return b_.emit(Op::AtomicCmpXchg, cellType(), {address_, expected, desired}, access.toAux());
  }
  Int update(Int operand) const {
    return b_.emit(Op::AtomicRmw, cellType(), {address_, operand}, access_.toAux());
  }

 private:
  Type bitsType() const { return Type::scalar(type_.bits()); }
  Type cellType() const { return type_.bits() == 64 ? s64 : s32; }

  LoopBuilder& b_;
  MemoryAccess access_;
  Type type_;
  Expr address_;
  Int shift_;
};

// A swap that fails only because a neighbor has changed is tried again.
Expr expandNarrowCompareAndSwap(LoopBuilder& b, const Inst& inst, const AtomicCell& cell) {
  const Int mask = cell.neighborMask();
  const Int expected = cell.position(b.operand(inst, 1));
  const Int desired = cell.position(b.operand(inst, 2));
  return cell.extract(b.doWhile<1>({cell.load()}, [&](const auto& carried) {
    const Int neighbors = Int(carried[0]) & mask;
    const Int guess = neighbors | expected;
    const Int found = cell.compareAndSwap(guess, neighbors | desired);
    return LoopBuilder::Iteration<1>{{found}, ne(found & mask, neighbors)};
  })[0]);
}

}  // namespace

void expandBlockAccess(LoopBuilder& b, const Inst& inst) { BlockAccess(b, inst).expand(); }

// The first swap guesses zero, and so does the work of a load.
Expr emulateResourceAtomic(LoopBuilder& b, const Inst& inst) {
  const Expr operand = b.operand(inst, inst.useCount - 1);
  const Type cell = Type::scalar(operand.bits());
  MemoryAccess access = inst.access();
  const AtomicOp op = std::exchange(access.atomicOp, {});
  Vec<ir::Operand> uses(b.scratch);
  uses.assign(inst.uses().first(inst.useCount - 1));
  const Expr old = b.doWhile<1>({b.constant(cell, 0)}, [&](const auto& carried) {
    const Int guess = carried[0];
    uses.push_back(guess);
    uses.push_back(bitcast(applyAtomic(op, bitcast(guess, operand.type()), operand), cell));
    const Int found = b.emit(inst.op == Op::BufferAtomic ? Op::BufferCmpXchg : Op::ImageCmpXchg,
                             cell, std::span<const ir::Operand>(uses), access.toAux());
    return LoopBuilder::Iteration<1>{{found}, ne(found, guess)};
  })[0];
  return bitcast(old, operand.type());
}

Expr emulateAtomic(LoopBuilder& b, const Inst& inst) {
  const AtomicCell cell(b, inst);
  if (inst.op == Op::AtomicCmpXchg) return expandNarrowCompareAndSwap(b, inst, cell);

  // Bitwise operations can leave the neighbors alone without a loop.
  const AtomicOp op = inst.access().atomicOp;
  const Expr operand = b.operand(inst, 1);
  const Int mask = cell.neighborMask();
  if (op == AtomicOp::Or || op == AtomicOp::Xor)
    return cell.extract(cell.update(cell.position(operand)));
  if (op == AtomicOp::And) return cell.extract(cell.update(cell.position(operand) | mask));

  return cell.extract(b.doWhile<1>({cell.load()}, [&](const auto& carried) {
    const Int guess = carried[0];
    const Int updated = cell.position(applyAtomic(op, cell.extract(guess), operand));
    const Int found = cell.compareAndSwap(guess, updated | (guess & mask));
    return LoopBuilder::Iteration<1>{{found}, ne(found, guess)};
  })[0]);
}

}  // namespace gcnc::legalizer
