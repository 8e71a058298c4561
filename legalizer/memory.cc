// Loads and stores in the sizes that the address space, the alignment and the chip allow.
#include <algorithm>
#include <bit>

#include "gcnc/ir/resources.h"
#include "gcnc/legalizer/atomics.h"
#include "gcnc/legalizer/known.h"
#include "gcnc/legalizer/lowerings.h"

namespace gcnc::legalizer {
namespace {

using ir::MemoryAccess;

struct AccessSize {
  unsigned bytes;
  // The least alignment on gfx6 and on later chips. Zero if there is no such instruction.
  std::array<uint8_t, 2> inMemory;
  std::array<uint8_t, 2> inLds;
};

// From gfx7, ds_read2 and ds_write2 do two halves at once.
constexpr AccessSize kAccessSizes[] = {
    {16, {4, 4}, {0, 8}}, {12, {0, 4}, {0, 16}}, {8, {4, 4}, {8, 4}},
    {4, {4, 4}, {4, 4}},  {2, {2, 2}, {2, 2}},
};

bool allows(const AccessSize& size, MemoryAccess access, const Conditions& conditions) {
  const isa::Target& target = conditions.target;
  const unsigned column = target.gen == isa::Gen::Gfx6 ? 0 : 1;
  unsigned needed = (access.space == AddressSpace::Local ? size.inLds : size.inMemory)[column];
  if (size.bytes > 4 && access.space == AddressSpace::Private) return false;
  if (size.bytes > 4 && access.space == AddressSpace::Flat) {
    // Scratch interleaves the dwords of lanes, which flat instructions follow only from gfx9.
    if (conditions.flatReachesScratch && target.gen < isa::Gen::Gfx9 &&
        access.ordering == Ordering::NotAtomic) {
      return false;
    }
    // It may reach LDS.
    if (!target.has(isa::Feature::UnalignedLds) ||
        (target.has(isa::Feature::LdsMisalignedBug) && target.wgpMode)) {
      needed = std::bit_ceil(size.bytes);
    }
  }
  const bool isGlobal =
      access.space == AddressSpace::Global || access.space == AddressSpace::Constant;
  if (isGlobal && conditions.allowsUnalignedGlobal) needed = std::min(needed, 1U);
  return needed != 0 && (uint64_t{1} << access.alignLog2) >= needed;
}

// Calls `visit(offset, bytes, access)` for each piece of `bytes` bytes.
template <typename Visit>
void forEachPiece(Rewriter& r, MemoryAccess whole, unsigned bytes, Visit visit) {
  for (unsigned offset = 0; offset < bytes;) {
    MemoryAccess piece = whole;
    if (offset != 0) piece.alignLog2 = std::min<int>(whole.alignLog2, std::countr_zero(offset));
    const unsigned size = widestAccess(piece, bytes - offset, r.conditions);
    piece.narrowBytes = size < 4 ? size : 0;
    visit(offset, size, piece);
    offset += size;
  }
}

// No other lane can see private memory.
MemoryAccess withoutOrdering(MemoryAccess access) {
  access.ordering = Ordering::NotAtomic;
  access.atomicOp = {};
  return access;
}

MemoryAccess accessOf(const Inst& inst) {
  const MemoryAccess access = inst.access();
  return access.space == AddressSpace::Private ? withoutOrdering(access) : access;
}

// An access that wraps round the end of a buffer's offsets has no meaning.
Int bufferOffsetOf(Rewriter& r, const Inst& inst, unsigned offset) {
  const Int start = r.operand(inst, ir::kBufferOffset);
  return offset == 0 ? start : apply(Op::Add, start, offset, ir::kNoUnsignedWrap);
}

Expr loadPiece(Rewriter& r, const Inst& inst, unsigned offset, Type type, MemoryAccess access) {
  const bool isNarrow = access.narrowBytes != 0;
  if (inst.op == Op::BufferLoad) {
    const Expr piece = r.emit(
        inst.op, type, {inst.use(0), inst.use(1), bufferOffsetOf(r, inst, offset), inst.use(3)},
        access.toAux());
    if (isNarrow) r.fn.info(piece.value).facts.leadingZeros = 32 - 8 * access.narrowBytes;
    return piece;
  }
  const Expr piece = r.emit(isNarrow ? Op::ZExtLoad : Op::Load, type,
                            {offsetPointer(r.operand(inst, 0), offset)}, access.toAux());
  if (isNarrow) piece.def().mark = kUndecidedExtension;
  return piece;
}

void storePiece(Rewriter& r, const Inst& inst, unsigned offset, Expr piece, MemoryAccess access) {
  if (inst.op == Op::Store) {
    r.emitEffect(inst.op, {piece, offsetPointer(r.operand(inst, 1), offset)}, access.toAux());
  } else {
    r.emitEffect(inst.op,
                 {inst.use(0), inst.use(1), bufferOffsetOf(r, inst, offset), inst.use(3), piece},
                 access.toAux());
  }
}

// The elements of `type`, if each piece holds whole ones. Otherwise empty.
Pieces elementsOfPieces(Rewriter& r, Pieces pieces, Type type) {
  Vec<Expr> elements(r.scratch, type.count());
  for (const Expr& piece : pieces) {
    if (piece.type().isVector()) {
      elements.append(r.elements(piece));
    } else if (piece.bits() == type.elementBits()) {
      elements.push_back(piece);
    } else {
      return {};
    }
  }
  return {elements.data(), elements.size()};
}

}  // namespace

unsigned widestAccess(MemoryAccess access, unsigned bytes, const Conditions& conditions) {
  for (const AccessSize& size : kAccessSizes) {
    if (size.bytes <= bytes && allows(size, access, conditions)) return size.bytes;
  }
  return 1;
}

Expr lowerExtendingLoad(Rewriter& r, const Inst& inst) {
  MemoryAccess access = inst.access();
  const Type stored = Type::scalar(std::exchange(access.narrowBytes, 0) * 8);
  return resize(inst.op == Op::SExtLoad ? Op::SExt : Op::ZExt,
                r.emit(Op::Load, stored, inst.uses(), access.toAux()), r.resultType(inst));
}

Expr splitLoad(Rewriter& r, const Inst& inst) {
  const Type type = r.resultType(inst);
  const unsigned unit = type.elementBits();
  const bool hasWideElements = type.isVector() && unit % 32 == 0;
  Vec<Expr> pieces(r.scratch);
  forEachPiece(r, accessOf(inst), type.bytes(),
               [&](unsigned offset, unsigned bytes, MemoryAccess access) {
                 const unsigned bits = std::min(bytes * 8, type.bits() - offset * 8);
                 Type pieceType = Type::scalar(std::max(bytes * 8, 32U));
                 if (hasWideElements && offset * 8 % unit == 0 && bits % unit == 0)
                   pieceType = Type::vector(bits / unit, type.element());
                 Expr piece = loadPiece(r, inst, offset, pieceType, access);
                 if (bits < piece.bits()) piece = trunc(piece, Type::scalar(bits));
                 pieces.push_back(piece);
               });
  if (pieces.size() == 1) return pieces[0];
  const Pieces elements = type.isVector() ? elementsOfPieces(r, pieces, type) : Pieces();
  return elements.size() == type.count() ? r.fromElements(elements, type)
                                         : r.concatenate(pieces, type);
}

Expr splitStore(Rewriter& r, const Inst& inst) {
  Expr data = r.operand(inst, inst.op == Op::Store ? 0 : inst.useCount - 1);
  const MemoryAccess whole = accessOf(inst);
  const unsigned bytes = whole.narrowBytes != 0 ? whole.narrowBytes : data.type().bytes();
  // The rest of the last byte is written as zeros.
  if (data.bits() < bytes * 8) {
    const std::span<Int> words = r.scratch.copy(r.words(data));
    words.back() = r.extendInWord(Op::ZExt, words.back(), data.bits() % 32);
    data = r.fromWords(words, r.wholeWordsOf(data.type()));
  }
  forEachPiece(r, whole, bytes, [&](unsigned offset, unsigned size, MemoryAccess access) {
    Expr piece = r.slice(data, offset * 8, Type::scalar(size * 8));
    if (size < 4) piece = r.words(piece)[0];
    storePiece(r, inst, offset, piece, access);
  });
  return {};
}

Expr lowerPrivateAtomic(Rewriter& r, const Inst& inst) {
  const uint64_t plain = accessOf(inst).toAux();
  const auto [address, operand] = operandsAs<Expr, 2>(r, inst);
  const Expr old = r.emit(Op::Load, operand.type(), {address}, plain);
  Expr updated;
  if (inst.op == Op::AtomicRmw) {
    updated = applyAtomic(inst.access().atomicOp, old, operand);
  } else {
    const Type bits = Type::scalar(old.bits());
    const Int found = bitcast(old, bits);
    const Int matches = eq(found, Int(bitcast(operand, bits)));
    updated = select(matches, Int(r.operand(inst, 2)), Int(old));
  }
  r.emitEffect(Op::Store, {updated, address}, plain);
  return old;
}

}  // namespace gcnc::legalizer
